"""Figures of a PAG, an analysis and a comparison. Each function returns a matplotlib Figure."""

import matplotlib
import numpy as np
import pandas as pd
from matplotlib import patches
from matplotlib.figure import Figure
from matplotlib.path import Path

from pcalg_bridge import PAG, InputError
from pcalg_bridge.common import check_choice
from pcalg_bridge.graphs import CIRCLE_RADIUS, lay_out, short_labels

from ._analysis import Analysis, findings_of
from .output import charts
from .scores import BASELINE, HEADLINE, ROWS, setting_name
from .views import vocabulary as words

__all__ = ["plot_comparison", "plot_consistency", "plot_pag", "plot_roc", "plot_scores"]
_CURVES = ("#d55e00", "#0b62a4", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#1c2430")
# The rankings that are set against a truth, each with its colour.
_RANKINGS = dict(zip(("probability", *HEADLINE), _CURVES, strict=True))


def plot_pag(pag: PAG | Analysis) -> Figure:
    """A graph, or the full graph of an analysis, with circles, arrowheads and tails."""
    graph = pag if isinstance(pag, PAG) else findings_of(pag).pag
    drawing = lay_out(graph.nodes, graph.edges)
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
    """A heat map of one score of ``result.ranking``, with causes as rows.

    Pairs that no fit held, or that knowledge settles, are grey. With lags, effects are at present.
    """
    found = findings_of(result)
    score = f"{found.main.settings.ranked_by}_signed" if score == "score" else score
    check_choice("score", score, found.scores)
    values = np.where(found.is_claim & (found.main.settled == 0), found.scores[score], np.nan)
    names, is_effect = np.array(short_labels(found.pag.nodes, 15)), found.lags == 0
    side = min(11.0, 3.2 + 0.14 * len(names)) + 0.06 * max(map(len, names))
    figure = charts.new_figure(side + 1.1, side)
    axes = figure.subplots()
    colours = matplotlib.colormaps["RdBu"].with_extremes(bad="#999999")
    image = axes.imshow(values[:, is_effect], cmap=colours, vmin=-1, vmax=1, interpolation="none")
    step, text = 1 + len(names) // 101, {"size": 9 if len(names) <= 50 else 6, "parse_math": False}
    axes.set_xticks(range(0, is_effect.sum(), step), names[is_effect][::step], rotation=90, **text)
    axes.set_yticks(range(0, len(names), step), names[::step], **text)
    axes.set(xlabel="Effect", ylabel="Cause")
    figure.colorbar(image, label=words.ranking_name(score), shrink=min(0.8, 4 / side))
    return figure


def plot_consistency(result: Analysis) -> Figure:
    """What the full graph says of the claims that the marginals make."""
    table = findings_of(result).main.consistency
    figure = charts.new_figure(6.5 + 2 * len(table), 3.3)
    sizes = [f"{size} variables" for size in table["size"]]
    for axes, row, says in zip(figure.subplots(1, 2), ROWS, ("a", "not a"), strict=True):
        charts.stacked_bars(axes, table, row, sizes, words.AGREEMENT)
        charts.bar_legend(axes, "The full graph")
        axes.set(title=f"When a marginal says {says} cause", ylabel="Share of their claims")
    return figure


def plot_roc(result: Analysis) -> Figure:
    """ROC curves of the probability, of the main rankings and of absolute correlation."""
    accuracy = findings_of(result).accuracy
    if accuracy is None:
        raise InputError("ROC curves need a true DAG: pass truth to analyze")
    figure = charts.new_figure(5.6, 5.2)
    axes = figure.subplots()
    for name in pd.Index(_RANKINGS).intersection(accuracy.table.index, sort=False):
        curve = accuracy.curves[accuracy.curves["ranking"] == name]
        label = f"{accuracy.table.at[name, 'auc']:.3f} {words.ranking_name(name)}"
        style = ":" if name == BASELINE else "-"
        axes.plot(curve["fpr"], curve["tpr"], style, color=_RANKINGS[name], label=label)
    charts.finish_roc(axes)
    return figure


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
