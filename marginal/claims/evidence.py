"""What the resamples show of a pair beside its verdict: a link, and FCI's own backing."""

from collections.abc import Iterable

import numpy as np

from ..notes import Note
from ..scores import Run, read_only

MOSTLY = 0.5  # A share of resamples.


def linked(run: Run, notes: Iterable[Note]) -> np.ndarray:
    """The one meaning of "linked": the two stay dependent, whatever else is held fixed.

    The full graph joins them, and so do most resamples; or they have a `missed_links`.
    """
    is_joined = (run.pag.amat != 0) & (np.nan_to_num(run.edge_stability, nan=1) >= MOSTLY)
    return read_only(is_joined | missed_links(run, notes))


def missed_links(run: Run, notes: Iterable[Note]) -> np.ndarray:
    """The pairs whose strong link is no straight line, so that the tests miss it."""
    missed = np.zeros(run.score.shape, bool)
    for note in notes:
        for group in note.groups if note.kind == "missed link" else ():
            places = [run.nodes.index(name) for name in group if name in run.nodes]
            missed[np.ix_(places, places)] = True
    np.fill_diagonal(missed, False)
    if run.constraints is not None:
        missed &= ~run.constraints.unlinked
    return missed


def backed_by_fci(run: Run) -> np.ndarray:
    """Where most of its bootstrap samples, or most of its joint ones, call a pair a cause.

    A joint sample may lack the very columns that show a cause, so the former count too.
    """
    shares = [run.tallies["bootstrap"].frequency, run.ranked.frequency]
    return np.nan_to_num(shares).max(axis=0) >= MOSTLY
