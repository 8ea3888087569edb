"""A variable's parents among its candidates: add the best while that pays, then drop the worst.

What a further parent would gain depends only on those added so far. So each variable has a tree of
the additions that pay, which grows as it is walked (the paper's grow-shrink tree), and a search
runs a regression only where no earlier search has been.

The answer depends on few of the candidates. One that was never added can leave without changing
it, and a variable that would have won no round can join. So the search marks those that *matter*,
and is run again only when one of them joins or leaves.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.budget import Budget, spend
from ..kernels.compiling import hot, inner, leaf
from .sweeps import Sweeps, ratios, restart, toggle

_UNKNOWN = -1
_MOST_NODES = 1 << 20  # Then the trees start afresh.
# A node adds the parent `variable`, which multiplies the child's cost by `factor`. Its branches are
# the nodes from `first` to before `end`, and those before `unsorted` are the best, in order. A
# search that stops at it drops the `variable` of each node from `first_dropped` to before
# `end_dropped`, and has the log cost `cost`.
_INTEGERS = ("variable", "first", "unsorted", "end", "first_dropped", "end_dropped")
_NODE = np.dtype([("factor", float), ("cost", float), *((name, np.int32) for name in _INTEGERS)])


class Costs(NamedTuple):
    """Each matrix has a row for the child and a column for the parent."""

    toll: np.ndarray  # exp(the edge's penalty); infinite where there can be no such edge.
    required: np.ndarray
    most_parents: int


class Forest(NamedTuple):
    """Node k is the root of variable k's tree."""

    costs: Costs
    sweeps: Sweeps
    budget: Budget
    nodes: np.ndarray
    used: np.ndarray  # One counter: the nodes so far.
    room: np.ndarray  # How many parents each variable may add to its required ones.
    path: np.ndarray  # The nodes of the present search, below the root.
    wanted: np.ndarray  # These two are room for `ratios`.
    factors: np.ndarray


@inner
def new_forest(costs: Costs, sweeps: Sweeps, budget: Budget) -> Forest:
    """It starts full, so that the first search plants the roots."""
    p = len(costs.toll)
    nodes = np.empty(min(100 * p * p, _MOST_NODES) + p * p, _NODE)
    used, room, path = np.empty(1, np.int64), np.empty(p, np.int64), np.empty(p, np.int64)
    used[0] = len(nodes)
    for child in range(p):
        room[child] = costs.most_parents
        for x in range(p):
            room[child] -= costs.required[child, x]
    wanted, factors = np.empty(p, np.bool_), np.empty(p)
    return Forest(costs, sweeps, budget, nodes, used, room, path, wanted, factors)


@hot
def choose_parents(
    forest: Forest, child: int, place: np.ndarray, end: int, crossing: int, matters: np.ndarray
) -> tuple[float, int]:
    """The child's cost, less that with its required parents alone, and the length of its `path`.

    The candidates are those whose `place` is before `end`, with `crossing` on its other side.
    """
    nodes, p = forest.nodes, len(place)
    if forest.used[0] + p * p > len(nodes):
        forest.used[0] = 0
        for x in range(p):
            _add_node(forest, x, 1.0)
    for x in range(p):
        matters[x] = False
    at, depth, swept = child, 0, _UNKNOWN
    while depth < forest.room[child]:
        node = nodes[at]
        if node.first == _UNKNOWN:
            swept = _sweep_to(forest, child, swept, depth)
            _branch(forest, child, at, depth)
        best = _UNKNOWN
        for k in range(node.first, node.end):
            if k == node.unsorted:
                _put_best_first(nodes, k, node.end)
                node.unsorted += 1
            x = nodes[k].variable
            matters[x] = True
            if (place[x] < end) != (x == crossing):
                best = k
                break
        if best == _UNKNOWN:
            break
        at = forest.path[depth] = best
        depth += 1
    if nodes[at].first_dropped == _UNKNOWN:
        _sweep_to(forest, child, swept, depth)
        _shrink(forest, child, at, depth)
    spend(forest.budget, p)
    return nodes[at].cost, depth


@leaf
def mark_parents(forest: Forest, child: int, depth: int, parents: np.ndarray) -> None:
    """Those that the latest `choose_parents` found."""
    for x in range(len(parents)):
        parents[x] = forest.costs.required[child, x]
    for k in forest.path[:depth]:
        parents[forest.nodes[k].variable] = True
    last = forest.nodes[forest.path[depth - 1] if depth else child]
    for k in range(last.first_dropped, last.end_dropped):
        parents[forest.nodes[k].variable] = False


@hot
def _add_node(forest: Forest, variable: int, factor: float) -> None:
    node = forest.nodes[forest.used[0]]
    node.variable, node.factor = variable, factor
    node.first = node.first_dropped = _UNKNOWN
    forest.used[0] += 1


@hot
def _put_best_first(nodes: np.ndarray, first: int, end: int) -> None:
    """Among nodes that no search has reached. A tie goes to the earlier variable."""
    head = best = nodes[first]
    for k in range(first + 1, end):
        if (nodes[k].factor, nodes[k].variable) < (best.factor, best.variable):
            best = nodes[k]
    head.factor, best.factor = best.factor, head.factor
    head.variable, best.variable = best.variable, head.variable


@hot
def _sweep_to(forest: Forest, child: int, swept: int, depth: int) -> int:
    """Regress the child on the first `depth` parents of the path, of which `swept` are done."""
    sweeps = forest.sweeps
    if swept == _UNKNOWN:
        restart(sweeps, child)
        for x in range(len(forest.wanted)):
            if forest.costs.required[child, x]:
                toggle(sweeps, child, x)
    for k in forest.path[max(swept, 0) : depth]:
        toggle(sweeps, child, np.int64(forest.nodes[k].variable))
    spend(forest.budget, len(sweeps.matrix) * (sweeps.taken[0] + 4) ** 2)
    return depth


@hot
def _branch(forest: Forest, child: int, at: int, depth: int) -> None:
    """Give the node a branch for each further parent that would pay."""
    toll, required, wanted = forest.costs.toll[child], forest.costs.required[child], forest.wanted
    for x in range(len(wanted)):
        wanted[x] = (toll[x] < np.inf) & (not required[x])
    for k in forest.path[:depth]:
        wanted[forest.nodes[k].variable] = False
    ratios(forest.sweeps, child, wanted, forest.factors)
    forest.nodes[at].first = forest.nodes[at].unsorted = forest.used[0]
    for x in range(len(wanted)):
        if forest.factors[x] * toll[x] < 1:
            _add_node(forest, x, forest.factors[x] * toll[x])
    forest.nodes[at].end = forest.used[0]


@hot
def _shrink(forest: Forest, child: int, at: int, depth: int) -> None:
    """Drop the worst of the path's parents while that pays, and record the result in its end."""
    nodes, toll, wanted = forest.nodes, forest.costs.toll[child], forest.wanted
    node, cost = nodes[at], 0.0
    for x in range(len(wanted)):
        wanted[x] = False
    for k in forest.path[:depth]:
        wanted[nodes[k].variable] = True
        cost += np.log(nodes[k].factor)
    node.first_dropped = forest.used[0]
    while True:
        ratios(forest.sweeps, child, wanted, forest.factors)
        worst, least = _UNKNOWN, 1.0
        for x in range(len(wanted)):
            if wanted[x] and forest.factors[x] / toll[x] < least:
                worst, least = x, forest.factors[x] / toll[x]
        if worst == _UNKNOWN:
            break
        toggle(forest.sweeps, child, worst)
        _add_node(forest, worst, least)
        wanted[worst] = False
        cost += np.log(least)
    node.end_dropped, node.cost = forest.used[0], cost
