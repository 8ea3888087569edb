"""A program written against release 33ef3cd: each public name, argument, command and flag it added.

It must keep working in every later release, so it imports nothing private and is never edited to
fit a change. It holds no score, wording, or complete list of files or columns: those may change.
"""

import json
from importlib import metadata

import numpy as np
import pandas as pd
import pytest

import marginal
import pcalg_bridge as bridge
from pcalg_bridge import PAG, FciOptions, Knowledge

TIERS = [["a", "b"], ["c"], ["d"]]
KNOWLEDGE = Knowledge(TIERS, [("a", "b")], [("a", "c")])
KNOWLEDGE_FILE = """/knowledge
addtemporal
1 a b
2 c
3 d

requiredirect
a c
"""
WITH_KNOWLEDGE = PAG.from_edges(["a --> c", "b o-> c", "c --> d"], "abcd")
FEW = {"resamples": 3, "n_jobs": 1}
FEW_FLAGS = "--resamples 3 --jobs 1"


@pytest.fixture(scope="module")
def table():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 500))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + c, "d": a + b + c + d})


@pytest.fixture
def folder(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.to_csv("table.csv", index=False)
    table.assign(a=np.where(table["a"] > 0, 1, 2)).to_csv("coded.csv", index=False)
    (tmp_path / "knowledge.txt").write_text(KNOWLEDGE_FILE)
    covariance = table.cov().to_numpy()
    triangle = ["\t".join(map(str, row[: k + 1])) for k, row in enumerate(covariance)]
    (tmp_path / "table.cov.txt").write_text("\n".join(["500", "a\tb\tc\td", *triangle]))
    return tmp_path


def run(line):
    (entry,) = set(metadata.entry_points(group="console_scripts", name="marginal"))
    return entry.load()(line.split())


def test_options():
    options = FciOptions(test="mixed", untestable="independent", keep_missing=True)
    assert (options.test, options.untestable, options.keep_missing) == (
        "mixed",
        "independent",
        True,
    )
    assert (FciOptions().untestable, FciOptions().keep_missing) == ("dependent", False)


def test_errors():
    for kind in (bridge.InputError, bridge.SetupError, bridge.FitError, marginal.EngineMismatch):
        error = kind("the cause", "The advice.")
        assert (error.cause, error.advice) == ("the cause", "The advice.")
        assert error.cause in str(error)
        assert error.advice in str(error)
    assert bridge.InputError(cause="the cause", advice="The advice.").cause == "the cause"


def test_knowledge(folder):
    assert Knowledge(tiers=TIERS, forbidden=[("a", "b")], required=[("a", "c")]) == KNOWLEDGE
    assert [list(pair) for pair in KNOWLEDGE.forbidden] == [["a", "b"]]
    read = bridge.read_knowledge(path="knowledge.txt")
    assert [list(tier) for tier in read.tiers] == TIERS
    assert [list(pair) for pair in read.required] == [["a", "c"]]
    with pytest.raises(bridge.InputError):
        Knowledge(tiers=[["a"], ["b"]], required=[("b", "a")])


def test_fits_with_knowledge(table):
    assert bridge.fci(table, knowledge=KNOWLEDGE) == WITH_KNOWLEDGE
    assert marginal.learn_pag(table, knowledge=KNOWLEDGE) == WITH_KNOWLEDGE
    assert bridge.crosscheck(table, WITH_KNOWLEDGE, knowledge=KNOWLEDGE).agrees
    bridge.assert_agrees(table, WITH_KNOWLEDGE, knowledge=KNOWLEDGE)


def test_graph_files(tmp_path):
    bridge.write_pag(WITH_KNOWLEDGE, tmp_path / "graph.gv")
    assert bridge.read_pag(tmp_path / "graph.gv", format="dot") == WITH_KNOWLEDGE
    (tmp_path / "model").write_text("[a][b][c|a:b]")
    dag = bridge.read_dag(tmp_path / "model", format="bnlearn")
    assert set(dag.edges) == {("a", "c"), ("b", "c")}
    (tmp_path / "matrix").write_text("a,b\n0,1\n0,0\n")
    dag = bridge.read_dag(tmp_path / "matrix", format="adjacency")
    assert set(dag.edges) == {("a", "b")}
    assert all(isinstance(note, str) for note in dag.graph["notes"])


def test_categories_and_gaps(folder):
    coded = marginal.read_table("coded.csv", categorical=["a"])
    assert not pd.api.types.is_numeric_dtype(coded["a"])
    assert marginal.learn_pag(coded, FciOptions(test="mixed")).edge("a", "c")
    coded.loc[:9, "b"] = np.nan
    assert marginal.analyze(coded, **FEW).settings["options"]["test"] == "mixed"

    gaps_seen = []

    def own_test(table, x, y, given):
        gaps_seen.append(table["b"].isna().sum())
        return 1.0

    bridge.fci(coded[["b", "c"]], FciOptions(test=own_test, keep_missing=True))
    assert set(gaps_seen) == {10}


def test_analysis(table, tmp_path):
    given = {"knowledge": KNOWLEDGE, "outcome": "d", "checkpoints": tmp_path / "kept"}
    result = marginal.analyze(table, keep_order=False, **given, **FEW)
    assert (result.pag, result.knowledge) == (WITH_KNOWLEDGE, KNOWLEDGE)
    assert (result.settings["outcome"], result.confirmed) == ("d", True)
    assert result.settings["ranked_by"] in ("marginal", "bootstrap", "joint")
    assert {"score_low", "score_high", "fits", "order_dependent", "known"} <= set(result.ranking)
    assert set(result.ranking["effect"].head(3)) == {"d"}
    marks = {"a --> b", "a <-- b", "a o-> b", "a <-o b", "a <-> b", "a o-o b", "other"}
    assert marks | {"a", "b", "full_pag", "kind", "fits", "adjacent"} <= set(result.edges)
    assert isinstance(result.explain(a="c", b="d"), str)
    assert result.explain(a="c", b="d") == result.explain("c", "d")
    assert result.versions["pcalg"] in result.methods
    assert marginal.analyze(table, **given, **FEW).ranking.equals(result.ranking)

    last = result.fits[-1]
    assert sorted(last.order) == sorted(last.variables)
    fit = marginal.Fit(last.kind, last.variables, last.relations, None, None, 0, last.order)
    assert fit.order == last.order
    assert (
        marginal.Fit(last.kind, last.variables, last.relations, order=last.order).order == fit.order
    )

    result.save(tmp_path / "saved")
    for name in ("edges.csv", "graph.svg", "methods.txt", "result.json"):
        assert (tmp_path / "saved" / name).exists()
    loaded = marginal.load_result(tmp_path / "saved")
    assert loaded.edges.equals(result.edges)
    assert (loaded.knowledge, loaded.explain("c", "d")) == (KNOWLEDGE, result.explain("c", "d"))


def test_other_analyses(table):
    assert marginal.analyze(table, learner="boss", **FEW).pag.edge("c", "d")
    from_matrix = marginal.analyze(table.corr(), n=500, keep_order=True, **FEW)
    assert (from_matrix.rows, from_matrix.pag.edge("c", "d").symbol) == (500, "-->")


def test_comparison(table):
    settings = {"variants": ["mfci"], "alphas": [0.05], "learners": ["boss"], "keep_order": True}
    compared = marginal.compare(table.corr(), n=500, knowledge=KNOWLEDGE, **settings, **FEW)
    assert set(compared["variant"]) == {"mfci", "boss"}
    assert {"conflicting_claims", "valid", "invalid_share", "untested_sets"} <= set(compared)
    assert {"cause", "effect", "mean", "lowest"} <= set(compared.scores)
    assert all(isinstance(note, str) for note in compared.notes)


def test_study(tmp_path):
    small = "--variables 5 --densities 0.5 --graphs 2 --variants mfci --resamples 2 --verify 0"
    added = "--shuffle-marginals --time-limit 99 --no-prevent-cycles --selection-bias"
    assert run(f"replicate --out {tmp_path} --jobs 1 {small} {added}") == 0
    settings = {"shuffle_marginals": True, "time_limit": 99, "selection_bias": True}
    stored = json.loads((tmp_path / "manifest.json").read_text())["settings"]
    study = marginal.Study(prevent_cycles=False, **settings)
    for name, value in settings.items():
        assert getattr(study, name) == stored[name] == value


@pytest.mark.parametrize("knowledge", ["--tier a b --tier c --tier d", "--knowledge knowledge.txt"])
def test_commands_with_knowledge(knowledge, folder, capsys):
    data = f"coded.csv --categorical a --test mixed --untestable independent {knowledge}"
    assert run(f"pag {data} --out graph.json") == 0
    assert bridge.read_pag("graph.json").edge("c", "d").symbol == "-->"
    assert run(f"crosscheck {data.replace('coded.csv', 'coded.csv graph.json')}") == 0
    assert run(f"analyze {data} {FEW_FLAGS} --outcome d --keep-order --out ranks") == 0
    result = marginal.load_result("ranks")
    assert [list(tier) for tier in result.knowledge.tiers] == TIERS
    assert (result.settings["outcome"], result.settings["keep_order"]) == ("d", True)
    capsys.readouterr()
    assert run("explain ranks c d") == 0
    assert capsys.readouterr().out.strip() == result.explain("c", "d").strip()
    assert run("explain ranks c absent") == 2
    one = "--variants mfci --alphas 0.05 --learners boss --keep-order"
    assert run(f"compare {data} {FEW_FLAGS} {one} --out both") == 0
    assert {"cause", "effect", "mean", "lowest"} <= set(pd.read_csv("both/scores.csv"))


def test_commands_on_a_covariance_file(folder):
    assert run("pag table.cov.txt --out graph.dot") == 0
    assert run("crosscheck table.cov.txt graph.dot --graph-format dot") == 0
    (folder / "truth").write_text("[a][b][c|a:b][d|c]")
    truth = "--truth truth --truth-format bnlearn"
    assert run(f"analyze table.cov.txt --learner boss {truth} {FEW_FLAGS} --out ranks") == 0
    assert marginal.load_result("ranks").rows == 500
