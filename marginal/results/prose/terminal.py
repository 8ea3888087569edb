"""Summaries for a terminal."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from pcalg_bridge import PAG

from ...ancestry import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL, Relations
from ...scores import HEADLINE, Findings
from . import sentences as words

_WIDTH = 100
_MOST_EDGES = 30
_LEAST_CLAIMS, _MOST_CLAIMS = 10, 25


class Text(str):
    """Prose that a prompt or a notebook shows as it is, without quotes."""

    def __repr__(self) -> str:
        return str.__str__(self)


def summary(result: Findings) -> str:
    """The finding, what it rests on and the warnings, and only then the tables."""
    opening = (words.finding(result), words.what_else_holds(result), words.accuracy_text(result))
    parts = [
        "\n".join(paragraph(sentence) for sentence in opening if sentence),
        paragraph(words.what_ran(result)),
        notes_text(result.notes),
        _claims(result),
        paragraph(words.time_order_text(result)),
        _graph(result),
        _consistency(result.consistency),
        _accuracy(result),
        paragraph(words.confirmation_text(result)),
    ]
    return "\n\n".join(filter(None, parts))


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
        "cause agrees": table["p_ratio"].map(words.percent),
        "non-cause agrees": table["n_ratio"].map(words.percent),
        "invalid": table["invalid_share"].map(words.percent),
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
    lines = [f"PAG with {words.count(len(edges), 'edge')}:"]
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
    return words.verification_text(verification)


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
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in letters)


def _claims(result: Findings) -> str:
    pairs = words.leading_claims(result)
    if not pairs:
        return paragraph(f"No pair has a score above 0. {words.score_meaning(result)}")
    shown = [
        pair
        for k, pair in enumerate(pairs)
        if k < _LEAST_CLAIMS or result.stable[pair] == ANCESTRAL
    ][:_MOST_CLAIMS]
    headings = ["cause", "effect", "score", "95% interval", "fits", "resamples", "full graph", ""]
    headings[-1] = "" if result.truth is None else "true"
    lines = [
        "Claims of a cause, most stable first:"
        if result.outcome is None
        else printable(f"Claims of a cause, those on {result.outcome} first:"),
        aligned([headings, *(_claim(result, *pair) for pair in shown)], "<<>>><<<"),
    ]
    if len(pairs) > len(shown):
        lines.append(f"  and {len(pairs) - len(shown):,} more with a score above 0")
    if any(result.order_changes[pair] for pair in shown):
        lines.append(f"  * {words.ORDER_MARK}")
    return "\n".join([*lines, paragraph(f"{words.score_meaning(result)} {words.CAUTION}")])


def _claim(result: Findings, i: int, j: int) -> list[str]:
    known = result.truth is not None and result.covered[i, j]
    return [
        result.pag.nodes[i],
        result.pag.nodes[j],
        words.number(result.score[i, j]),
        words.interval(result, i, j),
        str(result.tallies[result.ranked_by].held[i, j]),
        words.reading(result, i, j),
        words.SAYS[result.relations.matrix[i, j]] + "*" * bool(result.order_changes[i, j]),
        ("yes" if result.truth[i, j] else "no") if known and result.truth is not None else "",
    ]


def _graph(result: Findings) -> str:
    edges, kind = words.edges_by_stability(result), words.RESAMPLES[result.edges_judged_by]
    lines = [f"The full graph has {words.count(len(edges), 'edge')}."]
    if edges:
        lines[0] += f" How often the {kind} have each:"
        rows = [[edge, *shares] for edge, _, *shares in edges[:_MOST_EDGES]]
        lines.append(aligned([["", "any edge", "same marks"], *rows], "<>>"))
    if len(edges) > _MOST_EDGES:
        lines.append(f"  and {len(edges) - _MOST_EDGES} more")
    lines.append(claims_text(result.relations, result.truth, result.truth_covers))
    return "\n".join([*lines, *map(paragraph, words.graph_notes(result))])


def _consistency(table: pd.DataFrame) -> str:
    def share(row: dict[str, int], cells: str) -> str:
        claims = sum(row[cell] for cell in cells)
        return f"{words.percent(row[cells[0]] / claims)} of {claims:,}" if claims else "no claims"

    rows = [
        [str(row["size"]), str(row["fits"]), share(row, "pde"), share(row, "ncf")]
        for row in table.to_dict("records")
    ]
    headings = ["variables", "marginals", words.SAYS[ANCESTRAL], words.SAYS[NON_ANCESTRAL]]
    title = "Claims of the marginals that the full graph shares:\n"
    return title + aligned([headings, *rows], ">>>>") if rows else ""


def _accuracy(result: Findings) -> str:
    if (accuracy := result.auc) is None:
        return ""
    rows = [
        [words.ranking_name(name), *(words.number(x, 3) or "-" for x in accuracy.loc[name])]
        for name in HEADLINE
        if name in accuracy.index
    ]
    table = aligned([["ranking", *map(words.MEASURES.__getitem__, accuracy)], *rows], "<>>>>")
    return f"Against the true DAG:\n{table}\n{words.AUC_MEANING}"


def _comparison_notes(table: pd.DataFrame) -> list[str]:
    settings = table.drop_duplicates(["variant", "alpha"]).to_dict("records")
    named = {
        row["variant"] + ("" if pd.isna(row["alpha"]) else f" at {row['alpha']}"): row
        for row in settings
    }
    notes = []
    if invalid := [name for name, row in named.items() if not row["valid"]]:
        notes.append(
            f"The full graph is not a valid PAG under {words.joined(invalid)}. Do not choose a "
            "setting because an invalid graph is consistent."
        )
    if untested := [
        f"{row['untested_sets']:,} under {name}"
        for name, row in named.items()
        if row["untested_sets"]
    ]:
        notes.append(f"Sets with too few rows to be tested: {words.joined(untested)}.")
    return notes
