"""The report's figures as SVG, written directly, which is far quicker than matplotlib.

Each stands alone when it is saved, and its text is of a fixed, legible size. `plots` paints the
same figures for matplotlib, so they hold only the elements that `charts.painted` knows.
"""

from collections.abc import Sequence

import numpy as np

from pcalg_bridge.graphs import text_width

from ...ancestry import ANCESTRAL, NON_ANCESTRAL
from ...results import Findings
from ...scores import BASELINE, HEADLINE, ROWS
from .. import listed
from ..prose import claims
from ..prose import vocabulary as words
from .names import earlier_text, present_variable, short_names
from .shapes import (
    BLUE,
    BOLD,
    CENTRED,
    FLUSH_RIGHT,
    GREY,
    INK,
    ORANGE,
    PHONE_WIDTH,
    QUIET,
    dot,
    rect,
    svg,
    swatch,
    text,
    turned,
)

RANKINGS = ("probability", *HEADLINE)  # Those that are set against a truth.
_CURVES = ("#d55e00", BLUE, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", INK)
_KNOWN, _NOT_ASSESSED = "#d5d9e0", "#6f7885"


def heat_map(result: Findings, shown: Sequence[int], score: str | None = None) -> str:
    """A `score` among the variables `shown`, with causes as rows; by default the probability.

    With lags, a cause has a row for each time, and every effect is at the present.
    """
    names = short_names(result, 24 if len(shown) <= 30 else 19)
    rows = {i: names[i] + earlier_text(result, i) for i in shown}
    columns = {j: names[j] for j in shown if not result.lags[j]}
    side = int(np.clip(620 // len(shown), 13, 30))
    left, top = (round(28 + 11 * max(map(text_width, each.values()))) for each in (rows, columns))
    right, bottom = left + side * len(columns), top + side * len(rows)
    firm = set(listed.firm_claims(result) if score is None else ())
    values, least, key = result.score, -1, ("-1", "score", "1")
    if score is not None:
        values, key = result.scores[score], ("-1", words.ranking_name(score), "1")
    elif result.has_model:
        values, least, key = result.probability, 0, ("0", "probability of a cause", "100%")
    parts = [
        text((left + right) / 2, 12, "Effect", f"{CENTRED} {BOLD}"),
        turned(12, (top + bottom) / 2, "Cause", f"{CENTRED} {BOLD}"),
    ]

    def style_of(variable: int) -> str:
        return f'font-size="11" data-variable="{present_variable(result, variable)}"'

    for column, (j, label) in enumerate(columns.items()):
        parts.append(turned(left + side * (column + 0.5) + 4, top - 5, label, style_of(j)))
    for row, (i, label) in enumerate(rows.items()):
        y = top + side * row
        parts.append(text(left - 5, y + side / 2 + 4, label, f"{style_of(i)} {FLUSH_RIGHT}"))
        for column, j in enumerate(columns):
            if result.is_claim[i, j]:
                x, fill = left + side * column, _fill(values[i, j], result.main.settled[i, j])
                parts.append(rect(x, y, side - 1, side - 1, fill, f'data-pair="{i} {j}"'))
                if (i, j) in firm:
                    parts.append(dot(x + (side - 1) / 2, y + (side - 1) / 2))
    key_left = left if right - left > PHONE_WIDTH else 10
    parts += _heat_key(result, least, key, key_left, bottom + 14, dots=score is None)
    name = "Heat map, with causes as rows and effects as columns"
    return svg(name, max(right + 4, key_left + 330), bottom + 90, parts)


def consistency(result: Findings) -> list[str]:
    """For each kind of claim that marginals make, a bar per size: what the full graph says."""
    figures, rows = [], result.main.consistency.to_dict("records")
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
    drawn = [pair for pair in zip(RANKINGS, _CURVES, strict=True) if pair[0] in accuracy.index]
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


def _heat_key(
    result: Findings, least: int, labels: Sequence[str], left: float, top: float, dots: bool
) -> list[str]:
    steps = np.linspace(least, 1, 11)
    parts = [rect(left + 28 * k, top, 28, 10, _fill(step, 0)) for k, step in enumerate(steps)]
    for k, (label, anchor) in enumerate(zip(labels, ("start", "middle", "end"), strict=True)):
        parts.append(text(left + 154 * k, top + 24, label, f'text-anchor="{anchor}"'))
    firm = claims.firm_name(result)
    if not dots:
        parts += swatch(left, top + 36, _NOT_ASSESSED, "held by no fit")
    else:
        parts += [*swatch(left, top + 36, BLUE, firm), dot(left + 6, top + 42)]
    if dots and listed.with_verdict(result, "not assessed"):
        parts += swatch(left + 30 + 12 * text_width(firm), top + 36, _NOT_ASSESSED, "not assessed")
    if result.main.settled[result.is_claim].any():
        parts += swatch(left, top + 54, _KNOWN, "known or ruled out beforehand")
    return parts


def _fill(value: float, settled: int) -> str:
    """Most pairs are no cause, so that side is kept pale."""
    if settled or np.isnan(value):
        return _KNOWN if settled else _NOT_ASSESSED
    full = (11, 98, 164) if value > 0 else (244, 203, 168)
    return "#" + "".join(f"{round(250 + (part - 250) * abs(float(value))):02x}" for part in full)
