"""The inputs of the model, for each ordered pair (x, y).

Some say what the learners found of the pair, in either direction. The others describe the graph
around it: where hidden factors drive many columns, boss finds edges that are stable and false, and
they show as crowded triangles that FCI cannot orient.
"""

from typing import Any

import numpy as np

from .votes import Votes


def features(votes: Votes) -> dict[str, np.ndarray]:
    """A matrix for each input, with x as the row and y as the column."""
    found: dict[str, Any] = _of_the_pair(votes)
    found |= {f"reverse_{name}": matrix.T for name, matrix in found.items()}
    found |= _of_the_link(votes) | _of_the_ends(votes) | _of_the_table(votes)
    ancestor = votes.boss_ancestor
    for name in _WITH_ANCESTOR:
        found[f"{name}_times_boss_ancestor"] = found[name] * ancestor
    return {name: np.broadcast_to(value, ancestor.shape) for name, value in found.items()}


_WITH_ANCESTOR = (
    "strength",
    "table_triangles",
    "table_degree",
    "table_first_factor",
    "table_fci_agrees",
    "table_confounded",
    "log_rows",
    "x_triangles",
    "y_triangles",
    "shared_neighbours",
    "table_oriented",
    "factor_fit",
    "fci_joined",
)


def _of_the_pair(votes: Votes) -> dict[str, np.ndarray]:
    """What differs between x as a cause of y, and the reverse."""
    return {
        "fci_cause": np.sqrt(votes.fci_cause),
        "fci_not_cause": votes.fci_not_cause,
        "fci_not_cause_log_odds": _log_odds(votes.fci_not_cause),
        "boss_cause": np.sqrt(votes.boss_cause),
        "boss_not_cause": votes.boss_not_cause,
        "boss_parent": votes.boss_parent,
        "boss_ancestor": votes.boss_ancestor,
        "boss_ancestor_log_odds": _log_odds(votes.boss_ancestor),
        "boss_path": _firmest_path(votes.boss_parent),
        "agreed_path": _firmest_path(votes.boss_parent * votes.fci_joined),
        "strong_path": _firmest_path(votes.boss_parent * votes.association),
    }


def _of_the_link(votes: Votes) -> dict[str, np.ndarray]:
    joined = _joined(votes)
    r = votes.association
    return {
        "fci_joined": votes.fci_joined,
        "fci_confounded": votes.fci_confounded,
        "association": r,
        "strength": np.log1p(r * np.sqrt(votes.rows)),
        "significant": np.minimum(r * np.sqrt(votes.rows), 5),
        "shared_neighbours": np.log1p(joined @ joined),
        "factor_fit": _factor_fit(r),
        "relative": r / np.maximum(np.sqrt(np.outer(r.max(1), r.max(1))), 0.01),
    }


def _factor_fit(r: np.ndarray) -> np.ndarray:
    """How much of the association the other columns would predict if they all shared a factor."""
    squares = r @ r
    own = (r**2).sum(1)
    return squares / np.maximum(np.sqrt(np.outer(own, own)), 1e-6)


def _of_the_ends(votes: Votes) -> dict[str, np.ndarray]:
    joined = _joined(votes)
    each = {
        "degree": np.log1p(joined.sum(axis=1)),
        "parents": np.log1p(votes.boss_parent.sum(axis=0)),
        "triangles": _triangles(joined),
        "fci_triangles": _triangles(votes.fci_joined),
        "confounded": votes.fci_confounded.sum(axis=1) / (0.5 + votes.fci_joined.sum(axis=1)),
        "strongest": votes.association.max(axis=1),
        "ruled_out": np.log1p((votes.settled < 0).sum(axis=1)) / np.log(len(joined)),
    }
    found = {f"x_{name}": values[:, None] for name, values in each.items()}
    return found | {f"y_{name}": values[None, :] for name, values in each.items()}


def _of_the_table(votes: Votes) -> dict[str, float]:
    joined, count = _joined(votes), len(votes.association)
    edges = 1 + joined.sum()
    linked = (votes.association * np.sqrt(votes.rows) > 3).astype(float)
    return {
        "log_rows": np.log(votes.rows / 500),
        "log_columns": np.log(count / 10),
        "table_degree": np.log1p(joined.sum() / count),
        "table_triangles": _triangles(joined).mean(),
        "table_linked_triangles": _triangles(linked).mean(),
        "table_first_factor": np.linalg.eigvalsh(votes.association)[-1] / count,
        "table_fci_agrees": (joined * votes.fci_joined).sum() / edges,
        "table_confounded": votes.fci_confounded.sum() / (1 + votes.fci_joined.sum()),
        "table_oriented": 2 * (joined * votes.boss_cause).sum() / edges,
        "table_firm": (joined**2).sum() / edges,
        "table_direction_firm": 2 * (votes.boss_parent**2).sum() / edges,
    }


def _joined(votes: Votes) -> np.ndarray:
    return votes.boss_parent + votes.boss_parent.T


def _triangles(joined: np.ndarray) -> np.ndarray:
    """For each variable, the share of the pairs of its neighbours that are joined."""
    pairs = joined.sum(axis=1) ** 2 - (joined**2).sum(axis=1)
    return np.diag(joined @ joined @ joined) / (1 + pairs)


def _firmest_path(steps: np.ndarray) -> np.ndarray:
    """Of all paths from x to y, the highest value of a path's lowest step."""
    firmest = steps.copy()
    for middle in range(len(steps)):
        firmest = np.maximum(firmest, np.minimum(firmest[:, middle, None], firmest[middle]))
    return firmest


def _log_odds(share: np.ndarray) -> np.ndarray:
    return np.log((share + 0.02) / (1.02 - share))
