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


def run_boss(sample: Sample, options: FciOptions, known: Constraints | None) -> Outcome:
    """Its separating sets are read from the DAG. No test was run, and no vote taken."""
    assert isinstance(sample, Correlations)
    warm_up(run_boss, lambda: _fit(sample.subset([0, 1]), options, None, new_budget()))
    try:
        with limited(options.time_limit) as budget:
            return keep_required_edges(
                lambda told: _fit(sample, options, told, budget),
                functools.partial(orient_rows, options=options, budget=budget),
                known,
            )
    except FitTimeout as error:
        advice = (
            "Cap each variable's parents (--max-set-size, or max_set_size), or raise --time-limit."
        )
        raise FitTimeout(error.cause, advice) from None


def _fit(
    sample: Correlations, options: FciOptions, known: Constraints | None, budget: Budget
) -> Outcome:
    dag = best_dag(sample, options.max_set_size, known, budget)
    sets = dag.separating_sets()
    amat = orient(dag.adjacent, sets, empty_sets(len(sets)), options, known, budget)
    pag, rows = build_pag(amat, sample.nodes, np.empty((0, 3), int)), members(sets)
    return Outcome(pag, rows, rows, np.empty((0, 5), np.int64), dag=dag.parents.T)
