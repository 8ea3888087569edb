import argparse
import json
import shlex
import subprocess

import pandas as pd
import pytest
from helpers import FAULTS, noise, public_table

from marginal import analyze, load_result
from marginal._analysis import findings_of
from marginal.cli.flags import Group
from pcalg_bridge import FciOptions, fci, read_pag, simulate

QUICK = ("--resamples", 3, "--jobs", 1)


def test_analyze_writes_what_python_returns(cli, simulated, result, table_file, tmp_path):
    dag, truth, out = simulated[1], tmp_path / "truth.txt", tmp_path / "out"
    edges = [f"{k}. {a} --> {b}" for k, (a, b) in enumerate(dag.edges, 1)]
    truth.write_text("\n".join(["Graph Nodes:", ";".join(dag), "", "Graph Edges:", *edges]))
    flags = ("--truth", truth, "--resamples", 20, "--jobs", 1, "--verify", 2, "--out", out)
    code, output, _ = cli("analyze", table_file, *flags)
    assert code == 0
    assert "Compared 2 fits with pcalg::fci: all equal." in " ".join(output.split())
    pd.testing.assert_frame_equal(pd.read_csv(out / "ranking.csv"), result.ranking)
    pd.testing.assert_frame_equal(pd.read_csv(out / "consistency.csv"), result.consistency)
    stored = json.loads((out / "result.json").read_text())
    assert stored["auc"] == pytest.approx(result.auc["auc"].to_dict())
    assert (stored["format_version"], stored["seed"], stored["engine"]) == (5, 0, "fast")
    assert stored["options"]["prevent_cycles"]
    assert {"R", "pcalg"} < set(stored["versions"])


def test_earlier_results_stay_without_the_flag(cli, table_file, tmp_path):
    command = ("analyze", table_file, *QUICK, "--out", tmp_path / "out")
    assert cli(*command)[0] == 0
    code, _, errors = cli(*command, "--seed", 1)
    assert (code, load_result(tmp_path / "out").settings["seed"]) == (2, 0)
    assert "--overwrite" in errors
    assert cli(*command, "--seed", 1, "--overwrite")[0] == 0
    assert load_result(tmp_path / "out").settings["seed"] == 1


def test_pag_defaults_to_stock_pcalg(cli, simulated, table_file, tmp_path):
    code, output, _ = cli("pag", table_file, "--out", tmp_path / "pag.csv")
    expected = fci(simulated[0], FciOptions())
    assert (code, read_pag(tmp_path / "pag.csv")) == (0, expected)
    assert all(str(edge) in output for edge in expected.edges)


def test_compare_shows_claims_beside_consistency(cli, table_file, tmp_path):
    code, output, _ = cli("compare", table_file, *QUICK, "--alphas", 0.01, "--out", tmp_path)
    assert code == 0
    assert "cause agrees" in output
    assert pd.read_csv(tmp_path / "comparison.csv")["variant"].value_counts().tolist() == [2] * 4


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda t: t.assign(b=t.b.mask(t.index == 3, "oops")),
            "'b' holds numbers, but also 'oops'",
        ),
        (lambda t: t.assign(seen=["2020-01-05", "2021-03-04"] * 25), "'seen' holds dates"),
        (lambda t: t.assign(patient_id=range(100, 150)), "'patient_id'"),
        (lambda t: t.assign(year=2020), "'year'"),
        (lambda t: t.assign(total=t.sum(axis=1)), "'total'"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(cli, change, cause, tmp_path):
    change(noise()).to_csv(tmp_path / "table.csv", index=False)
    code, output, errors = cli("analyze", tmp_path / "table.csv", "--out", tmp_path / "out")
    assert (code, output) == (2, "")
    assert errors.startswith("error: ")
    assert cause in errors
    assert not (tmp_path / "out").exists()


def test_dropped_rows_are_reported(cli, tmp_path):
    noise().mask(noise() > 2).to_csv(tmp_path / "table.csv", index=False)
    dropped = (noise() > 2).any(axis=1).sum()
    code, _, errors = cli("pag", tmp_path / "table.csv", "--drop-missing")
    assert code == 0
    assert f"Dropped {dropped} of 50 rows" in errors


def test_a_ring_of_circles_is_not_passed_off_as_ancestry(cli, tmp_path):
    table, file = simulate(6, 0.4, seed=0)[0], tmp_path / "table.csv"
    table.to_csv(file, index=False)
    flags = ("--variant", "mfci", "--ties", "noncollider", "--alpha", 0.01)
    _, edges, errors = cli("pag", file, *flags)
    assert all(e in edges for e in ["X2 o-o X4", "X4 o-o X5", "X5 o-o X6", "X2 o-o X6"])
    _, summary, _ = cli("analyze", file, *flags, *QUICK, "--out", tmp_path / "out")
    assert summary.startswith("No stable cause.")
    for text in (errors, " ".join(load_result(tmp_path / "out").notes)):
        assert "No causal graph fits this PAG: 12 of its 12 claims" in " ".join(text.split())


def test_a_failed_fit_exits_3(cli, table_file):
    code, _, errors = cli("pag", table_file, "--engine", "pcalg", "--time-limit", 1e-4)
    assert code == 3
    assert "--max-set-size" in errors


def test_doctor(cli):
    code, output, _ = cli("doctor")
    assert code == 0
    assert "R libraries:" in output
    assert output.count("engine: right") == 3


@pytest.mark.parametrize("command", ["analyze", "pag", "compare", "crosscheck", "replicate"])
def test_help(cli, command, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")
    assert "--max-set-size" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "flags", "shape"),
    [
        ("sachs.2005.continuous.txt", ["--test", "spearman"], (7466, 11)),
        ("college-plans.discrete.txt", ["--test", "g-squared"], (10318, 5)),
        ("airfoil-self-noise.continuous.txt", [], (1503, 6)),
        ("auto-mpg.data.mixed.max.3.categories.txt", [], (392, 8)),
        ("abalone.mixed.maximum.3.txt", [], (4177, 9)),
        ("hitters.txt", [], (322, 20)),
        ("crx.data.mixed.maximum.14.txt", ["--drop", "A5"], (690, 15)),
        ("winequality-red.continuous.txt", [], (1599, 12)),
    ],
)
def test_public_tables(cli, name, flags, shape, tmp_path):
    quick = ("--resamples", 1, "--jobs", 1)
    assert cli("analyze", public_table(name), *flags, *quick, "--out", tmp_path)[0] == 0
    result = load_result(tmp_path)
    assert (findings_of(result).rows, len(result.pag.nodes)) == shape


def test_one_refusal_gives_flags_that_work(cli, tmp_path):
    table = noise(60).round(3).assign(id=range(60), year=2020, kind=["x", "y", "NA"] * 20)
    table = table.assign(twice=2 * table.a, b=table.b.mask(table.index == 3, "oops"))
    table["free text"] = [f"seen by {k}" for k in range(60)]
    table.to_csv(tmp_path / "table.csv", index=False)
    code, _, errors = cli("pag", tmp_path / "table.csv")
    assert code == 2
    assert all(f"'{name}'" in errors for name in ("id", "year", "twice", "b", "free text"))
    code, _, errors = cli("pag", tmp_path / "table.csv", *shlex.split(errors.split("add: ")[1]))
    assert code == 0
    assert "1 in 'b', 20 in 'kind'" in " ".join(errors.split())


def test_two_columns_are_pointed_to_pag(cli, tmp_path):
    noise(columns="ab").to_csv(tmp_path / "table.csv", index=False)
    code, _, errors = cli("analyze", tmp_path / "table.csv", "--out", tmp_path / "out")
    assert (code, "`marginal pag`" in errors) == (2, True)


def test_too_few_rows_says_that_rows_were_dropped(cli, tmp_path):
    noise().assign(a=lambda t: t.a.mask(t.index > 5)).to_csv(tmp_path / "table.csv", index=False)
    errors = cli("pag", tmp_path / "table.csv", "--drop-missing")[2]
    assert "too few rows: 6 after --drop-missing left out 44" in errors


def test_a_flag_whose_argument_is_gone_fails():
    with pytest.raises(KeyError, match="jobs"):
        Group(argparse.ArgumentParser(), "running", analyze).add("--jobs", "workers")


def test_pag_prints_its_settings_and_how_to_get_those_of_analyze(cli, result, table_file, tmp_path):
    settings, other, confirmed = cli("pag", table_file)[1].splitlines()[:3]
    assert settings.startswith("Settings: --variant ifci --test fisher-z --alpha 0.05")
    assert "udag2pag confirmed" in confirmed
    assert (
        cli("pag", table_file, *other.split(": ")[1].split(), "--out", tmp_path / "g.json")[0] == 0
    )
    assert read_pag(tmp_path / "g.json") == result.pag


def test_a_series_gets_a_note(cli):
    assert "follow the order of the rows" in cli("pag", FAULTS / "tables" / "random-walks.csv")[2]


def test_a_covariance_file_in_each_command(cli, simulated, tmp_path):
    table, file, graph = simulated[0], tmp_path / "table.cov.txt", tmp_path / "graph.json"
    rows = [
        " ".join(map(repr, row[: k + 1])) for k, row in enumerate(table.cov().to_numpy().tolist())
    ]
    file.write_text("\n".join([str(len(table)), " ".join(table), *rows]))
    assert cli("pag", file, "--out", graph)[0] == cli("crosscheck", file, graph)[0] == 0
    assert read_pag(graph) == fci(table)
    code, output, _ = cli("analyze", file, *QUICK, "--out", tmp_path / "out")
    assert (code, "no rows to redraw" in " ".join(output.split())) == (0, True)
    assert cli("compare", file, *QUICK)[0] == 0
    assert "suits only" in cli("pag", file, "--test", "mixed")[2]


def test_a_cohort_as_r_saves_it_in_each_command(cli, tmp_path):
    file, graph = tmp_path / "pbc.csv", tmp_path / "graph.json"
    subprocess.run(
        ["Rscript", "-e", "write.csv(survival::pbc, commandArgs(TRUE))", file], check=True
    )
    columns = ["age", "sex", "bili", "albumin", "chol", "edema", "status"]
    (tmp_path / "known.txt").write_text("/knowledge\nforbiddirect\nchol edema\n")
    known = [
        "--columns",
        *columns,
        "--categorical",
        "status",
        "--knowledge",
        tmp_path / "known.txt",
    ]
    known += ["--tier", *columns[:2], "--tier", *columns[2:-1], "--tier", "status"]
    assert cli("pag", file, *known, "--out", graph)[0] == 0
    assert cli("crosscheck", file, graph, *known)[0] == cli("compare", file, *known, *QUICK)[0] == 0
    more = ("--verify", 3, "--outcome", "status", "--out", tmp_path / "out")
    assert cli("analyze", file, *known, *QUICK, *more)[0] == 0
    result = load_result(tmp_path / "out")
    assert (findings_of(result).rows, result.settings["options"]["test"]) == (418, "mixed")
    assert result.verification == {"compared": 3, "timed_out": 0}
    assert result.confirmed
    assert "134 in 'chol'" in " ".join(result.notes)
    assert {
        ("albumin", "age"),
        ("status", "bili"),
        ("chol", "edema"),
    } <= result.relations.non_ancestors
    assert result.ranking["effect"].iloc[0] == "status"


def test_a_truth_may_cover_some_columns(cli, table_file, tmp_path):
    (tmp_path / "truth.csv").write_text("cause,effect\nX1,X2\nX2,X3\n")
    assert "covers 3 of 7" in cli("pag", table_file, "--truth", tmp_path / "truth.csv")[2]
    assert (
        cli(
            "analyze",
            table_file,
            *QUICK,
            "--truth",
            tmp_path / "truth.csv",
            "--out",
            tmp_path / "out",
        )[0]
        == 0
    )
    assert load_result(tmp_path / "out").ranking["true_ancestor"].notna().sum() == 6
