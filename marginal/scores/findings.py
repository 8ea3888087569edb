"""What an analysis found: its fits, and every table derived from them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, InputError, Knowledge
from pcalg_bridge.errors import with_nearest
from pcalg_bridge.graphs import NO_TIER, Constraints, constrain
from pcalg_bridge.independence import untested_note

from ..ancestry import VERDICTS, Relations
from ..engine import Evidence
from ..resampling import Fit, Scheme
from ..ancestry import validity
from . import accuracy, edges, ranking
from .consistency import confusion, with_ratios
from .contradictions import Marginals
from .tallies import KINDS, Tally, pooled, ratio, tally, tally_by_scheme
from .time_order import TimeOrder, check_time_order


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The frozen value that storage, the report and the plots read.

    Attributes
    ----------
    fits
        The fit on the full table, then the marginals, the bootstrap samples and the joint samples.
    rows
        The number of rows in the table.
    settings, versions
        What ran: options, engine, rule, marginal sizes, resamples and seed; R, pcalg and libraries.
    verification
        How many fits were ``compared`` with ``pcalg::fci``, and on how many more it ``timed_out``.
    confirmed
        True if ``udag2pag`` confirmed the full PAG's marks, and False if it ran out of time.
    data_notes
        What was left out of the table, and signs that it does not suit the test.
    abs_correlation, truth
        The baseline, and true ancestry if it is known, as matrices in the order of ``pag.nodes``.
    knowledge, evidence
        What every fit was told, and the tests, votes and rules behind the full PAG.
    reordered
        Fits of the full table with its columns in other orders.
    unaided
        With knowledge: the full fit and the ranking's resamples, made again without it.
    source, date
        The name of the table's file, and the day of the analysis.
    truth_covers
        Which columns the truth covers; None for all.
    first_format
        Whether it was stored in format 1, whose ranking keeps its columns and its order.
    """

    fits: tuple[Fit, ...]
    rows: int
    settings: dict[str, Any]
    versions: dict[str, str]
    verification: dict[str, int]
    data_notes: tuple[str, ...]
    abs_correlation: np.ndarray
    truth: np.ndarray | None
    knowledge: Knowledge | None = None
    evidence: Evidence | None = None
    reordered: tuple[Fit, ...] = ()
    unaided: tuple[Fit, ...] = ()
    source: str | None = None
    date: str | None = None
    confirmed: bool | None = None
    truth_covers: np.ndarray | None = None
    first_format: bool = False

    @property
    def relations(self) -> Relations:
        """The claims of the full PAG."""
        assert self.fits[0].relations is not None  # `analyze` raises if the full fit fails.
        return self.fits[0].relations

    @property
    def pag(self) -> PAG:
        """The PAG of the full table."""
        return self.relations.pag

    @property
    def ranking(self) -> pd.DataFrame:
        """A row per ordered pair, with the most stable claim of a cause first."""
        return ranking.ranking_table(self)

    @property
    def edges(self) -> pd.DataFrame:
        """How often each pair is adjacent, and by which edge, in each kind of resample."""
        return edges.edges_table(self.pag, self.edge_counts, self.tallies, self.edge_stability)

    @property
    def consistency(self) -> pd.DataFrame:
        """The paper's confusion matrix and its ratios, with a row per marginal size."""
        return with_ratios(confusion(self._by_scheme, self.relations.matrix, self.settled))

    @property
    def auc(self) -> pd.DataFrame | None:
        """AUC, average precision and more, with a row per ranking; None without a truth."""
        return None if self._accuracy is None else self._accuracy.copy()

    @property
    def roc(self) -> pd.DataFrame | None:
        """The points of each ranking's ROC curve; None without a truth."""
        return None if self._roc is None else self._roc.copy()

    @property
    def failures(self) -> pd.DataFrame:
        """The fits that gave no graph: their place in `fits`, their kind, and the cause."""
        failed = [(k, fit.kind, fit.error) for k, fit in enumerate(self.fits) if fit.error]
        return pd.DataFrame(failed, columns=["fit", "kind", "error"])

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Everything a reader should know before trusting the scores."""
        notes = list(self.data_notes)
        if self.settings.get("learner") == "boss":
            notes.append(
                "The score search (boss) assumes that no hidden variable is a common cause of two "
                "columns. Where one is, a claim can be stable and wrong."
            )
        notes += self._failure_notes()
        if skipped := sum(fit.skipped_tests for fit in self.fits):
            notes.append(untested_note(skipped, self.settings["options"]))
        notes += validity.validity_notes(self.relations, self.knowledge)
        if self.truth is not None and not self.truth[self.covered].any():
            notes.append("The true DAG has no cause among the columns, so there is no AUC.")
        return tuple(dict.fromkeys(notes))

    def contradictions(self, cause: object, effect: object) -> pd.DataFrame:
        """The marginals that say the opposite of the full PAG, with the variables they left out.

        If the full PAG leaves the pair undecided, they are the marginals that decide it.
        """
        i, j = self.pair(cause, effect)
        marginals = self.marginals
        rows = [
            (marginals.numbers[k], VERDICTS[marginals.verdicts[k, i, j]], marginals.left_out(k))
            for k in np.flatnonzero(marginals.against(i, j))
        ]
        return pd.DataFrame(rows, columns=["fit", "says", "left_out"])

    def left_out_effects(self, cause: object, effect: object) -> pd.DataFrame:
        """The other variables, ordered by how far leaving each out goes with a contradiction."""
        return self.marginals.suspects_table(*self.pair(cause, effect))

    # What follows serves the summary, the explanations and the report. Each matrix has a row per
    # cause and a column per effect, in the order of ``pag.nodes``.

    def pair(self, first: object, second: object) -> tuple[int, int]:
        """The numbers of two variables. A column that is labelled 3 has the name "3"."""
        nodes, names = self.pag.nodes, (str(first), str(second))
        if unknown := [name for name in names if name not in nodes]:
            raise InputError(f"the analysis has no variable {with_nearest(unknown, nodes)}")
        if names[0] == names[1]:
            raise InputError(f"a pair needs two different variables, not {names[0]!r} twice")
        return nodes.index(names[0]), nodes.index(names[1])

    @property
    def ranked_by(self) -> str:
        """The kind of resample whose signed score is the score."""
        return self.settings.get("ranked_by", "joint")

    @property
    def outcome(self) -> str | None:
        return self.settings.get("outcome")

    @property
    def score(self) -> np.ndarray:
        return self.scores[f"{self.ranked_by}_signed"]

    @cached_property
    def scores(self) -> dict[str, np.ndarray]:
        return ranking.score_matrices(self.tallies, self.abs_correlation)

    @cached_property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """The 95% limits of `score`; NaN where knowledge leaves nothing to chance."""
        low, high = self.tallies[self.ranked_by].interval
        return np.where(self.settled, np.nan, low), np.where(self.settled, np.nan, high)

    @cached_property
    def ranked_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        return ranking.ranked_pairs(self)

    @cached_property
    def stable(self) -> np.ndarray:
        """1 where a cause is stable, -1 where its absence is, and otherwise 0."""
        low, high = self.interval
        return (low >= ranking.STABLE).astype(np.int8) - (high <= -ranking.STABLE)

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """A tally for each kind of resample, even if it has no fit, then for each marginal size."""
        schemes, count = self._by_scheme.items(), len(self.pag.nodes)
        return {
            kind: pooled([counts for scheme, counts in schemes if scheme.kind == kind], count)
            for kind in KINDS
        } | {f"marginal_{size}": counts for (kind, size), counts in schemes if kind == "marginal"}

    @cached_property
    def marginals(self) -> Marginals:
        return Marginals(self.fits, self.relations)

    @cached_property
    def edge_counts(self) -> dict[str, np.ndarray]:
        """`count_edges` for each kind of resample that was drawn."""
        groups = {kind: [fit for fit in self.fits if fit.kind == kind] for kind in KINDS}
        drawn = [kind for kind in KINDS if groups[kind] or kind == self.ranked_by]
        return {kind: edges.count_edges(groups[kind], self.pag.nodes) for kind in drawn}

    @property
    def edges_judged_by(self) -> str:
        """Leaving a variable out rightly changes edges, so bootstrap samples judge them best."""
        return "bootstrap" if self.tallies["bootstrap"].fits else self.ranked_by

    @cached_property
    def edge_stability(self) -> np.ndarray:
        """The share of the resamples `edges_judged_by` in which a pair is adjacent."""
        kind = self.edges_judged_by
        return ratio(self.edge_counts[kind].sum(axis=(2, 3)), self.tallies[kind].held)

    @cached_property
    def mark_stability(self) -> np.ndarray:
        """The share of them that have the full PAG's edge, with both of its marks."""
        kind, amat = self.edges_judged_by, self.pag.amat
        same = self.edge_counts[kind][*np.indices(amat.shape), amat.T, amat]
        return ratio(same, self.tallies[kind].held)

    @cached_property
    def settled(self) -> np.ndarray:
        """1 or -1 where knowledge alone makes the claim, and otherwise 0."""
        if self._constraints is None:
            return np.zeros_like(self.relations.matrix)
        return self._constraints.settled * ~np.eye(len(self.pag.nodes), dtype=bool)

    @property
    def tiers(self) -> np.ndarray:
        """Each variable's tier, from 0, or `NO_TIER`."""
        known = self._constraints
        return np.full(len(self.pag.nodes), NO_TIER) if known is None else known.tier

    @cached_property
    def other_orders(self) -> list[Relations]:
        """The claims of the fits in `reordered` that succeeded."""
        return [fit.relations for fit in self.reordered if fit.relations is not None]

    @cached_property
    def order_changes(self) -> np.ndarray:
        """In how many of `other_orders` a pair has another verdict than in the full PAG."""
        full = self.relations.matrix
        return sum((other.matrix != full for other in self.other_orders), np.zeros(full.shape, int))

    @cached_property
    def unaided_tally(self) -> Tally:
        return tally(self.unaided[1:], self.pag.nodes)

    @property
    def time_order(self) -> TimeOrder | None:
        """How often fits without the knowledge point against it; None if there are none."""
        if not self.unaided:
            return None
        return check_time_order(self.unaided, self.unaided_tally, self.settled)

    @property
    def valid(self) -> bool:
        return validity.is_valid(self.relations, self.knowledge)

    @cached_property
    def invalid_resamples(self) -> tuple[int, int]:
        """How many resamples gave a PAG that is not valid, and how many gave one at all."""
        index = {name: i for i, name in enumerate(self.pag.nodes)}

        def passes(claims: Relations) -> bool:
            if self.knowledge is None:
                return validity.passes(claims, None)
            columns = [index[name] for name in claims.nodes]
            return validity.passes(claims, self.settled.take(columns, 0).take(columns, 1))

        passed = [passes(fit.relations) for fit in self.fits[1:] if fit.relations is not None]
        return passed.count(False), len(passed)

    @cached_property
    def covered(self) -> np.ndarray:
        """The pairs of which the truth can speak."""
        count = len(self.pag.nodes)
        covers = np.ones(count, bool) if self.truth_covers is None else self.truth_covers
        return np.outer(covers, covers) & ~np.eye(count, dtype=bool)

    @cached_property
    def lead(self) -> accuracy.Lead | None:
        """The ranking against chance and correlation, on the pairs that knowledge leaves open."""
        if self.truth is None:
            return None
        matrices = (self.score, self.abs_correlation, self.truth, self.settled == 0)
        score, baseline, truth, is_open = (matrix[self._covered_cells] for matrix in matrices)
        return accuracy.lead(score, baseline, truth, is_open & ~np.eye(len(truth), dtype=bool))

    @cached_property
    def _constraints(self) -> Constraints | None:
        return constrain(self.knowledge, self.pag.nodes)

    @cached_property
    def _by_scheme(self) -> dict[Scheme, Tally]:
        return tally_by_scheme(self.fits, self.pag.nodes)

    @property
    def _covered_cells(self) -> tuple[np.ndarray, ...]:
        columns = np.flatnonzero(self.covered.any(axis=0))
        return np.ix_(columns, columns)

    def _against_truth(self, truth: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Without the rankings that have no value at all, as when every bootstrap sample failed."""
        scores = {name: matrix[self._covered_cells] for name, matrix in self.scores.items()}
        names = [name for name in scores if np.isfinite(accuracy.pairs(scores[name])).any()]
        names = names or [f"{self.ranked_by}_signed"]
        return {name: scores[name] for name in names}, truth[self._covered_cells]

    @cached_property
    def _accuracy(self) -> pd.DataFrame | None:
        truth = self.truth
        return None if truth is None else accuracy.accuracy_table(*self._against_truth(truth))

    @cached_property
    def _roc(self) -> pd.DataFrame | None:
        return None if self.truth is None else accuracy.roc_table(*self._against_truth(self.truth))

    def _failure_notes(self) -> list[str]:
        groups = {kind: [fit for fit in self.fits if fit.kind == kind] for kind in KINDS}
        named = {f"{kind} fits": fits for kind, fits in groups.items()}
        named["fits in other column orders"] = list(self.reordered)
        named["fits without the knowledge"] = list(self.unaided)
        notes = []
        for name, fits in named.items():
            if causes := Counter(fit.error for fit in fits if fit.error):
                cause, times = causes.most_common(1)[0]
                notes.append(
                    f"{causes.total()} of {len(fits)} {name} failed and count in no score. "
                    f"The commonest cause ({times}): {cause}"
                )
        return notes
