"""A time to an event and its status, which stand as one variable in the graph.

That variable is the martingale residual of a model with no covariates, turned so that more is
longer. Neither the time nor the status would do: if one group is followed for less long, both
depend on the group, and the residual does not.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.common import quoted
from pcalg_bridge.independence import is_category

from ..notes import Note, as_flags
from ..rows import Arranged, column_named
from .measured import FollowUp, level_named, level_text, name_and_level
from .stated import Stated

_EVENT = re.compile(r"dead|died|death|deceased|event|fail(?:ed|ure)?|relapsed?|recur\w*|yes|y|true")
_NO_EVENT = re.compile(r"alive|living|censor\w*|surviv\w*|no|n|false|none|(?:no|not)[ _-]\w+")
_NAMED_FOR_NO_EVENT = re.compile(r"cens|cnsr|alive|surviv", re.IGNORECASE)  # 1 may mean either.


def status_of(frame: pd.DataFrame, stated: Stated) -> tuple[str, str]:
    """The column of `stated.event`, and its level that marks an event."""
    name, level = name_and_level(str(stated.event), frame.columns)
    if stated.outcome is None:
        raise InputError("--event needs the column of times", "Name it with --outcome.")
    name = stated.column_of("event", name, frame)
    outcome = column_named(frame, "outcome", stated.outcome)
    if is_category(frame[outcome].dtype) or (frame[outcome] < 0).any():
        raise InputError(
            f"with --event, {outcome!r} must hold times: numbers that are not negative"
        )
    if level is not None:
        return name, level_named(frame[name], level, "--event")
    levels = sorted({level_text(each) for each in frame[name].dropna().unique()})
    # Words say what happened, whatever the column is called.
    are_words = all(len(each) > 3 and each.lower() not in ("true", "false") for each in levels)
    level = _event_in(levels) if are_words or not _NAMED_FOR_NO_EVENT.search(name) else None
    if level is None:
        raise InputError(
            f"it is not clear which level of {name!r} is the event: {quoted(levels)}",
            f"Say which, as in {as_flags({'event': f'{name}={levels[-1]}'})}. Others are censored.",
        )
    return name, level


def with_residual(
    rows: Arranged, outcome: str, status: str, level: str
) -> tuple[Arranged, FollowUp]:
    """`rows` still have both columns."""
    frame = rows.frame
    is_held = (frame[outcome].notna() & frame[status].notna()).to_numpy()
    time = np.where(is_held, frame[outcome].astype(float), np.nan)
    event = np.where(is_held, frame[status].astype(object).map(level_text) == level, np.nan)
    weights = np.asarray(rows.structure.weighed(np.ones(len(frame))))[is_held]
    residual = np.full(len(frame), np.nan)
    hazard = cumulative_hazard(time[is_held], event[is_held], weights, time[is_held])
    residual[is_held] = hazard - event[is_held]
    said = f"Took {status} = {level} as the event, in {np.nansum(event):,.0f} rows."
    rows = replace(
        rows,
        frame=frame.drop(columns=status).assign(**{outcome: residual}),
        recorded=rows.recorded | {"event": status, "event_level": level},
        notes=(*rows.notes, Note("event", said)),
    )
    return rows, FollowUp(outcome, time, event)


def cumulative_hazard(
    time: np.ndarray,
    event: np.ndarray,
    weights: np.ndarray,
    at: np.ndarray,
    risks: np.ndarray | float = 1,
) -> np.ndarray:
    """Nelson and Aalen's estimate `at` these times; Breslow's, if rows have relative `risks`."""
    times, place = np.unique(time, return_inverse=True)
    at_risk = np.bincount(place, weights * risks)[::-1].cumsum()[::-1]
    hazard = np.append(0, (np.bincount(place, weights * event) / at_risk).cumsum())
    return hazard[np.searchsorted(times, at, "right")]


def _event_in(levels: list[str]) -> str | None:
    """As R's ``Surv`` reads 0/1 and 1/2; or the one word for an event beside those for none."""
    if levels in (["0", "1"], ["1", "2"], ["1"]):
        return levels[-1]
    others = [level for level in levels if not _NO_EVENT.fullmatch(level.lower())]
    if len(others) == 1 and (len(levels) > 1 or _EVENT.fullmatch(others[0].lower())):
        return others[0]
    events = [level for level in levels if _EVENT.fullmatch(level.lower())]
    return events[0] if len(events) == 1 and len(levels) == 2 else None
