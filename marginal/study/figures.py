"""The counterparts of the paper's figures 3 to 8."""

from collections.abc import Sequence
from string import ascii_lowercase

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
        charts.stacked_bars(axes, table, row, table["variant"].map(_NAMES), _BAR_LABELS[row])
        low, high = table[f"{row[0]}_ratio_low"], table[f"{row[0]}_ratio_high"]
        beside = [k + 0.22 for k in range(len(table))]
        if low.notna().any():  # There is no interval without claims, or from a single DAG.
            middle, half = (low + high) / 2, (high - low) / 2
            axes.errorbar(beside, middle, half, fmt="none", color="k", capsize=2.5)
        _title(axes, number, "marginal", size)
    panels[0].set_ylabel("Share of the marginals' claims")
    charts.bar_legend(panels[-1], "In the full PAG")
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
        charts.finish_roc(axes)
        axes.label_outer()
        _title(axes, number, kind, size)
    figure.suptitle(f"Frequency of ancestral claims against {_AGAINST[truth]}, density {density}")
    return figure
