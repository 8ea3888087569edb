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
from typing import Any, TypeAlias

from ..inputs import UsersDag

Graph: TypeAlias = Any  # One of networkx, which is imported only once there is a DAG.
Statement = tuple[str, str, tuple[str, ...]]  # Two columns, and those that separate them.


def implied_independences(dag: UsersDag) -> Iterator[Statement]:
    """One for each pair that some columns separate. The second of the pair is the later."""
    graph, columns = dag.graph(), set(dag.observed)
    past = {name: own[k + 1 :] for own in dag.copies for k, name in enumerate(own)}
    in_order = sorted(dag.observed, key=lambda name: (len(_moral(graph, name)), name))
    for a, b in itertools.combinations(in_order, 2):
        if graph.has_edge(a, b):
            continue
        moral = _moral(graph, a, b)
        near_b = _first_met(moral, b, columns)
        if a not in near_b:
            # The tests count on a column's own past being held fixed.
            own_past = {*past.get(a, ()), *past.get(b, ())} & set(moral) & columns - {a}
            given = _first_met(moral, a, near_b) | own_past
            yield a, b, tuple(name for name in dag.observed if name in given)


def adjustment_set(
    dag: UsersDag, exposure: str, outcome: str, usable: Collection[str]
) -> tuple[str, ...] | None:
    """Those of the `usable` columns to adjust for, or None if no set of them is valid."""
    graph = dag.graph()
    allowed = (set(usable) & set(dag.observed)) - descendants(graph, exposure)
    graph.remove_edges_from(list(graph.out_edges(exposure)))
    found = _first_met(_moral(graph, exposure, outcome), outcome, allowed | {exposure})
    return None if exposure in found else tuple(name for name in dag.observed if name in found)


def is_valid_set(graph: Graph, exposure: str, outcome: str, adjusted: Collection[str]) -> bool:
    """By the back-door criterion."""
    back_doors = graph.copy()
    back_doors.remove_edges_from(graph.out_edges(exposure))
    are_closed = is_separated(back_doors, exposure, outcome, adjusted)
    return are_closed and descendants(graph, exposure).isdisjoint(adjusted)


def is_separated(graph: Graph, a: str, b: str, given: Collection[str]) -> bool:
    return a not in _first_met(_moral(graph, a, b, *given), b, {a, *given})


def descendants(graph: Graph, name: str) -> set[str]:
    import networkx as nx

    return nx.descendants(graph, name)


def _moral(graph: Graph, *names: str) -> Graph:
    """The moral graph of these nodes and their ancestors."""
    import networkx as nx

    nodes = set(names).union(*(nx.ancestors(graph, name) for name in names))
    return nx.moral_graph(graph.subgraph(nodes).copy())


def _first_met(moral: Graph, start: str, stops: set[str]) -> set[str]:
    """The `stops` that some walk from `start` meets before any other."""
    import networkx as nx

    passable = moral.subgraph((set(moral) - stops) | {start})
    return set(nx.node_boundary(moral, nx.node_connected_component(passable, start)))
