"""The arithmetic that sizes do themselves, against SciPy and scikit-learn."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import noise
from scipy import optimize, stats
from scipy.interpolate import CubicSpline
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from marginal.effects import Regressions, effects_given
from marginal.effects.flexible import spline
from marginal.effects.likelihood import logistic_chances, poisson_fit

DESIGN = noise(400, "abc").to_numpy()
WEIGHTS = np.random.default_rng(1).exponential(size=400)


@pytest.mark.parametrize("values", [DESIGN[:, 0], np.exp(4 * DESIGN[:, 0]), DESIGN[:, 0].round()])
def test_splines_are_scipys_and_straight_beyond_the_knots(values):
    knots, found = spline(np.append(values, np.nan))
    curves = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    inside = values.clip(knots[0], knots[-1])
    expected = curves(inside) + curves(inside, 1) * (values - inside)[:, None]
    np.testing.assert_allclose(found[:-1], expected, rtol=1e-6, atol=1e-8)
    assert np.isnan(found[-1]).all()


@pytest.mark.parametrize("bins", [[0.5], [-1, 0, 1]])
def test_propensities_are_scikit_learns(bins):
    levels = np.digitize(DESIGN[:, 0] + noise(400, "e", 2).e, bins)
    model = LogisticRegression(C=0.1, tol=1e-10).fit(DESIGN, levels, WEIGHTS / WEIGHTS.mean())
    found = logistic_chances(DESIGN, levels, WEIGHTS, np.arange(400), ridge=10)
    np.testing.assert_allclose(found, model.predict_proba(DESIGN), atol=1e-4)


def test_poisson_slopes_are_scikit_learns():
    counts = np.random.default_rng(0).poisson(np.exp(1 + DESIGN[:, 0])).astype(float)
    model = PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-10)
    slopes, means = poisson_fit(DESIGN, counts, WEIGHTS, ridge=1e-10)
    np.testing.assert_allclose(means, model.fit(DESIGN, counts, WEIGHTS).predict(DESIGN), rtol=1e-6)
    np.testing.assert_allclose(slopes[:-1], model.coef_, atol=1e-6)


@pytest.mark.parametrize("rows", [15, 400])
def test_a_pooled_interval_is_that_of_a_mixture_of_t_distributions(rows):
    regressions = Regressions(noise(rows, "zxy").cumsum(axis=1))
    (row,) = effects_given(regressions, "x", "y", [(), (), ("z",)])
    fit = regressions.errors("x", "y", ())
    sizes, spreads = np.transpose([regressions.slope(row, given) for given in ((), ("z",))])
    parts = stats.t(fit.degrees.item(), sizes, fit.errors.item() * spreads / spreads[0])
    expected = [
        optimize.brentq(lambda at, share=share: parts.cdf(at) @ [2 / 3, 1 / 3] - share, -9, 9)
        for share in (0.025, 0.5, 0.975)
    ]
    assert [row.size_low, row.size, row.size_high] == pytest.approx(expected, abs=1e-5)


def test_a_question_imports_no_slow_library():
    program = """
import sys, numpy as np, pandas as pd, marginal
z, x, y = np.random.default_rng(0).normal(size=(3, 500)).cumsum(axis=0)
table = pd.DataFrame({"z": z, "x": x > 0, "y": y > 0})
asked = {"exposure": "x", "outcome": "y", "tiers": [["z"], ["x"], ["y"]]}
assert marginal.analyze(table, resamples=2, n_jobs=1, **asked).estimates.ratio[0] > 1
print(*{"sklearn", "scipy.stats", "scipy.interpolate", "networkx"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, ""), done.stderr


@pytest.mark.parametrize("seed", range(5))
def test_the_size_lies_midway_where_the_graphs_split_evenly(seed):
    table = noise(20_000, "zxy", seed).cumsum(axis=1)
    regressions = Regressions(table.assign(y=table.y + 3 * table.z))
    (row,) = effects_given(regressions, "x", "y", [(), ("z",)])
    low, high = sorted(regressions.slope(row, given)[0] for given in ((), ("z",)))
    assert row.size == pytest.approx((low + high) / 2, abs=0.05 * (high - low))
