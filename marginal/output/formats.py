"""Tables as CSV, and documents as JSON."""

import csv
import io
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge.common import as_cell


def csv_files(tables: Mapping[str, pd.DataFrame | None]) -> dict[str, str | bytes]:
    """A file for each table that there is."""
    return {f"{name}.csv": to_csv(table) for name, table in tables.items() if table is not None}


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can act as a spreadsheet formula."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(as_cell(str(name)) for name in table)
    writer.writerows(zip(*(_cells(column) for _, column in table.items()), strict=True))
    return out.getvalue()


def to_json(document: dict[str, Any]) -> str:
    """Strict JSON with a line per entry."""
    entries = (
        f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
        for key, value in document.items()
    )
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _cells(column: pd.Series) -> list[Any]:
    """Values repeat, so each is formatted once."""
    if column.dtype == np.float64:
        bits, places = np.unique(column.to_numpy().view(np.int64), return_inverse=True)
        numbers = bits.view(np.float64).tolist()
        texts = ["" if math.isnan(number) else f"{number:.10g}" for number in numbers]
        return np.array(texts, object)[places].tolist()
    cells = column.to_numpy(object, na_value="").tolist()
    shown = {cell: as_cell(cell) if isinstance(cell, str) else str(cell) for cell in set(cells)}
    return [shown[cell] for cell in cells]
