"""Plain text for a terminal: paragraphs, tables, a graph, and a comparison."""

import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge.graphs import one_line as printable  # No control character reaches a terminal.

from ...ancestry import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL, Relations
from ...scores import setting_name
from .vocabulary import count, joined, percent

_WIDTH = 100
_CONSISTENCY_KEY = """\
causes: how many the full graph claims. invalid: the share of resamples that gave no valid PAG.
agrees: the share of the marginals' claims of that kind that the full graph makes too.
Do not choose a setting by its agreement: in simulation, that does no better than the default."""
_ACCURACY_KEY = """\
precision, recall: of the full graph's causes. ms: milliseconds to fit a smallest marginal.
AUC: of pairs ranked by how often those marginals, or bootstrap samples, claim a cause."""


class Text(str):
    """Prose that a prompt or a notebook shows as it is, without quotes."""

    def __repr__(self) -> str:
        return str.__str__(self)


def comparison_text(table: pd.DataFrame) -> str:
    """The main columns of `comparison_table`, with what is needed to read them."""
    rows = table.to_dict("records")
    last = {setting_name(row): row for row in rows}  # Each setting's smallest marginals.
    tables = rows[0].get("tables", 1)
    heading = f"Consistency{f', over {tables:,} tables' if tables > 1 else ''}, with 95% intervals:"
    lines = [["", "causes", "invalid", "columns kept", "cause agrees", "non-cause agrees"]]
    for k, row in enumerate(rows):
        name = setting_name(row)
        setting = [name, f"{round(row['ancestral_claims'], 1):g}", percent(row["invalid_share"])]
        if k and setting_name(rows[k - 1]) == name:
            setting = ["", "", ""]
        agreement = [_ranged(row, "p_ratio"), _ranged(row, "n_ratio")]
        lines.append([*setting, f"{round(row['size'], 1):g}", *agreement])
    parts = [f"{heading}\n{aligned(lines, '<>>>>>')}", _CONSISTENCY_KEY]
    if "precision" in table:
        lines = [["", "precision", "recall", "marginal AUC", "bootstrap AUC", "ms"]]
        for name, row in last.items():
            shares = ("precision", "recall", "marginal_auc", "bootstrap_auc")
            time = f"{1000 * row['seconds']:,.1f}"
            lines.append([name, *(_ranged(row, each) for each in shares), time])
        parts += [f"Against the truth:\n{aligned(lines, '<>>>>>')}", _ACCURACY_KEY]
    return "\n\n".join(filter(None, [*parts, notes_text(_comparison_notes(table, last))]))


def claims_text(
    relations: Relations, truth: np.ndarray | None, covers: np.ndarray | None = None
) -> str:
    """How the ordered pairs divide. `covers` says of which variables the `truth` can speak."""
    matrix = relations.matrix
    ancestral, non_ancestral = matrix == ANCESTRAL, matrix == NON_ANCESTRAL
    text = (
        f"Ordered pairs: {ancestral.sum():,} a cause, {non_ancestral.sum():,} not a cause, "
        f"{(matrix == AMBIGUOUS).sum() - len(matrix):,} undecided."
    )
    if truth is not None:
        covered = np.ones_like(truth) if covers is None else np.outer(covers, covers)
        causes, others = truth[ancestral & covered], ~truth[non_ancestral & covered]
        text += (
            f"\nRight in the true DAG: {causes.sum():,} of {len(causes):,} claims of a cause, "
            f"{others.sum():,} of {len(others):,} claims of none."
        )
    return text


def verification_text(verification: dict[str, int]) -> str:
    compared, timed_out = verification.get("compared", 0), verification.get("timed_out", 0)
    text = f"Compared {count(compared, 'fit')} with pcalg::fci"
    text += ": all equal." if compared else "."
    if timed_out:
        text += f" On {timed_out} more, pcalg ran out of time."
    return text


def notes_text(notes: Iterable[str]) -> str:
    return "\n".join(paragraph(f"Note: {note}", hanging="  ") for note in notes)


def paragraph(text: str, indent: str = "", hanging: str = "") -> str:
    """Every word stays whole, however long."""
    return "\n".join(lines_of(text, indent, hanging, break_long_words=False))


def lines_of(
    text: str, indent: str = "", hanging: str = "", most: int | None = None, **more: Any
) -> list[str]:
    """It is cut short after `most` lines."""
    more |= {"initial_indent": indent, "subsequent_indent": indent + hanging, "max_lines": most}
    return textwrap.wrap(printable(text), _WIDTH, break_on_hyphens=False, **more)


def aligned(rows: Sequence[Sequence[str]], sides: str, indent: str = "  ") -> str:
    """Rows in columns, each flush to the side that `sides` gives it: ``<`` or ``>``."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(_columns, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - _columns(cell))
        return cell + space if side == "<" else space + cell

    return "\n".join(
        (indent + "  ".join(map(padded, row, widths, sides))).rstrip() for row in cells
    )


def _columns(text: str) -> int:
    """How many of a terminal's columns `text` takes."""
    letters = (letter for letter in text if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)


def _ranged(row: Mapping[Any, Any], name: str) -> str:
    """A share or an AUC, and its interval."""
    value, low, high = (row.get(name + end, np.nan) for end in ("", "_low", "_high"))
    if np.isnan(value):
        return "-"
    if name.endswith("auc"):
        text, limits = f"{value:.2f}", f" ({low:.2f}-{high:.2f})"
    else:
        text, limits = percent(value), f" ({100 * low:.0f}-{100 * high:.0f})"
    return text if np.isnan(low) else text + limits


def _comparison_notes(table: pd.DataFrame, named: Mapping[str, Mapping[Any, Any]]) -> list[str]:
    notes = []
    invalid = [name for name, row in named.items() if not row["valid"]]
    if invalid:
        graph = "A table's" if "tables" in table else "The"
        notes.append(
            f"{graph} full graph is not a valid PAG under {joined(invalid)}. A graph that "
            "contradicts itself easily agrees."
        )
    failed = table.groupby(table.apply(setting_name, axis=1), sort=False)["failed"].sum()
    if failed.any():
        each = [f"{number:,} under {name}" for name, number in failed.items() if number]
        notes.append(f"Marginals whose fit failed, and that do not count: {joined(each)}.")
    untested = [
        f"{row['untested_sets']:,} under {name}"
        for name, row in named.items()
        if row["untested_sets"]
    ]
    if untested:
        notes.append(f"Sets with too few rows to be tested: {joined(untested)}.")
    return notes
