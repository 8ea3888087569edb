"""Graphs as matrices in CSV: pcalg's ``amat.pag``, causal-learn's ``G.graph``, and 0/1 adjacency.

causal-learn's ``G[i, j]`` is the mark at i, where pcalg's is the mark at j, and the codes differ.
"""

import csv
import io
import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ...common import InputError, advice, as_cell, from_cell, quoted
from ..pag import PAG, Mark, check_names, default_names
from .parsed import Parsed, shown

_CAUSAL_LEARN_CODES = {Mark.NONE: 0, Mark.CIRCLE: 2, Mark.ARROW: 1, Mark.TAIL: -1}
_CODE = r"-?\d(?:\.0+(?:e\+00)?)?"
_ENDS_IN_CODES = re.compile(rf"(?:^|[,;\s]){_CODE}[,;\s]+{_CODE}$")
_NUMBERED_NODES = re.compile(r"\d+(?:[,;\s]+\d+)?")


def from_causal_learn(matrix: ArrayLike, nodes: Iterable[str] | None = None) -> PAG:
    """The PAG of causal-learn's ``G.graph``.

    Parameters
    ----------
    matrix : array-like of shape (p, p)
        ``matrix[i, j]`` is the mark at i: 0 none, 2 circle, 1 arrowhead, -1 tail.
    nodes : iterable of str, optional
        X1, X2, ... by default.

    Returns
    -------
    PAG

    Examples
    --------
    >>> from pcalg_bridge import from_causal_learn
    >>> print(from_causal_learn([[0, -1], [1, 0]], ["rain", "mud"]))
    rain --> mud
    """
    codes = np.asarray(matrix)
    unknown = codes[~np.isin(codes, list(_CAUSAL_LEARN_CODES.values()))]
    if len(unknown):
        raise InputError(f"{unknown[0]} is not one of causal-learn's marks (-1, 0, 1, 2)")
    amat = np.zeros(codes.T.shape, np.int8)
    for mark, code in _CAUSAL_LEARN_CODES.items():
        amat[code == codes.T] = mark
    return PAG.from_amat(amat, nodes)


def to_causal_learn(pag: PAG) -> np.ndarray:
    """The matrix that causal-learn keeps in ``G.graph``.

    Parameters
    ----------
    pag : PAG

    Returns
    -------
    ndarray of shape (p, p)
        In the order of ``pag.nodes``, and coded as for `from_causal_learn`.

    Examples
    --------
    >>> from pcalg_bridge import PAG, to_causal_learn
    >>> to_causal_learn(PAG.from_edges(["rain --> mud"])).tolist()
    [[0, -1], [1, 0]]
    """
    return np.array([_CAUSAL_LEARN_CODES[mark] for mark in Mark])[pag.amat.T]


def parse_pcalg(text: str) -> Parsed:
    return Parsed.of(PAG.from_amat(*_parse(text)))


def parse_causal_learn(text: str) -> Parsed:
    return Parsed.of(from_causal_learn(*_parse(text)))


def parse_adjacency(text: str) -> Parsed:
    """A 1 is an edge from its row to its column. With its mirror image, it is undirected."""
    ones, names = _parse(text)
    if not np.isin(ones, (0, 1)).all():
        i, j = np.argwhere(~np.isin(ones, (0, 1)))[0]
        raise InputError(f"the cell in row {names[i]!r}, column {names[j]!r} is neither 0 nor 1")
    return Parsed.of(PAG.from_amat(np.where(ones.T, Mark.TAIL, Mark.ARROW * ones), names))


def is_matrix(text: str) -> bool:
    """A list of edges between numbered nodes has two columns, and no diagonal of zeros."""
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    if all(map(_NUMBERED_NODES.fullmatch, lines)):
        return len(lines) in (2, 3) and lines[-2][0] == re.split(r"\D", lines[-1])[-1] == "0"
    return any(map(_ENDS_IN_CODES.search, lines))


def parse_either(text: str) -> Parsed:
    """The codings share 0, 1 and 2, with other meanings, so a file must show which it is."""
    codes = _parse(text)[0]
    if np.isin(codes, (0, 1)).all() and (codes != codes.T).any():
        graph = parse_adjacency(text)
        graph.notes.append(
            "Took the rows of the 0/1 matrix as causes and its columns as effects. Transpose a "
            "matrix that has them the other way, such as pcalg's amat.cpdag."
        )
        return graph
    if (codes == -1).any() or (text.startswith("#") and not (codes == 3).any()):
        return parse_causal_learn(text)
    if (codes == 3).any() or text.startswith('"",') or not codes.any():
        return parse_pcalg(text)
    cause = "this matrix could be in pcalg's coding or causal-learn's"
    raise InputError(cause, advice.TO_NAME_THE_FORMAT)


def write_pcalg(pag: PAG) -> str:
    names = [as_cell(name) for name in pag.nodes]
    rows = [[name, *row] for name, row in zip(names, pag.amat.tolist(), strict=True)]
    return _csv([["", *names], *rows])


def write_causal_learn(pag: PAG) -> str:
    """Names stand in a comment line, so that ``numpy.loadtxt`` reads the file as it is."""
    broken = [name for name in pag.nodes if len(f"{name}.".splitlines()) > 1]
    if broken:
        raise InputError(f"causal-learn's matrix cannot hold a line break: {quoted(broken)}")
    return "# " + _csv([[as_cell(name) for name in pag.nodes], *to_causal_learn(pag).tolist()])


def _csv(rows: list[list]) -> str:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
    return out.getvalue()


def _parse(text: str) -> tuple[np.ndarray, tuple[str, ...]]:
    """A square table of numbers, with or without names above it and to its left."""
    text = text.removeprefix("#").lstrip(" ")
    last = re.sub(r'"[^"]*"', "", text.strip().rpartition("\n")[2])
    delimiter = max(",\t;", key=last.count) if re.search("[,\t;].{0,30}$", last) else " "
    if delimiter == " ":
        text = "\n".join(map(str.strip, text.split("\n")))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, row) for row in reader if any(row)]
    if len(rows) < 2:
        raise InputError("a matrix needs at least two lines")
    header = rows[0][1]
    if len(rows) == len(header) and header[0] != "" and all(map(_is_number, header)):
        names = default_names(len(rows))
    else:
        rows = rows[1:]
        labels = header[1:] if header[0] == "" or len(header) == len(rows) + 1 else header
        names = check_names(map(from_cell, labels))
    if len(rows) != len(names):
        raise InputError(f"the matrix has {len(rows)} rows and {len(names)} columns")
    first = int(len(rows[0][1]) == len(names) + 1)  # A row's name stands before its first mark.
    for line, row in rows:
        if len(row) != first + len(names):
            raise InputError(f"line {line} has {len(row)} cells, not {first + len(names)}")
        words = [cell for cell in row[first:] if not _is_number(cell)]
        if words:
            raise InputError(f"line {line}: {shown(words[0])} is not a mark")
    values = np.array([row[first:] for _, row in rows], float).astype(int)
    row_names = [from_cell(row[0]) for _, row in rows]
    if first and set(row_names) == set(names):
        return values[[row_names.index(name) for name in names]], names
    if first and not _count_up(row_names):
        odd = sorted({*row_names} ^ {*names})
        raise InputError(f"rows and columns differ in names: {quoted(odd)}")
    return values, names


def _count_up(labels: list[str]) -> bool:
    return all(map(_is_number, labels)) and bool((np.diff(list(map(float, labels))) > 0).all())


def _is_number(cell: str) -> bool:
    try:
        return float(cell).is_integer() and abs(float(cell)) < 1e15
    except ValueError:
        return False
