"""The paper's check, for the claims that are listed: which survive leaving columns out.

With perfect tests, no marginal calls a true cause "not a cause". A claim that every marginal leaves
undecided has had no test. One that the full graph already denies is a disagreement between the
learners, and is counted apart.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..ancestry import AMBIGUOUS, NON_ANCESTRAL
from ..scores import Run

_FEW = 0.2  # Of the marginals that hold the pair. A claim that fewer deny survives.
_CLEAR_RISE = 0.3  # In the share that deny it, when one column is left out.


Pair = tuple[int, int]


class Recurrence(NamedTuple):
    denied_in_full: int  # The claims that even the graph of all columns denies.
    checked: int  # The others that some marginal decides.
    surviving: int
    culprit: str | None  # The column whose absence breaks most of the rest,
    broken_by_culprit: list[Pair]  # and those that it breaks.


def recurrence_of(run: Run, claims: Sequence[Pair]) -> Recurrence:
    allowed = [pair for pair in claims if run.relations.matrix[pair] != NON_ANCESTRAL]
    marginals, checked, surviving = run.marginals, 0, 0
    broken: dict[str, list[Pair]] = {}
    for cause, effect in allowed:
        holds_both = marginals.holds[:, cause] & marginals.holds[:, effect]
        says = marginals.verdicts[holds_both, cause, effect]
        if (says == AMBIGUOUS).all():
            continue
        checked += 1
        denies = says == NON_ANCESTRAL
        if denies.mean() < _FEW:
            surviving += 1
            continue
        rise = _rise_without(marginals.holds[holds_both], denies)
        for column in np.flatnonzero(rise >= _CLEAR_RISE):
            broken.setdefault(run.nodes[column], []).append((cause, effect))
    culprit = min(broken, key=lambda name: (-len(broken[name]), name), default=None)
    denied = len(claims) - len(allowed)
    return Recurrence(denied, checked, surviving, culprit, broken.get(culprit or "", []))


def _rise_without(holds: np.ndarray, denies: np.ndarray) -> np.ndarray:
    """For each column, how much more often marginals deny the claim without it than with it.

    It is 0 where that rests on one marginal, and for all but the columns with the highest rise.
    """
    with_it, without = holds.sum(axis=0), (~holds).sum(axis=0)
    denials_with, denials_without = denies @ holds.astype(int), denies @ (~holds).astype(int)
    rise = denials_without / np.maximum(without, 1) - denials_with / np.maximum(with_it, 1)
    rise[(denials_without < 2) | (with_it == 0)] = 0
    return np.where(rise == rise.max(), rise, 0)
