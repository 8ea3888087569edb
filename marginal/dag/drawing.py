"""Draws the user's DAG, with the edges that would mend it."""

from pcalg_bridge import PAG, Edge, Mark
from pcalg_bridge.graphs import Line, drawing_svg, lay_out

from ..inputs import UsersDag
from .check import DagCheck
from .mending import DIRECTED, EITHER_WAY, HIDDEN_CAUSE

_MOST_MENDS = 12
_MOST_NODES, _MOST_EDGES = 80, 200  # More cannot be read, and take long to lay out.
_MARKS = {
    DIRECTED: (Mark.TAIL, Mark.ARROW),
    EITHER_WAY: (Mark.TAIL, Mark.TAIL),
    HIDDEN_CAUSE: (Mark.ARROW, Mark.ARROW),
}
_DRAWN = Line(remark="yours")
_LARGE = Line(colour="#c2332b", width=2.4, dashed=True, remark="lacking")
_TRIVIAL = Line(colour="#a66a00", width=1.1, dashed=True, remark="lacking, but trivial")


def dag_svg(check: DagCheck) -> str:
    """Hidden nodes have dashed borders. Of a large DAG, only the part that matters is drawn."""
    dag = check.dag
    edges = {_edge(cause, DIRECTED, effect): _DRAWN for cause, effect in dag.edges}
    lacking: dict[Edge, Line] = {}
    for row in check.violations:
        if row.mend is not None and len(lacking) < _MOST_MENDS:
            lacking.setdefault(_edge(*row.mend), _LARGE if row.large else _TRIVIAL)
    edges |= lacking
    lines = {frozenset((edge.source, edge.target)): line for edge, line in edges.items()}
    nodes = _drawn_nodes(dag, list(edges), list(lacking))
    drawn = [edge for edge in edges if {edge.source, edge.target} <= set(nodes)]
    shown = [line for line in (_DRAWN, _LARGE, _TRIVIAL) if line in map(edges.get, drawn)]
    key = {"Edges": shown} if lacking else {}
    if left_out := len(dag.observed) + len(dag.hidden) - len(nodes):
        key[f"Too large to draw whole: {left_out:,} nodes are left out."] = []
    graph = PAG.from_edges(drawn, nodes)
    return drawing_svg(
        lay_out(graph.nodes, graph.edges),
        lambda i, j: lines[frozenset((nodes[i], nodes[j]))],
        key,
        hidden=dag.hidden,
    )


def _drawn_nodes(dag: UsersDag, edges: list[Edge], lacking: list[Edge]) -> list[str]:
    """The first that fits: all, the columns, the ends of lacking edges with neighbours or alone."""
    nodes, pairs = [*dag.observed, *dag.hidden], [{edge.source, edge.target} for edge in edges]
    ends = {end for edge in lacking for end in (edge.source, edge.target)}
    near = {node for pair in pairs if pair & ends for node in pair}
    for part in (set(nodes), set(dag.observed), near, ends):
        if len(part) <= _MOST_NODES and sum(pair <= part for pair in pairs) <= _MOST_EDGES:
            break
    return [node for node in nodes if node in part]


def _edge(source: str, arrow: str, target: str) -> Edge:
    return Edge(source, *_MARKS[arrow], target)
