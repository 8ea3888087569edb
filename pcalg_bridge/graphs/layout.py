"""Places a graph's boxes and edges, in points, with y growing downward. It sees no names.

Graphviz's dot leads edges around boxes, and puts each cause in a row above its effects. That can
make a graph far taller or wider than a page. So it runs twice: once to choose rows, and again after
those are fitted to the page.
"""

import json
import math
import subprocess
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .pag import Mark

Pairs = list[tuple[int, int]]  # The two nodes of each edge,
Marks = list[tuple[Mark, Mark]]  # and the marks at them.
MARK_LENGTH = 10
_DOT = ("dot", "-Tjson0")
_SECONDS = 30
_POINTS_PER_INCH = 72
_PAGE = np.array([760, 500])
_SPACING = np.array([12, 32])  # The least between boxes, across and down.
_CLEARANCE = 1.5  # Around a box, so that an edge never touches one that it only passes.
_SIDEWAYS = 48  # The least length of an edge within a row, which leaves room for its marks.
_BEND = 0.45  # On a ring, between several edges of one pair, as a share of their length.


class Route(NamedTuple):
    """An edge. A circle or an arrowhead fills the gap between an end of `curve` and its tip."""

    curve: np.ndarray  # The start, then three points for each cubic piece.
    tips: np.ndarray  # Where it meets its two boxes.


class Layout(NamedTuple):
    centres: np.ndarray
    routes: list[Route]
    layered: bool  # Whether each tier lies wholly above the next.


def layout_of(
    pairs: Pairs, marks: Marks, halves: np.ndarray, levels: np.ndarray, extra: float
) -> Layout:
    """Each of the `levels` above the next, unless dot is missing, fails or takes too long.

    Boxes and edges lie `extra` farther apart than they must.
    """
    first = _run(pairs, marks, halves, levels, _SPACING, _tier_constraints(levels))
    if first is None:
        return _ring_layout(pairs, marks, halves, extra)
    room = 2 * halves + _SPACING
    page = _PAGE * max(1, 1.3 * math.sqrt(room.prod(axis=1).sum() / _PAGE.prod()))
    adjacent = np.zeros((len(halves), len(halves)), bool)
    for i, j in pairs:
        adjacent[i, j] = adjacent[j, i] = True
    rows = _rows(first.centres, adjacent.any(axis=0), levels)
    rows = _merged(_staggered(rows, room, page), room, page, adjacent, levels)
    heights = np.zeros(len(halves), int)
    for k, row in enumerate(rows):
        heights[row] = k
    across = min((0.8 * page[0] - room[row, 0].sum()) / len(row) for row in rows) / 2
    down = (0.8 * page[1] - _height(rows, room)) / len(rows)
    gaps = _SPACING + np.clip([across, down], 0, 22) + extra
    sideways = _SIDEWAYS + 2 * extra
    return _run(pairs, marks, halves, heights, gaps, _row_constraints(rows), sideways) or first


def _height(rows: list[np.ndarray], room: np.ndarray) -> float:
    return sum(room[row, 1].max() for row in rows)


def _rows(centres: np.ndarray, joined: np.ndarray, levels: np.ndarray) -> list[np.ndarray]:
    """From the top, each from the left. Lone nodes get a row at the foot of their tier."""
    rows: dict[tuple[int, float], list[int]] = {}
    for k in np.argsort(centres[:, 0], kind="stable"):
        height = centres[k, 1].round() if joined[k] else np.inf
        rows.setdefault((levels[k], height), []).append(k)
    return [np.array(rows[key]) for key in sorted(rows)]


def _staggered(rows: list[np.ndarray], room: np.ndarray, page: np.ndarray) -> list[np.ndarray]:
    """Deals a row that is wider than the page into as many rows as it needs."""
    parts = [math.ceil(room[row, 0].sum() / page[0]) for row in rows]
    return [row[k::count] for row, count in zip(rows, parts, strict=True) for k in range(count)]


def _merged(
    rows: list[np.ndarray],
    room: np.ndarray,
    page: np.ndarray,
    adjacent: np.ndarray,
    levels: np.ndarray,
) -> list[np.ndarray]:
    """While the rows are too many, joins the two neighbours that make the shortest row."""

    def width(row: np.ndarray) -> float:
        if len(set(levels[row])) > 1:
            return np.inf  # Two tiers never share a row.
        return room[row, 0].sum() + _SIDEWAYS * adjacent[np.ix_(row, row)].sum()

    while _height(rows, room) > page[1]:
        joins = [np.concatenate(both) for both in pairwise(rows)]
        widths = [width(row) for row in joins]
        if min(widths, default=np.inf) > 0.8 * page[0]:
            break
        k = int(np.argmin(widths))
        rows = [*rows[:k], joins[k], *rows[k + 2 :]]
    return rows


def _tier_constraints(levels: np.ndarray) -> list[str]:
    """Unseen edges, through a point between each two tiers."""
    groups, lines = [np.flatnonzero(levels == level) for level in np.unique(levels)], []
    for k, (upper, lower) in enumerate(pairwise(groups)):
        lines += [f"n{i} -> gate{k}" for i in upper]
        lines += [f"gate{k} -> n{j} [minlen=0]" for j in lower]
    return lines


def _row_constraints(rows: list[np.ndarray]) -> list[str]:
    lines = [f"{{rank=same row{k} {' '.join(f'n{i}' for i in row)}}}" for k, row in enumerate(rows)]
    return [*lines, " -> ".join(f"row{k}" for k in range(len(rows)))]


def _run(
    pairs: Pairs,
    marks: Marks,
    halves: np.ndarray,
    heights: np.ndarray,
    gaps: np.ndarray,
    constraints: list[str],
    sideways: float = 0,
) -> Layout | None:
    """An edge that would lead up to lesser `heights` is turned round for dot, and back after.

    If the heights are rows, `sideways` is the least length of an edge within one.
    """
    turned = [heights[i] > heights[j] for i, j in pairs]
    across, down = gaps / _POINTS_PER_INCH
    effort = "mclimit=4" if len(pairs) < 100 else "mclimit=0.5, nslimit=4"
    lines = [
        f"graph [nodesep={across:.3f}, ranksep={down:.3f}, {effort}]",
        'node [shape=box, fixedsize=true, label=""]',
        "edge [dir=both, penwidth=0]",  # Newer versions of dot add the pen to a mark's length.
    ]
    for k, (width, height) in enumerate(2 * (halves + _CLEARANCE) / _POINTS_PER_INCH):
        lines.append(f"n{k} [width={width:.3f}, height={height:.3f}]")
    for k, pair in enumerate(pairs):
        i, j = pair[::-1] if turned[k] else pair
        ends = marks[k][::-1] if turned[k] else marks[k]
        tail, head = ("none" if mark == Mark.TAIL else "normal" for mark in ends)
        length = math.ceil(sideways / gaps[0]) if sideways and heights[i] == heights[j] else 1
        lines.append(f"n{i} -> n{j} [id=e{k}, arrowtail={tail}, arrowhead={head}, minlen={length}]")
    lines.append("node [style=invis, width=0.01, height=0.01] edge [style=invis, weight=0]")
    program = "\n".join(["digraph {", *lines, *constraints, "}"]).encode()
    try:
        run = subprocess.run(_DOT, input=program, capture_output=True, timeout=_SECONDS)
        placed = json.loads(run.stdout)
        nodes = {item["name"]: item for item in placed["objects"]}
        edges = {item.get("id"): item for item in placed.get("edges", ())}
        centres = np.array([_point(nodes[f"n{k}"]["pos"]) for k in range(len(halves))])
        routes = [_route(edges[f"e{k}"]["pos"], turn) for k, turn in enumerate(turned)]
    except (OSError, subprocess.TimeoutExpired, ValueError, KeyError):
        return None
    return Layout(centres, routes, layered=True)


def _point(text: str) -> np.ndarray:
    x, y = text.split(",")[-2:]
    return np.array([float(x), -float(y)])


def _route(spline: str, turned: bool) -> Route:
    """dot writes ``s,x,y`` and ``e,x,y`` for the tips of marks, and then the curve's points."""
    words = spline.split()
    curve = np.array([_point(word) for word in words if word[0] not in "se"])
    marked = {word[0]: _point(word) for word in words if word[0] in "se"}
    tips = np.array([marked.get("s", curve[0]), marked.get("e", curve[-1])])
    return Route(curve[::-1], tips[::-1]) if turned else Route(curve, tips)


def _ring_layout(pairs: Pairs, marks: Marks, halves: np.ndarray, extra: float) -> Layout:
    """Boxes on a circle, with room for several labels between two. Edges may pass behind them."""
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
        routes.append(_curve(centres[list(pair)], halves[list(pair)], ends, control))
    return Layout(centres, routes, layered=False)


def _curve(
    centres: np.ndarray, halves: np.ndarray, marks: tuple[Mark, Mark], control: np.ndarray
) -> Route:
    """The quadratic curve between two boxes that has this `control` point."""
    outward = control - centres
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    tips = centres + outward / (np.abs(outward) / halves).max(axis=1, keepdims=True)
    start, end = tips + outward * [[MARK_LENGTH * (mark != Mark.TAIL)] for mark in marks]
    return Route(np.array([start, (start + 2 * control) / 3, (end + 2 * control) / 3, end]), tips)
