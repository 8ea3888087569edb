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
from typing import Any, NamedTuple

import numpy as np

from pcalg_bridge.independence import indicators

from ..inputs import as_levels
from ..patterns import floats
from .comparison import Comparison
from .estimates import Details
from .figures import Objection, Reading, withheld
from .flexible import ALPHA, Search, can_search, products_of, spline
from .hazards import CoxFits, fits_for
from .levels import coded_values, is_named_as_codes
from .overlap import LEAST_SHARE, Propensities, overlap_of, propensities, sets_apart
from .pooling import pooled_effects
from .ratios import has_ratios, with_ratios
from .regression import FEW_DRAWS
from .sizes import Effect, Effects, clearest, like, without_size
from .terms import Names

_FEW_CODES, _ALPHA_OF_FEW_CODES = 4, 0.05  # So few values are as often codes as amounts.
_ALPHA_OF_A_BEND = 0.005
_LEAST_BEND = 0.2  # As a share of the line.
_LEAST_BEND_OF_A_SHARE = 0.5  # A risk always bends a little.
_ALPHA_OF_WEIGHING = 0.1  # Needless weights only widen the interval, so this is high.
_LEAST_CHANGE_IN_TIME = 1.5  # Between the hazard ratios of the early and the late events.


class Fitted(NamedTuple):
    comparison: Comparison  # With the exposure as it was read.
    model: Comparison  # With its curves and products, but without propensities.
    rows: Effects
    details: Details = Details()
    objection: Objection | None = None

    @property
    def lead(self) -> Effect:
        return clearest(self.rows)

    @property
    def has_figure(self) -> bool:
        return self.objection is None and self.lead.has_figure

    def shown(self, objection: Objection | None = None) -> Effects:
        """Its rows, unless this objection or its own withholds them."""
        objection = objection or self.objection
        return withheld(self.lead.cause, self.lead.effect, objection) if objection else self.rows

    def with_details(self, **details: Any) -> "Fitted":
        return self._replace(details=replace(self.details, **details))


def estimate(comparison: Comparison, *, in_full: bool = False) -> Fitted:
    """`in_full` adds what only a question shows: the effect in the exposed, and survival curves."""
    plain, structure, adjusted = comparison.narrowed(), comparison.structure, comparison.adjusted
    exposure, is_dose = plain.exposure, plain.x.reference is None
    is_lagged = any(exposure in (own, *copies) for own, copies in structure.earlier.items())
    may_be_codes = is_dose and not plain.is_amount and not is_lagged
    if may_be_codes and is_named_as_codes(exposure, plain.frame[exposure].array):
        return _by_levels(comparison, in_full)
    asked = plain.regressions, exposure, plain.outcome, adjusted
    if structure.steps is not None or not can_search(*asked):
        return Fitted(comparison, plain, fits_for(plain).effects())

    search = Search(*asked)
    derived = [] if plain.randomized else search.confounding_terms()
    modifiers = search.modifiers()
    if may_be_codes and _has_levels(plain, search):
        return _by_levels(comparison, in_full)
    model = replace(plain, derived=derived) if derived else plain
    details = Details(
        curved=tuple(sorted({each.sources[0] for each in derived if len(each.sources) == 1})),
        products=tuple(sorted({each.sources for each in derived if len(each.sources) == 2})),
        differs_by=tuple(name for name, p in modifiers.items() if p * len(adjusted) < ALPHA),
    )
    fitted = Fitted(comparison, model, without_size(exposure, plain.outcome, ""), details)
    if is_dose and _bends(plain, search):
        return _along_the_dose(fitted)

    has_groups = adjusted and not (is_dose or plain.randomized or structure.takes_out)
    found = propensities(model) if has_groups else None
    if found is not None and found.overlaps.mean() < LEAST_SHARE:
        return fitted._replace(objection=_no_overlap(exposure, sets_apart(model, found.levels > 0)))
    if model.needs_a_ratio:
        return _by_cox(fitted, in_full)
    if found is not None:
        is_uneven = bool(modifiers) or search.differs_along(found.information) < _ALPHA_OF_WEIGHING
        return _where_groups_overlap(fitted, found, modifiers, is_uneven, in_full)
    over = () if plain.randomized else {*modifiers, *(search.spreading() if is_dose else ())}
    return fitted._replace(rows=with_ratios(model, _averaged(model, over)))


def _by_levels(comparison: Comparison, in_full: bool) -> Fitted:
    frame, exposure = comparison.frame, comparison.exposure
    levelled = replace(comparison, frame=frame.assign(**{exposure: as_levels(frame[exposure])}))
    return estimate(levelled, in_full=in_full).with_details(as_levels=True)


def _has_levels(comparison: Comparison, search: Search) -> bool:
    dose = comparison.frame[comparison.exposure].array
    codes = coded_values(dose)
    if not codes:
        return False
    p_value, share = search.departure(indicators(floats(dose))[:, 1:-1])
    if len(codes) > _FEW_CODES:
        return p_value < ALPHA
    # Values from 1 are no counts, so there the line must also leave little out.
    return p_value < _ALPHA_OF_FEW_CODES or (codes[0] == 1 and share > _LEAST_BEND_OF_A_SHARE)


def _bends(comparison: Comparison, search: Search) -> bool:
    dose = comparison.frame[comparison.exposure].array
    if comparison.is_amount or coded_values(dose):
        return False
    p_value, share = search.departure(spline(floats(dose))[1][:, 1:-1])
    is_of_events = comparison.follow_up or has_ratios(comparison)
    least = _LEAST_BEND_OF_A_SHARE if is_of_events else _LEAST_BEND
    return p_value < _ALPHA_OF_A_BEND and share > least


def _along_the_dose(fitted: Fitted) -> Fitted:
    """Each knot against the middle one. That is the slope of its spline, beside the others'."""
    model, exposure = replace(fitted.model, draws=FEW_DRAWS), fitted.model.exposure
    knots, splines = spline(floats(model.frame[exposure].array))
    middle, rows = len(knots) // 2, []
    digits = 1 - math.floor(math.log10(np.diff(knots).min()))  # Two of the shortest step.
    doses = [f"{round(knot, digits):z.12g}" for knot in knots]
    for k in np.delete(range(len(knots)), middle):
        own = replace(model, frame=model.frame.assign(**{exposure: splines[:, k]}))
        row = clearest(fits_for(own.with_terms(np.delete(splines, [k, middle], axis=1))).effects())
        row = row._replace(cause_level=doses[k], reference_level=doses[middle])
        rows.append(row._replace(robustness=math.nan))
    objection = Objection(f"the effect of {exposure} bends, so no one slope holds for every dose")
    return fitted.with_details(curve=tuple(rows))._replace(objection=objection)


def _no_overlap(exposure: str, sign: str) -> Objection:
    return Objection(
        f"the groups of {exposure} do not overlap: {sign} nearly decides the group, so "
        "few rows have a like row in another",
        advice="It takes rows that are alike but for the exposure, or a regression discontinuity "
        "design if a cut-off decided it.",
    )


def _by_cox(fitted: Fitted, in_full: bool) -> Fitted:
    fits = CoxFits(fitted.model)
    fitted = fitted._replace(rows=fits.effects())
    if not (fitted.model.follow_up and fitted.lead.has_figure):
        return fitted
    if in_full:
        fitted = fitted.with_details(survival=fits.survival())
    if not fits.proportional < ALPHA:
        return fitted
    middle = fits.median_event
    early = like(fitted.lead, fits.effects(period=(-1, middle)))
    late = like(fitted.lead, fits.effects(period=(middle, math.inf)))
    if not abs(math.log(early.ratio / late.ratio)) > math.log(_LEAST_CHANGE_IN_TIME):
        return fitted
    until = f"Until {fitted.model.outcome} = {middle:.6g}"
    readings = (Reading(until, early), Reading("After that", late))
    reason = "the hazards are not proportional, so no one ratio holds for the whole time"
    return fitted._replace(objection=Objection(reason, readings))


def _where_groups_overlap(
    fitted: Fitted, found: Propensities, modifiers: Names, is_uneven: bool, in_full: bool
) -> Fitted:
    overlap = overlap_of(fitted.model, found, found.weights(1 if is_uneven else found.information))
    model, kept = fitted.model.of_rows(found.overlaps), found.of_rows(found.overlaps)
    if model.frame[model.outcome].nunique() < 2:
        reason = f"{model.outcome} has one value in the rows where the groups overlap"
        return fitted._replace(objection=Objection(reason))
    # A propensity takes the mean for a gap, from which EM would then learn that it is the mean.
    is_whole = fitted.model.regressions.holding(*model.adjusted)[found.overlaps]
    model = model.with_terms(np.where(is_whole[:, None], kept.chances[:, 1:], np.nan))
    weighed = model.weighed(kept.weights()) if is_uneven else model
    fitted = fitted._replace(rows=with_ratios(weighed, _averaged(weighed, modifiers)))
    if in_full and fitted.has_figure:
        chance = kept.chances[:, 1 + fitted.model.x.levels.index(fitted.lead.cause_level)]
        exposed = replace(model.weighed(kept.weights(chance)), draws=FEW_DRAWS)
        row = like(fitted.lead, _averaged(exposed, modifiers))
        fitted = fitted.with_details(in_the_exposed=row._replace(robustness=math.nan))
    return fitted.with_details(overlap=overlap, is_weighed=is_uneven)


def _averaged(comparison: Comparison, modifiers: Names) -> Effects:
    """The effect at the weighted mean of the `modifiers`. Its error includes that of the mean."""
    if not comparison.regressions.of(modifiers):
        return comparison.effects()
    x, y, adjusted, weights = comparison.x, comparison.y, comparison.adjusted, comparison.weights
    by = comparison.regressions.with_gaps(comparison.regressions.of(modifiers))
    by = by - np.nansum(weights[:, None] * by, axis=0) / (weights @ ~np.isnan(by))
    products = products_of(comparison.regressions.recorded[:, x.terms], by)
    regressions = comparison.with_terms(products).regressions
    terms, count = regressions.adjusting(adjusted), products.shape[1]
    slopes = regressions.slopes(terms[-count:], [x.terms + terms[:-count]], y.outcomes)[0]
    # For each row, contrast and outcome: how far its effect lies from the mean.
    slopes = slopes.reshape(len(x.terms), by.shape[1], -1)
    shares = np.einsum("ik,ckj->icj", np.nan_to_num(by) * weights[:, None], slopes)
    if comparison.structure.clusters is not None:
        shares = comparison.structure.cluster_sums(shares)
    of_the_mean = np.linalg.norm(shares, axis=0) / weights.sum()
    counts = {y.name: np.ones(1)}
    return pooled_effects(regressions, x.name, [adjusted], counts, of_the_mean)[y.name]
