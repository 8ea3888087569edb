"""How far an estimate can be trusted: under other ways of adjusting, and with hidden confounders.

The paper asks whether a claim survives leaving columns out. The same is asked of the figure here:
one column at a time, and in each of the analysis's marginals.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..scores import Run
from .adjusting import Choice
from .comparison import Comparison
from .estimates import EARLIER, Adjustment, Confounder, Estimates, LeftOut
from .estimator import Fitted, estimate
from .figures import Objection
from .hazards import CoxFits, fits_for
from .regression import FEW_DRAWS
from .sizes import Effect, like, rounded, without_size
from .terms import Names

NOT_IDENTIFIED = Objection(
    "your DAG has no set of measured columns that closes every confounding path",
    advice="It takes a measure of the hidden confounder, an instrument, or randomisation.",
)


def with_sensitivity(estimates: Estimates, fitted: Fitted, choice: Choice, main: Run) -> Estimates:
    """`estimates` with `fitted` as the reported way, and then the others."""
    estimates = replace(estimates, details=fitted.details, objection=fitted.objection)
    estimates, lead = estimates.reporting(choice.reported, fitted.shown()), fitted.lead
    if not fitted.has_figure:
        return estimates
    adjusted = set(lead.adjusted_for)
    optional = sorted(adjusted - set(lead.other_arms))
    history = adjusted - set(main.nodes)  # No marginal leaves it out.
    marginals = [set(fit.variables) | history for fit in main.of_kind("marginal") if optional]
    sets = [adjusted - {name} for name in optional]
    sets += [adjusted & held for held in marginals if {lead.cause, lead.effect} <= held]
    values = _moved(fitted, lead, sets)
    left_out = map(LeftOut, optional, values)
    has_shares = not (fitted.model.needs_a_ratio or fitted.model.randomized)
    confounders = [_confounder(fitted.model, name, adjusted) for name in optional if has_shares]
    return replace(
        estimates,
        ways=(*estimates.ways, *_other_ways(fitted, choice, lead)),
        left_out=tuple(sorted(left_out, key=lambda each: -abs(each.size - lead.value))),
        over_marginals=tuple(values[len(optional) :]),
        strongest=max(confounders, key=_squared_bias, default=None),
    )


def bound(measured: Confounder) -> Confounder:
    """The most that a hidden confounder which is as strong as a measured one could explain.

    It is that of Cinelli and Hazlett (2020, section 4.4). The measured column's own shares are
    lower, since the exposure is a collider between the two.
    """
    on_exposure = measured.of_exposure / max(1 - measured.of_exposure, 1e-9)
    between = min(on_exposure**2, 1 - 1e-9)
    inflation = (1 + math.sqrt(between)) ** 2 / (1 - between)
    on_outcome = inflation * measured.of_outcome / max(1 - measured.of_outcome, 1e-9)
    return Confounder(measured.column, min(on_exposure, 1), min(on_outcome, 1))


def _moved(fitted: Fitted, lead: Effect, sets: Sequence[Names]) -> list[float]:
    """The reported figure, moved as far as the plain regression's is by each set.

    Without a column by which the effect differs, it is that regression's own.
    """
    whole, *values = fits_for(fitted.model).values(lead, [lead.adjusted_for, *sets])
    shifts = [(lead.value - whole) * (set(fitted.details.differs_by) <= set(each)) for each in sets]
    return [rounded(value + shift) for value, shift in zip(values, shifts, strict=True)]


def _other_ways(fitted: Fitted, choice: Choice, lead: Effect) -> list[Adjustment]:
    every = {name for sets in choice.sets.values() for each in sets for name in each}
    adjusted = tuple(sorted((every | set(lead.adjusted_for)) & set(fitted.comparison.frame)))
    comparison = replace(fitted.comparison, adjusted=adjusted, draws=FEW_DRAWS).narrowed()
    fits, ways = fits_for(comparison), []
    for way, sets in choice.sets.items():
        if way == choice.reported:
            continue
        if not sets:
            rows = without_size(lead.cause, lead.effect, NOT_IDENTIFIED.reason)
        elif set(sets) == {lead.adjusted_for}:
            rows = fitted.rows
        elif way == EARLIER:
            rows = estimate(replace(comparison, adjusted=sets[0])).shown()
        else:
            rows = fits.effects(*sets)
        if comparison.randomized:
            rows = tuple(row.in_a_trial(lead.other_arms) for row in rows)
        ways.append(Adjustment(way, rows, _difference(fits, lead, like(lead, rows))))
    return ways


def _difference(fits: Comparison | CoxFits, lead: Effect, row: Effect) -> str | None:
    """If `row` is over a standard error from `lead`, the column that closes most of the gap."""
    own = set(row.adjusted_for)
    candidates = sorted(own ^ set(lead.adjusted_for))
    if not candidates or not abs(row.estimate - lead.estimate) > lead.error:
        return None
    values = fits.values(lead, [own ^ {name} for name in candidates])
    gap, name = min(zip((abs(value - lead.value) for value in values), candidates, strict=True))
    return name if gap < abs(row.value - lead.value) - lead.error / 10 else None


def _confounder(model: Comparison, name: str, adjusted: set[str]) -> Confounder:
    regressions, x = model.regressions, model.x.terms
    others, every = regressions.adjusting(adjusted - {name}), regressions.adjusting(adjusted)
    of_exposure = regressions.explained(model.exposure, others, every)
    of_outcome = regressions.explained(model.outcome, x + others, x + every)
    return Confounder(name, rounded(of_exposure), rounded(of_outcome))


def _squared_bias(confounder: Confounder) -> float:
    """In units of the estimate's own spread (Cinelli and Hazlett, 2020)."""
    return confounder.of_outcome * confounder.of_exposure / max(1 - confounder.of_exposure, 1e-9)
