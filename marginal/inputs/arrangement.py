"""The analysed rows, once the columns that are no variables have taken their roles."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from pcalg_bridge import Knowledge

from ..rows import Arranged, arrange
from .measured import FollowUp
from .periods import has_periods, within_periods
from .stated import Stated
from .survival import status_of, with_residual
from .weights import weighed, with_a_weight


def arranged(frame: pd.DataFrame, stated: Stated) -> tuple[Arranged, FollowUp | None]:
    """The columns of weights, status and periods are sorted with the rest, and then leave."""
    knowledge, follow_up = stated.all_knowledge(), None
    status = None if stated.event is None else status_of(frame, stated)
    frame, notes = (frame, []) if stated.weights is None else with_a_weight(frame, stated)
    if stated.n is None and has_periods(frame, stated):
        rows = within_periods(frame, knowledge, stated)
        taken = [str(stated.time)]
    else:
        rows = arrange(
            frame, knowledge, cluster=stated.cluster, time=stated.time, lags=stated.lags, n=stated.n
        )
        taken = []
    if stated.weights is not None:
        rows = weighed(rows, str(stated.weights), notes)
        taken.append(str(stated.weights))
    if status is not None:
        rows, follow_up = with_residual(rows, str(stated.outcome), *status)
        taken.append(status[0])
    return replace(rows, knowledge=without(rows.knowledge, taken)), follow_up


def without(knowledge: Knowledge | None, names: Collection[str]) -> Knowledge | None:
    """`knowledge` less the tiers of columns that are no longer variables."""
    if knowledge is None or not names:
        return knowledge
    tiers = ([name for name in tier if name not in names] for tier in knowledge.tiers)
    return replace(knowledge, tiers=[tier for tier in tiers if tier])
