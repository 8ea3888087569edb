"""dagitty's graph language: ``pag { x @-> y ; y <-> z }``, and its older model code."""

import bisect
import itertools
import re
from urllib.parse import unquote

from ...common import InputError, quoted
from ..pag import PAG, SYMBOLS, Edge
from .parsed import LAG, Parsed, at, shown

# dagitty writes a circle as @, and --> as ->.
_OPERATORS = {
    symbol: {"-->": "->", "<--": "<-", "---": "--"}.get(symbol, symbol.replace("o", "@"))
    for symbol in SYMBOLS
}
_MARKS = {operator: SYMBOLS[symbol] for symbol, operator in _OPERATORS.items()}
_BARE = r"[0-9A-Za-z_.]+"
_STRING = r'"(?:\\"|[^"\n])*"'
_OPERATOR = "|".join(map(re.escape, sorted(_MARKS, key=len, reverse=True)))
_WORD = rf"{_STRING}|{_BARE}(?:{LAG})?"
_TOKEN = re.compile(rf"{_WORD}|{_OPERATOR}|[^\s;]")
_LATENT = {"latent", "l", "unobserved", "u"}
_SELECTED = {"selected", "s"}
_EXPOSURE, _OUTCOME = {"exposure", "e", "source"}, {"outcome", "o", "target"}
_OF_NODES = _LATENT | _EXPOSURE | _OUTCOME | {"adjusted", "a"}
_OF_DOT = {"dir", "arrowhead", "arrowtail"}
_DEEPEST = 50
HEADER = re.compile(
    rf"\s*(?:strict\s+)?(?:pag|dag|mag|pdag|digraph)\b\s*+(?:{_BARE}|{_STRING})?\s*\{{"
)
_PLACE = r"[ \t]+@[-\d.e]+,[-\d.e]+"
_NODE = rf"[ \t]*([^\s,]+)[ \t]+(1|[EOAU]+)(?:{_PLACE})?[ \t\r]*"
MODEL_CODE = re.compile(rf"\s*+(?:\S+ \w+{_PLACE}|(?:{_NODE}\n){{2,}}+[ \t\r]*\n\s*\S)")


def parse(text: str) -> Parsed:
    header = HEADER.match(text)
    if not header and MODEL_CODE.match(text):
        return _parse_model_code(text)
    if not header:
        raise InputError("line 1: expected a start such as 'pag {' or 'dag {'")
    return _Parser(text, header.end()).graph()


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
    roles = (_LATENT, graph.latent), (_EXPOSURE, graph.exposures), (_OUTCOME, graph.outcomes)
    for words, marked in roles:
        if words & flags:
            marked.update(nodes)


class _Parser:
    def __init__(self, text: str, start: int) -> None:
        self._line_ends = [match.start() for match in re.finditer("\n", text)]
        self._end = len(text.rstrip())
        self._depth = 0
        self._tokens = list(_TOKEN.finditer(text, start))[::-1]
        self._graph = Parsed()

    def graph(self) -> Parsed:
        self._group()
        if self._tokens:
            raise self._error("the end of the file")
        self._graph.nodes = list(dict.fromkeys(self._graph.nodes))
        return self._graph

    def _group(self) -> list[str]:
        """The statements up to a closing brace; returns the nodes that they name."""
        first = len(self._graph.nodes)
        self._depth += 1
        if self._depth > _DEEPEST:
            raise at(self._line(), f"braces are nested more than {_DEEPEST} deep")
        while self._peek() != "}":
            self._statement()
        self._tokens.pop()
        self._depth -= 1
        return list(dict.fromkeys(self._graph.nodes[first:]))

    def _statement(self) -> None:
        if self._peek(1) == "=":  # A graph attribute, such as bb="0,0,1,1".
            self._word("a name")
            self._value()
            return
        if self._peek() in ("graph", "node"):
            self._tokens.pop()
            self._flags(set())
            return
        ends = self._operand()
        _mark(self._graph, ends, self._flags(_OF_NODES))
        while self._peek() in _MARKS:
            line, marks = self._line(), _MARKS[self._tokens.pop()[0]]
            starts, ends = ends, self._operand()
            for a, b in itertools.product(starts, ends):
                self._graph.add(Edge(a, *marks, b), line)
            self._flags(set())

    def _operand(self) -> list[str]:
        if self._take("{"):
            return self._group()
        self._graph.nodes.append(self._word("a name or '}'"))
        return self._graph.nodes[-1:]

    def _flags(self, allowed: set[str]) -> set[str]:
        """Of any attributes in brackets, those with no value. The others place or weigh things."""
        flags: set[str] = set()
        if not self._take("["):
            return flags
        while not self._take("]"):
            line, key = self._line(), self._word("an attribute or ']'")
            if key in _SELECTED:
                raise at(
                    line,
                    "[selected] marks selection bias, which is not read",
                    "Remove it if the rows were not selected on this variable.",
                )
            if key in _OF_DOT:
                raise at(line, f"{key!r} belongs to DOT", "Read the file as the format 'dot'.")
            if self._peek() == "=" and key not in _LATENT:
                self._value()
            elif key in allowed:
                flags.add(key)
            else:
                raise at(line, f"the attribute {shown(key)} is not understood here")
            self._take(",")
        return flags

    def _value(self) -> None:
        """An equals sign, then a word or a number such as -1e-3."""
        self._tokens.pop()
        self._take("-")
        self._word("a value")
        if self._take("-") or self._take("+"):
            self._word("an exponent")

    def _word(self, expected: str) -> str:
        token = self._peek()
        if not re.fullmatch(_WORD, token):
            raise self._error(expected)
        self._tokens.pop()
        return token[1:-1].replace(r"\"", '"') if token[0] == '"' else token

    def _take(self, token: str) -> bool:
        """Pass over the next token if it is this one, and say whether it was."""
        if self._peek() != token:
            return False
        self._tokens.pop()
        return True

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[-1 - ahead][0] if len(self._tokens) > ahead else ""

    def _line(self) -> int:
        position = self._tokens[-1].start() if self._tokens else self._end
        return bisect.bisect_left(self._line_ends, position) + 1

    def _error(self, expected: str) -> InputError:
        found = shown(self._peek()) if self._tokens else "the end of the file"
        return at(self._line(), f"expected {expected}, found {found}")
