"""Best order score search (Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld, 2023).

It looks for the DAG of least BIC, and so assumes that no hidden variable confounds two columns.
A variable y with parents S costs log |C(y | S)|, where C(y | S) is the covariance that S leaves
unexplained, plus a penalty for each edge, which engine/penalties.py gives. That penalty is the same
in both directions, so equivalent DAGs cost the same even with gaps.

Tiers and required causes bind the order, and a required edge is always kept. A forbidden cause is
no parent, unless the reverse is forbidden too: such a pair may stay joined, as ``<->``. Ancestry
that is forbidden along a longer path is left to the orientation, which declines it. A forbidden
edge is never in the DAG. A randomised variable has no parent, and no child that it cannot cause.
"""

import functools
from typing import NamedTuple

import numpy as np

from pcalg_bridge.graphs import NO_TIER, Constraints
from pcalg_bridge.independence import Correlations

from ..kernels.bitsets import Volumes
from ..kernels.budget import Budget
from ..penalties import edge_penalties
from .order import GAIN, improve_orders
from .parents import Costs

STARTS = 4  # One search often ends short of the best DAG, even with exact correlations.


class Dag(NamedTuple):
    parents: np.ndarray  # [y, x] says that x is a parent of y.
    place: np.ndarray  # Of each variable, in an order that has parents first.

    @property
    def adjacent(self) -> np.ndarray:
        return self.parents | self.parents.T

    def separating_sets(self) -> np.ndarray:
        """As bit sets: for each pair with no edge, the parents of the later one."""
        p = len(self.place)
        padded = np.zeros((p, (p + 31) // 32 * 32), bool)
        padded[:, :p] = self.parents
        bits = np.packbits(padded, axis=1, bitorder="little").view("<u4")
        each = np.arange(p)
        sets = bits[np.where(self.place[:, None] > self.place, each[:, None], each)]
        sets[(each[:, None] >= each) | self.adjacent] = 0
        return sets


def best_dag(
    sample: Correlations,
    most_parents: int | None,
    known: Constraints | None,
    budget: Budget,
    volumes: Volumes | None = None,
) -> Dag:
    """The best of several searches. Their starts are fixed shuffles of the sample's order."""
    p = len(sample.nodes)
    with np.errstate(over="ignore"):  # Between hundreds of levels, no edge could pay.
        toll = np.exp(edge_penalties(sample))
    np.fill_diagonal(toll, np.inf)
    required = precedes = np.zeros((p, p), bool)
    if known is not None:
        toll[known.ruled_out.T & ~known.ruled_out] = np.inf
        toll[known.unlinked | known.forbidden_edges.T] = np.inf
        required = np.ascontiguousarray(known.required.T)
        earlier = (known.stage[:, None] < known.stage) & (known.stage[:, None] != NO_TIER)
        precedes = np.ascontiguousarray(earlier | known.ancestor)
    costs = Costs(toll, required, p if most_parents is None else min(p, most_parents))
    if volumes is None:
        volumes = Volumes(np.empty(0), np.empty(0, np.int64))
    fields = tuple(costs), (sample.matrix, sample.starts, *volumes), tuple(budget)
    orders = _shuffles(p)
    if precedes.any():
        orders = np.array([_allowed_order(wish, precedes) for wish in orders])
    totals, parents, places = improve_orders(orders, precedes, *fields)
    best = np.argmax(totals <= totals.min() + GAIN)
    return Dag(parents[best], places[best])


@functools.cache
def _shuffles(p: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return np.array([rng.permutation(p) for _ in range(STARTS)])


def _allowed_order(wish: np.ndarray, precedes: np.ndarray) -> np.ndarray:
    """The order `wish`, except that each variable waits for those that must precede it."""
    order, waiting = [], precedes.sum(axis=0)
    for _ in precedes:
        first = wish[waiting[wish] == 0][0]
        order.append(first)
        waiting -= precedes[first]
        waiting[first] = -1
    return np.array(order)
