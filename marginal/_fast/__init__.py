"""The fast engine: pcalg's searches for the Gaussian test, compiled, then pcalg's orientation."""

import math
import time

import numpy as np

from pcalg_bridge import FciOptions, FitTimeout
from pcalg_bridge._fci import Outcome, build_pag, orient
from pcalg_bridge._sample import Sample

from . import _phases
from ._gauss import gauss_test


def search(sample: Sample, options: FciOptions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The adjacency matrix, the rows (x, y, member) of separating sets, and ambiguous triples."""
    p = len(sample.nodes)
    limit = options.time_limit or math.inf
    test = gauss_test(sample.statistic, sample.rows, options.alpha, time.monotonic() + limit)
    largest, most_candidates = (
        p if cap is None else min(cap, p) for cap in (options.max_set_size, options.max_pdsep_size)
    )
    adjacent = ~np.eye(p, dtype=bool)
    sepsets, ambiguous = _phases.empty_sets(p), _phases.empty_sets(p)
    try:
        _phases.skeleton(test, adjacent, sepsets, options.variant != "fci", largest)
        if options.pdsep_colliders == "conservative":
            _phases.vote_on_colliders(test, adjacent, sepsets, ambiguous, False, False)
        _phases.possible_d_sep(test, adjacent, sepsets, ambiguous, largest, most_candidates)
        ambiguous.fill(0)
        if options.variant in ("cfci", "mfci"):
            majority, settle = options.variant == "mfci", options.ties == "noncollider"
            _phases.vote_on_colliders(test, adjacent, sepsets, ambiguous, majority, settle)
    except TimeoutError:
        raise FitTimeout.after(limit) from None
    return adjacent, _phases.members(sepsets), _phases.members(ambiguous)[:, [0, 2, 1]]


def run_fast(sample: Sample, options: FciOptions) -> Outcome:
    adjacent, sepsets, ambiguous = search(sample, options)
    amat = orient(adjacent, sepsets, ambiguous, options)
    return Outcome(build_pag(amat, sample.nodes, ambiguous), sepsets)
