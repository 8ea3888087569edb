"""Hazard ratios, and the odds ratios of matched cases, by R's ``survival::coxph``.

Conditional logistic regression is a Cox model with one time, in which each matched set is a
stratum. Both use the complete rows.
"""

from collections.abc import Sequence

import numpy as np

from pcalg_bridge.session import Cohort, cox_fit, cox_refits

from ..inputs import cumulative_hazard
from .comparison import Comparison
from .estimates import Survival
from .sizes import Effect, Effects, rounded, with_ratio, without_size
from .terms import Given, Names

_LEAST_COMPLETE = 0.5  # Of the rows that hold the exposure and the outcome.
_WIDEST = 50  # An error of the logarithm beyond this, in standard units, means no finite estimate.
_TIMES = 40  # At which the curves are stored.


class CoxFits:
    """The `effects` and `values` of a comparison whose only figure is a ratio."""

    def __init__(self, comparison: Comparison) -> None:
        self._x, self._y, self._terms = comparison.x, comparison.y, comparison.regressions
        self._adjusted, (self._complete, self._design) = comparison.adjusted, comparison.design()
        structure, follow_up = comparison.structure.of_rows(self._complete), comparison.follow_up
        if follow_up is None:
            is_case = self._terms.recorded[self._complete, self._y.terms[0]]
            time, self._kind = np.ones(len(is_case)), "odds"
            self._cohort = Cohort(time, is_case, structure.weights, strata=structure.clusters)
        else:
            self._kind, rows = "hazard", comparison.frame.index[self._complete]
            time, event = follow_up.time[rows], follow_up.event[rows]
            self._cohort = Cohort(time, event, structure.weights, structure.clusters)
        # R's robust errors are for many clusters.
        self._degrees = structure.cluster_count - 1 if self._cohort.clusters is not None else np.inf
        self.proportional = np.nan  # After `effects`: the p-value that the ratio is constant.

    def effects(self, *sets: Given, period: tuple[float, float] = (-1, np.inf)) -> Effects:
        """Adjusted for the commonest of `sets`, between the two times of `period`."""
        x, y, terms, cohort = self._x, self._y, self._terms, self._cohort
        if self._complete.sum() < _LEAST_COMPLETE * terms.rows_with(x.name, y.name):
            why = "its ratio needs complete rows, and under half of them are"
            return without_size(x.name, y.name, why)
        at_risk = cohort.time > period[0]
        cohort = cohort._replace(event=cohort.event * (cohort.time <= period[1])).of_rows(at_risk)
        if not cohort.event.any():
            return without_size(x.name, y.name, "no complete row has an event")
        names, rows = max(sets, key=sets.count, default=self._adjusted), []
        model = cox_fit(self._design[at_risk][:, self._held(names)], cohort, len(x.terms))
        self.proportional, self._slopes = model.proportional, np.nan_to_num(model.slopes)
        errors = model.errors * np.sqrt(1 + 1 / self._degrees)
        for k, step in enumerate(terms.deviations[x.terms]):
            row = Effect(x.name, x.levels[k], y.name, y.levels[0], reference_level=x.reference)
            if not 0 < errors[k] < _WIDEST:
                rows.append(row._replace(note=f"too few events differ in {x.name} for a ratio"))
                continue
            row = row._replace(adjusted_for=names, rows=int(at_risk.sum()))
            slope, error = model.slopes[k] / step, errors[k] / step
            rows.append(with_ratio(row, self._kind, slope, error, self._degrees))
        return tuple(rows)

    def values(self, row: Effect, sets: Sequence[Names]) -> list[float]:
        """The ratio of `row`, adjusted for each set."""
        place = self._x.levels.index(row.cause_level)
        held, which = np.unique([self._held(names) for names in sets], axis=0, return_inverse=True)
        slopes = cox_refits(self._design, self._cohort, held, place)[which.ravel()]
        return list(map(rounded, np.exp(slopes / self._terms.deviations[self._x.terms[place]])))

    @property
    def median_event(self) -> float:
        return float(np.median(self._cohort.time[self._cohort.event > 0]))

    def survival(self) -> Survival:
        """After `effects`: the share without an event, had every row had each exposure.

        Each level has a baseline hazard of its own, so the curves show whether they cross. A dose
        is drawn at its quartiles.
        """
        x, cohort, count = self._x, self._cohort, len(self._x.terms)
        weights = np.ones(len(cohort.time)) if cohort.weights is None else cohort.weights
        risks = np.exp(self._design[:, count:] @ self._slopes[count:])
        exposure = self._terms.recorded[self._complete][:, x.terms]
        times = np.linspace(0, cohort.time[cohort.event > 0].max(), _TIMES)

        def curve(rows: np.ndarray | slice, relative: np.ndarray | float = 1) -> tuple[float, ...]:
            time, event = cohort.time[rows], cohort.event[rows]
            seen = times[times <= time.max(initial=-1)]
            hazard = cumulative_hazard(time, event, weights[rows], seen, (risks * relative)[rows])
            shares = np.exp(-np.outer(hazard, risks)) @ weights / weights.sum()
            return tuple(shares.round(4).tolist())

        curves = {}
        if x.reference is None:
            slope = self._slopes[0] / self._terms.deviations[x.terms[0]]
            for dose in np.unique(np.quantile(exposure, [0.25, 0.75], method="nearest")):
                curves[f"{dose:.6g}"] = curve(slice(None), np.exp(slope * (exposure[:, 0] - dose)))
        else:
            curves[x.reference] = curve(~exposure.any(axis=1))
            curves |= {str(level): curve(exposure[:, k] == 1) for k, level in enumerate(x.levels)}
        events = int(cohort.event.sum())
        return Survival(events, rounded(self.proportional), tuple(map(rounded, times)), curves)

    def _held(self, names: Names) -> np.ndarray:
        """Which columns of the design a model holds that is adjusted for `names`."""
        every, own = (self._x.terms + self._terms.adjusting(n) for n in (self._adjusted, names))
        return np.isin(every, own)


def fits_for(comparison: Comparison) -> Comparison | CoxFits:
    """The kind of model that the outcome needs."""
    return CoxFits(comparison) if comparison.needs_a_ratio else comparison
