"""A program written against release 8a14099: each name, argument and flag that its manual added.

It must keep working in every later release, so it imports nothing private and is never edited to
fit a change. It holds no score, wording, or complete list of files or columns: those may change.
"""

from importlib import metadata

import numpy as np
import pandas as pd
import pytest

import marginal
from pcalg_bridge import Knowledge

FEW = {"resamples": 3, "n_jobs": 1}
FEW_FLAGS = "--resamples 3 --jobs 1"
ROWS = {"cluster": "firm", "time": "year", "lags": 1}
ROW_FLAGS = "--cluster firm --time year --lags 1"


@pytest.fixture(scope="module")
def cohort():
    age, x, y, other = np.random.default_rng(0).normal(size=(4, 500))
    return pd.DataFrame({"age": age, "x": age + x, "y": 2 * age + x + y, "other": other})


@pytest.fixture(scope="module")
def panel():
    x, y = np.random.default_rng(0).normal(size=(2, 30, 12))
    y[:, 1:] += x[:, :-1]
    firm, year = np.indices(x.shape).reshape(2, -1)
    return pd.DataFrame({"firm": firm, "year": 2000 + year, "x": x.ravel(), "y": y.ravel()})


@pytest.fixture
def folder(cohort, panel, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort.to_csv("cohort.csv", index=False)
    panel.to_csv("panel.csv", index=False)
    (tmp_path / "dag.txt").write_text("dag { age -> x -> y; age -> y; other }")
    return tmp_path


def run(line):
    (entry,) = set(metadata.entry_points(group="console_scripts", name="marginal"))
    return entry.load()(line.split())


def test_a_question_and_a_dag(cohort):
    known = Knowledge([["age", "other"], ["x"], ["y"]])
    dag = [("age", "x"), ("x", "y"), ("other", "y")]
    result = marginal.analyze(cohort, knowledge=known, exposure="x", outcome="y", dag=dag, **FEW)
    estimates = result.estimates.set_index("adjustment")
    assert {"every earlier column", "none"} <= set(estimates.index)
    assert {"size", "size_low", "size_high", "adjusted_for", "robustness"} <= set(estimates)
    assert estimates.loc["every earlier column", "size"] == pytest.approx(1, abs=0.2)
    columns = {"a", "b", "given", "p_value", "violated", "strength", "large", "share", "mend"}
    assert columns <= set(result.dag_check)
    worst = result.dag_check.iloc[0]
    assert ({worst["a"], worst["b"]}, worst["violated"]) == ({"age", "y"}, True)


def test_dependent_rows(panel):
    assert marginal.learn_pag(panel, **ROWS).edge("x[t-1]", "y")
    result = marginal.analyze(panel, **ROWS, **FEW)
    assert (result.estimates, result.dag_check) == (None, None)
    assert ["x", "y", 1] in result.claims[["cause", "effect", "lag"]].to_numpy().tolist()
    assert ROWS.items() <= result.settings.items()
    assert len(marginal.compare(panel, variants=["mfci"], alphas=[0.05], **ROWS, **FEW))


def test_flags(folder):
    asked = "--exposure x --outcome y --dag dag.txt"
    assert run(f"analyze cohort.csv {asked} --out asked {FEW_FLAGS}") == 0
    assert "your DAG" in set(pd.read_csv("asked/estimates.csv")["adjustment"])
    assert not pd.read_csv("asked/dag_check.csv")["violated"].any()
    assert run(f"analyze panel.csv {ROW_FLAGS} --out lagged {FEW_FLAGS}") == 0
    assert "x[t-1]" in marginal.load_result("lagged").pag.nodes
    assert run(f"pag panel.csv {ROW_FLAGS}") == 0
    assert run(f"compare panel.csv {ROW_FLAGS} --variants mfci --alphas 0.05 {FEW_FLAGS}") == 0
