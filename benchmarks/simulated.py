"""Simulated tables of many kinds, with their true causes. See docs/internals/probability.md.

The model of probability is fitted on tables of one seed, and checked on those of another. A table
depends only on its kind, its seed and its number.
"""

import zlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from networks import DISCRETE, Network, network
from scipy import stats

from marginal.probability import scope
from pcalg_bridge import Knowledge

FITTING_SEED, REPORTING_SEED = 3, 5
# The least and the most of each kind. Other kinds have 4 to 20 columns and 80 to 3,000 rows.
_COLUMNS = {
    "small": (3, 6),
    "short": (3, 12),
    "wide": (25, 60),
    "widest": (61, scope.MOST_COLUMNS),
    "long": (4, 10),
    "categories": (4, 12),
    "nominal": (4, 12),
    "pooled": (4, 14),
    "selection": (4, 16),
    "cohort": (5, 15),
    "strong": (4, 14),
    "twice": (3, 10),
    "messy": (5, 16),
    "questionnaire": (6, 18),
    "survey": (4, 27),
    "battery": (28, 72),
    "brief": (6, 16),
    "discrete": (4, 16),
    "tangled": (4, 16),
}
_ROWS = {
    "small": (50, 200),
    "short": (scope.LEAST_ROWS, 50),
    "wide": (200, 3000),
    "widest": (100, 2000),
    "long": (5000, scope.MOST_ROWS),
    "categories": (300, 5000),
    "nominal": (300, 5000),
    "gaps": (150, 3000),
    "cohort": (300, 10_000),
    "strong": (100, 5000),
    "twice": (200, 3000),
    "messy": (200, 5000),
    "survey": (200, 3000),
    "battery": (150, 2000),
    "brief": (200, 3000),
    "discrete": (300, 5000),
    "tangled": (300, 5000),
    "converging": (300, 5000),
    "complete": (200, 5000),
}
_SURVEYS = ("survey", "battery", "brief")


class Simulated(NamedTuple):
    """The matrices have a row per cause and a column per effect."""

    kind: str
    table: pd.DataFrame
    truth: np.ndarray  # Whether one is an ancestor of the other.
    total_effects: np.ndarray  # Per unit. They hold only for the linear kinds.
    knowledge: Knowledge | None
    options: dict[str, Any]  # What differs from the defaults of FCI.


def generator(kind: str, seed: int, number: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(kind.encode()), number])


def simulated(kind: str, seed: int, number: int) -> Simulated:
    rng = generator(kind, seed, number)
    fewest, most = _COLUMNS.get(kind, (4, 20))
    graph = network(kind, int(rng.integers(fewest, most + 1)), rng)
    rows = log_uniform(rng, *_ROWS.get(kind, (80, 3000)))
    weights = graph.weights
    shown = np.setdiff1d(np.arange(len(weights)), graph.hidden)
    levels = _levels(kind, graph, shown, rows, rng)
    drawn = 3 * rows if kind == "selection" else rows
    values, scaled_weights = _values(kind, weights, levels, drawn, rng)
    values = _as_recorded(kind, values[:, shown], rows, rng)

    names = [f"v{k}" for k in rng.permutation(len(shown))]  # A name says nothing of the order.
    table = _with_categories(kind, pd.DataFrame(values, columns=names), levels[shown], rng)
    if kind == "gaps" or rng.random() < (0.4 if kind == "messy" else 0.1):
        table = _with_gaps(table, 0.45 if kind == "messy" else 0.25, rng)
    identity, cells = np.eye(len(weights)), np.ix_(shown, shown)
    truth = (np.linalg.inv(identity - (weights != 0)) - identity > 0.5)[cells]
    total_effects = (np.linalg.inv(identity - scaled_weights) - identity)[cells]
    uncaused = [name for name, k in zip(names, shown, strict=True) if not weights[:, k].any()]
    if kind in ("selection", "pooled"):  # These link columns that nothing causes.
        uncaused = []
    if kind == "cohort":
        knowledge = _cohort_tiers(names, rng)
    elif kind in _SURVEYS:
        ends_of_items = np.searchsorted(shown, [graph.items.start, graph.items.stop])
        knowledge = _survey_tiers(names, ends_of_items, rng)
    else:
        knowledge = _knowledge(names, truth, weights[cells] != 0, uncaused, rng)
    return Simulated(kind, table, truth, total_effects, knowledge, _options(kind, table, rng))


def log_uniform(rng: np.random.Generator, low: float, high: float) -> int:
    return round(np.exp(rng.uniform(np.log(low), np.log(high))))


def _levels(
    kind: str, graph: Network, shown: np.ndarray, rows: int, rng: np.random.Generator
) -> np.ndarray:
    """Into how many levels each node is cut before its children are made; 0 for a number."""
    levels, count = np.zeros(len(graph.weights), int), len(shown)
    if kind in ("categories", "nominal"):
        levels[shown] = rng.integers(2, 5, count)
    elif kind in DISCRETE or (kind == "converging" and rng.random() < 0.8):
        levels[:] = rng.integers(2, rng.choice([3, 4, 5, 6], p=[0.4, 0.3, 0.2, 0.1]), len(levels))
    elif kind == "mixed" or (kind in ("gaps", "noise") and rng.random() < 0.4):
        levels[shown] = rng.integers(2, 7, count) * (rng.random(count) < 0.5)
    elif kind == "cohort":
        levels[shown] = rng.choice([0, 2, 3, 5], count, p=[0.55, 0.33, 0.06, 0.06])
    elif kind == "messy":
        levels[shown] = rng.choice([0, 2, 3, 6], count, p=[0.6, 0.25, 0.1, 0.05])
        if rng.random() < 0.4:
            levels[rng.choice(shown)] = rng.integers(7, min(50, rows // 20) + 1)
    elif kind in _SURVEYS:
        levels[shown] = 2 * (rng.random(count) < 0.4)
        levels[graph.items] = rng.choice([4, 5, 6, 7, 0], p=[0.2, 0.25, 0.3, 0.15, 0.1])
    return levels


def _values(
    kind: str, weights: np.ndarray, levels: np.ndarray, rows: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The rows, and the weights between the columns as they are scaled."""
    values, scaled_weights = np.zeros((rows, len(weights))), weights.copy()
    if kind in DISCRETE:
        return _from_tables(kind, weights != 0, levels, rows, rng), weights
    noise = _noise_levels(kind, weights, rng)
    for node in range(len(weights)):
        column = rng.exponential(size=rows) - 1 if kind == "skew" else rng.normal(size=rows)
        column *= noise[node]
        for parent in np.flatnonzero(weights[:, node]):
            cause = values[:, parent]
            if kind == "curves":
                cause = _bent(cause, rng)
            elif kind == "nominal" and levels[parent]:
                cause = _in_another_order(cause, rng)
            column += weights[parent, node] * cause
        if levels[node]:
            uneven = kind in ("cohort", "messy", "nominal", "converging")
            column = _cut(column, levels[node], rng, uneven=uneven)
        if kind != "paper":
            scaled_weights[:, node] /= column.std()
            column = stats.zscore(column)
        values[:, node] = column
    return values, scaled_weights


def _from_tables(
    kind: str, edges: np.ndarray, levels: np.ndarray, rows: int, rng: np.random.Generator
) -> np.ndarray:
    """Each level of a cause, and each combination of all, moves the log odds of each level."""
    values = np.zeros((rows, len(edges)), int)
    strength, interplay = rng.uniform(0.6, 2), rng.uniform(0, 0.8)
    unevenness = 0.5
    if kind == "tangled":  # Causes act mostly together, and some levels are rare.
        strength, interplay, unevenness = rng.uniform(0.4, 1.5), rng.uniform(0.7, 2), 1.2
    for node, count in enumerate(levels):
        log_odds = rng.gumbel(size=(rows, count)) + rng.normal(0, unevenness, count)
        parents = np.flatnonzero(edges[:, node])
        for parent in parents:
            moves = rng.normal(0, strength, (levels[parent], count))
            log_odds += (moves - moves.mean(axis=0))[values[:, parent]]
        if len(parents) > 1:
            combination = np.unique(values[:, parents], axis=0, return_inverse=True)[1].ravel()
            log_odds += rng.normal(0, interplay * strength, (rows, count))[combination]
        values[:, node] = log_odds.argmax(axis=1)
    return values.astype(float)


def _noise_levels(kind: str, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The standard deviation of what each node adds to its causes."""
    nodes = len(weights)
    if kind in ("paper", "questionnaire", "cohort", *_SURVEYS):
        return np.ones(nodes)
    if kind == "strong":
        least = 0.15 if rng.random() < 0.8 else 0.03
        return np.exp(rng.uniform(np.log(least), np.log(rng.uniform(0.4, 1)), nodes))
    if kind in ("nominal", "converging"):
        return rng.uniform(0.2, 1, nodes)
    return rng.uniform(0.5, 1, nodes)


def _bent(cause: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    curves = [np.tanh(cause), np.maximum(cause, 0), cause + 0.3 * cause**2]
    return stats.zscore(curves[rng.integers(len(curves))])


def _in_another_order(cause: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The levels of a category act on each child in an order of their own."""
    levels, level_of = np.unique(cause, return_inverse=True)
    return stats.zscore(rng.normal(size=len(levels))[level_of])


def _cut(
    column: np.ndarray, levels: int, rng: np.random.Generator, *, uneven: bool = False
) -> np.ndarray:
    shared_evenly = 0.1 if uneven else 0.5
    shares = shared_evenly / levels + (1 - shared_evenly) * rng.dirichlet(np.ones(levels))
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
    if kind == "messy":
        return np.column_stack([_as_an_amount(column, rng) for column in values.T])
    return values


def _as_an_amount(column: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Half of the measurements get a long tail, as costs have, and some of those are mostly 0."""
    if len(np.unique(column)) < len(column) or rng.random() < 0.5:
        return column
    amount = np.exp(column * rng.uniform(0.3, 1.4))
    if rng.random() < 0.3:
        return np.maximum(amount - np.quantile(amount, rng.uniform(0.3, 0.9)), 0)
    return amount


def _with_categories(
    kind: str, table: pd.DataFrame, levels: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """Levels are saved as words or, in some kinds, at times as numbers."""
    share_in_words = {"mixed": 0.7, "messy": 0.7}.get(kind, 1.0)
    if kind in ("cohort", "survey", "brief"):
        share_in_words = float(rng.random() < 0.4)
    elif kind == "battery":
        share_in_words = 0.0
    for name, count in zip(table.columns, levels, strict=True):
        if count and rng.random() < share_in_words:
            table[name] = table[name].rank(method="dense").astype(int).astype("category")
    return table


def _with_gaps(table: pd.DataFrame, most: float, rng: np.random.Generator) -> pd.DataFrame:
    """Gaps by chance, or the likelier the higher another column is, which stays whole."""
    whole = table.columns[rng.integers(table.shape[1])]
    pressure = table[whole].astype(float).rank(pct=True).to_numpy()
    table = table.copy()
    for name in table.columns.drop(whole):
        if rng.random() < 0.5:
            share = rng.uniform(0.02, most) * (2 * pressure if rng.random() < 0.5 else 1)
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
    return _random_tiers(names, rng)


def _random_tiers(names: list[str], rng: np.random.Generator) -> Knowledge:
    tiers = min(len(names), int(rng.integers(2, 5)))
    cuts = np.sort(rng.choice(np.arange(1, len(names)), tiers - 1, replace=False))
    return Knowledge([tier.tolist() for tier in np.split(np.array(names), cuts)])


def _cohort_tiers(names: list[str], rng: np.random.Generator) -> Knowledge | None:
    """Often a baseline, then an exposure, then an outcome."""
    chance = rng.random()
    if chance < 0.2:
        return None
    if chance < 0.45:
        return Knowledge([names[:-2], names[-2:-1], names[-1:]])
    return _random_tiers(names, rng)


def _survey_tiers(
    names: list[str], ends_of_items: np.ndarray, rng: np.random.Generator
) -> Knowledge | None:
    """At times background, items and outcomes are tiers, or the later items are a second wave."""
    chance = rng.random()
    tiers = [tier.tolist() for tier in np.split(np.array(names), ends_of_items) if len(tier)]
    if chance < 0.15:
        return _random_tiers(names, rng)
    if chance < 0.5 and len(tiers) > 1:
        return Knowledge(tiers)
    return None


def _options(kind: str, table: pd.DataFrame, rng: np.random.Generator) -> dict[str, Any]:
    """Mostly the defaults, and at times another setting on which the model is to hold."""
    options: dict[str, Any] = {}
    if rng.random() < 0.15:
        options["alpha"] = scope.LEAST_ALPHA
    if rng.random() < (0.5 if kind in ("wide", "widest", "battery") else 0.1):
        options["max_set_size"] = scope.LEAST_CAP + int(rng.integers(2))
    all_numbers = table.select_dtypes("category").empty
    if all_numbers and rng.random() < (0.4 if kind in ("skew", "curves", "messy") else 0.05):
        options["test"] = "spearman"
    return options
