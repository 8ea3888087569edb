"""Ratios, weights and bounds, held to R's survival, survey, sandwich and sensemakr."""

import numpy as np
import pandas as pd
import pytest
from handmade import prose
from helpers import FAULTS, ROOT, from_r, noise, with_gaps

from marginal import analyze, load_result
from marginal._analysis import findings_of
from marginal.effects import bound
from marginal.effects.estimates import Confounder
from pcalg_bridge import InputError

QUICK = {"resamples": 3, "n_jobs": 1}
RATIOS = ["ratio", "ratio_low", "ratio_high"]
CENSORED = pd.read_csv(FAULTS / "effects" / "censored.csv").drop(columns="height")
SURVIVAL = {"exposure": "x", "outcome": "time", "tiers": [["age"], ["x"], ["time"]], **QUICK}
COHORT = {"exposure": "x", "outcome": "y", "tiers": [["a"], ["x"], ["y"]], **QUICK}
LIMITS = "cat(exp(c(coef(m)[k], confint.default(m)[k, ])))"


@pytest.fixture(scope="module")
def of_r(tmp_path_factory):
    """One of R's own tables."""

    def table(expression):
        path = tmp_path_factory.mktemp("r") / "table.csv"
        from_r(noise(2), f"write.csv({expression}, '{path}', row.names = FALSE); cat(0)")
        return pd.read_csv(path)

    return table


def test_a_trials_hazard_ratios_are_those_of_coxph(of_r, tmp_path):
    colon = of_r("subset(survival::colon, etype == 2, c(rx, age, nodes, time, status))")
    result = analyze(
        colon, exposure="rx", outcome="time", event="status", randomized=["rx"], **QUICK
    )
    fit = "m <- survival::coxph(survival::Surv(time, status) ~ relevel(factor(rx), 'Obs'), d)"
    expected = from_r(colon, f"{fit}; k <- 2; {LIMITS}")
    first = result.estimates.iloc[0]
    assert first[RATIOS].tolist() == pytest.approx(expected, rel=1e-5)
    assert np.isnan(first["size"]) and not first.withheld and "status" not in result.pag.nodes
    assert "hazard ratio 0.69 (95% interval 0.55 to 0.87)" in prose(result)
    result.save(tmp_path)
    assert 'id="survival-curves"' in (tmp_path / "report.html").read_text()
    pd.testing.assert_frame_equal(load_result(tmp_path).estimates, result.estimates)

    survival = findings_of(result).question.details.survival
    times = ", ".join(map(str, survival.times[:30]))
    curve = "survival::survfit(survival::Surv(time, status) ~ 1, subset(d, rx == 'Obs'), stype = 2)"
    expected = from_r(colon, f"cat(summary({curve}, c({times}))$surv)")
    assert survival.curves["Obs"][:30] == pytest.approx(expected, abs=1e-3)


def test_a_curved_confounder_of_a_hazard_is_adjusted_for(of_r):
    earlier = ["age", "meno", "size", "grade", "nodes", "pgr", "er", "chemo"]
    table = of_r("survival::rotterdam")[[*earlier, "hormon", "dtime", "death"]]
    tiers = [earlier, ["hormon"], ["dtime"]]
    result = analyze(table, exposure="hormon", outcome="dtime", event="death", tiers=tiers, **QUICK)
    splines = "ns(age, 4) + ns(nodes, knots = c(1, 3, 9)) + ns(pgr, 3) + ns(er, 3)"
    fit = f"m <- coxph(Surv(dtime, death) ~ hormon + meno + size + grade + chemo + {splines}, d)"
    expected = from_r(table, f"library(survival); library(splines); {fit}; k <- 1; {LIMITS}")
    assert result.estimates.loc[0, RATIOS].tolist() == pytest.approx(expected, abs=0.03)
    assert "without nodes" in prose(result)


@pytest.mark.parametrize("more", [{}, {"cluster": "unit"}, {"weights": "unit"}])
def test_an_adjusted_hazard_ratio_is_that_of_coxph(more):
    table = CENSORED.assign(unit=1 + np.arange(1000) % 200) if more else CENSORED
    result = analyze(table, event="status", **SURVIVAL | more)
    arguments = "".join(f", {name} = unit, robust = TRUE" for name in more)
    fit = f"m <- survival::coxph(survival::Surv(time, status) ~ x + age, d{arguments})"
    expected = from_r(table, f"{fit}; k <- 1; {LIMITS}")
    assert result.estimates.loc[0, RATIOS].tolist() == pytest.approx(expected, rel=0.003)
    assert result.pag.edge("x", "time") is None


@pytest.mark.parametrize(
    ("levels", "event", "taken"),
    [((1, 2), "status", "2"), (("alive", "dead"), "status", "dead"), (("b", "a"), "status=a", "a")],
)
def test_any_coding_of_the_status_gives_the_same(levels, event, taken):
    coded = CENSORED.assign(status=np.take(levels, CENSORED.status))
    result, plain = (
        analyze(coded, event=event, **SURVIVAL),
        analyze(CENSORED, event="status", **SURVIVAL),
    )
    assert result.estimates.ratio[0] == plain.estimates.ratio[0]
    assert f"Took status = {taken} as the event" in prose(result)


@pytest.mark.parametrize(
    ("table", "more", "cause"),
    [
        (CENSORED.rename(columns={"status": "censored"}), {"event": "censored"}, "not clear which"),
        (CENSORED.assign(status=np.arange(1000) % 3), {"event": "status"}, "--event status=2"),
        (CENSORED, {"event": "status=dead"}, "has no level 'dead'"),
        (CENSORED, {"event": "status", "lags": 1}, "takes no --time, --lags"),
        (CENSORED.eval("time = -time"), {"event": "status"}, "must hold times"),
    ],
)
def test_an_unclear_event_is_refused(table, more, cause):
    with pytest.raises(InputError, match=cause):
        analyze(table, **SURVIVAL | more)


def test_hazards_that_cross_get_no_single_ratio():
    rng, x = np.random.default_rng(0), np.arange(1000) % 2
    time = rng.weibull(np.where(x, 3, 0.8))
    table = pd.DataFrame({"x": x, "age": CENSORED.age, "time": time.clip(0, 2), "status": time < 2})
    result = analyze(table, event="status", **SURVIVAL)
    assert (
        np.isnan(result.estimates.ratio[0]) and "not proportional" in result.estimates.withheld[0]
    )


def test_a_hazard_ratio_with_gaps_uses_the_complete_rows():
    table = with_gaps(CENSORED, np.random.default_rng(0), 0.05)
    first = analyze(table, event="status", **SURVIVAL).estimates.iloc[0]
    assert first.rows == len(table.dropna()) and first.ratio_low < 1 < first.ratio_high


def test_matched_cases_get_the_odds_ratio_of_clogit(of_r):
    infert = of_r("infert[c('stratum', 'age', 'induced', 'spontaneous', 'case')]")
    tiers = [["age", "induced"], ["spontaneous"], ["case"]]
    result = analyze(
        infert, exposure="spontaneous", outcome="case", cluster="stratum", tiers=tiers, **QUICK
    )
    fit = "library(survival); m <- clogit(case ~ spontaneous + induced + strata(stratum), d)"
    first = result.estimates.iloc[0]
    assert first[RATIOS].tolist() == pytest.approx(
        from_r(infert, f"{fit}; k <- 1; {LIMITS}"), rel=1e-4
    )
    assert result.effects.query("effect == 'case'")["size"].isna().all()


@pytest.mark.parametrize("kind", ["risk", "rate"])
def test_ratios_are_those_of_poisson_regression(kind):
    table, rng = noise(800, "ax").eval("x = x + a / 2"), np.random.default_rng(0)
    means = np.exp(-1.5 + 0.2 * table.x + 0.1 * table.a)
    table["y"] = rng.poisson(5 * means) if kind == "rate" else 1 * (rng.random(800) < means)
    result = analyze(table, **COHORT)
    slope, error = from_r(
        table,
        "m <- glm(y ~ x + a, poisson, d); cat(coef(m)[2], sandwich::vcovHC(m, 'HC2')[2, 2]^0.5)",
    )
    expected = np.exp(slope + 1.97 * error * np.array([0, -1, 1]))
    assert result.estimates.loc[0, RATIOS].tolist() == pytest.approx(expected, rel=1e-3)
    assert f"{kind} ratio" in prose(result) and result.estimates["size"][0] > 0


@pytest.mark.parametrize("cluster", [None, "unit"])
def test_weights_give_the_size_and_the_error_of_svyglm(cluster):
    table = noise(900, "axy").eval("x = x + a").eval("y = y + x + a")
    table["w"] = np.where(table.y - table.x - table.a > 0.3 * table.x, 5.0, 1.0)
    table = table.assign(unit=np.arange(900) // 6) if cluster else table
    first = analyze(table, weights="w", cluster=cluster, **COHORT).estimates.iloc[0]
    design = f"survey::svydesign(~{cluster or 1}, weights = ~w, data = d)"
    size, error = from_r(table, f"cat(coef(summary(survey::svyglm(y ~ x + a, {design})))[2, 1:2])")
    assert first["size"] == pytest.approx(size, abs=error / 10)
    assert (first.size_high - first.size_low) / 2 == pytest.approx(1.97 * error, rel=0.04)


def test_the_bound_on_a_hidden_confounder_is_that_of_sensemakr():
    stored = pd.read_csv(ROOT / "tests" / "reference" / "sensemakr.csv", index_col="column")
    for name, row in stored.iterrows():
        most = bound(Confounder(name, row.own_of_exposure, row.own_of_outcome))
        assert most[1:] == pytest.approx((row.of_exposure, row.of_outcome))


def test_the_reference_level_can_be_chosen():
    table = noise(300, "ay").assign(x=np.take(["placebo", "low", "high"], np.arange(300) % 3))
    table["y"] += table.x == "high"
    rows = analyze(table, reference={"x": "high"}, **COHORT).effects.query("cause == 'x'")
    assert set(rows.reference_level) == {"high"} and (rows.size_high < 0).all()
    with pytest.raises(InputError, match="'x' has no level 'medium'"):
        analyze(table, reference={"x": "medium"}, **COHORT)


def test_the_effect_in_the_exposed_and_what_modifies_it(tmp_path):
    table = pd.read_csv(FAULTS / "effects" / "modified.csv")
    result = analyze(table, **COHORT | {"tiers": [["old", "height"], ["x"], ["y"]]})
    exposed = result.estimates.set_index("adjustment").loc["as the first, in the exposed"]
    assert exposed.size_low < (3 * table.old - 2)[table.x == 1].mean() < exposed.size_high
    assert "differs clearly by old" in prose(result)
    old, _ = findings_of(result).question.details.overlap.balance
    assert old.before > 0.5 and old.after < 0.05
    result.save(tmp_path)
    assert all(
        f'id="{name}"' in (tmp_path / "report.html").read_text() for name in ("overlap", "balance")
    )


def test_a_dose_whose_effect_bends_gets_a_curve_and_no_slope(tmp_path):
    result = analyze(noise(800, "axy").eval("x = x + a / 2").eval("y = y + a + abs(x)"), **COHORT)
    first, *curve = result.estimates.iloc
    assert np.isnan(first["size"]) and "bends" in first.withheld and len(curve) == 4
    for row in curve:
        truth = abs(float(row.cause_level)) - abs(float(row.reference_level))
        assert row["size"] == pytest.approx(truth, abs=0.35)
    result.save(tmp_path)
    assert 'id="dose"' in (tmp_path / "report.html").read_text()
