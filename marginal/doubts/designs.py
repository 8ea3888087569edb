"""Doubts of a question that lie in the study's design. No flag settles them."""

import functools
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from pcalg_bridge import InputError
from pcalg_bridge.common import joined

from ..effects import (
    FEW_DRAWS,
    Effect,
    Fits,
    Fitted,
    Objection,
    Reading,
    RegressionsByCause,
    Trial,
    coded_values,
    estimate,
    like,
    moved,
    structure_for,
)
from ..inputs import Inputs, switching_times
from ..notes import as_note
from .doubt import Doubt, differ, differ_beyond_chance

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
    if (
        structure.clusters is None
        or structure.earlier
        or not is_plain
        or not isinstance(fitted.fits, Fits)
    ):
        return None
    within = structure_for(
        comparison.frame[comparison.exposure], replace(structure, own_levels=True)
    )
    if not within.own_levels:
        return None
    other = estimate(replace(comparison, structure=within), in_full=True)
    is_another = differ_beyond_chance(
        fitted.lead, like(fitted.lead, other.rows), _Z_WITHIN_CLUSTERS
    )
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
    fits, adjusted = Fits.of(every.narrowed()), set(comparison.adjusted)
    # A ratio is screened by the differences of the variable that stands for its outcome.
    row = like(lead, fits.effects(adjusted))
    as_it_is = fits.slope(row, adjusted)
    each = {name: moved(row, as_it_is, fits.slope(row, adjusted ^ {name})) for name in unplaced}
    by_move = sorted(
        unplaced, key=lambda name: (-np.nan_to_num(abs(each[name].size - row.size)), name)
    )
    movers = [name for name in by_move if differ_beyond_chance(row, each[name])]
    for names in {every.adjusted, tuple(sorted(placed))} - {comparison.adjusted}:
        if not movers:
            other = estimate(replace(every, adjusted=names))
            is_apart = other.objection is not None or differ_beyond_chance(
                lead, like(lead, other.rows)
            )
            movers = by_move if is_apart else []
    if not movers:
        return None
    exposure = by_cause.column_of(comparison.exposure)
    columns = list(dict.fromkeys(map(by_cause.column_of, movers)))
    has, it = ("has", "it") if len(columns) == 1 else ("have", "them")
    return Objection(
        f"{joined(columns, 4)} {has} no place in time, and adjusting for {it} changes the answer",
        advice=f"Say with --tier what comes before {exposure} and what after it, or give a --dag.",
    )


def design_objection(
    inputs: Inputs, notes: Iterable[str], fitted: Fitted, trial: Trial | None
) -> Objection | None:
    """`notes` are those of the table."""
    if fitted.comparison.randomized or not fitted.has_figure:
        return None
    return (
        _chosen_after_chance(fitted, trial)
        or _two_waves(inputs, fitted)
        or _items(inputs, notes, fitted)
    )


def staggered_doubts(inputs: Inputs, names: Collection[str]) -> list[Doubt]:
    """A regression compares late adopters with early ones, whose effect may still be growing."""
    cluster, time, frame = inputs.stated.cluster, inputs.stated.time, inputs.frame
    if cluster is None or time is None:
        return []
    chance = inputs.stated.randomized_in(frame)
    times = {
        name: switching_times(frame, name, cluster, time) for name in names if name not in chance
    }
    facts = {
        name: f"units adopt {name} at {n} different times" for name, n in times.items() if n > 1
    }
    doubt = Doubt(
        facts,
        ", and a regression then compares them with units that already have it",
        lambda own, cause, effect, adjusted: [cause] if cause in own else [],
        advice="Use a difference-in-differences tool for staggered adoption, such as R's did.",
    )
    return [doubt] if facts else []


def _chosen_after_chance(fitted: Fitted, trial: Trial | None) -> Objection | None:
    """If a randomised column moves the exposure, the ratio of its two effects must agree (Wald)."""
    if trial is None:
        return None
    lead, place = fitted.lead, trial.frame.columns.get_loc
    x, y = place(lead.cause), place(lead.effect)
    for arm in np.flatnonzero(trial.known.randomized & ~trial.known.ruled_out[:, x]).tolist():
        compare = functools.partial(trial.rows, arm)
        uptake = max(compare(x), key=lambda row: row.clarity)
        if not uptake.clarity > _Z_OF_UPTAKE / 2:
            continue
        assigned = next((row for row in compare(y) if row.cause_level == uptake.cause_level), None)
        if assigned is None:
            continue
        wald = _scaled(lead, assigned, 1 / uptake.size)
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


def _scaled(like_this: Effect, row: Effect, factor: float) -> Effect:
    low, high = sorted([row.size_low * factor, row.size_high * factor])
    return like_this._replace(size=row.size * factor, size_low=low, size_high=high)


def _two_waves(inputs: Inputs, fitted: Fitted) -> Objection | None:
    """Adjusting for the earlier outcome, and comparing changes, rest on opposite assumptions."""
    own, structure = fitted.comparison, inputs.table.structure
    is_short_panel = (
        structure.clusters is not None and structure.earlier and not structure.own_levels
    )
    if not is_short_panel or own.exposure not in structure.earlier or inputs.stated.time is None:
        return None
    try:
        by_periods = RegressionsByCause(inputs.read_otherwise(by_periods=True), own.seed)
    except InputError:  # Time alone sets some column, so there are no changes to compare.
        return None
    changes = estimate(by_periods.comparison(own.exposure, own.outcome, own.adjusted))
    if not differ_beyond_chance(fitted.lead, like(fitted.lead, changes.rows), _Z_OF_TWO_WAVES):
        return None
    return Objection(
        f"units differed before {own.exposure}, so comparing their changes and adjusting for their "
        f"earlier {own.outcome} disagree (Lord's paradox)",
        advice="So few waves cannot tell which holds. It takes more waves before the change, and "
        "an event-study or difference-in-differences tool.",
    )


def _items(inputs: Inputs, notes: Iterable[str], fitted: Fitted) -> Objection | None:
    """Two answers on one scale, among columns that share hidden factors."""
    pair = [fitted.comparison.exposure, fitted.comparison.outcome]
    shared = {
        name
        for note in map(as_note, notes)
        if note.kind == "hidden factors"
        for name in note.columns
    }
    if not set(pair) <= shared - set(inputs.stated.as_is or ()):
        return None
    first, second = (coded_values(inputs.table.frame[name]) for name in pair)
    if not first or first != second:
        return None
    return Objection(
        f"{joined(pair)} look like items of a questionnaire, which share hidden factors",
        advice="Use a score for each scale, or a latent-variable model such as lavaan's.",
    )
