"""Standard errors and intervals, against R's sandwich and clubSandwich."""

import numpy as np
import pandas as pd
import pytest
from helpers import from_r, noise

from marginal import analyze
from marginal.effects import Regressions, effects_given
from marginal.effects.regression import MANY_DRAWS
from pcalg_bridge.independence import RowStructure

X, Y, Z, ARM, WARD = "x", "y", "z", "arm", "ward"
MODELS = "a <- lm(y ~ x + z + ward, d); b <- lm(y ~ arm + x + ward, d); "


@pytest.fixture(scope="module")
def table():
    """Unequal arms with unequal spreads, in units far from 1."""
    rng, table = np.random.default_rng(0), noise(200, "xyz")
    table["arm"] = rng.choice(["control", "high", "low"], 200, p=[0.7, 0.2, 0.1])
    table["ward"] = rng.choice(list("pqrs"), 200)
    table["y"] = table.y * np.where(table.arm == "low", 4, 1) * np.exp(table.x / 2) + table.z
    return table.assign(x=1e6 * table.x, y=1e-3 * table.y)


def estimates(regressions):
    return [regressions.errors(X, Y, (Z, WARD)), regressions.errors(ARM, Y, (X, WARD))]


def test_errors_are_those_of_sandwichs_hc2(table):
    code = "se <- function(m) sqrt(diag(sandwich::vcovHC(m, 'HC2'))); cat(se(a)[2], se(b)[2:3])"
    found = np.concatenate([each.errors.ravel() for each in estimates(Regressions(table))])
    np.testing.assert_allclose(found, from_r(table, MODELS + code), rtol=1e-6)


@pytest.mark.parametrize("sizes", [[1] * 200, [2, 3, 5, 10, 30] * 4])
def test_intervals_are_those_of_clubsandwichs_cr2(table, sizes):
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    code = (
        "d$x <- d$x / 1e6; d$y <- d$y * 1e3; " + MODELS + "ci <- function(m, k) "
        "clubSandwich::conf_int(m, 'CR2', cluster = d$site)[k, c('beta', 'CI_L', 'CI_U')]; "
        "write(t(rbind(ci(a, 2), ci(b, 2:3))), '', 3)"
    )
    expected = from_r(table.assign(site=clusters), code) * [[1e-9], [1e-3], [1e-3]]
    regressions = Regressions(table, RowStructure(None if max(sizes) == 1 else clusters))
    found = effects_given(regressions, X, Y, [(Z, WARD)])
    found += effects_given(regressions, ARM, Y, [(X, WARD)])
    intervals = [(row.size, row.size_low, row.size_high) for row in found]
    np.testing.assert_allclose(intervals, expected, rtol=1e-5)
    assert [row.cause_level for row in found] == [None, "high", "low"]


def test_a_series_has_about_the_errors_of_newey_and_west():
    """R's have no correction for leverage, which adds under 1% here."""
    table = noise(1000, "xy").ewm(alpha=0.3).mean()
    expected = from_r(
        table, "cat(sqrt(sandwich::NeweyWest(lm(y ~ x, d), lag = 10, prewhite = FALSE)[2, 2]))"
    )
    error = Regressions(table, RowStructure(steps=np.arange(1000))).errors(X, Y, ()).errors.item()
    assert error == pytest.approx(expected, rel=0.01)
    assert error > 1.5 * Regressions(table).errors(X, Y, ()).errors.item()


def test_with_lost_outcomes_the_estimate_is_that_of_maximum_likelihood():
    """For gaps in one column that has a closed form, whose bootstrap R runs too."""
    table = noise(1000, "xmy", seed=3).cumsum(axis=1)
    lost = table.m + np.random.default_rng(0).normal(size=1000) > 0.7
    table["y"] = table.y.mask(lost)
    size, error = from_r(
        table,
        "f <- function(d) coef(lm(predict(lm(y ~ x + m, d), d) ~ d$x))[2]; set.seed(1); "
        "cat(f(d), sd(replicate(300, f(d[sample(1000, replace = TRUE), ]))))",
    )
    regressions = Regressions(table, draws=MANY_DRAWS)
    estimate = regressions.errors(X, Y, ())
    assert regressions.sizes(X, Y, ()).item() == pytest.approx(size, abs=error / 10)
    assert estimate.errors.item() == pytest.approx(error, rel=0.2)
    assert estimate.rows == (~lost).sum()
    assert Regressions(table.dropna()).sizes(X, Y, ()).item() < size - 3 * error


def test_the_shares_of_all_levels_change_by_nothing_in_all(table):
    gappy = table.mask(np.random.default_rng(1).random(table.shape) < 0.1)
    for frame in (table, gappy):
        sizes = Regressions(frame).sizes(ARM, WARD, (Z,))
        assert sizes.shape == (2, 4) and abs(sizes).max() > 0.01
        np.testing.assert_allclose(sizes.sum(axis=1), 0, atol=1e-9)


def test_a_level_of_one_row_has_no_size():
    table = pd.DataFrame({"g": ["a"] * 20 + ["b"] * 19 + ["c"], "y": noise(40, "y").y})
    b, c = effects_given(Regressions(table), "g", Y, [()])
    assert b.size_low < b.size_high and np.isnan(c.size) and "too few rows" in c.note


def test_a_short_panel_with_feedback_has_no_bias_from_its_units_levels():
    """Least squares with a term for each unit lies outside the interval here."""
    rng, units, times = np.random.default_rng(0), 1500, 5
    slopes, levels = np.array([[0.5, 0.4], [-0.3, 0.5]]), rng.normal(size=(units, 3))
    values = np.zeros((30, units, 3))
    for now in range(1, 30):
        values[now] = levels + rng.normal(size=(units, 3))
        values[now, :, :2] += values[now - 1, :, :2] @ slopes
    index = pd.MultiIndex.from_product([range(times), range(units)], names=["year", "unit"])
    table = pd.DataFrame(values[-times:].reshape(-1, 3), index, list("xyz")).reset_index()
    asked = {"exposure": "x", "outcome": "y", "cluster": "unit", "time": "year"}
    first = analyze(table, resamples=5, n_jobs=1, **asked).estimates.iloc[0]
    assert first.size_low < 0.4 < first.size_high

    past = table.groupby("unit")[["x", "y"]].shift().dropna().assign(now=table.y)
    within = past - past.groupby(table.unit).transform("mean")
    assert np.linalg.lstsq(within[["x", "y"]], within.now, rcond=None)[0][0] > first.size_high
