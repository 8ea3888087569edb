"""The main job: FCI on a table and on resamples of its columns and rows."""

import datetime
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

from pcalg_bridge import FciOptions, InputError, Knowledge
from pcalg_bridge.comparison import Learner
from pcalg_bridge.errors import with_nearest
from pcalg_bridge.files import PathLike
from pcalg_bridge.graphs import truth_for
from pcalg_bridge.independence import as_frame
from pcalg_bridge.options import check_between, check_count

from .resampling import Design, learner_notes
from .engine import BOSS
from .resampling import (
    Checks,
    Request,
    Workers,
    changed,
    choose,
    default_options,
    run_fits,
    setting_for,
)
from .results import Analysis, Checkpoints
from .tables import NOTES, SOURCE


def analyze(
    data: Any,
    options: FciOptions | None = None,
    *,
    knowledge: Knowledge | None = None,
    outcome: str | None = None,
    marginal_sizes: Iterable[int] | None = None,
    resamples: int | None = None,
    seed: int = 0,
    keep_order: bool = False,
    truth: Any = None,
    rule: str = "extended",
    engine: str | None = None,
    learner: Learner | str | None = None,
    n: int | None = None,
    verify: int = 0,
    verify_time_limit: float = 30.0,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: bool | None = None,
    checkpoints: PathLike | None = None,
) -> Analysis:
    """Learn a PAG, and measure how well its claims survive other columns and rows.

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
    truth
        The true DAG, as a file, a networkx graph or a list of pairs. It may hold latent nodes.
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
    """
    frame, workers = as_frame(data), Workers(n_jobs, scheduler, progress)
    options, notes = default_options(frame, options, learner)
    setting = setting_for(
        frame, options, engine=engine, rule=rule, learner=learner, knowledge=knowledge, n=n
    )
    nodes = setting.table.nodes
    design = Design.checked(setting, marginal_sizes, resamples, seed, keep_order)
    outcome = _checked_outcome(outcome, nodes)
    ancestry, covers, truth_notes = (None, None, []) if truth is None else truth_for(truth, nodes)

    main = [Request(setting, draw) for draw in design.draws("marginal", "bootstrap")]
    reordered = [Request(setting, draw) for draw in design.other_orders()]
    unaided = changed(setting, constraints=None)
    without = [] if knowledge is None else [Request(unaided, draw) for draw in design.draws()]
    checks = _checks(main, verify, verify_time_limit, design.seed)
    requests = [*main, *reordered, *without]
    if checkpoints is None:
        done, versions = run_fits(requests, workers, checks)
    else:
        run = design.description(requests, knowledge) | {"verify": [verify, verify_time_limit]}
        with Checkpoints(checkpoints, nodes, run) as store:
            done, versions = run_fits(requests, workers, checks, store)

    fields = design.fields(done[: len(main)], versions)
    fields["settings"]["outcome"] = outcome
    others = (each.fit for each in done[len(main) :])
    notes += design.notes(knowledge) + learner_notes(done)
    return Analysis(
        **fields,
        data_notes=(*frame.attrs.get(NOTES, ()), *notes, *truth_notes),
        truth=ancestry,
        truth_covers=None if covers is None or covers.all() else covers,
        knowledge=knowledge,
        reordered=tuple(itertools.islice(others, len(reordered))),
        unaided=tuple(others),
        source=frame.attrs.get(SOURCE),
        date=datetime.date.today().isoformat(),
    )


def _checked_outcome(outcome: object, nodes: Sequence[str]) -> str | None:
    if outcome is not None and str(outcome) not in nodes:
        raise InputError(f"the outcome is not a column: {with_nearest([str(outcome)], nodes)}")
    return None if outcome is None else str(outcome)


def _checks(main: list[Request], verify: int, seconds: float, seed: int) -> dict[Request, Checks]:
    check_between("verify_time_limit", seconds, 0, math.inf)
    method = main[0].setting.method
    if check_count("verify", verify) and method.engine == BOSS:
        raise InputError("verify compares fits with pcalg::fci, and the boss learner is not FCI")
    if verify and method.engine != "fast":
        raise InputError("verify compares the fast engine with pcalg, and it is not in use")
    distinct = list(dict.fromkeys(main))
    checks = {distinct[k]: Checks(seconds) for k in choose(verify, len(distinct), seed)}
    return checks | {main[0]: checks.get(main[0], Checks())._replace(explain=method.is_fci)}
