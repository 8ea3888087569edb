"""The figure of claims: a row for each, with its probability and its size.

Sizes are drawn in standard deviations, so that one axis serves all of them, and are written in the
columns' own units. Where there is no probability, the score and its range stand in its place.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pcalg_bridge.graphs import BOLD_WIDTH, svg_text, text_width, wrap

from ...claims import LIKELY, OPEN
from ...effects import Effect
from ...results import Findings
from ...scores import STABLE
from .. import listed
from ..listed import Pair
from ..prose import claims, sentences, sizes
from ..prose import vocabulary as words
from . import shapes
from .names import short_names
from .notes import Notes
from .shapes import BLUE, BOLD, CENTRED, FAINT, FONT, GREY, LINE, QUIET, RUST, line, rect, text

_BELIEF_AXIS, _SIZE_AXIS = 80, 160
_USUAL_WIDTH = 810
_NAME_EMS, _LABEL_EMS, _LEAST_WORDS_EMS = 27, 21, 18.5
_MOST_SIZES = 4  # Of one pair. Beyond that, only the clearest is drawn.
_MOST_OPEN = 5
_TOP = 34
_UNCLEAR = (
    "A claim with no clear change says only that some path leads there. Its effect is small, or "
    "depends on what is adjusted for."
)
_BETWEEN_SIZES = 0.4  # In lines.


class _LabelLine(NamedTuple):
    """Any part may be empty."""

    cause: str = ""
    verb: str = ""
    effect: str = ""
    when: str = ""

    @property
    def ems(self) -> float:
        return text_width(" ".join(filter(None, self)))


def learned_pairs(result: Findings) -> list[Pair]:
    """The listed claims, or else the nearest to one; then the known causes that have a size.

    Beside the answer to a question, only firm claims are listed.
    """
    pairs = listed.listed_claims(result) if result.question is None else listed.firm_claims(result)
    if not pairs and result.has_model and result.question is None:
        still_open = listed.with_verdict(result, "open")
        pairs = [pair for pair in still_open if result.probability[pair] >= OPEN][:_MOST_OPEN]
    known = listed.with_verdict(result, "known cause")
    pairs += [pair for pair in known if pair in result.effects_by_pair]
    return [(i, j) for i, j in pairs if not result.randomized[i]]


def causes_figure(result: Findings, pairs: Sequence[Pair], notes: Notes) -> shapes.Figure:
    """`pairs` under their verdicts. All are a trial's, or none is."""
    where = f" in {result.source}" if result.source else ""
    if result.randomized[pairs[0][0]]:
        title = f"Effects of what was randomised{where}"
        caption = [*trial_design(result, pairs), claims.trial_probability_text(result)]
    else:
        title = f"Causal claims{where} ({words.count(result.rows, 'row')})"
        has_sizes = any(pair in result.effects_by_pair for pair in pairs)
        caption = [f"{claims.caution(result)} {sizes.SIZE_MEANING if has_sizes else ''}"]
        caption += [] if result.has_model else [sentences.score_in_brief(result)]
    wide, narrow = (_Figure(result, pairs, notes, is_narrow).body() for is_narrow in (False, True))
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
    """The claim, its probability or score, its size, and the size in words.

    They run from left to right. If the figure `is_narrow`, the two plots stand below the claim, and
    the words below them.
    """

    def __init__(
        self, result: Findings, pairs: Sequence[Pair], notes: Notes, is_narrow: bool
    ) -> None:
        self._result, self._notes, self._is_narrow = result, notes, is_narrow
        self._firm = set(listed.firm_claims(result))
        self._by_probability = not all(np.isnan(result.probability[pair]) for pair in pairs)
        self._groups: dict[str, list[Pair]] = {}
        for pair in pairs:
            self._groups.setdefault(_heading(result, *pair), []).append(pair)
        self._sizes = {pair: _sizes(result, pair) for pair in pairs}
        rows = [row for found in self._sizes.values() for row in found]
        self._has_sizes, self._reach = bool(rows), _reach(rows)

        ems: float = _LABEL_EMS if self._has_sizes else _LABEL_EMS + _NAME_EMS
        if is_narrow:
            ems = (shapes.PHONE_WIDTH - 8) / FONT / BOLD_WIDTH
        names = short_names(result, _NAME_EMS)
        self._labels = {pair: _label(result, pair, names, ems) for pair in pairs}
        if is_narrow:
            self._belief_left, self._size_left, self._words_left = 10, 164, 4
            self._width = shapes.PHONE_WIDTH
            self._words_ems = (self._width - 8) / FONT
            return
        widths = [part.ems for label in self._labels.values() for part in label]
        self._belief_left = round(16 + FONT * BOLD_WIDTH * max(*widths, 10))
        self._size_left = self._belief_left + _BELIEF_AXIS + (62 if self._by_probability else 140)
        self._words_left = self._size_left + _SIZE_AXIS + 16
        self._words_ems = max((_USUAL_WIDTH - self._words_left) / FONT, _LEAST_WORDS_EMS)
        self._width = self._words_left + round(FONT * self._words_ems)
        if not self._has_sizes:
            self._width = self._size_left + 12

    def body(self) -> shapes.Body:
        parts, top = [], _TOP
        for heading, pairs in self._groups.items():
            band, height = shapes.band(top, self._width, heading)
            parts += band
            top += height
            for pair in pairs:
                row, height = self._row(pair, top)
                parts.append(row)
                top += height
        parts += self._axes(top)
        said = (self._on_confounders(), self._on_unclear_sizes())
        key = [part for each in said for part in shapes.prose_lines(each, self._width - 8)]
        parts += shapes.stacked(4, top + 34, key, FAINT)
        return shapes.Body(parts, self._width, top + 24 + LINE * len(key))

    def _row(self, pair: Pair, top: int) -> tuple[str, int]:
        """Its elements, and its height. Lines are counted from the row's first."""

        def middle_of(number: float) -> int:
            return round(top + 12 + LINE * number)

        colour, label = BLUE if pair in self._firm else QUIET, self._labels[pair]
        parts = [_label_svg(part, middle_of(k) + 4) for k, part in enumerate(label)]
        label_lines, mark = len(label), self._notes.mark(pair)
        if mark:
            parts.append(text(4, middle_of(label_lines) + 4, mark, f'class="note" fill="{RUST}"'))
            label_lines += 1
        first = label_lines if self._is_narrow else 0
        used: float = first
        parts += self._probability(pair, middle_of(first), colour)
        parts += self._score(pair, middle_of(first), colour)
        drawn, every = self._sizes[pair], self._result.effects_by_pair.get(pair, ())
        if self._is_narrow and drawn and not self._by_probability:
            used += 1  # The score's range takes the line.
        for place, row in enumerate(drawn):
            used += _BETWEEN_SIZES if place else 0
            parts += self._size(row, middle_of(used), colour)
            used += 1 if self._is_narrow else 0
            lines = _in_words(row, self._words_ems)
            if len(drawn) < len(every):
                lines.append(f"the clearest of {len(every)} sizes")
            parts += shapes.stacked(self._words_left, middle_of(used) + 4, lines)
            used += len(lines)
        height = 9 + round(LINE * max(label_lines, used, first + 1))
        if self._has_sizes and not self._is_narrow:
            parts.insert(0, line(self._size_place(0), top, 0, height, GREY))
        if self._is_narrow or height > 9 + LINE:
            parts.insert(0, line(0, top + height - 0.5, self._width, 0, shapes.WASH))
        ground = rect(0, top, self._width, height, "white")
        return f'<g data-pair="{pair[0]} {pair[1]}">{ground}{"".join(parts)}</g>', height

    def _is_learned(self, pair: Pair) -> bool:
        result = self._result
        return result.has_model and not (result.randomized[pair[0]] or result.main.settled[pair])

    def _is_backed(self, pair: Pair) -> bool:
        return self._is_learned(pair) and not self._result.assumes_no_confounder[pair]

    def _on_unclear_sizes(self) -> str:
        for pair, rows in self._sizes.items():
            sized = [row for row in rows if not math.isnan(row.size)]
            if pair in self._firm and sized and not any(row.sign for row in sized):
                return _UNCLEAR
        return ""

    def _on_confounders(self) -> str:
        backed = [self._is_backed(pair) for pair in self._labels if self._is_learned(pair)]
        if not any(backed):
            subject = "All assume" if len(backed) > 1 else "It assumes"
            return f"{subject} that no hidden column causes both." if backed else ""
        others = "" if all(backed) else " The others assume that there is none."
        return f"* FCI backs it even with hidden confounders.{others}"

    def _probability(self, pair: Pair, y: float, colour: str) -> list[str]:
        probability, left = self._result.probability[pair], self._belief_left
        if np.isnan(probability) or self._result.main.settled[pair]:
            return []
        figure = words.chance(probability) + ("*" if self._is_backed(pair) else "")
        return [
            rect(left, y - 4, _BELIEF_AXIS, 8, "#e4e8ee"),
            rect(left, y - 4, _BELIEF_AXIS * probability, 8, colour, 'class="probability"'),
            line(left + _BELIEF_AXIS * LIKELY, y - 4, 0, 8, "white"),
            text(left + _BELIEF_AXIS + 8, y + 4, figure, BOLD),
        ]

    def _score(self, pair: Pair, y: float, colour: str) -> list[str]:
        run = self._result.main
        if self._by_probability or run.settled[pair] or np.isnan(run.score[pair]):
            return []
        score, low, high = (values[pair] for values in (run.score, *run.interval))
        start, middle, end = map(self._score_place, (low, score, high))
        figure = f"{words.number(score)} ({words.number(low)} to {words.number(high)})"
        return [
            line(self._score_place(STABLE), y - 7, 0, 14, GREY),
            *shapes.interval(start, middle, end, y, colour),
            text(self._belief_left + _BELIEF_AXIS + 8, y + 4, figure),
        ]

    def _size(self, row: Effect, y: float, colour: str) -> list[str]:
        if math.isnan(row.size):
            return []
        low, size, high = (
            self._size_place(value * row.in_deviations)
            for value in (row.size_low, row.size, row.size_high)
        )
        parts = shapes.interval(low, size, high, y, colour)
        if self._is_narrow:  # A line down the whole row would cross the words.
            track = line(self._size_left, y, _SIZE_AXIS, 0, shapes.WASH)
            parts = [track, line(self._size_place(0), y - 7, 0, 14, GREY), *parts]
        return parts

    def _score_place(self, score: float) -> float:
        return self._belief_left + _BELIEF_AXIS * (1 + score) / 2

    def _size_place(self, deviations: float) -> float:
        return self._size_left + _SIZE_AXIS * (1 + deviations / self._reach) / 2

    def _axes(self, bottom: float) -> list[str]:
        """The headings above the rows, and the scales below them."""
        left = self._belief_left
        if self._by_probability:
            parts = [text(left, 13, "Probability", BOLD), text(left, 27, "of a cause", FAINT)]
            parts += _scale(left, _BELIEF_AXIS, bottom, ["0", "", "100%"])
        else:
            parts = [text(left, 13, "Score", BOLD), text(left, 27, "and its range", FAINT)]
            parts += _scale(left, _BELIEF_AXIS, bottom, ["-1", "0", "1"])
        if not self._has_sizes:
            return parts
        middle, reach = self._size_place(0), f"{self._reach:g}"
        parts += [
            text(middle, 13, "Size, with 95% interval", f"{BOLD} {CENTRED}"),
            text(middle, 27, "in standard deviations", f"{FAINT} {CENTRED}"),
            *_scale(self._size_left, _SIZE_AXIS, bottom, [f"-{reach}", "0", reach]),
        ]
        if not self._is_narrow:
            parts.append(text(self._words_left, 27, "in the columns' own units", FAINT))
        return parts


def _heading(result: Findings, i: int, j: int) -> str:
    verdict, outcome = listed.verdict(result, i, j).capitalize(), result.main.settings.outcome
    if verdict == "Open":
        verdict = "Open, as the table cannot tell"
    if outcome is None:
        return verdict
    effect = "the outcome" if result.pag.nodes[j] == outcome else "other columns"
    return f"{verdict} (effects on {effect})"


def _label(result: Findings, pair: Pair, names: Sequence[str], ems: float) -> list[_LabelLine]:
    """On as few lines as there is room for."""
    cause, effect, verb = names[pair[0]], names[pair[1]], claims.verb(result, *pair)
    when = sizes.later_text(result, pair[0]).strip()
    whole, ending = _LabelLine(cause, verb, effect), _LabelLine(verb=verb, effect=effect)
    cause_lines = [_LabelLine(cause=part) for part in wrap(cause, ems)]
    if whole.ems <= ems:
        lines = [whole]
    elif ending.ems <= ems:
        lines = [*cause_lines, ending]
    else:
        effect_lines = [_LabelLine(effect=part) for part in wrap(effect, ems)]
        lines = [*cause_lines, _LabelLine(verb=verb), *effect_lines]
    last = lines[-1]._replace(when=when)
    return [*lines[:-1], last] if last.ems <= ems or not when else [*lines, _LabelLine(when=when)]


def _label_svg(part: _LabelLine, y: float) -> str:
    cause, effect = (
        f"<tspan {BOLD}>{svg_text(name)}</tspan>" if name else ""
        for name in (part.cause, part.effect)
    )
    said = " ".join(filter(None, [cause, part.verb, effect, part.when]))
    return f'<text x="4" y="{y:g}">{said}</text>'


def _sizes(result: Findings, pair: Pair) -> Sequence[Effect]:
    """Those to draw. A trial's are all drawn."""
    rows, clearest = result.effects_by_pair.get(pair, ()), result.clearest_effect(*pair)
    if clearest is not None and len(rows) > _MOST_SIZES and not result.randomized[pair[0]]:
        return [clearest]
    return rows


def _in_words(row: Effect, ems: float) -> list[str]:
    """Lines that keep the interval whole."""
    size, interval = sizes.short_parts(row)
    if not interval:
        return wrap(size if row.has_figure else f"{size}: {row.note}", ems)
    ending = f"{interval}{' per unit' if row.cause_level is None else ''}"
    *lines, last = wrap(size, ems)
    if text_width(f"{last} {ending}") <= ems:
        return [*lines, f"{last} {ending}"]
    return [*lines, last, ending]


def _reach(rows: Sequence[Effect]) -> float:
    """A round number of standard deviations, within which every interval lies."""
    sized = [row for row in rows if not math.isnan(row.size)]
    ends = [max(-row.size_low, row.size_high) * row.in_deviations for row in sized]
    farthest = max([0.1, *ends])
    power = 10 ** math.floor(math.log10(farthest))
    return next(step * power for step in (1, 1.5, 2, 3, 5, 10) if step * power >= farthest)


def _scale(left: float, width: float, y: float, labels: Sequence[str]) -> list[str]:
    places = np.linspace(left, left + width, len(labels))
    return shapes.scale(left, width, y, zip(places, labels, strict=True))
