"""The answer to a question: the effect of an exposure on an outcome, or why there is none."""

from dataclasses import replace
from itertools import compress

import numpy as np

from pcalg_bridge.common import joined

from ..doubts import design_objection, first_objection, order_objection, within_clusters
from ..effects import (
    EARLIER,
    LEARNED,
    NO_ADJUSTMENT,
    NOT_IDENTIFIED,
    USERS_DAG,
    Choice,
    Effects,
    Estimates,
    Fitted,
    Role,
    Trial,
    clearest,
    effects_given,
    estimate,
    observational,
    roles_of,
    with_sensitivity,
)
from ..scores import columns_of, lags_of
from .sizing import Sizing


def estimates_for(sizing: Sizing) -> Estimates:
    inputs, examined, runs, by_cause = sizing.inputs, sizing.examined, sizing.runs, sizing.by_cause
    pair = str(inputs.question.exposure), str(inputs.question.outcome)
    exposure, roles = pair[0], roles_of(runs, *pair)
    if sizing.trial is not None and exposure in sizing.trial.arms:
        later = tuple(filter(sizing.trial.has_a_tier, Role.KNOWN_LATER.among(roles)))
        return _of_a_trial(Estimates(*pair, (), later=later), sizing, sizing.trial)

    # The other levels of one category are no third cause, and the exposure is compared with none.
    excluded = {name for each in examined.exclusive if exposure in each for name in each}
    siblings = [name for name in (~Role.KNOWN).among(roles) if name in excluded]
    roles |= dict.fromkeys(siblings, Role.KNOWN_EARLIER)
    choice = observational(by_cause, runs, roles, pair, sizing.dag)
    found = Estimates(*pair, (), Role.FOUND_EARLIER.among(roles), Role.LATER.among(roles))
    found = replace(found, unsettled=Role.UNSETTLED.among(roles))
    if not choice.sets[choice.reported]:
        return found.withheld(choice.reported, NOT_IDENTIFIED)

    fitted = estimate(by_cause.comparison(*pair, choice.adjusted), in_full=True)
    is_a_line = fitted.has_figure and not (fitted.lead.is_ratio or fitted.details.as_levels)
    if choice.reported == LEARNED and is_a_line:  # Its interval holds the doubt about the set.
        regressions = by_cause.of_cause(exposure, [choice.adjusted])
        fitted = fitted._replace(rows=effects_given(regressions, *pair, choice.sets[LEARNED]))
    objection, mends = first_objection(examined.doubts, by_cause, fitted), []
    if siblings and choice.reported != USERS_DAG:
        others = joined(siblings)
        mends.append(f"It is never 1 together with {others}, so rows with none are the reference.")
    if objection is None and (within := within_clusters(fitted)) is not None:
        fitted, cluster = within, inputs.stated.cluster
        mends.append(f"Rows are compared within each {cluster}, since those differ in hidden ways.")
    if objection is None and choice.reported != USERS_DAG:
        # With lags the data place a column well, since each has its past.
        unplaced = Role.UNSETTLED if lags_of(runs.main).any() else ~Role.KNOWN
        objection = design_objection(inputs, examined.items, fitted, sizing.trial)
        objection = objection or order_objection(by_cause, fitted, unplaced.among(roles))
    if objection is not None:
        return found.withheld(choice.reported, objection)
    found = replace(found, mends=tuple(mends), other_lags=_other_lags(sizing, *pair))
    return with_sensitivity(found, fitted, choice, runs.main)


def _of_a_trial(found: Estimates, sizing: Sizing, trial: Trial) -> Estimates:
    """The learned graphs give a randomised column no parents, so they add no way of adjusting."""
    fitted = trial.compare(found.exposure, found.outcome, in_full=True)
    if not isinstance(fitted, Fitted):
        return found.reporting(EARLIER, fitted)
    objection = first_objection(sizing.examined.doubts, sizing.by_cause, fitted)
    if objection is not None:
        return found.withheld(EARLIER, objection)
    arms, adjusted = fitted.lead.other_arms, fitted.comparison.adjusted
    sets = {EARLIER: [adjusted], NO_ADJUSTMENT: [arms]}
    if sizing.dag is not None:
        valid = sizing.dag.valid_sets(found.exposure, found.outcome, adjusted)
        sets[USERS_DAG] = [tuple(sorted({*each, *arms})) for each in valid]
    return with_sensitivity(found, fitted, Choice(EARLIER, sets), sizing.runs.main)


def _other_lags(sizing: Sizing, exposure: str, outcome: str) -> Effects:
    main, columns, rows = sizing.runs.main, np.array(columns_of(sizing.runs.main)), []
    x, y = sizing.place((exposure, outcome))
    for copy in compress(main.nodes, (columns == columns[x]) & (main.settled[:, y] >= 0)):
        if copy != exposure:
            earlier = Role.EARLIER.among(roles_of(sizing.runs, copy, outcome))
            regressions, given = sizing.by_cause.adjusting(copy, earlier)
            rows.append(clearest(effects_given(regressions, copy, outcome, [given])))
    return tuple(row for row in rows if row.has_figure)
