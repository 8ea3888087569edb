"""pcalg's word on what the compiled code found. A difference is a fault of ours, and raises."""

from dataclasses import replace

import numpy as np

from pcalg_bridge import PAG, FciOptions, FitError, FitTimeout
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import Sample
from pcalg_bridge.session import Outcome, ambiguous_rows, orient, run_fci


class EngineMismatch(FitError):
    """The fast engine and pcalg gave different answers. This is a fault of ours."""


def verify(
    outcome: Outcome, sample: Sample, options: FciOptions, known: Constraints | None, seconds: float
) -> bool:
    """Fit again with ``pcalg::fci``. False if that ran out of time."""
    try:
        reference = run_fci(sample, replace(options, time_limit=seconds), known)
    except FitTimeout:
        return False
    parts = outcome.differences(reference)
    if parts:
        raise _mismatch(f"pcalg::fci differ in {', '.join(parts)}", outcome.pag, options)
    return True


def confirm_marks(outcome: Outcome, options: FciOptions, known: Constraints | None) -> bool:
    """Orient the skeleton again with ``pcalg::udag2pag``. False if that ran out of time."""
    pag, known = outcome.pag, outcome.constraints(known)
    try:
        amat = orient(pag.amat != 0, outcome.sepsets, ambiguous_rows(pag), options, known)
    except FitTimeout:
        return False
    count = np.count_nonzero(amat != pag.amat)
    if count:
        raise _mismatch(f"pcalg::udag2pag differ in {count} marks", pag, options)
    return True


def _mismatch(difference: str, pag: PAG, options: FciOptions) -> EngineMismatch:
    return EngineMismatch(
        f"the fast engine and {difference}, on the variables {', '.join(pag.nodes)} with {options}",
        "Use --engine pcalg, and please report this.",
    )
