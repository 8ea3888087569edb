"""The user's DAG, matched to the columns of a table."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from pcalg_bridge import InputError
from pcalg_bridge.common import quoted, with_nearest
from pcalg_bridge.graphs import as_dag, with_likely_columns

from ..notes import Note, one_line

if TYPE_CHECKING:
    import networkx as nx

Pair = tuple[str, str]
_HISTORY = "(the times before the earliest lag)"


@dataclass(frozen=True)
class UsersDag:
    """`users_dag` makes one.

    Attributes
    ----------
    observed, hidden
        Its nodes that are columns, in the table's order, and the others.
    edges
        Pairs of a cause and its effect, as they were drawn; with lags, also of a column's own past.
    copies
        With lags: each column that has earlier copies, and then those, latest first.
    notes
        What had to be assumed.
    """

    observed: tuple[str, ...]
    hidden: tuple[str, ...]
    edges: tuple[Pair, ...]
    copies: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = field(default=(), compare=False)

    def graph(self) -> "nx.DiGraph":
        """With lags, each edge holds at earlier times too, and those share a hidden history."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from([*self.observed, *self.hidden])
        graph.add_edges_from(self.edges)
        from_then = {name: own[k:] for own in self.copies for k, name in enumerate(own)}
        for cause, effect in self.edges:
            graph.add_edges_from(
                zip(from_then.get(cause, ()), from_then.get(effect, ()), strict=False)
            )
        earlier = [name for own in self.copies for name in own[1:] if name in graph]
        graph.add_edges_from((_HISTORY, name) for name in earlier)
        return graph

    def check_has(self, role: str, name: str) -> None:
        if name not in self.observed:
            raise InputError(
                f"the DAG lacks the {role}, {name!r}; its columns are {quoted(self.observed)}",
                "Add it to the DAG.",
            )


def users_dag(
    dag: Any, nodes: Sequence[str], earlier: Mapping[str, Sequence[str]] = MappingProxyType({})
) -> UsersDag:
    """`dag` is what `as_dag` takes, and `earlier` has each column's earlier copies among `nodes`.

    A node is hidden if it is marked as latent, or is no column.
    """
    graph = as_dag(dag, nodes)
    lagged = [name for names in earlier.values() for name in names]
    if lagged and not any(name in graph for name in lagged):
        raise InputError(
            "with lags, the DAG must say how many steps earlier each cause acts",
            f"Give it nodes for the earlier times too, such as {lagged[0]!r}.",
        )
    latent = {name for name, is_latent in graph.nodes(data="latent") if is_latent}
    copies = [(name, *names) for name, names in earlier.items()]
    copies = [own for own in copies if set(own) & set(graph) and not set(own) & latent]
    for own in copies:  # As in the analysis, each column may depend on its own past.
        graph.add_edges_from(itertools.combinations(own[::-1], 2))
    observed = [name for name in nodes if name in graph and name not in latent]
    lacking = [name for name in nodes if name not in graph]
    hidden = [name for name in graph if name not in observed]
    if len(observed) < 2:
        raise InputError(
            f"the DAG holds {len(observed)} of the columns, and needs at least 2; it lacks "
            f"{with_nearest(lacking, hidden)}, and its nodes are {quoted(graph)}"
        )
    notes = graph.graph["notes"]
    notes += _unmarked_note([name for name in hidden if name not in latent], lacking)
    unused = [name for name in nodes if name in latent]
    if unused:
        notes.append(
            f"Your DAG marks {quoted(unused)} as hidden, so its check uses no such column."
        )
    if lacking:
        notes.append(
            f"Your DAG lacks {quoted(lacking)}, so its check says nothing of them. List a node "
            "that has no edges on its own."
        )
    matched = UsersDag(
        observed=tuple(observed),
        hidden=tuple(hidden),
        edges=tuple(graph.edges()),
        copies=tuple(copies),
        notes=tuple(notes),
    )
    as_dag(matched.graph())  # An edge back in time makes a cycle.
    return matched


def marked(dag: Any, nodes: Sequence[str], role: str) -> list[str]:
    """The nodes with the `role` "exposure" or "outcome". `dag` is what `as_dag` takes."""
    return [name for name, is_marked in as_dag(dag, nodes).nodes(data=role) if is_marked]


def descendants(dag: UsersDag, name: str) -> tuple[str, ...]:
    """The columns that `name` causes, directly or not."""
    import networkx as nx

    below = nx.descendants(dag.graph(), name)
    return tuple(column for column in dag.observed if column in below)


def _unmarked_note(names: list[str], lacking: list[str]) -> list[str]:
    """On nodes that are no columns, though nothing marks them as hidden."""
    if not names:
        return []
    long = (
        "These nodes of your DAG are no columns, and were taken as hidden: "
        f"{with_likely_columns(names, lacking)}."
    )
    if not lacking:
        return [long]
    long += f" If one is a column that it lacks ({quoted(lacking)}), correct the DAG."
    short = one_line("Your DAG's {} is no column, and was taken as hidden: misspelt?", names)
    return [Note("hidden nodes", long, short)]
