"""The size of a total effect, with its 95% interval, from one adjustment set or from several.

Each set gives an estimate, with its t distribution. The size and its interval are the median and
the middle 95% of the mixture of those distributions, so they hold the doubt about the set beside
the noise of the rows. Robust errors are dear, so they are worked out for the commonest set. The
others' usual errors are scaled by the same factor as its own.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .regression import MOST_LEVELS, Estimate, Regressions

Z_95 = 1.959964
_WIDEST_LOG_RATIO = 100
DISAGREEMENT = "the graphs adjust for different columns, and disagree about the sign"
_TOO_MANY_LEVELS = f"a category of over {MOST_LEVELS} levels has too many sizes to list"
_ROUNDING = 1e-9  # In standard deviations.
_BISECTIONS = 9
_QUANTILES = (0.025, 0.5, 0.975)
Given = tuple[int, ...]  # An adjustment set, as places of columns.


class Effect(NamedTuple):
    """One row of ``Analysis.effects``. docs/reference/formats.md describes the fields."""

    cause: str
    cause_level: str | None
    effect: str
    effect_level: str | None
    size: float = math.nan
    size_low: float = math.nan
    size_high: float = math.nan
    adjusted_for: tuple[str, ...] = ()
    reference_level: str | None = None
    robustness: float = math.nan
    rows: int = 0
    in_deviations: float = math.nan  # The size times this is in standard deviations.
    note: str = ""  # Why there is no size, or that the graphs disagree about its sign.
    other_arms: tuple[str, ...] = ()  # Of a trial with a column for each arm: the control has none.
    ratio: float = math.nan
    ratio_low: float = math.nan
    ratio_high: float = math.nan
    ratio_of: str = ""  # "risk", "rate", "odds" or "hazard".

    @property
    def is_ratio(self) -> bool:
        """Whether a ratio is its only figure."""
        return math.isnan(self.size_low) and not math.isnan(self.ratio)

    @property
    def has_figure(self) -> bool:
        return self.is_ratio or not math.isnan(self.size_low)

    @property
    def value(self) -> float:
        """Its figure: the size, or else the ratio."""
        return self.ratio if self.is_ratio else self.size

    @property
    def limits(self) -> tuple[float, float]:
        """Those of `value`."""
        return (
            (self.ratio_low, self.ratio_high) if self.is_ratio else (self.size_low, self.size_high)
        )

    @property
    def estimate(self) -> float:
        """`value` on a scale on which no effect is 0."""
        return math.log(self.ratio) if self.is_ratio else self.size

    @property
    def error(self) -> float:
        """The standard error of `estimate` that would give its interval."""
        low, high = self._around_0
        return (high - low) / 2 / Z_95

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval lies on that side of no effect, and otherwise 0."""
        low, high = self._around_0
        if low > 0:
            return 1
        return -1 if high < 0 else 0

    @property
    def has_levels(self) -> bool:
        """Then its sign means nothing without their names."""
        return self.cause_level is not None or self.effect_level is not None

    @property
    def clarity(self) -> float:
        """How far the interval is from no effect for its width; -1 without one."""
        if not self.has_figure:
            return -1
        low, high = self._around_0
        if low == high:
            return math.inf if self.sign else 0
        return abs(low + high) / (high - low)

    @property
    def _around_0(self) -> tuple[float, float]:
        low, high = self.limits
        return (math.log(low), math.log(high)) if self.is_ratio else (low, high)


def pooled_effects(
    regressions: Regressions, cause: int, effect: int, counts: Mapping[Given, int]
) -> list[Effect]:
    """A row for each level of the cause and of the effect. `counts` weighs the sets."""
    x, y = regressions.variables[cause], regressions.variables[effect]
    if _has_too_many_levels(regressions, cause, effect):
        return [without_size(regressions, cause, effect, _TOO_MANY_LEVELS)]
    commonest = min(counts, key=lambda given: (-counts[given], regressions.terms.names(given)))
    estimate = regressions.fit(cause, effect, commonest)
    if estimate is None:
        why = f"too few rows hold both {x.name} and {y.name}"
        if regressions.holding(cause, effect).sum() > 2:
            why = f"too few {regressions.independent_units} differ in {x.name} for an interval"
        if commonest and regressions.fit(cause, effect, ()) is not None:
            why = f"the columns to adjust for leave {x.name} no variation of its own"
        return [without_size(regressions, cause, effect, why)]
    return effects_of(regressions, cause, effect, estimate, commonest, counts)


def effects_of(
    regressions: Regressions,
    cause: int,
    effect: int,
    estimate: Estimate,
    given: Given,
    counts: Mapping[Given, int] | None = None,
) -> list[Effect]:
    """The rows of the `estimate` that adjusts for `given`, pooled with any other sets' slopes."""
    if _has_too_many_levels(regressions, cause, effect):
        return [without_size(regressions, cause, effect, _TOO_MANY_LEVELS)]
    counts = counts or {given: 1}
    shares = np.array(list(counts.values())) / sum(counts.values())
    slopes = {each: regressions.slopes(cause, effect, each) for each in counts}
    sizes, spreads, cohens_f = map(np.array, zip(*slopes.values(), strict=True))
    errors = estimate.errors * spreads / slopes[given].spreads
    errors = np.maximum(errors, 1e-12 * np.abs(sizes) + np.finfo(float).tiny)  # An exact relation.
    own_limits = _own_quantiles(sizes, errors, estimate.degrees)
    low, middle, high = _mixture_quantiles(own_limits, shares, sizes, errors, estimate.degrees)
    disagree = (own_limits[0] > 0).any(axis=0) & (own_limits[-1] < 0).any(axis=0)
    robustness = robustness_value(np.tensordot(shares, cohens_f, 1))

    terms, x, y = regressions.terms, regressions.variables[cause], regressions.variables[effect]
    rows = []
    for a, term in enumerate(x.terms):
        step = terms.deviations[term] if x.reference is None else 1
        for b, outcome in enumerate(y.outcomes):
            row = Effect(
                cause=x.name,
                cause_level=terms.levels[term],
                effect=y.name,
                effect_level=terms.levels[outcome],
                reference_level=x.reference,
            )
            if np.isnan(estimate.errors[a, b]):
                units = regressions.independent_units
                rows.append(row._replace(note=f"too few {units} of that level hold {y.name}"))
                continue
            in_deviations = step / terms.deviations[outcome]
            if max(-low[a, b], high[a, b]) * in_deviations < _ROUNDING:  # As in a balanced design.
                low[a, b] = middle[a, b] = high[a, b] = 0
            is_torn = disagree[a, b] and low[a, b] <= 0 <= high[a, b]
            rows.append(
                row._replace(
                    size=rounded(middle[a, b]),
                    size_low=rounded(low[a, b]),
                    size_high=rounded(high[a, b]),
                    adjusted_for=terms.names(given),
                    robustness=rounded(robustness[a, b]),
                    rows=estimate.rows,
                    in_deviations=rounded(in_deviations),
                    note=DISAGREEMENT if is_torn else "",
                )
            )
    return rows


def without_size(regressions: Regressions, cause: int, effect: int, why: str) -> Effect:
    x, y = regressions.variables[cause], regressions.variables[effect]
    return Effect(cause=x.name, cause_level=None, effect=y.name, effect_level=None, note=why)


def with_ratio(row: Effect, kind: str, slope: float, error: float, degrees: float) -> Effect:
    """`slope` and its `error` are those of the ratio's logarithm."""
    from scipy.special import stdtrit

    logarithms = slope + error * stdtrit(min(degrees, 1e9), np.array(_QUANTILES))
    low, ratio, high = map(rounded, np.exp(logarithms.clip(-_WIDEST_LOG_RATIO, _WIDEST_LOG_RATIO)))
    return row._replace(ratio=ratio, ratio_low=low, ratio_high=high, ratio_of=kind)


def moved(row: Effect, before: tuple[float, float], after: tuple[float, float]) -> Effect:
    """`row` under another regression, from the size and the usual error of each of the two."""
    size, stretch = row.size + after[0] - before[0], after[1] / before[1]
    low, high = (rounded(size + stretch * (limit - row.size)) for limit in row.limits)
    return row._replace(size=rounded(size), size_low=low, size_high=high, robustness=math.nan)


def robustness_value(cohens_f: np.ndarray) -> np.ndarray:
    """That of Cinelli and Hazlett (2020).

    It is the share of the remaining variance, of both the cause and the effect, that a hidden
    confounder would have to explain to bring the estimate to 0.
    """
    size = np.abs(cohens_f)
    return 2 * size / (size + np.sqrt(size**2 + 4))


def rounded(value: float) -> float:
    """To eight digits, beyond which the order of a sum would show."""
    return float(f"{value:.8g}")


def _has_too_many_levels(regressions: Regressions, *columns: int) -> bool:
    return any(len(regressions.variables[column].terms) >= MOST_LEVELS for column in columns)


def _own_quantiles(centres: np.ndarray, scales: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """For each of `_QUANTILES`, that of each t distribution."""
    from scipy.special import stdtrit

    return np.array([centres + scales * stdtrit(degrees, share) for share in _QUANTILES])


def _mixture_quantiles(
    own: np.ndarray,
    shares: np.ndarray,
    centres: np.ndarray,
    scales: np.ndarray,
    degrees: np.ndarray,
) -> np.ndarray:
    """By bisection and a last straight line, since each lies among the `own` ones of the parts."""
    from scipy.special import stdtr

    if len(shares) == 1:
        return own[:, 0].copy()
    wanted = np.array(_QUANTILES)[:, None, None]

    def excess(at: np.ndarray) -> np.ndarray:
        below_by_part = stdtr(degrees, (at[:, None] - centres) / scales)
        return np.einsum("p,qpab->qab", shares, below_by_part) - wanted

    low, high = own.min(axis=1), own.max(axis=1)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        too_low = excess(middle) < 0
        low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
    below, above = excess(low), excess(high)
    return low + (high - low) * (below / np.minimum(below - above, -1e-300)).clip(0, 1)
