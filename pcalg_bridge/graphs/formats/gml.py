"""GML, as networkx, igraph and DoWhy write it. networkx parses it."""

import re

from ...common import InputError
from ..pag import Edge, Mark
from .parsed import Parsed

START = re.compile(r"^[ \t]*graph\s*\[\s*(?:[^\W\d]\w*\s*\[|\w+\s+[\d\"])", re.M)


def parse(text: str) -> Parsed:
    import networkx as nx

    try:
        read = nx.parse_gml(text, label=None)
    except Exception as error:  # It fails in many ways on an odd structure.
        raise InputError(f"not a graph in GML ({str(error)[:200]})") from error
    graph = Parsed()
    labels = {node: own.get("label", own.get("name", "")) for node, own in read.nodes.items()}
    names = graph.add_labelled({node: str(label) for node, label in labels.items()})
    for node, own in read.nodes.items():
        if own.get("latent") or own.get("observed") == "no":
            graph.roles[names[node]]["latent"] = True
    if read.edges and not read.is_directed():
        raise InputError("the edges have no direction", "Add 'directed 1' after 'graph ['.")
    graph.edges = [Edge(names[a], Mark.TAIL, Mark.ARROW, names[b]) for a, b in read.edges()]
    return graph
