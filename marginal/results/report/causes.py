"""The figure that the report leads with: a row per claim, with its probability and its size.

Sizes are drawn in standard deviations, so that one axis serves all of them, and are written in the
columns' own units. Where there is no probability, the score and its range stand in its place.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pcalg_bridge.graphs import BOLD_WIDTH, short_labels, svg_text, text_width, wrap

from ...claims import LIKELY, OPEN, Effect
from ...scores import STABLE
from ..findings import Findings
from ..prose import claims, sizes
from ..prose import vocabulary as words
from ..prose.claims import Pair
from .shapes import BLUE, GREY, INK, QUIET, rect, svg, text

_FONT, _LINE = 12, 15  # In pixels, as are the widths of the two axes.
_BELIEF_AXIS, _SIZE_AXIS = 80, 160
_USUAL_WIDTH = 810
_NAME_EMS, _LABEL_EMS, _LEAST_WORDS_EMS = 27, 19, 18.5
_MOST_SIZES = 4  # Of one pair. Beyond that, only the clearest is drawn.
_MOST_OPEN = 5
_TOP = 34
_CENTRED, _BOLD, _FAINT = 'text-anchor="middle"', 'font-weight="bold"', f'fill="{QUIET}"'
_ASSUMES = "* rests on there being no hidden confounder of the two"


class _LabelLine(NamedTuple):
    """Any part may be empty."""

    cause: str = ""
    verb: str = ""
    effect: str = ""

    @property
    def ems(self) -> float:
        return text_width(" ".join(self).strip())


def learned_pairs(result: Findings) -> list[Pair]:
    """The listed claims, or else the nearest to one; then the known causes that have a size."""
    pairs = claims.listed_claims(result)
    if not pairs and result.has_model:
        still_open = claims.with_verdict(result, "open")
        pairs = [pair for pair in still_open if result.probability[pair] >= OPEN][:_MOST_OPEN]
    known = claims.with_verdict(result, "known cause")
    pairs += [pair for pair in known if pair in result.effects_by_pair]
    return [(i, j) for i, j in pairs if not result.randomized[i]]


def causes_svg(result: Findings, pairs: Sequence[Pair]) -> str:
    """`pairs` under their verdicts; empty if there are none."""
    return _Figure(result, pairs).svg() if pairs else ""


class _Figure:
    """From left to right: the claim, its probability or score, its size, and the size in words."""

    def __init__(self, result: Findings, pairs: Sequence[Pair]) -> None:
        self._result = result
        self._firm = set(claims.firm_claims(result))
        self._assumes = result.assumes_no_confounder
        self._by_probability = not all(np.isnan(result.probability[pair]) for pair in pairs)
        self._groups: dict[str, list[Pair]] = {}
        for pair in pairs:
            self._groups.setdefault(_heading(result, *pair), []).append(pair)
        self._sizes = {pair: _sizes(result, pair) for pair in pairs}
        rows = [row for found in self._sizes.values() for row in found]
        self._has_sizes, self._reach = bool(rows), _reach(rows)
        names = short_labels(result.pag.nodes, _NAME_EMS)
        ems = _LABEL_EMS if self._has_sizes else _LABEL_EMS + _NAME_EMS
        self._labels = {
            (i, j): _label(names[i], claims.verb(result, i, j), names[j], ems) for i, j in pairs
        }

        widths = [line.ems for label in self._labels.values() for line in label]
        self._belief_left = round(16 + _FONT * BOLD_WIDTH * max(*widths, 10))
        self._size_left = self._belief_left + _BELIEF_AXIS + 62
        self._words_left = self._size_left + _SIZE_AXIS + 16
        self._words_ems = max((_USUAL_WIDTH - self._words_left) / _FONT, _LEAST_WORDS_EMS)
        self._width = self._words_left + round(_FONT * self._words_ems)
        if not self._has_sizes:
            self._width = self._size_left + 90

    def svg(self) -> str:
        parts, top = [], _TOP
        for heading, pairs in self._groups.items():
            parts.append(rect(0, top, self._width, 19, "#eef1f5"))
            parts.append(text(4, top + 14, heading, _FAINT))
            top += 19
            for pair in pairs:
                row, height = self._row(pair, top)
                parts.append(row)
                top += height
        parts += self._axes(top)
        top += 20
        if any(self._assumes[pair] for pair in self._labels):
            parts.append(text(4, top + 12, _ASSUMES, _FAINT))
            top += 18
        name = f"{words.count(len(self._labels), 'claim')}, which the table of pairs also holds"
        return svg(name, self._width, top, parts)

    def _row(self, pair: Pair, top: int) -> tuple[str, int]:
        """Its elements, and its height."""
        colour = BLUE if pair in self._firm else QUIET
        first = top + 12  # The middle of its first line.
        parts = [
            _label_svg(line, first + 4 + _LINE * k) for k, line in enumerate(self._labels[pair])
        ]
        parts += self._probability(pair, first, colour)
        parts += self._score(pair, first, colour)
        used = 0
        drawn, every = self._sizes[pair], self._result.effects_by_pair.get(pair, ())
        for row in drawn:
            parts += self._size(row, first + _LINE * used, colour)
            lines = _in_words(row, self._words_ems)
            if len(drawn) < len(every):
                lines.append(f"the clearest of {len(every)} sizes")
            for line in lines:
                parts.append(text(self._words_left, first + 4 + _LINE * used, line))
                used += 1
        height = 9 + _LINE * max(len(self._labels[pair]), used)
        if self._has_sizes:
            parts.insert(0, _line(self._size_place(0), top, 0, height, GREY))
        ground = rect(0, top, self._width, height, "white")
        return f'<g data-pair="{pair[0]} {pair[1]}">{ground}{"".join(parts)}</g>', height

    def _probability(self, pair: Pair, y: float, colour: str) -> list[str]:
        probability, left = self._result.probability[pair], self._belief_left
        if np.isnan(probability) or self._result.main.settled[pair]:
            return []
        figure = words.chance(probability) + ("*" if self._assumes[pair] else "")
        return [
            rect(left, y - 4, _BELIEF_AXIS, 8, "#e4e8ee"),
            rect(left, y - 4, _BELIEF_AXIS * probability, 8, colour, 'class="probability"'),
            _line(left + _BELIEF_AXIS * LIKELY, y - 4, 0, 8, "white"),
            text(left + _BELIEF_AXIS + 8, y + 4, figure, _BOLD),
        ]

    def _score(self, pair: Pair, y: float, colour: str) -> list[str]:
        run = self._result.main
        if self._by_probability or run.settled[pair] or np.isnan(run.score[pair]):
            return []
        score, low, high = (values[pair] for values in (run.score, *run.interval))
        start, point, end = map(self._score_place, (low, score, high))
        figure = f"{words.number(score)} ({words.number(low)} to {words.number(high)})"
        return [
            _line(self._score_place(STABLE), y - 12, 0, 24, GREY),
            *_interval(start, point, end, y, colour),
            text(self._belief_left + _BELIEF_AXIS + 8, y + 4, figure),
        ]

    def _size(self, row: Effect, y: float, colour: str) -> list[str]:
        if math.isnan(row.size):
            return []
        low, size, high = (
            self._size_place(value * row.in_deviations)
            for value in (row.size_low, row.size, row.size_high)
        )
        return _interval(low, size, high, y, colour)

    def _score_place(self, score: float) -> float:
        return self._belief_left + _BELIEF_AXIS * (1 + score) / 2

    def _size_place(self, deviations: float) -> float:
        return self._size_left + _SIZE_AXIS * (1 + deviations / self._reach) / 2

    def _axes(self, bottom: float) -> list[str]:
        """The headings above the rows, and the scales below them."""
        left = self._belief_left
        if self._by_probability:
            parts = [text(left, 13, "Probability", _BOLD), text(left, 27, "of a cause", _FAINT)]
            parts += _scale(left, _BELIEF_AXIS, bottom, ["0", "", "100%"])
        else:
            parts = [text(left, 13, "Score", _BOLD), text(left, 27, "and its range", _FAINT)]
            parts += _scale(left, _BELIEF_AXIS, bottom, ["-1", "0", "1"])
        if self._has_sizes:
            middle, reach = self._size_place(0), f"{self._reach:g}"
            parts += [
                text(middle, 13, "Size, with 95% interval", f"{_BOLD} {_CENTRED}"),
                text(middle, 27, "in standard deviations", f"{_FAINT} {_CENTRED}"),
                text(self._words_left, 27, "in own units, per unit of the cause", _FAINT),
                *_scale(self._size_left, _SIZE_AXIS, bottom, [f"-{reach}", "0", reach]),
            ]
        return parts


def _heading(result: Findings, i: int, j: int) -> str:
    verdict, outcome = claims.verdict(result, i, j).capitalize(), result.main.settings.outcome
    if outcome is None:
        return verdict
    return f"{verdict}, for {'the outcome' if result.pag.nodes[j] == outcome else 'other columns'}"


def _label(cause: str, verb: str, effect: str, ems: float) -> list[_LabelLine]:
    """On one line if there is room."""
    whole, ending = _LabelLine(cause, verb, effect), _LabelLine("", verb, effect)
    if whole.ems <= ems:
        return [whole]
    lines = [_LabelLine(line) for line in wrap(cause, ems)]
    if ending.ems <= ems:
        return [*lines, ending]
    effect_lines = [_LabelLine(effect=line) for line in wrap(effect, ems)]
    return [*lines, _LabelLine(verb=verb), *effect_lines]


def _label_svg(line: _LabelLine, y: float) -> str:
    cause, effect = (
        f"<tspan {_BOLD}>{svg_text(name)}</tspan>" for name in (line.cause, line.effect)
    )
    return f'<text x="4" y="{y:g}">{cause} {line.verb} {effect}</text>'


def _sizes(result: Findings, pair: Pair) -> Sequence[Effect]:
    """Those to draw. A trial's are all drawn."""
    rows, clearest = result.effects_by_pair.get(pair, ()), result.clearest_effect(*pair)
    if clearest is not None and len(rows) > _MOST_SIZES and not result.randomized[pair[0]]:
        return [clearest]
    return rows


def _in_words(row: Effect, ems: float) -> list[str]:
    """Lines that keep the interval whole."""
    said = sizes.short_text(row)
    if math.isnan(row.size_low):
        return wrap(f"{said}: {row.note}", ems)
    if math.isnan(row.size):
        return wrap(said, ems)
    size, _, interval = said.rpartition(" (")
    *lines, last = wrap(size, ems)
    if text_width(f"{last} ({interval}") <= ems:
        return [*lines, f"{last} ({interval}"]
    return [*lines, last, f"({interval}"]


def _reach(rows: Sequence[Effect]) -> float:
    """A round number of standard deviations, within which every interval lies."""
    sized = [row for row in rows if not math.isnan(row.size)]
    ends = [max(-row.size_low, row.size_high) * row.in_deviations for row in sized]
    farthest = max([0.1, *ends])
    power = 10 ** math.floor(math.log10(farthest))
    return next(step * power for step in (1, 1.5, 2, 3, 5, 10) if step * power >= farthest)


def _line(x: float, y: float, across: float, down: float, colour: str, width: float = 1) -> str:
    path = f"M {x:.1f} {y:.1f} l {across:.1f} {down:.1f}"
    return f'<path d="{path}" stroke="{colour}" stroke-width="{width}"/>'


def _interval(low: float, point: float, high: float, y: float, colour: str) -> list[str]:
    dot = f'<circle cx="{point:.1f}" cy="{y:g}" r="3" fill="{colour}"/>'
    return [_line(low, y, high - low, 0, colour, 1.8), dot]


def _scale(left: float, width: float, y: float, labels: Sequence[str]) -> list[str]:
    parts = [_line(left, y, width, 0, INK)]
    for x, label in zip(np.linspace(left, left + width, len(labels)), labels, strict=True):
        parts += [_line(x, y, 0, 4, INK), text(x, y + 16, label, f"{_FAINT} {_CENTRED}")]
    return parts
