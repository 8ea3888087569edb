"""Risk ratios of a yes/no outcome, and rate ratios of a count.

Poisson regression gives either, if its errors are robust (Zou, 2004). They are those of the least
squares step with which its fit ends, so they allow for clusters and weights as a difference's do.
"""

from dataclasses import replace

import numpy as np

from ..patterns import side_by_side
from .comparison import Comparison
from .likelihood import poisson_fit
from .sandwich import Sandwich
from .sizes import Effects, with_ratio

_RIDGE = 1e-8  # It only settles terms that repeat others, and rare levels without events.


def with_ratios(comparison: Comparison, rows: Effects) -> Effects:
    """`rows` with their ratios from the complete rows, if the outcome has a kind of ratio."""
    if not has_ratios(comparison):
        return rows
    x, y, terms = comparison.x, comparison.y, comparison.regressions
    complete, design = comparison.design()
    outcome = terms.recorded[complete, y.outcomes[0]]
    if len(design) <= design.shape[1] + 1 or not outcome.any():
        return rows
    weights = comparison.weights[complete]
    slopes, means = poisson_fit(design, outcome, weights, _RIDGE)
    means = means.clip(_RIDGE * outcome.mean())
    structure = replace(comparison.structure.of_rows(complete), weights=weights * means)
    sandwich = Sandwich(side_by_side(design, np.ones(len(design))), np.eye(len(x.terms)), structure)
    errors, is_known = sandwich.errors((outcome / means - 1)[:, None])[:, 0], sandwich.estimable
    if x.reference is not None:  # Both sides must have events.
        exposure = terms.recorded[:, x.terms][complete]
        is_known = is_known & (outcome @ exposure > 0) & outcome[~exposure.any(axis=1)].any()
    kind, found, degrees = "rate" if y.reference is None else "risk", list(rows), sandwich.degrees
    for k, (row, step) in enumerate(zip(rows, terms.deviations[x.terms], strict=False)):
        if row.has_figure and is_known[k]:
            found[k] = with_ratio(row, kind, slopes[k] / step, errors[k] / step, degrees[k])
    return tuple(found)


def has_ratios(comparison: Comparison) -> bool:
    """Whether the outcome has two levels, or is whole numbers that vary as counts do."""
    terms, outcome = comparison.regressions, comparison.y
    if comparison.structure.takes_out or len(outcome.outcomes) > 1:
        return False
    if outcome.reference is not None:
        return True
    values = terms.recorded[terms.holding(outcome.name), outcome.outcomes[0]]
    if values.min() < 0 or (values % 1).any():
        return False
    mean, variance = values.mean(), values.var()
    return bool(variance >= mean / 2 and (values.min() <= mean / 5 or variance <= 3 * mean))
