"""Tetrad's covariance files: the number of rows, the names, then a lower triangle or a square.

A title may stand above them, and a block of knowledge below.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge import InputError, Knowledge
from pcalg_bridge.common import PathLike, check_choice, distinct, naming
from pcalg_bridge.graphs import check_names, parse_knowledge
from pcalg_bridge.independence import check_size

from .cleaning import select
from .layout import find_decimal, is_number, split
from .text import UTF_8, explained

_HEAD_BYTES = 100_000
_MOST_TITLE_LINES = 10
_LINES_EXAMINED = 30
_SMALLEST_TRIANGLE = 5
_COUNT = re.compile(r"(?:(?:n|sample size)\s*[=:,;\s]\s*)?([0-9]{1,15})", re.IGNORECASE)
_KNOWLEDGE = re.compile(r"^[ \t]*/knowledge\b", re.IGNORECASE | re.MULTILINE)
_EMPTY_CELL = re.compile(r'(?<=[\t,;])""(?=[\t,;]|\r?$)', re.MULTILINE)  # Where all are quoted.
Line = tuple[int, str]  # Its number, and its text.
Row = tuple[int, list[str]]  # Its number, and its cells.


class Covariance(NamedTuple):
    correlations: pd.DataFrame
    rows: int
    knowledge: Knowledge | None
    notes: list[str]


def read_covariance(
    path: PathLike,
    columns: Iterable[str] | None = None,
    drop: Iterable[str] = (),
    decimal: str | None = None,
    encoding: str = UTF_8,
) -> Covariance | None:
    """None if this is another kind of file. The arguments are those of `read_table`."""
    if not is_covariance(path, encoding):
        return None
    with naming(path), explained(encoding):
        text = Path(path).read_text(encoding).removeprefix("\ufeff")
        lines = _lines(text)
        start = _find_names(lines)
        count = _count(lines[start - 1]) if start else None
        if start is None or count is None:
            raise InputError(
                "a covariance file needs the number of rows, such as 500, alone on a line, then a "
                "line of names, and then the matrix, with no names on its rows"
            )
        names = list(check_names(_names(lines[start])))
        rows = _with_decimal_points(lines[start + 1 :], len(names), decimal)
        matrix = _correlations(_covariances(rows, names), names)
        chosen = None if columns is None else distinct("columns", columns)
        kept = select(
            pd.DataFrame(matrix, names, names), chosen, distinct("drop", drop, may_be_empty=True)
        )
        knowledge = _knowledge(text)
    title = [line for line in lines[: start - 1] if not _is_heading(line)]
    notes = [f"Skipped {len(title)} line(s) above the number of rows."] if title else []
    return Covariance(kept.loc[kept.columns], count, knowledge, notes)


def is_covariance(path: PathLike, encoding: str = UTF_8) -> bool:
    """A table may have a number as its title, so without a heading the shape must show it."""
    try:
        if not Path(path).is_file():  # A pipe can be read only once.
            return False
        with Path(path).open("rb") as file:
            head = file.read(_HEAD_BYTES).decode(encoding, "replace")
    except (OSError, LookupError):  # `read_table` says what is wrong.
        return False
    lines = _lines(head.removeprefix("\ufeff"))
    has_heading = any(map(_is_heading, lines[:_MOST_TITLE_LINES]))
    return has_heading or _find_names(lines) is not None or _holds_a_triangle(lines)


def _holds_a_triangle(lines: list[Line]) -> bool:
    """Whether, after a few lines, each has one cell more than the last. No table looks so."""
    for commas_part_cells in (True, False):
        lengths = [len(_cells(line, commas_part_cells)) for line in lines[:_LINES_EXAMINED]]
        for start in range(min(_MOST_TITLE_LINES, len(lengths) - _SMALLEST_TRIANGLE) + 1):
            if lengths[start] <= 2 and (np.diff(lengths[start:]) == 1).all():
                return True
    return False


def _lines(text: str) -> list[Line]:
    """Those that are neither blank nor comments, up to any block of knowledge."""
    above = _EMPTY_CELL.sub("", _KNOWLEDGE.split(text)[0])
    lines = (line.strip(" \t,;") for line in above.splitlines())
    return [(k, line) for k, line in enumerate(lines, 1) if line and not line.startswith("//")]


def _knowledge(text: str) -> Knowledge | None:
    block = _KNOWLEDGE.search(text)
    if block is None:
        return None
    above = "\n" * text.count("\n", 0, block.start())  # So that an error names the file's line.
    knowledge = parse_knowledge(above + text[block.start() :])
    return None if knowledge == Knowledge() and not knowledge.notes else knowledge


def _is_heading(line: Line) -> bool:
    return line[1].strip('"').lower().startswith("/covariance")


def _count(line: Line) -> int | None:
    count = _COUNT.fullmatch(line[1].strip('"'))
    return int(count[1]) if count else None


def _find_names(lines: list[Line]) -> int | None:
    """The place of the line of names, if the shape of a matrix follows one."""
    for place in range(min(_MOST_TITLE_LINES, len(lines) - 2)):
        has_count = place > 0 and _count(lines[place - 1]) is not None
        if has_count and place > 1 and _is_heading(lines[place - 2]):
            return place
        if _count(lines[place]) is not None:
            continue
        below = len(lines) - place - 1
        size = len(_names(lines[place]))
        for commas_part_cells in (True, False):
            rows = [_cells(line, commas_part_cells) for line in lines[place + 1 : place + 4]]
            if not any(all(map(is_number, row)) for row in rows[:2]):  # One may hold a bad cell.
                continue
            lengths = [len(row) for row in rows]
            is_triangle = lengths[:2] == [1, 2] and (has_count or below == size)
            is_square = lengths[0] == size > 1 and below <= size
            is_square &= below == size or rows[0][1:2] == rows[1][:1]
            if is_triangle or (is_square and has_count):
                return place
    return None


def _names(line: Line) -> list[str]:
    unquoted = re.sub(r'"[^"]*"', "", line[1])
    delimiter = next((mark for mark in "\t;," if mark in unquoted), " ")
    return [cell for row in split([line[1]], delimiter).values() for cell in row if cell]


def _cells(line: Line, commas_part_cells: bool) -> list[str]:
    """The cells of a row of the matrix. A comma in quotes never parts two."""
    cell = r'"([^"]*)"|([^\s;,"]+)' if commas_part_cells else r'"([^"]*)"|([^\s;"]+)'
    found = (quoted or bare for quoted, bare in re.findall(cell, line[1]))
    return [cell.strip() for cell in found if cell.strip(" ,")]


def _with_decimal_points(lines: list[Line], size: int, decimal: str | None) -> list[Row]:
    """The last row has a cell for each name, which shows whether commas part the cells."""
    last = _cells(lines[-1], commas_part_cells=False)
    in_numbers = len(last) == size and not any(cell.endswith(",") for cell in last)
    rows = [(line[0], _cells(line, commas_part_cells=not in_numbers)) for line in lines]
    if decimal is None:
        decimal = find_decimal((cells for _, cells in rows), "\t") or "."
    check_choice("decimal", decimal, (".", ","))
    grouping = "," if decimal == "." else "."
    thousands = re.compile(rf"\{grouping}(?=\d{{3}}(?!\d))")
    return [
        (number, [thousands.sub("", cell).replace(decimal, ".") for cell in cells])
        for number, cells in rows
    ]


def _covariances(rows: list[Row], names: list[str]) -> np.ndarray:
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
    value = pd.to_numeric(cell.replace("\u2212", "-"), errors="coerce")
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
