"""How often each test joins independent columns: a quick part of benchmarks/sizes.py."""

import null_tables
import numpy as np
import pytest
from null_tables import HOLDING, checked_tables, resample_of
from scipy import stats

from pcalg_bridge.session import p_value

TABLES = 100
QUICK = [
    *("Numbers, few rows", "y missing where x < 0.5", "y missing for 95% of one level of x"),
    *("10 levels", "Seven levels of 2%, 30% gaps", "3 levels, given 3"),
]


def assert_near_alpha(joined):
    """It fails a true rate of 0.2 nine times in ten, and one of 0.07 once in a hundred."""
    joined = np.array(joined, float)
    joined = joined[~np.isnan(joined)]
    if len(joined):
        assert joined.sum() <= stats.binom.ppf(0.99, len(joined), 0.07)


@pytest.mark.parametrize(
    "name",
    [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in HOLDING],
)
def test_the_table_and_its_resamples_hold_their_size(name):
    found = []
    for table, rows in checked_tables(HOLDING[name], TABLES, seed=0):
        sample = resample_of(table, rows)
        by_test = map(null_tables.joined_by_test, (table.full, sample))
        found.append((*by_test, null_tables.joined_by_score(sample)))
    for joined in zip(*found, strict=True):
        assert_near_alpha(joined)


@pytest.mark.parametrize("name", ["10 levels", "3 levels, given 3"])
def test_the_plain_bootstrap_does_not(name):
    samples = (resample_of(*each, redrawn=False) for each in checked_tables(HOLDING[name], 20, 0))
    assert np.mean([null_tables.joined_by_test(sample) for sample in samples]) > 0.4


def test_a_redrawn_sample_is_tested_as_half_as_many_rows():
    table, rows = next(checked_tables(HOLDING["Numbers"], 1, seed=0))
    r = table.frame.iloc[rows].corr().iat[0, 1]
    expected = 2 * stats.norm.sf(abs(np.arctanh(r)) * np.sqrt(250 - 3))
    assert p_value(resample_of(table, rows), 0, 1, np.array([], int)) == pytest.approx(expected)
