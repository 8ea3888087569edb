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
from .hidden_cause import Reading, partial_correlations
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
    "boss_unshielded_path": 1,
    "boss_clearest_path": 1,
    "fci_cause": 1,
    "fci_not_cause": -1,
    "fci_reverse": -1,
    "fci_not_reverse": 1,
    "fci_lead": 1,
    "fci_joined": 1,
    "association_z": 1,
    "adjusted_z": 1,
    "direction_known": 1,
    "hidden_gain_without_claim": -1,
    "hidden_lead_without_claim": -1,
}
_UNCLEAR, _CLEAR, _STRONG, _PLAIN = 2, 3, 5, 30  # Of an association, in standard errors.
_FEW_VALUES = 10
_POINTS_OF_A_SCALE = (4, 5, 6, 7)
_LEAST_GAIN = -30  # In BIC. A reading that is worse still is as good as none.
_DECIMALS = 5  # So that rounding error, which follows the order of the columns, decides nothing.


@dataclass(frozen=True, eq=False)
class Observed:
    """All that the model knows of one table."""

    shares: Shares
    associations: Associations
    ruled_out: np.ndarray  # [a, b] says that a is known to be no cause of b.
    distinct_values: np.ndarray  # Of each column.
    is_item: np.ndarray  # Whether each column measures a hidden factor.
    readings: list[Reading]  # The first has nothing hidden.
    has_lags: bool = False

    @property
    def boss_joined(self) -> np.ndarray:
        """The share of boss's DAGs with an edge between the two."""
        return self.shares.boss_parent + self.shares.boss_parent.T


def features(seen: Observed) -> dict[str, np.ndarray]:
    """Those whose names start with "table" are about the same for all pairs."""
    found = (
        _evidence(seen)
        | _strength(seen)
        | _columns(seen)
        | _neighbours(seen)
        | _twins(seen)
        | _third_columns(seen)
        | _odd_edges(seen)
        | _hidden_cause(seen)
        | _whole_table(seen)
    )
    shape = seen.ruled_out.shape
    return {
        name: np.full(shape, np.round(np.asarray(value, float), _DECIMALS))
        for name, value in found.items()
    }


def _evidence(seen: Observed) -> dict[str, np.ndarray]:
    shares = seen.shares
    forward, backward = shares.boss_ancestor, shares.boss_ancestor.T
    adjusted = np.maximum(seen.associations.adjusted, seen.associations.adjusted.T)
    clarity = np.minimum(adjusted * np.sqrt(seen.associations.rows), _PLAIN)
    joined = seen.readings[0].dag | seen.readings[0].dag.T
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
        "boss_unshielded_path": _widest_path(shares.boss_parent * ~(joined @ joined)),
        "boss_clearest_path": _widest_path(shares.boss_parent * clarity),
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
    return {
        "rows": seen.associations.rows,
        "association": marginal,
        "association_z": marginal * root_rows,
        "adjusted": adjusted,
        "adjusted_z": adjusted * root_rows,
        "share_left_by_adjusting": adjusted / (marginal + 0.02),
        "association_among_those_of_x": marginal / (strongest[:, None] + 0.01),
        "association_among_those_of_y": marginal / (strongest[None, :] + 0.01),
    }


def _columns(seen: Observed) -> dict[str, np.ndarray]:
    """What each of the two is, and where knowledge puts it."""
    strongest = seen.associations.marginal.max(axis=1)
    values = np.minimum(seen.distinct_values, _FEW_VALUES)
    share_earlier = seen.ruled_out.mean(axis=1)
    explained = 1 - 1 / np.diag(np.linalg.inv(seen.readings[0].correlation))
    return {
        "direction_known": seen.ruled_out.T,
        "x_share_earlier": share_earlier[:, None],
        "x_strongest_association": strongest[:, None],
        "x_explained": explained[:, None],
        "x_is_item": seen.is_item[:, None],
        "x_values": values[:, None],
        "y_values": values[None, :],
    }


def _neighbours(seen: Observed) -> dict[str, np.ndarray]:
    """The two columns' places in boss's DAGs, apart from any edge between them."""
    parent, apart = seen.shares.boss_parent, 1 - seen.boss_joined - np.eye(len(seen.ruled_out))
    other_parents = parent.sum(axis=0)[None, :] - parent  # Of the matrix's column.
    other_children = parent.sum(axis=1)[:, None] - parent  # Of its row.
    return {
        "boss_parents_of_x": other_parents.T,
        "boss_parents_of_y": other_parents,
        "boss_children_of_x": other_children,
        "boss_parents_of_y_apart_from_x": apart @ parent,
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
        "boss_twin_of_x_joined_to_y": _largest_product(twinness, seen.boss_joined),
    }


def _third_columns(seen: Observed) -> dict[str, np.ndarray]:
    """What goes with a cause goes with its effect too, but not the other way round."""
    marginal, root_rows = seen.associations.marginal, np.sqrt(seen.associations.rows)
    others = ~np.eye(len(marginal), dtype=bool)
    shortfall = np.array([((np.outer(row, row) - marginal) * others).max(1) for row in marginal])
    clear = (marginal * root_rows > _CLEAR).astype(float)
    return {
        "shortfall_of_x_z": shortfall.T * root_rows,
        "columns_only_with_y": (others & (marginal * root_rows < _UNCLEAR)) @ clear,
        "y_share_clear": clear.mean(axis=1)[None, :],
    }


def _odd_edges(seen: Observed) -> dict[str, np.ndarray]:
    """boss mimics a hidden cause with further edges: weak ones, and ones that cancel a path."""
    joined, correlation = seen.boss_joined, seen.readings[0].correlation
    partial, root_rows = partial_correlations(correlation), np.sqrt(seen.associations.rows)
    kinds = {
        "cancelling": np.sign(partial) * correlation < np.abs(partial) / 2,
        "weak": np.abs(partial) * root_rows < _STRONG,
        "shaky": 1 - joined,
        "strong": seen.associations.marginal,
    }
    found: dict[str, np.ndarray] = {}
    for kind, degree in kinds.items():
        edges = joined * degree
        found[f"{kind}_at_x"] = edges.sum(axis=1)[:, None] - edges  # Never the pair's own edge.
        found[f"table_edges_{kind}"] = _of_other_pairs(edges) / (1 + _of_other_pairs(joined))
    return found


def _hidden_cause(seen: Observed) -> dict[str, np.ndarray]:
    """How much better the table fits with a hidden cause, and what then becomes of the claim."""
    plain, *hidden = seen.readings
    gains = np.round([plain.bic - reading.bic for reading in hidden], _DECIMALS)  # They can tie.
    best, count = hidden[gains.argmax()], len(plain.dag)
    ancestors = [_widest_path(reading.dag) for reading in hidden]

    def gain_where(cells: list[np.ndarray]) -> np.ndarray:
        return np.where(cells, gains[:, None, None], -np.inf).max(axis=0).clip(_LEAST_GAIN)

    with_claim = gain_where([each[:count, :count] for each in ancestors])
    without_claim = gain_where([~each[:count, :count] for each in ancestors])
    if_plain = np.where(_widest_path(plain.dag), 0, _LEAST_GAIN)
    loadings, best_ancestors = best.correlation[-1, :count], ancestors[gains.argmax()]
    left = plain.correlation - np.outer(loadings, loadings)
    return {
        "hidden_gain": gains.max(),
        "hidden_gain_by_main_component": gains[0],
        "hidden_children": best.dag[-1].sum(),
        "hidden_share_of_edges_left": best.dag[:count, :count].sum() / (1 + plain.dag.sum()),
        "hidden_gain_without_claim": without_claim,
        "hidden_lead_without_claim": without_claim - np.maximum(with_claim, if_plain),
        "hidden_gain_with_claim": with_claim,
        "hidden_loading_of_x": (np.abs(loadings) * best_ancestors[-1, :count])[:, None],
        "hidden_effect_of_x": (np.abs(loadings) * best_ancestors[:count, -1])[:, None],
        "hidden_share_of_association_left": np.abs(left) / (np.abs(plain.correlation) + 0.02),
    }


def _whole_table(seen: Observed) -> dict[str, np.ndarray]:
    strongest, dag = seen.associations.marginal.max(axis=1), seen.readings[0].dag
    return {
        "table_columns": np.array(len(dag)),
        "table_share_of_categories": (seen.distinct_values < _FEW_VALUES).mean(),
        "table_share_of_rating_scales": np.isin(seen.distinct_values, _POINTS_OF_A_SCALE).mean(),
        "has_lags": np.array(seen.has_lags),
        "table_share_of_roots": (~dag.any(axis=0)).mean(),
        "table_share_of_forks": (dag.sum(axis=1) > 1).mean(),
        "table_spread_of_strongest_association": strongest.std(),
    }


def _of_other_pairs(values: np.ndarray) -> np.ndarray:
    return values.sum() - values - values.T


def _largest_product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Of ``first[x, z] * second[z, y]``, over z. With diagonals of 0, z is neither x nor y."""
    return np.array([(row[:, None] * second).max(axis=0) for row in first])


def _widest_path(steps: np.ndarray) -> np.ndarray:
    """Of all paths from x to y, the highest value of a path's lowest step."""
    widest = steps.copy()
    for middle in range(len(steps)):
        widest = np.maximum(widest, np.minimum(widest[:, middle, None], widest[middle]))
    return widest
