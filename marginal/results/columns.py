"""The columns of an ordered pair. Each is declared once, here.

The CSV files, the terminal, the notebook and the report all read this list. A column names the
table that saves it, and its heading in each view that shows it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..ancestry import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL, VERDICTS
from ..scores import KINDS
from .findings import Findings
from .prose import sentences
from .prose.vocabulary import READINGS, SAYS, number

Pairs = tuple[np.ndarray, np.ndarray]  # Causes and effects, as numbers of variables.


@dataclass(frozen=True)
class Column:
    """One fact about each ordered pair.

    Attributes
    ----------
    name
        Its name in a CSV file, a DataFrame and the report's script.
    values
        A matrix with a row per cause and a column per effect. The report sorts by it.
    saved_in
        The tables that hold it.
    headings
        Its heading in ``"terminal"``, ``"notebook"`` and ``"page"``, for those that show it.
    cell
        The text for one pair; by default its value.
    saved
        What a table holds for the values of its rows, if not the values themselves.
    is_number
        Whether it is set flush right.
    """

    name: str
    values: np.ndarray
    saved_in: tuple[str, ...] = ("ranking",)
    headings: Mapping[str, str] = field(default_factory=dict)
    cell: Callable[[int, int], str] | None = None
    saved: Callable[[np.ndarray], Any] | None = None
    is_number: bool = False

    def text(self, i: int, j: int) -> str:
        if self.cell is not None:
            return self.cell(i, j)
        value = self.values[i, j]
        return number(value) if isinstance(value, float) else str(value)


def columns_of(result: Findings) -> list[Column]:
    """The columns that this result has, in the order of every table and view."""
    return [*_names(result), *_score(result), *_counts(result), *_verdicts(result), *_truth(result)]


def shown_in(result: Findings, view: str) -> list[Column]:
    return [column for column in columns_of(result) if view in column.headings]


def table_of(result: Findings, table: str, pairs: Pairs) -> pd.DataFrame:
    """The columns that are saved in `table`, with a row for each of `pairs`."""
    cells = {}
    for column in columns_of(result):
        if table in column.saved_in:
            values = column.values[pairs]
            cells[column.name] = values if column.saved is None else column.saved(values)
    return pd.DataFrame(cells)


def _headings(heading: str, terminal: str | None = None) -> dict[str, str]:
    """For a column that every view shows. The terminal has lower case, and little room."""
    return {"terminal": terminal or heading.lower(), "notebook": heading, "page": heading}


def _names(result: Findings) -> list[Column]:
    names = np.array(result.pag.nodes, object)
    causes, effects = np.meshgrid(names, names, indexing="ij", copy=False)
    return [
        Column("cause", causes, headings=_headings("Cause")),
        Column("effect", effects, headings=_headings("Effect")),
    ]


def _score(result: Findings) -> list[Column]:
    run = result.main
    low, high = run.interval
    saved_in = () if result.first_format else ("ranking",)
    headings = _headings("Score") | {"page": "Score (95% interval)"}
    return [
        Column("score", run.score, headings=headings, is_number=True),
        Column("score_low", low, saved_in),
        Column("score_high", high, saved_in),
        Column(
            "interval",
            low,
            saved_in=(),
            headings={"terminal": "95% interval", "notebook": "95% interval"},
            cell=lambda i, j: sentences.interval(run, i, j),
            is_number=True,
        ),
        Column("fits", run.ranked.held, saved_in, _headings("Fits"), is_number=True),
    ]


def _counts(result: Findings) -> list[Column]:
    columns = [Column(name, values) for name, values in result.scores.items()]
    for kind in KINDS:
        counts = result.main.tallies[kind]
        columns += [
            Column(f"{kind}_fits", counts.held),
            Column(f"{kind}_ancestral", counts.ancestral),
            Column(f"{kind}_non_ancestral", counts.non_ancestral),
        ]
    return columns


def _verdicts(result: Findings) -> list[Column]:
    run = result.main
    readings, full, marginals = (
        sentences.readings(run),
        run.relations.matrix,
        run.tallies["marginal"],
    )
    against = marginals.non_ancestral  # A row claims a cause, whatever the full graph says.

    def full_graph_says(i: int, j: int) -> str:
        return SAYS[full[i, j]] + ("*" if run.order_changes[i, j] else "")

    def marginals_against(i: int, j: int) -> str:
        if run.settled[i, j] or np.isnan(run.score[i, j]):
            return ""
        return f"{against[i, j]} of {marginals.held[i, j]}"

    columns = [
        Column(
            "reading",
            -readings,
            saved_in=(),
            headings=_headings("Resamples say", "resamples"),
            cell=lambda i, j: READINGS[readings[i, j]],
        ),
        Column(
            "full_pag",
            full,
            headings=_headings("Full graph says", "full graph"),
            cell=full_graph_says,
            saved=_verdict_names,
        ),
        Column(
            "against",
            against / np.maximum(marginals.held, 1),
            saved_in=(),
            headings={"page": "Marginals against it"},
            cell=marginals_against,
            is_number=True,
        ),
    ]
    if result.reordered:
        columns.append(Column("order_dependent", run.order_changes > 0))
    if result.knowledge is not None:
        columns.append(Column("known", run.settled != 0))
    return columns


def _verdict_names(verdicts: np.ndarray) -> np.ndarray:
    names = [VERDICTS[verdict] for verdict in (NON_ANCESTRAL, AMBIGUOUS, ANCESTRAL)]
    return np.array(names, object)[verdicts - NON_ANCESTRAL]


def _truth(result: Findings) -> list[Column]:
    if result.accuracy is None:
        return []
    truth, covered = result.accuracy.truth, result.accuracy.covered

    def cell(i: int, j: int) -> str:
        if not covered[i, j]:
            return ""
        return "yes" if truth[i, j] else "no"

    def saved(values: np.ndarray) -> Any:
        """Booleans, with a gap where the truth does not cover the pair."""
        return pd.array(values, "boolean") if np.isnan(values).any() else values.astype(bool)

    values = np.where(covered, truth, np.nan)
    headings = {"terminal": "true", "page": "True"}
    return [Column("true_ancestor", values, headings=headings, cell=cell, saved=saved)]
