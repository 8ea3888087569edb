"""The answer to a question: the effect of an exposure on an outcome, or why there is none."""

from dataclasses import replace

import numpy as np

from pcalg_bridge.common import joined
from pcalg_bridge.graphs import NO_TIER

from ..dag import DagCheck
from ..doubts import Examined, design_objection, first_objection, order_objection, within_clusters
from ..effects import (
    EARLIER,
    LEARNED,
    NO_ADJUSTMENT,
    NO_VALID_SET,
    USERS_DAG,
    Adjustment,
    Choice,
    Effect,
    Estimates,
    Fitted,
    Objection,
    RegressionsByCause,
    Trial,
    by_the_dag,
    clearest,
    estimate,
    observational,
    roles_of,
    with_sensitivity,
    withheld,
)
from ..inputs import Inputs
from ..probability import Runs
from ..scores import columns_of, lags_of

NOT_IDENTIFIED = Objection(
    NO_VALID_SET,
    advice="It takes a measure of the hidden confounder, an instrument, or randomisation.",
)


def estimates_for(
    inputs: Inputs,
    examined: Examined,
    runs: Runs,
    by_cause: RegressionsByCause,
    trial: Trial | None,
    dag: DagCheck | None,
) -> Estimates:
    exposure, outcome, nodes = (
        str(inputs.question.exposure),
        str(inputs.question.outcome),
        runs.main.nodes,
    )
    x, y = nodes.index(exposure), nodes.index(outcome)
    if trial is not None and trial.known.randomized[x]:
        return _of_a_trial(Estimates(exposure, outcome, ()), examined, runs, by_cause, trial, dag)

    roles = roles_of(runs, x, y)
    # The other levels of one category are no third cause, and the exposure is compared with none.
    siblings = {
        nodes.index(name) for pair in examined.exclusive if exposure in pair for name in pair
    }
    siblings -= {x, y, *roles.known_earlier, *roles.known_later}
    roles = roles.with_earlier(siblings)
    choice = observational(by_cause, runs, roles, x, y, dag)
    found = Estimates(
        exposure,
        outcome,
        ways=(),
        found_earlier=tuple(nodes[k] for k in roles.found_earlier),
        later=tuple(nodes[k] for k in sorted([*roles.known_later, *roles.found_later])),
        unsettled=tuple(nodes[k] for k in roles.unsettled),
    )
    if not choice.sets[choice.reported]:
        return _withheld(found, choice.reported, NOT_IDENTIFIED)

    fitted = estimate(by_cause.comparison(exposure, outcome, choice.adjusted), in_full=True)
    if choice.reported == LEARNED:
        fitted = fitted._replace(rows=_pooled(by_cause, fitted, choice))
    objection = first_objection(examined.doubts, by_cause, fitted)
    mends = []
    if siblings and choice.reported != USERS_DAG:
        others = joined([nodes[k] for k in sorted(siblings)])
        mends.append(f"It is never 1 together with {others}, so rows with none are the reference.")
    if objection is None and (within := within_clusters(fitted)) is not None:
        fitted, cluster = within, inputs.stated.cluster
        mends.append(f"Rows are compared within each {cluster}, since those differ in hidden ways.")
    if objection is None and choice.reported != USERS_DAG:
        # With lags the data place a column well, since each has its past.
        unplaced = roles.unsettled + (
            () if lags_of(runs.main).any() else roles.found_earlier + roles.found_later
        )
        objection = design_objection(inputs, examined.notes, fitted, trial)
        objection = objection or order_objection(by_cause, fitted, [nodes[k] for k in unplaced])
    if objection is not None:
        return _withheld(found, choice.reported, objection)
    found = replace(found, mends=tuple(mends), other_lags=_other_lags(by_cause, runs, x, y))
    return _answered(found, fitted, choice, runs)


def _of_a_trial(
    found: Estimates,
    examined: Examined,
    runs: Runs,
    by_cause: RegressionsByCause,
    trial: Trial,
    dag: DagCheck | None,
) -> Estimates:
    """The learned graphs give a randomised column no parents, so they add no way of adjusting."""
    nodes = runs.main.nodes
    x, y = nodes.index(found.exposure), nodes.index(found.outcome)
    later = [nodes[k] for k in roles_of(runs, x, y).known_later if trial.known.tier[k] != NO_TIER]
    found, fitted = replace(found, later=tuple(later)), trial.compare(x, y, in_full=True)
    if not isinstance(fitted, Fitted):
        return replace(found, ways=(Adjustment(EARLIER, fitted),))
    objection = first_objection(examined.doubts, by_cause, fitted)
    if objection is not None:
        return _withheld(found, EARLIER, objection)
    arms, adjusted = fitted.lead.other_arms, fitted.comparison.adjusted
    sets = {EARLIER: [adjusted], NO_ADJUSTMENT: [arms]}
    if dag is not None:
        sets[USERS_DAG] = [
            tuple(sorted({*each, *arms})) for each in by_the_dag(dag, nodes[x], nodes[y], adjusted)
        ]
    return _answered(found, fitted, Choice(EARLIER, sets), runs)


def _answered(found: Estimates, fitted: Fitted, choice: Choice, runs: Runs) -> Estimates:
    found = replace(found, details=fitted.details)
    if fitted.objection is not None:
        return _withheld(found, choice.reported, fitted.objection)
    found = replace(found, ways=(Adjustment(choice.reported, fitted.rows),))
    return with_sensitivity(found, fitted, choice, runs.main) if fitted.has_figure else found


def _withheld(found: Estimates, way: str, objection: Objection) -> Estimates:
    rows = withheld(found.exposure, found.outcome, objection)
    return replace(found, ways=(Adjustment(way, rows),), objection=objection)


def _pooled(by_cause: RegressionsByCause, fitted: Fitted, choice: Choice) -> tuple[Effect, ...]:
    """Over the learned graphs' sets, so that the interval holds the doubt about the set."""
    own = fitted.comparison
    if fitted.lead.is_ratio or fitted.details.as_levels or not fitted.has_figure:
        return fitted.rows
    return by_cause.fits(own.exposure, own.outcome, own.adjusted)[0].effects(*choice.sets[LEARNED])


def _other_lags(by_cause: RegressionsByCause, runs: Runs, x: int, y: int) -> tuple[Effect, ...]:
    nodes, columns = runs.main.nodes, np.array(columns_of(runs.main))
    rows = []
    for copy in np.flatnonzero((columns == columns[x]) & (runs.main.settled[:, y] >= 0)).tolist():
        if copy != x:
            earlier = [nodes[k] for k in roles_of(runs, copy, y).earlier]
            fits, names = by_cause.fits(nodes[copy], nodes[y], earlier)
            rows.append(clearest(fits.effects(names)))
    return tuple(row for row in rows if row.has_figure)
