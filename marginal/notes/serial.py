"""Rows that depend on each other, as their order shows.

Between two independent columns with autocorrelations p_k and q_k, the variance of a correlation is
1 + 2 sum(p_k q_k) times what a test assumes (Bartlett, 1935). So harm needs two columns that follow
their earlier rows, each in its own way. The rows just before are examined, for a series or a table
in blocks, and those one *period* apart, for a panel that is sorted by time.

Sorting independent rows by some of their columns does no harm. So what the *keys* of a sort explain
is taken out first, and one column must still follow its earlier rows. If there is no key, the sum
of columns that follows them most is taken for one, since the table may be sorted by a total.
"""

from collections.abc import Collection
from statistics import NormalDist

import numpy as np
import pandas as pd

from pcalg_bridge.errors import as_flags, quoted
from pcalg_bridge.notes import Note, one_line

from ..tables import is_time_name
from .ranks import Ranks, orthonormal, ranks_of, residuals, standard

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


def dependent_rows_note(frame: pd.DataFrame, keep: Collection[str] = ()) -> list[Note]:
    if len(frame) < _LEAST_ROWS:
        return []
    ranks = ranks_of(frame.head(_MOST_ROWS))
    keys, explained = _sort_keys(ranks)
    is_used = ~np.isin(ranks.owner, keys) & ((ranks.terms**4).mean(axis=0) < _MOST_KURTOSIS)
    values, owner = ranks.terms[:, is_used], ranks.owner[is_used]
    held = ~np.isnan(ranks.numbers[:, owner])
    if keys:
        values = _without(values, held, explained)
    is_left = (values**2).sum(axis=0) > _LEAST_LEFT * held.sum(axis=0)
    values, owner = values[:, is_left], owner[is_left]
    if not is_left.any():
        return []
    autocorrelation = _autocorrelation(values)
    for period in dict.fromkeys([1, _period(values, autocorrelation)]):
        has_key = bool(keys) and period == 1
        follow = _follow(autocorrelation, period, len(values), has_key)
        if follow.any() and (has_key or _in_several_ways(values[:, follow], period)):
            times = [ranks.names[k] for k in keys if is_time_name(ranks.names[k])]
            times = [name for name in times if frame[name].is_unique and name not in keep]
            columns = [ranks.names[k] for k in np.unique(owner[follow])]
            note = _note(columns, period, times)
            at_risk = [*columns, *(ranks.names[k] for k in keys)]
            return [note if 2 * len(at_risk) >= frame.shape[1] else _of_a_few(note, at_risk)]
    return []


def _of_a_few(note: Note, at_risk: list[str]) -> Note:
    """Only links among these can be false, so it is not the whole answer that is in doubt."""
    short = one_line("Rows follow earlier rows in {}, which can fake their links.", note.columns)
    return Note("drifting columns", note.long, short, note.columns, [at_risk])


def _in_several_ways(values: np.ndarray, period: int) -> bool:
    """Whether a second sum of the columns, uncorrelated with the first, follows earlier rows."""
    white = orthonormal(values)
    if white.shape[1] < 2:
        return False
    lags = range(period, min(period * _MULTIPLES[1], len(white) // 2) + 1, period)
    with_earlier = sum(white[lag:].T @ white[:-lag] / lag for lag in lags)
    slowest = white @ np.linalg.eigh(with_earlier + np.transpose(with_earlier))[1][:, -1:]
    left = residuals(values, slowest)
    left = left[:, left.var(axis=0) > 1e-9]
    return bool(_follow(_autocorrelation(left), period, len(left)).any())


def _note(columns: list[str], period: int, times: list[str]) -> Note:
    harm = "The tests and the resamples take rows as independent, so edges can be false and stable."
    in_time = as_flags({"time": times[0]} if times else {"lags": 1})
    if period > 1:
        long = (
            f"Rows that are {period} apart are alike in {quoted(columns)}, as where {period} units "
            f"are measured again and again. {harm} Put the unit's ID in the table, and name it "
            "with --cluster."
        )
        short = (
            f"Rows {period} apart are alike, so links can be false. Name their unit with --cluster."
        )
        return Note("dependent rows", long, short, columns)
    long = (
        f"Rows depend on the row before in {quoted(columns)}. {harm} If they come in groups, name "
        f"the group's column with --cluster. If they are a series in time, add: {in_time}"
    )
    if times:
        short = one_line("Rows follow earlier rows in {}: links can be false.", columns, in_time)
        return Note("dependent rows", long, short, columns, flags=in_time)
    short = "Rows follow earlier rows, so links can be false. Use --cluster NAME or --lags 1."
    return Note("dependent rows", long, short, columns)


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
