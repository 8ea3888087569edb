"""What a layout gives: places in points, with y growing downward."""

from typing import NamedTuple

import numpy as np

from .pag import Mark

Pairs = list[tuple[int, int]]  # The two nodes of each edge,
Marks = list[tuple[Mark, Mark]]  # and the marks at them.
MARK_LENGTH = 10
_MARK_ROOM = 10
_T = np.linspace(0, 1, 30)
# Times a cubic piece's four control points, this gives points along it.
_ALONG = np.column_stack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


class Route(NamedTuple):
    """An edge. A circle or an arrowhead fills the gap between an end of `curve` and its tip."""

    curve: np.ndarray  # The start, then three points for each cubic piece.
    tips: np.ndarray  # Where it meets its two boxes.


class Layout(NamedTuple):
    centres: np.ndarray
    routes: list[Route]
    layered: bool  # Whether each tier lies wholly above the next.


def part_marks(layout: Layout, pairs: Pairs, halves: np.ndarray) -> list[Route]:
    """Slides the ends of edges along their boxes until no mark hides another."""
    routes = [Route(route.curve.copy(), route.tips.copy()) for route in layout.routes]
    ends: list[list[tuple[Route, int]]] = [[] for _ in halves]
    for route, (i, j) in zip(routes, pairs, strict=True):
        ends[i].append((route, 0))
        ends[j].append((route, -1))
    for centre, half, at_box in zip(layout.centres, halves, ends, strict=True):
        if len(at_box) > 1:
            tips = np.array([route.tips[end] for route, end in at_box]) - centre
            bases = np.array([route.curve[end] for route, end in at_box]) - centre
            for (route, end), shift in zip(at_box, _shifts(tips, bases, half), strict=True):
                route.tips[end] += shift
                _move_end(route.curve if end == 0 else route.curve[::-1], shift)
    return [
        min((moved, route), key=lambda way: _boxes_hit(way.curve, layout.centres, halves, pair))
        for moved, route, pair in zip(routes, layout.routes, pairs, strict=True)
    ]


def points_along(curve: np.ndarray) -> np.ndarray:
    return np.vstack([_ALONG @ curve[k : k + 4] for k in range(0, len(curve) - 1, 3)])


def lengths_along(points: np.ndarray) -> np.ndarray:
    """How far along their curve the `points` are."""
    return np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1).cumsum()


def clear_place(points: np.ndarray, others: list[np.ndarray], reach: float) -> int:
    """Which of a curve's `points` is to hold a sign that needs this `reach` around it.

    It is near the middle, and if possible clear of the `others`.
    """
    lengths = lengths_along(points)
    from_middle = np.abs(lengths - lengths[-1] / 2)
    inner = np.flatnonzero(from_middle <= max(lengths[-1] / 2 - reach, from_middle.min()))
    places = inner[np.argsort(from_middle[inner], kind="stable")]
    spots, crowd = points[places], np.concatenate([points[:0], *others])
    (left, top), (right, bottom), (x, y) = spots.min(axis=0), spots.max(axis=0), crowd.T
    near = (left - reach < x) & (x < right + reach) & (top - reach < y) & (y < bottom + reach)
    room = np.hypot(spots[:, :1] - x[near], spots[:, 1:] - y[near]).min(axis=1, initial=np.inf)
    return int(places[np.argmax(np.minimum(room, reach))])


def _boxes_hit(
    curve: np.ndarray, centres: np.ndarray, halves: np.ndarray, ends: tuple[int, int]
) -> int:
    """How many boxes, other than its `ends`, a curve passes behind."""
    points = points_along(curve)
    near = (np.abs(centres - points.mean(axis=0)) < halves + np.ptp(points, axis=0)).all(axis=1)
    near[list(ends)] = False
    inside = (np.abs(points[:, None] - centres[near]) < halves[near]).all(axis=2)  # Point by box.
    return int(inside.any(axis=0).sum())


def _move_end(curve: np.ndarray, shift: np.ndarray) -> None:
    """A far control point stays, since the rest of the curve may pass close by other boxes."""
    if np.linalg.norm(curve[1] - curve[0]) < 2 * MARK_LENGTH:
        curve[1] += shift
    curve[0] += shift


def _shifts(tips: np.ndarray, bases: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Each end keeps to its own side of the box, whose centre is the origin."""
    on_top_or_foot = (half - np.abs(tips)).argmin(axis=1) == 1
    along = np.column_stack([on_top_or_foot, ~on_top_or_foot])
    middles, shifts = (tips + bases) / 2, np.zeros(tips.shape)
    # A nudge, so that two ends in the very same place part too.
    apart = 0.01 * np.sign(np.subtract.outer(range(len(tips)), range(len(tips))))[..., None]
    for _ in range(30):
        offsets = (middles + shifts)[:, None] - (middles + shifts)[None] + apart
        distances = np.linalg.norm(offsets, axis=2, keepdims=True)
        pushes = offsets / np.maximum(distances, 1e-9) * np.maximum(_MARK_ROOM - distances, 0)
        if np.abs(pushes).max() < 0.1:
            break
        shifts = (np.clip(tips + shifts + 0.5 * pushes.sum(axis=1), -half, half) - tips) * along
    return shifts
