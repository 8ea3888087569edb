"""A paragraph on what ran, with its references, for a paper's methods."""

from pcalg_bridge.common import TESTS

from ...claims import LIKELY
from ...results import Findings
from ...scores import STABLE
from .. import listed
from .dag import in_methods
from .methods_of_an_effect import REFERENCES, errors_text, is_by_time, methods_of_an_effect
from .sentences import resamples_text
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


def methods_and_references(result: Findings) -> tuple[str, list[str]]:
    """The paragraph, and an entry for each work that it cites."""
    parts = [_learner, _rows, _gaps, _knowledge, _resampling, _second_learner, _effects]
    if listed.answered_pairs(result):
        parts = [methods_of_an_effect, _left_out]
    said, run = [sentence for part in parts for sentence in part(result)], result.main
    if result.checked_dag is not None:
        said.append(in_methods(result.checked_dag))
    ours = f"The analysis used pcalg-bridge {result.versions.get('pcalg-bridge', '')}".rstrip()
    text = " ".join([*said, f"{ours}{run.learner.software(run.settings, result.versions)}."])
    references = dict(_REFERENCES)
    for run in result.runs:
        references |= run.learner.references
    return text, sorted(entry for citation, entry in references.items() if citation in text)


def _learner(result: Findings) -> list[str]:
    first, *others = result.main.learner.methods(result.main.settings)
    return [
        f"We learned a partial ancestral graph from {result.rows:,} observations of "
        f"{len(result.pag.nodes)} variables with {first}",
        *others,
    ]


def _rows(result: Findings) -> list[str]:
    """Clusters, lags and what was taken out; nothing for independent rows."""
    settings, said, allowed_for = result.main.settings, [], []
    if settings.cluster is not None:
        said.append(
            f"The observations came from {settings.clusters:,} clusters ({settings.cluster})."
        )
        allowed_for.append("intraclass correlations")
    if settings.lags:
        time = "Each row" if settings.time is None else f"Each time ({settings.time})"
        within = "" if settings.cluster is None else " in its cluster"
        before = "one" if settings.lags == 1 else settings.lags
        said.append(
            f"{time} was analysed together with the {before} before it{within}, and no variable "
            "could cause one at an earlier time."
        )
        allowed_for.append("autocorrelations")
    if not allowed_for:
        return []
    if settings.taken_out:
        said.append(f"We first removed, by least squares, {joined(settings.taken_out)}.")
    redrawn = "blocks of successive times" if is_by_time(settings) else "whole clusters"
    said.append(
        "Tests and scores used each pair's effective number of observations, given its "
        f"{joined(allowed_for)}, and resamples redrew {redrawn}."
    )
    return said


def _gaps(result: Findings) -> list[str]:
    settings = result.main.settings
    if not settings.missing_cells:
        return []
    test = (settings.options or settings.details).get("test")
    how = "covariances were estimated by the EM algorithm, assuming them missing at random"
    if test == "g-squared":
        how = "each test used the observations that held all of its variables"
    elif test not in (*TESTS, None) or not result.main.learner.takes_a_test:
        how = "that function handled them"
    return [f"With {count(settings.missing_cells, 'missing value')}, {how}."]


def _knowledge(result: Findings) -> list[str]:
    knowledge, said = result.knowledge, []
    if knowledge is None or (result.lags.any() and not result.unaided):
        return []
    # With lags, every time has the same order within it.
    tiers = [[name for name in tier if name in result.columns] for tier in knowledge.tiers]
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
    if result.has_model:
        said.append(
            f"A model fitted on simulated tables ({result.answered.model}) turned both methods' "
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
    run = result.main
    graph = f"A graph of all variables was learned by {run.learner.title(run.settings)}"
    said = [f"{graph}, and checked on {resamples_text(result)} ({_MARGINALS})."]
    if result.question is not None and result.question.left_out:
        said.append("We repeated the estimate without each covariate, and on each marginal.")
    return said
