"""Scores that hold still: under another order of the columns, and under another seed."""

import math

import numpy as np
import pytest
from helpers import binned, with_gaps
from pandas.testing import assert_frame_equal

from marginal import analyze, compare
from marginal.resampling import Scheme, batches, plan_by_name
from marginal.resampling.draws import enough_resamples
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
def test_by_default_every_pair_is_held_400_times(variables, size):
    names = [f"v{k}" for k in range(variables)]
    draws = plan_by_name(names, {Scheme("joint", size): enough_resamples(variables, size)}, 0)[1:]
    held = np.array([np.isin(range(variables), draw.columns) for draw in draws], int)
    assert 400 <= (held.T @ held).min() < 500


def test_by_default_every_interval_is_within_a_tenth_whatever_the_workers(simulated):
    first, second = (analyze(simulated[0], n_jobs=count).ranking for count in (1, 2))
    assert_frame_equal(first, second)
    assert ((first.score_high - first.score_low) / 2).max() <= 0.1


def test_equal_marginals_are_fitted_once(simulated, monkeypatch):
    kinds, run_job = [], batches.run_job
    monkeypatch.setattr(
        batches, "run_job", lambda job, *rest: kinds.append(job.kind) or run_job(job, *rest)
    )
    result = analyze(simulated[0], marginal_sizes=[6], resamples=50, keep_order=True, n_jobs=1)
    assert (kinds.count("marginal"), result.consistency["fits"].sum()) == (7, 50)
