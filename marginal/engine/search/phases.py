"""FCI's three searches, with edges taken in pcalg's order so that the same sets are found."""

import functools
from typing import Any

import numpy as np

from ..kernels.bitsets import has, put
from ..kernels.budget import Budget, spend
from ..kernels.compiling import Fields, borrowed, inlined, inner, kernel, leaf
from .colliders import vote_on_colliders
from .graph import PLAIN, Graph, Plan, candidates_of, unshielded
from .interface import first_separator, judge, settle

_FEW = 12  # Neighbours, whose sets of all sizes cost little more to search than those of one.


@functools.cache
def phases_for(kind: Any) -> Any:
    """The kernel that runs the phases with one class of test."""

    def run_phases(of_test: Fields, of_budget: Fields, of_plan: Fields, of_graph: Fields) -> Any:
        """Fill in the graph, which starts complete, and return the votes on its colliders."""
        fields = of_test + (Budget(*of_budget),)  # noqa: RUF005  Numba cannot unpack here.
        test, plan, graph = borrowed((kind(*fields), Plan(*of_plan), Graph(*of_graph)))
        _skeleton(test, plan, graph)
        before, votes = graph.adjacent.copy(), unshielded(graph.adjacent)
        if plan.first_votes != PLAIN:
            vote_on_colliders(test, plan, graph, plan.first_votes, votes, np.bool_(False))
        _possible_d_sep(test, plan, graph, before, votes)
        if plan.votes == PLAIN:
            return votes[:0]
        votes = unshielded(graph.adjacent)
        vote_on_colliders(test, plan, graph, plan.votes, votes, plan.count_votes)
        return votes

    run_phases.__qualname__ = f"run_phases_{kind.__name__}"  # Its name in the cache.
    return kernel(run_phases)


@inlined
def _skeleton(test: Any, plan: Plan, graph: Graph) -> None:
    """Remove the edges whose ends are separated by neighbours of one end.

    Neighbours only get fewer. So one search of all larger sets tells at which size to try again.
    """
    adjacent, p = graph.adjacent, len(graph.adjacent)
    room, next_size = plan.room[0], np.zeros((p, p), np.int16)
    _remove_independent_pairs(test, plan, graph, room[:0])
    for size in range(1, plan.largest + 1):
        neighbours, searched = adjacent.copy() if plan.stable else adjacent, False
        for x in range(p):
            for y in range(p):
                if not adjacent[x, y] or plan.required[x, y] or next_size[x, y] > plan.largest:
                    continue
                candidates = room[: candidates_of(plan, neighbours[x], x, y, room)]
                searched |= len(candidates) >= size
                if next_size[x, y] <= size <= len(candidates):
                    largest = plan.largest if size > 2 and len(candidates) <= _FEW else size
                    found = first_separator(test, x, y, candidates, size, largest)
                    next_size[x, y] = len(found) if len(found) else largest + 1
                    if len(found) == size:
                        _remove(graph, x, y, found)
        if not searched:
            return


@leaf
def _remove_independent_pairs(test: Any, plan: Plan, graph: Graph, nothing: np.ndarray) -> None:
    for x in range(len(graph.adjacent)):
        for y in range(len(graph.adjacent)):
            tried = graph.adjacent[x, y] and not plan.required[x, y]
            if tried and settle(test, x, y, nothing, judge(test, x, y, nothing)):
                _remove(graph, x, y, nothing)


@inlined
def _possible_d_sep(
    test: Any, plan: Plan, graph: Graph, before: np.ndarray, triples: np.ndarray
) -> None:
    """Remove the edges whose ends are separated by part of Possible-D-SEP of one end.

    `before` and `triples` are of the skeleton so far. The sets that hold only neighbours have all
    failed already, and so have those that the other end has tried.
    """
    p = len(before)
    arrow, room = np.zeros((p, p), np.bool_), plan.room[0]  # arrow[a, b]: a head at b.
    for k in range(len(triples)):
        a, b, c = triples[k, 0], triples[k, 1], triples[k, 2]
        if not has(graph.sepsets, a, c, b) and not has(graph.ambiguous, a, c, b):
            arrow[a, b] = arrow[c, b] = True
    neighbours, tried = [np.nonzero(before[x])[0] for x in range(p)], np.zeros((p, p), np.bool_)
    for x in range(p):
        reachable, count = _reachable(before, neighbours, arrow, x)
        spend(test.budget, p * p)
        if count == len(neighbours[x]) or count - 1 > plan.most_candidates or plan.largest == 0:
            continue
        for y in range(p):
            tried[x, y] = reachable[y]
            if graph.adjacent[x, y] and not plan.required[x, y]:
                candidates = room[: candidates_of(plan, reachable, x, y, room)]
                if y < x and _all_of(tried[y], candidates):
                    continue
                size = min(plan.largest, len(candidates))
                found = first_separator(test, x, y, candidates, np.int64(1), size)
                if len(found):
                    _remove(graph, x, y, found)
    for k in range(len(triples)):
        a, b, c = triples[k, 0], triples[k, 1], triples[k, 2]
        if plan.votes == PLAIN or not (graph.adjacent[a, b] and graph.adjacent[b, c]):
            put(graph.ambiguous, a, c, b, False)  # No further vote decides it.


@leaf
def _all_of(flags: np.ndarray, variables: np.ndarray) -> bool:
    held = True
    for k in variables:
        held &= flags[k]
    return held


@inner
def _reachable(
    adjacent: np.ndarray, neighbours: list[np.ndarray], arrow: np.ndarray, x: int
) -> tuple[np.ndarray, int]:
    """Possible-D-SEP and its size.

    It holds the ends of the walks from x whose inner nodes are colliders or in triangles.
    """
    reached, walked = adjacent[x].copy(), np.zeros(adjacent.shape, np.bool_)
    steps = [(x, b) for b in neighbours[x]]
    count = len(steps)
    while steps:
        a, b = steps.pop()
        for c in neighbours[b]:
            fresh = c != a and c != x and not walked[b, c]
            if fresh and (adjacent[a, c] or (arrow[a, b] and arrow[c, b])):
                count += not reached[c]
                walked[b, c] = reached[c] = True
                steps.append((b, c))
    return reached, count


@leaf
def _remove(graph: Graph, x: int, y: int, found: np.ndarray) -> None:
    graph.adjacent[x, y] = graph.adjacent[y, x] = False
    for member in found:
        put(graph.removed_by, x, y, member, True)
        put(graph.sepsets, x, y, member, True)
