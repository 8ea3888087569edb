"""The summary that `analyze` prints."""

import pandas as pd

from ...ancestry import ANCESTRAL, NON_ANCESTRAL
from ...scores import HEADLINE
from ..columns import shown_in
from ..findings import Findings
from . import sentences
from . import vocabulary as words
from .terminal import aligned, claims_text, notes_text, paragraph, printable

_MOST_EDGES = 30
_LEAST_CLAIMS, _MOST_CLAIMS = 10, 25


def summary(result: Findings) -> str:
    """The finding, what it rests on and the warnings, and only then the tables."""
    opening = (
        sentences.finding(result),
        sentences.what_else_holds(result),
        sentences.accuracy_text(result),
    )
    parts = [
        "\n".join(paragraph(sentence) for sentence in opening if sentence),
        paragraph(sentences.what_ran(result)),
        notes_text(result.notes),
        _claims(result),
        paragraph(sentences.time_order_text(result)),
        _graph(result),
        _consistency(result.main.consistency),
        _accuracy(result),
        paragraph(sentences.confirmation_text(result)),
    ]
    return "\n\n".join(filter(None, parts))


def _claims(result: Findings) -> str:
    run, pairs = result.main, sentences.leading_claims(result)
    if not pairs:
        return paragraph(f"No pair has a score above 0. {sentences.score_meaning(result)}")
    later_stable = [pair for pair in pairs[_LEAST_CLAIMS:] if run.stable[pair] == ANCESTRAL]
    shown = [*pairs[:_LEAST_CLAIMS], *later_stable][:_MOST_CLAIMS]
    title = "Claims of a cause, most stable first:"
    if run.settings.outcome is not None:
        title = printable(f"Claims of a cause, those on {run.settings.outcome} first:")
    lines = [title, _pairs_table(result, shown)]
    if len(pairs) > len(shown):
        lines.append(f"  and {len(pairs) - len(shown):,} more with a score above 0")
    if any(run.order_changes[pair] for pair in shown):
        lines.append(f"  * {words.ORDER_MARK}")
    return "\n".join([*lines, paragraph(f"{sentences.score_meaning(result)} {words.CAUTION}")])


def _pairs_table(result: Findings, pairs: list[tuple[int, int]]) -> str:
    columns = shown_in(result, "terminal")
    headings = [column.headings["terminal"] for column in columns]
    rows = [[column.text(*pair) for column in columns] for pair in pairs]
    sides = "".join(">" if column.is_number else "<" for column in columns)
    return aligned([headings, *rows], sides)


def _graph(result: Findings) -> str:
    edges, kind = sentences.edges_by_stability(result), words.RESAMPLES[result.main.edges_judged_by]
    lines = [f"The full graph has {words.count(len(edges), 'edge')}."]
    if edges:
        lines[0] += f" How often the {kind} have each:"
        rows = [[edge, *shares] for edge, _, *shares in edges[:_MOST_EDGES]]
        lines.append(aligned([["", "any edge", "same marks"], *rows], "<>>"))
    if len(edges) > _MOST_EDGES:
        lines.append(f"  and {len(edges) - _MOST_EDGES} more")
    lines.append(claims_text(result.relations, result.truth, result.truth_covers))
    return "\n".join([*lines, *map(paragraph, sentences.graph_notes(result))])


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
    if result.accuracy is None:
        return ""
    accuracy = result.accuracy.table
    rows = [
        [words.ranking_name(name), *(words.number(x, 3) or "-" for x in accuracy.loc[name])]
        for name in HEADLINE
        if name in accuracy.index
    ]
    table = aligned([["ranking", *map(words.MEASURES.__getitem__, accuracy)], *rows], "<>>>>")
    return f"Against the true DAG:\n{table}\n{words.AUC_MEANING}"
