"""A long table as the rows that are analysed: sorted, and each time beside the times before it."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge import InputError, Knowledge
from pcalg_bridge.errors import Problem, joined, listing, quoted, refusal, with_nearest
from pcalg_bridge.graphs import as_dag, for_columns
from pcalg_bridge.independence import (
    INDEPENDENT,
    MIN_ROWS,
    RowStructure,
    check_size,
    is_category,
    rescaled,
    summary_problems,
)
from pcalg_bridge.notes import Note
from pcalg_bridge.options import check_count

from .background import LEAST_ROWS_FOR_A_LEVEL, Background, find_background
from .knowledge import Window, lagged_name, over_lags
from .times import Steps, steps_of, steps_of_index

FEW_CLUSTERS = 12  # With fewer, the tests' levels and the intervals were not checked.
_ABSORBED = 1e-9  # The share of a column's variance below which nothing of it is left.
_DOMINANT = 0.4  # A cluster with more of the rows leaves as little as a few equal ones do.
_ROWS_NAMED = 5


@dataclass(frozen=True, eq=False)
class Arranged:
    """The table that is analysed, and how it came from the user's.

    Attributes
    ----------
    frame, structure
        Its variables, without the columns of clusters and times, and how its rows belong together.
    knowledge
        The user's, over those variables, with the order in time.
    time_order
        The order in time alone; None without lags.
    recorded
        The fields of `Settings` that say all this; empty for independent rows.
    """

    frame: pd.DataFrame
    structure: RowStructure
    knowledge: Knowledge | None
    time_order: Knowledge | None = None
    recorded: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def variables(self) -> pd.DataFrame:
        """`frame` without the earlier copies, so in the user's own names."""
        copies = [name for names in self.structure.earlier.values() for name in names]
        return self.frame.drop(columns=copies) if copies else self.frame

    def check_truth(self, truth: Any) -> None:
        """A graph of the table's own columns does not say at which lag each cause acts."""
        copies = [name for names in self.structure.earlier.values() for name in names]
        if copies and not set(copies) & set(as_dag(truth, list(self.frame))):
            raise InputError(
                "with lags, the truth must say how many steps earlier each cause acts",
                f"Give it nodes for the earlier times too, such as {copies[0]!r}.",
            )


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
    if not isinstance(knowledge, Knowledge | None):
        raise InputError(f"knowledge must be a Knowledge, not {knowledge!r}", "See read_knowledge.")
    if n is not None:
        raise InputError(
            "a covariance matrix has no rows, so it takes no --cluster, --time or --lags"
        )
    cluster, time = _column_name(frame, "cluster", cluster), _column_name(frame, "time", time)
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
    clusters = np.zeros(len(frame), int) if cluster is None else _codes(frame[cluster])
    knowledge = for_columns(knowledge, list(variables.columns))
    if lags:
        if time is None:
            steps = steps_of_index(labels[frame.index], clusters)
        else:
            steps = _checked_steps(frame, clusters, keys, time)
        notes += _lost_row_notes(frame, steps, keys)
        units = None if cluster is None else clusters[steps.order]
        rows = RowStructure(units, steps.steps)
        arranged = _lagged(variables.iloc[steps.order], rows, lags, knowledge, cluster, time)
    else:
        by_content = pd.util.hash_pandas_object(variables.sort_index(axis=1), index=False)
        order = np.lexsort((by_content, clusters))  # So the file's order plays no part.
        table = variables.iloc[order].reset_index(drop=True)
        arranged = Arranged(table, RowStructure(clusters[order]), knowledge)

    check_size(*arranged.frame.shape)
    arranged.frame.attrs = dict(frame.attrs)
    count = arranged.structure.cluster_count
    notes += _few_clusters_notes(arranged.structure, cluster)
    recorded = {"cluster": cluster, "time": time, "lags": lags, "clusters": count}
    return replace(arranged, recorded=recorded | arranged.recorded, notes=(*notes, *arranged.notes))


def _column_name(frame: pd.DataFrame, flag: str, name: object) -> str | None:
    if name is not None and str(name) not in frame.columns:
        raise InputError(f"--{flag} names no column: {with_nearest([str(name)], frame.columns)}")
    return None if name is None else str(name)


def _with_keys(frame: pd.DataFrame, keys: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """The rows that have a cluster and a time."""
    lacking = frame[keys].isna().any(axis=1)
    if not lacking.any():
        return frame, []
    names = " or ".join(repr(name) for name in keys if frame[name].isna().any())
    if lacking.all():
        raise InputError(f"every row lacks its {names}")
    rows = listing((str(row + 1) for row in frame.index[lacking]), _ROWS_NAMED)
    short = f"Left out {lacking.sum():,} of the rows, for having no {names}"
    return frame[~lacking], [Note("left-out rows", f"{short}: data row(s) {rows}.", f"{short}.")]


def _codes(labels: pd.Series) -> np.ndarray:
    """In the order of the labels' text, which is the same whatever the order of the rows."""
    codes, distinct = pd.factorize(labels)
    if len(distinct) < 2:
        raise InputError(
            f"{labels.name!r} has one value, so it makes no clusters",
            "Leave --cluster out, and drop that column.",
        )
    return np.unique([str(label) for label in distinct], return_inverse=True)[1][codes]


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


def _lost_row_notes(frame: pd.DataFrame, steps: Steps, keys: list[str]) -> list[str]:
    reasons = {
        "coming no whole number of steps after the time before": ("left-out rows", steps.uneven),
        "following a missing time": ("detail", (steps.leaps > 1) & ~steps.uneven),
    }
    notes: list[str] = []
    for reason, (kind, is_lost) in reasons.items():
        if is_lost.any():
            short = f"Left out {is_lost.sum():,} of the rows, for {reason}"
            rows = _rows_text(frame, steps.order[is_lost], keys)
            notes.append(Note(kind, f"{short}: {rows}.", f"{short}."))
    return notes


def _rows_text(frame: pd.DataFrame, places: np.ndarray, keys: list[str]) -> str:
    """Rows count from 1, after the names."""
    named = []
    for k in places[:_ROWS_NAMED]:
        cells = ", ".join(f"{key} {frame[key].iloc[k]}" for key in keys)
        named.append(f"{frame.index[k] + 1}" + (f" ({cells})" if keys else ""))
    return "data row(s) " + listing(named + [""] * (len(places) - len(named)), _ROWS_NAMED)


def _lagged(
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
    _check_window(window, len(table), cluster)
    now = np.arange(lags, len(table))
    now = now[
        (units[now] == units[now - lags]) & (rows.steps[now] == rows.steps[now - lags] + lags)
    ]
    if len(now) == 0:
        raise InputError(f"no row has the {lags} time(s) before it", "Use fewer --lags.")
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
    check_size(rows, len(window.fixed) + len(window.changing) * (window.lags + 1))
    copies = {copy for name in window.changing for copy in window.copies(name)[1:]}
    clashes = [name for name in (*window.fixed, *window.changing) if name in copies]
    if clashes:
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
        notes.append(Note("dependent rows", long, short, background.with_levels))
    return notes


def _fixed_notes(
    fixed: Sequence[str], knowledge: Knowledge | None, cluster: str | None
) -> list[str]:
    """Of those whose place in time the user did not give."""
    placed = (
        [] if knowledge is None else [*knowledge.randomized, *itertools.chain(*knowledge.tiers)]
    )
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


def _few_clusters_notes(structure: RowStructure, cluster: str | None) -> list[str]:
    count = structure.cluster_count
    if structure.clusters is None:
        return []
    largest = np.bincount(structure.clusters).max() / len(structure.clusters)
    if count < FEW_CLUSTERS:
        fact = f"Only {count} clusters of {cluster}"
    elif largest > _DOMINANT:
        fact = f"One {cluster} holds {largest:.0%} of the rows"
    else:
        return []
    short = f"{fact}: probabilities and intervals are rough."
    long = (
        f"{fact}, and the tests and intervals were checked on {FEW_CLUSTERS} clusters or more, of "
        "like sizes. Little can be learned of what differs between clusters, so a missing link "
        "there is weak evidence, and a link that is found can be chance."
    )
    return [Note("few clusters", long, short)]
