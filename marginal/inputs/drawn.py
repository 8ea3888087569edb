"""The user's DAG and the true one, matched to the columns of a table."""

import difflib
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pcalg_bridge import InputError
from pcalg_bridge.common import listing, quoted, with_nearest
from pcalg_bridge.graphs import as_dag, true_ancestry

from ..notes import Note, one_line

if TYPE_CHECKING:
    import networkx as nx

Pair = tuple[str, str]
Earlier = Mapping[str, Sequence[str]]  # Each column's earlier copies among the nodes.
_NO_LAGS: Earlier = {}
_HISTORY = "(the times before the earliest lag)"


class Truth(NamedTuple):
    """A true DAG's ancestry among the variables, and which of them it covers; None for all.

    The row and the column of a variable that is not covered are False, and mean nothing.
    """

    ancestry: np.ndarray | None = None
    covers: np.ndarray | None = None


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


def users_dag(dag: Any, nodes: Sequence[str], earlier: Earlier = _NO_LAGS) -> UsersDag:
    """`dag` is what `as_dag` takes. A node is hidden if it is marked as latent, or is no column."""
    graph = _over_nodes(dag, nodes, earlier, "DAG")
    latent = {name for name, is_latent in graph.nodes(data="latent") if is_latent}
    copies = [(name, *names) for name, names in earlier.items()]
    copies = [own for own in copies if set(own) & set(graph) and not set(own) & latent]
    for own in copies:  # As in the analysis, each column may depend on its own past.
        graph.add_edges_from(itertools.combinations(own[::-1], 2))
    observed = [name for name in nodes if name in graph and name not in latent]
    lacking = [name for name in nodes if name not in graph]
    hidden = [name for name in graph if name not in observed]
    _check_two_columns("the DAG holds", graph, observed, lacking)
    notes = graph.graph["notes"]
    notes += _unmarked_note([name for name in hidden if name not in latent], lacking)
    if unused := [name for name in nodes if name in latent]:
        notes.append(
            f"Your DAG marks {quoted(unused)} as hidden, so its check uses no such column."
        )
    if lacking:
        notes.append(
            f"Your DAG lacks {quoted(lacking)}, so its check says nothing of them. List a node "
            "that has no edges on its own."
        )
    edges = tuple(graph.edges())
    matched = UsersDag(tuple(observed), tuple(hidden), edges, tuple(copies), tuple(notes))
    as_dag(matched.graph())  # An edge back in time makes a cycle.
    return matched


def truth_for(
    truth: Any, nodes: Sequence[str], earlier: Earlier = _NO_LAGS
) -> tuple[Truth, list[str]]:
    """`truth` is what `as_dag` takes. Also gives notes on how it was understood."""
    dag = _over_nodes(truth, nodes, earlier, "truth")
    covered = np.array([node in dag for node in nodes], bool)
    inside = [node for node in nodes if node in dag]
    outside = [node for node in nodes if node not in dag]
    latent = [node for node in dag if node not in inside]
    _check_two_columns("the truth covers", dag, inside, outside)
    ancestry = np.zeros((len(nodes), len(nodes)), bool)
    ancestry[np.ix_(covered, covered)] = true_ancestry(dag, inside)
    notes = dag.graph["notes"]
    if latent:
        notes.append(
            "These nodes of the truth are not columns, and were taken as latent: "
            f"{_with_likely_columns(latent, outside)}."
        )
    if outside:
        notes.append(
            f"The truth covers {len(inside)} of {len(nodes)} columns, and only pairs of those are "
            f"scored against it. It lacks {quoted(outside)}; list a node that has no edges on its "
            "own to cover it."
        )
    return Truth(ancestry, covered if outside else None), notes


def _over_nodes(dag: Any, nodes: Sequence[str], earlier: Earlier, called: str) -> "nx.DiGraph":
    """A graph of the table's own columns does not say at which lag each cause acts."""
    graph, lagged = as_dag(dag, nodes), list(itertools.chain(*earlier.values()))
    if lagged and not any(name in graph for name in lagged):
        raise InputError(
            f"with lags, the {called} must say how many steps earlier each cause acts",
            f"Give it nodes for the earlier times too, such as {lagged[0]!r}.",
        )
    return graph


def _with_likely_columns(names: list[str], columns: list[str]) -> str:
    """The names, with those that look like a misspelt column first."""
    folded = {column.casefold(): column for column in columns}
    likely = {name: difflib.get_close_matches(name.casefold(), folded, 1, 0.6) for name in names}
    return listing(
        f"{name!r} (nearest column: {folded[likely[name][0]]!r})" if likely[name] else repr(name)
        for name in sorted(names, key=lambda name: not likely[name])
    )


def _unmarked_note(names: list[str], lacking: list[str]) -> list[str]:
    """On nodes that are no columns, though nothing marks them as hidden."""
    if not names:
        return []
    long = (
        "These nodes of your DAG are no columns, and were taken as hidden: "
        f"{_with_likely_columns(names, lacking)}."
    )
    if not lacking:
        return [long]
    long += f" If one is a column that it lacks ({quoted(lacking)}), correct the DAG."
    short = one_line("Your DAG's {} is no column, and was taken as hidden: misspelt?", names)
    return [Note("hidden nodes", long, short)]


def _check_two_columns(holds: str, dag: "nx.DiGraph", held: list[str], lacking: list[str]) -> None:
    if len(held) < 2:
        others = [node for node in dag if node not in held]
        raise InputError(
            f"{holds} {len(held)} of the columns, and needs at least 2; it lacks "
            f"{with_nearest(lacking, others)}, and its nodes are {quoted(dag)}"
        )
