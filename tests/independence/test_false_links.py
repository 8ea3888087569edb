"""Tables that once gave a false link with no warning. faults/noise has those that are files."""

import numpy as np
import pandas as pd
import pytest
from helpers import FAULTS, noise, public_table, with_gaps
from scipy import stats

from marginal import analyze, read_table
from marginal.inputs.repeats import copies_in
from pcalg_bridge import PAG, FciOptions, InputError
from pcalg_bridge.independence import checked_table, pick_test
from pcalg_bridge.session import p_value


def analyzed(name, options=None, resamples=50):
    table = read_table(FAULTS / "noise" / f"{name}.csv")
    return analyze(table, options, resamples=resamples, n_jobs=1)


def share_joined(result, a, b):
    edges = result.edges.query("kind == 'bootstrap' and a == @a and b == @b")
    return edges["adjacent"].sum()


@pytest.mark.parametrize("name", ["ten-levels", "thin-cells"])
def test_independent_columns_are_not_joined(name):
    result = analyzed(name)
    assert result.pag.edges == ()
    assert share_joined(result, "a", "b") < 0.2


def test_gaps_by_sex_give_no_more_evidence_than_the_rows_that_hold_both():
    """Those rows differ by chance at p = 0.007, so any sound test joins the pair in this table."""
    table = read_table(FAULTS / "noise" / "gaps-by-sex.csv")
    by_t = stats.ttest_ind(*(rows.dropna() for _, rows in table.groupby("a")["b"])).pvalue
    ours = p_value(checked_table(table, FciOptions(test="mixed")).full, 0, 1, np.array([], int))
    assert by_t <= ours < 2 * by_t
    assert share_joined(analyzed("gaps-by-sex"), "a", "b") < 0.8


def test_rare_levels_that_meet_by_chance_are_unstable():
    """This table is one of the twentieth that a test at 0.05 joins, at p = 0.04."""
    result = analyzed("rare-levels")
    assert share_joined(result, "a", "b") < 0.5


def test_nothing_is_claimed_of_a_column_of_noise():
    result = analyzed("false-cause")
    of_noise = result.ranking.query("cause == 'noise' or effect == 'noise'")
    assert (of_noise["joint_frequency"] < 0.1).all()
    assert (result.claims.query("'noise' in cause or 'noise' in effect").probability < 0.5).all()
    assert not [edge for edge in result.pag.edges if "noise" in str(edge)]


def test_g_squared_is_picked_only_if_gaps_leave_it_enough_rows():
    table = read_table(FAULTS / "noise" / "thin-cells.csv")
    assert (pick_test(table)[0], pick_test(table.ffill().bfill())[0]) == ("mixed", "g-squared")
    with pytest.raises(InputError, match=r"gaps leave.*test='mixed'"):
        checked_table(table, FciOptions(test="g-squared"))


def test_stacked_rows_are_noted():
    assert "200 of 250 rows repeat" in " ".join(analyzed("stacked-rows", resamples=2).notes)


def test_rows_that_repeat_by_chance_are_not():
    rng = np.random.default_rng(0)
    for levels, columns, shared in [(2, 4, 0), (2, 12, 2), (3, 11, 1), (5, 6, 3), (50, 2, 0)]:
        latent = rng.normal(size=(2000, columns)) + shared * rng.normal(size=(2000, 1))
        table = pd.DataFrame(latent).apply(pd.qcut, q=levels, labels=False)
        assert table.duplicated().mean() > 0.05 and copies_in(table) is None
    table = noise(200)
    table[:80] = 0
    assert copies_in(table) is None


def test_copied_rows_of_categories_are_noted():
    table = pd.DataFrame(np.random.default_rng(0).choice(list("abcde"), (200, 7)))
    assert copies_in(pd.concat([table, table[:60]])).max() < 200


@pytest.mark.parametrize("test", ["fisher-z", "spearman", "mixed"])
@pytest.mark.parametrize(("rows", "columns"), [(300, 4), (60, 35)])
def test_a_copy_is_refused_across_gaps(test, rows, columns):
    table = noise(rows, [f"x{k}" for k in range(columns)])
    table = with_gaps(table.assign(copy=21 * table.x1), np.random.default_rng(0), 0.05)
    with pytest.raises(InputError, match=r"'copy' duplicates or rescales 'x1'.*Leave out 'copy'"):
        checked_table(table, FciOptions(test=test))


def test_a_copy_of_a_rare_level_is_refused_across_gaps():
    table = noise(400).assign(a=np.arange(400) % 25 == 0, b=np.arange(400) % 25 == 0)
    table = with_gaps(table.astype(float), np.random.default_rng(0), 0.2)
    with pytest.raises(InputError, match="'b' duplicates or rescales 'a'"):
        checked_table(table, FciOptions())


@pytest.mark.parametrize(
    ("name", "drop", "named"),
    [("depression-coping.txt", ["ID"], "COPING"), ("residential-building.txt", [], "V-7")],
)
def test_a_public_table_runs_with_the_flags_of_its_refusal(name, drop, named):
    table = read_table(public_table(name), drop=drop)
    with pytest.raises(InputError) as refused:
        checked_table(table, FciOptions())
    unfit = [column for problem in refused.value.problems for column in problem.columns]
    assert named in unfit
    assert analyze(table.drop(columns=unfit), resamples=4, n_jobs=1).failures.empty


def test_a_users_code_gets_half_of_the_rows_each_once():
    table, seen = noise(51), []

    def learner(rows):
        seen.append((len(rows), len(rows.drop_duplicates())))
        return PAG.from_edges([], rows)

    analyze(table, learner=learner, resamples=3, n_jobs=1)
    assert set(seen) == {(51, 51), (25, 25)}
