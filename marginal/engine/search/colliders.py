"""Whether an unshielded a - b - c is a collider, by the sets that separate a and c.

The sets are those among a's neighbours and those among c's. As in pcalg, one that lies in both
neighbourhoods votes twice, no cap applies, and a triple without votes is a collider.
"""

from typing import Any

import numpy as np

from pcalg_bridge.session import UNCOUNTED

from ..kernels.bitsets import put
from ..kernels.compiling import inlined, leaf
from .graph import (
    CONSERVATIVE,
    MAJORITY_WITHOUT_TIES,
    Graph,
    Plan,
    candidates_of,
    may_separate,
)
from .interface import separable

Triple = tuple[int, int, int]
COLLIDER, SPLIT, NONCOLLIDER, MUST_COUNT = range(4)  # How a vote ends, if that is known.


@leaf
def vote_on_colliders(
    test: Any, plan: Plan, graph: Graph, rule: int, votes: np.ndarray, counting: bool
) -> None:
    """`votes` has a row (a, b, c, with b, without b) for each triple, which this completes.

    Unless it is `counting`, a vote is counted only if there is no shorter way to its result.
    """
    tally, room, counted = plan.room[3], plan.room[0], (-1, -1)
    for row in votes:
        a, b, c, result = row[0], row[1], row[2], MUST_COUNT
        row[3] = row[4] = UNCOUNTED
        if not counting and counted != (a, c):
            result = _result(test, plan, graph, rule, (a, b, c))
        if result == MUST_COUNT:
            if counted != (a, c):
                counted = (a, c)
                tally[:] = 0
                for end in (a, c):
                    near = room[: candidates_of(plan, graph.adjacent[end], a, c, room)]
                    separable(test, a, c, near[:0], near, tally)
            row[3], row[4] = tally[b], tally[-1] - tally[b]
            result = _by_counts(rule, row[3], row[4])
        is_ambiguous = result == SPLIT and rule != MAJORITY_WITHOUT_TIES
        put(graph.ambiguous, a, c, b, is_ambiguous)
        if not is_ambiguous:
            put(graph.sepsets, a, c, b, result != COLLIDER)


@leaf
def _by_counts(rule: int, with_b: int, without_b: int) -> int:
    if with_b > 0 and without_b > 0 and (with_b == without_b or rule == CONSERVATIVE):
        return SPLIT
    return NONCOLLIDER if with_b > without_b else COLLIDER


@inlined
def _result(test: Any, plan: Plan, graph: Graph, rule: int, triple: Triple) -> int:
    """How a vote ends, or MUST_COUNT. The conservative rule needs only one set on each side."""
    (a, b, c), room = triple, plan.room
    if not may_separate(plan, a, c, b):
        return COLLIDER
    if rule != CONSERVATIVE:
        return MUST_COUNT
    middle = room[2, :1]
    middle[0] = b
    near = _others(plan, graph, a, triple, room[0]), _others(plan, graph, c, triple, room[1])
    for start, if_none in ((middle, COLLIDER), (middle[:0], NONCOLLIDER)):
        found = False
        for others in near:
            found = found or separable(test, a, c, start, others, middle[:0])
        if not found:
            return if_none
    return SPLIT


@inlined
def _others(plan: Plan, graph: Graph, end: int, triple: Triple, room: np.ndarray) -> np.ndarray:
    """The neighbours of one end that may join a set, but for the middle."""
    a, b, c = triple
    graph.adjacent[end, b] = False
    count = candidates_of(plan, graph.adjacent[end], a, c, room)
    graph.adjacent[end, b] = True
    return room[:count]
