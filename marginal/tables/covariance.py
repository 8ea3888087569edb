"""Tetrad's covariance files: the number of rows, the names, then a lower triangle or a square."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.files import PathLike, naming, read_text
from pcalg_bridge.graphs import check_names
from pcalg_bridge.independence import check_size
from pcalg_bridge.options import distinct

from .cleaning import as_names, select

_HEAD_BYTES = 100_000
Line = tuple[int, list[str]]  # Its number, and its cells.


def read_covariance(
    path: PathLike, columns: Iterable[str] | None = None, drop: Iterable[str] = ()
) -> tuple[pd.DataFrame, int] | None:
    """The correlation matrix and its number of rows, or None if this is another kind of file."""
    if not is_covariance(path):
        return None
    text = read_text(path)
    with naming(path):
        lines = _lines(text)
        lines = lines[1:] if _is_heading(lines[0]) else lines
        if len(lines) < 3 or not _is_count(lines[0]):
            raise InputError("expected the number of rows, the names and the matrix, in that order")
        names = list(check_names(lines[1][1]))
        matrix = _correlations(_covariances(lines[2:], names), names)
        chosen = None if columns is None else distinct("columns", columns)
        kept = select(pd.DataFrame(matrix, names, names), chosen, as_names(drop))
    return kept.loc[kept.columns], int(lines[0][1][0])


def is_covariance(path: PathLike) -> bool:
    """A table may have a number as its title, so without a heading the shape must show it."""
    try:
        if not Path(path).is_file():  # A pipe can be read only once.
            return False
        with Path(path).open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return False
    lines = _lines(head.decode("utf-8-sig", "replace"))
    if lines and _is_heading(lines[0]):
        return True
    if len(lines) < 4 or not _is_count(lines[0]):
        return False
    names, first, second = (cells for _, cells in lines[1:4])
    if len(first) == 1 and len(second) == 2:
        return True
    square = len(lines) == len(names) + 2 or first[1:2] == second[:1]
    return len(first) == len(names) and square and len(lines) <= len(names) + 2


def _lines(text: str) -> list[Line]:
    def cells(line: str) -> list[str]:
        parts = re.split("[\t,]" if re.search("[\t,]", line.strip("\t, ")) else r"[\s,]", line)
        stripped = (part.strip().strip('"') for part in parts)
        return [cell for cell in stripped if cell]

    numbered = enumerate(map(cells, text.splitlines()), 1)
    return [(number, row) for number, row in numbered if row and not row[0].startswith("//")]


def _is_heading(line: Line) -> bool:
    return line[1][0].lower() == "/covariance"


def _is_count(line: Line) -> bool:
    return bool(re.fullmatch("[0-9]{1,15}", " ".join(line[1])))


def _covariances(rows: list[Line], names: list[str]) -> np.ndarray:
    size = len(names)
    if len(rows) != size:
        raise InputError(f"there are {size} names, but the matrix has {len(rows)} rows")
    check_size(0, size)
    triangle = len(rows[0][1]) == 1
    matrix = np.zeros((size, size))
    for i, (number, cells) in enumerate(rows):
        expected = i + 1 if triangle else size
        if len(cells) != expected:
            raise InputError(f"line {number} has {len(cells)} cells, not {expected}")
        matrix[i, :expected] = [_number(cell, number) for cell in cells]
    return matrix + np.tril(matrix, -1).T if triangle else matrix


def _number(cell: str, line: int) -> float:
    value = pd.to_numeric(cell, errors="coerce")
    if not np.isfinite(value):
        raise InputError(f"line {line}: {cell!r} is not a number")
    return float(value)


def _correlations(covariances: np.ndarray, names: list[str]) -> np.ndarray:
    variances = np.diag(covariances)
    if (variances <= 0).any():
        raise InputError(f"the variance of {names[variances.argmin()]!r} is not positive")
    deviations = np.sqrt(variances)
    matrix = covariances / deviations / deviations[:, None]
    unequal = np.argwhere(abs(matrix - matrix.T) > 1e-6)
    if len(unequal):
        a, b = (names[k] for k in unequal[0])
        raise InputError(f"the matrix gives {a!r} and {b!r} two different covariances")
    np.fill_diagonal(matrix, 1)
    return (matrix + matrix.T) / 2
