"""The layout without Graphviz: boxes on a circle. Some edges may pass behind them."""

from collections import Counter

import numpy as np

from .pag import Mark
from .routes import MARK_LENGTH, Layout, Marks, Pairs, Route

_BEND = 0.45  # Between several edges of one pair, as a share of their length.


def ring_layout(pairs: Pairs, marks: Marks, halves: np.ndarray, extra: float) -> Layout:
    """`extra` is the room for a label, of which several may stand between two boxes."""
    import networkx as nx

    apart = 2 * np.linalg.norm(halves, axis=1).max() + 4 * MARK_LENGTH + 3 * extra
    radius = apart / 2 / np.sin(np.pi / max(len(halves), 2))
    centres = np.array([*nx.circular_layout(range(len(halves)), scale=radius).values()], float)
    edges_of, routed = Counter(map(frozenset, pairs)), Counter[frozenset[int]]()
    routes = []
    for pair, ends in zip(pairs, marks, strict=True):
        first, second = centres[sorted(pair)]
        bend = _BEND * (routed[frozenset(pair)] - (edges_of[frozenset(pair)] - 1) / 2)
        routed[frozenset(pair)] += 1
        control = (first + second) / 2 + bend * (second - first)[::-1] * [-1, 1]
        routes.append(_route(centres[list(pair)], halves[list(pair)], ends, control))
    return Layout(centres, routes, layered=False)


def _route(
    centres: np.ndarray, halves: np.ndarray, marks: tuple[Mark, Mark], control: np.ndarray
) -> Route:
    """The quadratic curve between two boxes that has this `control` point."""
    outward = control - centres
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    tips = centres + outward / (np.abs(outward) / halves).max(axis=1, keepdims=True)
    start, end = tips + outward * [[MARK_LENGTH * (mark != Mark.TAIL)] for mark in marks]
    return Route(np.array([start, (start + 2 * control) / 3, (end + 2 * control) / 3, end]), tips)
