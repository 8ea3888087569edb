"""Sampling weights: their column leaves the variables, and joins the structure of the rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.common import with_nearest
from pcalg_bridge.independence import is_category

from ..notes import Note
from ..rows import Arranged
from .stated import Stated


def with_a_weight(frame: pd.DataFrame, stated: Stated) -> tuple[pd.DataFrame, list[Note]]:
    """The rows whose weight is above 0. The others are outside the sample."""
    name = str(stated.weights)
    if stated.n is not None:
        raise InputError("a covariance matrix has no rows, so it takes no --weights")
    if stated.time is not None or stated.lags is not None:
        raise InputError("--weights does not work with --time or --lags", "Use --cluster alone.")
    if name not in frame:
        raise InputError(f"--weights names no column: {with_nearest([name], frame.columns)}")
    if name in (*stated.asked, stated.cluster):
        raise InputError(f"--weights names {name!r}, which has another role")
    if is_category(frame[name].dtype):
        raise InputError(f"the weights in {name!r} are not numbers")
    weights = frame[name].astype(float)
    if (weights < 0).any() or np.isinf(weights).any() or not (weights > 0).any():
        raise InputError(f"the weights in {name!r} must be finite and not negative, nor all 0")
    if (weights > 0).all():
        return frame, []
    said = f"Left out {len(frame) - (weights > 0).sum():,} of the rows, for having no {name!r}."
    return frame[weights > 0], [Note("left-out rows", said)]


def weighed(rows: Arranged, name: str, notes: list[Note]) -> Arranged:
    """`rows` still have the weights as the column `name`."""
    weights = rows.frame[name].to_numpy(float)
    return replace(
        rows,
        frame=rows.frame.drop(columns=name),
        structure=replace(rows.structure, weights=weights / weights.mean()),
        recorded=rows.recorded | {"weights": name},
        notes=(*notes, *rows.notes),
    )
