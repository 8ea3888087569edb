"""Partial ancestral graphs.

The matrix form is pcalg's ``amat.pag``: ``amat[i, j]`` is the mark at j on the edge between
i and j, with the values of `Mark`.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..common import InputError, quoted

if TYPE_CHECKING:
    import networkx as nx

Triple = tuple[str, str, str]


class Mark(IntEnum):
    """What stands at one end of an edge. The values are those of pcalg's ``amat.pag``.

    An arrowhead says that its end is no ancestor of the other end, and a tail that it is one. A
    circle leaves that open.

    Examples
    --------
    >>> from pcalg_bridge import PAG
    >>> PAG.from_edges(["a o-> b"]).edge("a", "b").target_mark
    <Mark.ARROW: 2>
    """

    NONE = 0
    CIRCLE = 1
    ARROW = 2
    TAIL = 3


_LEFT = {Mark.TAIL: "-", Mark.CIRCLE: "o", Mark.ARROW: "<"}  # In the order edges are printed.
_RIGHT = {Mark.TAIL: "-", Mark.CIRCLE: "o", Mark.ARROW: ">"}
SYMBOLS = {f"{_LEFT[a]}-{_RIGHT[b]}": (a, b) for a in _LEFT for b in _RIGHT}


@dataclass(frozen=True)
class Edge:
    """An edge with the mark at each end.

    Attributes
    ----------
    source, target : str
        The names at its left and right ends.
    source_mark, target_mark : Mark
    symbol : str
        The edge without its names, such as ``"o->"``.

    Examples
    --------
    >>> from pcalg_bridge import Edge, Mark
    >>> print(Edge("a", Mark.CIRCLE, Mark.ARROW, "b"))
    a o-> b
    """

    source: str
    source_mark: Mark
    target_mark: Mark
    target: str

    @property
    def symbol(self) -> str:
        return f"{_LEFT[self.source_mark]}-{_RIGHT[self.target_mark]}"

    def __str__(self) -> str:
        return f"{self.source} {self.symbol} {self.target}"


@dataclass(frozen=True)
class Cycle:
    """A directed path, then an edge with an arrowhead at the path's first node.

    No valid PAG has one, but FCI can make one when its tests err.

    Attributes
    ----------
    path : tuple of str
    closing_edge : Edge
        From the path's last node to its first.

    Examples
    --------
    >>> from pcalg_bridge import PAG
    >>> print(PAG.from_edges(["a --> b", "b --> c", "c <-> a"]).find_cycles()[0])
    almost directed cycle: a --> b --> c <-> a
    """

    path: tuple[str, ...]
    closing_edge: Edge

    @property
    def directed(self) -> bool:
        """False if the cycle is only almost directed."""
        return self.closing_edge.source_mark == Mark.TAIL

    def __str__(self) -> str:
        kind = "directed" if self.directed else "almost directed"
        return f"{kind} cycle: {' --> '.join(self.path)} {self.closing_edge.symbol} {self.path[0]}"


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class PAG:
    """An immutable partial ancestral graph. Build one with `from_amat` or `from_edges`.

    Two PAGs are equal when they have the same nodes and marks, in any order of the nodes.

    Attributes
    ----------
    nodes : tuple of str
        The names, in the order of the rows and columns of `amat`.
    edges : tuple of Edge
    amat : ndarray of shape (p, p)
    ambiguous : frozenset of (str, str, str)
        The unshielded triples (a, b, c) that FCI left undecided, a before c in `nodes`.

    Examples
    --------
    >>> from pcalg_bridge import PAG
    >>> pag = PAG.from_edges(["a o-> c", "c <-o b"])
    >>> print(pag)
    a o-> c
    b o-> c
    >>> pag.edge("a", "b") is None
    True
    """

    nodes: tuple[str, ...]
    _marks: bytes
    ambiguous: frozenset[Triple]

    @classmethod
    def from_amat(
        cls,
        amat: ArrayLike,
        nodes: Iterable[str] | None = None,
        *,
        ambiguous: Iterable[Sequence[str]] = (),
    ) -> "PAG":
        """The PAG of pcalg's ``amat.pag``.

        Parameters
        ----------
        amat : array-like of shape (p, p)
            ``amat[i, j]`` is the `Mark` at j on the edge between i and j.
        nodes : iterable of str, optional
            Names for the rows and columns, in their order; by default a DataFrame's own, or X1,
            X2, ... A DataFrame's own names in another order could also ask to reorder it, and are
            refused where that gives another graph.
        ambiguous : iterable of (str, str, str)
            The unshielded triples that were left undecided.

        Examples
        --------
        >>> from pcalg_bridge import PAG
        >>> print(PAG.from_amat([[0, 2], [3, 0]], ["rain", "mud"]))
        rain --> mud
        """
        if isinstance(amat, pd.DataFrame):
            nodes = check_names(amat.columns if nodes is None else nodes)
            amat = _rows_as_columns(amat)
            _check_one_reading(amat, nodes)
        matrix = np.asarray(amat)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"amat must be a square matrix, not of shape {matrix.shape}")
        names = default_names(len(matrix)) if nodes is None else check_names(nodes)
        if len(names) != len(matrix):
            raise InputError(f"{len(names)} names were given for {len(matrix)} nodes")
        _check_marks(matrix, names)
        triples = frozenset(_check_triple(triple, names, matrix) for triple in ambiguous)
        return cls(names, matrix.astype(np.int8).tobytes(), triples)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Edge | str],
        nodes: Iterable[str] | None = None,
        *,
        ambiguous: Iterable[Sequence[str]] = (),
    ) -> "PAG":
        """The PAG of a list of edges.

        Parameters
        ----------
        edges : iterable of Edge or str
            Such as ``"a o-> b"``.
        nodes : iterable of str, optional
            All the nodes. It fixes their order, and adds those that have no edge.
        ambiguous : iterable of (str, str, str)
            The unshielded triples that were left undecided.

        Examples
        --------
        >>> from pcalg_bridge import PAG
        >>> PAG.from_edges(["a o-> b"], nodes=["a", "b", "c"])
        <PAG with 3 nodes and 1 edges>
        """
        parsed = [_parse_edge(edge) if isinstance(edge, str) else edge for edge in edges]
        mentioned = dict.fromkeys(name for edge in parsed for name in (edge.source, edge.target))
        names = check_names(mentioned if nodes is None else nodes)
        index = {name: i for i, name in enumerate(names)}
        unknown = [name for name in mentioned if name not in index]
        if unknown:
            raise InputError(f"edges name nodes that are not listed: {quoted(unknown)}")
        amat = np.zeros((len(names), len(names)), np.int8)
        for edge in parsed:
            i, j = index[edge.source], index[edge.target]
            if amat[i, j] and (amat[j, i], amat[i, j]) != (edge.source_mark, edge.target_mark):
                raise InputError(f"two different edges join {edge.source!r} and {edge.target!r}")
            amat[j, i], amat[i, j] = edge.source_mark, edge.target_mark
        return cls.from_amat(amat, names, ambiguous=ambiguous)

    @property
    def amat(self) -> np.ndarray:
        """The ``amat.pag``, read-only, in the order of `nodes`."""
        return np.frombuffer(self._marks, np.int8).reshape(len(self.nodes), len(self.nodes))

    @property
    def edges(self) -> tuple[Edge, ...]:
        """Each edge once, turned so that an arrowhead points right."""
        amat, order = self.amat, list(_LEFT)
        pairs = [
            (i, j) if order.index(amat[j, i]) <= order.index(amat[i, j]) else (j, i)
            for i, j in np.argwhere(np.triu(amat))
        ]
        return tuple(self._edge(i, j) for i, j in pairs)

    def edge(self, a: str, b: str) -> Edge | None:
        """The edge read from `a` to `b`, or None if they are not adjacent.

        Parameters
        ----------
        a, b : str
            The names of two nodes.

        Examples
        --------
        >>> from pcalg_bridge import PAG
        >>> print(PAG.from_edges(["a o-> b"]).edge("b", "a"))
        b <-o a
        """
        unknown = [name for name in (a, b) if name not in self.nodes]
        if unknown:
            raise InputError(f"the graph has no node {quoted(unknown)}")
        i, j = self.nodes.index(a), self.nodes.index(b)
        return self._edge(i, j) if self.amat[i, j] else None

    def find_cycles(self) -> tuple[Cycle, ...]:
        """A shortest cycle through each arrowhead that points at an ancestor of its other end.

        Returns
        -------
        tuple of Cycle
            Empty for a valid PAG.

        Examples
        --------
        >>> from pcalg_bridge import PAG
        >>> PAG.from_edges(["a --> b", "b --> c", "c --> a"]).find_cycles()[0].directed
        True
        """
        import networkx as nx

        amat = self.amat
        directed = nx.DiGraph((amat == Mark.ARROW) & (amat.T == Mark.TAIL))
        cycles: dict[frozenset[int], Cycle] = {}
        for last, first in np.argwhere(amat == Mark.ARROW).tolist():
            if nx.has_path(directed, first, last):
                path = nx.shortest_path(directed, first, last)
                cycle = Cycle(tuple(self.nodes[i] for i in path), self._edge(last, first))
                cycles.setdefault(frozenset(path), cycle)
        return tuple(cycles.values())

    def to_networkx(self) -> "nx.Graph":
        """An undirected graph whose edges hold ``marks``, a dict from each end to its `Mark`.

        Returns
        -------
        networkx.Graph

        Examples
        --------
        >>> from pcalg_bridge import PAG
        >>> PAG.from_edges(["a o-> b"]).to_networkx().edges["a", "b"]["marks"]
        {'a': <Mark.CIRCLE: 1>, 'b': <Mark.ARROW: 2>}
        """
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self.nodes)
        for edge in self.edges:
            marks = {edge.source: edge.source_mark, edge.target: edge.target_mark}
            graph.add_edge(edge.source, edge.target, marks=marks)
        return graph

    def _edge(self, i: int, j: int) -> Edge:
        amat = self.amat
        return Edge(self.nodes[i], Mark(amat[j, i]), Mark(amat[i, j]), self.nodes[j])

    def _by_name(self) -> tuple[tuple[str, ...], bytes]:
        names = tuple(sorted(self.nodes))
        return names, amat_in_order(self, names).tobytes()

    def __eq__(self, other: object) -> bool:
        return self._by_name() == other._by_name() if isinstance(other, PAG) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._by_name())

    def __repr__(self) -> str:
        return f"<PAG with {len(self.nodes)} nodes and {len(self.edges)} edges>"

    def __str__(self) -> str:
        return "\n".join(map(str, self.edges)) or "(no edges)"

    def _repr_svg_(self) -> str:
        from .drawing import drawing_svg, lay_out

        return drawing_svg(lay_out(self.nodes, self.edges))


def amat_in_order(pag: PAG, nodes: Sequence[str]) -> np.ndarray:
    index = {name: i for i, name in enumerate(pag.nodes)}
    order = np.array([index[name] for name in nodes], int)
    return pag.amat[np.ix_(order, order)]


def _parse_edge(text: str) -> Edge:
    found = [(symbol, text.split(f" {symbol} ")) for symbol in SYMBOLS if f" {symbol} " in text]
    if len(found) != 1 or len(found[0][1]) != 2:
        raise InputError(f"{text!r} is not an edge such as 'a o-> b'")
    symbol, (source, target) = found[0]
    return Edge(source.strip(), *SYMBOLS[symbol], target.strip())


def default_names(count: int) -> tuple[str, ...]:
    return tuple(f"X{i + 1}" for i in range(count))


def check_names(names: Iterable[Any]) -> tuple[str, ...]:
    checked = tuple(map(str, names))
    empty = [str(i + 1) for i, name in enumerate(checked) if not name.strip()]
    if empty:
        raise InputError(f"variable number {', '.join(empty)} has no name")
    repeated = [name for name, count in Counter(checked).items() if count > 1]
    if repeated:
        raise InputError(f"names must differ, but these are repeated: {quoted(repeated)}")
    return checked


def _rows_as_columns(amat: pd.DataFrame) -> pd.DataFrame:
    """Rows in the order of the columns, where their labels say so."""
    rows, columns = (list(map(str, labels)) for labels in amat.axes)
    if len(set(rows)) == len(rows) and sorted(rows) == sorted(columns):
        return amat.iloc[[rows.index(name) for name in columns]]
    misplaced = [row for row, column in zip(rows, columns, strict=False) if row != column]
    if set(misplaced) & set(columns) and not all(map(str.isdigit, rows)):
        raise InputError(
            f"rows and columns differ in names: {quoted(sorted({*rows} ^ {*columns}))}"
        )
    return amat


def _check_one_reading(amat: pd.DataFrame, nodes: tuple[str, ...]) -> None:
    columns, marks = list(map(str, amat.columns)), amat.to_numpy()
    if list(nodes) != columns and sorted(nodes) == sorted(columns) and len(marks) == len(nodes):
        order = [columns.index(name) for name in nodes]
        if not np.array_equal(marks[np.ix_(order, order)], marks):
            raise InputError(
                "nodes holds the DataFrame's own names in another order, which could mean to "
                "reorder it or to rename it",
                "To reorder, pass frame.loc[nodes, nodes] alone. To rename, pass frame.to_numpy().",
            )


def _check_marks(amat: np.ndarray, names: tuple[str, ...]) -> None:
    problems = {
        "is not a mark (0 none, 1 circle, 2 arrowhead, 3 tail)": ~np.isin(amat, range(4)),
        "joins a node to itself": (amat != 0) & np.eye(len(amat), dtype=bool),
        "is an edge with a mark at one end only": (amat != 0) & (amat.T == 0),
    }
    for problem, cells in problems.items():
        if cells.any():
            i, j = np.argwhere(cells)[0]
            raise InputError(f"{amat[i, j]} in row {names[i]!r}, column {names[j]!r} {problem}")


def _check_triple(triple: Sequence[str], names: tuple[str, ...], amat: np.ndarray) -> Triple:
    if len(set(triple) & set(names)) == len(triple) == 3:
        a, b, c = map(names.index, triple)
        if amat[a, b] and amat[b, c] and not amat[a, c]:
            return names[min(a, c)], names[b], names[max(a, c)]
    raise InputError(f"the ambiguous triple {tuple(triple)} is no unshielded triple of the graph")
