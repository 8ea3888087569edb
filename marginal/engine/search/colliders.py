"""Whether an unshielded a - b - c is a collider, by the sets that separate a and c.

The sets are those among a's neighbours and those among c's. As in pcalg, one that lies in both
neighbourhoods votes twice, no cap applies, and a triple without votes is a collider.
"""

from typing import Any

import numpy as np

from pcalg_bridge.session import UNCOUNTED

from ..kernels.bitsets import put
from ..kernels.compiling import inlined, inner, leaf
from .graph import (
    CONSERVATIVE,
    MAJORITY_WITHOUT_TIES,
    PLAIN,
    Graph,
    Plan,
    candidates_of,
    may_separate,
    unshielded,
)
from .interface import MUST_COUNT, lead, separable

Triple = tuple[int, int, int]
COLLIDER, SPLIT, NONCOLLIDER = -1, 0, 1  # How a vote ends. These are also the signs of a `lead`.


@inner
def vote_on_colliders(test: Any, plan: Plan, graph: Graph, rule: int, counting: bool) -> np.ndarray:
    """Returns a row (a, b, c, with b, without b) for each triple.

    Unless `counting`, a vote is counted only if there is no shorter way to its result.
    """
    if rule == PLAIN:
        return np.empty((0, 5), np.int64)
    triples = unshielded(graph.adjacent)
    votes = np.empty((len(triples), 5), np.int64)
    tally, room, counted = plan.room[3], plan.room, (-1, -1)
    for k, (a, b, c) in enumerate(triples):
        with_b = without_b = UNCOUNTED
        result = MUST_COUNT
        if not counting and counted != (a, c):
            result = _result(test, plan, graph, rule, (a, b, c), room)
        if result == MUST_COUNT:
            if counted != (a, c):
                counted = (a, c)
                tally[:] = 0
                for end in (a, c):
                    near = room[0, : candidates_of(plan, graph.adjacent[end], a, c, room[0])]
                    separable(test, a, c, near[:0], near, tally)
            with_b, without_b = tally[b], tally[-1] - tally[b]
            result = _by_counts(rule, with_b, without_b)
        for column, value in enumerate((a, b, c, with_b, without_b)):
            votes[k, column] = value
        if result == SPLIT and rule != MAJORITY_WITHOUT_TIES:
            put(graph.ambiguous, a, c, b, True)
        else:
            put(graph.sepsets, a, c, b, result != COLLIDER)
    return votes


@leaf
def _by_counts(rule: int, with_b: int, without_b: int) -> int:
    if with_b > 0 and without_b > 0 and (with_b == without_b or rule == CONSERVATIVE):
        return SPLIT
    return NONCOLLIDER if with_b > without_b else COLLIDER


@inlined
def _result(
    test: Any, plan: Plan, graph: Graph, rule: int, triple: Triple, room: np.ndarray
) -> int:
    """How a vote ends, or MUST_COUNT. The conservative rule asks only for one set on each side."""
    a, b, c = triple
    if not may_separate(plan, a, c, b):
        return COLLIDER
    room[2, 0] = b
    middle = room[2, :1]
    near = _others(plan, graph, a, triple, room[0]), _others(plan, graph, c, triple, room[1])
    if rule != CONSERVATIVE:
        sign = lead(test, a, c, middle, near[0], near[1])
        if sign != 0:
            return sign
        return SPLIT if _separable(test, a, c, middle[:0], near) else COLLIDER
    if not _separable(test, a, c, middle, near):
        return COLLIDER
    return SPLIT if _separable(test, a, c, middle[:0], near) else NONCOLLIDER


@inlined
def _separable(
    test: Any, a: int, c: int, start: np.ndarray, near: tuple[np.ndarray, np.ndarray]
) -> bool:
    no_tally = start[:0]
    found = separable(test, a, c, start, near[0], no_tally)
    return found or separable(test, a, c, start, near[1], no_tally)


@inlined
def _others(plan: Plan, graph: Graph, end: int, triple: Triple, room: np.ndarray) -> np.ndarray:
    """The neighbours of one end that may join a set, but for the middle."""
    a, b, c = triple
    graph.adjacent[end, b] = False
    count = candidates_of(plan, graph.adjacent[end], a, c, room)
    graph.adjacent[end, b] = True
    return room[:count]
