"""Remedies for a refused table that fit the study.

A test knows only that a column is in its way, and advises dropping it. But that column may be what
the study is about, an earlier copy that no file holds, or the ID of a cluster or a time.
"""

import contextlib
import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.common import Problem, quoted
from pcalg_bridge.graphs import matching
from pcalg_bridge.independence import holds_dates, is_category

from ..notes import refusal
from ..rows import steps_of
from ..tables import FEWEST_GROUPS, is_named_as_an_id
from .stated import Stated

_LAG = re.compile(r"\[t-\d+\]$")


@contextlib.contextmanager
def advising(frame: pd.DataFrame, stated: Stated) -> Iterator[None]:
    """A refusal of `frame` within this gets the remedies of `advised`."""
    try:
        yield
    except InputError as error:
        problems = advised(error.problems, frame, stated)
        if not problems:
            raise
        raise refusal(problems) from None


def advised(problems: Sequence[Problem], frame: pd.DataFrame, stated: Stated) -> list[Problem]:
    """`frame` is the user's own table."""
    knowledge, cluster, time = stated.all_knowledge(), stated.cluster, stated.time
    randomized = () if knowledge is None else knowledge.randomized
    names = [*frame.columns, *(name for problem in problems for name in problem.columns)]
    kept = {*stated.asked, *(name for word in randomized for name in matching(word, names))}
    problems = _in_own_names(problems, frame)
    if cluster is None:
        cluster = _advise_cluster(problems, frame, kept)
    if time is None and (cluster is None or cluster in frame):
        _advise_time(problems, frame, cluster)
    return [_sparing(problem, frame, kept) for problem in problems]


def _in_own_names(problems: Sequence[Problem], frame: pd.DataFrame) -> list[Problem]:
    """An earlier copy has its column's faults, so they are given once."""

    def own(names: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(name if name in frame else _LAG.sub("", name) for name in names))

    found: list[Problem] = []
    for problem in problems:
        remedy, sources = dict(problem.remedy), own(problem.sources)
        for flag in {"drop", "categorical"} & set(remedy):
            remedy[flag] = own(remedy[flag])
        of_copies = problem.columns and all(_LAG.search(name) for name in problem.columns)
        if of_copies and len(problem.sources) == 1 and problem.sources[0] in frame:
            remedy["drop"], sources = sources, remedy["drop"]  # A lag that was made by hand.
        if not (of_copies and any(remedy == other.remedy for other in found)):
            found.append(problem._replace(remedy=remedy, sources=tuple(sources)))
    return found


def _advise_cluster(problems: list[Problem], frame: pd.DataFrame, kept: set[str]) -> str | None:
    """Changes the first problem that a cluster settles, and gives its column."""
    for k, problem in enumerate(problems):
        dropped = problem.remedy.get("drop", [])
        for name in [*problem.sources, *dropped]:
            if name in kept or name not in frame or not _is_group_id(frame[name]):
                continue
            set_by_it = [other for other in dropped if _sets(frame[name], frame[other])]
            if set_by_it and problem.sources != tuple(set_by_it):  # Not by its own past.
                cause = f"{problem.cause}; {name!r} looks like the ID of a group of rows"
                rest = [other for other in dropped if other not in set_by_it]
                remedy = {"cluster": name} | ({"drop": rest} if rest else {})
                problems[k] = problem._replace(cause=cause, remedy=remedy)
                return name
    return None


def _is_group_id(column: pd.Series) -> bool:
    """Many labels, each shared by several rows."""
    sizes = column.value_counts()
    sizes = sizes[sizes > 0]
    if not is_category(column.dtype) or len(sizes) < FEWEST_GROUPS or sizes.median() < 2:
        return False
    as_numbers = pd.to_numeric(sizes.index.astype(str).str.replace(",", "."), errors="coerce")
    is_mostly_numbers = as_numbers.notna().mean() > 0.5
    is_declared = isinstance(column.dtype, pd.CategoricalDtype)
    return not holds_dates(column) and (is_declared or not is_mostly_numbers)


def _sets(groups: pd.Series, column: pd.Series) -> bool:
    """Whether it keeps one value in each group. To number a category's levels is no sign of IDs."""
    could_number = not is_category(column.dtype) and not is_named_as_an_id(str(groups.name))
    if could_number and column.nunique() == groups.nunique() == column.max() - column.min() + 1:
        return False
    return bool((column.groupby(pd.factorize(groups)[0]).nunique() <= 1).all())


def _advise_time(problems: list[Problem], frame: pd.DataFrame, cluster: str | None) -> None:
    for k, problem in enumerate(problems):
        name, *others = problem.remedy.get("drop") or [None]
        if others or name not in frame or name == cluster:
            continue
        is_a_clock = holds_dates(frame[name]) or problem.sources == (name,)
        if is_a_clock and _is_time_axis(frame, name, cluster):
            problems[k] = problem._replace(remedy={"time": name})
            return


def _is_time_axis(frame: pd.DataFrame, name: str, cluster: str | None) -> bool:
    """It has even steps, unlike a date of birth."""
    keys = frame[[name] if cluster is None else [name, cluster]].dropna()
    if keys.empty:
        return False
    clusters = np.zeros(len(keys), int) if cluster is None else pd.factorize(keys[cluster])[0]
    try:
        steps = steps_of(keys[name], clusters)
    except InputError:
        return False
    return steps.is_regular and not steps.repeated.any()


def _sparing(problem: Problem, frame: pd.DataFrame, kept: Collection[str]) -> Problem:
    """Drop one of the columns that determine a needed one, or else advise nothing."""
    dropped = problem.remedy.get("drop", [])
    needed = [name for name in dropped if name in kept]
    if not needed:
        return problem
    arms = [name for name in (*needed, *problem.sources) if name in frame]
    if all(name in kept for name in arms) and _are_indicators(frame[arms]):
        cause = (
            f"{quoted(sorted(arms))} mark the arms of one trial, so leave out the control's column"
        )
        return Problem(f"{problem.cause}; {cause}, with --drop", {}, problem.columns)
    others = [name for name in dropped if name not in kept]
    instead = [name for name in problem.sources if name not in kept and name not in dropped]
    remedy = {flag: value for flag, value in problem.remedy.items() if flag != "drop"}
    if others or instead:
        remedy["drop"] = others or instead[-1:]
    return problem._replace(remedy=remedy)


def _are_indicators(columns: pd.DataFrame) -> bool:
    """Whether each row has a 1 in just one of them."""
    are_binary = columns.shape[1] > 1 and columns.isin([0, 1]).all(axis=None)
    return bool(are_binary and (columns.astype(int).sum(axis=1) == 1).all())
