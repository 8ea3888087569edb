"""The methods of a question or a trial: its design, and then its estimator."""

from pcalg_bridge.independence import LEAST_CLUSTERS_TO_REDRAW

from ...effects import EARLIER, LEARNED, NO_ADJUSTMENT, USERS_DAG, Details, Effect, Estimates
from ...learners import Settings
from ...results import Findings
from .. import listed
from .claims import pair_text
from .vocabulary import count, joined

_ROBUSTNESS = "Cinelli and Hazlett, 2020"
_SMALL_SAMPLES = "Bell and McCaffrey, 2002"
_NEWEY_WEST = "Newey and West, 1987"
_MULTIPLICITY = "Scott and Berger, 2010"
_POISSON = "Zou, 2004"
REFERENCES = {
    _SMALL_SAMPLES: "Bell and McCaffrey (2002). Bias reduction in standard errors for linear "
    "regression with multi-stage samples. Survey Methodology 28(2), 169-181.",
    _NEWEY_WEST: "Newey and West (1987). A simple, positive semi-definite, heteroskedasticity and "
    "autocorrelation consistent covariance matrix. Econometrica 55(3), 703-708.",
    _MULTIPLICITY: "Scott and Berger (2010). Bayes and empirical-Bayes multiplicity adjustment in "
    "the variable-selection problem. Annals of Statistics 38(5), 2587-2619.",
    _ROBUSTNESS: "Cinelli and Hazlett (2020). Making sense of sensitivity: extending omitted "
    "variable bias. Journal of the Royal Statistical Society B 82(1), 39-67.",
    _POISSON: "Zou (2004). A modified Poisson regression approach to prospective studies with "
    "binary data. American Journal of Epidemiology 159(7), 702-706.",
}
_BASES = {
    NO_ADJUSTMENT: "no variable",
    EARLIER: "every variable that could not follow the exposure",
    LEARNED: "the exposure's parents in the learned graphs",
    USERS_DAG: "a set that our DAG implies",
}
_MODELS = {"hazard": "Cox regression", "odds": "conditional logistic regression"}
_MOST_NAMES = 12


def methods_of_an_effect(result: Findings) -> list[str]:
    question, pairs = result.question, listed.trial_pairs(result)
    if question is None:
        causes = list(dict.fromkeys(result.columns[i] for i, _ in pairs))
        rows = [row for pair in pairs for row in result.effects_by_pair[pair]]
        lead, details = max(rows, key=lambda row: row.has_figure), Details()
        aim = f"we estimated the effects of {joined(causes)}"
    else:
        details, pair = question.details, result.pair(question.exposure, question.outcome)
        lead = details.curve[0] if details.curve else question.lead
        aim = f"we estimated the effect of {pair_text(result, *pair)}"
    is_a_trial = bool(result.randomized[result.pag.nodes.index(lead.cause)])
    design = _design(result, is_a_trial)
    if not lead.has_figure:
        why = question.objection.reason if question and question.objection else lead.note
        return [f"{design}, we gave no estimate for {lead.cause} on {lead.effect}, since {why}."]
    adjusted = "without adjustment"
    if lead.adjusted_for:
        basis = "the earlier tiers" if question is None else _BASES[question.reported.adjustment]
        adjusted = f"adjusting for {joined(lead.adjusted_for, _MOST_NAMES)} ({basis})"
    said = [f"{design}, {aim} by {_estimator(lead, details)}, {adjusted}.", *_terms(lead, details)]
    said += errors_text(result, lead)
    if is_a_trial and lead.adjusted_for and result.main.settings.missing_cells:
        said.append("Missing baseline values were replaced by means.")
    if question is None:
        many = f", lowered for the number of outcomes ({_MULTIPLICITY})"
        lowered = many if listed.effects_allowed_for(result) else ""
        return [*said, f"Probabilities came from Bayes factors, with even prior odds{lowered}."]
    return [*said, *_checks(question)]


def errors_text(result: Findings, lead: Effect | None = None) -> list[str]:
    settings = result.main.settings
    if lead is not None and lead.is_ratio:
        is_robust = settings.weights or (settings.clusters and lead.ratio_of == "hazard")
        return [f"It used complete observations{', and robust errors' if is_robust else ''}."]
    if not result.answered.robust:
        return ["Regressions used complete rows, and assumed equal variances."]
    degrees = f"with Satterthwaite's degrees of freedom ({_SMALL_SAMPLES})"
    errors = f"robust to unequal variances (HC2), {degrees}"
    if is_by_time(settings):
        errors = f"robust to unequal variances and autocorrelation ({_NEWEY_WEST})"
    elif settings.clusters:
        errors = f"cluster-robust (CR2), {degrees}"
    said = [f"Standard errors were {errors}."]
    if settings.missing_cells:
        said.append("Missing values were taken as missing at random (EM, with bootstrap errors).")
    return said


def is_by_time(settings: Settings) -> bool:
    """Whether blocks of times stand in for clusters, of which there are too few."""
    return settings.lags > 0 and settings.clusters < LEAST_CLUSTERS_TO_REDRAW


def _design(result: Findings, is_a_trial: bool) -> str:
    settings = result.main.settings
    kind = "a randomised trial" if is_a_trial else "an observational study"
    parts = [f"In {kind} of {count(result.rows, 'observation')}"]
    if settings.cluster is not None:
        parts.append(f"in {settings.clusters:,} clusters ({settings.cluster})")
    if settings.lags:
        parts.append(f"with {count(settings.lags, 'lag')}")
    if settings.weights is not None:
        parts.append(f"weighted by {settings.weights}")
    if settings.taken_out:
        parts.append(f"less {joined(settings.taken_out)}")
    if settings.event is not None:
        parts.append(f"with {settings.event} = {settings.event_level} as the event")
    return ", ".join(parts)


def _estimator(lead: Effect, details: Details) -> str:
    if lead.is_ratio:
        return _MODELS[lead.ratio_of]
    if details.overlap is None:
        return "least squares"
    weights = "weighted by the inverse of" if details.is_weighed else "with a term for"
    return f"a doubly robust regression (least squares {weights} a logistic propensity score)"


def _terms(lead: Effect, details: Details) -> list[str]:
    said, overlap = [], details.overlap
    terms = [f"splines or levels of {joined(details.curved, 6)}"] if details.curved else []
    terms += [count(len(details.products), "product")] if details.products else []
    if terms:
        said.append(
            f"We added {' and '.join(terms)}, which predicted exposure or outcome (p < 0.01)."
        )
    if details.curve:
        said.append("The exposure entered as a natural spline, since its effect was not linear.")
    if overlap is not None and overlap.left_out:
        said.append(
            f"We left out {overlap.of - overlap.rows:,} observations of extreme propensity."
        )
    if lead.ratio_of and not lead.is_ratio:
        said.append(f"The {lead.ratio_of} ratio came from Poisson regression ({_POISSON}).")
    if details.survival is not None:
        said.append("Proportional hazards were tested by Schoenfeld residuals.")
    return said


def _checks(question: Estimates) -> list[str]:
    said = []
    if question.found_earlier and question.reported.adjustment != USERS_DAG:
        said.append(
            f"The learned graphs placed {joined(question.found_earlier, 6)} before the exposure."
        )
    if question.strongest is not None:
        said.append(f"We bounded hidden confounding by the strongest covariate ({_ROBUSTNESS}).")
    return said
