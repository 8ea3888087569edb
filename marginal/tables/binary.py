"""Reads the files of Stata, SPSS, SAS and Parquet into the few types that a text file gives."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api import types

from pcalg_bridge import InputError
from pcalg_bridge.common import listing, quoted

from ..notes import Note, one_line
from .ids import could_be_index
from .missing import Without, codes_flags_note, likely_codes, mark_gaps
from .text import UTF_8, Dialect, without

# pyreadstat's reader for each.
LABELLED = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_STATA_START, _STATA_END = b"<stata_dta>", b"</stata_dta>"
_NO_ANSWER = re.compile(
    r"\b(?:refus(?:ed|al)|do(?:n.?t| not) know|dk|no (?:answer|response)|not (?:applicable|asked)"
    r"|inapplicable|prefer not|missing)\b",
    re.IGNORECASE,
)


class Labelled:
    """A file whose columns hold codes. Where every code has a label, the labels are categories.

    They are ordered as their codes are, unless SPSS has the column as nominal.
    """

    def __init__(self, path: Path, dialect: Dialect, notes: list[str]) -> None:
        import pyreadstat

        self._is_stata = path.suffix.lower() == ".dta"
        if self._is_stata:
            _check_whole(path)
        # The file names its encoding. A portable one has its own table of characters.
        is_named = dialect.encoding != UTF_8 and path.suffix.lower() != ".por"
        read = getattr(pyreadstat, LABELLED[path.suffix.lower()])
        frame, about = read(str(path), **({"encoding": dialect.encoding} if is_named else {}))
        self._labels: dict[str, dict[Any, str]] = about.variable_value_labels
        self._measures: dict[str, str] = about.variable_measure
        self._label_sets: dict[str, str] = about.variable_to_label
        self._codes = _as_if_text(frame, dialect, self._without, notes)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame({name: self._with_labels(name) for name in self._codes})

    def notes_on(self, frame: pd.DataFrame, categories: list[str]) -> list[str]:
        """`frame` is what was kept of `table`."""
        used = {name: self._used_labels(name) for name in frame}
        partly = [name for name in frame if used[name] and name not in categories]
        notes: list[str] = [*self._lost_labels_note(frame)]
        if partly:
            notes.append(f"Read as numbers, since only some values have labels: {quoted(partly)}.")
        no_answers = {
            name: {code: label for code, label in labels.items() if _NO_ANSWER.search(label)}
            for name, labels in used.items()
        }
        for name in categories:  # The check of the table itself sees only the labels of these.
            if isinstance(frame[name].dtype, pd.CategoricalDtype):
                for code in likely_codes(self._codes[name]):
                    no_answers[name].setdefault(code, used[name].get(code, ""))
        return [*notes, *_no_answers_note(no_answers)]

    def _lost_labels_note(self, frame: pd.DataFrame) -> list[Note]:
        """Before Stata 13 a file has no mark at its end, and the labels come last."""
        lost = [name for name in frame if name in self._label_sets and name not in self._labels]
        if not (lost and self._is_stata):
            return []
        long = (
            f"The file names value labels for {quoted(lost)}, but does not hold them, so it may be "
            "cut short. These were read as numbers. Name any category with --categorical."
        )
        short = one_line("The labels of {} are lost: is the file cut short?", lost)
        return [Note("misread cells", long, short, lost)]

    def _without(self, column: pd.Series, markers: list[str]) -> pd.Series:
        """A marker is a code or its label."""
        labels = self._labels.get(str(column.name), {})
        return without(column, [*markers, *(str(c) for c in labels if labels[c] in markers)])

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


def _check_whole(path: Path) -> None:
    """pyreadstat takes a file that ends within its labels for one that has none."""
    with path.open("rb") as file:
        is_tagged = file.read(len(_STATA_START)) == _STATA_START
        file.seek(max(path.stat().st_size - 1024, 0))
        if is_tagged and _STATA_END not in file.read():
            raise InputError("the file is cut short", "Copy it again, or save it again from Stata.")


def _no_answers_note(labels_by_column: dict[str, dict[Any, str]]) -> list[Note]:
    """Beside a scale of 1 to 7, only its label shows that 8 is no answer."""
    places, entries = [], []
    for name, labels in labels_by_column.items():
        for code, label in labels.items():
            spelled = code if isinstance(code, str) else f"{code:.15g}"
            places.append(f"{spelled} ({label!r}) in {name!r}")
            entries.append((name, spelled))
    if not places:
        return []
    long = (
        f"Read as data, though a label or code says that it is no answer: {listing(places, 4)}. "
        "They can make false edges. To leave them out, add:"
    )
    return [codes_flags_note(long, "Non-answers in {} were read as data.", entries)]


def read_parquet(
    path: Path, dialect: Dialect, wanted: Collection[str], notes: list[str]
) -> pd.DataFrame:
    """pandas hides a column that was the index. It is a variable unless it only labels rows."""
    frame = pd.read_parquet(path)
    shown = 0
    for level, name in enumerate(frame.index.names):
        if name in (None, "index") or name in frame.columns:
            continue
        column = _plain(pd.Series(frame.index.get_level_values(level)))
        if str(name) in wanted or not could_be_index(column.dropna()):
            frame.insert(shown, name, column.array)
            shown += 1
        else:
            notes.append(f"Left out the index, {str(name)!r}; name it in --columns to use it.")
    return _as_if_text(frame, dialect, without, notes)


def _as_if_text(
    frame: pd.DataFrame, dialect: Dialect, without: Without, notes: list[str]
) -> pd.DataFrame:
    """A binary file marks its own missing cells, so only markers that the user names are added."""
    frame = frame.set_axis(range(1, len(frame) + 1)).rename(columns=str)
    frame = frame.drop(index=list(dialect.skip), errors="ignore").apply(_plain)
    notes += mark_gaps(frame, dialect.missing_in, without)
    return frame.apply(without, markers=list(dialect.missing or ()))


def _plain(column: pd.Series) -> pd.Series:
    """The column as numbers, true and false, text or categories."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    kind = types.infer_dtype(column, skipna=True)
    if kind == "boolean":
        return column.astype("boolean")
    if kind == "integer" and column.notna().all():
        return column.astype("int64" if column.max() < 2**63 else float)
    cells = column.dropna()
    if kind in ("integer", "floating", "decimal", "mixed-integer-float", "empty"):
        return cells.astype(float).reindex(column.index)
    text = cells.astype(object).map(lambda cell: str(cell).strip())
    return text[text != ""].reindex(column.index)
