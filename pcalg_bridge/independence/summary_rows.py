"""Finds a row of totals: an outlier that makes every pair of columns look dependent."""

import numpy as np

LAST_ROWS = 3  # Further rows, such as one of means, may follow the totals.


def row_of_totals(numbers: np.ndarray) -> int | None:
    """The place of a row that holds the sums of the others, if there is one."""
    if numbers.shape[1] < 2:
        return None
    with np.errstate(all="ignore"):
        row = _total_of_rows_above(numbers)
        return _total_of_all_others(numbers) if row is None else row


def _total_of_rows_above(numbers: np.ndarray) -> int | None:
    """At the foot of a table, totals in two columns are enough."""
    first = len(numbers) - LAST_ROWS
    sums = np.nansum(numbers[:first], axis=0)
    for row in range(first, len(numbers)):
        columns = np.flatnonzero(np.isclose(numbers[row], sums, rtol=1e-4))
        largest = np.fmax.reduce(np.abs(numbers[:row, columns]))
        if (np.abs(numbers[row, columns]) > largest).sum() >= 2:
            return row
        sums += np.nan_to_num(numbers[row])
    return None


def _total_of_all_others(numbers: np.ndarray) -> int | None:
    """Anywhere else, as after sorting, a row must hold half of the sum of most columns."""
    half = numbers.sum(axis=0) / 2
    if np.isnan(half).any():
        half = np.nansum(numbers, axis=0) / 2
    matches = (numbers > half - 1e-4 * abs(half)) & (numbers < half + 1e-4 * abs(half))
    for row in np.flatnonzero(matches.sum(axis=1) > max(1, len(half) / 2)):
        others = np.fmax.reduce(np.abs(np.delete(numbers, row, axis=0)))
        if (matches[row] & (abs(half) > others)).any() or (matches[row] & (half % 1 != 0)).all():
            return int(row)
    return None
