"""The search over orders: each variable in turn moves to its best place, until none gains.

A variable takes its parents among those before it. So when it steps past a neighbour in the order,
only the costs of those two can change.
"""

from typing import Any, NamedTuple

import numpy as np

from ..kernels.budget import Budget
from ..kernels.compiling import Fields, inner, kernel, leaf
from .parents import Choice, Costs, choose_parents
from .sweeps import Sweeps, new_sweeps

GAIN = 1e-9  # Equivalent DAGs cost the same, and rounding must not choose between them.
_NOBODY: Any = np.int64(-1)  # For a plain int, Numba would compile the callee again.


class State(NamedTuple):
    """`parents` and `matters` have a row per variable, then for a mover and its neighbour."""

    order: np.ndarray
    place: np.ndarray  # The inverse of `order`.
    cost: np.ndarray
    parents: np.ndarray
    matters: np.ndarray
    candidates: np.ndarray  # These three are room for a `Choice`.
    wanted: np.ndarray
    factors: np.ndarray


@kernel
def improve_order(
    order: np.ndarray, precedes: np.ndarray, of_costs: Fields, of_sweeps: Fields, of_budget: Fields
) -> tuple[float, np.ndarray, np.ndarray]:
    """The cost of the DAG that the search ends at, its parents, and each variable's place.

    ``precedes[a, b]`` keeps a before b, as the first `order` must have it.
    """
    p, state = len(order), _new_state(order)
    costs, sweeps, budget = Costs(*of_costs), new_sweeps(*of_sweeps), Budget(*of_budget)
    for y in range(p):
        state.cost[y] = _refit(state, y, state.place[y], _NOBODY, y, costs, sweeps, budget)
    mover, unmoved = np.int64(0), 0
    while unmoved < p:
        start = state.place[mover]
        goal = _best_place(state, mover, precedes, costs, sweeps, budget)
        step = 1 if goal > start else -1
        for place in range(start, goal, step):
            y = state.order[place + step]
            state.order[place], state.order[place + step] = y, mover
            state.place[y], state.place[mover] = place, place + step
            if state.matters[y, mover]:
                state.cost[y] = _refit(state, y, place, _NOBODY, y, costs, sweeps, budget)
        if goal != start:
            state.cost[mover] = _refit(state, mover, goal, _NOBODY, mover, costs, sweeps, budget)
            unmoved = 0
        mover, unmoved = (mover + 1) % p, unmoved + 1
    return state.cost.sum(), state.parents[:p], state.place


@inner
def _new_state(order: np.ndarray) -> State:
    p = len(order)
    place = np.zeros(p, np.int64)
    for k in range(p):
        place[order[k]] = k
    parents, matters = np.zeros((p + 2, p), np.bool_), np.zeros((p + 2, p), np.bool_)
    candidates, wanted = np.zeros(p, np.bool_), np.zeros(p, np.bool_)
    return State(order, place, np.empty(p), parents, matters, candidates, wanted, np.empty(p))


@leaf
def _best_place(
    state: State, mover: int, precedes: np.ndarray, costs: Costs, sweeps: Sweeps, budget: Budget
) -> int:
    p, start = len(state.order), state.place[mover]
    best, least = start, 0.0
    for step in (1, -1):
        own, others = state.cost[mover], -state.cost[mover]
        for x in range(p):
            state.matters[p, x] = state.matters[mover, x]
        beyond = p if step > 0 else -1
        for place in range(start + step, beyond, step):
            y = state.order[place]
            if precedes[mover, y] or precedes[y, mover]:
                break
            if state.matters[y, mover]:
                others += _refit(state, y, place, mover, p + 1, costs, sweeps, budget)
                others -= state.cost[y]
            if state.matters[p, y]:
                end = place + 1 if step > 0 else place  # Moving later, it has passed y.
                own = _refit(state, mover, end, _NOBODY, p, costs, sweeps, budget)
            if own + others < least - GAIN:
                best, least = place, own + others
    return best


@leaf
def _refit(
    state: State,
    child: int,
    end: int,
    crossing: int,
    row: int,
    costs: Costs,
    sweeps: Sweeps,
    budget: Budget,
) -> float:
    """Choose parents before the place `end`, with `crossing` on its other side, into `row`."""
    for x in range(len(state.order)):
        state.candidates[x] = state.place[x] < end
    if crossing != _NOBODY:
        state.candidates[crossing] = not state.candidates[crossing]
    choice = Choice(
        state.candidates, state.parents[row], state.matters[row], state.wanted, state.factors
    )
    return choose_parents(child, choice, costs, sweeps, budget)
