"""Votes that are decided without counting, against plain enumeration and against pcalg."""

from itertools import combinations

import numba
import numpy as np
import pytest
from scipy import stats

from marginal.engine.fast import run_fast
from marginal.engine.kernels.budget import new_budget
from marginal.engine.search.block import BLOCK
from marginal.engine.search.flips import GAIN, HEAD, LOSS, Branch, outlook
from marginal.engine.search.gauss import gauss_test
from marginal.engine.search.interface import MUST_COUNT, reference
from marginal.engine.search.race import lead
from pcalg_bridge import FciOptions, FitTimeout, simulate
from pcalg_bridge.independence import Correlations, Indicators, checked_table
from pcalg_bridge.session import UNCOUNTED, p_value, run_fci

ROWS = 200
MIDDLE = np.array([2])


@numba.njit
def seen(cov, limits, kind):
    branch = Branch(cov, np.linalg.inv(cov), np.arange(len(cov)), len(cov), limits)
    return outlook(branch, kind, 1e-12)[:2]


def noisy_correlation(rng, size):
    """Sampling noise, with a few real links. The first two are x and y, and the third is b."""
    links = rng.uniform(-0.8, 0.8, (size, size)) * (rng.random((size, size)) < 1.5 / size)
    return np.corrcoef((rng.normal(size=(ROWS, size)) @ (np.eye(size) + links)).T)


def partial_correlations(matrix, near, fixed):
    """|r| of the first two for each subset of `near` with `fixed`, and the sets."""
    found, sets = [], []
    for size in range(len(near) + 1):
        rows = np.array([[0, 1, *fixed, *subset] for subset in combinations(near, size)])
        inverse = np.linalg.inv(matrix[rows[:, :, None], rows[:, None, :]])
        found.append(abs(inverse[:, 0, 1]) / np.sqrt(inverse[:, 0, 0] * inverse[:, 1, 1]))
        sets += list(rows[:, 2:])
    return np.concatenate(found), sets


def p_values(matrix, ends, fixed):
    parts = [partial_correlations(matrix, near.tolist(), fixed) for near in ends]
    r, sets = np.concatenate([r for r, _ in parts]), [s for _, sets in parts for s in sets]
    return 2 * stats.norm.sf(np.arctanh(r) * np.sqrt([ROWS - 3 - len(s) for s in sets])), sets


def sample_of(matrix, kind=Correlations, starts=None, rows=ROWS):
    starts = np.arange(len(matrix) + 1) if starts is None else np.array(starts)
    nodes = tuple(f"X{k}" for k in range(len(starts) - 1))
    more = {"kurtosis": np.zeros(len(nodes))} if kind is Indicators else {}
    return kind(nodes, rows, matrix, starts, None, max(np.linalg.eigvalsh(matrix)[0], 0), **more)


def lead_at(sample, alpha, ends):
    reference.set((sample, alpha))
    return lead(gauss_test(sample, alpha, new_budget()), 0, 1, MIDDLE, *ends)


def test_the_bound_hides_no_flip_and_invents_none():
    rng, pruned, by_direction, whole = np.random.default_rng(0), 0, 0, 0
    for _ in range(1500):
        undecided = int(rng.integers(5))
        cov = noisy_correlation(rng, HEAD + undecided)
        near = range(HEAD, HEAD + undecided)
        (without_b, sets), (with_b, _) = (partial_correlations(cov, near, b) for b in ([], [2]))
        start = rng.choice([*without_b, *with_b]) * rng.choice([0.8, 0.999, 1.001, 1.2])
        limits = min(start, 0.9) * (1 + rng.choice([1e-3, 0.02]) * np.arange(undecided + 2))
        sizes = np.array([len(s) for s in sets])
        before, after = without_b <= limits[sizes], with_b <= limits[sizes + 1]
        for kind, flips in ((GAIN, after & ~before), (LOSS, before & ~after)):
            some, every = seen(cov, limits, kind)
            assert some or not flips.any()
            assert flips.all() or not every
            pruned, whole = pruned + (not some), whole + every
            by_direction += not some and 0 < before.mean() < 1 and 0 < after.mean() < 1
    assert pruned > 1000 and whole > 100 and by_direction > 20


@pytest.mark.parametrize("sizes", [(0, 3), (5, BLOCK), (BLOCK + 3, BLOCK + 1)])
def test_votes_that_turn_on_a_single_set(sizes):
    """Between each two p-values the lead changes by one. Where it is near 0, every flip counts."""
    rng, signs, most_flips = np.random.default_rng(sizes), set(), 0
    for _ in range(25):
        matrix = noisy_correlation(rng, HEAD + max(sizes) + 2)
        ends = [np.sort(rng.permutation(np.arange(HEAD, len(matrix)))[:size]) for size in sizes]
        (without_b, _), (with_b, _) = (p_values(matrix, ends, b) for b in ([], [2]))
        steps = np.unique(np.concatenate([without_b, with_b]))
        alphas = ((steps[1:] + steps[:-1]) / 2)[np.diff(steps) > 1e-9]
        leads = np.sort(without_b).searchsorted(alphas) - np.sort(with_b).searchsorted(alphas)
        close = np.flatnonzero(abs(leads) <= 1)
        for k in [*rng.permutation(close)[:40], *rng.permutation(len(alphas))[:5]]:
            assert lead_at(sample_of(matrix), alphas[k], ends) == np.sign(leads[k])
            signs.add(np.sign(leads[k]))
            if abs(leads[k]) <= 1:
                gains = np.count_nonzero((with_b >= alphas[k]) & (without_b < alphas[k]))
                most_flips = max(most_flips, gains)
    assert signs == {-1, 0, 1} and most_flips >= 2 ** max(sizes) / 16


def test_a_p_value_equal_to_alpha_to_the_last_bit():
    rng, decisive = np.random.default_rng(2), 0
    ends = [np.arange(HEAD, HEAD + BLOCK + 2), np.array([HEAD + BLOCK + 2])]
    for _ in range(12):
        sample = sample_of(noisy_correlation(rng, HEAD + BLOCK + 3))
        (without_b, sets), (with_b, more) = (p_values(sample.matrix, ends, b) for b in ([], [2]))
        values, sets = np.concatenate([without_b, with_b]), sets + more
        sides = np.repeat([-1, 1], len(with_b))
        order = np.argsort(-values)
        leads = np.cumsum(sides[order])  # With alpha at each p-value, from the largest down.
        alone = np.abs(np.diff(values[order], prepend=2, append=-1)) > 1e-9
        turns = np.sign(leads) != np.sign(leads - sides[order])
        for k in rng.permutation(np.flatnonzero(turns & alone[1:] & alone[:-1]))[:6]:
            exact, decisive = p_value(sample, 0, 1, np.sort(sets[order[k]])), decisive + 1
            assert lead_at(sample, exact, ends) == np.sign(leads[k])
            assert lead_at(sample, np.nextafter(exact, 1), ends) == np.sign(
                leads[k] - sides[order[k]]
            )
    assert decisive > 30


def test_what_the_race_cannot_bound_is_counted():
    matrix, ends = noisy_correlation(np.random.default_rng(3), 7), [np.array([3]), np.array([4, 5])]
    assert lead_at(sample_of(matrix), 0.05, ends) != MUST_COUNT
    assert lead_at(sample_of(matrix, rows=6), 0.05, ends) == MUST_COUNT
    twice = [0, 1, 2, 3, 4, 4]
    assert lead_at(sample_of(matrix[np.ix_(twice, twice)]), 0.05, ends) == MUST_COUNT
    for wide in range(6):
        starts = [k + (k > wide) for k in range(7)]
        assert lead_at(sample_of(matrix, Indicators, starts), 0.05, ends) == MUST_COUNT


def redrawn(variables, rows, seed, options):
    table = simulate(variables, 2 / (variables - 1), rows, seed=seed, signed=True)[0]
    chosen = np.random.default_rng(seed).integers(rows, size=rows)
    return checked_table(table, options).resample(chosen, range(variables))


def most_neighbours(outcome):
    return np.count_nonzero(outcome.pag.amat, axis=0).max()


@pytest.mark.parametrize(
    ("variant", "more"),
    [
        ("mfci", {"ties": "ambiguous"}),
        ("mfci", {"test": "spearman"}),
        ("mfci", {"test": "mixed"}),
        ("cfci", {}),
    ],
)
def test_deciding_equals_counting_where_redrawn_rows_leave_many_neighbours(variant, more):
    options = FciOptions.paper(variant, max_set_size=1, **more)
    sample = redrawn(130, 500, 0, options)
    counted, decided = (run_fast(sample, options, count_votes=c) for c in (True, False))
    assert most_neighbours(counted) > BLOCK + 3 and len(counted.votes) > 2000
    assert (counted.votes[:, 3:] >= 0).all() and (decided.votes[:, 3:] == UNCOUNTED).all()
    assert decided.differences(counted) == []


def test_more_columns_than_rows():
    options = FciOptions.paper(max_set_size=2)
    sample = redrawn(120, 100, 0, options)
    decided = run_fast(sample, options)
    assert sample.floor < 1e-9 and (decided.votes[:, 3:] == UNCOUNTED).all()
    assert decided.differences(run_fast(sample, options, count_votes=True)) == []


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(k, marks=pytest.mark.slow) for k in range(1, 30))]
)
def test_a_hub_against_pcalg(seed):
    rng, children = np.random.default_rng(seed), BLOCK + 2
    table = rng.normal(size=(1000, children + 4))
    table[:, 1 : children + 1] += 0.3 * table[:, :1]
    table[:, children + 1 :] += 0.5 * table[:, 1:4]
    options = FciOptions("mfci", max_set_size=1, ties=("ambiguous", "noncollider")[seed % 2])
    sample = checked_table(table, options).full
    decided = run_fast(sample, options)
    assert most_neighbours(decided) >= children
    assert decided.differences(run_fci(sample, options)) == []


def test_a_race_keeps_the_time_limit():
    options = FciOptions.paper(max_set_size=0, time_limit=0.3)
    with pytest.raises(FitTimeout):
        run_fast(redrawn(400, 500, 0, options), options)
