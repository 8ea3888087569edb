"""The statements about a result that the summary, the notebook and the report share."""

import numpy as np

from pcalg_bridge import Knowledge
from pcalg_bridge.errors import listing

from ...ancestry import ANCESTRAL, NON_ANCESTRAL
from ...scores import STABLE, Run
from ..findings import Findings
from .terminal import verification_text
from .vocabulary import (
    FIRM_EDGE,
    READINGS,
    RESAMPLE_MEANINGS,
    RESAMPLES,
    capitalized,
    count,
    joined,
    number,
    percent,
)

_LEANING = 0.2
_MOST_NAMED = 4


def readings(run: Run) -> np.ndarray:
    """What the resamples say of each pair, as its place in `READINGS`. The first match holds."""
    score, (low, high) = run.score, run.interval
    leans = (np.abs(score) >= _LEANING) & ((low > 0) | (high < 0))
    cases = {
        "known to be a cause": run.settled == ANCESTRAL,
        "known not to be a cause": run.settled == NON_ANCESTRAL,
        "not assessed": np.isnan(score),
        "stable cause": run.stable == ANCESTRAL,
        "stably no cause": run.stable == NON_ANCESTRAL,
        "leans to a cause": leans & (score > 0),
        "leans to no cause": leans,
    }
    places = [READINGS.index(reading) for reading in cases]
    return np.select(list(cases.values()), places, default=READINGS.index("unclear"))


def interval(run: Run, i: int, j: int) -> str:
    low, high = run.interval
    return f"{number(low[i, j])} to {number(high[i, j])}"


def stable_claims(result: Findings) -> list[tuple[int, int]]:
    return _in_ranked_order(result, result.main.stable == ANCESTRAL)


def leading_claims(result: Findings) -> list[tuple[int, int]]:
    """The pairs whose score shows as above 0, without those that knowledge settles."""
    return _in_ranked_order(result, (result.score > 0.005) & (result.main.settled == 0))


def edges_by_stability(result: Findings) -> list[tuple[str, tuple[int, int], str, str]]:
    """Each edge, its variables, and how often it recurs: with any marks, and with its own."""
    pairs = {edge: result.pair(edge.source, edge.target) for edge in result.pag.edges}
    found, same = result.main.edge_stability, result.main.mark_stability
    ordered = sorted(pairs.items(), key=lambda item: (-found[item[1]], -same[item[1]]))
    return [(str(edge), pair, percent(found[pair]), percent(same[pair])) for edge, pair in ordered]


def headline(result: Findings) -> str:
    """How many claims are stable, without a full stop."""
    if fails_the_truth(result):
        return "The ranking fails against the truth, so trust none of its claims"
    claims, outcome = stable_claims(result), result.main.settings.outcome
    beyond = " beyond what you already know" if (result.main.settled == ANCESTRAL).any() else ""
    if outcome is None:
        amount = count(len(claims), "claim") if claims else "No claim"
        return f"{amount} of a cause {_is(len(claims))} stable{beyond}"
    causes = sum(result.pag.nodes[j] == outcome for _, j in claims)
    amount = count(causes, "cause") if causes else "No cause"
    return f"{amount} of {outcome} {_is(causes)} stable{beyond}"


def finding(result: Findings) -> str:
    """Which claims are stable, or that none is."""
    if fails_the_truth(result):
        return f"{headline(result)}."
    nodes, outcome = result.pag.nodes, result.main.settings.outcome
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
    run, said = result.main, []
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


def what_else_holds(result: Findings) -> str:
    """Links, and the absence of causes, are often stable where no direction is."""
    run, said = result.main, []
    shares, kind = run.edge_stability[np.triu(run.pag.amat) != 0], run.edges_judged_by
    if len(shares) and run.tallies[kind].fits:
        said.append(
            f"whatever their direction, {(shares >= FIRM_EDGE).sum()} of the full graph's "
            f"{count(len(shares), 'edge')} recur in {FIRM_EDGE:.0%} or more of the "
            f"{RESAMPLES[kind]}"
        )
    excluded = int((run.stable == NON_ANCESTRAL).sum())
    if excluded:
        is_open = int((run.settled == 0).sum()) - len(run.settled)
        said.append(f"{excluded:,} of {count(is_open, 'ordered pair')} are stably no cause")
    return capitalized(", and ".join(said)) + "." if said else ""


def score_meaning(result: Findings) -> str:
    kind = result.main.settings.ranked_by
    return (
        f"A score is the share of {RESAMPLES[kind]} ({RESAMPLE_MEANINGS[kind]}) that say a cause, "
        f"minus the share that say not a cause. Its 95% interval is for the noise of resampling "
        f"alone, and a claim is stable when all of that lies at {STABLE} or above."
    )


def method_name(result: Findings) -> str:
    return result.main.learner.title(result.main.settings)


def what_ran(result: Findings) -> str:
    source = f"{result.source}: " if result.source else ""
    method = result.main.learner.title_in_full(result.main.settings, result.versions)
    return (
        f"{source}{result.rows:,} rows and {len(result.pag.nodes)} variables ({method}), fitted "
        f"again on {resamples_text(result)}."
    )


def resamples_text(result: Findings) -> str:
    """Such as "1,000 joint samples, 100 bootstrap samples and 66 marginals (all distinct)"."""
    parts = []
    for kind, name in RESAMPLES.items():
        fits = result.main.of_kind(kind)
        if not fits:
            continue
        part = count(len(fits), name.removesuffix("s"))
        if kind == "marginal" and len(fits) > 1:
            distinct = len({fit.variables for fit in fits})
            part += f" ({'all' if distinct == len(fits) else distinct} distinct)"
        parts.append(part)
    return joined(parts) or "no resamples"


def graph_notes(result: Findings) -> list[str]:
    """How far the full graph itself can be trusted."""
    run, said = result.main, []
    known = int((run.settled != 0).sum())
    if known:
        said.append(
            f"Your knowledge settles {known:,} of the ordered pairs. They count neither as "
            "consistent nor as stable."
        )
    orders, changed = count(len(run.other_orders), "other order"), run.order_changes > 0
    if changed.any():
        claimed = (run.relations.matrix == ANCESTRAL) & (run.settled == 0)
        said.append(
            f"In {orders} of the columns, the verdict changes for "
            f"{count(int(changed.sum()), 'ordered pair')}, including {(changed & claimed).sum()} "
            f"of the full graph's {count(int(claimed.sum()), 'claim')} of a cause."
        )
    elif run.other_orders:
        said.append(f"No verdict changes in {orders} of the columns.")
    invalid, checked = run.invalid_resamples
    if checked:
        verdict = "passes" if run.valid else "fails"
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
    what = "time order" if knowledge == Knowledge(knowledge.tiers) else "knowledge"
    full, resamples = check
    shares = []
    if full.claims:
        shares.append(f"{full.wrong} of {count(full.claims, 'claim')} of the full graph")
    if resamples.claims:
        shares.append(
            f"{percent(resamples.wrong / resamples.claims)} of {count(resamples.claims, 'claim')} "
            f"of the {RESAMPLES[result.main.settings.ranked_by]}"
        )
    if not shares:
        return f"Without your {what}, the data alone make no claim that it could check."
    text = f"Run without your {what}, the data point against it in {', and in '.join(shares)}"
    text += ". Guessing would give 50%."
    if resamples.claims and resamples.wrong >= 0.4 * resamples.claims:
        text += " So doubt the direction of any claim that your knowledge does not fix."
    return text


def fails_the_truth(result: Findings) -> bool:
    """Whether a true DAG shows that the ranking does no better than guessing."""
    lead = None if result.accuracy is None else result.accuracy.lead
    return lead is not None and lead.auc <= 0.5


def accuracy_text(result: Findings) -> str:
    """The ranking against chance and correlation; empty without a truth that can tell."""
    lead = None if result.accuracy is None else result.accuracy.lead
    if lead is None:
        return ""
    if round(lead.auc, 2) < 0.5:
        chance = "worse than chance"
    elif lead.auc <= 0.5:
        chance = "no better than chance"
    elif lead.beats_chance:
        chance = "better than chance"
    else:
        chance = "not clearly better than chance"
    ahead = lead.auc > lead.baseline + 0.01
    link = "and" if ahead == (chance == "better than chance") else "but"
    scope = ""
    if result.main.settled.any():
        scope = f" on the {lead.pairs:,} pairs that knowledge leaves open"
    return (
        f"Against the truth, the ranking is {chance}, {link} {'' if ahead else 'no '}better than "
        f"correlation alone (AUC {lead.auc:.2f} against {lead.baseline:.2f}{scope})."
    )


def confirmation_text(result: Findings) -> str:
    """What pcalg itself ran or confirmed; empty if nothing."""
    verification, said = result.verification, []
    if result.main.settings.engine == "pcalg":
        said.append("pcalg::fci made every fit.")
    if result.confirmed:
        said.append("pcalg's own orientation rules confirmed the marks of the full graph.")
    elif result.confirmed is not None:
        said.append("pcalg ran out of time before it could confirm the marks of the full graph.")
    if verification.get("compared") or verification.get("timed_out"):
        said.append(verification_text(verification))
    return " ".join(said)


def _in_ranked_order(result: Findings, wanted: np.ndarray) -> list[tuple[int, int]]:
    causes, effects = result.ranked_pairs
    kept = wanted[causes, effects]
    return list(zip(causes[kept].tolist(), effects[kept].tolist(), strict=True))


def _is(amount: int) -> str:
    return "are" if amount > 1 else "is"
