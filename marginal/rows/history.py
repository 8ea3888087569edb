"""A lagged table with the times before its earliest one, which the size of a lagged cause needs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pcalg_bridge.independence import RowStructure

from .background import LEAST_ROWS_FOR_A_LEVEL
from .knowledge import lagged_name

_LEAST_SHARE_KEPT = 0.5  # Of the rows.
_ROWS_PER_COLUMN = 3


def with_history(
    frame: pd.DataFrame, structure: RowStructure, steps: int
) -> tuple[pd.DataFrame, RowStructure] | None:
    """The rows that reach `steps` further back, with a copy of each column for each such step.

    The new copies come after the columns of `frame`. It is None if too few rows would be left.
    """
    row_before = np.full((steps, len(frame)), -1)  # [k, row] is the row k + 1 steps before it.
    for found, (before, after) in zip(row_before, structure.rows_apart(steps), strict=False):
        found[after] = before
    kept = (row_before >= 0).all(axis=0)
    columns = frame.shape[1] + steps * len(structure.earlier)
    if kept.sum() < max(_LEAST_SHARE_KEPT * len(frame), _ROWS_PER_COLUMN * columns):
        return None
    structure = structure.of_rows(kept)
    if structure.own_levels and kept.sum() < LEAST_ROWS_FOR_A_LEVEL * structure.cluster_count:
        return None

    added, earlier = {}, dict(structure.earlier)
    lags = max(map(len, earlier.values()))
    for name, copies in structure.earlier.items():
        if not copies or len(copies) < lags:  # Its earliest copy was constant.
            continue
        names = [lagged_name(name, len(copies) + step) for step in range(1, steps + 1)]
        for new_name, rows in zip(names, row_before[:, kept], strict=True):
            added[new_name] = frame[copies[-1]].array.take(rows)
        earlier[name] = (*copies, *names)
    if set(added) & set(frame.columns):  # A column of the user's has such a name.
        return None
    longer = pd.concat([frame[kept].reset_index(drop=True), pd.DataFrame(added)], axis=1)
    return longer, replace(structure, earlier=earlier)
