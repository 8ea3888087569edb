"""A DAG as a list of edges: a cause and its effect on each line, or a lone node.

Any file that is in no other format ends here, so a name that looks like another language's syntax
is refused, unless it stands in quotes.
"""

import csv
import re
from typing import NamedTuple

from ...common import InputError
from ..pag import Edge, Mark
from .parsed import LAG, Parsed, at, numbered, shown

_CAUSES = {"cause", "from", "source", "src", "parent", "tail"}
_EFFECTS = {"effect", "to", "target", "dst", "dest", "destination", "child", "children", "head"}
_FILLER = re.compile(r"node|variable|var|vertex|name|[\W_]")
_ARROW = re.compile(r"-{1,3}>")
_OTHER_EDGE = re.compile(r"<-|o-[o>-]\s|\s[o@*x]-[o>@-]|\s--[o@-]?\s")
_SYNTAX = re.compile(r'[{}\[\]|<>=~;,#"\t\u2190-\u21ff]|--|^\d+\. |^[/*-] ?')
_QUOTED_CELL = r'(?<![^\s,;>])"(?:[^"]|"")*+"(?![^\s,;-])'  # It may hold line breaks.
_LINE = re.compile(rf"[ \t]*#.*|(?:{_QUOTED_CELL}|.)+")
_QUOTE = "Put a name in double quotes if it is one."


class _Row(NamedTuple):
    number: int
    text: str
    cells: list[str]
    arrow: bool = False


def parse(text: str) -> Parsed:
    graph = Parsed()
    rows = _rows(text)
    header = rows.pop(0) if rows and _direction(rows[0]) else None
    backward = header is not None and _direction(header) < 0
    if header:
        rows = _below(header, rows)
        if backward or header.arrow:
            cause = header.cells[-1 if backward else -2]
            graph.notes.append(f"Took line {header.number} as a header, and {cause!r} as causes.")
    for row in rows:
        names = _names(row)
        if backward and not row.arrow:
            names.reverse()
        graph.nodes += names
        if len(names) == 2:
            graph.add(Edge(names[0], Mark.TAIL, Mark.ARROW, names[1]), row.number)
    if not graph.nodes:
        raise InputError("the file names no node")
    if not header and graph.edges:
        _check_first_row(rows[0], graph)
    graph.nodes = list(dict.fromkeys(graph.nodes))
    return graph


def has_header(text: str) -> bool:
    first = next((line for line in text.splitlines() if line.strip()), "")
    return bool(_direction(_Row(1, first, _cells(first.lstrip("# "), _delimiter([first])))))


def _rows(text: str) -> list[_Row]:
    found = numbered(_LINE.finditer(text))
    lines = {number: line[0].rstrip().lstrip(" ") for number, line in found if line[0].strip()}
    if has_header(text):  # numpy.savetxt writes it as a comment.
        lines[min(lines)] = lines[min(lines)].lstrip("# ")
    lines = {number: line for number, line in lines.items() if line.strip()[0] != "#"}
    plain = [line for line in lines.values() if not _ARROW.search(line)]
    delimiter = _delimiter(plain)
    if delimiter == " " and len(plain) < len(lines):
        delimiter = ","  # Beside arrows, a space is part of a name.
    rows = [_row(number, line, delimiter) for number, line in lines.items()]
    return [row for row in rows if any(row.cells)]


def _delimiter(lines: list[str]) -> str:
    unquoted = re.sub(_QUOTED_CELL, "", "\n".join(lines))
    return next((mark for mark in "\t;," if mark in unquoted), " ")


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def _row(number: int, line: str, delimiter: str) -> _Row:
    if _OTHER_EDGE.search(line):
        raise at(number, f"{shown(line)} is not an edge from a cause to its effect")
    if _ARROW.search(line):
        ends = (end.strip() for end in _ARROW.split(line.removesuffix(";")))
        return _Row(number, line, [re.sub(r'^"([^"]*)"$', r"\1", end) for end in ends], True)
    if line.count('"') % 2:
        raise at(number, "a quotation mark is not closed")
    return _Row(number, line, _cells(line, delimiter))


def _direction(row: _Row) -> int:
    """1 for a header such as from,to; -1 for to,from; and 0 for any other row."""
    has_index = len(row.cells) == 3 and not row.cells[0]
    if len(row.cells) != 2 and not has_index:
        return 0
    first, second = (_FILLER.sub("", cell.lower()).removesuffix("s") for cell in row.cells[-2:])
    if first in _CAUSES and second in _EFFECTS:
        return 1
    return -1 if first in _EFFECTS and second in _CAUSES and not row.arrow else 0


def _below(header: _Row, rows: list[_Row]) -> list[_Row]:
    """The rows without the row numbers that R and pandas save."""
    has_index = len(header.cells) == 3 or (
        all(len(row.cells) == 3 and row.cells[0].isdigit() for row in rows)
        and [row.cells[0] for row in rows] == [str(k + 1) for k in range(len(rows))]
    )
    rows = [r._replace(cells=r.cells[1:]) if has_index and not r.arrow else r for r in rows]
    names = set(header.cells[-2:])
    if names <= {cell for row in rows for cell in row.cells}:
        again = next(row for row in rows if names & set(row.cells))
        raise at(
            again.number,
            f"the words of the header in line {header.number} come again",
            "Keep one header, in words that are not the names of nodes.",
        )
    return rows


def _names(row: _Row) -> list[str]:
    names = [cell for cell in row.cells if cell]
    if len(names) > 2 or (row.arrow and not len(names) == len(row.cells) == 2):
        raise at(row.number, f"expected a cause and an effect, found {shown(row.text)}")
    for name in names:
        in_cells = len(names) == 2 and not row.arrow
        odd = _is_unbalanced(name) if in_cells else _SYNTAX.search(re.sub(LAG, "", name))
        if odd and '"' + name.replace('"', '""') + '"' not in row.text:
            raise at(row.number, f"{shown(row.text)} is no edge or node in a known format", _QUOTE)
    return names


def _is_unbalanced(name: str) -> bool:
    return '"' in name or any(name.count(a) != name.count(b) for a, b in ("[]", "{}", "()"))


def _check_first_row(row: _Row, graph: Parsed) -> None:
    """A header in other words would pass as an edge between two nodes that have no other."""
    if row.arrow or len(row.cells) != 2 or any(graph.nodes.count(c) > 1 for c in row.cells):
        return
    if [_FILLER.sub("", cell.lower()) for cell in row.cells] in (["1", "2"], ["a", "b"]) and all(
        re.match("node|var|vertex", cell, re.I) for cell in row.cells
    ):
        raise at(
            row.number,
            f"{shown(row.text)} looks like a header, but does not say which column holds causes",
            "Name the columns 'from' and 'to'.",
        )
    if len(graph.edges) > 1:
        graph.notes.append(
            f"Took line {row.number}, {shown(row.text)}, as an edge and not as a header."
        )
