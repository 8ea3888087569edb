"""Votes among many neighbours, counted or only decided, against each other and against pcalg."""

import numpy as np
import pytest

from marginal.engine.fast import run_fast
from pcalg_bridge import FciOptions, FitTimeout, simulate
from pcalg_bridge.independence import checked_table
from pcalg_bridge.session import UNCOUNTED, run_fci


def redrawn(variables, rows, seed, options):
    table = simulate(variables, 2 / (variables - 1), rows, seed=seed, signed=True)[0]
    chosen = np.random.default_rng(seed).integers(rows, size=rows)
    return checked_table(table, options).resample(chosen, range(variables))


def most_neighbours(outcome):
    return np.count_nonzero(outcome.pag.amat, axis=0).max()


@pytest.mark.parametrize("test", ["fisher-z", "spearman", "mixed"])
def test_deciding_equals_counting_where_redrawn_rows_leave_many_neighbours(test):
    options = FciOptions.paper("cfci", max_set_size=1, test=test)
    sample = redrawn(130, 500, 0, options)
    counted, decided = (run_fast(sample, options, count_votes=c) for c in (True, False))
    assert most_neighbours(counted) > 13 and len(counted.votes) > 2000
    assert (counted.votes[:, 3:] >= 0).all() and (decided.votes[:, 3:] == UNCOUNTED).all()
    assert decided.differences(counted) == []


def test_more_columns_than_rows():
    options = FciOptions.paper("cfci", max_set_size=2)
    sample = redrawn(120, 100, 0, options)
    decided = run_fast(sample, options)
    assert sample.floor < 1e-9 and (decided.votes[:, 3:] == UNCOUNTED).all()
    assert decided.differences(run_fast(sample, options, count_votes=True)) == []


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(k, marks=pytest.mark.slow) for k in range(1, 30))]
)
def test_a_hub_against_pcalg(seed):
    rng, children = np.random.default_rng(seed), 12
    table = rng.normal(size=(1000, children + 4))
    table[:, 1 : children + 1] += 0.3 * table[:, :1]
    table[:, children + 1 :] += 0.5 * table[:, 1:4]
    options = FciOptions("mfci", max_set_size=1, ties=("ambiguous", "noncollider")[seed % 2])
    sample = checked_table(table, options).full
    reference = run_fci(sample, options)
    for count_votes in (False, True):
        outcome = run_fast(sample, options, count_votes=count_votes)
        assert most_neighbours(outcome) >= children
        assert outcome.differences(reference) == []


def test_a_vote_keeps_the_time_limit():
    options = FciOptions.paper(max_set_size=0, time_limit=0.3)
    with pytest.raises(FitTimeout):
        run_fast(redrawn(400, 500, 0, options), options)
