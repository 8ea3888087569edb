"""The edges that would mend a DAG's violated independences."""

from collections.abc import Collection, Iterator, Sequence

from ..inputs import Pair, UsersDag
from .separation import Graph, Statement, descendants, is_separated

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
        ways = [pair for pair in _without_a_cycle(graph, a, b) if pair not in barred]
        if len(ways) == 1:
            mend = (ways[0][0], DIRECTED, ways[0][1])
        else:
            mend = (a, EITHER_WAY if ways else HIDDEN_CAUSE, b)
        ended, count = [statement], count + 1
        if count <= _MOST_SHARED:
            ended = [each for each in violated if each not in found]
            for edges in [[way] for way in ways] or [_hidden_cause(a, b)]:
                mended = _with(graph, edges)
                ended = [each for each in ended if not is_separated(mended, *each)]
        found |= dict.fromkeys(ended, mend)
    return found


def mended_graphs(dag: UsersDag, pairs: Collection[Pair]) -> Iterator[Graph]:
    """The DAG with a hidden cause of each of the `pairs`; then that with each edge of one pair."""
    graph = _with(dag.graph(), [edge for pair in pairs for edge in _hidden_cause(*pair)])
    yield graph
    for pair in pairs:
        yield from (_with(graph, [edge]) for edge in _without_a_cycle(graph, *pair))


def _hidden_cause(a: str, b: str) -> list[Pair]:
    return [(f"({a} <-> {b})", end) for end in (a, b)]


def _without_a_cycle(graph: Graph, a: str, b: str) -> list[Pair]:
    """The edges that could join the two."""
    return [(x, y) for x, y in ((a, b), (b, a)) if x not in descendants(graph, y)]


def _with(graph: Graph, edges: list[Pair]) -> Graph:
    mended = graph.copy()
    mended.add_edges_from(edges)
    return mended
