"""What a graph file holds, before it is taken as a PAG or as a DAG."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ...common import InputError
from ..pag import PAG, Edge

MOST_EDGES = 200_000
LAG = r"\[t(?:-\d+)?\]"  # The end of a name such as x[t-1], which needs no quotes.


@dataclass
class Parsed:
    """`notes` says what the reader had to assume, and `lines` where each edge stands.

    `roles` has the attributes of nodes, as `read_dag` gives them. One that is named by its label
    also has its ``id``.
    """

    nodes: list[str] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    ambiguous: list[tuple[str, ...]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    lines: dict[Edge, int] = field(default_factory=dict)
    roles: dict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))

    @classmethod
    def of(cls, pag: PAG) -> "Parsed":
        return cls(list(pag.nodes), list(pag.edges), list(pag.ambiguous))

    def add(self, edge: Edge, line: int) -> None:
        if edge.source == edge.target:
            raise at(line, f"an edge joins {edge.source!r} to itself")
        if len(self.edges) >= MOST_EDGES:
            raise at(line, f"there are more than {MOST_EDGES:,} edges")
        self.edges.append(edge)
        self.lines.setdefault(edge, line)

    def add_labelled(self, labels: dict[Any, str]) -> dict[Any, str]:
        """Add nodes by ID, and return their names: a label of a node's own, or else its ID."""
        uses = Counter(labels.values())
        names = {k: label if label and uses[label] == 1 else str(k) for k, label in labels.items()}
        self.nodes += names.values()
        for k, name in names.items():
            if isinstance(k, str) and k != name:
                self.roles[name]["id"] = k
        return names

    def error(self, edge: Edge, cause: str) -> InputError:
        return at(self.lines[edge], cause) if edge in self.lines else InputError(cause)


def numbered(matches: Iterable[re.Match[str]]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each match with the line in which it starts."""
    line, start = 1, 0
    for match in matches:
        line, start = line + match.string.count("\n", start, match.start()), match.start()
        yield line, match


def at(line: int, cause: str, advice: str = "") -> InputError:
    return InputError(f"line {line}: {cause}", advice)


def shown(text: str) -> str:
    """Quoted for a message, which a line of any length must not flood."""
    return repr(text) if len(text) <= 80 else f"{text[:80]!r}..."
