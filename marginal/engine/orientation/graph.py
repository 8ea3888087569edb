"""A graph with marks, and the questions that the rules ask of it.

``marks[i, j]`` is the mark at j on the edge between i and j. In an edge such as ``a *-> b``, the
star stands for any mark. The skeleton never changes, so each variable's neighbours are listed once.
"""

from typing import Any, NamedTuple

import numpy as np

from pcalg_bridge import Mark

from ..kernels.bitsets import has
from ..kernels.compiling import inlined, inner, leaf

# Constants are NumPy scalars: for each plain int passed to a kernel, Numba compiles it again.
NO_EDGE, CIRCLE, ARROW, TAIL = map(np.int8, (Mark.NONE, Mark.CIRCLE, Mark.ARROW, Mark.TAIL))
ANY = np.int8(-1)
NOBODY: Any = np.int64(-1)


class Graph(NamedTuple):
    """Each edge is two steps, one each way. Those that leave x are numbered from ``first[x]``."""

    marks: np.ndarray
    ambiguous: np.ndarray  # Bit sets: for a and c, each b whose triple a - b - c is ambiguous.
    first: np.ndarray
    head: np.ndarray  # Where each step leads; ascending among the steps that leave one variable.
    found: np.ndarray  # Room for `edges`.


@inner
def new_graph(marks: np.ndarray, ambiguous: np.ndarray) -> Graph:
    p = len(marks)
    first, head, count = np.empty(p + 1, np.int64), np.empty(p * p, np.int64), 0
    for x in range(p):
        first[x] = count
        for y in range(p):
            head[count] = y
            count += marks[x, y] != NO_EDGE
    first[p] = count
    return Graph(marks, ambiguous, first, head[:count], np.empty((count, 2), np.int64))


@leaf
def steps(graph: Graph, x: int) -> range:
    return range(graph.first[x], graph.first[x + 1])


@inlined
def neighbours(graph: Graph, x: int) -> np.ndarray:
    return graph.head[graph.first[x] : graph.first[x + 1]]


@inlined
def edges(graph: Graph, at_a: int, at_b: int) -> np.ndarray:
    """A row (a, b) for each edge with these marks, by b and then by a, until the next call."""
    return graph.found[: _find_edges(graph, at_a, at_b)]


@leaf
def _find_edges(graph: Graph, at_a: int, at_b: int) -> int:
    found, count = graph.found, 0
    for b in range(len(graph.marks)):
        for a in neighbours(graph, b):
            if at_a in (ANY, graph.marks[b, a]) and at_b in (ANY, graph.marks[a, b]):
                found[count, 0], found[count, 1] = a, b
                count += 1
    return count


@leaf
def directed(graph: Graph, a: int, b: int) -> bool:
    """``a --> b``"""
    return (graph.marks[b, a] == TAIL) & (graph.marks[a, b] == ARROW)


@leaf
def nondirected(graph: Graph, a: int, b: int) -> bool:
    """``a o-o b``"""
    return (graph.marks[b, a] == CIRCLE) & (graph.marks[a, b] == CIRCLE)


@leaf
def potentially_directed(graph: Graph, a: int, b: int) -> bool:
    """An edge with no arrowhead at a and no tail at b."""
    at_a, at_b = graph.marks[b, a], graph.marks[a, b]
    return (at_b != NO_EDGE) & (at_a != ARROW) & (at_b != TAIL)


@leaf
def apart(graph: Graph, a: int, c: int) -> bool:
    return (a != c) & (graph.marks[a, c] == NO_EDGE)


@leaf
def is_ambiguous(graph: Graph, a: int, b: int, c: int) -> bool:
    return has(graph.ambiguous, a, c, b)


@leaf
def unshielded(graph: Graph, a: int, b: int, c: int) -> bool:
    """Whether the path a - b - c has its ends apart. An ambiguous triple does not count."""
    return apart(graph, a, c) & (not is_ambiguous(graph, a, b, c))


@leaf
def is_fork(graph: Graph, u: int, x: int, v: int) -> bool:
    """Potentially directed steps from x to u and to v, in an unshielded triple."""
    outward = potentially_directed(graph, x, u) & potentially_directed(graph, x, v)
    return outward & unshielded(graph, u, x, v)


@leaf
def in_fork(graph: Graph, x: int, u: int) -> bool:
    """Whether the step x, u is one side of some fork."""
    found = False
    for v in neighbours(graph, x):
        found |= is_fork(graph, u, x, v)
    return found
