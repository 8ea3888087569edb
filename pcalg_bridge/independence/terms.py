"""A table as plain numbers, in which risks.py looks for its signs."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .columns import is_category, is_ordered
from .correlation import rescaled

# The key in DataFrame.attrs of the categories whose order is only that of a file's codes.
ORDER_UNKNOWN = "marginal.order_unknown"
_RIDGE = 0.01
_MOST_ROWS, _MOST_CELLS = 20_000, 1_000_000
_MOST_LEVELS = 5
_BEYOND_CHANCE = 3.3  # Standard errors, which one correlation in a thousand passes.


class Terms(NamedTuple):
    """A term for each measurement or ordered category, and for the common levels of the others."""

    values: np.ndarray  # In standard units, with NaN for a gap.
    names: np.ndarray  # The column of each term.
    distinct: np.ndarray  # How many values each term has.
    is_straight: np.ndarray  # Whether the test takes it as a number, and not as levels.
    correlation: np.ndarray  # In the rows that hold both.
    partial: np.ndarray  # The correlation given all other terms.
    is_clear: np.ndarray  # Whether a pair's correlation is beyond chance.
    rows: np.ndarray  # The n of each pair's test.

    def related(self, term: int, least: float) -> np.ndarray:
        """The other columns' terms that correlate with this one by `least` or more."""
        is_strong = (np.abs(self.correlation[term]) >= least) & self.is_clear[term]
        return np.flatnonzero(is_strong & (self.names != self.names[term]))


def some_rows(frame: pd.DataFrame, most: int = _MOST_ROWS) -> pd.DataFrame:
    """Enough of them to judge by."""
    most = min(most, _MOST_CELLS // frame.shape[1])
    if len(frame) <= most:
        return frame
    return frame.iloc[np.random.default_rng(0).choice(len(frame), most, replace=False)]


def terms_of(
    frame: pd.DataFrame, *, ranks: bool = False, pair_rows: np.ndarray | None = None
) -> Terms:
    """`pair_rows` has the n of each pair of columns, if that is not the number of rows."""
    unordered = () if ranks else frame.attrs.get(ORDER_UNKNOWN, ())
    owner: list[int] = []
    columns: list[np.ndarray] = []
    for k, (name, column) in enumerate(some_rows(frame).items()):
        columns += _terms(column, is_ordered(column.dtype) and name not in unordered)
        owner += [k] * (len(columns) - len(owner))
    if pair_rows is None:
        pair_rows = np.full((frame.shape[1], frame.shape[1]), len(frame))
    tested_rows = pair_rows[np.ix_(owner, owner)]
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
    correlation = np.where(spread * spread.T > 1e-6, correlation, 0)
    is_number = np.array([ranks or not is_category(dtype) for dtype in frame.dtypes])
    return Terms(
        values=standard,
        names=np.array(list(map(str, frame.columns)), object)[owner],
        distinct=distinct,
        is_straight=is_number[owner],
        correlation=correlation,
        partial=_partial(correlation),
        is_clear=np.abs(correlation) * np.sqrt(np.minimum(rows, tested_rows)) > _BEYOND_CHANCE,
        rows=tested_rows,
    )


def _partial(correlation: np.ndarray) -> np.ndarray:
    """Gaps, and the levels of one category, can leave the matrix without an inverse."""
    variances, directions = np.linalg.eigh(correlation)
    precision = (directions / np.maximum(variances, _RIDGE)) @ directions.T
    return -precision / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))


def _terms(column: pd.Series, has_order: bool) -> list[np.ndarray]:
    if not is_category(column.dtype):
        return [column.astype(float).to_numpy()]
    if has_order:
        return [column.cat.codes.where(column.notna()).to_numpy(float)]
    codes = pd.factorize(column)[0]
    by_size = np.argsort(-np.bincount(codes[codes >= 0], minlength=1), kind="stable")
    levels = by_size[:_MOST_LEVELS] if len(by_size) > 2 else by_size[:1]
    return [np.where(codes < 0, np.nan, codes == level) for level in levels]
