"""Readings of a table that are safe whichever is true, and that the graph needs too.

Each is found from the table alone, changes the table or what is stated of it, and is said in a
note. No mend touches a column that the user asked about, randomised, drew, or gave as it is.
"""

import itertools
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.graphs import as_dag, for_columns
from pcalg_bridge.independence import is_category

from ..notes import Note, as_flags
from ..tables import groups_in, is_named_as_an_id, is_time_name
from .arrangement import without
from .measured import name_and_level
from .periods import has_periods
from .repeats import column_of_counts, copies_in
from .stated import Stated

_MOST_CASES = 5_000_000
_MANY_GROUPS = 12  # Fewer do better as a category, unless they set the exposure.
_COPIES = "set of identical rows"
_ON_CORRELATIONS = ("fisher-z", "spearman", "mixed")


class Mend(NamedTuple):
    """What was found, what is done about it, and the table and the keywords that do it."""

    found: str
    done: str
    column: str  # It is a variable no longer, or not as it was.
    table: Callable[[], pd.DataFrame] | None  # None if it stays.
    stated: dict[str, Any]


def mended(
    frame: pd.DataFrame, stated: Stated, has_a_test: bool
) -> tuple[pd.DataFrame, Stated, list[Note]]:
    """Only the tests on correlations allow for clusters. For others, such a mend is only noted."""
    takes_clusters = has_a_test and stated.all_options().test in _ON_CORRELATIONS
    notes = []
    for find in _FINDERS:
        mend = find(frame, stated)
        if mend is None:
            continue
        if mend.stated and not takes_clusters:
            notes.append(_unmended(mend))
            continue
        frame, stated = mend.table() if mend.table else frame, replace(stated, **mend.stated)
        if mend.column not in frame or mend.stated:
            knowledge = without(stated.all_knowledge(), [mend.column])
            stated = replace(stated, knowledge=knowledge, tiers=None, randomized=None)
        undo = as_flags({"as_is": "*" if mend.column == _COPIES else mend.column})
        said = f"{mend.found}, so {mend.done}."
        notes.append(Note("mended", f"{said} If that is wrong, add: {undo}", said))
    return frame, stated, notes


def needed_mends(frame: pd.DataFrame, stated: Stated) -> list[Note]:
    """For a command that takes the table as it is."""
    return [_unmended(mend) for find in _FINDERS if (mend := find(frame, stated))]


def _unmended(mend: Mend) -> Note:
    flags = as_flags(mend.stated) if mend.column != _COPIES else ""
    said = f"{mend.found}. The tests take no account of that, so edges can be false and stable."
    return Note(
        "unmended", f"{said} Add: {flags}" if flags else said, said, [mend.column], flags=flags
    )


def _counts(frame: pd.DataFrame, stated: Stated) -> Mend | None:
    if stated.time is not None or stated.lags is not None or stated.cluster is not None:
        return None
    name = column_of_counts(frame, {*_kept(frame, stated), *_tiers(frame, stated, start=1)})
    if name is None:
        return None
    counts = frame[name].to_numpy(int)
    if counts.sum() > _MOST_CASES:
        raise InputError(
            f"{name!r} seems to count {counts.sum():,} cases, and the limit is {_MOST_CASES:,}",
            f"If it is a measurement, add: {as_flags({'as_is': name})}",
        )

    def table() -> pd.DataFrame:
        cases = frame.drop(columns=name).iloc[np.repeat(np.arange(len(frame)), counts)]
        return cases.sample(frac=1, random_state=0).reset_index(drop=True)

    done = f"each row was repeated that often, for {counts.sum():,} cases"
    return Mend(f"{name} looks like a count of cases", done, name, table, {})


def _group_id(frame: pd.DataFrame, stated: Stated) -> Mend | None:
    """The coarsest groups, since a cluster must hold all rows that depend on each other."""
    if stated.cluster is not None or (stated.time in frame and frame[stated.time].is_unique):
        return None
    tiered = _tiers(frame, stated)
    compared = [name for name in (stated.exposure, *stated.randomized_in(frame)) if name in frame]
    for name, groups in groups_in(frame, _kept(frame, stated)).items():
        found = f"{name} looks like the ID of {groups:,} groups"
        is_number = not is_category(frame[name].dtype)
        by_group = frame.groupby(name, observed=True)
        sets_the_exposure = any(by_group[column].nunique().max() <= 1 for column in compared)
        if name in tiered and not (is_named_as_an_id(name) and (is_number or sets_the_exposure)):
            continue  # The user takes it for a variable, and it can be one.
        needs_clusters = sets_the_exposure or stated.time or (is_number and stated.names_the_test)
        if groups >= _MANY_GROUPS or needs_clusters:
            return Mend(found, "its rows were taken as clusters", name, None, {"cluster": name})
        if is_number:
            as_category = frame.astype({name: "category"})
            return Mend(found, "it was taken as a category", name, as_category.copy, {})
    return None


def _periods(frame: pd.DataFrame, stated: Stated) -> Mend | None:
    """A stepped wedge, whose time the user did not name."""
    cluster, arms = stated.cluster, stated.randomized_in(frame)
    has_other_design = stated.time or stated.lags or stated.weights or stated.event
    if cluster not in frame or not arms or has_other_design:
        return None
    for name in sorted(set(filter(is_time_name, frame)) - _kept(frame, stated)):
        cells = frame.groupby([cluster, name], observed=True)[arms[0]].nunique()
        is_a_grid = 2 * len(cells) > frame[cluster].nunique() * frame[name].nunique()
        changes = frame.groupby(cluster, observed=True)[arms[0]].nunique().max() > 1
        is_a_wedge = is_a_grid and changes and cells.max() == 1
        if is_a_wedge and has_periods(frame, replace(stated, time=name)):
            found = f"Each {cluster} changes its {arms[0]} with {name}"
            return Mend(found, "that was taken as the time", name, None, {"time": name})
    return None


def _copies(frame: pd.DataFrame, stated: Stated) -> Mend | None:
    """As clusters, copies count once, and rows that are alike by chance lose little."""
    is_plain = not (stated.cluster or stated.time or stated.lags)
    groups = copies_in(frame) if is_plain and set(frame) - set(stated.as_is or ()) else None
    if groups is None:
        return None
    found = f"{len(frame) - groups.max() - 1:,} of {len(frame):,} rows repeat another"
    done = "each set of them was taken as a cluster"
    return Mend(
        found, done, _COPIES, lambda: frame.assign(**{_COPIES: groups}), {"cluster": _COPIES}
    )


_FINDERS = (_counts, _group_id, _periods, _copies)


def _kept(frame: pd.DataFrame, stated: Stated) -> set[str]:
    status = [] if stated.event is None else [name_and_level(str(stated.event), frame.columns)[0]]
    roles = [stated.cluster, stated.time, stated.weights, *status, *stated.asked]
    drawn = [as_dag(graph) for graph in (stated.dag, stated.truth) if graph is not None]
    named = [*roles, *stated.randomized_in(frame), *(stated.as_is or ())]
    return set(map(str, named)).union(*drawn)


def _tiers(frame: pd.DataFrame, stated: Stated, start: int = 0) -> Collection[str]:
    """The columns of the user's tiers, from the one at `start`."""
    knowledge = for_columns(stated.all_knowledge(), list(frame.columns))
    return [] if knowledge is None else list(itertools.chain(*knowledge.tiers[start:]))
