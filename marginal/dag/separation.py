"""What a DAG with hidden nodes implies: sets that separate two columns, and sets to adjust for.

Among the ancestors of a and b, d-separation is plain separation in the moral graph (Lauritzen and
others, 1990). So some set of columns separates the two only if the columns among those ancestors
do, and the ones that a walk from b meets first are enough. Of those, the ones that a walk from a
meets are a minimal set.

A set is valid for adjustment if it holds no descendant of the exposure, and separates it from the
outcome once its own arrows are removed (Pearl's back-door criterion). The columns that a walk from
the outcome meets first hold the outcome's other causes and no mere instrument, which makes an
estimate more precise.
"""

import itertools
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from ..inputs import UsersDag

if TYPE_CHECKING:
    import networkx as nx

Statement = tuple[str, str, tuple[str, ...]]  # Two columns, and those that separate them.


def implied_independences(dag: UsersDag) -> Iterator[Statement]:
    """One for each pair that some columns separate. The second of the pair is the later."""
    import networkx as nx

    graph, columns = dag.graph(), set(dag.observed)
    above = {name: nx.ancestors(graph, name) for name in dag.observed}
    past = {name: own[k + 1 :] for own in dag.copies for k, name in enumerate(own)}
    in_order = sorted(dag.observed, key=lambda name: (len(above[name]), name))
    for a, b in itertools.combinations(in_order, 2):
        if graph.has_edge(a, b):
            continue
        ancestors = above[a] | above[b]
        moral = nx.moral_graph(graph.subgraph(ancestors | {a, b}).copy())
        near_b = _first_met(moral, b, columns)
        if a not in near_b:
            # The tests count on a column's own past being held fixed.
            own_past = {*past.get(a, ()), *past.get(b, ())} & ancestors & columns - {a}
            given = _first_met(moral, a, near_b) | own_past
            yield a, b, tuple(name for name in dag.observed if name in given)


def adjustment_set(
    dag: UsersDag, exposure: str, outcome: str, usable: Collection[str]
) -> tuple[str, ...] | None:
    """Those of the `usable` columns to adjust for, or None if no set of them is valid."""
    import networkx as nx

    dag.check_has("exposure", exposure)
    dag.check_has("outcome", outcome)
    graph = dag.graph()
    allowed = (set(usable) & set(dag.observed)) - nx.descendants(graph, exposure)
    graph.remove_edges_from(list(graph.out_edges(exposure)))
    ancestors = nx.ancestors(graph, exposure) | nx.ancestors(graph, outcome)
    moral = nx.moral_graph(graph.subgraph(ancestors | {exposure, outcome}))
    found = _first_met(moral, outcome, allowed | {exposure})
    return None if exposure in found else tuple(name for name in dag.observed if name in found)


def is_valid_set(
    graph: "nx.DiGraph", exposure: str, outcome: str, adjusted: Collection[str]
) -> bool:
    """By the back-door criterion."""
    import networkx as nx

    if not nx.descendants(graph, exposure).isdisjoint(adjusted):
        return False
    graph = graph.copy()
    graph.remove_edges_from(list(graph.out_edges(exposure)))
    return is_separated(graph, (exposure, outcome, tuple(adjusted)))


def is_separated(graph: "nx.DiGraph", statement: Statement) -> bool:
    import networkx as nx

    a, b, given = statement
    d_separated = getattr(nx, "is_d_separator", None) or nx.d_separated  # Renamed in networkx 3.3.
    return bool(d_separated(graph, {a}, {b}, set(given)))


def _first_met(moral: "nx.Graph", start: str, stops: set[str]) -> set[Any]:
    """The `stops` that some walk from `start` meets before any other."""
    import networkx as nx

    passable = moral.subgraph((set(moral) - stops) | {start})
    return set(nx.node_boundary(moral, nx.node_connected_component(passable, start)))
