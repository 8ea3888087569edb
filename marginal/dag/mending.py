"""The edges that would mend a DAG's violated independences."""

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from ..inputs import Pair, UsersDag
from .separation import Statement, is_separated

if TYPE_CHECKING:
    import networkx as nx

Mend = tuple[str, str, str]  # A column, one of `ARROWS`, and another column.
ARROWS = DIRECTED, EITHER_WAY, HIDDEN_CAUSE = "->", "--", "<->"
_MOST_SHARED = 20  # Beyond so many edges, each violation is simply given its own.


def mends(
    dag: UsersDag, violated: Sequence[Statement], barred: Collection[Pair]
) -> dict[Statement, Mend]:
    """`violated` has the worst first, and each edge serves all later ones that it would end.

    An edge has a direction only if the other would make a cycle, or is among the `barred` causes.
    """
    graph = dag.graph()
    found: dict[Statement, Mend] = {}
    count = 0
    for statement in violated:
        if statement in found:
            continue
        a, b, _ = statement
        ways = [pair for pair in ((a, b), (b, a)) if _is_allowed(graph, *pair, barred)]
        if len(ways) == 1:
            mend = (ways[0][0], DIRECTED, ways[0][1])
        else:
            mend = (a, EITHER_WAY if ways else HIDDEN_CAUSE, b)
        ended, count = [statement], count + 1
        if count <= _MOST_SHARED:
            ended = [each for each in violated if each not in found]
            for edges in [[way] for way in ways] or [_hidden_cause(a, b)]:
                ended = _ended_by(graph, edges, ended)
        found |= dict.fromkeys(ended, mend)
    return found


def mended_graphs(dag: UsersDag, pairs: Collection[Pair]) -> Iterator["nx.DiGraph"]:
    """The DAG with a hidden cause of each of the `pairs`; then that with each edge of one pair."""
    graph = dag.graph()
    graph.add_edges_from(edge for pair in pairs for edge in _hidden_cause(*pair))
    yield graph
    for a, b in pairs:
        for edge in ((a, b), (b, a)):
            if _is_allowed(graph, *edge, barred=()):
                mended = graph.copy()
                mended.add_edge(*edge)
                yield mended


def _hidden_cause(a: str, b: str) -> list[Pair]:
    return [(f"({a} <-> {b})", end) for end in (a, b)]


def _is_allowed(graph: "nx.DiGraph", cause: str, effect: str, barred: Collection[Pair]) -> bool:
    import networkx as nx

    return (cause, effect) not in barred and not nx.has_path(graph, effect, cause)


def _ended_by(
    graph: "nx.DiGraph", edges: list[Pair], statements: list[Statement]
) -> list[Statement]:
    mended = graph.copy()
    mended.add_edges_from(edges)
    return [statement for statement in statements if not is_separated(mended, statement)]
