"""The columns of an ordered pair. Each is declared once, here.

The CSV files and the report both read this list. A column names the tables that save it, and its
heading if the report shows it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..ancestry import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL
from ..ancestry import VERDICTS as RELATIONS
from ..claims import VERDICTS
from ..dag import Independence
from ..effects import Effect, clearest
from ..results import Findings
from ..scores import KINDS
from .prose import sizes
from .prose.dag import mend_text
from .prose.vocabulary import chance, number

Pairs = tuple[np.ndarray, np.ndarray]  # Causes and effects, as numbers of variables.
_SAVED_OF_AN_EFFECT = Effect._fields[: Effect._fields.index("in_deviations")]
_LAST = ["note", "withheld", "ratio", "ratio_low", "ratio_high"]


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
    heading
        Its heading in the report; empty if that does not show it.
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
    heading: str = ""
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
    groups = (_names, _answers, _score, _second_learner, _counts, _graphs, _truth)
    return [column for group in groups for column in group(result)]


def table_of(result: Findings, table: str, pairs: Pairs) -> pd.DataFrame:
    """The columns that are saved in `table`, with a row for each of `pairs`."""
    cells = {}
    for column in columns_of(result):
        if table in column.saved_in:
            values = column.values[pairs]
            cells[column.name] = values if column.saved is None else column.saved(values)
    return pd.DataFrame(cells)


def effects_table(result: Findings) -> pd.DataFrame:
    """The stored effects in the order of the claims, each with its pair's probability."""
    causes, effects = result.claim_pairs
    has_rows = np.zeros(result.score.shape, bool)
    for pair in result.effects_by_pair:
        has_rows[pair] = True
    kept = has_rows[causes, effects]
    rows = [
        _cells(result, row) | {"probability": result.probability[pair]}
        for pair in zip(causes[kept].tolist(), effects[kept].tolist(), strict=True)
        for row in result.effects_by_pair[pair]
    ]
    return pd.DataFrame(rows, columns=[*_SAVED_OF_AN_EFFECT, *_lag(result), "probability", *_LAST])


def estimates_table(result: Findings) -> pd.DataFrame | None:
    """A row per way of adjusting, the one to report first, and per level of a category."""
    question = result.question
    if question is None:
        return None
    rows = [
        _cells(result, row) | {"adjustment": way.adjustment, "differs_by": way.differs_by}
        for way in question.ways
        for row in sorted(way.effects, key=lambda row: row != question.lead_of(way))
    ]
    details = question.details
    further = {
        "as the first, in the exposed": filter(None, [details.in_the_exposed]),
        "as the first, along the dose": details.curve,
        "as the first, at another lag": question.other_lags,
    }
    rows += [_cells(result, row) | {"adjustment": way} for way in further for row in further[way]]
    first = ["adjustment", "size", "size_low", "size_high", "adjusted_for", "differs_by"]
    others = [name for name in _SAVED_OF_AN_EFFECT if name not in first]
    return pd.DataFrame(rows, columns=[*first, *others, *_lag(result), *_LAST])


def dag_check_table(result: Findings) -> pd.DataFrame | None:
    """A row per independence that the user's DAG implies, the worst first."""
    if result.checked_dag is None:
        return None
    rows = [
        row._asdict() | {"given": ", ".join(row.given), "mend": mend_text(row)}
        for row in result.checked_dag.independences
    ]
    numbers = dict.fromkeys(("p_value", "strength", "share"), float)
    return pd.DataFrame(rows, columns=Independence._fields).astype(numbers)


def _cells(result: Findings, row: Effect) -> dict[str, Any]:
    cause, _ = result.pair(row.cause, row.effect)
    return row._asdict() | {
        "cause": result.columns[cause],
        "lag": int(result.lags[cause]),
        "adjusted_for": ", ".join(row.adjusted_for),
        "withheld": "" if row.has_figure else row.note,
        "differs_by": None,
    }


def _lag(result: Findings) -> list[str]:
    return ["lag"] if result.lags.any() else []


def _names(result: Findings) -> list[Column]:
    """The ranking is of the graph's variables. Claims are of the table's columns, and a lag."""

    def as_cause(values: Any) -> np.ndarray:
        return np.broadcast_to(np.array(values, object)[:, None], result.score.shape)

    variables, columns = as_cause(result.pag.nodes), as_cause(result.columns)
    names = [
        Column("cause", variables),
        Column("effect", variables.T),
        Column("cause", columns, ("claims",), "Cause"),
        Column("effect", columns.T, ("claims",), "Effect"),
    ]
    if result.lags.any():
        lags = as_cause(result.lags).astype(int)
        names.append(Column("lag", lags, ("claims",), "Lag", is_number=True))
    return names


def _answers(result: Findings) -> list[Column]:
    probability, verdicts = result.probability, result.verdicts
    has_any = not np.isnan(probability).all()

    def probability_text(i: int, j: int) -> str:
        return "" if np.isnan(probability[i, j]) else chance(probability[i, j])

    def size_text(i: int, j: int) -> str:
        return sizes.short_text(result.clearest_effect(i, j))

    return [
        Column(
            "probability",
            probability,
            saved_in=("claims",),
            heading="Probability" if has_any else "",
            cell=probability_text,
            is_number=True,
        ),
        Column(
            "verdict",
            -verdicts,  # So that the firmest is the highest.
            saved_in=("claims",),
            heading="Verdict",
            cell=lambda i, j: VERDICTS[verdicts[i, j]],
            saved=lambda values: np.array(VERDICTS, object)[-values],
        ),
        Column(
            "size",
            _standard_sizes(result),
            saved_in=(),
            heading="Size if true (95% interval)" if result.effects_by_pair else "",
            cell=size_text,
        ),
    ]


def _standard_sizes(result: Findings) -> np.ndarray:
    """How large each pair's clearest size is in standard deviations, whatever its sign."""
    standard = np.full(result.score.shape, np.nan)
    for pair, rows in result.effects_by_pair.items():
        row = clearest(rows)
        standard[pair] = abs(row.size) * row.in_deviations
    return standard


def _score(result: Findings) -> list[Column]:
    run = result.main
    low, high = run.interval
    saved_in = () if result.first_format else ("ranking",)
    return [
        Column("score", run.score, ("claims", "ranking"), "Score", is_number=True),
        Column("score_low", low, saved_in),
        Column("score_high", high, saved_in),
        Column("fits", run.ranked.held, saved_in, is_number=True),
    ]


def _second_learner(result: Findings) -> list[Column]:
    if result.second is None or not result.has_model:
        return []
    return [
        Column("boss_share", result.second.ancestor_share, ("claims",)),
        Column("assumes_no_confounder", result.assumes_no_confounder, ("claims",)),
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


def _graphs(result: Findings) -> list[Column]:
    run = result.main
    marginals = run.tallies["marginal"]
    against = marginals.non_ancestral  # A row claims a cause, whatever the full graph says.

    def marginals_against(i: int, j: int) -> str:
        if run.settled[i, j] or np.isnan(run.score[i, j]):
            return ""
        return f"{against[i, j]} of {marginals.held[i, j]}"

    columns = [
        Column("full_pag", run.relations.matrix, saved=_verdict_names),
        Column(
            "against",
            against / np.maximum(marginals.held, 1),
            saved_in=(),
            heading="Marginals against it",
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
    names = [RELATIONS[verdict] for verdict in (NON_ANCESTRAL, AMBIGUOUS, ANCESTRAL)]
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
    return [Column("true_ancestor", values, ("claims", "ranking"), "True", cell, saved)]
