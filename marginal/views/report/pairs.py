"""The rows and explanations that the report's script shows.

The page holds every pair of up to 50 variables. Of a larger table it holds the pairs among the 50
leading variables, those with an edge, those that it counts as a cause, and the first of
``claims``.
"""

from typing import Any

import numpy as np
import pandas as pd

from ...ancestry import ANCESTRAL
from ...claims import VERDICTS
from ...results import Findings
from .. import listed
from ..columns import Column, Pairs, columns_of
from ..prose import vocabulary as words
from ..prose.explanation import Explainer, Section
from .notes import Notes

_OF_THE_RANKING = ("score", "against")
_OF_EVERY_TABLE = ("cause", "effect", "lag", "true_ancestor")
_MOST_VARIABLES = 50
_MOST_OF_A_KIND = 1000


def table_columns(result: Findings) -> dict[str, list[Column]]:
    """Those of the table of ``"claims"``, and of the ``"ranking"`` if that stands apart.

    A score is one learner's, and can be low where the probability is high. So the two never share a
    table.
    """
    columns = _shown(result)
    if np.isnan(result.probability).all():
        return {"claims": columns}
    tables = {"claims": [column for column in columns if column.name not in _OF_THE_RANKING]}
    if listed.has_learned_pairs(result):
        wanted = (*_OF_EVERY_TABLE, *_OF_THE_RANKING)
        tables["ranking"] = [column for column in columns if column.name in wanted]
    return tables


def pairs_data(result: Findings, notes: Notes) -> dict[str, Any]:
    causes, effects = result.claim_pairs
    counted = _counted_as_a_cause(result)
    held = np.zeros(counted.shape, bool)
    leading = list(dict.fromkeys(np.column_stack([causes, effects]).ravel().tolist()))
    held[np.ix_(leading[:_MOST_VARIABLES], leading[:_MOST_VARIABLES])] = True
    is_joined = result.pag.amat != 0
    edges = np.triu(is_joined) | (is_joined & ~result.is_claim.T)  # Each once, as a claim.
    for wanted in (np.ones_like(held), counted, edges):
        first = np.flatnonzero(wanted[causes, effects])[:_MOST_OF_A_KIND]
        held[causes[first], effects[first]] = True
    kept = (held | held.T)[causes, effects]
    pairs = list(zip(causes[kept].tolist(), effects[kept].tolist(), strict=True))

    explainer, phrases = Explainer(result), dict[str, int]()

    def numbered(*texts: str) -> list[int]:
        """Many sentences recur, so each is stored once."""
        return [phrases.setdefault(text, len(phrases)) for text in texts]

    def packed(section: Section) -> dict[str, Any]:
        parts = {
            "texts": numbered(section.heading, section.answer, *section.lines),
            # With lags, a path through a column's own past would mark the edge of another lag.
            "paths": () if result.lags.any() else section.paths,
            "table": [numbered(*row) for row in section.table],
        }
        return {name: part for name, part in parts.items() if part}

    columns, firm = _shown(result), set(listed.firm_claims(result))

    def row(i: int, j: int) -> dict[str, Any]:
        """What the script needs of a pair. Its `cells` are in the order of the headings."""
        flags = {"firm": (i, j) in firm, "counted": counted[i, j]}
        may_be = counted[i, j] or result.verdicts[i, j] == VERDICTS.index("open")
        return {
            "cause": i,
            "effect": j,
            "cells": numbered(*(column.text(i, j) for column in columns)),
            "section": packed(explainer.claim(i, j)),
            **_score(result, i, j),
            **({"note": mark} if may_be and (mark := notes.mark((i, j))) else {}),
            **{name: True for name, holds in flags.items() if holds},
        }

    return {
        "names": result.columns,
        "present": [result.pag.nodes.index(column) for column in result.columns],
        "pairCount": len(causes),
        "countedCount": int(counted.sum()),
        "rows": [row(i, j) for i, j in pairs],
        "columns": [column.name for column in columns],
        "places": {c.name: _places(result, c, (causes[kept], effects[kept])) for c in columns},
        "edges": {
            f"{i} {j}": packed(explainer.edge(i, j))
            for i, j in pairs
            if i < j or not result.is_claim[j, i]  # One section serves both ways.
        },
        "phrases": list(phrases),
    }


def _shown(result: Findings) -> list[Column]:
    return [column for column in columns_of(result) if column.heading]


def _counted_as_a_cause(result: Findings) -> np.ndarray:
    """The pairs that a verdict or the full graph calls a cause, and a trial's. A print has them."""
    counted = (result.verdicts < VERDICTS.index("open")) | (result.relations.matrix == ANCESTRAL)
    for pair in listed.trial_pairs(result):
        counted[pair] = True
    return counted & result.is_claim


def _score(result: Findings, i: int, j: int) -> dict[str, str]:
    """A pair that knowledge settles has none."""
    run = result.main
    if run.settled[i, j]:
        return {}
    low, high = run.interval
    parts = {"score": run.score, "low": low, "high": high}
    return {name: words.number(matrix[i, j]) for name, matrix in parts.items()}


def _places(result: Findings, column: Column, pairs: Pairs) -> list[int]:
    """Each pair's place when the highest value comes first, from 1; 0 if it has no value.

    Equal values share a place. But probabilities come in the order of ``claims``, and scores in
    that of ``ranking``.
    """
    orders = {"probability": result.claim_pairs, "score": result.ranked_pairs}
    if column.name in orders:
        places = np.zeros(result.score.shape, int)
        places[orders[column.name]] = 1 + np.arange(len(orders[column.name][0]))
        return places[pairs].tolist()
    values = pd.Series(column.values[pairs], dtype=column.values.dtype)
    return values.rank(method="dense", ascending=False).fillna(0).astype(int).tolist()
