"""The rows and explanations that the report's script shows.

The page holds every pair of up to 50 variables. Of a larger table it holds the pairs among the 50
variables of its heat map, those with an edge, and the first of the ranking.
"""

from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge.graphs import NO_TIER

from ...claims import VERDICTS
from ..columns import Column, Pairs, shown_in
from ..findings import Findings
from ..prose import vocabulary as words
from ..prose.explanation import Explainer, Section

_MOST_VARIABLES = 50
_MOST_EDGES = _MOST_RANKED = 1000


def mapped_variables(result: Findings) -> list[int]:
    """Those that come first in the ranking, by tier and then in the table's order."""
    by_rank = dict.fromkeys(np.column_stack(result.ranked_pairs).ravel().tolist())
    tiers = np.where(result.main.tiers == NO_TIER, np.inf, result.main.tiers)
    return sorted(list(by_rank)[:_MOST_VARIABLES], key=lambda k: (tiers[k], k))


def pairs_data(result: Findings, mapped: list[int]) -> dict[str, Any]:
    causes, effects = result.ranked_pairs
    held = np.zeros(result.main.score.shape, bool)
    held[np.ix_(mapped, mapped)] = True
    held[causes[:_MOST_RANKED], effects[:_MOST_RANKED]] = True
    held[*np.argwhere(np.triu(result.pag.amat))[:_MOST_EDGES].T] = True
    kept = (held | held.T)[causes, effects]
    pairs = list(zip(causes[kept].tolist(), effects[kept].tolist(), strict=True))

    explainer, phrases = Explainer(result), dict[str, int]()

    def numbered(*texts: str) -> list[int]:
        """Many sentences recur, so each is stored once."""
        return [phrases.setdefault(text, len(phrases)) for text in texts]

    def packed(section: Section) -> list[Any]:
        votes = [[*numbered(name), *counts] for name, *counts in section.votes]
        table = [numbered(*row) for row in section.table]
        return [
            numbered(section.heading, section.answer, *section.lines),
            votes,
            section.paths,
            table,
        ]

    columns, readings = shown_in(result, "page"), result.verdicts

    def row(i: int, j: int) -> dict[str, Any]:
        found = _row(result, columns, i, j)
        found["cells"] = numbered(*found["cells"])
        return found | {"reading": int(readings[i, j]), "section": packed(explainer.claim(i, j))}

    edges = {(edge.source, edge.target) for edge in result.pag.edges}
    nodes = result.pag.nodes
    return {
        "names": nodes,
        "says": list(words.SAYS.values()),
        "readings": VERDICTS,
        "pairCount": len(causes),
        "rows": [row(i, j) for i, j in pairs],
        "columns": [column.name for column in columns],
        "places": {c.name: _places(c, (causes[kept], effects[kept])) for c in columns},
        "edges": {
            f"{i} {j}": packed(explainer.edge(i, j))
            for i, j in pairs
            if (nodes[i], nodes[j]) in edges or (i < j and not result.pag.amat[i, j])
        },
        "phrases": list(phrases),
    }


def _row(result: Findings, columns: list[Column], i: int, j: int) -> dict[str, Any]:
    """What the script needs of a pair, by name. Its `cells` are in the order of the headings."""
    run = result.main
    low, high = run.interval
    row: dict[str, Any] = {"cause": i, "effect": j, "cells": [c.text(i, j) for c in columns]}
    for name, matrix in {"score": run.score, "low": low, "high": high}.items():
        row[name] = "" if run.settled[i, j] else words.number(matrix[i, j])
    return row


def _places(column: Column, pairs: Pairs) -> list[int]:
    """Each pair's place when the highest value comes first. Equal values share a place."""
    values = pd.Series(column.values[pairs])
    return values.rank(method="dense", ascending=False, na_option="bottom").astype(int).tolist()
