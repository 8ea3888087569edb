"""A layout that needs no Graphviz. In a crowded graph, some edges pass behind boxes."""

import math
from collections import Counter

import numpy as np

from .pag import Mark
from .routes import MARK_LENGTH, Layout, Marks, Pairs, Route, boxes_hit

_BENDS = (0, 0.15, -0.15, 0.3, -0.3, 0.5, -0.5)  # As shares of the distance between two boxes.
_BEND_BETWEEN = 0.45  # Several edges of one pair.


def spring_layout(pairs: Pairs, marks: Marks, halves: np.ndarray, extra: float) -> Layout:
    """Boxes lie `extra` farther apart than they must."""
    spacing = 85 + 1.6 * halves[:, 0].mean() + extra
    centres = _push_apart(_positions(len(halves), pairs, spacing), halves)
    edges_of, routed = Counter(map(frozenset, pairs)), Counter[frozenset[int]]()
    routes = []
    for (i, j), ends in zip(pairs, marks, strict=True):
        pair, bends = frozenset((i, j)), list(_BENDS)
        if edges_of[pair] > 1:
            from_middle = routed[pair] - (edges_of[pair] - 1) / 2
            bends = [_BEND_BETWEEN * from_middle * (1 if i < j else -1)]
        routed[pair] += 1
        control = _control_point(i, j, centres, halves, bends)
        routes.append(_route((i, j), ends, control, centres, halves))
    return Layout(centres, routes, layered=False)


def _positions(count: int, pairs: Pairs, spacing: float) -> np.ndarray:
    """Each connected part by Kamada and Kawai's method, then the parts in rows, largest first."""
    import networkx as nx

    graph = nx.empty_graph(count)
    graph.add_edges_from(sorted(map(sorted, pairs)))
    centres = np.zeros((count, 2))
    corner, row_height = np.zeros(2), 0.0
    row_width = spacing * max(4.0, 1.2 * math.sqrt(len(centres)))
    for part in sorted(map(sorted, nx.connected_components(graph)), key=len, reverse=True):
        places = np.zeros((1, 2))
        if len(part) > 1:
            found = nx.kamada_kawai_layout(graph.subgraph(part), weight=None)
            lengths = [np.linalg.norm(found[a] - found[b]) for a, b in graph.edges(part)]
            crowding = max(1.0, math.sqrt(len(lengths) / len(part)))
            places = (
                np.array([found[node] for node in part]) * spacing * crowding / np.mean(lengths)
            )
            places -= places.mean(axis=0)
            places = places @ np.linalg.svd(places)[2].T  # The long axis lies flat.
        width, height = np.ptp(places, axis=0)
        if corner[0] > 0 and corner[0] + width > row_width:
            corner, row_height = np.array([0, corner[1] + row_height + 55]), 0.0
        centres[part] = places - places.min(axis=0) + corner
        corner[0] += width + spacing
        row_height, row_width = max(row_height, height), max(row_width, width)
    return centres


def _push_apart(centres: np.ndarray, halves: np.ndarray) -> np.ndarray:
    """Move boxes until there is room for two marks between any two."""
    needed = halves[:, None] + halves[None] + 2.5 * MARK_LENGTH
    for _ in range(200):
        offset = centres[:, None] - centres[None]
        depth = np.clip(1 - (np.abs(offset) / needed).max(axis=2), 0, None)
        np.fill_diagonal(depth, 0)
        if depth.max() < 0.02:
            break
        order = np.sign(np.subtract.outer(range(len(centres)), range(len(centres))))
        offset[..., 1] += 0.1 * order  # Boxes in the very same place must part too.
        direction = offset / np.maximum(np.linalg.norm(offset, axis=2, keepdims=True), 1e-9)
        centres = centres + 20 * (depth[..., None] * direction).sum(axis=1)
    return centres


def _route(
    pair: tuple[int, int],
    marks: tuple[Mark, Mark],
    control: np.ndarray,
    centres: np.ndarray,
    halves: np.ndarray,
) -> Route:
    tips, ends = [], []
    for node, mark in zip(pair, marks, strict=True):
        outward = (control - centres[node]) / max(np.linalg.norm(control - centres[node]), 1e-9)
        tip = centres[node] + outward / max(*np.abs(outward) / halves[node], 1e-9)  # On the box.
        tips.append(tip)
        ends.append(tip if mark == Mark.TAIL else tip + outward * MARK_LENGTH)
    return Route(_cubic(ends[0], control, ends[1]), np.array(tips))


def _cubic(start: np.ndarray, control: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The quadratic curve with this `control` point."""
    return np.array([start, (start + 2 * control) / 3, (end + 2 * control) / 3, end])


def _control_point(
    i: int, j: int, centres: np.ndarray, halves: np.ndarray, bends: list[float]
) -> np.ndarray:
    """The least bend that passes the fewest other boxes, so no edge seems to end at one."""
    start, end = centres[i], centres[j]
    across = np.array([start[1] - end[1], end[0] - start[0]])
    points = ((start + end) / 2 + bend * across for bend in bends)
    return min(
        points, key=lambda at: boxes_hit(_cubic(start, at, end), centres, halves + 5, (i, j))
    )
