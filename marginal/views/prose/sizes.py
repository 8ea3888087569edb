"""The size of an effect in words: which way, how much, and what could explain it away.

The sign of a category's effect depends on the levels that are compared, so every phrase here that
has a sign names them.
"""

import math

from ...effects import Effect
from ...results import Findings
from .vocabulary import count, joined, percent, steps

SIZE_MEANING = (
    "A size is the total effect if the claim is true. It is linear, in the columns' own units, and "
    "its 95% interval includes the doubt about the graph."
)
_VERBS = {1: "raise", -1: "lower"}


def short_text(row: Effect | None) -> str:
    """For a table that names the pair, such as "raises by 0.42 (0.37 to 0.47)"."""
    if row is None:
        return ""
    if math.isnan(row.size_low):
        return "no size" if row.cause_level is None else f"{row.cause_level}: no size"
    contrast = "" if row.cause_level is None else f"{row.cause_level} vs {_reference(row)} "
    if row.other_arms:  # Each has the level 1.
        contrast = f"{row.cause} = {contrast}"
    target = "" if row.effect_level is None else f" {effect_text(row)}"
    if not row.sign:
        return f"{contrast}makes no clear change{f' in{target}' if target else ''}: {amount(row)}"
    return f"{contrast}{_VERBS[row.sign]}s{target} by {amount(row)}"


def statement(result: Findings, row: Effect, *, sure: bool = True, sized: bool = True) -> str:
    """Such as "dose raises pulse by 0.42 (0.37 to 0.47) per unit", without a full stop."""
    i, _ = result.pair(row.cause, row.effect)
    cause, when = cause_text(row, result.columns[i]), later_text(result, i)
    per_unit = " per unit" if row.cause_level is None else ""
    if math.isnan(row.size_low):
        return f"{cause} on {row.effect}{when}: no size, since {row.note}"
    if not row.sign:
        return f"{cause} makes no clear change in {effect_text(row)}{when}: {amount(row)}{per_unit}"
    verb = f"{_VERBS[row.sign]}s" if sure else f"may {_VERBS[row.sign]}"
    said = f"{cause} {verb} {effect_text(row)}{when}"
    return f"{said} by {amount(row)}{per_unit}" if sized else said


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
    has_copies = result.columns.count(result.columns[cause]) > 1
    return " in the same step" if has_copies else ""


def variable_text(result: Findings, name: str) -> str:
    """A variable of the graph, such as "rain one step earlier" for ``rain[t-1]``."""
    column, lag = result.column_and_lag(name)
    return f"{column} {steps(lag)} earlier" if lag else name


def pair_sentences(result: Findings, i: int, j: int, sure: bool) -> list[str]:
    """Every size of a pair, what it was adjusted for, and what could explain it away."""
    said = [_sentence(result, row, sure) for row in result.effects_by_pair.get((i, j), ())]
    row = result.clearest_effect(i, j)
    if row is None or math.isnan(row.size):
        return said
    rows = count(row.rows, "row")
    names = [variable_text(result, name) for name in row.adjusted_for]
    adjusted = f"adjusted for {joined(names)}" if names else "not adjusted"
    if result.randomized[i]:
        said.append(f"That is the trial's estimate from {rows}, {adjusted}.")
        if row.other_arms:
            arms = joined([row.cause, *row.other_arms])
            said.append(f"The control is the rows that are in none of the arms {arms}.")
        return said
    question = result.question
    if question is not None and (question.exposure, question.outcome) == (row.cause, row.effect):
        said.append(f"That is the estimate to report. It is from {rows}, and is {adjusted}.")
    else:
        said.append(
            f"That is the size if the claim is true. Its commonest regression has {rows}, and is "
            f"{adjusted}."
        )
    if row.sign:
        said.append(
            f"To explain it away, a hidden confounder would have to account for "
            f"{percent(row.robustness)} of the remaining variation in both "
            f"{variable_text(result, row.cause)} and {row.effect}."
        )
    return said


def amount(row: Effect) -> str:
    """The size and its interval. After "lowers" they are positive, and a share is in points."""
    low, high = sorted((row.sign or 1) * limit for limit in (row.size_low, row.size_high))
    interval = f"{figure(row, low)} to {figure(row, high)}"
    if math.isnan(row.size):  # Format 3 kept only the interval.
        return f"{interval}{'' if row.effect_level is None else ' points'}"
    return f"{with_unit(row, figure(row, (row.sign or 1) * row.size))} ({interval})"


def figure(row: Effect, value: float, sign: str = "") -> str:
    """`value` to the digits that the interval of `row` bears out. `sign` is "+" to show one."""
    scale = 1 if row.effect_level is None else 100
    half_width = scale * ((row.size_high - row.size_low) / 2 or abs(row.size_low) or 1)
    digits = 1 - math.floor(math.log10(half_width))  # Two digits of that.
    if row.effect_level is not None and half_width >= 2:
        digits = 0
    if not -6 <= digits <= 7:
        return f"{scale * value:{sign}.2e}"
    return f"{round(scale * value, digits):{sign}z,.{max(digits, 0)}f}"


def with_unit(row: Effect, shown: str) -> str:
    if row.effect_level is None:
        return shown
    return f"{shown} point" if shown.lstrip("+-") == "1" else f"{shown} points"


def _sentence(result: Findings, row: Effect, sure: bool) -> str:
    reason = f", since {row.note}" if row.note and not math.isnan(row.size) else ""
    return f"{statement(result, row, sure=sure)}{reason}."


def _reference(row: Effect) -> str | None:
    return "the control" if row.other_arms else row.reference_level
