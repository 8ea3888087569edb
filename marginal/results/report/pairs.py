"""The rows and explanations that the report's script shows.

The page holds every pair of up to 50 variables. Of a larger table it holds the pairs among the 50
variables of its heat map, those with an edge, and the first of the ranking.
"""

from typing import Any

import numpy as np

from pcalg_bridge.graphs import NO_TIER

from ...scores import Findings
from ..prose import sentences as words
from ..prose.explanation import Explainer, Section

_MOST_VARIABLES = 50
_MOST_EDGES = _MOST_RANKED = 1000


def mapped_variables(result: Findings) -> list[int]:
    """Those that come first in the ranking, by tier and then in the table's order."""
    by_rank = dict.fromkeys(np.column_stack(result.ranked_pairs).ravel().tolist())
    tiers = np.where(result.tiers == NO_TIER, np.inf, result.tiers)
    return sorted(list(by_rank)[:_MOST_VARIABLES], key=lambda k: (tiers[k], k))


def pairs_data(result: Findings, mapped: list[int]) -> dict[str, Any]:
    causes, effects = result.ranked_pairs
    held = np.zeros(result.score.shape, bool)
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

    edges = {(edge.source, edge.target) for edge in result.pag.edges}
    nodes = result.pag.nodes
    return {
        "names": nodes,
        "says": list(words.SAYS.values()),
        "readings": words.READINGS,
        "pairCount": len(causes),
        "rows": [[*_row(result, i, j), packed(explainer.claim(i, j))] for i, j in pairs],
        "edges": {
            f"{i} {j}": packed(explainer.edge(i, j))
            for i, j in pairs
            if (nodes[i], nodes[j]) in edges or (i < j and not result.pag.amat[i, j])
        },
        "phrases": list(phrases),
    }


def _row(result: Findings, i: int, j: int) -> list[Any]:
    """In the order that data.js reads."""
    marginals, verdict = result.tallies["marginal"], int(result.relations.matrix[i, j])
    against = (verdict != 1) * marginals.ancestral[i, j] + (
        verdict != -1
    ) * marginals.non_ancestral[i, j]
    numbers = (result.score, *result.interval)
    truth = result.truth if result.covered[i, j] else None
    return [
        i,
        j,
        *("" if result.settled[i, j] else words.number(matrix[i, j]) for matrix in numbers),
        int(result.tallies[result.ranked_by].held[i, j]),
        words.READINGS.index(words.reading(result, i, j)),
        1 - verdict,
        int(result.order_changes[i, j] > 0),
        int(against),
        int(marginals.held[i, j]),
        "" if truth is None else "yes" if truth[i, j] else "no",
    ]
