"""Colliders and the ten orientation rules of Zhang (2008). Each function makes one pass.

Where marks conflict, the order of work decides, so it is pcalg's: a rule lists its candidate edges
before it writes any mark, and then reads the marks as they stand.

Each mark is written with its reason (rule, u, v). For the mark at j on the edge i - j:

==========  ========================================================================================
knowledge   No u or v.
unshown     No u or v. The edge is required, and the data do not show it.
declined    The mark would have made u an ancestor of v against knowledge or an arrowhead at u, or
            have been an arrowhead at u, an ancestor of v. No u or v if it was a tail whose
            arrowhead was declined.
collider    ``i *-> j <-* u``, where j is not in the set that separates i and u.
R1          u points into the edge's tail end, and is not adjacent to its other end.
R2          ``i --> u *-> j`` or ``i *-> u --> j``.
R3          ``u *-> j <-* v``, and u - i - v is unshielded and no collider.
R4          u and v are the ends of the discriminating path, and the set that separates them
            decides. The variable discriminated is i if j is v, and otherwise j.
R5          The edge lies on a ring: ``u o-o v`` and an uncovered circle path between them.
R6          ``u --- j``.
R7          ``u --o j``, and u is not adjacent to i.
R8          ``j --> u --> i`` or ``j --o u --> i``.
R9          An uncovered potentially directed path j, u, ..., i, where u is not adjacent to i.
R10         ``u --> i <-- v``, and such paths lead from j to u and to v, by non-adjacent neighbours.
==========  ========================================================================================

These describe the marks at the time of writing. Rule 4 may since have made a tail an arrowhead.
"""

import numpy as np

from ..evidence import REASONS
from ..kernels.bitsets import has
from ..kernels.budget import Budget, spend
from ..kernels.compiling import leaf
from .graph import (
    ANY,
    ARROW,
    CIRCLE,
    NOBODY,
    TAIL,
    Graph,
    apart,
    directed,
    edges,
    in_fork,
    is_ambiguous,
    neighbours,
    nondirected,
    potentially_directed,
    unshielded,
)
from .guard import Guard, write
from .paths import (
    BEFORE,
    EXTENDS,
    LAST,
    Route,
    Search,
    discriminating_end,
    leads_to,
    uncovered_path,
)

COLLIDER, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10 = np.arange(
    REASONS.index("collider"), REASONS.index("R10") + 1, dtype=np.int64
)


@leaf
def colliders(graph: Graph, guard: Guard, sepsets: np.ndarray) -> None:
    """An unshielded a - b - c becomes ``a *-> b <-* c`` if b did not separate a and c."""
    for a, b in edges(graph, ANY, CIRCLE):
        for c in neighbours(graph, b):
            if unshielded(graph, a, b, c) and not has(sepsets, a, c, b):
                write(graph.marks, guard, c, b, ARROW, (COLLIDER, a, NOBODY))
                write(graph.marks, guard, a, b, ARROW, (COLLIDER, c, NOBODY))


@leaf
def away_from_collider(graph: Graph, guard: Guard, budget: Budget) -> None:
    """R1: an unshielded ``a *-> b o-* c`` gives ``b --> c``."""
    for a, b in edges(graph, ANY, ARROW):
        spend(budget, len(graph.head))
        for c in neighbours(graph, b):
            if graph.marks[c, b] == CIRCLE and unshielded(graph, a, b, c):
                write(graph.marks, guard, b, c, ARROW, (R1, a, NOBODY))
                write(graph.marks, guard, c, b, TAIL, (R1, a, NOBODY))


@leaf
def away_from_ancestor(graph: Graph, guard: Guard) -> None:
    """R2: ``a --> b *-> c`` or ``a *-> b --> c`` turns ``a *-o c`` into ``a *-> c``."""
    marks = graph.marks
    for a, c in edges(graph, ANY, CIRCLE):
        for b in neighbours(graph, a):
            if marks[a, b] == marks[b, c] == ARROW and TAIL in (marks[b, a], marks[c, b]):
                write(marks, guard, a, c, ARROW, (R2, b, NOBODY))
                break


@leaf
def double_triangle(graph: Graph, guard: Guard, budget: Budget) -> None:
    """R3: ``a *-> b <-* c`` and an unshielded ``a *-o d o-* c`` give ``d *-> b``."""
    marks = graph.marks
    for b, d in edges(graph, CIRCLE, ANY):
        spend(budget, len(graph.head))
        for a in neighbours(graph, b):
            if marks[a, b] == ARROW and marks[a, d] == CIRCLE:
                for c in neighbours(graph, b):
                    if (
                        marks[c, b] == ARROW
                        and marks[c, d] == CIRCLE
                        and unshielded(graph, a, d, c)
                    ):
                        write(marks, guard, d, b, ARROW, (R3, a, c))


@leaf
def discriminating_path(graph: Graph, guard: Guard, search: Search, sepsets: np.ndarray) -> None:
    """R4: on a path d, ..., a, b, c that is discriminating for b, ``b o-* c`` becomes ``b --> c``
    if b separated d and c. If it did not, the path ends ``a <-> b <-> c``."""
    marks = graph.marks
    for b, c in edges(graph, CIRCLE, ANY):
        for a in neighbours(graph, b):
            if marks[c, b] != CIRCLE or marks[b, a] != ARROW or not directed(graph, a, c):
                continue
            spend(search.budget, len(graph.head))
            d = discriminating_end(graph, search, a, b, c)
            if d == NOBODY:
                continue
            if has(sepsets, d, c, b):
                write(marks, guard, b, c, ARROW, (R4, d, c))
                write(marks, guard, c, b, TAIL, (R4, d, c))
            else:
                for i, j in ((c, b), (b, c), (a, b)):
                    write(marks, guard, i, j, ARROW, (R4, d, c))


@leaf
def circle_ring(graph: Graph, guard: Guard, search: Search) -> None:
    """R5: ``a o-o b`` and an uncovered circle path a, c, ..., d, b become undirected, if a is not
    adjacent to d, nor b to c."""
    for a, b in edges(graph, CIRCLE, CIRCLE):
        for c in neighbours(graph, a):
            if not (nondirected(graph, a, c) and apart(graph, b, c)):
                continue
            for d in neighbours(graph, b):
                circles = nondirected(graph, a, b) and nondirected(graph, b, d)
                if circles and unshielded(graph, a, b, d):
                    _undirect_ring(graph, guard, search, Route(a, c, d, b))


@leaf
def _undirect_ring(graph: Graph, guard: Guard, search: Search, route: Route) -> None:
    a, c, d, b = route
    if nondirected(graph, c, d):
        row, last = 0, c
        if is_ambiguous(graph, a, c, d) or is_ambiguous(graph, c, d, b):
            return
    else:
        row = uncovered_path(graph, search, route)
        if row == NOBODY:
            return
        last = search.queue[row, LAST]
    why = (R5, a, b)
    for i, j in ((last, d), (d, b), (b, a), (a, c)):
        write(graph.marks, guard, i, j, TAIL, why)
        write(graph.marks, guard, j, i, TAIL, why)
    while row > 0:
        i, j = search.queue[row, BEFORE], search.queue[row, LAST]
        write(graph.marks, guard, i, j, TAIL, why)
        write(graph.marks, guard, j, i, TAIL, why)
        row = search.queue[row, EXTENDS]


@leaf
def beside_undirected(graph: Graph, guard: Guard) -> None:
    """R6: ``a --- b o-* c`` gives ``b --* c``."""
    marks = graph.marks
    for b, c in edges(graph, CIRCLE, ANY):
        for a in neighbours(graph, b):
            if marks[a, b] == marks[b, a] == TAIL:
                write(marks, guard, c, b, TAIL, (R6, a, NOBODY))


@leaf
def away_from_tail(graph: Graph, guard: Guard) -> None:
    """R7: an unshielded ``a --o b o-* c`` gives ``b --* c``."""
    marks = graph.marks
    for b, c in edges(graph, CIRCLE, ANY):
        for a in neighbours(graph, b):
            if marks[b, a] == TAIL and marks[a, b] == CIRCLE and unshielded(graph, a, b, c):
                write(marks, guard, c, b, TAIL, (R7, a, NOBODY))


@leaf
def along_chain(graph: Graph, guard: Guard) -> None:
    """R8: ``a --> b --> c`` or ``a --o b --> c`` turns ``a o-> c`` into ``a --> c``."""
    marks = graph.marks
    for a, c in edges(graph, CIRCLE, ARROW):
        for b in neighbours(graph, a):
            if marks[b, a] == TAIL and marks[a, b] != TAIL and directed(graph, b, c):
                write(marks, guard, c, a, TAIL, (R8, b, NOBODY))
                break


@leaf
def along_uncovered_path(graph: Graph, guard: Guard, search: Search) -> None:
    """R9: ``a o-> c`` becomes ``a --> c`` if there is an uncovered potentially directed path
    a, b, ..., c where b is not adjacent to c."""
    for a, c in edges(graph, CIRCLE, ARROW):
        for b in neighbours(graph, a):
            starts = potentially_directed(graph, a, b) and apart(graph, b, c)
            if starts and leads_to(graph, search, a, b, c):
                write(graph.marks, guard, c, a, TAIL, (R9, b, NOBODY))
                break


@leaf
def along_two_paths(graph: Graph, guard: Guard, search: Search) -> None:
    """R10: ``a o-> c`` becomes ``a --> c`` if ``b --> c <-- d``, and uncovered potentially directed
    paths lead from a to b and to d by two neighbours that make an unshielded triple with a."""
    for a, c in edges(graph, CIRCLE, ARROW):
        b, d = _forked_parents(graph, search, a, c)
        if b != NOBODY:
            write(graph.marks, guard, c, a, TAIL, (R10, b, d))


@leaf
def _forked_parents(graph: Graph, search: Search, a: int, c: int) -> tuple[int, int]:
    """The b and d of rule 10, or NOBODY twice."""
    parents, firsts = neighbours(graph, c), neighbours(graph, a)
    spend(search.budget, len(graph.head))
    routes, count = search.routes, 0
    for first in firsts:
        if first == c or not in_fork(graph, a, first):
            continue
        for d in parents:
            if directed(graph, d, c) and leads_to(graph, search, a, first, d):
                spend(search.budget, len(parents) * len(firsts))
                for k in range(count):
                    other, b = routes[k, 0], routes[k, 1]
                    forks = b != d and unshielded(graph, other, a, first)
                    if forks and not _tied_fork(graph, b, a, d):
                        return b, d
                routes[count, 0], routes[count, 1] = first, d
                count += 1
    return NOBODY, NOBODY


@leaf
def _tied_fork(graph: Graph, b: int, a: int, d: int) -> bool:
    """If the two parents themselves make an ambiguous fork at a, pcalg tries no longer paths."""
    fork = potentially_directed(graph, a, b) & potentially_directed(graph, a, d)
    return fork & apart(graph, b, d) & is_ambiguous(graph, b, a, d)
