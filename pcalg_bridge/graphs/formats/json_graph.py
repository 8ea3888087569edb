"""Our own format, which holds any name."""

import json
import re
import reprlib
from typing import Any

from ...common import InputError, quoted
from ..pag import PAG, SYMBOLS, Edge
from .parsed import Parsed, at, shown

FORMAT_VERSION = 1
START = re.compile(r"\A\s*\{")
_KEYS = ("format_version", "nodes", "edges", "ambiguous")


def to_dict(pag: PAG) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "nodes": list(pag.nodes),
        "edges": [[edge.source, edge.symbol, edge.target] for edge in pag.edges],
        "ambiguous": sorted(map(list, pag.ambiguous)),
    }


def write(pag: PAG) -> str:
    return json.dumps(to_dict(pag), ensure_ascii=False) + "\n"


def parse(text: str) -> Parsed:
    stored = _load(text)
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if type(version) is int and version > FORMAT_VERSION:
        raise InputError(f"format version {version} needs a newer release of pcalg-bridge")
    if version != FORMAT_VERSION or set(stored) != set(_KEYS):
        raise InputError(f"not a graph in this package's JSON, whose keys are {quoted(_KEYS)}")
    graph = Parsed(_texts(stored["nodes"], "a list of names"))
    if not all(isinstance(stored[key], list) for key in ("edges", "ambiguous")):
        raise InputError("'edges' and 'ambiguous' must be lists")
    for edge in stored["edges"]:
        a, symbol, b = _texts(edge, 'an edge such as ["a", "o->", "b"]', 3)
        if symbol not in SYMBOLS:
            raise InputError(f"{shown(symbol)} is not one of {quoted(SYMBOLS)}")
        graph.edges.append(Edge(a, *SYMBOLS[symbol], b))
    if unknown := {end for e in graph.edges for end in (e.source, e.target)} - set(graph.nodes):
        raise InputError(f"edges name nodes that are not listed: {quoted(sorted(unknown))}")
    graph.ambiguous = [tuple(_texts(each, "a triple of names", 3)) for each in stored["ambiguous"]]
    return graph


def _load(text: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a key is repeated")
        return dict(pairs)

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise at(error.lineno, f"not valid JSON ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"not a graph in JSON ({error})") from error


def _texts(value: Any, expected: str, count: int | None = None) -> list[str]:
    if not (isinstance(value, list) and count in (None, len(value))) or not all(
        isinstance(item, str) and not re.search("[\ud800-\udfff]", item) for item in value
    ):
        raise InputError(f"expected {expected}, found {reprlib.repr(value)}")
    return value
