"""Graphviz's DOT language. A graph is read as Graphviz would draw it: labels are the names, and
``dir``, ``arrowhead`` and ``arrowtail`` give the marks.

pydot parses it. pydot stops without a word after the first graph, drops some chained edges, splits
names at accents, takes a line break for a node, and needs exponential time for nested braces. So
the text's outline is checked first, and pydot gets it on one line with every name in quotes.
It also loses nodes of a list such as ``a -> b, c``, so it gets each list as one name.
"""

import bisect
import contextlib
import html
import io
import itertools
import re
import warnings
from collections.abc import Iterator
from typing import Any

from ...common import InputError
from ..pag import PAG, Edge, Mark
from .parsed import LAG, Parsed, at, shown

_SHAPES = {Mark.CIRCLE: "odot", Mark.ARROW: "normal", Mark.TAIL: "none"}
_MARKS = {shape: mark for mark, shape in _SHAPES.items()} | dict.fromkeys(
    ("vee", "open", "empty", "onormal"), Mark.ARROW
)
_DRAWN = {
    "forward": ("arrowhead",),
    "back": ("arrowtail",),
    "both": ("arrowtail", "arrowhead"),
    "none": (),
}
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "&": "&amp;"})
_COMMENT = r"//[^\n]*+|#[^\n]*+|/\*.*?(?:\*/|\Z)"
_WORD = rf"-?[\w.\x80-\U0010ffff]+(?:{LAG})?"
_OUTLINE = re.compile(rf'"(?:\\.|[^"\\])*+"|{_COMMENT}|->|--|{_WORD}|\n|\S', re.S)
START = re.compile(
    rf'(?>\s+|{_COMMENT})*+(?:strict\s+)?(?:di)?graph\b\s*+(?:[\w.]+|"[^"]*")?\s*\{{', re.I | re.S
)
_DEEPEST = 4
_KEYWORDS = ("strict", "graph", "digraph", "subgraph", "node", "edge")
_OPERATORS = ("->", "--")
_AND = "\x1f"  # Between the names of a list.
Attributes = dict[str, str]
Tokens = list[tuple[int, str]]  # Each with its line.


def parse(text: str) -> Parsed:
    tokens = _lists_joined(list(_tokens(text)))
    _check_outline(tokens)
    operators = [(line, token) for line, token in tokens if token in _OPERATORS]
    root = _with_pydot(tokens)
    directed = root["type"] == "digraph"
    labels: dict[str, str] = {}
    statements = list(_edges(root, {"dir": "forward" if directed else "none"}, labels))
    if len(statements) != len(operators):
        raise InputError("some edges could not be read", "Write each edge on a line of its own.")
    graph = Parsed()
    names = graph.add_labelled(labels)
    for (line, operator), (starts, ends, inherited, own) in zip(operators, statements, strict=True):
        if (operator == "->") != directed:
            raise at(line, f"{operator!r} cannot stand in a {root['type']}")
        marks = _marks(inherited, own, line)
        for a, b in itertools.product(starts, ends):
            graph.add(Edge(names[a], *marks, names[b]), line)
    return graph


def write(pag: PAG) -> str:
    number = {name: i for i, name in enumerate(pag.nodes)}
    lines = [f'  n{i} [label="{name.translate(_ESCAPES)}"];' for name, i in number.items()]
    lines += [
        f"  n{number[edge.source]} -> n{number[edge.target]} "
        f"[arrowtail={_SHAPES[edge.source_mark]}, arrowhead={_SHAPES[edge.target_mark]}];"
        for edge in pag.edges
    ]
    return "\n".join(["digraph PAG {", "  edge [dir=both];", *lines, "}", ""])


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    line = 1
    for token in (match[0] for match in _OUTLINE.finditer(text)):
        if token.lower() in _KEYWORDS:
            yield line, token.lower()
        elif re.fullmatch(_WORD, token):
            yield line, f'"{token}"'
        elif token in (*_OPERATORS, *"{}[];,=") or (token[0] == '"' and len(token) > 1):
            yield line, token
        elif not token.startswith(("\n", "//", "/*", "#")):
            raise at(line, f"{token!r} is not read here", "Use plain or quoted text, and no ports.")
        line += token.count("\n")


def _lists_joined(tokens: Tokens) -> Tokens:
    joined = [(0, ""), (0, "")]  # So that two tokens come before each.
    in_attributes = False
    for line, token in tokens:
        (_, before), (_, last) = joined[-2:]
        if last == "," and not in_attributes:
            if not before[:1] == token[0] == '"':
                raise at(line, "a comma may stand only between two names")
            joined[-2:] = [(line, before[:-1] + _AND + token[1:])]
            continue
        if token in _OPERATORS and before in _OPERATORS and _AND in last:
            raise at(line, "a comma within a chain can be read in two ways", "End edges with ';'.")
        in_attributes = token == "[" or (in_attributes and token != "]")
        joined.append((line, token))
    return joined[2:]


def _check_outline(tokens: Tokens) -> None:
    opened: list[int] = []
    ended, previous, chained = False, "", 0
    for line, token in tokens:
        if ended and token != ";":
            raise at(line, f"expected the end of the file, found {shown(token)}")
        if (previous, token) == ("]", "["):
            raise at(line, "two lists of attributes in a row are not read", "Join them.")
        if token in _OPERATORS:
            chained += 1
        elif token in ("{", "["):
            if len(opened) >= _DEEPEST or (previous in _OPERATORS and chained > 1):
                raise at(line, "brackets are nested or chained too deeply")
            opened.append(line)
        elif token in ("}", "]") and opened:
            opened.pop()
            ended = not opened
        elif previous not in _OPERATORS:
            chained = 0
        previous = token
    if opened:
        raise at(opened[-1], "a bracket is not closed")


def _with_pydot(tokens: Tokens) -> dict[str, Any]:
    complaint = io.StringIO()  # pydot prints it.
    with contextlib.redirect_stdout(complaint), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pyparsing's, about pydot's use of it.
        import pydot

        try:
            graphs = pydot.graph_from_dot_data(" ".join(token for _, token in tokens))
        except Exception as error:  # Its parse actions fail in many ways on odd statements.
            raise InputError(f"not a graph in DOT ({error})") from error
    if graphs:
        return dict(graphs[0].obj_dict)
    offsets = re.findall(r"at char (\d+)", complaint.getvalue())
    offset = int(offsets[-1]) if offsets else 0
    ends = list(itertools.accumulate(len(token) + 1 for _, token in tokens[:-1]))
    raise at(tokens[bisect.bisect(ends, offset)][0] if tokens else 1, "this is not valid DOT")


def _edges(
    graph: dict[str, Any], inherited: Attributes, labels: dict[str, str]
) -> Iterator[tuple[list[str], list[str], Attributes, Attributes]]:
    """The edges in the file's order, with the defaults then in force. Nodes go into `labels`."""
    parts = [
        (part["sequence"], kind, part)
        for kind in ("nodes", "edges", "subgraphs")
        for same_name in graph[kind].values()
        for part in same_name
    ]
    for _, kind, part in sorted(parts, key=lambda each: each[0]):
        own = {_unquote(key): _unquote(value or "") for key, value in part["attributes"].items()}
        if kind == "subgraphs":
            yield from _edges(part, inherited, labels)
        elif kind == "edges":
            starts, ends = (_ends(point, labels) for point in part["points"])
            yield starts, ends, inherited, own
        elif part["name"] == "edge":
            inherited = inherited | own
        elif part["name"] not in ("node", "graph"):
            for name in _ends(part["name"], labels):
                labels[name] = _label(own["label"], name) if "label" in own else labels[name]


def _ends(point: Any, labels: dict[str, str]) -> list[str]:
    """One node, or those of a list, or of a group such as ``{b c}``."""
    found: dict[str, str] = {}
    if isinstance(point, str):
        found = dict.fromkeys(_unquote(point).split(_AND), "")
    else:
        list(_edges(point, {}, found))
    labels.update({name: label or labels.get(name, "") for name, label in found.items()})
    return list(found)


def _unquote(text: str) -> str:
    if not text.startswith('"'):
        return text
    return re.sub(r"\\(.)", lambda m: {'"': '"', "\n": ""}.get(m[1], m[0]), text[1:-1], flags=re.S)


def _label(text: str, name: str) -> str:
    meanings = {"N": name, "n": "\n", "l": "\n", "r": "\n"}
    plain = re.sub(r"\\(.)", lambda escape: meanings.get(escape[1], escape[1]), text)
    return re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), plain)


def _marks(inherited: Attributes, own: Attributes, line: int) -> tuple[Mark, Mark]:
    attributes = inherited | own
    if "invis" in attributes.get("style", ""):
        raise at(line, "an invisible edge may or may not be part of the graph", "Remove it.")
    drawn = _DRAWN.get(attributes["dir"])
    if drawn is None:
        raise at(line, f"dir={shown(attributes['dir'])} is not a direction")

    def mark(end: str) -> Mark:
        if end not in drawn and own.get(end, "none") != "none":
            raise at(line, f"dir={attributes['dir']} hides this edge's {end}", "Set dir=both.")
        shape = attributes.get(end, "normal") if end in drawn else "none"
        if shape not in _MARKS:
            raise at(line, f"{end}={shown(shape)} is not a mark of a PAG (normal, odot or none)")
        return _MARKS[shape]

    return mark("arrowtail"), mark("arrowhead")
