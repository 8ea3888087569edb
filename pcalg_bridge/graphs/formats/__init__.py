"""Graph files. docs/reference/graphs.md describes each format.

A reader understands all of a file or refuses it, naming the line. What it must assume, it notes.
"""

import csv
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...common import (
    InputError,
    PathLike,
    advice,
    check_choice,
    naming,
    quoted,
    read_text,
    write_atomically,
)
from ..pag import PAG
from . import bnlearn, dagitty, dot, edge_list, gml, json_graph, matrix, tetrad, tetrad_knowledge
from .parsed import Parsed

MOST_NODES = 5000  # Of a PAG, which is held as a matrix.


class _Format(NamedTuple):
    parse: Callable[[str], Parsed]
    sign: re.Pattern[str] | None = None  # In a file's text. Matrices and lists of edges have none.
    write: Callable[[PAG], str] | None = None
    suffixes: tuple[str, ...] = ()


_FORMATS = {  # The first whose sign a file has reads it.
    "pcalg": _Format(matrix.parse_pcalg, None, matrix.write_pcalg, (".csv",)),
    "causal-learn": _Format(matrix.parse_causal_learn, None, matrix.write_causal_learn),
    "json": _Format(json_graph.parse, json_graph.START, json_graph.write, (".json",)),
    "dot": _Format(dot.parse, dot.START, dot.write, (".dot", ".gv")),
    "dagitty": _Format(dagitty.parse, dagitty.START, dagitty.write, (".dagitty",)),
    "gml": _Format(gml.parse, gml.START),
    "tetrad": _Format(tetrad.parse, tetrad.START, tetrad.write, (".txt",)),
    "bnlearn": _Format(bnlearn.parse, bnlearn.START),
    "edges": _Format(edge_list.parse),
    "adjacency": _Format(matrix.parse_adjacency),
}
PARSERS = {name: each.parse for name, each in _FORMATS.items()}
WRITERS = {name: each.write for name, each in _FORMATS.items() if each.write}
_BY_SUFFIX = {suffix: name for name, each in _FORMATS.items() for suffix in each.suffixes}
_NOT_READ = {
    "BIF": re.compile(r"^[ \t]*(network|variable)\s+[^\s{]+\s*\{|^[ \t]*probability\s*\(", re.M),
    "XML": re.compile(r"\A\s*<(\?xml|BIF|graph)", re.I),
}


def read_pag(path: PathLike, *, format: str | None = None) -> PAG:
    """Read a PAG from a file in any format of docs/reference/graphs.md.

    Parameters
    ----------
    path : str or path-like
    format : str, optional
        By default it is told from the content.

    Returns
    -------
    PAG

    Warns
    -----
    UserWarning
        For what had to be assumed, such as the direction of a 0/1 matrix.

    Examples
    --------
    >>> from pathlib import Path
    >>> from pcalg_bridge import read_pag
    >>> _ = Path("graph.txt").write_text("pag { a @-> b }")
    >>> print(read_pag("graph.txt"))
    a o-> b
    """
    with graph_file(path, format) as graph:
        if latent := sorted(name for name, own in graph.roles.items() if own.get("latent")):
            raise InputError(f"a PAG has no latent nodes, but {quoted(latent)} is one")
        if len(graph.nodes) > MOST_NODES:
            raise InputError(f"there are {len(graph.nodes):,} nodes; the limit is {MOST_NODES:,}")
        seen: dict[frozenset[str], object] = {}
        for edge in graph.edges:
            marks = {edge.source: edge.source_mark, edge.target: edge.target_mark}
            if seen.setdefault(frozenset(marks), marks) != marks:
                raise graph.error(
                    edge, f"two different edges join {edge.source!r} and {edge.target!r}"
                )
        pag = PAG.from_edges(graph.edges, graph.nodes, ambiguous=graph.ambiguous)
    for note in graph.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return pag


def write_pag(pag: PAG, path: PathLike, *, format: str | None = None) -> None:
    """Write a PAG to a file.

    Parameters
    ----------
    pag : PAG
    path : str or path-like
        A file that exists is replaced.
    format : {"pcalg", "causal-learn", "tetrad", "dagitty", "json", "dot"}, optional
        By default it is told from the suffix.

    Examples
    --------
    >>> from pcalg_bridge import PAG, read_pag, write_pag
    >>> pag = PAG.from_edges(["a o-> c", "b o-> c"])
    >>> write_pag(pag, "graph.dagitty")
    >>> read_pag("graph.dagitty") == pag
    True
    """
    write_atomically(path, writer_for(path, format)(pag))


def writer_for(path: PathLike, format: str | None) -> Callable[[PAG], str]:
    format = format or _BY_SUFFIX.get(Path(path).suffix.lower())
    if format is None:
        raise InputError(f"end {str(path)!r} in {quoted(_BY_SUFFIX)}, or name its graph format")
    check_choice("format", format, WRITERS)
    return WRITERS[format]


@contextmanager
def graph_file(path: PathLike, format: str | None) -> Iterator[Parsed]:
    """The file's content. Errors, here and in the caller's block, get the file's name."""
    if format is not None:
        check_choice("format", format, PARSERS)
    text = read_text(path)
    with naming(path):
        if tetrad_knowledge.START.search(text):
            cause = "this is a file of background knowledge, not a graph"
            raise InputError(cause, advice.TO_READ_KNOWLEDGE)
        if not text.strip():
            raise InputError("the file is empty")
        try:
            graph = (PARSERS[format] if format else _parser_for(text))(text)
        except csv.Error as error:
            raise InputError(f"not readable as CSV ({error})") from error
        yield graph


def _parser_for(text: str) -> Callable[[str], Parsed]:
    for each in _FORMATS.values():
        if each.sign and each.sign.search(text):
            return each.parse
    for name, sign in _NOT_READ.items():
        if sign.search(text):
            raise InputError(
                f"this is {name}, which is not read",
                "Save the graph as a list of edges, such as with write.csv(arcs(net)) in bnlearn.",
            )
    if matrix.is_matrix(text) and not edge_list.has_header(text):
        return matrix.parse_either
    return edge_list.parse
