"""Risk ratios of a yes/no outcome, and rate ratios of a count.

Poisson regression gives either, if its errors are robust (Zou, 2004). They are those of the least
squares step with which its fit ends, so they allow for clusters and weights as a difference's do.
"""

import warnings
from dataclasses import replace

import numpy as np

from .comparison import Comparison, Fits
from .sandwich import Sandwich
from .sizes import Effect, with_ratio

_RIDGE = 1e-8  # It only settles terms that repeat others.


def with_ratios(comparison: Comparison, fits: Fits, rows: tuple[Effect, ...]) -> tuple[Effect, ...]:
    """`rows` with their ratios from the complete rows, if the outcome has a kind of ratio."""
    from sklearn.linear_model import PoissonRegressor

    terms = fits.regressions.terms
    complete, design = fits.design(comparison.adjusted)
    outcome = terms.recorded[complete, terms.variables[fits.y].outcomes[0]]
    structure, own = comparison.structure.of_rows(complete), terms.variables[fits.x].terms
    if len(design) <= design.shape[1] + 1 or not outcome.any():
        return rows
    weights = np.asarray(structure.weighed(np.ones(len(design))))
    model = PoissonRegressor(alpha=_RIDGE, solver="newton-cholesky", tol=1e-8)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A rare level without events has no finite coefficient.
        means = (
            model.fit(design, outcome / outcome.mean(), weights).predict(design) * outcome.mean()
        )
    means = means.clip(_RIDGE * outcome.mean())
    sandwich = Sandwich(
        np.column_stack([design, np.ones(len(design))]),
        np.eye(len(own)),
        replace(structure, weights=weights * means),
    )
    errors = sandwich.errors((outcome / means - 1)[:, None])[:, 0]
    found = {}
    for k, term in enumerate(own):
        if sandwich.estimable[k] and _both_sides_have_events(
            terms.recorded[complete][:, own], k, outcome, fits
        ):
            step = terms.deviations[term]
            found[terms.levels[term]] = (
                model.coef_[k] / step,
                errors[k] / step,
                sandwich.degrees[k],
            )
    kind = "rate" if terms.variables[fits.y].reference is None else "risk"
    return tuple(
        with_ratio(row, kind, *found[row.cause_level])
        if row.has_figure and row.cause_level in found
        else row
        for row in rows
    )


def has_ratios(comparison: Comparison, fits: Fits) -> bool:
    """Whether the outcome has two levels, or is whole numbers that vary as counts do."""
    terms = fits.regressions.terms
    outcome = terms.variables[fits.y]
    if comparison.structure.takes_out or len(outcome.outcomes) > 1:
        return False
    if outcome.reference is not None:
        return True
    values = terms.recorded[fits.regressions.holding(fits.y), outcome.outcomes[0]]
    if values.min() < 0 or (values % 1).any():
        return False
    mean, variance = values.mean(), values.var()
    return bool(variance >= mean / 2 and (values.min() <= mean / 5 or variance <= 3 * mean))


def _both_sides_have_events(
    exposure: np.ndarray, term: int, outcome: np.ndarray, fits: Fits
) -> bool:
    if fits.regressions.variables[fits.x].reference is None:
        return True
    return bool(outcome[exposure[:, term] == 1].any() and outcome[~exposure.any(axis=1)].any())
