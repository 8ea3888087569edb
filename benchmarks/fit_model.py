"""Fits the model of probability on simulated tables, and writes marginal/probability/model.json.

Usage: ./run python benchmarks/fit_model.py --cache FOLDER [--jobs N]

It also stores the model's inputs on a few of those tables, so that a test notices when the engine
has drifted from the one that the model was fitted on.
"""

import argparse
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from observing import MIX, Case, simulated_case, simulated_cases
from simulated import FITTING_SEED
from sklearn.ensemble import HistGradientBoostingClassifier

from marginal.probability.features import DIRECTIONS, features
from marginal.probability.model import MODEL_FILE, Model, Tree, value_of

ROUNDS = 20
FINGERPRINT_FILE = Path(__file__).parent.parent / "tests" / "reference" / "inputs.json"
# Chosen by cross-validation over the fitting tables.
_BOOSTING = {
    "max_iter": 350,
    "learning_rate": 0.07,
    "max_leaf_nodes": 16,
    "min_samples_leaf": 200,
    "l2_regularization": 10,
    "max_bins": 64,
}
# What a table counts for. Tables that hide little would otherwise be few, and wide ones are dear.
_WEIGHTS = {"complete": 3, "converging": 7, "wide": 2, "battery": 2, "widest": 8}
# What a false claim counts for beside a true one, where a hidden cause is hard to see.
_COSTS = {"factor": 3, "twice": 3, "pooled": 3, "strong": 1.5, "brief": 2, "nominal": 1.5}
_COSTS |= dict.fromkeys(["discrete", "tangled", "categories"], 2)
_BLUR = 0.1  # In shares of all pairs.
_FULL_WEIGHT_UP_TO = 200  # Pairs. A table with more counts no more than one with so many.
_BLANK_PAIRS_KEPT, _OTHER_PAIRS_KEPT = 30, 400
# One table of each way of testing.
_FINGERPRINTED = {"signed": 8, "mixed": 1, "gaps": 2, "categories": 15, "clusters": 1, "panel": 1}


def fitted(cases: Sequence[Case]) -> Model:
    rng = np.random.default_rng(0)
    pairs = pd.concat([sampled_pairs(case, rng) for case in cases], ignore_index=True)
    true, weight = pairs.pop("true"), pairs.pop("weight")
    for name in pairs:
        if name.startswith("table") or name == "rows":
            pairs[name] = blurred(pairs[name], rng)
    boosting = HistGradientBoostingClassifier(
        monotonic_cst=[DIRECTIONS.get(name, 0) for name in pairs],
        early_stopping=False,
        random_state=0,
        **_BOOSTING,
    ).fit(pairs, true, sample_weight=weight)

    # scikit-learn offers its trees only privately, so they are checked against its prediction.
    trees: list[Tree] = [round(boosting._baseline_prediction.item(), 4)]
    trees += [_as_data(tree.nodes, 0, list(pairs)) for (tree,) in boosting._predictors]
    some = pairs.iloc[:: 1 + len(pairs) // 2000]
    inputs = {name: some[name].to_numpy() for name in some}
    ours = sum(value_of(tree, inputs) for tree in trees)
    np.testing.assert_allclose(ours, boosting.decision_function(some), atol=0.01)

    limits = pd.concat([case.traits for case in cases]).max().to_dict()
    digest = hashlib.sha256(json.dumps(trees).encode()).hexdigest()[:8]
    return Model(name=f"trees-{digest}", limits=limits, trees=trees)


def sampled_pairs(case: Case, rng: np.random.Generator) -> pd.DataFrame:
    """A row for some of the counted pairs. One that is kept weighs for those that are not."""
    inputs = {name: matrix[case.counted] for name, matrix in features(case.seen).items()}
    pairs = pd.DataFrame(inputs).assign(true=case.truth[case.counted])
    blank = pairs.eval("boss_ancestor < 0.1 and fci_cause < 0.05 and association_z < 3")
    chance = np.where(
        blank,
        min(0.3, _BLANK_PAIRS_KEPT / max(blank.sum(), 1)),
        min(1, _OTHER_PAIRS_KEPT / max((~blank).sum(), 1)),
    )
    pairs["weight"] = min(1, _FULL_WEIGHT_UP_TO / max(len(pairs), 1)) / chance
    pairs["weight"] *= _WEIGHTS.get(case.kind, 1)
    pairs.loc[~pairs["true"] & ~blank, "weight"] *= _COSTS.get(case.kind, 1)
    return pairs[rng.random(len(pairs)) < chance]


def blurred(values: pd.Series, rng: np.random.Generator) -> np.ndarray:
    """Each value moves to one of nearby rank, so that no tree can tell a single table by it."""
    ranks = values.rank(pct=True).to_numpy() + rng.normal(0, _BLUR, len(values))
    return np.sort(values)[(ranks.clip(0, 1) * (len(values) - 1)).astype(int)]


def _as_data(nodes: np.ndarray, place: int, names: list[str]) -> Tree:
    node = nodes[place]
    if node["is_leaf"]:
        return round(float(node["value"]), 4)
    up_to, above = (_as_data(nodes, node[side], names) for side in ("left", "right"))
    return [names[node["feature_idx"]], round(float(node["num_threshold"]), 6), up_to, above]


def as_json(model: Model) -> str:
    """With a line for each tree."""
    trees = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in model.trees)
    name, limits = json.dumps(model.name), json.dumps(model.limits)
    return f'{{"name": {name},\n"limits": {limits},\n"trees": [\n{trees}\n]}}\n'


def fingerprint() -> dict[str, dict[str, float]]:
    """The mean of each of the model's inputs."""
    found = {}
    for kind, number in _FINGERPRINTED.items():
        case = simulated_case(kind, FITTING_SEED, number)
        assert case is not None
        inputs = features(case.seen)
        found[kind] = {name: round(float(inputs[name].mean()), 5) for name in inputs}
    return found


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("--jobs", type=int, default=-1)
    made.add_argument(
        "--cache",
        type=Path,
        required=True,
        help="a folder that keeps what the learners said of each table, for another run",
    )
    return made


if __name__ == "__main__":
    given = parser(__doc__).parse_args()
    fitting = simulated_cases(MIX, ROUNDS, FITTING_SEED, given.jobs, given.cache)
    MODEL_FILE.write_text(as_json(fitted(fitting)))
    FINGERPRINT_FILE.write_text(json.dumps(fingerprint(), indent=1) + "\n")
    print(f"Fitted on {len(fitting):,} tables.")
