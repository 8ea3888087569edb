"""Reads the files of Stata and SPSS, with their value labels and declared missing values."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from pcalg_bridge import SetupError
from pcalg_bridge.errors import listing

from .missing import codes_note, markers_by_column
from .parquet import plain
from .text import UTF_8, Dialect, without

SUFFIXES = (".dta", ".sav", ".zsav")


class Labelled:
    """A file whose columns hold codes. Where every code has a label, the labels are categories.

    They are ordered as their codes are, unless SPSS has the column as nominal.
    """

    def __init__(self, path: Path, dialect: Dialect) -> None:
        try:
            import pyreadstat
        except ImportError as error:
            raise SetupError(
                "Stata and SPSS files need pyreadstat", "Run `pip install pyreadstat`."
            ) from error
        read = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
        encoding = None if dialect.encoding == UTF_8 else dialect.encoding  # The file names it.
        frame, about = read(str(path), encoding=encoding)
        frame.index = pd.RangeIndex(1, len(frame) + 1)
        frame = frame.drop(index=list(dialect.skip), errors="ignore")
        self._labels: dict[str, dict[Any, str]] = about.variable_value_labels
        self._measures: dict[str, str] = about.variable_measure
        own = markers_by_column(dialect.missing_in, list(frame.columns))
        columns = {}
        for name, column in frame.items():
            markers = [*(dialect.missing or ()), *own[name]]
            labels = self._labels.get(name, {})
            markers += [str(code) for code, label in labels.items() if label in markers]
            columns[name] = without(plain(column), markers)
        self._codes = pd.DataFrame(columns)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({name: self._with_labels(name) for name in self._codes})

    def notes_on(self, frame: pd.DataFrame, categories: list[str]) -> list[str]:
        """`frame` is what was kept of `table`."""
        partly = []
        for name in frame.columns.difference(categories, sort=False):
            labels, values = self._labels.get(name, {}), set(self._codes[name])
            used = [code for code in labels if code in values]
            if used:
                partly.append(f"{name!r} ({used[-1]:g} is {labels[used[-1]]!r})")
        note = f"Read as numbers, since only some values have labels: {listing(partly, 4)}."
        # The check of the table itself sees only the labels of these.
        labelled = [
            name for name in categories if isinstance(frame[name].dtype, pd.CategoricalDtype)
        ]
        return ([note] if partly else []) + codes_note(self._codes[labelled])

    def _with_labels(self, name: str) -> pd.Series:
        column, labels = self._codes[name], self._labels.get(name, {})
        codes = sorted(column.dropna().unique())
        if not codes or not all(code in labels for code in codes):
            return column
        uses = Counter(labels[code] for code in codes)
        levels = [
            labels[code] if uses[labels[code]] == 1 else f"{labels[code]} ({code})"
            for code in codes
        ]
        ordered = self._measures.get(name) != "nominal"
        return column.astype(pd.CategoricalDtype(codes, ordered)).cat.rename_categories(levels)
