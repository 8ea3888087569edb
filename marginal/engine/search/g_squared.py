"""G-squared, compiled. It has no bound, so its sets are enumerated.

Let T(V) be the sum of n log n over the cells of the table of the variables V. Then

    G^2 / 2 = T(x, y, S) + T(S) - T(x, S) - T(y, S).

A fit asks for few distinct terms, many times each, so they are remembered. A term's key is the
exclusive or of a random 64-bit number for each of its variables, and of another for each variable
whose gaps leave rows out. Two keys agree by chance once in 10^19 look-ups.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from pcalg_bridge.independence import ROWS_PER_DEGREE, Counts

from ..kernels.budget import Budget, spend
from ..kernels.compiling import leaf
from .interface import DEPENDENT, HOPELESS, SEPARATES, TOO_CLOSE, judge

_SLOTS = 1 << 14
_TERM = np.dtype([("key", np.int64), ("rows", np.int64), ("sum", np.float64)])
_ROUNDING = 1e-11  # Of the largest term, and of the critical value.
_X, _Y = 1, 2  # Which of the pair a term holds.
_OF_GAP = -2  # The cell of a row that is left out. Splitting keeps it below 0.


class GSquared(NamedTuple):
    codes: np.ndarray  # [variable, distinct row]
    weights: np.ndarray
    levels: np.ndarray
    keys: np.ndarray  # For each variable: as a member, and for its gaps (0 if it has none).
    critical: np.ndarray  # For each number of degrees of freedom that the rows allow.
    if_untested: int  # The verdict.
    redrawn: bool
    terms: np.ndarray  # The remembered terms.
    cells: np.ndarray  # Room for the cell of each distinct row,
    counts: np.ndarray  # and for the count in each cell.
    budget: Budget


def g_squared_test(sample: Counts, alpha: float, budget: Budget) -> GSquared:
    keys = np.random.default_rng(0).integers(1, 2**63, size=(len(sample.nodes), 2))
    complete = (sample.codes >= 0).all(axis=1)
    keys[complete, 1] = 0
    most_degrees = sample.rows // ROWS_PER_DEGREE
    return GSquared(
        sample.codes,
        sample.weights,
        sample.levels,
        keys,
        _critical_values(alpha, most_degrees),
        SEPARATES if sample.untested_separates else HOPELESS,
        sample.redrawn,
        np.zeros(_SLOTS, _TERM),
        np.empty(len(sample.weights), np.int64),
        np.empty(4 * most_degrees + 1, np.int64),  # Two levels give one degree of freedom.
        budget,
    )


@functools.lru_cache(8)
def _critical_values(alpha: float, most_degrees: int) -> np.ndarray:
    from scipy.special import chdtri

    return chdtri(np.arange(most_degrees + 1), alpha)


@judge.of(GSquared)
@leaf
def _judge(test: GSquared, x: int, y: int, members: np.ndarray) -> int:
    spend(test.budget, 100)
    degrees = (test.levels[x] - 1) * (test.levels[y] - 1)
    key = 1 ^ test.keys[x, 1] ^ test.keys[y, 1]  # An empty slot has the key 0.
    for k in members:
        degrees = min(degrees * test.levels[k], len(test.critical))
        key ^= test.keys[k, 0] ^ test.keys[k, 1]
    if degrees >= len(test.critical):
        return test.if_untested
    rows, both = _term(test, key, x, y, members, np.int64(_X | _Y))
    forgiven = 3 * math.sqrt(rows) if test.redrawn else 0.0
    if rows + forgiven < ROWS_PER_DEGREE * degrees:
        return test.if_untested
    neither = _term(test, key, x, y, members, np.int64(0))[1]
    with_x = _term(test, key, x, y, members, np.int64(_X))[1]
    with_y = _term(test, key, x, y, members, np.int64(_Y))[1]
    critical = test.critical[degrees]
    if test.redrawn:
        a, b = test.levels[x], test.levels[y]
        strata = degrees / ((a - 1) * (b - 1))
        critical *= 2 * (1 + (a + 1) * (b + 1) * strata / (6 * rows))
    excess = 2 * (both + neither - with_x - with_y) - critical
    if abs(excess) > _ROUNDING * (neither + critical):
        return SEPARATES if excess < 0 else DEPENDENT
    return TOO_CLOSE


@leaf
def _term(
    test: GSquared, key: int, x: int, y: int, members: np.ndarray, ends: int
) -> tuple[int, float]:
    """The number of rows that hold x, y and `members`, and T of `members` and `ends` there."""
    with_x, with_y = ends & _X > 0, ends & _Y > 0
    if with_x:
        key ^= test.keys[x, 0]
    if with_y:
        key ^= test.keys[y, 0]
    term = test.terms[key % _SLOTS]
    if term.key != key:
        spend(test.budget, len(test.cells) * (3 + len(members)))
        test.cells[:] = 0
        size = _split(test, x, with_x) * _split(test, y, with_y)
        for k in members:
            size *= _split(test, k, np.bool_(True))
        term.key = key
        term.rows, term.sum = _count(test, size)
    return term.rows, term.sum


@leaf
def _split(test: GSquared, variable: int, by_level: bool) -> int:
    """Leave out the variable's gaps, perhaps split each cell, and return into how many."""
    cells, codes, levels = test.cells, test.codes[variable], test.levels[variable]
    if by_level:
        for row in range(len(cells)):
            cells[row] = cells[row] * levels + codes[row]
    if test.keys[variable, 1]:
        for row in range(len(cells)):
            cells[row] = _OF_GAP if codes[row] < 0 or cells[row] < 0 else cells[row]
    return levels if by_level else 1


@leaf
def _count(test: GSquared, size: int) -> tuple[int, float]:
    counts = test.counts[:size]
    counts[:] = 0
    for row, cell in enumerate(test.cells):
        if cell >= 0:
            counts[cell] += test.weights[row]
    rows, total = 0, 0.0
    for count in counts:
        rows += count
        total += count * math.log(max(count, 1))
    return rows, total
