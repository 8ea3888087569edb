"""Columns that measure nothing: the ID of a group, such as a school, or of a case."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from pcalg_bridge.errors import as_flags, listing, quoted
from pcalg_bridge.independence import INDEPENDENT, RowStructure, is_category
from pcalg_bridge.notes import Note, one_line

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


def groups_note(
    frame: pd.DataFrame, keep: Collection[str] = (), structure: RowStructure = INDEPENDENT
) -> list[Note]:
    counts = {str(n): _count_groups(str(n), c) for n, c in frame.items() if n not in keep}
    # Coarser groups first, since a cluster must hold all rows that depend on each other.
    names = sorted((name for name in counts if counts[name]), key=counts.__getitem__)
    if structure.clusters is not None:  # A column that describes the clusters is in blocks too.
        names = [name for name in names if _NAME.fullmatch(name)]
    if not names:
        return []
    found = listing((f"{name!r} ({counts[name]:,} groups)" for name in names), 4)
    lead = f"Like the ID of a group of rows: {found}. An ID is no measurement"
    if structure.clusters is not None:
        flags = as_flags({"drop": names})
        long = (
            f"{lead}. If its groups hold whole clusters, make it the cluster. Or else add: {flags}"
        )
        short = one_line("{} looks like an ID, not a measurement.", names, flags)
        return [Note("case number", long, short, names, flags=flags)]
    remedy = {"cluster": names[0], "time": _time_of(frame, names[0], keep), "drop": names[1:]}
    flags = as_flags({flag: value for flag, value in remedy.items() if value})
    long = (
        f"{lead}, and the rows of a group are not independent, so edges can be false and still "
        f"stable. To allow for that, add: {flags}"
    )
    short = one_line("Rows are grouped by {}, so links can be false.", names[:1], flags)
    return [Note("group id", long, short, names, flags=flags)]


def _time_of(frame: pd.DataFrame, group: str, keep: Collection[str]) -> str | None:
    """A column of evenly spaced times, at each of which a group has one row at most."""
    for name, column in frame.items():
        if name in keep or is_category(column.dtype) or not is_time_name(str(name)):
            continue
        steps = np.diff(np.unique(column.dropna().to_numpy(float)))
        is_shared = len(frame) >= _FEWEST_NAMED * (len(steps) + 1)  # By many groups, unlike ages.
        is_even = len(steps) > 1 and np.allclose(steps, steps[0])
        if is_shared and is_even and not frame.duplicated([group, name]).any():
            return str(name)
    return None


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


def case_numbers_note(frame: pd.DataFrame, keep: Collection[str] = ()) -> list[Note]:
    names = [
        str(n) for n, column in frame.items() if n not in keep and _numbers_cases(str(n), column)
    ]
    names = [name for name in names if not is_time_name(name)]
    if not names:
        return []
    flags = as_flags({"drop": names})
    long = (
        f"Like a case number, since no two rows share a value: {quoted(names)}. It measures "
        f"nothing, so a claim on it shows at most the order in which cases came. Add: {flags}"
    )
    short = one_line("{} looks like a case number, not a measurement.", names, flags)
    return [Note("case number", long, short, names, flags=flags)]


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
