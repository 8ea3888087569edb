"""Tables with gaps, in which some columns all but determine another."""

import numpy as np
import pandas as pd
import pytest
from helpers import FAULTS, noise, with_gaps
from null_tables import joined_by_test, resample_of

from marginal import learn_pag, read_table
from pcalg_bridge import PAG, FciOptions
from pcalg_bridge.independence import Gaps, checked_table


def tight_fork(rng, rows, spread):
    x, y, z = rng.normal(size=(3, rows))
    return pd.DataFrame({"x": z + spread * x, "y": z + spread * y, "z": z})


def test_a_common_cause_with_gaps_separates_its_near_copies():
    table = read_table(FAULTS / "noise" / "tight-with-gaps.csv")
    with pytest.warns(UserWarning, match="cells are missing"):
        assert learn_pag(table) == PAG.from_edges(["x o-o z", "y o-o z"])


@pytest.mark.parametrize(("rows", "spread"), [(50, 0.05), (200, 0.02), (1000, 0.002)])
def test_such_effects_are_seldom_joined(rows, spread):
    rng, joined = np.random.default_rng(7), []
    for _ in range(60):
        table = checked_table(with_gaps(tight_fork(rng, rows, spread), rng, 0.15), FciOptions())
        resample = resample_of(table, rng.integers(rows, size=rows))
        joined.append([joined_by_test(table.full), joined_by_test(resample)])
    assert np.mean(joined, axis=0).max() < 0.15


def test_the_variance_left_in_a_near_total_is_that_of_the_complete_rows():
    parts = noise(400, "abcde")
    whole = parts.assign(e=parts.a + parts.b + parts.c + 0.02 * parts.e)
    values = with_gaps(whole, np.random.default_rng(0), 0.1).to_numpy()
    left = 1 / np.linalg.inv(Gaps(values).covariance(values))[4, 4]
    assert left == pytest.approx(0.02**2, rel=0.25)


def test_few_complete_rows_make_no_column_tight():
    """Without a ridge, EM would head for a singular matrix here."""
    table = with_gaps(noise(40, [f"x{k}" for k in range(20)]), np.random.default_rng(0), 0.2)
    assert len(table.dropna()) < 3
    assert checked_table(table, FciOptions(max_set_size=2)).full.floor > 1e-4
