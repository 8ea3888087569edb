"""Each time beside the times before it, less what moves all columns at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pcalg_bridge import InputError, Knowledge
from pcalg_bridge.common import Problem, joined, quoted
from pcalg_bridge.independence import MIN_ROWS, RowStructure, check_size, is_category, rescaled

from ..notes import Note, refusal
from .arranged import Arranged
from .background import LEAST_ROWS_FOR_A_LEVEL, Background, find_background
from .knowledge import Window, lagged_name, over_lags

_FEWER_LAGS = "Use fewer --lags. One or two are usual."
_ABSORBED = 1e-9  # The share of a column's variance below which nothing of it is left.


def lagged(
    table: pd.DataFrame,
    rows: RowStructure,
    lags: int,
    knowledge: Knowledge | None,
    cluster: str | None,
    time: str | None,
) -> Arranged:
    """`table` is sorted, and `rows` is of all its rows."""
    assert rows.steps is not None
    units = np.zeros(len(table), int) if rows.clusters is None else rows.clusters
    is_fixed = (table.groupby(units).nunique() <= 1).all()
    window = Window(list(table.columns[is_fixed]), list(table.columns[~is_fixed]), lags)
    is_start = (np.diff(units, prepend=-1) != 0) | (np.diff(rows.steps, prepend=-1) != 1)
    places = np.arange(len(table))
    behind = places - np.maximum.accumulate(places * is_start)  # Unbroken times before each row.
    if lags > behind.max():
        raise InputError(
            f"no row has the {lags} time(s) before it that --lags asks for; the most is "
            f"{behind.max():,}",
            _FEWER_LAGS,
        )
    now = np.flatnonzero(behind >= lags)
    _check_window(window, len(now), cluster)
    if cluster is not None and units[now[0]] == units[now[-1]]:
        raise InputError(
            f"only one {cluster!r} has {lags + 1} times in a row",
            "Keep only its rows, and leave --cluster out.",
        )

    # A fixed column may be written in only one of its unit's rows.
    known_at = {name: _first_held(table[name], units)[now] for name in window.fixed}
    window = replace(window, omitted=_constant_copies(table, now, window))
    earlier = [(name, lag) for lag in range(1, lags + 1) for name in window.changing]
    nodes = [(name, 0) for name in table]
    nodes += [copy for copy in earlier if lagged_name(*copy) not in window.omitted]
    frame = pd.DataFrame(
        {
            lagged_name(name, lag): table[name].array.take(known_at.get(name, now - lag))
            for name, lag in nodes
        }
    )
    structure = RowStructure(
        clusters=None if cluster is None else np.unique(units[now], return_inverse=True)[1],
        steps=rows.steps[now],
        earlier={name: tuple(window.copies(name)[1:]) for name in window.changing},
    )
    background = find_background(frame, structure, time or "time")
    taken_out = _taken_out(background, cluster)
    return Arranged(
        frame=_less_background(frame, background.structure, window, taken_out),
        structure=background.structure,
        knowledge=window.time_order() if knowledge is None else over_lags(knowledge, window),
        time_order=window.time_order(),
        recorded={
            "node_columns": [name for name, _ in nodes],
            "node_lags": [lag for _, lag in nodes],
            "taken_out": taken_out,
        },
        notes=(
            *_background_notes(background, taken_out, lags, cluster),
            *_fixed_notes(window.fixed, knowledge, cluster),
        ),
    )


def _constant_copies(table: pd.DataFrame, now: np.ndarray, window: Window) -> set[str]:
    """Of each column, the earliest copies that have one value in the rows `now`."""
    found = set()
    for name in window.changing:
        for lag in range(window.lags, 0, -1):
            if table[name].iloc[now - lag].nunique() > 1:
                break
            found.add(lagged_name(name, lag))
    return found


def _check_window(window: Window, rows: int, cluster: str | None) -> None:
    if not window.changing:
        within = "" if cluster is None else f" within a {cluster!r}"
        raise InputError(f"no column changes{within}, so there is nothing to lag")
    count = len(window.fixed) + len(window.changing) * (window.lags + 1)
    made = f"--lags {window.lags} makes {count:,} variables in {rows:,} rows"
    if window.lags > 1 and rows < MIN_ROWS:
        raise InputError(f"{made}, and {MIN_ROWS} rows are needed", _FEWER_LAGS)
    try:
        check_size(rows, count)
    except InputError as error:
        advice = _FEWER_LAGS if window.lags > 1 else "Leave columns out with --drop."
        raise InputError(f"{made}, so {error.cause}", advice) from error
    copies = {copy for name in window.changing for copy in window.copies(name)[1:]}
    if clashes := [name for name in (*window.fixed, *window.changing) if name in copies]:
        cause = f"these columns have the names that lags get: {quoted(clashes)}"
        raise refusal([Problem.drop(cause, clashes)])


def _first_held(column: pd.Series, units: np.ndarray) -> np.ndarray:
    """For each row, the first row of its unit that holds a value; or itself, if none does."""
    places = pd.Series(np.arange(len(column)))
    first = places.where(column.notna().to_numpy()).groupby(units).transform("min")
    return first.fillna(places).to_numpy(int)


def _taken_out(background: Background, cluster: str | None) -> list[str]:
    phrases = [f"each {cluster}'s own level"] if background.structure.own_levels else []
    for found in background.of_time:
        phrases.append(found.phrase + (f" in {joined(found.columns)}" if found.columns else ""))
    return phrases


def _less_background(
    frame: pd.DataFrame, structure: RowStructure, window: Window, taken_out: Sequence[str]
) -> pd.DataFrame:
    """Measurements lose it here. Categories and 0/1 columns lose it only in tests and regressions.

    The units' levels stay while a fixed column is there, since they are all that it can cause.
    """
    if not structure.takes_out:
        return frame
    numbers = frame.loc[:, [not is_category(dtype) for dtype in frame.dtypes]].astype(float)
    numbers = numbers.loc[:, ~np.isinf(numbers).any() & (numbers.nunique() > 1)]
    scaled = rescaled(numbers.to_numpy())
    left = structure.take_out(scaled)
    is_absorbed = np.nanvar(left, axis=0) < _ABSORBED * np.nanvar(scaled, axis=0)
    absorbed = [name for name in numbers.columns[is_absorbed] if name in window.changing]
    if absorbed:
        cause = (
            f"time alone sets how {quoted(absorbed)} changes, so its effects cannot be told from "
            f"{joined(taken_out)}"
        )
        raise refusal([Problem.drop(cause, absorbed)._replace(sources=tuple(absorbed))])
    if window.fixed:
        left = structure.take_out(scaled, levels_kept=1)
    left = left * (numbers.abs().max().to_numpy() / np.nanmax(np.abs(scaled), axis=0))
    measured = [
        node
        for name in window.changing
        if name in numbers and pd.concat(frame[copy] for copy in window.copies(name)).nunique() > 2
        for node in window.copies(name)
        if node in numbers
    ]
    return frame.assign(**{name: left[:, numbers.columns.get_loc(name)] for name in measured})


def _background_notes(
    background: Background, taken_out: Sequence[str], lags: int, cluster: str | None
) -> list[str]:
    notes: list[str] = []
    if taken_out:
        levels = taken_out[: background.structure.own_levels]
        short = f"Took out {joined([*levels, *(found.phrase for found in background.of_time)])}."
        long = (
            f"Took out {joined(taken_out)}, which would link unrelated columns. All columns were "
            "treated alike, and claims rest on the changes that are left."
        )
        notes.append(Note("taken out", long, short))
    if background.with_levels and not background.structure.own_levels:
        short = f"Each {cluster} has its own level, and too few times to take it out."
        long = (
            f"Each {cluster} has its own level of {quoted(background.with_levels)}. Taking it out "
            f"needs {LEAST_ROWS_FOR_A_LEVEL + lags} times, so it stays, and columns whose "
            "levels go together can seem to cause each other."
        )
        notes.append(Note("own levels", long, short, background.with_levels))
    return notes


def _fixed_notes(
    fixed: Sequence[str], knowledge: Knowledge | None, cluster: str | None
) -> list[str]:
    """Of those whose place in time the user did not give."""
    placed = set() if knowledge is None else set(knowledge.randomized).union(*knowledge.tiers)
    unplaced = [name for name in fixed if name not in placed]
    if not unplaced:
        return []
    short = f"Took {joined(unplaced)} to come first, as fixed for each {cluster}."
    long = (
        f"These never change within one {cluster}, so they have no lag, and were taken to come "
        f"before the rest: {quoted(unplaced)}. If one came later, as a final outcome does, put it "
        "in a tier after a column that changes."
    )
    return [Note("fixed columns", long, short, unplaced)]
