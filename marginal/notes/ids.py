"""Columns that look like the ID of a group of rows, such as a school, a site or a pair."""

import re

import numpy as np
import pandas as pd
from pandas.api import types

from pcalg_bridge.errors import listing

_KINDS = (
    "school|classroom|teacher|site|cent(?:er|re)|clinic|hospital|ward|inst(?:itution)?|doctor"
    "|pair|twin|couple|dyad|family|household|hh|litter|cluster|psu|village|district|county|team"
    "|firm|interviewer|batch|block|plot|subject|patient|participant|person|respondent"
)
_NAME = re.compile(
    rf"(?i:(?:.*[ _.-])?id|(?:{_KINDS})[ _.-]?(?:id|no|nr|num|number|code)?|id[ _.-].*)"
    r"|.*[a-z]I[Dd]"
)
_FEWEST_NAMED, _FEWEST_UNNAMED = 6, 15  # Fewer groups do well as a category.


def groups_note(frame: pd.DataFrame) -> list[str]:
    counts = {name: _count_groups(str(name), column) for name, column in frame.items()}
    found = [f"{name!r} ({count:,} groups)" for name, count in counts.items() if count]
    if not found:
        return []
    return [
        f"Like the ID of a group of rows: {listing(found, 4)}. An ID is no measurement, and the "
        "rows of a group are not independent, so edges can be false and still stable. Use one row "
        "per group, and --drop the ID."
    ]


def _count_groups(name: str, column: pd.Series) -> int:
    """The number of groups, or 0 if neither the column's name nor its pattern is an ID's."""
    is_number = types.is_numeric_dtype(column) and not types.is_bool_dtype(column)
    if is_number and (column.head(100).dropna() % 1 != 0).any():
        return 0
    groups, labels = pd.factorize(column.dropna())
    sizes = np.bincount(groups)
    if len(sizes) < _FEWEST_NAMED or np.median(sizes) < 2:
        return 0
    # A few classes are more often those of society, or an outcome.
    if _NAME.fullmatch(name) or (name.lower() == "class" and len(sizes) >= _FEWEST_UNNAMED):
        return len(sizes)
    numbered_in_turn = not is_number or labels.max() - labels.min() == len(labels) - 1
    if len(sizes) < _FEWEST_UNNAMED or not numbered_in_turn:
        return 0
    # A measurement has rare values at its ends, and is seldom sorted.
    in_blocks = np.count_nonzero(np.diff(groups)) == len(sizes) - 1
    even = sizes.min() >= max(2, sizes.max() / 5)
    return len(sizes) if sizes.min() == sizes.max() or (in_blocks and even) else 0
