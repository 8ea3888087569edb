"""The causal graphs behind the simulated tables: a recipe for each kind, with random weights."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_MEAN_DEGREES = {
    "sparse": (0.3, 1),
    "noise": (0, 0),
    "wide": (1, 3),
    "widest": (1, 2.5),
    "long": (1, 3),
    "tangled": (2, 4),
}
DISCRETE = ("discrete", "tangled")  # Each node has a table of probabilities.


class Network(NamedTuple):
    weights: np.ndarray  # A row per cause and a column per effect. Causes come first.
    hidden: np.ndarray  # The nodes that the table lacks.
    items: slice = slice(0)  # The nodes that are questions on hidden traits.


def network(kind: str, columns: int, rng: np.random.Generator) -> Network:
    """It shows about so many `columns`."""
    recipes: dict[str, Callable[[int, np.random.Generator], Network]] = {
        "brief": functools.partial(_survey, brief=True),
        "questionnaire": _questionnaire,
        "survey": _survey,
        "battery": _survey,
        "cohort": _cohort,
        "converging": _converging,
        "complete": _complete,
    }
    if kind in recipes:
        return recipes[kind](columns, rng)
    plain = _random_network(kind, columns, rng)
    if kind == "factor":
        return _under_a_factor(plain, rng)
    if kind == "twice":
        return _measured_twice(plain, rng)
    return plain


def _random_network(kind: str, columns: int, rng: np.random.Generator) -> Network:
    hidden_count = int(rng.integers(columns // 3 + 1))
    if kind in DISCRETE and rng.random() < 0.4:
        hidden_count = 0
    nodes = columns + hidden_count
    degree = rng.uniform(*_MEAN_DEGREES.get(kind, (1, 4)))
    if kind == "hubs" or (kind in DISCRETE and rng.random() < 0.5):
        edges = _preferential(nodes, degree, rng)
    else:
        edges = _random_edges(nodes, min(0.7, degree / (nodes - 1)), rng)
    if kind == "paper":
        weights = rng.uniform(0.1, 1, edges.shape)
    elif kind == "strong":
        weights = rng.uniform(0.3, 1, edges.shape) * _signs(edges.shape, rng.uniform(0, 0.5), rng)
    else:
        weights = rng.uniform(0.15, 0.7, edges.shape) * _signs(edges.shape, 0.5, rng)
    return Network(weights * edges, _confounders_first(edges, rng)[:hidden_count])


def _cohort(columns: int, rng: np.random.Generator) -> Network:
    """Many pairs are joined, most of them weakly."""
    hidden_count = int(rng.integers(3))
    edges = _random_edges(columns + hidden_count, rng.uniform(0.25, 0.7), rng)
    median = rng.uniform(0.08, 0.2)
    sizes = np.minimum(median * rng.lognormal(0, rng.uniform(0.5, 0.9), edges.shape), 1.5)
    weights = sizes * _signs(edges.shape, rng.uniform(0.2, 0.5), rng)
    return Network(weights * edges, _confounders_first(edges, rng)[:hidden_count])


def _converging(columns: int, rng: np.random.Generator) -> Network:
    """Many separate causes lead by steps to a few outcomes, as in a model of risk."""
    hidden_count = int(rng.integers(columns // 5 + 1)) * (rng.random() < 0.4)
    nodes, outcomes = columns + hidden_count, int(rng.choice([1, 1, 2, 3]))
    first_effect = min(int(nodes * rng.uniform(0.25, 0.7)), nodes - outcomes)
    edges, more_effects = np.zeros((nodes, nodes), bool), rng.uniform(0, 0.5)
    for node in range(nodes - outcomes):
        later = np.arange(max(node + 1, first_effect), nodes)
        pull = 0.2 ** np.maximum(edges[:, later].sum(axis=0) - 1, 0)  # Few have over four causes.
        count = min(len(later), 1 + rng.poisson(more_effects))
        edges[node, rng.choice(later, count, replace=False, p=pull / pull.sum())] = True
    weights = rng.uniform(0.2, 1, edges.shape) * _signs(edges.shape, 0.2, rng)
    return Network(weights * edges, _confounders_first(edges, rng)[:hidden_count])


def _complete(columns: int, rng: np.random.Generator) -> Network:
    """Nothing is hidden, as in a device or a well-studied process. Effects vary widely in size."""
    degree = rng.uniform(1.5, 4)
    if rng.random() < 0.5:
        edges = _preferential(columns, degree, rng)
    else:
        edges = _random_edges(columns, min(0.7, degree / (columns - 1)), rng)
    sizes = rng.uniform(0.3, 0.9) * rng.lognormal(0, 0.6, edges.shape)
    weights = sizes * _signs(edges.shape, rng.uniform(0.1, 0.5), rng)
    return Network(weights * edges, np.zeros(0, int))


def _questionnaire(items: int, rng: np.random.Generator) -> Network:
    """Correlated hidden factors, each item loading on one, and few real edges."""
    factors = int(rng.integers(1, 4))
    weights = np.zeros((factors + items, factors + items))
    weights[:factors, :factors] = np.triu(rng.uniform(-0.2, 0.7, (factors, factors)), 1)
    loadings = rng.uniform(0.5, 1.1, items) * _signs(items, 0.15, rng)  # Some are reversed.
    weights[rng.integers(factors, size=items), factors + np.arange(items)] = loadings
    real = _random_edges(items, rng.uniform(0, 0.4) / items, rng)
    weights[factors:, factors:] = real * rng.uniform(0.15, 0.5, real.shape)
    return Network(weights, np.arange(factors))


def _survey(columns: int, rng: np.random.Generator, *, brief: bool = False) -> Network:
    """Traits of three to five items, or of two if it is `brief`, with cross-loadings.

    Up to three columns cause the traits, and up to three follow from them. Without those, a model
    would learn that whatever is no item is a cause.
    """
    traits, (background, outcomes) = max(1, columns // (2 if brief else 4)), rng.integers(4, size=2)
    trait_of = np.repeat(np.arange(traits), 2 if brief else rng.integers(3, 6, traits))
    items, first_item = len(trait_of), background + traits
    nodes = first_item + items + outcomes
    weights = np.zeros((nodes, nodes))
    of_traits, of_items = slice(background, first_item), slice(first_item, first_item + items)

    def some(shape: tuple[int, int], share: float, largest: float) -> np.ndarray:
        return rng.uniform(-largest, largest, shape) * (rng.random(shape) < share)

    weights[:background, of_traits] = some((background, traits), 0.6, 0.4)
    weights[of_traits, of_traits] = np.triu(some((traits, traits), min(0.7, 3 / traits), 0.6), 1)
    loadings = some((traits, items), rng.uniform(0, 1.5) / traits, 0.4)
    typical = rng.uniform(0.7, 1.3)
    own = typical * rng.uniform(0.6, 1.4, items) * _signs(items, 0.25, rng)
    loadings[trait_of, np.arange(items)] = own
    weights[of_traits, of_items] = loadings
    weights[:background, of_items.stop :] = some((background, outcomes), 0.4, 0.4)
    weights[of_traits, of_items.stop :] = some((traits, outcomes), min(0.6, 3 / traits), 0.6)
    return Network(weights, np.arange(background, first_item), of_items)


def _under_a_factor(plain: Network, rng: np.random.Generator) -> Network:
    """One more hidden node, such as wealth or frailty, is a cause of many of the others."""
    nodes = len(plain.weights)
    loadings = rng.uniform(0.2, 0.8, nodes) * _signs(nodes, 0.5, rng)
    weights = np.pad(plain.weights, (1, 0))
    weights[0, 1:] = loadings * (rng.random(nodes) < rng.uniform(0.4, 1))
    return Network(weights, np.append(0, plain.hidden + 1))


def _measured_twice(plain: Network, rng: np.random.Generator) -> Network:
    """A cause is hidden. Two or three readings of it, which cause nothing, stand in its place."""
    shown = np.setdiff1d(np.arange(len(plain.weights)), plain.hidden)
    has_effects = plain.weights[np.ix_(shown, shown)].any(axis=1)
    cause = rng.choice(shown[has_effects] if has_effects.any() else shown)
    readings = 2 if rng.random() < 0.75 else 3
    places = np.full(readings, cause + 1)
    weights = np.insert(np.insert(plain.weights, places, 0, axis=0), places, 0, axis=1)
    loadings = rng.uniform(0.8, 2.5) * rng.uniform(0.8, 1.2, readings)
    weights[cause, cause + 1 : cause + 1 + readings] = loadings
    hidden = plain.hidden + readings * (plain.hidden > cause)
    return Network(weights, np.append(hidden, cause))


def _random_edges(nodes: int, density: float, rng: np.random.Generator) -> np.ndarray:
    return np.triu(rng.random((nodes, nodes)) < density, 1)


def _preferential(nodes: int, degree: float, rng: np.random.Generator) -> np.ndarray:
    """Each node joins those that already have many edges. Hubs are causes, or else effects."""
    edges = np.zeros((nodes, nodes), bool)
    for node in range(1, nodes):
        pull = 1 + (edges | edges.T)[:node].sum(axis=1) ** 1.5
        count = min(node, rng.poisson(degree / 2))
        edges[rng.choice(node, count, replace=False, p=pull / pull.sum()), node] = True
    return edges if rng.random() < 0.5 else edges[::-1, ::-1].T


def _signs(shape: int | tuple[int, ...], negative: float, rng: np.random.Generator) -> np.ndarray:
    return np.where(rng.random(shape) < negative, -1, 1)


def _confounders_first(edges: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The order in which to hide nodes. A hidden one matters if it has two children."""
    return np.lexsort([rng.random(len(edges)), edges.sum(axis=1) < 2])
