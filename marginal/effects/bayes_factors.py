"""The probability that a randomised column has an effect, from the trial's robust test.

An effect, if there is one, is small, moderate or large, and lies between any two of the arms,
whichever is the reference. That contrast's z statistic is then normal with a larger variance, and
the Bayes factor is the ratio of that density to the standard normal's.

For one outcome the odds are even beforehand. Of many outcomes, some look affected by chance. So the
share that are affected is taken to be unknown (Scott and Berger, 2010), and each outcome's prior is
that share as the others show it, but never more than a half.
"""

import math

import numpy as np

from .estimator import Fitted
from .regression import MOST_LEVELS

# In standard deviations of the outcome: between two arms, or over two deviations of a dose.
_EFFECT_SCALES = np.array([0.2, 0.5, 0.8])
_SHARES = (np.arange(1000) + 0.5) / 1000  # Of the outcomes that are affected, all equally likely.
_MOST_LOG_ODDS = 30


def log_bayes_factor(fitted: Fitted) -> float:
    """NaN if the rows cannot tell. A dose whose effect bends is judged by its curve."""
    from scipy.special import ndtri, stdtr

    model, curve = fitted.model, fitted.details.curve
    x, y, deviations = model.x, model.y, model.regressions.deviations
    asked = x.name, y.name, model.adjusted, 1 < len(x.terms) < MOST_LEVELS
    fit, sizes = model.regressions.errors(*asked), model.regressions.sizes(*asked)
    if fit is None:
        return math.nan
    errors, step = fit.errors, 2 * deviations[x.terms][:, None] if x.reference is None else 1
    if curve:
        sizes, errors = np.transpose([[(row.estimate, row.error)] for row in curve], (2, 0, 1))
        step = 1
    errors = np.maximum(errors * step / deviations[y.outcomes], 1e-9)
    t = sizes * step / deviations[y.outcomes] / errors
    z = ndtri(np.maximum(stdtr(fit.degrees, -np.abs(t)), 1e-300))
    known = ~np.isnan(z)
    if not known.any():
        return math.nan
    variances = 1 + (_EFFECT_SCALES / errors[known][:, None]) ** 2
    log_factors = z[known][:, None] ** 2 / 2 * (1 - 1 / variances) - np.log(variances) / 2
    return float(np.logaddexp.reduce(log_factors.ravel()) - math.log(log_factors.size))


def trial_probabilities(log_factors: np.ndarray, is_named: np.ndarray) -> np.ndarray:
    """For each comparison. Those of an outcome that the user named keep even odds."""
    log_factors = log_factors.clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS)
    prior = np.full(len(log_factors), 0.5)
    among_many = ~is_named & ~np.isnan(log_factors)
    # A row for each comparison, and a column for each share.
    log_likelihoods = np.log1p(_SHARES * np.expm1(log_factors[among_many])[:, None])
    of_the_others = log_likelihoods.sum(axis=0) - log_likelihoods
    weights = np.exp(of_the_others - of_the_others.max(axis=1, keepdims=True))
    prior[among_many] = np.minimum(0.5, weights @ _SHARES / weights.sum(axis=1))
    odds = prior / (1 - prior) * np.exp(log_factors)
    return odds / (1 + odds)
