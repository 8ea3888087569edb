"""The main job: from a table to its runs, and from those to probabilities and effects."""

import datetime
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, FciOptions, Knowledge
from pcalg_bridge.common import PathLike

from ._analysis import Analysis
from ._fitting import fit_all, verification
from ._plan import Plan, fits_of, plan_for
from .claims import Groundwork, answers_for, regressions_for
from .dag import check_dag
from .doubts import examine
from .inputs import Stated, prepare
from .probability import describe
from .resampling import (
    Done,
    Workers,
    learner_notes,
)
from .results import Findings


def analyze(
    data: Any,
    options: FciOptions | None = None,
    *,
    knowledge: Knowledge | None = None,
    tiers: Sequence[Sequence[str]] | None = None,
    randomized: Sequence[str] | None = None,
    outcome: str | None = None,
    exposure: str | None = None,
    event: str | None = None,
    reference: Mapping[str, Any] | None = None,
    as_is: Sequence[str] | None = None,
    dag: Any = None,
    cluster: str | None = None,
    time: str | None = None,
    lags: int | None = None,
    weights: str | None = None,
    marginal_sizes: Iterable[int] | None = None,
    resamples: int | None = None,
    seed: int = 0,
    keep_order: bool = False,
    plain_bootstrap: bool = False,
    truth: Any = None,
    rule: str = "extended",
    engine: str | None = None,
    learner: Callable[[pd.DataFrame], PAG] | str | None = None,
    n: int | None = None,
    verify: int = 0,
    verify_time_limit: float = 30.0,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: bool | None = None,
    checkpoints: PathLike | None = None,
    **fci: Any,
) -> Analysis:
    """Find which columns are likely causes of which, how sure that is, which way and how much.

    FCI learns a PAG, and resamples show how well its claims survive other columns and rows. A score
    search runs beside it, and a model turns what both find into probabilities.

    Parameters
    ----------
    data
        A DataFrame or array with a row per observation or, with `n`, a correlation matrix.
    options, **fci
        FCI runs as in the paper, with the test that suits the columns. Any field of `FciOptions`
        is a keyword, such as ``alpha=0.01``, ``variant="cfci"`` or ``test="spearman"``, and
        changes only that. A whole `options` is taken as it is, and excludes those keywords.
    knowledge, tiers, randomized
        What you already know, which holds in every resample: a `Knowledge`, or its two commonest
        parts. `tiers` has groups of columns, earliest first.
    outcome
        A column whose causes are to come first.
    exposure
        A column whose effect on the `outcome` is the question. The result then opens with it, and
        has `estimates`.
    event
        The column that says whether the `outcome`, a time, ended in an event or was censored. As
        ``"status=2"`` it also names the event's level. Effects on the outcome are hazard ratios.
    reference
        For some columns, the level that the others are compared with.
    as_is
        Columns whose values mean what they say, so that no doubt of them withholds a size.
    dag
        The DAG that you drew, in any form that `truth` takes. It is checked against the table, in
        `dag_check`, and is never used as knowledge.
    cluster
        A column whose values mark the rows that belong together, such as a clinic or a subject.
    time, lags
        A column of numbers or dates. Each time is analysed against the `lags` before it, 1 by
        default, within its cluster. With `lags` alone, the rows are taken to be in order.
    weights
        A column of sampling weights, for the tests and the sizes.
    marginal_sizes
        Numbers of columns to keep; by default 90% and 75% of them.
    resamples
        The number of marginals of each size, of bootstrap samples, and of joint samples, which
        redraw the rows and keep as many columns as the smallest marginal. By default 100 of each,
        and on the fast engine 200 of the ranking's kind, or more while a claim is in doubt.
    seed
        The same seed gives the same result, whatever the number of workers.
    keep_order
        Give every resample the table's order of columns, and not a random one of its own.
    plain_bootstrap
        Take redrawn rows for fresh ones, as the paper did. That joins unrelated columns far more
        often than alpha allows, so by default they count as half as many.
    truth
        The true DAG, as a file, a networkx graph or a list of pairs. It may hold latent nodes.
        To test a DAG that you only believe, pass it as `dag`.
    rule, engine
        As in `relations` and `learn_pag`.
    learner
        What to run in place of FCI. ``"boss"`` is best order score search, which assumes no hidden
        confounder and is ranked by bootstrap samples. Of `options` it takes the time limit, `test`
        for its statistic, and `max_set_size` as a cap on each variable's parents. A function from
        a DataFrame to a PAG takes only the time limit and `keep_missing`.
    n
        The number of rows behind a correlation matrix, which has marginals but no other resamples.
    verify, verify_time_limit
        Run this many of the fast engine's fits again through ``pcalg::fci``, for at most so many
        seconds each. A difference raises `EngineMismatch`.
    n_jobs
        Workers: -1 for one per core, 1 to stay in this thread.
    scheduler
        The address of a dask scheduler, to use in place of local workers.
    progress
        Whether to show a progress bar and a forecast; by default the bar only in a terminal or
        notebook.
    checkpoints
        A folder that keeps the finished fits of a long run, so that the same call resumes it.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> from pcalg_bridge import simulate
    >>> table, _ = simulate(variables=6, density=0.4, seed=8)
    >>> result = analyze(table, resamples=50, n_jobs=1)
    >>> result.ranking.loc[0, ["cause", "effect"]].tolist()
    ['X5', 'X6']
    """
    stated = Stated.among(locals(), mends=True)
    workers = Workers(n_jobs, scheduler, progress)
    plan = plan_for(
        prepare(data, stated),
        marginal_sizes=marginal_sizes,
        resamples=resamples,
        seed=seed,
        keep_order=keep_order,
        plain_bootstrap=plain_bootstrap,
    )
    groundwork, (done, versions) = workers.both(
        lambda: _groundwork(plan),
        lambda: fit_all(plan, workers, verify, verify_time_limit, checkpoints),
        threads=plan.design.learner.compiled,
    )
    return Analysis(_findings(plan, groundwork, done, versions))


def _groundwork(plan: Plan) -> Groundwork:
    inputs, design, known = plan.inputs, plan.design, plan.design.learner.constraints
    examined, dag_check, described, regressions = examine(inputs), None, None, None
    if inputs.question.dag is not None:
        ruled_out = None if known is None else known.ruled_out
        draws = design.draws("bootstrap")
        dag_check = check_dag(design.table, inputs.question.dag, draws, ruled_out)
    if plan.second is not None and plan.withheld is None:
        described = describe(design.table, plan.second.table, known)
    if design.has_rows:
        regressions = regressions_for(inputs, examined, design.seed)
        if plan.second is not None:
            regressions.learned.estimate_across_gaps()
    return Groundwork(examined, dag_check, described, regressions)


def _findings(
    plan: Plan, groundwork: Groundwork, done: dict[str, list[Done]], versions: dict[str, str]
) -> Findings:
    inputs, full, runs = plan.inputs, done["main"][0], plan.runs(done)
    notes = [*inputs.notes, *plan.design.notes(), *groundwork.examined.notes]
    notes += learner_notes([*done["main"], *done["reordered"]])
    return Findings(
        fits=runs.main.fits,
        rows=inputs.table.rows,
        settings=runs.main.settings.to_dict(),
        versions=versions,
        verification=verification(done["main"]),
        data_notes=tuple(notes),
        abs_correlation=np.round(inputs.table.association(), 10),
        truth=inputs.truth.ancestry,
        truth_covers=inputs.truth.covers,
        knowledge=inputs.knowledge,
        evidence=full.evidence,
        confirmed=full.confirmed,
        reordered=fits_of(done["reordered"]),
        unaided=fits_of(done["unaided"]),
        source=inputs.source,
        date=datetime.date.today().isoformat(),
        second=runs.second,
        answers=answers_for(inputs, groundwork, runs),
        checked_dag=groundwork.dag_check,
    )
