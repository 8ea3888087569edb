"""The rows and explanations that the report's script shows.

The page holds every pair of up to 50 variables. Of a larger table it holds the pairs among the 50
variables of its heat map, those with an edge, those that it counts as a cause, and the first of the
ranking.
"""

from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge.graphs import NO_TIER

from ...ancestry import ANCESTRAL
from ...claims import VERDICTS
from ..columns import Column, Pairs, shown_in
from ..findings import Findings
from ..prose import vocabulary as words
from ..prose.explanation import Explainer, Section

_MOST_VARIABLES = 50
_MOST_OF_A_KIND = 1000


def mapped_variables(result: Findings) -> list[int]:
    """Those that come first in the ranking, by tier and then in the table's order."""
    by_rank = dict.fromkeys(np.column_stack(result.ranked_pairs).ravel().tolist())
    tiers = np.where(result.main.tiers == NO_TIER, np.inf, result.main.tiers)
    return sorted(list(by_rank)[:_MOST_VARIABLES], key=lambda k: (tiers[k], k))


def pairs_data(result: Findings, mapped: list[int]) -> dict[str, Any]:
    causes, effects = result.ranked_pairs
    counted = _counted_as_a_cause(result)
    held = np.zeros(counted.shape, bool)
    held[np.ix_(mapped, mapped)] = True
    for wanted in (np.ones_like(held), counted, np.triu(result.pag.amat) != 0):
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
            "votes": [[*numbered(name), *counts] for name, *counts in section.votes],
            "paths": section.paths,
            "table": [numbered(*row) for row in section.table],
            "contradicting": section.contradicting,
        }
        return {name: part for name, part in parts.items() if part}

    columns, readings = shown_in(result, "page"), result.verdicts

    def row(i: int, j: int) -> dict[str, Any]:
        found = _row(result, columns, i, j)
        found["cells"] = numbered(*found["cells"])
        found["counted"] = int(counted[i, j])
        return found | {"reading": int(readings[i, j]), "section": packed(explainer.claim(i, j))}

    edges = {(edge.source, edge.target) for edge in result.pag.edges}
    nodes = result.pag.nodes
    return {
        "names": nodes,
        "says": list(words.SAYS.values()),
        "readings": VERDICTS,
        "pairCount": len(causes),
        "countedCount": int(counted.sum()),
        "leftOut": [np.flatnonzero(~holds).tolist() for holds in result.main.marginals.holds],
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


def _counted_as_a_cause(result: Findings) -> np.ndarray:
    """The pairs that a verdict or the full graph calls a cause. A print holds them all."""
    by_verdict = result.verdicts < VERDICTS.index("open")
    return (by_verdict | (result.relations.matrix == ANCESTRAL)) & ~np.eye(
        len(by_verdict), dtype=bool
    )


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
