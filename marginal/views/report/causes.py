"""The figure of claims: a row for each, with its probability or score, its words and its size.

Sizes are drawn in standard deviations, so that one axis serves all of them. A ratio has no place on
that axis, and a phone has no room for it. The words hold every figure.
"""

import functools
import math
from collections.abc import Sequence

from ...claims import LIKELY
from ...effects import Effect, clearest
from ...results import Findings
from ...scores import STABLE
from .. import listed
from ..listed import Pair
from ..prose import claims, sentences, sizes
from ..prose import vocabulary as words
from . import shapes
from .notes import Notes
from .shapes import BLUE, BOLD, CENTRED, FAINT, GREY, LINE, QUIET, RUST, WASH, Axis, Sheet

_WIDTH = 810


def learned_pairs(result: Findings) -> list[Pair]:
    """The listed claims, then the known causes that have a size."""
    known = listed.with_verdict(result, "known cause")
    pairs = listed.listed_claims(result) + [p for p in known if p in result.effects_by_pair]
    return [(i, j) for i, j in pairs if not result.randomized[i]]


def causes_figure(result: Findings, pairs: list[Pair], notes: Notes) -> shapes.Figure:
    """`pairs` under their verdicts. All are a trial's, or none is."""
    where = f" in {result.source}" if result.source else ""
    if result.randomized[pairs[0][0]]:
        title = f"Effects of what was randomised{where}"
        caption = [*trial_design(result, pairs), claims.trial_probability_text(result)]
    else:
        title = f"Causal claims{where} ({words.count(result.rows, 'row')})"
        caption = [f"{claims.caution(result)} {sizes.size_meaning(result)}"]
        caption.append(claims.star_text(result, pairs) or sentences.score_in_brief(result))
    draw = functools.partial(_draw, result, pairs, notes)
    return shapes.in_each_form(title, draw, _WIDTH, [*caption, *notes.footnotes(pairs)])


def trial_design(result: Findings, pairs: Sequence[Pair]) -> list[str]:
    """The arms that are compared, and the rows and the adjustment behind each outcome."""
    rows = tuple(row for pair in pairs for row in result.effects_by_pair[pair])
    causes = dict.fromkeys(row.cause for row in rows)
    said = [_arms_text(tuple(row for row in rows if row.cause == cause)) for cause in causes]
    outcomes: dict[str, dict[str, None]] = {}
    for row in rows:
        if row.has_figure:
            names = [name for name in row.adjusted_for if name not in row.other_arms]
            how = f"{words.count(row.rows, 'row')}, {sizes.adjusted_text(result, names)}"
            outcomes.setdefault(how, {})[row.effect] = None
    said += [f"For {words.joined(list(names))}: {how}." for how, names in outcomes.items()]
    return list(dict.fromkeys(said))


def _arms_text(rows: tuple[Effect, ...]) -> str:
    """`rows` are those of one randomised column."""
    first = clearest(rows)
    if first.other_arms:
        return sizes.control_text(first)
    levels = list(dict.fromkeys(row.cause_level for row in rows if row.cause_level is not None))
    if not levels or first.reference_level is None:
        return f"{first.cause} was randomised."
    arms = f"{words.joined(levels)} {'is' if len(levels) == 1 else 'are each'}"
    return f"{first.cause} was randomised: {arms} compared with {first.reference_level}."


def _draw(result: Findings, pairs: list[Pair], notes: Notes, width: int) -> Sheet:
    sheet, groups, outcome = Sheet(width), dict[str, list[Pair]](), result.main.settings.outcome
    for pair in pairs:
        on = "the outcome" if listed.is_on_outcome(result, pair) else "other columns"
        heading = claims.verdict_text(result, *pair) + f" (effects on {on})" * (outcome is not None)
        groups.setdefault(heading, []).append(pair)
    rows = [row for pair in pairs for row in _sizes(result, pair) if not math.isnan(row.size)]
    axis, bar = None, 80 if width == _WIDTH else 28
    is_trial = result.randomized[pairs[0][0]]
    sheet.text(4, 13, "Probability" if result.has_model or is_trial else "Score", BOLD)
    sheet.text(bar + 56, 13, "Size if true (95% interval)", BOLD)
    if rows and width == _WIDTH:
        ends = [max(-row.size_low, row.size_high) * row.in_deviations for row in rows]
        reach = shapes.round_up(max([0.1, *ends]), (1, 1.5, 2, 3, 5))
        axis = Axis(width - 174, width - 14, (-reach, 0, reach))
        sheet.text(axis.place(0), 13, "In standard deviations", f"{FAINT} {CENTRED}")
    sheet.top = 20
    for heading, group in groups.items():
        sheet.band(heading)
        for pair in group:
            sheet.parts.append(f'<g data-pair="{pair[0]} {pair[1]}">')
            _draw_row(sheet, result, pair, notes.mark(pair), bar, axis)
            sheet.parts.append("</g>")
    if axis:
        sheet.scale(axis)
    return sheet


def _draw_row(
    sheet: Sheet, result: Findings, pair: Pair, note: str, bar: int, axis: Axis | None
) -> None:
    truth, left, y = claims.truth_mark(result, *pair), bar + 56, sheet.top + 12
    ink = RUST if truth == "false" else BLUE if listed.is_firm(result, *pair) else QUIET
    room = (axis.start if axis else sheet.width) - left - 8
    statements = [
        (shapes.prose_lines(f"{said} [{truth}]" if truth else said, room), row)
        for said, row in _statements(result, pair)
    ]
    height = 6 + sum(LINE * len(lines) + 3 for lines, _ in statements) + LINE * bool(note)
    sheet.rect(0, sheet.top, sheet.width, height, "white")
    sheet.line(0, sheet.top + height - 0.5, sheet.width, 0, WASH)
    if axis:
        sheet.line(axis.place(0), sheet.top, 0, height, GREY)
    sheet.top += height

    value, firm = result.probability[pair], LIKELY
    if math.isnan(value) and not result.randomized[pair[0]]:
        value, firm = result.score[pair], STABLE
    if not (math.isnan(value) or result.main.settled[pair]):
        sheet.rect(4, y - 4, bar, 8, "#e4e8ee")
        sheet.rect(4, y - 4, bar * value, 8, ink, 'class="probability"')
        sheet.line(4 + bar * firm, y - 4, 0, 8, "white")  # A notch, where claims become firm.
        star = "*" if listed.is_backed(result, *pair) else ""
        sheet.text(bar + 10, y + 4, claims.belief(result, *pair) + star, BOLD)
    for lines, row in statements:
        sheet.lines(left, y + 4, lines)
        if axis and row and not math.isnan(row.size):
            ends = (row.size_low, row.size, row.size_high)
            low, size, high = (axis.place(end * row.in_deviations) for end in ends)
            sheet.interval(low, size, high, y, ink)
        y += LINE * len(lines) + 3
    if note:
        sheet.text(left, y + 4, note, f'{BOLD} fill="{RUST}"')


def _sizes(result: Findings, pair: Pair) -> Sequence[Effect]:
    """Those to draw: all of a trial's, and otherwise the clearest."""
    rows = result.effects_by_pair.get(pair, ())
    return [clearest(rows)] if rows and not result.randomized[pair[0]] else rows


def _statements(result: Findings, pair: Pair) -> list[tuple[str, Effect | None]]:
    """The words for each size. Where a note says why there is none, they leave it to that."""
    drawn, sure = _sizes(result, pair), listed.is_firm(result, *pair)
    is_noted = any(note.kind == "open doubt" for note in result.notes_on(*pair))
    if not drawn or (is_noted and not any(row.has_figure for row in drawn)):
        return [(claims.statement(result, *pair, sized=True), None)]
    ending, every = claims.through_text(result, *pair), result.effects_by_pair[pair]
    if len(drawn) < len(every):
        ending += f" (the clearest of {len(every)} sizes)"
    return [(sizes.statement(result, row, sure=sure) + ending, row) for row in drawn]
