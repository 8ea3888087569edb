"""Columns that measure nothing: the ID of a group, such as a school, or of a case."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from pcalg_bridge.common import Problem, quoted
from pcalg_bridge.independence import is_category

from ..notes import refusal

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
_ID_NAME = re.compile(r"(?i:^|.*[ _.-])(?i:id)|.*[a-z]I[Dd]")
_TIME_NAME = re.compile(
    r"(?:.*[ _.-])?(?:t|time|date|year|yr|quarter|month|week|day|hour|hr|minute|second|period|wave"
    r"|visit|step|age)s?(?:[ _.-].*)?",
    re.IGNORECASE,
)
FEWEST_GROUPS, _FEWEST_UNNAMED = 6, 15  # Fewer groups do well as a category.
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
    if is_number and not is_whole(column.head(100)):
        return 0
    groups, labels = pd.factorize(column)
    groups = groups[groups >= 0]
    sizes = np.bincount(groups)
    if len(sizes) < FEWEST_GROUPS or np.median(sizes) < 2:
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
    return [name for name, column in frame.items() if _numbers_cases(name, column)]


def _numbers_cases(name: str, column: pd.Series) -> bool:
    """Whole numbers that lie so close that a measurement would repeat some of them."""
    if is_time_name(name) or not is_whole(column):
        return False
    values = np.sort(column.array.dropna().to_numpy(float))
    steps = np.diff(values)
    if len(values) < 10 or not steps.all():
        return False
    # Were cases spaced at random, with this median, a step would be 0 with about this chance.
    chance_of_a_tie = 1 - 0.5 ** (1 / (2 * np.median(steps)))
    return bool(_NAME.fullmatch(name) or len(steps) * chance_of_a_tie >= _TIES_EXPECTED)


def check_no_ids(frame: pd.DataFrame, categorical: Sequence[str], named: Collection[str]) -> None:
    """`named` holds "cluster" and "time" if the user has given them."""
    free = {"cluster", "time"} - set(named)
    problems, numbers = [], []
    for name, column in frame.select_dtypes("number").items():
        cells = column.dropna()
        if name in categorical or not _is_id(str(name), cells):
            continue
        groups = cells.nunique()
        if groups < FEWEST_GROUPS:
            cause = f"{name!r} looks like an ID of {groups} groups, whose numbers measure nothing"
            problems.append(Problem(cause, {"categorical": [name]}, (name,)))
        elif groups < len(cells) and "cluster" in free:
            cause = f"{name!r} looks like an ID, and rows that share an ID are not independent"
            problems.append(Problem(cause, {"cluster": name}, (name,)))
            free.remove("cluster")
        elif "time" in free and is_time_name(str(name)) and _in_even_steps(cells):
            cause = f"{name!r} looks like the time of each row in a series"
            problems.append(Problem(cause, {"time": name}, (name,)))
            free.remove("time")
        else:
            numbers.append(name)
    if numbers:
        cause = f"columns that look like IDs or row numbers: {quoted(numbers)}"
        problems.append(Problem.drop(cause, numbers))
    if problems:
        raise refusal(problems)


def is_time_name(name: str) -> bool:
    return bool(_TIME_NAME.fullmatch(name))


def could_be_index(column: pd.Series) -> bool:
    """Distinct labels, or whole numbers that mostly rise, as after filtering or concatenating."""
    if is_category(column.dtype):
        return bool(column.is_unique)
    return is_whole(column) and bool(column.is_unique or (column.diff() > 0).mean() > 0.9)


def _is_id(name: str, column: pd.Series) -> bool:
    if len(column) < 10 or not is_whole(column):
        return False
    has_no_gap = column.max() - column.min() == len(column) - 1
    numbers_rows = (has_no_gap or _is_in_order(column)) and column.is_unique
    return numbers_rows or bool(_ID_NAME.fullmatch(name))


def _in_even_steps(column: pd.Series) -> bool:
    """Mostly, as years do, and survival times do not."""
    steps = column.sort_values().diff()
    return bool((steps == steps.min()).mean() > 0.8)


def is_whole(column: pd.Series) -> bool:
    """Whether it holds numbers, and no fraction."""
    if is_category(column.dtype):
        return False
    values = column.array.to_numpy(float, na_value=np.nan)
    return not (values > np.floor(values)).any()
