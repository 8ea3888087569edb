"""The estimate of one comparison. Every asked or randomised effect takes this path.

1. A number of few values is taken as levels, unless a line fits them and its name allows it.
2. The regression gets the curves and products that the adjusted columns need (flexible.py).
3. A dose whose effect bends gets a curve, and no slope.
4. Levels are compared in the rows where they overlap (overlap.py). The propensity joins the
   regression, which makes it doubly robust: it is right if either model is. That gives the effect
   most precisely if it is the same in all rows. If it is not, the rows are weighed by their inverse
   propensity, and the slope is taken at the mean of the columns by which the effect differs.
5. The outcome's kind decides the figure: a difference, with a ratio (ratios.py), or only a ratio
   (hazards.py).

With lags the regression is linear, since its terms are earlier times of the same columns.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..inputs import as_levels
from .comparison import Comparison, Derived, Fits
from .estimates import Details, Objection, Reading, clearest, like
from .flexible import ALPHA, Search, indicators, products_of, spline
from .hazards import CoxFits, is_matched
from .levels import coded_values, is_named_as_codes
from .overlap import LEAST_SHARE, Propensities, overlap_of, propensities
from .ratios import has_ratios, with_ratios
from .regression import FEW_DRAWS
from .sizes import Effect, effects_of, pooled_effects, without_size

_ROWS_PER_TERM = 5  # With fewer, nothing is searched for.
_MOVED = 1.5  # Standard errors.
_FEW_CODES, _ALPHA_OF_FEW_CODES = 4, 0.05  # So few values are as often codes as amounts.
_ALPHA_OF_A_BEND = 0.005
_LEAST_BEND, _LEAST_BEND_OF_A_SHARE = (
    0.2,
    0.5,
)  # As a share of the line. A risk always bends a little.
_ALPHA_OF_WEIGHING = 0.1  # Needless weights only widen the interval, so this is high.
_LEAST_CHANGE_IN_TIME = 1.5  # Between the hazard ratios of the early and the late events.


class Fitted(NamedTuple):
    """`fits` can leave columns out. It is neither weighed by propensities nor adjusted for them."""

    comparison: Comparison  # With the exposure as it was read.
    rows: tuple[Effect, ...]
    fits: Fits | CoxFits
    details: Details = Details()
    objection: Objection | None = None

    @property
    def lead(self) -> Effect:
        return clearest(self.rows)

    @property
    def has_figure(self) -> bool:
        return self.objection is None and self.lead.has_figure


def estimate(comparison: Comparison, *, in_full: bool = False) -> Fitted:
    """`in_full` adds what only a question shows: the effect in the exposed, and survival curves."""
    narrow = comparison.narrowed()
    plain = Fits.of(narrow)
    regressions, given = plain.regressions, plain.given(narrow.adjusted)
    is_linear = bool(narrow.structure.earlier) or narrow.structure.steps is not None
    is_dose = regressions.variables[plain.x].reference is None
    may_be_codes = is_dose and not narrow.is_amount and narrow.exposure not in _lagged(narrow)
    if may_be_codes and is_named_as_codes(narrow.frame[narrow.exposure]):
        return _by_levels(comparison, in_full)
    if is_linear or not regressions.can_search(plain.x, plain.y, given, _ROWS_PER_TERM):
        fits = fits_for(narrow, plain)
        return Fitted(comparison, fits.effects(narrow.adjusted), fits)

    search = Search(narrow, plain)
    derived = [] if narrow.randomized else search.confounding_terms()
    modifiers = search.modifiers()
    flexible = Fits.of(narrow, derived) if derived else plain
    details = Details(
        curved=tuple(sorted({each.sources[0] for each in derived if len(each.sources) == 1})),
        products=tuple(sorted({each.sources for each in derived if len(each.sources) == 2})),
        differs_by=tuple(name for name, p in modifiers.items() if p * len(given) < ALPHA),
    )
    unsized = without_size(regressions, plain.x, plain.y, "")
    fitted = Fitted(comparison, (unsized,), fits_for(narrow, flexible), details)
    if may_be_codes and _has_levels(narrow, search):
        return _by_levels(comparison, in_full)
    if is_dose and _bends(narrow, plain, search):
        return _along_the_dose(fitted, narrow, derived)

    found = None
    if not (is_dose or narrow.randomized or narrow.structure.takes_out) and given:
        found = propensities(narrow, flexible)
    if found is not None and found.overlaps.mean() < LEAST_SHARE:
        overlap = overlap_of(narrow, flexible, found, np.ones(len(found.levels)))
        return fitted._replace(objection=_no_overlap(narrow, overlap.left_out))
    if isinstance(fitted.fits, CoxFits):
        return _by_cox(fitted, fitted.fits, in_full)
    if found is not None:
        is_uneven = bool(modifiers) or search.differs_along(found.information) < _ALPHA_OF_WEIGHING
        return _where_groups_overlap(
            fitted, narrow, derived, found, [*modifiers], is_uneven, in_full
        )
    rows = flexible.effects(narrow.adjusted)
    averaged_over = {*modifiers, *(search.spreading() if is_dose else ())}
    if averaged_over and not narrow.randomized:
        rows = _averaged(narrow, derived, sorted(averaged_over))
    if has_ratios(narrow, plain):
        rows = with_ratios(narrow, flexible, rows)
    return fitted._replace(rows=rows)


def is_moved_by_adjusting(comparison: Comparison, plain: Fits, fewer: tuple[str, ...]) -> bool:
    """A quick look: whether `estimate` may differ from a line that adjusts only for `fewer`."""
    given = plain.given(comparison.adjusted)
    if comparison.structure.earlier or not plain.regressions.can_search(
        plain.x, plain.y, given, _ROWS_PER_TERM
    ):
        return False
    before, errors = Search(replace(comparison, adjusted=fewer), plain).slopes()
    search = Search(comparison, plain)
    search.confounding_terms()
    return bool((np.abs(search.slopes()[0] - before) > _MOVED * errors).any())


def fits_for(comparison: Comparison, fits: Fits) -> Fits | CoxFits:
    """The kind of model that the outcome needs."""
    has_cases = is_matched(fits.regressions, fits.y)
    return CoxFits(comparison, fits) if has_cases or comparison.follow_up else fits


def _lagged(comparison: Comparison) -> set[str]:
    return {name for own, copies in comparison.structure.earlier.items() for name in (own, *copies)}


def _by_levels(comparison: Comparison, in_full: bool) -> Fitted:
    frame = comparison.frame.assign(
        **{comparison.exposure: as_levels(comparison.frame[comparison.exposure])}
    )
    fitted = estimate(replace(comparison, frame=frame), in_full=in_full)
    return fitted._replace(details=replace(fitted.details, as_levels=True))


def _has_levels(comparison: Comparison, search: Search) -> bool:
    dose = comparison.frame[comparison.exposure]
    codes = coded_values(dose)
    if not codes:
        return False
    p_value, share = search.departure(indicators(dose.astype(float).to_numpy())[:, 1:-1])
    if len(codes) > _FEW_CODES:
        return p_value < ALPHA
    # Values from 1 are no counts, so there the line must also leave little out.
    return p_value < _ALPHA_OF_FEW_CODES or (codes[0] == 1 and share > _LEAST_BEND_OF_A_SHARE)


def _bends(comparison: Comparison, plain: Fits, search: Search) -> bool:
    dose = comparison.frame[comparison.exposure]
    if comparison.is_amount or coded_values(dose):
        return False
    p_value, share = search.departure(spline(dose.astype(float).to_numpy())[1][:, 1:-1])
    is_of_events = comparison.follow_up or has_ratios(comparison, plain)
    return p_value < _ALPHA_OF_A_BEND and share > (
        _LEAST_BEND_OF_A_SHARE if is_of_events else _LEAST_BEND
    )


def _along_the_dose(fitted: Fitted, comparison: Comparison, derived: list[Derived]) -> Fitted:
    """Each knot against the middle one. That is the slope of its spline, beside the others'."""
    exposure = comparison.exposure
    knots, splines = spline(comparison.frame[exposure].astype(float).to_numpy())
    middle, rows = len(knots) // 2, []
    digits = 1 - math.floor(math.log10(np.diff(knots).min()))  # Two of the shortest step.
    doses = [f"{round(knot, digits):z.12g}" for knot in knots]
    for k in np.delete(range(len(knots)), middle):
        own = replace(
            comparison, frame=comparison.frame.assign(**{exposure: splines[:, k]}), draws=FEW_DRAWS
        )
        others = Derived((), np.delete(splines, [k, middle], axis=1))
        row = clearest(fits_for(own, Fits.of(own, [*derived, others])).effects(own.adjusted))
        rows.append(
            row._replace(cause_level=doses[k], reference_level=doses[middle], robustness=math.nan)
        )
    objection = Objection(f"the effect of {exposure} bends, so no one slope holds for every dose")
    return fitted._replace(details=replace(fitted.details, curve=tuple(rows)), objection=objection)


def _no_overlap(comparison: Comparison, sign: str) -> Objection:
    return Objection(
        f"the groups of {comparison.exposure} do not overlap: {sign} nearly decides the group, so "
        "few rows have a like row in another",
        advice="It takes rows that are alike but for the exposure, or a regression discontinuity "
        "design if a cut-off decided it.",
    )


def _by_cox(fitted: Fitted, fits: CoxFits, in_full: bool) -> Fitted:
    adjusted = fitted.comparison.adjusted
    fitted = fitted._replace(rows=fits.effects(adjusted))
    if not (fitted.comparison.follow_up and fitted.lead.has_figure):
        return fitted
    if in_full:
        fitted = fitted._replace(details=replace(fitted.details, survival=fits.survival()))
    if not fits.proportional < ALPHA:
        return fitted
    middle = fits.median_event
    early, late = (
        like(fitted.lead, fits.effects(adjusted, period=period))
        for period in ((-1, middle), (middle, math.inf))
    )
    if not abs(math.log(early.ratio / late.ratio)) > math.log(_LEAST_CHANGE_IN_TIME):
        return fitted
    until = f"{fitted.comparison.outcome} = {middle:.6g}"
    readings = (Reading(f"Until {until}", early), Reading("After that", late))
    reason = "the hazards are not proportional, so no one ratio holds for the whole time"
    return fitted._replace(objection=Objection(reason, readings))


def _where_groups_overlap(
    fitted: Fitted,
    comparison: Comparison,
    derived: list[Derived],
    found: Propensities,
    modifiers: list[str],
    is_uneven: bool,
    in_full: bool,
) -> Fitted:
    assert isinstance(fitted.fits, Fits)
    weights = found.weights(1 if is_uneven else found.information)
    overlap = overlap_of(comparison, fitted.fits, found, weights)
    comparison, kept = comparison.of_rows(found.overlaps), found.of_rows(found.overlaps)
    if comparison.frame[comparison.outcome].nunique() < 2:
        reason = f"{comparison.outcome} has one value in the rows where the groups overlap"
        return fitted._replace(objection=Objection(reason))
    derived = [each._replace(values=each.values[found.overlaps]) for each in derived]
    # A propensity takes the mean for a gap, from which EM would then learn that it is the mean.
    has_a_gap = comparison.frame[list(comparison.adjusted)].isna().any(axis=1).to_numpy()
    derived.append(Derived((), np.where(has_a_gap[:, None], np.nan, kept.chances[:, 1:])))
    weighed = comparison.weighed(kept.weights()) if is_uneven else comparison
    fits = Fits.of(weighed, derived)
    rows = _averaged(weighed, derived, modifiers) if modifiers else fits.effects(weighed.adjusted)
    if has_ratios(weighed, fits):
        rows = with_ratios(weighed, fits, rows)
    details, lead = replace(fitted.details, overlap=overlap, is_weighed=is_uneven), clearest(rows)
    if in_full and lead.has_figure:
        terms = fitted.fits.regressions.terms
        levels = [terms.levels[term] for term in terms.variables[fitted.fits.x].terms]
        chance = kept.chances[:, 1 + levels.index(lead.cause_level)]
        exposed = replace(comparison.weighed(kept.weights(chance)), draws=FEW_DRAWS)
        row = like(lead, _averaged(exposed, derived, modifiers))
        details = replace(details, in_the_exposed=row._replace(robustness=math.nan))
    return fitted._replace(rows=rows, details=details)


def _averaged(
    comparison: Comparison, derived: list[Derived], modifiers: list[str]
) -> tuple[Effect, ...]:
    """The effect at the weighted mean of the `modifiers`. Its error includes that of the mean."""
    if not modifiers:
        return Fits.of(comparison, derived).effects(comparison.adjusted)
    plain = Fits.of(comparison)
    terms, structure = plain.regressions.terms, comparison.structure
    weights = np.asarray(structure.weighed(np.ones(len(comparison.frame))))
    by = terms.standard[:, terms.of(plain.given(modifiers))]
    by = by - np.nansum(weights[:, None] * by, axis=0) / (weights @ ~np.isnan(by))
    products = products_of(terms.recorded[:, terms.of([plain.x])], by)
    fits = Fits.of(comparison, [*derived, Derived((), products)])
    regressions, given = fits.regressions, fits.given(comparison.adjusted)
    fit = regressions.fit(fits.x, fits.y, given)
    if fit is None:
        return fits.named(pooled_effects(regressions, fits.x, fits.y, {given: 1}))
    slopes = [
        regressions.slopes(place, fits.y, [fits.x, *(k for k in given if k != place)]).sizes[0]
        for place in given[-products.shape[1] :]
    ]
    # For each row, contrast and outcome: how far its effect lies from the mean.
    apart = np.einsum(
        "ik,ckj->icj", np.nan_to_num(by), np.reshape(slopes, (len(fit.sizes), by.shape[1], -1))
    )
    shares = apart * (weights / weights.sum())[:, None, None]
    if structure.clusters is not None:
        shares = structure.cluster_sums(shares)
    fit = fit._replace(errors=np.sqrt(fit.errors**2 + (shares**2).sum(axis=0)))
    return fits.named(effects_of(regressions, fits.x, fits.y, fit, given))
