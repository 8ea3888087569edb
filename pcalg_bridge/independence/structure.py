"""Which rows of a table belong together, in what order, and how much each weighs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

LEAST_CLUSTERS_TO_REDRAW = 12  # Fewer series are redrawn in blocks of time.
_PRECISION = 1e-12


@dataclass(frozen=True, eq=False)
class RowStructure:
    """Of the analysed rows, which are sorted by cluster and then by time.

    Attributes
    ----------
    clusters
        Each row's cluster, as a code from 0; None without clusters.
    steps
        Each row's time, in whole steps; None without lags.
    earlier
        For each variable that has earlier copies among the variables, their names, latest first.
    time_terms
        What time does to many columns at once, such as a trend or a season: a sparse matrix with a
        row for each row and a column for each term. None if nothing of the kind is taken out.
    own_levels
        Whether each cluster's own level is taken out.
    weights
        Each row's sampling weight, with a mean of 1; None if all rows weigh alike.
    """

    clusters: np.ndarray | None = None
    steps: np.ndarray | None = None
    earlier: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    time_terms: Any = None
    own_levels: bool = False
    weights: np.ndarray | None = None

    @property
    def independent(self) -> bool:
        """Whether the rows are a simple random sample."""
        return self.clusters is None and self.steps is None and self.weights is None

    def weighed(self, counts: np.ndarray | None) -> np.ndarray | None:
        """What each row weighs in the sample that holds it `counts` times, or else once."""
        if self.weights is None:
            return counts
        return self.weights if counts is None else counts * self.weights

    @property
    def takes_out(self) -> bool:
        return self.own_levels or self.time_terms is not None

    @property
    def cluster_count(self) -> int:
        return 0 if self.clusters is None else int(self.clusters[-1]) + 1

    @property
    def counts_clusters(self) -> bool:
        """Whether resamples and errors take whole clusters as their units. A few series are not."""
        if self.steps is None:
            return self.clusters is not None
        return self.cluster_count >= LEAST_CLUSTERS_TO_REDRAW

    def of_rows(self, kept: np.ndarray) -> "RowStructure":
        """The structure of the rows for which `kept` is true."""
        clusters, steps, terms = self.clusters, self.steps, self.time_terms
        if clusters is not None:
            clusters = np.unique(clusters[kept], return_inverse=True)[1]
        return replace(
            self,
            clusters=clusters,
            steps=None if steps is None else steps[kept],
            time_terms=None if terms is None else terms[np.flatnonzero(kept)],
            weights=None if self.weights is None else self.weights[kept],
        )

    def redraw(self, rows: int, rng: np.random.Generator) -> np.ndarray:
        """A bootstrap sample of so many `rows`: single rows, whole clusters, or blocks of time."""
        if self.clusters is None and self.steps is None:
            return rng.integers(rows, size=rows)
        if self.counts_clusters:
            assert self.clusters is not None
            drawn = rng.integers(self.cluster_count, size=self.cluster_count)
            times = np.bincount(drawn, minlength=self.cluster_count)
            return np.repeat(np.arange(rows), times[self.clusters])
        # Each row holds its own past, so short blocks do. They wrap around, as the ends would
        # otherwise be drawn less often.
        length = round(rows ** (1 / 3))
        firsts = rng.integers(rows, size=-(-rows // length))
        return ((firsts[:, None] + np.arange(length)) % rows).ravel()[:rows]

    def rows_apart(self, most: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each lag from 1, the earlier and the later of a cluster's rows so far apart."""
        assert self.steps is not None
        leaps = np.diff(self.steps, prepend=self.steps[0])
        most = min(most, np.ptp(self.steps))
        if self.clusters is not None:
            leaps[np.diff(self.clusters, prepend=0) > 0] = most + 1
        clock = leaps.cumsum()
        for lag in range(1, most + 1):
            before = np.searchsorted(clock, clock - lag)
            after = np.flatnonzero(clock[before] == clock - lag)
            yield before[after], after

    def cluster_sums(self, values: np.ndarray) -> np.ndarray:
        """A row for each cluster."""
        assert self.clusters is not None
        return np.add.reduceat(values, np.flatnonzero(np.diff(self.clusters, prepend=-1)))

    def constant(self, values: np.ndarray) -> np.ndarray:
        """Whether each column keeps one value within every cluster. A gap is NaN."""
        if self.clusters is None:
            return np.zeros(values.shape[1], bool)
        firsts = np.flatnonzero(np.diff(self.clusters, prepend=-1))
        return ~(np.fmin.reduceat(values, firsts) < np.fmax.reduceat(values, firsts)).any(axis=0)

    def take_out(self, values: np.ndarray, *, levels_kept: float = 0) -> np.ndarray:
        """`values` less their least-squares fit on the time terms and the clusters' own levels.

        A regression between such columns has the slopes of one that holds those terms. Columns
        keep their means and their gaps, and one that is constant in each cluster stays as it is.
        `levels_kept` is the share of each level that is left in.
        """
        if not self.takes_out:
            return values
        from scipy import sparse

        rows = len(values)
        groups = self.clusters if self.own_levels else np.zeros(rows, int)
        levels = sparse.csr_matrix((np.ones(rows), (np.arange(rows), groups)))
        blocks = [levels] if self.time_terms is None else [levels, self.time_terms]
        terms = sparse.hstack(blocks, format="csr")
        is_level = np.arange(terms.shape[1]) < levels.shape[1]
        shares = np.where(is_level, 1 - levels_kept, 1)
        left = values.copy()
        for k in np.flatnonzero(~self.constant(values)):
            held = ~np.isnan(values[:, k])
            own_terms = terms if held.all() else terms[held]
            fitted = own_terms @ (shares * _slopes(own_terms, values[held, k]))
            left[held, k] -= fitted - fitted.mean()
        return left


INDEPENDENT = RowStructure()


def _slopes(terms: Any, column: np.ndarray) -> np.ndarray:
    """Terms of equal length make the iteration quick."""
    from scipy import sparse
    from scipy.sparse.linalg import lsmr

    lengths = np.sqrt(np.asarray(terms.power(2).sum(axis=0)).ravel())
    scales = 1 / np.where(lengths > 0, lengths, 1)
    scaled, centred = terms @ sparse.diags(scales), column - column.mean()
    return scales * lsmr(scaled, centred, atol=_PRECISION, btol=_PRECISION, maxiter=1000)[0]
