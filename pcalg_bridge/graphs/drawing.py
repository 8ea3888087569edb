"""Draws a PAG: its shapes in points, and their SVG."""

import html
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .constraints import NO_TIER
from .labels import BOLD_WIDTH, one_line, short_labels, text_width, wrap
from .layout import MARK_LENGTH, Route, layout_of
from .pag import Edge, Mark

FONT_SIZE = 13
CIRCLE_RADIUS = 3.8
_LINE_HEIGHT = 15
_LINE_WIDTH, _LABEL_WIDTH = 11, 27  # In ems.
_MARGIN, _GUTTER = 14, 52
_BADGE_FONT, _BADGE_HEIGHT, _BADGE_ROOM = 12, 16, 36  # Of a label on an edge.
_SIGN_SIZE, _CHEVRON = 12, 10
_FONT = "Helvetica, Arial, sans-serif"
_GIVEN = "#8a3ab9"  # The colour of a mark that knowledge gave.
SAMPLE_SIZE = (44, 16)  # Of an edge in a key.
_KEY_WIDTH, _KEY_SIZE, _KEY_LINE = 420, 12, 20
_TIER_FILLS = ("#ffffff", "#e2edf9", "#e3f1e4", "#ece4f4", "#fbe3e0")
_T = np.linspace(0, 1, 30)
# Times a cubic piece's four control points, this gives points along it.
_ALONG = np.column_stack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


class Line(NamedTuple):
    """How an edge is drawn, and what is said of it under the pointer."""

    colour: str = "#333f4f"
    width: float = 1.4
    dashed: bool = False
    remark: str = ""
    given: tuple[bool, bool] = (False, False)  # Whether knowledge gave the mark at each end.
    sign: int = 0  # 1 draws a plus on it, and -1 a minus.
    label: str = ""  # A word or two on it, for which the layout must be `spacious`.
    runs: int = 0  # 1 draws a chevron that points to its second end, and -1 to its first.
    marks: tuple[Mark, Mark] = (Mark.TAIL, Mark.TAIL)  # In a key, where it stands for no edge.


Key = Mapping[str, Sequence[Line]]  # By heading. Each line's remark is its meaning.


@dataclass(frozen=True)
class Box:
    name: str
    lines: list[str]
    centre: np.ndarray
    half: np.ndarray  # Half the width and half the height.
    tier: int
    number: int  # By which a script knows it, as it knows an edge by its ends.


@dataclass(frozen=True)
class Stroke:
    """An edge as cubic curves, with the marks at its ends."""

    edge: Edge
    ends: tuple[int, int]
    curve: np.ndarray
    circles: list[np.ndarray]
    arrowheads: list[np.ndarray]


class Band(NamedTuple):
    tier: int
    top: float
    bottom: float


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    strokes: list[Stroke]
    bands: list[Band]
    low: np.ndarray
    size: np.ndarray


def lay_out(
    nodes: Sequence[str],
    edges: Sequence[Edge],
    tiers: ArrayLike | None = None,
    spacious: bool = False,
) -> Drawing:
    """By Graphviz if it is installed. `tiers` gives each node's, from 0, or `NO_TIER`.

    Two nodes may have several edges. A `spacious` layout has room for a label on each edge.
    """
    if not nodes:
        return Drawing([], [], [], np.zeros(2), np.full(2, 2 * _MARGIN))
    tier = np.full(len(nodes), NO_TIER) if tiers is None else np.asarray(tiers)
    levels = np.where(tier == NO_TIER, tier.max() + 1, tier)
    labels = [wrap(label, _LINE_WIDTH) for label in short_labels(nodes, _LABEL_WIDTH)]
    index = {name: i for i, name in enumerate(nodes)}
    pairs = [(index[edge.source], index[edge.target]) for edge in edges]
    marks = [(edge.source_mark, edge.target_mark) for edge in edges]
    degrees = Counter(node for pair in pairs for node in pair)
    halves = np.array([_half_size(lines, degrees[k]) for k, lines in enumerate(labels)])
    extra = _BADGE_ROOM if spacious else 0
    centres, routes, is_layered = layout_of(pairs, marks, halves, levels, extra)

    boxes = [
        Box(name, labels[k], centres[k], halves[k], int(tier[k]), number=k)
        for k, name in enumerate(nodes)
    ]
    strokes = [_stroke(edge, pairs[k], routes[k]) for k, edge in enumerate(edges)]
    points = np.vstack([centres - halves, centres + halves, *(s.curve for s in strokes)])
    margin = np.array([_MARGIN + extra / 2, _MARGIN])
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    bands = []
    if is_layered and len(set(levels)) > 1:
        bands = _bands(boxes, low[1], high[1])
        low[0] -= _GUTTER  # Room for the tiers' names.
    return Drawing(boxes, strokes, bands, low, high - low)


def drawing_svg(
    drawing: Drawing,
    line: Callable[[int, int], Line] = lambda i, j: Line(),
    key: Key | None = None,
    hidden: Collection[str] = (),
) -> str:
    """`line` styles the edge between two nodes. The `key` stands below the graph.

    The boxes of the `hidden` nodes have dashed borders.
    """
    low, (width, height) = drawing.low, drawing.size
    entries = ""
    if key:
        width = max(width, _KEY_WIDTH)
        entries, key_height = _key_svg(key, low + np.array([12, height]), width - 24)
        height += key_height
    size, lines = np.array([width, height]), [line(*stroke.ends) for stroke in drawing.strokes]
    name = f"A graph of {len(drawing.boxes)} variables and {len(drawing.strokes)} edges"
    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="pag" role="img" aria-label="{name}" '
            f'width="{size[0]:.0f}" height="{size[1]:.0f}" viewBox="{_points([low, size])}" '
            f'font-family="{_FONT}" font-size="{FONT_SIZE}" fill="#1c2430" '
            # A wide graph shrinks to fit for as long as its names stay legible, and then scrolls.
            f'style="background:white;height:auto;max-width:100%;min-width:{0.8 * width:.0f}px">',
            *(_band_svg(band, k, low[0], width) for k, band in enumerate(drawing.bands)),
            *map(_stroke_svg, drawing.strokes, lines),
            *_badges_svg(drawing.strokes, lines),
            *(_box_svg(box, box.name in hidden) for box in drawing.boxes),
            entries,
            "</svg>",
        ]
    )


def sample_svg(entry: Line) -> str:
    """The shapes of a key's edge, within `SAMPLE_SIZE`."""
    width, height = SAMPLE_SIZE
    tips = np.array([[1, height / 2], [width - 1, height / 2]])
    gaps = [0 if mark == Mark.TAIL else MARK_LENGTH for mark in entry.marks]
    start, end = tips[0] + (gaps[0], 0), tips[1] - (gaps[1], 0)
    stroke = _stroke(Edge("A", *entry.marks, "B"), (0, 1), Route(np.linspace(start, end, 4), tips))
    badges = "".join(_badges_svg([stroke], [entry]))
    return f"<g {_ink(entry)}>{_shapes_svg(stroke, entry)}</g>{badges}"


def svg_text(text: str) -> str:
    return html.escape(one_line(text))


def _half_size(lines: list[str], edges: int) -> tuple[float, float]:
    """Room for the name, and for the marks of many edges."""
    across = 9 + FONT_SIZE * max(map(text_width, lines)) / 2
    return max(across, 20, 5.5 * min(edges, 12)), 6 + _LINE_HEIGHT * len(lines) / 2


def _stroke(edge: Edge, ends: tuple[int, int], route: Route) -> Stroke:
    circles, arrowheads = [], []
    marks, bases = (edge.source_mark, edge.target_mark), route.curve[[0, -1]]
    for mark, tip, base in zip(marks, route.tips, bases, strict=True):
        outward, across = _directions(base - tip)
        if mark == Mark.CIRCLE:
            circles.append(base - outward * CIRCLE_RADIUS)
        elif mark == Mark.ARROW:
            wing = 0.38 * MARK_LENGTH * across
            arrowheads.append(np.array([tip + outward, base + wing, base - wing]))
    return Stroke(edge, ends, route.curve, circles, arrowheads)


def _bands(boxes: list[Box], top: float, bottom: float) -> list[Band]:
    """Each tier's stretch of the height, from halfway to the one above to halfway to the next."""
    heights: dict[int, list[float]] = {}
    for box in sorted(boxes, key=lambda box: box.centre[1]):
        heights.setdefault(box.tier, []).extend(box.centre[1] + box.half[1] * np.array([-1, 1]))
    borders = [(max(upper) + min(lower)) / 2 for upper, lower in pairwise(heights.values())]
    return list(map(Band, heights, [top, *borders], [*borders, bottom]))


def _tier_name(tier: int) -> str:
    return "No tier" if tier == NO_TIER else f"Tier {tier + 1}"


def _band_svg(band: Band, number: int, left: float, width: float) -> str:
    # It runs past the sides, to fill a frame that is wider than the drawing.
    return (
        f'<g class="tier"><rect x="{left - 2000:.1f}" y="{band.top:.1f}" '
        f'width="{width + 4000:.1f}" '
        f'height="{band.bottom - band.top:.1f}" fill="{"#ffffff" if number % 2 else "#f1f4f8"}"/>'
        f'<text x="{left + 10:.1f}" y="{band.top + 20:.1f}" font-size="12" fill="#566172">'
        f"{_tier_name(band.tier)}</text></g>"
    )


def _ink(line: Line) -> str:
    return f'stroke="{line.colour}" fill="{line.colour}" stroke-width="1.3"'


def _path(curve: np.ndarray) -> str:
    return f'd="M {_points(curve[:1])} C {_points(curve[1:])}"'


def _stroke_svg(stroke: Stroke, line: Line) -> str:
    title = svg_text(f"{stroke.edge}, {line.remark}" if line.remark else str(stroke.edge))
    return (
        f'<g class="edge" data-pair="{stroke.ends[0]} {stroke.ends[1]}" {_ink(line)}>'
        f'<title>{title}</title><path class="halo" fill="none" stroke-opacity="0" '
        f'stroke-width="11" {_path(stroke.curve)}/>{_shapes_svg(stroke, line)}</g>'
    )


def _shapes_svg(stroke: Stroke, line: Line) -> str:
    """From knowledge, an arrowhead is hollow and a tail has a crossbar, so neither needs colour."""
    dashes = ' stroke-dasharray="4 3"' if line.dashed else ""
    shapes = [f'<path fill="none" stroke-width="{line.width}"{dashes} {_path(stroke.curve)}/>']
    for x, y in stroke.circles:
        shapes.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{CIRCLE_RADIUS}" fill="white"/>')
    heads, from_knowledge = iter(stroke.arrowheads), f'class="given" stroke="{_GIVEN}" fill="white"'
    marks = stroke.edge.source_mark, stroke.edge.target_mark
    from_each_end = stroke.curve, stroke.curve[::-1]
    for mark, given, curve in zip(marks, line.given, from_each_end, strict=True):
        if mark == Mark.ARROW:
            style = from_knowledge if given else ""
            shapes.append(f'<polygon points="{_points(next(heads))}" {style}/>')
        elif mark == Mark.TAIL and given:
            along, across = _directions(_points_along(curve)[3] - curve[0])
            bar = curve[0] + 5 * along + 5.5 * np.array([-across, across])
            shapes.append(f'<path d="M {_points(bar)}" stroke-width="2.3" {from_knowledge}/>')
    return "".join(shapes)


def _directions(step: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Vectors of length 1, along a step and across it."""
    along = step / max(float(np.linalg.norm(step)), 1e-9)
    return along, np.array([-along[1], along[0]])


def _badges_svg(strokes: list[Stroke], lines: list[Line]) -> list[str]:
    """Signs, labels and chevrons lie above all edges, since a line across a minus makes a plus."""
    marked = [k for k, line in enumerate(lines) if line.sign or line.label or line.runs]
    curves = [_points_along(stroke.curve) for stroke in strokes] if marked else []
    parts = []
    taken: list[np.ndarray] = []  # The sides of the badges so far.
    for k in marked:
        line, points = lines[k], curves[k][:: lines[k].runs or 1]
        reach = max(_badge_size(line)[0] / 2 + 2, _SIGN_SIZE + 2)
        place = ahead = _clear_place(points, [*curves[:k], *curves[k + 1 :], *taken], reach)
        if line.runs and (line.sign or line.label):  # The two share the place.
            lengths = _lengths_along(points)
            wanted = lengths[place] + np.array([[-_CHEVRON / 2], [_badge_size(line)[0] / 2 + 4]])
            place, ahead = np.abs(lengths - wanted).argmin(axis=1)
        if line.runs:
            parts.append(_chevron_svg(points, ahead, line))
        if line.sign or line.label:
            parts.append(_badge_svg(points[place], line))
            taken.append(points[place] + _badge_size(line) / 2 * np.array([[-1, 0], [1, 0]]))
    return parts


def _points_along(curve: np.ndarray) -> np.ndarray:
    return np.vstack([_ALONG @ curve[k : k + 4] for k in range(0, len(curve) - 1, 3)])


def _lengths_along(points: np.ndarray) -> np.ndarray:
    """How far along their curve the `points` are."""
    return np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1).cumsum()


def _clear_place(points: np.ndarray, others: list[np.ndarray], reach: float) -> int:
    """Which of a curve's `points` is to hold a sign that needs this `reach` around it.

    It is near the middle, and if possible clear of the `others`.
    """
    lengths = _lengths_along(points)
    from_middle = np.abs(lengths - lengths[-1] / 2)
    inner = np.flatnonzero(from_middle <= max(lengths[-1] / 2 - reach, from_middle.min()))
    places = inner[np.argsort(from_middle[inner], kind="stable")]
    spots, crowd = points[places], np.concatenate([points[:0], *others])
    (left, top), (right, bottom), (x, y) = spots.min(axis=0), spots.max(axis=0), crowd.T
    near = (left - reach < x) & (x < right + reach) & (top - reach < y) & (y < bottom + reach)
    room = np.hypot(spots[:, :1] - x[near], spots[:, 1:] - y[near]).min(axis=1, initial=np.inf)
    return int(places[np.argmax(np.minimum(room, reach))])


def _badge_size(line: Line) -> np.ndarray:
    if not line.label:
        return np.array([_SIGN_SIZE, _SIGN_SIZE])
    width = 4 + _BADGE_FONT * text_width(line.label) + _SIGN_SIZE * abs(line.sign)
    return np.array([width, _BADGE_HEIGHT])


def _badge_svg(centre: np.ndarray, line: Line) -> str:
    """A small box with a plus or a minus, a label, or both."""
    size = _badge_size(line)
    (left, top), y = centre - size / 2, centre[1]
    parts = [
        f'<rect x="{left:.1f}" y="{top:.1f}" width="{size[0]:.0f}" height="{size[1]}" rx="2" '
        f'fill="white" stroke="{line.colour}" stroke-width="0.8"/>'
    ]
    if line.sign:
        upright = " m -3.5 -3.5 v 7" if line.sign > 0 else ""
        path = f"M {left + 2.5:.1f} {y:.1f} h 7{upright}"
        parts.append(f'<path d="{path}" stroke="#1c2430" stroke-width="1.6"/>')
    if line.label:
        x = centre[0] + _SIGN_SIZE * abs(line.sign) / 2
        style = f'text-anchor="middle" font-size="{_BADGE_FONT}"'
        parts.append(f'<text x="{x:.1f}" y="{y + 4:.1f}" {style}>{svg_text(line.label)}</text>')
    meaning = {1: "raises", -1: "lowers", 0: "label"}[line.sign]
    return f'<g class="{meaning}" pointer-events="none">{"".join(parts)}</g>'


def _chevron_svg(points: np.ndarray, place: int, line: Line) -> str:
    """It points the way of `points`, and is open, so that it is not taken for an arrowhead."""
    along, across = _directions(points[min(place + 2, len(points) - 1)] - points[max(place - 2, 0)])
    corners = np.array([1.1 * across - 0.5 * along, 0.7 * along, -1.1 * across - 0.5 * along])
    return (
        f'<polyline class="runs" points="{_points(points[place] + _CHEVRON / 2 * corners)}" '
        f'fill="none" stroke="{line.colour}" stroke-width="2.2" pointer-events="none"/>'
    )


def _box_svg(box: Box, is_hidden: bool) -> str:
    (left, top), (width, height) = box.centre - box.half, 2 * box.half
    x, known = box.centre[0], box.tier != NO_TIER
    fill = _TIER_FILLS[1 + box.tier % 4 if known else 0]
    title = f"{box.name} ({_tier_name(box.tier).lower()})" if known else box.name
    border = 'stroke="#7d8ba1"'
    if is_hidden:
        title, border = f"{box.name} (hidden)", f'{border} stroke-dasharray="3 3"'
    lines = (
        f'<text x="{x:.1f}" y="{top + 18 + _LINE_HEIGHT * k:.1f}">{svg_text(line)}</text>'
        for k, line in enumerate(box.lines)
    )
    return (
        f'<g class="node" data-variable="{box.number}" text-anchor="middle">'
        f'<title>{svg_text(title)}</title><rect x="{left:.1f}" y="{top:.1f}" rx="5" '
        f'width="{width:.1f}" height="{height:.1f}" fill="{fill}" {border}/>'
        f"{''.join(lines)}</g>"
    )


def _key_svg(key: Key, corner: np.ndarray, width: float) -> tuple[str, float]:
    """Each heading starts a line, and its entries flow after it. Also gives the height."""
    left, top = corner
    parts, down = [], 0.0

    def text(words: str, across: float, more: str = "") -> str:
        x, y = left + across, top + down
        return f'<text x="{x:.1f}" y="{y:.1f}" {more}>{svg_text(words)}</text>'

    for heading, entries in key.items():
        down += _KEY_LINE + 4
        parts.append(text(heading, 0, 'font-weight="bold"'))
        across = 12 + _KEY_SIZE * BOLD_WIDTH * text_width(heading)
        for entry in entries:
            needed = SAMPLE_SIZE[0] + 6 + _KEY_SIZE * text_width(entry.remark)
            if across + needed > width:
                across, down = 0, down + _KEY_LINE
            place = f"{left + across:.1f},{top + down - 12:.1f}"
            parts.append(f'<g transform="translate({place})">{sample_svg(entry)}</g>')
            parts.append(text(entry.remark, across + SAMPLE_SIZE[0] + 6))
            across += needed + 6
    return f'<g class="key" font-size="{_KEY_SIZE}">{"".join(parts)}</g>', down + 12


def _points(points: np.ndarray | list[np.ndarray]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
