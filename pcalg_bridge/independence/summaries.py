"""Finds rows that summarise the others, such as totals, means and extremes.

Each is an outlier in every column at once, and so makes every pair of columns look dependent.
"""

import re
from collections import Counter

import numpy as np
import pandas as pd

from ..common import Problem, listing
from .columns import as_numbers, is_number

_LABEL = re.compile(
    r"(?:(?:grand|overall|column|sample|valid) )?(?:totals?|sums?|means?|averages?|avg|median|mode"
    r"|s\.?[de]|sem|st(?:d|andard)?\.? ?(?:dev(?:iation)?|err(?:or)?)?|var(?:iance)?|range|iqr"
    r"|min(?:imum)?|max(?:imum)?|n|count|missing|skew(?:ness)?|kurtosis|q[13]|(?:25|50|75)%)"
    r"(?: ?\(.*\))?[.:]?",
    re.IGNORECASE,
)
_LABELLED_ROWS = 100  # How far up from the foot labels are looked for,
_UNLABELLED_ROWS = 8  # and summaries without one.
_COLUMNS_EXAMINED = 6
_CHANCE = 1e-5  # That a row of data agrees so well with the means of those above.


def summary_problems(frame: pd.DataFrame, numbers: np.ndarray | None = None) -> list[Problem]:
    rows = listing(map(str, frame.index[summary_rows(frame, numbers)]))
    cause = f"index {rows} holds the totals or other summaries of the other rows"
    return [Problem(cause)] if rows else []


def summary_rows(frame: pd.DataFrame, numbers: np.ndarray | None = None) -> list[int]:
    """The places of such rows. `numbers` holds the frame's numeric columns, if they are at hand."""
    if numbers is None:
        numbers = as_numbers(frame.loc[:, [is_number(dtype) for dtype in frame.dtypes]])
    with np.errstate(all="ignore"):
        rows = _labelled_block(frame, numbers)
        if rows or numbers.shape[1] < 2:
            return rows
        sums = numbers.sum(axis=0)
        if np.isnan(sums).any():
            sums = np.nansum(numbers, axis=0)
        total = _total_of_rows_above(numbers, sums)
        if total is None:
            total = _total_of_all_others(numbers, sums)
        return sorted({*_unlabelled_block(numbers), *([] if total is None else [total])})


def _labelled_block(frame: pd.DataFrame, numbers: np.ndarray) -> list[int]:
    """The foot of the table, from the first of several labels such as Mean and SD.

    One label alone may be a name or a level, so its row must also hold a statistic.
    """
    start = max(len(frame) - _LABELLED_ROWS, len(frame) // 3)
    texts = [frame.iloc[:, k] for k, dtype in enumerate(frame.dtypes) if not is_number(dtype)]
    if frame.index.dtype == object:
        texts.append(frame.index.to_series())
    for column in texts:
        foot = enumerate(column.iloc[start:], start)
        found = {row: cell for row, cell in foot if _is_label(cell)}
        levels = {cell for cell, count in Counter(found.values()).items() if count > 3}
        if found:
            levels |= set(found.values()) & set(column.iloc[:start])
        rows = [row for row, cell in found.items() if cell not in levels]
        while rows and 2 * len(rows) < len(frame) - rows[0]:  # Mostly data follow this one.
            del rows[0]
        several = len({found[row] for row in rows}) > 1
        if several or (rows and _holds_a_statistic(numbers[rows[0]], numbers[: rows[0]])):
            return list(range(rows[0], len(frame)))
    return []


def _is_label(cell: object) -> bool:
    return isinstance(cell, str) and bool(_LABEL.fullmatch(cell.strip()))


def _unlabelled_block(numbers: np.ndarray) -> list[int]:
    """The last rows, if each holds a statistic of those above, and one their means or spreads."""
    some = numbers[:, np.flatnonzero(np.isfinite(numbers[-1]))[:_COLUMNS_EXAMINED]]
    if some.shape[1] < 2:
        return []
    first = max(len(some) - _UNLABELLED_ROWS, len(some) // 2)
    for start in _starts_with_moments(some, first):
        if all(_holds_a_statistic(row, some[:start]) for row in some[start:]):
            return list(range(start, len(some)))
    return []


def _starts_with_moments(numbers: np.ndarray, first: int) -> list[int]:
    """Each place from `first` on, at or below which a row holds the means or standard deviations
    of the rows above that place, to more digits than chance would."""
    shifted = numbers - numbers[-1]  # So that few digits cancel in the variance.
    present = np.isfinite(shifted)
    shifted[~present] = 0

    def above_each_place(cells: np.ndarray) -> np.ndarray:
        return np.vstack([cells[:first].sum(axis=0), cells[first:-1]]).cumsum(axis=0)[:, None]

    counts, sums, squares = map(above_each_place, (present, shifted, shifted**2))
    means = numbers[-1] + sums / counts
    spreads = np.sqrt((squares - sums**2 / counts) / (counts - 1))
    foot, rounding = numbers[first:], _rounding(numbers[first:])
    # These have an entry for each place and each row of the foot.
    agrees = (abs(foot - means) <= rounding).all(axis=2)
    agrees |= (abs(foot - spreads) <= rounding).all(axis=2)
    unlikely = np.fmin(1, rounding / spreads).prod(axis=2) < _CHANCE
    return (first + np.flatnonzero(np.triu(agrees & unlikely).any(axis=1))).tolist()


def _statistics(numbers: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(numbers).agg(["mean", "std", "sum", "count", "min", "max", "median", "var"])


def _rounding(cells: np.ndarray) -> np.ndarray:
    """Half of each cell's last decimal place."""
    decimals = np.full(cells.shape, 8)
    for places in range(7, -1, -1):
        decimals[cells == cells.round(places)] = places
    return 0.501 * 10.0**-decimals


def _holds_a_statistic(row: np.ndarray, above: np.ndarray) -> bool:
    """Whether its cells, at least two, are all the same statistic of their columns."""
    filled = np.isfinite(row)
    if filled.sum() < 2:
        return False
    errors = np.abs(_statistics(above[:, filled]).to_numpy() - row[filled])
    return bool((errors <= _rounding(row[filled])).all(axis=1).any())


def _total_of_rows_above(numbers: np.ndarray, sums: np.ndarray) -> int | None:
    """Totals in two columns are enough in the last three rows, where means may follow them."""
    foot = numbers[-3:]
    sums_above = sums - np.nancumsum(foot[::-1], axis=0)[::-1]
    matches = abs(foot - sums_above) <= 1e-4 * abs(sums_above)
    for place in np.flatnonzero(matches.sum(axis=1) >= 2):
        row, columns = len(numbers) - 3 + int(place), matches[place]
        largest = np.fmax.reduce(np.abs(numbers[:row, columns]))
        if (np.abs(numbers[row, columns]) > largest).sum() >= 2:
            return row
    return None


def _total_of_all_others(numbers: np.ndarray, sums: np.ndarray) -> int | None:
    """Anywhere else, as after sorting, a row must hold half of the sum of most columns."""
    half = sums / 2
    matches = (numbers > half - 1e-4 * abs(half)) & (numbers < half + 1e-4 * abs(half))
    for row in np.flatnonzero(matches.sum(axis=1) > max(1, len(half) / 2)):
        others = np.fmax.reduce(np.abs(np.delete(numbers, row, axis=0)))
        if (matches[row] & (abs(half) > others)).any() or (matches[row] & (half % 1 != 0)).all():
            return int(row)
    return None
