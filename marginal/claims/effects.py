"""Total effects: how much the effect changes with the cause, if the claim is true.

In a DAG without hidden confounders, regressing y on x and the parents of x gives the total effect
of x (the idea of IDA; Maathuis, Kalisch and Bühlmann, 2009). Each of boss's DAGs in which x is an
ancestor of y names such a set of parents. Each set gives an estimate on the whole table, with its
t distribution. The size and its interval are the median and the middle 95% of the mixture of those
distributions, so they hold the doubt about the graph beside the noise of the rows.
"""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..scores import Run
from .regression import Estimate, Regressions

MOST_LEVELS = 10
_LEAST_DAGS = 5
_BISECTIONS = 40


class Effect(NamedTuple):
    """One row of ``Analysis.effects``. docs/formats.md describes the fields."""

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
    note: str = ""  # Why there is no size.

    @property
    def sign(self) -> int:
        """1 or -1 if the whole interval lies on that side of 0, and otherwise 0."""
        if self.size_low > 0:
            return 1
        return -1 if self.size_high < 0 else 0


def learned_effects(regressions: Regressions, boss: Run, cause: int, effect: int) -> list[Effect]:
    """The rows of one pair, from the DAGs of `boss` that make it a cause."""
    parents = boss.dags[boss.dag_ancestors[:, cause, effect], :, cause]
    if len(parents) < _LEAST_DAGS:
        return [without_size(regressions, cause, effect, "too few graphs make it a cause")]
    sets = Counter(tuple(np.flatnonzero(row).tolist()) for row in parents)
    estimates = {given: regressions.fit(cause, effect, given) for given in sets}
    rows = pooled_effects(regressions, cause, effect, estimates, sets)
    return [
        row._replace(size=math.nan, note="the resamples disagree about the sign")
        if row.sign == 0 and not row.note
        else row
        for row in rows
    ]


def without_size(regressions: Regressions, cause: int, effect: int, why: str) -> Effect:
    names = (regressions.variables[cause].name, regressions.variables[effect].name)
    return Effect(names[0], None, names[1], None, note=why)


def pooled_effects(
    regressions: Regressions,
    cause: int,
    effect: int,
    estimates: Mapping[tuple[int, ...], Estimate | None],
    weights: Mapping[tuple[int, ...], int],
) -> list[Effect]:
    """A row for each level of the cause and of the effect, from an estimate for each set."""
    x, y = regressions.variables[cause], regressions.variables[effect]
    if max(len(x.terms), len(y.terms)) >= MOST_LEVELS:
        why = f"a category of over {MOST_LEVELS} levels has too many sizes to list"
        return [without_size(regressions, cause, effect, why)]
    found = {given: estimate for given, estimate in estimates.items() if estimate is not None}
    if not found:
        return [without_size(regressions, cause, effect, "too few rows hold all of its columns")]

    def by_names(given: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(sorted(regressions.variables[k].name for k in given))

    commonest = min(found, key=lambda given: (-weights[given], by_names(given)))
    shares = np.array([weights[given] for given in found], float)
    shares /= shares.sum()
    sizes = np.array([estimate.sizes for estimate in found.values()])
    errors = np.array([estimate.errors for estimate in found.values()])
    errors = np.maximum(errors, 1e-12 * np.abs(sizes) + np.finfo(float).tiny)  # An exact relation.
    freedom = np.array([estimate.freedom for estimate in found.values()])[:, None, None]
    low, middle, high = (_quantile(q, shares, sizes, errors, freedom) for q in (0.025, 0.5, 0.975))
    robustness = _robustness(np.tensordot(shares, sizes / errors / np.sqrt(freedom), 1))
    rows = []
    for a, term in enumerate(x.terms):
        for b, outcome in enumerate(y.outcomes):
            step = regressions.deviations[term] if x.reference is None else 1
            rows.append(
                Effect(
                    cause=x.name,
                    cause_level=regressions.levels[term],
                    effect=y.name,
                    effect_level=regressions.levels[outcome],
                    size=_rounded(middle[a, b]),
                    size_low=_rounded(low[a, b]),
                    size_high=_rounded(high[a, b]),
                    adjusted_for=by_names(commonest),
                    reference_level=x.reference,
                    robustness=_rounded(robustness[a, b]),
                    rows=found[commonest].rows,
                    in_deviations=_rounded(step / regressions.deviations[outcome]),
                )
            )
    return rows


def _quantile(
    share: float, weights: np.ndarray, centres: np.ndarray, scales: np.ndarray, freedom: np.ndarray
) -> np.ndarray:
    """Of a mixture of t distributions, whose parts lie along the first axis."""
    from scipy.special import stdtr, stdtrit

    own = centres + scales * stdtrit(freedom, share)
    low, high = own.min(axis=0), own.max(axis=0)  # The mixture's lies among those of its parts.
    for _ in range(_BISECTIONS if len(weights) > 1 else 0):
        middle = (low + high) / 2
        below = np.tensordot(weights, stdtr(freedom, (middle - centres) / scales), 1) < share
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return (low + high) / 2


def _robustness(cohens_f: np.ndarray) -> np.ndarray:
    """The robustness value of Cinelli and Hazlett (2020).

    It is the share of the remaining variance, of both the cause and the effect, that a hidden
    confounder would have to explain to bring the estimate to 0.
    """
    size = np.abs(cohens_f)
    return 2 * size / (size + np.sqrt(size**2 + 4))


def _rounded(value: float) -> float:
    """To eight digits, beyond which the order of a sum would show."""
    return float(f"{value:.8g}")
