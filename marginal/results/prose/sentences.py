"""One set of words for the summary, the explanations, the report and the plots.

A *graph* calls one variable *a cause* of another (an ancestor), *not a cause*, or leaves the pair
*undecided*. The *full graph* is the PAG of the whole table. The *resamples* give each pair a
*score*, and a pair that they do not agree on is *unclear*.
"""

from collections.abc import Sequence

import numpy as np

from pcalg_bridge.errors import listing

from ...ancestry import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL
from ...scores import BASELINE, STABLE, Findings

SAYS = {ANCESTRAL: "a cause", AMBIGUOUS: "undecided", NON_ANCESTRAL: "not a cause"}
RESAMPLES = {"joint": "joint samples", "bootstrap": "bootstrap samples", "marginal": "marginals"}
RESAMPLE_MEANINGS = {
    "joint": "rows redrawn and some variables left out",
    "bootstrap": "rows redrawn",
    "marginal": "some variables left out",
}
# From the firmest cause to the firmest absence of one.
READINGS = (
    "known to be a cause",
    "stable cause",
    "leans to a cause",
    "unclear",
    "leans to no cause",
    "stably no cause",
    "known not to be a cause",
    "not assessed",
)
MEASURES = {
    "auc": "AUC",
    "average_precision": "average precision",
    "top_10_precision": "right in the top 10",
    "direction": "right direction",
}
AGREEMENT = ("agrees", "says the opposite", "is undecided")  # The full graph, with a marginal.
CAUTION = (
    "A score is stability, not probability: if the data break the method's assumptions, a wrong "
    "claim can be stable. A cause may act through other variables."
)
ORDER_MARK = "changes with the order of the columns"
AUC_MEANING = "AUC is how often a true cause outranks a pair that is none; chance gives 0.5."
FIRM_EDGE = 0.8  # The share of resamples from which an edge counts as nearly always there.
_LEANING = 0.2
_MOST_NAMED = 4


def reading(result: Findings, i: int, j: int) -> str:
    """What the resamples say of i as a cause of j: one of `READINGS`."""
    score, (low, high) = result.score[i, j], result.interval
    if score != score and not result.settled[i, j]:
        return READINGS[-1]
    leans = abs(score) >= _LEANING and (low[i, j] > 0 or high[i, j] < 0)
    lean = 0 if not leans else 1 if score > 0 else -1
    firmness = 3 * result.settled[i, j] or 2 * result.stable[i, j] or lean
    return READINGS[3 - int(firmness)]


def interval(result: Findings, i: int, j: int) -> str:
    return " to ".join(number(limit[i, j]) for limit in result.interval)


def stable_claims(result: Findings) -> list[tuple[int, int]]:
    return _in_ranked_order(result, result.stable == ANCESTRAL)


def leading_claims(result: Findings) -> list[tuple[int, int]]:
    """The pairs whose score shows as above 0, without those that knowledge settles."""
    return _in_ranked_order(result, (result.score > 0.005) & (result.settled == 0))


def edges_by_stability(result: Findings) -> list[tuple[str, tuple[int, int], str, str]]:
    """Each edge, its variables, and how often it recurs: with any marks, and with its own."""
    pairs = {edge: result.pair(edge.source, edge.target) for edge in result.pag.edges}
    found, same = result.edge_stability, result.mark_stability
    ordered = sorted(pairs.items(), key=lambda item: (-found[item[1]], -same[item[1]]))
    return [(str(edge), pair, percent(found[pair]), percent(same[pair])) for edge, pair in ordered]


def headline(result: Findings) -> str:
    """How many claims are stable, without a full stop."""
    claims, outcome = stable_claims(result), result.outcome
    beyond = " beyond what you already know" if (result.settled == ANCESTRAL).any() else ""
    if outcome is None:
        amount = count(len(claims), "claim") if claims else "No claim"
        return f"{amount} of a cause {_is(len(claims))} stable{beyond}"
    causes = sum(result.pag.nodes[j] == outcome for _, j in claims)
    amount = count(causes, "cause") if causes else "No cause"
    return f"{amount} of {outcome} {_is(causes)} stable{beyond}"


def finding(result: Findings) -> str:
    """Which claims are stable, or that none is."""
    nodes, outcome = result.pag.nodes, result.outcome
    claims = [(nodes[i], nodes[j]) for i, j in stable_claims(result)]
    causes = [cause for cause, effect in claims if effect == outcome]
    others = [f"{cause} causes {effect}" for cause, effect in claims if effect != outcome]
    named = others if outcome is None else causes
    text = headline(result) + (f": {listing(named, _MOST_NAMED)}." if named else ".")
    if outcome is not None and others:
        text += f" Stable among the other variables: {listing(others, _MOST_NAMED)}."
    return " ".join([text, *qualifications(result)])


def qualifications(result: Findings) -> list[str]:
    """What must be said in the same breath as the finding."""
    stable, (low, high), said = result.stable == ANCESTRAL, result.interval, []
    if both := int((stable & stable.T).sum()) // 2:
        said.append(f"In {count(both, 'pair')}, both directions are stable, so trust neither.")
    if not result.tallies[result.ranked_by].fits:
        said.append(f"None of the {RESAMPLES[result.ranked_by]} gave a graph.")
    elif close := int(((result.score >= STABLE) & ~stable & (high - low > 0.4)).sum()):
        said.append(
            f"The fits are too few to judge {count(close, 'claim')} with a high score; more "
            "--resamples would tell."
        )
    return said


def what_else_holds(result: Findings) -> str:
    """Links, and the absence of causes, are often stable where no direction is."""
    shares, kind = result.edge_stability[np.triu(result.pag.amat) != 0], result.edges_judged_by
    said = []
    if len(shares) and result.tallies[kind].fits:
        said.append(
            f"whatever their direction, {(shares >= FIRM_EDGE).sum()} of the full graph's "
            f"{count(len(shares), 'edge')} recur in {FIRM_EDGE:.0%} or more of the "
            f"{RESAMPLES[kind]}"
        )
    if excluded := int((result.stable == NON_ANCESTRAL).sum()):
        is_open = int((result.settled == 0).sum()) - len(result.settled)
        said.append(f"{excluded:,} of {count(is_open, 'ordered pair')} are stably no cause")
    text = ", and ".join(said)
    return text and f"{text[0].upper()}{text[1:]}."


def score_meaning(result: Findings) -> str:
    kind = result.ranked_by
    return (
        f"A score is the share of {RESAMPLES[kind]} ({RESAMPLE_MEANINGS[kind]}) that say a cause, "
        f"minus the share that say not a cause. Its 95% interval is for the noise of resampling "
        f"alone, and a claim is stable when all of that lies at {STABLE} or above."
    )


def method_name(result: Findings) -> str:
    settings = result.settings
    if (options := settings["options"]) is None:
        return f"learner {settings.get('learner') or settings['engine']}"
    return f"{options['variant']}, {options['test']}, alpha {options['alpha']}"


def what_ran(result: Findings) -> str:
    method = method_name(result)
    if result.settings["options"] is not None:
        method += f", {result.settings['engine']} engine"
        method += f", pcalg {result.versions['pcalg']}" if "pcalg" in result.versions else ""
    return (
        f"{f'{result.source}: ' if result.source else ''}{result.rows:,} rows and "
        f"{len(result.pag.nodes)} variables ({method}), fitted again on {resamples_text(result)}."
    )


def resamples_text(result: Findings) -> str:
    """Such as "1,000 joint samples, 100 bootstrap samples and 66 marginals (all distinct)"."""
    parts = []
    for kind, name in RESAMPLES.items():
        if fits := [fit for fit in result.fits if fit.kind == kind]:
            parts.append(count(len(fits), name.removesuffix("s")))
            if kind == "marginal" and len(fits) > 1:
                distinct = len({fit.variables for fit in fits})
                parts[-1] += f" ({'all' if distinct == len(fits) else distinct} distinct)"
    return joined(parts) or "no resamples"


def graph_notes(result: Findings) -> list[str]:
    """How far the full graph itself can be trusted."""
    said, claimed = [], (result.relations.matrix == ANCESTRAL) & (result.settled == 0)
    if known := int((result.settled != 0).sum()):
        said.append(
            f"Your knowledge settles {known:,} of the ordered pairs. They count neither as "
            "consistent nor as stable."
        )
    if orders := len(result.other_orders):
        changed = result.order_changes > 0
        said.append(
            f"In {count(orders, 'other order')} of the columns, the verdict changes for "
            f"{count(int(changed.sum()), 'ordered pair')}, including {(changed & claimed).sum()} "
            f"of the full graph's {count(int(claimed.sum()), 'claim')} of a cause."
            if changed.any()
            else f"No verdict changes in {count(orders, 'other order')} of the columns."
        )
    invalid, checked = result.invalid_resamples
    if checked:
        verdict = "passes" if result.valid else "fails"
        said.append(
            f"The full graph {verdict} the check of validity. Of {count(checked, 'resample')}, "
            f"{invalid:,} ({percent(invalid / checked)}) gave a graph that fails it."
        )
    return said


def time_order_text(result: Findings) -> str:
    """How often the data alone point against knowledge, among the claims that it can check."""
    check, knowledge = result.time_order, result.knowledge
    if check is None or knowledge is None:
        return ""
    what = "knowledge" if knowledge.forbidden or knowledge.required else "time order"
    (wrong, claims), (wrong_in_all, claims_in_all) = check
    if not claims and not claims_in_all:
        return f"Without your {what}, the data alone make no claim that it could check."
    shares = [f"{wrong} of {count(claims, 'claim')} of the full graph"] * bool(claims)
    if claims_in_all:
        shares.append(
            f"{percent(wrong_in_all / claims_in_all)} of {count(claims_in_all, 'claim')} of the "
            f"{RESAMPLES[result.ranked_by]}"
        )
    text = f"Run without your {what}, the data point against it in {', and in '.join(shares)}"
    text += ". Guessing would give 50%."
    if claims_in_all and wrong_in_all >= 0.4 * claims_in_all:
        text += " So doubt the direction of any claim that your knowledge does not fix."
    return text


def accuracy_text(result: Findings) -> str:
    """The ranking against chance and correlation; empty without a truth that can tell."""
    if (lead := result.lead) is None:
        return ""
    chance = "better than chance" if lead.beats_chance else "not clearly better than chance"
    chance = "no better than chance" if lead.auc <= 0.5 else chance
    ahead = lead.auc > lead.baseline + 0.01
    link = "and" if ahead == (chance == "better than chance") else "but"
    scope = f" on the {lead.pairs:,} pairs that knowledge leaves open" * bool(result.settled.any())
    return (
        f"Against the truth, the ranking is {chance}, {link} {'' if ahead else 'no '}better than "
        f"correlation alone (AUC {lead.auc:.2f} against {lead.baseline:.2f}{scope})."
    )


def verification_text(verification: dict[str, int]) -> str:
    compared, timed_out = verification.get("compared", 0), verification.get("timed_out", 0)
    verdict = f"Compared {count(compared, 'fit')} with pcalg::fci" + (
        ": all equal." if compared else "."
    )
    return verdict + (f" On {timed_out} more, pcalg ran out of time." if timed_out else "")


def confirmation_text(result: Findings) -> str:
    """What pcalg itself ran or confirmed; empty if nothing."""
    verification, said = result.verification, []
    if result.settings["engine"] == "pcalg":
        said.append("pcalg::fci made every fit.")
    if result.confirmed is not None:
        said.append(
            "pcalg's own orientation rules confirmed the marks of the full graph."
            if result.confirmed
            else "pcalg ran out of time before it could confirm the marks of the full graph."
        )
    if verification.get("compared") or verification.get("timed_out"):
        said.append(verification_text(verification))
    return " ".join(said)


def ranking_name(name: str) -> str:
    """A column of scores, such as ``marginal_8_signed``, in words."""
    if name == BASELINE:
        return "correlation alone"
    kind, *size, measure = name.split("_")
    resamples = " of ".join([RESAMPLES[kind], *size])
    return f"{'score' if measure == 'signed' else 'frequency'} in {resamples}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """Never 0% or 100% unless it is exactly so; a dash if it is missing."""
    if share != share:
        return "-"
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def number(value: float, digits: int = 2) -> str:
    """Empty if it is missing, and never -0.00."""
    return "" if value != value else f"{round(float(value), digits) + 0.0:.{digits}f}"


def joined(items: Sequence[str], most: int = 10) -> str:
    """Such as "a, b and c"."""
    if len(items) > most:
        return listing(items, most)
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _in_ranked_order(result: Findings, wanted: np.ndarray) -> list[tuple[int, int]]:
    causes, effects = result.ranked_pairs
    kept = wanted[causes, effects]
    return list(zip(causes[kept].tolist(), effects[kept].tolist(), strict=True))


def _is(number: int) -> str:
    return "are" if number > 1 else "is"
