"""One fit of an analysis: from a draw to its sample, and from the sample to its relations."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcalg_bridge import PAG, FitError, FitTimeout, InputError, SetupError
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import CheckedTable, Sample

from ..ancestry import Relations, known_relations
from ..engine import EngineMismatch, Evidence
from ..learners import Checks, Learner
from ..rows import alike_at_all_times
from .draws import Draw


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
    dag
        From a score search, ``[i, j]`` says that variable i is a parent of variable j. With lags,
        the edges among earlier copies repeat those that were found into the columns of now.

    Examples
    --------
    >>> import marginal, pcalg_bridge
    >>> table, _ = pcalg_bridge.simulate(variables=4, density=0.4, seed=8)
    >>> fit = marginal.analyze(table, resamples=2, n_jobs=1).fits[1]
    >>> fit.kind, len(fit.variables), fit.error
    ('marginal', 3, None)
    """

    kind: str
    variables: tuple[str, ...]
    relations: Relations | None
    error: str | None = None
    verified: bool | None = None
    skipped_tests: int = 0
    order: tuple[str, ...] | None = None
    dag: np.ndarray | None = None

    @property
    def timed_out(self) -> bool:
        """Whether it failed by the time limit. As it is stored, an `error` starts with its type."""
        return (self.error or "").startswith(f"{FitTimeout.__name__}:")


class Done(NamedTuple):
    """A fit, and what only an analysis as a whole keeps of it."""

    fit: Fit
    evidence: Evidence | None = None
    confirmed: bool | None = None  # Whether udag2pag gave the same marks in time, if asked.
    notes: tuple[str, ...] = ()
    seconds: float | None = None  # That the learner took, if it gave a graph.


class Job(NamedTuple):
    """A draw's sample, or the reason why it has none."""

    kind: str
    nodes: tuple[str, ...]  # Of the whole table.
    columns: tuple[int, ...]  # In the sample's order.
    sample: Sample | str
    earlier: Mapping[str, tuple[str, ...]] = {}  # As in `RowStructure`.


def sample_for(table: CheckedTable, draw: Draw) -> Sample:
    """It raises InputError if the sample is degenerate."""
    rows = draw.rows(table.rows, table.structure)
    if rows is None:
        return table.marginal(draw.columns)
    return table.resample(rows, draw.columns, redrawn=not draw.plain)


def job_for(table: CheckedTable, draw: Draw) -> Job:
    columns = draw.columns
    try:
        sample = sample_for(table, draw)
    except InputError as error:
        return Job(draw.kind, table.nodes, columns, f"degenerate sample: {error.cause}")
    if len(sample.nodes) < len(columns):
        columns = tuple(map(table.nodes.index, sample.nodes))
    return Job(draw.kind, table.nodes, columns, sample, table.structure.earlier)


def run_job(job: Job, learner: Learner, checks: Checks) -> Done:
    """A resample that fails becomes a Fit with an error. If the full table fails, this raises."""
    in_table_order = tuple(sorted(job.columns))
    variables = tuple([job.nodes[k] for k in in_table_order])
    order = None
    if job.columns != in_table_order:
        order = tuple([job.nodes[k] for k in job.columns])
    if isinstance(job.sample, str):
        return Done(Fit(job.kind, variables, None, job.sample, order=order))
    started = time.perf_counter()
    try:
        fitted = learner.fit(job.sample, _over(learner.constraints, job.columns), checks)
        seconds = time.perf_counter() - started
    except Exception as error:
        fatal = job.kind == "full" or isinstance(error, EngineMismatch | SetupError)
        expected = learner.runs_users_code or isinstance(error, FitError)
        if fatal or not expected:
            raise
        return Done(Fit(job.kind, variables, None, f"{type(error).__name__}: {error}", order=order))
    pag = fitted.pag if order is None else _in_table_order(fitted.pag, variables, job.columns)
    claims = known_relations(pag, learner.rule, _over(learner.constraints, in_table_order))
    dag = None
    if fitted.dag is not None:
        places = np.argsort(job.columns)
        dag = fitted.dag.take(places, 0).take(places, 1)
        if job.earlier:
            dag = alike_at_all_times(dag, variables, job.earlier)
        dag.flags.writeable = False
    fit = Fit(job.kind, variables, claims, None, fitted.verified, fitted.skipped_tests, order, dag)
    return Done(fit, fitted.evidence, fitted.confirmed, fitted.notes, seconds)


def _over(constraints: Constraints | None, columns: tuple[int, ...]) -> Constraints | None:
    return None if constraints is None else constraints.subset(columns)


def _in_table_order(pag: PAG, variables: tuple[str, ...], columns: tuple[int, ...]) -> PAG:
    places, place = np.argsort(columns), dict(zip(pag.nodes, columns, strict=True))
    triples = ((a, b, c) if place[a] < place[c] else (c, b, a) for a, b, c in pag.ambiguous)
    return PAG(variables, pag.amat.take(places, 0).take(places, 1).tobytes(), frozenset(triples))
