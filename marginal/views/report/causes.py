"""The figure of claims: a row for each, with its probability or score, its words and its size.

Sizes are drawn in standard deviations, so that one axis serves all of them. A ratio has no place on
that axis, and a phone has no room for it. The words hold every figure.
"""

import math
from collections.abc import Sequence

import numpy as np

from ...claims import LIKELY
from ...effects import Effect
from ...results import Findings
from ...scores import STABLE
from .. import listed
from ..listed import Pair
from ..prose import claims, sentences, sizes
from ..prose import vocabulary as words
from . import shapes
from .notes import Notes
from .shapes import BLUE, BOLD, CENTRED, FAINT, GREY, LINE, QUIET, RUST, line, rect, text

_WIDTH, _SIZE_AXIS = 810, 160
_TOP = 20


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
    wide, narrow = (_Figure(result, pairs, notes, w).body() for w in (_WIDTH, shapes.PHONE_WIDTH))
    return shapes.in_each_form(title, wide, narrow, [*caption, *notes.footnotes(pairs)])


def trial_design(result: Findings, pairs: Sequence[Pair]) -> list[str]:
    """The arms that are compared, and the rows and the adjustment behind each outcome."""
    rows = [row for pair in pairs for row in result.effects_by_pair.get(pair, ())]
    by_cause: dict[str, list[Effect]] = {}
    outcomes: dict[tuple[int, tuple[str, ...]], dict[str, None]] = {}
    for row in rows:
        by_cause.setdefault(row.cause, []).append(row)
        if row.has_figure:
            adjusted = tuple(name for name in row.adjusted_for if name not in row.other_arms)
            outcomes.setdefault((row.rows, adjusted), {})[row.effect] = None
    said = list(dict.fromkeys(map(_arms_text, by_cause.values())))
    for (count, adjusted), names in outcomes.items():
        how = f"adjusted for {words.joined(adjusted)}" if adjusted else "not adjusted"
        said.append(f"For {words.joined(list(names))}: {words.count(count, 'row')}, {how}.")
    return said


def _arms_text(rows: Sequence[Effect]) -> str:
    """`rows` are those of one randomised column."""
    first = max(rows, key=lambda row: row.clarity)
    if first.other_arms:
        arms = words.joined(sorted([first.cause, *first.other_arms]))
        return f"The arms {arms} are each compared with the rows that are in none of them."
    levels = list(dict.fromkeys(row.cause_level for row in rows if row.cause_level is not None))
    if not levels or first.reference_level is None:
        return f"{first.cause} was randomised."
    arms = f"{words.joined(levels)} {'is' if len(levels) == 1 else 'are each'}"
    return f"{first.cause} was randomised: {arms} compared with {first.reference_level}."


class _Figure:
    def __init__(self, result: Findings, pairs: list[Pair], notes: Notes, width: int) -> None:
        self._result, self._pairs, self._notes, self._width = result, pairs, notes, width
        rows = [row for pair in pairs for row in _sizes(result, pair) if not math.isnan(row.size)]
        self._has_axis, self._reach = bool(rows) and width == _WIDTH, _reach(rows)
        self._bar = 80 if width == _WIDTH else 28
        self._words_left = self._bar + 56
        self._size_left = width - _SIZE_AXIS - 14
        self._words_width = (self._size_left if self._has_axis else width) - self._words_left - 8

    def body(self) -> shapes.Body:
        result, groups = self._result, dict[str, list[Pair]]()
        for pair in self._pairs:
            groups.setdefault(_heading(result, *pair), []).append(pair)
        is_trial = result.randomized[self._pairs[0][0]]
        measure = "Probability" if result.has_model or is_trial else "Score"
        parts, top = [text(4, 13, measure, BOLD)], _TOP
        parts.append(text(self._words_left, 13, "Size if true (95% interval)", BOLD))
        for heading, pairs in groups.items():
            band, height = shapes.band(top, self._width, heading)
            parts += band
            top += height
            for pair in pairs:
                row, height = self._row(pair, top)
                parts.append(row)
                top += height
        if not self._has_axis:
            return shapes.Body(parts, self._width, top)
        ticks = [(self._place(tick), f"{tick:g}") for tick in (-self._reach, 0, self._reach)]
        parts.append(text(self._place(0), 13, "In standard deviations", f"{FAINT} {CENTRED}"))
        parts += shapes.scale(self._size_left, _SIZE_AXIS, top, ticks)
        return shapes.Body(parts, self._width, top + 22)

    def _row(self, pair: Pair, top: int) -> tuple[str, int]:
        """Its elements, and its height."""
        colour = BLUE if listed.is_firm(self._result, *pair) else QUIET
        truth, note = claims.truth_mark(self._result, *pair), self._notes.mark(pair)
        colour = RUST if truth == "false" else colour
        parts, y = self._belief(pair, top + 12, colour), top + 12
        for said, row in _statements(self._result, pair):
            lines = shapes.prose_lines(f"{said} [{truth}]" if truth else said, self._words_width)
            parts += shapes.stacked(self._words_left, y + 4, lines)
            if self._has_axis and row is not None and not math.isnan(row.size):
                ends = (row.size_low, row.size, row.size_high)
                low, size, high = (self._place(end * row.in_deviations) for end in ends)
                parts += shapes.interval(low, size, high, y, colour)
            y += LINE * len(lines) + 3
        if note:
            parts.append(text(self._words_left, y + 4, note, f'{BOLD} fill="{RUST}"'))
            y += LINE
        height = y - top - 6
        ground = [rect(0, top, self._width, height, "white")]
        ground.append(line(0, top + height - 0.5, self._width, 0, shapes.WASH))
        if self._has_axis:
            ground.append(line(self._place(0), top, 0, height, GREY))
        return f'<g data-pair="{pair[0]} {pair[1]}">{"".join(ground + parts)}</g>', height

    def _belief(self, pair: Pair, y: float, colour: str) -> list[str]:
        """A bar, with a notch where claims become firm."""
        result = self._result
        value, firm = result.probability[pair], LIKELY
        if np.isnan(value) and not result.randomized[pair[0]]:
            value, firm = result.score[pair], STABLE
        if np.isnan(value) or result.main.settled[pair]:
            return []
        star = "*" if listed.is_backed(result, *pair) else ""
        return [
            rect(4, y - 4, self._bar, 8, "#e4e8ee"),
            rect(4, y - 4, self._bar * value, 8, colour, 'class="probability"'),
            line(4 + self._bar * firm, y - 4, 0, 8, "white"),
            text(self._bar + 10, y + 4, claims.belief(result, *pair) + star, BOLD),
        ]

    def _place(self, deviations: float) -> float:
        return self._size_left + _SIZE_AXIS * (1 + deviations / self._reach) / 2


def _heading(result: Findings, i: int, j: int) -> str:
    verdict, outcome = listed.verdict(result, i, j).capitalize(), result.main.settings.outcome
    if verdict == "Open":
        verdict = "Open, as the table cannot tell"
    if outcome is None:
        return verdict
    effect = "the outcome" if result.pag.nodes[j] == outcome else "other columns"
    return f"{verdict} (effects on {effect})"


def _sizes(result: Findings, pair: Pair) -> Sequence[Effect]:
    """Those to draw: all of a trial's, and otherwise the clearest."""
    rows, clearest = result.effects_by_pair.get(pair, ()), result.clearest_effect(*pair)
    if clearest is not None and not result.randomized[pair[0]]:
        return [clearest]
    return rows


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


def _reach(rows: Sequence[Effect]) -> float:
    """A round number of standard deviations, within which every interval lies."""
    ends = [max(-row.size_low, row.size_high) * row.in_deviations for row in rows]
    farthest = max([0.1, *ends])
    power = 10 ** math.floor(math.log10(farthest))
    return next(step * power for step in (1, 1.5, 2, 3, 5, 10) if step * power >= farthest)
