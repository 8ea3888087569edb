"""The probabilities: where they are given, and that they hold on tables with a known truth."""

import dataclasses
import json
import re

import numpy as np
import pandas as pd
import pytest
from handmade import changed as with_fields
from handmade import prose
from helpers import noise
from pandas.testing import assert_frame_equal

from marginal import analyze, learn_pag, load_result
from marginal._analysis import findings_of
from marginal._plan import plan_for
from marginal.cli.demo import garden
from marginal.inputs import prepare
from marginal.probability import learned as probability
from pcalg_bridge import FciOptions, Knowledge, simulate

QUICK = {"resamples": 50, "n_jobs": 1}
TRUE_IN_THE_GARDEN = {
    *(("rain", "moisture"), ("watering", "moisture"), ("moisture", "height")),
    *(("rain", "height"), ("watering", "height"), ("fertiliser", "height")),
}


def likely(result):
    claims = result.claims.query("verdict == 'likely cause'")
    return set(zip(claims["cause"], claims["effect"], strict=True))


@pytest.fixture(scope="module")
def grown():
    return analyze(garden(1), **QUICK)


def test_claims_has_each_ordered_pair_once_and_the_most_probable_first(grown):
    claims = grown.claims
    assert list(claims)[:4] == ["cause", "effect", "probability", "verdict"]
    assert len(claims.drop_duplicates(["cause", "effect"])) == len(claims) == 7 * 6
    assert claims["probability"].is_monotonic_decreasing
    assert claims["probability"].between(0, 1, inclusive="neither").all()
    assert np.nanmax(findings_of(grown).probability + findings_of(grown).probability.T) <= 1.001
    scores = [
        t.set_index(["cause", "effect"])["score"].sort_index() for t in (claims, grown.ranking)
    ]
    assert scores[0].equals(scores[1])


@pytest.mark.parametrize("seed", range(1, 6))
def test_the_demos_story_holds_on_other_seeds(seed):
    found = likely(analyze(garden(seed), **QUICK))
    assert len(found & TRUE_IN_THE_GARDEN) >= 3
    assert not found & {("aphids", "weeds"), ("weeds", "aphids")}


def test_the_demo_fits_one_screen_in_a_researchers_words(cli, tmp_path):
    code, output, _ = cli("demo", "--out", tmp_path)
    assert (code, len(output.splitlines()) <= 35) == (0, True)
    assert "cannot tell if by a cause: aphids and weeds" in prose(output)
    assert not re.search("joint sample|stably|same marks|votes|100% +likely", output, re.IGNORECASE)


def test_only_knowledge_gives_a_certainty():
    known = Knowledge([["rain"], ["height"]], required=[("watering", "moisture")])
    claims = analyze(garden(1), knowledge=known, **QUICK).claims.set_index(["cause", "effect"])
    certain = claims[claims["probability"].isin([0, 1])]
    assert certain["verdict"].to_dict() == {
        ("watering", "moisture"): "known cause",
        ("moisture", "watering"): "ruled out",
        ("height", "rain"): "ruled out",
    }


def test_neither_workers_nor_engine_nor_the_order_of_columns_change_an_answer():
    table = garden(1)[["rain", "watering", "moisture", "height"]]
    first = analyze(table, **QUICK)
    others = [
        analyze(table, resamples=50, n_jobs=2),
        analyze(table, engine="pcalg", **QUICK),
        analyze(table.iloc[:, ::-1], **QUICK),
    ]
    assert likely(first)
    for other in others:
        assert_frame_equal(other.claims, first.claims)
        assert_frame_equal(other.effects, first.effects)


def test_a_stored_result_keeps_its_probabilities(grown, tmp_path, monkeypatch):
    grown.save(tmp_path)
    monkeypatch.setattr(probability, "shipped_model", None)
    assert_frame_equal(load_result(tmp_path).claims, grown.claims)
    assert_frame_equal(pd.read_csv(tmp_path / "claims.csv"), grown.claims)
    stored = json.loads((tmp_path / "result.json").read_text())
    assert stored["answers"]["withheld"] is None


def never_dependent(table, x, y, given):
    return 1.0


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"learner": "boss"}, "both default learners"),
        ({"learner": learn_pag}, "both default learners"),
        ({"options": FciOptions.paper(test=never_dependent)}, "built-in tests"),
        ({"data": noise(100).corr(), "n": 100}, "covariance matrix"),
        ({"resamples": 4}, "--resamples of 5 "),
        ({"options": FciOptions.paper("cfci")}, "--variant"),
        ({"options": FciOptions.paper(alpha=0.2)}, "--alpha"),
        ({"plain_bootstrap": True}, "--plain-bootstrap"),
        ({"data": noise(15)}, "20 to 100,000 rows"),
    ],
)
def test_where_the_model_does_not_apply_it_says_why_and_keeps_the_ranking(changes, why):
    settings = {"data": noise(100, "abc"), "n_jobs": 1, "resamples": 50} | changes
    if "built-in" in why or "both" in why:
        settings["resamples"] = 3
    result = analyze(**settings)
    assert result.claims["probability"].isna().all() and result.effects.empty
    assert result.ranking["score"].notna().any()
    assert re.search(f"There is no probability, since [^.]*{why}", prose(result))


def unfamiliar(result):
    return [note for note in findings_of(result).answers.notes if note.kind == "unfamiliar table"]


@pytest.mark.parametrize(
    ("change", "columns", "said"),
    [
        (lambda t: t.assign(b=t.c + t.b / 500), "bc", "almost a copy"),
        (lambda t: t.assign(c=t.c.mask(t.index == 7, 1e4)), "c", "a few values far beyond"),
        (lambda t: t.assign(c=t.c.mask(t.index % 10 > 0)), "c", "most values missing"),
    ],
)
def test_only_the_columns_unlike_the_models_lose_their_likely_claims(change, columns, said):
    table = noise(3000, "abcde").eval("c = a + c").eval("d = a + e + d")
    result = analyze(change(table), tiers=[list("ae"), list("bcd")], as_is=["b", "c"], **QUICK)
    (note,) = unfamiliar(result)
    assert said in note and note.columns == tuple(columns)
    assert likely(result) == {("a", "d"), ("e", "d")}


def test_categories_that_often_agree_are_not_called_copies():
    rng = np.random.default_rng(0)
    first, other = rng.choice(list("uvwxyz"), (2, 1000))
    table = noise(1000, "c").assign(a=first, b=np.where(rng.random(1000) < 0.7, first, other))
    assert not unfamiliar(analyze(table, **QUICK))


def test_explain_leads_with_the_probability_and_says_what_each_learner_found(grown):
    ranking = grown.ranking.set_index(["cause", "effect"])
    resting = []
    for row in grown.claims.head(8).itertuples():
        section = grown.explain(row.cause, row.effect).split("\n\n")[0]
        assert section.splitlines()[1].strip().startswith(row.verdict.capitalize())
        said = prose(section)
        shares = re.search(r"(\d+)% of its joint samples.*does not, in [<>]?(\d+)%", said)
        by_tests = ranking["joint_frequency"][row.cause, row.effect]
        assert int(shares[1]) == pytest.approx(100 * by_tests, abs=1)
        assert int(shares[2]) == pytest.approx(100 * row.boss_share, abs=1)
        resting.append("rests on there being no hidden confounder" in said)
        assert resting[-1] == row.assumes_no_confounder
    assert any(resting) and not all(resting)


def test_the_expected_number_of_wrong_claims(grown):
    made_up = np.full((7, 7), 0.01)
    made_up[0, 1:4] = [0.9, 0.8, 0.8]
    changed = dataclasses.replace(findings_of(grown).answers, probability=made_up)
    result = with_fields(grown, answers=changed)
    assert "Expect about 0.5 of these 3 to be wrong." in prose(result)


def test_every_column_linked_to_the_outcome_is_named():
    result = analyze(garden(1), outcome="weeds", **QUICK)
    assert prose(result).startswith("No likely cause of weeds.")
    assert re.search(r"Linked to weeds, [^.]*: aphids", prose(result))


def test_a_questionnaire_gets_a_note_and_its_links_stay_open(grown):
    items = noise(500, "abcdefgh", seed=1).add(noise(500, "f", seed=2)["f"], axis=0)
    result = analyze(items, **QUICK)
    assert "Hidden factors" in prose(result) and not likely(result)
    assert "Hidden factors" not in prose(grown)
    found = result.claims.query("boss_share >= 0.5")
    assert len(found) and set(found["verdict"]) == {"open"}


def answers(traits, each):
    scores = noise(1500, range(traits), 1).to_numpy() + 0.6 * noise(1500, "g", 3).to_numpy()
    values = scores.repeat(each, axis=1) + noise(1500, range(traits * each), 2).to_numpy()
    return pd.DataFrame(np.digitize(values, [-1.5, -0.5, 0.5, 1.5])).add_prefix("q")


def test_scales_of_two_items_are_a_questionnaire_too():
    table = answers(4, 2)
    result = analyze(table, tiers=[list(table)[:4], list(table)[4:]], **QUICK)
    (note,) = [note for note in findings_of(result).notes if note.kind == "hidden factors"]
    assert set(note.columns) == set(table) and not claimed(result)


def claimed(result):
    claims = result.claims[result.claims["verdict"].str.match("likely|possible|stable|leans")]
    return set(zip(claims["cause"], claims["effect"], strict=True))


@pytest.mark.parametrize("resamples", [2, 4, 5, 20, 49])
def test_fewer_resamples_give_no_bolder_claims(grown, resamples):
    assert not claimed(analyze(answers(3, 4), resamples=resamples, n_jobs=1))
    hasty = analyze(garden(1), resamples=resamples, n_jobs=1)
    assert claimed(hasty) <= claimed(grown) and not likely(hasty)
    assert bool(claimed(hasty)) == (resamples >= 20)


def test_pure_noise_seldom_gives_a_likely_claim():
    results = [analyze(noise(300, "abcdef", seed), **QUICK) for seed in range(20)]
    assert sum(bool(likely(result)) for result in results) <= 1


def test_likely_claims_are_mostly_true_on_pcalgs_own_simulation():
    """The model was fitted on no table from this generator."""
    true = []
    for seed in range(15):
        table, dag = simulate(8, 0.3, 1000, seed=seed, latents=1, shuffle=True)
        claims = analyze(table, truth=dag, **QUICK).claims
        true += claims.loc[claims["probability"] >= 0.8, "true_ancestor"].tolist()
    assert len(true) > 30
    assert np.mean(true) > 0.8


def probabilities(table, *tiers):
    known = Knowledge([tier.split() for tier in tiers]) if tiers else None
    claims = analyze(table, knowledge=known, **QUICK).claims
    return claims.set_index(["cause", "effect"])["probability"]


def fork(spread):
    """Age causes grey hair and blood pressure."""
    table = noise(1000, ["age", "e", "grey", "bp", "f"])
    return table.assign(grey=table.age + spread * table.grey, bp=table.age + spread * table.bp)


def test_a_strong_common_cause_makes_no_claim_between_its_effects():
    found = probabilities(fork(0.2), "age e", "grey", "bp f")
    assert found["grey", "bp"] < 0.2 and found["age", "bp"] >= 0.8


def test_a_fork_that_could_be_a_chain_stays_in_doubt():
    assert 0.2 < probabilities(fork(1), "age grey e", "bp f")["grey", "bp"] < 0.8


@pytest.fixture(scope="module")
def measured_twice():
    own = noise(1000, ["a", "b", "x1", "x2", "y", "hidden"])
    hidden = 0.5 * own.a + 0.5 * own.b + own.pop("hidden")
    table = own.assign(x1=hidden + own.x1 / 2, x2=hidden + own.x2 / 2, y=hidden / 2 + own.y)
    return probabilities(table, "a b", "x1 x2", "y")


def test_two_readings_of_a_hidden_cause_are_not_both_likely(measured_twice):
    assert max(measured_twice["x1", "y"], measured_twice["x2", "y"]) < 0.8


@pytest.mark.xfail(strict=True, reason="the model doubts what acts through a hidden node")
def test_a_cause_of_what_they_measure_is_likely(measured_twice):
    assert measured_twice["a", "y"] >= 0.8


def test_items_get_about_the_same_probabilities_in_words_as_in_numbers():
    traits = noise(2000, "st", seed=2).to_numpy().repeat(4, axis=1)
    numbers = (noise(2000, "abcdefgh", seed=1) + traits).apply(pd.qcut, q=4, labels=False)
    words = numbers.replace(dict(enumerate(["never", "rarely", "often", "always"])))
    as_numbers, as_words = probabilities(numbers), probabilities(words)
    assert as_words.max() < 0.2 and (as_words - as_numbers).abs().max() < 0.15


def test_a_weak_effect_in_a_cohort_is_likely():
    table = noise(1500, [*"abcdef", "quit", "gain"])
    table[list("bcdef")] += 0.2 * table[list("abcde")].cumsum(axis=1).to_numpy()
    baseline = table[list("abcdef")].to_numpy()
    table["quit"] = 1.0 * (table.quit + baseline @ [0.2, -0.1, 0.1, 0, 0.15, -0.1] > 0.6)
    table["gain"] += 0.45 * table.quit + baseline @ [-0.2, 0.1, 0, 0.15, 0.05, -0.1]
    assert probabilities(table, "a b c d e f", "quit", "gain")["quit", "gain"] >= 0.8


@pytest.mark.parametrize(("rows", "columns"), [(20, 4), (150, 70)])
def test_short_and_wide_tables_have_probabilities(rows, columns):
    found = probabilities(noise(rows, [f"x{k}" for k in range(columns)]))
    assert found.notna().all() and found.max() < 0.8


@pytest.mark.parametrize(
    ("columns", "resamples", "parents"), [(60, 100, None), (200, 50, 10), (201, 20, 10)]
)
def test_boss_runs_on_any_table_and_less_often_on_a_wide_one(columns, resamples, parents):
    plan = plan_for(prepare(noise(300, [f"x{k}" for k in range(columns)])))
    assert len(plan.requests()["second"]) == 1 + resamples
    assert plan.second.learner.options.max_set_size == parents
    assert plan.design.learner.options.max_set_size is None
    assert bool(plan.withheld) == (columns > 200)
