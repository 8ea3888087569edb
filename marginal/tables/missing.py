"""What marks a missing cell: the markers that a user names, and codes that look like one.

An entry of ``--missing`` is a marker for every column, or NAME=VALUE for one column. Only the first
kind replaces the usual markers, so all of our own advice uses the second.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.common import distinct, listing, with_nearest
from pcalg_bridge.graphs import matching
from pcalg_bridge.independence import is_category

from ..notes import Note, as_flags, one_line

MISSING = ("NA", "N/A", "n/a", "NaN", "nan", "#N/A", "NULL", "null", "?", "*")
_FOR_ONE_COLUMN = re.compile(r"[^=]*[\w*].*=.+", re.S)  # Not a marker such as <=5.
_LONG_CODE = r"9+[5-9]|([6-9])\1+|9+\.9+"  # As 99, 997, 88 and 99.9.
_CODE = re.compile(rf"-[1-9]|[7-9]|-?(?:{_LONG_CODE})")
_USUAL_CODE = re.compile(r"-.*|9+8?|9+\.9+")  # Those that a heap is enough to give away.
_HEAP, _MOST_CODES = 3, 5
_MANY_VALUES = 10
_LONGEST_FLAGS = 36

Without = Callable[[pd.Series, list[str]], pd.Series]


def split_entries(missing: Any) -> tuple[tuple[str, ...] | None, tuple[str, ...]]:
    """The markers for every column, or None for the usual ones; and the NAME=VALUE entries."""
    if missing is None:
        return None, ()
    if isinstance(missing, Mapping):
        missing = [
            f"{name}={v}" for name, values in missing.items() for v in distinct(name, values)
        ]
    entries = tuple(map(str, distinct("missing", missing)))
    own = tuple(entry for entry in entries if _FOR_ONE_COLUMN.fullmatch(entry))
    return tuple(entry for entry in entries if entry not in own) or None, own


def name_and_value(entry: str, names: Collection[str]) -> tuple[str, str]:
    """Of NAME=VALUE. A column's name may itself hold an equals sign."""
    exact = [name for name in names if name and entry.startswith(f"{name}=")]
    name = max(exact, key=len, default=entry.partition("=")[0])
    return name, entry.removeprefix(f"{name}=")


def mark_gaps(
    frame: pd.DataFrame, entries: Iterable[str], without: Without, taken: Collection[str] = ()
) -> list[Note]:
    """Put gaps into `frame` for NAME=VALUE `entries`, whose names may be patterns.

    `without` gives a column with gaps for some markers. The note is on the entries that marked
    nothing, but for markers that were `taken` beforehand.
    """
    names, unmatched = list(frame.columns), {}
    markers = defaultdict(list)
    for entry in entries:
        word, marker = name_and_value(entry, names)
        marker, columns = marker.strip(), matching(word, names)
        if not columns:
            raise InputError(f"--missing {entry} names no column: {with_nearest([word], names)}")
        cells = {k: frame.iloc[:, k] for k, name in enumerate(names) if name in columns}
        for k in cells:
            markers[k].append(marker)
        is_found = any(without(each, [marker]).count() < each.count() for each in cells.values())
        if not is_found and marker not in taken:
            unmatched[entry] = columns
    for k, own in markers.items():
        frame.isetitem(k, without(frame.iloc[:, k], own))
    if not unmatched:
        return []
    long = (
        f"No cell matches --missing {listing(unmatched)}. If the code is spelled another way in "
        "the file, it is still read as data, and can make false edges."
    )
    short = one_line("No cell matches --missing {}: check its spelling.", unmatched)
    about = dict.fromkeys(name for columns in unmatched.values() for name in columns)
    return [Note("unmatched marker", long, short, about)]


def codes_flags_note(long: str, short: str, entries: list[tuple[str, str]]) -> Note:
    """Its groups are the `entries`: each a column, and a value that may mark a gap in it."""
    columns = list(dict.fromkeys(name for name, _ in entries))
    flags = as_flags({"missing": [f"{name}={value}" for name, value in entries]})
    shown = flags if len(flags) <= _LONGEST_FLAGS else ""  # Many fit only in the long form.
    return Note(
        "missing codes", f"{long} {flags}", one_line(short, columns, shown), columns, entries, shown
    )


def likely_codes(column: pd.Series) -> list[float]:
    """The values that look like codes for a missing answer."""
    is_coded = isinstance(column.dtype, pd.CategoricalDtype)
    if is_category(column.cat.categories.dtype if is_coded else column.dtype):
        return []
    cells = column.array.to_numpy(float, na_value=np.nan)
    cells = cells[~np.isnan(cells)]
    ends = [cells.min(), cells.max()] if len(cells) else []
    if not (ends[:1] == [0] or any(_is_code(as_typed(end)) for end in ends)):
        return []
    values, counts = np.unique(cells, return_counts=True)
    for end in (slice(_MOST_CODES), slice(-_MOST_CODES, None)):
        values[end] = [as_typed(value) for value in values[end]]
    values, places = np.unique(values, return_inverse=True)
    return _codes(values, np.bincount(places, counts).astype(int))


def as_typed(value: float) -> float:
    """Single precision, which is Stata's default, stores 99.9 as 99.9000015."""
    return value if value % 1 == 0 else float(str(np.float32(value)))


def _codes(values: np.ndarray, counts: np.ndarray) -> list[float]:
    if np.array_equal(values, -values[::-1]):  # A scale such as -2, -1, 1, 2.
        return []
    first, last = 0, len(values)  # The values that are no codes.
    for _ in range(2):  # Codes at one end can hide those at the other.
        if values[first] < 0:
            first += _outer_codes(values[first:last], counts[first:last])
        if values[last - 1] > 0:
            last -= _outer_codes(values[first:last][::-1], counts[first:last][::-1])
    if values[first] == 0 and _zeros_stand_apart(values[first:last], counts[first:last]):
        first += 1
    return [*values[:first], *values[last:]]


def _is_code(value: float) -> bool:
    return bool(_CODE.fullmatch(f"{value:.15g}"))


def _outer_codes(values: np.ndarray, counts: np.ndarray) -> int:
    """How many of the distinct `values`, which run inwards from one end, are codes.

    They must look like codes, and a gap must part them from the rest: one wider than all the rest,
    or, before a heap of a usual code, twice the step between its neighbours. So a survival time of
    999 among other long ones is none.
    """
    candidates = 0
    for value in values[:-2]:
        if not _is_code(value) or np.sign(value) != np.sign(values[0]):
            break
        candidates += 1
    for size in range(candidates, 0, -1):
        rest, gap = values[size:], abs(values[size] - values[size - 1])
        step = np.median(np.abs(np.diff(rest[:6])))
        if values[size - 1] < 0 <= rest[0] and len(rest) > _MANY_VALUES:
            step = min(step, 1)  # As -9 below incomes.
        is_usual = _USUAL_CODE.fullmatch(f"{values[0]:.15g}")
        if is_usual and counts[:size].sum() >= _HEAP and gap >= 2 * step:
            return size
        if abs(values[0]) >= 9 and gap > max(np.ptp(rest), 2 * step):
            return size
    return 0


def _zeros_stand_apart(values: np.ndarray, counts: np.ndarray) -> bool:
    """As a blood pressure of 0 does, and an amount that is often nothing does not."""
    if len(values) <= _MANY_VALUES or not _HEAP <= counts[0] < counts.sum() / 2:
        return False
    low, median, high = np.percentile(np.repeat(values[1:], counts[1:]), [25, 50, 75])
    step = np.median(np.diff(values[1:7]))
    return bool(median > 2 * (high - low) and values[1] >= 3 * step)
