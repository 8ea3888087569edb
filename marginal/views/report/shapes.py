"""What the report's figures are drawn with. Writing SVG directly is far quicker than matplotlib.

Each figure stands alone when it is saved, and its text is of a fixed, legible size.
"""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pcalg_bridge.graphs import BOLD_WIDTH, svg_text, wrap

INK, QUIET, GREY, WASH = "#1c2430", "#566172", "#c9cfd8", "#eef1f5"
BLUE, ORANGE, RUST = "#0b62a4", "#d9772b", "#a8500f"  # The last is orange enough for text.
FONT, LINE = 12, 15  # In pixels, as are all places and lengths.
PHONE_WIDTH = 340
BOLD, FAINT = 'font-weight="bold"', f'fill="{QUIET}"'
CENTRED, FLUSH_RIGHT = 'text-anchor="middle"', 'text-anchor="end"'
_TITLE_FONT, _MARGIN = 14, 12
_MOST_TICKS = 6


class Axis(NamedTuple):
    """Its first tick is at `start`, and its last at `end`."""

    start: float
    end: float
    ticks: Sequence[float]

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return self.start + share * (self.end - self.start)


class Sheet:
    """A figure that is drawn from the top down. It is full as far as `top`."""

    def __init__(self, width: float) -> None:
        self.width, self.top, self.parts = width, 0.0, list[str]()

    def text(self, x: float, y: float, content: str, style: str = "") -> None:
        self.parts.append(f'<text x="{x:g}" y="{y:g}" {style}>{svg_text(content)}</text>')

    def lines(self, x: float, y: float, lines: Sequence[str], style: str = "") -> None:
        for k, content in enumerate(lines):
            self.text(x, y + LINE * k, content, style)

    def rect(
        self, x: float, y: float, across: float, down: float, fill: str, more: str = ""
    ) -> None:
        size = f'width="{across:g}" height="{down:g}"'
        self.parts.append(f'<rect x="{x:g}" y="{y:g}" {size} fill="{fill}" {more}/>')

    def line(
        self, x: float, y: float, across: float, down: float, ink: str, pen: float = 1
    ) -> None:
        path = f"M {x:.1f} {y:.1f} l {across:.1f} {down:.1f}"
        self.parts.append(f'<path d="{path}" stroke="{ink}" stroke-width="{pen}"/>')

    def point(self, x: float, y: float, ink: str) -> None:
        self.parts.append(f'<circle cx="{x:.1f}" cy="{y:g}" r="3" fill="{ink}"/>')

    def interval(self, low: float, middle: float, high: float, y: float, ink: str) -> None:
        self.line(low, y, high - low, 0, ink, 1.8)
        self.point(middle, y, ink)

    def band(self, heading: str) -> None:
        lines = prose_lines(heading, self.width - 8)
        self.rect(0, self.top, self.width, 4 + LINE * len(lines), WASH)
        self.lines(4, self.top + 14, lines, FAINT)
        self.top += 4 + LINE * len(lines)

    def scale(self, axis: Axis, title: str = "", unit: int = 1) -> None:
        """A horizontal axis, with its title below."""
        self.line(axis.start, self.top, axis.end - axis.start, 0, INK)
        for tick in axis.ticks:
            self.line(axis.place(tick), self.top, 0, 4, INK)
            self.text(axis.place(tick), self.top + 16, f"{unit * tick:,g}", f"{FAINT} {CENTRED}")
        middle = (axis.start + axis.end) / 2
        lines = prose_lines(title, 2 * (self.width - middle) - 8)
        self.lines(middle, self.top + 33, lines, CENTRED)
        self.top += 24 + LINE * len(lines)

    def svg(self, name: str) -> str:
        size = f'width="{self.width:g}" height="{self.top:g}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{svg_text(name)}" '
            f'{size} viewBox="0 0 {self.width:g} {self.top:g}" font-size="{FONT}" fill="{INK}" '
            f'font-family="Helvetica, Arial, sans-serif">{"".join(self.parts)}</svg>'
        )


class Figure(NamedTuple):
    """One figure as SVG: for a screen, for a phone, and complete by itself, to be saved."""

    wide: str
    narrow: str
    file: str


def in_each_form(
    title: str, draw: Callable[[int], Sheet], width: int, caption: list[str]
) -> Figure:
    """Only the file holds the title and the paragraphs of the caption. A page sets its own."""
    wide, file = draw(width), Sheet(width + 2 * _MARGIN)
    file.parts.append('<rect width="100%" height="100%" fill="white"/>')
    lines = wrap(title, width / _TITLE_FONT / BOLD_WIDTH)
    file.lines(_MARGIN + 4, _MARGIN + 14, lines, f'{BOLD} font-size="{_TITLE_FONT}"')
    file.top = _MARGIN + 9 + LINE * len(lines)
    file.parts += [f'<g transform="translate({_MARGIN} {file.top})">', *wide.parts, "</g>"]
    file.top += wide.top + 4
    for said in filter(None, caption):
        lines = prose_lines(said, width - 8)
        file.lines(_MARGIN + 4, file.top + FONT, lines, FAINT)
        file.top += LINE * len(lines) + 4
    file.top += _MARGIN
    return Figure(wide.svg(title), draw(PHONE_WIDTH).svg(title), file.svg(title))


def with_footnotes(picture: str, footnotes: Sequence[str]) -> str:
    """Any finished SVG, made taller by these paragraphs."""
    frame = re.search(r'height="[^"]*" viewBox="([^"]*)"', picture)
    assert frame is not None
    left, top, width, height = map(float, re.split("[ ,]", frame[1]))
    lines = [each for said in footnotes for each in prose_lines(said, width - 2 * _MARGIN)]
    if not lines:
        return picture
    foot = Sheet(width)
    foot.lines(left + _MARGIN, top + height + LINE, lines, f'fill="{RUST}" font-size="{FONT}"')
    height += LINE * (len(lines) + 1)
    taller = f'height="{height:g}" viewBox="{left:g} {top:g} {width:g} {height:g}"'
    opened = picture.replace(frame[0], taller, 1).removesuffix("</svg>")
    return f"{opened}{''.join(foot.parts)}</svg>"


def round_ticks(values: Sequence[float]) -> list[float]:
    """Evenly spaced round numbers that span the `values`."""
    low, high = min(values), max(values)
    step = round_up((high - low or 1) / (_MOST_TICKS - 1), (1, 2, 2.5, 5))
    first = math.floor(low / step)
    return [k * step for k in range(first, max(math.ceil(high / step), first + 1) + 1)]


def round_up(value: float, factors: Sequence[float]) -> float:
    """To one of the `factors` times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(factor * power for factor in (*factors, 10) if factor * power >= value)


def prose_lines(said: str, width: float) -> list[str]:
    """Lines of running text that fit this many pixels; none for no text."""
    return wrap(said, width / FONT) if said else []
