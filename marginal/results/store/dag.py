"""The check of a user's DAG as JSON values."""

from typing import Any

from pcalg_bridge.graphs import as_dag, check_names

from ...dag import ARROWS, DagCheck, Independence, UsersDag
from ...output import NONE, field, require

_NUMBER = (float, NONE)
_INDEPENDENCE = {
    "a": str,
    "b": str,
    "given": [str],
    "p_value": float,
    "violated": bool,
    "strength": _NUMBER,
    "large": bool,
    "share": _NUMBER,
    "mend": ([str], NONE),
}


def encode_dag_check(check: DagCheck) -> dict[str, Any]:
    """The DAG's notes are stored with the result's others."""
    return {
        "observed": check.dag.observed,
        "hidden": check.dag.hidden,
        "edges": check.dag.edges,
        "copies": check.dag.copies,
        "independences": [row._asdict() for row in check.independences],
        "untested": check.untested,
        "alpha": check.alpha,
        "detectable": check.detectable,
    }


def decode_dag_check(stored: dict[str, Any], nodes: tuple[str, ...]) -> DagCheck:
    """The inverse of `encode_dag_check`. Call it within `reading`."""
    dag = UsersDag(
        observed=tuple(field(stored, "observed", [str])),
        hidden=tuple(field(stored, "hidden", [str])),
        edges=tuple((cause, effect) for cause, effect in field(stored, "edges", [[str]])),
        copies=tuple(map(tuple, field(stored, "copies", [[str]]))),
    )
    names = check_names([*dag.observed, *dag.hidden])
    require(set(dag.observed) <= set(nodes), "the DAG's columns are not the table's")
    require(set(as_dag(list(dag.edges))) <= set(names), "an edge of the DAG joins no nodes of it")
    return DagCheck(
        dag=dag,
        independences=tuple(
            _decode_row(row, dag) for row in field(stored, "independences", [dict])
        ),
        untested=field(stored, "untested", int),
        alpha=field(stored, "alpha", float),
        detectable=field(stored, "detectable", _NUMBER),
    )


def _decode_row(stored: dict[str, Any], dag: UsersDag) -> Independence:
    values = {name: field(stored, name, form) for name, form in _INDEPENDENCE.items()}
    values |= {name: tuple(value) for name, value in values.items() if isinstance(value, list)}
    row = Independence(**values)
    pairs = [{row.a, row.b}]
    require(row.violated == (row.mend is not None) >= row.large, "a violation is misshapen")
    if row.mend is not None:
        source, arrow, target = row.mend
        require(arrow in ARROWS, "a mending edge is misshapen")
        pairs.append({source, target})
    is_of_columns = all(len(pair) == 2 and pair <= set(dag.observed) for pair in pairs)
    require(is_of_columns, "an independence is not of two columns")
    require(all(set(edge) not in pairs for edge in dag.edges), "an independence is of an edge")
    return row
