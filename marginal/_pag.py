"""One PAG from one table, by either engine."""

from collections.abc import Sequence
from typing import Any

from pcalg_bridge import PAG, FciOptions, Knowledge
from pcalg_bridge.session import fit_notes, warn

from .engine import run_engine
from .inputs import Stated, prepare


def learn_pag(
    data: Any,
    options: FciOptions | None = None,
    *,
    engine: str | None = None,
    n: int | None = None,
    knowledge: Knowledge | None = None,
    tiers: Sequence[Sequence[str]] | None = None,
    randomized: Sequence[str] | None = None,
    cluster: str | None = None,
    time: str | None = None,
    lags: int | None = None,
    **fci: Any,
) -> PAG:
    """Learn the PAG that ``pcalg_bridge.fci`` gives for the same arguments, but faster.

    Parameters
    ----------
    data
        A DataFrame or array with a row per observation or, with `n`, a correlation matrix.
    options, **fci
        As in `analyze`, but the defaults are stock pcalg's.
    engine
        ``"fast"``, the default for every built-in test, or ``"pcalg"``.
    n
        The number of rows behind a correlation matrix.
    knowledge, tiers, randomized, cluster, time, lags
        As in `analyze`. With lags, the earlier copies of ``x`` are ``x[t-1]``, ``x[t-2]``, ...

    Returns
    -------
    PAG

    Examples
    --------
    >>> from pcalg_bridge import simulate
    >>> table, _ = simulate(variables=6, density=0.4, seed=8)
    >>> print(learn_pag(table, alpha=0.01).edge("X5", "X6"))
    X5 --> X6
    """
    inputs = prepare(data, Stated.among(locals(), defaults=FciOptions()))
    table, learner = inputs.table, inputs.learner
    outcome = run_engine(table.full, learner.options, learner.engine_name, learner.constraints)
    warn([*inputs.notes, *table.assumptions(), *fit_notes(table, learner.constraints, outcome)])
    return outcome.pag
