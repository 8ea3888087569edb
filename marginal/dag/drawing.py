"""Draws the user's DAG, with the edges that would mend it."""

from pcalg_bridge import PAG, Edge, Mark
from pcalg_bridge.graphs import KeyEntry, Line, drawing_svg, lay_out

from .check import DagCheck
from .mending import DIRECTED, EITHER_WAY, HIDDEN_CAUSE

_MOST_MENDS = 12
_MARKS = {
    DIRECTED: (Mark.TAIL, Mark.ARROW),
    EITHER_WAY: (Mark.TAIL, Mark.TAIL),
    HIDDEN_CAUSE: (Mark.ARROW, Mark.ARROW),
}
_DRAWN = Line(remark="yours")
_LARGE = Line(colour="#c2332b", width=2.4, dashed=True, remark="lacking")
_TRIVIAL = Line(colour="#a66a00", width=1.1, dashed=True, remark="lacking, but trivial")


def dag_svg(check: DagCheck) -> str:
    """Hidden nodes have dashed borders."""
    dag = check.dag
    edges = {_edge(cause, DIRECTED, effect): _DRAWN for cause, effect in dag.edges}
    lacking: dict[Edge, Line] = {}
    for row in check.violations:
        if row.mend is not None and len(lacking) < _MOST_MENDS:
            lacking.setdefault(_edge(*row.mend), _LARGE if row.large else _TRIVIAL)
    edges |= lacking
    lines = {frozenset((edge.source, edge.target)): line for edge, line in edges.items()}
    nodes = [*dag.observed, *dag.hidden]
    shown = [line for line in (_DRAWN, _LARGE, _TRIVIAL) if line in edges.values()]
    return drawing_svg(
        lay_out(PAG.from_edges(edges, nodes)),
        lambda i, j: lines[frozenset((nodes[i], nodes[j]))],
        {"Edges": [KeyEntry(line) for line in shown]} if lacking else None,
        hidden=dag.hidden,
    )


def _edge(source: str, arrow: str, target: str) -> Edge:
    source_mark, target_mark = _MARKS[arrow]
    return Edge(source=source, source_mark=source_mark, target_mark=target_mark, target=target)
