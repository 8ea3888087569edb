"""One PAG from one table, by either engine."""

from typing import Any

from pcalg_bridge import PAG, FciOptions, Knowledge
from pcalg_bridge.independence import as_frame, pick_test, prepare
from pcalg_bridge.options import check_options
from pcalg_bridge.session import constraints_for, fit_notes, warn

from .engine import choose_engine, run_engine
from .rows import advising, arrange


def learn_pag(
    data: Any,
    options: FciOptions | None = None,
    *,
    engine: str | None = None,
    n: int | None = None,
    knowledge: Knowledge | None = None,
    cluster: str | None = None,
    time: str | None = None,
    lags: int | None = None,
) -> PAG:
    """Learn the PAG that ``pcalg_bridge.fci`` gives for the same arguments, but faster.

    Parameters
    ----------
    data
        A DataFrame or array with a row per observation or, with `n`, a correlation matrix.
    options
        By default stock pcalg's, with the test that suits the columns.
    engine
        ``"fast"``, the default for every built-in test, or ``"pcalg"``.
    n
        The number of rows behind a correlation matrix.
    knowledge
        A time order, and pairs that are known.
    cluster, time, lags
        As in `analyze`. With lags, the earlier copies of ``x`` are ``x[t-1]``, ``x[t-2]``, ...

    Returns
    -------
    PAG

    Examples
    --------
    >>> from pcalg_bridge import simulate
    >>> table, _ = simulate(variables=6, density=0.4, seed=8)
    >>> print(learn_pag(table, FciOptions(alpha=0.01)).edge("X5", "X6"))
    X5 --> X6
    """
    frame, notes = as_frame(data), list[str]()
    with advising(frame, knowledge, cluster=cluster, time=time):
        rows = arrange(frame, knowledge, cluster=cluster, time=time, lags=lags, n=n)
        if options is None:
            test, notes = pick_test(rows.variables, dependent_rows=not rows.structure.independent)
            options = FciOptions(test=test)
        table = prepare(rows.frame, check_options(options, FciOptions()), n, rows.structure)
    constraints = constraints_for(table, rows.knowledge)
    outcome = run_engine(table.full, options, choose_engine(engine, table), constraints)
    warn([*rows.notes, *notes, *table.assumptions(), *fit_notes(table, rows.knowledge, outcome)])
    return outcome.pag
