"""A table as ranks, in which the detectors look for patterns that no outlier can make."""

import functools
import math
from collections.abc import Collection, Mapping
from statistics import NormalDist
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from pcalg_bridge.independence import indicators, is_category, rescaled

from .least_squares import centred, side_by_side, squares

_MOST_LEVELS = 11
_ROWS_EXAMINED = 2000  # Enough to show any strong pattern.
Cells: TypeAlias = pd.api.extensions.ExtensionArray  # Cheaper to read than a Series.


class Ranks:
    """A *term* for each measurement, which is its ranks, and for each common level of a category.

    Attributes
    ----------
    terms
        A column for each term, in standard units, with 0 for a gap.
    owner, starts
        Each term's column, and each column's first term.
    numbers, held
        The columns as floats, a category as codes, with NaN for a gap; and where there is none.
    distinct
        How many values each column has.
    """

    def __init__(self, columns: Mapping[str, Cells]) -> None:
        self.columns, self.names = columns, list(columns)
        self.is_measured = np.array([not is_category(each.dtype) for each in columns.values()])
        numbers, blocks, distinct = zip(*map(_encoded, columns.values()), strict=True)
        self.numbers, self.distinct = side_by_side(*numbers), np.array(distinct)
        self.terms, self.held = standard(side_by_side(*blocks)), ~np.isnan(self.numbers)
        self.owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        self.starts = np.searchsorted(self.owner, np.arange(len(blocks)))

    @classmethod
    def of(cls, frame: pd.DataFrame, rows: slice | np.ndarray | None = None) -> Self:
        """Of these `rows`, or else of some that are drawn at random."""
        if rows is None and len(frame) > _ROWS_EXAMINED:
            rows = np.random.default_rng(0).choice(len(frame), _ROWS_EXAMINED, False)
        return cls({name: c.array if rows is None else c.array[rows] for name, c in frame.items()})

    def without(self, names: Collection[str]) -> "Ranks":
        kept = {name: cells for name, cells in self.columns.items() if name not in names}
        return Ranks(kept) if len(kept) < len(self.names) else self

    @functools.cached_property
    def correlations(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the terms."""
        return correlations(self.terms, self.held[:, self.owner])

    def highest(self, by_term: np.ndarray) -> np.ndarray:
        """Of a value for each two terms, the highest for each two columns."""
        return np.maximum.reduceat(np.maximum.reduceat(by_term, self.starts), self.starts, 1)


def floats(column: Cells) -> np.ndarray:
    """With NaN for a gap."""
    if isinstance(column.dtype.na_value, float):
        return np.asarray(column, float)
    return column.to_numpy(float, na_value=np.nan)


def ranked(numbers: np.ndarray) -> tuple[np.ndarray, int]:
    """Their ranks from 1, of which ties share the mean; and how many values there are."""
    order = np.argsort(numbers)[: np.count_nonzero(numbers == numbers)]
    in_order, ranks = numbers[order], np.full(len(numbers), np.nan)
    ends = np.flatnonzero(np.concatenate([[True], in_order[1:] > in_order[:-1], [True]]))
    ranks[order] = np.repeat((ends[1:] + ends[:-1] + 1) / 2, ends[1:] - ends[:-1])
    return ranks, len(ends) - 1


def least_z(chance: float) -> float:
    """What a standard normal exceeds with this chance."""
    return -NormalDist().inv_cdf(chance)


def weakest_link(rows: float, alpha: float) -> float:
    """The least correlation that Fisher's z finds in four of five tables of this many rows."""
    return math.tanh((least_z(alpha / 2) + least_z(1 / 5)) / math.sqrt(max(rows - 3, 1)))


def standard(values: np.ndarray) -> np.ndarray:
    """Each column in standard units, with 0 for a gap, and throughout if it is constant."""
    apart, cells = centred(values)
    varies = np.fmin.reduce(values) < np.fmax.reduce(values)
    return apart / np.where(varies, np.sqrt(squares(apart) / cells), np.inf)


def correlations(filled: np.ndarray, held: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of each pair in the rows that hold both, and how many those are. `filled` has 0 for a gap."""
    gappy = ~held.all(axis=1)  # The other rows add the same to each of a column's pairs.
    some, absent, products = filled[gappy], 1.0 * ~held[gappy], filled.T @ filled
    rows = len(held) - absent.sum(axis=0) - absent.T @ (1 - absent)
    sums = filled.sum(axis=0)[:, None] - some.T @ absent
    own = products.diagonal()[:, None] - (some**2).T @ absent
    spread = own - sums**2 / np.maximum(rows, 1)
    scale = np.sqrt(np.where(np.minimum(spread, spread.T) > 1e-9, spread * spread.T, np.inf))
    return np.clip((products - sums * sums.T / np.maximum(rows, 1)) / scale, -1, 1), rows


def _encoded(column: Cells) -> tuple[np.ndarray, np.ndarray, int]:
    """Its numbers, its terms, and how many values it has."""
    if is_category(column.dtype):
        codes = pd.factorize(column)[0]
        numbers, sizes = np.where(codes < 0, np.nan, codes), np.bincount(codes + 1, minlength=2)[1:]
        levels = np.argsort(-sizes, kind="stable")[: _MOST_LEVELS if len(sizes) > 2 else 1]
        return numbers, indicators(numbers, levels), len(sizes)
    numbers = rescaled(floats(column))
    ranks, distinct = ranked(numbers)
    return numbers, ranks[:, None], distinct
