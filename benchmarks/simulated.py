"""Simulated tables of many kinds, each with its true causes. docs/probability.md lists the kinds.

The model of probability is fitted on tables of one seed, and checked on those of another.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from marginal.claims import scope
from pcalg_bridge import Knowledge

FITTING_SEED, REPORTING_SEED = 1, 2
# Each kind, and how many of every 100 tables are of it.
KINDS = {
    "paper": 8,
    "signed": 6,
    "factor": 6,
    "hubs": 4,
    "skew": 6,
    "curves": 6,
    "noisy": 6,
    "mixed": 8,
    "categories": 5,
    "gaps": 7,
    "questionnaire": 12,
    "sparse": 4,
    "small": 5,
    "selection": 4,
    "pooled": 5,
    "wide": 2,
    "long": 2,
    "noise": 4,
}


class Simulated(NamedTuple):
    """The matrices have a row per cause and a column per effect."""

    kind: str
    table: pd.DataFrame
    truth: np.ndarray  # Whether one is an ancestor of the other.
    total_effects: np.ndarray  # Per unit. They hold only for the linear kinds.
    knowledge: Knowledge | None
    options: dict[str, Any]  # What differs from the defaults of FCI.


def kinds_in_turn(count: int) -> list[str]:
    """The kinds of `count` tables, in the shares of `KINDS`."""
    hundred = [kind for kind, share in KINDS.items() for _ in range(share)]
    return [hundred[37 * number % 100] for number in range(count)]


def simulated(kind: str, seed: int, number: int) -> Simulated:
    rng = np.random.default_rng([seed, number])
    columns, rows = _size(kind, rng)
    if kind == "questionnaire":
        weights, hidden = _questionnaire(columns, rng)
    else:
        weights, hidden = _network(kind, columns, rng)
    if kind == "factor":
        weights, hidden = _under_a_factor(weights, hidden, rng)
    shown = np.setdiff1d(np.arange(len(weights)), hidden)
    levels = _levels(kind, len(weights), shown, rng)
    drawn = 3 * rows if kind == "selection" else rows
    values, scaled_weights = _values(kind, weights, levels, drawn, rng)
    values = _as_recorded(kind, values[:, shown], rows, rng)

    names = [f"v{k}" for k in rng.permutation(columns)]  # A name says nothing of the causal order.
    table = pd.DataFrame(values, columns=names)
    for name, count in zip(names, levels[shown], strict=True):
        if count and (kind != "mixed" or rng.random() < 0.7):  # Some codes stay numbers.
            table[name] = table[name].rank(method="dense").astype(int).astype("category")
    if kind == "gaps" or rng.random() < 0.1:
        table = _with_gaps(table, rng)
    identity, cells = np.eye(len(weights)), np.ix_(shown, shown)
    truth = (np.linalg.inv(identity - (weights != 0)) - identity > 0.5)[cells]
    total_effects = (np.linalg.inv(identity - scaled_weights) - identity)[cells]
    uncaused = [name for name, k in zip(names, shown, strict=True) if not weights[:, k].any()]
    if kind in ("selection", "pooled"):  # These link columns that nothing causes.
        uncaused = []
    knowledge = _knowledge(names, truth, weights[cells] != 0, uncaused, rng)
    options = _options(kind, table, rng)
    return Simulated(kind, table, truth, total_effects, knowledge, options)


def _size(kind: str, rng: np.random.Generator) -> tuple[int, int]:
    columns = {"small": (3, 6), "wide": (25, scope.MOST_COLUMNS), "questionnaire": (6, 18)}
    columns |= {"long": (4, 10), "categories": (4, 12), "pooled": (4, 14), "selection": (4, 16)}
    rows = {"small": (scope.LEAST_ROWS, 200), "long": (5000, scope.MOST_ROWS)}
    rows |= {"categories": (300, 5000), "wide": (200, 3000), "gaps": (150, 3000)}
    low, high = columns.get(kind, (4, 20))
    log_rows = rng.uniform(*np.log(rows.get(kind, (80, 3000))))
    return int(rng.integers(low, high + 1)), round(np.exp(log_rows))


def _network(kind: str, columns: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Weights, with each cause before its effects, and the nodes that are hidden."""
    hidden_count = int(rng.integers(columns // 3 + 1))
    nodes = columns + hidden_count
    degrees = {"sparse": (0.3, 1), "noise": (0, 0), "wide": (1, 3), "long": (1, 3)}
    degree = rng.uniform(*degrees.get(kind, (1, 4)))
    if kind == "hubs":
        edges = _preferential(nodes, degree, rng)
    else:
        edges = np.triu(rng.random((nodes, nodes)) < min(0.7, degree / (nodes - 1)), 1)
    if kind == "paper":
        weights = rng.uniform(0.1, 1, edges.shape)
    else:
        weights = rng.uniform(0.15, 0.7, edges.shape) * rng.choice([-1, 1], edges.shape)
    # A hidden node matters if it has two children, so those are hidden first.
    confounders_first = np.lexsort([rng.random(nodes), edges.sum(axis=1) < 2])
    return weights * edges, confounders_first[:hidden_count]


def _preferential(nodes: int, degree: float, rng: np.random.Generator) -> np.ndarray:
    """Each node joins those that already have many edges. Hubs are causes, or else effects."""
    edges = np.zeros((nodes, nodes), bool)
    for node in range(1, nodes):
        pull = 1 + (edges | edges.T)[:node].sum(axis=1) ** 1.5
        count = min(node, rng.poisson(degree / 2))
        edges[rng.choice(node, count, replace=False, p=pull / pull.sum()), node] = True
    return edges if rng.random() < 0.5 else edges[::-1, ::-1].T


def _under_a_factor(
    weights: np.ndarray, hidden: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """One more hidden node, such as wealth or frailty, is a cause of many of the others."""
    nodes = len(weights)
    loadings = rng.uniform(0.2, 0.8, nodes) * rng.choice([-1, 1], nodes)
    weights = np.pad(weights, (1, 0))
    weights[0, 1:] = loadings * (rng.random(nodes) < rng.uniform(0.4, 1))
    return weights, np.append(0, hidden + 1)


def _questionnaire(items: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Correlated hidden factors, each item loading on one, and few real edges."""
    factors = int(rng.integers(1, 4))
    weights = np.zeros((factors + items, factors + items))
    weights[:factors, :factors] = np.triu(rng.uniform(-0.2, 0.7, (factors, factors)), 1)
    signs = np.where(rng.random(items) < 0.15, -1, 1)  # Some items are worded in reverse.
    loadings = signs * rng.uniform(0.5, 1.1, items)
    weights[rng.integers(factors, size=items), factors + np.arange(items)] = loadings
    real = np.triu(rng.random((items, items)) < rng.uniform(0, 0.4) / items, 1)
    weights[factors:, factors:] = real * rng.uniform(0.15, 0.5, real.shape)
    return weights, np.arange(factors)


def _levels(kind: str, nodes: int, shown: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Into how many levels each node is cut before its children are made; 0 for a number."""
    levels = np.zeros(nodes, int)
    if kind == "categories":
        levels[shown] = rng.integers(2, 5, len(shown))
    elif kind == "mixed" or (kind in ("gaps", "noise") and rng.random() < 0.4):
        levels[shown] = rng.integers(2, 7, len(shown)) * (rng.random(len(shown)) < 0.5)
    return levels


def _values(
    kind: str, weights: np.ndarray, levels: np.ndarray, rows: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows, and the weights between the columns as they are scaled."""
    values, scaled_weights = np.zeros((rows, len(weights))), weights.copy()
    for node in range(len(weights)):
        column = rng.exponential(size=rows) - 1 if kind == "skew" else rng.normal(size=rows)
        if kind not in ("paper", "questionnaire"):
            column *= rng.uniform(0.5, 1)
        for parent in np.flatnonzero(weights[:, node]):
            cause = values[:, parent]
            if kind == "curves":
                cause = _bent(cause, rng)
            column += weights[parent, node] * cause
        if levels[node]:
            column = _cut(column, levels[node], rng)
        if kind != "paper":
            scaled_weights[:, node] /= column.std()
            column = stats.zscore(column)
        values[:, node] = column
    return values, scaled_weights


def _bent(cause: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    curves = [np.tanh(cause), np.maximum(cause, 0), cause + 0.3 * cause**2]
    return stats.zscore(curves[rng.integers(len(curves))])


def _cut(column: np.ndarray, levels: int, rng: np.random.Generator) -> np.ndarray:
    shares = 0.5 / levels + 0.5 * rng.dirichlet(np.ones(levels))
    return np.searchsorted(np.quantile(column, shares.cumsum()[:-1]), column).astype(float)


def _as_recorded(kind: str, values: np.ndarray, rows: int, rng: np.random.Generator) -> np.ndarray:
    """What happens between the world and the table."""
    count = values.shape[1]
    if kind == "noisy":
        return values + rng.normal(size=values.shape) * rng.uniform(0.1, 0.6, count)
    if kind == "selection":  # The higher two or three columns are, the likelier a row is kept.
        keys = rng.choice(count, rng.integers(2, 4), replace=False)
        appeal = stats.zscore(values[:, keys].sum(axis=1)) + rng.normal(size=len(values))
        return values[np.sort(np.argsort(-appeal)[:rows])]
    if kind == "pooled":  # Groups that the table does not name differ in some columns' means.
        groups = rng.integers(2, 5)
        shifts = rng.normal(size=(groups, count)) * rng.uniform(0.3, 0.8)
        return values + (shifts * (rng.random(count) < 0.5))[rng.integers(groups, size=rows)]
    if kind == "questionnaire" and rng.random() < 0.5:
        points = int(rng.integers(4, 8))
        return np.column_stack([_cut(column, points, rng) for column in values.T])
    if kind == "skew" and rng.random() < 0.4:  # As concentrations are, before taking logarithms.
        return np.where(rng.random(count) < 0.5, np.exp(values.clip(-4, 4) / 2), values)
    return values


def _with_gaps(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Gaps by chance, or the likelier the higher another column is, which stays whole."""
    whole = table.columns[rng.integers(table.shape[1])]
    pressure = table[whole].astype(float).rank(pct=True).to_numpy()
    table = table.copy()
    for name in table.columns.drop(whole):
        if rng.random() < 0.5:
            share = rng.uniform(0.02, 0.25) * (2 * pressure if rng.random() < 0.5 else 1)
            table[name] = table[name].mask(rng.random(len(table)) < share)
    return table


def _knowledge(
    names: list[str],
    truth: np.ndarray,
    direct: np.ndarray,
    uncaused: list[str],
    rng: np.random.Generator,
) -> Knowledge | None:
    """True knowledge for nearly half of the tables: mostly tiers, at times a few pairs."""
    chance = rng.random()
    if chance < 0.55:
        return None
    if chance < 0.6:
        others = np.argwhere(~truth & ~np.eye(len(names), dtype=bool))
        forbidden = [(names[a], names[b]) for a, b in rng.permutation(others)[:2]]
        required = [(names[a], names[b]) for a, b in rng.permutation(np.argwhere(direct))[:1]]
        randomized = uncaused[: rng.integers(2)]
        if rng.random() < 0.3:
            return Knowledge([], [], required, randomized=randomized, forbidden_edges=forbidden)
        return Knowledge([], forbidden, required, randomized=randomized)
    tiers = min(len(names), int(rng.integers(2, 5)))
    cuts = np.sort(rng.choice(np.arange(1, len(names)), tiers - 1, replace=False))
    return Knowledge([tier.tolist() for tier in np.split(np.array(names), cuts)])


def _options(kind: str, table: pd.DataFrame, rng: np.random.Generator) -> dict[str, Any]:
    """Mostly the defaults, and at times another setting on which the model is to hold."""
    options: dict[str, Any] = {}
    if rng.random() < 0.15:
        options["alpha"] = scope.LEAST_ALPHA
    if rng.random() < (0.7 if kind == "wide" else 0.1):
        options["max_set_size"] = scope.LEAST_CAP + int(rng.integers(2))
    all_numbers = table.select_dtypes("category").empty
    if all_numbers and rng.random() < (0.4 if kind in ("skew", "curves") else 0.05):
        options["test"] = "spearman"
    return options
