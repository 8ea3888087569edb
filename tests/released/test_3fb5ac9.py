"""A program written against release 3fb5ac9: every public name, argument, command and flag.

It must keep working in every later release, so it imports nothing private and is never edited to
fit a change.
"""

import dataclasses
import importlib.util
import json
import subprocess
import sys
from importlib import metadata

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import marginal
import pcalg_bridge as bridge
from marginal import plots
from pcalg_bridge import PAG, FciOptions

EDGES = ["a o-> c", "b o-> c", "c --> d"]
TRUTH = [("a", "c"), ("b", "c"), ("c", "d")]
READING = "--columns a b c d e --drop e --drop-missing --missing ? --header 2 --skip 3 "
READING += "--delimiter ; --decimal , --encoding cp1252"
FCI = "--max-set-size 2 --max-pdsep-size 9 --prevent-cycles --ties noncollider "
FCI += "--pdsep-colliders conservative"
ONE_FIT = f"{FCI} --variant mfci --alpha 0.01 --test spearman --time-limit 99 --rule paper"
RESAMPLING = "--marginal-sizes 3 --resamples 2 --seed 1 --engine fast --jobs 1"


@pytest.fixture(scope="module")
def table():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 500))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + c, "d": a + b + c + d})


@pytest.fixture
def folder(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    header, *rows = table.assign(e=1).to_csv(index=False, sep=";", decimal=",").splitlines()
    lines = ["Größe", header, "cm;cm;cm;cm;cm", *rows, "?;1;1;1;1"]
    (tmp_path / "messy.csv").write_text("\n".join(lines), "cp1252")
    table.to_excel("bare.xlsx", sheet_name="data", header=False, index=False)
    (tmp_path / "truth").write_text("a,c\nb,c\nc,d\n")
    return tmp_path


def run(line):
    (entry,) = set(metadata.entry_points(group="console_scripts", name="marginal"))
    return entry.load()(line.split())


def test_options():
    options = FciOptions(
        variant="cfci",
        alpha=0.1,
        prevent_cycles=False,
        ties="ambiguous",
        pdsep_colliders="plain",
        max_set_size=2,
        max_pdsep_size=3,
        selection_bias=True,
        test="g-squared",
        time_limit=9,
    )
    assert dataclasses.replace(options, test="spearman").max_pdsep_size == 3
    stock, paper = FciOptions(), FciOptions.paper(variant="fci", alpha=0.2)
    assert (stock.variant, stock.alpha, stock.test) == ("ifci", 0.05, "fisher-z")
    assert (stock.max_set_size, stock.time_limit, stock.selection_bias) == (None, None, False)
    assert (paper.prevent_cycles, paper.ties) == (True, "noncollider")
    assert (paper.pdsep_colliders, FciOptions.paper().variant) == ("conservative", "mfci")


def test_errors():
    assert issubclass(bridge.InputError, ValueError)
    assert issubclass(bridge.SetupError, RuntimeError)
    for kind in (bridge.RError, bridge.FitTimeout, marginal.EngineMismatch):
        assert issubclass(kind, bridge.FitError)
    for kind in (bridge.InputError, bridge.SetupError, bridge.FitError):
        assert str(kind("Any. Text")) == "Any. Text"
    assert "3 s" in str(bridge.FitTimeout.after(seconds=3))


def test_graphs(tmp_path):
    pag = PAG.from_edges(edges=EDGES, nodes="abcd", ambiguous=())
    assert PAG.from_amat(amat=pag.amat, nodes=pag.nodes, ambiguous=pag.ambiguous) == pag
    marks = {"source_mark": bridge.Mark.CIRCLE, "target_mark": bridge.Mark.ARROW}
    assert pag.edge(a="a", b="c") == bridge.Edge(source="a", target="c", **marks) == pag.edges[0]
    assert (pag.edges[0].symbol, bridge.Mark.NONE, bridge.Mark.TAIL) == ("o->", 0, 3)
    assert pag.to_networkx().edges["c", "d"]["marks"] == {"c": 3, "d": 2}
    (cycle,) = PAG.from_edges(["a --> b", "b --> c", "c <-> a"]).find_cycles()
    assert cycle == bridge.Cycle(path=("a", "b", "c"), closing_edge=cycle.closing_edge)
    assert not cycle.directed
    assert bridge.from_causal_learn(matrix=bridge.to_causal_learn(pag=pag), nodes="abcd") == pag
    for format in ("pcalg", "causal-learn", "tetrad", "dagitty", "json"):
        bridge.write_pag(pag=pag, path=tmp_path / "graph", format=format)
        assert bridge.read_pag(path=tmp_path / "graph", format=format) == pag
    bridge.write_pag(pag, tmp_path / "graph.dot")
    (tmp_path / "dag").write_text("a -> c\nb -> c\nc -> d\nL -> d")
    dag = bridge.read_dag(path=tmp_path / "dag", format="edges")
    assert bridge.oracle_pag(dag=dag, latent=["L"]) == pag
    claims = marginal.relations(pag=pag, rule="paper")
    assert np.array_equal(bridge.pag2anc(pag=pag), claims.matrix)
    assert marginal.Relations(pag=pag, matrix=claims.matrix).nodes == claims.pag.nodes
    assert claims.ancestors == claims.closure == {("c", "d")}
    assert (len(claims.non_ancestors), len(claims.ambiguous)) == (7, 4)
    assert claims.to_frame().at["c", "d"] == 1


def test_fits(table):
    pag, options = PAG.from_edges(EDGES), FciOptions()
    assert bridge.fci(table) == bridge.fci(data=table.corr(), options=options, n=500) == pag
    for engine in ("fast", "pcalg", None):
        assert marginal.learn_pag(data=table.corr(), options=options, engine=engine, n=500) == pag
    d_separated = getattr(nx, "is_d_separator", None) or nx.d_separated

    def oracle(table, x, y, given):
        return float(d_separated(nx.DiGraph(TRUTH), {x}, {y}, set(given)))

    assert bridge.fci(table, FciOptions(test=oracle)) == pag
    drawn, dag = bridge.simulate(
        variables=4, density=0.5, rows=20, seed=1, latents=1, signed=True, shuffle=True
    )
    assert (drawn.shape, len(dag)) == ((20, 4), 5)


def test_cross_checks(table, tmp_path):
    wrong = PAG.from_edges(["a o-o d", "c o-o d", "a o-> c"], "abcd")
    check = bridge.crosscheck(data=table.corr(), candidate=wrong, options=FciOptions(), n=500)
    assert isinstance(check, bridge.CrossCheck)
    assert (check.shd, check.agrees, check.candidate) == (3, False, wrong)
    assert (len(check.missing_edges), len(check.different_marks)) == (1, 1)
    (extra,) = check.extra_edges
    assert extra == bridge.ExtraEdge(edge=extra.edge, separating_set=("c",), p_value=extra.p_value)
    bridge.assert_agrees(data=table.corr(), candidate=check.reference, options=None, n=500)
    sizes = {"tables": 1, "variables": 4, "density": 0.9, "rows": 200, "latents": 0, "seed": 1}
    found = bridge.conformance(candidate=lambda t: PAG.from_edges([], t), options=None, **sizes)
    assert isinstance(found, bridge.Conformance)
    example = found.counterexample
    assert isinstance(example, bridge.Counterexample)
    assert (found.agreement, len(found.checks), example.check.agrees) == (0, 1, False)
    example.save(path=tmp_path / "small.csv")
    assert pd.read_csv(tmp_path / "small.csv").shape == example.table.shape
    if importlib.util.find_spec("causallearn"):
        assert bridge.causal_learn_fci(data=table, alpha=0.01, max_set_size=2) == check.reference


def test_reading_tables(table, folder):
    read = marginal.read_table(
        path="messy.csv",
        columns=list("abcde"),
        drop=["e"],
        drop_missing=True,
        missing=["?"],
        header=2,
        skip=[3],
        delimiter=";",
        decimal=",",
        encoding="cp1252",
    )
    assert read.equals(table)
    assert read.attrs["marginal.notes"]
    assert marginal.read_table("bare.xlsx", no_header=True, sheet="data").shape == table.shape


def test_analysis(table, tmp_path):
    shared = {"marginal_sizes": [3], "resamples": 4, "seed": 1, "rule": "paper", "engine": "fast"}
    shared |= {"data": table, "options": FciOptions.paper()}
    shared |= {"n_jobs": 1, "scheduler": None, "progress": False}
    result = marginal.analyze(truth=TRUTH, learner=None, verify=1, verify_time_limit=99, **shared)
    assert result.pag == result.relations.pag == PAG.from_edges(EDGES)
    kinds = ("marginal", "bootstrap", "joint")
    measures = ("frequency", "signed", "fits", "ancestral", "non_ancestral")
    columns = {f"{kind}_{measure}" for kind in kinds for measure in measures}
    columns |= {"cause", "effect", "score", "abs_correlation", "full_pag", "true_ancestor"}
    assert columns | {"marginal_3_signed", "marginal_3_frequency"} <= set(result.ranking)
    assert {"size", "fits", "failed", *"pdencf", "p_ratio", "f_ratio"} <= set(result.consistency)
    assert {"auc", "average_precision", "top_10_precision", "direction"} <= set(result.auc)
    assert {"ranking", "fpr", "tpr"} <= set(result.roc)
    assert {"fit", "says", "left_out"} <= set(result.contradictions(cause="c", effect="d"))
    assert {"variable", "association"} <= set(result.left_out_effects(cause="c", effect="d"))
    assert {"fit", "kind", "error"} <= set(result.failures)
    assert {"options", "engine", "rule", "marginal_sizes", "resamples"} <= set(result.settings)
    assert (result.settings["seed"], result.settings["options"]["test"]) == (1, "fisher-z")
    assert result.verification == {"compared": 1, "timed_out": 0}
    assert result.versions["pcalg"] in str(result)
    fit = marginal.Fit(
        kind="full",
        variables=result.fits[0].variables,
        relations=result.relations,
        error=None,
        verified=None,
        skipped_tests=0,
    )
    assert fit.variables == result.fits[0].variables
    result.save(folder=tmp_path, overwrite=True)
    assert marginal.load_result(path=tmp_path).ranking.equals(result.ranking)
    figures = [plots.plot_pag(pag=result.pag), plots.plot_consistency(result=result)]
    figures += [plots.plot_scores(result=result, score="marginal_signed"), plots.plot_roc(result)]
    assert all(isinstance(figure, Figure) for figure in figures)

    compared = marginal.compare(variants=["fci"], alphas=[0.01], **shared)
    columns = {"variant", "alpha", "engine", "edges", "ancestral_claims", "non_ancestral_claims"}
    assert columns | {"size", "p_ratio"} <= set(compared)
    learned = marginal.analyze(table, learner=marginal.learn_pag, resamples=1, n_jobs=1)
    assert learned.settings["engine"] == "function learn_pag"


def test_study(tmp_path):
    settings = {
        "variables": 7,
        "densities": [0.5],
        "graphs": 2,
        "rows": 2000,
        "signed_weights": True,
        "latents": 1,
        "shuffle_columns": True,
        "variants": ["mfci"],
        "alpha": 0.1,
        "prevent_cycles": False,
        "ties": "ambiguous",
        "pdsep_colliders": "plain",
        "max_set_size": 2,
        "max_pdsep_size": 3,
        "rule": "extended",
        "marginal_sizes": [6],
        "resamples": 2,
        "joint": True,
        "frequency": "count",
        "pooling": "mean",
        "pairs": "claimed",
        "seed": 1,
        "engine": "pcalg",
        "verify": 0,
        "verify_time_limit": 5.0,
    }
    flags = []
    for name, value in settings.items():
        flags.append(("--no-" if value is False else "--") + name.replace("_", "-"))
        flags += [] if isinstance(value, bool) else map(str, np.ravel(value))
    assert run(f"replicate --out {tmp_path} --jobs 1 {' '.join(flags)}") == 0
    study = marginal.Study(**settings)
    done = marginal.replicate(out=tmp_path, study=study, n_jobs=1, scheduler=None, progress=False)
    assert isinstance(done, marginal.Replication)
    assert settings.items() <= json.loads(json.dumps(done.manifest["settings"])).items()
    assert {"p_ratio", "p_ratio_low"} <= set(done.consistency)
    assert {"resampling", "score", "auc", "auc_low"} <= set(done.auc)
    assert {"claim", "paper", "ours", "reproduced"} <= set(done.claims)
    for name in ("consistency_by_graph.csv", "auc_by_graph.csv", "roc.csv", "claims.md"):
        assert (tmp_path / name).exists()


def test_commands(folder):
    data, truth = f"messy.csv {READING}", "--truth truth --truth-format edges --overwrite"
    assert run(f"pag {data} {ONE_FIT} {truth} --engine pcalg --out g --graph-format json") == 0
    assert bridge.read_pag("g") == PAG.from_edges(EDGES)
    crosscheck = f"crosscheck messy.csv g {READING} {ONE_FIT} --graph-format json"
    assert run(f"{crosscheck} --no-selection-bias") == 0
    assert run(f"{crosscheck} --no-prevent-cycles --selection-bias --alpha 1e-300") == 1
    verify = "--verify 1 --verify-time-limit 99"
    assert run(f"analyze {data} {ONE_FIT} {truth} {RESAMPLING} {verify} --out ranks") == 0
    for name in ("ranking.csv", "consistency.csv", "auc.csv", "roc.csv", "report.html"):
        assert (folder / "ranks" / name).exists()
    settings = marginal.load_result("ranks").settings
    assert (settings["options"]["max_pdsep_size"], settings["marginal_sizes"]) == (9, [3])
    compare = f"compare {data} {FCI} {RESAMPLING} --test fisher-z --time-limit 99 --rule paper"
    assert run(f"{compare} --variants fci cfci --alphas 0.1 --out both --overwrite") == 0
    assert pd.read_csv("both/comparison.csv")["variant"].tolist() == ["fci", "cfci"]
    assert run("pag bare.xlsx --no-header --sheet data --no-prevent-cycles --selection-bias") == 0
    assert run("pag absent.csv") == 2


@pytest.mark.parametrize("command", ["analyze bare.xlsx", "compare bare.xlsx", "replicate"])
def test_the_scheduler_flag(command, folder, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    sheet = "--no-header --sheet data --no-prevent-cycles" * ("xlsx" in command)
    assert run(f"{command} {sheet} --out out --scheduler tcp://127.0.0.1:8786") == 3
    assert "needs dask" in capsys.readouterr().err


def test_commands_without_a_table(tmp_path):
    assert run(f"demo --out {tmp_path} --overwrite") == run("doctor --install") == 0
    assert (tmp_path / "table.csv").exists()
    assert (tmp_path / "truth.csv").exists()
    version = subprocess.check_output([sys.executable, "-m", "marginal", "--version"], text=True)
    assert version.strip() == metadata.version("pcalg-bridge")
