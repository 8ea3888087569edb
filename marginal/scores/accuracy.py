"""Scores a ranking of ordered pairs against true ancestry."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from .tallies import read_only

BASELINE = "abs_correlation"  # A ranking that knows no direction.
METRICS = ("auc", "average_precision", "top_10_precision", "direction")
_SHUFFLES = 999


class Lead(NamedTuple):
    """A ranking's AUC on some `pairs`, beside that of correlation and the reach of chance."""

    auc: float
    baseline: float
    beats_chance: bool
    pairs: int


@dataclass(frozen=True, eq=False)
class Accuracy:
    """An analysis against a true DAG, on the pairs of which that DAG can speak."""

    scores: dict[str, np.ndarray]
    ranked: str  # The name of the score that orders the claims.
    truth: np.ndarray
    covers: np.ndarray | None  # Which variables the truth covers; None for all.
    settled: np.ndarray

    @cached_property
    def covered(self) -> np.ndarray:
        count = len(self.truth)
        covers = np.ones(count, bool) if self.covers is None else self.covers
        return read_only(np.outer(covers, covers) & ~np.eye(count, dtype=bool))

    @property
    def has_a_cause(self) -> bool:
        return bool(self.truth[self.covered].any())

    @cached_property
    def table(self) -> pd.DataFrame:
        truth = self._among_covered(self.truth)
        rows = {name: evaluate(matrix, truth) for name, matrix in self._rankings.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("ranking")

    @cached_property
    def curves(self) -> pd.DataFrame:
        labels = pairs(self._among_covered(self.truth))
        curves = {name: roc(labels, pairs(matrix)) for name, matrix in self._rankings.items()}
        return pd.concat(curves, names=["ranking"]).reset_index(0).reset_index(drop=True)

    @cached_property
    def lead(self) -> Lead | None:
        """The ranking against chance and correlation, on the pairs that knowledge leaves open."""
        is_open = (self.settled == 0) & self.covered
        matrices = (self.scores[self.ranked], self.scores[BASELINE], self.truth, is_open)
        return lead(*map(self._among_covered, matrices))

    @cached_property
    def _rankings(self) -> dict[str, np.ndarray]:
        """Without those that have no value at all, as when every bootstrap sample failed."""
        scores = {name: self._among_covered(matrix) for name, matrix in self.scores.items()}
        names = [name for name in scores if np.isfinite(pairs(scores[name])).any()]
        return {name: scores[name] for name in names or [self.ranked]}

    def _among_covered(self, matrix: np.ndarray) -> np.ndarray:
        columns = np.flatnonzero(self.covered.any(axis=0))
        return matrix[np.ix_(columns, columns)]


def pairs(matrix: np.ndarray) -> np.ndarray:
    """The off-diagonal cells, row by row."""
    return matrix[~np.eye(len(matrix), dtype=bool)]


def evaluate(scores: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Each of `METRICS`. A pair that no fit held scores 0, as if every fit were undecided."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    scores = np.nan_to_num(scores)
    labels, values = pairs(truth), pairs(scores)
    if not labels.any():
        return dict.fromkeys(METRICS, np.nan)
    return {
        "auc": float(roc_auc_score(labels, values)),
        "average_precision": float(average_precision_score(labels, values)),
        "top_10_precision": _top_precision(labels, values, min(10, len(values))),
        "direction": float((np.sign(scores - scores.T)[truth].mean() + 1) / 2),
    }


def lead(
    score: np.ndarray, baseline: np.ndarray, truth: np.ndarray, counted: np.ndarray
) -> Lead | None:
    """How `score` fares on the pairs `counted`; None unless some are true and some false.

    Pairs that share a variable are not independent. So chance is judged by shuffling the names of
    the variables in the truth: the ranking beats it if at most 5% of the shuffles do as well.
    """
    true, total = truth & counted, int(counted.sum())
    positives = int(true.sum())
    if not 0 < positives < total:
        return None

    def ranks(matrix: np.ndarray) -> np.ndarray:
        """Centred on 0, which is what a pair that does not count adds."""
        found = np.zeros(matrix.shape)
        found[counted] = pd.Series(np.nan_to_num(matrix[counted])).rank() - (total + 1) / 2
        return found

    def auc(ranked: np.ndarray) -> float:
        return float(0.5 + ranked[true].mean() / (total - positives))

    ranked, rng = ranks(score), np.random.default_rng(0)
    causes, effects = true.nonzero()
    as_good, observed = 1, ranked[true].mean()
    for _ in range(_SHUFFLES):
        names = rng.permutation(len(truth))
        cells = names[causes], names[effects]
        as_good += ranked[cells].sum() >= observed * counted[cells].sum() - 1e-9
    return Lead(auc(ranked), auc(ranks(baseline)), bool(as_good <= 0.05 * (_SHUFFLES + 1)), total)


def roc(labels: np.ndarray, values: np.ndarray) -> pd.DataFrame:
    from sklearn.metrics import roc_curve

    if labels.all() or not labels.any():
        return pd.DataFrame({"fpr": [], "tpr": []})
    fpr, tpr, _ = roc_curve(labels, np.nan_to_num(values))
    return pd.DataFrame({"fpr": fpr, "tpr": tpr})


def _top_precision(labels: np.ndarray, values: np.ndarray, count: int) -> float:
    """The expected precision when ties at the cut are broken at random."""
    cut = np.sort(values)[-count]
    above = values > cut
    return float(
        (labels[above].sum() + (count - above.sum()) * labels[values == cut].mean()) / count
    )
