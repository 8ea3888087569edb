"""Finds the columns and rows of a saved table that are not variables and observations."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from pandas.api import types

from pcalg_bridge import InputError
from pcalg_bridge.common import Problem, distinct, listing, quoted, with_nearest
from pcalg_bridge.graphs import check_names
from pcalg_bridge.independence import MIN_ROWS, counts_by_column, summary_rows

from ..notes import refusal
from .ids import could_be_index, is_whole

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?")
_SUMMARY = re.compile(r"(grand )?(total|sum|mean|average)s?:?", re.IGNORECASE)


def drop_unnamed(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop empty columns and a saved index. Any other column needs a name."""
    kept: list[int] = []
    for k, (name, column) in enumerate(frame.items()):
        if not _UNNAMED.fullmatch(str(name)):
            kept.append(k)
        elif column.notna().any():
            if kept or not could_be_index(column.dropna()):
                raise InputError(
                    f"column {k + 1} has no name",
                    "Name it in the file or, if the names are in another row, pass --header ROW.",
                )
            notes.append(f"Took column {k + 1}, which has no name, as an index, and left it out.")
    return frame if len(kept) == frame.shape[1] else frame.iloc[:, kept]


def with_categories(frame: pd.DataFrame, categorical: Sequence[str]) -> pd.DataFrame:
    """Named columns become Categoricals. A Boolean column is nullable only if it has gaps."""

    def typed(name: str, column: pd.Series) -> pd.Series:
        if name in categorical or isinstance(column.dtype, pd.CategoricalDtype):
            cells = column.dropna()
            if types.is_float_dtype(cells) and is_whole(cells) and (cells.abs() < 2**53).all():
                cells = cells.astype("int64")  # Gaps had made the codes floats.
            return cells.astype("category").cat.remove_unused_categories().reindex(column.index)
        if types.is_bool_dtype(column) and column.notna().all():
            return column.astype(bool)
        return column

    return pd.DataFrame({name: typed(name, column) for name, column in frame.items()}, frame.index)


def select(frame: pd.DataFrame, columns: Any, drop: Any, named: Sequence[str] = ()) -> pd.DataFrame:
    """The arguments are those of `read_table`. The `named` columns must be there too."""
    chosen = () if columns is None else distinct("columns", columns)
    drop = distinct("drop", drop, may_be_empty=True)
    unknown = [str(name) for name in dict.fromkeys([*chosen, *drop, *named]) if name not in frame]
    if unknown:
        raise InputError(
            f"there is no column {with_nearest(unknown, frame)}; there are {quoted(frame)}"
        )
    frame = frame[list(chosen)] if chosen else frame
    frame = frame.drop(columns=list(drop), errors="ignore") if drop else frame
    check_names(frame.columns)
    return frame


def check_no_summary_rows(frame: pd.DataFrame) -> None:
    """In a file, where ``--skip`` can settle it, the label of a total or mean is enough."""
    if len(frame) < 10:
        return
    labelled = [row for row in range(len(frame) - 3, len(frame)) if _has_summary_label(frame, row)]
    if numbers := frame.index[sorted({*summary_rows(frame), *labelled})].tolist():
        cause = f"a total, mean or other summary seems to stand in row {listing(map(str, numbers))}"
        raise refusal([Problem(cause, {"skip": numbers})])


def _has_summary_label(frame: pd.DataFrame, row: int) -> bool:
    return any(
        _SUMMARY.fullmatch(cell) and (frame.iloc[:, k] == cell).sum() == 1
        for k, cell in enumerate(frame.iloc[row])
        if isinstance(cell, str)
    )


def drop_incomplete(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    complete, where = frame.dropna(), counts_by_column(frame.isna())
    dropped = len(frame) - len(complete)
    if complete.empty:
        raise InputError(
            f"every row has a missing cell ({where})", "Leave columns out with --drop."
        )
    if len(complete) < MIN_ROWS <= len(frame):
        raise InputError(
            f"too few rows: {len(complete)} after --drop-missing left out "
            f"{dropped:,} for missing cells ({where})",
            "Leave --drop-missing out, or some of those columns with --drop.",
        )
    if where:
        notes.append(f"Dropped {dropped:,} of {len(frame):,} rows for missing cells ({where}).")
    return complete
