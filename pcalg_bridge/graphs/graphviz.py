"""A layout by Graphviz's dot, which leads edges around boxes. It sees numbers, never names.

dot puts each cause in a row above its effects, which can make a graph far taller or wider than a
page. So it runs twice: once to choose rows, and again after those are fitted to the page.
"""

import json
import math
import subprocess
from itertools import pairwise

import numpy as np

from .pag import Mark
from .routes import Layout, Marks, Pairs, Route

_SECONDS = 30
_POINTS_PER_INCH = 72
_PAGE = np.array([760, 500])
_SPACING = np.array([12, 32])  # The least between boxes, across and down.
_CLEARANCE = 1.5  # Around a box, so that an edge never touches one that it only passes.
_SIDEWAYS = 48  # The least length of an edge within a row, which leaves room for its marks.


def dot_layout(
    pairs: Pairs, marks: Marks, halves: np.ndarray, levels: np.ndarray, extra: float
) -> Layout | None:
    """Each of the `levels` above the next. None if dot is missing, fails or takes too long.

    Boxes and edges lie `extra` farther apart than they must.
    """
    first = _run(pairs, marks, halves, levels, _SPACING, _tier_constraints(levels))
    if first is None:
        return None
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
    constraints = _row_constraints(rows)
    second = _run(pairs, marks, halves, heights, gaps, constraints, _SIDEWAYS + 2 * extra)
    return first if second is None else second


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
    try:
        nodes, edges = _dot([*lines, *constraints])
        centres = np.array([_point(nodes[f"n{k}"]) for k in range(len(halves))])
        routes = [_route(edges[f"e{k}"], turn) for k, turn in enumerate(turned)]
    except (OSError, subprocess.TimeoutExpired, ValueError, KeyError):
        return None
    return Layout(centres, routes, layered=True)


def _dot(statements: list[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The place of each node by its name, and of each edge by its id."""
    program = "\n".join(["digraph {", *statements, "}"]).encode()
    done = subprocess.run(["dot", "-Tjson0"], input=program, capture_output=True, timeout=_SECONDS)
    placed = json.loads(done.stdout)
    nodes = {item["name"]: item["pos"] for item in placed["objects"] if "pos" in item}
    return nodes, {item["id"]: item["pos"] for item in placed.get("edges", ()) if item.get("id")}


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
