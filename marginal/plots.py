"""Figures of a PAG, an analysis and a comparison. Each function returns a matplotlib Figure.

Those of an analysis are the report's own, which views/report/figures.py draws.
"""

import pandas as pd
from matplotlib import patches
from matplotlib.figure import Figure
from matplotlib.path import Path

from pcalg_bridge import PAG, InputError
from pcalg_bridge.common import check_choice
from pcalg_bridge.graphs import CIRCLE_RADIUS, lay_out

from ._analysis import Analysis, findings_of
from .output import charts
from .scores import setting_name
from .views import figures

__all__ = ["plot_comparison", "plot_consistency", "plot_pag", "plot_roc", "plot_scores"]


def plot_pag(pag: PAG | Analysis) -> Figure:
    """A graph, or the full graph of an analysis, with circles, arrowheads and tails."""
    drawing = lay_out(pag if isinstance(pag, PAG) else findings_of(pag).pag)
    width, height = drawing.size / 90
    figure = charts.Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1))
    (left, top), (right, bottom) = drawing.low, drawing.low + drawing.size
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    axes.set_axis_off()
    for stroke in drawing.strokes:
        curve = Path(stroke.curve, [Path.MOVETO, *[Path.CURVE4] * (len(stroke.curve) - 1)])
        axes.add_patch(patches.PathPatch(curve, fill=False, edgecolor="#333"))
        for x, y in stroke.circles:
            axes.add_patch(patches.Circle((x, y), CIRCLE_RADIUS, fc="white", ec="#333"))
        for corners in stroke.arrowheads:
            axes.add_patch(patches.Polygon(corners, color="#333"))
    for box in drawing.boxes:
        (x, y), (across, down) = box.centre, box.half
        corner = (x - across, y - down)
        axes.add_patch(patches.Rectangle(corner, 2 * across, 2 * down, fc="#eaf2fa", ec="#4a7aa8"))
        axes.text(
            x, y, "\n".join(box.lines), ha="center", va="center", fontsize=10, parse_math=False
        )
    return figure


def plot_scores(result: Analysis, score: str = "score") -> Figure:
    """A heat map of one score of ``result.ranking``, with causes as rows."""
    found = findings_of(result)
    score = f"{found.main.settings.ranked_by}_signed" if score == "score" else score
    check_choice("score", score, found.scores)
    return charts.painted(figures.heat_map(found, score))


def plot_consistency(result: Analysis) -> Figure:
    """What the full graph says of the claims that the marginals make."""
    return charts.painted(*figures.consistency(findings_of(result)))


def plot_roc(result: Analysis) -> Figure:
    """ROC curves of the probability, of the main rankings and of absolute correlation."""
    found = findings_of(result)
    if found.accuracy is None:
        raise InputError("ROC curves need a true DAG: pass truth to analyze")
    return charts.painted(figures.roc(found))


def plot_comparison(comparison: pd.DataFrame) -> Figure:
    """Each setting's consistency against its number of claims or, with a truth, its accuracy.

    `comparison` is the table of `compare`, of which the smallest marginals are drawn.
    """
    if not isinstance(comparison, pd.DataFrame) or "p_ratio_low" not in comparison:
        raise InputError("plot_comparison takes the table that compare returns")
    table = comparison.drop_duplicates(["variant", "alpha"], keep="last")
    across = {"ancestral_claims": "Causes that the full graph claims"}
    if "precision" in table:
        across = {name: f"{name.title()} of its causes" for name in ("precision", "recall")}
    figure = charts.new_figure(2.6 + 3.6 * len(across), 3.8)
    panels = figure.subplots(1, len(across), sharey=True, squeeze=False)[0]
    colours, markers = (
        table.groupby(key, sort=False, dropna=False).ngroup() for key in ("variant", "alpha")
    )
    for axes, (name, label) in zip(panels, across.items(), strict=True):
        for row, colour, marker in zip(table.to_dict("records"), colours, markers, strict=True):
            x, y, pen = row[name], row["p_ratio"], {"color": f"C{colour}", "clip_on": False}
            axes.plot(x, y, "osD^v"[marker % 5], label=setting_name(row), **pen)
            axes.plot([x, x], [row["p_ratio_low"], row["p_ratio_high"]], alpha=0.4, **pen)
            if f"{name}_low" in row:
                axes.plot([row[f"{name}_low"], row[f"{name}_high"]], [y, y], alpha=0.4, **pen)
        most = 1 if "precision" in table else 1.1 * max(table[name].max(), 1)
        axes.set(xlabel=label, xlim=(0, most), ylim=(0, 1))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Marginals' causes that the full graph shares")
    panels[-1].legend(loc="center left", bbox_to_anchor=(1.03, 0.5), frameon=False)
    return figure
