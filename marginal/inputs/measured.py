"""The analysed rows as sizes take them: each category with its reference level first."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.common import distinct, quoted, with_nearest
from pcalg_bridge.graphs import matching
from pcalg_bridge.independence import RowStructure, is_category

from ..rows import Arranged
from ..tables import name_and_value
from .stated import Stated

_MOST_LEVELS = 10  # Of a number that is given a reference level.


class FollowUp(NamedTuple):
    """For each analysed row, its time and whether it ended in an event; NaN for a gap."""

    outcome: str
    time: np.ndarray
    event: np.ndarray


class Measured(NamedTuple):
    """The index of `frame` counts from 0."""

    frame: pd.DataFrame
    structure: RowStructure
    follow_up: FollowUp | None = None
    as_is: Collection[str] = ()

    def is_a_time(self, name: str) -> bool:
        """Whether the variable stands for a time to an event."""
        return self.follow_up is not None and self.follow_up.outcome == name


def measured(
    rows: Arranged,
    follow_up: FollowUp | None,
    stated: Stated,
    code_order: Mapping[str, Sequence[str]],
) -> Measured:
    """A category that still has the order of a labelled file's codes becomes text.

    Nobody chose that order for a comparison, and the same table as CSV does not have it.
    """
    frame, changed = rows.frame.reset_index(drop=True), {}
    for name, column in frame.select_dtypes("category").items():
        if [str(level) for level in column.cat.categories] in map(list, code_order.values()):
            changed[name] = column.astype(object)
    for name, level in _references(stated, frame.columns).items():
        first = level_named(frame[name], level, "--reference")
        for copy in (name, *rows.structure.earlier.get(name, ())):
            changed[copy] = as_levels(frame[copy], first)
    return Measured(frame.assign(**changed), rows.structure, follow_up, stated.as_is or ())


def as_levels(column: pd.Series, first: str | None = None) -> pd.Series:
    """The column as an ordered category, whose first level is the reference."""
    values = sorted(column.dropna().unique(), key=str if is_category(column.dtype) else float)
    texts = {value: level_text(value) for value in values}
    levels = sorted(dict.fromkeys(texts.values()), key=lambda level: level != first)
    return column.astype(object).map(texts).astype(pd.CategoricalDtype(levels, ordered=True))


def check_references(frame: pd.DataFrame, stated: Stated) -> None:
    for name, level in _references(stated, frame.columns).items():
        if name not in frame:
            raise InputError(
                f"--reference names no variable: {with_nearest([name], frame.columns)}"
            )
        if not is_category(frame[name].dtype) and frame[name].nunique() > _MOST_LEVELS:
            raise InputError(
                f"--reference is for a column of levels, and {name!r} is a measurement"
            )
        level_named(frame[name], level, "--reference")


def as_is_columns(frame: pd.DataFrame, stated: Stated) -> tuple[str, ...]:
    """Each may be given by a pattern."""
    words = map(str, distinct("as_is", stated.as_is) if stated.as_is else ())
    found = {word: matching(word, list(frame.columns)) for word in words}
    unknown = [word for word, names in found.items() if not names]
    if unknown:
        raise InputError(f"--as-is names no column: {with_nearest(unknown, frame.columns)}")
    return tuple(name for names in found.values() for name in names)


def name_and_level(entry: str, columns: Collection[str]) -> tuple[str, str | None]:
    """Of NAME or NAME=LEVEL."""
    return (entry, None) if entry in columns or "=" not in entry else name_and_value(entry, columns)


def level_named(column: pd.Series, level: Any, flag: str) -> str:
    """The level of `column` that the user means, whatever its case."""
    levels = sorted({level_text(each) for each in column.dropna().unique()})
    wanted = level_text(level).strip()
    found = [each for each in levels if each.casefold() == wanted.casefold()]
    if not found:
        raise InputError(f"{flag}: {column.name!r} has no level {wanted!r}, only {quoted(levels)}")
    return wanted if wanted in found else found[0]


def level_text(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float | np.floating) else str(value)


def _references(stated: Stated, columns: Collection[str]) -> dict[str, Any]:
    """The command line gives them as NAME=LEVEL."""
    if isinstance(stated.reference, Mapping):
        return {str(name): level for name, level in stated.reference.items()}
    entries = map(str, distinct("reference", stated.reference) if stated.reference else ())
    found = dict(name_and_level(entry, columns) for entry in entries)
    if None in found.values():
        raise InputError("--reference takes a column and its level, as NAME=LEVEL")
    return found
