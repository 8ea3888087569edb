"""bnlearn's model strings: ``[a][b][c|a:b]``, a node and its parents in each bracket."""

import re

from ..pag import Edge, Mark
from .parsed import Parsed, at, shown

_PRINTED = re.compile(r'\s*(?:\[1\] +)?"(.*)"\s*', re.S)  # As R prints a string.
_NAME = r'[^\[\]|:"\n]+'
_PART = re.compile(rf"\[({_NAME})(?:\|({_NAME}(?::{_NAME})*))?\]|(\S.*)")
START = re.compile(rf'\A\s*(?:\[1\] +)?"?\[{_NAME}(?:\||\]\s*\[)')


def parse(text: str) -> Parsed:
    if printed := _PRINTED.fullmatch(text):
        text = "\n" * text.count("\n", 0, printed.start(1)) + printed[1]
    graph = Parsed()
    for number, line in enumerate(text.split("\n"), 1):
        for node, parents, stray in _PART.findall(line):
            if stray:
                raise at(number, f"expected a part such as '[c|a:b]', found {shown(stray)}")
            graph.nodes.append(node.strip())
            for parent in parents.split(":") if parents else ():
                graph.add(Edge(parent.strip(), Mark.TAIL, Mark.ARROW, node.strip()), number)
    listed = set(graph.nodes)
    for edge in graph.edges:
        if edge.source not in listed:
            raise graph.error(edge, f"the parent {edge.source!r} has no brackets of its own")
    return graph
