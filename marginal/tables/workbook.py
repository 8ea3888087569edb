"""Reads a sheet as CSV text, since it has the same titles, gaps and stray rows as a CSV file."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.common import check_choice

from .layout import check_bytes, is_mostly_void

_FOR_OPENPYXL = (".xlsx", ".xlsm")
SUFFIXES = (*_FOR_OPENPYXL, ".xls", ".ods")
Sheet = dict[int, dict[int, str]]  # The cells that are not blank, by row and column from 1.


def read_sheet(path: Path, sheet: str | None) -> bytes:
    sheets = _with_openpyxl(path) if path.suffix.lower() in _FOR_OPENPYXL else _with_pandas(path)
    if sheet is not None:
        check_choice("the sheet", sheet, sheets)
    filled = [name for name, cells in sheets.items() if cells and sheet in (None, name)]
    if len(filled) > 1:
        raise InputError(f"several sheets hold data: {filled}", "Choose one with --sheet.")
    cells = sheets[filled[0]] if filled else {}
    height, width = max(cells, default=0), max(map(max, cells.values()), default=0)
    if is_mostly_void(height * width, sum(map(len, cells.values()))):
        raise InputError(
            f"the sheet is nearly empty, yet has cells as far as row {height} and column {width}",
            "Delete the stray cells, or copy the table to a new sheet.",
        )
    out = io.StringIO()
    csv.writer(out).writerows(
        [cells[row].get(k, "") for k in range(1, width + 1)] if row in cells else []
        for row in range(1, height + 1)
    )
    return out.getvalue().encode()


def _with_openpyxl(path: Path) -> dict[str, Sheet]:
    """pandas would fill the whole rectangle up to the last cell that was ever touched."""
    import openpyxl
    from openpyxl.cell.cell import ERROR_CODES

    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(part.file_size for part in archive.infolist()))
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # About styles and extensions.
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            sheet.reset_dimensions()
        return {sheet.title: _filled(sheet.values, ERROR_CODES) for sheet in book.worksheets}


def _with_pandas(path: Path) -> dict[str, Sheet]:
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False)
    return {name: _filled(cells.fillna("").to_numpy()) for name, cells in sheets.items()}


def _filled(rows: Iterable[Iterable[object]], blank: tuple[str, ...] = ()) -> Sheet:
    sheet: Sheet = {}
    for number, row in enumerate(rows, 1):
        for k, value in enumerate(row, 1):
            text = "" if value is None else str(value).strip()
            if text and text not in blank:
                sheet.setdefault(number, {})[k] = text
    return sheet
