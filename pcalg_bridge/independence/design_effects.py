"""How much rows that belong together say of each pair of variables.

Between independent columns x and y, the variance of a correlation is that of n / D independent
rows. The *design effect* D is the mean over rows s of the sum over rows t of r_x(s, t) r_y(s, t),
where r is a column's correlation with itself in two rows.

**Clusters.** D = 1 + (m - 1) r_x r_y, where r is the intraclass correlation, and m the size of the
average row's cluster. Holding other columns fixed changes r, and a pair has one n for all sets. So
r is the largest of three: the column's own, its residual's given all the others, and its residual's
given those that vary within clusters.

**Time.** D = 1 + 2 sum_k r_x(k) r_y(k) over the lags k (Bartlett's formula), less for the rows that
have no partner k steps before. A column that depends on its own past stays joined to its earlier
copies, so FCI holds them fixed, and r is that of the residual given them. A marginal may lack those
copies, and there r is the column's own.

**Levels.** Where each unit's own level is taken out (levels.py), that costs rows. An error in the
slope of x on y's past returns through that of y on x's past, by their feedback f. That divides D by
about (1 - f_x f_y)^2. A column that is constant in a unit is tested between the units, and
its D is the variance of their sums.

**Weights.** D is multiplied by the mean weight, in which a row counts by its share of the weighted
sum of (xy)^2. That is Kish's design effect where weights are unrelated to x and y. It is the
largest of Kish's, the columns' own, and that of their residuals given all the others.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from .structure import RowStructure

_MOST_LAGS = 200
_BEYOND_CHANCE = 3  # Standard errors. Smaller autocorrelations would add only noise to D.


class DesignEffects:
    """D for each pair of a table's variables.

    `values` holds the tested columns, `matrix` their correlations, and variable k has the columns
    ``starts[k]:starts[k + 1]``. Each variable is measured twice: given its earlier copies, at its
    own place k, and alone, at the place k + p.
    """

    def __init__(
        self,
        structure: RowStructure,
        nodes: Sequence[str],
        values: np.ndarray,
        matrix: np.ndarray,
        starts: np.ndarray,
        feedback: Mapping[str, float],
    ) -> None:
        self._structure, self._matrix = structure, matrix
        self._place = {name: k for k, name in enumerate(nodes)}
        self._blocks = list(map(np.arange, starts[:-1], starts[1:]))
        self._held = ~np.isnan(values)
        standard = (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0)
        self._standard = np.nan_to_num(standard)
        self._constant = np.tile(structure.constant(values)[starts[:-1]], 2)
        self._weights = [self._residual(name, structure.earlier.get(name, ())) for name in nodes]
        self._weights += [self._residual(name, ()) for name in nodes]

        effects = np.ones((len(self._weights),) * 2)
        if structure.steps is not None:
            effects = np.maximum(effects, self._of_time())
        if structure.clusters is not None:
            effects = np.maximum(effects, self._of_clusters())
        if structure.own_levels:
            effects = self._without_levels(effects)
            returning = np.tile([feedback.get(name, 0) for name in nodes], 2)
            effects /= (1 - np.outer(returning, returning)) ** 2
        if structure.weights is not None:
            effects *= np.tile(self._of_weights(structure.weights, starts[:-1]), (2, 2))
        self._effects = effects

    def among(self, nodes: Sequence[str]) -> np.ndarray:
        """For a sample of these variables, in this order."""
        earlier, present = self._structure.earlier, set(nodes)
        alone = [bool(earlier.get(name)) and earlier[name][0] not in present for name in nodes]
        places = np.array([self._place[name] for name in nodes]) + len(self._place) * np.array(
            alone
        )
        return self._effects.take(places, 0).take(places, 1)

    def _residual(self, name: str, given: Sequence[str]) -> np.ndarray:
        """The weights on all columns that give the variable's residuals."""
        own = self._blocks[self._place[name]]
        weights = np.zeros((len(self._matrix), len(own)))
        weights[own, np.arange(len(own))] = 1
        if given:
            others = np.concatenate([self._blocks[self._place[other]] for other in given])
            among_others, with_own = self._matrix[np.ix_(others, others)], self._matrix[:, own]
            weights[others] = -np.linalg.lstsq(among_others, with_own[others], rcond=None)[0]
        return weights

    def _of_time(self) -> np.ndarray:
        rows = len(self._standard)
        weights = np.hstack(self._weights)
        held = (~self._held).astype(float) @ (weights != 0) == 0
        residuals = np.where(held, self._standard @ weights, 0)
        residuals /= np.sqrt((residuals**2).sum(axis=0) / np.maximum(held.sum(axis=0), 1)) + 1e-300
        widths = np.array([each.shape[1] for each in self._weights])
        firsts = widths.cumsum() - widths

        effects = np.ones((len(widths), len(widths)))
        for before, after in self._structure.rows_apart(min(_MOST_LAGS, rows // 4)):
            pairs = np.maximum((held[before] & held[after]).sum(axis=0), 1)
            by_column = np.einsum("ij,ij->j", residuals[before], residuals[after]) / pairs
            by_column *= np.abs(by_column) * np.sqrt(pairs) > _BEYOND_CHANCE
            correlations = np.add.reduceat(by_column.clip(-1, 1), firsts) / widths
            effects += 2 * len(before) / rows * np.outer(correlations, correlations)
        return effects

    def _of_clusters(self) -> np.ndarray:
        standard, held = self._standard, self._held.astype(float)
        sums, counts = self._structure.cluster_sums(standard), self._structure.cluster_sums(held)
        pairs_of_rows = counts.T @ counts - held.T @ held
        between = (sums.T @ sums - standard.T @ standard) / np.maximum(pairs_of_rows, 1)
        # Centring took the covariance of the grand means from both matrices.
        shares = sums / counts.sum(axis=0)
        of_means = shares.T @ shares * self._centring()
        intraclass = self._largest_share(between + of_means, self._matrix + of_means).clip(0, 1)
        intraclass[self._constant] = 1
        return 1 + (np.tile(self._cluster_sizes(), (2, 2)) - 1) * np.outer(intraclass, intraclass)

    def _of_weights(self, weights: np.ndarray, firsts: np.ndarray) -> np.ndarray:
        centred = self._held * (self._standard - weights @ self._standard / (weights @ self._held))
        residuals = centred @ np.linalg.pinv(self._matrix, hermitian=True)
        effects = np.full((len(firsts), len(firsts)), np.mean(weights**2) / weights.mean() ** 2)
        for values in (centred, residuals):
            squares = np.add.reduceat(values**2, firsts, axis=1)
            weighed = squares * weights[:, None]
            effects = np.maximum(effects, weighed.T @ weighed / (weighed.T @ squares + 1e-300))
        return effects

    def _without_levels(self, effects: np.ndarray) -> np.ndarray:
        """Each level costs a row, and a constant column is tested between the clusters."""
        rows, constant = len(self._standard), self._constant
        least = rows / (rows - self._structure.cluster_count)
        effects = np.where(np.outer(~constant, ~constant), np.maximum(effects, least), effects)
        if constant.any():
            sums = self._structure.cluster_sums(self._standard) / np.sqrt(self._held.sum(axis=0))
            of_sums = self._largest_share(sums.T @ sums * self._centring(), self._matrix)
            of_sums = np.maximum(of_sums[~constant], 1 / rows)
            effects[np.ix_(constant, ~constant)] = of_sums
            effects[np.ix_(~constant, constant)] = of_sums[:, None]
        return effects

    def _largest_share(self, part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        """Each variable's variance by `part` over that by `whole`, or its residual's if larger."""
        shares = np.array([_share(weights, part, whole) for weights in self._weights])
        if len(self._standard) < 2 * len(self._matrix):  # Too few rows for a residual given all.
            return shares
        widths = list(map(len, self._blocks))
        varies = ~np.repeat(self._constant[: len(widths)], widths)
        for given in [np.ones_like(varies), *([] if varies.all() else [varies])]:
            precision = np.linalg.pinv(self._matrix * np.outer(given, given), hermitian=True)
            found = [_share(precision[:, block], part, whole) for block in self._blocks]
            shares = np.maximum(shares, np.tile(found, 2))
        return shares

    def _centring(self) -> float:
        """G / (G - 1), where unequal clusters count as fewer."""
        sizes = self._structure.cluster_sums(np.ones(len(self._standard)))
        clusters = sizes.sum() ** 2 / (sizes**2).sum()
        return float(clusters / (clusters - 1))

    def _cluster_sizes(self) -> np.ndarray:
        """For each pair, the size of the average row's cluster, in the rows that hold both."""
        held = self._held[:, [block[0] for block in self._blocks]].astype(float)

        def sizes_in(rows: np.ndarray) -> np.ndarray:
            counts = self._structure.cluster_sums(rows)
            return (counts**2).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)

        sizes = np.tile(sizes_in(held), (held.shape[1], 1))
        for k in np.flatnonzero(~held.all(axis=0)):
            sizes[k] = sizes_in(held * held[:, [k]])
        return sizes


def _share(weights: np.ndarray, part: np.ndarray, whole: np.ndarray) -> float:
    """For a category, the root mean square over its directions, since the largest count most."""
    ratio = np.linalg.pinv(weights.T @ whole @ weights) @ (weights.T @ part @ weights)
    return float(np.sqrt(np.mean(np.linalg.eigvals(ratio).real.clip(0) ** 2)))
