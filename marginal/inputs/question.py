"""The user's question, in the names of the analysed variables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pcalg_bridge import InputError
from pcalg_bridge.common import quoted, with_nearest
from pcalg_bridge.graphs import Constraints, as_dag
from pcalg_bridge.independence import CheckedTable

from ..notes import Note
from .drawn import UsersDag, users_dag
from .stated import Stated


@dataclass(frozen=True)
class Question:
    """Each part is None if it was not asked for."""

    outcome: str | None = None
    exposure: str | None = None
    dag: UsersDag | None = None


def checked_question(stated: Stated, table: CheckedTable, known: Constraints | None) -> Question:
    """Refuse a question that cannot be answered, before any fit runs."""
    copies = {name for names in table.structure.earlier.values() for name in names}
    columns = [name for name in table.nodes if name not in copies]
    dag = None
    if stated.dag is not None:
        if type(table) is CheckedTable:
            raise InputError(
                "a DAG is checked with the table's test, and a learner of your own has none",
                "Check the DAG in a run without that learner.",
            )
        dag = users_dag(stated.dag, table.nodes, table.structure.earlier)
        stated, notes = _with_marks(stated, dag, table.nodes, columns)
        dag = replace(dag, notes=(*dag.notes, *notes))
    outcome = None if stated.outcome is None else str(stated.outcome)
    if outcome is not None and outcome not in columns:
        raise InputError(f"the outcome is not a column: {with_nearest([outcome], columns)}")
    exposure = None
    if stated.exposure is not None:
        if stated.n is not None:
            raise InputError("a covariance matrix has no rows, so it takes no exposure")
        exposure = _checked_exposure(str(stated.exposure), outcome, table, known)
        for role, name in (("exposure", exposure), ("outcome", outcome)):
            if dag is not None and name not in dag.observed:
                raise InputError(
                    f"the DAG lacks the {role}, {name!r}; its columns are {quoted(dag.observed)}",
                    "Add it to the DAG.",
                )
    return Question(outcome, exposure, dag)


def _with_marks(
    stated: Stated, dag: UsersDag, nodes: Sequence[str], columns: Sequence[str]
) -> tuple[Stated, list[Note]]:
    """The DAG's [exposure] and [outcome] stand for the flags that were not given."""
    roles = as_dag(stated.dag, nodes).nodes
    exposures, outcomes = (
        [name for name in roles if roles[name].get(role)] if given is None else [str(given)]
        for role, given in (("exposure", stated.exposure), ("outcome", stated.outcome))
    )
    if not exposures or exposures == outcomes:
        return stated, []
    is_one_pair = len(exposures) == len(outcomes) == 1
    are_measured = is_one_pair and exposures[0] in dag.observed and outcomes[0] in dag.observed
    if are_measured and outcomes[0] in columns and stated.n is None:
        return replace(stated, exposure=exposures[0], outcome=outcomes[0]), []
    if stated.exposure is not None:
        return stated, []
    said = (
        f"Your DAG marks {quoted(exposures)} as the exposure, but no effect was estimated. That "
        "needs one exposure and one outcome, as columns of rows: give --exposure and --outcome."
    )
    return stated, [
        Note("unknown name", said, "Your DAG's marks ask of no single pair of columns.")
    ]


def _checked_exposure(
    name: str, outcome: str | None, table: CheckedTable, known: Constraints | None
) -> str:
    """The variable that the column `name` stands for.

    With lags it is the copy of one step before, unless knowledge puts the exposure before the
    outcome within one time.
    """
    nodes, earlier = table.nodes, table.structure.earlier
    if name not in nodes:
        raise InputError(f"the exposure is not a column: {with_nearest([name], nodes)}")
    if outcome is None:
        raise InputError("an exposure needs an outcome", "Name one with --outcome.")
    if name == outcome:
        raise InputError(f"the exposure and the outcome are both {name!r}")

    def is_ruled_out(cause: str, effect: str) -> bool:
        pair = nodes.index(cause), nodes.index(effect)
        return known is not None and known.ruled_out[pair]

    comes_first = is_ruled_out(outcome, name) and not is_ruled_out(name, outcome)
    if earlier.get(name) and not comes_first:
        name = earlier[name][0]
    if is_ruled_out(name, outcome):
        raise InputError(
            f"your knowledge rules out {name!r} as a cause of {outcome!r}",
            "Put the outcome in a later tier than the exposure.",
        )
    return name
