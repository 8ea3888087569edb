"""Graphviz's DOT language. A graph is read as Graphviz would draw it: labels are the names, and
``dir``, ``arrowhead`` and ``arrowtail`` give the marks.
"""

import html
import itertools
import re
from dataclasses import replace

from ...common import InputError
from ..pag import PAG, Edge, Mark
from .parsed import LAG, Parsed, at, shown
from .statements import Statements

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
_WORD = rf'"(?:\\.|[^"\\])*+"|-?[\w.\x80-\U0010ffff]+(?:{LAG})?'
START = re.compile(
    rf'\A(?>\s+|{_COMMENT})*+(?:strict\s+)?(di)?graph\b\s*+(?:[\w.]+|"[^"]*")?\s*\{{', re.I | re.S
)
Attributes = dict[str, str]


def parse(text: str) -> Parsed:
    header = START.match(text)
    if not header:
        raise at(1, "expected a start such as 'digraph {'")
    reader, graph = _Dot(text, header), Parsed()
    by_id = reader.read()
    names = graph.add_labelled({node: reader.labels.get(node, "") for node in by_id.nodes})
    for edge in by_id.edges:
        named = replace(edge, source=names[edge.source], target=names[edge.target])
        graph.add(named, by_id.lines[edge])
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


class _Dot(Statements):
    TOKEN = re.compile(rf"(?P<comment>{_COMMENT})|->|--|(?P<word>{_WORD})|\S", re.S)

    def __init__(self, text: str, header: re.Match[str]) -> None:
        super().__init__(text, header.end())
        self.labels: dict[str, str] = {}
        self._kind = "digraph" if header[1] else "graph"
        self._defaults = {"dir": "forward" if header[1] else "none"}  # Of edges.

    def statement(self) -> None:
        keyword = self.peek().lower()
        if keyword in ("graph", "node", "edge"):
            self.word("a keyword")
            if self.peek() != "[":
                raise self.unexpected(f"attributes after the keyword {keyword!r}")
            given = self._attributes()
            self._defaults = self._defaults | (given if keyword == "edge" else {})
            return
        is_group = keyword in ("subgraph", "{")
        ends = self._operand()
        links: list[tuple[int, list[str], list[str]]] = []
        while self.peek() in ("->", "--"):
            line, operator = self.line, self.take("->", "--")
            if (operator == "->") != (self._kind == "digraph"):
                raise at(line, f"{operator!r} cannot stand in a {self._kind}")
            if links and self.peek() == "{":
                raise at(line, "a group within a chain is not read", "End edges with ';'.")
            starts, ends = ends, self._operand(ends_an_edge=True)
            links.append((line, starts, ends))
        own = self._attributes()
        for line, sources, targets in links:
            marks = _marks(self._defaults, own, line)
            for a, b in itertools.product(sources, targets):
                self.graph.add(Edge(a, *marks, b), line)
        if "label" in own and not (links or is_group):
            self.labels |= {name: _label(own["label"], name) for name in ends}

    def _operand(self, ends_an_edge: bool = False) -> list[str]:
        """One node, or those of a list, or of a group such as ``{b c}``."""
        if self.peek().lower() == "subgraph":
            self.word("a keyword")
            if self.peek() != "{":
                self.word("the subgraph's name")
            if self.peek() != "{":
                raise self.unexpected("'{'")
        if self.take("{"):
            outer, names = self._defaults, self.group()
            self._defaults = outer
            if self.peek() == ",":
                raise at(self.line, "a comma may stand only between two names")
            return names
        names = [self.node()]
        while self.take(","):
            names.append(self.node())
        if ends_an_edge and len(names) > 1 and self.peek() in ("->", "--"):
            cause = "a comma within a chain can be read in two ways"
            raise at(self.line, cause, "End edges with ';'.")
        return names

    def _attributes(self) -> Attributes:
        return {key: value or "" for _, key, value in self.attributes()}

    def unexpected(self, expected: str) -> InputError:
        if self.peek() not in (":", "<"):
            return super().unexpected(expected)
        advice = "Use plain or quoted text, and no ports."
        return at(self.line, f"{self.peek()!r} is not read here", advice)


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
