"""The analysed rows, once the columns that are no variables have taken their roles."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from pcalg_bridge import InputError, Knowledge
from pcalg_bridge.independence import is_category

from ..rows import Arranged, arrange, left_out
from .measured import FollowUp
from .periods import has_periods, within_periods
from .stated import Stated
from .survival import status_of, with_residual


def arranged(frame: pd.DataFrame, stated: Stated) -> tuple[Arranged, FollowUp | None]:
    """The columns of weights, status and periods are sorted with the rest, and then leave."""
    knowledge, follow_up = stated.all_knowledge(), None
    status = None if stated.event is None else status_of(frame, stated)
    weights, notes = None, []
    if stated.weights is not None:  # A row whose weight is 0 or missing is outside the sample.
        weights = _column_of_weights(frame, stated)
        is_sampled = frame[weights].astype(float) > 0
        notes = left_out(~is_sampled, f"having no {weights!r}")
        frame = frame[is_sampled] if notes else frame
    if stated.n is None and has_periods(frame, stated):
        rows = within_periods(frame, knowledge, stated)
        taken = [str(stated.time)]
    else:
        rows = arrange(
            frame, knowledge, cluster=stated.cluster, time=stated.time, lags=stated.lags, n=stated.n
        )
        taken = []
    if weights is not None:
        values = rows.frame[weights].to_numpy(float)
        rows = replace(
            rows,
            frame=rows.frame.drop(columns=weights),
            structure=replace(rows.structure, weights=values / values.mean()),
            recorded=rows.recorded | {"weights": weights},
            notes=(*notes, *rows.notes),
        )
        taken.append(weights)
    if status is not None:
        rows, follow_up = with_residual(rows, str(stated.outcome), *status)
        taken.append(status[0])
    return replace(rows, knowledge=without(rows.knowledge, taken)), follow_up


def _column_of_weights(frame: pd.DataFrame, stated: Stated) -> str:
    name = stated.column_of("weights", stated.weights, frame)
    if is_category(frame[name].dtype):
        raise InputError(f"the weights in {name!r} are not numbers")
    weights = frame[name].astype(float)
    if (weights < 0).any() or np.isinf(weights).any() or not (weights > 0).any():
        raise InputError(f"the weights in {name!r} must be finite and not negative, nor all 0")
    return name


def without(knowledge: Knowledge | None, names: Collection[str]) -> Knowledge | None:
    """`knowledge` less the tiers of columns that are no longer variables."""
    if knowledge is None or not names:
        return knowledge
    tiers = ([name for name in tier if name not in names] for tier in knowledge.tiers)
    return replace(knowledge, tiers=[tier for tier in tiers if tier])
