"""A program written against release 84898c6: each public name, argument, command and flag it added.

It must keep working in every later release, so it imports nothing private and is never edited to
fit a change. It holds no score, wording, or complete list of files or columns: those may change.
"""

from importlib import metadata

import numpy as np
import pandas as pd
import pytest

import marginal
import pcalg_bridge as bridge
from pcalg_bridge import Knowledge

TRIAL = Knowledge([["age", "site"], ["pulse"], ["risk"]], randomized=["arm"])
FEW_FLAGS = "--resamples 3 --jobs 1"
CLAIM_COLUMNS = {"cause", "effect", "probability", "verdict", "score"}
MODEL_COLUMNS = {"boss_share", "assumes_no_confounder"}
EFFECT_COLUMNS = {
    *("cause", "effect", "probability", "cause_level", "reference_level", "effect_level"),
    *("size", "size_low", "size_high", "adjusted_for", "rows", "robustness", "note"),
}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    age, site, pulse, risk = rng.normal(size=(4, 600))
    treated = rng.random(600) < 0.5
    pulse += age + site - treated
    arm = np.where(treated, "drug", "placebo")
    return pd.DataFrame(
        {"age": age, "site": site, "arm": arm, "pulse": pulse, "risk": risk + pulse}
    )


@pytest.fixture(scope="module")
def result(table):
    truth = [("age", "pulse"), ("site", "pulse"), ("arm", "pulse"), ("pulse", "risk")]
    return marginal.analyze(table, knowledge=TRIAL, truth=truth, resamples=50, n_jobs=1)


@pytest.fixture
def folder(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.to_csv("table.csv", index=False)
    return tmp_path


def run(line):
    (entry,) = set(metadata.entry_points(group="console_scripts", name="marginal"))
    return entry.load()(line.split())


def test_knowledge(table):
    known = Knowledge(randomized=["age"], forbidden_edges=[("risk", "pulse")])
    assert (list(known.randomized), list(known.forbidden_edges)) == (["age"], [("risk", "pulse")])
    numbers = table.drop(columns="arm")
    for learn in (bridge.fci, marginal.learn_pag):
        assert str(learn(numbers, knowledge=known).edge("age", "pulse")) == "age --> pulse"
    patterns = Knowledge([["a*", "s*"], ["p*"]])
    edge = marginal.learn_pag(numbers[["age", "pulse"]], knowledge=patterns).edge("age", "pulse")
    assert str(edge) == "age o-> pulse"


def test_claims(result):
    claims = result.claims
    assert set(claims.columns) >= CLAIM_COLUMNS | MODEL_COLUMNS | {"true_ancestor"}
    claims = claims.set_index(["cause", "effect"])
    assert claims.loc[("arm", "pulse"), "verdict"] == "likely cause"
    assert claims.loc[("risk", "age"), ["verdict", "probability"]].tolist() == ["ruled out", 0]
    assert claims["probability"].between(0, 1).all()


def test_effects(result):
    assert set(result.effects.columns) >= EFFECT_COLUMNS
    effects = result.effects.set_index(["cause", "effect"])
    trial, learned = effects.loc["arm", "pulse"], effects.loc["pulse", "risk"]
    assert (trial["cause_level"], trial["reference_level"]) == ("drug", "placebo")
    assert trial["size_low"] < -1 < trial["size_high"]
    assert (trial["adjusted_for"], trial["rows"]) == ("age, site", 600)
    assert learned["size"] == pytest.approx(1, abs=0.2) and 0 < learned["robustness"] < 1


def test_saving(result, tmp_path):
    result.save(tmp_path)
    for name in ("claims.csv", "effects.csv", "graph.dagitty"):
        assert (tmp_path / name).stat().st_size
    assert set(pd.read_csv(tmp_path / "claims.csv").columns) >= CLAIM_COLUMNS
    loaded = marginal.load_result(tmp_path)
    assert loaded.claims.equals(result.claims) and loaded.effects.equals(result.effects)
    assert all(isinstance(note, str) for note in loaded.notes)
    assert list(loaded.notes) == list(result.notes)


def test_plain_bootstrap_and_dags(table):
    few = {"resamples": 3, "n_jobs": 1}
    assert marginal.analyze(table, plain_bootstrap=True, **few).settings["plain_bootstrap"] is True
    assert marginal.analyze(table, learner="boss", **few).fits[0].dag.shape == (5, 5)


def test_missing_markers(folder, table):
    table.assign(age=[99, *table["age"][1:]]).to_csv("coded.csv", index=False)
    for missing in (["age=99"], {"age": 99}):
        assert marginal.read_table("coded.csv", missing=missing)["age"].isna().sum() == 1
    assert run("pag coded.csv --missing age=99") == 0


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_labelled_files(folder, table, suffix):
    pyreadstat = pytest.importorskip("pyreadstat")
    coded = table.assign(arm=(table["arm"] == "drug") + 1)
    labels = {"arm": {1: "placebo", 2: "drug"}}
    getattr(pyreadstat, f"write_{suffix}")(coded, f"table.{suffix}", variable_value_labels=labels)
    assert marginal.read_table(f"table.{suffix}")["arm"].tolist() == table["arm"].tolist()


def test_flags(folder, capsys):
    known = "--randomized arm --tier age site --tier p* --tier risk"
    assert run(f"analyze table.csv --out out {known} --plain-bootstrap {FEW_FLAGS}") == 0
    assert marginal.load_result("out").knowledge.randomized == ("arm",)
    assert run("explain out pulse risk --marginals") == 0
    assert run(f"pag table.csv {known}") == 0
    assert "arm --> pulse" in capsys.readouterr().out
    assert run(f"compare table.csv {known} --variants mfci --alphas 0.05 {FEW_FLAGS}") == 0
