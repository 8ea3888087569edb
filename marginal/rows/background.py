"""What moves many columns at once: a trend, a season, the average at each time, a unit's own level.

Each is a hidden cause of every column that it moves, and would link them all. So it is taken out
where any column shows it beyond what that column's own past explains. It is then taken out of all
columns alike, which keeps their linear relations as they were.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.independence import RowStructure, is_category, rescaled

_FALSE_ALARM = 0.002  # For a table, and each kind of term of time.
_FALSE_LEVELS = 0.05  # Levels show only faintly in a short panel, and yet do harm there.
_HIGHEST_DEGREE = 5
_PERIODS = (*range(2, 32), 48, 52)  # Of seasons of any shape. Longer ones are sums of waves.
_LEAST_CYCLES = 3
_MOST_SEASONS = 6
_FINER = 16  # How much finer than Fourier's frequencies a wave is looked for.
_MOST_STEPS_PER_ROW = 20  # Sparser times are not searched for waves.
_ROWS_PER_TERM = 3
_COMMON_LEVELS = 5  # Of a category: those that are examined.
_MOST_STEPS_APART = 20  # For the autocorrelations of what a column's past leaves.
_EXACT = 1e-9
LEAST_ROWS_FOR_A_LEVEL = 3  # In the average unit. With fewer, a level is most of the data.


class Found(NamedTuple):
    """One kind of term, and the columns that show it, if a reader needs their names."""

    phrase: str  # Such as "a linear trend".
    columns: tuple[str, ...]


class Background(NamedTuple):
    structure: RowStructure  # With what is to be taken out.
    of_time: list[Found]
    with_levels: tuple[str, ...]  # The columns that show the units' own levels, taken out or not.


class _Series(NamedTuple):
    """A column now, or one of its levels, in the rows that also hold its earlier copies."""

    name: str
    rows: np.ndarray
    now: np.ndarray
    past: np.ndarray  # With a column of ones.
    apart: list[tuple[np.ndarray, np.ndarray]]  # The places in `rows` that are 1, 2... steps apart.


def find_background(frame: pd.DataFrame, structure: RowStructure, time: str) -> Background:
    """`frame` is lagged, and `time` is what to call one time."""
    from scipy import sparse

    series = [each for name in structure.earlier for each in _series(frame, structure, name)]
    assert structure.steps is not None
    times = np.unique(structure.steps, return_inverse=True)[1]
    has_many_units = len(times) >= _ROWS_PER_TERM * (times.max() + 1)
    terms: Any = None
    if has_many_units and _showing(series, [_p_of_groups(each, times) for each in series]):
        found = [Found(f"the average at each {time}", ())]
        terms = sparse.csr_matrix((np.ones(len(times)), (np.arange(len(times)), times)))
    else:
        found, curves = _trend_and_seasons(series, structure.steps)
        if found:
            terms = sparse.csr_matrix(curves - curves.mean(axis=0))
    structure = replace(structure, time_terms=terms)
    with_levels = _with_own_levels(series, structure) if structure.cluster_count > 1 else ()
    long_enough = len(frame) >= LEAST_ROWS_FOR_A_LEVEL * structure.cluster_count
    structure = replace(structure, own_levels=bool(with_levels) and long_enough)
    return Background(structure, found, with_levels)


def _series(frame: pd.DataFrame, structure: RowStructure, name: str) -> Iterator[_Series]:
    copies = frame[[name, *structure.earlier[name]]]
    complete = copies.notna().all(axis=1).to_numpy()
    rows, copies = np.flatnonzero(complete), copies[complete]
    if len(rows) < _ROWS_PER_TERM * (copies.shape[1] + 1):
        return
    most_apart = min(_MOST_STEPS_APART, round(2 * len(rows) ** (1 / 3)))
    apart = list(structure.of_rows(complete).rows_apart(most_apart))
    if is_category(copies[name].dtype):
        counts = copies[name].value_counts()
        common = sorted(counts.index[counts > 0], key=lambda level: (-counts[level], str(level)))
        common = common[:-1][:_COMMON_LEVELS]
        blocks = [copies.isin([level]).to_numpy(float) for level in common]
    else:
        blocks = [copies.astype(float).to_numpy()]
    for values in blocks:
        if np.isfinite(values).all() and np.ptp(values, axis=0).all():
            values = rescaled(values)
            values = (values - values.mean(axis=0)) / values.std(axis=0)
            past = np.column_stack([np.ones(len(rows)), values[:, 1:]])
            yield _Series(name, rows, values[:, 0], past, apart)


def _residual(values: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return values - terms @ np.linalg.lstsq(terms, values, rcond=None)[0]


def _p_value(
    before: np.ndarray, after: np.ndarray, added: int, used: int, inflation: float = 1
) -> float:
    """The F test of two residuals: `added` terms made the difference, of `used` in all."""
    from scipy.special import fdtrc

    degrees, left = len(after) - used, max(after @ after, _EXACT)
    has_rows = degrees > 0 and len(after) >= _ROWS_PER_TERM * added
    if added < 1 or not has_rows or before @ before < _EXACT * len(before):
        return 1.0
    explained = max(before @ before - left, 0) / inflation
    return float(fdtrc(added, degrees, explained / added / (left / degrees)))


def _inflation(series: _Series, before: np.ndarray, after: np.ndarray) -> float:
    """How many times more than usual the terms would explain by chance (Bartlett's formula).

    A column that other series drive keeps slow swings that its own past does not explain.
    """
    fitted, products = before - after, 0.0
    for lag, (earlier, later) in enumerate(series.apart):
        taper = 1 - (lag / len(series.apart)) ** 2
        products += taper * (after[earlier] @ after[later]) * (fitted[earlier] @ fitted[later])
    return max(1, 1 + 2 * products / max((after @ after) * (fitted @ fitted), _EXACT))


def _less_group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sizes = np.maximum(np.bincount(groups), 1)
    means = np.column_stack([np.bincount(groups, column) / sizes for column in values.T])
    return values - means[groups]


def _p_of_groups(series: _Series, groups: np.ndarray) -> float:
    """Whether the groups differ in their means, given the series' past."""
    groups = groups[series.rows]
    within = _less_group_means(np.column_stack([series.now, series.past]), groups)
    added = np.count_nonzero(np.bincount(groups)) - 1
    before, after = _residual(series.now, series.past), _residual(within[:, 0], within[:, 1:])
    used = added + series.past.shape[1]
    return _p_value(before, after, added, used, _inflation(series, before, after))


def _p_of_terms(series: _Series, terms: np.ndarray) -> float:
    both = np.column_stack([series.past, terms[series.rows]])
    before, after = _residual(series.now, series.past), _residual(series.now, both)
    return _p_value(before, after, terms.shape[1], both.shape[1], _inflation(series, before, after))


def _showing(
    series: list[_Series], p_values: list[float], tries: float = 1, alpha: float = _FALSE_ALARM
) -> tuple[str, ...]:
    level = alpha / tries / max(len(series), 1)
    names = (each.name for each, p in zip(series, p_values, strict=True) if p < level)
    return tuple(dict.fromkeys(names))


class _Candidate(NamedTuple):
    p_value: float  # The smallest of any column, times the number of candidates of its kind.
    terms: np.ndarray
    columns: tuple[str, ...]
    degree: int = 0
    period: float = 0


def _trend_and_seasons(series: list[_Series], steps: np.ndarray) -> tuple[list[Found], np.ndarray]:
    """Terms join one at a time, the clearest first, since a strong one hides the others."""
    chosen: list[_Candidate] = []
    while series and len(chosen) < _HIGHEST_DEGREE + _MOST_SEASONS:
        degree = max((each.degree for each in chosen), default=0)
        candidates = [*_trends(series, steps, degree), *_seasons(series, steps)]
        candidates = [each for each in candidates if each.columns]
        if not candidates:
            break
        best = min(candidates, key=lambda each: (each.p_value, each.terms.shape[1]))
        chosen.append(best)
        series = [
            each._replace(past=np.column_stack([each.past, best.terms[each.rows]]))
            for each in series
        ]
    terms = np.column_stack([np.empty((len(steps), 0)), *(each.terms for each in chosen)])
    return _described(chosen), terms


def _trends(series: list[_Series], steps: np.ndarray, degree: int) -> Iterator[_Candidate]:
    """Polynomials of a higher degree than the one that is out already."""
    highest = min(_HIGHEST_DEGREE, len(np.unique(steps)) - 1)
    along = 2 * (steps - steps.min()) / max(np.ptp(steps), 1) - 1
    powers = np.polynomial.legendre.legvander(along, highest)
    for higher in range(degree + 1, highest + 1):
        terms = powers[:, degree + 1 : higher + 1]
        p_values = [_p_of_terms(each, terms) for each in series]
        columns = _showing(series, p_values, _HIGHEST_DEGREE)
        yield _Candidate(min(p_values) * _HIGHEST_DEGREE, terms, columns, degree=higher)


def _seasons(series: list[_Series], steps: np.ndarray) -> Iterator[_Candidate]:
    """A mean for each phase of the clearest short period, and the clearest wave of any length."""
    span = int(np.ptp(steps)) + 1
    residuals = [_residual(each.now, each.past) for each in series]
    periods = [period for period in _PERIODS if _LEAST_CYCLES * period <= span]
    if periods:
        period = min(periods, key=lambda each: _rough_p_of_period(series, residuals, steps, each))
        p_values = [_p_of_groups(each, steps % period) for each in series]
        terms = (steps[:, None] % period == np.arange(1, period)).astype(float)
        columns = _showing(series, p_values, len(periods))
        yield _Candidate(min(p_values) * len(periods), terms, columns, period=period)
    if 2 * _LEAST_CYCLES < span <= _MOST_STEPS_PER_ROW * len(steps):
        frequency = _clearest_frequency(series, residuals, steps - steps.min())
        angles = 2 * np.pi * frequency * steps
        terms = np.column_stack([np.sin(angles), np.cos(angles)])
        p_values = [_p_of_terms(each, terms) for each in series]
        columns = _showing(series, p_values, 2 * span)
        yield _Candidate(min(p_values) * 2 * span, terms, columns, period=1 / frequency)


def _rough_p_of_period(
    series: list[_Series], residuals: list[np.ndarray], steps: np.ndarray, period: int
) -> float:
    """Quick, since it fits the past first and the phases after."""
    p_values = []
    for each, before in zip(series, residuals, strict=True):
        after = _less_group_means(before[:, None], steps[each.rows] % period)[:, 0]
        p_values.append(_p_value(before, after, period - 1, period))
    return min(p_values)


def _clearest_frequency(
    series: list[_Series], residuals: list[np.ndarray], steps: np.ndarray
) -> float:
    """The highest peak of any column's periodogram, among waves that recur in the table."""
    span = int(steps.max()) + 1
    length = 1 << (_FINER * span).bit_length()
    highest = np.zeros(length // 2 + 1)
    for each, residual in zip(series, residuals, strict=True):
        waves = np.fft.rfft(np.bincount(steps[each.rows], residual), length)
        highest = np.maximum(highest, np.abs(waves) ** 2 / max(residual @ residual, _EXACT))
    frequencies = np.arange(len(highest)) / length
    recurs = (frequencies * span >= _LEAST_CYCLES - 1) & (frequencies < 0.5)
    return float(frequencies[recurs][highest[recurs].argmax()])


def _described(chosen: list[_Candidate]) -> list[Found]:
    """One phrase for the trend, and one for the seasons, which leaves out their overtones."""

    def columns_of(candidates: list[_Candidate]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for each in candidates for name in each.columns))

    found = []
    trends, seasons = [c for c in chosen if c.degree], [c for c in chosen if c.period]
    if trends:
        shape = "linear" if trends[-1].degree == 1 else "curved"
        found.append(Found(f"a {shape} trend", columns_of(trends)))
    if seasons:
        periods: list[float] = []
        for period in sorted((each.period for each in seasons), reverse=True):
            if all(abs(longer / period - round(longer / period)) > 0.1 for longer in periods):
                periods.append(period)
        lengths = " and of ".join(f"{period:.0f}" for period in periods)
        found.append(Found(f"a season of {lengths} steps", columns_of(seasons)))
    return found


def _with_own_levels(series: list[_Series], structure: RowStructure) -> tuple[str, ...]:
    """The columns that a unit's mean at still earlier times predicts, given all columns' past."""
    assert structure.clusters is not None
    rows, ends = len(structure.clusters), np.cumsum([each.past.shape[1] for each in series])
    if not series:
        return ()
    values = np.full((rows, ends[-1]), np.nan)
    for each, end in zip(series, ends, strict=True):
        block = np.column_stack([each.now, each.past[:, 1:]])
        values[each.rows, end - block.shape[1] : end] = block
    values = structure.take_out(values)
    firsts = np.append(0, ends[:-1])
    past = np.column_stack([np.ones(rows), np.nan_to_num(np.delete(values, firsts, axis=1))])

    oldest = pd.DataFrame(values[:, ends - 1])
    sums = oldest.fillna(0).groupby(structure.clusters).cumsum() - oldest.fillna(0)
    counts = oldest.notna().groupby(structure.clusters).cumsum() - oldest.notna()
    earlier_means = (sums / counts.where(counts > 0)).to_numpy()
    p_values = []
    for now, mean in zip(values[:, firsts].T, earlier_means.T, strict=True):
        held = ~np.isnan(now + mean)
        if held.sum() <= past.shape[1] + _ROWS_PER_TERM:
            p_values.append(1.0)
            continue
        before, news = _residual(np.column_stack([now, mean])[held], past[held]).T
        after = _residual(before, news[:, None])
        p_value = _p_value(before, after, 1, past.shape[1] + 1)
        p_values.append(p_value / 2 if before @ news > 0 else 1.0)
    return _showing(series, p_values, alpha=_FALSE_LEVELS)
