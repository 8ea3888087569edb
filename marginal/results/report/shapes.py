"""The colours and SVG elements that the report's figures share."""

from collections.abc import Iterable

from pcalg_bridge.graphs import svg_text

INK, QUIET, GREY = "#1c2430", "#566172", "#c9cfd8"
BLUE, ORANGE = "#0b62a4", "#d9772b"


def svg(name: str, width: float, height: float, parts: Iterable[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{name}" width="{width}" '
        f'height="{height}" viewBox="0 0 {width} {height}" font-size="12" fill="{INK}" '
        f'font-family="Helvetica, Arial, sans-serif">{"".join(parts)}</svg>'
    )


def rect(x: float, y: float, width: float, height: float, fill: str, more: str = "") -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{fill}" {more}/>'


def dot(x: float, y: float) -> str:
    return f'<circle cx="{x:g}" cy="{y:g}" r="2.5" fill="white" pointer-events="none"/>'


def swatch(x: float, y: float, fill: str, meaning: str) -> list[str]:
    return [rect(x, y, 12, 12, fill), text(x + 17, y + 10, meaning)]


def text(x: float, y: float, content: str, more: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {more}>{svg_text(content)}</text>'


def turned(x: float, y: float, content: str, more: str) -> str:
    """Text that reads upward."""
    return text(x, y, content, f'transform="rotate(-90 {x:g} {y:g})" {more}')
