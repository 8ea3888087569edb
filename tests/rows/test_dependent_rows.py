"""The tests and resamples of clusters, series and panels, against known truths."""

import numpy as np
import pandas as pd
import pytest

from marginal.rows import alike_at_all_times, arrange
from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.independence import RowStructure, checked_table


def checked(table, test="fisher-z", **arguments):
    rows = arrange(table, **arguments)
    return checked_table(rows.frame, FciOptions(test=test), None, rows.structure)


def z_of(sample, x, y, given=()):
    places = [sample.nodes.index(name) for name in (x, y, *given)]
    precision = np.linalg.inv(sample.matrix[np.ix_(places, places)])
    partial = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    return np.arctanh(partial) * np.sqrt(sample.pair_rows()[places[0], places[1]] - len(given) - 3)


def clustered(rng, clusters, size, intraclass):
    shared = rng.normal(size=(clusters, len(intraclass))).repeat(size, axis=0)
    values = np.sqrt(intraclass) * shared + np.sqrt(1 - intraclass) * rng.normal(size=shared.shape)
    return pd.DataFrame(values, columns=list("xyz")).assign(site=np.arange(clusters).repeat(size))


def dynamic(rng, units, times, own=0.5, x_on_y=0.0):
    values = rng.normal(size=(times + 20, units, 3))
    for now in range(1, len(values)):
        values[now] += own * values[now - 1]
        values[now, :, 1] += x_on_y * values[now - 1, :, 0]
    table = pd.DataFrame(values[20:].transpose(1, 0, 2).reshape(-1, 3), columns=list("xyz"))
    return table.assign(unit=np.arange(units).repeat(times), year=np.tile(range(times), units))


def with_levels(rng, table):
    levels = 2 * rng.normal(size=table.unit.max() + 1)[table.unit]
    return table.assign(**{name: table[name] + levels for name in "xyz"})


@pytest.mark.parametrize("test", ["fisher-z", "spearman", "mixed"])
def test_a_pair_has_the_rows_that_its_design_effect_leaves(test):
    table = clustered(np.random.default_rng(0), 400, 10, np.array([1, 0.4, 0]))
    rows = checked(table, test, cluster="site").full.pair_rows()
    assert rows[0, 0] == pytest.approx(400)
    assert rows[0, 1] == pytest.approx(4000 / (1 + 9 * 0.4), rel=0.1)
    assert rows[1, 2] == pytest.approx(4000, rel=0.1)


def test_independent_columns_in_twelve_clusters_are_seldom_joined():
    rng, found = np.random.default_rng(1), []
    for _ in range(200):
        table = clustered(rng, 12, 30, np.array([1, 0.3, 0.3]))
        table = checked(table, cluster="site")
        drawn = table.resample(table.structure.redraw(table.rows, rng), range(3), redrawn=True)
        found += [[z_of(each, *pair) for each in (table.full, drawn)] for pair in ("xy", "yz")]
    in_tables, in_resamples = (np.abs(found) > 1.96).mean(axis=0)
    assert 0.02 < in_tables < 0.08 and 0.01 < in_resamples < 0.1


def test_whole_clusters_and_blocks_of_time_are_redrawn():
    rng, clusters = np.random.default_rng(0), np.repeat(range(15), range(1, 16))
    counts = np.bincount(RowStructure(clusters).redraw(120, rng), minlength=120)
    by_cluster = pd.Series(counts).groupby(clusters)
    assert (by_cluster.nunique() == 1).all() and by_cluster.first().sum() == 15
    assert by_cluster.first().max() > 1
    rows = RowStructure(steps=np.arange(1000)).redraw(1000, rng)
    assert (np.diff(rows.reshape(100, 10)) % 1000 == 1).all()


def test_a_random_walk_counts_in_full_only_beside_its_own_past():
    table = dynamic(np.random.default_rng(0), 1, 1000, own=1)[list("xyz")]
    table = checked(table, lags=1)
    y, x_before, y_before = map(table.nodes.index, ["y", "x[t-1]", "y[t-1]"])
    assert table.marginal([y, x_before, y_before]).pair_rows()[0, 1] > 750
    assert table.marginal([y, x_before]).pair_rows()[0, 1] < 50
    assert table.association()[y, x_before] < 0.1


@pytest.mark.parametrize(
    ("shared", "phrase"),
    [
        (lambda t: 0 * t, None),
        (lambda t: t / 30, "a linear trend in x, y and z"),
        (lambda t: ((t - 100) / 60) ** 2, "a curved trend in x, y and z"),
        (lambda t: 4.0 * (t % 12 == 11), "a season of 12 steps in x, y and z"),
        (lambda t: 3 * np.sin(2 * np.pi * t / 40), "a season of 40 steps in x, y and z"),
    ],
)
def test_what_series_share_over_time_is_taken_out_and_named(shared, phrase):
    table = dynamic(np.random.default_rng(0), 1, 400, own=0.3)[list("xyz")]
    rows = arrange(table.add(shared(np.arange(400)), axis=0), lags=1)
    assert rows.recorded["taken_out"] == ([] if phrase is None else [phrase])
    assert np.corrcoef(rows.frame.x, table.x[1:])[0, 1] > 0.97


def test_the_slow_swings_that_a_cause_gives_its_effect_are_no_season_or_trend():
    values = np.random.default_rng(0).normal(size=(1500, 20, 3))
    for now in range(1, len(values)):
        values[now] += 0.7 * values[now - 1]
        values[now, :, 1:] += 0.6 * values[now - 1, :, :2]
    tables = [pd.DataFrame(each, columns=list("xyz")) for each in values.swapaxes(0, 1)]
    assert sum(arrange(table, lags=1).structure.takes_out for table in tables) <= 1


def test_a_short_column_with_gaps_may_have_no_rows_left_for_a_test():
    answers = pd.to_numeric(list("4134123--221-133244321-13"), errors="coerce")
    table = pd.DataFrame({"late": 1 * (np.arange(25) > 21), "answer": answers})
    assert len(arrange(table, lags=2).frame) == 23


def test_taking_out_equals_regression_on_units_and_times():
    rng = np.random.default_rng(0)
    table = with_levels(rng, dynamic(rng, 30, 8)).sample(frac=0.9, random_state=0)
    table["x"] += 3 * np.sin(table.year)
    table["z"] = 1.0 * (table.z > 0)
    rows = arrange(table, cluster="unit", time="year")
    assert rows.recorded["taken_out"] == ["each unit's own level", "the average at each year"]
    assert set(rows.frame.z) == {0, 1}
    keys = pd.DataFrame({"unit": rows.structure.clusters, "year": rows.structure.steps})
    terms, z = pd.get_dummies(keys.astype(str)).to_numpy(float), rows.frame[["z"]].to_numpy()
    expected = z - terms @ np.linalg.lstsq(terms, z, rcond=None)[0] + z.mean()
    assert rows.structure.take_out(z) == pytest.approx(expected)
    assert terms.T @ (rows.frame.x - rows.frame.x.mean()) == pytest.approx(0, abs=1e-6)


def test_a_column_that_time_sets_is_refused():
    table = dynamic(np.random.default_rng(0), 30, 8)
    table = table.assign(gdp=np.sin(table.year), x=table.x + 3 * np.sin(table.year))
    with pytest.raises(InputError, match=r"time alone sets how 'gdp' changes.*--drop gdp"):
        arrange(table, cluster="unit", time="year")


@pytest.mark.parametrize("as_category", [False, True])
def test_in_a_short_panel_an_effect_does_not_lower_its_cause(as_category):
    rng = np.random.default_rng(0)
    table = with_levels(rng, dynamic(rng, 2000, 6, x_on_y=0.5))
    if as_category:  # Drawn afresh at each time.
        treated = rng.random(len(table)) < 0.5
        table = with_levels(rng, dynamic(rng, 2000, 6, own=0))
        table["x"] = np.where(treated, "yes", "no")
        table["y"] += np.roll(treated, 1)
    full = checked(table, "mixed", cluster="unit", time="year").full
    assert abs(z_of(full, "x[t-1]", "y", ["y[t-1]"])) > 10
    assert abs(z_of(full, "y[t-1]", "x", ["x[t-1]"])) < 3


def test_a_fixed_column_is_tested_between_units_though_their_levels_are_out():
    rng, found = np.random.default_rng(0), []
    for _ in range(40):
        table = with_levels(rng, dynamic(rng, 60, 8))
        table = table.assign(sex=table.unit % 2, z=table.z + 3 * (table.unit % 2))
        full = checked(table, cluster="unit", time="year").full
        pairs = [("sex", "x"), ("x", "y"), ("sex", "z")]
        found.append([z_of(full, a, b, [f"{b}[t-1]"]) for a, b in pairs])
    unrelated, sharing_a_level, caused = np.transpose(found)
    assert 0.6 < unrelated.std() < 1.3 and abs(sharing_a_level.mean()) < 0.6
    assert caused.mean() > 3


def test_a_dag_repeats_the_edges_of_now_at_earlier_times():
    nodes = ["x", "y", "sex", "x[t-1]", "y[t-1]"]
    earlier = {"x": ("x[t-1]",), "y": ("y[t-1]",)}

    def dag(*edges):
        return np.array([[(a, b) in edges for b in nodes] for a in nodes])

    kept = [("x", "y"), ("y[t-1]", "x"), ("sex", "x[t-1]")]
    found = alike_at_all_times(dag(*kept, ("y[t-1]", "x[t-1]")), nodes, earlier)
    assert np.array_equal(found, dag(*kept, ("x[t-1]", "y[t-1]"), ("sex", "x")))
