"""The ranking of ordered pairs.

Rows go by score. But a pair that knowledge settles has no stability to show, and a pair that one or
two fits held can score 1 by luck, so both kinds come after the others.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..ancestry import VERDICTS
from .accuracy import pairs
from .tallies import KINDS, Tally

if TYPE_CHECKING:
    from .findings import Findings

BEST = "joint_signed"  # The winner of the comparison in docs/rankings.md.
BASELINE = "abs_correlation"
HEADLINE = (
    BEST,
    "marginal_signed",
    "bootstrap_signed",
    "marginal_frequency",
    "bootstrap_frequency",
    BASELINE,
)
STABLE = 0.5  # A claim is stable when its whole interval lies at or beyond this.
_ENOUGH_FITS = 3


def score_matrices(counts: dict[str, Tally], abs_correlation: np.ndarray) -> dict[str, np.ndarray]:
    scores: dict[str, np.ndarray] = {}
    for name, tallied in counts.items():
        scores |= {f"{name}_frequency": tallied.frequency, f"{name}_signed": tallied.signed}
    return scores | {BASELINE: abs_correlation}


def ranked_pairs(result: "Findings") -> tuple[np.ndarray, np.ndarray]:
    """The causes and the effects of the rows, as numbers of variables."""
    nodes, scores = result.pag.nodes, result.scores
    causes, effects = map(pairs, np.indices((len(nodes), len(nodes))))
    descending = [result.score, scores["marginal_signed"], scores[BASELINE]]
    ties = []
    if not result.first_format:
        held = result.tallies[result.ranked_by].held
        descending[1:1] = [result.interval[0]]
        descending[:0] = [result.settled == 0, np.minimum(held, _ENOUGH_FITS)]
        by_name = np.argsort(sorted(range(len(nodes)), key=nodes.__getitem__))
        ties = [by_name[causes], by_name[effects]]  # So that the order of columns plays no part.
    keys = [-pairs(matrix).astype(float) for matrix in descending] + ties
    if (outcome := result.outcome) is not None:
        keys.insert(0, effects != nodes.index(outcome))
    order = np.lexsort(keys[::-1])  # It is stable, and puts NaN last.
    return causes[order], effects[order]


def ranking_table(result: "Findings") -> pd.DataFrame:
    rows = causes, effects = result.ranked_pairs
    matrices = {"score": result.score}
    if not result.first_format:
        matrices |= dict(zip(("score_low", "score_high"), result.interval, strict=True))
        matrices["fits"] = result.tallies[result.ranked_by].held
    matrices |= result.scores
    for kind in KINDS:
        matrices[f"{kind}_fits"] = result.tallies[kind].held
        matrices[f"{kind}_ancestral"] = result.tallies[kind].ancestral
        matrices[f"{kind}_non_ancestral"] = result.tallies[kind].non_ancestral
    verdicts = np.array([VERDICTS[verdict] for verdict in (0, 1, -1)], object)
    matrices["full_pag"] = verdicts[result.relations.matrix]
    if result.reordered:
        matrices["order_dependent"] = result.order_changes > 0
    if result.knowledge is not None:
        matrices["known"] = result.settled != 0
    names = np.array(result.pag.nodes, object)
    columns = {name: matrix[rows] for name, matrix in matrices.items()}
    table = pd.DataFrame({"cause": names[causes], "effect": names[effects], **columns})
    if result.truth is not None:
        table["true_ancestor"] = result.truth[rows]
        if not (covered := result.covered[rows]).all():
            table["true_ancestor"] = table["true_ancestor"].astype("boolean").where(covered)
    return table
