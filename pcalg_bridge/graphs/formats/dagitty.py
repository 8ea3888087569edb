"""dagitty's graph language: ``pag { x @-> y ; y <-> z }``, and its older model code."""

import itertools
import re
from urllib.parse import unquote

from ...common import InputError, quoted
from ..pag import PAG, SYMBOLS, Edge
from .parsed import LAG, Parsed, at, shown
from .statements import Statements

# dagitty writes a circle as @, and --> as ->.
_OPERATORS = {
    symbol: {"-->": "->", "<--": "<-", "---": "--"}.get(symbol, symbol.replace("o", "@"))
    for symbol in SYMBOLS
}
_MARKS = {operator: SYMBOLS[symbol] for symbol, operator in _OPERATORS.items()}
_BARE = r"[0-9A-Za-z_.]+"
_STRING = r'"(?:\\"|[^"\n])*"'
_OPERATOR = "|".join(map(re.escape, sorted(_MARKS, key=len, reverse=True)))
_ROLES = {
    **dict.fromkeys(("latent", "l", "unobserved", "u"), "latent"),
    **dict.fromkeys(("exposure", "e", "source"), "exposure"),
    **dict.fromkeys(("outcome", "o", "target"), "outcome"),
}
_SELECTED = {"selected", "s"}
_OF_NODES = {*_ROLES, "adjusted", "a"}
_OF_DOT = {"dir", "arrowhead", "arrowtail"}
_HEADER = rf"\s*(?:strict\s+)?(?:pag|dag|mag|pdag|digraph)\b\s*+(?:{_BARE}|{_STRING})?\s*\{{"
_PLACE = r"[ \t]+@[-\d.e]+,[-\d.e]+"
_NODE = rf"[ \t]*([^\s,]+)[ \t]+(1|[EOAU]+)(?:{_PLACE})?[ \t\r]*"
_MODEL_CODE = rf"\s*+(?:\S+ \w+{_PLACE}|(?:{_NODE}\n){{2,}}+[ \t\r]*\n\s*\S)"
START = re.compile(rf"\A(?:(?P<header>{_HEADER})|{_MODEL_CODE})")


def parse(text: str) -> Parsed:
    start = START.match(text)
    if not start:
        raise at(1, "expected a start such as 'pag {' or 'dag {'")
    return _Dagitty(text, start.end()).read() if start["header"] else _parse_model_code(text)


def write(pag: PAG) -> str:
    unfit = [
        name
        for name in pag.nodes
        if name in ("graph", "node") or re.search(r"[\\\x00-\x1f\x7f]", name)
    ]
    if unfit:
        raise InputError(
            "dagitty's names cannot be 'graph' or 'node', or hold backslashes or control "
            f"characters: {quoted(unfit)}"
        )
    lines = [_quote(name) for name in pag.nodes]
    lines += [f"{_quote(e.source)} {_OPERATORS[e.symbol]} {_quote(e.target)}" for e in pag.edges]
    return "\n".join(["pag {", *lines, "}", ""])


def _quote(name: str) -> str:
    return name if re.fullmatch(_BARE, name) else '"' + name.replace('"', r"\"") + '"'


def _parse_model_code(text: str) -> Parsed:
    """A line for each node and its roles; a blank line; then lines of a cause and its effects.

    In place of those, there may be a 0/1 matrix with a row for each cause.
    """
    graph, lines = Parsed(), enumerate(text.split("\n"), 1)
    for number, line in lines:
        if node := re.fullmatch(_NODE, line):
            graph.nodes.append(unquote(node[1]))
            _mark(graph, graph.nodes[-1:], set(node[2].lower()))
        elif line.strip():
            raise at(number, f"expected a node such as 'x E @0,1', found {shown(line)}")
        elif graph.nodes:
            break
    arrows: dict[tuple[str, str], int] = {}
    rows = {number: re.sub(_PLACE, "", line).split() for number, line in lines if line.strip()}
    is_square = {len(rows), *map(len, rows.values())} == {len(graph.nodes)}
    is_matrix = is_square and all(set(words) <= {"0", "1"} for words in rows.values())
    for k, (number, words) in enumerate(rows.items()):
        if is_matrix:
            names = [graph.nodes[k], *itertools.compress(graph.nodes, map(int, words))]
        else:
            names = list(map(unquote, words))
        if unlisted := set(names).difference(graph.nodes):
            raise at(number, f"the nodes above do not include {quoted(sorted(unlisted))}")
        arrows |= {(names[0], effect): number for effect in names[1:]}
    for (a, b), number in arrows.items():
        if (b, a) not in arrows:
            graph.add(Edge(a, *_MARKS["->"], b), number)
        elif a <= b:  # An arrow each way stands for a hidden common cause.
            graph.add(Edge(a, *_MARKS["<->"], b), number)
    return graph


def _mark(graph: Parsed, nodes: list[str], flags: set[str]) -> None:
    for node, flag in itertools.product(nodes, flags.intersection(_ROLES)):
        graph.roles[node][_ROLES[flag]] = True


class _Dagitty(Statements):
    TOKEN = re.compile(rf"(?P<word>{_STRING}|{_BARE}(?:{LAG})?)|{_OPERATOR}|(?P<comment>;)|\S")

    def statement(self) -> None:
        if self.take("graph", "node"):
            self._flags(set())
            return
        ends = self._operand()
        _mark(self.graph, ends, self._flags(_OF_NODES))
        while self.peek() in _MARKS:
            line, marks = self.line, _MARKS[self.take(*_MARKS)]
            starts, ends = ends, self._operand()
            for a, b in itertools.product(starts, ends):
                self.graph.add(Edge(a, *marks, b), line)
            self._flags(set())

    def _operand(self) -> list[str]:
        return self.group() if self.take("{") else [self.node()]

    def _flags(self, allowed: set[str]) -> set[str]:
        """Of any attributes, those with no value. The others place or weigh things."""
        flags = set()
        for line, key, value in self.attributes():
            if key in _SELECTED:
                advice = "Remove it if the rows were not selected on this variable."
                raise at(line, "[selected] marks selection bias, which is not read", advice)
            if key in _OF_DOT:
                raise at(line, f"{key!r} belongs to DOT", "Read the file as the format 'dot'.")
            if value is None and key in allowed:
                flags.add(key)
            elif value is None or _ROLES.get(key) == "latent":
                raise at(line, f"the attribute {shown(key)} is not understood here")
        return flags
