"""The effect of the exposure on the outcome, in sentences that every view shares."""

import itertools
import math

from ...claims import POSSIBLE
from ...effects import EARLIER, LEARNED, NO_ADJUSTMENT, USERS_DAG, Effect, Estimates
from ...results import Findings
from . import sizes
from .vocabulary import chance, count, joined, percent, steps

_WAYS = {
    NO_ADJUSTMENT: "unadjusted",
    EARLIER: "adjusted for every earlier column",
    LEARNED: "by the learned graphs",
    USERS_DAG: "by your DAG",
}
_MOST_MOVERS = 2


def result_sentence(result: Findings, question: Estimates) -> str:
    """The answer, as it can stand in a paper's results."""
    lead = question.lead
    said = sizes.statement(result, lead)
    if math.isnan(lead.size):
        return f"{said}."
    size, _, interval = said.rpartition(" (")
    said = f"{size} (95% interval {interval}, in {count(lead.rows, 'row')}"
    contrasts = sum(not math.isnan(row.size) for row in question.reported.effects)
    if contrasts > 1:
        said += f" (the clearest of {contrasts} contrasts)"
    x, y = result.pair(question.exposure, question.outcome)
    if result.randomized[x]:
        return f"{said}, by randomisation."
    first = "" if result.main.settled[y, x] < 0 else f"{result.columns[x]} comes first and "
    other = "else" if question.unsettled else "hidden"  # A column that is left out may, too.
    return f"{said}, if {first}nothing {other} confounds the two."


def other_levels(result: Findings, question: Estimates) -> list[str]:
    """A statement for each further contrast."""
    rows = [row for row in question.reported.effects if row != question.lead]
    return [sizes.statement(result, row) for row in rows]


def adjustment_text(result: Findings, question: Estimates, most: int = 100) -> str:
    """What the answer is adjusted for, and why. It names the `most` first columns of a list."""
    lead, way = question.lead, question.reported.adjustment
    exposure = "it" if result.lags.any() else question.exposure
    if math.isnan(lead.size):
        return ""
    found = [name for name in lead.adjusted_for if name in question.found_earlier]
    if way == USERS_DAG:
        why = "as your DAG implies"
    elif way == LEARNED:
        why = "as the learned graphs imply: the rows are too few for every earlier column"
    elif not lead.adjusted_for and result.randomized[result.pag.nodes.index(question.exposure)]:
        why = "which randomisation allows"
    elif not lead.adjusted_for:
        why = f"as no column is known to come before {exposure}"
    elif not found:
        why = f"which {exposure} is known not to cause"
    elif len(found) == len(lead.adjusted_for):
        why = f"which by the data alone {'does' if len(found) == 1 else 'do'} not follow {exposure}"
    else:
        why = f"which do not follow {exposure} ({len(found)} by the data alone)"
    adjusted = f"adjusted for {_adjusted_names(result, lead, most)}"
    said = f"That is {adjusted if lead.adjusted_for else 'not adjusted'}, {why}."
    later = [name for name in question.later if name not in lead.adjusted_for]
    if later and not result.lags.any():
        verb = "follows it, and is" if len(later) == 1 else "follow it, and are"
        said += f" {joined(later, most)} {verb} left out."
    return said


def confounder_text(result: Findings, question: Estimates) -> str:
    """How strong a hidden confounder would have to be, beside the strongest measured one."""
    lead, strongest = question.lead, question.strongest
    if math.isnan(lead.robustness):
        return ""
    said = (
        f"To bring it to 0, a hidden confounder must explain {percent(lead.robustness)} of what is "
        "left to explain of both."
    )
    if strongest is None:
        return said
    column = sizes.variable_text(result, strongest.column)
    exposure, _ = result.column_and_lag(question.exposure)
    return (
        f"{said} The strongest measured one, {column}, explains {percent(strongest.of_exposure)} "
        f"of {exposure} and {percent(strongest.of_outcome)} of {question.outcome}."
    )


def ways_text(result: Findings, question: Estimates) -> str:
    """The other ways of adjusting, and the column that sets each apart."""
    lead, others, reasons = question.lead, [], []
    for way in question.ways[1:]:
        row = question.lead_of(way)
        if math.isnan(row.size):
            if way.adjustment == USERS_DAG:
                reasons.append(f"{row.note[0].upper()}{row.note[1:]}.")
        elif row.adjusted_for != lead.adjusted_for or way.adjustment == USERS_DAG:
            why = ""
            if way.differs_by is not None:
                why = f" ({sizes.variable_text(result, way.differs_by)} makes the difference)"
            others.append(f"{_change(lead, row.size)} {_WAYS[way.adjustment]}{why}")
    said = [f"The change is {joined(others)}."] if others and not math.isnan(lead.size) else []
    return " ".join(said + reasons)


def left_out_text(result: Findings, question: Estimates) -> str:
    """The paper's idea, for the size: how far it moves when columns are left out."""
    lead, marginals = question.lead, question.over_marginals
    if not question.left_out:
        return ""
    reported = _change(lead, lead.size)
    movers = [
        f"{_change(lead, each.size)} without {sizes.variable_text(result, each.column)}"
        for each in question.left_out[:_MOST_MOVERS]
        if _change(lead, each.size) != reported
    ]
    said = f"The change stays at {reported} whichever column is left out."
    if movers:
        most = ", which moves it most" if len(movers) == 1 else ", which move it most"
        has_others = len(question.left_out) > len(movers)
        said = f"The change of {reported} becomes {joined(movers)}{most if has_others else ''}."
    low, high = (sizes.figure(lead, end(marginals or [0]), "+") for end in (min, max))
    if low == high:
        return said
    ways = count(len(marginals), "way")
    return f"{said} Over {ways} of leaving columns out, it ranges from {low} to {high}."


def reverse_text(result: Findings, question: Estimates) -> str:
    """Empty, unless the data point from the outcome to the exposure."""
    x, y = result.pair(question.exposure, question.outcome)
    if not result.probability[y, x] >= POSSIBLE:
        return ""
    return (
        f"But the data point the other way: {question.outcome} is a cause of {question.exposure} "
        f"with probability {chance(result.probability[y, x])}."
    )


def _adjusted_names(result: Findings, row: Effect, most: int) -> str:
    """With lags, the columns of one time are named together, and so are times that are alike."""
    by_lag: dict[int, list[str]] = {}
    for column, lag in map(result.column_and_lag, row.adjusted_for):
        by_lag.setdefault(lag, []).append(column)
    parts = [joined(by_lag.pop(0), most)] if 0 in by_lag else []
    for columns, group in itertools.groupby(sorted(by_lag), key=by_lag.__getitem__):
        first, *others = group
        when = f"{first} to {steps(others[-1])}" if others else steps(first)
        parts.append(f"{joined(columns, most)} {when} earlier")
    return ", and for ".join(parts)


def _change(lead: Effect, size: float) -> str:
    return sizes.with_unit(lead, sizes.figure(lead, size, "+"))
