"""Sizes, against R's own regressions and against a known truth."""

import numpy as np
import pandas as pd
import pytest
from handmade import prose
from helpers import FAULTS, from_r, noise

from marginal import analyze, load_result, read_table
from marginal._analysis import findings_of
from marginal.effects import Effect, Regressions, effects_given
from marginal.effects.levels import levels_of
from marginal.views.prose.sizes import short_text
from pcalg_bridge import FciOptions, Knowledge

QUICK = {"resamples": 50, "n_jobs": 1}


def effect(result, cause, effect):
    return result.effects.set_index(["cause", "effect"]).loc[cause, effect]


@pytest.fixture(scope="module")
def clinic():
    """Age sets the dose and the pulse. A unit of dose lowers the pulse by 2, which raises risk."""
    errors = noise(2000, ["age", "site", "dose", "pulse", "risk"], seed=1)
    age = 60 + 10 * errors.age
    dose = 0.1 * age + errors.site + errors.dose
    pulse = 70 + 0.8 * age - 2 * dose + 3 * errors.pulse
    columns = {"age": age, "site": errors.site, "dose": dose, "pulse": pulse}
    return pd.DataFrame(columns | {"risk": 0.5 * pulse + 2 * errors.risk})


@pytest.fixture(scope="module")
def learned(clinic):
    return analyze(clinic, **QUICK)


def test_sizes_are_those_of_pcalgs_ida_on_the_true_graph(clinic, learned):
    edges = "m[cbind(c(1, 2, 1, 3, 4), c(3, 3, 4, 4, 5))] <- 1"
    expected = from_r(
        clinic,
        f"suppressMessages(library(pcalg)); m <- matrix(0, 5, 5); {edges}; "
        "g <- dag2cpdag(as(m, 'graphNEL')); cat(ida(3, 4, cov(d), g), ida(3, 5, cov(d), g))",
    )
    found = [effect(learned, "dose", name) for name in ("pulse", "risk")]
    for row, size, truth in zip(found, expected, (-2, -1), strict=True):
        assert row["size"] == pytest.approx(size, abs=(row.size_high - row.size_low) / 10)
        assert row.size_low < truth < row.size_high
        assert row.adjusted_for == "age, site"


def test_a_confounder_of_the_stated_strength_explains_the_size_away():
    """The hidden column is built to leave nothing, and its partial R-squared is measured."""
    errors = noise(100_000, "hxy", seed=2)
    table = pd.DataFrame({"x": errors.h + 1.5 * errors.x, "y": errors.h + 1.5 * errors.y})
    regressions = Regressions(table)
    (row,) = effects_given(regressions, "x", "y", [()])
    with_x = errors.h.corr(table.x) ** 2
    inverse = np.linalg.inv(table.assign(h=errors.h).corr())
    with_y = inverse[1, 2] ** 2 / (inverse[1, 1] * inverse[2, 2])
    assert with_y < row.robustness < with_x  # The value is that of two equal shares.
    bias = np.sqrt(with_y * with_x / (1 - with_x))
    assert row.robustness / np.sqrt(1 - row.robustness) == pytest.approx(bias, rel=0.02)


def test_doubt_about_the_graph_widens_the_interval(clinic):
    regressions = Regressions(clinic)
    (right,), (wrong,), (both,) = (
        effects_given(regressions, "dose", "pulse", sets)
        for sets in ([("age",)], [()], [("age",)] * 3 + [()])
    )
    assert both.size_low < right.size < right.size_high < wrong.size < both.size_high
    assert both.adjusted_for == ("age",)


def test_the_words_say_which_way_and_how_much_also_without_the_rows(learned, tmp_path):
    learned.save(tmp_path)
    loaded, row = load_result(tmp_path), effect(learned, "site", "risk")
    pd.testing.assert_frame_equal(loaded.effects, learned.effects)
    size = f"{-row['size']:.2f} ({-row.size_high:.2f} to {-row.size_low:.2f})"
    verb = "lowers" if row.probability >= 0.8 else "may lower"
    assert (f"site {verb} risk by {size} per unit" in str(loaded)) == (verb == "lowers")
    said = prose(loaded.explain("site", "risk"))
    assert f"site {verb} risk by {size} per unit" in said
    assert f"confounder must explain {row.robustness:.0%} of" in said


def test_sizes_follow_the_units(clinic, learned):
    rescaled = analyze(clinic.assign(dose=clinic.dose * 1e9, pulse=-clinic.pulse), **QUICK)
    before, after = (effect(result, "dose", "pulse") for result in (learned, rescaled))
    assert after["size"] == pytest.approx(-before["size"] / 1e9, rel=1e-6)
    assert after.probability == before.probability


def test_a_later_column_is_never_adjusted_for(clinic):
    """This order is false, so the data would have it otherwise."""
    tiers = [["dose", "site"], ["pulse"], ["age", "risk"]]
    result = analyze(clinic, knowledge=Knowledge(tiers), **QUICK)
    tier = {name: k for k, names in enumerate(tiers) for name in names}
    assert len(result.effects) > 3
    for row in result.effects.itertuples():
        assert all(tier[name] <= tier[row.cause] for name in row.adjusted_for.split(", ") if name)
    later = np.array([[tier[a] > tier[b] for b in clinic] for a in clinic])
    assert not (findings_of(result).second.dags & later).any()


def test_a_yes_or_no_outcome_has_a_change_in_share():
    rng = np.random.default_rng(3)
    smoker = rng.random(3000) < 0.4
    ill = rng.random(3000) < 0.1 + 0.25 * smoker
    table = noise(3000, "ab").assign(smoker=np.where(smoker, "yes", "no"), ill=ill)
    result = analyze(table, knowledge=Knowledge([["smoker"], ["ill"]]), **QUICK)
    row = effect(result, "smoker", "ill")
    assert (row.cause_level, row.reference_level, row.effect_level) == ("yes", "no", "True")
    assert row["size"] == pytest.approx(ill[smoker].mean() - ill[~smoker].mean(), abs=0.003)
    said = f"raises the share with ill = True by {100 * row['size']:.0f} points"
    assert said in prose(result.explain("smoker", "ill"))


def test_the_estimate_is_given_where_the_graphs_disagree_about_the_sign():
    """x raises y, but goes with z, which lowers it. A complete graph can be drawn in any order."""
    errors = noise(2000, "xyz", seed=4)
    x = errors.z + 0.7 * errors.x
    table = pd.DataFrame({"x": x, "y": x - 2.5 * errors.z + errors.y, "z": errors.z})
    result = analyze(table, knowledge=Knowledge([["x", "z"], ["y"]]), **QUICK)
    row = effect(result, "x", "y")
    assert row.size_low < min(0, row["size"]) <= max(0, row["size"]) < row.size_high
    assert "disagree about the sign" in prose(result.explain("x", "y"))


def test_an_interval_that_holds_0_for_lack_of_rows_is_blamed_on_nothing_else():
    table = noise(200, "xyz", seed=5)
    result = analyze(table, knowledge=Knowledge(required=[("x", "y")]), **QUICK)
    (row,) = effects_given(Regressions(table), "x", "y", [(), (), (), ("z",)])
    assert row.size_low < row.size < row.size_high and row.sign == 0 and row.note == ""
    assert "disagree" not in result.explain("x", "y")


def test_gaps_that_a_mediator_explains_leave_the_size_unbiased():
    table = read_table(FAULTS / "sizes" / "gaps-by-mediator.csv")
    result = analyze(table, knowledge=Knowledge([["x", "z", "e"], ["m"], ["y"]]), **QUICK)
    row = effect(result, "x", "y")
    assert 0.75 < row.size_low < 0.8 < row.size_high < 0.92


@pytest.mark.parametrize(
    "settings", [{"resamples": 4}, {"learner": "boss"}, {"options": FciOptions.paper(alpha=0.2)}]
)
def test_sizes_do_not_vanish_with_the_probability(clinic, settings):
    known = Knowledge([["age", "site"], ["dose"], ["pulse"], ["risk"]])
    result = analyze(clinic, knowledge=known, **QUICK | settings)
    row = effect(result, "dose", "pulse")
    assert np.isnan(row.probability) and row.size_low < -2 < row.size_high


def test_no_size_for_several_levels_under_a_rank_test(clinic):
    grade = pd.qcut(clinic.risk, 4, labels=[1, 2, 3, 4])
    table, known = clinic.assign(risk=grade), Knowledge([["pulse"], ["risk"]])
    result = analyze(table, FciOptions.paper(test="spearman"), knowledge=known, **QUICK)
    row = effect(result, "pulse", "risk")
    assert np.isnan(row["size"]) and "rank test" in row.note


def test_a_small_change_in_share_keeps_its_digits():
    row = Effect("income", None, "voted", "yes", 1.2e-5, 0.9e-5, 1.5e-5)
    assert short_text(row) == (
        "raises the share with voted = yes by 0.00120 points (0.00090 to 0.00150)"
    )


def test_levels_keep_their_order_and_two_numbers_are_two_levels():
    school = pd.Categorical(
        ["primary", "secondary", "degree"] * 2, ["primary", "secondary", "degree"]
    )
    regressions = Regressions(pd.DataFrame({"school": school, "arm": [1, 2] * 3}))
    assert regressions.levels == ["primary", "secondary", "degree", "1", "2"]
    assert [each.reference for each in regressions.variables.values()] == ["primary", "1"]


@pytest.mark.parametrize(
    ("column", "reference"),
    [
        (pd.Series(["drug", "drug", "Placebo"]), "Placebo"),
        (pd.Series(["yes", "yes", "no"]), "no"),
        (pd.Series(["Drug group", "Drug group", "Control group"]), "Control group"),
        (pd.Series(["1. Drug", "1. Drug", "2. Usual_care"]), "2. Usual_care"),
        (pd.Series(["smoker", "smoker", "non-smoker"]), "non-smoker"),
        (pd.Series(["birth control", "pill", "pill"]), "pill"),
        (pd.Series([10, 2, 10], dtype="category"), 2),
        (pd.Series(pd.Categorical(["b", "a", "a"], ["b", "a"])), "b"),
        (pd.Series(["north", "south", "south"]), "south"),
    ],
)
def test_the_reference_level(column, reference):
    assert levels_of(column)[2] == str(reference)
