"""The study's figures over many DAGs, with intervals from a bootstrap over the DAGs.

All estimates at one density use the same samples, so their differences are paired.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..resampling import Scheme
from ..scores import (
    BASELINE,
    COUNTS,
    ROWS,
    Scored,
    confusion,
    evaluate,
    pairs,
    pool,
    pooled_auc,
    ratio,
    roc,
    unit_weights,
    with_ratios,
)
from .settings import Study, schemes_of
from .trial import Trial
from .truth import TRUTHS

RANKING_KEYS = ["density", "variant", "resampling", "size", "score"]
Ranking = tuple[float, str, str, int, str]  # The values of RANKING_KEYS.


def interval(estimate: np.ndarray) -> tuple[float, float]:
    samples = estimate[1:][np.isfinite(estimate[1:])]
    low, high = np.quantile(samples, [0.025, 0.975]) if len(samples) else (np.nan, np.nan)
    return float(low), float(high)


class Estimates:
    """The tables of a study, under the reading that its settings choose."""

    def __init__(self, study: Study, trials: Sequence[Trial]) -> None:
        self.study = study
        self._trials = {d: [t for t in trials if t.density == d] for d in study.densities}
        self._weights = {
            density: unit_weights(len(group), [study.seed, k])
            for k, (density, group) in enumerate(self._trials.items())
        }
        self.by_graph = pd.DataFrame(
            {"density": trial.density, "graph": trial.graph, "variant": variant} | row
            for trial in trials
            for variant in study.variants
            for row in confusion(trial.tallies[variant], trial.full[variant]).to_dict("records")
        )
        self._scores = {
            ranking: np.nan_to_num([self._matrix(t, ranking) for t in self._trials[ranking[0]]])
            for ranking in self._rankings()
        }
        self.auc = {
            truth: {ranking: self._auc(ranking, truth) for ranking in self._scores}
            for truth in TRUTHS
        }

    def share(self, density: float, variant: str, size: int, cell: str, of: str) -> np.ndarray:
        """The summed `cell` of the confusion matrix, over the summed cells `of`."""
        keys = self.by_graph[["density", "variant", "size"]]
        counts = self.by_graph[(keys == [density, variant, size]).all(axis=1)]
        weights, totals = self._weights[density], counts[list(of)].sum(axis=1).to_numpy()
        return ratio(weights @ counts[cell].to_numpy(), weights @ totals)

    def consistency_table(self) -> pd.DataFrame:
        groups = self.by_graph.groupby(["density", "variant", "size"], sort=False)
        table = with_ratios(groups[COUNTS].sum())
        for row in ROWS:
            bounds = [interval(self.share(d, v, s, row[0], row)) for d, v, s in table.index]
            table[[f"{row[0]}_ratio_low", f"{row[0]}_ratio_high"]] = bounds
        return table.reset_index()

    def auc_table(self) -> pd.DataFrame:
        table = pd.DataFrame(list(self._scores), columns=RANKING_KEYS)
        for truth, prefix in TRUTHS.items():
            columns = [prefix + name for name in ("auc", "auc_low", "auc_high")]
            table[columns] = [(auc[0], *interval(auc)) for auc in self.auc[truth].values()]
        return table

    def accuracy_by_graph(self) -> pd.DataFrame:
        """Each DAG's own accuracy, over all of its pairs."""
        return pd.DataFrame(
            dict(zip(RANKING_KEYS, ranking, strict=True))
            | {"graph": trial.graph}
            | {
                prefix + name: value
                for truth, prefix in TRUTHS.items()
                for name, value in evaluate(scores, trial.truths[truth]).items()
            }
            for ranking, by_graph in self._scores.items()
            for trial, scores in zip(self._trials[ranking[0]], by_graph, strict=True)
        )

    def roc_table(self, truth: str) -> pd.DataFrame:
        curves = {ranking: self._roc(self._scored(ranking, truth)) for ranking in self._scores}
        return (
            pd.concat(curves, names=RANKING_KEYS).reset_index(RANKING_KEYS).reset_index(drop=True)
        )

    def _rankings(self) -> Iterator[Ranking]:
        for density in self.study.densities:
            for variant in self.study.variants:
                for kind, size in schemes_of(self.study):
                    yield density, variant, kind, size, "frequency"
                    yield density, variant, kind, size, "signed"
            yield density, "none", "none", self.study.variables, BASELINE

    def _matrix(self, trial: Trial, ranking: Ranking) -> np.ndarray:
        _, variant, kind, size, score = ranking
        if score == BASELINE:
            return trial.abs_correlation
        counts = trial.tallies[variant][Scheme(kind, size)]
        if score == "signed":
            return counts.signed
        return counts.frequency if self.study.frequency == "share" else counts.ancestral

    def _scored(self, ranking: Ranking, truth: str) -> list[Scored]:
        scored = []
        for trial, scores in zip(self._trials[ranking[0]], self._scores[ranking], strict=True):
            labels, values = pairs(trial.truths[truth]), pairs(scores)
            if self.study.pairs == "claimed" and ranking[-1] == "frequency":
                labels, values = labels[values > 0], values[values > 0]
            scored.append((labels, values))
        return scored

    def _auc(self, ranking: Ranking, truth: str) -> np.ndarray:
        from sklearn.metrics import roc_auc_score

        scored, weights = self._scored(ranking, truth), self._weights[ranking[0]]
        if self.study.pooling == "pooled":
            return pooled_auc(scored, weights)
        defined = np.array([0 < labels.sum() < len(labels) for labels, _ in scored])
        each = [roc_auc_score(*dag) if ok else 0.0 for dag, ok in zip(scored, defined, strict=True)]
        return ratio(weights @ each, weights @ defined)

    def _roc(self, scored: list[Scored]) -> pd.DataFrame:
        if self.study.pooling == "pooled":
            return roc(*pool(scored))
        grid = np.linspace(0, 1, 201)
        curves = [roc(*dag) for dag in scored]
        heights = [np.interp(grid, curve["fpr"], curve["tpr"]) for curve in curves if len(curve)]
        if not heights:
            return curves[0]  # Empty, like all the others.
        return pd.DataFrame({"fpr": grid, "tpr": np.mean(heights, axis=0)})
