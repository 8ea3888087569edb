"""The finding, and the probability of a claim, in words.

Without probabilities, the finding is which claims the ranking calls stable.
"""

import numpy as np

from pcalg_bridge.errors import listing

from ...ancestry import ANCESTRAL
from ...claims import LIKELY, OPEN, POSSIBLE, VERDICTS, weakest_link
from ...scores import STABLE
from ..findings import Findings
from .vocabulary import RESAMPLES, count, joined, number, percent

PROBABILITY_MEANING = (
    "A probability is how often such claims were true in simulated tables. Feedback, rows that "
    "depend on each other, or more hidden causes than were simulated would make it too high."
)
SCORE_CAUTION = (
    "A score is stability, not probability: if the data break the method's assumptions, a wrong "
    "claim can be stable."
)
_MOST_NAMED = 4
_LINKED = 0.5  # The share of resamples from which a pair counts as linked.
_BACKED = 0.5  # The share of FCI's resamples from which it backs a claim.
Pair = tuple[int, int]


def verdict(result: Findings, i: int, j: int) -> str:
    return VERDICTS[result.verdicts[i, j]]


def verb(result: Findings, i: int, j: int) -> str:
    """What stands between the two names. It asserts no more than the verdict does."""
    action = {1: "raise", -1: "lower"}.get(result.signs[i, j], "cause")
    if verdict(result, i, j) in ("known cause", "likely cause", "stable cause"):
        return f"{action}s"
    if verdict(result, i, j) in ("possible cause", "leans to a cause"):
        return f"may {action}"
    return "on"


def with_verdict(result: Findings, *verdicts: str) -> list[Pair]:
    """The pairs that have one of these verdicts, in the order of ``claims``."""
    causes, effects = result.claim_pairs
    kept = np.isin(result.verdicts[causes, effects], [VERDICTS.index(each) for each in verdicts])
    return list(zip(causes[kept].tolist(), effects[kept].tolist(), strict=True))


def firm_claims(result: Findings) -> list[Pair]:
    """Those that the headline counts."""
    return with_verdict(result, "likely cause", "stable cause")


def firm_name(result: Findings) -> str:
    """What a key calls the firm claims. Without a model, a trial's can still be likely."""
    verdicts = {verdict(result, *pair) for pair in firm_claims(result)}
    return " or ".join(sorted(verdicts)) or ("likely cause" if result.has_model else "stable cause")


def listed_claims(result: Findings) -> list[Pair]:
    """The firm claims, and those that are more likely true than not."""
    return with_verdict(
        result, "likely cause", "stable cause", "possible cause", "leans to a cause"
    )


def trial_pairs(result: Findings) -> list[Pair]:
    """Each randomised column with each column that it could cause, whatever the verdict."""
    causes, effects = result.claim_pairs
    kept = result.randomized[causes] & (result.main.settled[causes, effects] >= 0)
    return list(zip(causes[kept].tolist(), effects[kept].tolist(), strict=True))


def caution(result: Findings) -> str:
    """What the figures beside the claims mean, and do not."""
    if result.has_model and result.randomized.any():
        return f"{PROBABILITY_MEANING} A randomised column's comes from the trial's test alone."
    if result.has_model:
        return PROBABILITY_MEANING
    but = " but for a randomised column's effects" if result.randomized.any() else ""
    return f"There is no probability{but}, since {result.withheld}. {SCORE_CAUTION}"


def headline(result: Findings) -> str:
    """How many claims are firm, without a full stop."""
    if fails_the_truth(result):
        return "The analysis fails against the truth, so doubt every claim"
    claims, outcome = firm_claims(result), result.main.settings.outcome
    if outcome is not None:
        claims = [(i, j) for i, j in claims if result.pag.nodes[j] == outcome]
    kinds = sorted({verdict(result, *pair).split()[0] for pair in claims})
    kind = " or ".join(kinds) or ("likely" if result.has_model else "stable")
    text = count(len(claims), f"{kind} cause") if claims else f"No {kind} cause"
    if outcome is not None:
        text += f" of {outcome}"
    if (result.main.settled == ANCESTRAL).any():
        text += " beyond what you already know"
    return text


def finding(result: Findings) -> str:
    """Which claims are firm, or that none is."""
    if fails_the_truth(result):
        return f"{headline(result)}."
    nodes, outcome = result.pag.nodes, result.main.settings.outcome
    on_outcome, others = [], []
    for i, j in firm_claims(result):
        if nodes[j] == outcome:
            on_outcome.append(nodes[i])
        else:
            others.append(f"{nodes[i]} {verb(result, i, j)} {nodes[j]}")
    named = others if outcome is None else on_outcome
    text = headline(result) + (f": {listing(named, _MOST_NAMED)}." if named else ".")
    if outcome is not None and others:
        text += f" Among the other columns: {listing(others, _MOST_NAMED)}."
    return " ".join([text, *qualifications(result)])


def qualifications(result: Findings) -> list[str]:
    """What must be said in the same breath as a finding that rests on scores alone."""
    run, said = result.main, []
    if result.has_model:
        return []
    stable = run.stable == ANCESTRAL
    both = int((stable & stable.T).sum()) // 2
    if both:
        said.append(f"In {count(both, 'pair')}, both directions are stable, so trust neither.")
    low, high = run.interval
    close = int(((run.score >= STABLE) & ~stable & (high - low > 0.4)).sum())
    if not run.ranked.fits:
        said.append(f"None of the {RESAMPLES[run.settings.ranked_by]} gave a graph.")
    elif close:
        said.append(
            f"The fits are too few to judge {count(close, 'claim')} with a high score; more "
            "--resamples would tell."
        )
    return said


def fails_the_truth(result: Findings) -> bool:
    """Whether a true DAG refutes most likely claims, or the ranking."""
    if result.accuracy is None:
        return False
    true, likely = _likely_in_truth(result)
    lead = result.accuracy.lead
    return 2 * true < likely or (lead is not None and lead.auc <= 0.5)


def truth_text(result: Findings) -> str:
    """The likely causes against a true DAG; empty without both."""
    true, likely = _likely_in_truth(result)
    if result.accuracy is None or not likely:
        return ""
    is_open = result.accuracy.covered & (result.main.settled == 0)
    causes = count(int(result.accuracy.truth[is_open].sum()), "cause")
    return f"The truth bears out {true} of {likely}, and has {causes}."


def expected_wrong(result: Findings, pairs: list[Pair]) -> str:
    """How many of `pairs` can be expected to be false; empty unless all have a probability."""
    wrong = sum(1 - result.probability[pair] for pair in pairs)
    if not pairs or np.isnan(wrong):
        return ""
    if len(pairs) == 1:
        return f"The chance that it is wrong is {percent(wrong)}."
    amount = "under 0.1" if wrong < 0.05 else f"about {wrong:.1f}"
    return f"Expect {amount} of these {len(pairs):,} to be wrong."


def resting_text(result: Findings, pairs: list[Pair]) -> str:
    """How many of `pairs` only the score search backs; empty if none."""
    rests = rests_on_no_confounder(result)
    resting = sum(bool(rests[pair]) for pair in pairs)
    if not resting:
        return ""
    if resting == len(pairs):
        subject = "It rests" if resting == 1 else "All rest"
    else:
        subject = "One rests" if resting == 1 else f"{resting} rest"
    return f"{subject} on there being no hidden confounder, which FCI cannot confirm."


def open_links(result: Findings) -> list[Pair]:
    """The linked pairs that have no listed claim either way, the most often joined first."""
    claimed = np.zeros(result.verdicts.shape, bool)
    for pair in [*listed_claims(result), *with_verdict(result, "known cause")]:
        claimed[pair] = True
    joined_in = np.nan_to_num(result.main.edge_stability)
    linked = (result.pag.amat != 0) & (joined_in >= _LINKED)
    linked |= np.fmax(result.probability, result.probability.T) >= POSSIBLE
    pairs = np.argwhere(np.triu(linked & ~claimed & ~claimed.T)).tolist()
    return sorted(((i, j) for i, j in pairs), key=lambda pair: -joined_in[pair])


def open_links_text(result: Findings, most: int) -> str:
    nodes = result.pag.nodes
    links = [f"{nodes[i]} and {nodes[j]}" for i, j in open_links(result)]
    if not links:
        return ""
    more = f"; and {len(links) - most} more" if len(links) > most else ""
    return f"Linked, by a cause either way or a hidden one: {'; '.join(links[:most])}{more}."


def outcome_text(result: Findings) -> str:
    """Every column that is linked to the outcome, with the probability that it is a cause."""
    nodes, outcome = result.pag.nodes, result.main.settings.outcome
    if outcome is None:
        return ""
    j = nodes.index(outcome)
    linked = (result.pag.amat[:, j] != 0) | (result.main.edge_stability[:, j] >= _LINKED)
    linked |= result.probability[:, j] >= OPEN
    if result.has_model:
        linked |= result.verdicts[:, j] == VERDICTS.index("open")
    causes, effects = result.claim_pairs
    named = []
    for i in causes[(effects == j) & linked[causes]]:
        has_figure = not (np.isnan(result.probability[i, j]) or result.main.settled[i, j])
        figure = percent(result.probability[i, j]) if has_figure else verdict(result, i, j)
        named.append(f"{nodes[i]} ({figure})")
    if not named:
        return f"No column is linked to {outcome}."
    return f"Linked to {outcome}, and how likely as a cause: {joined(named, len(named))}."


def power_text(result: Findings) -> str:
    """Why no sign of a cause is no finding."""
    options = result.main.settings.options or {}
    weakest = weakest_link(result.rows, options.get("alpha", 0.05))
    gaps = (
        ", and a stronger one where cells are missing" if result.main.settings.missing_cells else ""
    )
    return (
        f"No sign of a cause does not rule one out: {result.rows:,} rows can hide a link weaker "
        f"than a correlation of {number(weakest, 2 if weakest >= 0.02 else 3)}{gaps}."
    )


def answer(result: Findings, i: int, j: int) -> str:
    """The verdict, and the probability if there is one."""
    text = verdict(result, i, j).capitalize()
    if result.main.settled[i, j] or np.isnan(result.probability[i, j]):
        return text
    return f"{text}: probability {percent(result.probability[i, j])}"


def evidence(result: Findings, i: int, j: int) -> list[str]:
    """Where a pair's verdict comes from, and what it rests on."""
    said = []
    if result.randomized[i] and not np.isnan(result.probability[i, j]):
        said.append(
            f"{result.pag.nodes[i]} is randomised, so the probability comes from the trial's test, "
            "with even odds beforehand, and from no graph."
        )
    elif result.has_model:
        by_tests = percent(result.main.ranked.frequency[i, j])
        by_score = percent(result.runs["second"].ancestor_share[i, j])
        said.append(
            f"FCI, which allows for hidden confounders, calls it a cause in {by_tests} of its "
            f"resamples. The score search (boss), which does not, in {by_score}."
        )
        if rests_on_no_confounder(result)[i, j]:
            said.append("So the claim rests on there being no hidden confounder of the two.")
    is_linked = result.main.edge_stability[i, j] >= _LINKED
    if verdict(result, i, j) == "no sign of a cause" and not is_linked:
        said.append(power_text(result))
    return said


def rests_on_no_confounder(result: Findings) -> np.ndarray:
    """The claims that may be true, and that FCI, which allows for one, does not back."""
    backed = (result.main.ranked.frequency >= _BACKED) | result.randomized[:, None]
    return (result.probability >= OPEN) & (result.main.settled == 0) & ~backed


def _likely_in_truth(result: Findings) -> tuple[int, int]:
    """How many of the likely causes are true, and of how many the truth can speak."""
    if result.accuracy is None:
        return 0, 0
    likely = (result.probability >= LIKELY) & (result.main.settled == 0) & result.accuracy.covered
    return int(result.accuracy.truth[likely].sum()), int(likely.sum())
