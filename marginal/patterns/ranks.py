"""A table as ranks, in which the detectors look for patterns that no outlier can make."""

from collections.abc import Collection
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pcalg_bridge.independence import is_category, rescaled

_MOST_LEVELS = 11
_ROWS_EXAMINED = 2000  # Enough to show any strong pattern.


class Ranks(NamedTuple):
    """A *term* for each measurement, which is its ranks, and for each common level of a category.

    Attributes
    ----------
    terms
        A column for each term, in standard units, with 0 for a gap.
    owner
        Each term's column in `frame`.
    numbers
        The columns of `frame` as floats, a category as codes, with NaN for a gap.
    worth
        For each pair of columns, what a row counts for: less than 1 if rows depend on each other.
    """

    frame: pd.DataFrame
    terms: np.ndarray
    owner: np.ndarray
    numbers: np.ndarray
    worth: np.ndarray

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def is_measured(self) -> np.ndarray:
        return np.array([not is_category(dtype) for dtype in self.frame.dtypes], bool)

    def without(self, names: Collection[str]) -> Self:
        if not names:
            return self
        kept = ~self.frame.columns.isin(names)
        return self._replace(
            frame=self.frame.loc[:, kept],
            terms=self.terms[:, kept[self.owner]],
            owner=(kept.cumsum() - 1)[self.owner[kept[self.owner]]],
            numbers=self.numbers[:, kept],
            worth=self.worth[np.ix_(kept, kept)],
        )


def some_rows(frame: pd.DataFrame) -> pd.DataFrame:
    if len(frame) <= _ROWS_EXAMINED:
        return frame
    return frame.iloc[np.random.default_rng(0).choice(len(frame), _ROWS_EXAMINED, False)]


def ranks_of(frame: pd.DataFrame, worth: np.ndarray | None = None) -> Ranks:
    numbers = np.column_stack([_as_floats(column) for _, column in frame.items()])
    ranked = pd.DataFrame(numbers).rank().to_numpy()
    blocks = [
        _indicators(numbers[:, k]) if is_category(dtype) else ranked[:, [k]]
        for k, dtype in enumerate(frame.dtypes)
    ]
    return Ranks(
        frame=frame,
        terms=standard(np.hstack(blocks)),
        owner=np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks]),
        numbers=numbers,
        worth=np.ones((len(blocks), len(blocks))) if worth is None else worth,
    )


def standard(values: np.ndarray) -> np.ndarray:
    """Each column in standard units, with 0 for a gap, and throughout if it is constant."""
    held = ~np.isnan(values)
    counts = np.maximum(held.sum(axis=0), 1)
    centred = np.where(held, values - np.nansum(values, axis=0) / counts, 0)
    varies = np.fmin.reduce(values) < np.fmax.reduce(values)
    deviations = np.sqrt((centred**2).sum(axis=0) / counts)
    return centred / np.where(varies, deviations, np.inf)


def correlations(filled: np.ndarray, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each pair in the rows that hold both, and how many those are. `filled` has 0 for a gap."""
    present = held.astype(float)
    rows, sums, squares = present.T @ present, filled.T @ present, (filled**2).T @ present
    spread = np.maximum(squares - sums**2 / np.maximum(rows, 1), 0)
    products = filled.T @ filled - sums * sums.T / np.maximum(rows, 1)
    scale = np.sqrt(spread * spread.T)
    return np.clip(products / np.where(scale > 1e-6, scale, np.inf), -1, 1), rows


def residuals(values: np.ndarray, predictors: np.ndarray) -> np.ndarray:
    """What a regression with an intercept leaves of `values`."""
    centred, values = predictors - predictors.mean(axis=0), values - values.mean(axis=0)
    slopes = np.linalg.lstsq(centred.T @ centred, centred.T @ values, rcond=1e-12)[0]
    return values - centred @ slopes


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """A basis of what the columns span, which may have fewer columns than they do, or none."""
    squares, directions = np.linalg.eigh(columns.T @ columns)
    kept = squares > 1e-6
    return columns @ (directions[:, kept] / np.sqrt(squares[kept]))


def _as_floats(column: pd.Series) -> np.ndarray:
    if not is_category(column.dtype):
        return rescaled(column.astype(float).to_numpy())
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _indicators(codes: np.ndarray) -> np.ndarray:
    sizes = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=1)
    by_size = np.argsort(-sizes, kind="stable")
    levels = by_size[:_MOST_LEVELS] if len(sizes) > 2 else by_size[:1]
    return np.where(np.isnan(codes)[:, None], np.nan, codes[:, None] == levels)
