"""The rows and explanations that the report's script shows.

The page holds every pair of up to 50 variables. Of a larger table it holds the pairs among the 50
leading variables, those with an edge, those that it counts as a cause, and the first of
``claims``.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ...ancestry import ANCESTRAL
from ...claims import VERDICTS
from ...results import Findings
from .. import listed
from ..listed import Pair
from ..prose import sentences, sizes
from ..prose import vocabulary as words
from ..prose.explanation import Explainer, Section
from .notes import Notes

_MOST_VARIABLES = 50
_MOST_OF_A_KIND = 1000


def pairs_data(result: Findings, notes: Notes) -> dict[str, Any]:
    """What data.js reads. Many sentences recur, so each is stored once, among the ``phrases``."""
    # A print has every pair that a verdict or the full graph calls a cause, and a trial's.
    counted = (result.verdicts < VERDICTS.index("open")) | (result.relations.matrix == ANCESTRAL)
    counted = (counted | result.matrix_of(listed.trial_pairs(result))) & result.is_claim
    may_be = counted | (result.verdicts == VERDICTS.index("open"))
    pairs, explainer = _held_pairs(result, counted), Explainer(result)
    columns, firm = _columns(result, pairs), set(listed.firm_claims(result))
    phrases, has_lags = defaultdict[str, int](itertools.count().__next__), result.lags.any()

    def numbered(texts: Iterable[str]) -> list[int]:
        return list(map(phrases.__getitem__, texts))

    def packed(section: Section) -> dict[str, Any]:
        return _without_blanks(
            texts=numbered([section.heading, section.answer, *section.lines]),
            # With lags, a path through a column's own past would mark the edge of another lag.
            paths=() if has_lags else section.paths,
            table=list(map(numbered, section.table)),
        )

    def row(pair: Pair, *cells: str) -> dict[str, Any]:
        return {"cause": pair[0], "effect": pair[1]} | _without_blanks(
            cells=numbered(cells),
            section=packed(explainer.claim(*pair)),
            note=notes.mark(pair) if may_be[pair] else "",
            firm=pair in firm,
            counted=counted.item(pair),
        )

    return {
        "names": result.columns,
        "present": result.main.present.tolist(),
        "pairCount": len(result.claim_pairs[0]),
        "countedCount": int(counted.sum()),
        "rows": list(map(row, pairs, *(cells for cells, _ in columns.values()))),
        "columns": list(columns),
        "places": {name: _places(values) for name, (_, values) in columns.items()},
        "edges": {
            f"{i} {j}": packed(explainer.edge(i, j))
            for i, j in pairs
            if i < j or not result.is_claim[j, i]  # One section serves both ways.
        },
        "phrases": list(phrases),
    }


def _held_pairs(result: Findings, counted: np.ndarray) -> list[Pair]:
    leading = pd.unique(np.column_stack(result.claim_pairs).ravel())[:_MOST_VARIABLES]
    held, is_joined = np.zeros(counted.shape, bool), result.pag.amat != 0
    held[np.ix_(leading, leading)] = True
    edges = np.triu(is_joined) | (is_joined & ~result.is_claim.T)  # Each once, as a claim.
    for wanted in (result.is_claim, counted, edges):
        held |= result.matrix_of(result.claims_where(wanted)[:_MOST_OF_A_KIND])
    return result.claims_where(held | held.T)


def _columns(result: Findings, pairs: list[Pair]) -> dict[str, tuple[list[str], Any]]:
    """Each column after the names: its cells, and the values that sort it, the highest first."""
    run, at = result.main, tuple(np.array(pairs, int).reshape(-1, 2).T)
    columns: dict[str, tuple[list[str], Any]] = {}
    if result.lags.any():
        columns["lag"] = list(map(str, result.lags[at[0]])), result.lags[at[0]]
    if not np.isnan(result.probability).all():
        chances = [words.chance(p, missing="") for p in result.probability[at].tolist()]
        columns["probability"] = chances, -np.arange(len(pairs))  # As in ``claims``.
    columns["verdict"] = [VERDICTS[k] for k in result.verdicts[at]], -result.verdicts[at]
    if result.effects_by_pair:
        rows = [result.clearest_effect(*pair) for pair in pairs]
        standard = [abs(row.size) * row.in_deviations if row else np.nan for row in rows]
        columns["size"] = list(map(sizes.short_text, rows)), standard

    # A pair that knowledge settles has no score to show. The others sort as in ``ranking``.
    is_scored = ((run.settled == 0) & ~np.isnan(run.score))[at]
    ranks, marginals = np.zeros(run.score.shape), run.tallies["marginal"]
    ranks[result.ranked_pairs] = np.arange(len(result.ranked_pairs[0]))
    scores = [f"{words.number(run.score.item(p))} ({sentences.interval(run, *p)})" for p in pairs]
    columns["score"] = np.where(is_scored, scores, "").tolist(), -ranks[at]
    against, held = marginals.non_ancestral[at], marginals.held[at]
    counts = list(map("{} of {}".format, against.tolist(), held.tolist()))
    columns["against"] = np.where(is_scored, counts, "").tolist(), against / np.maximum(held, 1)
    if result.accuracy is not None:
        truth, covered = result.accuracy.truth[at], result.accuracy.covered[at]
        columns["true_ancestor"] = np.select([~covered, truth], ["", "yes"], "no").tolist(), truth
    return columns


def _places(values: Any) -> list[int]:
    """From 1 for the highest, and 0 for none. Equal values share a place."""
    ranks = pd.Series(values, dtype=float).rank(method="dense", ascending=False)
    return ranks.fillna(0).astype(int).tolist()


def _without_blanks(**parts: Any) -> dict[str, Any]:
    return {name: part for name, part in parts.items() if part}
