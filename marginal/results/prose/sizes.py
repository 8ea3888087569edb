"""The size of an effect in words: which way, how much, and what could explain it away."""

import math

from ...claims import Effect
from ..findings import Findings
from .vocabulary import count, joined, percent

SIZE_MEANING = (
    "A size is the total effect if the claim is true. It is linear, in the columns' own units, and "
    "its 95% interval includes the doubt about the graph."
)
_YES = ("yes", "true")  # Levels that go without saying.
_VERBS = {1: "raises", -1: "lowers"}


def clearest(result: Findings, i: int, j: int) -> Effect | None:
    """The pair's row whose interval is farthest from 0 for its width; None if it has no row."""

    def clarity(row: Effect) -> float:
        width = row.size_high - row.size_low
        return abs(row.size_low + row.size_high) / width if width > 0 else math.inf

    return max(result.effects_by_pair.get((i, j), ()), key=clarity, default=None)


def short_text(row: Effect | None) -> str:
    """For a table that names the pair, such as "raises by 0.42 (0.37 to 0.47)"."""
    if row is None:
        return ""
    if math.isnan(row.size_low):
        return "no size"
    contrast = "" if row.cause_level is None else f"{row.cause_level} vs {row.reference_level} "
    is_plain = row.effect_level is None or row.effect_level.lower() in _YES
    level = "" if is_plain else f" share of {row.effect_level}"
    if math.isnan(row.size):
        return f"{contrast}may raise or lower{level}"
    if not row.sign:
        return f"{contrast}no clear change{f' in{level}' if level else ''}: {_amount(row)}"
    return f"{contrast}{_VERBS[row.sign]}{level} by {_amount(row)}"


def sentence(row: Effect) -> str:
    """Such as "One unit more of dose raises pulse by 0.42 (0.37 to 0.47)."."""
    if math.isnan(row.size_low):
        return f"No size is given, since {row.note}."
    if row.cause_level is None:
        subject = f"One unit more of {row.cause}"
    else:
        subject = f"{row.cause} = {row.cause_level}, against {row.reference_level},"
    target = row.effect
    if row.effect_level is not None:
        target = f"the share with {row.effect} = {row.effect_level}"
    if math.isnan(row.size):
        return f"{subject} may raise or lower {target}: {row.note}."
    if not row.sign:
        return f"{subject} makes no clear change in {target}: {_amount(row)}."
    return f"{subject} {_VERBS[row.sign]} {target} by {_amount(row)}."


def pair_sentences(result: Findings, i: int, j: int) -> list[str]:
    """Every size of a pair, what it was adjusted for, and what could explain it away."""
    said = [sentence(row) for row in result.effects_by_pair.get((i, j), ())]
    row = clearest(result, i, j)
    if row is None or math.isnan(row.size):
        return said
    adjusted = f"adjusted for {joined(row.adjusted_for)}" if row.adjusted_for else "not adjusted"
    if result.randomized[i]:
        return [*said, f"That is the trial's estimate from {count(row.rows, 'row')}, {adjusted}."]
    return [
        *said,
        f"That is the size if the claim is true. Its commonest regression has "
        f"{count(row.rows, 'row')}, and is {adjusted}.",
        f"To explain it away, a hidden confounder would have to account for "
        f"{percent(row.robustness)} of the remaining variation in both {row.cause} and "
        f"{row.effect}.",
    ]


def _amount(row: Effect) -> str:
    """The size and its interval. After "lowers" they are positive, and a share is in points."""
    factor = (row.sign or 1) * (1 if row.effect_level is None else 100)
    size, (low, high) = factor * row.size, sorted([factor * row.size_low, factor * row.size_high])
    precision = (high - low) / 2 or abs(size) or 1
    digits = 1 - math.floor(math.log10(precision))  # Two digits of the interval's half.
    if row.effect_level is not None and precision >= 2:
        digits = 0

    def shown(value: float) -> str:
        if not -6 <= digits <= 7:
            return f"{value:.2e}"
        return f"{round(value, digits):z,.{max(digits, 0)}f}"

    unit = ""
    if row.effect_level is not None:
        unit = " point" if shown(abs(size)) == "1" else " points"
    return f"{shown(size)}{unit} ({shown(low)} to {shown(high)})"
