"""The pooled AUC under thousands of bootstrap weights, from counts of ranks."""

import numpy as np

from ..scores import ratio

Scored = tuple[np.ndarray, np.ndarray]  # The labels and scores of one DAG's pairs.


def weighted_auc(scored: list[Scored], weights: np.ndarray) -> np.ndarray:
    """The pooled AUC under each row of DAG weights.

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
