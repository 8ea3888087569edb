"""The columns of a panel as the tests correlate them, once each unit's own level is out.

**Short panels.** A unit's mean holds its future. So once that is taken out, a shock to x now goes
with lower earlier values of all that x causes, and y seems to lower its own cause (Nickell's bias).
Let now = past B + e. Least squares within units finds B less inv(past' past) times the sum, over
the pairs of a unit's rows, of cov(the later row's past, the earlier row's e) / the unit's rows.
That covariance follows from B and the covariance of e, so iteration finds the B that would give
what was seen. The columns of now are then moved to have these slopes, and this covariance of e.
An error in B comes back through the bias by some share, the *feedback*, which costs the tests rows.

**Fixed columns.** A column that is constant in a unit can cause only the unit's level. So if there
is one, a small share of the levels stays: too little to link two other columns. Its correlations
shrink with that share, and so does their variance (design_effects.py), so that its tests are those
between the units.
"""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .structure import RowStructure

Term = tuple[str, Hashable]  # A column's variable, and its level if it is an indicator.

_SHIFT_OF_Z = 0.25  # The most that the levels which stay may move a test of two other columns.
_MOST_LAGS = 200
_MOST_ITERATIONS = 100
_SETTLED = 1e-4  # A change in the slopes, in standard units.
_NO_VARIANCE = 1e-8
_MOST_FEEDBACK = 0.8  # That of a random walk is 1, which would leave its tests no rows.


class Tested(NamedTuple):
    values: np.ndarray
    feedback: Mapping[str, float]  # Of each variable, if the bias of a short panel was undone.


def as_tested(values: np.ndarray, terms: Sequence[Term], structure: RowStructure) -> Tested:
    """`values` less what `structure` takes out. A gap is NaN."""
    within = structure.take_out(values)
    if not structure.own_levels or not np.nanstd(within, axis=0).all():
        return Tested(within, {})
    tested, fixed = without_short_panel_bias(within, terms, structure), structure.constant(values)
    if fixed.all() or not fixed.any():
        return tested
    levels = structure.take_out(values, levels_kept=1) - within
    ratios = np.nanvar(levels[:, ~fixed], axis=0) / np.nanvar(tested.values[:, ~fixed], axis=0)
    harmless = _SHIFT_OF_Z / np.sqrt(len(values))
    share = np.sqrt(harmless / max(ratios.max(), harmless))
    return tested._replace(values=tested.values + share * levels)


def without_short_panel_bias(
    within: np.ndarray, terms: Sequence[Term], structure: RowStructure
) -> Tested:
    """`within` has the units' levels taken out, and no constant column."""
    deviations = np.nanstd(within, axis=0)
    shift = _shift(terms, structure) * deviations[:, None] / deviations
    is_now = np.array([name in structure.earlier for name, _ in terms]) & shift.any(axis=1)
    is_past = shift.any(axis=0)
    if not is_now.any():
        return Tested(within, {})
    standard = np.nan_to_num((within - np.nanmean(within, axis=0)) / deviations)
    now, past = standard[:, is_now], standard[:, is_past]
    fit = _WithinFit(now, past, shift[is_now][:, is_past], shift[is_past][:, is_past], structure)
    slopes = fit.unbiased_slopes()

    to_true_noise = _power(fit.noise(fit.seen), -0.5) @ _power(fit.noise(slopes), 0.5)
    moved = past @ slopes + (now - past @ fit.seen) @ to_true_noise - now
    values = within.copy()
    values[:, is_now] += moved * deviations[is_now]
    names = np.array([name for name, _ in terms], object)[is_now]
    feedback = fit.feedback(slopes).clip(0, _MOST_FEEDBACK)
    by_node = {
        node: float(feedback[names == name].max())
        for name in set(names)
        for node in (name, *structure.earlier[name])
    }
    return Tested(values, by_node)


def _shift(terms: Sequence[Term], structure: RowStructure) -> np.ndarray:
    """``[j, k]`` is 1 if the value of column j stands in column k one step later."""
    place, shift = {term: k for k, term in enumerate(terms)}, np.zeros((len(terms), len(terms)))
    next_copy: dict[str, str] = {}
    for name, copies in structure.earlier.items():
        next_copy.update(itertools.pairwise([name, *copies]))
    for j, (name, level) in enumerate(terms):
        if name in next_copy and (next_copy[name], level) in place:
            shift[j, place[next_copy[name], level]] = 1
    return shift


class _WithinFit:
    """`now` regressed on `past`. The next row's past is now @ from_now + past @ from_past."""

    def __init__(
        self,
        now: np.ndarray,
        past: np.ndarray,
        from_now: np.ndarray,
        from_past: np.ndarray,
        structure: RowStructure,
    ) -> None:
        self._from_now, self._from_past = from_now, from_past
        self._squares, self._degrees = past.T @ past, len(past) - structure.cluster_count
        self._inverse = np.linalg.pinv(self._squares, hermitian=True)
        self._weights = _pair_weights(structure)
        self.seen = self._inverse @ past.T @ now
        residuals = now - past @ self.seen
        self._left = residuals.T @ residuals

    def noise(self, slopes: np.ndarray) -> np.ndarray:
        """The covariance of e, if these are the true slopes."""
        away = slopes - self.seen
        return (self._left + away.T @ self._squares @ away) / self._degrees

    def bias(self, slopes: np.ndarray) -> np.ndarray:
        """By how much least squares falls short, if these are the true slopes."""
        onward = (slopes @ self._from_now + self._from_past).T
        response = self._from_now.T @ self.noise(slopes)
        total = np.zeros_like(response)
        for weight in self._weights:
            total += weight * response
            response = onward @ response
        return self._inverse @ total

    def unbiased_slopes(self) -> np.ndarray:
        """Near a random walk there may be no solution, so it stops where it comes nearest."""
        slopes, last_change = self.seen, np.inf
        for _ in range(_MOST_ITERATIONS):
            better = self.seen + self.bias(slopes)
            change = np.abs(better - slopes).max()
            if not _SETTLED < change < last_change:
                break
            slopes, last_change = better, change
        return slopes

    def feedback(self, slopes: np.ndarray) -> np.ndarray:
        """For each column, how much of an error in its slope on its own past the bias repeats."""
        own = self._from_now.T > 0
        return ((self.bias(slopes + _SETTLED * own) - self.bias(slopes)) * own).sum(0) / _SETTLED


def _pair_weights(structure: RowStructure) -> np.ndarray:
    """For each lag from 1, the pairs of a unit's rows so far apart, each over the unit's rows."""
    assert structure.clusters is not None
    shares = 1 / np.bincount(structure.clusters)[structure.clusters]
    weights = [shares[after].sum() for _, after in structure.rows_apart(_MOST_LAGS)]
    return np.trim_zeros(np.array(weights), "b")


def _power(covariance: np.ndarray, exponent: float) -> np.ndarray:
    variances, directions = np.linalg.eigh(covariance)
    return directions * np.maximum(variances, _NO_VARIANCE) ** exponent @ directions.T
