"""One exposure and one outcome: the ways of adjusting, and what is said of them."""

import numpy as np
import pandas as pd
import pytest
from handmade import prose
from helpers import FAULTS, from_r, noise, public_table, with_gaps

from marginal import analyze, load_result, read_table
from marginal._analysis import findings_of
from pcalg_bridge import FciOptions, InputError, Knowledge

QUICK = {"exposure": "x", "outcome": "y", "resamples": 10, "n_jobs": 1}
TIERS = Knowledge([["age", "weak", "idle"], ["x"], ["m"], ["y"]])
TOTAL = 0.5 + 0.8 * 0.5
LIMITS = ["size", "size_low", "size_high"]


@pytest.fixture(scope="module")
def cohort():
    """Age confounds strongly, and another column weakly. A part of the effect goes through m."""
    table = noise(1000, ["age", "weak", "idle", "x", "m", "y"], seed=2)
    table["x"] += 0.8 * table.age + 0.1 * table.weak
    table["m"] += 0.8 * table.x
    table["y"] += 0.5 * table.x + 0.5 * table.m + table.age + 0.1 * table.weak
    return table


@pytest.fixture(scope="module")
def asked(cohort):
    return analyze(cohort, knowledge=TIERS, **QUICK)


def covers(result, truth):
    first = result.estimates.iloc[0]
    return first.size_low < truth < first.size_high


def test_the_first_row_adjusts_for_every_earlier_column_as_r_does(cohort, asked):
    expected = from_r(
        cohort,
        "ci <- function(f) unlist(clubSandwich::conf_int(lm(f, d), 'CR2', cluster = 1:1000)"
        "[2, c('beta', 'CI_L', 'CI_U')]); cat(ci(y ~ x + age + weak + idle), ci(y ~ x))",
    )
    estimates = asked.estimates
    assert estimates["adjustment"].tolist() == ["every earlier column", "none", "learned graphs"]
    np.testing.assert_allclose(estimates[LIMITS][:2].to_numpy().ravel(), expected, rtol=1e-6)
    assert estimates["adjusted_for"][0] == "age, idle, weak" and covers(asked, TOTAL)
    assert estimates["differs_by"][1] == "age"
    row = asked.effects.set_index(["cause", "effect"]).loc["x", "y"]
    assert row[LIMITS].tolist() == estimates.loc[0, LIMITS].tolist()


def test_the_summary_opens_with_the_effect_though_there_is_no_probability(asked):
    first, said = asked.estimates.iloc[0], prose(asked)
    assert said.startswith(f"x raises y by {first['size']:.3f} (95% interval {first.size_low:.3f}")
    assert "Adjusted for age, idle and weak" in said and "m follows it, and is left out" in said
    assert len(str(asked).splitlines()) < 15 and "Claims" not in said
    paragraph = asked.methods.split("\n\n")[0]
    assert paragraph.startswith("In an observational study of 1,000 observations, we estimated")
    assert "by least squares, adjusting for age" in paragraph and len(paragraph.split()) <= 250


def test_leaving_columns_out_and_the_strongest_confounder_are_those_of_lm(cohort, asked):
    without_age, without_weak, of_x, of_y = from_r(
        cohort,
        "r2 <- function(f) { m <- summary(lm(f, d)); 1 / (1 + m$df[2] / coef(m)['age', 3]^2) }; "
        "cat(coef(lm(y ~ x + weak + idle, d))[2], coef(lm(y ~ x + age + idle, d))[2], "
        "r2(x ~ age + weak + idle), r2(y ~ x + age + weak + idle))",
    )
    question = findings_of(asked).question
    assert dict(question.left_out[:2]) == pytest.approx({"age": without_age, "weak": without_weak})
    assert question.strongest == ("age", pytest.approx(of_x), pytest.approx(of_y))
    holding = [
        fit
        for fit in findings_of(asked).main.of_kind("marginal")
        if {"x", "y"} <= set(fit.variables)
    ]
    for fit, size in zip(holding, question.over_marginals, strict=True):
        assert (size > TOTAL + 0.3) == ("age" not in fit.variables)


def test_the_answer_is_stored(asked, tmp_path):
    asked.save(tmp_path)
    loaded = load_result(tmp_path)
    pd.testing.assert_frame_equal(loaded.estimates, asked.estimates)
    assert str(loaded) == str(asked)
    assert pd.read_csv(tmp_path / "estimates.csv")["size"][0] == asked.estimates["size"][0]


def test_a_column_with_no_tier_that_moves_the_size_withholds_it():
    """In a complete graph of three, the data cannot tell a confounder from a mediator."""
    result = analyze(noise(1000, ["c", "x", "y"]).cumsum(axis=1).eval("y = y + c"), **QUICK)
    assert result.estimates["size"].isna().all()
    assert prose(result).startswith("No size for x on y: c has no place in time")


def test_the_learned_graphs_do_not_stand_in_for_tiers():
    result = analyze(read_table(FAULTS / "question" / "adjust.csv"), **QUICK)
    assert "conf" in result.estimates["withheld"][0] and "--tier" in str(result)


def test_a_column_with_no_tier_that_moves_nothing_needs_none():
    result = analyze(noise(1000, "cxy").eval("y = y + x + c"), **QUICK)
    assert covers(result, 1) and "if x comes first and" in prose(result)


def test_categories_a_yes_or_no_outcome_and_gaps(cohort):
    level = pd.cut(cohort.x, [-9, -0.7, 0.7, 9], labels=["none", "some", "much"]).astype(str)
    table = cohort.assign(x=level, y=np.where(cohort.y > 0, "yes", "no"))
    whole, gappy = (
        analyze(each, knowledge=TIERS, **QUICK)
        for each in (table, with_gaps(table, np.random.default_rng(0), 0.05))
    )
    assert whole.estimates["cause_level"].tolist() == ["much", "some"] * 3 + ["much"]
    assert covers(gappy, whole.estimates["size"][0])
    assert prose(gappy).startswith("x = much (vs none) raises the share with y = yes by")


def test_clusters_widen_the_interval(cohort, asked):
    repeated = pd.concat([cohort.assign(person=range(1000))] * 3, ignore_index=True)
    result = analyze(repeated, knowledge=TIERS, cluster="person", **QUICK)
    first, alone = result.estimates.loc[0, LIMITS], asked.estimates.loc[0, LIMITS]
    assert first.tolist() == pytest.approx(alone.tolist(), abs=1e-3)


def test_with_lags_the_exposure_is_one_step_earlier():
    values = noise(800, "xyz", seed=1).to_numpy().copy()
    for now in range(1, 800):
        values[now] += 0.6 * values[now - 1] + [0, 0.5 * values[now - 1, 0], 0]
    result = analyze(pd.DataFrame(values, columns=list("xyz")), lags=1, **QUICK)
    first = result.estimates.iloc[0]
    assert (first.cause, first.lag, first.adjusted_for) == ("x", 1, "y[t-1], z[t-1]")
    assert covers(result, 0.5) and prose(result).startswith("x raises y one step later by")


def test_an_exposure_that_seldom_changes_has_the_size_of_a_lasting_change():
    table = noise(400, "yz").assign(x=np.arange(400) >= 250)
    table["y"] += 0.5 * table.x + 0.5 * table.x.shift(1, fill_value=False)
    result = analyze(table, lags=1, knowledge=Knowledge([["x", "z"], ["y"]]), **QUICK)
    first = result.estimates.iloc[0]
    assert 0 < first.size_low < 1 < first.size_high < 2 and "x[t-1]" not in first.adjusted_for
    assert "x changes only once. Doubt its claims; a size is of a lasting change" in prose(result)


@pytest.mark.parametrize("events", [100, 4])
def test_an_exposure_that_comes_and_goes_is_adjusted_for_its_own_past(events):
    table = noise(200, "yz").assign(x=noise(200, "x", seed=1).x.rank() <= events)
    result = analyze(table, lags=1, knowledge=Knowledge([["x", "z"], ["y"]]), **QUICK)
    assert "x[t-1]" in result.estimates.loc[0, "adjusted_for"]
    assert "lasting change" not in prose(result)


@pytest.mark.parametrize("confounding", [0, 2])
def test_a_hidden_difference_between_clusters_shows_within_them(confounding):
    table = noise(600, "xyz").assign(site=np.arange(600) // 15)
    of_site = noise(40, "ab", seed=1).to_numpy()[table.site]
    table["x"] += of_site[:, 0]
    table["y"] += -0.5 * table.x + of_site @ [confounding, 1]
    result = analyze(table, cluster="site", knowledge=Knowledge([["z"], ["x"], ["y"]]), **QUICK)
    fixed_effects = from_r(table, "cat(coef(lm(y ~ x + z + factor(site), d))[2])")
    is_within = result.estimates["size"][0] == pytest.approx(float(fixed_effects))
    assert (is_within, "within each site" in prose(result)) == (bool(confounding),) * 2


def test_one_exposed_row_gives_no_size_and_says_why():
    result = analyze(noise(60, "yz").assign(x=np.arange(60) == 0), **QUICK)
    assert "no size, since too few rows differ in x for an interval" in prose(result)


def test_a_randomised_exposure_has_the_trials_estimate(cohort):
    table = cohort.assign(x=np.arange(1000) % 2)
    known = Knowledge([["age", "weak", "idle"], ["m", "y"]], randomized=["x"])
    result = analyze(table, knowledge=known, **QUICK)
    trial = analyze(table, knowledge=known, **QUICK | {"exposure": None})
    row = trial.effects.set_index(["cause", "effect"]).loc["x", "y"]
    assert result.estimates.loc[0, LIMITS].tolist() == row[LIMITS].tolist()
    assert "by randomisation" in prose(result) and "must explain" not in prose(result)
    assert trial.estimates is None


@pytest.mark.parametrize(
    "settings", [{"learner": "boss"}, {"options": FciOptions.paper(test="spearman")}]
)
def test_the_estimate_does_not_depend_on_the_learner(cohort, asked, settings):
    result = analyze(cohort, knowledge=TIERS, **QUICK | settings)
    assert result.estimates.loc[0, LIMITS].tolist() == asked.estimates.loc[0, LIMITS].tolist()


@pytest.mark.parametrize(
    ("rows", "reported"), [(60, "every earlier column"), (30, "learned graphs")]
)
def test_only_very_few_rows_make_the_learned_set_the_one_to_report(rows, reported):
    table = noise(rows, [*(f"c{k}" for k in range(16)), "x", "y"])
    known, options = Knowledge([["c*"], ["x"], ["y"]]), FciOptions.paper(max_set_size=1)
    result = analyze(table, options, knowledge=known, **QUICK | {"resamples": 3})
    assert result.estimates["adjustment"][0] == reported


def test_two_columns_suffice(cohort):
    result = analyze(cohort[["m", "x"]], **QUICK | {"outcome": "m"})
    assert covers(result, 0.8)


@pytest.mark.parametrize(
    ("spread", "said"),
    [
        (0.05, "do not overlap: high age nearly decides"),
        (0.4, "leaves out mostly those with high or low age"),
        (2.5, "the average over all rows"),
    ],
)
def test_the_groups_are_compared_where_they_overlap(cohort, spread, said):
    exposed = cohort.age + spread * noise(1000, "e", seed=9).e > 0
    assert said in prose(analyze(cohort.assign(x=exposed), knowledge=TIERS, **QUICK))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"exposure": "xx"}, "not a column: 'xx' .nearest: 'x'"),
        ({"outcome": None}, "needs an outcome"),
        ({"outcome": "x"}, "both 'x'"),
        ({"outcome": "age"}, "rules out 'x' as a cause of 'age'"),
    ],
)
def test_refusals(cohort, changes, cause):
    with pytest.raises(InputError, match=cause):
        analyze(cohort, knowledge=TIERS, **QUICK | changes)


def test_a_covariance_matrix_is_refused_by_name(cohort):
    with pytest.raises(InputError, match="no rows, so it takes no exposure"):
        analyze(cohort.corr(), n=1000, **QUICK)


def test_quitting_smoking_and_weight(cli, tmp_path):
    path = public_table("nhefs.csv")
    earlier = list(pd.read_csv(path).columns[:-2])
    tiers = ["--tier", *earlier, "--tier", "qsmk", "--tier", "wt82_71"]
    question = ["--exposure", "qsmk", "--outcome", "wt82_71", "--resamples", 5, "--jobs", 1]
    code, output, _ = cli("analyze", path, "--out", tmp_path, *tiers, *question)
    assert code == 0 and output.startswith("qsmk = 1 (vs 0) raises wt82_71 by 3.")
    assert 3.35 <= pd.read_csv(tmp_path / "estimates.csv")["size"][0] < 3.55  # Hernán and Robins.


def with_dag(name, **settings):
    table = read_table(FAULTS / "question" / "adjust.csv")
    return analyze(table, dag=FAULTS / "question" / f"{name}.dagitty", **QUICK | settings)


def test_a_dag_that_the_table_bears_out_settles_the_adjustment():
    result = with_dag("true")
    assert result.estimates["adjustment"][0] == "your DAG"
    assert "conf" in result.estimates["adjusted_for"][0] and not result.dag_check["violated"].any()
    assert "Your DAG passes" in prose(result) and "Holm" in result.methods


def test_a_dag_that_lacks_an_edge_is_told_so_and_is_never_knowledge(tmp_path):
    table = read_table(FAULTS / "question" / "adjust.csv")
    tiers = [["conf", "inst"], ["x"], [name for name in table if name not in ("conf", "inst", "x")]]
    result, without = with_dag("lacks-an-edge", tiers=tiers), analyze(table, tiers=tiers, **QUICK)
    worst = result.dag_check.iloc[0]
    assert ({worst.a, worst.b}, worst.violated, worst.mend) == ({"conf", "y"}, True, "conf -> y")
    assert "it lacks conf -> y" in prose(result)
    assert result.estimates["adjustment"][0] == "every earlier column"
    assert result.estimates.set_index("adjustment").differs_by["your DAG"] == "conf"
    pd.testing.assert_frame_equal(result.claims, without.claims)
    assert without.dag_check is None
    result.save(tmp_path)
    pd.testing.assert_frame_equal(load_result(tmp_path).dag_check, result.dag_check)
    assert len(pd.read_csv(tmp_path / "dag_check.csv")) == len(result.dag_check)


@pytest.mark.parametrize(("lacking", "first"), [("a", "your DAG"), ("x", "every earlier column")])
def test_a_violation_overrules_the_dags_set_only_if_it_can_undo_it(lacking, first):
    table = noise(1000, "abxy")
    table["x"] += table.a
    table["b"] += table[lacking]  # After x, it would be a mediator, which the DAG adjusts for.
    table["y"] += table.x + table.a + table.b
    result = analyze(table, dag=[("a", "x"), ("a", "y"), ("b", "y"), ("x", "y")], **QUICK)
    assert result.dag_check["violated"].any()
    assert result.estimates.loc[0, "adjustment"] == first


def test_a_dag_without_a_valid_set_says_so(cohort):
    edges = [("hidden", "x"), ("hidden", "y"), ("x", "m"), ("m", "y"), ("x", "y")]
    result = analyze(cohort[["x", "m", "y"]], dag=edges, **QUICK)
    assert np.isnan(result.estimates.set_index("adjustment")["size"]["your DAG"])
    assert "y: your DAG has no set of measured columns that" in prose(result)


def test_an_outcome_that_varies_only_outside_the_overlap_gets_no_size():
    table = noise(600, "ae")
    table = table.assign(x=2.5 * table.a + table.e > 0, y=(table.a - 1.5).clip(0))[["a", "x", "y"]]
    result = analyze(table, tiers=[["a"], ["x"], ["y"]], as_is=["*"], **QUICK)
    assert "y has one value in the rows where the groups overlap" in result.estimates.withheld[0]
