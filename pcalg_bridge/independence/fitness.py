"""Signs that measurements do not suit a test on correlations. They are only warnings."""

import numpy as np
import pandas as pd

from ..errors import listing, quoted
from . import dependence
from .correlation import rescaled

_ROWS_EXAMINED = 20_000
_MOST_CODES = 15


def examined(numbers: np.ndarray, names: pd.Index, wanted: np.ndarray) -> pd.DataFrame:
    """Enough rows to judge by, of the `wanted` columns that vary there."""
    rows = numbers[:: 1 + len(numbers) // _ROWS_EXAMINED]
    frame = pd.DataFrame(rescaled(rows[:, wanted]), columns=names[wanted])
    return frame.loc[:, frame.nunique() > 1]


def of_measurements(values: pd.DataFrame) -> list[str]:
    notes, distinct = [], values.nunique()
    whole = (values.fillna(0) % 1 == 0).all()
    like_codes = whole & (distinct <= min(_MOST_CODES, len(values) / 5))
    codes = (distinct > 2) & (like_codes | (distinct <= 5))
    if codes.any():
        notes.append(
            f"Few distinct values, like codes: {quoted(codes.index[codes])}. They are read as "
            "measurements, which suits counts. A coarse scale, such as a rating, can leave false "
            "links between its neighbours. Name any unordered category with --categorical."
        )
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
    correlation = _correlation(standard)
    gap = np.abs(correlation - _correlation(values.rank()))
    curved = np.argwhere(np.triu(gap) > 0.2 + 1 / np.sqrt(values.count().min()))
    if len(curved):
        named = listing((f"{values.columns[i]!r} and {values.columns[j]!r}" for i, j in curved), 3)
        notes.append(
            f"Linear and rank correlation differ by over 0.2 for {named}, which points to "
            f"outliers or curved relations; {remedy}"
        )
    enough = len(values) > 2 * values.shape[1] and values.notna().all(axis=None)
    near = dependence.among_all(correlation, dependence.NEAR) if enough else []
    if near:
        named = quoted(values.columns[k] for k, _ in near)
        notes.append(
            f"Over 99.99% explained by other columns: {named}. "
            "Nearly deterministic relations make FCI drop true edges."
        )
    return notes


def _correlation(values: pd.DataFrame) -> np.ndarray:
    return values.corr().to_numpy() if values.isna().any(axis=None) else np.corrcoef(values.T)
