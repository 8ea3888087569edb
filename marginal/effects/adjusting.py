"""What the effect of an exposure is adjusted for.

The user's DAG decides, if the table bears it out. Otherwise it is every earlier column, since a set
that a search picks drops weak confounders; unless the rows are too few for so many.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ..dag import DagCheck, adjustment_set
from ..probability import Runs
from .by_cause import RegressionsByCause
from .estimates import EARLIER, LEARNED, NO_ADJUSTMENT, USERS_DAG
from .learned import adjustment_sets
from .roles import Roles

_ROWS_PER_TERM = 2  # A wide interval is better than a confounded one, so this is low.
Sets = list[tuple[str, ...]]


class Choice(NamedTuple):
    """The sets of each way of adjusting. The learned graphs have many, and a DAG may have none."""

    reported: str
    sets: dict[str, Sets]

    @property
    def adjusted(self) -> tuple[str, ...]:
        """The commonest set of the reported way."""
        sets = self.sets[self.reported]
        return max(sorted(set(sets)), key=sets.count, default=())


def observational(
    by_cause: RegressionsByCause, runs: Runs, roles: Roles, x: int, y: int, dag: DagCheck | None
) -> Choice:
    """`x` and `y` are the places of the exposure and the outcome."""
    nodes, own = runs.main.nodes, by_cause.of_cause(x, [roles.earlier])

    def named(columns: Iterable[int]) -> tuple[str, ...]:
        return own.regressions.terms.names(own.completed(tuple(columns)))

    sets: dict[str, Sets] = {NO_ADJUSTMENT: [()], EARLIER: [named(roles.earlier)]}
    reported = EARLIER
    learned = [] if runs.with_dags is None else adjustment_sets(runs.with_dags, x)
    if learned:
        sets[LEARNED] = [named(set(each) & set(roles.earlier)) for each in learned]
        if own.regressions.rows_per_term(x, y, own.completed(roles.earlier)) < _ROWS_PER_TERM:
            reported = LEARNED
    if dag is not None:
        may_come_before = [nodes[k] for k in (*roles.earlier, *roles.unsettled, *roles.found_later)]
        sets[USERS_DAG] = by_the_dag(dag, nodes[x], nodes[y], may_come_before)
        sets[USERS_DAG] = sets[USERS_DAG] or by_the_dag(dag, nodes[x], nodes[y], nodes)
        if all(dag.leaves_valid(nodes[x], nodes[y], each) for each in sets[USERS_DAG]):
            reported = USERS_DAG  # Also with no set: no table can show that nothing is hidden.
    return Choice(reported, sets)


def by_the_dag(dag: DagCheck, exposure: str, outcome: str, usable: Iterable[str]) -> Sets:
    """One valid set of the `usable` columns, or none."""
    names = adjustment_set(dag.dag, exposure, outcome, list(usable))
    return [] if names is None else [tuple(sorted(names))]
