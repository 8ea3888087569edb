"""The answer to a question: the effect of an exposure on an outcome, or why there is none.

A listed claim whose size may hang on the study's design is estimated as a question would be. That
is dear, so it is done only where a DAG, a trial, clusters or a quick look give cause.
"""

from dataclasses import replace
from itertools import compress

import numpy as np

from pcalg_bridge.common import joined

from ..doubts import design_objection, first_objection, order_objection, within_clusters
from ..effects import (
    EARLIER,
    FEW_DRAWS,
    LEARNED,
    NO_ADJUSTMENT,
    NOT_IDENTIFIED,
    USERS_DAG,
    Choice,
    Effect,
    Effects,
    Estimates,
    Fitted,
    Objection,
    Role,
    Trial,
    clearest,
    effects_given,
    estimate,
    is_moved_by_adjusting,
    like,
    observational,
    roles_of,
    with_sensitivity,
    withheld,
)
from ..notes import Note
from .sizing import Sizing
from .verdicts import LIKELY, OPEN, POSSIBLE

_MOST_CLAIMS = 15
_CONFOUNDED = 0.1  # The share of a cause of levels that the adjusted columns explain.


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
        unplaced = Role.UNSETTLED if runs.main.lags.any() else ~Role.KNOWN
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
    main, columns, rows = sizing.runs.main, np.array(sizing.runs.main.columns), []
    x, y = sizing.place((exposure, outcome))
    for copy in compress(main.nodes, (columns == columns[x]) & (main.settled[:, y] >= 0)):
        if copy != exposure:
            earlier = Role.EARLIER.among(roles_of(sizing.runs, copy, outcome))
            regressions, given = sizing.by_cause.adjusting(copy, earlier)
            rows.append(clearest(effects_given(regressions, copy, outcome, [given])))
    return tuple(row for row in rows if row.has_figure)


def look_closely(sizing: Sizing) -> None:
    inputs, effects = sizing.inputs, sizing.effects
    chance = {pair: sizing.probability[sizing.place(pair)] for pair in effects}
    has_a_design = sizing.dag or sizing.trial or inputs.table.structure.clusters is not None
    least = LIKELY if inputs.knowledge is None else OPEN
    asked = (inputs.question.exposure, inputs.question.outcome)
    listed = [pair for pair in effects if not chance[pair] < least and pair != asked]
    leads = (clearest(effects[pair]) for pair in sorted(listed, key=lambda pair: -chance[pair]))
    for row in [row for row in leads if row.sign][:_MOST_CLAIMS]:
        pair, adjusted = (row.cause, row.effect), _with_every_earlier(row, sizing)
        if not (has_a_design or _is_confounded(row, adjusted, sizing)):
            continue
        found = _as_asked(row, adjusted, sizing)
        if isinstance(found, Objection):
            effects[pair], cause = withheld(*pair, found), sizing.by_cause.column_of(row.cause)
            said = f"No size for {cause} on {row.effect}: {found.reason}."
            if not chance[pair] < POSSIBLE:
                long = f"{said} {found.advice}".strip()
                sizing.notes.append(Note("open doubt", long, said, pair))
        elif clearest(found).has_figure and _is_another(row, like(row, found)):
            effects[pair] = found
        if not clearest(effects[pair]).sign:
            sizing.doubted.append(pair)


def _is_another(row: Effect, found: Effect) -> bool:
    """The claim's own interval also holds the doubt about the graph, so width does not count."""
    if (row.cause_level, row.is_ratio) != (found.cause_level, found.is_ratio):
        return True
    return abs(row.estimate - found.estimate) > 2 * max(row.error, found.error)


def _with_every_earlier(row: Effect, sizing: Sizing) -> set[str]:
    """The graphs miss a confounder that acts only through a curve or a product."""
    known, nodes = sizing.runs.main.constraints, sizing.runs.main.nodes
    if known is None or sizing.inputs.table.structure.earlier:
        return set(row.adjusted_for)
    earlier = set(compress(nodes, known.ruled_out[nodes.index(row.cause)]))
    return (earlier - {row.cause, row.effect}) | set(row.adjusted_for)


def _is_confounded(row: Effect, adjusted: set[str], sizing: Sizing) -> bool:
    """By more than the claim's own line, or so strongly that its groups may hardly overlap."""
    terms, given = sizing.by_cause.adjusting(row.cause, adjusted)
    if not given:
        return False
    if row.cause_level and terms.explained(row.cause, [], terms.of(given)) > _CONFOUNDED:
        return True
    return is_moved_by_adjusting(terms, row.cause, row.effect, given, row.adjusted_for)


def _as_asked(row: Effect, adjusted: set[str], sizing: Sizing) -> Effects | Objection:
    pair, dag, is_drawn = (row.cause, row.effect), sizing.dag, False
    if dag is not None and not dag.against([pair])[0] and set(pair) <= set(dag.dag.observed):
        sets = dag.valid_sets(*pair, sizing.runs.main.nodes)
        if not sets:
            return NOT_IDENTIFIED
        is_drawn = dag.leaves_valid(*pair, sets[0])
        adjusted = set(sets[0]) if is_drawn else adjusted
    comparison = sizing.by_cause.comparison(*pair, adjusted)
    if not comparison.structure.earlier:  # To fill gaps from a wide table would take seconds.
        comparison = replace(comparison, frame=comparison.frame[[*pair, *comparison.adjusted]])
    fitted = estimate(replace(comparison, is_amount=row.cause_level is None, draws=FEW_DRAWS))
    fitted = within_clusters(fitted) or fitted
    trial = sizing.trial if row.cause_level else None  # A measurement is a mediator, and no choice.
    items = sizing.examined.items
    objection = None if is_drawn else design_objection(sizing.inputs, items, fitted, trial)
    return objection or fitted.objection or fitted.rows
