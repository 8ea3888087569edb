"""Scores that hold still: under another order of the columns, and under another seed."""

import math

import numpy as np
import pytest
from helpers import binned, noise, with_gaps
from pandas.testing import assert_frame_equal

from marginal import analyze, compare
from marginal.resampling import Scheme, batches, plan_by_name
from marginal.resampling.draws import enough_resamples
from marginal.scores import decides
from pcalg_bridge import Knowledge, simulate


def by_pair(table):
    return table.set_index(["cause", "effect"]).sort_index()


@pytest.mark.parametrize("kind", ["numbers", "mixed with gaps", "categories"])
def test_reordering_the_columns_changes_no_score(kind):
    rng, table = np.random.default_rng(0), simulate(8, 0.5, 300, seed=2)[0]
    table = binned(table, rng, {"numbers": 0, "categories": 1}.get(kind, 0.4), 3)
    table = with_gaps(table, rng) if "gaps" in kind else table
    shared = {"resamples": 15, "knowledge": Knowledge([["X1"], ["X8"]])}
    first, second = (analyze(t, **shared) for t in (table, table.iloc[:, ::-1]))
    scores = [name for name in first.ranking if name.endswith(("signed", "frequency", "low"))]
    assert_frame_equal(by_pair(first.ranking)[scores], by_pair(second.ranking)[scores])
    first, second = (compare(t, alphas=[0.05], **shared) for t in (table, table.iloc[:, ::-1]))
    assert_frame_equal(by_pair(first.scores), by_pair(second.scores))


def test_with_keep_order_they_do_change():
    table = simulate(8, 0.5, 300, seed=2)[0]
    settings = {"resamples": 15, "keep_order": True, "plain_bootstrap": True}
    first, second = (analyze(t, **settings) for t in (table, table.iloc[:, ::-1]))
    assert all(fit.order is None for fit in first.fits)
    assert not by_pair(first.ranking).bootstrap_signed.equals(
        by_pair(second.ranking).bootstrap_signed
    )


def test_few_marginals_are_each_counted_once(simulated):
    result = analyze(simulated[0], resamples=20, n_jobs=1)
    subsets = [fit.variables for fit in result.fits if fit.kind == "marginal"]
    assert len(set(subsets)) == len(subsets) == math.comb(7, 6) + 20
    assert result.consistency["fits"].tolist() == [7, 20]
    assert sum(fit.kind == "joint" for fit in result.fits) == 20


@pytest.mark.parametrize(("variables", "size"), [(3, 2), (8, 6), (20, 15), (33, 25)])
def test_the_most_that_are_drawn_hold_every_pair_400_times(variables, size):
    names = [f"v{k}" for k in range(variables)]
    draws = plan_by_name(names, {Scheme("joint", size): enough_resamples(variables, size)}, 0)[1:]
    held = np.array([np.isin(range(variables), draw.columns) for draw in draws], int)
    assert 400 <= (held.T @ held).min() < 500


def joint_fits(result):
    return [fit for fit in result.fits if fit.kind == "joint"]


@pytest.mark.parametrize(
    ("settings", "limits"), [({}, [0.5]), ({"alpha": 0.1}, [0.2, 0.5])], ids=["model", "scores"]
)
def test_by_default_drawing_stops_once_the_scores_decide_whatever_the_workers(settings, limits):
    table = simulate(20, 3 / 19, seed=1)[0]  # One of its scores is close to 0.5.
    first, second = (analyze(table, n_jobs=count, **settings) for count in (1, 2))
    assert_frame_equal(first.ranking, second.ranking)
    low, high, drawn = first.ranking.score_low, first.ranking.score_high, joint_fits(first)
    for limit in limits:
        assert ((limit <= low) | (high <= limit) | (high - low <= 0.2)).all()
    assert batches.FIRST_ROUND < len(drawn) < enough_resamples(20, 15)
    assert not decides(drawn[:-50], list(table), limits)


def test_a_stated_number_of_resamples_is_drawn_in_full():
    table = noise(300)
    assert len(joint_fits(analyze(table, n_jobs=1))) == batches.FIRST_ROUND
    assert len(joint_fits(analyze(table, resamples=333, n_jobs=1))) == 333


def test_equal_marginals_are_fitted_once(simulated, monkeypatch):
    kinds, run_job = [], batches.run_job
    monkeypatch.setattr(
        batches, "run_job", lambda job, *rest: kinds.append(job.kind) or run_job(job, *rest)
    )
    result = analyze(simulated[0], marginal_sizes=[6], resamples=50, keep_order=True, n_jobs=1)
    assert (kinds.count("marginal"), result.consistency["fits"].sum()) == (7, 50)
