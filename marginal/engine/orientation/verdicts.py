"""The relations of a PAG, as ancestry/relations.py defines them.

A set of variables is a row of 64-bit words. A side is the set R(X, U) of the step X, U.
"""

import numpy as np

from ..kernels.bitsets import put
from ..kernels.budget import Budget, limited, spend
from ..kernels.compiling import Fields, inner, kernel, leaf
from .graph import (
    NOBODY,
    Graph,
    directed,
    in_fork,
    is_fork,
    neighbours,
    new_graph,
    potentially_directed,
    steps,
    unshielded,
)


def ancestry(amat: np.ndarray, ambiguous: np.ndarray, extended: bool) -> np.ndarray:
    """1 for an ancestor, -1 for none, 0 otherwise. `ambiguous` has rows (a, b, c) with a < c."""
    return limited(None, lambda budget: _verdicts(amat.copy(), ambiguous, extended, tuple(budget)))


@kernel
def _verdicts(
    marks: np.ndarray, ambiguous: np.ndarray, extended: bool, of_budget: Fields
) -> np.ndarray:
    p = len(marks)
    triples = np.zeros((p, p, (p + 31) // 32), np.uint32)
    for k in range(len(ambiguous)):
        put(triples, ambiguous[k, 0], ambiguous[k, 2], ambiguous[k, 1], np.bool_(True))
    graph, matrix = new_graph(marks, triples), np.empty((p, p), np.int8)
    count = len(graph.head)
    sets = _no_sets(p, p), _no_sets(p, p), _no_sets(count, p)
    _fill(graph, sets, np.empty(count, np.int64), extended, Budget(*of_budget), matrix)
    return matrix


@leaf
def _fill(
    graph: Graph, sets: Fields, room: np.ndarray, extended: bool, budget: Budget, matrix: np.ndarray
) -> None:
    p, (below, possible, sides) = len(matrix), sets
    for x in range(p):
        _add(below, x, x)
        _add(possible, x, x)
        for y in neighbours(graph, x):
            if directed(graph, x, y):
                _add(below, x, y)
            if potentially_directed(graph, x, y):
                _add(possible, x, y)
    _widen(below, below, budget)
    _widen(possible, possible, budget)
    _find_sides(graph, sides, room, budget)
    while True:
        if extended:
            _widen(below, below, budget)
            _widen(sides, below, budget)
        if not (_add_forks(graph, sides, below, budget) and extended):
            break
    for x in range(p):
        for y in range(p):
            matrix[x, y] = _holds(below, x, y) + _holds(possible, x, y) - 1
        matrix[x, x] = 0


@leaf
def _find_sides(graph: Graph, sides: np.ndarray, taken_by: np.ndarray, budget: Budget) -> None:
    """R(X, U) for each step X, U that is part of a fork; for other steps, nothing.

    `taken_by` is room for the latest side to have taken each step.
    """
    pending = graph.found  # The last two variables of walks to extend.
    taken_by[:] = NOBODY
    for x in range(len(graph.marks)):
        for side in steps(graph, x):
            if not in_fork(graph, x, graph.head[side]):
                continue
            pending[0, 0], pending[0, 1], size = x, graph.head[side], 1
            while size:
                size -= 1
                before, last = pending[size, 0], pending[size, 1]
                _add(sides, side, last)
                spend(budget, len(graph.marks))
                for step in steps(graph, last):
                    to = graph.head[step]
                    new = taken_by[step] != side and to != x
                    onward = new and potentially_directed(graph, last, to)
                    if onward and unshielded(graph, before, last, to):
                        pending[size, 0], pending[size, 1], taken_by[step] = last, to, side
                        size += 1


@leaf
def _add_forks(graph: Graph, sides: np.ndarray, below: np.ndarray, budget: Budget) -> bool:
    """Put below each fork what both of its sides hold. Says whether any of that was new."""
    grew = False
    for x in range(len(below)):
        for one in steps(graph, x):
            spend(budget, len(below))
            for other in range(graph.first[x], one):
                if is_fork(graph, graph.head[one], x, graph.head[other]):
                    for word in range(below.shape[1]):
                        new = sides[one, word] & sides[other, word] & ~below[x, word]
                        below[x, word] |= new
                        grew |= new != 0
    return grew


@leaf
def _widen(sets: np.ndarray, below: np.ndarray, budget: Budget) -> None:
    """Add to each set all that is below its members. Widening `below` by itself closes it."""
    for member in range(len(below)):
        spend(budget, len(sets))
        for row in range(len(sets)):
            if _holds(sets, row, member):
                for word in range(sets.shape[1]):
                    sets[row, word] |= below[member, word]


@inner
def _no_sets(count: int, p: int) -> np.ndarray:
    return np.zeros((count, (p + 63) // 64), np.int64)


@leaf
def _add(sets: np.ndarray, row: int, member: int) -> None:
    sets[row, member >> 6] |= 1 << (member & 63)


@leaf
def _holds(sets: np.ndarray, row: int, member: int) -> int:
    return sets[row, member >> 6] >> (member & 63) & 1
