"""What a paper's methods must say of clusters, lags and what was taken out."""

from pcalg_bridge.common import joined
from pcalg_bridge.independence import LEAST_CLUSTERS_TO_REDRAW

from ...learners import Settings


def methods_on_rows(settings: Settings) -> list[str]:
    """Sentences for the methods paragraph; none for independent rows."""
    said, allowed_for = [], []
    if settings.cluster is not None:
        said.append(
            f"The observations came from {settings.clusters:,} clusters ({settings.cluster})."
        )
        allowed_for.append("intraclass correlations")
    if settings.lags:
        said.append(_on_lags(settings))
        allowed_for.append("autocorrelations")
    if settings.taken_out:
        said.append(f"We first removed, by least squares, {joined(settings.taken_out)}.")
    if not allowed_for:
        return []
    by_cluster = not settings.lags or settings.clusters >= LEAST_CLUSTERS_TO_REDRAW
    redrawn = "whole clusters" if by_cluster else "blocks of successive times"
    said.append(
        "Tests and scores used each pair's effective number of observations, given its "
        f"{joined(allowed_for)}, and resamples redrew {redrawn}."
    )
    return said


def _on_lags(settings: Settings) -> str:
    time = "Each row" if settings.time is None else f"Each time ({settings.time})"
    before = "the one" if settings.lags == 1 else f"the {settings.lags}"
    within = "" if settings.cluster is None else " in its cluster"
    return (
        f"{time} was analysed together with {before} before it{within}, and no variable could "
        "cause one at an earlier time."
    )
