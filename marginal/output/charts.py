"""matplotlib figures: new ones, the report's, and their files."""

import io
import threading
import warnings
from xml.etree import ElementTree

import matplotlib
import numpy as np
from matplotlib import figure
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Circle

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9")
_ANCHORS = {"start": "left", "middle": "center", "end": "right"}
_MOST_INCHES = 16
_NARROWER = 0.88  # The report's font, against matplotlib's.
_render_lock = threading.Lock()


class Figure(figure.Figure):
    """A figure that pyplot does not track, and that a notebook shows all the same."""

    def _repr_png_(self) -> bytes:
        return render(self, "png", dpi=110)


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def render(chart: figure.Figure, format: str, dpi: int = 200) -> bytes:
    """In SVG, text stays text, so that the viewer's fonts draw every script."""
    out = io.BytesIO()
    svg_settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "marginal"})
    with _render_lock, svg_settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        metadata = {"Date": None} if format == "svg" else None
        chart.savefig(out, format=format, dpi=dpi, bbox_inches="tight", metadata=metadata)
    return out.getvalue()


def painted(*drawings: str) -> Figure:
    """The report's SVG figures side by side. They hold rectangles, dots, polylines and text."""
    roots = [ElementTree.fromstring(drawing) for drawing in drawings]
    width, height = (max(float(svg.attrib[side]) for svg in roots) for side in ("width", "height"))
    inches = min(1 / 72, _MOST_INCHES / max(width, height))  # Of a pixel.
    chart = new_figure(len(roots) * (width + 30) * inches, (height + 10) * inches)
    for svg, axes in zip(roots, chart.subplots(1, len(roots), squeeze=False)[0], strict=True):
        axes.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
        axes.set_axis_off()
        _paint(svg, axes, 72 * inches)
    return chart


def _paint(svg: ElementTree.Element, axes: Axes, scale: float) -> None:
    """`scale` is the size of a pixel in points."""
    corners, fills, outlines = [], [], []  # Rectangles are many, so they make one collection.
    for element in svg:
        tag, said = element.tag.rpartition("}")[2], svg.attrib | element.attrib
        if tag == "rect":
            x, y, across, down = (float(said[key]) for key in ("x", "y", "width", "height"))
            corners.append([(x, y), (x + across, y), (x + across, y + down), (x, y + down)])
            fills.append(said["fill"])
            outlines.append(said.get("stroke", "none"))
        elif tag == "circle":
            centre = float(said["cx"]), float(said["cy"])
            axes.add_patch(Circle(centre, float(said["r"]), color=said["fill"], zorder=2))
        elif tag == "polyline":
            points = np.array([each.split(",") for each in said["points"].split()], float)
            style = ":" if "stroke-dasharray" in said else "-"
            axes.plot(*points.reshape(-1, 2).T, style, color=said["stroke"])
        else:
            axes.text(
                float(said["x"]),
                float(said["y"]),
                element.text or "",
                color=said["fill"],
                size=float(said["font-size"]) * scale * _NARROWER,
                weight=said.get("font-weight", "normal"),
                ha=_ANCHORS[said.get("text-anchor", "start")],
                rotation=90 if "transform" in said else 0,
                rotation_mode="anchor",
                parse_math=False,
            )
    axes.add_collection(PolyCollection(corners, facecolors=fills, edgecolors=outlines))
