"""Whether an exposure's effect is the same when rows are compared only within their cluster.

That comparison is free of every confounder that is constant in a cluster, measured or not. So where
it differs from the reported one, the clusters may differ in a hidden cause of both columns.
"""

import math

from pcalg_bridge.notes import Note

from .estimates import like
from .regression import Regressions
from .sizes import Effect, Given, pooled_effects


def within_clusters_notes(
    within: Regressions, exposure: int, outcome: int, given: Given, reported: Effect
) -> list[Note]:
    """`within` has each cluster's own level taken out."""
    row = like(reported, tuple(pooled_effects(within, exposure, outcome, {given: 1})))
    if math.isnan(row.size) or _holds(reported, row.size) or _holds(row, reported.size):
        return []
    scale, unit = (1, "") if row.effect_level is None else (100, " points")
    size, low, high = (f"{scale * each:+.3g}" for each in (row.size, row.size_low, row.size_high))
    long = (
        f"Among rows of one cluster, the change in {row.effect!r} is {size}{unit} (95% interval "
        f"{low} to {high}), which is not the reported one. The clusters may differ in a hidden "
        "cause of both columns, and then this is the better estimate. Or the exposure of a whole "
        "cluster acts otherwise than that of one row."
    )
    short = f"Within clusters the change is {size}{unit}: they may differ in a hidden confounder."
    return [Note("within clusters", long, short, [row.cause, row.effect])]


def _holds(row: Effect, size: float) -> bool:
    return row.size_low <= size <= row.size_high
