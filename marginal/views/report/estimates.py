"""The figure of one effect: its size under each way of adjusting, and with columns left out.

All parts share one axis, in the outcome's own units. It always holds 0, or 1 for a ratio, so that
a movement is seen beside the size of the effect. A pale band carries the reported interval through
every part.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pcalg_bridge.graphs import BOLD_WIDTH, short_labels, wrap

from ...effects import (
    EARLIER,
    LEARNED,
    NO_ADJUSTMENT,
    USERS_DAG,
    Adjustment,
    Effect,
    Estimates,
    figure,
)
from ...results import Findings
from ..prose import question as prose
from ..prose import sizes
from ..prose import vocabulary as words
from . import shapes
from .notes import Notes
from .shapes import BLUE, BOLD, FAINT, FONT, INK, LINE, QUIET, RUST, line, rect, text

_WAYS = {
    NO_ADJUSTMENT: "Nothing",
    EARLIER: "Every earlier column",
    LEARNED: "What the learned graphs imply",
    USERS_DAG: "What your DAG implies",
}
_ADJUSTED = "Adjusted for"
_MOST_LEFT_OUT = 6  # Rows. The last stands for all the others, if there are more.
_MOVERS = 2  # So many are marked, as the sentence names them.
_BIN, _BARS_HEIGHT = 4, 26
_REPORTED_BAND = "#dcebf8"


class _Layout(NamedTuple):
    width: int
    label_width: int
    axis_left: int
    axis_width: int
    is_narrow: bool  # Then a row's plot stands below its words.


_WIDE = _Layout(width=700, label_width=250, axis_left=268, axis_width=270, is_narrow=False)
_NARROW = _Layout(shapes.PHONE_WIDTH, label_width=200, axis_left=20, axis_width=300, is_narrow=True)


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
    title = f"The effect of {result.columns[x]} on {question.outcome}{sizes.later_text(result, x)}"
    parts, axis = _parts(result, question), _axis_title(result, question)
    wide, narrow = (_Figure(question.lead, parts, layout).body(axis) for layout in (_WIDE, _NARROW))
    caption = [
        f"{prose.result_sentence(result, question)} {prose.adjustment_text(result, question)}",
        f"{prose.average_text(result, question)} {prose.mends_text(question)}".strip(),
        prose.confounder_text(result, question),
        "Lines are 95% intervals, and the band is that of the reported estimate.",
        *notes.footnotes([(x, y)]),
    ]
    return shapes.in_each_form(title, wide, narrow, caption)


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
    parts = {
        _ADJUSTED: [_way(question, way) for way in ways.values()],
        "As reported, but with one column left out": _left_out(question),
        "As reported, but in the marginals": _over_marginals(question),
        "Other comparisons, adjusted as the reported one": others,
    }
    opening: dict[str, list[_Row]] = (
        {f"For {_contrast(result, question, lead)}": []} if others else {}
    )
    return opening | {heading: rows for heading, rows in parts.items() if rows}


def _way(question: Estimates, way: Adjustment) -> _Row:
    row, label = question.lead_of(way), _WAYS[way.adjustment]
    if not row.has_figure:
        return _estimate(row, label)
    adjusted = [name for name in row.adjusted_for if name not in row.other_arms]
    remarks = []
    if way.adjustment != NO_ADJUSTMENT:
        names = words.joined(adjusted) if len(adjusted) <= 3 else f"{len(adjusted)} columns"
        remarks.append(
            f"{'most often ' if way.adjustment == LEARNED else ''}{names or 'no column'}"
        )
    if way.differs_by is not None:
        remarks.append(f"{way.differs_by} makes the difference")
    drawn = _estimate(row, label, question.lead)._replace(remark="; ".join(remarks))
    if way is question.reported:
        label = label if adjusted else _WAYS[NO_ADJUSTMENT]
        drawn = drawn if adjusted else drawn._replace(remark="")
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
    marked = min(_MOVERS, len(every) - 1, len(rows))
    if marked > 0:
        rows[:marked] = [row._replace(colour=RUST, is_marked=True) for row in rows[:marked]]
        rows[0] = rows[0]._replace(label=f"{rows[0].label} (moves it most)")
    rest = [each.size for each in every[len(named) :]]
    if len({figure(lead, size) for size in rest}) > 1:
        rows.append(_Row(f"without any one of {len(rest)} others", _span(lead, rest), rest))
    elif rest:
        rows.append(_Row(f"without any {'other' if rows else 'one'}", "the same"))
    return rows


def _over_marginals(question: Estimates) -> list[_Row]:
    found = question.over_marginals
    if (
        len({figure(question.lead, size) for size in found}) < 2 or len(question.left_out) < 2
    ):  # One column has had its row.
        return []
    label = f"{len(found):,} subsets of the columns"
    remark = "as a histogram"
    return [_Row(label, _span(question.lead, found), found, remark=remark)]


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


class _Figure:
    def __init__(self, lead: Effect, parts: dict[str, list[_Row]], layout: _Layout) -> None:
        self._lead, self._parts, self._layout = lead, parts, layout
        rows = [row for part in parts.values() for row in part]
        self._none = 1 if lead.is_ratio else 0
        drawn = [
            self._none,
            *(value for row in rows for value in (*row.sizes, *(row.limits or ()))),
        ]
        self._ticks = shapes.round_ticks(min(drawn), max(drawn))

    def body(self, axis_title: str) -> shapes.Body:
        layout, parts, top = self._layout, [], 0
        for heading, rows in self._parts.items():
            band, height = shapes.band(top, layout.width, heading)
            parts += band
            if heading == _ADJUSTED:
                style = f"{FAINT} {shapes.FLUSH_RIGHT}"
                parts.append(text(layout.width - 4, top + 14, "Size (95% interval)", style))
            top += height
            for row in rows:
                drawn, height = self._row(row, top)
                parts.append(drawn)
                top += height
        unit = 1 if self._lead.effect_level is None or self._lead.is_ratio else 100
        ticks = [(self._place(tick), f"{unit * tick:,g}") for tick in self._ticks]
        parts += shapes.scale(layout.axis_left, layout.axis_width, top, ticks)
        middle = layout.axis_left + layout.axis_width / 2
        title = shapes.prose_lines(axis_title, 2 * (layout.width - middle) - 8)
        parts += shapes.stacked(middle, top + 33, title, shapes.CENTRED)
        return shapes.Body(parts, layout.width, top + 24 + LINE * len(title))

    def _row(self, row: _Row, top: int) -> tuple[str, int]:
        """Its elements, and its height."""
        layout = self._layout
        style = f'{BOLD} fill="{row.colour}"' if row.is_marked else ""
        label = wrap(row.label, layout.label_width / FONT / (BOLD_WIDTH if row.is_marked else 1))
        remark_width = layout.width - 8 if layout.is_narrow else layout.label_width
        remark = shapes.prose_lines(row.remark, remark_width)
        parts = [
            *shapes.stacked(4, top + 15, label, style),
            *shapes.stacked(4, top + 15 + LINE * len(label), remark, FAINT),
            text(layout.width - 4, top + 15, row.figure, f"{style} {shapes.FLUSH_RIGHT}"),
        ]
        words_height = 6 + LINE * (len(label) + len(remark))
        plot_height = _BARS_HEIGHT + 6 if len(row.sizes) > 1 else 14
        if layout.is_narrow:
            plot_top, middle = top + words_height, top + words_height + plot_height / 2
            height = words_height + plot_height + 5
            parts.append(line(0, top + height, layout.width, 0, shapes.WASH))
        else:
            plot_top, middle = top, top + 11
            height = plot_height = max(words_height, plot_height)
        parts += self._guides(plot_top, plot_height)
        parts += self._plot(row, middle, plot_top + plot_height)
        return f'<g class="row">{"".join(parts)}</g>', height

    def _guides(self, top: float, height: float) -> list[str]:
        lead = self._lead
        size, low, high = map(self._place, (lead.value, *lead.limits))
        return [
            rect(low, top, high - low, height, _REPORTED_BAND, 'shape-rendering="crispEdges"'),
            line(size, top, 0, height, BLUE, 0.6),
            line(self._place(self._none), top, 0, height, QUIET, 0.8),
        ]

    def _plot(self, row: _Row, y: float, bottom: float) -> list[str]:
        places = list(map(self._place, row.sizes))
        if len(places) > 1:
            counts = Counter(round(place / _BIN) * _BIN for place in places)
            heights = {
                x: max(_BARS_HEIGHT * n / max(counts.values()), 2) for x, n in counts.items()
            }
            return [
                rect(x - _BIN / 2, bottom - 3 - height, _BIN - 0.6, height, QUIET, 'class="bar"')
                for x, height in sorted(heights.items())
            ]
        if not places:
            return []
        if row.limits is None:
            return [shapes.point(places[0], y, row.colour)]
        low, high = map(self._place, row.limits)
        return shapes.interval(low, places[0], high, y, row.colour)

    def _place(self, size: float) -> float:
        first, last = self._ticks[0], self._ticks[-1]
        return self._layout.axis_left + self._layout.axis_width * (size - first) / (last - first)
