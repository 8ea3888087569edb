"""Cox models, by R's survival package."""

from typing import Any, NamedTuple

import numpy as np

from . import embedded


class Cohort(NamedTuple):
    """Each row's time and event. Errors are robust if there are `weights` or `clusters`."""

    time: np.ndarray
    event: np.ndarray
    weights: np.ndarray | None = None
    clusters: np.ndarray | None = None
    strata: np.ndarray | None = None  # Matched sets.

    def of_rows(self, kept: np.ndarray) -> "Cohort":
        optional = (None if part is None else part[kept] for part in self[2:])
        return Cohort(self.time[kept], self.event[kept], *optional)


class CoxModel(NamedTuple):
    slopes: np.ndarray  # Logarithms of ratios; NaN for a column that repeats others.
    errors: np.ndarray
    proportional: float  # The p-value of ``cox.zph`` for the exposure.


def cox_fit(design: np.ndarray, cohort: Cohort, own: int) -> CoxModel:
    """The first `own` columns of `design` are the exposure's."""
    fit = embedded.call("cox_fit", x=design, own=own, **_for_r(cohort))
    return CoxModel(fit["slopes"], fit["errors"], float(fit["proportional"][0]))


def cox_refits(design: np.ndarray, cohort: Cohort, held: np.ndarray, place: int) -> np.ndarray:
    """The slope of one column of the exposure, given the columns of each row of `held`."""
    return embedded.call("cox_refits", x=design, held=held, place=place + 1, **_for_r(cohort))


def _for_r(cohort: Cohort) -> dict[str, Any]:
    rows = np.arange(len(cohort.time))
    sets = rows if cohort.strata is None else cohort.strata
    is_only_weighted = cohort.clusters is None and cohort.weights is not None
    return {
        "time": cohort.time,
        "event": cohort.event,
        "weights": np.ones(len(rows)) if cohort.weights is None else cohort.weights,
        "groups": np.zeros_like(rows) if cohort.strata is None else cohort.strata,
        "clusters": sets if is_only_weighted else cohort.clusters,
    }
