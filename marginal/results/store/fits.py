"""Fits as JSON values. docs/reference/formats.md gives both formats."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np

from pcalg_bridge import PAG

from ...ancestry import Relations
from ...output import field, pack, require, unpack, within
from ...resampling import Fit

_KINDS = Literal["full", "marginal", "bootstrap", "joint", "reordered"]
_DETAILS = {"kind": _KINDS, "error": str | None, "verified": bool | None, "skipped_tests": int}
_PARENT = 16  # Added to the cell of an edge of a DAG.
# Tables for `bytes.translate`, which takes cells apart quicker than NumPy does.
_BYTES = np.arange(256).astype(np.int8)
_MARK, _RELATION = (_BYTES & 3).tobytes(), (_BYTES % _PARENT // 4 - 1).tobytes()
_IS_JOINED, _IS_PARENT = (_BYTES & 3 > 0).tobytes(), (_BYTES >= _PARENT).tobytes()
_OF_A_PAG, _OF_A_DAG = bytes(range(12)), bytes([*range(12), *range(_PARENT, _PARENT + 12)])


def encode_fits(fits: Sequence[Fit], nodes: Sequence[str], level: int = -1) -> dict[str, Any]:
    """Any fits of a table with these `nodes`, a field at a time, which zlib packs at `level`."""
    index = {name: i for i, name in enumerate(nodes)}
    found = [fit.relations for fit in fits if fit.relations is not None]
    triples = [
        sorted([index[name] for name in triple] for triple in claims.pag.ambiguous)
        for claims in found
    ]
    cells = b"".join(_cells(fit.relations, fit.dag) for fit in fits if fit.relations is not None)
    return {
        **{name: _runs([getattr(fit, name) for fit in fits]) for name in _DETAILS},
        "size": _runs([len(fit.variables) for fit in fits]),
        "ordered": _runs([fit.order is not None for fit in fits]),
        "has_dag": _runs([fit.dag is not None for fit in fits]),
        "columns": pack([index[name] for fit in fits for name in fit.variables], "<u2"),
        "orders": pack([index[name] for fit in fits for name in fit.order or ()], "<u2"),
        "count": len(fits),
        "cells": pack(np.frombuffer(cells, np.int8), "i1", level),
        "triple_counts": pack(list(map(len, triples)), "<u4"),
        "triples": pack(list(itertools.chain.from_iterable(triples)), "<u2"),
    }


def decode_fits(stored: Any, nodes: Sequence[str]) -> tuple[Fit, ...]:
    """The inverse of `encode_fits`. Call it within `reading`."""
    count = field(stored, "count", int)
    # Deflate shrinks by 1,032 at most, so a count that the text cannot hold is never allocated.
    require(0 <= count <= 200 * len(field(stored, "columns", str)), "'count' is misshapen")
    forms = _DETAILS | {"size": int, "ordered": bool}
    kinds, errors, verified, skipped, sizes, ordered = (
        _expand(stored, name, form, count) for name, form in forms.items()
    )
    has_dag = _expand(stored, "has_dag", bool, count) if "has_dag" in stored else [False] * count
    require(all(2 <= size <= len(nodes) for size in sizes), "'size' is misshapen")
    sides = [size for size, error in zip(sizes, errors, strict=True) if error is None]
    columns = _pieces(stored, "columns", "<u2", sizes)
    orders = _pieces(stored, "orders", "<u2", list(itertools.compress(sizes, ordered)))
    cells = _pieces(stored, "cells", "i1", [side * side for side in sides])
    triple_counts = unpack(stored, "triple_counts", "<u4", len(sides)).tolist()
    triples = _pieces(stored, "triples", "<u2", [3 * found for found in triple_counts])
    names = functools.cache(lambda packed: _names(np.frombuffer(packed, "<u2").tolist(), nodes))

    fits = []
    for k in range(count):
        variables, relations, dag = names(next(columns)), None, None
        order = names(next(orders)) if ordered[k] else None
        require(order is None or set(order) == set(variables), "a fit's order is misshapen")
        if errors[k] is None:
            own, listed = next(cells), next(triples)
            ambiguous = [names(listed[start : start + 6]) for start in range(0, len(listed), 6)]
            relations = _relations(variables, own, ambiguous, has_dag[k])
            if has_dag[k]:
                dag = np.frombuffer(own.translate(_IS_PARENT), bool).reshape(sizes[k], sizes[k])
        details = (errors[k], verified[k], skipped[k], order, dag)
        fits.append(Fit(kinds[k], variables, relations, *details))
    return tuple(fits)


def decode_format_1(stored: Any, nodes: Sequence[str]) -> Fit:
    """One fit of format 1, which packs each by itself."""
    variables, relations = _names(field(stored, "columns", list[int]), nodes), None
    kind, error, verified, skipped = (field(stored, *detail) for detail in _DETAILS.items())
    if error is None:
        shape = (len(variables), len(variables))
        amat, matrix = (unpack(stored, name, "i1", *shape) for name in ("amat", "relations"))
        require(within(amat, 0, 4) and within(matrix, -1, 2), "a fit holds an unknown mark")
        triples = [_names(each, nodes) for each in field(stored, "ambiguous", list[list[int]])]
        relations = _relations(variables, (amat + 4 * (matrix + 1)).tobytes(), triples, False)
    return Fit(kind, variables, relations, error, verified, skipped)


def _cells(claims: Relations, dag: np.ndarray | None) -> bytes:
    """A byte for each ordered pair: its mark, its relation, and whether it is an edge of `dag`."""
    cells = claims.pag.amat + 4 * (claims.matrix + 1)
    if dag is not None:
        cells = cells + _PARENT * dag
    return cells.astype(np.int8).tobytes()


def _runs(values: list[Any]) -> list[list[Any]]:
    """[value, how many times in a row], for each run of equal values."""
    plain = (value.item() if isinstance(value, np.generic) else value for value in values)
    return [[value, len(list(run))] for value, run in itertools.groupby(plain)]


def _expand(stored: Any, key: str, form: Any, count: int) -> list[Any]:
    runs = field(stored, key, list[tuple[form, int]])
    lengths = [length for _, length in runs]
    require(sum(lengths) == count and min(lengths, default=1) > 0, f"{key!r} is misshapen")
    return [value for value, length in runs for _ in range(length)]


def _pieces(stored: Any, key: str, dtype: str, lengths: list[int]) -> Iterator[bytes]:
    whole, ends = unpack(stored, key, dtype, sum(lengths)), itertools.accumulate(lengths)
    return (whole[end - length : end].tobytes() for end, length in zip(ends, lengths, strict=True))


def _names(columns: list[int], nodes: Sequence[str]) -> tuple[str, ...]:
    known = len(set(columns)) == len(columns) > 1 and 0 <= min(columns) < max(columns) < len(nodes)
    require(known, "a fit's columns are not the table's")
    return tuple(map(nodes.__getitem__, columns))


def _relations(
    names: tuple[str, ...], cells: bytes, triples: list[Any], has_dag: bool
) -> Relations:
    """With the checks of `PAG.from_amat`, at a cost that suits thousands of fits."""
    size, joined = len(names), cells.translate(_IS_JOINED)
    unknown = cells.translate(None, _OF_A_DAG if has_dag else _OF_A_PAG)
    require(not unknown, "a fit holds an unknown relation")
    require(cells[:: size + 1] == b"\4" * size, "a fit relates a node to itself")
    adjacent = np.frombuffer(joined, bool).reshape(size, size)
    require(joined == adjacent.T.tobytes(), "an edge has a mark at one end only")
    for triple in triples:
        a, b, c = map(names.index, triple)
        is_unshielded = adjacent[a, b] and adjacent[b, c] and not adjacent[a, c]
        require(a < c and is_unshielded, "a triple is misshapen")
    matrix = np.frombuffer(cells.translate(_RELATION), np.int8).reshape(size, size)
    return Relations(PAG(names, cells.translate(_MARK), frozenset(triples)), matrix)
