"""One fit of an analysis: from a draw to its sample, and from the sample to its relations."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pcalg_bridge import PAG, FitError, InputError, Mark, SetupError
from pcalg_bridge.comparison import in_order
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import CheckedTable, Rows, Sample
from pcalg_bridge.session import time_limit

from ..ancestry import Relations, known_relations
from ..engine import EngineMismatch, Evidence, confirm_marks, gather_evidence, run_engine, verify
from .draws import Draw
from .methods import Method


@dataclass(frozen=True, eq=False)
class Fit:
    """One fit, whether it succeeded or not.

    Attributes
    ----------
    kind
        ``"full"``, ``"marginal"``, ``"bootstrap"``, or ``"joint"`` for both at once.
    variables
        The columns that it saw, in the table's order.
    relations
        Its claims, with its PAG as ``relations.pag``; None if it failed.
    error
        Why it failed, or None.
    verified
        True if ``pcalg::fci`` gave the same, False if that ran out of time, None if not tried.
    skipped_tests
        For how many pairs a G-squared test had too few rows to be run.
    order
        The order in which it saw its columns; None for that of `variables`.
    """

    kind: str
    variables: tuple[str, ...]
    relations: Relations | None
    error: str | None = None
    verified: bool | None = None
    skipped_tests: int = 0
    order: tuple[str, ...] | None = None


class Done(NamedTuple):
    """A fit, and what only an analysis as a whole keeps of it."""

    fit: Fit
    evidence: Evidence | None = None
    confirmed: bool | None = None  # Whether udag2pag gave the same marks in time, if asked.
    undirected: bool = False  # Whether a learner gave edges that were read as undecided.


class Checks(NamedTuple):
    """What to do beyond the fit."""

    verify_within: float | None = None  # Seconds for ``pcalg::fci``.
    explain: bool = False


class Job(NamedTuple):
    """A draw's sample, or the reason why it has none."""

    kind: str
    nodes: tuple[str, ...]  # Of the whole table.
    columns: tuple[int, ...]  # In the sample's order.
    sample: Sample | str


def job_for(table: CheckedTable, draw: Draw) -> Job:
    rows, columns = draw.rows(table.rows), draw.columns
    try:
        sample = table.full.subset(columns) if rows is None else table.resample(rows, columns)
    except InputError as error:
        return Job(draw.kind, table.nodes, columns, f"degenerate sample: {error.cause}")
    if len(sample.nodes) < len(columns):
        columns = tuple(map(table.nodes.index, sample.nodes))
    return Job(draw.kind, table.nodes, columns, sample)


def run_job(job: Job, method: Method, checks: Checks) -> Done:
    """A resample that fails becomes a Fit with an error. If the full table fails, this raises."""
    variables = tuple([job.nodes[k] for k in sorted(job.columns)])
    order = (
        None
        if list(job.columns) == sorted(job.columns)
        else tuple([job.nodes[k] for k in job.columns])
    )
    fit = Fit(job.kind, variables, None, order=order)
    if isinstance(job.sample, str):
        return Done(replace(fit, error=job.sample))
    try:
        if method.learner is not None:
            return _run_learner(fit, job.sample, method)
        return _run_engine(fit, job.sample, job.columns, method, checks)
    except Exception as error:
        fatal = job.kind == "full" or isinstance(error, EngineMismatch | SetupError)
        if fatal or not (method.runs_users_code or isinstance(error, FitError)):
            raise
        return Done(replace(fit, error=f"{type(error).__name__}: {error}"))


def _run_engine(
    fit: Fit, sample: Sample, columns: tuple[int, ...], method: Method, checks: Checks
) -> Done:
    options, known = method.options, _over(method.constraints, columns)
    outcome = run_engine(sample, options, method.engine, known, count_votes=checks.explain)
    verified = evidence = confirmed = None
    if checks.verify_within is not None:
        verified = verify(outcome, sample, options, known, checks.verify_within)
    if fit.kind == "full" and method.compiled:
        confirmed = confirm_marks(outcome, options, known)
    if checks.explain:
        evidence = gather_evidence(outcome, sample, options, known)
    pag = outcome.pag if fit.order is None else _in_table_order(outcome.pag, fit.variables, columns)
    claims = known_relations(pag, method.rule, _over(method.constraints, tuple(sorted(columns))))
    untested = outcome.untested(sample, options, known)
    fit = Fit(fit.kind, fit.variables, claims, None, verified, untested, fit.order)
    return Done(fit, evidence, confirmed)


def _run_learner(fit: Fit, sample: Sample, method: Method) -> Done:
    """PC's ``a --- b`` means that the direction is open. In a PAG it would mean selection bias."""
    assert method.learner is not None and isinstance(sample, Rows)
    with time_limit(method.options.time_limit):
        pag = in_order(method.learner(sample.frame.copy()), fit.variables)
    if undirected := (open_ends := (pag.amat == Mark.TAIL) & (pag.amat.T != Mark.ARROW)).any():
        amat = np.where(open_ends, Mark.CIRCLE, pag.amat)
        pag = PAG.from_amat(amat, pag.nodes, ambiguous=pag.ambiguous)
    claims = known_relations(pag, method.rule, None)
    return Done(replace(fit, relations=claims), undirected=bool(undirected))


def _over(constraints: Constraints | None, columns: tuple[int, ...]) -> Constraints | None:
    return None if constraints is None else constraints.subset(columns)


def _in_table_order(pag: PAG, variables: tuple[str, ...], columns: tuple[int, ...]) -> PAG:
    places, place = np.argsort(columns), dict(zip(pag.nodes, columns, strict=True))
    triples = ((a, b, c) if place[a] < place[c] else (c, b, a) for a, b, c in pag.ambiguous)
    return PAG(variables, pag.amat.take(places, 0).take(places, 1).tobytes(), frozenset(triples))
