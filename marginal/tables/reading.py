"""Reads tables as people save them. docs/guide/tables.md lists what is accepted."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pcalg_bridge import InputError, SetupError
from pcalg_bridge.common import PathLike, check_choice, check_count, distinct, naming

from . import binary, cleaning, workbook
from .covariance import is_covariance
from .ids import check_no_ids
from .layout import check_bytes
from .missing import split_entries
from .text import UTF_8, Delimited, Dialect, explained

# Keys in DataFrame.attrs.
NOTES = "marginal.notes"
SOURCE = "marginal.source"
CODE_ORDER = "marginal.code_order"  # Of a Stata or SPSS file: the labels, in the order of codes.

_R_LOADERS = {".rds": "readRDS({})", ".rdata": "get(load({})[1])", ".rda": "get(load({})[1])"}

_NOT_READ = {
    **dict.fromkeys((".zip", ".gz", ".bz2", ".xz", ".7z"), "a compressed file"),
    **dict.fromkeys((".feather", ".arrow"), "an Arrow file"),
    **dict.fromkeys((".pkl", ".pickle"), "a pickle of Python's"),
    ".sas7bcat": "a SAS catalogue of formats",
    ".mat": "a MATLAB file",
    ".jmp": "a JMP file",
    ".omv": "a jamovi file",
    ".jasp": "a JASP file",
    ".numbers": "a file of Apple's Numbers",
}


def read_table(
    path: PathLike,
    *,
    columns: Iterable[str] | None = None,
    drop: Iterable[str] = (),
    categorical: Iterable[str] = (),
    drop_missing: bool = False,
    missing: Iterable[str] | Mapping[str, Any] | None = None,
    header: int | None = None,
    no_header: bool = False,
    skip: Iterable[int] = (),
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = UTF_8,
    sheet: str | None = None,
    cluster: str | None = None,
    time: str | None = None,
) -> pd.DataFrame:
    """Read a table as the commands do. Each argument is one of their flags.

    Parameters
    ----------
    path : str or path-like
        Delimited text, an Excel workbook, or a file of Parquet, Stata, SPSS or SAS.
    columns, drop : iterable of str, optional
        The columns to use, and those to leave out.
    categorical : iterable of str
        Columns whose numbers stand for categories.
    drop_missing : bool, default False
        Leave out the rows that have a missing cell. The index skips them, so no lag crosses them.
    missing : iterable of str, or dict, optional
        What marks a missing cell. ``"-99"`` holds for every column, in place of ``NA`` and the
        like. ``"income=99"``, or ``{"income": 99}``, adds a marker to one column.
    header : int, optional
        The row that holds the names, from 1. By default it is found.
    no_header : bool, default False
        There are no names; use X1, X2, ...
    skip : iterable of int
        Rows of the file to leave out, from 1.
    delimiter, decimal : str, optional
        The character between cells, and the decimal mark. By default they are found.
    encoding : str, default "utf-8-sig"
    sheet : str, optional
        The sheet of a workbook, if several hold data.
    cluster, time : str, optional
        The columns that `analyze` will get under these names. They are kept, whatever `columns`
        says, and may hold IDs or dates.

    Returns
    -------
    DataFrame
        True and false become Boolean, and `categorical` or labelled columns Categoricals. Other
        text stays text. What was left out is listed in ``attrs["marginal.notes"]``, which `analyze`
        reports.

    Raises
    ------
    InputError
        If the file can be read in two ways, or holds rows or columns that are no data. The message
        names the flag that settles it.

    Examples
    --------
    >>> from pathlib import Path
    >>> from marginal import read_table
    >>> lines = ["Trial 7", "dose;weight", "1;70,5", "2;NA"]
    >>> _ = Path("trial.csv").write_text("\\n".join(lines))
    >>> read_table("trial.csv")
       dose  weight
    0     1    70.5
    1     2     NaN
    """
    if decimal is not None:
        check_choice("decimal", decimal, (".", ","))
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if delimiter is not None and len(delimiter) != 1:
        raise InputError(f"the delimiter must be one character or 'tab', not {delimiter!r}")
    if header is not None:
        check_count("header", header, 1)
    dialect = Dialect(
        0 if no_header else header,
        {check_count("a row to skip", number, 1) for number in skip},
        delimiter,
        decimal,
        *split_entries(missing),
        encoding,
    )
    dropped = distinct("drop", drop, may_be_empty=True)
    coded = distinct("categorical", categorical, may_be_empty=True)
    roles = {
        flag: str(name) for flag, name in (("cluster", cluster), ("time", time)) if name is not None
    }
    for flag, name in roles.items():
        if name in dropped:
            raise InputError(f"--{flag} needs {name!r}, which --drop leaves out")
    of_rows = list(roles.values())  # They say which rows belong together, and are no variables.
    chosen = None if columns is None else [*distinct("columns", columns), *of_rows]
    notes: list[str] = []
    with naming(path), explained(encoding):
        named = [*(chosen or ()), *dropped, *coded, *of_rows]
        frame, source = _read(Path(path), dialect, sheet, named, notes)
        cleaning.check_no_summary_rows(frame)
        frame = cleaning.select(cleaning.drop_unnamed(frame, notes), chosen, dropped, named)
        if cluster is not None and isinstance(source, Delimited):
            frame = source.with_ids(frame, str(cluster))
        variables = frame.drop(columns=of_rows) if of_rows else frame
        if chosen is None:
            check_no_ids(variables, coded, roles)
        if source is not None:
            words = variables.select_dtypes(exclude=["number", "bool", "boolean"]).columns
            categories = [name for name in variables if name in {*words, *coded}]
            notes += source.notes_on(variables, categories)
        frame = frame.reset_index(drop=True)
        kept = cleaning.drop_incomplete(frame, notes) if drop_missing else frame
    table = cleaning.with_categories(kept, coded)
    table.attrs = {NOTES: notes, SOURCE: Path(path).name}
    if isinstance(source, binary.Labelled):
        categories = table.select_dtypes("category")
        table.attrs[CODE_ORDER] = {
            name: [str(level) for level in column.cat.categories]
            for name, column in categories.items()
        }
    return table


def _read(
    path: Path, dialect: Dialect, sheet: str | None, named: Sequence[str], notes: list[str]
) -> tuple[pd.DataFrame, Delimited | binary.Labelled | None]:
    """The table, and its source, if that can say more of the columns."""
    check_bytes(path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix in _R_LOADERS:
        source, target = (json.dumps(str(each)) for each in (path, path.with_suffix(".csv")))
        command = f"write.csv({_R_LOADERS[suffix].format(source)}, {target}, row.names = FALSE)"
        raise InputError(
            f"R's {path.suffix} files are not read, since loading one can run code",
            f"If you trust it, save it as CSV in R: {command}",
        )
    if suffix in _NOT_READ:
        raise InputError(
            f"this is {_NOT_READ[suffix]}, which is not read", "Save the table as CSV."
        )
    if suffix in binary.LABELLED:
        with _library_for(suffix):
            file = binary.Labelled(path, dialect, notes)
        return file.table(), file
    if suffix == ".parquet":
        with _library_for(suffix):
            return binary.read_parquet(path, dialect, named, notes), None
    if suffix in workbook.SUFFIXES:
        with _library_for(suffix):
            raw = workbook.read_sheet(path, sheet)
        dialect = replace(dialect, delimiter=",", encoding="utf-8")
    elif is_covariance(path, dialect.encoding):
        raise InputError("this is a covariance file in Tetrad's format, not a table of rows")
    else:
        raw = path.read_bytes()
    text = Delimited(raw, dialect, not named, notes)
    return text.table(), text


@contextmanager
def _library_for(suffix: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except ImportError as error:
        advice = f"Run `pip install {error.name}`." if error.name else str(error)
        raise SetupError(f"a library for {suffix} files is missing", advice) from error
    except Exception as error:  # Each library has its own errors for a damaged file.
        reason = str(error) or type(error).__name__
        raise InputError(f"not a readable {suffix} file ({reason})") from error
