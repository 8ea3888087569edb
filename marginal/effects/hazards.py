"""Hazard ratios, and the odds ratios of matched cases, by R's ``survival::coxph``.

Conditional logistic regression is a Cox model with one time, in which each matched set is a
stratum. Both use the complete rows.
"""

from collections.abc import Sequence

import numpy as np

from pcalg_bridge.session import Cohort, cox_fit, cox_refits

from ..inputs import Measured, cumulative_hazard
from .comparison import Comparison, Fits, Names
from .estimates import Survival
from .regression import Regressions
from .sizes import Effect, rounded, with_ratio, without_size

_LEAST_COMPLETE = 0.5  # Of the rows that hold the exposure and the outcome.
_WIDEST = 50  # An error of the logarithm beyond this, in standard units, means no finite estimate.
_LEAST_SETS, _ALIKE = 10, 0.95
_TIMES = 40  # At which the curves are stored.


class CoxFits:
    """As `Fits`, for an outcome whose only figure is a ratio."""

    def __init__(self, comparison: Comparison, fits: Fits) -> None:
        self._comparison, self.linear, self._terms = comparison, fits, fits.regressions.terms
        self._complete, self._design = fits.design(comparison.adjusted)
        self._columns = self._terms.of([fits.x, *fits.given(comparison.adjusted)])
        self._own = self._terms.variables[fits.x].terms
        structure, follow_up = comparison.structure.of_rows(self._complete), comparison.follow_up
        if follow_up is None:
            self._kind = "odds"
            is_case = self._terms.recorded[self._complete, self._terms.variables[fits.y].terms[0]]
            self._cohort = Cohort(
                np.ones(len(is_case)), is_case, structure.weights, strata=structure.clusters
            )
        else:
            self._kind, rows = "hazard", comparison.frame.index[self._complete]
            time, event = follow_up.time[rows], follow_up.event[rows]
            self._cohort = Cohort(time, event, structure.weights, structure.clusters)
        self._clusters = structure.cluster_count if follow_up else 0
        self.proportional = np.nan  # After `effects`: the p-value that the ratio is constant.

    def effects(
        self, *sets: Names, period: tuple[float, float] = (-1, np.inf)
    ) -> tuple[Effect, ...]:
        """Adjusted for the commonest of `sets`, between the two times of `period`."""
        fits, terms, names = self.linear, self._terms, max(sets, key=sets.count)
        regressions, cohort = fits.regressions, self._cohort
        if self._complete.sum() < _LEAST_COMPLETE * regressions.holding(fits.x, fits.y).sum():
            why = "its ratio needs complete rows, and under half of them are"
            return (without_size(regressions, fits.x, fits.y, why),)
        at_risk = cohort.time > period[0]
        cohort = cohort._replace(event=cohort.event * (cohort.time <= period[1])).of_rows(at_risk)
        if not cohort.event.any():
            return (without_size(regressions, fits.x, fits.y, "no complete row has an event"),)
        model = cox_fit(self._design[at_risk][:, self._held(names)], cohort, len(self._own))
        self.proportional, self._model = model.proportional, model
        # R's robust errors are for many clusters.
        degrees = self._clusters - 1 if self._clusters else np.inf
        errors = model.errors * np.sqrt(1 + 1 / degrees)
        x, y, rows = terms.variables[fits.x], terms.variables[fits.y], []
        for k, term in enumerate(self._own):
            row = Effect(x.name, terms.levels[term], y.name, terms.levels[y.terms[0]])
            row = row._replace(reference_level=x.reference)
            if not 0 < errors[k] < _WIDEST:
                rows.append(row._replace(note=f"too few events differ in {x.name} for a ratio"))
                continue
            row = row._replace(adjusted_for=tuple(sorted(names)), rows=int(at_risk.sum()))
            step = terms.deviations[term]
            rows.append(
                with_ratio(row, self._kind, model.slopes[k] / step, errors[k] / step, degrees)
            )
        return tuple(rows)

    def values(self, row: Effect, sets: Sequence[Names]) -> list[float]:
        """The ratio of `row`, adjusted for each set."""
        if not sets:
            return []
        place = [self._terms.levels[term] for term in self._own].index(row.cause_level)
        held, which = np.unique([self._held(names) for names in sets], axis=0, return_inverse=True)
        slopes = cox_refits(self._design, self._cohort, held, place)[which.ravel()]
        return list(map(rounded, np.exp(slopes / self._terms.deviations[self._own[place]])))

    @property
    def median_event(self) -> float:
        return float(np.median(self._cohort.time[self._cohort.event > 0]))

    def survival(self) -> Survival:
        """After `effects`: the share without an event, had every row had each exposure.

        Each level has a baseline hazard of its own, so the curves show whether they cross. A dose
        is drawn at its quartiles.
        """
        cohort, slopes, count = self._cohort, np.nan_to_num(self._model.slopes), len(self._own)
        weights = np.ones(len(cohort.time)) if cohort.weights is None else cohort.weights
        risks = np.exp(self._design[:, count:] @ slopes[count:])
        x = self._terms.variables[self.linear.x]
        exposure = self._terms.recorded[self._complete][:, self._own]
        times = np.linspace(0, cohort.time[cohort.event > 0].max(), _TIMES)

        def curve(rows: np.ndarray, relative: np.ndarray | float = 1) -> tuple[float, ...]:
            own = cohort.of_rows(rows)
            seen = times[times <= own.time.max(initial=-1)]
            hazard = cumulative_hazard(
                own.time, own.event, weights[rows], seen, (risks * relative)[rows]
            )
            shares = np.exp(-np.outer(hazard, risks)) @ weights / weights.sum()
            return tuple(shares.round(4).tolist())

        if x.reference is None:
            doses = np.unique(np.quantile(exposure, [0.25, 0.75], method="nearest"))
            slope, every = (
                slopes[0] / self._terms.deviations[self._own[0]],
                np.ones(len(risks), bool),
            )
            curves = {
                f"{dose:.6g}": curve(every, np.exp(slope * (exposure[:, 0] - dose)))
                for dose in doses
            }
        else:
            curves = {x.reference: curve(~exposure.any(axis=1))}
            for k, term in enumerate(self._own):
                curves[str(self._terms.levels[term])] = curve(exposure[:, k] == 1)
        return Survival(
            events=int(cohort.event.sum()),
            proportional=rounded(self.proportional),
            times=tuple(map(rounded, times)),
            curves=curves,
        )

    def _held(self, names: Names) -> np.ndarray:
        return np.isin(self._columns, self._terms.of([self.linear.x, *self.linear.given(names)]))


def needs_a_ratio(rows: Measured, regressions: Regressions, outcome: int) -> bool:
    return rows.is_a_time(regressions.variables[outcome].name) or is_matched(regressions, outcome)


def is_matched(regressions: Regressions, outcome: int) -> bool:
    """Whether nearly every cluster has the same number of cases, as only sampling gives."""
    structure, variable = regressions.structure, regressions.variables[outcome]
    if variable.reference is None or len(variable.terms) != 1 or structure.takes_out:
        return False
    is_case = regressions.terms.recorded[:, variable.terms[0]]
    if structure.cluster_count < _LEAST_SETS or structure.steps is not None:
        return False
    cases = structure.cluster_sums(np.nan_to_num(is_case)).astype(int)
    usual = np.bincount(cases).argmax()
    has_controls = structure.cluster_sums(1.0 * (is_case == 0)) > 0
    return bool(usual > 0 and ((cases == usual) & has_controls).mean() >= _ALIKE)
