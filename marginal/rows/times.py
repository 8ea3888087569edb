"""From a column of times, as numbers, dates or numbered labels, to whole steps.

One step is the commonest distance between a cluster's successive times. Distances within a tenth of
a step count as equal, so months of 28 and of 31 days are both one step.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from pcalg_bridge import InputError

_TOLERANCE = 0.11  # Of a step. February is 0.097 short of 31 days.
_LEAST_SINGLE_STEPS, _MOST_UNEVEN = 1 / 3, 1 / 5  # Shares of the distances.
_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"),
    *("%d.%m.%Y", "%d-%m-%Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%d %b %Y", "%b %d, %Y"),
)
_MONTHS = ("%Y-%m", "%Y%m", "%Ym%m", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%b-%y", "%Y %b")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", "T%H:%M:%S", "T%H:%M:%S%z", " %H:%M:%S%z")
_DATE_FORMATS = (*(day + clock for day in _DAYS for clock in _CLOCKS), *_MONTHS, "%H:%M:%S")


class Steps(NamedTuple):
    """Of rows that are sorted by cluster and then by time. The flags are of each row."""

    order: np.ndarray  # The sorted rows, by their places in the table.
    steps: np.ndarray
    repeated: np.ndarray  # It has the time of the row before.
    uneven: np.ndarray  # It is no whole number of steps after the row before.
    leaps: np.ndarray  # How many steps it is after the row before; 0 for a cluster's first row.

    @property
    def is_regular(self) -> bool:
        """Whether the times are spaced evenly enough for a step to mean something."""
        distances = max(np.count_nonzero(self.leaps), 1)
        single = (self.leaps == 1).sum() / distances
        return single >= _LEAST_SINGLE_STEPS and self.uneven.sum() / distances <= _MOST_UNEVEN


def steps_of(times: pd.Series, clusters: np.ndarray) -> Steps:
    """`times` has no gap. Where it can be read in two ways, as 01/02/2020 can, the evener holds."""
    readings = [_in_steps(reading, clusters) for reading in _readings(times)]
    if not readings:
        raise InputError(
            f"the times in {times.name!r} are neither numbers nor dates, such as "
            f"{str(times.iloc[0])!r}",
            "Write them as numbers, or as dates like 2021-03-31.",
        )
    return max(readings, key=lambda reading: (reading.leaps == 1).sum())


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
    return steps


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
    return Steps(order, steps, repeated, uneven, leaps)


def _commonest(distances: np.ndarray) -> float:
    if len(distances) == 0:
        return 1.0
    candidates = np.quantile(distances, np.linspace(0, 1, 11), method="lower")
    alike = (distances[np.abs(distances / each - 1) <= _TOLERANCE] for each in candidates)
    return float(max(alike, key=len).mean())


def _readings(times: pd.Series) -> list[np.ndarray]:
    """Each way to read all of the times as numbers."""
    if isinstance(times.dtype, pd.PeriodDtype):
        times = times.dt.start_time
    if times.dtype.kind in "mM":
        return [(times - times.min()).dt.total_seconds().to_numpy()]
    codes, labels = pd.factorize(times)
    is_whole = types.is_float_dtype(times) and (times % 1 == 0).all()
    texts = pd.Series([str(int(each) if is_whole else each).strip() for each in labels])
    readings = [*_as_numbers(texts), *_as_dates(texts)]
    found = [each.to_numpy(float)[codes] for each in readings if np.isfinite(each).all()]
    if not found and isinstance(times.dtype, pd.CategoricalDtype) and times.cat.ordered:
        return [times.cat.codes.to_numpy(float)]
    return found


def _as_numbers(texts: pd.Series) -> list[pd.Series]:
    """Plain numbers, quarters such as 2020Q1, and labels such as "wave 3"."""
    quarters = texts.str.extract(r"^(\d{4})[- ]?[Qq]([1-4])$").astype(float)
    found = [pd.to_numeric(texts, errors="coerce").astype(float), 4 * quarters[0] + quarters[1]]
    labels = texts.str.extract(r"^(\D*)(\d+)(\D*)$")
    if labels[0].nunique() == labels[2].nunique() == 1:
        found.append(labels[1].astype(float))
    return found


def _as_dates(texts: pd.Series) -> list[pd.Series]:
    if texts.str.len().min() < 6:
        return []
    found = []
    for form in _DATE_FORMATS:
        if pd.notna(pd.to_datetime(texts[0], format=form, errors="coerce", utc=True)):
            dates = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
            found.append((dates - dates.min()).dt.total_seconds())
    return found
