"""The figure of one effect: its size under each way of adjusting, and with columns left out.

All parts share one axis, in the outcome's own units. It always holds 0, or 1 for a ratio, so that
a movement is seen beside the size of the effect. A pale band carries the reported interval through
every part.
"""

import functools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pcalg_bridge.graphs import BOLD_WIDTH, short_labels, wrap

from ...effects import LEARNED, NO_ADJUSTMENT, Adjustment, Effect, Estimates, figure
from ...results import Findings
from ..prose import claims, sizes
from ..prose import question as prose
from ..prose import vocabulary as words
from . import shapes
from .notes import Notes
from .shapes import BLUE, BOLD, FAINT, FLUSH_RIGHT, FONT, INK, LINE, QUIET, RUST, Axis, Sheet

_WIDTH = 700
_ADJUSTED = "Adjusted for"
_MOST_LEFT_OUT = 6  # Rows. The last stands for all the others, if there are more.
_BIN, _BARS_HEIGHT = 4, 26
_REPORTED_BAND = "#dcebf8"


class _Row(NamedTuple):
    """It draws one size with or without its `limits`, or else how several `sizes` are spread."""

    label: str
    figure: str
    sizes: Sequence[float] = ()
    limits: tuple[float, float] | None = None
    remark: str = ""
    colour: str = QUIET
    is_marked: bool = False


def estimates_figure(result: Findings, question: Estimates, notes: Notes) -> shapes.Figure | None:
    """None if there is no size."""
    if not question.lead.has_figure:
        return None
    x, y = result.pair(question.exposure, question.outcome)
    title = f"The effect of {claims.pair_text(result, x, y)}"
    parts, axis_title = _parts(result, question), _axis_title(result, question)
    caption = [
        f"{prose.result_sentence(result, question)} {prose.adjustment_text(result, question)}",
        f"{prose.average_text(result, question)} {prose.mends_text(question)}".strip(),
        prose.confounder_text(result, question),
        "Lines are 95% intervals, and the band is that of the reported estimate.",
        *notes.footnotes([(x, y)]),
    ]
    draw = functools.partial(_draw, question.lead, parts, axis_title)
    return shapes.in_each_form(title, draw, _WIDTH, caption)


def _parts(result: Findings, question: Estimates) -> dict[str, list[_Row]]:
    """The rows under each heading."""
    lead = question.lead
    others = [
        _estimate(row, _contrast(result, question, row))
        for row in question.reported.effects
        if row != lead
    ]
    ways: dict[object, Adjustment] = {}
    for way in question.ways:  # Those that give one figure share the first one's row.
        ways.setdefault(_estimate(question.lead_of(way), "", lead).figure, way)
    parts: dict[str, list[_Row]] = (
        {f"For {_contrast(result, question, lead)}": []} if others else {}
    )
    parts[_ADJUSTED] = [_way(question, way) for way in ways.values()]
    if question.left_out:
        parts["As reported, but with one column left out"] = _left_out(question)
    found = question.over_marginals
    # With one column to leave out, that has had its row.
    if len({figure(lead, size) for size in found}) > 1 and len(question.left_out) > 1:
        label = f"{len(found):,} subsets of the columns"
        row = _Row(label, _span(lead, found), found, remark="as a histogram")
        parts["As reported, but in the marginals"] = [row]
    if others:
        parts["Other comparisons, adjusted as the reported one"] = others
    return parts


def _way(question: Estimates, way: Adjustment) -> _Row:
    row, label = question.lead_of(way), words.capital(prose.WAYS[way.adjustment])
    if not row.has_figure:
        return _estimate(row, label)
    adjusted = [name for name in row.adjusted_for if name not in row.other_arms]
    names = words.joined(adjusted) if len(adjusted) <= 3 else f"{len(adjusted)} columns"
    remarks = [f"{'most often ' if way.adjustment == LEARNED else ''}{names or 'no column'}"]
    if way.adjustment == NO_ADJUSTMENT or (way is question.reported and not adjusted):
        label, remarks = words.capital(prose.WAYS[NO_ADJUSTMENT]), []
    if way.differs_by is not None:
        remarks.append(f"{way.differs_by} makes the difference")
    drawn = _estimate(row, label, question.lead)._replace(remark="; ".join(remarks))
    if way is question.reported:
        return drawn._replace(label=f"{label} (reported)", colour=BLUE, is_marked=True)
    return drawn


def _estimate(row: Effect, label: str, digits_of: Effect | None = None) -> _Row:
    if not row.has_figure:
        return _Row(label, "no size", remark=row.note)
    size, low, high = (figure(digits_of or row, value) for value in (row.value, *row.limits))
    return _Row(label, f"{size} ({low} to {high})", [row.value], row.limits, colour=INK)


def _left_out(question: Estimates) -> list[_Row]:
    lead, every = question.lead, question.left_out
    named = [each for each in every if figure(lead, each.size) != figure(lead, lead.value)]
    named = named[: _MOST_LEFT_OUT - 1]
    labels = short_labels([each.column for each in named], 24)
    rows = [
        _Row(f"without {label}", figure(lead, each.size), [each.size])
        for label, each in zip(labels, named, strict=True)
    ]
    marked = min(prose.MOST_MOVERS, len(every) - 1, len(rows))
    if marked > 0:
        rows[:marked] = [row._replace(colour=RUST, is_marked=True) for row in rows[:marked]]
        rows[0] = rows[0]._replace(label=f"{rows[0].label} (moves it most)")
    rest = [each.size for each in every[len(named) :]]
    if len({figure(lead, size) for size in rest}) > 1:
        rows.append(_Row(f"without any one of {len(rest)} others", _span(lead, rest), rest))
    elif rest:
        rows.append(_Row(f"without any {'other' if rows else 'one'}", "the same"))
    return rows


def _span(lead: Effect, found: Sequence[float]) -> str:
    return f"from {figure(lead, min(found))} to {figure(lead, max(found))}"


def _has_several_shares(question: Estimates) -> bool:
    return len({row.effect_level for row in question.reported.effects}) > 1


def _contrast(result: Findings, question: Estimates, row: Effect) -> str:
    cause = sizes.cause_text(row, result.columns[result.pair(row.cause, row.effect)[0]])
    return f"{cause} on {sizes.effect_text(row)}" if _has_several_shares(question) else cause


def _axis_title(result: Findings, question: Estimates) -> str:
    """It names the levels that all rows share."""
    lead, (x, _) = question.lead, result.pair(question.exposure, question.outcome)
    what = "the share" if _has_several_shares(question) else sizes.effect_text(lead)
    said = f"Change in {what}{sizes.later_text(result, x)}"
    if lead.is_ratio:
        said = f"{lead.ratio_of.capitalize()} ratio"
    if lead.cause_level is None:
        said += f" per unit of {result.columns[x]}"
    elif len(question.reported.effects) == 1:
        said += f" for {sizes.cause_text(lead, result.columns[x])}"
    return said if lead.effect_level is None or lead.is_ratio else f"{said}, in percentage points"


def _draw(lead: Effect, parts: dict[str, list[_Row]], axis_title: str, width: int) -> Sheet:
    rows = [row for part in parts.values() for row in part]
    drawn = [value for row in rows for value in (*row.sizes, *(row.limits or ()))]
    sheet, ticks = Sheet(width), shapes.round_ticks([int(lead.is_ratio), *drawn])
    axis = Axis(268, 538, ticks) if width == _WIDTH else Axis(20, 320, ticks)
    for heading, rows in parts.items():
        sheet.band(heading)
        if heading == _ADJUSTED:
            sheet.text(width - 4, sheet.top - 5, "Size (95% interval)", f"{FAINT} {FLUSH_RIGHT}")
        for row in rows:
            sheet.parts.append('<g class="row">')
            _draw_row(sheet, axis, lead, row)
            sheet.parts.append("</g>")
    sheet.scale(axis, axis_title, unit=1 if lead.effect_level is None or lead.is_ratio else 100)
    return sheet


def _draw_row(sheet: Sheet, axis: Axis, lead: Effect, row: _Row) -> None:
    top, is_wide = sheet.top, sheet.width == _WIDTH
    style = f'{BOLD} fill="{row.colour}"' if row.is_marked else ""
    label = wrap(row.label, (250 if is_wide else 200) / FONT / (BOLD_WIDTH if row.is_marked else 1))
    remark = shapes.prose_lines(row.remark, 250 if is_wide else sheet.width - 8)
    sheet.lines(4, top + 15, label, style)
    sheet.lines(4, top + 15 + LINE * len(label), remark, FAINT)
    sheet.text(sheet.width - 4, top + 15, row.figure, f"{style} {FLUSH_RIGHT}")
    words_height = 6 + LINE * (len(label) + len(remark))
    height = _BARS_HEIGHT + 6 if len(row.sizes) > 1 else 14  # Of the plot.
    if is_wide:
        y, height = top + 11, max(words_height, height)
        sheet.top += height
    else:  # The plot stands below the words.
        top += words_height
        y, sheet.top = top + height / 2, top + height + 5
        sheet.line(0, sheet.top, sheet.width, 0, shapes.WASH)

    size, low, high = map(axis.place, (lead.value, *lead.limits))
    sheet.rect(low, top, high - low, height, _REPORTED_BAND, 'shape-rendering="crispEdges"')
    sheet.line(size, top, 0, height, BLUE, 0.6)
    sheet.line(axis.place(int(lead.is_ratio)), top, 0, height, QUIET, 0.8)
    places = list(map(axis.place, row.sizes))
    if len(places) > 1:
        counts = Counter(round(place / _BIN) * _BIN for place in places)
        for x, count in sorted(counts.items()):
            bar = max(_BARS_HEIGHT * count / max(counts.values()), 2)
            sheet.rect(x - _BIN / 2, top + height - 3 - bar, _BIN - 0.6, bar, QUIET, 'class="bar"')
    elif row.limits is not None:
        low, high = map(axis.place, row.limits)
        sheet.interval(low, places[0], high, y, row.colour)
    elif places:
        sheet.point(places[0], y, row.colour)
