"""`compare` against a truth and over many tables."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from marginal import InputError, analyze, compare, learn_pag, plots, relations
from marginal.scores.pooling import limits, unit_weights
from pcalg_bridge import FciOptions, simulate

ONE = {"variants": ["mfci"], "alphas": [0.01], "resamples": 20, "n_jobs": 1}
SHARES = ["p_ratio", "n_ratio", "precision", "recall", "marginal_auc", "bootstrap_auc"]


@pytest.fixture(scope="module")
def tables():
    return [simulate(7, 0.4, 500, seed=seed, latents=1, shuffle=True) for seed in range(4)]


@pytest.fixture(scope="module")
def pooled(tables):
    return compare(tables, **ONE)


def claimed_and_true(table, dag, **known):
    pag = learn_pag(table, FciOptions.paper(alpha=0.01), **known)
    true = {pair for pair in nx.transitive_closure(dag).edges if set(pair) <= set(table)}
    return relations(pag).ancestors, true


def test_one_table_has_the_aucs_of_analyze(simulated, result):
    rows = compare(simulated[0], truth=simulated[1], learners=["boss"], **ONE | {"alphas": 0.05})
    row = rows.iloc[1]
    for ours, theirs in {"marginal": f"marginal_{row['size']}", "bootstrap": "bootstrap"}.items():
        assert row[f"{ours}_auc"] == pytest.approx(result.auc.at[f"{theirs}_frequency", "auc"])
    for name in SHARES:
        defined = rows.dropna(subset=name)
        assert defined[name].between(defined[f"{name}_low"], defined[f"{name}_high"]).all()
        assert (defined[f"{name}_low"] < defined[f"{name}_high"]).all()
    assert (rows["seconds"] > 0).all()


def test_many_tables_pool_their_claims_and_their_pairs(tables, pooled):
    found = [claimed_and_true(*each) for each in tables]
    right = sum(len(claimed & true) for claimed, true in found)
    assert right > 0
    row = pooled.iloc[0]
    assert row["precision"] == right / sum(len(claimed) for claimed, _ in found)
    assert row["recall"] == right / sum(len(true) for _, true in found)
    results = [
        analyze(table, truth=dag, alpha=0.01, resamples=20, n_jobs=1) for table, dag in tables
    ]
    pairs = pd.concat(each.ranking for each in results)
    auc = roc_auc_score(pairs["true_ancestor"], pairs["bootstrap_frequency"].fillna(0))
    assert row["bootstrap_auc"] == pytest.approx(auc)
    counts = sum(each.consistency[list("pdencf")] for each in results)
    assert_frame_equal(pooled[list("pdencf")], counts)
    assert (row["tables"], pooled.scores) == (4, None)


def test_each_tables_rows_are_those_of_its_own_comparison(tables, pooled):
    table, dag = tables[2]
    columns = [name + end for name in SHARES for end in ("", "_low", "_high")]
    own = pooled.by_table.query("table == 3").reset_index()
    assert_frame_equal(own[columns], compare(table, truth=dag, **ONE)[columns])


def test_workers_and_the_form_of_the_list_change_nothing(tables, pooled):
    frames, dags = zip(*tables, strict=True)
    other = compare(frames, truth=dags, **ONE | {"n_jobs": 2})
    assert_frame_equal(other.drop(columns="seconds"), pooled.drop(columns="seconds"))


def test_tables_of_other_widths_are_pooled_by_their_largest_and_smallest_marginals(tables):
    rows = compare([tables[0][0], tables[1][0].iloc[:, :4]], **ONE)
    assert rows["size"].tolist() == [(6 + 3) / 2, (5 + 3) / 2]
    assert "precision" not in rows


def test_neither_settled_nor_uncovered_pairs_are_scored():
    table, dag = simulate(6, 0.4, seed=8)
    claimed, true = claimed_and_true(table, dag)
    assert len(claimed) == len(claimed & true) == 3
    without_x6 = compare(table, truth=dag.subgraph(table.columns[:5]), **ONE).iloc[0]
    assert without_x6["recall"] == 1 / len([pair for pair in true if "X6" not in pair])
    against = compare(table, truth=dag, tiers=[["X6"], ["X1", "X2", "X3", "X4", "X5"]], **ONE)
    still_open = {pair for pair in true if pair[1] != "X6"}
    claimed, _ = claimed_and_true(table, dag, tiers=[["X6"], ["X1", "X2", "X3", "X4", "X5"]])
    assert against.at[0, "recall"] == len(claimed & still_open) / len(still_open)


def test_limits_are_wilsons_for_independent_cases_and_wider_for_dependent_ones():
    def of(hits, cases):
        weights = unit_weights(len(hits), [0])
        return limits(weights @ hits / (weights @ cases), len(hits), cases.sum())

    hits = (np.arange(400) < 100).astype(int)
    wilson = binomtest(100, 400).proportion_ci(method="wilson")
    assert of(hits, np.ones(400)) == pytest.approx(wilson, abs=0.003)
    assert of(10 * hits, np.full(400, 10)) == pytest.approx(wilson, abs=0.003)
    assert of(np.ones(5), np.ones(5))[0] < 0.6


def test_pcalgs_learners_run_at_each_alpha_and_lambdas_stay_apart(simulated):
    functions = [lambda table: nx.DiGraph(), lambda table: learn_pag(table)]
    rows = compare(simulated[0], variants=[], learners=["pc", *functions], resamples=2, n_jobs=1)
    names = ["pc 0.01", "pc 0.05", "function <lambda>", "function <lambda> #2"]
    assert rows.scores.columns[4:].tolist() == names
    assert [text.get_text() for text in plots.plot_comparison(rows).axes[0].legend_.texts] == names


def test_the_figure_shows_the_smallest_marginals(pooled):
    for axes, name in zip(plots.plot_comparison(pooled).axes, ("precision", "recall"), strict=True):
        assert axes.lines[0].get_xydata().tolist() == [pooled.loc[1, [name, "p_ratio"]].tolist()]


def test_a_list_is_checked_before_any_fit(tables):
    frames, dags = map(list, zip(*tables, strict=True))
    refused = {
        "table 2: .*constant": ([frames[0], frames[1].assign(X1=1)], None),
        "as many true DAGs": (frames, dags[0]),
        "every table its truth": ([tables[0], frames[1]], None),
        "each be a DataFrame": (tables[0], None),
    }
    for cause, (data, truth) in refused.items():
        with pytest.raises(InputError, match=cause):
            compare(data, truth=truth, learners=[lambda _: 1 / 0], **ONE)


def test_the_command_pools_files(cli, tables, pooled, tmp_path):
    files, truths = ([tmp_path / f"{k}.{end}" for k in range(4)] for end in ("csv", "txt"))
    for (table, dag), file, truth in zip(tables, files, truths, strict=True):
        table.to_csv(file, index=False)
        truth.write_text("dag {" + "\n".join([*dag, *map(" -> ".join, dag.edges)]) + "}")
    flags = ("--variants", "mfci", "--alphas", 0.01, "--resamples", 20, "--jobs", 1)
    flags += ("--out", tmp_path / "out", "--overwrite")
    code, output, _ = cli("compare", *files, "--truth", *truths, *flags)
    assert (code, "over 4 tables" in output) == (0, True)
    assert f"{pooled.at[1, 'precision']:.0%} (" in output.partition("Against the truth")[2]
    assert_frame_equal(pd.read_csv(tmp_path / "out" / "comparison.csv")[SHARES], pooled[SHARES])
    assert cli("compare", files[0], "--truth", truths[0], *flags)[0] == 0
    saved = {path.name for path in (tmp_path / "out").iterdir()}
    assert saved == {"comparison.csv", "comparison.png", "scores.csv"}
    assert "a file for each table" in cli("compare", *files, "--truth", truths[0])[2]
