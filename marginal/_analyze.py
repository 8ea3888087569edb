"""The main job: from a table to its runs, and from those to probabilities and effects."""

import datetime
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, FciOptions, FitError, InputError, Knowledge
from pcalg_bridge.files import PathLike
from pcalg_bridge.graphs import truth_for
from pcalg_bridge.independence import as_frame
from pcalg_bridge.options import check_between, check_count

from ._analysis import Analysis
from ._asking import Asked
from ._plan import fits_of, plan_for
from .claims import answers_for
from .learners import Checks
from .resampling import (
    Done,
    Request,
    Workers,
    check_most_succeeded,
    choose,
    learner_notes,
    run_groups,
)
from .results import Checkpoints, discard
from .rows import advising
from .tables import NOTES, SOURCE


def analyze(
    data: Any,
    options: FciOptions | None = None,
    *,
    knowledge: Knowledge | None = None,
    outcome: str | None = None,
    exposure: str | None = None,
    dag: Any = None,
    cluster: str | None = None,
    time: str | None = None,
    lags: int | None = None,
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
) -> Analysis:
    """Find which columns are likely causes of which, how sure that is, which way and how much.

    FCI learns a PAG, and resamples show how well its claims survive other columns and rows. A score
    search runs beside it, and a model turns what both find into probabilities.

    Parameters
    ----------
    data
        A DataFrame or array with a row per observation or, with `n`, a correlation matrix.
    options
        By default ``FciOptions.paper()``, with the test that suits the columns. Plain
        ``FciOptions(alpha=...)`` is stock pcalg, which is another variant.
    knowledge
        A time order, and pairs that are known. It holds in every resample.
    outcome
        A column whose causes are to come first.
    exposure
        A column whose effect on the `outcome` is the question. The result then opens with it, and
        has `estimates`.
    dag
        The DAG that you drew, in any form that `truth` takes. It is checked against the table, in
        `dag_check`, and is never used as knowledge.
    cluster
        A column whose values mark the rows that belong together, such as a clinic or a subject.
    time, lags
        A column of numbers or dates. Each time is analysed against the `lags` before it, 1 by
        default, within its cluster. With `lags` alone, the rows are taken to be in order.
    marginal_sizes
        Numbers of columns to keep; by default 90% and 75% of them.
    resamples
        The number of marginals of each size, of bootstrap samples, and of joint samples, which
        redraw the rows and keep as many columns as the smallest marginal. By default 100 of each,
        and on the fast engine enough of the ranking's kind to bring each score within 0.1.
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
    frame, workers = as_frame(data), Workers(n_jobs, scheduler, progress)
    named = [str(name) for name in (outcome, exposure) if name is not None]
    plan = plan_for(
        frame,
        options,
        knowledge=knowledge,
        cluster=cluster,
        time=time,
        lags=lags,
        asked=named,
        learner=learner,
        engine=engine,
        rule=rule,
        n=n,
        marginal_sizes=marginal_sizes,
        resamples=resamples,
        seed=seed,
        keep_order=keep_order,
        plain_bootstrap=plain_bootstrap,
    )
    design, knowledge, nodes = plan.design, plan.knowledge, plan.design.table.nodes
    asked = Asked.checked(plan, outcome, exposure, dag)
    if truth is not None:
        plan.rows.check_truth(truth)
    ancestry, covers, truth_notes = (None, None, []) if truth is None else truth_for(truth, nodes)

    groups = plan.requests("marginal", "bootstrap")
    groups["reordered"] = design.requests(design.other_orders())
    groups["unaided"] = plan.unaided()
    groups["second"] = groups.pop("second")  # Checkpoints number its fits last.
    requests = [*groups["main"], *groups["reordered"], *groups["unaided"]]
    checks = _checks(groups["main"], verify, verify_time_limit, design.seed)
    if checkpoints is None:
        done, versions = run_groups(groups, workers, checks)
    else:
        # The second learner's fits follow from the others', so they describe nothing.
        run = design.description(requests, knowledge) | {"verify": [verify, verify_time_limit]}
        with Checkpoints(checkpoints, [*requests, *groups["second"]], run) as store:
            done, versions = run_groups(groups, workers, checks, store)

    try:
        with advising(frame, knowledge, named, cluster=cluster, time=time):
            check_most_succeeded(groups["main"], fits_of(done["main"]))
    except (InputError, FitError):
        if checkpoints is not None:
            discard(checkpoints)  # The remedy makes another run, so this one cannot resume.
        raise

    full = done["main"][0]
    runs, dag_check = plan.runs(done, asked.outcome), asked.check_dag(design)
    notes = [*plan.notes, *design.notes(knowledge, named), *asked.notes]
    notes += learner_notes([*done["main"], *done["reordered"]])
    return Analysis(
        fits=runs.main.fits,
        rows=design.table.rows,
        settings=runs.main.settings.to_dict(),
        versions=versions,
        verification=_verification(done["main"]),
        data_notes=(*frame.attrs.get(NOTES, ()), *notes, *truth_notes),
        abs_correlation=np.round(design.table.association(), 10),
        truth=ancestry,
        knowledge=knowledge,
        evidence=full.evidence,
        reordered=fits_of(done["reordered"]),
        unaided=fits_of(done["unaided"]),
        source=frame.attrs.get(SOURCE),
        date=datetime.date.today().isoformat(),
        confirmed=full.confirmed,
        truth_covers=None if covers is None or covers.all() else covers,
        second=runs.second,
        answers=answers_for(design.table, runs, asked.exposure, asked.advice(dag_check)),
        checked_dag=dag_check,
    )


def _verification(done: Iterable[Done]) -> dict[str, int]:
    """A fit that serves several equal requests counts once."""
    verdicts = [fit.verified for fit in set(fits_of(done))]
    return {"compared": verdicts.count(True), "timed_out": verdicts.count(False)}


def _checks(main: list[Request], verify: int, seconds: float, seed: int) -> dict[Request, Checks]:
    check_between("verify_time_limit", seconds, 0, math.inf)
    if check_count("verify", verify):
        main[0].learner.check_verifiable()
    distinct = list(dict.fromkeys(main))
    checks = {distinct[k]: Checks(seconds) for k in choose(verify, len(distinct), seed)}
    checks[main[0]] = checks.get(main[0], Checks())._replace(explain=True)
    return checks
