"""What the effect of an exposure is adjusted for.

The user's DAG decides, if the table bears it out. Otherwise it is every earlier column, since a set
that a search picks drops weak confounders; unless the rows are too few for so many.

Adjusting for a column that follows the exposure can hide a part of its effect, or make a false one.
Knowledge settles a column where it can. Otherwise the data do, if most resamples' graphs agree that
it follows neither the exposure nor the outcome, or that it follows one of them.
"""

import enum
from itertools import compress
from typing import NamedTuple

from ..ancestry import ANCESTRAL, NON_ANCESTRAL
from ..dag import DagCheck
from ..probability import Runs
from ..scores import Run, ratio
from .by_cause import RegressionsByCause
from .estimates import EARLIER, LEARNED, NO_ADJUSTMENT, USERS_DAG
from .terms import Given

_AGREED = 0.8  # The share of resamples from which the data settle a column.
_ROWS_PER_TERM = 2  # A wide interval is better than a confounded one, so this is low.


class Role(enum.Flag):
    """Where a column stands to the exposure."""

    KNOWN_EARLIER, KNOWN_LATER, FOUND_EARLIER, FOUND_LATER, UNSETTLED = 1, 2, 4, 8, 16
    EARLIER, LATER = KNOWN_EARLIER | FOUND_EARLIER, KNOWN_LATER | FOUND_LATER
    KNOWN = KNOWN_EARLIER | KNOWN_LATER

    def among(self, roles: dict[str, "Role"]) -> tuple[str, ...]:
        return tuple(name for name, role in roles.items() if role in self)


class Choice(NamedTuple):
    """The sets of each way of adjusting. The learned graphs have many, and a DAG may have none."""

    reported: str
    sets: dict[str, list[Given]]

    @property
    def adjusted(self) -> Given:
        """The commonest set of the reported way."""
        sets = self.sets[self.reported]
        return max(sorted(set(sets)), key=sets.count, default=())


def roles_of(runs: Runs, exposure: str, outcome: str) -> dict[str, Role]:
    """Of every other column. The first case that holds decides."""
    run, nodes, settled = runs.with_dags or runs.main, runs.main.nodes, runs.main.settled
    x, y, tally = nodes.index(exposure), nodes.index(outcome), run.tallies[run.edges_judged_by]
    is_no_cause = ratio(tally.non_ancestral, tally.held) >= _AGREED
    is_cause = tally.frequency >= _AGREED
    earlier, later = is_no_cause[x] & is_no_cause[y], is_cause[x] | is_cause[y]
    if run.lags[x]:  # The present shows what it causes within one time.
        present = run.present
        earlier, later = is_no_cause[present[x], present], is_cause[present[x], present]
    cases = {
        Role.KNOWN_EARLIER: settled[x] == NON_ANCESTRAL,
        Role.KNOWN_LATER: (settled[:, x] == NON_ANCESTRAL) | (settled[x] == ANCESTRAL),
        Role.FOUND_EARLIER: earlier,
        Role.FOUND_LATER: later,
    }
    return {
        name: next((role for role, holds in cases.items() if holds[k]), Role.UNSETTLED)
        for k, name in enumerate(nodes)
        if k not in (x, y)
    }


def observational(
    by_cause: RegressionsByCause,
    runs: Runs,
    roles: dict[str, Role],
    pair: tuple[str, str],
    dag: DagCheck | None,
) -> Choice:
    exposure, earlier, reported = pair[0], set(Role.EARLIER.among(roles)), EARLIER
    regressions, every = by_cause.adjusting(exposure, earlier)
    sets: dict[str, list[Given]] = {NO_ADJUSTMENT: [()], EARLIER: [every]}
    learned = [] if runs.with_dags is None else adjustment_sets(runs.with_dags, exposure)
    if learned:
        sets[LEARNED] = [by_cause.completed(regressions, exposure, earlier & s) for s in learned]
        if regressions.rows_per_term(*pair, every) < _ROWS_PER_TERM:
            reported = LEARNED
    if dag is not None:
        sets[USERS_DAG] = dag.valid_sets(*pair, (~Role.KNOWN_LATER).among(roles))
        sets[USERS_DAG] = sets[USERS_DAG] or dag.valid_sets(*pair, runs.main.nodes)
        if all(dag.leaves_valid(*pair, each) for each in sets[USERS_DAG]):
            reported = USERS_DAG  # Also with no set: no table can show that nothing is hidden.
    return Choice(reported, sets)


def adjustment_sets(search: Run, cause: str) -> list[frozenset[str]]:
    """What each of boss's DAGs says to adjust for.

    In a DAG without hidden confounders, regressing y on x and the parents of x gives the total
    effect of x (the idea of IDA; Maathuis, Kalisch and Bühlmann, 2009).

    The parents of an earlier copy of a column lie before the times that the DAGs hold. So its set
    is every earlier time, and of its own time all that it does not cause. What it causes at its own
    time is read from the present, whose own history is in the DAGs.
    """
    x, lags = search.nodes.index(cause), search.lags
    adjusted = search.dags[:, :, x]
    if lags[x]:
        present = search.present
        follows = search.dag_ancestors[:, present[x], present]
        same_time = (lags == lags[x]) & (present != present[x])
        adjusted = (adjusted & ~same_time) | (lags > lags[x]) | (same_time & ~follows)
    rows = [row.tobytes() for row in adjusted]
    sets = {row: frozenset(compress(search.nodes, row)) for row in set(rows)}
    return [sets[row] for row in rows]
