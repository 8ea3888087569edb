"""With sampling weights, the tests speak of the population and keep their level."""

import numpy as np
import pandas as pd
import pytest
from helpers import with_gaps
from scipy.stats import norm

from marginal.inputs import Stated, prepare
from pcalg_bridge import InputError


def sampled(rng):
    """x and y are independent, and rows in which they agree are sampled more often."""
    table = pd.DataFrame(rng.normal(size=(1500, 3)), columns=list("xyz"))
    chance = np.where(table.x * table.y > 0, 0.8, 0.15)
    return table.assign(w=1 / chance)[rng.random(len(table)) < chance]


@pytest.mark.parametrize(
    ("test", "gaps"), [("fisher-z", 0), ("spearman", 0), ("mixed", 0), ("fisher-z", 0.1)]
)
def test_a_link_that_the_sampling_made_is_found_no_more_often_than_alpha(test, gaps):
    rng, found = np.random.default_rng(1), []
    for _ in range(100):
        table = sampled(rng)
        table = with_gaps(table[["x", "y", "z"]], rng, gaps).assign(w=table.w)
        full = prepare(table, Stated(fci={"test": test}, weights="w")).table.full
        z = np.arctanh(full.matrix[0, 1]) * np.sqrt(full.pair_rows()[0, 1] - 3)
        found.append(2 * norm.sf(abs(z)) < 0.05)
    assert np.mean(found) <= 0.1
    assert table.x.corr(table.y) > 0.25


def test_whole_weights_give_the_correlations_of_repeated_rows():
    table = sampled(np.random.default_rng(0)).round({"w": 0})
    repeated = table.loc[table.index.repeat(table.w), ["x", "y", "z"]]
    assert prepare(table, Stated(weights="w")).table.full.matrix == pytest.approx(
        repeated.corr().to_numpy()
    )


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        (Stated(weights="x"), "not negative"),
        (Stated(weights="v"), "names no column"),
        (Stated(weights="w", lags=1), "--time, --lags or matrix"),
    ],
)
def test_refusals(stated, cause):
    with pytest.raises(InputError, match=cause):
        prepare(sampled(np.random.default_rng(0)), stated)
