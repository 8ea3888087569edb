"""The claims against a true DAG."""

import numpy as np

from ..scores import Accuracy
from .verdicts import LIKELY


def likely_in_truth(accuracy: Accuracy, probability: np.ndarray) -> tuple[int, int]:
    """How many of the likely causes are true, and of how many the truth can speak."""
    likely = (probability >= LIKELY) & (accuracy.settled == 0) & accuracy.covered
    return int(accuracy.truth[likely].sum()), int(likely.sum())


def fails_the_truth(accuracy: Accuracy, probability: np.ndarray) -> bool:
    """Whether the truth refutes most likely claims, or the ranking."""
    true, likely = likely_in_truth(accuracy, probability)
    return 2 * true < likely or (accuracy.lead is not None and accuracy.lead.auc <= 0.5)
