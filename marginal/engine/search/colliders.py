"""Whether an unshielded a - b - c is a collider, by the sets that separate a and c."""

from typing import Any

import numpy as np

from ..kernels.bitsets import put
from ..kernels.compiling import inlined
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
from .interface import separable


@inlined
def tell_colliders_conservatively(test: Any, plan: Plan, graph: Graph) -> None:
    """As the conservative votes, which need only know whether each side has any set at all."""
    room, middle = np.empty(len(graph.adjacent), np.int64), np.empty(1, np.int64)
    for a, b, c in unshielded(graph.adjacent):
        middle[0], with_b, without_b = b, False, False
        for trial in range(4):  # With b and then without it, among each end's neighbours.
            holds_b, end = trial < 2, c if trial % 2 else a
            open_still = not with_b if holds_b else with_b and not without_b
            if open_still and may_separate(plan, a, c, b):
                graph.adjacent[end, b] = False
                candidates = room[: candidates_of(plan, graph.adjacent[end], a, c, room)]
                graph.adjacent[end, b] = True
                found = separable(test, a, c, middle[: int(holds_b)], candidates, room[:0])
                with_b, without_b = with_b or found, with_b and found
        if with_b and without_b:
            put(graph.ambiguous, a, c, b, True)
        else:
            put(graph.sepsets, a, c, b, with_b)


@inlined
def vote_on_colliders(test: Any, plan: Plan, graph: Graph) -> np.ndarray:
    """For each unshielded a - b - c, let the separating sets among a's and c's neighbours vote.

    As in pcalg, a set that lies in both neighbourhoods votes twice, no cap applies, and a triple
    without votes is a collider. Returns a row (a, b, c, with b, without b) for each triple.
    """
    rule = plan.votes
    if rule == PLAIN:
        return np.empty((0, 5), np.int64)
    triples, p = unshielded(graph.adjacent), len(graph.adjacent)
    votes = np.empty((len(triples), 5), np.int64)
    tally, room, counted = np.empty(p + 1, np.int64), np.empty(p, np.int64), (-1, -1)
    for k, (a, b, c) in enumerate(triples):
        if counted != (a, c):
            counted = (a, c)
            tally[:] = 0
            for end in (a, c):
                candidates = room[: candidates_of(plan, graph.adjacent[end], a, c, room)]
                separable(test, a, c, room[:0], candidates, tally)
        with_b, without_b = tally[b], tally[-1] - tally[b]
        for column, value in enumerate((a, b, c, with_b, without_b)):
            votes[k, column] = value
        split = with_b > 0 and without_b > 0 and (with_b == without_b or rule == CONSERVATIVE)
        if split and rule != MAJORITY_WITHOUT_TIES:
            put(graph.ambiguous, a, c, b, True)
        else:
            put(graph.sepsets, a, c, b, with_b > 0 and with_b >= without_b)
    return votes
