"""Plain text for a terminal: paragraphs, tables, a graph, and a comparison."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from pcalg_bridge import PAG

from ...ancestry import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL, Relations
from .vocabulary import count, joined, percent

_WIDTH = 100


class Text(str):
    """Prose that a prompt or a notebook shows as it is, without quotes."""

    def __repr__(self) -> str:
        return str.__str__(self)


def comparison_text(table: pd.DataFrame) -> str:
    """The rows of `comparison_table`, with what is needed to read them."""
    rows = table.to_dict("records")
    columns = {
        "variant": [str(row["variant"]) for row in rows],
        "alpha": ["-" if pd.isna(row["alpha"]) else str(row["alpha"]) for row in rows],
        "edges": table["edges"],
        "causes": table["ancestral_claims"],
        "conflict": table["conflicting_claims"],
        "non-causes": table["non_ancestral_claims"],
        "size": table["size"],
        "cause agrees": table["p_ratio"].map(percent),
        "non-cause agrees": table["n_ratio"].map(percent),
        "invalid": table["invalid_share"].map(percent),
    }
    if table["failed"].any():
        columns["failed"] = table["failed"]
    key = (
        "causes, non-causes: how many claims of each kind the full graph makes.\n"
        "conflict: how many of its causes stand against another claim or an arrowhead.\n"
        "agrees: the share of such claims, in marginals of that size, that the full graph shares.\n"
        "invalid: the share of resamples that gave no valid PAG.\n"
        "Read them together: a graph that claims little, or contradicts itself, easily agrees."
    )
    return "\n\n".join(
        filter(None, [table_text(pd.DataFrame(columns)), key, notes_text(_comparison_notes(table))])
    )


def edges_text(pag: PAG, most: int | None = None) -> str:
    edges = pag.edges
    lines = [f"PAG with {count(len(edges), 'edge')}:"]
    lines += [f"  {printable(str(edge))}" for edge in edges[:most]]
    if most is not None and len(edges) > most:
        lines.append(f"  and {len(edges) - most} more")
    return "\n".join(lines)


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
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_on_hyphens=False,
        break_long_words=False,
    )


def lines_of(text: str, indent: str = "", hanging: str = "", most: int | None = None) -> list[str]:
    """As `paragraph`, but no line is too long, and it is cut short after `most` lines."""
    return textwrap.wrap(
        printable(text),
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_on_hyphens=False,
        max_lines=most,
        placeholder=" [...]",
    )


def table_text(table: pd.DataFrame, digits: int = 2) -> str:
    cells = table.apply(
        lambda column: column.map(lambda c: printable(c) if isinstance(c, str) else c)
    )
    text = cells.to_string(index=False, na_rep="-", float_format=f"{{:.{digits}f}}".format)
    return textwrap.indent(text, "  ")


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


def printable(text: str) -> str:
    """Control characters in a name must not reach the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def _columns(text: str) -> int:
    """How many of a terminal's columns `text` takes."""
    letters = (letter for letter in text if not unicodedata.combining(letter))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)


def _comparison_notes(table: pd.DataFrame) -> list[str]:
    settings = table.drop_duplicates(["variant", "alpha"]).to_dict("records")
    named = {
        row["variant"] + ("" if pd.isna(row["alpha"]) else f" at {row['alpha']}"): row
        for row in settings
    }
    notes = []
    invalid = [name for name, row in named.items() if not row["valid"]]
    if invalid:
        notes.append(
            f"The full graph is not a valid PAG under {joined(invalid)}. Do not choose a "
            "setting because an invalid graph is consistent."
        )
    untested = [
        f"{row['untested_sets']:,} under {name}"
        for name, row in named.items()
        if row["untested_sets"]
    ]
    if untested:
        notes.append(f"Sets with too few rows to be tested: {joined(untested)}.")
    return notes
