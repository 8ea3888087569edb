"""Reads delimited text with pandas, once its layout is known."""

import csv
import functools
import io
import itertools
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from pcalg_bridge import InputError
from pcalg_bridge.common import Problem, listing, quoted
from pcalg_bridge.graphs import default_names
from pcalg_bridge.independence import check_size

from ..notes import Note, refusal
from . import layout
from .levels import level_notes
from .missing import MISSING, codes_flags_note, mark_gaps

UTF_8 = "utf-8-sig"
_HEAD_LINES = 2000
_MOST_FOOTNOTES = 20


@dataclass(frozen=True)
class Dialect:
    """What the user has settled; None is left to `layout`. `header` 0 means there is none."""

    header: int | None
    skip: Collection[int]
    delimiter: str | None
    decimal: str | None
    missing: Collection[str] | None  # The markers of every column.
    missing_in: Collection[str]  # Entries NAME=VALUE.
    encoding: str


class Delimited:
    """A text file with its layout worked out. With `whole`, too wide a one is refused."""

    def __init__(self, raw: bytes, dialect: Dialect, whole: bool, notes: list[str]) -> None:
        self._raw, self._dialect, self._notes = raw, dialect, notes
        self._missing = ["", *(MISSING if dialect.missing is None else dialect.missing)]
        lines = list(itertools.islice(self._text(), _HEAD_LINES))
        if not any(map(str.strip, lines)):
            raise InputError("the file is empty")
        self._delimiter = dialect.delimiter or layout.find_delimiter(lines)
        rows = layout.split(lines, self._delimiter, dialect.skip)
        if not rows:
            raise InputError("the table is empty")
        if dialect.header == 0:
            header = layout.Header(0, list(default_names(max(map(layout.width, rows.values())))))
        else:
            header = layout.find_header(rows, dialect.header, self._missing)
        if whole:
            check_size(0, sum(map(bool, header.names)))
        if above := [number for number in rows if number < header.row]:
            notes.append(f"Skipped {len(above)} row(s) above the header in row {header.row}.")
        body = [row for number, row in rows.items() if number > header.row]
        self._header = header
        self._decimal = dialect.decimal or layout.find_decimal(body, self._delimiter)
        # The spare column shows a long row, which pandas would otherwise shift or cut.
        self._width = max(len(header.names), *map(len, body)) + 1
        if layout.is_mostly_void(raw.count(b"\n") * self._width, len(raw)):
            raise InputError(f"a row has {self._width - 1:,} cells, and most have far fewer")

    def table(self) -> pd.DataFrame:
        """Rows have their numbers as labels, and unnamed columns are named ""."""
        names = self._header.names
        frame = self._cells(na_values=self._missing, decimal=self._decimal or ".").dropna(how="all")
        if count := _count_footnotes(frame.iloc[:, : len(names)]):
            first = frame.index[-count]
            self._notes.append(f"Skipped {count} row(s) of text below the table, from row {first}.")
            frame = frame.iloc[:-count].copy()
        for k in frame.select_dtypes(exclude=["number", "bool"]):
            frame[k] = tidy(frame[k], self._decimal, self._missing)
        frame = frame.dropna(how="all")
        long = frame.iloc[:, len(names) :].dropna(how="all")
        if len(long):
            raise InputError(f"row {long.index[0]} has more cells than the table has columns")
        frame = frame.iloc[:, : len(names)].set_axis(names, axis=1)
        if again := _repeated_headers(frame).tolist():
            cause = f"the header is repeated in row {listing(map(str, again))}"
            raise refusal([Problem(cause, {"skip": again})])
        self._notes += self._short_rows_note(frame.index[frame.iloc[:, -1].isna()])
        marking = functools.partial(without, decimal=self._decimal)
        self._notes += mark_gaps(frame, self._dialect.missing_in, marking, taken=self._missing)
        # pandas has marked the rest.
        fractions = [marker for marker in self._missing if re.search(r"\d[.,]\d", marker)]
        for k in range(len(names)) if fractions else ():
            frame.isetitem(k, marking(frame.iloc[:, k], fractions))
        return frame

    def notes_on(self, frame: pd.DataFrame, categories: list[str]) -> list[str]:
        """`frame` is what was kept of `table`."""
        if not categories:
            return []
        spelled, place = self._cells(dtype=str).loc[frame.index], self._header.names.index
        notes = self._markers_as_levels(frame[categories])
        for name in categories:
            notes += level_notes(name, spelled[place(name)], frame[name], self._missing)
        return notes

    def with_ids(self, frame: pd.DataFrame, name: str) -> pd.DataFrame:
        """The column as it is spelled, if reading it merged IDs such as 1.1 and 1.10."""
        cells = self._cells(dtype=str)[self._header.names.index(name)]
        spelled = cells.loc[frame.index].str.strip().where(frame[name].notna())
        are_merged = spelled.nunique() != frame[name].nunique()
        return frame.assign(**{name: spelled}) if are_merged else frame

    def _markers_as_levels(self, categories: pd.DataFrame) -> list[str]:
        if self._dialect.missing is None:
            return []
        holders = {
            marker: [name for name, column in categories.items() if column.isin([marker]).any()]
            for marker in MISSING
        }
        places = [f"{marker!r} in {quoted(names)}" for marker, names in holders.items() if names]
        entries = [(name, marker) for marker, names in holders.items() for name in names]
        if not places:
            return []
        long = (
            f"--missing replaces the usual markers, so this is now a level: {'; '.join(places)}. "
            "If it marks a missing cell, add:"
        )
        return [codes_flags_note(long, "{} may hold missing cells as a level.", entries)]

    def _short_rows_note(self, candidates: pd.Index) -> list[Note]:
        """pandas fills a short row with gaps, and does not say so."""
        wanted, width = set(candidates), len(self._header.names)
        records = csv.reader(self._text(), delimiter=self._delimiter, skipinitialspace=True)
        numbered = itertools.islice(enumerate(records, 1), max(wanted, default=0))
        rows = [str(number) for number, row in numbered if number in wanted and len(row) < width]
        if not rows:
            return []
        long = (
            f"Took the last cells as missing in rows that end early: {listing(rows)}. If a "
            "delimiter was lost instead, their values are in the wrong columns."
        )
        short = f"Rows end early, from row {rows[0]}: check that no value is in the wrong column."
        return [Note("misread cells", long, short, filter(None, self._header.names))]

    def _text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._raw), self._dialect.encoding)

    def _cells(self, **conversions: Any) -> pd.DataFrame:
        first, skip = self._header.row, self._dialect.skip
        frame = pd.read_csv(
            self._text(),
            sep=self._delimiter,
            header=None,
            names=range(self._width),
            skiprows={*range(first), *(number - 1 for number in skip)},
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            float_precision="round_trip",
            low_memory=False,
            **conversions,
        )
        numbers = pd.RangeIndex(first + 1, first + 1 + len(frame) + len(skip))
        frame.index = numbers[~numbers.isin(skip)][: len(frame)]
        return frame


@contextmanager
def explained(encoding: str) -> Iterator[None]:
    """Turns a failure to read a file in the block into a message."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(
            f"the file is not text in the encoding {encoding}",
            "Save it as UTF-8, or name its encoding, such as --encoding cp1252 or "
            "--encoding utf-16.",
        ) from error
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror or error}") from error
    except (LookupError, csv.Error, pd.errors.ParserError) as error:
        raise InputError(str(error).strip()) from error


def without(column: pd.Series, markers: list[str], decimal: str | None = None) -> pd.Series:
    """The column with gaps for `markers`. Text becomes numbers if only those are then left."""
    if not markers or types.is_bool_dtype(column):
        return column
    spelled = [marker.replace(",", ".") if decimal == "," else marker for marker in markers]
    numbers = [number for number in pd.to_numeric(spelled, errors="coerce") if pd.notna(number)]
    marked = column.astype(object).isin([*markers, *numbers])
    fractions = np.array(
        [number for number in numbers if abs(number) < 2**24 and number % 1], np.float32
    )
    if len(fractions) and types.is_float_dtype(column):
        with np.errstate(over="ignore"):  # The file may once have held single precision.
            marked |= np.isin(column.to_numpy(np.float32), fractions)
    if not marked.any():
        return column
    if types.is_numeric_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return column.mask(marked)
    rest = tidy(column, decimal, markers)
    return rest.mask(rest.isin(numbers)) if types.is_float_dtype(rest) else rest


def tidy(column: pd.Series, decimal: str | None, missing: list[str]) -> pd.Series:
    """A text column without padding; as numbers if only typography kept it from being so."""
    codes, distinct = pd.factorize(column)
    cells = pd.Series(distinct, dtype=object).astype(str).str.strip()
    cells = cells[~cells.isin(missing)]
    plain = cells.str.replace("\u2212", "-", regex=False)
    marks = " '\u00a0\u202f" + {".": ",", ",": ".", None: ""}[decimal]
    point = re.escape(decimal or ".")
    number = rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+|\d+|(?={point}\d))(?:{point}\d*)?"
    if plain.str.fullmatch(number + r"(?:[eE][-+]?\d+)?").all():
        plain = plain.str.replace(f"[{marks}]", "", regex=True).str.replace(",", ".", regex=False)
        cells = plain.map(float).astype(float)
    elif cells.str.lower().isin(["true", "false"]).all():
        cells = (cells.str.lower() == "true").astype("boolean")
    return cells.reindex(codes).set_axis(column.index).rename(column.name)


def _count_footnotes(frame: pd.DataFrame) -> int:
    for count in range(min(_MOST_FOOTNOTES, len(frame))):
        if not _is_footnote(frame.iloc[-1 - count], frame):
            return count
    return 0


def _is_footnote(row: pd.Series, frame: pd.DataFrame) -> bool:
    """A row that holds only a few words that no other row has, from the left on."""
    words = row.dropna()
    from_left = row.iloc[: len(words)].notna().all()
    if words.empty or not from_left or 2 * len(words) > len(row):
        return False
    return all(
        isinstance(cell, str) and not layout.is_number(cell) and frame[k].isin([cell]).sum() == 1
        for k, cell in words.items()
    )


def _repeated_headers(frame: pd.DataFrame) -> pd.Index:
    for k, name in enumerate(frame.columns):
        if name:
            frame = frame[frame.iloc[:, k].astype(object).isin([name])]
    return frame.index
