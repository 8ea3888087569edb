"""What the user asks beside the graph: an outcome, an exposure, and the check of their own DAG."""

import functools
from dataclasses import dataclass
from typing import Any

from pcalg_bridge import InputError
from pcalg_bridge.errors import with_nearest

from ._plan import Plan
from .dag import DagCheck, UsersDag, adjustment_set, check_dag, check_has_a_test, users_dag
from .effects import DagAdvice, checked_exposure
from .resampling import Design


@dataclass(frozen=True)
class Asked:
    """Each part is None if it was not asked for. The names are those of analysed variables."""

    outcome: str | None
    exposure: str | None
    dag: UsersDag | None

    @classmethod
    def checked(cls, plan: Plan, outcome: object, exposure: object, dag: Any) -> "Asked":
        """Refuse a question that cannot be answered, before any fit runs."""
        table, columns = plan.design.table, list(plan.rows.variables.columns)
        y = None if outcome is None else str(outcome)
        if y is not None and y not in columns:
            raise InputError(f"the outcome is not a column: {with_nearest([y], columns)}")
        x = None if exposure is None else checked_exposure(exposure, y, plan.design)
        if dag is None:
            return cls(y, x, None)
        check_has_a_test(table)
        drawn = users_dag(dag, table.nodes, table.structure.earlier)
        if x is not None and y is not None:
            drawn.check_has("exposure", x)
            drawn.check_has("outcome", y)
        return cls(y, x, drawn)

    @property
    def notes(self) -> tuple[str, ...]:
        return () if self.dag is None else self.dag.notes

    def check_dag(self, design: Design) -> DagCheck | None:
        if self.dag is None:
            return None
        known = design.learner.constraints
        ruled_out = None if known is None else known.ruled_out
        return check_dag(design.table, self.dag, design.draws("bootstrap"), ruled_out)

    def advice(self, check: DagCheck | None) -> DagAdvice | None:
        """What the DAG says of the exposure's effect, if both were given."""
        if check is None or self.exposure is None or self.outcome is None:
            return None
        implied = functools.partial(adjustment_set, check.dag, self.exposure, self.outcome)
        stands = functools.partial(check.leaves_valid, self.exposure, self.outcome)
        return DagAdvice(adjustment_set=implied, stands=stands)
