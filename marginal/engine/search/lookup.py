"""The mixed test on few variables with many levels, by looking its terms up.

Let V(S) be the log of the determinant of the correlations among the columns of S. Then

    -log(Wilks' lambda) = V(x, S) + V(y, S) - V(x, y, S) - V(S).

With V at hand for every set of variables, a test costs the same whatever the number of levels, and
the sets are enumerated. engine/volumes.py says when that pays.
"""

import math
from typing import NamedTuple

import numpy as np

from pcalg_bridge.independence import Correlations, Sample

from ..kernels.bitsets import Volumes
from ..kernels.budget import Budget, spend
from ..kernels.compiling import Fields, kernel, leaf
from .gauss import margin
from .interface import DEPENDENT, SEPARATES, TOO_CLOSE, judge

_BIT, _WIDTH = 0, 1


class Lookup(NamedTuple):
    volumes: np.ndarray  # V, at the sum of the bits of a set's members.
    variables: np.ndarray  # [variable, _BIT or _WIDTH]
    rows: np.ndarray  # For each pair: Bartlett's factor, with nothing given.
    critical: np.ndarray  # For each pair.
    error: float  # How far rounding can move the sum of four terms.
    budget: Budget


def lookup_test(sample: Sample, volumes: Volumes, alpha: float, budget: Budget) -> Lookup:
    assert isinstance(sample, Correlations)
    variables = np.column_stack([volumes.bits, sample.widths])
    error = margin.py_func(len(sample.matrix)) / sample.floor
    critical = sample.critical_values(alpha)
    return Lookup(volumes.logs, variables, sample.bartlett_rows(), critical, error, budget)


@kernel
def all_volumes(matrix: np.ndarray, starts: np.ndarray, of_budget: Fields) -> np.ndarray:
    """V of each set, where variable k has the bit 2^k.

    A set's V follows from that of the set without its first member. ``given[d]`` holds the
    covariance given the latest set of d members, of the columns before its first member. So few
    sets work on the last variables' columns, and those should be the widest.
    """
    budget, p = Budget(*of_budget), len(starts) - 1
    volumes, given = np.zeros(1 << p), np.empty((p + 1, len(matrix), len(matrix)))
    for bits in range(1, len(volumes)):
        first, size = 0, 0
        for k in range(p - 1, -1, -1):
            if (bits >> k) & 1:
                first, size = k, size + 1
        start, end = starts[first], starts[first + 1]
        before = matrix if size == 1 else given[size - 1]
        volumes[bits] = volumes[bits - (1 << first)] + _condition(before, start, end, given[size])
        spend(budget, 20 + (end - start) * end * end)
    return volumes


@leaf
def _condition(cov: np.ndarray, start: int, end: int, out: np.ndarray) -> float:
    """Put in `out` the columns before `start`, given those up to `end`. Only lower triangles count.

    It returns the log determinant of the given columns.
    """
    for i in range(end):
        source, target = cov[i], out[i]
        for j in range(i + 1):
            target[j] = source[j]
    volume = 0.0
    for i in range(end - 1, -1, -1):  # Each row is finished while it is in the cache.
        for column in range(end - 1, max(i, start - 1), -1):
            _take_away(out[i], out[column, i] / out[column, column], out[column], i + 1)
        if i >= start:
            volume += math.log(out[i, i])
    return volume


@leaf
def _take_away(row: np.ndarray, factor: float, other: np.ndarray, size: int) -> None:
    for j in range(size):
        row[j] -= factor * other[j]


@judge.of(Lookup)
@leaf
def _judge(test: Lookup, x: int, y: int, members: np.ndarray) -> int:
    spend(test.budget, 30)
    bits, rows = 0, test.rows[x, y]
    for k in members:
        bits += test.variables[k, _BIT]
        rows -= test.variables[k, _WIDTH]
    if rows <= 0:
        return SEPARATES
    volumes, of_x, of_y = test.volumes, test.variables[x, _BIT], test.variables[y, _BIT]
    apart = volumes[bits + of_x] + volumes[bits + of_y]
    together = volumes[bits + of_x + of_y] + volumes[bits]
    excess = apart - together - test.critical[x, y] / rows
    if abs(excess) > test.error:
        return SEPARATES if excess < 0 else DEPENDENT
    return TOO_CLOSE
