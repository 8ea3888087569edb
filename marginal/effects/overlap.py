"""The rows in which the groups of an exposure overlap, and the weights that make them alike.

A row's *propensity* is its chance of each level, given the adjusted columns, by logistic
regression. Where one level is next to impossible, no other row can stand in for what that level
would have done. So such rows are left out (Crump and others, 2009). The limit is set as if the
groups were of one size, so that a rare exposure keeps its rows.
"""

from typing import NamedTuple

import numpy as np

from ..patterns import evenly
from .comparison import Comparison
from .estimates import Balance, Overlap
from .likelihood import logistic_chances
from .sizes import rounded

LEAST_SHARE = 0.2  # Of the rows. With fewer, there is no overlap to speak of.
_LEAST_CHANCE = 0.1  # Shared among the levels: 0.05 for each of two.
_FEW_LEFT_OUT = 0.05  # So few rows stay in, with their propensity at the limit.
_LEAST_GROUP = 5
_ROWS_PER_TERM = 10  # Of the smallest group. With fewer, the ridge is strong.
_MOST_ROWS = 20_000
_BINS = 20


class Propensities(NamedTuple):
    """Each array has a row for each row of the table."""

    levels: np.ndarray  # 0 for the reference, then in the order of the terms; -1 for a gap.
    chances: np.ndarray  # A column for each level.
    balanced: np.ndarray  # The same, were the groups of one size.
    overlaps: np.ndarray

    def of_rows(self, kept: np.ndarray) -> "Propensities":
        return Propensities(*(part[kept] for part in self))

    @property
    def information(self) -> np.ndarray:
        """What each row counts for in a plain regression: most where the groups are alike."""
        return 1 / (1 / self.chances).sum(axis=1)

    def weights(self, target: np.ndarray | float = 1) -> np.ndarray:
        """Those that make each group like all rows, of which each counts for its `target`."""
        own = self.chances[np.arange(len(self.levels)), self.levels]
        return target / np.where(self.levels < 0, 1 / self.chances.shape[1], own)


def propensities(comparison: Comparison) -> Propensities | None:
    """None if a group is too small to model."""
    terms, count = comparison.regressions, len(comparison.x.terms) + 1
    levels = terms.recorded[:, comparison.x.terms] @ np.arange(1, count)
    levels = np.nan_to_num(levels, nan=-1).astype(int)
    rows = evenly(np.flatnonzero(levels >= 0), _MOST_ROWS)
    smallest = np.bincount(levels[rows], minlength=count).min()
    if smallest < _LEAST_GROUP:
        return None
    design, weights = terms.standard[:, terms.adjusting(comparison.adjusted)], comparison.weights
    ridge = np.clip((design.shape[1] * _ROWS_PER_TERM / smallest) ** 2, 1e-4, 100)
    sizes = np.bincount(levels[rows], weights[rows])
    balanced = _shares(logistic_chances(design, levels, weights, rows, ridge) / sizes)
    overlaps = balanced.min(axis=1) >= _LEAST_CHANCE / count
    if overlaps.mean() > 1 - _FEW_LEFT_OUT:
        overlaps[:] = True
    chances = _shares(balanced.clip(_LEAST_CHANCE / count) * sizes)
    return Propensities(levels, chances, balanced, overlaps)


def overlap_of(comparison: Comparison, found: Propensities, weights: np.ndarray) -> Overlap:
    """What the reader is shown. `weights` are those of the estimate, for every row."""
    terms, sampling, balance = comparison.regressions, comparison.weights, []
    for column in terms.in_order(comparison.adjusted):
        values = terms.standard[:, column.outcomes]
        before = _difference(values, found.levels, sampling)
        after = _difference(values, found.levels, sampling * weights * found.overlaps)
        balance.append(Balance(column.name, before, after))
    balance.sort(key=lambda each: -each.before)
    edges = np.linspace(0, 1, _BINS + 1)
    counts = {
        str(name): tuple(np.histogram(1 - found.balanced[found.levels == k, 0], edges)[0].tolist())
        for k, name in enumerate([comparison.x.reference, *comparison.x.levels])
    }
    left_out = "" if found.overlaps.all() else sets_apart(comparison, ~found.overlaps)
    return Overlap(int(found.overlaps.sum()), len(weights), left_out, tuple(balance), counts)


def _difference(values: np.ndarray, levels: np.ndarray, weights: np.ndarray) -> float:
    """The largest between two groups' means, in standard deviations."""
    by_level = (levels == np.arange(levels.max() + 1)[:, None]) * weights
    means = by_level @ values / (by_level.sum(axis=1, keepdims=True) + 1e-300)
    return rounded(np.ptp(means, axis=0).max())


def sets_apart(comparison: Comparison, outside: np.ndarray) -> str:
    """What most sets the rows `outside` apart, such as "high age"."""
    terms, signs = comparison.regressions, {}
    for variable in terms.in_order(comparison.adjusted):
        for term in variable.outcomes:
            values = terms.standard[:, term]
            shift = values[outside].mean() - values[~outside].mean()
            if variable.reference is None:
                signs[f"{'high' if shift > 0 else 'low'} {variable.name}"] = abs(shift)
                spread = abs(values[outside]).mean() - abs(values[~outside]).mean()
                signs[f"high or low {variable.name}"] = spread
            elif shift > 0 or len(variable.outcomes) == 1:
                level = terms.levels[term] if shift > 0 else variable.reference
                signs[f"{variable.name} = {level}"] = abs(shift)
    return max(signs, key=signs.__getitem__)


def _shares(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=1, keepdims=True)
