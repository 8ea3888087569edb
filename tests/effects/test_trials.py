"""Randomised columns: two published trials, and simulated ones with a known truth."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from handmade import prose
from helpers import FAULTS, from_r, noise

from marginal import analyze, read_table
from marginal.effects import Fitted, log_bayes_factor
from marginal.effects.bayes_factors import trial_probabilities
from marginal.effects.trials import Trial
from marginal.inputs import Measured
from pcalg_bridge import Knowledge
from pcalg_bridge.graphs import constrain
from pcalg_bridge.independence import INDEPENDENT

QUICK = {"resamples": 5, "n_jobs": 1}


def r_table(code, folder):
    path = folder / "trial.csv"
    subprocess.run(["Rscript", "-e", f"write.csv({code}, '{path}', row.names = FALSE)"], check=True)
    return read_table(path)


def interval(result, level, outcome):
    (row,) = result.effects.query("cause_level == @level and effect == @outcome").iloc
    return row[["size", "size_low", "size_high"]].astype(float).tolist()


def test_the_colon_trial(tmp_path):
    baseline = ["sex", "age", "obstruct", "perfor", "adhere", "nodes", "differ", "extent"]
    table = r_table("subset(survival::colon, etype == 1, -c(id, study, etype))", tmp_path)
    table = table[[*baseline, "rx", "status"]]
    known = Knowledge([baseline, ["status"]], randomized=["rx"])
    result = analyze(table, knowledge=known, **QUICK)
    within = 0.16 / 5
    assert interval(result, "Lev+5FU", "status") == pytest.approx([-0.17, -0.25, -0.09], abs=within)
    assert interval(result, "Lev", "status")[0] == pytest.approx(-0.01, abs=within)
    assert result.claims.set_index(["cause", "effect"]).verdict["rx", "status"] == "likely cause"
    assert "rx = Lev+5FU (vs Obs) lowers the share with status = 1 by 1" in prose(result)


def test_the_anorexia_trial(tmp_path):
    known = Knowledge([["Prewt"], ["Postwt"]], randomized=["Treat"])
    table = r_table("MASS::anorexia", tmp_path)
    result = analyze(table, knowledge=known, **QUICK)
    expected = from_r(
        table,
        "m <- lm(Postwt ~ I(Treat == 'FT') + I(Treat == 'CBT') + Prewt, d); "
        "ci <- clubSandwich::conf_int(m, 'CR2', cluster = seq_len(nrow(d))); "
        "cat(ci$beta[2], ci$CI_L[2], ci$CI_U[2])",
    )
    assert interval(result, "FT", "Postwt") == pytest.approx(expected, rel=1e-6)
    assert set(result.effects.query("cause == 'Treat'")["adjusted_for"]) == {"Prewt"}


def test_a_trial_of_two_columns(tmp_path):
    table = r_table("PlantGrowth", tmp_path)
    result = analyze(table, knowledge=Knowledge(randomized=["group"]), n_jobs=1)
    assert interval(result, "trt2", "weight") == pytest.approx([0.494, 0.005, 0.98], abs=0.01)
    result.save(tmp_path / "out")
    assert "group = trt2 (vs ctrl)" in prose(result)


def faulty(name, arms, *tiers, **settings):
    known = Knowledge([tier.split() for tier in tiers], randomized=arms.split())
    return analyze(read_table(FAULTS / "sizes" / name), knowledge=known, **QUICK | settings)


def test_unequal_arms():
    result = faulty("unequal-arms.csv", "arm", "age", "event")
    assert interval(result, "drug", "event") == pytest.approx([0.08, 0.02, 0.14], abs=0.005)


def test_unequal_spreads_make_no_effect():
    result = faulty("unequal-spread.csv", "trt", "age", "y")
    (row,) = result.effects.query("cause == 'trt'").iloc
    assert "Note" not in str(result)  # No doubt about the graph's tests touches a trial's arms.
    assert row.size_low < 0 < row.size_high and row.probability < 0.6


def test_dropout_makes_no_effect_and_is_reported_by_arm():
    result = faulty("dropout.csv", "trt", "age", "wk4", "y")
    row = result.effects.set_index(["cause", "effect"]).loc["trt", "y"]
    assert row.size_low < 0 < row.size_high and row.probability < 0.3
    assert "y is lost in 32% of trt = drug and 0% of trt = placebo" in prose(result)


def test_a_cluster_trial_is_judged_by_its_clusters():
    table = pd.read_csv(FAULTS / "sizes" / "cluster-trial.csv")
    known = Knowledge([["age", "before"], ["after"]], randomized=["arm"])
    result = analyze(table, knowledge=known, cluster="clinic", **QUICK)
    expected = from_r(
        table,
        "m <- lm(after ~ I(arm != 'control') + age + before, d); "
        "ci <- clubSandwich::conf_int(m, 'CR2', cluster = d$clinic); "
        "cat(ci$beta[2], ci$CI_L[2], ci$CI_U[2])",
    )
    assert interval(result, "coached", "after") == pytest.approx(expected, rel=1e-6)
    assert result.claims.set_index(["cause", "effect"]).probability["arm", "after"] < 0.5
    assert "CR2" in result.methods and "Doubt that" not in str(result)


def test_arms_in_columns_of_their_own_are_compared_with_the_control():
    result = faulty("arms-as-indicators.csv", "a b c", "age", "y")
    table = pd.read_csv(FAULTS / "sizes" / "arms-as-indicators.csv")
    arm = np.select([table.a == 1, table.b == 1, table.c == 1], list("abc"), "control")
    known = Knowledge([["age"], ["y"]], randomized=["arm"])
    as_one = analyze(table[["age", "y"]].assign(arm=arm), knowledge=known, **QUICK)
    for name in "abc":
        row = result.effects.set_index("cause").loc[name, ["size", "size_low", "size_high"]]
        assert row.tolist() == pytest.approx(interval(as_one, name, "y"))
    assert "b = 1 (vs the control) raises y" in prose(result)
    assert not [note for note in result.notes if "mbalance" in note or "Doubt" in note]


def test_gross_imbalance_comes_first():
    summary = str(faulty("not-random.csv", "trt", "age", "y"))
    assert summary.startswith("Note: Doubt that trt was randomised")


@pytest.mark.parametrize(("empty", "reference"), [("low", "control"), ("control", "high")])
def test_an_arm_without_outcomes_costs_no_other_contrast(empty, reference):
    table = noise(300, ["age", "y"]).assign(
        arm=np.repeat(["control", "high", "low"], [100, 110, 90])
    )
    table["y"] = (table.y + table.arm.map({"control": 0, "high": 2, "low": 1})).mask(
        table.arm == empty
    )
    known = Knowledge([["age"], ["y"]], randomized=["arm"])
    rows = analyze(table, knowledge=known, **QUICK).effects.query("cause == 'arm'")
    (sized,), (unsized,) = rows.dropna(subset="size").iloc, rows[rows["size"].isna()].iloc
    assert sized.reference_level == reference and sized.probability > 0.99
    assert sized.size_low < (2 if empty == "low" else -1) < sized.size_high
    assert (unsized.cause_level, unsized.note) == (empty, "too few rows of that level hold y")


def test_one_arm_with_outcomes_is_no_comparison():
    table = noise(100, "y").assign(arm=np.arange(100) % 2)[["arm", "y"]]
    (row,), log_factor = compared(table.assign(y=table.y.mask(table.arm == 1)))
    assert row.note == "fewer than two arms have rows that hold y" and np.isnan(log_factor)


def compared(table, effect=1):
    known = constrain(Knowledge(randomized=["arm"]), list(table))
    found = Trial(Measured(table, INDEPENDENT), known).compare("arm", table.columns[effect])
    return (found.rows, log_bayes_factor(found)) if isinstance(found, Fitted) else (found, np.nan)


def test_an_arm_without_events_is_not_known_exactly():
    arm = np.repeat([0, 1], [360, 40])
    table = pd.DataFrame({"arm": arm, "event": np.arange(400) < 11})
    (row,), log_factor = compared(table)
    assert row.size_low < 0 < 0.02 < row.size_high and log_factor < 0


def test_many_outcomes_without_an_effect_seldom_give_a_likely_cause():
    """The z of a null effect is standard normal, and so the Bayes factors can be drawn."""
    rng, variances = np.random.default_rng(0), 1 + (np.array([0.2, 0.5, 0.8]) / 0.14) ** 2
    z = rng.normal(size=(400, 20, 1))
    factors = np.log((np.exp(z**2 / 2 * (1 - 1 / variances)) / np.sqrt(variances)).mean(axis=2))
    unnamed, named = np.zeros(20, bool), np.ones(20, bool)
    rates = [
        np.mean([trial_probabilities(each, is_named).max() >= 0.8 for each in factors])
        for is_named in (unnamed, named)
    ]
    assert rates[0] < 0.05 and rates[1] > 0.2


def test_the_named_outcome_keeps_even_odds():
    table = noise(200, [f"y{k}" for k in range(8)]).assign(arm=np.arange(200) % 2)
    table["y0"] += 0.4 * table.arm
    known = Knowledge(randomized=["arm"])
    alone, named, among_many = (
        analyze(part, knowledge=known, outcome=outcome, **QUICK)
        .claims.set_index(["cause", "effect"])
        .probability["arm", "y0"]
        for part, outcome in ((table[["arm", "y0"]], None), (table, "y0"), (table, None))
    )
    assert alone == named > among_many


@pytest.fixture
def mediated():
    """The arm works through a mediator, for which it would be wrong to adjust."""
    table = noise(600, ["before", "mediator", "outcome", "untouched"])
    table["arm"] = np.random.default_rng(1).integers(2, size=600)
    table["mediator"] += table.arm
    table["outcome"] += table.mediator + table.before
    tiers = [["before"], ["mediator"], ["outcome", "untouched"]]
    return table, Knowledge(tiers, randomized=["arm"])


def test_a_trials_effects_are_all_listed_and_need_no_graph(mediated):
    table, known = mediated
    first, *others = (
        analyze(table, knowledge=known, n_jobs=1, **settings).effects.query("cause == 'arm'")
        for settings in ({"resamples": 3}, {"resamples": 50}, {"resamples": 3, "learner": "boss"})
    )
    first = first.set_index("effect").sort_index()
    for other in others:
        pd.testing.assert_frame_equal(other.set_index("effect").sort_index(), first)
    assert first["adjusted_for"].to_dict() == dict.fromkeys(table.columns[1:4], "before")
    assert first.size_low["outcome"] < 1 < first.size_high["outcome"]
    assert first.probability["untouched"] < 0.5 < 0.99 < first.probability["outcome"] < 1


def test_imbalance_is_noted_and_is_no_claim(mediated):
    table, known = mediated
    assert "Imbalance" not in " ".join(analyze(table, knowledge=known, **QUICK).notes)
    even = table.before - table.before.groupby(table.arm).transform("mean")
    result = analyze(table.assign(before=even + 0.2 * table.arm), knowledge=known, **QUICK)
    assert "Imbalance: the randomised 'arm' goes with 'before'" in " ".join(result.notes)
    assert result.pag.edge("arm", "before") is None


def test_a_trials_probability_is_true_about_as_often_as_it_says():
    rng, found = np.random.default_rng(0), []
    for _ in range(600):
        arm, difference = rng.integers(2, size=200), rng.choice([0, rng.normal(0, 0.5)])
        table = pd.DataFrame({"arm": arm, "outcome": difference * arm + rng.normal(size=200)})
        odds = np.exp(min(compared(table)[1], 30))
        found.append((odds / (1 + odds), difference != 0))
    said, true = np.array(found).T
    for band in (said < 0.5, said >= 0.8):
        assert true[band].mean() == pytest.approx(said[band].mean(), abs=0.07)
    assert (said[true == 0] >= 0.8).mean() < 0.03


def test_a_column_that_the_design_balances_has_a_size_of_zero_and_not_of_rounding_error():
    rows = np.arange(236)
    table = noise(236, "y").assign(person=rows // 4, visit=0.1 * (rows % 4), arm=rows < 112)
    result = analyze(table, cluster="person", knowledge=Knowledge(randomized=["arm"]), **QUICK)
    assert interval(result, "True", "visit") == [0, 0, 0]


@pytest.mark.parametrize("outcome", ["number", "yes or no", "with gaps"])
def test_the_probability_is_the_same_whichever_arm_is_the_reference(outcome):
    table = noise(150, "wy").assign(arm=np.repeat(list("abc"), [40, 50, 60]))
    table["y"] += table.w + table.arm.map({"a": -0.4, "b": 0, "c": 0.4})
    if outcome == "yes or no":
        table["y"] = table.y > 0
    if outcome == "with gaps":
        table["y"] = table.y.mask(table.w > 1)
    known = constrain(Knowledge(randomized=["arm"]), list(table))
    factors = []
    for order in ("abc", "bca", "cab"):
        ordered = table.assign(arm=pd.Categorical(table.arm, list(order), ordered=True))
        comparison = Trial(Measured(ordered, INDEPENDENT), known).compare("arm", "y")
        assert comparison.rows[0].reference_level == order[0]
        factors.append(log_bayes_factor(comparison))
    assert factors == pytest.approx([factors[0]] * 3, abs=0.01)  # EM stops short of its limit.


def test_one_treated_cluster_gives_no_size_and_says_why():
    table = noise(200, "y").assign(site=np.arange(200) // 10, arm=np.arange(200) < 10)
    result = analyze(table, cluster="site", knowledge=Knowledge(randomized=["arm"]), **QUICK)
    assert result.effects["size"].isna().all()
    assert "no size, since too few clusters differ in arm" in prose(result)
