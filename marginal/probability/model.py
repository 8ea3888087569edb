"""The probability of a cause: a sum of small decision trees on the inputs of features.py.

benchmarks/fit_model.py fits them by gradient boosting on simulated tables, and writes
``model.json``. Each tree is monotone in the evidence, and so is their sum: more evidence for x as a
cause of y never lowers its probability p, and never raises the probability q of the reverse. Nor
can it then lower p / max(1, p + q), by which the two directions are reconciled.
"""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .features import Observed, features

MODEL_FILE = Path(__file__).with_name("model.json")
# A leaf's log odds, or [input, threshold, the tree up to the threshold, the tree above it].
Tree = float | list[Any]
_MOSTLY = 0.5
_BY_CHANCE = 2  # Standard errors.
_MOST_IN_DOUBT = 0.7
_MOST_FOR_AN_ITEM = 0.45  # The hidden factor that it measures explains the claim as well.


@dataclass(frozen=True)
class Model:
    """`limits` has the highest value of each trait among the tables that it was fitted on."""

    name: str
    limits: Mapping[str, float]
    trees: Sequence[Tree]

    def probabilities(self, seen: Observed, unfamiliar: np.ndarray) -> np.ndarray:
        """A row per cause and a column per effect. `unfamiliar` marks columns past the limits."""
        return reconciled(self.each_alone(features(seen)), seen.ruled_out, unfamiliar)

    def each_alone(self, inputs: Mapping[str, np.ndarray]) -> np.ndarray:
        """The probability of each claim, before it meets that of its reverse."""
        log_odds = sum(value_of(tree, inputs) for tree in self.trees)
        highest = np.where(_lacks_support(inputs), _MOST_IN_DOUBT, 1)
        highest = np.where(inputs["x_is_item"], _MOST_FOR_AN_ITEM, highest)
        return np.minimum(1 / (1 + np.exp(-log_odds)), highest)


def _lacks_support(inputs: Mapping[str, np.ndarray]) -> np.ndarray:
    """Where neither learner finds the cause, and FCI denies it or the two show no association.

    In a dense table the context alone can speak for such a claim. That must not make it likely.
    """
    not_found = (inputs["boss_ancestor"] < _MOSTLY) & (inputs["fci_cause"] < _MOSTLY)
    denied = inputs["fci_not_cause"] > _MOSTLY
    unrelated = np.maximum(inputs["association_z"], inputs["adjusted_z"]) < _BY_CHANCE
    return not_found & (denied | unrelated)


def reconciled(
    probability: np.ndarray, ruled_out: np.ndarray, unfamiliar: np.ndarray
) -> np.ndarray:
    """Two columns cannot each be a cause of the other."""
    probability = probability * ~(ruled_out | np.eye(len(ruled_out), dtype=bool))
    highest = np.where(unfamiliar[:, None] | unfamiliar, _MOST_IN_DOUBT, 1)
    return np.minimum(probability / np.maximum(1, probability + probability.T), highest)


def value_of(tree: Tree, inputs: Mapping[str, np.ndarray]) -> Any:
    if not isinstance(tree, list):
        return tree
    name, threshold, up_to, above = tree
    is_up_to = inputs[name] <= threshold
    count = np.count_nonzero(is_up_to)
    if count in (0, is_up_to.size):  # Most branches hold no pair of a given table.
        return value_of(up_to if count else above, inputs)
    return np.where(is_up_to, value_of(up_to, inputs), value_of(above, inputs))


@functools.cache
def shipped_model() -> Model:
    return Model(**json.loads(MODEL_FILE.read_text()))
