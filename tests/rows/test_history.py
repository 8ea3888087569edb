"""The size of a lagged cause, whose own causes lie before the times that are analysed."""

import numpy as np
import pandas as pd
import pytest
from helpers import from_r, noise

from marginal import analyze, load_result
from marginal._analysis import findings_of
from marginal.rows import arrange, with_history
from pcalg_bridge import Knowledge

QUICK = {"resamples": 10, "n_jobs": 1}
ORDER = Knowledge([["rain"], ["soil"], ["river"]])


@pytest.fixture(scope="module")
def valley():
    """Rain wets the soil at once, and the soil feeds the river a step later: 0.8 * 0.5 in all."""
    values = noise(3000, "abc", seed=2).to_numpy().copy()
    for now in range(1, len(values)):
        values[now] += 0.7 * values[now - 1] + [0, 0, 0.5 * values[now - 1, 1]]
        values[now, 1] += 0.8 * values[now, 0]
    return pd.DataFrame(values, columns=["rain", "soil", "river"])


def test_a_cause_that_also_acts_at_once_has_the_size_of_a_local_projection(valley):
    result = analyze(valley, lags=1, knowledge=ORDER, **QUICK)
    row = result.effects.set_index(["cause", "effect", "lag"]).loc["rain", "river", 1]
    projection, without_history = from_r(
        valley,
        "t <- 3:nrow(d); m <- as.matrix(d); "
        "cat(coef(lm(d$river[t] ~ d$rain[t - 1] + d$river[t - 1] + m[t - 2, ]))[2], "
        "coef(lm(d$river[t] ~ d$rain[t - 1] + d$river[t - 1]))[2])",
    )
    assert row["size"] == pytest.approx(projection, abs=1e-3)
    assert row.size_low < 0.4 < row.size_high < without_history
    assert (row.adjusted_for, row.rows) == ("rain[t-2], river[t-1], river[t-2], soil[t-2]", 2998)


def test_an_exposure_is_adjusted_for_its_history_too(valley, tmp_path):
    asked = {"exposure": "rain[t-1]", "outcome": "river"}
    result = analyze(valley, lags=1, knowledge=ORDER, **asked, **QUICK)
    first = result.estimates.iloc[0]
    assert first.size_low < 0.4 < first.size_high
    said = " ".join(str(result).split())
    assert "Adjusted for rain, river and soil 2 steps earlier" in said
    assert "[t-" not in said
    result.save(tmp_path / "saved")
    assert str(load_result(tmp_path / "saved")) == str(result)


def test_the_earliest_of_two_lags_is_adjusted_for_the_two_before_it():
    values = noise(3000, "xy", seed=1).to_numpy().copy()
    for now in range(2, len(values)):
        values[now] += [0.8 * values[now - 1, 0], 0.5 * values[now - 2, 0]]
        values[now, 1] += 0.5 * values[now - 2, 1]
    table = pd.DataFrame(values, columns=list("xy")).assign(z=noise(3000, "z", seed=5).z)
    effects = analyze(table, lags=2, **QUICK).effects.set_index(["cause", "effect", "lag"])
    row = effects.loc["x", "y", 2]
    assert row.size_low < 0.5 < row.size_high and "x[t-4]" in row.adjusted_for


def panel(times):
    table = noise(100 * times, "xyz")
    return table.assign(unit=table.index // times, year=table.index % times)


def test_the_history_crosses_neither_a_unit_nor_a_missing_time():
    table = panel(10).drop(index=[4, 57])
    rows = arrange(table, cluster="unit", time="year")
    longer, structure = with_history(rows.frame, rows.structure, 1)
    on_the_calendar = table.set_index(["unit", "year"]).x.unstack()
    copies = {name: on_the_calendar.shift(lag, axis=1).stack() for lag, name in enumerate("abc")}
    expected = pd.DataFrame(copies).dropna().sort_values("a")
    found = longer[["x", *structure.earlier["x"]]].sort_values("x")
    assert structure.earlier["x"] == ("x[t-1]", "x[t-2]")
    np.testing.assert_array_equal(found, expected)


def test_two_waves_have_no_history_and_still_get_a_size():
    table = panel(2)
    rows = arrange(table, cluster="unit", time="year")
    assert with_history(rows.frame, rows.structure, 1) is None
    result = analyze(table, cluster="unit", time="year", exposure="x", outcome="y", **QUICK)
    assert result.estimates.loc[0, "rows"] == 100


def test_a_treatment_that_nobody_has_at_baseline_has_no_earlier_copy():
    draws = noise(500, "abc")
    before = pd.DataFrame({"wave": 0, "treated": 0, "y": draws.a})
    treated = 1 * (draws.a + draws.b > 0)  # Those who start higher get it more often.
    after = pd.DataFrame({"wave": 1, "treated": treated, "y": draws.a + treated + draws.c})
    table = pd.concat([before, after]).rename_axis("person").reset_index()
    asked = {"exposure": "treated", "outcome": "y", "knowledge": Knowledge([["treated"], ["y"]])}
    result = analyze(table, cluster="person", time="wave", **asked, **QUICK)
    first = result.estimates.iloc[0]
    ancova = float(from_r(after.assign(a=draws.a), "cat(coef(lm(y ~ treated + a, d))[2])"))
    assert (first.adjusted_for, first["size"]) == ("y[t-1]", pytest.approx(ancova))
    assert result.pag.nodes == ("treated", "y", "y[t-1]")


def test_a_wandering_exposure_is_adjusted_for_several_steps_and_still_overlaps():
    table = noise(400, "xy").cumsum()
    result = analyze(table, lags=2, exposure="x[t-2]", outcome="y", **QUICK)
    assert "x and y 3 to 4 steps earlier" in " ".join(str(result).split())
    assert "poor overlap" not in [note.kind for note in findings_of(result).notes]
