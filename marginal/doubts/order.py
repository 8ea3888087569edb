"""Rows that depend on each other, as their order shows.

Between two independent columns with autocorrelations p_k and q_k, the variance of a correlation is
1 + 2 sum(p_k q_k) times what a test assumes (Bartlett, 1935). So harm needs two columns that follow
their earlier rows, each in its own way. The rows just before are examined, for a series or a table
in blocks, and those one *period* apart, for a panel that is sorted by time.

Sorting independent rows by some of their columns does no harm. So what the *keys* of a sort explain
is taken out first, and one column must still follow its earlier rows.
"""

import functools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..effects import Comparison, Effect, Regressions, RegressionsByCause, moved
from ..inputs import Inputs
from ..patterns import Ranks, least_z, residuals, side_by_side, squares, standard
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
    _widened: dict[int, Regressions] = field(default_factory=dict)

    def comparison(self, own: Comparison) -> Comparison | None:
        earlier = self.regressions.rows.structure.earlier.values() if self.regressions else ()
        return super().comparison(replace(own, adjusted=(*own.adjusted, *chain(*earlier))))

    def size_under_it(self, by_cause: RegressionsByCause, row: Effect) -> Effect | None:
        if row.cause in self.sorted_by or row.effect in self.sorted_by:
            return row  # The row before would only take the place of that column.
        if not self._widened:
            frame = by_cause.rows.frame.ffill().bfill()  # Only the move of the slope is used.
            rows = np.maximum(np.arange(len(frame)) - self.period, 0)
            before = {name + _BEFORE: frame[name].array[rows] for name in self.facts}
            place = np.linspace(-1, 1, len(frame))
            trend = {name: place**power for power, name in enumerate(_TREND, 1)}
            self._widened[0] = Regressions(frame.join(pd.DataFrame(before | trend)))
        slope, more = self._widened[0].slope, [row.cause + _BEFORE, row.effect + _BEFORE, *_TREND]
        return moved(row, slope(row, row.adjusted_for), slope(row, [*row.adjusted_for, *more]))


def order_doubts(inputs: Inputs, names: Collection[str], ranks: Ranks) -> list[Doubt]:
    """A randomised cause is beyond them."""
    frame = inputs.table.frame
    if len(frame) < _LEAST_ROWS or not inputs.table.structure.independent or inputs.follow_up:
        return []
    if len(ranks.terms) < len(frame):  # Those rows were drawn at random.
        ranks = Ranks.of(frame, slice(_MOST_ROWS))
    keys, following, period = _following(ranks)
    doubted = set(names) - set(inputs.stated.randomized_in(frame))
    follow = [ranks.names[k] for k in following if ranks.names[k] in doubted]
    sorted_by = [ranks.names[k] for k in keys if ranks.names[k] in doubted]
    if not follow or len(follow + sorted_by) < 2:
        return []

    def reach(own: Collection[str], cause: str, effect: str, _: Collection[str]) -> list[str]:
        pair = both_ends(own, cause, effect, ())
        return pair if set(pair) & set(follow) else []

    facts = {name: name for name in (*follow, *sorted_by)}
    table = inputs.frame.reset_index(drop=True)
    clocks = [name for name in sorted_by if is_time_name(name) and name not in inputs.stated.asked]
    stated: dict[str, Any] = next(({"time": n} for n in clocks if frame[n].is_unique), {"lags": 1})
    condition, remedies = "If the rows are in order of time", dict.fromkeys(facts, stated)
    if period > 1:
        table, remedies = table.assign(**{_UNIT: table.index % period}), {}
        stated = {"cluster": _UNIT}
        condition = f"If rows {period} apart are of one unit, name its column with --cluster"
    meaning = " follow the order of the rows, as in a series, a trend or groups"
    reading = functools.partial(inputs.read_otherwise, table, **stated)
    doubt = _OfOrder(facts, meaning, reach, condition, remedies, reading)
    return [replace(doubt, sorted_by=sorted_by, period=period)]


def _following(ranks: Ranks) -> tuple[list[int], list[int], int]:
    """The keys of a sort, the columns that follow earlier rows beyond them, and at what period."""
    keys, explained = _sort_keys(ranks)
    rows, held = len(ranks.terms), ranks.held[:, ranks.owner]
    values = _without(ranks.terms, held, explained) if keys else ranks.terms
    is_used = ~np.isin(ranks.owner, keys) & (squares(ranks.terms**2) < _MOST_KURTOSIS * rows)
    is_used &= squares(values) > _LEAST_LEFT * held.sum(axis=0)
    if not is_used.any():
        return keys, [], 1
    unit = values[:, is_used] / np.sqrt(squares(values)[is_used])
    drifts = np.abs(standard(np.arange(rows)[:, None] * 1.0).T @ unit)[0]
    follow = _follow(unit, 1, bool(keys)) | (drifts > _Z_OF_A_TREND)
    period = 1 if follow.sum() > 1 else _period(unit)
    if period > 1:
        follow = _follow(unit, period)
    return keys, np.unique(ranks.owner[is_used][follow]).tolist(), period


def _sort_keys(ranks: Ranks) -> tuple[list[int], np.ndarray]:
    """The columns that the rows are sorted by, each within the earlier, and terms for them."""
    numbers, rows, is_measured = ranks.numbers, len(ranks.numbers), ranks.is_measured
    if not ranks.held.all():
        numbers = pd.DataFrame(numbers).ffill().bfill().fillna(0).to_numpy()
    keys: list[int] = []
    terms = []
    blocks = coarse = np.zeros(rows, int)
    while blocks[-1] < 0.9 * rows:  # Enough rows are tied to show a further key.
        new = [k for k in _sorted_within(numbers, blocks, ranks) if k not in keys]
        if not new:
            break
        keys += new
        for k in new:
            lacking = np.isnan(ranks.numbers[:, k])  # A sort puts the gaps at one end.
            levels, codes = np.unique(np.where(lacking, np.inf, numbers[:, k]), return_inverse=True)
            blocks = _runs(blocks, codes)
            if is_measured[k] and len(levels) > _FEW_VALUES:
                rank = ranks.terms[:, ranks.owner == k]
                terms += [standard(numbers[:, [k]]), rank, rank**2, rank**2 * rank, lacking]
            elif len(levels) <= rows / _ROWS_PER_BLOCK:
                terms.append(codes[:, None] == np.arange(len(levels)))
                coarse = _runs(coarse, codes)
    if coarse[-1] < min(rows / _ROWS_PER_BLOCK, 200):  # The keys may interact, as in an experiment.
        terms.append(coarse[:, None] == np.arange(coarse[-1] + 1))
    return keys, side_by_side(np.zeros(rows), *terms)


def _sorted_within(numbers: np.ndarray, blocks: np.ndarray, ranks: Ranks) -> Iterator[int]:
    """The columns in order within each block or, for levels, with each in one stretch of it."""
    within = np.diff(blocks) == 0
    steps = (numbers[1:] - numbers[:-1]) * within[:, None]
    rises, changes = (steps > 0).sum(axis=0), (steps != 0).sum(axis=0)
    in_order = ranks.is_measured & (np.minimum(rises, changes - rises) <= _OUT_OF_ORDER * changes)
    has_levels = ~ranks.is_measured | (ranks.distinct <= _FEW_VALUES)
    has_levels &= changes <= np.minimum(within.sum() / 2, (blocks[-1] + 1) * ranks.distinct)
    for k in np.flatnonzero((changes > 0) & (in_order | has_levels)).tolist():
        cells = blocks * len(blocks) + np.unique(numbers[:, k], return_inverse=True)[1]
        if in_order[k] or len(np.unique(cells)) == blocks[-1] + 1 + changes[k]:
            yield k


def _runs(blocks: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`blocks`, cut wherever the code changes."""
    return np.append(0, ((np.diff(blocks) != 0) | (np.diff(codes) != 0)).cumsum())


def _without(values: np.ndarray, held: np.ndarray, explained: np.ndarray) -> np.ndarray:
    left = residuals(values, explained) * held
    for k in np.flatnonzero(~held.all(axis=0) & held.any(axis=0)):
        left[held[:, k], k] = residuals(values[held[:, k], k], explained[held[:, k]])
    return left


def _period(unit: np.ndarray) -> int:
    """The lag at which the `unit` columns together follow earlier rows most; 1 if at none."""
    rows = len(unit)
    length = 256 * (1 + 3 * rows // 512)  # So that no lag up to half of the rows wraps around.
    spectra = np.fft.rfft(unit.T, length)
    autocorrelation = np.fft.irfft(squares(spectra.real) + squares(spectra.imag), length)
    z = autocorrelation[1 : rows // 2 + 1] * np.sqrt(rows) / np.linalg.norm(unit.T @ unit)
    return 1 + int(z.argmax()) if z.max() > least_z(_FALSE_ALARM / len(z)) else 1


def _follow(unit: np.ndarray, period: int, has_key: bool = False) -> np.ndarray:
    """Which columns follow their rows at multiples of `period`, clearly and by enough to matter."""
    (rows, columns), found = unit.shape, np.zeros(unit.shape[1], bool)
    lags = np.arange(period, rows // 2 + 1, period)[: max(_MULTIPLES)]
    autocorrelation = np.array([np.einsum("ij,ij->j", unit[lag:], unit[:-lag]) for lag in lags])
    overlap = 1 - lags[:, None] / rows  # The share of rows that have one so far before them.
    squared = autocorrelation**2 / overlap - 1 / rows
    for count in _MULTIPLES:
        total = autocorrelation[:count].sum(axis=0)
        z = total * np.sqrt(rows / len(lags[:count]))
        matters = 1 + 2 * squared[:count].sum(axis=0) >= _LEAST_INFLATION
        if has_key:  # A key's own autocorrelations are near 1.
            matters |= 1 + 2 * total >= _LEAST_WITH_A_KEY
        found |= matters & (z > least_z(_FALSE_ALARM / len(_MULTIPLES) / columns))
    return found
