"""Awkward studies get the right figure, or none with the reason. faults/ has their tables."""

import numpy as np
import pandas as pd
import pytest
from handmade import prose
from helpers import FAULTS, from_r, noise

from marginal import analyze, load_result
from pcalg_bridge import InputError

QUICK = {"resamples": 5, "n_jobs": 1}


def ask(name, *untiered, tiered=True, outcome="y", **keywords):
    """x on the outcome, with the other columns before x."""
    table = pd.read_csv(FAULTS / f"{name}.csv")
    roles = {"x", outcome, *untiered, keywords.get("cluster"), keywords.get("time")}
    tiers = [[column for column in table if column not in roles], ["x"], [outcome]]
    tiers = tiers if tiered else None
    return analyze(table, exposure="x", outcome=outcome, tiers=tiers, **QUICK | keywords)


def dag(name):
    return {"dag": FAULTS / "designs" / f"{name}.dagitty"}


TRIAL = {"tiered": False, "randomized": ["x"]}
ANSWERED = [
    ("cells/coded", (), {}, 0.3),
    ("cells/three-arms", (), TRIAL, 1),
    ("cells/schools", ("school",), {}, 0),
    ("cells/sampled", (), {"weights": "pweight"}, 0),
    ("cells/trend", (), {"lags": 1}, 0),
    ("designs/collider", (), dag("collider"), 0),
    ("designs/wedge", (), TRIAL | {"cluster": "ward"}, 0),
    ("designs/wedge", (), TRIAL | {"cluster": "ward", "time": "month"}, 0),
    ("designs/crossover", (), TRIAL | {"cluster": "person", "time": "period"}, 1),
    ("designs/cross-sections", (), {"tiered": False, "cluster": "district", "time": "year"}, 1),
    ("effects/curved", (), {}, 0.3),
    ("effects/product", (), {}, 0.2),
    ("effects/modified", (), {}, -0.5),
]
WITHHELD = [
    ("cells/code-in-confounder", (), {}, "--missing bmi=999"),
    ("cells/code-in-exposure", (), {}, "--missing x=-99"),
    ("cells/typos", (), {}, "--missing x=736.326 x=619.554"),
    ("cells/sampled", ("pweight",), {}, "--weights pweight"),
    ("cells/trend", (), {}, "--lags 1"),
    ("effects/censored", ("status",), {"outcome": "time"}, "--event status"),
    ("designs/no-order", (), {"tiered": False}, "z has no place in time"),
    ("designs/unidentified", (), dag("unidentified"), "no set of measured columns"),
    ("designs/no-overlap", (), {}, "severity nearly decides"),
    ("designs/refusers", (), {"randomized": ["arm"]}, "being assigned arm = 1: +0.04"),
    ("designs/two-waves", (), {"cluster": "shop", "time": "wave"}, "difference-in-differences"),
    ("designs/staggered", (), {"cluster": "town", "time": "year"}, "staggered adoption"),
]


@pytest.mark.parametrize(("name", "untiered", "keywords", "truth"), ANSWERED)
def test_the_interval_holds_the_truth(name, untiered, keywords, truth):
    result = ask(name, *untiered, **keywords)
    first = result.estimates.iloc[0]
    assert first.size_low < truth < first.size_high and not first.withheld
    assert len(str(result).splitlines()) < 15


@pytest.mark.parametrize(("name", "untiered", "keywords", "reason"), WITHHELD)
def test_a_withheld_size_is_nowhere_and_its_reason_comes_first(
    name, untiered, keywords, reason, tmp_path
):
    result = ask(name, *untiered, **keywords)
    (first,) = result.estimates.iloc
    assert np.isnan(first["size"]) and reason in first.withheld
    is_asked = (result.effects.cause == "x") & (result.effects.effect == first.effect)
    assert first.withheld in set(result.effects.withheld[is_asked])
    assert prose(result).startswith("No size for x on") and reason in prose(result)
    result.save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert 'id="result-sentence">No size for x on' in page and 'id="estimates"' not in page
    assert str(load_result(tmp_path)) == str(result) and "gave no estimate" in result.methods


def test_each_flag_gives_the_figure_that_was_promised(cli, tmp_path):
    command = ["analyze", FAULTS / "cells" / "typos.csv", "--exposure", "x", "--outcome", "y"]
    command += [
        "--tier",
        "age",
        "height",
        "--tier",
        "x",
        "--tier",
        "y",
        "--resamples",
        2,
        "--jobs",
        1,
    ]
    readings = [
        line
        for line in cli(*command, "--out", tmp_path / "asked")[1].splitlines()
        if " Add " in line
    ]
    assert len(readings) == 2
    for k, line in enumerate(readings):
        said, flags = line.split(". Add ")
        assert cli(*command, "--out", tmp_path / str(k), *flags.split())[0] == 0
        size = pd.read_csv(tmp_path / str(k) / "estimates.csv")["size"][0]
        assert float(said.split(": ")[1].split()[0]) == pytest.approx(size, abs=0.001)


def test_a_doubt_that_changes_nothing_is_not_mentioned():
    table = noise(500, "axy").eval("y = y + x")
    table.loc[:20, "a"] = 999
    result = analyze(table, exposure="x", outcome="y", tiers=[["a"], ["x"], ["y"]], **QUICK)
    assert not result.estimates.withheld[0] and "999" not in prose(result)


def test_a_listed_claim_that_hangs_on_a_doubt_is_not_likely():
    table = noise(800, "abxy").eval("x = x + a + b")
    table.loc[:15, ["x", "y"]] = 999 / 100, 99
    tiers = [["a", "b"], ["x"], ["y"]]
    as_data = analyze(table, tiers=tiers, as_is=["*"], **QUICK | {"resamples": 50})
    result = analyze(table, tiers=tiers, **QUICK | {"resamples": 50})
    verdicts = [
        each.claims.set_index(["cause", "effect"]).verdict["x", "y"] for each in (as_data, result)
    ]
    assert verdicts[0] in ("likely cause", "possible cause") and verdicts[1] == "open"
    row = result.effects.set_index(["cause", "effect"]).loc["x", "y"]
    assert np.isnan(row["size"]) and "y=99" in row.withheld
    assert "No size for" in str(result).splitlines()[0]


def test_a_trial_lists_no_effect_on_what_came_before_it():
    table = pd.read_csv(FAULTS / "designs" / "wedge.csv")
    result = analyze(table, cluster="ward", randomized=["x"], **QUICK)
    assert set(result.effects.query("cause == 'x'").effect) == {"y"}
    assert prose(result).startswith("x = 1 (vs 0) makes no clear change in y")


def test_a_link_within_the_same_step_is_said_beside_the_lagged_one():
    result = ask("designs/same-step", tiered=False, time="day", lags=2)
    assert "In the same step, y goes with x by +1.4" in prose(result)
    assert "2 steps later, the change is" in prose(result)
    assert set(result.estimates.lag) == {0, 1, 2}


def test_repeated_cross_sections_are_not_told_to_keep_one_row():
    with pytest.raises(InputError, match="Leave --lags out"):
        ask("designs/cross-sections", cluster="district", time="year", lags=1)


def test_a_cause_that_is_constant_in_few_units_is_compared_between_them():
    first = ask("designs/ten-sites", tiered=False, cluster="site", time="week").estimates.iloc[0]
    means = (
        pd.read_csv(FAULTS / "designs" / "ten-sites.csv").query("week > 0").groupby("site").mean()
    )
    expected = from_r(means, "cat(-rev(t.test(y ~ x, d, var.equal = TRUE)$conf.int))")
    assert [first.size_low, first.size_high] == pytest.approx(expected, abs=0.02)


def test_a_long_name_is_cut_and_never_the_answer():
    name = "a " + "very " * 18 + "long name"
    table = noise(300, ["x", name])
    table[name] += table.x
    lines = str(analyze(table, exposure="x", outcome=name, **QUICK)).splitlines()
    assert "95% interval" in " ".join(lines[:2]) and "[...]" not in " ".join(lines)


def test_as_is_names_a_column():
    with pytest.raises(InputError, match="--as-is names no column: 'bmj'"):
        ask("cells/code-in-confounder", as_is=["bmj"])


@pytest.mark.parametrize(
    ("name", "keywords", "truth"),
    [
        ("cells/code-in-confounder", {}, None),
        ("cells/sampled", {}, None),
        ("designs/unidentified", dag("unidentified"), None),
        ("designs/refusers", {"randomized": ["arm"]}, None),
        ("designs/collider", dag("collider"), 0),
        ("effects/curved", {}, 0.3),
        ("effects/product", {}, 0.2),
        ("effects/modified", {}, -0.5),
    ],
)
def test_without_a_question_a_claim_is_right_or_silent_too(name, keywords, truth):
    table = pd.read_csv(FAULTS / f"{name}.csv")
    tiers = [[column for column in table if column not in ("x", "y")], ["x"], ["y"]]
    result = analyze(table, tiers=tiers, n_jobs=1, **keywords)
    claim = result.claims.set_index(["cause", "effect"]).loc["x", "y"]
    for row in result.effects.query("cause == 'x' and effect == 'y'").itertuples():
        assert row.withheld if truth is None else row.size_low < truth < row.size_high
    assert truth or claim.verdict != "likely cause"
