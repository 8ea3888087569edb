"""The edges that would mend a DAG's violated independences."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from .graph import Pair, UsersDag
from .separation import Statement, is_separated

if TYPE_CHECKING:
    import networkx as nx

Mend = tuple[str, str, str]  # A column, one of `ARROWS`, and another column.
ARROWS = DIRECTED, EITHER_WAY, HIDDEN_CAUSE = "->", "--", "<->"
_MOST_SHARED = 20  # Beyond so many edges, each violation is simply given its own.


def mends(
    dag: UsersDag, violated: Sequence[Statement], barred: Collection[Pair]
) -> dict[Statement, Mend]:
    """`violated` has the worst first. No edge makes a cycle, or is one of the `barred` causes."""
    graph = dag.graph()
    found: dict[Statement, Mend] = {}
    for statement in violated:
        if statement in found:
            continue
        a, b, _ = statement
        ways = [pair for pair in ((a, b), (b, a)) if _is_allowed(graph, *pair, barred)]
        rest = [each for each in violated if each not in found]
        if len(set(found.values())) >= _MOST_SHARED:
            rest = [statement]
        ended = {way: _ended_by(graph, [way], rest) for way in ways}
        if not ways:
            new = [(f"({a} <-> {b})", end) for end in (a, b)]
            mend, settled = (a, HIDDEN_CAUSE, b), _ended_by(graph, new, rest)
        else:
            cause, effect = max(ways, key=lambda way: len(ended[way]))
            is_open = len(ways) == 2 and ended[a, b] == ended[b, a]
            mend = (cause, EITHER_WAY if is_open else DIRECTED, effect)
            new, settled = [(cause, effect)], ended[cause, effect]
        graph.add_edges_from(new)
        found |= dict.fromkeys(settled, mend)
    return found


def _is_allowed(graph: "nx.DiGraph", cause: str, effect: str, barred: Collection[Pair]) -> bool:
    import networkx as nx

    return (cause, effect) not in barred and not nx.has_path(graph, effect, cause)


def _ended_by(
    graph: "nx.DiGraph", edges: list[Pair], statements: list[Statement]
) -> list[Statement]:
    mended = graph.copy()
    mended.add_edges_from(edges)
    return [statement for statement in statements if not is_separated(mended, statement)]
