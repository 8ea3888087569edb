"""The paths that rules 4, 5, 9 and 10 look for, found as pcalg finds them.

pcalg searches breadth first, and stops extending paths to a variable once any path to it has left
the queue, even a covered one. So it can miss an uncovered path, and we must miss the same ones.
Its queue can grow exponentially, but only two kinds of path in it bear on the answer: the first to
reach each variable, and the first uncovered one to take each step. We queue only those.

As in pcalg, a path counts as covered if any of its triples is ambiguous. That takes in the triple
at its last variable, read on to its first, but not the triple at its first.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.budget import Budget, spend
from ..kernels.compiling import inner, leaf
from .graph import (
    ARROW,
    NOBODY,
    Graph,
    apart,
    directed,
    is_ambiguous,
    neighbours,
    nondirected,
    potentially_directed,
    steps,
    unshielded,
)

# The columns of the queue. A row is a path: its last two variables, the row that it extends, and
# whether it is uncovered.
BEFORE, LAST, EXTENDS, UNCOVERED = range(4)
UNSEEN, QUEUED, CLOSED = range(3)


class Search(NamedTuple):
    """Room for one search at a time."""

    queue: np.ndarray
    status: np.ndarray  # Of each variable.
    taken: np.ndarray  # For each step, whether an uncovered path in the queue ends with it.
    routes: np.ndarray  # For rule 10: a row for each pair of variables.
    budget: Budget


class Route(NamedTuple):
    """A ring to complete: start, second, one or more others, goal, and then `after`."""

    start: int
    second: int
    goal: int
    after: int  # The start again, or for a circle path the variable between the goal and it.


@inner
def new_search(graph: Graph, budget: Budget) -> Search:
    p, count = len(graph.marks), len(graph.head)
    queue = np.empty((p + count, 4), np.int64)
    status, taken = np.empty(p, np.int64), np.empty(count, np.int64)
    return Search(queue, status, taken, np.empty((p * p, 2), np.int64), budget)


@leaf
def discriminating_end(graph: Graph, search: Search, a: int, b: int, c: int) -> int:
    """The far end of a shortest path ..., a, b, c that is discriminating for b, or NOBODY."""
    marks, queue, status = graph.marks, search.queue, search.status
    status[:] = UNSEEN
    status[a] = status[b] = status[c] = CLOSED
    queue[0, LAST] = a  # The queue holds the colliders that are parents of c.
    row, size = 0, 1
    while row < size:
        collider = queue[row, LAST]
        for d in neighbours(graph, collider):
            if status[d] == UNSEEN and marks[d, collider] == ARROW:
                if apart(graph, d, c):
                    return d
                if directed(graph, d, c) and marks[collider, d] == ARROW:
                    queue[size, LAST], status[d] = d, QUEUED
                    size += 1
        row += 1
    return NOBODY


@leaf
def leads_to(graph: Graph, search: Search, a: int, b: int, goal: int) -> bool:
    """Whether the step a, b starts an uncovered potentially directed path to `goal`."""
    if b == goal:
        return True
    if (
        potentially_directed(graph, b, goal)
        and unshielded(graph, a, b, goal)
        and not is_ambiguous(graph, b, goal, a)
    ):
        return True
    return uncovered_path(graph, search, Route(a, b, goal, a)) != NOBODY


@leaf
def uncovered_path(graph: Graph, search: Search, route: Route) -> int:
    """The row of the queue that holds the first uncovered path up to the goal, or NOBODY."""
    queue, status, taken = search.queue, search.status, search.taken
    start, second, goal, after = route
    circles = after != start
    status[:] = UNSEEN
    taken[:] = 0
    status[start] = status[goal] = status[after] = CLOSED
    queue[0, BEFORE], queue[0, LAST], queue[0, UNCOVERED] = start, second, True
    row, size, alive = 0, 1, 1
    while alive:  # Some path in the queue is uncovered.
        before, last, uncovered = queue[row, BEFORE], queue[row, LAST], queue[row, UNCOVERED]
        status[last] = CLOSED
        alive -= uncovered
        if row > 0 and _passable(graph, last, goal, circles):
            if uncovered and _completes(graph, route, before, last):
                return row
            row += 1
            continue
        spend(search.budget, len(status))
        for step in steps(graph, last):
            to = graph.head[step]
            if status[to] == CLOSED or not _passable(graph, last, to, circles):
                continue
            if row == 0 and not circles and not apart(graph, start, to):
                continue
            fresh = uncovered == 1 and taken[step] == 0 and unshielded(graph, before, last, to)
            if fresh or status[to] == UNSEEN:
                queue[size, BEFORE], queue[size, LAST] = last, to
                queue[size, EXTENDS], queue[size, UNCOVERED] = row, fresh
                status[to] = QUEUED
                taken[step] |= fresh
                alive += fresh
                size += 1
        row += 1
    return NOBODY


@leaf
def _passable(graph: Graph, a: int, b: int, circles: bool) -> bool:
    return nondirected(graph, a, b) if circles else potentially_directed(graph, a, b)


@leaf
def _completes(graph: Graph, route: Route, before: int, last: int) -> bool:
    if route.after != route.start and not apart(graph, last, route.after):
        return False
    closing = is_ambiguous(graph, last, route.goal, route.after)
    return unshielded(graph, before, last, route.goal) and not closing
