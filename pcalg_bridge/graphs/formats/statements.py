"""The grammar that DOT and dagitty's language share: statements in braces, with attributes."""

import abc
import re
from collections.abc import Iterator

from ...common import InputError
from .parsed import Parsed, at, numbered, shown

_DEEPEST = 50


class Statements(abc.ABC):
    """Reads from just after a graph's opening brace. A language says what a `statement` means."""

    TOKEN: re.Pattern[str]  # It has the groups "word" and "comment".

    def __init__(self, text: str, start: int) -> None:
        self.graph, self._depth = Parsed(), 0
        self._last_line = text.rstrip().count("\n") + 1
        tokens = numbered(self.TOKEN.finditer(text, start))
        self._tokens = [(line, token) for line, token in tokens if not token["comment"]][::-1]

    @abc.abstractmethod
    def statement(self) -> None:
        """Read one, and add its nodes and edges to `graph`."""

    def read(self) -> Parsed:
        self.graph.nodes = self.group()
        self.take(";")
        if self._tokens:
            raise self.unexpected("the end of the file")
        return self.graph

    def group(self) -> list[str]:
        """The statements up to a closing brace; returns the nodes that they name."""
        first = len(self.graph.nodes)
        self._depth += 1
        if self._depth > _DEEPEST:
            raise at(self.line, f"braces are nested more than {_DEEPEST} deep")
        while not self.take("}"):
            if self.peek(1) == "=":  # An attribute of the graph, such as bb="0,0,1,1".
                self.word("a name")
                self.value()
            elif not self.take(";"):
                self.statement()
        self._depth -= 1
        return list(dict.fromkeys(self.graph.nodes[first:]))

    def node(self) -> str:
        self.graph.nodes.append(self.word("a name or '}'"))
        return self.graph.nodes[-1]

    def attributes(self) -> Iterator[tuple[int, str, str | None]]:
        """The line, name and any value of each one in brackets."""
        if self.take("["):
            while not self.take("]"):
                yield self.line, self.word("an attribute or ']'"), self.value()
                self.take(",", ";")

    def value(self) -> str | None:
        """An equals sign, then a word or a number such as -1e-3."""
        if not self.take("="):
            return None
        text = self.take("-") + self.word("a value")
        sign = self.take("-") or self.take("+")
        return text + sign + self.word("an exponent") if sign else text

    def word(self, expected: str) -> str:
        if not (self._tokens and self._tokens[-1][1]["word"]):
            raise self.unexpected(expected)
        word = self._tokens.pop()[1][0]
        return word[1:-1].replace(r"\"", '"').replace("\\\n", "") if word[0] == '"' else word

    def take(self, *wanted: str) -> str:
        """Pass over the next token and return it, if it is one of these."""
        return self._tokens.pop()[1][0] if self.peek() in wanted else ""

    def peek(self, ahead: int = 0) -> str:
        return self._tokens[-1 - ahead][1][0] if len(self._tokens) > ahead else ""

    @property
    def line(self) -> int:
        return self._tokens[-1][0] if self._tokens else self._last_line

    def unexpected(self, expected: str) -> InputError:
        found = shown(self.peek()) if self._tokens else "the end of the file"
        return at(self.line, f"expected {expected}, found {found}")
