"""The finding, and the probability of a claim, in words.

Without probabilities, the finding is which claims the ranking calls stable.
"""

import math

import numpy as np

from ...ancestry import ANCESTRAL
from ...claims import OPEN, POSSIBLE, likely_in_truth
from ...patterns import weakest_link
from ...results import Findings
from ...scores import STABLE
from .. import listed
from ..listed import Pair, firm_claims, has_learned_pairs, is_backed, open_links, verdict
from . import sizes
from .vocabulary import RESAMPLES, chance, count, joined, number, percent

PROBABILITY_MEANING = (
    "A probability is how often such claims were true in simulated tables. Feedback, or more "
    "hidden causes than were simulated, would make it too high."
)
SCORE_CAUTION = (
    "A score is stability, not probability: if the data break the method's assumptions, a wrong "
    "claim can be stable."
)
_CURVED = " (not by a straight line)"


def statement(result: Findings, i: int, j: int, *, sized: bool = False) -> str:
    """A listed claim, such as "rain raises river one step later". A sign comes with its levels."""
    row, sure = result.clearest_effect(i, j), listed.is_firm(result, i, j)
    if row is not None and row.has_figure:
        return sizes.statement(result, row, sure=sure, sized=sized) + through_text(result, i, j)
    said = f"{result.columns[i]} {'causes' if sure else 'may cause'} {result.columns[j]}"
    said += sizes.later_text(result, i) + through_text(result, i, j)
    return f"{said} (no size)" if sized and row is not None else said


def through_text(result: Findings, i: int, j: int) -> str:
    nodes = result.pag.nodes
    between = [sizes.variable_text(result, nodes[k]) for k in listed.through(result, i, j)]
    return f", in most graphs through {joined(between, 2)}" if between else ""


def belief(result: Findings, i: int, j: int) -> str:
    """The probability, or else the score."""
    probability = result.probability[i, j]
    return number(result.score[i, j]) if np.isnan(probability) else chance(probability)


def truth_mark(result: Findings, i: int, j: int) -> str:
    if result.accuracy is None or not result.accuracy.covered[i, j]:
        return ""
    return "true" if result.accuracy.truth[i, j] else "false"


def star_text(result: Findings, pairs: list[Pair]) -> str:
    """What the stars beside these learned claims mean, or their absence."""
    backed = [is_backed(result, *pair) for pair in pairs if not result.main.settled[pair]]
    if not (backed and result.has_model):
        return ""
    if not any(backed):
        return f"{'All assume' if len(backed) > 1 else 'It assumes'} no hidden confounder."
    others = "" if all(backed) else "; the others assume none"
    return f"* FCI backs it even with hidden confounders{others}."


def pair_text(result: Findings, i: int, j: int) -> str:
    """Names a claim, and asserts nothing."""
    return f"{result.columns[i]} on {result.columns[j]}{sizes.later_text(result, i)}"


def firm_kind(result: Findings, pairs: list[Pair]) -> str:
    """What these firm claims are called, or would be. Without a model, a trial's can be likely."""
    if pairs:
        return " or ".join(sorted({verdict(result, *pair).split()[0] for pair in pairs}))
    if not _goes_by_stability(result):
        return "likely"
    return "likely or stable" if result.randomized.any() else "stable"


def _goes_by_stability(result: Findings) -> bool:
    """Whether there are learned claims, and no model to give them a probability."""
    return not result.has_model and has_learned_pairs(result)


def caution(result: Findings) -> str:
    """What the figures beside the claims mean, and do not."""
    if result.has_model and result.randomized.any():
        return f"{PROBABILITY_MEANING} A randomised column's comes from the trial's test alone."
    if result.has_model:
        return PROBABILITY_MEANING
    if result.randomized.any() and not has_learned_pairs(result):
        return trial_probability_text(result)
    but = " but for a randomised column's effects" if result.randomized.any() else ""
    return f"There is no probability{but}, since {result.answered.withheld}. {SCORE_CAUTION}"


def headline(result: Findings) -> str:
    """How many claims are firm, without a full stop."""
    if result.fails_the_truth:
        return "The analysis fails against the truth, so doubt every claim"
    claims, outcome = firm_claims(result), result.main.settings.outcome
    if outcome is not None:
        claims = [pair for pair in claims if listed.is_on_outcome(result, pair)]
    kind = firm_kind(result, claims)
    text = count(len(claims), f"{kind} cause") if claims else f"No {kind} cause"
    if outcome is not None:
        text += f" of {outcome}"
    if (result.main.settled == ANCESTRAL).any():
        text += " beyond what you already know"
    return text


def qualifications(result: Findings) -> list[str]:
    """What must be said in the same breath as the finding."""
    run = result.main
    doubted = [note.columns[0] for note in result.notes if note.kind == "doubtful randomisation"]
    said = [f"That holds only if {joined(doubted)} was randomised."] if doubted else []
    can_be_likely = result.randomized.any() or not _goes_by_stability(result)
    if can_be_likely and not firm_claims(result):
        said.append("That rules none out, as a table often cannot tell.")
    firm = listed.with_verdict(result, "likely cause", "stable cause")
    unclear = sum(listed.is_unclear(result, *pair) for pair in firm)
    if unclear:
        said.append(f"That leaves out {count(unclear, 'claim')} whose effect may be zero.")
    if not _goes_by_stability(result):
        return said
    stable = run.stable == ANCESTRAL
    both = int((stable & stable.T).sum()) // 2
    if both:
        said.append(f"In {count(both, 'pair')}, both directions are stable, so trust neither.")
    low, high = run.interval
    is_close = (run.score >= STABLE) & ~stable & (high - low > 0.4)
    close = int(is_close[~result.randomized].sum())
    if not run.ranked.fits:
        said.append(f"None of the {RESAMPLES[run.settings.ranked_by]} gave a graph.")
    elif close:
        said.append(
            f"The fits are too few to judge {count(close, 'claim')} with a high score; more "
            "--resamples would tell."
        )
    return said


def truth_text(result: Findings) -> str:
    """The likely causes against a true DAG; empty without both."""
    if result.accuracy is None:
        return ""
    true, likely = likely_in_truth(result.accuracy, result.probability)
    is_open = result.accuracy.covered & (result.main.settled == 0) & result.is_claim
    causes = count(int(result.accuracy.truth[is_open].sum()), "cause")
    if not likely:
        return ""
    return f"By the true DAG, which has {causes}, {true} of {likely} likely claims are right."


def expected_wrong(result: Findings, pairs: list[Pair]) -> str:
    """How many of `pairs` can be expected to be false; empty for one, or without probabilities."""
    wrong = sum(1 - result.probability[pair] for pair in pairs)
    if len(pairs) < 2 or np.isnan(wrong):
        return ""
    amount = "under 0.1" if wrong < 0.05 else f"about {wrong:.1f}"
    return f"Expect {amount} of these {len(pairs):,} to be wrong."


def open_links_text(result: Findings, most: int = listed.MOST_LINKS) -> str:
    """Without those of `outcome_text`."""
    links = [pair for pair in open_links(result) if not listed.is_on_outcome(result, pair)]
    said = []
    for i, j in links[:most]:
        first, second = (i, j) if result.lags[i] else sorted((i, j))
        link = f"{result.columns[first]} and {result.columns[second]}"
        said.append(link + sizes.later_text(result, i) + _CURVED * result.missed_links.item(i, j))
    if len(links) > most:
        said.append(f"and {len(links) - most:,} more")
    return f"Linked, but the table cannot tell if by a cause: {'; '.join(said)}." if said else ""


def outcome_text(result: Findings, most: int = 20) -> str:
    """The columns that are linked to the outcome, of which it is open whether they cause it."""
    links = [pair for pair in open_links(result) if listed.is_on_outcome(result, pair)]
    named = [
        sizes.variable_text(result, result.pag.nodes[i]) + _CURVED * result.missed_links.item(i, j)
        for i, j in sorted(links, key=lambda pair: -np.nan_to_num(result.probability[pair]))
    ]
    lead = f"Linked to {result.main.settings.outcome}, but the table cannot tell if as a cause"
    return f"{lead}: {joined(named, most)}." if named else ""


def tiers_text(result: Findings) -> str:
    """Empty unless some link has no known order. No order settles a questionnaire's items."""
    if any(note.kind == "hidden factors" for note in result.notes):
        return ""
    if all(listed.has_an_order(result, *pair) for pair in open_links(result)):
        return ""
    return "Saying with --tier which columns come first would settle more."


def power_text(result: Findings) -> str:
    """Why no sign of a cause is no finding."""
    options = result.main.settings.options or result.main.settings.details
    weakest = weakest_link(result.rows, options.get("alpha", 0.05))
    gaps = ", and a stronger one where cells are missing" * bool(result.main.settings.missing_cells)
    return (
        f"No sign of a cause does not rule one out: {result.rows:,} rows can hide a link weaker "
        f"than a correlation of {number(weakest, 2 if weakest >= 0.02 else 3)}{gaps}."
    )


def verdict_text(result: Findings, i: int, j: int) -> str:
    text = verdict(result, i, j).capitalize()
    return "Open, as the table cannot tell" if text == "Open" else text


def evidence(result: Findings, i: int, j: int) -> list[str]:
    """Where a pair's verdict comes from, and what it rests on."""
    said, probability = [], result.probability.item(i, j)
    if result.randomized[i] and not math.isnan(probability):
        said.append(f"{result.pag.nodes[i]} is randomised. {trial_probability_text(result)}")
    elif result.has_model and result.is_claim[i, j]:
        said.append(_learners_text(result, i, j))
        if is_backed(result, i, j):
            said.append("So FCI backs the claim, even if some common causes are hidden.")
        elif result.assumes_no_confounder[i, j]:
            said.append("So the claim rests on there being no hidden confounder of the two.")
        elif probability >= OPEN:
            said.append("But FCI's full graph does not, so a hidden confounder may explain it.")
        if verdict(result, i, j) == "open" and probability < POSSIBLE:
            said.append("Such a probability is no evidence against an effect.")
            if result.question is None:
                said[-1] += " To estimate one, use --exposure and --outcome, with --tier."
    if verdict(result, i, j) == "no sign of a cause" and not result.linked[i, j]:
        said.append(power_text(result))
    return said


def trial_probability_text(result: Findings) -> str:
    """Where the probabilities of a randomised column come from."""
    outcome, unnamed = result.main.settings.outcome, listed.effects_allowed_for(result)
    said = (
        "The probability comes from the trial's test and from no graph, with even odds beforehand"
    )
    if not unnamed:
        return f"{said}."
    but = "" if outcome is None else f" on other columns than {outcome}"
    return f"{said}, or lower ones to allow for the {unnamed} effects that were tested{but}."


def _learners_text(result: Findings, i: int, j: int) -> str:
    tallies = result.main.tallies
    shares = [
        f"{percent(tallies[kind].frequency.item(i, j))} of its {RESAMPLES[kind]}"
        for kind in ("bootstrap", "joint")
        if tallies[kind].held.item(i, j)
    ]
    if result.relations.matrix.item(i, j) == ANCESTRAL:
        shares.insert(0, "its full graph")
    by_score = percent(result.runs[1].ancestor_share.item(i, j))
    return (
        f"FCI, which allows for hidden confounders, calls it a cause in {joined(shares)}. The "
        f"score search (boss), which does not, in {by_score}."
    )
