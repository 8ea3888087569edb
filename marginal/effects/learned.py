"""The sizes of learned claims: how much the effect changes with the cause, if the claim is true.

In a DAG without hidden confounders, regressing y on x and the parents of x gives the total effect
of x (the idea of IDA; Maathuis, Kalisch and Bühlmann, 2009). Each of boss's DAGs in which x is an
ancestor of y names such a set of parents.

The parents of an earlier copy of a column lie before the times that the DAGs hold. So its set is
every earlier time, and of its own time all that it does not cause. What it causes at its own time
is read from the present, whose own history is in the DAGs.
"""

from collections import Counter

import numpy as np

from ..scores import Run, lags_of, present_of
from .regression import Regressions
from .sizes import Effect, Given, pooled_effects, without_size

_LEAST_DAGS = 5


def learned_effects(
    regressions: Regressions, search: Run, cause: int, effects: list[int], sets: list[Given]
) -> list[Effect]:
    """The rows of one cause and each of `effects`. `sets` has one for each of boss's DAGs."""
    rows = []
    for effect in effects:
        counts = Counter(sets[k] for k in np.flatnonzero(search.dag_ancestors[:, cause, effect]))
        if counts.total() >= min(_LEAST_DAGS, max(1, len(sets))):
            rows += pooled_effects(regressions, cause, effect, counts)
        else:
            why = "too few of the score search's graphs make it a cause to say what to adjust for"
            rows.append(without_size(regressions, cause, effect, why))
    return rows


def adjustment_sets(search: Run, cause: int) -> list[Given]:
    """What each of boss's DAGs says to adjust for."""
    adjusted, lags = search.dags[:, :, cause], lags_of(search)
    if lags[cause]:
        present = present_of(search)
        follows = search.dag_ancestors[:, present[cause], present]
        same_time = (lags == lags[cause]) & (present != present[cause])
        adjusted = (adjusted & ~same_time) | (lags > lags[cause]) | (same_time & ~follows)
    return [tuple(np.flatnonzero(row).tolist()) for row in adjusted]
