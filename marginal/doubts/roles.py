"""Columns that may have a role which the user did not state: weights, a status, a case number.

Nothing in their values tells them from measurements, so they are known chiefly by their names.
"""

import functools
import re
from collections.abc import Collection, Iterator

import pandas as pd

from pcalg_bridge.graphs import NO_TIER
from pcalg_bridge.independence import is_category

from ..inputs import Inputs
from ..tables import case_numbers, groups_in, is_named_as_an_id
from .doubt import Doubt, either_end, every_pair

_OF_A_SAMPLE = (
    "samp(?:le|ling)?|survey|svy|design|final|fnl|person|per|pers|household|hh|pop(?:ulation)?"
    "|case|prob(?:ability)?|post_?strat(?:ification)?|psp|rake|raking|raked|panel|analysis|an|ip"
    "|p|d|pw"
)
_WEIGHT = re.compile(
    rf"(?:.*[ _.-])?(?:(?:{_OF_A_SAMPLE})[ _.-]?(?:weights?|wgh?ts?|wts?)|ipt?w)\d*(?:[ _.-].*)?"
    r"|pw|weights|wt(?:mec|int|ss|saf|fa)\w*|_?llcpwt|.*finwt\d*",
    re.IGNORECASE,
)
_PLAIN_WEIGHT = re.compile(r"(?:weight|wgh?t|wt|w)\d*", re.IGNORECASE)
_PART = r"(?:.*[ _.-])?(?:{})(?:[ _.-].*|\d)?"
_DURATION = re.compile(
    _PART.format(
        r"\w{0,4}time|days|weeks?|months|years|surv(?:ival)?|duration|follow.?up|tte|os|pfs|t|tenure|lenfol|aval"
    ),
    re.IGNORECASE,
)
_STATUS = re.compile(
    r"(?:(?:vital|os|pfs|surv\w*|fu|f)[ _.-]?)?stat(?:us)?\d?|"
    + _PART.format(
        r"event|cens\w*|cnsr|death|dead|died|alive|recur\w*|relapsed?|arrest|failed|failure|observed|delta|churn\w*"
    ),
    re.IGNORECASE,
)
_MANY_TIMES, _MOST_STATES = 10, 3


def weight_doubts(inputs: Inputs, names: Collection[str]) -> Iterator[Doubt]:
    for name in names:
        if inputs.stated.weights is None and _is_weight(name, inputs.frame[name]):
            facts, flags = {name: f"{name} looks like a sampling weight"}, {"weights": name}
            reading = functools.partial(inputs.read_otherwise, **flags)
            yield Doubt(facts, "", every_pair, "If it is one", {name: flags}, reading)


def status_doubts(inputs: Inputs, names: Collection[str]) -> Iterator[Doubt]:
    """Each time goes with the status that stands nearest to it in the table."""
    frame, known, nodes = inputs.frame, inputs.learner.constraints, inputs.table.nodes
    states = [n for n in filter(_STATUS.fullmatch, names) if frame[n].nunique() <= _MOST_STATES]
    if not states or inputs.stated.time is not None or inputs.stated.lags is not None:
        return
    place = frame.columns.get_loc
    for time in filter(_DURATION.fullmatch, names):
        column = frame[time]
        if is_category(column.dtype) or column.min() < 0 or column.nunique() <= _MANY_TIMES:
            continue
        status = min(states, key=lambda name: abs(place(name) - place(time) - 0.25))
        tiers = [NO_TIER if known is None else known.tier[nodes.index(n)] for n in (time, status)]
        is_at_baseline = NO_TIER < tiers[0] < tiers[1] and time != inputs.stated.outcome
        if is_at_baseline or (inputs.follow_up and inputs.follow_up.outcome == time):
            continue
        facts = dict.fromkeys((time, status), f"{time} stands beside {status}")
        meaning = ", as a censored time and its status would"
        flags = {"outcome": time, "event": status}
        condition, remedies = "If it is a time to an event", dict.fromkeys(facts, flags)
        reading = functools.partial(inputs.read_otherwise, **flags)
        yield Doubt(facts, meaning, either_end, condition, remedies, reading, outcome=time)


def id_doubts(inputs: Inputs, names: Collection[str]) -> list[Doubt]:
    """Those that no mend took: of a case, or of a group beside the clusters."""
    frame = inputs.frame
    ids = [name for name in case_numbers(frame) if name in names]
    if inputs.stated.cluster is not None:
        ids += groups_in(frame[list(filter(is_named_as_an_id, names))])
    facts = {name: f"{name} looks like an ID" for name in ids}
    remedies = {name: {"drop": [name]} for name in ids}
    doubt = Doubt(facts, ", which measures nothing", either_end, "If it is one", remedies)
    return [doubt] if ids else []


def _is_weight(name: str, column: pd.Series) -> bool:
    """A column that is only called weight is more often a body's, unless its mean is 1."""
    is_named = _WEIGHT.fullmatch(name)
    if not (is_named or _PLAIN_WEIGHT.fullmatch(name)) or is_category(column.dtype):
        return False
    return bool(column.min() >= 0 and (is_named or abs(column.mean() - 1) < 0.02))
