"""Figures that are pooled over independent units, such as DAGs, with a bootstrap over the units.

An estimate is an array: its value on the units as they are, then on each bootstrap sample of them.
"""

from collections.abc import Sequence

import numpy as np

from .tallies import ratio

BOOTSTRAP_SAMPLES = 2000
Scored = tuple[np.ndarray, np.ndarray]  # The labels and scores of one unit's pairs.


def unit_weights(count: int, seed: Sequence[int]) -> np.ndarray:
    """A row of ones, then how often each bootstrap sample holds each unit."""
    drawn = np.random.default_rng(seed).multinomial(count, [1 / count] * count, BOOTSTRAP_SAMPLES)
    if count == 1:  # A single unit gives no interval.
        return np.vstack([np.ones(count), np.full(drawn.shape, np.nan)])
    return np.vstack([np.ones(count), drawn])


def limits(estimate: np.ndarray, units: int, cases: float) -> tuple[float, float]:
    """95% limits of a share of so many `cases`, which hold also for few units or near 0 and 1.

    Percentiles of the bootstrap are too close there. So this is Wilson's interval with Student's
    t, for the number of independent cases that would vary as much as the bootstrap does.
    """
    from scipy.special import stdtrit

    share, samples = estimate[0], estimate[1:][np.isfinite(estimate[1:])]
    if not len(samples):
        return np.nan, np.nan
    variance = samples.var() * units / (units - 1)
    independent = share * (1 - share) / variance if variance > 1e-12 else min(cases, units)
    pull = stdtrit(units - 1, 0.975) ** 2 / independent
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (share + pull / 2 + np.array([-half, half])) / (1 + pull)
    return float(np.clip(low, 0, share)), float(np.clip(high, share, 1))


def pool(scored: Sequence[Scored]) -> Scored:
    labels, values = zip(*scored, strict=True)
    return np.concatenate(labels), np.concatenate(values)


def pooled_auc(scored: Sequence[Scored], weights: np.ndarray) -> np.ndarray:
    """The estimate of one AUC over all pairs. Its own value is scikit-learn's."""
    from sklearn.metrics import roc_auc_score

    estimate = weighted_auc(scored, weights)
    if np.isfinite(estimate[0]):
        estimate[0] = roc_auc_score(*pool(scored))
    return estimate


def weighted_auc(scored: Sequence[Scored], weights: np.ndarray) -> np.ndarray:
    """The pooled AUC under each row of weights, from counts of ranks.

    AUC is the share of (true, false) pairs in the right order, ties counting half. That is a
    quadratic form in the weights.
    """
    true = [values[labels] for labels, values in scored]
    owner = np.repeat(np.arange(len(true)), [len(values) for values in true])
    levels, places = np.unique(np.concatenate(true), return_inverse=True)
    right = []
    for labels, values in scored:
        false = np.sort(values[~labels])
        below = np.searchsorted(false, levels, "left") + np.searchsorted(false, levels, "right")
        right.append(np.bincount(owner, below.take(places) / 2, len(true)))
    sizes = np.array([(labels.sum(), (~labels).sum()) for labels, _ in scored])
    return ratio(
        ((weights @ np.array(right)) * weights).sum(axis=1), (weights @ sizes).prod(axis=1)
    )
