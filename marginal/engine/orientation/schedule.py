"""The order of the rules, which is that of ``pcalg::udag2pag``.

After the colliders come three groups: rules 1 to 4, rules 5 to 7 if there may be selection bias,
and rules 8 to 10. Each repeats until it writes nothing, and none is taken up again.
"""

import numpy as np

from pcalg_bridge import FciOptions
from pcalg_bridge.graphs import Constraints

from ..evidence import REASONS
from ..kernels.bitsets import from_members
from ..kernels.budget import Budget
from ..kernels.compiling import Fields, kernel, leaf
from . import rules
from .graph import CIRCLE, NOBODY, Graph, new_graph
from .guard import Guard, retrace
from .paths import Search, new_search

_NO_REASONS = np.empty((0, 0, 3), np.int16)


def orient(
    adjacent: np.ndarray,
    sepsets: np.ndarray,
    ambiguous: np.ndarray,
    options: FciOptions,
    constraints: Constraints | None,
    budget: Budget,
    reasons: np.ndarray | None = None,
) -> np.ndarray:
    """The ``amat.pag`` that pcalg's ``udag2pag``, under r/guard.R, makes of a skeleton.

    `sepsets` and `ambiguous` are bit sets. `reasons`, of int16 and shape (p, p, 3), is filled as
    `Evidence.reasons`; the module `rules` says what u and v are for each rule.
    """
    if constraints is None:
        marks = adjacent.astype(np.int8, order="C")  # True is a circle.
        ancestor = ruled_out = np.zeros(marks.shape, bool)
    else:
        marks = np.ascontiguousarray(constraints.marks() * adjacent, np.int8)
        ancestor = np.array(constraints.ancestor, bool, order="C")
        ruled_out = np.array(constraints.ruled_out, bool, order="C")
    if reasons is not None:
        reasons[:] = REASONS.index("none"), NOBODY, NOBODY
        reasons[marks > CIRCLE, 0] = REASONS.index("knowledge")
        if constraints is not None and constraints.unshown is not None:
            reasons[constraints.unshown | constraints.unshown.T, 0] = REASONS.index("unshown")
    guard = Guard(
        active=options.prevent_cycles or constraints is not None,
        prevent_cycles=options.prevent_cycles,
        ancestor=ancestor,
        ruled_out=ruled_out,
        reach=np.empty(marks.shape, bool),
        reasons=_NO_REASONS if reasons is None else reasons,
        written=np.zeros(1, np.int64),
    )
    _apply_rules(
        marks, sepsets, ambiguous, guard[:4], guard[4:], options.selection_bias, tuple(budget)
    )
    return marks if constraints is None else constraints.completed(marks)


def orient_rows(
    adjacent: np.ndarray,
    sepsets: np.ndarray,
    ambiguous: np.ndarray,
    constraints: Constraints | None,
    options: FciOptions,
    budget: Budget,
    reasons: np.ndarray | None = None,
) -> np.ndarray:
    """`orient`, from a row (x, y, member) for each member of a set, and (a, b, c) for a triple."""
    p = len(adjacent)
    sets = from_members(p, sepsets), from_members(p, ambiguous[:, [0, 2, 1]])
    return orient(adjacent, *sets, options, constraints, budget, reasons)


@kernel
def _apply_rules(
    marks: np.ndarray,
    sepsets: np.ndarray,
    ambiguous: np.ndarray,
    of_guard: Fields,
    more_of_guard: Fields,
    selection_bias: bool,
    of_budget: Fields,
) -> None:
    graph, guard = new_graph(marks, ambiguous), Guard(*(of_guard + more_of_guard))
    _in_order(graph, guard, new_search(graph, Budget(*of_budget)), sepsets, selection_bias)


@leaf
def _in_order(
    graph: Graph, guard: Guard, search: Search, sepsets: np.ndarray, selection_bias: bool
) -> None:
    budget = search.budget
    retrace(graph.marks, guard)
    rules.colliders(graph, guard, sepsets)
    while True:
        rules.away_from_collider(graph, guard, budget)
        rules.away_from_ancestor(graph, guard)
        rules.double_triangle(graph, guard, budget)
        rules.discriminating_path(graph, guard, search, sepsets)
        if _at_rest(guard):
            break
    while selection_bias:
        rules.circle_ring(graph, guard, search)
        rules.beside_undirected(graph, guard)
        rules.away_from_tail(graph, guard)
        if _at_rest(guard):
            break
    while True:
        rules.along_chain(graph, guard)
        rules.along_uncovered_path(graph, guard, search)
        rules.along_two_paths(graph, guard, search)
        if _at_rest(guard):
            break


@leaf
def _at_rest(guard: Guard) -> bool:
    """Whether nothing was written since this was last asked."""
    written, guard.written[0] = guard.written[0], 0
    return written == 0
