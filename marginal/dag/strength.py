"""How strong the link of two columns is, given others, on the scale of a correlation.

Between two numbers it is their partial correlation. With categories it is the correlation that
would hold as much information, sqrt(1 - exp(-2 I)), where 2 I is the test's statistic for one row,
less what chance gives it. That has no sign.
"""

import math
from collections.abc import Sequence

import numpy as np

from pcalg_bridge.independence import ROWS_PER_DEGREE, Correlations, Counts, Sample


def strength(sample: Sample, x: int, y: int, given: Sequence[int]) -> float | None:
    """None for a user's own test, which gives only a p-value."""
    if isinstance(sample, Correlations):
        return _of_correlations(sample, x, y, given)
    return _of_counts(sample, x, y, given) if isinstance(sample, Counts) else None


def has_enough_rows(sample: Sample, x: int, y: int, given: Sequence[int]) -> bool:
    """Whether the test is run. One that is not gives a p-value of 0 or 1, which means nothing."""
    if isinstance(sample, Correlations):
        return bool(sample.pair_rows()[x, y] > np.diff(sample.starts)[[x, y, *given]].sum() + 1)
    if not isinstance(sample, Counts):
        return True
    whole = (sample.codes[[x, y, *given]] >= 0).all(axis=0)
    return bool(ROWS_PER_DEGREE * _degrees(sample, x, y, given) <= sample.weights @ whole)


def _of_correlations(sample: Correlations, x: int, y: int, given: Sequence[int]) -> float:
    of_x, of_y, *rest = (np.arange(*sample.starts[[k, k + 1]]) for k in (x, y, *given))
    places = np.concatenate([of_x, of_y, *rest])
    a, b = len(of_x), len(of_y)
    precision = np.linalg.pinv(sample.matrix[np.ix_(places, places)])[: a + b, : a + b]
    if a == b == 1:
        return float(-precision[0, 1] / math.sqrt(precision[0, 0] * precision[1, 1]))
    whole, own_x, own_y = (
        np.linalg.slogdet(block)[1] for block in (precision, precision[:a, :a], precision[a:, a:])
    )
    return _as_correlation(own_x + own_y - whole - a * b / sample.pair_rows()[x, y])


def _of_counts(sample: Counts, x: int, y: int, given: Sequence[int]) -> float:
    whole = (sample.codes[[x, y, *given]] >= 0).all(axis=0)
    weights = sample.weights[whole]

    def alike(*columns: int) -> np.ndarray:
        """For each row, how many agree with it on these columns and the given ones."""
        cell = np.zeros(len(weights), np.int64)
        for k in (*columns, *given):
            cell = cell * sample.levels[k] + sample.codes[k, whole]
        return np.bincount(cell, weights)[cell]

    g_squared = 2 * weights @ np.log(alike(x, y) * alike() / (alike(x) * alike(y)))
    return _as_correlation((g_squared - _degrees(sample, x, y, given)) / weights.sum())


def _degrees(sample: Counts, x: int, y: int, given: Sequence[int]) -> float:
    levels = sample.levels.astype(float)
    return float((levels[x] - 1) * (levels[y] - 1) * levels[list(given)].prod())


def _as_correlation(statistic_per_row: float) -> float:
    return math.sqrt(1 - math.exp(-max(statistic_per_row, 0)))
