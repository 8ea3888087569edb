"""How far an estimate can be trusted: under other ways of adjusting, and with hidden confounders.

The paper asks whether a claim survives leaving columns out. The same is asked of the figure here:
one column at a time, and in each of the analysis's marginals.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..scores import Run
from .adjusting import Choice
from .comparison import Fits, Names
from .estimates import EARLIER, Adjustment, Confounder, Estimates, LeftOut, like
from .estimator import Fitted, estimate, fits_for
from .figures import withheld
from .hazards import CoxFits
from .regression import FEW_DRAWS
from .sizes import Effect, rounded, without_size

NO_VALID_SET = "your DAG has no set of measured columns that closes every confounding path"


def with_sensitivity(estimates: Estimates, fitted: Fitted, choice: Choice, main: Run) -> Estimates:
    """`estimates` has only the reported way, which is that of `fitted`."""
    lead = estimates.lead
    adjusted = set(lead.adjusted_for)
    optional = sorted(adjusted - set(lead.other_arms))
    history = adjusted - set(main.nodes)  # No marginal leaves it out.
    marginals = [set(fit.variables) | history for fit in main.of_kind("marginal") if optional]
    sets = [adjusted - {name} for name in optional]
    sets += [adjusted & held for held in marginals if {lead.cause, lead.effect} <= held]
    values = _moved(fitted, lead, sets)
    left_out = map(LeftOut, optional, values)
    confounders = []
    if isinstance(fitted.fits, Fits) and not fitted.comparison.randomized:
        confounders = [_confounder(fitted.fits, name, adjusted - {name}) for name in optional]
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
    whole, *values = fitted.fits.values(lead, [lead.adjusted_for, *sets])
    shifts = [(lead.value - whole) * (set(fitted.details.differs_by) <= set(each)) for each in sets]
    return [rounded(value + shift) for value, shift in zip(values, shifts, strict=True)]


def _other_ways(fitted: Fitted, choice: Choice, lead: Effect) -> list[Adjustment]:
    every = {name for sets in choice.sets.values() for each in sets for name in each}
    adjusted = tuple(sorted((every | set(lead.adjusted_for)) & set(fitted.comparison.frame)))
    comparison = replace(fitted.comparison, adjusted=adjusted, draws=FEW_DRAWS).narrowed()
    plain = Fits.of(comparison)
    fits, ways = fits_for(comparison, plain), []
    for way, sets in choice.sets.items():
        if way == choice.reported:
            continue
        if not sets:
            rows: tuple[Effect, ...] = (
                without_size(plain.regressions, plain.x, plain.y, NO_VALID_SET),
            )
        elif set(sets) == {lead.adjusted_for}:
            rows = fitted.rows
        elif way == EARLIER:
            other = estimate(replace(comparison, adjusted=sets[0]))
            rows = (
                other.rows
                if other.objection is None
                else withheld(lead.cause, lead.effect, other.objection)
            )
        else:
            rows = fits.effects(*sets)
        if comparison.randomized:
            rows = tuple(
                row._replace(robustness=math.nan, other_arms=lead.other_arms) for row in rows
            )
        ways.append(Adjustment(way, rows, _difference(fits, lead, like(lead, rows))))
    return ways


def _difference(fits: Fits | CoxFits, lead: Effect, row: Effect) -> str | None:
    """If `row` is over a standard error from `lead`, the column that closes most of the gap."""
    own = set(row.adjusted_for)
    candidates = sorted(own ^ set(lead.adjusted_for))
    if not candidates or not abs(row.estimate - lead.estimate) > lead.error:
        return None
    values = fits.values(lead, [own ^ {name} for name in candidates])
    gap, name = min(
        (abs(value - lead.value), name) for value, name in zip(values, candidates, strict=True)
    )
    return name if gap < abs(row.value - lead.value) - lead.error / 10 else None


def _confounder(fits: Fits, name: str, others: set[str]) -> Confounder:
    regressions, given = fits.regressions, fits.given(others)
    column = sorted(set(fits.given([name, *others])) - set(given))
    return Confounder(
        column=name,
        of_exposure=rounded(regressions.explained(fits.x, column, given)),
        of_outcome=rounded(regressions.explained(fits.y, column, [fits.x, *given])),
    )


def _squared_bias(confounder: Confounder) -> float:
    """In units of the estimate's own spread (Cinelli and Hazlett, 2020)."""
    return confounder.of_outcome * confounder.of_exposure / max(1 - confounder.of_exposure, 1e-9)
