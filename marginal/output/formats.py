"""Tables as CSV, and documents as versioned JSON."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.common import as_cell, read_text


def to_csv(table: pd.DataFrame) -> str:
    """CSV in which no text can act as a spreadsheet formula."""
    cells: dict[str, Any] = {}
    for name, column in table.items():
        if column.dtype.kind == "O":
            texts = (cell for cell in column.dropna().unique() if isinstance(cell, str))
            escaped = {text: as_cell(text) for text in texts if as_cell(text) != text}
            if escaped:
                cells[name] = [escaped.get(cell, cell) for cell in column]
        elif column.dtype == np.float64:  # Scores repeat, so each value is formatted once.
            bits, places = np.unique(column.to_numpy().view(np.int64), return_inverse=True)
            numbers = [_number_text(value) for value in bits.view(np.float64).tolist()]
            cells[name] = np.array(numbers, object)[places]
    return table.assign(**cells).to_csv(
        index=False,
        header=[as_cell(str(name)) for name in table],
        float_format="%.10g",
        lineterminator="\n",
    )


def to_json(document: dict[str, Any]) -> str:
    """Strict JSON with a line per entry."""
    entries = (
        f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
        for key, value in document.items()
    )
    return "{\n" + ",\n".join(entries) + "\n}\n"


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    """A JSON file of ours, in the format `version` or an earlier one."""
    text = read_text(path)
    try:
        document = json.loads(text, parse_constant=int)  # NaN and Infinity are not JSON, and fail.
        found = document["format_version"]
        if type(found) is not int or found < 1:
            raise ValueError(found)
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged, or was not written by pcalg-bridge",
            "Restore it from a copy, or delete it and run the command again.",
        ) from error
    if found > version:
        raise InputError(f"{path} has format version {found}, which needs a newer release")
    return document


def _number_text(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.10g}"
