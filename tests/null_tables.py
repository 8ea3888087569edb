"""Tables in which x and y are independent given the other column, z, if there is one.

They measure how often each test joins the two all the same, for the tests and for
benchmarks/sizes.py.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from marginal.engine import run_score_search
from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.independence import Correlations, checked_table
from pcalg_bridge.session import p_value

ALPHA = 0.05
SEVEN_RARE = [0.86] + [0.02] * 7


class Case(NamedTuple):
    test: str
    rows: int
    recipe: Callable  # From a generator and a number of rows to the columns x, y and perhaps z.


def numbers(rng, rows):
    return list(rng.normal(size=(2, rows)))


def skewed(rng, rows):
    return list(rng.lognormal(size=(2, rows)))


def fork(rng, rows):
    x, y, z = rng.normal(size=(3, rows))
    return [x + z, y + z, z]


def levels(*counts):
    """A category for each count of equal levels, or each list of shares."""

    def recipe(rng, rows):
        shares = [np.full(each, 1 / each) if np.isscalar(each) else each for each in counts]
        return [pd.Categorical(rng.choice(len(each), rows, p=each)) for each in shares]

    return recipe


def rare_ones(rng, rows):
    return list((rng.random((2, rows)) < 0.02).astype(float))


def logistic(rng, rows):
    z = rng.normal(size=rows)
    return [*(rng.random((2, rows)) < special.expit(2 * z)), z]


def four_points(rng, rows):
    return [np.digitize(column / column.std(), [-1, 0, 1]) for column in fork(rng, rows)]


def at_random(recipe, share, columns=(0, 1)):
    def with_gaps(rng, rows):
        return [
            pd.Series(column).mask(rng.random(rows) < share) if k in columns else column
            for k, column in enumerate(recipe(rng, rows))
        ]

    return with_gaps


def y_missing_by_x(rng, rows):
    x, y = numbers(rng, rows)
    return [x, np.where(x < 0.5, np.nan, y)]


def y_missing_by_level(rng, rows):
    x = rng.random(rows) < 0.5
    return [x, np.where(x & (rng.random(rows) < 0.95), np.nan, rng.normal(size=rows))]


def z_missing_by_x(rng, rows):
    x, y, z = fork(rng, rows)
    return [x, y, np.where(x > 0, np.nan, z)]


HOLDING = {
    "Numbers": Case("fisher-z", 500, numbers),
    "Numbers, few rows": Case("fisher-z", 20, numbers),
    "A fork": Case("fisher-z", 500, fork),
    "Log-normal numbers": Case("fisher-z", 200, skewed),
    "Log-normal numbers, by ranks": Case("spearman", 200, skewed),
    "40% gaps in each": Case("fisher-z", 200, at_random(numbers, 0.4)),
    "y missing where x < 0.5": Case("fisher-z", 500, y_missing_by_x),
    "y missing where x < 0.5, by ranks": Case("spearman", 500, y_missing_by_x),
    "y missing for 95% of one level of x": Case("mixed", 500, y_missing_by_level),
    "2 levels, few rows": Case("mixed", 30, levels(2, 2)),
    "5 levels, given 5": Case("mixed", 500, levels(5, 5, 5)),
    "10 levels": Case("mixed", 1000, levels(10, 10)),
    "10 levels, 30% gaps": Case("mixed", 300, at_random(levels(10, 10), 0.3)),
    "50 levels": Case("mixed", 1000, levels(50, 50)),
    "Seven levels of 2%": Case("mixed", 200, levels(SEVEN_RARE, SEVEN_RARE)),
    "Seven levels of 2%, 30% gaps": Case(
        "mixed", 200, at_random(levels(SEVEN_RARE, SEVEN_RARE), 0.3)
    ),
    "Seven levels of 2%, 30% gaps, more rows": Case(
        "mixed", 1000, at_random(levels(SEVEN_RARE, SEVEN_RARE), 0.3)
    ),
    "2 levels": Case("g-squared", 100, levels(2, 2)),
    "3 levels, given 3": Case("g-squared", 500, levels(3, 3, 3)),
    "10 levels, by counts": Case("g-squared", 1000, levels(10, 10)),
    "5 levels, 15% gaps": Case("g-squared", 245, at_random(levels(5, 5), 0.15)),
}
AT_RISK = {
    "One level of 2%": Case("mixed", 300, levels([0.98, 0.02], [0.98, 0.02])),
    "Numbers that are 1 in 2% of rows, else 0": Case("fisher-z", 300, rare_ones),
    "50 levels, 5 rows each": Case("mixed", 250, levels(50, 50)),
    "50 levels, by counts": Case("g-squared", 25_000, levels(50, 50)),
    "4 levels, given 16": Case("g-squared", 1500, levels(4, 4, 16)),
    "Two binaries, logistic in z with slope 2": Case("mixed", 1000, logistic),
    "A fork, by ranks": Case("spearman", 5000, fork),
    "A fork, cut into four-point scales": Case("fisher-z", 500, four_points),
    "A fork, z half missing": Case("fisher-z", 500, at_random(fork, 0.5, [2])),
    "A fork, z missing where x > 0": Case("fisher-z", 500, z_missing_by_x),
}


def checked_tables(case, count, seed):
    """Tables that pass the checks, each with a bootstrap sample of its rows."""
    rng, options = np.random.default_rng(seed), FciOptions(test=case.test)
    while count:
        frame = pd.DataFrame(dict(zip("xyz", case.recipe(rng, case.rows), strict=False)))
        try:
            table = checked_table(frame, options)
        except InputError:
            continue
        count -= 1
        yield table, rng.integers(case.rows, size=case.rows)


def resample_of(table, rows, redrawn=True):
    """None if it has lost a column, as it then counts in no score of the pair."""
    try:
        sample = table.resample(rows, range(len(table.nodes)), redrawn=redrawn)
    except InputError:
        return None
    return sample if sample.nodes == table.nodes else None


def joined_by_test(sample):
    if sample is None:
        return np.nan
    return p_value(sample, 0, 1, np.arange(2, len(sample.nodes))) < ALPHA


def joined_by_score(sample):
    if not isinstance(sample, Correlations):
        return np.nan
    return run_score_search(sample, FciOptions(), None).pag.edge("x", "y") is not None
