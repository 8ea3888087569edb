"""The statements about a result that the summary, the notebook and the report share."""

from ...ancestry import ANCESTRAL
from ...claims import recurrence_of
from ...results import Findings
from ...scores import ROWS, STABLE, Run
from .. import listed
from . import claims, sizes
from .terminal import verification_text
from .vocabulary import RESAMPLE_MEANINGS, RESAMPLES, count, joined, number, percent

_FEW_CLAIMS = 20
_LIKE_GUESSING = 0.4  # The share of claims that point the wrong way.


def interval(run: Run, i: int, j: int) -> str:
    low, high = run.interval
    return f"{number(low.item(i, j))} to {number(high.item(i, j))}"


def checks_a_cause(result: Findings) -> bool:
    """Whether the full graph claims a cause of its own. With none, agreement comes free."""
    return bool(((result.relations.matrix == ANCESTRAL) & (result.main.settled == 0)).any())


def consistency_text(result: Findings) -> str:
    """The paper's measure: how far graphs of fewer columns agree with the graph of all."""
    table = result.main.consistency
    if table.empty:
        return ""
    if not checks_a_cause(result):
        return "Marginal consistency: the full graph finds no cause, so there is none to check."
    shares = []
    for cells, says in zip(ROWS, ("causes", "non-causes"), strict=True):
        made = int(table[list(cells)].to_numpy().sum())
        if made:
            shares.append(f"{percent(table[cells[0]].sum() / made)} of the {says}")
    if not shares:
        return "Marginal consistency: graphs of fewer columns make no claim to check."
    return (
        f"Marginal consistency: the full graph shares {' and '.join(shares)} that are found with "
        f"columns left out ({count(len(result.main.marginals.numbers), 'way')})."
    )


def recurrence_text(result: Findings, pairs: list[listed.Pair]) -> str:
    """Which of the listed `pairs` the marginals deny; empty where they decide none."""
    recurrence, said = recurrence_of(result.main, pairs), []
    if recurrence.checked:
        said.append(
            f"Listed claims that survive this: {recurrence.surviving:,} of {recurrence.checked:,} "
            "tested."
        )
    if recurrence.culprit is not None:
        first, *others = recurrence.broken_by_culprit
        culprit = sizes.variable_text(result, recurrence.culprit)
        if culprit in result.lagged_columns:
            culprit += " at the latest step"
        more = f" and {len(others):,} more" if others else ""
        broken = claims.pair_text(result, *first)
        said.append(f"Leaving out {culprit} breaks the claim of {broken}{more}.")
    if recurrence.denied_in_full:
        allowance = ", which the probabilities allow for" if result.has_model else ""
        denied = count(recurrence.denied_in_full, "listed claim")
        said.append(f"The full graph itself denies {denied}{allowance}.")
    return " ".join(said)


def score_in_brief(result: Findings) -> str:
    learner = "FCI's" if result.has_model else "the"
    return f"A score is the share of {learner} resamples for the claim, minus the share against."


def score_meaning(result: Findings) -> str:
    kind = result.main.settings.ranked_by
    text = (
        f"A score is the share of {RESAMPLES[kind]} ({RESAMPLE_MEANINGS[kind]}) that say a cause, "
        "minus the share that say not a cause. Its range shows how far another seed could move it"
    )
    if result.has_model:
        return f"{text}."
    return f"{text}, and a claim is stable when all of that lies at {STABLE} or above."


def what_ran(result: Findings) -> str:
    source = f"{result.source}: " if result.source else ""
    method = result.main.learner.title_in_full(result.main.settings, result.versions)
    rows = f"{result.rows:,} rows{' with their earlier times,' if result.lags.any() else ''}"
    return f"{source}{rows} and {len(result.pag.nodes)} variables ({method})."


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


def what_is_known(result: Findings) -> str:
    """With lags there is knowledge even if the user gave none."""
    return "the order in time" if result.lags.any() and not result.unaided else "your knowledge"


def graph_notes(result: Findings) -> list[str]:
    """How far the full graph itself can be trusted."""
    run, said = result.main, []
    known = int((run.settled != 0).sum())
    if known:
        said.append(
            f"{what_is_known(result).capitalize()} settles {known:,} of the ordered pairs. They "
            "count neither as consistent nor as stable."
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


def time_order_text(result: Findings, only_as_a_warning: bool = False) -> str:
    """How often the data alone point against knowledge, among the claims that it can check.

    Knowledge is the only truth that most users have. It is a warning if FCI alone does about as
    badly as guessing would.
    """
    if not result.unaided:
        return ""
    wrong, made, fits = result.backward_claims
    is_judged = made >= max(_FEW_CLAIMS, fits / 4)
    if only_as_a_warning and not (is_judged and wrong >= _LIKE_GUESSING * made):
        return ""
    if not is_judged:
        return "Without your knowledge, the resamples make too few claims for it to judge them."
    return (
        f"Without your knowledge, {percent(wrong / made)} of the directions that it settles came "
        f"out backward.{' Doubt the rest.' if only_as_a_warning else ''}"
    )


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
    ranking = "FCI's ranking" if result.has_model else "the ranking"
    ahead = lead.auc > lead.baseline + 0.01
    link = "and" if ahead == (lead.auc > 0.5 and lead.beats_chance) else "but"
    scope = ""
    if result.main.settled.any():
        scope = f" on the {lead.pairs:,} pairs that knowledge leaves open"
    return (
        f"Against the truth, {ranking} is {chance}, {link} {'' if ahead else 'no '}better than "
        f"correlation alone (AUC {lead.auc:.2f} against {lead.baseline:.2f}{scope})."
    )


def confirmation_text(result: Findings) -> str:
    """What pcalg itself ran or confirmed; empty if nothing."""
    verification, said = result.verification, []
    if result.main.settings.engine == "pcalg":
        said.append("pcalg::fci made every fit.")
    if result.confirmed:
        said.append("pcalg confirmed the full graph's marks.")
    elif result.confirmed is not None:
        said.append("pcalg ran out of time before it could confirm the marks of the full graph.")
    if verification.get("compared") or verification.get("timed_out"):
        said.append(verification_text(verification))
    return " ".join(said)
