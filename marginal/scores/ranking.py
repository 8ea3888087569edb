"""The order of the ranking's rows.

Rows go by score. But a pair that knowledge settles has no stability to show, and a pair that one or
two fits held can score 1 by luck, so both kinds come after the others.
"""

from collections.abc import Sequence

import numpy as np

from .accuracy import BASELINE, pairs
from .run import Run
from .tallies import read_only

HEADLINE = (
    "joint_signed",  # docs/internals/rankings.md says why.
    "marginal_signed",
    "bootstrap_signed",
    "marginal_frequency",
    "bootstrap_frequency",
    BASELINE,
)
_ENOUGH_FITS = 3


def ranked_pairs(
    run: Run, abs_correlation: np.ndarray, first_format: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The causes and the effects of the rows, as numbers of variables.

    A result that was stored in the `first_format` keeps the simpler order that it had then.
    """
    nodes = run.nodes
    causes, effects = map(pairs, np.indices((len(nodes), len(nodes))))
    if first_format:
        descending = [run.score, run.scores["marginal_signed"], abs_correlation]
    else:
        descending = [
            run.settled == 0,
            np.minimum(run.ranked.held, _ENOUGH_FITS),
            run.score,
            run.interval[0],
            run.scores["marginal_signed"],
            abs_correlation,
        ]
    keys = [-pairs(matrix).astype(float) for matrix in descending]
    if not first_format:
        place = places_by_name(nodes)
        keys += [place[causes], place[effects]]
    if run.settings.outcome is not None:
        keys.insert(0, effects != nodes.index(run.settings.outcome))
    order = np.lexsort(keys[::-1])  # It is stable, and puts NaN last.
    return read_only(causes[order]), read_only(effects[order])


def places_by_name(nodes: Sequence[str]) -> np.ndarray:
    """Each variable's place in the alphabet. Ties go by it, and not by the order of the columns."""
    return np.argsort(sorted(range(len(nodes)), key=nodes.__getitem__))
