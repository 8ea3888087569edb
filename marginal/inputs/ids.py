"""Columns that measure nothing: the ID of a group, such as a school, or of a case."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from pcalg_bridge.independence import is_category

from ..tables import is_time_name

_KINDS = (
    "school|classroom|teacher|site|cent(?:er|re)|clinic|hospital|ward|inst(?:itution)?|doctor"
    "|pair|twin|couple|dyad|family|household|hh|litter|cluster|psu|village|district|county|team"
    "|firm|interviewer|batch|block|plot|subject|patient|participant|person|respondent|case|record"
    "|animal|mouse|rat|plant|stratum"
)
_NAME = re.compile(
    rf"(?i:(?:.*[ _.-])?id|(?:{_KINDS})[ _.-]?(?:id|no|nr|num|number|code)?|id[ _.-].*|seqn)"
    r"|.*[a-z]I[Dd]"
)
_FEWEST_NAMED, _FEWEST_UNNAMED = 6, 15  # Fewer groups do well as a category.
_HOURS = 24
_TIES_EXPECTED = 7  # A measurement then has none in one table of a thousand.


def groups_in(frame: pd.DataFrame, keep: Collection[str] = ()) -> dict[str, int]:
    """The columns that look like the ID of a group, with how many groups each has, fewest first."""
    counts = {str(n): _count_groups(str(n), c) for n, c in frame.items() if n not in keep}
    return {name: counts[name] for name in sorted(counts, key=counts.__getitem__) if counts[name]}


def is_named_as_an_id(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def _count_groups(name: str, column: pd.Series) -> int:
    """The number of groups, or 0 if neither the column's name nor its pattern is an ID's."""
    is_number = not is_category(column.dtype)
    if is_number and (column.head(100).dropna() % 1 != 0).any():
        return 0
    groups, labels = pd.factorize(column.dropna())
    sizes = np.bincount(groups)
    if len(sizes) < _FEWEST_NAMED or np.median(sizes) < 2:
        return 0
    # A few classes are more often those of society, or an outcome.
    if _NAME.fullmatch(name) or (name.lower() == "class" and len(sizes) >= _FEWEST_UNNAMED):
        return len(sizes)
    if len(sizes) < _FEWEST_UNNAMED or is_time_name(name):
        return 0
    # A measurement has rare values at its ends, and is seldom sorted.
    in_blocks = np.count_nonzero(np.diff(groups)) == len(sizes) - 1
    if in_blocks and not (is_number and _is_in_order(column.dropna())):
        return len(sizes)
    if is_number and labels.max() - labels.min() != len(labels) - 1:
        return 0
    if in_blocks:
        small, usual = np.percentile(sizes, [10, 90])
        return len(sizes) if small >= max(2, usual / 3) else 0
    is_hour = is_number and len(sizes) == _HOURS and labels.max() <= _HOURS
    return len(sizes) if sizes.min() == sizes.max() and not is_hour else 0


def _is_in_order(column: pd.Series) -> bool:
    return bool(column.is_monotonic_increasing or column.is_monotonic_decreasing)


def case_numbers(frame: pd.DataFrame) -> list[str]:
    names = [str(name) for name, column in frame.items() if _numbers_cases(str(name), column)]
    return [name for name in names if not is_time_name(name)]


def _numbers_cases(name: str, column: pd.Series) -> bool:
    """Whole numbers that lie so close that a measurement would repeat some of them."""
    if is_category(column.dtype) or (column.head(100).dropna() % 1 != 0).any():
        return False
    values = np.sort(column.dropna().to_numpy(float))
    steps = np.diff(values)
    if len(values) < 10 or not steps.all() or (values % 1).any():
        return False
    # Were cases spaced at random, with this median, a step would be 0 with about this chance.
    chance_of_a_tie = 1 - 0.5 ** (1 / (2 * np.median(steps)))
    return bool(_NAME.fullmatch(name) or len(steps) * chance_of_a_tie >= _TIES_EXPECTED)
