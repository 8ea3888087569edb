"""The counterparts of the paper's figures 3 to 8."""

from collections.abc import Sequence
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..output import charts
from ..scores import BASELINE
from .estimates import RANKING_KEYS
from .truth import TRUTHS

_NAMES = {"fci": "FCI", "ifci": "iFCI", "cfci": "cFCI", "mfci": "mFCI"}
_LINES = {"fci": "-", "ifci": "--", "cfci": "-.", "mfci": "-"}
_COLOURS = dict(zip(("mfci", "fci", "ifci", "cfci"), charts.COLOURS, strict=False))
_SCHEMES = {
    "marginal": "Marginals of {} variables",
    "bootstrap": "Bootstrap samples",
    "joint": "Joint samples of {} variables",
}
_BAR_COLOURS = ("#0072B2", "#D55E00", "#D0D0D0")
_BAR_LABELS = {
    "pde": ("ancestral (p)", "non-ancestral (d)", "ambiguous (e)"),
    "ncf": ("non-ancestral (n)", "ancestral (c)", "ambiguous (f)"),
}
_BAR_TITLES = {"pde": "Ancestral claims", "ncf": "Non-ancestral claims"}
_AGAINST = {"dag": "ancestry in the DAG", "pag": "the ancestral relations of the true PAG"}


def figures(
    consistency: pd.DataFrame, auc: pd.DataFrame, rocs: dict[str, pd.DataFrame]
) -> dict[str, Figure]:
    """`rocs` holds the curves against each truth."""
    made = {}
    for density, rows in consistency.groupby("density"):
        made[f"ancestral-{density}.png"] = _bars(rows, "pde", density)
        made[f"non-ancestral-{density}.png"] = _bars(rows, "ncf", density)
        for truth, roc in rocs.items():
            name = f"{TRUTHS[truth].replace('_', '-')}roc-{density}.png"
            made[name] = _curves(auc[auc["density"] == density], roc, density, truth)
    return made


def _panels(count: int, width: float) -> tuple[Figure, Sequence[Axes]]:
    """Placed without a layout engine, which is slow. Rendering adds margins."""
    figure = charts.Figure(figsize=(width, 3.7))
    places = {"left": 0, "right": 1, "bottom": 0, "top": 0.83, "wspace": 0.08}
    return figure, figure.subplots(1, count, sharey=True, squeeze=False, gridspec_kw=places)[0]


def _title(axes: Axes, number: int, kind: str, size: int) -> None:
    letter = ascii_lowercase[number % len(ascii_lowercase)]
    axes.set_title(f"({letter}) {_SCHEMES[kind].format(size)}", fontsize=10)


def _bars(consistency: pd.DataFrame, row: str, density: float) -> Figure:
    by_size = consistency.groupby("size", sort=False)
    figure, panels = _panels(by_size.ngroups, 1.25 * len(consistency))
    for number, (axes, (size, table)) in enumerate(zip(panels, by_size, strict=True)):
        _stacked_bars(axes, table, row)
        low, high = table[f"{row[0]}_ratio_low"], table[f"{row[0]}_ratio_high"]
        beside = [k + 0.22 for k in range(len(table))]
        if low.notna().any():  # There is no interval without claims, or from a single DAG.
            middle, half = (low + high) / 2, (high - low) / 2
            axes.errorbar(beside, middle, half, fmt="none", color="k", capsize=2.5)
        _title(axes, number, "marginal", size)
    panels[0].set_ylabel("Share of the marginals' claims")
    _bar_legend(panels[-1])
    figure.suptitle(f"{_BAR_TITLES[row]}, density {density}")
    return figure


def _curves(auc: pd.DataFrame, roc: pd.DataFrame, density: float, truth: str) -> Figure:
    curves = dict(list(roc.groupby(RANKING_KEYS)))
    baseline = auc[auc["score"] == BASELINE]
    by_scheme = auc[auc["score"] == "frequency"].groupby(["resampling", "size"], sort=False)
    figure, panels = _panels(by_scheme.ngroups, 3.3 * by_scheme.ngroups)
    for number, (axes, ((kind, size), table)) in enumerate(zip(panels, by_scheme, strict=True)):
        for ranking in pd.concat([table, baseline]).to_dict("records"):
            curve = curves.get(tuple(ranking[key] for key in RANKING_KEYS), roc[:0])
            variant, area = ranking["variant"], ranking[f"{TRUTHS[truth]}auc"]
            axes.plot(
                curve["fpr"],
                curve["tpr"],
                _LINES.get(variant, ":"),
                color=_COLOURS.get(variant, "black"),
                label=f"{area:.3f} {_NAMES.get(variant, '|correlation|')}",
            )
        _finish_roc(axes)
        axes.label_outer()
        _title(axes, number, kind, size)
    figure.suptitle(f"Frequency of ancestral claims against {_AGAINST[truth]}, density {density}")
    return figure


def _stacked_bars(axes: Axes, table: pd.DataFrame, row: str) -> None:
    """One row of the confusion matrix, ``"pde"`` or ``"ncf"``, as a bar for each row of `table`."""
    bottom = np.zeros(len(table))
    for cell, colour, meaning in zip(row, _BAR_COLOURS, _BAR_LABELS[row], strict=True):
        shares = table[f"{cell}_ratio"].fillna(0).to_numpy()
        bars = axes.bar(range(len(table)), shares, 0.62, bottom, color=colour, label=meaning)
        texts = [f"{share:.2f}" if share >= 0.05 else "" for share in shares]
        ink = "black" if cell == row[-1] else "white"
        axes.bar_label(bars, texts, label_type="center", color=ink, fontsize=9)
        bottom += shares
    labels = table["variant"].map(_NAMES)
    totals = table[list(row)].sum(axis=1)
    ticks = [f"{label}\n{total:,} claims" for label, total in zip(labels, totals, strict=True)]
    axes.set_xticks(range(len(table)), ticks, fontsize=9)
    axes.set_ylim(0, 1)
    axes.spines[["top", "right"]].set_visible(False)


def _bar_legend(axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    axes.legend(
        handles[::-1],
        labels[::-1],
        title="In the full PAG",
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
        fontsize=9,
    )


def _finish_roc(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color="#BBBBBB", linewidth=0.8, zorder=0)
    axes.set(xlim=(-0.01, 1), ylim=(0, 1.01), aspect="equal")
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", fontsize=8.5, frameon=False, title="AUC", title_fontsize=9)
