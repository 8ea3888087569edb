"""A paragraph on what ran, with its references, for a paper's methods."""

from ...claims import LIKELY
from ...results import Findings
from ...scores import STABLE
from .. import listed
from .dag import in_methods
from .methods_of_an_effect import REFERENCES, errors_text, methods_of_an_effect
from .rows import methods_on_rows
from .sentences import method_name, resamples_text
from .vocabulary import RESAMPLES, count, joined

_MARGINALS = "Roumpelaki et al., 2016"
_IDA = "Maathuis et al., 2009"
_REFERENCES = REFERENCES | {
    _IDA: "Maathuis, Kalisch and Bühlmann (2009). Estimating high-dimensional intervention effects "
    "from observational data. Annals of Statistics 37(6A), 3133-3164.",
    _MARGINALS: "Roumpelaki, Borboudakis, Triantafillou and Tsamardinos (2016). Marginal causal "
    "consistency in constraint-based causal learning. CEUR Workshop Proceedings 1792.",
}
_RESAMPLE_MEANINGS = {
    "joint": "A joint sample redraws the observations with replacement and keeps {} variables.",
    "marginal": "A marginal keeps all observations and {} variables.",
}


def methods_text(result: Findings) -> str:
    """The paragraph, a blank line, and a line for each work that it cites."""
    parts = [_learner, _rows, _gaps, _knowledge, _resampling, _second_learner, _effects]
    if result.question is not None or listed.trial_pairs(result):
        parts = [methods_of_an_effect, _left_out]
    parts += [_dag, _software]
    text = " ".join(sentence for part in parts for sentence in part(result))
    references = dict(_REFERENCES)
    for run in result.runs:
        references |= run.learner.references
    cited = sorted(entry for citation, entry in references.items() if citation in text)
    return "\n".join([text, "", *cited])


def _learner(result: Findings) -> list[str]:
    first, *others = result.main.learner.methods(result.main.settings)
    return [
        f"We learned a partial ancestral graph from {result.rows:,} observations of "
        f"{len(result.pag.nodes)} variables with {first}",
        *others,
    ]


def _rows(result: Findings) -> list[str]:
    return methods_on_rows(result.main.settings)


def _gaps(result: Findings) -> list[str]:
    settings = result.main.settings
    if not settings.missing_cells:
        return []
    cells = count(settings.missing_cells, "missing value")
    return [f"With {cells}, {result.main.learner.on_gaps(settings)}."]


def _knowledge(result: Findings) -> list[str]:
    knowledge, said = result.knowledge, []
    if knowledge is None or (result.lags.any() and not result.unaided):
        return []
    tiers = [[name for name in tier if name in result.pag.nodes] for tier in knowledge.tiers]
    if result.lags.any():  # Every time has the same order within it.
        present = {name for name, lag in zip(result.pag.nodes, result.lags, strict=True) if not lag}
        tiers = [[name for name in tier if name in present] for tier in tiers]
    tiers = [tier for tier in tiers if tier]
    if len(tiers) > 1:
        listed = "; ".join(joined(tier, 20) for tier in tiers)
        said.append(f"No variable could cause one in an earlier of {len(tiers)} tiers ({listed}).")
    statements = {
        "These causes were ruled out": knowledge.forbidden,
        "These direct causes were required": knowledge.required,
        "These were ruled out as direct causes only": knowledge.forbidden_edges,
    }
    for statement, pairs in statements.items():
        if pairs:
            said.append(f"{statement}: {joined([f'{a} of {b}' for a, b in pairs])}.")
    randomized = [name for name in knowledge.randomized if name in result.pag.nodes]
    if randomized:
        said.append(
            f"As randomised, {joined(randomized)} could have no cause, observed or hidden, and no "
            "link to a variable that was no later."
        )
    if said:
        said.append("Claims that follow from this knowledge alone were not counted.")
    return said


def _resampling(result: Findings) -> list[str]:
    settings = result.main.settings
    rule = "an extension of the rule" if settings.rule == "extended" else "the rule"
    shuffled = "" if settings.keep_order else ", each in a random order of the columns"
    said = [
        f"Ancestral relations were read from the graph by {rule} of marginal causal consistency "
        f"({_MARGINALS}).",
        f"We repeated the search on {resamples_text(result)}{shuffled}, with seed {settings.seed}.",
    ]
    for kind, meaning in _RESAMPLE_MEANINGS.items():
        sizes = sorted({len(fit.variables) for fit in result.main.of_kind(kind)})
        if sizes:
            said.append(meaning.format(" or ".join(map(str, sizes))))
    if not settings.plain_bootstrap and settings.ranked_by != "marginal":
        said.append(
            "Redrawn observations counted as half as many, so that each test kept its level."
        )
    failed = sum(fit.relations is None for fit in result.fits)
    if failed:
        said.append(f"Of these fits, {failed:,} failed and were left out.")
    said.append(
        f"Each ordered pair was scored by the share of {RESAMPLES[settings.ranked_by]} in "
        "which the first variable was a cause (an ancestor) of the second, minus the share in "
        "which it was not. We called a claim stable when the 95% interval of its score, for the "
        f"noise of resampling, lay at {STABLE} or above."
    )
    return said


def _second_learner(result: Findings) -> list[str]:
    second = result.second
    if second is None:
        return []
    search, *details = second.learner.methods(second.settings)
    said = [f"On {count(second.ranked.fits, 'bootstrap sample')}, we also ran {search}", *details]
    if result.answers is not None and result.has_model:
        said.append(
            f"A model fitted on simulated tables ({result.answers.model}) turned both methods' "
            "results into the probability that each claim is true, and we called a claim likely "
            f"from {LIKELY} up."
        )
    return said


def _effects(result: Findings) -> list[str]:
    if not result.effects_by_pair:
        return []
    history = ", and for the history of a lagged cause" if result.lags.any() else ""
    return [
        "Total effects were estimated by least squares, adjusting for the cause's parents in each "
        f"graph of the score search that made it a cause ({_IDA}){history}. Their 95% intervals "
        "pool those estimates.",
        *errors_text(result),
    ]


def _left_out(result: Findings) -> list[str]:
    """The paper's method, beside a question."""
    graph = f"A graph of all variables was learned by {method_name(result)}"
    said = [f"{graph}, and checked on {resamples_text(result)} ({_MARGINALS})."]
    if result.question is not None and result.question.left_out:
        said.append("We repeated the estimate without each covariate, and on each marginal.")
    return said


def _dag(result: Findings) -> list[str]:
    return [] if result.checked_dag is None else [in_methods(result.checked_dag)]


def _software(result: Findings) -> list[str]:
    ours = f"The analysis used pcalg-bridge {result.versions.get('pcalg-bridge', '')}".rstrip()
    return [f"{ours}{result.main.learner.software(result.main.settings, result.versions)}."]
