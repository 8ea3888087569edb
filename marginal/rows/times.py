"""From a column of times, as numbers, dates or numbered labels, to whole steps.

One step is the commonest distance between a cluster's successive times. Distances within a tenth of
a step count as equal, so months of 28 and of 31 days are both one step.
"""

import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from pcalg_bridge import InputError

from .readings import Reading, readings

_TOLERANCE = 0.11  # Of a step. February is 0.097 short of 31 days.
_LEAST_SINGLE_STEPS, _MOST_UNEVEN = 1 / 3, 1 / 5  # Shares of the distances.
_DAY = 86_400
# In seconds, and how far a whole number of each may be off: months and years differ in length.
_UNITS = {
    "year": (365.25 * _DAY, 0.003),
    "month": (30.44 * _DAY, 0.04),
    "week": (7 * _DAY, 0.005),
    "day": (_DAY, 0.005),
    "hour": (3600, 0.005),
    "minute": (60, 0.005),
}


class Steps(NamedTuple):
    """Of rows that are sorted by cluster and then by time. The flags are of each row."""

    order: np.ndarray  # The sorted rows, by their places in the table.
    steps: np.ndarray
    repeated: np.ndarray  # It has the time of the row before.
    uneven: np.ndarray  # It is no whole number of steps after the row before.
    leaps: np.ndarray  # How many steps it is after the row before; 0 for a cluster's first row.
    length: float  # Of a step.
    span: str = ""  # In words: the first and last time, and that length. Empty without times.

    @property
    def is_regular(self) -> bool:
        """Whether the times are spaced evenly enough for a step to mean something."""
        distances = max(np.count_nonzero(self.leaps), 1)
        single = (self.leaps == 1).sum() / distances
        return single >= _LEAST_SINGLE_STEPS and self.uneven.sum() / distances <= _MOST_UNEVEN


def steps_of(times: pd.Series, clusters: np.ndarray) -> Steps:
    """`times` has no gap. Where it can be read in two ways, as 01/02/2020 can, the evener holds."""
    found = [(_in_steps(each.values, clusters), each) for each in readings(times)]
    singles = [(steps.leaps == 1).sum() for steps, _ in found]
    (steps, reading), *rivals = itertools.compress(found, np.equal(singles, max(singles)))
    for rival, other in rivals:
        if not np.array_equal(rival.order, steps.order):
            raise InputError(
                f"the times in {times.name!r} can be read in two orders: "
                f"{_span(times, reading, steps.length)}, or {_span(times, other, rival.length)}",
                "Write them as dates like 2021-03-31.",
            )
    return steps._replace(span=_span(times, reading, steps.length))


def steps_of_index(index: pd.Index, clusters: np.ndarray) -> Steps:
    """Without a column of times. Dates in the index are the times.

    Otherwise the rows are in order, and a number that the index skips is a row that was left out.
    """
    labels = pd.Series(index.get_level_values(-1))
    distances = pd.Series(1, labels.index)
    if types.is_integer_dtype(labels) and (np.diff(np.sort(labels)) != 1).any():
        distances = labels.astype(float).groupby(clusters).diff()
        if distances.median() < 0:  # The rows were reversed.
            distances = -distances
    is_shuffled = (distances < 0).mean() > _MOST_UNEVEN  # A few falls are where tables were joined.
    times = distances.where(distances > 0, 1).groupby(clusters).cumsum()
    is_dated = labels.dtype.kind in "mM" or isinstance(labels.dtype, pd.PeriodDtype)
    steps = steps_of(labels if is_dated else times, clusters)
    if is_shuffled or steps.repeated.any() or (steps.leaps.any() and not steps.is_regular):
        raise InputError(
            "rows were left out or moved, so the row before is not always the time before",
            "Name the column of times with --time, or keep the rows that have gaps. If each row "
            "of a DataFrame does follow the one before, call reset_index(drop=True) on it.",
        )
    return steps if is_dated else steps._replace(span="")


def _in_steps(times: np.ndarray, clusters: np.ndarray) -> Steps:
    order = np.lexsort((times, clusters))
    times, is_first = times[order], np.diff(clusters[order], prepend=-1) > 0
    distances = np.where(is_first, 0, np.diff(times, prepend=times[0]))
    repeated = ~is_first & (distances == 0)
    step = _commonest(distances[distances > 0])
    leaps = np.round(distances / step)
    uneven = (distances > 0) & ((np.abs(distances / step - leaps) > _TOLERANCE) | (leaps == 0))
    leaps = np.where(uneven, np.maximum(leaps, 2), leaps).astype(np.int64)  # So no lag crosses it.

    first = np.flatnonzero(is_first)[is_first.cumsum() - 1]  # Of each row's cluster.
    since_first = leaps.cumsum() - leaps.cumsum()[first]
    steps = np.round((times[first] - times.min()) / step).astype(np.int64) + since_first
    return Steps(order, steps, repeated, uneven, leaps, step)


def _commonest(distances: np.ndarray) -> float:
    if len(distances) == 0:
        return 1.0
    candidates = np.quantile(distances, np.linspace(0, 1, 11), method="lower")
    alike = (distances[np.abs(distances / each - 1) <= _TOLERANCE] for each in candidates)
    return float(max(alike, key=len).mean())


def _span(times: pd.Series, reading: Reading, step: float) -> str:
    """Dates are given as they were understood, and other times as they are written."""
    places = [reading.values.argmin(), reading.values.argmax()]
    ends = [str(time) for time in times.iloc[places]]
    if reading.kind == "dates":
        dates = pd.to_datetime(reading.values[places].round(), unit="s")
        ends = [str(date).removesuffix(" 00:00:00") for date in dates]
    length = f"{step:.4g}" if reading.kind == "numbers" else _duration(step)
    return f"from {ends[0]} to {ends[1]}, in steps of {length}"


def _duration(seconds: float) -> str:
    for unit, (length, slack) in _UNITS.items():
        count = round(seconds / length)
        if count and abs(seconds / length - count) <= slack:
            return f"{count} {unit}" + "s" * (count > 1)
    return f"{seconds / _DAY:.4g} days" if seconds > _DAY else f"{seconds:.4g} s"
