"""The tables of a result. docs/reference/formats.md describes their columns."""

from typing import Any

import numpy as np
import pandas as pd

from ..ancestry import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL
from ..ancestry import VERDICTS as RELATIONS
from ..claims import VERDICTS
from ..dag import Independence
from ..effects import Effect
from ..results import Findings
from ..scores import KINDS
from .prose.dag import mend_text

Pairs = tuple[np.ndarray, np.ndarray]  # Causes and effects, as numbers of variables.
_SAVED_OF_AN_EFFECT = Effect._fields[: Effect._fields.index("in_deviations")]
_LAST = ["note", "withheld", "ratio", "ratio_low", "ratio_high"]


def claims_table(result: Findings) -> pd.DataFrame:
    """Claims are of the table's columns, and a lag."""
    causes, effects = pairs = result.claim_pairs
    names = np.array(result.columns, object)
    table = {"cause": names[causes], "effect": names[effects]}
    if result.lags.any():
        table["lag"] = result.lags[causes]
    table["probability"] = result.probability[pairs]
    table["verdict"] = np.array(VERDICTS, object)[result.verdicts[pairs]]
    table["score"] = result.score[pairs]
    if result.second is not None and result.has_model:
        table["boss_share"] = result.second.ancestor_share[pairs]
        table["assumes_no_confounder"] = result.assumes_no_confounder[pairs]
    return pd.DataFrame(table | _truth(result, pairs))


def ranking_table(result: Findings) -> pd.DataFrame:
    """The ranking is of the graph's variables."""
    run, pairs = result.main, result.ranked_pairs
    matrices = {"score": run.score}
    if not result.first_format:
        low, high = run.interval
        matrices |= {"score_low": low, "score_high": high, "fits": run.ranked.held}
    matrices |= result.scores
    for kind in KINDS:
        matrices[f"{kind}_fits"] = run.tallies[kind].held
        matrices[f"{kind}_ancestral"] = run.tallies[kind].ancestral
        matrices[f"{kind}_non_ancestral"] = run.tallies[kind].non_ancestral
    relations = [RELATIONS[each] for each in (NON_ANCESTRAL, AMBIGUOUS, ANCESTRAL)]
    matrices["full_pag"] = np.array(relations, object)[run.relations.matrix - NON_ANCESTRAL]
    if result.reordered:
        matrices["order_dependent"] = run.order_changes > 0
    if result.knowledge is not None:
        matrices["known"] = run.settled != 0
    names = np.array(run.nodes, object)
    table = {"cause": names[pairs[0]], "effect": names[pairs[1]]}
    table |= {name: matrix[pairs] for name, matrix in matrices.items()}
    return pd.DataFrame(table | _truth(result, pairs))


def effects_table(result: Findings) -> pd.DataFrame:
    """The stored effects in the order of the claims, each with its pair's probability."""
    rows = [
        _cells(result, row) | {"probability": result.probability[pair]}
        for pair in result.claims_where(result.matrix_of(result.effects_by_pair))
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


def _truth(result: Findings, pairs: Pairs) -> dict[str, Any]:
    """Booleans, with a gap where the truth does not cover the pair."""
    if result.accuracy is None:
        return {}
    truth, covered = result.accuracy.truth[pairs], result.accuracy.covered[pairs]
    return {"true_ancestor": truth if covered.all() else pd.arrays.BooleanArray(truth, ~covered)}
