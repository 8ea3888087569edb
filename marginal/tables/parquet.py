"""Reads Parquet into the few types that a text file gives, whichever library wrote or reads it."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd
from pandas.api import types

from .cleaning import could_be_index
from .missing import Markers
from .text import Dialect, without


def read_parquet(
    path: Path, dialect: Dialect, wanted: Collection[str], notes: list[str]
) -> pd.DataFrame:
    """Parquet marks its own missing cells, so only markers that the user names are added."""
    frame = pd.read_parquet(path)
    columns = [*_index_columns(frame, wanted, notes), *(column for _, column in frame.items())]
    rows = pd.RangeIndex(1, len(frame) + 1)
    names = [str(column.name) for column in columns]
    markers = Markers(dialect.missing_in, names)
    cells = {}
    for k, column in enumerate(columns):
        marked = markers.applied(names[k], plain(column.set_axis(rows)), without)
        cells[k] = without(marked, list(dialect.missing or ()))
    notes += markers.notes()
    table = pd.DataFrame(cells).set_axis(names, axis=1)
    return table.drop(index=list(dialect.skip), errors="ignore")


def _index_columns(
    frame: pd.DataFrame, wanted: Collection[str], notes: list[str]
) -> list[pd.Series]:
    """pandas hides a column that was the index. It is a variable unless it only labels rows."""
    columns = []
    for level, name in enumerate(frame.index.names):
        if name in (None, "index") or name in frame.columns:
            continue
        column = plain(pd.Series(frame.index.get_level_values(level)))
        if str(name) in wanted or not could_be_index(column.dropna()):
            columns.append(column)
        else:
            notes.append(f"Left out the index, {str(name)!r}; name it in --columns to use it.")
    return columns


def plain(column: pd.Series) -> pd.Series:
    """The column as numbers, true and false, text or categories."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    kind = types.infer_dtype(column, skipna=True)
    if kind == "boolean":
        return column.astype("boolean")
    if kind == "integer" and column.notna().all():
        return column.astype("int64" if column.max() < 2**63 else float)
    cells = column.dropna()
    if kind in ("integer", "floating", "decimal", "mixed-integer-float", "empty"):
        return cells.astype(float).reindex(column.index)
    text = cells.astype(object).map(lambda cell: str(cell).strip())
    return text[text != ""].reindex(column.index)
