"""Scores, intervals, edges and comparisons, on fits that are written out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from handmade import analysis, fit
from scipy.stats import multinomial
from sklearn.metrics import roc_auc_score

from marginal import analyze
from marginal._analysis import findings_of
from marginal.scores import Tally, comparison_scores, comparison_table, measure
from marginal.scores.accuracy import lead
from pcalg_bridge import InputError, Knowledge

FULL = fit("full", "abcd", "a --> b", "c o-o d")


def row(result, cause, effect):
    return result.ranking.set_index(["cause", "effect"]).loc[cause, effect]


def every_count(fits):
    causes, others = np.array([(a, b) for a in range(fits + 1) for b in range(fits + 1 - a)]).T
    return Tally(np.full_like(causes, fits), causes, others, fits, 0)


@pytest.mark.parametrize("fits", [1, 2, 3, 4, 5, 7, 10, 20, 30, 100])
def test_the_interval_covers_the_true_score(fits):
    """Exactly, by summing over every outcome, for true shares in steps of 0.05."""
    counts = every_count(fits)
    (low, high), a, b = counts.interval, counts.ancestral, counts.non_ancestral
    outcomes, coverage = np.column_stack([a, b, fits - a - b]), []
    for p, q in ((up, down) for up in range(21) for down in range(min(up, 20 - up) + 1)):
        shares = np.array([p, q, 20 - p - q]) + 1e-9
        chances = multinomial.pmf(outcomes, fits, shares / shares.sum())
        coverage.append(chances[(low <= (p - q) / 20) & ((p - q) / 20 <= high)].sum())
    assert np.mean(coverage) > 0.95
    assert min(coverage) > (0.89 if fits < 3 else 0.93)


def test_the_interval_is_within_a_tenth_from_400_fits_and_never_empty():
    counts = every_count(400)
    low, high = counts.interval
    assert max((counts.signed - low).max(), (high - counts.signed).max()) < 0.1
    assert (low < high).all()
    assert every_count(1).interval[0].max() < 0


def test_a_pair_seen_once_does_not_head_the_list():
    usual = [fit("joint", "abc", "a --> b")] * 9 + [fit("joint", "abc", "a o-o b")]
    result = analysis(FULL, *usual, fit("joint", "bcd", "c --> d"))
    first, once = result.ranking.iloc[0], row(result, "c", "d")
    assert (first.cause, first.effect, first.score, first.fits) == ("a", "b", 0.9, 10)
    assert (once.score, once.fits) == (1, 1)
    assert once.score_low < 0 < first.score_low < 0.9 < first.score_high
    assert result.ranking.iloc[-1].fits == 0


def test_the_order_of_columns_does_not_order_ties():
    rankings = [
        analysis(fit("full", nodes), *[fit("joint", nodes)] * 3).ranking for nodes in ("abc", "cab")
    ]
    pd.testing.assert_frame_equal(*rankings)


def test_the_outcome_comes_first():
    result = analysis(FULL, *[fit("joint", "abcd", "a --> b")] * 3, settings={"outcome": "d"})
    assert result.ranking["effect"].tolist()[:4] == ["d", "d", "d", "b"]


@pytest.mark.parametrize("kind", ["bootstrap", "marginal"])
def test_any_kind_of_resample_can_rank_alone(kind, tmp_path):
    result = analysis(FULL, *[fit(kind, "abcd", "a --> b")] * 4, settings={"ranked_by": kind})
    assert (row(result, "a", "b").score, row(result, "a", "b").fits) == (1, 4)
    assert set(result.edges["kind"]) == {kind}
    result.save(tmp_path)


def test_what_knowledge_settles_is_neither_consistent_nor_stable():
    knowledge = Knowledge([["a"], ["c"]], required=[("a", "b")])
    edges = ("a --> b", "a o-> c")
    fits = [fit("marginal", "abc", *edges), *[fit("joint", "abc", *edges)] * 20]
    result = analysis(fit("full", "abcd", *edges), *fits, knowledge=knowledge)
    ranking = result.ranking
    known = ranking[ranking["known"]]
    assert set(zip(known.cause, known.effect, strict=True)) == {("a", "b"), ("b", "a"), ("c", "a")}
    assert known.index.tolist() == [9, 10, 11]
    assert known["score_low"].isna().all()
    assert not (findings_of(result).main.stable == 1).any()
    assert result.consistency.loc[0, list("pdencf")].tolist() == [0, 0, 0, 2, 0, 0]


def test_claims_that_change_with_the_order_are_marked():
    others = (fit("reordered", "abcd", "a o-> b", "c o-o d"), replace(FULL, kind="reordered"))
    ranking = analysis(FULL, reordered=others).ranking
    marked = ranking.loc[ranking["order_dependent"], ["cause", "effect"]]
    assert marked.to_numpy().tolist() == [["a", "b"]]


def test_edges_by_hand():
    kinds = ["b --> a", "b --> a", "b o-> a", "a <-> b", "a --- b"]
    fits = [fit("bootstrap", "abc", edge) for edge in kinds] + [fit("bootstrap", "abc")] * 5
    edges = analysis(fit("full", "abc", "b o-> a"), *fits, fit("joint", "ac", "a o-o c")).edges
    assert len(edges) == 3 * 2
    first = edges.iloc[0]
    assert first[:5].tolist() == ["b", "a", "a o-> b", "bootstrap", 10]
    assert first[5:][first[5:] > 0].to_dict() == {
        "adjacent": 0.5,
        "a --> b": 0.2,
        "a o-> b": 0.1,
        "a <-> b": 0.1,
        "other": 0.1,
    }
    joint = edges[edges["kind"] == "joint"].set_index(["a", "b"])
    assert joint.loc[("a", "c"), ["full_pag", "a o-o b"]].tolist() == ["none", 1]
    assert np.isnan(joint.at[("b", "a"), "adjacent"])


def test_contradictions_of_an_undecided_pair_and_of_integer_names():
    fits = [fit("marginal", "012", "0 --> 1"), fit("marginal", "013", "0 o-o 1")]
    result = analysis(fit("full", "0123", "0 o-o 1"), *fits)
    assert result.contradictions(0, 1).to_numpy().tolist() == [[1, "ancestral", ("3",)]]
    assert result.left_out_effects(1, 0)["variable"].tolist() == ["3", "2"]
    with pytest.raises(InputError, match="no variable '7'"):
        result.contradictions(0, 7)


def test_how_often_the_data_alone_point_against_the_tiers():
    unaided = (
        fit("full", "abcd", "c --> a", "b --> d", "a --> b"),
        fit("joint", "abc", "a --> c"),
        fit("joint", "abd", "d --> a", "d --> b"),
    )
    result = analysis(FULL, knowledge=Knowledge([[*"ab"], [*"cd"]]), unaided=unaided)
    assert findings_of(result).backward_claims == (2, 3, 2)


def test_only_covered_pairs_count_in_accuracy():
    truth = np.zeros((4, 4), bool)
    truth[0, 1] = True
    fits = [fit("joint", "abcd", "a --> b", "d --> c")] * 3
    result = analysis(FULL, *fits, truth=truth, truth_covers=np.array([1, 1, 1, 0], bool))
    assert result.auc.at["joint_signed", "auc"] == findings_of(result).accuracy.lead.auc == 1
    assert analysis(FULL, *fits, truth=truth).auc.at["joint_signed", "auc"] < 1
    ranking = result.ranking
    assert ranking["true_ancestor"].isna().equals((ranking.cause == "d") | (ranking.effect == "d"))


def test_a_ranking_by_chance_seldom_beats_chance():
    rng, counted = np.random.default_rng(0), ~np.eye(9, dtype=bool)
    truth = np.triu(rng.random((9, 9)) < 0.5, 1)
    # Scores that go by variable make pairs dependent, which fools a test that counts pairs.
    scores = [np.subtract.outer(*[rng.normal(size=9)] * 2) for _ in range(60)]
    leads = [lead(score, score.T, truth, counted) for score in scores]
    assert sum(found.beats_chance for found in leads) <= 7
    assert leads[0].auc == pytest.approx(roc_auc_score(truth[counted], scores[0][counted]))
    assert lead(truth + rng.random((9, 9)), scores[0], truth, counted).beats_chance


def test_comparison():
    ring = ("a o-o b", "b o-o c", "c o-o d", "d o-o a")
    marginal = replace(fit("marginal", "abc", "a --> b"), skipped_tests=3)
    by_marginals = {"ranked_by": "marginal"}
    cycle = fit("marginal", "abc", "a --> b", "b --> c", "c --> a")
    compared = [
        (
            {"variant": "mfci", "alpha": 0.05, "engine": "fast"},
            findings_of(analysis(FULL, marginal, settings=by_marginals)).main,
        ),
        (
            {"variant": "boss", "alpha": np.nan, "engine": "boss"},
            findings_of(
                analysis(fit("full", "abcd", *ring), marginal, cycle, settings=by_marginals)
            ).main,
        ),
    ]
    table = comparison_table(row for each in compared for row in measure(*each))
    assert table.columns[:7].tolist() == [
        *("variant", "alpha", "engine", "edges"),
        *("ancestral_claims", "non_ancestral_claims", "size"),
    ]
    added = ["untested_sets", "valid", "conflicting_claims", "invalid_share"]
    assert table[added].to_numpy().tolist() == [[3, True, 0, 0], [3, False, 12, 0.5]]
    scores = comparison_scores(compared, np.eye(4)).set_index(["cause", "effect"])
    assert scores.index[0] == ("a", "b")
    assert scores.loc["b", "a"].to_dict() == {
        "mean": -0.5,
        "lowest": -1,
        "mfci 0.05": -1,
        "boss": 0,
    }


def arrays_in(value, seen):
    """Every array that can be reached from a result, through its fields and its properties."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item, seen)
    elif type(value).__module__.startswith("marginal") and id(value) not in seen:
        seen[id(value)] = value
        for name in dir(value):
            if not name.startswith("_"):
                yield from arrays_in(getattr(value, name), seen)


def test_a_result_cannot_be_changed_through_its_arrays(simulated):
    table, dag = simulated
    known = Knowledge([["X1"], ["X2"]])
    result = analyze(table, truth=dag, knowledge=known, resamples=3, n_jobs=1)
    before = result.ranking, str(result), result.explain("X3", "X4")
    with pytest.raises(ValueError, match="read-only"):
        findings_of(result).score[:] = 0
    arrays = list(arrays_in(findings_of(result), {}))
    assert len(arrays) > 100
    for array in arrays:
        if array.flags.writeable:
            array[...] = 0
    result.ranking.loc[0, "score"] = 0
    pd.testing.assert_frame_equal(result.ranking, before[0])
    assert (str(result), result.explain("X3", "X4")) == before[1:]
