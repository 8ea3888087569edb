"""One PAG from one table, by either engine."""

from typing import Any

import numpy as np

from pcalg_bridge import PAG, FciOptions, InputError, Knowledge
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import CheckedTable, Sample, as_frame, pick_test, prepare
from pcalg_bridge.options import check_choice, check_options
from pcalg_bridge.session import Outcome, constraints_for, fit_notes, run_fci, warn

ENGINES = ("fast", "pcalg")


def learn_pag(
    data: Any,
    options: FciOptions | None = None,
    *,
    engine: str | None = None,
    n: int | None = None,
    knowledge: Knowledge | None = None,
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
    notes: list[str] = []
    if options is None:
        test, notes = pick_test(as_frame(data))
        options = FciOptions(test=test)
    table = prepare(data, check_options(options, FciOptions()), n)
    constraints = constraints_for(table, knowledge)
    outcome = run_engine(table.full, options, choose_engine(engine, table), constraints)
    warn(notes + table.assumptions() + fit_notes(table, knowledge, outcome))
    return outcome.pag


def choose_engine(engine: str | None, table: CheckedTable) -> str:
    if engine is None:
        return "fast" if table.compiled else "pcalg"
    check_choice("engine", engine, ENGINES)
    if engine == "fast" and not table.compiled:
        raise InputError("the fast engine runs only the built-in tests, not a function")
    return engine


def run_engine(
    sample: Sample,
    options: FciOptions,
    engine: str,
    constraints: Constraints | None = None,
    *,
    count_votes: bool = False,
) -> Outcome:
    """Without `count_votes`, the fast engine may find who wins a vote and leave it uncounted."""
    if engine == "pcalg":
        return run_fci(sample, options, constraints)
    from .fast import run_fast  # Importing Numba takes most of a second.

    return run_fast(sample, options, constraints, count_votes=count_votes)


def run_score_search(sample: Sample, options: FciOptions, known: Constraints | None) -> Outcome:
    """The PAG of the DAG that best order score search finds."""
    from .scored import run_boss

    return run_boss(sample, options, known)


def ancestry(amat: np.ndarray, ambiguous: list[list[int]], extended: bool) -> np.ndarray:
    """A PAG's matrix of relations. It is compiled, whichever engine made the PAG."""
    from . import orientation

    return orientation.ancestry(amat, ambiguous, extended)
