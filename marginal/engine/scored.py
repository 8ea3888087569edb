"""The score search as a learner: its DAG's skeleton and colliders, oriented by FCI's rules.

A PAG claims less than the DAG's own class would. An edge becomes ``-->`` only where a hidden common
cause could not explain the same independences.
"""

import functools

import numpy as np

from pcalg_bridge import FciOptions, FitTimeout
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import Correlations, Sample
from pcalg_bridge.session import Outcome, build_pag, keep_required_edges

from .boss import best_dag
from .kernels.bitsets import empty_sets, members
from .kernels.budget import Budget, limited, new_budget
from .orientation import orient, orient_rows
from .running import warm_up
from .volumes import pays_to_tabulate, tabulate


def run_boss(sample: Sample, options: FciOptions, known: Constraints | None) -> Outcome:
    """Its separating sets are read from the DAG. No test was run, and no vote taken."""
    assert isinstance(sample, Correlations)
    by_lookup = pays_to_tabulate(sample)
    warm_up(
        (run_boss, by_lookup),
        lambda: _fit(sample.subset([0, 1]), options, None, new_budget(), by_lookup),
    )

    def within(budget: Budget) -> Outcome:
        return keep_required_edges(
            lambda told: _fit(sample, options, told, budget, by_lookup),
            functools.partial(orient_rows, options=options, budget=budget),
            known,
        )

    try:
        return limited(options.time_limit, within)
    except FitTimeout as error:
        advice = (
            "Cap each variable's parents (--max-set-size, or max_set_size), or raise --time-limit."
        )
        raise FitTimeout(error.cause, advice) from None


def _fit(
    sample: Correlations,
    options: FciOptions,
    known: Constraints | None,
    budget: Budget,
    by_lookup: bool,
) -> Outcome:
    volumes = tabulate(sample, budget) if by_lookup else None
    dag = best_dag(sample, options.max_set_size, known, budget, volumes)
    sets = dag.separating_sets()
    amat = orient(dag.adjacent, sets, empty_sets(len(sets)), options, known, budget)
    pag, rows = build_pag(amat, sample.nodes, np.empty((0, 3), int)), members(sets)
    return Outcome(pag, rows, rows, np.empty((0, 5), np.int64), dag=dag.parents.T)
