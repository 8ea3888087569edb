"""Tetrad's text format, which causal-cmd and causal-learn also write."""

import itertools
import re
from collections.abc import Collection

from ...common import InputError, quoted
from ..pag import PAG, SYMBOLS, Edge
from .parsed import Parsed, at, shown

START = re.compile(r"^[ \t]*Graph (Nodes|Edges):", re.M)
_NO_EDGE = "..."  # What most bootstrap samples found.
_SYMBOL = re.compile(rf"\s({'|'.join(map(re.escape, [*SYMBOLS, _NO_EDGE]))})\s")
_PROPERTIES = r"(?:\s(?:dd|pd|nl|pl)){0,4}"
_AFTER_EDGE = re.compile(rf"{_PROPERTIES}(?:\s\[.*\]:\s?[\d.,]+;?{_PROPERTIES})?")
_AMBIGUOUS = "Ambiguous triples (i.e. list of triples for which there is ambiguous data):"
_HEADING = re.compile(
    r"(Graph (?:Nodes|Edges|(?:Node |Edge )?Attributes)|(?:Ambiguous|Underline|Dotted underline)"
    r"(?= triples))(?: triples[^:]*)?:(.*)"
)
_BROKEN_HEADING = re.compile(r"(ambiguous data)[ \t]*(\n)[ \t]*(about whether[^:\n]*:)")
Line = tuple[int, str]


def parse(text: str) -> Parsed:
    sections = _sections(text)
    graph = Parsed()
    for name in _node_names([line for _, line in sections.pop("Graph Nodes")]):
        if _is_selection(name):
            raise InputError(
                f"{shown(name)} is a selection node, and selection bias is not read",
                "Remove its brackets if the rows were not selected on this variable.",
            )
        graph.nodes.append(_bare(name))
        if name != _bare(name):
            graph.roles[_bare(name)]["latent"] = True
    nodes = set(graph.nodes)
    for number, line in sections.pop("Graph Edges"):
        if edge := _edge(line, number, nodes):
            graph.add(edge, number)
    graph.ambiguous = [_triple(*line, nodes) for line in sections.pop("Ambiguous", [])]
    for line_of_triple in sections.pop("Underline", []):
        _triple(*line_of_triple, nodes)  # No collider, as is any triple that is not ambiguous.
    if dotted := sections.pop("Dotted underline", []):
        raise at(dotted[0][0], "dotted underlines belong to graphs with cycles, which are not read")
    for number, line in itertools.chain(*sections.values()):  # Scores say nothing of the graph.
        if not re.match(r"[^:]+: ?\S", line) or re.match(r"\d+\. ", line):
            raise at(number, f"{shown(line)} is not an attribute such as 'Score: 1.5'")
    return graph


def write(pag: PAG) -> str:
    unfit = [
        name
        for name in pag.nodes
        if re.search(r"[\s;,]", name) or name != _bare(name) or _is_selection(name)
    ]
    if unfit:
        raise InputError(
            "Tetrad's names cannot hold spaces, commas or semicolons, or stand in parentheses or "
            f"brackets: {quoted(unfit)}"
        )
    lines = ["Graph Nodes:", ";".join(pag.nodes), "", "Graph Edges:"]
    lines += [f"{number}. {edge}" for number, edge in enumerate(pag.edges, 1)]
    if pag.ambiguous:
        lines += ["", _AMBIGUOUS, *(f"<{', '.join(triple)}>" for triple in sorted(pag.ambiguous))]
    return "\n".join(lines) + "\n"


def _sections(text: str) -> dict[str, list[Line]]:
    sections: dict[str, list[Line]] = {}
    section, text = "", _BROKEN_HEADING.sub(r"\1 \3\2", text)
    in_banner = text.lstrip().startswith("====")  # Under which causal-cmd lists its settings.
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        in_banner = in_banner and not (START.match(line) or re.match(r"\d+\. ", line))
        if in_banner:
            continue
        if heading := _HEADING.fullmatch(line):
            section, line = heading[1], heading[2].strip()
            if section in sections:
                raise at(number, f"a second {section!r}", "Keep one graph in a file.")
            sections[section] = []
        if line and not section:
            raise at(number, f"expected 'Graph Nodes:', found {shown(line)}")
        if section == "Graph Nodes" and _SYMBOL.search(line):
            raise at(number, f"expected 'Graph Edges:' before {shown(line)}")
        if line:
            sections[section].append((number, line))
    for needed in ("Graph Nodes", "Graph Edges"):
        if needed not in sections:
            raise InputError(f"there is no line '{needed}:'")
    return sections


def _node_names(lines: list[str]) -> list[str]:
    """Spaces separate names only in old files, which have no other separator."""
    separator = next((mark for mark in ";," if any(mark in line for line in lines)), None)
    return [part.strip() for line in lines for part in line.split(separator) if part.strip()]


def _bare(name: str) -> str:
    """Parentheses mark a latent node."""
    return name[1:-1] if name.startswith("(") and name.endswith(")") else name


def _is_selection(name: str) -> bool:
    return name.startswith("[") and name.endswith("]")


def _edge(line: str, number: int, nodes: Collection[str]) -> Edge | None:
    not_an_edge = at(number, f"{shown(line)} is not an edge such as '1. a o-> b'")
    numbering = re.match(r"\d+\.\s+", line)
    start = numbering.end() if numbering else 0
    symbol = _SYMBOL.search(line, start)
    if not symbol:
        raise not_an_edge
    source, rest = _bare(line[start : symbol.start()].strip()), line[symbol.end() :].strip()
    target = _target(rest, nodes)
    unknown = [name for name in (source, target) if name not in nodes]
    if unknown:
        if source in nodes and _bare(rest.split()[0]) in nodes:
            raise not_an_edge
        raise at(number, f"{shown(unknown[0])} is not under 'Graph Nodes:'")
    return None if symbol[1] == _NO_EDGE else Edge(source, *SYMBOLS[symbol[1]], target)


def _target(rest: str, nodes: Collection[str]) -> str:
    """The node that `rest` starts with, if only properties and frequencies follow it."""
    ends = [word.end() for word in re.finditer(r"\S+", rest)][:30]
    for end in reversed(ends):
        if _bare(rest[:end]) in nodes and _AFTER_EDGE.fullmatch(re.sub(r"\s+", " ", rest[end:])):
            return _bare(rest[:end])
    return rest


def _triple(number: int, line: str, nodes: Collection[str]) -> tuple[str, ...]:
    names = tuple(name.strip() for name in line[1:-1].split(","))
    if line[0] + line[-1] != "<>" or len(names) != 3 or not all(name in nodes for name in names):
        raise at(number, f"{shown(line)} is not a triple of nodes such as '<a, b, c>'")
    return names
