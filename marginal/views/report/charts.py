"""The report's charts: a dose's curve, survival, and overlap."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pcalg_bridge.graphs import short_labels

from ...effects import Effect, Estimates, Overlap, Survival
from ...results import Findings
from ..prose.question import adjustment_text, result_sentence
from ..prose.sizes import effect_text
from . import shapes
from .notes import Notes
from .shapes import BLUE, CENTRED, FAINT, INK, ORANGE, QUIET, Axis, Sheet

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
    caption: str = ""
    baseline: float = 0  # The vertical axis holds it, and marks it with a line.


def evidence_figures(
    result: Findings, question: Estimates, notes: Notes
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
    figures, footnotes = {}, notes.footnotes([result.pair(question.exposure, question.outcome)])
    for name, chart in charts.items():
        draw, caption = functools.partial(_draw, chart), [chart.caption, answer, *footnotes]
        forms = shapes.in_each_form(chart.title, draw, _WIDTH, caption)
        figures[name] = forms, f"{chart.title}. {chart.caption}"
    return figures


def _dose(curve: tuple[Effect, ...]) -> _Chart:
    first = curve[0]
    none = 1.0 if first.is_ratio else 0.0
    points = [(float(str(row.cause_level)), row.value, row.limits) for row in curve]
    doses, values, limits = zip(
        *sorted([*points, (float(str(first.reference_level)), none, (none, none))]), strict=True
    )
    what = f"{first.ratio_of.capitalize()} ratio" if none else f"Change in {effect_text(first)}"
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


def _draw(chart: _Chart, width: int) -> Sheet:
    xs = [x for each in chart.series for x in each.xs]
    ys = [y for each in chart.series for y in (chart.baseline, *each.ys, *np.ravel(each.limits))]
    across = Axis(_LEFT, width - 16, shapes.round_ticks(xs))
    down, sheet = Axis(8 + _HEIGHT, 8, shapes.round_ticks(ys)), Sheet(width)
    (y_title,) = short_labels([chart.y_title], (_HEIGHT + 16) / shapes.FONT)
    sheet.text(-8 - _HEIGHT / 2, 14, y_title, f'transform="rotate(-90)" {CENTRED}')
    for tick in down.ticks:
        sheet.line(_LEFT, down.place(tick), across.end - _LEFT, 0, shapes.WASH)
        sheet.text(_LEFT - 5, down.place(tick) + 4, f"{tick:,g}", f"{FAINT} {shapes.FLUSH_RIGHT}")
    sheet.line(_LEFT, down.place(chart.baseline), across.end - _LEFT, 0, QUIET, 0.8)
    sheet.top = down.start
    sheet.scale(across, chart.x_title)
    colours = _COLOURS if len(chart.series) > 1 else [BLUE]
    for each, colour in zip(chart.series, itertools.cycle(colours)):
        places = list(zip(map(across.place, each.xs), map(down.place, each.ys), strict=True))
        points = " ".join(dict.fromkeys(f"{x:.1f},{y:.1f}" for x, y in places))
        pen = f'stroke="{colour}" stroke-width="1.8"'
        sheet.parts.append(f'<polyline points="{points}" fill="none" {pen}/>')
        for (x, y), (low, high) in zip(places, each.limits, strict=False):
            sheet.line(x, down.place(low), 0, down.place(high) - down.place(low), colour)
            sheet.point(x, y, colour)
        if each.name:
            sheet.rect(_LEFT, sheet.top, 12, 12, colour)
            sheet.text(_LEFT + 17, sheet.top + 10, each.name)
            sheet.top += shapes.LINE + 2
    return sheet
