"""The sizes of one cause, from one adjustment set or from several.

Each set gives an estimate, with its t distribution. The size and its interval are the median and
the middle 95% of the mixture of those distributions, so they hold the doubt about the set beside
the noise of the rows. Robust errors are dear, so they are worked out for the commonest set. The
others' usual errors are scaled by the same factor as its own.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from .regression import MOST_LEVELS, Errors, Regressions
from .sizes import Effect, Effects, rounded, without_size
from .terms import Given

DISAGREEMENT = "the graphs adjust for different columns, and disagree about the sign"
_ROUNDING = 1e-9  # In standard deviations.
_BISECTIONS = 9
# Between two far halves of a mixture, rounding would place the median. So it is the mean of two.
_SHARES_BELOW = np.array([[0.025], [0.5 - 1e-6], [0.5 + 1e-6], [0.975]])


def effects_given(
    regressions: Regressions, cause: str, effect: str, sets: Sequence[Given]
) -> Effects:
    """Of one pair. A set counts as often as it is listed."""
    distinct = sorted(set(sets))
    counts = {effect: np.array([sets.count(given) for given in distinct])}
    return pooled_effects(regressions, cause, distinct, counts)[effect]


def pooled_effects(
    regressions: Regressions,
    cause: str,
    sets: Sequence[Given],
    counts: Mapping[str, np.ndarray],
    further_errors: np.ndarray | float = 0,
) -> dict[str, Effects]:
    """For each effect of `counts`, which weigh the sets. The first of the commonest is fitted."""
    found, sized = {}, {}
    for name, own in counts.items():
        fit = _errors_or_reason(regressions, cause, name, sets[int(own.argmax())])
        if isinstance(fit, str):
            found[name] = without_size(cause, name, fit)
        else:
            sized[name] = fit
    if not sized:
        return found
    x, deviations = regressions.variables[cause], regressions.deviations
    owners = [name for name in sized for _ in regressions.variables[name].outcomes]
    outcomes = [term for name in sized for term in regressions.variables[name].outcomes]
    # The arrays are by set, by term of the cause and by outcome, or by the last two.
    sizes, spreads = regressions.slopes(x.terms, list(map(regressions.adjusting, sets)), outcomes)
    weights = np.array([counts[name] for name in owners]).T[:, None]
    shares, commonest = weights / weights.sum(axis=0), weights.argmax(axis=0)[None]
    robust = np.hypot(np.hstack([fit.errors for fit in sized.values()]), further_errors)
    errors = spreads / np.take_along_axis(spreads, commonest, 0) * robust
    errors = np.maximum(errors, 1e-12 * np.abs(sizes) + np.finfo(float).tiny)  # An exact relation.
    degrees = np.hstack([sized[name].degrees for name in owners])
    limits, is_torn = _mixture(shares, sizes, errors, degrees)
    steps = deviations[x.terms][:, None] if x.reference is None else np.ones((len(x.terms), 1))
    in_deviations = steps / deviations[outcomes]
    is_nothing = np.maximum(-limits[0], limits[2]) * in_deviations < _ROUNDING
    limits[:, is_nothing] = 0  # As in a balanced design.
    # The share of the remaining variance, of both the cause and the effect, that a hidden
    # confounder would have to explain to bring the estimate to 0 (Cinelli and Hazlett, 2020).
    cohens_f = np.abs((shares * sizes / spreads).sum(axis=0))
    robustness = 2 * cohens_f / (cohens_f + np.sqrt(cohens_f**2 + 4))

    rows: dict[str, list[Effect]] = {name: [] for name in sized}
    figures = np.stack([*limits, robustness, in_deviations], axis=-1).tolist()
    for a, b in np.ndindex(robust.shape):
        name, given = owners[b], sets[commonest[0, 0, b]]
        contrast = cause, x.levels[a], name, regressions.levels[outcomes[b]]
        if math.isnan(robust[a, b]):
            note = f"too few {_units(regressions)} of that level hold {name}"
            rows[name].append(Effect(*contrast, reference_level=x.reference, note=note))
            continue
        low, size, high, robust_to, scale = map(rounded, figures[a][b])
        note, count = DISAGREEMENT if is_torn[a, b] else "", sized[name].rows
        row = Effect(*contrast, size, low, high, given, x.reference, robust_to, count, scale, note)
        rows[name].append(row)
    return found | {name: tuple(own) for name, own in rows.items()}


def _units(regressions: Regressions) -> str:
    """What its errors count."""
    return "clusters" if regressions.structure.counts_clusters else "rows"


def _errors_or_reason(terms: Regressions, cause: str, effect: str, given: Given) -> Errors | str:
    for name in (cause, effect):
        if not terms.variables[name].terms:
            return f"{name} has one value in the rows that can be used"
        if len(terms.variables[name].terms) >= MOST_LEVELS:
            return f"a category of over {MOST_LEVELS} levels has too many sizes to list"
    errors = terms.errors(cause, effect, given)
    if errors is not None:
        return errors
    if given and terms.errors(cause, effect, ()) is not None:
        return f"the columns to adjust for leave {cause} no variation of its own"
    if terms.rows_with(cause, effect) > 2:
        return f"too few {_units(terms)} differ in {cause} for an interval"
    return f"too few rows hold both {cause} and {effect}"


def _mixture(
    shares: np.ndarray, centres: np.ndarray, scales: np.ndarray, degrees: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's limits and median, and whether they hold 0 while parts lie on both sides of it.

    They lie among those of the parts, and are found by bisection and a last straight line.
    """
    from scipy.special import stdtr, stdtrit

    shape, wanted = degrees.shape, _SHARES_BELOW
    shares = np.broadcast_to(shares, centres.shape).reshape(len(shares), -1)
    cell, part = np.nonzero(shares.T)  # Most cells have only some of the sets.
    shares, centres, scales = (a.reshape(len(a), -1)[part, cell] for a in (shares, centres, scales))
    starts = np.searchsorted(cell, np.arange(degrees.size))
    distinct, which = np.unique(degrees.ravel(), return_inverse=True)
    own, degrees = centres + scales * stdtrit(distinct, wanted)[:, which[cell]], degrees.flat[cell]

    def excess(at: np.ndarray) -> np.ndarray:
        below = shares * stdtr(degrees, (at.take(cell, axis=1) - centres) / scales)
        return np.add.reduceat(below, starts, axis=1) - wanted

    low, high = np.minimum.reduceat(own, starts, axis=1), np.maximum.reduceat(own, starts, axis=1)
    disagree = (high[0] > 0) & (low[-1] < 0)
    if len(cell) > len(starts):
        width = high - low
        for _ in range(_BISECTIONS):
            width /= 2
            low += width * (excess(low + width) < 0)
        below, above = excess(low), excess(low + width)
        low += width * (below / np.minimum(below - above, -1e-300)).clip(0, 1)
    found = np.reshape([low[0], (low[1] + low[2]) / 2, low[3]], (3, *shape))
    return found, disagree.reshape(shape) & (found[0] <= 0) & (found[2] >= 0)
