import json
import re
import shutil
from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE
from scipy.integrate import trapezoid
from sklearn.metrics import roc_auc_score

from marginal import Study, replicate
from marginal.resampling import Workers
from marginal.scores import evaluate, pairs
from marginal.scores.pooling import unit_weights, weighted_auc
from marginal.study import running
from marginal.study.claims import judge
from marginal.study.estimates import Estimates
from marginal.study.running import run_trials
from marginal.study.trial import _draws, run_trial
from pcalg_bridge import InputError

SMALL = Study(graphs=2, resamples=5, verify=0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    replicate(folder, SMALL, n_jobs=1)
    return folder


@pytest.mark.parametrize("name", ["consistency.csv", "auc.csv", "claims.csv"])
def test_small_replication_equals_the_committed_tables(folder, name):
    """They come from: marginal replicate --graphs 2 --resamples 5 --out DIR"""
    committed = pd.read_csv(REFERENCE / "replication" / name)
    pd.testing.assert_frame_equal(pd.read_csv(folder / name), committed)


def test_figures_and_manifest(folder):
    assert len(list(folder.glob("*.png"))) == 8
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["fits"], manifest["failed_fits"]) == (2 * 2 * 3 * 16, 0)
    assert manifest["settings"]["rule"] == "paper"


def test_variants_see_the_same_marginals(folder):
    tallies = json.loads((folder / "checkpoints" / "density-0.2-graph-1.json").read_text())[
        "tallies"
    ]
    held = [entry["held"] for entry in tallies if entry["size"] == 15]
    assert held == [held[0]] * 3


def test_pcalg_engine_gives_the_same_study(tmp_path):
    study = Study(variables=6, densities=(0.4,), graphs=2, resamples=3, verify=5)
    fast = replicate(tmp_path / "fast", study, n_jobs=1)
    slow = replicate(tmp_path / "pcalg", replace(study, engine="pcalg"), n_jobs=1)
    assert fast.auc.equals(slow.auc)
    assert fast.consistency.equals(slow.consistency)
    assert fast.manifest["verification"] == {"compared": 5, "timed_out": 0}
    assert set(fast.claims["reproduced"]) == {"not run"}


def test_other_settings_on_the_same_folder_are_refused(folder, tmp_path):
    with pytest.raises(InputError, match=r"alpha is 0\.05 there and 0\.01 here"):
        replicate(folder, replace(SMALL, alpha=0.01))
    shutil.copy(folder / "auc.csv", tmp_path)
    with pytest.raises(InputError, match="cannot be resumed"):
        replicate(tmp_path, SMALL)


@pytest.mark.parametrize(
    "reading", [{}, {"frequency": "count"}, {"pooling": "mean"}, {"pairs": "claimed"}]
)
@pytest.mark.parametrize("truth", ["dag", "pag"])
def test_each_reading_of_the_auc(folder, reading, truth):
    trials = run_trials(SMALL, folder / "checkpoints", Workers(1, None, False))
    off, dags = ~np.eye(20, dtype=bool), []
    for trial in trials[2:]:
        counts = trial.tallies["mfci"]["marginal", 15]
        scores = counts.ancestral / (1 if "frequency" in reading else np.maximum(counts.held, 1))
        kept = off & (scores > 0) if "pairs" in reading else off
        dags.append((trial.truths[truth][kept], scores[kept]))
    pooled = [tuple(map(np.concatenate, zip(*dags, strict=True)))]
    expected = np.mean([roc_auc_score(*dag) for dag in (dags if "pooling" in reading else pooled)])
    aucs = Estimates(replace(SMALL, **reading), trials).auc[truth]
    assert aucs[0.2, "mfci", "marginal", 15, "frequency"][0] == pytest.approx(expected)


@pytest.mark.parametrize("prefix", ["", "pag_"])
def test_each_truths_curves_and_claims_agree_with_its_aucs(folder, prefix):
    keys, name = ["density", "variant", "resampling", "size", "score"], f"{prefix}auc"
    auc, claims = (pd.read_csv(folder / f"{table}.csv") for table in ("auc", "claims"))
    curves = pd.read_csv(folder / f"{prefix}roc.csv").groupby(keys, sort=False)
    areas = [trapezoid(curve["tpr"], curve["fpr"]) for _, curve in curves]
    assert areas == pytest.approx(auc[name].tolist())
    rows = auc.query("density == 0.1 and resampling == 'marginal' and score == 'frequency'")
    ours = claims.set_index("claim")[f"{prefix}ours"]
    assert ours["Density 0.1: their AUCs reach"] == rows[name].max()
    assert f"| 0.9184 | {rows[name].max():.3f} (" in (folder / "claims.md").read_text()

    stored = json.loads((folder / "checkpoints" / "density-0.2-graph-1.json").read_text())
    expected = evaluate(np.array(stored["abs_correlation"]), np.array(stored[f"{prefix}truth"]) > 0)
    last = pd.read_csv(folder / "auc_by_graph.csv").iloc[-1]
    assert {metric: last[prefix + metric] for metric in expected} == pytest.approx(expected)


def test_bootstrap_over_dags_equals_scikit_learn():
    rng = np.random.default_rng(0)
    dags = [(rng.random(30) < 0.3, rng.integers(5, size=30)) for _ in range(4)]
    weights = unit_weights(4, [0])[:20]
    labels, values = map(np.concatenate, zip(*dags, strict=True))
    expected = [roc_auc_score(labels, values, sample_weight=row.repeat(30)) for row in weights]
    assert weighted_auc(dags, weights) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("relation", "verdicts"),
    [("=", "no yes no"), (">", "yes undecided no"), ("<", "no undecided yes")],
)
def test_verdicts(relation, verdicts):
    assert [judge(relation, paper, 0.4, 0.6) for paper in (0.3, 0.5, 0.7)] == verdicts.split()


def test_shuffled_marginals_differ_only_in_their_order():
    plain, shuffled = (_draws(replace(SMALL, shuffle_marginals=on), 0.2, 0) for on in (False, True))
    assert [draw._replace(columns=tuple(sorted(draw.columns))) for draw in shuffled] == plain
    changed = [a.kind for a, b in zip(plain, shuffled, strict=True) if a != b]
    assert changed == ["marginal"] * 10


def test_rules_5_to_7_need_the_guard_off_and_their_tails_rule_ancestry_out(monkeypatch):
    with pytest.raises(InputError, match="prevent_cycles cannot be combined"):
        Study(selection_bias=True)
    ring = np.linalg.inv(np.eye(4) + 0.4 * nx.to_numpy_array(nx.cycle_graph(4)))
    values = np.random.default_rng(0).multivariate_normal(np.zeros(4), ring, 2000)
    drawn = pd.DataFrame(values, columns=list("abcd")), nx.empty_graph("abcd", nx.DiGraph)
    monkeypatch.setattr("marginal.study.trial.simulated", lambda *_: drawn)
    # In a ring of circles every node is a fork. Rule 5 makes all its edges undirected.
    for on, verdict in {False: 1, True: -1}.items():
        study = Study(variables=4, alpha=1e-4, prevent_cycles=False, selection_bias=on, resamples=1)
        assert set(pairs(run_trial(study, 0.1, 0, set()).full["fci"])) == {verdict}


@pytest.mark.parametrize("graphs", [1, 2])
def test_a_study_without_ancestral_claims_has_figures(cli, graphs, tmp_path):
    flags = "--variables 5 --densities 0.4 --rows 200 --marginal-sizes 3 --resamples 2 --verify 0"
    command = ("replicate", *flags.split(), "--variants=mfci", "--jobs=1", "--graphs", graphs)
    assert cli(*command, "--out", tmp_path)[0] == 0
    assert pd.read_csv(tmp_path / "consistency.csv")["p_ratio"].isna().all()
    assert len(list(tmp_path.glob("*.png"))) == 4


def test_slow_dags_do_not_come_last():
    keys = list(product((0.1, 0.2), range(50)))
    to_verify = running._to_verify(Study(), keys)
    order = running._in_turn(keys, to_verify)
    assert sorted(order) == keys
    assert sum(map(len, to_verify.values())) == 24
    assert not any(to_verify[key] for key in order[-20:])
    assert {density for density, _ in order[-5:]} == {0.1}


@pytest.mark.parametrize(
    "flags",
    [
        *(
            f"--{name} 1000000000"
            for name in ("resamples", "graphs", "variables", "rows", "latents")
        ),
        "--graphs 5000 --variables 400",
        "--graphs 10000 --verify 1000000000",
    ],
)
def test_absurd_sizes_are_refused_before_any_work(cli, flags, tmp_path):
    code, _, errors = cli("replicate", "--out", tmp_path / "study", *flags.split())
    assert code == 2
    assert re.search("at most|the limit is|it needs 2 to", errors)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("length", [None, 4040, 4070, 4090, 10_000])
def test_an_overlong_folder_is_refused_before_any_work(cli, length, tmp_path):
    out = f"{tmp_path}{('/' + 'x' * 199) * 60}"[:length] if length else tmp_path / ("x" * 300)
    code, _, errors = cli("replicate", "--out", out)
    assert (code, "too long" in errors) == (2, True)
    assert not any(tmp_path.iterdir())
