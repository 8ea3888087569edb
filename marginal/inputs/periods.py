"""Times that are periods in which groups are compared, and not steps of a series.

That is so in repeated cross-sections, whose rows at one time are other cases than at the next, and
in a trial whose units change their arm: a crossover or a stepped wedge. Each period's level is
taken out, and each cluster's.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from pcalg_bridge import InputError, Knowledge
from pcalg_bridge.common import Problem, joined, quoted
from pcalg_bridge.independence import is_category

from ..notes import Note, refusal
from ..rows import Arranged, arrange, left_out
from .stated import Stated

_MOST_PERIODS_OF_A_CROSSOVER = 6  # A longer one is a series.
_ABSORBED = 1e-9


def has_periods(frame: pd.DataFrame, stated: Stated) -> bool:
    cluster, time = stated.cluster, stated.time
    keys = [name for name in (cluster, time) if name is not None]
    if time is None or cluster == time or frame.empty or not set(keys) <= set(frame):
        return False
    shares_times = frame.groupby(keys, observed=True).size().median() >= 2
    if shares_times and (cluster is not None or not _has_units(frame, time)):
        if stated.lags is not None:
            raise InputError(
                f"several rows share each time in {time!r}, so none has one row before it",
                "Leave --lags out, to compare rows within periods. If units are measured again, "
                "name their column with --cluster.",
            )
        return True
    if stated.by_periods or cluster is None or stated.lags is not None:
        return stated.by_periods
    is_short = frame[time].nunique() <= _MOST_PERIODS_OF_A_CROSSOVER
    return any(
        is_short or switching_times(frame, arm, cluster, time)
        for arm in stated.randomized_in(frame)
        if frame.groupby(cluster, observed=True)[arm].nunique().max() > 1
    )


def within_periods(frame: pd.DataFrame, knowledge: Knowledge | None, stated: Stated) -> Arranged:
    from scipy import sparse

    cluster, time = stated.cluster, str(stated.time)
    undated = frame[time].isna()
    notes = left_out(undated, f"having no {time!r}")
    rows = arrange(frame[~undated], knowledge, cluster=cluster)
    periods = pd.factorize(rows.frame[time].astype(str), sort=True)[0]
    terms = sparse.csr_matrix((np.ones(len(periods)), (np.arange(len(periods)), periods)))
    structure = replace(rows.structure, time_terms=terms, own_levels=cluster is not None)
    taken_out = [f"each {name}'s own level" for name in (cluster, time) if name is not None]
    variables = rows.frame.drop(columns=time)
    numbers = variables.loc[:, [not is_category(dtype) for dtype in variables.dtypes]].astype(float)
    numbers = numbers.loc[:, numbers.nunique() > 1]
    left = np.nanvar(structure.take_out(numbers.to_numpy()), axis=0)
    absorbed = list(numbers.columns[left < _ABSORBED * numbers.var()])
    if absorbed:
        cause = (
            f"time alone sets how {quoted(absorbed)} changes, so it cannot be told from {time!r}"
        )
        raise refusal([Problem.drop(cause, absorbed)._replace(sources=tuple(absorbed))])
    notes.append(Note("taken out", f"Compared rows within periods, less {joined(taken_out)}."))
    recorded = rows.recorded | {"time": time, "taken_out": taken_out}
    return replace(
        rows, frame=variables, structure=structure, recorded=recorded, notes=(*rows.notes, *notes)
    )


def switching_times(frame: pd.DataFrame, name: str, cluster: str, time: str) -> int:
    """At how many times units switch a column of two levels, if each does so once and for good."""
    rows = frame[[name, cluster, time]].dropna()
    if rows[name].nunique() != 2:
        return 0
    is_on = (rows[name] != rows[name].iloc[0]).astype(float)
    states = is_on.groupby([rows[cluster], rows[time]], observed=True).mean().unstack()
    if (states % 1 > 0).any(axis=None):  # It differs among the rows of one unit and time.
        return 0
    if is_category(rows[time].dtype):  # Their order is that in which units switch.
        states = states[states.mean().sort_values(kind="stable").index]
    changes = states.ffill(axis=1).diff(axis=1).fillna(0)
    is_one_way = (changes >= 0).all(axis=None) or (changes <= 0).all(axis=None)
    return int(changes.any().sum()) if is_one_way else 0


def _has_units(frame: pd.DataFrame, time: str) -> bool:
    """Whether it is a panel, though the user did not name its units."""
    few = [name for name in frame if name != time and 2 * frame[name].nunique() <= len(frame)]
    return any(not frame.duplicated([name, time]).any() for name in few)
