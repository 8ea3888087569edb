"""The probability of a cause: logistic regressions on the learners' votes.

One says how likely the table is to be a questionnaire, which is an input of the two that judge its
pairs. A pair whose reverse is ruled out by knowledge asks another question than one whose direction
is open, so each case has its own. benchmarks/fit_model.py fits all three on simulated tables, and
writes ``model.json``.
"""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..ancestry import NON_ANCESTRAL
from .features import pair_features, table_features
from .votes import Votes

MODEL_FILE = Path(__file__).with_name("model.json")
CASES = ("direction_open", "direction_known")


@dataclass(frozen=True)
class Model:
    """`coefficients` has those of "questionnaire", and of each of `CASES`.

    `traits` has the highest value of each trait among the tables that it was fitted on.
    """

    coefficients: Mapping[str, Mapping[str, float]]
    traits: Mapping[str, float]

    def questionnaire(self, votes: Votes) -> float:
        """The probability that hidden factors drive the columns, with few edges among them."""
        return float(logistic(self.coefficients["questionnaire"], table_features(votes)))

    def probabilities(self, votes: Votes) -> np.ndarray:
        inputs = pair_features(votes, self.questionnaire(votes))
        by_case = [logistic(self.coefficients[case], inputs) for case in CASES]
        probability = np.choose(case_of(votes), by_case) * (votes.settled == 0)
        # Two columns cannot each be a cause of the other.
        return probability / np.maximum(1, probability + probability.T)


def logistic(weights: Mapping[str, float], inputs: Mapping[str, Any]) -> Any:
    """The prediction of one regression, from numbers or from matrices of them."""
    log_odds = weights["intercept"] + sum(weights[name] * inputs[name] for name in inputs)
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


def case_of(votes: Votes) -> np.ndarray:
    """Each pair's place in `CASES`."""
    return (votes.settled.T == NON_ANCESTRAL).astype(int)


@functools.cache
def shipped_model() -> Model:
    stored = json.loads(MODEL_FILE.read_text())
    return Model(stored["coefficients"], stored["traits"])
