"""Which engine fits a sample, and the ways into the compiled code."""

import numpy as np

from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.common import check_choice
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import CheckedTable, Sample
from pcalg_bridge.session import Outcome, run_fci

from .evidence import Evidence

ENGINES = ("fast", "pcalg")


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
    from .fast import run_boss

    return run_boss(sample, options, known)


def gather_evidence(
    outcome: Outcome, sample: Sample, options: FciOptions, known: Constraints | None
) -> Evidence:
    from .fast import evidence_for

    return evidence_for(outcome, sample, options, known)


def ancestry(amat: np.ndarray, ambiguous: np.ndarray, extended: bool) -> np.ndarray:
    """A PAG's matrix of relations. It is compiled, whichever engine made the PAG."""
    from . import orientation

    return orientation.ancestry(amat, ambiguous, extended)
