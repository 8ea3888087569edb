"""Which columns are measurements, which are categories, and which are neither."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from ..common import Problem, listing, quoted

MAX_LEVELS = 50
_MOST_STRAY_WORDS = 3
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"(?i)(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d{{4}}-[01]\d|\d\d?:\d\d:\d\d"
    rf"|\d\d?[- ]?{_MONTH}[- ]?\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[T ]\d\d?:.*)?"
)


def is_number(dtype: Any) -> bool:
    """Whether a column can be read as real numbers. True and False can."""
    return dtype.kind in "fiub"


def is_category(dtype: Any) -> bool:
    return dtype.kind not in "fiu"


def is_ordered(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and bool(dtype.ordered)


def holds_dates(column: pd.Series) -> bool:
    """As its type, or as most of its text."""
    if types.is_datetime64_any_dtype(column) or isinstance(column.dtype, pd.PeriodDtype):
        return True
    counts = column.value_counts()
    return bool(counts[counts.index.astype(str).str.fullmatch(_DATE)].sum() > counts.sum() / 2)


def as_numbers(frame: pd.DataFrame) -> np.ndarray:
    """Gaps become NaN, also in pandas' nullable columns."""
    try:
        return frame.to_numpy(float)
    except (TypeError, ValueError):
        return frame.astype(float).to_numpy()


def indicators(values: np.ndarray, levels: np.ndarray | None = None) -> np.ndarray:
    """A column for each of `levels`, or else for each distinct value, with NaN for a gap."""
    is_gap = np.isnan(values)
    levels = np.unique(values[~is_gap]) if levels is None else levels
    return ((values == levels[:, None]) + np.where(is_gap, np.nan, 0)).T


def text_problems(frame: pd.DataFrame) -> list[Problem]:
    """The columns that are not numbers, and would be wrong as categories too."""
    problems = []
    for name, dtype in frame.dtypes.items():
        if is_number(dtype):
            continue
        counts = frame[name].value_counts()
        counts = counts[counts > 0]
        if len(counts) < 2:
            continue
        problem = _text_problem(frame[name], counts)
        if problem is not None:
            problems.append(problem)
    return problems


def nested_problems(frame: pd.DataFrame) -> list[Problem]:
    """Cells that are lists or records, as from JSON or Parquet, are no values of a variable."""
    names = [
        str(name)
        for name, column in frame.select_dtypes(exclude=["number", "category"]).items()
        if types.infer_dtype(column) != "string" and any(map(types.is_list_like, column))
    ]
    cause = f"columns with several values in one cell: {quoted(names)}"
    return [Problem.drop(cause, names)] if names else []


def category_names(frame: pd.DataFrame) -> str:
    return listing((repr(name) for name, dtype in frame.dtypes.items() if is_category(dtype)), 20)


def _text_problem(column: pd.Series, counts: pd.Series) -> Problem | None:
    name, dtype, texts = str(column.name), column.dtype, counts.index.astype(str)
    many = len(counts) > min(MAX_LEVELS, counts.sum() / 2)
    if not isinstance(dtype, pd.CategoricalDtype):
        if holds_dates(column):
            return Problem.drop(f"{name!r} holds dates, such as {texts[0]!r}", [name])
        if dtype.kind != "O":
            return Problem.drop(f"{name!r} has the type {dtype}", [name])
        problem = _numbers_as_text(name, counts, texts, many)
        if problem is not None:
            return problem
    if many:
        cause = f"{name!r} has {len(counts):,} distinct values, like IDs or free text"
        return Problem.drop(f"{cause} ({texts[0][:40]!r})", [name])
    return None


def _numbers_as_text(name: str, counts: pd.Series, texts: pd.Index, many: bool) -> Problem | None:
    """A stray word must not turn measurements into categories."""
    numeric = np.isfinite(
        pd.to_numeric(texts.str.replace(",", "."), errors="coerce").to_numpy(float)
    )
    if 2 * counts[numeric].sum() < counts.sum() and 3 * numeric.sum() <= len(counts) + 1:
        return None
    words = tuple(texts[~numeric])
    if not words:
        if many or texts.str.contains(r"[.,]\d").any():
            return Problem.drop(f"{name!r} holds numbers as text, such as {texts[0]!r}", [name])
        return None
    cause = f"{name!r} holds numbers, but also {quoted(words[:_MOST_STRAY_WORDS])}"
    if len(words) <= _MOST_STRAY_WORDS and not texts[~numeric].str.contains(r"\d").any():
        remedy = {"missing": [f"{name}={word}" for word in words]}
        return Problem(f"{cause}, which may mark a missing cell", remedy, (name,))
    if many or numeric.sum() > 10:
        return Problem.drop(f"{cause}, which should be corrected in the file", [name])
    return Problem(f"{cause}, so it may be a category", {"categorical": [name]}, (name,))
