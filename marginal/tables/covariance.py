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
from pcalg_bridge.common import PathLike, check_choice, naming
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
_QUOTED = '"[^"]*"'
_EMPTY_CELL = re.compile(r'(?<=[\t,;])""(?=[\t,;]|\r?$)', re.MULTILINE)  # Where all are quoted.


class Line(NamedTuple):
    number: int
    text: str
    has_commas_between_cells: bool = False  # Or else within numbers.

    @property
    def cells(self) -> list[str]:
        """Of a row of the matrix. A comma in quotes never parts two."""
        bare = r'[^\s;,"]+' if self.has_commas_between_cells else r'[^\s;"]+'
        found = (cell.strip('"').strip() for cell in re.findall(f"{_QUOTED}|{bare}", self.text))
        return [cell for cell in found if cell.strip(",")]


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
        matrix = _correlations(_covariances(lines[start + 1 :], len(names), decimal), names)
        kept = select(pd.DataFrame(matrix, names, names), columns, drop)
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
    lengths = [len(line.cells) for line in lines[:_LINES_EXAMINED]]
    starts = range(min(_MOST_TITLE_LINES, len(lengths) - _SMALLEST_TRIANGLE) + 1)
    return any(lengths[k] <= 2 and (np.diff(lengths[k:]) == 1).all() for k in starts)


def _lines(text: str) -> list[Line]:
    """Those that are neither blank nor comments, up to any block of knowledge."""
    above = _EMPTY_CELL.sub("", _KNOWLEDGE.split(text)[0])
    texts = enumerate((line.strip(" \t,;") for line in above.splitlines()), 1)
    lines = [Line(k, text) for k, text in texts if text and not text.startswith("//")]
    # The last rows show what commas do. The very last may be cut short.
    last_rows = re.sub(_QUOTED, "0", "\n".join(line.text for line in lines[-2:]))
    are_between = not re.search(r"[^,\s][ \t;]", last_rows)
    return [Line(k, text, are_between) for k, text, _ in lines]


def _knowledge(text: str) -> Knowledge | None:
    block = _KNOWLEDGE.search(text)
    if block is None:
        return None
    above = "\n" * text.count("\n", 0, block.start())  # So that an error names the file's line.
    knowledge = parse_knowledge(above + text[block.start() :])
    return None if knowledge == Knowledge() and not knowledge.notes else knowledge


def _is_heading(line: Line) -> bool:
    return line.text.strip('"').lower().startswith("/covariance")


def _count(line: Line) -> int | None:
    count = _COUNT.fullmatch(line.text.strip('"'))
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
        rows = [line.cells for line in lines[place + 1 : place + 3]]
        if not any(all(map(is_number, row)) for row in rows):  # One may hold a bad cell.
            continue
        is_triangle = list(map(len, rows)) == [1, 2] and (has_count or below == size)
        is_square = len(rows[0]) == size > 1 and below <= size
        is_square &= below == size or rows[0][1:2] == rows[1][:1]
        if is_triangle or (is_square and has_count):
            return place
    return None


def _names(line: Line) -> list[str]:
    unquoted = re.sub(_QUOTED, "", line.text)
    delimiter = next((mark for mark in "\t;," if mark in unquoted), " ")
    return [cell for row in split([line.text], delimiter).values() for cell in row if cell]


def _covariances(lines: list[Line], size: int, decimal: str | None) -> np.ndarray:
    rows = {line.number: line.cells for line in lines}
    decimal = decimal or find_decimal(rows.values(), "\t") or "."
    check_choice("decimal", decimal, (".", ","))
    thousands = re.compile((r"\." if decimal == "," else ",") + r"(?=\d{3}(?!\d))")
    if len(rows) != size:
        raise InputError(f"there are {size} names, but the matrix has {len(rows)} rows")
    check_size(0, size)
    triangle = len(lines[0].cells) == 1
    matrix = np.zeros((size, size))
    for i, (number, cells) in enumerate(rows.items()):
        expected = i + 1 if triangle else size
        if len(cells) != expected:
            raise InputError(f"line {number} has {len(cells)} cells, not {expected}")
        plain = [thousands.sub("", c).replace(decimal, ".").replace("\u2212", "-") for c in cells]
        matrix[i, :expected] = pd.to_numeric(plain, errors="coerce")
        if not np.isfinite(matrix[i]).all():
            cell = cells[np.isfinite(matrix[i]).argmin()]
            raise InputError(f"line {number}: {cell!r} is not a number")
    return matrix + np.tril(matrix, -1).T if triangle else matrix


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
