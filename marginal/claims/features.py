"""The inputs of the model: some of the whole table, and some of each ordered pair (x, y).

Where hidden factors drive many columns, as in a questionnaire, boss finds edges that are stable and
false. No pair's own votes show that, but the table does: a few factors explain its associations,
and its graph is crowded with triangles. So the table is judged first.
"""

import numpy as np

from .votes import Votes

_MOST_FACTORS = 3
_FACTOR_STEPS = 25
_CLEAR = 3  # Standard errors from which an association is clear.
# Some votes count for more, or for less, by what is around them. Each product is an input too.
_INTERACTIONS = {
    "boss_ancestor": (
        *("fci_not_cause", "fci_joined", "significance", "shared_neighbours", "x_triangles"),
        *("questionnaire", "mean_degree", "edges_oriented", "factor_misfit", "factors_leave"),
    ),
    "boss_ancestor_log_odds": ("log_rows", "log_columns", "x_parents"),
    "boss_not_reverse": ("log_rows",),
    "fci_not_cause": ("log_columns", "mean_degree"),
    "significance": ("x_parents",),
    "y_degree": ("edges_firm",),
    "y_strongest_association": ("association_spread",),
}


def table_features(votes: Votes) -> dict[str, float]:
    """The small constants here keep each ratio and logarithm finite in an empty graph."""
    joined, association = _joined(votes), votes.association
    count, edges = len(association), 1 + joined.sum()
    factors = min(_MOST_FACTORS, max(1, count // 3))
    left = _left_by_factors(association, factors)
    freedom = max(1, ((count - factors) ** 2 - (count + factors)) / 2)
    clear = association * np.sqrt(votes.rows) > _CLEAR
    return {
        "log_rows": np.log(votes.rows / 500),
        "log_columns": np.log(count / 10),
        # The associations, and how well a few hidden factors would explain them.
        "first_factor": np.linalg.eigvalsh(association)[-1] / count,
        "factor_misfit": np.log(0.3 + votes.rows * (left**2).sum() / 2 / freedom),
        "factors_leave": np.log(0.01 + (left**2).sum() / (1e-9 + (association**2).sum())),
        "factors_leave_of_edges": (joined * left).sum() / (0.05 + (joined * association).sum()),
        "association_spread": association.max(axis=1).std(),
        "association_triangles": _triangles(clear.astype(float)).mean(),
        # The graphs.
        "mean_degree": np.log1p(joined.sum() / count),
        "edges_firm": (joined**2).sum() / edges,
        "edges_oriented": 2 * (joined * votes.boss_cause).sum() / edges,
        "edges_shared_by_fci": (joined * votes.fci_joined).sum() / edges,
        "edges_confounded": votes.fci_confounded.sum() / (1 + votes.fci_joined.sum()),
    }


def pair_features(votes: Votes, questionnaire: float) -> dict[str, np.ndarray]:
    """A matrix for each input, with x as the row and y as the column.

    `questionnaire` is the probability that the table is one.
    """
    table = table_features(votes) | {"questionnaire": questionnaire}
    found = _of_the_claim(votes) | _of_the_link(votes) | _of_the_ends(votes)
    shape = votes.association.shape
    found |= {name: np.full(shape, value) for name, value in table.items()}
    found["log_not_questionnaire"] = np.full(shape, np.log(1.01 - questionnaire))
    for name, others in _INTERACTIONS.items():
        for other in others:
            found[f"{name} * {other}"] = found[name] * found[other]
    return {name: np.broadcast_to(matrix, shape) for name, matrix in found.items()}


def _of_the_claim(votes: Votes) -> dict[str, np.ndarray]:
    """What the learners say of x as a cause of y, and of the reverse."""
    return {
        "fci_cause": np.sqrt(votes.fci_cause),
        "fci_not_cause": votes.fci_not_cause,
        "fci_not_cause_log_odds": _log_odds(votes.fci_not_cause),
        "fci_not_reverse": votes.fci_not_cause.T,
        "boss_ancestor": votes.boss_ancestor,
        "boss_ancestor_log_odds": _log_odds(votes.boss_ancestor),
        "boss_reverse_log_odds": _log_odds(votes.boss_ancestor.T),
        "boss_not_cause": votes.boss_not_cause,
        "boss_not_reverse": votes.boss_not_cause.T,
        "firmest_path": _widest_path(votes.boss_parent),
        "strongest_path": _widest_path(votes.boss_parent * votes.association),
    }


def _of_the_link(votes: Votes) -> dict[str, np.ndarray]:
    """What is the same in both directions."""
    joined, association = _joined(votes), votes.association
    z, strongest = association * np.sqrt(votes.rows), association.max(axis=1)
    usual = np.maximum(np.sqrt(np.outer(strongest, strongest)), 0.01)
    return {
        "fci_joined": votes.fci_joined,
        "association": association,
        "relative_association": association / usual,
        "strength": np.log1p(z),
        "significance": np.minimum(z, 5),
        "shared_neighbours": np.log1p(joined @ joined),
    }


def _of_the_ends(votes: Votes) -> dict[str, np.ndarray]:
    joined = _joined(votes)
    parents = np.log1p(votes.boss_parent.sum(axis=0))
    return {
        "x_parents": parents[:, None],
        "x_triangles": _triangles(joined)[:, None],
        "y_parents": parents[None, :],
        "y_degree": np.log1p(joined.sum(axis=0))[None, :],
        "y_strongest_association": votes.association.max(axis=0)[None, :],
    }


def _joined(votes: Votes) -> np.ndarray:
    """The share of boss's DAGs with an edge between the two."""
    return votes.boss_parent + votes.boss_parent.T


def _triangles(joined: np.ndarray) -> np.ndarray:
    """For each variable, the share of the pairs of its neighbours that are joined."""
    pairs = joined.sum(axis=1) ** 2 - (joined**2).sum(axis=1)
    return np.diag(joined @ joined @ joined) / (1 + pairs)


def _widest_path(steps: np.ndarray) -> np.ndarray:
    """Of all paths from x to y, the highest value of a path's lowest step."""
    widest = steps.copy()
    for middle in range(len(steps)):
        widest = np.maximum(widest, np.minimum(widest[:, middle, None], widest[middle]))
    return widest


def _left_by_factors(association: np.ndarray, factors: int) -> np.ndarray:
    """What so many common factors leave of each association, by principal axis factoring."""
    shared = association.max(axis=1)  # Of each column's variance.
    for _ in range(_FACTOR_STEPS):
        values, vectors = np.linalg.eigh(association + np.diag(shared))
        loadings = vectors[:, -factors:] * np.sqrt(values[-factors:].clip(0))
        explained = loadings @ loadings.T
        shared = np.diag(explained).clip(0, 1)
    left = association - explained
    np.fill_diagonal(left, 0)
    return left


def _log_odds(share: np.ndarray) -> np.ndarray:
    return np.log((share + 0.02) / (1.02 - share))
