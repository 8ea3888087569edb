"""The pruned search against plain enumeration, for numbers and for categories."""

import math
from itertools import combinations

import numba
import numpy as np
import pytest
from scipy import stats

from marginal.engine.kernels.budget import new_budget
from marginal.engine.search.bound import clearance, wilks_clears
from marginal.engine.search.gauss import Pair, gauss_test
from marginal.engine.search.interface import reference
from marginal.engine.search.matrices import corner
from marginal.engine.search.subsets import first_separator, separable
from pcalg_bridge.independence import Correlations, Indicators

ROWS = 300


@numba.njit
def scalar_clears(upper, precision, t):
    return clearance(corner(upper, 0, 1), corner(precision, 0, 1), t, 1e-12) > 0


@numba.njit
def wide_clears(pair, upper, precision, t):
    return wilks_clears(pair, upper, precision, t, 1e-12, np.empty((4, pair.head, pair.head)))


def random_correlation(rng, size):
    weights = np.triu(rng.uniform(-1, 1, (size, size)) * (rng.random((size, size)) < 0.5), 1)
    last = rng.normal(size=(ROWS, size)) @ np.linalg.inv(np.eye(size) - weights)
    return np.corrcoef(last[:, ::-1].T)  # The variables with most ancestors come first.


def partial_covariance(correlation, head, given):
    block = correlation[np.ix_([*range(head), *given], [*range(head), *given])]
    return np.linalg.inv(np.linalg.inv(block)[:head, :head])


def wilks(correlation, a, head, given):
    cov = partial_covariance(correlation, head, given)
    return np.linalg.det(cov) / np.linalg.det(cov[:a, :a]) / np.linalg.det(cov[a:, a:])


def subsets(items):
    return [s for size in range(len(items) + 1) for s in combinations(items, size)]


@pytest.mark.parametrize(("a", "b"), [(1, 1), (1, 3), (2, 1), (3, 2)])
def test_bound_never_prunes_a_separating_set(a, b):
    rng, pruned, head = np.random.default_rng(0), 0, a + b

    def clears(upper, precision, t):
        if head == 2:
            return scalar_clears(upper, precision, t)
        return wide_clears(Pair(0, 1, a, head, True, 0.0, 0.0), upper, precision, t)

    for _ in range(300):
        correlation, cut = random_correlation(rng, head + 6), head + int(rng.integers(6))
        chosen, undecided = list(range(head, cut)), list(range(cut, head + 6))
        upper = partial_covariance(correlation, head, chosen)
        precision = np.linalg.inv(partial_covariance(correlation, head, range(head, head + 6)))
        most = max(wilks(correlation, a, head, [*chosen, *more]) for more in subsets(undecided))
        assert not clears(upper, precision, math.sqrt(1 - most))
        pruned += clears(upper, precision, math.sqrt(1 - most) / 2)
    assert pruned > 75


def p_value(sample, members):
    _, a, head = sample.starts[:3]
    given = [column for k in members for column in range(*sample.starts[k : k + 2])]
    ratio, freedom = wilks(sample.matrix, a, head, given), ROWS - len(given)
    if isinstance(sample, Indicators):
        return stats.chi2.sf(-(freedom - 1 - (head + 1) / 2) * math.log(ratio), a * (head - a))
    return 2 * stats.norm.sf(math.atanh(math.sqrt(1 - ratio)) * math.sqrt(freedom - 3))


@pytest.mark.parametrize(("kind", "tables"), [(Correlations, 50), (Indicators, 30)])
def test_search_and_votes_equal_enumeration(kind, tables):
    rng, sizes_found = np.random.default_rng(1), set()
    candidates = np.arange(2, 11)
    for _ in range(tables):
        starts = np.cumsum([0, *rng.choice([1, 1, 1, 2, 3] if kind is Indicators else [1], 11)])
        matrix = random_correlation(rng, starts[-1])
        more = {"kurtosis": np.zeros(len(starts) - 1)} if kind is Indicators else {}
        sample = kind(
            tuple("abcdefghijk"), ROWS, matrix, starts, None, np.linalg.eigvalsh(matrix)[0], **more
        )
        p_values = {s: p_value(sample, s) for s in subsets(candidates.tolist())}
        # An alpha that only the best few sets pass makes for deep searches.
        alpha = max(1e-200, np.quantile(list(p_values.values()), rng.choice([0.9, 0.99, 0.999])))
        alpha = float(min(alpha * rng.choice([1.0001, 1.0001, 1.5]), 0.999))
        separating = [s for s, value in p_values.items() if value >= alpha]
        reference.set((sample, alpha))
        bounded = gauss_test(sample, alpha, new_budget())
        for test in [bounded, bounded._replace(floor=0.0)][: 1 + (kind is Correlations)]:
            for largest in (2, 4, 9):
                expected = next((s for s in separating if 0 < len(s) <= largest), ())
                if () not in separating:
                    assert tuple(first_separator(test, 0, 1, candidates, 1, largest)) == expected
                    sizes_found.add(len(expected))
            tally = np.zeros(12, np.int64)
            separable(test, 0, 1, candidates[:0], candidates, tally)
            assert tally[:-1].tolist() == [sum(k in s for s in separating) for k in range(11)]
            assert tally[-1] == len(separating)
    assert sizes_found >= {0, 1, 2, 3, 4, 5, 6}
