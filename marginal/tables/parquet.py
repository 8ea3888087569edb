"""Reads Parquet into the few types that a text file gives, whichever library wrote or reads it."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd
from pandas.api import types

from .ids import could_be_index
from .missing import Without, mark_gaps
from .text import Dialect, without


def read_parquet(
    path: Path, dialect: Dialect, wanted: Collection[str], notes: list[str]
) -> pd.DataFrame:
    """pandas hides a column that was the index. It is a variable unless it only labels rows."""
    frame = pd.read_parquet(path)
    shown = 0
    for level, name in enumerate(frame.index.names):
        if name in (None, "index") or name in frame.columns:
            continue
        column = _plain(pd.Series(frame.index.get_level_values(level)))
        if str(name) in wanted or not could_be_index(column.dropna()):
            frame.insert(shown, name, column.array)
            shown += 1
        else:
            notes.append(f"Left out the index, {str(name)!r}; name it in --columns to use it.")
    return as_if_text(frame, dialect, without, notes)


def as_if_text(
    frame: pd.DataFrame, dialect: Dialect, without: Without, notes: list[str]
) -> pd.DataFrame:
    """A binary file marks its own missing cells, so only markers that the user names are added."""
    frame = frame.set_axis(range(1, len(frame) + 1)).rename(columns=str)
    frame = frame.drop(index=list(dialect.skip), errors="ignore").apply(_plain)
    notes += mark_gaps(frame, dialect.missing_in, without)
    return frame.apply(without, markers=list(dialect.missing or ()))


def _plain(column: pd.Series) -> pd.Series:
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
