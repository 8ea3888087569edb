"""The two compiled learners: FCI as pcalg runs it, and the score search."""

import functools
from collections.abc import Callable

import numpy as np

from pcalg_bridge import FciOptions, FitTimeout
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import Correlations, Sample
from pcalg_bridge.session import Outcome, ambiguous_rows, build_pag, keep_required_edges, p_values

from .boss import best_dag
from .evidence import Evidence
from .kernels.bitsets import Volumes, empty_sets, members
from .kernels.budget import Budget, limited, new_budget
from .orientation import orient, orient_rows
from .running import warm_up
from .search import search
from .volumes import pays_to_tabulate, tabulate


def run_fast(
    sample: Sample,
    options: FciOptions,
    known: Constraints | None = None,
    *,
    count_votes: bool = False,
) -> Outcome:
    return _run(_fci, sample, options, known, count_votes=count_votes)


def run_boss(sample: Sample, options: FciOptions, known: Constraints | None) -> Outcome:
    """The skeleton and colliders of boss's DAG, oriented by FCI's rules.

    A PAG claims less than the DAG's own class would. An edge becomes ``-->`` only where a hidden
    common cause could not explain the same independences.
    """
    try:
        return _run(_boss, sample, options, known)
    except FitTimeout as error:
        advice = (
            "Cap each variable's parents (--max-set-size, or max_set_size), or raise --time-limit."
        )
        raise FitTimeout(error.cause, advice) from None


def evidence_for(
    outcome: Outcome, sample: Sample, options: FciOptions, known: Constraints | None
) -> Evidence:
    """Whichever engine ran, the p-values are those of the test in R, and the reasons are ours."""
    pag, p = outcome.pag, len(sample.nodes)
    apart = (pag.amat == 0) & ~np.eye(p, dtype=bool)
    if known is not None:
        apart &= ~known.unlinked
    found = _p_values(outcome, sample, apart) if outcome.p_values is None else outcome.p_values
    reasons = np.zeros((p, p, 3), np.int16)
    skeleton = pag.amat != 0, outcome.sepsets, ambiguous_rows(pag)
    amat = orient_rows(*skeleton, outcome.constraints(known), options, new_budget(), reasons)
    if not np.array_equal(amat, pag.amat):  # Another version of pcalg may orient otherwise.
        reasons[:] = 0, -1, -1
    return Evidence(outcome.removed_by, np.where(apart, found, np.nan), outcome.votes, reasons)


def _run(
    fit: Callable[..., Outcome],
    sample: Sample,
    options: FciOptions,
    known: Constraints | None,
    **more: bool,
) -> Outcome:
    by_lookup = pays_to_tabulate(sample)

    def once(sample: Sample, budget: Budget, told: Constraints | None) -> Outcome:
        volumes = tabulate(sample, budget) if by_lookup else None
        return fit(sample, options, told, budget, volumes, **more)

    def within(budget: Budget) -> Outcome:
        orient_again = functools.partial(orient_rows, options=options, budget=budget)
        return keep_required_edges(functools.partial(once, sample, budget), orient_again, known)

    warm_up((fit, type(sample), by_lookup), lambda: once(sample.subset([0, 1]), new_budget(), None))
    return limited(options.time_limit, within)


def _fci(
    sample: Sample,
    options: FciOptions,
    known: Constraints | None,
    budget: Budget,
    volumes: Volumes | None,
    count_votes: bool,
) -> Outcome:
    graph, votes = search(sample, options, known, budget, count_votes, volumes)
    amat = orient(graph.adjacent, graph.sepsets, graph.ambiguous, options, known, budget)
    pag = build_pag(amat, sample.nodes, members(graph.ambiguous)[:, [0, 2, 1]])
    return Outcome(pag, members(graph.removed_by), members(graph.sepsets), votes)


def _boss(
    sample: Correlations,
    options: FciOptions,
    known: Constraints | None,
    budget: Budget,
    volumes: Volumes | None,
) -> Outcome:
    """Its separating sets are read from the DAG. No test was run, and no vote taken."""
    dag = best_dag(sample, options.max_set_size, known, budget, volumes)
    sets = dag.separating_sets()
    amat = orient(dag.adjacent, sets, empty_sets(len(sets)), options, known, budget)
    pag, rows = build_pag(amat, sample.nodes, np.empty((0, 3), int)), members(sets)
    return Outcome(pag, rows, rows, np.empty((0, 5), np.int64), dag=dag.parents.T)


def _p_values(outcome: Outcome, sample: Sample, apart: np.ndarray) -> np.ndarray:
    pairs, (x, y, member) = np.argwhere(np.triu(apart)), outcome.removed_by.T
    place = np.triu(apart).cumsum().reshape(apart.shape) - 1
    found = np.zeros(apart.shape)
    found[np.triu(apart)] = p_values(sample, pairs, np.column_stack([place[x, y], member]))
    return found + found.T
