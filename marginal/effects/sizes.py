"""The size of a total effect with its 95% interval, as a row of a table."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

Z_95 = 1.959964
_QUANTILES = np.array([0.025, 0.5, 0.975])
_WIDEST_LOG_RATIO = 100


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
        return not (math.isnan(self.size_low) and math.isnan(self.ratio))

    @property
    def value(self) -> float:
        """Its figure: the size, or else the ratio."""
        return self.ratio if self.is_ratio else self.size

    @property
    def limits(self) -> tuple[float, float]:
        """Those of `value`."""
        if self.is_ratio:
            return self.ratio_low, self.ratio_high
        return self.size_low, self.size_high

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

    def in_a_trial(self, other_arms: tuple[str, ...]) -> "Effect":
        """Nothing confounds it there."""
        return self._replace(robustness=math.nan, other_arms=other_arms)

    @property
    def _around_0(self) -> tuple[float, float]:
        low, high = self.limits
        return (math.log(low), math.log(high)) if self.is_ratio else (low, high)


Effects = tuple[Effect, ...]  # Of one pair: a row for each level of the cause and of the effect.


def clearest(rows: Iterable[Effect]) -> Effect:
    return max(rows, key=lambda row: row.clarity)


def like(lead: Effect, rows: Sequence[Effect]) -> Effect:
    """The row of the same contrast, or else the first."""
    levels = (lead.cause_level, lead.effect_level)
    return next((row for row in rows if (row.cause_level, row.effect_level) == levels), rows[0])


def without_size(cause: str, effect: str, why: str) -> Effects:
    """The one row that stands for all of a pair's."""
    return (Effect(cause, None, effect, None, note=why),)


def with_ratio(row: Effect, kind: str, slope: float, error: float, degrees: float) -> Effect:
    """`slope` and its `error` are those of the ratio's logarithm."""
    from scipy.special import stdtrit

    logarithms = slope + error * stdtrit(min(degrees, 1e9), _QUANTILES)
    low, ratio, high = map(rounded, np.exp(logarithms.clip(-_WIDEST_LOG_RATIO, _WIDEST_LOG_RATIO)))
    return row._replace(ratio=ratio, ratio_low=low, ratio_high=high, ratio_of=kind)


def moved(row: Effect, before: tuple[float, float], after: tuple[float, float]) -> Effect:
    """`row` under another regression, from the size and the usual error of each of the two."""
    size, stretch = row.size + after[0] - before[0], after[1] / before[1]
    low, high = (rounded(size + stretch * (limit - row.size)) for limit in row.limits)
    return row._replace(size=rounded(size), size_low=low, size_high=high, robustness=math.nan)


def rounded(value: float) -> float:
    """To eight digits, beyond which the order of a sum would show."""
    return float(f"{value:.8g}")
