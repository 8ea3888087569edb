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
