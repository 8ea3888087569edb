"""Notes on categories whose spelling leaves doubt about what their levels are."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

import pandas as pd

from pcalg_bridge.common import quoted

from ..notes import Note, one_line

_MOST_LEVELS = 100


def level_notes(
    name: str, spelled: pd.Series, read: pd.Series, missing: Collection[str]
) -> list[str]:
    """Compares a column as the file spells it with the same column as it was read."""
    first = ~spelled.duplicated()  # Cells that are spelled alike were read alike.
    cells, read = spelled[first].fillna("").str.strip(), read[first]
    levels = sorted(set(cells[read.notna()]))
    if len(levels) > _MOST_LEVELS:
        return []
    notes: list[str] = []
    markers = sorted(set(cells) & set(missing))
    doubtful = [marker for marker in markers if marker and _could_be_level(marker, levels)]
    if doubtful:
        long = (
            f"Took {quoted(doubtful)} in {name!r} as missing, though it looks like a level. "
            "If it is one, pass --missing '', and name other columns' markers as NAME=VALUE."
        )
        short = one_line("A level of {} may have been taken for a missing cell.", [name])
        notes.append(Note("misread cells", long, short, [name]))
    values = dict(zip(cells, read, strict=True))
    merged = _alike((level, values[level]) for level in levels)
    apart = _alike((level, _loosely(level)) for level in levels)
    if merged:
        notes.append(f"Took {quoted(merged)} in {name!r} as one level.")
    elif apart:
        long = f"Took {quoted(apart)} in {name!r} as different levels."
        short = one_line(
            "Levels of {} differ only in spelling: if they are one, edit them.", [name]
        )
        notes.append(Note("misread cells", long, short, [name]))
    return notes


def _could_be_level(marker: str, levels: list[str]) -> bool:
    """As NA is among EU and AS, * among ** and ***, and N/A among yes and no."""
    if marker == "NA":
        return any(len(level) in (2, 3) and level.isalpha() and level.isupper() for level in levels)
    if marker.casefold() in ("n/a", "null"):
        return any(level[:1].isalpha() for level in levels)
    return len(marker) == 1 and any(set(level) == {marker} for level in levels)


def _loosely(level: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", level).casefold().split()).removesuffix(".")


def _alike(keyed: Iterable[tuple[str, object]]) -> list[str]:
    """The first group of levels that share a key."""
    groups = defaultdict(list)
    for level, key in keyed:
        groups[key].append(level)
    return next((group for group in groups.values() if len(group) > 1), [])
