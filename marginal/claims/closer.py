"""A listed claim whose size may hang on the study's design is estimated as a question would be.

That is dear, so it is done only where a DAG, a trial, clusters or a quick look give cause.
"""

from dataclasses import replace
from itertools import compress

from ..doubts import design_objection, within_clusters
from ..effects import (
    FEW_DRAWS,
    NOT_IDENTIFIED,
    Effect,
    Effects,
    Objection,
    clearest,
    estimate,
    is_moved_by_adjusting,
    like,
    withheld,
)
from ..notes import Note
from .sizing import Sizing
from .verdicts import LIKELY, OPEN, POSSIBLE

_MOST_CLAIMS = 15
_CONFOUNDED = 0.1  # The share of a cause of levels that the adjusted columns explain.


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
