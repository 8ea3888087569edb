"""What marks a missing cell: the markers that a user names, and codes that look like one.

An entry of ``--missing`` is a marker for every column, or NAME=VALUE for one column. Only the first
kind replaces the usual markers, so all of our own advice uses the second.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from pcalg_bridge import InputError
from pcalg_bridge.common import distinct, listing, with_nearest
from pcalg_bridge.graphs import matching

from ..notes import Note, as_flags, if_short, one_line

MISSING = ("NA", "N/A", "n/a", "NaN", "nan", "#N/A", "NULL", "null", "?", "*")
_FOR_ONE_COLUMN = re.compile(r"[^=]*[\w*].*=.+", re.S)  # Not a marker such as <=5.
_LONG_CODE = r"9+[5-9]|([6-9])\1+|9+\.9+"  # As 99, 997, 88 and 99.9.
_CODE = re.compile(rf"-[1-9]|[7-9]|-?(?:{_LONG_CODE})")
_USUAL_CODE = re.compile(r"-.*|9+8?|9+\.9+")  # Those that a heap is enough to give away.
_HEAP, _MOST_CODES = 3, 5
_MANY_VALUES = 10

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


class Markers:
    """The NAME=VALUE entries of one table. A name may hold an equals sign, or be a pattern."""

    def __init__(self, entries: Iterable[str], names: Sequence[str]) -> None:
        self._by_column: dict[str, dict[str, str]] = defaultdict(dict)
        self._unmatched = dict.fromkeys(entries)
        for entry in self._unmatched:
            exact = [name for name in names if name and entry.startswith(f"{name}=")]
            word = max(exact, key=len) if exact else entry.partition("=")[0]
            columns = matching(word, names)
            if not columns:
                nearest = with_nearest([word], names)
                raise InputError(f"--missing {entry} names no column: {nearest}")
            for column in columns:
                self._by_column[column][entry] = entry.removeprefix(f"{word}=").strip()

    def applied(self, name: str, column: pd.Series, without: Without) -> pd.Series:
        """The column with gaps for its own markers. `without` puts those of a list into one."""
        markers = self._by_column.get(name)
        if not markers:
            return column
        marked = without(column, list(markers.values()))
        for entry, marker in markers.items():
            is_open = entry in self._unmatched and marked.count() < column.count()
            if is_open and without(column, [marker]).count() < column.count():
                del self._unmatched[entry]
        return marked

    def notes(self, taken: Collection[str] = ()) -> list[Note]:
        """On the entries that marked nothing, but for markers that were `taken` beforehand."""
        columns = {
            name: [entry for entry in own if entry in self._unmatched and own[entry] not in taken]
            for name, own in self._by_column.items()
        }
        entries = list(dict.fromkeys(entry for own in columns.values() for entry in own))
        if not entries:
            return []
        long = (
            f"No cell matches --missing {listing(entries)}. If the code is spelled another way in "
            "the file, it is still read as data, and can make false edges."
        )
        short = one_line("No cell matches --missing {}: check its spelling.", entries)
        return [Note("unmatched marker", long, short, [name for name in columns if columns[name]])]


def codes_flags_note(long: str, short: str, entries: list[tuple[str, str]]) -> Note:
    """Its groups are the `entries`: each a column, and a value that may mark a gap in it."""
    columns = list(dict.fromkeys(name for name, _ in entries))
    flags = as_flags({"missing": [f"{name}={value}" for name, value in entries]})
    shown = if_short(flags)  # Many of them fit only in the long form.
    return Note(
        "missing codes", f"{long} {flags}", one_line(short, columns, shown), columns, entries, shown
    )


def likely_codes(column: pd.Series) -> list[float]:
    """The values that look like codes for a missing answer."""
    return _codes(_numbers(column))


def _numbers(column: pd.Series) -> np.ndarray:
    """The cells that are not missing, if they are numbers or numbered categories."""
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    kind = column.cat.categories.dtype if is_category else column.dtype
    if not types.is_numeric_dtype(kind) or types.is_bool_dtype(kind):
        return np.empty(0)
    cells = (column.dropna() if column.hasnans else column).to_numpy(float)
    if len(cells) == 0 or not any(_is_code(as_typed(end)) for end in (cells.min(), cells.max())):
        return cells
    values, places = np.unique(cells, return_inverse=True)
    for end in (slice(_MOST_CODES), slice(-_MOST_CODES, None)):
        values[end] = [as_typed(value) for value in values[end]]
    return values[places]


def as_typed(value: float) -> float:
    """Single precision, which is Stata's default, stores 99.9 as 99.9000015."""
    return value if value % 1 == 0 else float(str(np.float32(value)))


def _codes(cells: np.ndarray) -> list[float]:
    if len(cells) == 0 or not (cells.min() == 0 or _is_code(cells.min()) or _is_code(cells.max())):
        return []
    values, counts = np.unique(cells, return_counts=True)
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
