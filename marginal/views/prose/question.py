"""The effect of the exposure on the outcome, in sentences that every view shares."""

import itertools
import math

from ... import effects
from ...claims import LIKELY
from ...effects import EARLIER, LEARNED, NO_ADJUSTMENT, USERS_DAG, Effect, Estimates, change_text
from ...results import Findings
from . import claims, sizes
from .vocabulary import capital, chance, count, joined, percent, steps

WAYS = {  # What each adjusts for.
    NO_ADJUSTMENT: "nothing",
    EARLIER: "every earlier column",
    LEARNED: "what the learned graphs imply",
    USERS_DAG: "what your DAG implies",
}
MOST_MOVERS = 2
_NOT_PROPORTIONAL = 0.05


def result_sentence(result: Findings, question: Estimates) -> str:
    """The answer, as it can stand in a paper's results; or why there is none."""
    x, y = result.pair(question.exposure, question.outcome)
    if question.objection is not None:
        return f"No size for {claims.pair_text(result, x, y)}: {question.objection.reason}."
    first = "" if result.main.settled[y, x] < 0 else f"{result.columns[x]} comes first and "
    condition = f"if {first}nothing hidden confounds the two"
    if question.reported.adjustment == USERS_DAG:
        condition = "if your DAG is right"
    return answer_sentence(result, question.reported.effects, condition)


def answer_sentence(result: Findings, rows: tuple[Effect, ...], condition: str = "") -> str:
    """Of the clearest of one pair's `rows`. A randomised effect holds on no `condition`."""
    lead = effects.clearest(rows)
    said = sizes.statement(result, lead, interval="95% interval ")
    if not lead.has_figure:
        return f"{said}."
    if lead.ratio_of and not lead.is_ratio:
        said += f", {effects.ratio_text(lead)}"
    said += f", in {count(lead.rows, 'row')}"
    contrasts = sum(row.has_figure for row in rows)
    if contrasts > 1:
        said += f" (the clearest of {contrasts} contrasts)"
    is_randomised = result.randomized[result.pag.nodes.index(lead.cause)]
    return f"{said}, {'by randomisation' if is_randomised else condition}."


def further_lines(result: Findings, question: Estimates) -> list[str]:
    """What stands right under the answer: each further contrast, or each reading of a doubt."""
    objection, curve = question.objection, question.details.curve
    if objection is None:
        rows = [row for row in question.reported.effects if row != question.lead]
        return [f"{sizes.statement(result, row)}." for row in rows]
    said = [effects.reading_text(each) + "." * (not each.flags) for each in objection.readings]
    said.append(objection.advice)
    if curve:
        doses = "; ".join(f"at {row.cause_level}, {change_text(row)}" for row in curve)
        said.append(f"Against {question.exposure} = {curve[0].reference_level}: {doses}.")
    return list(filter(None, said))


def average_text(result: Findings, question: Estimates) -> str:
    """Whose effect it is, and where it differs."""
    details, said = question.details, []
    overlap, exposed, survival = details.overlap, details.in_the_exposed, details.survival
    if overlap is not None:
        rows = "all rows"
        if overlap.left_out:
            rows = (
                f"the {percent(overlap.rows / overlap.of)} of rows where the groups overlap, which "
                f"leaves out mostly those with {overlap.left_out}"
            )
        said.append(f"That is the average over {rows}.")
    if exposed is not None and exposed.has_figure:
        group = f"{exposed.cause} = {exposed.cause_level}"
        said.append(f"In those with {group} it is {change_text(exposed)}.")
    if question.objection is not None:
        return " ".join(said)
    if details.differs_by:
        said.append(f"The effect differs clearly by {joined(details.differs_by, 3)}.")
    p = math.nan if survival is None else survival.proportional
    if p < _NOT_PROPORTIONAL:
        said.append(f"It changes somewhat over time (p = {p:.2g}), and is the average.")
    elif not math.isnan(p):
        said.append(f"A test finds the hazards proportional (p = {p:.2g}).")
    return " ".join(said)


def other_lags_text(result: Findings, question: Estimates) -> str:
    """A link within one step is said only if it is clear, and not as an effect."""
    said = []
    for row in question.other_lags:
        x = result.pag.nodes.index(row.cause)
        per_unit = " per unit" if row.cause_level is None else ""
        if result.lags[x]:
            said.append(
                f"{capital(steps(result.lags[x]))} later, the change is {change_text(row)}."
            )
        elif row.sign:
            said.append(
                f"In the same step, {row.effect} goes with {result.columns[x]} by "
                f"{change_text(row)}{per_unit}. If it acts at once, give it the earlier --tier."
            )
    return " ".join(said)


def adjustment_text(result: Findings, question: Estimates, most: int = 100) -> str:
    """What the answer is adjusted for, and why. It names the `most` first columns of a list."""
    lead, way, details = question.lead, question.reported.adjustment, question.details
    if details.curve:
        lead = details.curve[0]
    exposure = "it" if result.lags.any() else question.exposure
    if not lead.has_figure:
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
    adjusted = f"Adjusted for {_adjusted_names(result, lead, most)}"
    said = f"{adjusted if lead.adjusted_for else 'Not adjusted'}, {why}"
    terms = [f"curves in {joined(details.curved, most)}"] if details.curved else []
    terms += [count(len(details.products), "product")] if details.products else []
    said += f"; with {', and '.join(terms)}." if terms else "."
    later = [name for name in question.later if name not in (*lead.adjusted_for, question.outcome)]
    if later and not result.lags.any():
        verb = "follows it, and is" if len(later) == 1 else "follow it, and are"
        said += f" {joined(later, most)} {verb} left out."
    return said


def mends_text(question: Estimates) -> str:
    as_levels = f"The values of {question.exposure} may be codes, so they are taken as levels."
    return " ".join([as_levels] * question.details.as_levels + list(question.mends))


def confounder_text(result: Findings, question: Estimates) -> str:
    """How strong a hidden confounder would have to be, and could be if like a measured one."""
    said = sizes.robustness_text(question.lead)
    if not said or question.strongest is None:
        return said
    most, (exposure, _) = (
        effects.bound(question.strongest),
        result.column_and_lag(question.exposure),
    )
    return (
        f"{said} One as strong as {sizes.variable_text(result, most.column)} could explain up to "
        f"{percent(most.of_exposure)} of {exposure} and {percent(most.of_outcome)} of "
        f"{question.outcome}."
    )


def ways_text(result: Findings, question: Estimates) -> str:
    """The other ways of adjusting, and the column that sets each apart."""
    lead, others, reasons = question.lead, [], []
    for way in question.ways[1:]:
        row = question.lead_of(way)
        if not row.has_figure:
            if way.adjustment == USERS_DAG:
                reasons.append(f"{capital(row.note)}.")
        elif row.adjusted_for != lead.adjusted_for or way.adjustment == USERS_DAG:
            why = ""
            if way.differs_by is not None:
                why = f" ({sizes.variable_text(result, way.differs_by)} makes the difference)"
            is_adjusted = way.adjustment != NO_ADJUSTMENT
            how = f"adjusted for {WAYS[way.adjustment]}" if is_adjusted else "unadjusted"
            others.append(f"{_change(lead, row.value)} {how}{why}")
    said = [f"The {_noun(lead)} is {joined(others)}."] if others and lead.has_figure else []
    return " ".join(said + reasons)


def left_out_text(result: Findings, question: Estimates) -> str:
    """The paper's idea, for the figure: how far it moves when columns are left out."""
    lead, marginals = question.lead, question.over_marginals
    if not question.left_out:
        return ""
    reported = _change(lead, lead.value)
    movers = [
        f"{_change(lead, each.size)} without {sizes.variable_text(result, each.column)}"
        for each in question.left_out[:MOST_MOVERS]
        if _change(lead, each.size) != reported
    ]
    if not movers:
        return f"The {_noun(lead)} stays at {reported} whichever column is left out."
    said = f"The {_noun(lead)} would be {joined(movers)}"
    low, high = (effects.figure(lead, end(marginals or [1]), "+") for end in (min, max))
    if low == high or len(question.left_out) <= MOST_MOVERS:
        return f"{said}."
    return f"{said}; over {count(len(marginals), 'way')} of leaving columns out, {low} to {high}."


def reverse_text(result: Findings, question: Estimates) -> str:
    """Empty, unless the data point from the outcome to the exposure."""
    x, y = result.pair(question.exposure, question.outcome)
    if question.objection is not None or not result.probability[y, x] >= LIKELY:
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


def _noun(lead: Effect) -> str:
    return "ratio" if lead.is_ratio else "change"


def _change(lead: Effect, value: float) -> str:
    return effects.with_unit(lead, effects.figure(lead, value, "+"))
