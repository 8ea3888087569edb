"""Standard errors of least squares that assume neither equal variances nor independent rows.

A slope is a weighted sum of the outcome's rows. Its variance is estimated from the residuals, each
times its row's weight, and summed within a cluster. Residuals are too small where a row or a
cluster has much leverage, so the weights are scaled up to make the estimate unbiased under equal
variances. That is HC2 for independent rows, and CR2 for clusters. Few rows or clusters may carry
most of the weight, as in a small arm, so each slope gets its own degrees of freedom, by
Satterthwaite's approximation (Bell and McCaffrey, 2002; Pustejovsky and Tipton, 2018).

A few series are too few to be clusters. There, products of residuals a few steps apart count too
(Newey and West, 1987).

With sampling weights, all of that is done to the rows times the roots of their weights.
"""

import functools
import math

import numpy as np

from pcalg_bridge.independence import RowStructure

from ..patterns import COLLINEAR, squares, without

_FULL_LEVERAGE = 1e-7  # Of 1 minus the leverage. Such a row is fitted exactly.
_FEW_EVENTS = 10
_TINY = np.finfo(float).tiny


class Sandwich:
    """One design matrix. Each slope is a row of `contrasts`, which weighs its first columns' own.

    Attributes
    ----------
    estimable
        For each slope, whether the rows can tell it and its error.
    degrees
        Each slope's degrees of freedom.
    small_sample
        For each slope, how many times larger its error is than without the correction.
    """

    def __init__(self, design: np.ndarray, contrasts: np.ndarray, structure: RowStructure) -> None:
        count, self._structure = contrasts.shape[1], structure
        self._root = None if structure.weights is None else np.sqrt(structure.weights)[:, None]
        # A few series have no clusters, but a window of rows within which residuals are related.
        is_series = structure.steps is not None and not structure.counts_clusters
        self._window = math.ceil(len(design) ** (1 / 3)) if is_series else 0
        design = self._weighed(design)
        variances, directions = np.linalg.eigh(design.T @ design)
        kept = variances > COLLINEAR * variances[-1]
        to_basis = directions[:, kept] / np.sqrt(variances[kept])
        self._basis = (to_basis.T @ design.T).T  # Orthonormal.
        self._weights = (contrasts @ to_basis[:count] @ self._basis.T).T  # A column for each slope.
        self._scaled = self._scaled_weights()

        variance = squares(self._weights) + _TINY
        expected, self.degrees = np.transpose([self._moments(each) for each in self._scaled.T])
        spanned = ((contrasts @ directions[:count, kept]) ** 2).sum(axis=1)
        is_identified = spanned > (1 - 1e-6) * (contrasts**2).sum(axis=1)
        # A level of one row leaves no residual, so the estimate would miss its part.
        self.estimable = is_identified & (expected > 0.9 * variance)
        if structure.time_terms is not None:  # They were taken out before, at a cost in rows.
            left = max(1 - structure.time_terms.shape[1] / len(design), 0.1)
            self._scaled = self._scaled / math.sqrt(left)
        self.small_sample = np.sqrt(squares(self._scaled) / variance)
        if self._window:
            self.degrees = np.minimum(self.degrees, 1.5 * len(design) / (self._window + 1))

    def errors(self, outcomes: np.ndarray) -> np.ndarray:
        """A row for each slope, and a column for each column of `outcomes`."""
        residuals = without(self._weighed(outcomes), self._basis)
        if not (self._window or self._structure.counts_clusters):
            return np.sqrt((self._scaled**2).T @ residuals**2)
        errors = []
        for scaled in self._scaled.T:
            scores = self._by_cluster(scaled[:, None] * residuals)
            variance = squares(scores)
            for apart in range(1, self._window + 1):
                taper = 1 - apart / (self._window + 1)
                variance += 2 * taper * (scores[apart:] * scores[:-apart]).sum(axis=0)
            errors.append(np.sqrt(variance.clip(0)))
        return np.array(errors)

    def least_errors_of_shares(self, events: np.ndarray) -> np.ndarray:
        """As `errors`, for outcomes of 0 and 1: what few events leave uncertain, or else 0.

        An arm without events has no residuals, and would seem to be known exactly. So where the
        rows of positive or of negative weight hold few events, or few rows without one, both sides
        get two more rows of each kind (Agresti and Coull, 1998).
        """
        sides, total, variance = self._sides
        rows = total**2 / variance
        count = rows * (sides @ events) / total
        share, fewest = (count + 2) / (rows + 4), np.minimum(count, rows - count).min(axis=0)
        errors = np.sqrt((variance * share * (1 - share)).sum(axis=0))
        return errors * (fewest.round(6) < _FEW_EVENTS)  # Two plain groups have whole counts.

    @functools.cached_property
    def _sides(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The positive and the negative weights, with the sums of those and of their squares."""
        weights = self._weighed(self._weights).T
        sides = np.maximum([weights, -weights], 0)
        return sides, sides.sum(2)[..., None] + _TINY, (sides**2).sum(2)[..., None] + _TINY

    def _scaled_weights(self) -> np.ndarray:
        """Each cluster's weights times (I - H) ** -1/2, where H is its block of the hat matrix."""
        scaled = self._weights * _inverse_root(1 - squares(self._basis.T))[:, None]
        if not self._structure.counts_clusters:
            return scaled
        sizes = self._by_cluster(np.ones(len(scaled), int))
        starts = sizes.cumsum() - sizes
        for size in np.unique(sizes[sizes > 1]):  # Clusters of one size are decomposed at once.
            rows = starts[sizes == size, None] + np.arange(size)
            vectors, singular, _ = np.linalg.svd(self._basis[rows], full_matrices=False)
            stretch = _inverse_root(1 - singular**2) - 1
            along = vectors.transpose(0, 2, 1) @ self._weights[rows]
            scaled[rows] = self._weights[rows] + vectors @ (stretch[:, :, None] * along)
        return scaled

    def _moments(self, scaled: np.ndarray) -> tuple[float, float]:
        """Under unit variances: the mean of a slope's estimated variance, and its degrees.

        The clusters' scores have the covariance matrix diag(own) - shared @ shared.T.
        """
        own = self._by_cluster(scaled**2)
        shared = self._by_cluster(self._basis * scaled[:, None])
        lost = squares(shared.T)
        trace = own.sum() - lost.sum()
        trace_of_square = own @ own - 2 * own @ lost + ((shared.T @ shared) ** 2).sum()
        return trace, max(1, trace**2 / trace_of_square) if trace_of_square > 0 else 1

    def _by_cluster(self, values: np.ndarray) -> np.ndarray:
        return self._structure.cluster_sums(values) if self._structure.counts_clusters else values

    def _weighed(self, values: np.ndarray) -> np.ndarray:
        return values if self._root is None else self._root * values


def _inverse_root(values: np.ndarray) -> np.ndarray:
    return (values > _FULL_LEVERAGE) / np.sqrt(np.maximum(values, _FULL_LEVERAGE))
