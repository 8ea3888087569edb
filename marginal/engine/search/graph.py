"""The graph that the searches fill in, and which variables they may condition on."""

from typing import NamedTuple

import numpy as np

from pcalg_bridge.graphs import NO_TIER

from ..kernels.compiling import hot, inner

PLAIN, CONSERVATIVE, MAJORITY, MAJORITY_WITHOUT_TIES = range(4)  # How colliders are told.


class Plan(NamedTuple):
    stable: bool
    largest: int  # The most members of a set.
    most_candidates: int  # The largest Possible-D-SEP that is searched.
    first_votes: int  # How colliders are told before Possible-D-SEP,
    votes: int  # and after it.
    count_votes: bool  # Whether those last votes are counted, or only decided.
    required: np.ndarray  # The edges that knowledge keeps.
    unlinked: np.ndarray  # Those that randomisation rules out.
    stage: np.ndarray  # The time order.
    room: np.ndarray  # Four lists of variables, each with a place to spare.


class Graph(NamedTuple):
    """A symmetric Boolean matrix, and a bit set for each pair."""

    adjacent: np.ndarray
    removed_by: np.ndarray  # The set that separated the pair.
    sepsets: np.ndarray  # The same, as the votes have changed it.
    ambiguous: np.ndarray  # The middles of its ambiguous triples.


@inner
def unshielded(adjacent: np.ndarray) -> np.ndarray:
    """A row for each unshielded triple: a, b and c with a < c, then room for two counts.

    The rows of one a and c are together.
    """
    triples, p = [], len(adjacent)
    for a in range(p):
        near = np.nonzero(adjacent[a])[0]
        for c in range(a + 1, p):
            if not adjacent[a, c]:
                for k in range(len(near)):
                    if adjacent[near[k], c]:
                        triples.append((a, near[k], c))
    rows = np.empty((len(triples), 5), np.int64)
    for k, triple in enumerate(triples):
        rows[k, 0], rows[k, 1], rows[k, 2] = triple
    return rows


@hot
def candidates_of(plan: Plan, flags: np.ndarray, x: int, y: int, out: np.ndarray) -> int:
    """Put in `out` the flagged variables that may separate x and y, and return their number."""
    count = 0
    for k in range(len(flags)):
        if flags[k] and k != x and k != y and may_separate(plan, x, y, k):
            out[count] = k
            count += 1
    return count


@hot
def may_separate(plan: Plan, x: int, y: int, member: int) -> bool:
    """A separating set needs no variable that is later than both, and an unlinked pair none."""
    if plan.unlinked[x, y]:
        return False
    stage = plan.stage
    return NO_TIER in (stage[x], stage[y]) or stage[member] <= max(stage[x], stage[y])
