"""A table as plain numbers, in which risks.py looks for its signs."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .columns import is_category, is_ordered
from .correlation import rescaled

_MOST_ROWS, _MOST_CELLS = 20_000, 1_000_000
_MOST_LEVELS = 5
_BEYOND_CHANCE = 3.3  # Standard errors, which one correlation in a thousand passes.


class Terms(NamedTuple):
    """A term for each measurement or ordered category, and for the common levels of the others."""

    values: np.ndarray  # In standard units, with NaN for a gap.
    names: np.ndarray  # The column of each term.
    distinct: np.ndarray  # How many values each term has.
    correlation: np.ndarray  # In the rows that hold both; 0 if chance could give it.
    rows: int  # Of the whole table.

    def related(self, term: int, least: float) -> np.ndarray:
        """The other columns' terms that correlate with this one by `least` or more."""
        is_strong = np.abs(self.correlation[term]) >= least
        return np.flatnonzero(is_strong & (self.names != self.names[term]))


def some_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """Enough of them to judge by."""
    most = min(_MOST_ROWS, _MOST_CELLS // frame.shape[1])
    if len(frame) <= most:
        return frame
    return frame.iloc[np.random.default_rng(0).choice(len(frame), most, replace=False)]


def terms_of(frame: pd.DataFrame, *, ranks: bool = False) -> Terms:
    names, columns = [], []
    for name, column in some_rows(frame).items():
        for term in _terms(column):
            names.append(str(name))
            columns.append(term)
    values = pd.DataFrame(rescaled(np.column_stack(columns)))
    distinct = values.nunique().to_numpy()
    if ranks:
        values = values.rank()
    standard = ((values - values.mean()) / values.std(ddof=0)).to_numpy()
    held, filled = (~np.isnan(standard)).astype(float), np.nan_to_num(standard)
    rows, sums, squares = held.T @ held, filled.T @ held, (filled**2).T @ held
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = squares - sums**2 / rows
        correlation = (filled.T @ filled - sums * sums.T / rows) / np.sqrt(spread * spread.T)
        is_real = np.abs(correlation) * np.sqrt(rows) > _BEYOND_CHANCE
    is_real &= spread * spread.T > 1e-6
    correlation = np.where(is_real, correlation, 0)
    return Terms(standard, np.array(names, object), distinct, correlation, len(frame))


def _terms(column: pd.Series) -> list[np.ndarray]:
    if not is_category(column.dtype):
        return [column.astype(float).to_numpy()]
    if is_ordered(column.dtype):
        return [column.cat.codes.where(column.notna()).to_numpy(float)]
    codes = pd.factorize(column)[0]
    by_size = np.argsort(-np.bincount(codes[codes >= 0], minlength=1), kind="stable")
    levels = by_size[:_MOST_LEVELS] if len(by_size) > 2 else by_size[:1]
    return [np.where(codes < 0, np.nan, codes == level) for level in levels]
