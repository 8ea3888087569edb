"""The colours, SVG elements and frames that the report's figures share."""

import math
import re
from collections.abc import Iterable, Sequence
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


class Body(NamedTuple):
    """A figure without its title and its caption."""

    parts: list[str]
    width: float
    height: float


class Figure(NamedTuple):
    """One figure as SVG: for a screen, for a phone, and complete by itself, to be saved."""

    wide: str
    narrow: str
    file: str


def in_each_form(title: str, wide: Body, narrow: Body, caption: Sequence[str]) -> Figure:
    """Only the file holds the title and the paragraphs of the caption. A page sets its own."""
    parts, top = [], 0.0
    for words in wrap(title, wide.width / _TITLE_FONT / BOLD_WIDTH):
        top += LINE + 3
        parts.append(text(4, top - 4, words, f'{BOLD} font-size="{_TITLE_FONT}"'))
    parts.append(moved(0, top + 6, wide.parts))
    top += wide.height + 10
    for said in filter(None, caption):
        lines = prose_lines(said, wide.width - 8)
        parts += stacked(4, top + FONT, lines, FAINT)
        top += LINE * len(lines) + 4
    width, height = wide.width + 2 * _MARGIN, top + 2 * _MARGIN
    framed = [rect(0, 0, width, height, "white"), moved(_MARGIN, _MARGIN, parts)]
    return Figure(
        wide=svg(title, wide.width, wide.height, wide.parts),
        narrow=svg(title, narrow.width, narrow.height, narrow.parts),
        file=svg(title, width, height, framed),
    )


def with_footnotes(picture: str, footnotes: Sequence[str]) -> str:
    """Any finished SVG, made taller by these paragraphs."""
    frame = re.search(r'height="[^"]*" viewBox="([^"]*)"', picture)
    assert frame is not None
    left, top, width, height = map(float, re.split("[ ,]", frame[1]))
    lines = [each for said in footnotes for each in prose_lines(said, width - 2 * _MARGIN)]
    if not lines:
        return picture
    parts = stacked(left + _MARGIN, top + height + LINE, lines, f'fill="{RUST}" font-size="{FONT}"')
    height += LINE * (len(lines) + 1)
    taller = f'height="{height:g}" viewBox="{left:g} {top:g} {width:g} {height:g}"'
    return f"{picture.replace(frame[0], taller, 1).removesuffix('</svg>')}{''.join(parts)}</svg>"


def svg(name: str, width: float, height: float, parts: Iterable[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{svg_text(name)}" '
        f'width="{width:g}" height="{height:g}" viewBox="0 0 {width:g} {height:g}" '
        f'font-size="{FONT}" fill="{INK}" font-family="Helvetica, Arial, sans-serif">'
        f"{''.join(parts)}</svg>"
    )


def moved(across: float, down: float, parts: Iterable[str]) -> str:
    return f'<g transform="translate({across:g} {down:g})">{"".join(parts)}</g>'


def rect(x: float, y: float, width: float, height: float, fill: str, more: str = "") -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{fill}" {more}/>'


def line(x: float, y: float, across: float, down: float, colour: str, width: float = 1) -> str:
    path = f"M {x:.1f} {y:.1f} l {across:.1f} {down:.1f}"
    return f'<path d="{path}" stroke="{colour}" stroke-width="{width}"/>'


def point(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:g}" r="3" fill="{colour}"/>'


def interval(low: float, middle: float, high: float, y: float, colour: str) -> list[str]:
    return [line(low, y, high - low, 0, colour, 1.8), point(middle, y, colour)]


def scale(left: float, width: float, y: float, ticks: Iterable[tuple[float, str]]) -> list[str]:
    """An axis. Each tick is a place and its label."""
    parts = [line(left, y, width, 0, INK)]
    for x, label in ticks:
        parts.append(line(x, y, 0, 4, INK))
        if label:
            parts.append(text(x, y + 16, label, f"{FAINT} {CENTRED}"))
    return parts


def round_ticks(low: float, high: float) -> list[float]:
    """Evenly spaced round numbers, from `low` or below to `high` or above."""
    least = (high - low or 1) / (_MOST_TICKS - 1)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 2.5, 5, 10) if factor * power >= least)
    first = math.floor(low / step)
    return [k * step for k in range(first, max(math.ceil(high / step), first + 1) + 1)]


def band(top: float, width: float, heading: str) -> tuple[list[str], int]:
    """A heading across a figure, and its height."""
    lines = prose_lines(heading, width - 8)
    height = 4 + LINE * len(lines)
    return [rect(0, top, width, height, WASH), *stacked(4, top + 14, lines, FAINT)], height


def swatch(x: float, y: float, fill: str, meaning: str) -> list[str]:
    return [rect(x, y, 12, 12, fill), text(x + 17, y + 10, meaning)]


def text(x: float, y: float, content: str, more: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {more}>{svg_text(content)}</text>'


def prose_lines(said: str, width: float) -> list[str]:
    """Lines of running text that fit this many pixels; none for no text."""
    return wrap(said, width / FONT) if said else []


def stacked(x: float, y: float, lines: Sequence[str], more: str = "") -> list[str]:
    return [text(x, y + LINE * k, content, more) for k, content in enumerate(lines)]


def turned(x: float, y: float, content: str, more: str) -> str:
    """Text that reads upward."""
    return text(x, y, content, f'transform="rotate(-90 {x:g} {y:g})" {more}')
