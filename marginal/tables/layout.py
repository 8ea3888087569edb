"""Works out from a table's first rows where its header is and how its numbers are written.

Rows are numbered from 1, as a spreadsheet shows them. Where a file can be read in two ways, the
error names the flag that settles it.
"""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from pcalg_bridge import InputError
from pcalg_bridge.common import Problem

from ..notes import refusal

MAX_BYTES = 2_000_000_000
Rows = dict[int, list[str]]  # The cells of each row that is not blank, by its number.
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_DECIMAL = re.compile(r"[-+\u2212]?[\d.,]*([.,])\d+(?:[eE][-+]?\d+)?")
_MAYBE_GROUPED = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")


class Header(NamedTuple):
    row: int
    names: list[str]  # One for each column; "" where the header has none.


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the file holds {size:,} bytes; the limit is {MAX_BYTES:,}")


def is_mostly_void(cells: int, filled: int) -> bool:
    """Whether a few stray cells would make a small file fill the memory."""
    return cells > max(20_000_000, 100 * filled)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def split(lines: list[str], delimiter: str, skip: Iterable[int] = ()) -> Rows:
    records = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = {number: [cell.strip() for cell in row] for number, row in enumerate(records, 1)}
    return {number: row for number, row in rows.items() if any(row) and number not in skip}


def find_delimiter(lines: list[str]) -> str:
    """The first that splits all rows alike, or else most rows at all.

    Commas come late, since they may be decimal marks.
    """
    readers = {mark: csv.reader(lines, delimiter=mark, skipinitialspace=True) for mark in "\t;|, "}
    lengths = {k: [len(row) for row in rows if "".join(row).strip()] for k, rows in readers.items()}
    for delimiter in "\t;|,":
        if len(set(lengths[delimiter])) == 1 and lengths[delimiter][0] > 1:
            return delimiter
    for delimiter, counts in lengths.items():
        if 2 * counts.count(1) < len(counts):
            return delimiter
    raise InputError("found only one column; name the separator with --delimiter")


def width(row: list[str]) -> int:
    """Up to its last cell that is not empty."""
    return len(row) - next(k for k, cell in enumerate(reversed(row)) if cell)


def find_header(rows: Rows, chosen: int | None, missing: Collection[str]) -> Header:
    """The first row that names every column, or every column but an index."""
    columns = Counter(_filled(row) for row in rows.values()).most_common(1)[0][0]
    if chosen is None:
        number = next((n for n, row in rows.items() if _filled(row) >= max(2, columns - 1)), 0)
        if not number:
            raise InputError("found only one column; name the separator with --delimiter")
    elif chosen in rows:
        number = chosen
    else:
        raise InputError(f"row {chosen} is blank or missing, so it cannot be the header")
    names = rows[number]
    body = {n: row for n, row in rows.items() if n > number}
    if not body:
        raise InputError(f"there are no rows below the header in row {number}")
    widths = Counter(map(width, body.values()))
    if len(names) == max(widths) - 1 and all(len(row) > len(names) for row in body.values()):
        names = ["", *names]  # R's write.table leaves out the cell above the row names.
    if chosen is None:
        _check_is_header(number, names, body)
        _check_no_units(number, body, missing)
    names = names[: width(names)]
    return Header(number, names + [""] * (widths.most_common(1)[0][0] - len(names)))


def find_decimal(body: Iterable[list[str]], delimiter: str) -> str | None:
    """The decimal mark, or None if nothing shows that it is not a point."""
    certain: dict[str, str] = {}
    unclear: dict[str, str] = {}
    for cell in dict.fromkeys(itertools.chain(*body)):
        grouped = _MAYBE_GROUPED.fullmatch(cell)
        decimal = _DECIMAL.fullmatch(cell)
        if grouped:
            unclear.setdefault(grouped[1], cell)
        elif decimal and cell.count(decimal[1]) == 1:
            certain.setdefault(decimal[1], cell)
    if len(certain) == 2:
        raise InputError(
            f"numbers have both decimal points and commas, as in {certain['.']} and {certain[',']}",
            "Correct the file, or choose with --decimal and --drop the rest.",
        )
    example = unclear.get(",")
    if example is None and delimiter == ";":  # Where cells are parted so, points group thousands.
        example = unclear.get(".")
    if example and not certain:
        raise InputError(
            f"{example} could be a decimal or a number in thousands",
            "Name the decimal mark: --decimal , or --decimal .",
        )
    return next(iter(certain), None)


def _check_is_header(number: int, names: list[str], body: Rows) -> None:
    numbers = [name for name in names if _NUMBER.fullmatch(name)]
    columns = itertools.zip_longest(*(row for row in body.values() if row != names))
    recurring = [name for name, own in zip(names, columns, strict=False) if name and name in own]
    if numbers or 2 * len(recurring) >= _filled(names):
        raise InputError(
            f"row {number} looks like data, not names: it holds {(numbers or recurring)[0]!r}",
            f"Pass --no-header if the file has no names, or --header {number} if these are they.",
        )


def _check_no_units(header: int, body: Rows, missing: Collection[str]) -> None:
    """The first row has no number, and has words where the rows below have numbers."""
    first, *rest = body.values()
    if _filled(first) < 2 or any(map(_NUMBER.fullmatch, first)):
        return
    for k, cell in enumerate(first):
        below = [row[k] for row in rest[:20] if k < len(row) and row[k] not in missing]
        has_numbers = below and sum(map(is_number, below)) >= 0.8 * len(below)
        if cell not in missing and cell not in below and has_numbers:
            second = next(iter(body))
            cause = (
                f"row {second} looks like units or a second header (if it holds the names, and "
                f"row {header} does not, pass --header {second} instead)"
            )
            raise refusal([Problem(cause, {"skip": [second]})])


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))
