"""The probability of a cause: a logistic regression on the learners' votes.

benchmarks/fit_model.py fits it on simulated tables, and writes ``model.json``. A pair whose reverse
is ruled out by knowledge asks another question than one whose direction is open, so each of the two
cases has its own coefficients.
"""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..ancestry import NON_ANCESTRAL
from .features import features
from .votes import Votes

MODEL_FILE = Path(__file__).with_name("model.json")
CASES = ("direction_open", "direction_known")


@dataclass(frozen=True)
class Model:
    """`coefficients` has those of each of `CASES`. `traits` has the highest of each that it saw."""

    coefficients: Mapping[str, Mapping[str, float]]
    traits: Mapping[str, float]

    def probabilities(self, votes: Votes) -> np.ndarray:
        inputs, by_case = features(votes), []
        for case in CASES:
            weights = self.coefficients[case]
            log_odds = weights["intercept"] + sum(weights[name] * inputs[name] for name in inputs)
            by_case.append(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))
        probability = np.choose(case_of(votes), by_case) * (votes.settled == 0)
        # Two columns cannot each be a cause of the other.
        return probability / np.maximum(1, probability + probability.T)


def case_of(votes: Votes) -> np.ndarray:
    """Each pair's place in `CASES`."""
    return (votes.settled.T == NON_ANCESTRAL).astype(int)


@functools.cache
def shipped_model() -> Model:
    stored = json.loads(MODEL_FILE.read_text())
    return Model(stored["coefficients"], stored["traits"])
