"""The size of an effect in words: which way, how much, and what could explain it away.

The sign of a category's effect depends on the levels that are compared, so every phrase here that
has a sign names them.
"""

import math
from collections.abc import Sequence

from ...effects import Effect, figure, ratio_text, with_unit
from ...results import Findings
from ..listed import asked_pairs, is_firm
from .vocabulary import count, joined, percent, steps

_VERBS = {1: "raise", -1: "lower"}


def size_meaning(result: Findings) -> str:
    rows = [row for rows in result.effects_by_pair.values() for row in rows]
    said = []
    if any(row.has_figure and not row.is_ratio for row in rows):
        said.append(
            "A size is the total effect if the claim is true, in the columns' own units. Its 95% "
            "interval includes the doubt about the graph."
        )
    if any(row.is_ratio for row in rows):
        said.append("A ratio is 1 for no effect. Its interval is for one way of adjusting.")
    return " ".join(said)


def short_text(row: Effect | None) -> str:
    """For a table that names the pair, such as "raises by 0.42 (0.37 to 0.47)"."""
    if row is None:
        return ""
    if not row.has_figure:
        return "no size" if row.cause_level is None else f"{row.cause_level}: no size"
    contrast = "" if row.cause_level is None else f"{row.cause_level} vs {_reference(row)} "
    if row.other_arms:  # Each has the level 1.
        contrast = f"{row.cause} = {contrast}"
    if row.is_ratio:
        level = "" if row.effect_level is None else f" for {row.effect} = {row.effect_level}"
        return f"{contrast}{amount(row)}{level}"
    target = "" if row.effect_level is None else f" {effect_text(row)}"
    if not row.sign:
        return f"{contrast}makes no clear change{f' in{target}' if target else ''}: {amount(row)}"
    return f"{contrast}{_VERBS[row.sign]}s{target} by {amount(row)}"


def statement(
    result: Findings, row: Effect, *, sure: bool = True, sized: bool = True, interval: str = ""
) -> str:
    """Such as "dose raises pulse by 0.42 (0.37 to 0.47) per unit", without a full stop."""
    i, _ = result.pair(row.cause, row.effect)
    cause, when = cause_text(row, result.columns[i]), later_text(result, i)
    per_unit = " per unit" if row.cause_level is None else ""
    if not row.has_figure:
        return f"{cause} on {row.effect}{when}: no size, since {row.note}"
    target, by, shown = effect_text(row), " by", amount(row, interval)
    if row.is_ratio:
        target, by = f"the odds of {row.effect} = {row.effect_level}", ":"
        if row.ratio_of == "hazard":
            settings = result.main.settings
            target = f"the hazard of {settings.event} = {settings.event_level}"
    if not row.sign:
        return f"{cause} makes no clear change in {target}{when}: {shown}{per_unit}"
    verb = f"{_VERBS[row.sign]}s" if sure else f"may {_VERBS[row.sign]}"
    said = f"{cause} {verb} {target}{when}"
    return f"{said}{by} {shown}{per_unit}" if sized else said


def cause_text(row: Effect, column: str) -> str:
    if row.cause_level is None:
        return column
    against = "" if row.reference_level is None else f" (vs {_reference(row)})"
    return f"{column} = {row.cause_level}{against}"


def effect_text(row: Effect) -> str:
    if row.effect_level is None:
        return row.effect
    return f"the share with {row.effect} = {row.effect_level}"


def later_text(result: Findings, cause: int) -> str:
    """What follows the effect's name."""
    if result.lags[cause]:
        return f" {steps(result.lags[cause])} later"
    return " in the same step" if result.columns[cause] in result.lagged_columns else ""


def variable_text(result: Findings, name: str) -> str:
    """A variable of the graph, such as "rain one step earlier" for ``rain[t-1]``."""
    column, lag = result.column_and_lag(name)
    return f"{column} {steps(lag)} earlier" if lag else name


def adjusted_text(result: Findings, names: Sequence[str], most: int = 10) -> str:
    named = joined([variable_text(result, name) for name in names], most)
    return f"adjusted for {named}" if names else "not adjusted"


def control_text(row: Effect) -> str:
    arms = joined(sorted([row.cause, *row.other_arms]))
    return f"The arms {arms} are each compared with the rows that are in none of them."


def robustness_text(row: Effect) -> str:
    if math.isnan(row.robustness) or not row.sign:
        return ""
    return (
        f"To bring it to 0, a hidden confounder must explain {percent(row.robustness)} of what is "
        "left of both."
    )


def pair_sentences(result: Findings, i: int, j: int) -> list[str]:
    """Every size of a pair, what it was adjusted for, and what could explain it away."""
    said = []
    for each in result.effects_by_pair.get((i, j), ()):
        reason = f" ({each.note})" if each.note and each.has_figure else ""
        said.append(f"{statement(result, each, sure=is_firm(result, i, j))}{reason}.")
    row = result.clearest_effect(i, j)
    if row is None or math.isnan(row.value):
        return said
    rows, adjusted = count(row.rows, "row"), adjusted_text(result, row.adjusted_for)
    if result.randomized[i]:
        said.append(f"That is the trial's estimate from {rows}, {adjusted}.")
        return [*said, control_text(row)] if row.other_arms else said
    source = "the size if the claim is true. Its commonest regression has"
    if (i, j) in asked_pairs(result):
        source = "the estimate to report. It is from"
    return [*said, f"That is {source} {rows}, and is {adjusted}.", robustness_text(row)]


def amount(row: Effect, interval: str = "") -> str:
    """The figure, and its limits after `interval`. After "lowers" the size is positive."""
    if row.is_ratio:
        return ratio_text(row, interval)
    low, high = sorted((row.sign or 1) * limit for limit in row.limits)
    limits = f"{figure(row, low)} to {figure(row, high)}"
    if math.isnan(row.size):  # Format 3 kept only the interval.
        return f"{limits}{'' if row.effect_level is None else ' points'}"
    return f"{with_unit(row, figure(row, (row.sign or 1) * row.size))} ({interval}{limits})"


def _reference(row: Effect) -> str | None:
    return "the control" if row.other_arms else row.reference_level
