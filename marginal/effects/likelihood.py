"""Logistic and Poisson regression with a ridge, by Newton's method.

Both minimise the weighted mean of A(s) - y s, where s is a row's linear score. The slope of A is
the expected outcome, and its curvature is that outcome's variance.
"""

from collections.abc import Callable

import numpy as np

_MOST_STEPS, _MOST_HALVINGS = 100, 20
_SETTLED, _SETTLED_FOR_TWO_LEVELS = 1e-8, 1e-4  # Of the loss's slope, and of its last change.


def logistic_chances(
    design: np.ndarray, levels: np.ndarray, weights: np.ndarray, fitted: np.ndarray, ridge: float
) -> np.ndarray:
    """Each row's chance of each level, from the `fitted` rows. Level 0 has the score 0."""

    def family(scores: np.ndarray) -> tuple[np.ndarray, ...]:
        total = np.logaddexp.reduce(scores, axis=0, initial=0)
        chances = np.exp(scores - total)
        return total, chances, chances * (np.eye(count)[..., None] - chances[:, None])

    count, terms = levels.max(), np.vstack([design.T, np.ones(len(design))])
    # Of several levels, the ridge draws the slopes to their mean, so that none is special.
    penalty = (np.eye(count) - (count > 1) / (count + 1)) * ridge / len(fitted)
    outcomes = levels[fitted] == np.arange(1, count + 1)[:, None]
    settled = _SETTLED if count > 1 else _SETTLED_FOR_TWO_LEVELS
    slopes = _newton(family, terms[:, fitted], outcomes, weights[fitted], penalty, settled)
    total, chances, _ = family(slopes @ terms)
    return np.vstack([np.exp(-total), chances]).T


def poisson_fit(
    design: np.ndarray, counts: np.ndarray, weights: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray]:
    """The slopes, and each row's expected count."""

    def family(scores: np.ndarray) -> tuple[np.ndarray, ...]:
        means = np.exp(np.minimum(scores, 100))
        return means[0], means, means[None]

    terms = np.vstack([design.T, np.ones(len(design))])
    (slopes,) = _newton(family, terms, counts[None] / counts.mean(), weights, np.eye(1) * ridge)
    return slopes, np.exp(slopes @ terms) * counts.mean()


def _newton(
    family: Callable[[np.ndarray], tuple[np.ndarray, ...]],
    terms: np.ndarray,
    outcomes: np.ndarray,
    weights: np.ndarray,
    penalty: np.ndarray,
    settled: float = _SETTLED,
) -> np.ndarray:
    """A row of slopes for each row of `outcomes`. The last of `terms` is the intercept."""
    shape, weights = (len(outcomes), len(terms)), weights / weights.sum()
    penalty = np.kron(penalty, np.diag(np.arange(len(terms)) < len(terms) - 1))

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        scores = slopes.reshape(shape) @ terms
        total, means, variances = family(scores)
        value = (total - (outcomes * scores).sum(axis=0)) @ weights + slopes @ penalty @ slopes / 2
        return value, means, variances

    slopes, gain = np.zeros(len(penalty)), np.inf
    value, means, variances = loss(slopes)
    for _ in range(_MOST_STEPS):
        gradient = ((means - outcomes) * weights @ terms.T).ravel() + penalty @ slopes
        if max(np.abs(gradient).max(), gain) <= settled:
            break
        curvature = np.block([[terms * (v * weights) @ terms.T for v in row] for row in variances])
        step = np.linalg.solve(curvature + penalty, gradient)
        gain, before = gradient @ step / 2, value
        for _ in range(_MOST_HALVINGS):
            value, means, variances = loss(slopes - step)
            if value <= before + 1e-14:
                break
            step /= 2
        slopes -= step
    return slopes.reshape(shape)
