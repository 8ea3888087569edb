"""The search over orders: each variable in turn moves to its best place, until none gains.

A variable takes its parents among those before it. So when it steps past a neighbour in the order,
only the costs of those two can change.
"""

from typing import Any, NamedTuple

import numpy as np

from ..kernels.budget import Budget
from ..kernels.compiling import Fields, kernel, leaf
from .parents import Costs, Forest, choose_parents, mark_parents, new_forest
from .sweeps import new_sweeps

GAIN = 1e-9  # Equivalent DAGs cost the same, and rounding must not choose between them.
_NOBODY: Any = np.int64(-1)  # For a plain int, Numba would compile the callee again.


class State(NamedTuple):
    """`matters` has a row per variable, then for a mover and its neighbour."""

    order: np.ndarray
    place: np.ndarray  # The inverse of `order`.
    cost: np.ndarray
    matters: np.ndarray
    precedes: np.ndarray


@kernel
def improve_orders(
    orders: np.ndarray, precedes: np.ndarray, of_costs: Fields, of_sweeps: Fields, of_budget: Fields
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each of the `orders`: the cost of the DAG that it leads to, its parents, and the places.

    ``precedes[a, b]`` keeps a before b, as the `orders` must have it.
    """
    count, p = orders.shape
    forest = new_forest(Costs(*of_costs), new_sweeps(*of_sweeps), Budget(*of_budget))
    costs, parents = np.empty(count), np.empty((count, p, p), np.bool_)
    places, matters = np.empty((count, p), np.int64), np.empty((p + 2, p), np.bool_)
    for k in range(count):
        state = State(orders[k].copy(), places[k], np.empty(p), matters, precedes)
        costs[k] = _improve(state, forest, parents[k])
    return costs, parents, places


@leaf
def _improve(state: State, forest: Forest, parents: np.ndarray) -> float:
    p = len(state.order)
    for place, y in enumerate(state.order):
        state.place[y] = place
    for y in range(p):
        _refit(state, forest, y)
    mover, unmoved = np.int64(0), 0
    while unmoved < p:
        start, goal = state.place[mover], _best_place(state, forest, mover)
        step = 1 if goal > start else -1
        for place in range(start, goal, step):
            y = state.order[place + step]
            state.order[place], state.order[place + step] = y, mover
            state.place[y], state.place[mover] = place, place + step
            if state.matters[y, mover]:
                _refit(state, forest, y)
        if goal != start:
            _refit(state, forest, mover)
            unmoved = 0
        mover, unmoved = (mover + 1) % p, unmoved + 1
    total = 0.0
    for y in range(p):
        mark_parents(forest, y, _refit(state, forest, y), parents[y])
        total += state.cost[y]
    return total


@leaf
def _best_place(state: State, forest: Forest, mover: int) -> int:
    p, start = len(state.order), state.place[mover]
    best, least = start, 0.0
    for step in (1, -1):
        own, others = state.cost[mover], -state.cost[mover]
        for x in range(p):
            state.matters[p, x] = state.matters[mover, x]
        beyond = p if step > 0 else -1
        for place in range(start + step, beyond, step):
            y = state.order[place]
            if state.precedes[mover, y] or state.precedes[y, mover]:
                break
            if state.matters[y, mover]:
                crossed = choose_parents(forest, y, state.place, place, mover, state.matters[p + 1])
                others += crossed[0] - state.cost[y]
            if state.matters[p, y]:
                end = place + 1 if step > 0 else place  # Moving later, it has passed y.
                own = choose_parents(forest, mover, state.place, end, _NOBODY, state.matters[p])[0]
            if own + others < least - GAIN:
                best, least = place, own + others
    return best


@leaf
def _refit(state: State, forest: Forest, y: int) -> int:
    """Update y's cost, and those that matter to it. Returns the length of its path."""
    place, matters = state.place, state.matters[y]
    state.cost[y], depth = choose_parents(forest, y, place, place[y], _NOBODY, matters)
    return depth
