"""A listed claim whose size may hang on the study's design is estimated as a question would be.

That is dear, so it is done only where a DAG, a trial, clusters or a quick look give cause.
"""

from dataclasses import replace

import numpy as np

from ..dag import DagCheck
from ..doubts import Examined, design_objection, within_clusters
from ..effects import (
    FEW_DRAWS,
    Effect,
    Objection,
    RegressionsByCause,
    Trial,
    by_the_dag,
    clearest,
    estimate,
    is_moved_by_adjusting,
    like,
    withheld,
)
from ..inputs import Inputs
from ..notes import Note
from .asked import NOT_IDENTIFIED
from .sized import Sized
from .verdicts import LIKELY, OPEN, POSSIBLE

_MOST_CLAIMS = 15
_CONFOUNDED = 0.1  # The share of a cause of levels that the adjusted columns explain.


def looked_at_closely(
    sized: Sized,
    probability: np.ndarray,
    inputs: Inputs,
    examined: Examined,
    by_cause: RegressionsByCause,
    trial: Trial | None,
    dag: DagCheck | None,
) -> Sized:
    place = {name: k for k, name in enumerate(inputs.table.nodes)}
    by_pair: dict[tuple[str, str], tuple[Effect, ...]] = {}
    for row in sized.effects:
        by_pair[row.cause, row.effect] = (*by_pair.get((row.cause, row.effect), ()), row)
    chance = {pair: probability[place[pair[0]], place[pair[1]]] for pair in by_pair}
    has_clusters = inputs.table.structure.clusters is not None
    has_a_design = dag is not None or trial is not None or has_clusters
    least = LIKELY if inputs.knowledge is None else OPEN
    asked = (inputs.question.exposure, inputs.question.outcome)
    listed = [pair for pair in by_pair if not chance[pair] < least and pair != asked]
    leads = (clearest(by_pair[pair]) for pair in sorted(listed, key=lambda pair: -chance[pair]))

    doubted, notes = list(sized.doubted), list(sized.notes)
    for row in [row for row in leads if row.sign][:_MOST_CLAIMS]:
        pair, adjusted = (row.cause, row.effect), _with_every_earlier(row, inputs)
        if not (has_a_design or _is_confounded(row, adjusted, by_cause)):
            continue
        found = _as_asked(
            row._replace(adjusted_for=adjusted), inputs, examined, by_cause, trial, dag
        )
        if isinstance(found, Objection):
            by_pair[pair] = withheld(*pair, found)
            said = f"No size for {by_cause.column_of(row.cause)} on {row.effect}: {found.reason}."
            if not chance[pair] < POSSIBLE:
                notes.append(Note("open doubt", f"{said} {found.advice}".strip(), said, pair))
        elif clearest(found).has_figure and _is_another(row, like(row, found)):
            by_pair[pair] = found
        if not clearest(by_pair[pair]).sign:
            doubted.append(pair)
    return Sized([row for rows in by_pair.values() for row in rows], doubted, notes)


def _is_another(row: Effect, found: Effect) -> bool:
    """The claim's own interval also holds the doubt about the graph, so width does not count."""
    if (row.cause_level, row.is_ratio) != (found.cause_level, found.is_ratio):
        return True
    return abs(row.estimate - found.estimate) > 2 * max(row.error, found.error)


def _with_every_earlier(row: Effect, inputs: Inputs) -> tuple[str, ...]:
    """The graphs miss a confounder that acts only through a curve or a product."""
    known, nodes = inputs.learner.constraints, inputs.table.nodes
    if known is None or inputs.table.structure.earlier:
        return row.adjusted_for
    earlier = {nodes[k] for k in np.flatnonzero(known.ruled_out[nodes.index(row.cause)])}
    return tuple(sorted((earlier - {row.cause, row.effect}) | set(row.adjusted_for)))


def _is_confounded(row: Effect, adjusted: tuple[str, ...], by_cause: RegressionsByCause) -> bool:
    """By more than the claim's own line, or so strongly that its groups may hardly overlap."""
    fits, names = by_cause.fits(row.cause, row.effect, adjusted)
    if not names:
        return False
    if row.cause_level and fits.regressions.explained(fits.x, fits.given(names), ()) > _CONFOUNDED:
        return True
    comparison = by_cause.comparison(row.cause, row.effect, adjusted)
    return is_moved_by_adjusting(comparison, fits, row.adjusted_for)


def _as_asked(
    row: Effect,
    inputs: Inputs,
    examined: Examined,
    by_cause: RegressionsByCause,
    trial: Trial | None,
    dag: DagCheck | None,
) -> tuple[Effect, ...] | Objection:
    pair, adjusted, is_drawn = (row.cause, row.effect), row.adjusted_for, False
    if dag is not None and not dag.against([pair])[0] and set(pair) <= set(dag.dag.observed):
        sets = by_the_dag(dag, *pair, inputs.table.nodes)
        if not sets:
            return NOT_IDENTIFIED
        is_drawn = dag.leaves_valid(*pair, sets[0])
        adjusted = sets[0] if is_drawn else adjusted
    comparison = by_cause.comparison(*pair, adjusted)
    if not comparison.structure.earlier:  # To fill gaps from a wide table would take seconds.
        comparison = replace(comparison, frame=comparison.frame[[*pair, *comparison.adjusted]])
    fitted = estimate(replace(comparison, is_amount=row.cause_level is None, draws=FEW_DRAWS))
    fitted = within_clusters(fitted) or fitted
    trial = trial if row.cause_level else None  # A measurement is a mediator, and no choice.
    objection = None if is_drawn else design_objection(inputs, examined.notes, fitted, trial)
    return objection or fitted.objection or fitted.rows
