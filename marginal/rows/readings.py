"""Each way in which a column of times can be read as numbers: as they are, as dates, or as labels.

pandas reads each date by itself, and so would take 12/01/2020 for December beside 13/01/2020 for
January. So the fields of all dates are put in ISO's order first, once for each order that fits.
"""

import datetime
import functools
import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge import InputError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = f"(?:{'|'.join(_MONTHS)})[a-z]*"
_YEAR = r"(?:1[7-9]|2[01])\d\d"
_FIELDS = {
    "Y": rf"(?P<year>{_YEAR})",
    "y": r"(?P<year>\d\d)",
    "m": rf"(?P<month>\d\d|(?<!\d)\d(?!\d)|{_MONTH_NAME})",
    "d": r"(?P<day>\d\d|(?<!\d)\d(?!\d))(?:st|nd|rd|th)?",
    "q": r"(?:q(?=\d)|(?=\dq))(?P<quarter>[1-4])q?",
    "w": r"w(?P<week>\d\d?)(?:-?(?P<weekday>[1-7]))?",
}
_SHORT_ORDERS = ("my", "ym", "md", "dm", "")  # A number is never read in these.
_ORDERS = ("Ymd", "dmY", "mdY", "Ym", "mY", "Yq", "qY", "Yw", "wY", "dmy", "mdy", "ymd", "qy", "yq")
_LEAP_YEAR = 2000  # For dates without one.
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = r"(?P<clock>\d\d?(?::\d\d| ?[ap]m).*)"

_LABEL = re.compile(r"(\D*?)([-+]?)( ?)(\d+(?:\.\d+)?)(?:st|nd|rd|th)?(\D*)")
_BACKWARD = {"before", "ago", "prior", "earlier", "back", "lag", "minus", "bc", "bce"}
_FORWARD = {"after", "later", "post", "since", "plus", "ad", "ce"}
_EITHER_WAY = {"pre", "to", "until", "till", "left", "remaining", "countdown"}
_NEUTRAL = {"follow", "up", "followup", "old"}
# These are never below 0.
_COUNTED = {"wave", "visit", "round", "session", "survey", "cycle", "phase", "step"}


class Reading(NamedTuple):
    values: np.ndarray  # Of each row. Those of dates are seconds since 1970.
    kind: str  # "numbers", "dates" or "durations": seconds from no known date.


def readings(times: pd.Series) -> list[Reading]:
    """At least one, the likeliest first. `times` has no gap."""
    if isinstance(times.dtype, pd.PeriodDtype):
        times = times.dt.start_time
    if times.dtype.kind == "m":
        return [Reading(times.dt.total_seconds().to_numpy(), "durations")]
    if times.dtype.kind == "M":
        since = pd.to_datetime(times, utc=True) - pd.Timestamp(0, tz="UTC")
        return [Reading(since.dt.total_seconds().to_numpy(), "dates")]
    codes, distinct = pd.factorize(times)
    texts = [str(each).strip().lower().replace("\u2212", "-") for each in distinct]
    found = [Reading(values[codes], kind) for values, kind in _of_texts(texts)]
    unclear = times[np.isnan(found[0].values)] if found else times.iloc[:0]
    if isinstance(times.dtype, pd.CategoricalDtype) and times.cat.ordered:
        return _in_order([] if len(unclear) else found, times.cat.codes.to_numpy(float))
    if len(unclear):
        raise InputError(
            f"the times in {times.name!r} could run either way, as {str(unclear.iloc[0])!r} could",
            "Write them as numbers that rise with time, such as -2, -1, 0, 1.",
        )
    if not found:
        raise InputError(
            f"the times in {times.name!r} are neither numbers nor dates, such as "
            f"{str(times.iloc[0])!r}",
            "Write them as numbers, or as dates like 2021-03-31.",
        )
    return found


def _in_order(found: list[Reading], places: np.ndarray) -> list[Reading]:
    """An ordered category keeps its order. Labels that follow it give the distances."""
    firsts = np.unique(places, return_index=True)[1]
    backward = [Reading(-each.values, each.kind) for each in found if each.kind == "numbers"]
    rising = [each for each in found + backward if (np.diff(each.values[firsts]) > 0).all()]
    return rising or [Reading(places, "numbers")]


def _of_texts(texts: list[str]) -> list[Reading]:
    numbers = _all_of(float, texts)
    if numbers is None:
        dates = _dates(texts, (*_ORDERS, *_SHORT_ORDERS))
        labels = None if dates else _labels(texts)
        return [Reading(labels, "numbers")] if labels is not None else list(dates.values())
    dates = _dates(_as_spelled(numbers), _ORDERS)
    if {"mY", "dmY", "mdY"} & set(dates):  # As a number, 02.2001 would follow 01.2002.
        return list(dates.values())
    return [Reading(numbers, "numbers"), *dates.values()]


def _all_of(read: Callable[[str], float], texts: list[str]) -> np.ndarray | None:
    with suppress(ValueError, OverflowError):
        values = np.array([read(text) for text in texts])
        if np.isfinite(values).all():
            return values
    return None


def _as_spelled(numbers: np.ndarray) -> list[str]:
    """With the zeros that 01022020 and 10.2010 lose as numbers. Empty if no dates fit."""
    largest = numbers.max()
    if (numbers % 1 == 0).all():
        form = "08.0f" if largest >= 10**6 else "06.0f"
        return [format(number, form) for number in numbers] if largest >= 10**4 else []
    places = 4 if largest < 13 else 2
    is_exact = np.abs(numbers - numbers.round(places)).max() < 1e-9
    return [f"{number:.{places}f}" for number in numbers] if is_exact else []


def _dates(texts: list[str], orders: tuple[str, ...]) -> dict[str, Reading]:
    """By the order of their fields. Times of day alone have an empty one."""
    found = {}
    for order in orders if texts else ():
        day = "[-/., m]*?".join(_FIELDS[field] for field in order)
        pattern = rf"{_WEEKDAY}{day}(?:(?:t|[ ,_]+){_CLOCK})?" if order else _CLOCK
        seconds = _all_of(functools.partial(_seconds, re.compile(pattern)), texts)
        if seconds is not None:
            found[order] = Reading(seconds, "dates" if "y" in order.lower() else "durations")
    return found


def _seconds(pattern: re.Pattern[str], text: str) -> float:
    match = pattern.fullmatch(text)
    if match is None:
        raise ValueError("no date")
    fields = {name: field for name, field in match.groupdict().items() if field}
    clock, month = fields.pop("clock", ""), fields.pop("month", "1")
    numbers = {name: int(field) for name, field in fields.items()}
    year = numbers.get("year", _LEAP_YEAR)
    if year < 100:
        year += 2000 if year < 69 else 1900  # As in POSIX.
    if "week" in numbers:
        day = datetime.date.fromisocalendar(year, numbers["week"], numbers.get("weekday", 1))
    elif "quarter" in numbers:
        day = datetime.date(year, 3 * numbers["quarter"] - 2, 1)
    else:
        place = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
        day = datetime.date(year, place, numbers.get("day", 1))
    return float(pd.Timestamp(f"{day} {clock.upper()}".strip()).timestamp())


def _labels(texts: list[str]) -> np.ndarray | None:
    """Such as "wave 3", "Day -7" and "3 years before", if all have the same other words."""
    matches = [_LABEL.fullmatch("t0" if text == "t" else text) for text in texts]
    units = {_unit(match) for match in matches if match}
    if None in matches or len(units) > 1:
        return None
    has_other_signs = len({match[2] for match in matches if match}) > 1
    signed = (_sign(match, has_other_signs) * float(match[4]) for match in matches if match)
    return np.array(list(signed))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


def _unit(match: re.Match[str]) -> tuple[str, ...]:
    words = _words(f"{match[1]} {match[5]}")
    return tuple(word.removesuffix("s") for word in words if word not in _BACKWARD | _FORWARD)


def _sign(match: re.Match[str], has_other_signs: bool) -> float:
    """NaN for a label that could count up to a time, or on from it."""
    start, sign, space, _, end = match.groups()
    before, after = _words(start), _words(end)
    words = {*before, *after}
    is_backward, is_forward = bool(words & _BACKWARD), bool(words & _FORWARD)
    is_negative, is_doubtful = sign == "-", False
    if is_negative and (start[-1:].isalnum() or space):  # The dash may only join the two.
        is_negative = _COUNTED.isdisjoint(before[-1:])
        is_doubtful = is_negative and not has_other_signs and before != ["t"]
    if is_backward:
        is_doubtful |= is_negative or is_forward or before == ["before"]
    elif not is_forward:  # Beside the unit, a word that is not known may say "before" too.
        others = words - _COUNTED - _NEUTRAL
        is_doubtful |= bool(words & _EITHER_WAY) or (bool(after) and len(others) > 1)
    if is_doubtful:
        return np.nan
    return -1 if is_backward or is_negative else 1
