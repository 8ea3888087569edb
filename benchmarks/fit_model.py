"""Fits the model of probability on simulated tables, and writes marginal/claims/model.json.

Usage: ./run python benchmarks/fit_model.py [--jobs N] [--cache FOLDER]

It also stores what the learners say of a few of those tables, so that a test notices when the
engine has drifted from the one that the model was fitted on.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from simulated import FITTING_SEED
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from voting import Voted, all_voted, fingerprint

from marginal.claims.features import pair_features, table_features
from marginal.claims.model import CASES, MODEL_FILE, Model, case_of, logistic

TABLES = 2000
FINGERPRINT_FILE = Path(__file__).parent.parent / "tests" / "reference" / "votes.json"
_FULL_WEIGHT_UP_TO = 200  # Pairs. A table with more counts no more than one with so many.


def fitted(tables: Sequence[Voted]) -> Model:
    questionnaire = _questionnaire_regression(tables)
    inputs, labels, cases, weights = [], [], [], []
    for table in tables:
        counted = table.counted
        found = pair_features(table.votes, logistic(questionnaire, table_features(table.votes)))
        inputs.append(np.column_stack([matrix[counted] for matrix in found.values()]))
        labels.append(table.truth[counted])
        cases.append(case_of(table.votes)[counted])
        weights.append(np.full(counted.sum(), min(1, _FULL_WEIGHT_UP_TO / max(counted.sum(), 1))))
    x, y, case, weight = map(np.concatenate, (inputs, labels, cases, weights))
    coefficients = {"questionnaire": questionnaire}
    for k, name in enumerate(CASES):
        rows = case == k
        coefficients[name] = _regression(list(found), x[rows], y[rows], weight[rows])
    highest = {name: max(table.traits[name] for table in tables) for name in tables[0].traits}
    return Model(coefficients, {name: round(value, 4) for name, value in highest.items()})


def _questionnaire_regression(tables: Sequence[Voted]) -> dict[str, float]:
    x = pd.DataFrame([table_features(table.votes) for table in tables])
    y = np.array([table.kind == "questionnaire" for table in tables])
    if not y.any():  # That kind is left out, so no table is taken for one.
        return {"intercept": -np.inf} | dict.fromkeys(x.columns, 0.0)
    return _regression(list(x.columns), x.to_numpy(), y, np.ones(len(y)))


def _regression(
    names: list[str], x: np.ndarray, y: np.ndarray, weight: np.ndarray
) -> dict[str, float]:
    """The coefficients for the inputs as they are, though the penalty sees them standardised."""
    scaler = StandardScaler().fit(x)
    regression = LogisticRegression(C=1, solver="newton-cholesky")
    regression.fit(scaler.transform(x), y, sample_weight=weight)
    slopes = regression.coef_[0] / scaler.scale_
    intercept = regression.intercept_[0] - slopes @ scaler.mean_
    found = {"intercept": intercept, **dict(zip(names, slopes, strict=True))}
    return {name: round(float(value), 4) for name, value in found.items()}


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the votes for another run")
    return parser.parse_args()


if __name__ == "__main__":
    given = arguments(__doc__)
    voted = all_voted(FITTING_SEED, TABLES, given.jobs, given.cache)
    model = fitted(voted)
    stored = {"tables": len(voted), "seed": FITTING_SEED, **vars(model)}
    MODEL_FILE.write_text(json.dumps(stored, indent=1) + "\n")
    FINGERPRINT_FILE.write_text(json.dumps(fingerprint(), indent=1) + "\n")
