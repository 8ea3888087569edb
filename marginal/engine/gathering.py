"""Collects the evidence behind a PAG from either engine."""

import numpy as np

from pcalg_bridge import FciOptions
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import Sample
from pcalg_bridge.session import Outcome, p_values

from .evidence import Evidence


def gather_evidence(
    outcome: Outcome, sample: Sample, options: FciOptions, known: Constraints | None
) -> Evidence:
    """The p-values are those of the test in R, whichever engine ran."""
    from .fast import reasons_for  # Numba loads only when it is needed.

    apart = (outcome.pag.amat == 0) & ~np.eye(len(sample.nodes), dtype=bool)
    if known is not None:
        apart &= ~known.unlinked
    found = _p_values(outcome, sample, apart) if outcome.p_values is None else outcome.p_values
    reasons = reasons_for(outcome, options, known)
    return Evidence(outcome.removed_by, np.where(apart, found, np.nan), outcome.votes, reasons)


def _p_values(outcome: Outcome, sample: Sample, apart: np.ndarray) -> np.ndarray:
    pairs, (x, y, member) = np.argwhere(np.triu(apart)), outcome.removed_by.T
    place = np.triu(apart).cumsum().reshape(apart.shape) - 1
    found = np.zeros(apart.shape)
    found[np.triu(apart)] = p_values(sample, pairs, np.column_stack([place[x, y], member]))
    return found + found.T
