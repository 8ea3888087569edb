"""The summary of a question or a trial. It is about that alone, and leaves the rest to the report.

In order: the answer or why there is none, what it is adjusted for, and how far to trust it.
"""

from typing import NamedTuple

from ...effects import Estimates, clearest
from ...notes import Note
from ...results import Findings
from .. import listed
from . import claims, dag, question, sentences, sizes
from .terminal import lines_of
from .vocabulary import capital, chance, shortened

_MOST_LINES = 14  # The command adds one, for the report's path.
_MOST_NOTES, _MOST_LEVELS, _MOST_NAMES = 3, 3, 3
# How much a part matters. The least goes first where room is short, and the answer never.
_ANSWER, _NEEDED, _USEFUL, _EXTRA = range(4)
_ON_THE_GRAPH = ("few rows", "weak resamples", "undirected edges", "failed fits")


class _Part(NamedTuple):
    rank: int
    text: str
    indent: str = ""
    has_flags: bool = False  # Then its names must stay whole, to be typed.


def answer_summary(result: Findings) -> str:
    asked, pairs = result.question, listed.answered_pairs(result)
    notes = _notes(result, pairs)
    first = [note for note in notes if note in result.first_warnings]
    parts = [_note(note, _ANSWER) for note in first]
    parts += _of_a_trial(result, pairs) if asked is None else _of_a_question(result, asked)
    if result.checked_dag is not None:
        parts.append(_Part(_NEEDED, dag.in_short(result.checked_dag)))
    parts += [_note(note, _NEEDED) for note in notes[len(first) : _MOST_NOTES]]
    parts.append(_Part(_EXTRA, claims.truth_text(result)))
    closing = f"{sentences.what_ran(result)} {sentences.confirmation_text(result)}".strip()
    parts.append(_Part(_ANSWER, f"{closing} The report has the rest."))

    blocks = [(part.rank, _lines(result, part)) for part in parts if part.text]
    while sum(len(lines) for _, lines in blocks) >= _MOST_LINES:  # One line is blank.
        least = max(range(len(blocks)), key=lambda k: (blocks[k][0], k))
        if blocks[least][0] == _ANSWER:
            break
        del blocks[least]
    *body, (_, last) = blocks
    return "\n".join([*(line for _, lines in body for line in lines), "", *last])


def trial_sentence(result: Findings) -> str:
    """On the outcome if one was named, and otherwise on what the treatment most likely changes."""
    first, *_ = listed.trial_pairs(result)
    return question.answer_sentence(result, result.effects_by_pair[first])


def _of_a_question(result: Findings, asked: Estimates) -> list[_Part]:
    further, is_withheld = question.further_lines(result, asked), asked.objection is not None
    if len(further) > _MOST_LEVELS and not is_withheld:
        further[_MOST_LEVELS:] = ["estimates.csv has every level."]
    return [
        _Part(_ANSWER, question.result_sentence(result, asked)),
        *(_Part(_ANSWER if is_withheld else _NEEDED, line, "  ", is_withheld) for line in further),
        _Part(_ANSWER, question.other_lags_text(result, asked)),
        _Part(_ANSWER, question.reverse_text(result, asked)),
        _Part(_NEEDED, question.average_text(result, asked)),
        _Part(_ANSWER, question.adjustment_text(result, asked, _MOST_NAMES)),
        _Part(_NEEDED, question.mends_text(asked)),
        _Part(_USEFUL, question.confounder_text(result, asked)),
        _Part(_USEFUL, question.left_out_text(result, asked)),
        _Part(_EXTRA, question.ways_text(result, asked) if result.checked_dag else ""),
    ]


def _of_a_trial(result: Findings, pairs: list[listed.Pair]) -> list[_Part]:
    """Every effect of a randomised column, also one that is not there."""
    lead = clearest(result.effects_by_pair[pairs[0]])
    parts = [_Part(_ANSWER, trial_sentence(result), has_flags=not lead.has_figure)]
    contrasts = [row for row in result.effects_by_pair[pairs[0]] if row != lead]
    parts += [
        _Part(_NEEDED, f"{sizes.statement(result, row)}.", "  ") for row in contrasts[:_MOST_LEVELS]
    ]
    if lead.has_figure:
        adjusted = capital(sizes.adjusted_text(result, lead.adjusted_for, _MOST_NAMES))
        probability = chance(result.probability[pairs[0]])
        parts.append(_Part(_ANSWER, f"{adjusted}. The probability of any effect is {probability}."))
    if len(pairs) > 1 or len(contrasts) > _MOST_LEVELS:
        said = "effects.csv has every effect. The likeliest others, with their probability:"
        parts.append(_Part(_ANSWER, said if len(pairs) > 1 else "effects.csv has every level."))
    for pair in pairs[1:_MOST_LINES]:
        row = clearest(result.effects_by_pair[pair])
        said = sizes.statement(result, row, sure=listed.is_firm(result, *pair))
        said = said if row.has_figure else f"{claims.pair_text(result, *pair)}: no size"
        parts.append(_Part(_USEFUL, f"{chance(result.probability[pair]):>4}  {said}", "  "))
    tested = listed.effects_allowed_for(result)
    if tested:
        said = f"The probabilities allow for testing {tested} effects; intervals do not."
        parts.append(_Part(_NEEDED, said))
    return parts


def _notes(result: Findings, pairs: list[listed.Pair]) -> list[Note]:
    """Those that bear on these pairs' sizes, and not only on the graph."""
    on_pairs = [note for pair in pairs for note in result.notes_on(*pair)]
    return [
        note
        for note in result.notes
        if (note in on_pairs and note.kind != "open doubt")
        or (listed.is_on_the_table(note) and note.kind not in _ON_THE_GRAPH)
    ]


def _note(note: Note, rank: int) -> _Part:
    return _Part(rank, f"Note: {note.in_short}", has_flags=bool(note.flags))


def _lines(result: Findings, part: _Part) -> list[str]:
    text = part.text if part.has_flags else shortened(part.text, result.columns)
    return lines_of(text, indent=part.indent, hanging=part.indent)
