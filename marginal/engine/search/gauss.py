"""The tests on a correlation matrix, as thresholds.

Let R be the partial correlation of x and y given a set of s columns or, where either has several
columns, the root of 1 minus Wilks' lambda. The set separates them when R <= t(s):

    Fisher's z    t(s) = tanh(z / sqrt(n - s - 3))
    mixed         t(s)^2 = 1 - exp(-c / (n - 1 - s - (a + b + 1) / 2))

Here n is the pair's effective rows, a and b are their numbers of columns, and z and c are the
normal and chi-squared critical values. Both thresholds grow with s.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from pcalg_bridge.independence import Correlations, Indicators

from ..kernels.budget import Budget, spend
from ..kernels.compiling import hot, inner, leaf
from .interface import DEPENDENT, SEPARATES, TOO_CLOSE, judge
from .matrices import Cov, condition, copy_block, corner
from .room import ROOM, cut

ROUNDING = 16 * math.ulp(1.0)
_PCALG_CUT = 0.9999999  # pcalg clips each partial correlation to this.
_NORMAL = NormalDist()
_ALWAYS = 2.0  # The threshold when every set of that size separates.


class Gauss(NamedTuple):
    correlation: np.ndarray
    starts: np.ndarray  # Variable k has the columns starts[k] to starts[k + 1] - 1.
    pairs: np.ndarray  # Two matrices: n for each pair, and its z or c.
    wilks: bool
    floor: float  # No submatrix of `correlation` has a smaller eigenvalue.
    room: np.ndarray  # A row for a single test, and one for a search.
    budget: Budget


class Pair(NamedTuple):
    """The two variables under test. Their `head` columns come first in every matrix, x's first."""

    x: int
    y: int
    x_columns: int
    head: int
    wilks: bool
    degrees: float  # What is under the root or the fraction of t(0).
    critical: float


def gauss_test(sample: Correlations, alpha: float, budget: Budget) -> Gauss:
    p, wilks = len(sample.nodes), isinstance(sample, Indicators)
    pairs = np.empty((2, p, p))
    pairs[0] = sample.pair_rows()
    pairs[1] = sample.critical_values(alpha) if wilks else -_NORMAL.inv_cdf(alpha / 2)
    floor = max(sample.floor - ROUNDING * len(sample.matrix), 0.0)
    return Gauss(sample.matrix, sample.starts, pairs, wilks, floor, np.empty((2, ROOM)), budget)


@hot
def pair_of(test: Gauss, x: int, y: int) -> Pair:
    a, b = test.starts[x + 1] - test.starts[x], test.starts[y + 1] - test.starts[y]
    lost = 1 + (a + b + 1) / 2 if test.wilks else 3.0
    degrees = test.pairs[0, x, y] - lost
    return Pair(x, y, a, a + b, test.wilks, degrees, test.pairs[1, x, y])


@hot
def threshold(pair: Pair, columns: int) -> float:
    degrees = pair.degrees - columns
    if degrees <= 0:
        return _ALWAYS
    if pair.wilks:
        return math.sqrt(1 - math.exp(-pair.critical / degrees))
    t = 1 - 2 / (math.exp(2 * pair.critical / math.sqrt(degrees)) + 1)  # tanh, but faster.
    return t if t < _PCALG_CUT else _ALWAYS


@hot
def margin(columns: int) -> float:
    """How far rounding can move R squared, times the smallest eigenvalue of the columns."""
    return 3 * ROUNDING * columns * columns


@hot
def scalar_verdict(cov: Cov, volume: float, size: int, t: float, floor: float) -> int:
    """`cov` is given a set of `size` columns, and `volume` is the determinant of that set."""
    variances = cov[0] * cov[2]
    excess = cov[1] * cov[1] - t * t * variances
    # The other eigenvalues of a correlation matrix have a product below e.
    eigenvalue = max(floor, volume * (variances - cov[1] * cov[1]) / math.e)
    if cov[0] > 0 and cov[2] > 0 and abs(excess) * eigenvalue > margin(size + 2) * variances:
        return SEPARATES if excess < 0 else DEPENDENT
    return TOO_CLOSE


@hot
def verdict(
    pair: Pair, cov: np.ndarray, volume: float, size: int, t: float, floor: float, spare: np.ndarray
) -> int:
    """As `scalar_verdict`, where the head of `cov` may have more than two columns."""
    if pair.head == 2:
        return scalar_verdict(corner(cov, 0, 1), volume, size, t, floor)
    copy_block(cov, pair.x_columns, spare)
    alone = condition(spare, pair.x_columns, np.int64(0))
    copy_block(cov, pair.head, spare)
    condition(spare, pair.head, pair.x_columns)
    excess = 1 - condition(spare, pair.x_columns, np.int64(0)) / alone - t * t
    if abs(excess) * floor > pair.head * margin(size + pair.head):
        return SEPARATES if excess < 0 else DEPENDENT
    return TOO_CLOSE


@hot
def columns_of(test: Gauss, variables: np.ndarray) -> int:
    total = 0
    for k in variables:
        total += test.starts[k + 1] - test.starts[k]
    return total


@hot
def gather(test: Gauss, variables: np.ndarray, cov: np.ndarray, owners: np.ndarray) -> None:
    """Fill `cov` with the correlations of the variables' columns, and say whose each is."""
    places, size = owners, 0  # Each place gives way to its owner once all are read.
    for k in variables:
        for place in range(test.starts[k], test.starts[k + 1]):
            places[size] = place
            size += 1
    for i in range(size):
        source, target = test.correlation[places[i]], cov[i]
        for j in range(size):
            target[j] = source[np.uint64(places[j])]
    for k in variables[::-1]:
        for _ in range(test.starts[k], test.starts[k + 1]):
            size -= 1
            owners[size] = k


@inner
def line_up(
    room: np.ndarray, x: int, y: int, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The variables in one array, and the room that is left."""
    variables, room = cut(room, (2 + len(first) + len(second),), np.int64)
    variables[0], variables[1] = x, y
    for k in range(len(first) + len(second)):
        variables[2 + k] = first[k] if k < len(first) else second[k - len(first)]
    return variables, room


@judge.of(Gauss)
@leaf
def _judge(test: Gauss, x: int, y: int, members: np.ndarray) -> int:
    pair = pair_of(test, x, y)
    if pair.head == 2 and len(members) == 0:
        cov = corner(test.correlation, test.starts[x], test.starts[y])
        return scalar_verdict(cov, 1.0, 0, threshold(pair, 0), test.floor)
    return _judge_from_scratch(test, pair, members)


@inner
def _judge_from_scratch(test: Gauss, pair: Pair, members: np.ndarray) -> int:
    size = pair.head + columns_of(test, members)
    variables, room = line_up(test.room[0], pair.x, pair.y, members, members[:0])
    matrices, room = cut(room, (2, size, size), np.float64)
    gather(test, variables, matrices[0], cut(room, (size,), np.int64)[0])
    volume = condition(matrices[0], size, pair.head)
    spend(test.budget, 300 + size**3)
    t = threshold(pair, size - pair.head)
    return verdict(pair, matrices[0], volume, size - pair.head, t, test.floor, matrices[1])
