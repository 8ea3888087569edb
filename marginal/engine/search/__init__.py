"""The compiled searches for separating sets, which find what ``pcalg::fci`` finds."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pcalg_bridge import FciOptions
from pcalg_bridge.graphs import NO_TIER, Constraints
from pcalg_bridge.independence import Correlations, Counts, Indicators, Sample

from ..kernels.bitsets import Volumes, empty_sets
from ..kernels.budget import Budget
from . import phases, subsets  # Importing the second registers its searches.
from .g_squared import g_squared_test
from .gauss import gauss_test
from .graph import CONSERVATIVE, MAJORITY, MAJORITY_WITHOUT_TIES, PLAIN, Graph, Plan
from .interface import reference
from .lookup import lookup_test

_TESTS: dict[type, Callable[[Any, float, Budget], Any]] = {
    Correlations: gauss_test,
    Indicators: gauss_test,
    Counts: g_squared_test,
}


def search(
    sample: Sample,
    options: FciOptions,
    constraints: Constraints | None,
    budget: Budget,
    count_votes: bool = False,
    volumes: Volumes | None = None,
) -> tuple[Graph, np.ndarray]:
    """The skeleton with its separating sets, and the votes on its colliders."""
    p = len(sample.nodes)
    if volumes is None:
        test = _TESTS[type(sample)](sample, options.alpha, budget)
    else:
        test = lookup_test(sample, volumes, options.alpha, budget)
    plan = _plan(p, options, constraints, count_votes)
    adjacent = ~plan.unlinked
    adjacent.flat[:: p + 1] = False
    graph = Graph(adjacent, empty_sets(p), empty_sets(p), empty_sets(p))
    fields = test[:-1], tuple(budget), tuple(plan), tuple(graph)
    token = reference.set((sample, options.alpha))
    try:
        return graph, phases.phases_for(test.__class__)(*fields)
    finally:
        reference.reset(token)


def _plan(p: int, options: FciOptions, constraints: Constraints | None, count_votes: bool) -> Plan:
    majority = MAJORITY if options.ties == "ambiguous" else MAJORITY_WITHOUT_TIES
    required = unlinked = np.zeros((p, p), bool)
    if constraints is None:
        stage = np.array([NO_TIER] * p)
    else:
        required = np.ascontiguousarray(constraints.required | constraints.required.T)
        unlinked, stage = np.ascontiguousarray(constraints.unlinked), constraints.stage
    return Plan(
        stable=options.variant != "fci",
        largest=p if options.max_set_size is None else min(p, options.max_set_size),
        most_candidates=p if options.max_pdsep_size is None else min(p, options.max_pdsep_size),
        first_votes=CONSERVATIVE if options.pdsep_colliders == "conservative" else PLAIN,
        votes={"cfci": CONSERVATIVE, "mfci": majority}.get(options.variant, PLAIN),
        count_votes=count_votes,
        required=required,
        unlinked=unlinked,
        stage=stage,
        room=np.empty((4, p + 1), np.int64),
    )
