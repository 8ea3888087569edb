"""From a long table to each time beside the times before it."""

import numpy as np
import pandas as pd
import pytest

from marginal.rows import arrange
from pcalg_bridge import FciOptions, InputError, Knowledge
from pcalg_bridge.graphs import constrain
from pcalg_bridge.independence import checked_table


def long_table(units=4, times=6):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(units * times, 2)), columns=["x", "y"])
    table["unit"], table["year"] = np.repeat(range(units), times), np.tile(range(times), units)
    return table.assign(sex=np.where(table.unit % 2, "f", "m"))


def by_unit(table, knowledge=None, **more):
    return arrange(table, knowledge, cluster="unit", time="year", **more)


@pytest.mark.parametrize("lags", [1, 2])
def test_no_lag_crosses_a_unit_or_a_missing_time(lags):
    table = long_table().drop(index=[3, 13]).sample(frac=1, random_state=0)
    expected = table
    for lag in range(1, lags + 1):
        earlier = table[["unit", "year", "x", "y"]].assign(year=table.year + lag)
        expected = expected.merge(earlier, on=["unit", "year"], suffixes=("", f"[t-{lag}]"))
    expected = expected.sort_values(["unit", "year"], ignore_index=True)
    rows = by_unit(table, lags=lags)
    pd.testing.assert_frame_equal(rows.frame, expected.drop(columns=["unit", "year"]))
    assert rows.structure.steps.tolist() == expected.year.tolist()
    assert rows.structure.clusters.tolist() == expected.unit.tolist()
    assert rows.recorded["node_lags"][:5] == [0, 0, 0, 1, 1]
    assert rows.recorded["node_columns"][:5] == ["x", "y", "sex", "x", "y"]
    assert f"{table.index.get_loc(4) + 1} (unit 0, year 4)" in "".join(rows.notes)


def test_an_uneven_time_is_named_and_left_out():
    table = long_table(times=8).replace({"year": {7: 6.5}})
    rows = by_unit(table)
    assert len(rows.frame) == 4 * 6
    assert "8 (unit 0, year 6.5), 16 (unit 1, year 6.5)" in rows.notes[0]
    assert rows.notes[0].kind == "left-out rows"


def test_a_row_with_no_cluster_is_named_and_left_out():
    table = long_table().astype({"unit": float})
    table.loc[2, "unit"] = np.nan
    rows = arrange(table, cluster="unit")
    assert len(rows.frame) == 23 and "no 'unit': data row(s) 3." in rows.notes[0]
    assert rows.notes[1].kind == "few clusters"


def test_ids_that_differ_only_by_case_or_outer_spaces_are_one_cluster():
    table = long_table(units=12)
    spellings = ["Oak {}", "oak {}", " OAK {} "] * 24
    spelled = table.assign(unit=list(map(str.format, spellings, table.unit)))
    for rows in (arrange(spelled, cluster="unit"), by_unit(spelled)):
        assert rows.structure.cluster_count == 12 and "' OAK 0 ', 'Oak 0', 'oak 0'" in rows.notes[0]


def test_too_many_lags_are_named_as_the_cause():
    with pytest.raises(InputError, match="--lags 1000 makes 2,002 variables"):
        arrange(long_table(1, 2000)[["x", "y"]], lags=1000)


def test_few_clusters_or_one_that_dominates_get_a_note():
    even = long_table(units=12)
    assert not arrange(even, cluster="unit").notes
    assert "Only 11 clusters" in arrange(even[even.unit > 0], cluster="unit").notes[0]
    uneven = pd.concat([even, long_table(1, 60)])
    assert "One unit holds 50%" in arrange(uneven, cluster="unit").notes[0]


def test_a_fixed_column_may_be_written_once():
    table = long_table()
    once = table.assign(sex=table.sex.where(table.year == 0))
    pd.testing.assert_frame_equal(by_unit(once).frame, by_unit(table).frame)


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ({}, {"cluster": None}, r"repeated in 'year': data row\(s\) 1 \(year 0\), 7 .*--cluster"),
        ({"year": [0, 1, 1, 2, 3, 4] * 4}, {}, r"2 \(unit 0, year 1\), 3 \(unit 0, year 1\)"),
        ({"year": [0, 1, 3, 6, 12, 24] * 4}, {}, "too uneven.*number the visits"),
        ({"year": list("abcdef") * 4}, {}, "neither numbers nor dates, such as 'a'"),
        ({"x[t-1]": range(24)}, {}, r"names that lags get: 'x\[t-1\]'"),
        ({"unit": 1}, {}, "'unit' has one value"),
        ({}, {"time": "yaer"}, "--time names no column: 'yaer' .nearest: 'year'"),
        ({}, {"time": "unit"}, "both name 'unit'"),
        ({"unit": [0] * 6 + list(range(1, 19))}, {}, "only one 'unit' has 2 times"),
        ({}, {"knowledge": Knowledge([["x[t-1]"], ["y"]])}, "they name columns, not"),
        ({}, {"lags": 0}, "lags must be"),
        ({}, {"lags": 6}, "no row has the 6"),
        ({}, {"lags": 10**30}, "--lags asks for; the most is 5"),
        ({}, {"lags": 4}, "--lags 4 makes 11 variables in 8 rows"),
        ({}, {"n": 100}, "covariance matrix has no rows"),
        ({}, {"knowledge": Knowledge(required=[("x", "y")])}, r"Write the cause as 'x\[t-1\]'"),
    ],
)
def test_refusals(change, arguments, message):
    with pytest.raises(InputError, match=message):
        arrange(long_table().assign(**change), **{"cluster": "unit", "time": "year"} | arguments)


def counted(rows=60):
    return pd.DataFrame(
        {"x": pd.Categorical(np.arange(rows) % 7), "y": np.sin(np.arange(rows) ** 2)}
    )


def thinned(table):
    return table.drop(table.index[[10, 20, 21]])


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (thinned(counted()), 54),
        (thinned(counted().set_axis(range(60, 0, -1))), 54),
        (thinned(counted().set_axis(range(0, 180, 3))), 54),
        (thinned(counted().set_axis(pd.date_range("2020", periods=60, freq="MS")))[::-1], 54),
        (thinned(counted().set_axis(pd.period_range("2020", periods=60, freq="Q"))), 54),
        (pd.concat([thinned(counted(28)), counted(32)]), 54),
        (counted().set_axis(np.random.default_rng(0).permutation(60)), 59),
    ],
    ids=["thinned", "reversed", "filtered", "dates", "periods", "joined", "sorted anew"],
)
def test_lags_do_not_cross_the_rows_that_the_index_skips(table, rows):
    lagged = arrange(table, lags=1).frame
    assert len(lagged) == rows
    assert set((lagged["x"].astype(int) - lagged["x[t-1]"].astype(int)) % 7) == {1}


def test_rows_that_were_both_thinned_and_moved_are_refused():
    with pytest.raises(InputError, match="rows were left out or moved"):
        arrange(counted().sample(50, random_state=0), lags=1)


def may_cause(knowledge):
    """The pairs that the knowledge over the lagged variables leaves open."""
    rows = by_unit(long_table().assign(z=lambda table: table.x**2), knowledge)
    nodes = list(rows.frame)
    ruled_out = constrain(rows.knowledge, nodes).ruled_out
    return {(nodes[a], nodes[b]) for a, b in np.argwhere(~ruled_out) if a != b}


def test_nothing_causes_the_past_or_a_fixed_column():
    allowed = may_cause(None)
    assert {("x", "y"), ("y", "x"), ("y[t-1]", "x"), ("sex", "x[t-1]")} <= allowed
    assert not {("x", "y[t-1]"), ("x", "x[t-1]"), ("x[t-1]", "sex")} & allowed


@pytest.mark.parametrize(
    ("knowledge", "ruled_out"),
    [
        (Knowledge([["x"], ["y"]]), {("y", "x"), ("y[t-1]", "x[t-1]")}),
        (
            Knowledge([["sex"], ["x", "z"], ["y"]]),
            {("y", c) for c in "xz"} | {("y[t-1]", f"{c}[t-1]") for c in "xz"},
        ),
        (Knowledge(forbidden=[("y", "x")]), {("y", "x"), ("y[t-1]", "x"), ("y[t-1]", "x[t-1]")}),
        (Knowledge(randomized=["sex"]), set()),
    ],
)
def test_tiers_order_one_time_and_a_forbidden_pair_holds_at_every_lag(knowledge, ruled_out):
    assert may_cause(knowledge) == may_cause(None) - ruled_out


def test_a_column_randomised_at_each_time_has_no_cause():
    assert may_cause(Knowledge(randomized=["x"])) == {
        (a, b) for a, b in may_cause(None) if not b.startswith("x")
    }


def test_a_tier_can_put_a_fixed_column_last():
    allowed = may_cause(Knowledge([["x", "y", "z"], ["sex"]]))
    assert ("x", "sex") in allowed and not [pair for pair in allowed if pair[0] == "sex"]


def test_a_last_unit_of_two_visits_is_no_row_of_means_but_a_total_is_refused():
    table = long_table(units=40).drop(columns="sex").query("unit != 9 or year < 2")
    table[["x", "y"]] += 3 * np.random.default_rng(1).normal(size=(40, 2))[table.unit]
    rows = by_unit(table)
    assert rows.structure.own_levels and rows.frame.iloc[-1].tolist() == pytest.approx(
        rows.frame.mean().tolist()
    )
    assert checked_table(rows.frame, FciOptions(), None, rows.structure).rows == len(rows.frame)
    table.loc["sum"] = [table.x.abs().sum(), table.y.abs().sum(), 99, 0]
    with pytest.raises(InputError, match="index sum holds the totals"):
        by_unit(table.abs())
