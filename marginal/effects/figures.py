"""A size or a ratio as text, to the digits that its interval bears out; or why there is none."""

import math
from typing import NamedTuple

from .sizes import Effect, Effects, without_size


class Reading(NamedTuple):
    """The figure that holds on a `condition`, and the `flags` that say that it does."""

    condition: str
    row: Effect | None
    flags: str = ""


class Objection(NamedTuple):
    """Why there is no figure, and what would give one."""

    reason: str
    readings: tuple[Reading, ...] = ()
    advice: str = ""


def figure(row: Effect, value: float, sign: str = "") -> str:
    """`value` on the scale of `row`, whose share is in points. `sign` is "+" to show one."""
    if row.is_ratio:
        return ratio_figure(row, value)
    scale = 1 if row.effect_level is None else 100
    half_width = scale * ((row.size_high - row.size_low) / 2 or abs(row.size_low) or 1)
    digits = 1 - math.floor(math.log10(half_width))  # Two digits of that.
    if row.effect_level is not None and half_width >= 2:
        digits = 0
    if not -6 <= digits <= 7:
        return f"{scale * value:{sign}.2e}"
    return f"{round(scale * value, digits):{sign}z,.{max(digits, 0)}f}"


def ratio_figure(row: Effect, value: float) -> str:
    half_width = min((row.ratio_high - row.ratio_low) / 2, row.ratio_low) or 1
    return f"{value:,.{min(max(2, -math.floor(math.log10(half_width / 2))), 8)}f}"


def with_unit(row: Effect, shown: str) -> str:
    if row.effect_level is None or row.is_ratio:
        return shown
    return f"{shown} point" if shown.lstrip("+-") == "1" else f"{shown} points"


def ratio_text(row: Effect, interval: str = "") -> str:
    """Such as "hazard ratio 0.69 (0.55 to 0.87)". `interval` stands before the limits."""
    low, high = ratio_figure(row, row.ratio_low), ratio_figure(row, row.ratio_high)
    return f"{row.ratio_of} ratio {ratio_figure(row, row.ratio)} ({interval}{low} to {high})"


def change_text(row: Effect) -> str:
    """Such as "+0.42 (0.37 to 0.47)", with its sign whichever it is."""
    if row.is_ratio:
        return ratio_text(row)
    if not row.has_figure:
        return f"no size, since {row.note}"
    size = with_unit(row, figure(row, row.size, "+"))
    return f"{size} ({figure(row, row.size_low)} to {figure(row, row.size_high)})"


def reading_text(reading: Reading) -> str:
    """Such as "If they are missing: +0.02 (-0.13 to 0.17). Add --missing bmi=999"."""
    condition, row, flags = reading
    if row is None:
        return f"{condition}, add {flags}" if flags else condition
    return f"{condition}: {change_text(row)}" + (f". Add {flags}" if flags else "")


def withheld(cause: str, effect: str, objection: Objection) -> Effects:
    """With all of the objection in one cell of a table."""
    readings = "; ".join(map(reading_text, objection.readings))
    parts = [objection.reason, readings, objection.advice.removesuffix(".")]
    return without_size(cause, effect, ". ".join(filter(None, parts)))
