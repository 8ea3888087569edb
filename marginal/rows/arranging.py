"""From a long table to the rows that are analysed, sorted by cluster and time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pcalg_bridge import InputError, Knowledge
from pcalg_bridge.common import check_count, listing, with_nearest
from pcalg_bridge.graphs import for_columns
from pcalg_bridge.independence import (
    INDEPENDENT,
    MIN_ROWS,
    RowStructure,
    check_size,
    summary_problems,
)

from ..notes import Note, refusal
from .arranged import Arranged
from .clusters import cluster_codes, few_clusters_notes, merged_ids_notes
from .lagging import lagged
from .times import Steps, steps_of, steps_of_index

_ROWS_NAMED = 5


def arrange(
    frame: pd.DataFrame,
    knowledge: Knowledge | None = None,
    *,
    cluster: str | None = None,
    time: str | None = None,
    lags: int | None = None,
    n: int | None = None,
) -> Arranged:
    """The arguments are those of `analyze`. Without the last four, the table stays as it is."""
    if cluster is None and time is None and lags is None:
        return Arranged(frame, INDEPENDENT, for_columns(knowledge, list(frame.columns)))
    if n is not None:
        raise InputError(
            "a covariance matrix has no rows, so it takes no --cluster, --time or --lags"
        )
    cluster = None if cluster is None else column_named(frame, "cluster", cluster)
    time = None if time is None else column_named(frame, "time", time)
    if cluster is not None and cluster == time:
        raise InputError(f"--cluster and --time both name {cluster!r}")
    lags = int(time is not None) if lags is None else check_count("lags", lags, 1)
    keys = [name for name in (cluster, time) if name is not None]
    if frame.empty:
        raise InputError("the table has no rows")

    labels = frame.index
    frame, notes = _with_keys(frame.reset_index(drop=True), keys)
    variables = frame.drop(columns=keys)
    if len(variables) >= MIN_ROWS:
        as_given = variables.set_axis(labels[variables.index])
        if problems := summary_problems(as_given):
            raise refusal(problems)
    clusters = np.zeros(len(frame), int)
    if cluster is not None:
        clusters = cluster_codes(frame[cluster])
        notes += merged_ids_notes(frame[cluster], clusters)
    knowledge = for_columns(knowledge, list(variables.columns))
    if lags:
        if time is None:
            steps = steps_of_index(labels[frame.index], clusters)
        else:
            steps = _checked_steps(frame, clusters, keys, time)
        notes += _lost_row_notes(frame, steps, keys)
        units = None if cluster is None else clusters[steps.order]
        rows = RowStructure(units, steps.steps)
        arranged = lagged(variables.iloc[steps.order], rows, lags, knowledge, cluster, time)
        notes.append(_times_note(time, steps, len(arranged.frame)))
    else:
        by_content = pd.util.hash_pandas_object(variables.sort_index(axis=1), index=False)
        order = np.lexsort((by_content, clusters))  # So the file's order plays no part.
        table = variables.iloc[order].reset_index(drop=True)
        arranged = Arranged(table, RowStructure(clusters[order]), knowledge)

    check_size(*arranged.frame.shape)
    count = arranged.structure.cluster_count
    notes += few_clusters_notes(arranged.structure, cluster)
    recorded = {"cluster": cluster, "time": time, "lags": lags, "clusters": count}
    return replace(arranged, recorded=recorded | arranged.recorded, notes=(*notes, *arranged.notes))


def column_named(frame: pd.DataFrame, flag: str, name: object) -> str:
    if str(name) not in frame.columns:
        raise InputError(f"--{flag} names no column: {with_nearest([str(name)], frame.columns)}")
    return str(name)


def left_out(
    is_lost: np.ndarray | pd.Series, reason: str, rows: str = "", kind: str = "left-out rows"
) -> list[str]:
    """A note if any row is lost. Its long form names the `rows`."""
    said = f"Left out {is_lost.sum():,} of the rows, for {reason}"
    return (
        [Note(kind, f"{said}: {rows}." if rows else f"{said}.", f"{said}.")]
        if is_lost.any()
        else []
    )


def _with_keys(frame: pd.DataFrame, keys: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The rows that have a cluster and a time."""
    lacking = frame[keys].isna().any(axis=1)
    if not lacking.any():
        return frame, []
    names = " or ".join(repr(name) for name in keys if frame[name].isna().any())
    if lacking.all():
        raise InputError(f"every row lacks its {names}")
    rows = _rows_text(frame, np.flatnonzero(lacking), [])
    return frame[~lacking], left_out(lacking, f"having no {names}", rows)


def _checked_steps(frame: pd.DataFrame, clusters: np.ndarray, keys: list[str], time: str) -> Steps:
    steps = steps_of(frame[time], clusters)
    if steps.repeated.any():
        again = np.flatnonzero(steps.repeated)
        rows = _rows_text(frame, steps.order[np.union1d(again - 1, again)], keys)
        advice = "Keep one row for each time."
        if len(keys) == 1:
            advice = "If the rows are of several units, name their column with --cluster. " + advice
        raise InputError(f"a time is repeated in {time!r}: {rows}", advice)
    if not steps.leaps.any():
        raise InputError(f"no {keys[0]!r} has two times in {time!r}", "Leave --time out.")
    if not steps.is_regular:
        rows = _rows_text(frame, steps.order[steps.leaps > 1], keys)
        raise InputError(
            f"the times in {time!r} are too uneven for lags; these are not the usual step after "
            f"the time before: {rows}",
            "To count each visit as one step, number the visits, and give that column as --time.",
        )
    return steps


def _times_note(time: str | None, steps: Steps, kept: int) -> Note:
    source = "the index" if time is None else repr(time)
    read = f"Read {source} {steps.span}" if steps.span else "Took each row as one step"
    rows = len(steps.order)
    return Note("times", f"{read}. The lags cost {rows - kept:,} of {rows:,} rows.")


def _lost_row_notes(frame: pd.DataFrame, steps: Steps, keys: list[str]) -> list[str]:
    reasons = {
        "coming no whole number of steps after the time before": ("left-out rows", steps.uneven),
        "following a missing time": ("detail", (steps.leaps > 1) & ~steps.uneven),
    }
    notes: list[str] = []
    for reason, (kind, is_lost) in reasons.items():
        notes += left_out(is_lost, reason, _rows_text(frame, steps.order[is_lost], keys), kind)
    return notes


def _rows_text(frame: pd.DataFrame, places: np.ndarray, keys: list[str]) -> str:
    """Rows count from 1, after the names."""
    named = []
    for k in places[:_ROWS_NAMED]:
        cells = ", ".join(f"{key} {frame[key].iloc[k]}" for key in keys)
        named.append(f"{frame.index[k] + 1}" + (f" ({cells})" if keys else ""))
    return "data row(s) " + listing(named + [""] * (len(places) - len(named)), _ROWS_NAMED)
