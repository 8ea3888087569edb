"""The report's figures as SVG, written directly, which is far quicker than matplotlib.

Each stands alone when it is saved, and its text is of a fixed, legible size.
"""

from ...ancestry import ANCESTRAL, NON_ANCESTRAL
from ...results import Findings
from ...scores import BASELINE, HEADLINE, ROWS
from ..prose import vocabulary as words
from .shapes import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PHONE_WIDTH,
    QUIET,
    rect,
    svg,
    swatch,
    text,
    turned,
)

_CURVES = ("#d55e00", BLUE, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", INK)
# The rankings that are set against a truth, each with its colour.
RANKINGS = dict(zip(("probability", *HEADLINE), _CURVES, strict=True))


def consistency(result: Findings) -> list[str]:
    """For each kind of claim that marginals make, a bar per size: what the full graph says."""
    figures, rows = [], result.consistency.to_dict("records")
    colours, kept = (BLUE, ORANGE, GREY), "variables" if result.lags.any() else "columns"
    for cells, verdict in zip(ROWS, (ANCESTRAL, NON_ANCESTRAL), strict=True):
        title = f"When a marginal says “{words.SAYS[verdict]}”"
        parts = [text(0, 14, title, 'font-weight="bold"')]
        for k, row in enumerate(rows):
            top, claims, left = 42 + 48 * k, sum(row[cell] for cell in cells), 0.0
            label = f"{row['size']} {kept} kept: {words.count(claims, 'such conclusion')}"
            parts.append(text(0, top - 5, label, f'fill="{QUIET}"'))
            for cell, colour in zip(cells, colours, strict=True):
                width = PHONE_WIDTH * row[cell] / max(claims, 1)
                parts.append(rect(left, top, width, 22, colour))
                if width > 32:
                    ink = f'text-anchor="middle" fill="{"white" if colour == BLUE else INK}"'
                    share = words.percent(row[cell] / claims)
                    parts.append(text(left + width / 2, top + 15, share, ink))
                left += width
        bottom = 40 + 48 * len(rows)
        parts.append(text(0, bottom, "the full graph", f'fill="{QUIET}"'))
        for left, colour, meaning in zip((0, 76, 218), colours, words.AGREEMENT, strict=True):
            parts += swatch(left, bottom + 8, colour, meaning)
        figures.append(svg(title, PHONE_WIDTH, bottom + 26, parts))
    return figures


def roc(result: Findings) -> str:
    assert result.accuracy is not None
    accuracy, curves = result.accuracy.table, result.accuracy.curves
    left, top, side = 44, 8, 286
    bottom, centred = top + side, 'text-anchor="middle"'
    parts = [
        rect(left, top, side, side, "none", f'stroke="{GREY}"'),
        f'<polyline points="{left},{bottom} {left + side},{top}" stroke="{GREY}"/>',
        text(left + side / 2, bottom + 32, "Share of the other pairs included", centred),
        turned(12, top + side / 2, "Share of the true causes found", centred),
    ]
    for tick in (0, 0.5, 1):
        parts.append(text(left + side * tick, bottom + 15, f"{tick:g}", centred))
        parts.append(text(left - 5, bottom - side * tick + 4, f"{tick:g}", 'text-anchor="end"'))
    drawn = [pair for pair in RANKINGS.items() if pair[0] in accuracy.index]
    for k, (name, colour) in reversed(list(enumerate(drawn))):
        points = curves.loc[curves["ranking"] == name, ["fpr", "tpr"]].to_numpy(float)
        places = dict.fromkeys(f"{left + side * x:.0f},{bottom - side * y:.0f}" for x, y in points)
        dashes = ' stroke-dasharray="2 3"' if name == BASELINE else ""
        pen, height = (
            f'fill="none" stroke="{colour}" stroke-width="2"{dashes}',
            bottom + 54 + 18 * k,
        )
        parts.append(f'<polyline points="{" ".join(places)}" {pen}/>')
        parts.append(f'<polyline points="{left},{height - 4} {left + 20},{height - 4}" {pen}/>')
        label = f"{words.ranking_name(name)} (AUC {accuracy.at[name, 'auc']:.2f})"
        parts.append(text(left + 28, height, label))
    return svg("ROC curves of the main rankings", PHONE_WIDTH, bottom + 46 + 18 * len(drawn), parts)
