"""Rows that depend on each other, as their order shows.

Between two independent columns with autocorrelations p_k and q_k, the variance of a correlation is
1 + 2 sum(p_k q_k) times what a test assumes (Bartlett, 1935). So harm needs two columns that follow
their earlier rows, each in its own way. The rows just before are examined, for a series or a table
in blocks, and those one *period* apart, for a panel that is sorted by time.

Sorting independent rows by some of their columns does no harm. So what the *keys* of a sort explain
is taken out first, and one column must still follow its earlier rows.
"""

import functools
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import chain
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge.independence import INDEPENDENT

from ..effects import Comparison, Effect, RegressionsByCause, moved
from ..inputs import Inputs, Measured
from ..patterns import Ranks, ranks_of, residuals, standard
from ..tables import is_time_name
from .doubt import Doubt, both_ends

_LEAST_ROWS, _MOST_ROWS = 30, 5000
_FALSE_ALARM = 0.005
_LEAST_INFLATION = 1.4  # It takes a size of 0.05 to 0.1.
_LEAST_WITH_A_KEY = 2  # Less can be what is left of a curved relation with the key.
_MULTIPLES = (1, 4, 16)  # Of a period, over which autocorrelations are averaged.
_MOST_KURTOSIS = 12  # In a rarer level, two neighbouring rows would decide.
_LEAST_LEFT = 0.1  # The share of its variance that the keys must leave of a column.
_ROWS_PER_BLOCK = 5
_OUT_OF_ORDER = 0.03  # The share of steps that may go the wrong way, as where rows were added.
_FEW_VALUES = 12
_Z_OF_A_TREND = 2.8  # Both ends of a pair must have one.
# No table has such names.
_UNIT, _BEFORE, _TREND = "unit of every so many rows", "\0before", ("\0line", "\0bend")


@dataclass(frozen=True, eq=False)
class _OfOrder(Doubt):
    """A question is read as --lags reads it. A claim gains a trend, and its pair's row before."""

    sorted_by: Collection[str] = ()
    period: int = 1
    _widened: dict[int, RegressionsByCause] = field(default_factory=dict)

    def comparison(self, own: Comparison) -> Comparison | None:
        earlier = self.regressions.rows.structure.earlier.values() if self.regressions else ()
        return super().comparison(replace(own, adjusted=(*own.adjusted, *chain(*earlier))))

    def size_under_it(self, by_cause: RegressionsByCause, row: Effect) -> Effect | None:
        if row.cause in self.sorted_by or row.effect in self.sorted_by:
            return row  # The row before would only take the place of that column.
        if not self._widened:
            frame = by_cause.rows.frame.ffill().bfill()  # Only the move of the slope is used.
            before = frame[list(self.facts)].shift(self.period).bfill().add_suffix(_BEFORE)
            place = np.linspace(-1, 1, len(frame))
            trend = {name: place**power for power, name in enumerate(_TREND, 1)}
            wide = Measured(pd.concat([frame, before], axis=1).assign(**trend), INDEPENDENT)
            self._widened[0] = RegressionsByCause(wide, seed=0)
        fits, names = self._widened[0].fits(row.cause, row.effect, row.adjusted_for)
        more = [row.cause + _BEFORE, row.effect + _BEFORE, *_TREND]
        return moved(row, fits.slope(row, names), fits.slope(row, [*names, *more]))


def order_doubts(inputs: Inputs, names: Collection[str]) -> list[Doubt]:
    """A randomised cause is beyond them."""
    frame = inputs.table.frame
    if len(frame) < _LEAST_ROWS or not inputs.table.structure.independent or inputs.follow_up:
        return []
    ranks, chance = ranks_of(frame.head(_MOST_ROWS)), inputs.stated.randomized_in(frame)
    keys, following, period = _following(ranks)
    follow, sorted_by = (
        [ranks.names[k] for k in places if ranks.names[k] in set(names) - set(chance)]
        for places in (following, keys)
    )
    if not follow or len(follow + sorted_by) < 2:
        return []

    def reach(own: Collection[str], cause: str, effect: str, _: Collection[str]) -> list[str]:
        pair = both_ends(own, cause, effect, ())
        return pair if set(pair) & set(follow) else []

    facts, table = (
        {name: name for name in (*follow, *sorted_by)},
        inputs.frame.reset_index(drop=True),
    )
    clocks = [name for name in sorted_by if is_time_name(name) and name not in inputs.stated.asked]
    stated: dict[str, Any] = next(({"time": n} for n in clocks if frame[n].is_unique), {"lags": 1})
    condition, remedies = "If the rows are in order of time", dict.fromkeys(facts, stated)
    if period > 1:
        table, stated, remedies = (
            table.assign(**{_UNIT: table.index % period}),
            {"cluster": _UNIT},
            {},
        )
        condition = f"If rows {period} apart are of one unit, name its column with --cluster"
    meaning = " follow the order of the rows, as in a series, a trend or groups"
    reading = functools.partial(inputs.read_otherwise, table, **stated)
    return [
        _OfOrder(
            facts, meaning, reach, condition, remedies, reading, sorted_by=sorted_by, period=period
        )
    ]


def _following(ranks: Ranks) -> tuple[list[int], list[int], int]:
    """The keys of a sort, the columns that follow earlier rows beyond them, and at what period."""
    keys, explained = _sort_keys(ranks)
    is_used = ~np.isin(ranks.owner, keys) & ((ranks.terms**4).mean(axis=0) < _MOST_KURTOSIS)
    values, owner = ranks.terms[:, is_used], ranks.owner[is_used]
    held = ~np.isnan(ranks.numbers[:, owner])
    if keys:
        values = _without(values, held, explained)
    is_left = (values**2).sum(axis=0) > _LEAST_LEFT * held.sum(axis=0)
    values, owner = values[:, is_left], owner[is_left]
    if not is_left.any():
        return keys, [], 1
    autocorrelation = _autocorrelation(values)
    drifts = np.abs(standard(np.arange(len(values))[:, None] * 1.0).T @ values)[0]
    follow = _follow(autocorrelation, 1, len(values), bool(keys))
    follow |= drifts > _Z_OF_A_TREND * np.linalg.norm(values, axis=0)
    period = 1 if follow.sum() > 1 else _period(values, autocorrelation)
    if period > 1:
        follow = _follow(autocorrelation, period, len(values))
    return keys, np.unique(owner[follow]).tolist(), period


def _sort_keys(ranks: Ranks) -> tuple[list[int], np.ndarray]:
    """The columns that the rows are sorted by, each within the earlier, and terms for them."""
    rows, is_measured = len(ranks.numbers), ranks.is_measured
    numbers = pd.DataFrame(ranks.numbers).ffill().bfill().fillna(0).to_numpy()
    keys: list[int] = []
    terms = []
    blocks = coarse = np.zeros(rows, int)
    while blocks[-1] < 0.9 * rows:  # Enough rows are tied to show a further key.
        within = np.diff(blocks) == 0
        new = [
            k
            for k in range(numbers.shape[1])
            if k not in keys and _is_sorted(numbers[:, k], blocks, within, is_measured[k])
        ]
        if not new:
            break
        keys += new
        for k in new:
            lacking = np.isnan(ranks.numbers[:, k])  # A sort puts the gaps at one end.
            levels, codes = np.unique(np.where(lacking, np.inf, numbers[:, k]), return_inverse=True)
            blocks = _runs(blocks, codes)
            if is_measured[k] and len(levels) > _FEW_VALUES:
                rank = ranks.terms[:, ranks.owner == k]
                terms += [standard(numbers[:, [k]]), rank, rank**2, rank**3, lacking[:, None]]
            elif len(levels) <= rows / _ROWS_PER_BLOCK:
                terms.append(codes[:, None] == np.arange(len(levels)))
                coarse = _runs(coarse, codes)
    if coarse[-1] < min(rows / _ROWS_PER_BLOCK, 200):  # The keys may interact, as in an experiment.
        terms.append(coarse[:, None] == np.arange(coarse[-1] + 1))
    return keys, np.hstack([np.zeros((rows, 1)), *terms])


def _is_sorted(column: np.ndarray, blocks: np.ndarray, within: np.ndarray, measured: bool) -> bool:
    """In order within each block or, for levels, with each in one stretch of it."""
    steps = np.diff(column)[within]
    changes = np.count_nonzero(steps)
    if changes == 0:
        return False
    rises = np.count_nonzero(steps > 0)
    if measured and min(rises, changes - rises) <= _OUT_OF_ORDER * changes:
        return True
    if changes > len(steps) / 2:
        return False
    levels, codes = np.unique(column, return_inverse=True)
    if measured and len(levels) > _FEW_VALUES:
        return False
    return len(np.unique(blocks * len(levels) + codes)) == blocks[-1] + 1 + changes


def _runs(blocks: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`blocks`, cut wherever the code changes."""
    return np.append(0, ((np.diff(blocks) != 0) | (np.diff(codes) != 0)).cumsum())


def _without(values: np.ndarray, held: np.ndarray, explained: np.ndarray) -> np.ndarray:
    left = residuals(values, explained) * held
    for k in np.flatnonzero(~held.all(axis=0) & held.any(axis=0)):
        left[held[:, k], k] = residuals(values[held[:, k], k], explained[held[:, k]])
    return left


def _autocorrelation(values: np.ndarray) -> np.ndarray:
    """A row for each lag, from 0 to half of the rows."""
    length = 1 << (2 * len(values) - 1).bit_length()
    power = np.abs(np.fft.rfft(values, length, axis=0)) ** 2
    products = np.fft.irfft(power, length, axis=0)[: len(values) // 2 + 1]
    return products / products[0]


def _period(values: np.ndarray, autocorrelation: np.ndarray) -> int:
    """The lag at which the columns together follow their earlier rows most; 1 if at none."""
    unit = values / np.linalg.norm(values, axis=0)
    error = np.linalg.norm(unit.T @ unit) / np.sqrt(len(values))
    z = autocorrelation[1:].sum(axis=1) / error
    return 1 + int(z.argmax()) if z.max() > _least_z(len(z)) else 1


def _follow(
    autocorrelation: np.ndarray, period: int, rows: int, has_key: bool = False
) -> np.ndarray:
    """Which columns follow their rows at multiples of `period`, clearly and by enough to matter."""
    least_z = _least_z(len(_MULTIPLES) * autocorrelation.shape[1])
    found = np.zeros(autocorrelation.shape[1], bool)
    for count in _MULTIPLES:
        lags = np.arange(period, len(autocorrelation), period)[:count]
        is_clear = autocorrelation[lags].mean(axis=0) * np.sqrt(len(lags) * rows) > least_z
        overlap = 1 - lags[:, None] / rows  # The share of rows that have one so far before them.
        squares = autocorrelation[lags] ** 2 / overlap - 1 / rows
        found |= is_clear & (1 + 2 * squares.sum(axis=0) >= _LEAST_INFLATION)
        if has_key:  # A key's own autocorrelations are near 1.
            found |= is_clear & (1 + 2 * autocorrelation[lags].sum(axis=0) >= _LEAST_WITH_A_KEY)
    return found


def _least_z(tests: int) -> float:
    return -NormalDist().inv_cdf(_FALSE_ALARM / tests)
