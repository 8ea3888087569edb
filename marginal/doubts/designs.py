"""Doubts of a question that lie in the study's design. No flag settles them."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from pcalg_bridge import InputError
from pcalg_bridge.common import joined

from ..effects import (
    FEW_DRAWS,
    Fitted,
    Objection,
    Reading,
    RegressionsByCause,
    Trial,
    clearest,
    coded_values,
    estimate,
    like,
    moved,
    structure_for,
)
from ..inputs import Inputs, switching_times
from ..notes import as_note
from .doubt import Doubt, both_ends, differ, differ_beyond_chance

_Z_WITHIN_CLUSTERS = 1.5  # The safe reading costs little, so it needs little evidence.
_Z_OF_TWO_WAVES = 2.3
_Z_OF_UPTAKE = 4
_MOSTLY_MOVED = 0.3  # In standard deviations of the exposure.


def within_clusters(fitted: Fitted) -> Fitted | None:
    """The comparison among rows of one cluster, if it differs.

    It is free of every confounder that is constant in a cluster, measured or not.
    """
    comparison, structure = fitted.comparison, fitted.comparison.structure
    is_plain = structure.steps is None and structure.weights is None and not structure.takes_out
    if structure.clusters is None or not is_plain or fitted.model.needs_a_ratio:
        return None
    exposure = comparison.frame[comparison.exposure]
    within = structure_for(exposure, replace(structure, own_levels=True))
    if not within.own_levels:
        return None
    other = estimate(replace(comparison, structure=within), in_full=True)
    is_another = _disagree(fitted, other, _Z_WITHIN_CLUSTERS)
    return other if is_another or (other.has_figure and fitted.details.curve) else None


def order_objection(
    by_cause: RegressionsByCause, fitted: Fitted, unplaced: Collection[str]
) -> Objection | None:
    """Columns with no tier may come before the exposure or follow it, and the two must agree."""
    comparison, lead = fitted.comparison, fitted.lead
    if not unplaced or not fitted.has_figure:
        return None
    placed = set(comparison.adjusted) - set(unplaced)
    every = replace(comparison, adjusted=tuple(sorted({*placed, *unplaced})), draws=FEW_DRAWS)
    plain, adjusted = every.narrowed(), set(comparison.adjusted)
    # A ratio is screened by the differences of the variable that stands for its outcome.
    row, slope = like(lead, plain.effects(comparison.adjusted)), plain.regressions.slope
    each = {n: moved(row, slope(row, adjusted), slope(row, adjusted ^ {n})) for n in unplaced}
    by_move = sorted(unplaced, key=lambda n: (-np.nan_to_num(abs(each[n].size - row.size)), n))
    movers = [name for name in by_move if differ_beyond_chance(row, each[name])]
    extremes = {every.adjusted, tuple(sorted(placed))} - {comparison.adjusted}
    others = (estimate(replace(every, adjusted=names)) for names in extremes)
    if not movers and any(other.objection or _disagree(fitted, other) for other in others):
        movers = by_move
    if not movers:
        return None
    exposure = by_cause.column_of(comparison.exposure)
    columns = list(dict.fromkeys(map(by_cause.column_of, movers)))
    has, it = ("has", "it") if len(columns) == 1 else ("have", "them")
    place = "no known order within one step" if comparison.structure.earlier else "no place in time"
    return Objection(
        f"{joined(columns, 4)} {has} {place}, and adjusting for {it} changes the answer",
        advice=f"Say with --tier what comes before {exposure} and what after it, or give a --dag.",
    )


def design_objection(
    inputs: Inputs, items: Collection[str], fitted: Fitted, trial: Trial | None
) -> Objection | None:
    """`items` are the columns that share hidden factors."""
    if fitted.comparison.randomized or not fitted.has_figure:
        return None
    objection = trial and _chosen_after_chance(fitted, trial)
    return objection or _two_waves(inputs, fitted) or _on_one_scale(inputs, items, fitted)


def own_level_doubts(inputs: Inputs) -> Iterator[Doubt]:
    """Of a panel that is too short for its units' levels to be taken out."""
    meaning, advice = ", and too few times to take it out", "It takes more times for each unit."
    for note in map(as_note, inputs.notes):
        if note.kind == "own levels":
            fact = f"each {inputs.stated.cluster} has its own level of {joined(note.columns, 4)}"
            yield Doubt(dict.fromkeys(note.columns, fact), meaning, both_ends, advice=advice)


def staggered_doubts(inputs: Inputs, names: Collection[str]) -> list[Doubt]:
    """A regression compares late adopters with early ones, whose effect may still be growing."""
    cluster, time, frame = inputs.stated.cluster, inputs.stated.time, inputs.frame
    if cluster is None or time is None:
        return []
    chance = inputs.stated.randomized_in(frame)
    times = {n: switching_times(frame, n, cluster, time) for n in names if n not in chance}
    facts = {n: f"units adopt {n} at {k} different times" for n, k in times.items() if k > 1}
    doubt = Doubt(
        facts,
        ", and a regression then compares them with units that already have it",
        lambda own, cause, effect, adjusted: [cause] if cause in own else [],
        advice="Use a difference-in-differences tool for staggered adoption, such as R's did.",
    )
    return [doubt] if facts else []


def _disagree(fitted: Fitted, other: Fitted, z: float = 2) -> bool:
    return differ_beyond_chance(fitted.lead, like(fitted.lead, other.rows), z)


def _chosen_after_chance(fitted: Fitted, trial: Trial) -> Objection | None:
    """If a randomised column moves the exposure, the ratio of its two effects must agree (Wald)."""
    lead = fitted.lead
    for arm in trial.arms:
        if trial.known.ruled_out[trial.place(arm), trial.place(lead.cause)]:
            continue
        uptake = clearest(trial.rows(arm, lead.cause))
        rows = trial.rows(arm, lead.effect) if uptake.clarity > _Z_OF_UPTAKE / 2 else ()
        assigned = next((row for row in rows if row.cause_level == uptake.cause_level), None)
        if assigned is None:
            continue
        low, high = sorted([assigned.size_low / uptake.size, assigned.size_high / uptake.size])
        wald = lead._replace(size=assigned.size / uptake.size, size_low=low, size_high=high)
        is_decisive = abs(uptake.size) * uptake.in_deviations > _MOSTLY_MOVED
        if lead.is_ratio or (differ if is_decisive else differ_beyond_chance)(lead, wald):
            level = "" if assigned.cause_level is None else f" = {assigned.cause_level}"
            return Objection(
                f"{lead.cause} was chosen after {assigned.cause} was randomised, and those who "
                "chose it may differ in ways that no column holds",
                (Reading(f"The effect of being assigned {assigned.cause}{level}", assigned),),
                "The effect of taking it needs an instrumental-variable analysis.",
            )
    return None


def _two_waves(inputs: Inputs, fitted: Fitted) -> Objection | None:
    """Adjusting for the earlier outcome, and comparing changes, rest on opposite assumptions."""
    own, structure = fitted.comparison, inputs.table.structure
    is_short_panel = structure.clusters is not None and not structure.own_levels
    if not is_short_panel or own.exposure not in structure.earlier or inputs.stated.time is None:
        return None
    try:
        by_periods = RegressionsByCause(inputs.read_otherwise(by_periods=True), own.seed)
    except InputError:  # Time alone sets some column, so there are no changes to compare.
        return None
    changes = estimate(by_periods.comparison(own.exposure, own.outcome, own.adjusted))
    if not _disagree(fitted, changes, _Z_OF_TWO_WAVES):
        return None
    return Objection(
        f"units differed before {own.exposure}, so comparing their changes and adjusting for their "
        f"earlier {own.outcome} disagree (Lord's paradox)",
        advice="So few waves cannot tell which holds. It takes more waves before the change, and "
        "an event-study or difference-in-differences tool.",
    )


def _on_one_scale(inputs: Inputs, items: Collection[str], fitted: Fitted) -> Objection | None:
    """Two answers on one scale, among columns that share hidden factors."""
    pair, frame = [fitted.comparison.exposure, fitted.comparison.outcome], inputs.table.frame
    first, second = (name in items and coded_values(frame[name].array) for name in pair)
    if not first or first != second:
        return None
    return Objection(
        f"{joined(pair)} look like items of a questionnaire, which share hidden factors",
        advice="Use a score for each scale, or a latent-variable model such as lavaan's.",
    )
