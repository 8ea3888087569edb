"""The fast engine: pcalg's searches and its orientation, compiled."""

import functools

import numpy as np

from pcalg_bridge import FciOptions
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import Sample
from pcalg_bridge.session import Outcome, ambiguous_rows, build_pag, keep_required_edges

from .kernels.bitsets import members
from .kernels.budget import Budget, limited, new_budget
from .orientation import orient, orient_rows
from .running import warm_up
from .search import search
from .volumes import pays_to_tabulate, tabulate


def run_fast(
    sample: Sample,
    options: FciOptions,
    constraints: Constraints | None = None,
    *,
    count_votes: bool = False,
) -> Outcome:
    by_lookup = pays_to_tabulate(sample)
    warm_up(
        (type(sample), by_lookup),
        lambda: _fit(sample.subset([0, 1]), options, None, new_budget(), by_lookup),
    )

    def within(budget: Budget) -> Outcome:
        return keep_required_edges(
            lambda known: _fit(sample, options, known, budget, by_lookup, count_votes),
            functools.partial(orient_rows, options=options, budget=budget),
            constraints,
        )

    return limited(options.time_limit, within)


def _fit(
    sample: Sample,
    options: FciOptions,
    constraints: Constraints | None,
    budget: Budget,
    by_lookup: bool,
    count_votes: bool = False,
) -> Outcome:
    volumes = tabulate(sample, budget) if by_lookup else None
    graph, votes = search(sample, options, constraints, budget, count_votes, volumes)
    amat = orient(graph.adjacent, graph.sepsets, graph.ambiguous, options, constraints, budget)
    pag = build_pag(amat, sample.nodes, members(graph.ambiguous)[:, [0, 2, 1]])
    return Outcome(pag, members(graph.removed_by), members(graph.sepsets), votes)


def reasons_for(
    outcome: Outcome, options: FciOptions, constraints: Constraints | None
) -> np.ndarray:
    """Which rule wrote each mark of a PAG from either engine; none if they would differ."""
    pag, p = outcome.pag, len(outcome.pag.nodes)
    reasons = np.zeros((p, p, 3), np.int16)
    skeleton = pag.amat != 0, outcome.sepsets, ambiguous_rows(pag)
    amat = orient_rows(*skeleton, outcome.constraints(constraints), options, new_budget(), reasons)
    return reasons if np.array_equal(amat, pag.amat) else np.zeros_like(reasons) - [0, 1, 1]
