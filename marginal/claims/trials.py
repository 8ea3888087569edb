"""The effects of a randomised column, estimated as a trial would, and without any learned graph.

Each later column is regressed on it and on the columns of earlier tiers. The probability of a cause
comes from the test of that regression, by a Bayes factor: the odds are even beforehand, and an
effect, if there is one, is small, moderate or large.
"""

import math
from typing import NamedTuple

import numpy as np

from pcalg_bridge.errors import quoted
from pcalg_bridge.graphs import NO_TIER, Constraints

from .effects import Effect, pooled_effects
from .regression import Estimate, Regressions

# The spread of an effect's partial correlation. Between two equal arms, these are differences of
# about 0.2, 0.5 and 0.8 standard deviations.
_EFFECT_SCALES = np.array([0.1, 0.25, 0.4])
_ROWS_PER_TERM = 5  # With fewer, adjusting costs more than it gains.
_IMBALANCE = 0.05


class Trial(NamedTuple):
    """What one randomised column does to one later column."""

    probability: float
    effects: list[Effect]


def trial(regressions: Regressions, known: Constraints, cause: int, effect: int) -> Trial:
    baseline = tuple(_baseline(known, cause))
    estimate = regressions.fit(cause, effect, baseline, fill_gaps=True)
    if estimate is None or estimate.rows < _ROWS_PER_TERM * (estimate.rows - estimate.freedom):
        baseline, estimate = (), regressions.fit(cause, effect, ())
    effects = pooled_effects(regressions, cause, effect, {baseline: estimate}, {baseline: 1})
    effects = [row._replace(robustness=math.nan) for row in effects]  # Nothing confounds it.
    if estimate is None:
        return Trial(math.nan, effects)
    statistic, contrasts = _chi_squared(regressions, estimate, cause, effect)
    spread = estimate.freedom * _EFFECT_SCALES**2 / contrasts
    log_factors = statistic / 2 * spread / (1 + spread) - contrasts / 2 * np.log1p(spread)
    log_factor = np.logaddexp.reduce(log_factors) - math.log(len(spread))
    return Trial(1 / (1 + math.exp(-log_factor)), effects)


def imbalance_notes(regressions: Regressions, known: Constraints) -> list[str]:
    """The columns that are no later than a randomised one, and yet differ between its arms."""
    from scipy.special import chdtrc

    notes = []
    for cause in np.flatnonzero(known.randomized):
        uneven = []
        for other in np.flatnonzero(known.unlinked[cause]):
            estimate = regressions.fit(cause, other, ())
            if estimate is not None:
                statistic, contrasts = _chi_squared(regressions, estimate, cause, other)
                if chdtrc(contrasts, statistic) < _IMBALANCE:
                    uneven.append(regressions.variables[other].name)
        if uneven:
            notes.append(
                f"Imbalance: the randomised {regressions.variables[cause].name!r} goes with "
                f"{quoted(uneven)} (p < {_IMBALANCE}), which it cannot cause. That is taken as "
                "chance, and its effects are adjusted for the earlier tiers."
            )
    return notes


def _baseline(known: Constraints, cause: int) -> list[int]:
    return np.flatnonzero((known.stage != NO_TIER) & (known.stage < known.stage[cause])).tolist()


def _chi_squared(
    regressions: Regressions, estimate: Estimate, cause: int, effect: int
) -> tuple[float, int]:
    """The statistic for no effect, from Wilks' lambda, and its degrees of freedom."""
    a, b = (len(regressions.variables[k].terms) for k in (cause, effect))
    rows = max(estimate.freedom - (b - a + 1) / 2, 0)
    return -rows * math.log(max(estimate.unexplained, 1e-300)), a * b
