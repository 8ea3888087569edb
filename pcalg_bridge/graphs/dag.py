"""True DAGs, which may hold latent nodes."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common import InputError, PathLike, listing
from .formats import graph_file
from .formats.parsed import Parsed
from .pag import PAG, check_names

if TYPE_CHECKING:
    import networkx as nx


def read_dag(path: PathLike, *, format: str | None = None) -> "nx.DiGraph":
    """Read a directed acyclic graph (DAG) from a file in any format of docs/reference/graphs.md.

    Parameters
    ----------
    path : str or path-like
    format : str, optional
        By default it is told from the content.

    Returns
    -------
    networkx.DiGraph
        Latent nodes have ``latent=True``, and ``a <-> b`` gets a latent parent. dagitty's roles
        are ``exposure=True`` and ``outcome=True``. What had to be assumed, such as the direction
        of a 0/1 matrix, is in ``dag.graph["notes"]``.

    Examples
    --------
    >>> from pathlib import Path
    >>> from pcalg_bridge import read_dag
    >>> _ = Path("truth.txt").write_text("dag { rain -> mud -> slip }")
    >>> list(read_dag("truth.txt").edges)
    [('rain', 'mud'), ('mud', 'slip')]
    """
    with graph_file(path, format) as graph:
        return _from_parsed(graph)


def as_dag(truth: Any, columns: Sequence[str] = ()) -> "nx.DiGraph":
    """A checked DAG with text names, from a path, a networkx graph, a PAG or a list of pairs.

    A node that stands for one of the `columns` gets its name. ``graph["notes"]`` is a list of text.
    """
    import networkx as nx

    if isinstance(truth, str | os.PathLike):
        truth = read_dag(truth)
    elif isinstance(truth, PAG):
        truth = _from_parsed(Parsed.of(truth))
    elif isinstance(truth, list | tuple | set) and all(np.shape(pair) == (2,) for pair in truth):
        truth = nx.DiGraph([tuple(pair) for pair in truth])
    if not isinstance(truth, nx.DiGraph):
        raise InputError(
            "a DAG must be a path, a networkx.DiGraph or a list of (cause, effect) pairs, not "
            + type(truth).__name__
        )
    dag = nx.relabel_nodes(truth, dict(zip(truth, check_names(truth), strict=True)))
    notes = dag.graph.get("notes")
    dag.graph["notes"] = list(map(str, notes)) if isinstance(notes, list) else []
    if renamed := _as_columns(dag, columns):
        taken = listing(f"{node!r} for the column {name!r}" for node, name in renamed.items())
        marks = [(name, dag.nodes[node]) for node, name in renamed.items()]
        dag = nx.relabel_nodes(dag, renamed)
        dag.add_nodes_from(marks)  # Both spellings may stand in one DAG.
        dag.graph["notes"].append(f"Took the node {taken}.")
    if not nx.is_directed_acyclic_graph(dag):
        cycle = [edge[0] for edge in nx.find_cycle(dag)]
        raise InputError(f"the DAG has a cycle: {' --> '.join([*cycle, cycle[0]])}")
    return dag


def _as_columns(dag: "nx.DiGraph", columns: Sequence[str]) -> dict[str, str]:
    """The nodes that are a column by their ID, or but for case or a final [t], with that column."""
    import networkx as nx

    spellings = defaultdict(list)
    for name in columns:
        spellings[name.casefold()].append(name)

    def column(name: str) -> str | None:
        alike = [name] if name in columns else spellings[name.removesuffix("[t]").casefold()]
        return alike[0] if len(alike) == 1 else None

    ids = nx.get_node_attributes(dag, "id")
    are_numbered = all(re.fullmatch(r"n?\d+", str(each)) for each in ids.values())
    if are_numbered and all(node in columns for node in dag):
        ids = {}  # As programs write them: n1, n2 and so on, with the columns as labels.
    renamed = {}
    for node, is_latent in dag.nodes(data="latent"):
        meant = (column(str(ids[node])) if node in ids else None) or column(node)
        # In X -> x, and where X is marked as latent, x only measures X.
        is_apart = is_latent or meant in nx.all_neighbors(dag, node)
        if meant is not None and meant != node and not is_apart:
            renamed[node] = meant
    return renamed


def true_ancestry(dag: "nx.DiGraph", nodes: Sequence[str]) -> np.ndarray:
    """``[i, j]`` is True when ``nodes[i]`` is an ancestor of ``nodes[j]``, also through others."""
    import networkx as nx

    below = [nx.descendants(dag, node) for node in nodes]
    return np.array([[node in descendants for node in nodes] for descendants in below])


def _from_parsed(graph: Parsed) -> "nx.DiGraph":
    import networkx as nx

    dag = nx.DiGraph(notes=graph.notes)
    dag.add_nodes_from(check_names(graph.nodes))
    dag.add_nodes_from(graph.roles.items())
    for edge in graph.edges:
        if edge.symbol == "-->":
            dag.add_edge(edge.source, edge.target)
        elif edge.symbol == "<--":
            dag.add_edge(edge.target, edge.source)
        elif edge.symbol == "<->":
            dag.add_node(f"({edge})", latent=True)
            dag.add_edges_from([(f"({edge})", edge.source), (f"({edge})", edge.target)])
        else:
            raise graph.error(edge, f"'{edge}' is not an edge of a DAG")
    return as_dag(dag)
