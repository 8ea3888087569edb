"""Noise must not look like a link in the resamples of a whole analysis."""

import numpy as np
import pandas as pd
import pytest

from marginal import analyze, compare
from pcalg_bridge import FciOptions


def two_unrelated(levels, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(levels, size=(400, 2)), columns=["a", "b"]).astype(str)
    return table.assign(c=rng.normal(size=400))


def joined(results):
    shares = [r.edges.query("kind == 'bootstrap' and a == 'a' and b == 'b'") for r in results]
    return pd.concat(shares)["adjacent"].mean()


@pytest.mark.parametrize("learner", [None, "boss"])
def test_unrelated_categories_are_seldom_joined(learner):
    settings = {"resamples": 10, "n_jobs": 1, "learner": learner}
    assert joined(analyze(two_unrelated(8, seed), **settings) for seed in range(30)) < 0.1


def test_the_papers_bootstrap_joins_them_and_says_so():
    settings = {"resamples": 10, "n_jobs": 1, "plain_bootstrap": True}
    results = [analyze(two_unrelated(8, seed), **settings) for seed in range(5)]
    assert joined(results) > 0.5
    assert "counts the table's noise twice" in " ".join(results[0].notes)


def test_compare_resamples_as_analyze_does():
    table, options = two_unrelated(8, 0), FciOptions.paper(test="mixed")
    settings = {"resamples": 20, "n_jobs": 1}
    rows = compare(table, options, variants=["mfci"], alphas=[0.05], **settings)
    scores = rows.scores.set_index(["cause", "effect"])["mfci 0.05"].to_dict()
    for plain in (False, True):
        ranking = analyze(table, options, plain_bootstrap=plain, **settings).ranking
        assert (ranking.set_index(["cause", "effect"])["score"].to_dict() == scores) != plain
