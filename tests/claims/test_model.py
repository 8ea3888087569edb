"""The shipped model is the one for today's engine and today's inputs."""

import importlib
import json

import pytest
from helpers import REFERENCE, ROOT

from marginal.claims.model import CASES, shipped_model

STORED = json.loads((REFERENCE / "votes.json").read_text())


def test_the_learners_vote_as_they_did_when_the_model_was_fitted(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    for kind, inputs in importlib.import_module("voting").fingerprint().items():
        assert inputs == pytest.approx(STORED[kind], abs=0.002), "run benchmarks/fit_model.py"


@pytest.mark.parametrize("case", CASES)
def test_each_input_has_one_coefficient(case):
    assert set(shipped_model().coefficients[case]) == {"intercept", *STORED["signed"]}
