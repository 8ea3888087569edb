"""The inputs of the model, for each ordered pair (x, y): a matrix each, with x as the row.

*Evidence* is what the learners say of x as a cause of y, and of the reverse. The model may move
only one way with each such input. *Context* says how far that evidence can be trusted here: where
hidden traits drive the columns, boss finds edges that are stable and false, and in a dense cohort
it misses true ones. No input of context reads what the learners say of the pair's own direction,
so none can turn evidence for a claim against it.

The small constants in ratios keep them finite in an empty graph.
"""

from dataclasses import dataclass

import numpy as np

from .associations import Associations
from .shares import Shares

# 1 where a larger input may only raise the probability, and -1 where it may only lower it.
DIRECTIONS = {
    "boss_ancestor": 1,
    "boss_parent": 1,
    "boss_cause": 1,
    "boss_not_cause": -1,
    "boss_reverse": -1,
    "boss_not_reverse": 1,
    "boss_lead": 1,
    "boss_share_of_directions": 1,
    "boss_firmest_path": 1,
    "boss_strongest_path": 1,
    "fci_cause": 1,
    "fci_not_cause": -1,
    "fci_reverse": -1,
    "fci_not_reverse": 1,
    "fci_lead": 1,
    "fci_joined": 1,
    "association_z": 1,
    "adjusted_z": 1,
    "direction_known": 1,
}
_CLEAR = 3  # Standard errors from which an association is clear.
_FEW_VALUES = 10
_POINTS_OF_A_SCALE = (4, 5, 6, 7)
_MOST_FACTORS, _FACTOR_STEPS = 3, 25
_DECIMALS = 5  # So that rounding error, which follows the order of the columns, decides nothing.


@dataclass(frozen=True, eq=False)
class Observed:
    """All that the model knows of one table."""

    shares: Shares
    associations: Associations
    ruled_out: np.ndarray  # [a, b] says that a is known to be no cause of b.
    distinct_values: np.ndarray  # Of each column.
    has_clusters: bool = False
    has_lags: bool = False

    @property
    def boss_joined(self) -> np.ndarray:
        """The share of boss's DAGs with an edge between the two."""
        return self.shares.boss_parent + self.shares.boss_parent.T


def features(seen: Observed) -> dict[str, np.ndarray]:
    """Those whose names start with "table" are about the same for all pairs."""
    left_by_factors = _left_by_factors(seen.associations.marginal)
    found = (
        _evidence(seen)
        | _strength(seen)
        | _columns(seen)
        | _neighbours(seen)
        | _twins(seen)
        | _other_edges(seen, left_by_factors)
        | _whole_table(seen, left_by_factors)
    )
    shape = seen.ruled_out.shape
    return {
        name: np.broadcast_to(np.round(np.asarray(value, float), _DECIMALS), shape)
        for name, value in found.items()
    }


def _evidence(seen: Observed) -> dict[str, np.ndarray]:
    shares = seen.shares
    forward, backward = shares.boss_ancestor, shares.boss_ancestor.T
    fci_score = shares.fci_cause - shares.fci_not_cause
    return {
        "boss_ancestor": forward,
        "boss_parent": shares.boss_parent,
        "boss_cause": shares.boss_cause,
        "boss_not_cause": shares.boss_not_cause,
        "boss_reverse": backward,
        "boss_not_reverse": shares.boss_not_cause.T,
        "boss_lead": forward - backward,
        "boss_share_of_directions": (forward + 0.02) / (forward + backward + 0.04),
        "boss_firmest_path": _widest_path(shares.boss_parent),
        "boss_strongest_path": _widest_path(shares.boss_parent * seen.associations.marginal),
        "fci_cause": shares.fci_cause,
        "fci_not_cause": shares.fci_not_cause,
        "fci_reverse": shares.fci_cause.T,
        "fci_not_reverse": shares.fci_not_cause.T,
        "fci_lead": fci_score - fci_score.T,
        "fci_joined": shares.fci_joined,
    }


def _strength(seen: Observed) -> dict[str, np.ndarray]:
    """How strongly the two go together. A z is an association over its standard error."""
    marginal, adjusted = seen.associations.marginal, seen.associations.adjusted
    root_rows, strongest = np.sqrt(seen.associations.rows), marginal.max(axis=1)
    through_one_column = _largest_product(marginal, marginal)
    return {
        "rows": seen.associations.rows,
        "association": marginal,
        "association_z": marginal * root_rows,
        "adjusted": adjusted,
        "adjusted_z": adjusted * root_rows,
        "adjusted_for_causes_of_y_z": adjusted.T * root_rows,
        "share_left_by_adjusting": adjusted / (marginal + 0.02),
        "beyond_one_column_z": (marginal - through_one_column) * root_rows,
        "association_among_those_of_x": marginal / (strongest[:, None] + 0.01),
        "association_among_those_of_y": marginal / (strongest[None, :] + 0.01),
    }


def _columns(seen: Observed) -> dict[str, np.ndarray]:
    """What each of the two is, and where knowledge puts it."""
    strongest = seen.associations.marginal.max(axis=1)
    values = np.minimum(seen.distinct_values, _FEW_VALUES)
    share_earlier = seen.ruled_out.mean(axis=1)
    return {
        "direction_known": seen.ruled_out.T,
        "x_share_earlier": share_earlier[:, None],
        "x_strongest_association": strongest[:, None],
        "y_strongest_association": strongest[None, :],
        "x_values": values[:, None],
        "y_values": values[None, :],
    }


def _neighbours(seen: Observed) -> dict[str, np.ndarray]:
    """The two columns' places in boss's DAGs, apart from any edge between them."""
    parent, ancestor, joined = seen.shares.boss_parent, seen.shares.boss_ancestor, seen.boss_joined
    marginal, apart = seen.associations.marginal, 1 - joined - np.eye(len(joined))
    other_parents = parent.sum(axis=0)[None, :] - parent  # Of the matrix's column.
    other_children = parent.sum(axis=1)[:, None] - parent  # Of its row.
    clustering = _clustering_without_the_pair(joined)
    return {
        "boss_parents_of_x": other_parents.T,
        "boss_parents_of_y": other_parents,
        "boss_children_of_x": other_children,
        "boss_children_of_y": other_children.T,
        "boss_clustering_of_x": clustering,
        "boss_clustering_of_y": clustering.T,
        "boss_shared_neighbours": joined @ joined,
        "boss_shared_ancestor": _largest_product(ancestor.T, ancestor),
        "boss_parents_of_y_apart_from_x": apart @ parent,
        # A parent of x that is not joined to y, and yet goes with it, points to a path through x.
        "boss_instrument": _largest_product(parent.T, apart * marginal),
        "boss_rival": _largest_product(marginal, joined),
    }


def _twins(seen: Observed) -> dict[str, np.ndarray]:
    """Two readings of one hidden thing have proportional associations with all other columns."""
    marginal, count = seen.associations.marginal, len(seen.ruled_out)
    # The products of the two columns' associations with the others form a 2 x 2 matrix.
    own = (marginal**2).sum(axis=1)[:, None] - marginal**2
    cross = marginal @ marginal
    smaller_eigenvalue = (own + own.T) / 2 - np.hypot((own - own.T) / 2, cross)
    misfit = seen.associations.rows * smaller_eigenvalue.clip(0) / max(count - 3, 1)
    twinness = marginal / (1 + misfit / 2)
    closest = twinness.max(axis=1)
    cosine = cross / (np.sqrt((own * own.T).clip(0)) + 0.01)
    with_strongest_partner = cosine[np.arange(count), marginal.argmax(axis=1)]
    return {
        "profile_misfit": misfit,
        "profile_cosine": cosine,
        "table_typical_profile_cosine": np.median(with_strongest_partner),
        "x_twin": closest[:, None],
        "y_twin": closest[None, :],
        "table_typical_twin": np.quantile(closest, 0.25),
        "boss_twin_of_x_joined_to_y": _largest_product(twinness, seen.boss_joined),
    }


def _other_edges(seen: Observed, left_by_factors: np.ndarray) -> dict[str, np.ndarray]:
    """What the learners' graphs are like, in all pairs but this one."""
    shares, joined, marginal = seen.shares, seen.boss_joined, seen.associations.marginal
    edges = _sum_of_other_pairs(joined)

    def mean_over_edges(values: np.ndarray) -> np.ndarray:
        return _sum_of_other_pairs(joined * values) / (1 + edges)

    strength, beyond_factors = mean_over_edges(marginal), mean_over_edges(left_by_factors)
    fci_edges = _sum_of_other_pairs(shares.fci_joined)
    return {
        "table_boss_mean_degree": edges / len(joined),
        "table_boss_edges_firm": mean_over_edges(joined),
        "table_boss_edges_oriented": mean_over_edges(shares.boss_cause),
        "table_boss_edges_association": strength,
        "table_boss_edges_beyond_factors": beyond_factors / (strength + 0.01),
        "table_boss_edges_shared_by_fci": mean_over_edges(shares.fci_joined),
        "table_fci_edges_confounded": _sum_of_other_pairs(shares.fci_confounded) / (1 + fci_edges),
    }


def _whole_table(seen: Observed, left_by_factors: np.ndarray) -> dict[str, np.ndarray]:
    marginal, count = seen.associations.marginal, len(seen.ruled_out)
    clear = (marginal * np.sqrt(seen.associations.rows) > _CLEAR).astype(float)
    strongest = marginal.max(axis=1)
    return {
        "table_columns": np.array(count),
        "table_share_of_rating_scales": np.isin(seen.distinct_values, _POINTS_OF_A_SCALE).mean(),
        "has_clusters": np.array(seen.has_clusters),
        "has_lags": np.array(seen.has_lags),
        "table_first_factor": np.linalg.eigvalsh(marginal)[-1] / count,
        "table_share_beyond_factors": (left_by_factors**2).sum() / ((marginal**2).sum() + 0.01),
        "table_share_clear": clear.sum() / (count * (count - 1)),
        "table_mean_strongest_association": strongest.mean(),
        "table_spread_of_strongest_association": strongest.std(),
    }


def _sum_of_other_pairs(values: np.ndarray) -> np.ndarray:
    return values.sum() - values - values.T


def _clustering_without_the_pair(joined: np.ndarray) -> np.ndarray:
    """Of the pairs of x's neighbours other than y, the share that are joined."""
    two_steps = joined @ joined
    triangles = np.diag(two_steps @ joined)[:, None] - 2 * joined * two_steps
    neighbours = joined.sum(axis=1)[:, None] - joined
    with_themselves = (joined**2).sum(axis=1)[:, None] - joined**2
    return triangles / (1 + neighbours**2 - with_themselves)


def _largest_product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of ``first[x, z] * second[z, y]``, over z. With diagonals of 0, z is neither x nor y."""
    return np.array([(row[:, None] * second).max(axis=0) for row in first])


def _widest_path(steps: np.ndarray) -> np.ndarray:
    """Of all paths from x to y, the highest value of a path's lowest step."""
    widest = steps.copy()
    for middle in range(len(steps)):
        widest = np.maximum(widest, np.minimum(widest[:, middle, None], widest[middle]))
    return widest


def _left_by_factors(association: np.ndarray) -> np.ndarray:
    """What a few common factors leave of each association, by principal axis factoring."""
    factors = min(_MOST_FACTORS, max(1, len(association) // 3))
    communality = association.max(axis=1)
    for _ in range(_FACTOR_STEPS):
        values, vectors = np.linalg.eigh(association + np.diag(communality))
        loadings = vectors[:, -factors:] * np.sqrt(values[-factors:].clip(0))
        explained = loadings @ loadings.T
        communality = np.diag(explained).clip(0, 1)
    left = association - explained
    np.fill_diagonal(left, 0)
    return left
