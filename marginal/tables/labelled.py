"""Reads the files of Stata and SPSS, with their value labels and declared missing values."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from pcalg_bridge import SetupError
from pcalg_bridge.errors import as_flags, listing, quoted

from .missing import codes_note, markers_by_column
from .parquet import plain
from .text import UTF_8, Dialect, without

SUFFIXES = (".dta", ".sav", ".zsav")
_NO_ANSWER = re.compile(
    r"\b(?:refus(?:ed|al)|do(?:n.?t| not) know|dk|no (?:answer|response)|not (?:applicable|asked)"
    r"|inapplicable|prefer not|missing)\b",
    re.IGNORECASE,
)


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
        used = {name: self._used_labels(name) for name in frame}
        partly = [name for name in frame if used[name] and name not in categories]
        notes = []
        if partly:
            notes.append(f"Read as numbers, since only some values have labels: {quoted(partly)}.")
        no_answers = {
            name: {code: label for code, label in labels.items() if _NO_ANSWER.search(label)}
            for name, labels in used.items()
        }
        # The check of the table itself sees only the labels of these, and not their codes.
        codes = {
            name: self._codes[name].mask(self._codes[name].isin(no_answers[name]))
            for name in categories
            if isinstance(frame[name].dtype, pd.CategoricalDtype)
        }
        return notes + _no_answers_note(no_answers) + codes_note(pd.DataFrame(codes))

    def _used_labels(self, name: str) -> dict[Any, str]:
        values = set(self._codes[name])
        return {code: label for code, label in self._labels.get(name, {}).items() if code in values}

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


def _no_answers_note(labels_by_column: dict[str, dict[Any, str]]) -> list[str]:
    """Beside a scale of 1 to 7, only its label shows that 8 is no answer."""
    places, entries = [], []
    for name, labels in labels_by_column.items():
        for code, label in labels.items():
            spelled = code if isinstance(code, str) else f"{code:.15g}"
            places.append(f"{spelled} ({label!r}) in {name!r}")
            entries.append(f"{name}={spelled}")
    if not places:
        return []
    return [
        f"Read as data, though their labels say that the answer is missing: {listing(places, 4)}. "
        f"They can make false edges. To leave them out, add: {as_flags({'missing': entries})}"
    ]
