import itertools
import shlex
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from handmade import prose
from helpers import REFERENCE, binned, noise, public_table
from pandas.testing import assert_frame_equal
from sklearn.metrics import average_precision_score, roc_auc_score

import marginal
from marginal import EngineMismatch, analyze, compare, learn_pag
from marginal._analysis import findings_of
from marginal.engine import fast, search
from marginal.resampling.draws import Scheme, plan, plan_by_name
from marginal.scores.accuracy import evaluate
from pcalg_bridge import PAG, FciOptions, FitTimeout, InputError, Knowledge, fci

# What the learner below answers on each set of columns.
SCRIPT = {
    "abcd": ["a --> b", "c o-o d"],
    "abc": ["a --> b"],
    "abd": ["b --> a"],
    "acd": ["c --> d"],
    "bcd": ["b o-o c"],
}


def scripted(table):
    return PAG.from_edges(SCRIPT["".join(sorted(table.columns))], table.columns)


@pytest.fixture(scope="module")
def by_hand():
    settings = {
        "marginal_sizes": [3],
        "resamples": 12,
        "keep_order": True,
        "truth": [("a", "b"), ("c", "d")],
    }
    result = analyze(noise(), learner=scripted, n_jobs=1, **settings)
    drawn = ["".join(fit.variables) for fit in result.fits if fit.kind == "marginal"]
    counts = [drawn.count(name) for name in ("abc", "abd", "acd", "bcd")]
    assert all(counts)
    return result, *counts


def test_confusion_matrix_by_hand(by_hand):
    result, abc, abd, acd, bcd = by_hand
    row = result.consistency.iloc[0]
    assert (row.p, row.d, row.e) == (abc, abd, acd)
    assert (row.n, row.c, row.f) == (5 * abc + 4 * abd + 4 * acd + 2 * bcd, abd, acd + 2 * bcd)
    assert row.p_ratio == abc / (abc + abd + acd)


def test_scores_by_hand(by_hand):
    result, abc, abd, *_ = by_hand
    row = result.ranking.set_index(["cause", "effect"]).loc["a", "b"]
    assert (row.marginal_fits, row.marginal_ancestral) == (abc + abd, abc)
    assert row.marginal_frequency == abc / (abc + abd)
    assert row.marginal_signed == (abc - abd) / (abc + abd)
    assert (row.bootstrap_signed, row.full_pag, row.true_ancestor) == (1, "ancestral", True)
    # Of two true pairs, one outranks all ten false ones and the other ties with them.
    assert result.auc.at["bootstrap_frequency", "auc"] == 0.75
    assert result.auc.at["bootstrap_signed", "auc"] == pytest.approx(19.5 / 20)


def test_contradictions_by_hand(by_hand):
    result, _, abd, *_ = by_hand
    assert result.contradictions("a", "b")["left_out"].tolist() == [("c",)] * abd
    suspects = result.left_out_effects("a", "b").set_index("variable")["association"]
    assert suspects.to_dict() == pytest.approx({"c": 1, "d": -1})


def test_metrics_by_hand():
    truth = np.array([[0, 1, 1], [0, 0, 0], [0, 0, 0]], bool)
    scores = np.array([[0, 0.9, 0.2], [0.1, 0, 0.5], [0.2, np.nan, 0]])
    assert evaluate(scores, truth) == pytest.approx(
        {"auc": 6.5 / 8, "average_precision": 0.75, "top_10_precision": 2 / 6, "direction": 0.75}
    )


def test_a_ratio_of_nothing_is_missing():
    result = analyze(noise(), learner=lambda t: PAG.from_edges([], t), resamples=2, n_jobs=1)
    assert result.consistency["p_ratio"].isna().all()
    assert (result.consistency["n_ratio"] == 1).all()


def test_ranking_is_ordered_and_scored_by_scikit_learn(result):
    ranking = result.ranking
    assert len(ranking) == 7 * 6
    assert ranking["score"].is_monotonic_decreasing
    assert result.consistency["size"].tolist() == [6, 5]
    ranking = ranking.merge(result.claims[["cause", "effect", "probability"]])
    for name, row in result.auc.iterrows():
        pair = ranking["true_ancestor"], ranking[name].fillna(0)
        assert row["auc"] == pytest.approx(roc_auc_score(*pair))
        assert row["average_precision"] == pytest.approx(average_precision_score(*pair))


@pytest.mark.parametrize("keep_order", [True, False])
@pytest.mark.parametrize("test", ["fisher-z", "spearman", "mixed", "g-squared"])
@pytest.mark.filterwarnings("ignore:There were too few rows")
def test_each_fit_is_pcalgs_on_the_rows_and_columns_drawn(simulated, test, keep_order):
    share = {"mixed": 0.5, "g-squared": 1}.get(test, 0)
    table = binned(simulated[0].round(1), np.random.default_rng(0), share, 3).iloc[:, ::-1]
    options = FciOptions.paper(test=test)
    settings = {"resamples": 2, "seed": 4, "n_jobs": 1, "plain_bootstrap": True}
    result = analyze(table, options, marginal_sizes=[5], keep_order=keep_order, **settings)
    wanted = dict.fromkeys([Scheme("marginal", 5), Scheme("bootstrap", 7), Scheme("joint", 5)], 2)
    draws = plan(7, wanted, 4) if keep_order else plan_by_name(list(table), wanted, 4)
    for fit, draw in zip(result.fits, draws, strict=True):
        rows = slice(None) if draw.row_seed is None else draw.rows(len(table))
        sample = table.iloc[rows, list(draw.columns)]
        assert fit.relations.pag == fci(sample, options)
        assert (fit.order or fit.variables) == tuple(sample)
        assert fit.relations.nodes == tuple(name for name in table if name in sample)


def test_redrawn_rows_count_as_half_as_many(simulated):
    table = simulated[0]
    result = analyze(table, marginal_sizes=[5], resamples=10, seed=4, n_jobs=1)
    wanted = dict.fromkeys([Scheme("marginal", 5), Scheme("bootstrap", 7), Scheme("joint", 5)], 10)
    differing = 0
    for fit, draw in zip(result.fits, plan_by_name(list(table), wanted, 4), strict=True):
        if draw.row_seed is not None:
            sample = table.iloc[draw.rows(len(table)), list(draw.columns)]
            assert fit.relations.pag == fci(sample.corr(), FciOptions.paper(), n=len(table) // 2)
            differing += fit.relations.pag != learn_pag(sample, FciOptions.paper())
    assert differing


def test_workers_and_engine_change_nothing_but_the_seed_does(simulated, result):
    table, dag = simulated
    other = analyze(table, truth=dag, resamples=20, n_jobs=2, engine="pcalg")
    assert_frame_equal(other.ranking, result.ranking)
    assert_frame_equal(other.consistency, result.consistency)
    assert (other.settings["engine"], result.settings["engine"]) == ("pcalg", "fast")
    reseeded = analyze(table, truth=dag, resamples=20, n_jobs=1, seed=1)
    assert not reseeded.ranking.equals(result.ranking)


def test_verification_counts_what_it_compared(simulated):
    settings = {"resamples": 2, "n_jobs": 1, "verify": 3}
    assert analyze(simulated[0], **settings).verification == {
        "compared": 3,
        "timed_out": 0,
    }
    hurried = analyze(simulated[0], verify_time_limit=1e-4, **settings)
    assert hurried.verification == {"compared": 0, "timed_out": 3}


def test_verification_fails_loudly_on_a_wrong_engine(simulated, monkeypatch):
    monkeypatch.setattr(
        fast, "search", lambda s, o, *rest: search.search(s, replace(o, alpha=0.9), *rest)
    )
    with pytest.raises(EngineMismatch, match="differ in adjacencies"):
        analyze(simulated[0], resamples=2, n_jobs=1, verify=9)


@pytest.mark.parametrize("run", [analyze, compare])
def test_pcalg_orients_the_full_pag_of_every_analysis(simulated, monkeypatch, run):
    monkeypatch.setattr(fast, "orient", lambda adjacent, *_: adjacent.astype(np.int8))
    with pytest.raises(EngineMismatch, match="udag2pag differ in"):
        run(simulated[0], resamples=1)


def test_degenerate_bootstrap_samples_are_counted_and_shown():
    table = noise().assign(**{"No. of kids": np.eye(50)[0]})
    result = analyze(table, resamples=20, n_jobs=1, plain_bootstrap=True)
    failed = result.failures.query("kind == 'bootstrap'")
    assert 0 < len(failed) < 20
    assert set(failed["error"]) == {"degenerate sample: constant columns: 'No. of kids'"}
    assert (result.ranking["bootstrap_fits"] == 20 - len(failed)).all()
    assert f"{len(failed)} of 20 bootstrap fits failed" in str(result)


def test_if_most_resamples_fail_there_is_no_result_and_the_advice_works(cli, tmp_path):
    rare = {f"rare {k}": np.eye(50)[k] for k in range(4)}
    noise().assign(**rare).to_csv(tmp_path / "table.csv", index=False)
    command = ("analyze", tmp_path / "table.csv", "--out", tmp_path / "out", "--resamples", 20)
    code, _, errors = cli(*command, "--plain-bootstrap")
    assert code == 2
    assert "bootstrap fits failed, so there is no result" in prose(errors)
    assert not (tmp_path / "out" / "result.json").exists()
    advice = shlex.split(errors[errors.index("--drop") :].splitlines()[0].rstrip("."))
    assert cli(*command, "--plain-bootstrap", *advice)[0] == 0


def test_a_resample_that_fails_or_times_out_is_counted_but_the_full_fit_raises():
    def learner(table):
        if "a" not in table:
            time.sleep(60)
        return scripted(table) if "b" in table else 1 / 0

    settings = {"learner": learner, "resamples": 6, "n_jobs": 1}
    result = analyze(noise(), FciOptions(time_limit=0.3), **settings)
    assert {e.split(":")[0] for e in result.failures["error"]} == {
        "FitTimeout",
        "ZeroDivisionError",
    }
    assert result.consistency["failed"].sum() == (result.failures["kind"] == "marginal").sum()
    with pytest.raises(FitTimeout):
        analyze(noise(columns="bcd"), FciOptions(time_limit=0.3), **settings)


def test_discrete_table_with_text_levels():
    table, options = (
        pd.read_csv(REFERENCE / "r" / "discrete.csv"),
        FciOptions.paper(test="g-squared"),
    )
    coded, text = (
        analyze(t, options, resamples=2, n_jobs=1) for t in (table, "k" + table.astype(str))
    )
    assert coded.pag == fci(table, options)
    assert [fit.relations.pag for fit in coded.fits] == [fit.relations.pag for fit in text.fits]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"marginal_sizes": [4]}, "from 2 to 3"),
        ({"resamples": 0}, "resamples"),
        ({"resamples": 10**9}, "resamples must be at most"),
        ({"outcome": "A"}, "nearest: 'a'"),
        ({"learner": scripted, "knowledge": Knowledge([["a"], ["b"]])}, "takes no knowledge"),
        ({"seed": -1}, "seed"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"rule": "other"}, "rule"),
        ({"truth": [("a", "z")]}, "covers 1 of the columns"),
        ({"truth": ["ab", "ba"]}, "a DAG must be"),
        ({"truth": [("a", "b"), ("b", "a")]}, "cycle"),
        ({"options": FciOptions(selection_bias=True)}, "selection bias"),
        ({"engine": "pcalg", "verify": 1}, "verify"),
    ],
)
def test_refuses_bad_settings(settings, cause):
    with pytest.raises(InputError, match=cause):
        analyze(noise(), **settings)


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda t: noise(300, "abcdefgh", 1).add(t.a, axis=0), "hidden factors could explain"),
        (lambda t: t.head(30), "30 rows are few"),
    ],
)
def test_says_when_data_look_unfit(change, note):
    assert not findings_of(analyze(noise(300), resamples=1, n_jobs=1)).data_notes
    assert note in " ".join(analyze(change(noise(300)), resamples=1, n_jobs=1).notes)


def test_compare_uses_the_marginals_of_analyze(simulated, result):
    table = simulated[0]
    settings = {"variants": ["fci", "mfci"], "alphas": [1e-300, 0.05]}
    rows = compare(table, resamples=20, n_jobs=1, **settings).set_index(["variant", "alpha"])
    for variant, alpha in itertools.product(*settings.values()):
        pag = learn_pag(table, FciOptions.paper(variant, alpha=alpha))
        row = rows.loc[[(variant, alpha)]].iloc[0]
        assert row["edges"] == len(pag.edges)
        assert row["ancestral_claims"] == len(marginal.relations(pag).ancestors)
    same = rows.loc[[("mfci", 0.05)], result.consistency.columns].reset_index(drop=True)
    assert_frame_equal(same, result.consistency)


def test_sachs_truth_has_46_ancestral_pairs():
    table = marginal.read_table(public_table("sachs.2005.continuous.txt"))
    truth = public_table("sachs.2005.ground.truth.graph.txt")
    result = analyze(table, truth=truth, resamples=2, n_jobs=1)
    assert result.ranking["true_ancestor"].sum() == 46
    assert "--missing erk=2571" in " ".join(result.notes)


def test_sorting_by_a_column_is_not_taken_for_a_time_series(simulated):
    assert not findings_of(
        analyze(simulated[0].sort_values("X1"), resamples=1, n_jobs=1)
    ).data_notes


def test_a_learners_undirected_edges_are_undecided():
    def pc(table):
        return PAG.from_edges(["a --- b"] * ({"a", "b"} <= set(table)), table)

    result = analyze(noise(), learner=pc, resamples=5, n_jobs=1)
    scores = result.ranking.set_index(["cause", "effect"])["bootstrap_signed"]
    assert scores["a", "b"] == scores["b", "a"] == 0
    assert "read as undecided" in " ".join(result.notes)


def test_compare_gives_the_scores_of_analyze_and_takes_learners(simulated, result):
    settings = {"variants": ["mfci"], "alphas": [0.05], "resamples": 20, "n_jobs": 1}
    rows = compare(simulated[0], learners=[learn_pag], **settings)
    assert rows["variant"].unique().tolist() == ["mfci", "function learn_pag"]
    scores, ranking = (t.set_index(["cause", "effect"]) for t in (rows.scores, result.ranking))
    assert scores["mfci 0.05"].to_dict() == ranking["score"].to_dict()
    assert scores["function learn_pag"].to_dict() != ranking["score"].to_dict()


def test_a_correlation_matrix_has_marginals_only(simulated, result):
    table = simulated[0]
    given = analyze(table.corr(), n=len(table), resamples=20, n_jobs=1)
    assert {fit.kind for fit in given.fits} == {"full", "marginal"}
    assert_frame_equal(given.consistency, result.consistency)
    assert "cannot be resampled" in " ".join(given.notes)
