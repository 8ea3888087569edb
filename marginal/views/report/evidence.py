"""The charts behind an answer: where groups overlap, a dose's curve, and survival curves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pcalg_bridge.graphs import short_labels

from ...effects import Effect, Estimates, Overlap, Survival
from ...results import Findings
from ..prose.question import adjustment_text, result_sentence
from ..prose.sizes import effect_text
from . import shapes
from .shapes import BLUE, CENTRED, FAINT, FLUSH_RIGHT, INK, LINE, ORANGE, QUIET, line, text

_COLOURS = (ORANGE, BLUE, "#2a8a5c", "#8d4fa8", QUIET, INK)
_WIDTH, _HEIGHT, _LEFT = 520, 170, 58


class _Series(NamedTuple):
    name: str
    xs: Sequence[float]
    ys: Sequence[float]
    limits: Sequence[tuple[float, float]] = ()  # Of each point, if it has an interval.


class _Chart(NamedTuple):
    title: str
    x_title: str
    y_title: str
    series: list[_Series]
    caption: str
    baseline: float = 0  # The vertical axis holds it, and marks it with a line.


def evidence_figures(
    result: Findings, question: Estimates, footnotes: list[str]
) -> dict[str, tuple[shapes.Figure, str]]:
    """Each figure that the answer has, with its caption, by its name."""
    details, charts = question.details, {}
    if details.curve and all(row.has_figure for row in details.curve):
        charts["dose"] = _dose(details.curve)
    if details.survival is not None:
        charts["survival-curves"] = _survival(result, question, details.survival)
    if details.overlap is not None:
        charts["overlap"] = _overlap(question, details.overlap)
    answer = f"{result_sentence(result, question)} {adjustment_text(result, question)}"
    return {
        name: (
            shapes.in_each_form(
                chart.title,
                _body(chart, _WIDTH),
                _body(chart, shapes.PHONE_WIDTH),
                [chart.caption, answer, *footnotes],
            ),
            f"{chart.title}. {chart.caption}",
        )
        for name, chart in charts.items()
    }


def _dose(curve: tuple[Effect, ...]) -> _Chart:
    first = curve[0]
    none = 1.0 if first.is_ratio else 0.0
    points = [(float(str(row.cause_level)), row.value, row.limits) for row in curve]
    doses, values, limits = zip(
        *sorted([*points, (float(str(first.reference_level)), none, (none, none))]), strict=True
    )
    what = f"Change in {effect_text(first)}"
    if first.is_ratio:
        what = f"{first.ratio_of.capitalize()} ratio"
    caption = "Each dose is compared with the one that has no line. Lines are 95% intervals."
    title = f"The effect of {first.cause} on {first.effect}"
    return _Chart(title, first.cause, what, [_Series("", doses, values, limits)], caption, none)


def _survival(result: Findings, question: Estimates, survival: Survival) -> _Chart:
    settings = result.main.settings
    series = [
        _Series(f"{question.exposure} = {level}", survival.times[: len(shares)], shares)
        for level, shares in survival.curves.items()
    ]
    event = f"{settings.event} = {settings.event_level}"
    caption = f"The event is {event}, in {survival.events:,} rows."
    if question.lead.adjusted_for:
        caption += " Each curve is adjusted, as if all rows had that exposure."
    return _Chart("Survival", question.outcome, "Share without the event", series, caption)


def _overlap(question: Estimates, overlap: Overlap) -> _Chart:
    series = []
    for level, counts in overlap.counts.items():
        edges = np.linspace(0, 1, len(counts) + 1).repeat(2)[1:-1]
        shares = np.repeat(counts, 2) / sum(counts)
        series.append(_Series(f"{question.exposure} = {level}", edges.tolist(), shares.tolist()))
    _, *others = overlap.counts
    x_title = f"Propensity of {question.exposure} = {' or '.join(others)}"
    rows = "all" if overlap.rows == overlap.of else f"{overlap.rows:,} of"
    caption = (
        "A propensity is a row's chance of the exposure, given the adjusted columns, were the "
        f"groups of one size. They overlap in {rows} {overlap.of:,} rows."
    )
    return _Chart("Overlap of the groups", x_title, "Share of the group", series, caption)


def _body(chart: _Chart, width: int) -> shapes.Body:
    xs = [x for each in chart.series for x in each.xs]
    ys = [y for each in chart.series for y in (chart.baseline, *each.ys, *np.ravel(each.limits))]
    x_ticks, y_ticks = shapes.round_ticks(min(xs), max(xs)), shapes.round_ticks(min(ys), max(ys))
    right, bottom = width - 16, 8 + _HEIGHT

    def across(x: float) -> float:
        return float(np.interp(x, [x_ticks[0], x_ticks[-1]], [_LEFT, right]))

    def down(y: float) -> float:
        return float(np.interp(y, [y_ticks[0], y_ticks[-1]], [bottom, 8]))

    y_title = short_labels([chart.y_title], _HEIGHT / shapes.FONT)[0]
    parts = [shapes.turned(14, 8 + _HEIGHT / 2, y_title, CENTRED)]
    for tick in y_ticks:
        parts.append(line(_LEFT, down(tick), right - _LEFT, 0, shapes.WASH))
        parts.append(text(_LEFT - 5, down(tick) + 4, f"{tick:,g}", f"{FAINT} {FLUSH_RIGHT}"))
    parts.append(line(_LEFT, down(chart.baseline), right - _LEFT, 0, QUIET, 0.8))
    parts += shapes.scale(_LEFT, right - _LEFT, bottom, [(across(x), f"{x:,g}") for x in x_ticks])
    title = shapes.prose_lines(chart.x_title, right - _LEFT)
    parts += shapes.stacked((_LEFT + right) / 2, bottom + 33, title, CENTRED)
    top = bottom + 26 + LINE * len(title)
    for k, each in enumerate(chart.series):
        colour = _COLOURS[k % len(_COLOURS)] if each.name else BLUE
        points = " ".join(
            f"{across(x):.1f},{down(y):.1f}" for x, y in zip(each.xs, each.ys, strict=True)
        )
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.8"/>'
        )
        for x, y, (low, high) in zip(each.xs, each.ys, each.limits, strict=False):
            parts.append(line(across(x), down(low), 0, down(high) - down(low), colour))
            parts.append(shapes.point(across(x), down(y), colour))
        if each.name:
            parts += shapes.swatch(_LEFT, top, colour, each.name)
            top += LINE + 2
    return shapes.Body(parts, width, top)
