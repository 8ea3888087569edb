"""Signs that measurements do not suit a test on correlations. They are only warnings.

Skew and few values seldom change an answer by themselves, so those notes are details.
"""

import numpy as np
import pandas as pd

from ..errors import listing, quoted
from ..notes import Note, one_line
from .correlation import rescaled

_ROWS_EXAMINED = 20_000
_MOST_CODES = 15


def examined(numbers: np.ndarray, names: pd.Index, wanted: np.ndarray) -> pd.DataFrame:
    """Enough rows to judge by, of the `wanted` columns that vary there."""
    rows = numbers[:: 1 + len(numbers) // _ROWS_EXAMINED]
    frame = pd.DataFrame(rescaled(rows[:, wanted]), columns=names[wanted])
    return frame.loc[:, frame.nunique() > 1]


def of_measurements(values: pd.DataFrame) -> list[str]:
    notes: list[str] = []
    distinct = values.nunique()
    whole = (values.fillna(0) % 1 == 0).all()
    like_codes = whole & (distinct <= min(_MOST_CODES, len(values) / 5))
    codes = (distinct > 2) & (like_codes | (distinct <= 5))
    if codes.any():
        long = (
            f"Few distinct values, like codes: {quoted(codes.index[codes])}. They are read as "
            "measurements, which suits counts. A coarse scale, such as a rating, can leave false "
            "links between its neighbours. Name any unordered category with --categorical."
        )
        notes.append(Note("few values", long, columns=codes.index[codes]))
    return notes


def of_linear_gaussian(values: pd.DataFrame, ranks: bool = True) -> list[str]:
    """With `ranks`, the rank test is open to this table."""
    notes = []
    remedy = "transform the columns."
    if ranks:
        remedy = f"try --test spearman, or {remedy}"
    standard = (values - values.mean()) / values.std()
    skewed = ((standard.skew().abs() > 2) | (standard.kurt() > 7)) & (values.nunique() > 5)
    if skewed.any():
        notes.append(
            f"Strongly skewed or heavy-tailed: {quoted(skewed.index[skewed])}. The test assumes "
            f"Gaussian data; {remedy}"
        )
    if values.shape[1] < 2:
        return notes
    return [*notes, *_outliers_note(standard, remedy)]


def _outliers_note(values: pd.DataFrame, remedy: str) -> list[Note]:
    """The pairs that a line and the ranks disagree on: one shows at most half of the other."""
    linear, by_ranks = _correlation(values), _correlation(values.rank())
    gap = np.abs(linear - by_ranks)
    differ = gap > 0.2 + 1 / np.sqrt(values.count().min())
    differ &= gap > np.maximum(np.abs(linear), np.abs(by_ranks)) / 2
    pairs = [(values.columns[i], values.columns[j]) for i, j in np.argwhere(np.triu(differ))]
    if not pairs:
        return []
    columns = list(dict.fromkeys(name for pair in pairs for name in pair))
    long = (
        "Linear and rank correlation differ widely for "
        f"{listing((f'{a!r} and {b!r}' for a, b in pairs), 3)}, so a few extreme rows or a curve "
        f"may make or hide the link. Check those rows; {remedy}"
    )
    short = one_line("A few extreme rows may make or hide links among {}.", columns)
    return [Note("outliers", long, short, columns, pairs)]


def _correlation(values: pd.DataFrame) -> np.ndarray:
    return values.corr().to_numpy() if values.isna().any(axis=None) else np.corrcoef(values.T)
