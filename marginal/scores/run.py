"""One learner's fits on one table, and all that is counted from them.

Each matrix has a row per cause and a column per effect, in the order of the table's columns, and
cannot be written to.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, Knowledge
from pcalg_bridge.graphs import NO_TIER, Constraints, constrain

from ..ancestry import ANCESTRAL, NON_ANCESTRAL, Relations, is_valid
from ..learners import Learner, Settings, learner_of
from ..resampling import Fit, Scheme
from .consistency import confusion, with_ratios
from .contradictions import Marginals
from .edges import count_edges, edges_table
from .tallies import KINDS, Tally, pooled, ratio, read_only, tally_by_scheme

STABLE = 0.5  # A claim is stable when the whole interval of its score lies at or beyond this.


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """`fits` starts with the full table's. `reordered` has that table in other column orders."""

    fits: tuple[Fit, ...]
    settings: Settings
    knowledge: Knowledge | None = None
    reordered: tuple[Fit, ...] = ()

    @property
    def learner(self) -> type[Learner]:
        return learner_of(self.settings)

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.fits[0].variables

    @property
    def relations(self) -> Relations:
        """The claims of the full PAG."""
        assert self.fits[0].relations is not None  # `analyze` raises if the full fit fails.
        return self.fits[0].relations

    @property
    def pag(self) -> PAG:
        return self.relations.pag

    def of_kind(self, kind: str) -> list[Fit]:
        return [fit for fit in self.fits if fit.kind == kind]

    # Lags

    @cached_property
    def lags(self) -> np.ndarray:
        """How many steps earlier each variable is."""
        return read_only(np.array(self.settings.node_lags or [0] * len(self.nodes)))

    @cached_property
    def columns(self) -> list[str]:
        """Each variable's column of the user's table. With lags, several share one."""
        return list(self.settings.node_columns or self.nodes)

    @cached_property
    def present(self) -> np.ndarray:
        """For each variable, the place of its column at the present time."""
        return read_only(np.array([self.nodes.index(name) for name in self.columns]))

    @cached_property
    def is_claim(self) -> np.ndarray:
        """The pairs whose effect is at the present time, and whose cause is another column."""
        return read_only((self.present[:, None] != self.present) & (self.lags == 0))

    # Scores

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        """A tally for each kind of resample, even if it has no fit, then for each marginal size."""
        tallies = {}
        for kind in KINDS:
            parts = [counts for scheme, counts in self._by_scheme.items() if scheme.kind == kind]
            tallies[kind] = pooled(parts, len(self.nodes))
        for scheme, counts in self._by_scheme.items():
            if scheme.kind == "marginal":
                tallies[f"marginal_{scheme.size}"] = counts
        return tallies

    @property
    def ranked(self) -> Tally:
        """The tally of the resamples whose signed score is the score."""
        return self.tallies[self.settings.ranked_by]

    @property
    def score(self) -> np.ndarray:
        return self.scores[f"{self.settings.ranked_by}_signed"]

    @cached_property
    def scores(self) -> dict[str, np.ndarray]:
        """The frequency and the signed score of each tally, by their names in the ranking."""
        scores = {}
        for name, counts in self.tallies.items():
            scores[f"{name}_frequency"] = read_only(counts.frequency)
            scores[f"{name}_signed"] = read_only(counts.signed)
        return scores

    @cached_property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """The 95% limits of `score`; NaN where knowledge leaves nothing to chance."""
        low, high = (np.where(self.settled, np.nan, limit) for limit in self.ranked.interval)
        return read_only(low), read_only(high)

    @cached_property
    def stable(self) -> np.ndarray:
        """1 where a cause is stable, -1 where its absence is, and otherwise 0."""
        low, high = self.interval
        stable = np.zeros(low.shape, np.int8)
        stable[low >= STABLE] = ANCESTRAL
        stable[high <= -STABLE] = NON_ANCESTRAL
        return read_only(stable)

    # Marginals

    @cached_property
    def consistency(self) -> pd.DataFrame:
        """The paper's confusion matrix and its ratios, with a row per marginal size."""
        return with_ratios(confusion(self._by_scheme, self.relations.matrix, self.settled))

    @cached_property
    def marginals(self) -> Marginals:
        return Marginals(self.fits, self.relations)

    # Edges

    @property
    def edges(self) -> pd.DataFrame:
        return edges_table(self.pag, self.edge_counts, self.tallies, self.edge_stability)

    @cached_property
    def edge_counts(self) -> dict[str, np.ndarray]:
        """`count_edges` for each kind of resample that was drawn."""
        return {
            kind: read_only(count_edges(self.of_kind(kind), self.nodes))
            for kind in KINDS
            if self.of_kind(kind) or kind == self.settings.ranked_by
        }

    @property
    def edges_judged_by(self) -> str:
        """Leaving a variable out rightly changes edges, so bootstrap samples judge them best."""
        return "bootstrap" if self.tallies["bootstrap"].fits else self.settings.ranked_by

    @cached_property
    def edge_stability(self) -> np.ndarray:
        """The share of the resamples `edges_judged_by` in which a pair is adjacent."""
        kind = self.edges_judged_by
        return read_only(ratio(self.edge_counts[kind].sum(axis=(2, 3)), self.tallies[kind].held))

    @cached_property
    def mark_stability(self) -> np.ndarray:
        """The share of them that have the full PAG's edge, with both of its marks."""
        kind, amat = self.edges_judged_by, self.pag.amat
        a, b = np.indices(amat.shape)
        same = self.edge_counts[kind][a, b, amat.T, amat]
        return read_only(ratio(same, self.tallies[kind].held))

    # DAGs, from a learner that finds them

    @cached_property
    def dags(self) -> np.ndarray:
        """``[k, i, j]``: whether i is a parent of j in the k-th resample that gave a DAG."""
        index = {name: i for i, name in enumerate(self.nodes)}
        fits = [fit for fit in self.of_kind(self.settings.ranked_by) if fit.dag is not None]
        dags = np.zeros((len(fits), len(index), len(index)), bool)
        for dag, fit in zip(dags, fits, strict=True):
            columns = [index[name] for name in fit.variables]
            dag[np.ix_(columns, columns)] = fit.dag
        return read_only(dags)

    @cached_property
    def dag_ancestors(self) -> np.ndarray:
        """As `dags`, but whether i is an ancestor of j."""
        reach = self.dags.copy()
        for middle in range(len(self.nodes)):
            dags, above = reach[:, :, middle].nonzero()
            reach[dags, above] |= reach[dags, middle]
        return read_only(reach)

    @cached_property
    def ancestor_share(self) -> np.ndarray:
        """The share of the DAGs that hold both in which i is an ancestor of j."""
        return read_only(ratio(self.dag_ancestors.sum(axis=0), self.ranked.held))

    # Knowledge

    @cached_property
    def constraints(self) -> Constraints | None:
        return constrain(self.knowledge, self.nodes)

    @cached_property
    def settled(self) -> np.ndarray:
        """1 or -1 where knowledge alone makes the claim, and otherwise 0."""
        settled = np.zeros((len(self.nodes), len(self.nodes)), np.int8)
        if self.constraints is not None:
            settled[:] = self.constraints.settled
            np.fill_diagonal(settled, 0)
        return read_only(settled)

    @property
    def tiers(self) -> np.ndarray:
        """Each variable's tier, from 0, or `NO_TIER`."""
        if self.constraints is None:
            return np.full(len(self.nodes), NO_TIER)
        return self.constraints.tier.copy()

    # Checks on the graphs

    @cached_property
    def other_orders(self) -> list[Relations]:
        """The claims of the fits in `reordered` that succeeded."""
        return [fit.relations for fit in self.reordered if fit.relations is not None]

    @cached_property
    def order_changes(self) -> np.ndarray:
        """In how many of `other_orders` a pair has another verdict than in the full PAG."""
        full = self.relations.matrix
        changes = np.zeros(full.shape, int)
        for other in self.other_orders:
            changes += other.matrix != full
        return read_only(changes)

    @property
    def valid(self) -> bool:
        return is_valid(self.relations, self.constraints)

    @cached_property
    def invalid_resamples(self) -> tuple[int, int]:
        """How many resamples gave a PAG that is not valid, and how many gave one at all."""
        index = {name: i for i, name in enumerate(self.nodes)}
        graphs = [fit.relations for fit in self.fits[1:] if fit.relations is not None]
        invalid = 0
        for claims in graphs:
            known = self.constraints
            if known is not None:
                known = known.subset([index[name] for name in claims.nodes])
            invalid += not is_valid(claims, known)
        return invalid, len(graphs)

    @cached_property
    def _by_scheme(self) -> dict[Scheme, Tally]:
        return tally_by_scheme(self.fits, self.nodes)
