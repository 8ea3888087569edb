"""matplotlib figures: new ones, their files, and the parts that plots and the study share."""

import io
import threading
import warnings
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib import figure
from matplotlib.axes import Axes

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9")
_BAR_COLOURS = ("#0072B2", "#D55E00", "#D0D0D0")
_render_lock = threading.Lock()


class Figure(figure.Figure):
    """A figure that pyplot does not track, and that a notebook shows all the same."""

    def _repr_png_(self) -> bytes:
        return png(self, dpi=110)


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def png(chart: figure.Figure, dpi: int = 200) -> bytes:
    out = io.BytesIO()
    with _render_lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        chart.savefig(out, format="png", dpi=dpi, bbox_inches="tight")
    return out.getvalue()


def stacked_bars(
    axes: Axes, table: pd.DataFrame, row: str, labels: Iterable[str], meanings: Sequence[str]
) -> None:
    """One row of the confusion matrix, ``"pde"`` or ``"ncf"``, as a bar for each row of `table`."""
    bottom = np.zeros(len(table))
    for cell, colour, meaning in zip(row, _BAR_COLOURS, meanings, strict=True):
        shares = table[f"{cell}_ratio"].fillna(0).to_numpy()
        bars = axes.bar(range(len(table)), shares, 0.62, bottom, color=colour, label=meaning)
        texts = [f"{share:.2f}" if share >= 0.05 else "" for share in shares]
        ink = "black" if cell == row[-1] else "white"
        axes.bar_label(bars, texts, label_type="center", color=ink, fontsize=9)
        bottom += shares
    totals = table[list(row)].sum(axis=1)
    ticks = [f"{label}\n{total:,} claims" for label, total in zip(labels, totals, strict=True)]
    axes.set_xticks(range(len(table)), ticks, fontsize=9)
    axes.set_ylim(0, 1)
    axes.spines[["top", "right"]].set_visible(False)


def bar_legend(axes: Axes, title: str) -> None:
    """Beside the bars, in the order in which they are stacked."""
    handles, labels = axes.get_legend_handles_labels()
    place = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
    axes.legend(handles[::-1], labels[::-1], title=title, frameon=False, fontsize=9, **place)


def finish_roc(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color="#BBBBBB", linewidth=0.8, zorder=0)
    axes.set(xlim=(-0.01, 1), ylim=(0, 1.01), aspect="equal")
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", fontsize=8.5, frameon=False, title="AUC", title_fontsize=9)
