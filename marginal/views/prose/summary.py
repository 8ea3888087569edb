"""The summary that `analyze` prints. It fits one screen, and leaves the rest to the report.

In order: the answer, up to three notes, the claims, the paper's check, and where the rest is. The
lists of claims take the room that the other parts leave.
"""

import math
from typing import NamedTuple

from ...results import Findings
from .. import listed
from ..listed import Pair
from . import claims, dag, sentences
from .answer import answer_summary
from .terminal import lines_of
from .vocabulary import chance, count, number, shortened

MOST_LINES = 29  # The command adds one, for the report's path.
_MOST_NOTES = 3
_MOST_ROWS = 10  # Of one list.
_ENOUGH_ROWS = 3  # Other parts are left out before the lists get shorter than this.
_BACKED = "* FCI backs it even with hidden confounders"
_GLUE = "\N{NO-BREAK SPACE}"


class _Room(NamedTuple):
    """How much a summary shows."""

    rows: int  # Of each list.
    has_extras: bool  # Whether it has the parts that matter least.


def summary(result: Findings) -> str:
    if result.question is not None or listed.trial_pairs(result):
        return answer_summary(result)
    rooms = [_Room(rows, True) for rows in range(_MOST_ROWS, _ENOUGH_ROWS - 1, -1)]
    rooms += [_Room(rows, False) for rows in range(_ENOUGH_ROWS, -1, -1)]
    parts = _Summary(result)
    for room in rooms:
        blocks = [block for block in parts.blocks(room) if block]
        if sum(map(len, blocks)) + len(blocks) - 1 <= MOST_LINES:
            return "\n\n".join("\n".join(block) for block in blocks)
    return "\n".join(line for block in blocks for line in block)


class _Summary:
    """Each method gives a block of lines."""

    def __init__(self, result: Findings) -> None:
        self._result = result
        self._learned = [
            pair for pair in listed.listed_claims(result) if not result.randomized[pair[0]]
        ]
        self._notes = listed.leading_notes(result)
        self._first = len(result.first_warnings[:_MOST_NOTES])  # Their kinds rank highest.
        self._survival = sentences.survival_text(result, self._learned)

    def blocks(self, room: _Room) -> list[list[str]]:
        return [
            self._note_lines(0, self._first),
            [*self._answer(), *self._dag_lines()],
            self._note_lines(self._first, _MOST_NOTES),
            [*self._claim_lines(room), *self._links(room)],
            self._checks(room),
            self._closing(),
        ]

    def _answer(self) -> list[str]:
        result = self._result
        truth = _text(3, claims.truth_text(result), sentences.accuracy_text(result))
        findings = (lines_of(claims.finding(result, most)) for most in (4, 3, 2, 1))
        brief = _text(3, claims.finding(result, 0))
        return next((lines for lines in findings if len(lines) <= 2), brief) + truth

    def _dag_lines(self) -> list[str]:
        check = self._result.checked_dag
        if check is None:
            return []
        return _text(3, dag.in_short(check, listed.firm_claims_by_name(self._result)))

    def _note_lines(self, start: int, stop: int) -> list[str]:
        lines = []
        for place, note in enumerate(self._notes[start:stop], start + 1):
            lines += lines_of(f"Note {place}: {note.in_short}", hanging="  ", most=4)
        return lines

    def _claim_lines(self, room: _Room) -> list[str]:
        result, shown = self._result, self._learned[: room.rows]
        if not shown:
            return []
        figure = "the probability that each is true" if result.has_model else "their stability"
        size = ", and its size if so (95% interval)" if result.effects_by_pair else ""
        lines = [f"Claims: {figure}{size}"]
        for pair in shown:
            lines += self._row(pair, claims.statement(result, *pair, sized=True))
        unshown = len(self._learned) - len(shown)
        key = [f"claims.csv has {unshown:,} more."] if unshown else []
        key.append(claims.expected_wrong(result, shown))
        if any(self._is_unclear(pair) for pair in shown):
            key.append("An unclear amount is small, or depends on what is adjusted for.")
        if not result.has_model:
            key.append("1 means that every resample calls it a cause, and 0 that as many deny it.")
        elif not any(map(self._is_backed, shown)):
            key.append(f"{'All assume' if len(shown) > 1 else 'It assumes'} no hidden confounder.")
        else:
            others = "." if all(map(self._is_backed, shown)) else "; the others assume none."
            key.append(_BACKED + others)
        return lines + _text(3, *key, indent="  ")

    def _row(self, pair: Pair, said: str) -> list[str]:
        result = self._result
        probability, figure = result.probability[pair], number(result.score[pair])
        said = shortened(said, result.columns)
        if not math.isnan(probability):
            figure = chance(probability)
        numbers = [str(self._notes.index(note) + 1) for note in result.notes_on(*pair)]
        noun = "notes" if len(numbers) > 1 else "note"
        marks = [f"{noun} {', '.join(numbers)}".replace(" ", _GLUE)] if numbers else []
        if result.accuracy is not None and result.accuracy.covered[pair]:
            marks.insert(0, "true" if result.accuracy.truth[pair] else "false")
        if marks:
            said += f" [{', '.join(marks)}]"
        lead = f"  {figure:>4}{'*' if self._is_backed(pair) else ' '} "
        first, *others = lines_of(said, indent=" " * len(lead), hanging="  ", most=2)
        return [line.replace(_GLUE, " ") for line in (lead + first[len(lead) :], *others)]

    def _is_unclear(self, pair: Pair) -> bool:
        row = self._result.clearest_effect(*pair)
        return row is not None and row.size_low <= 0 <= row.size_high

    def _is_backed(self, pair: Pair) -> bool:
        result = self._result
        is_learned = result.has_model and not result.randomized[pair[0]]
        return is_learned and not result.assumes_no_confounder[pair]

    def _links(self, room: _Room) -> list[str]:
        if not room.has_extras:
            return []
        lines = []
        for text in (claims.outcome_text, claims.open_links_text):
            choices = (
                lines_of(text(self._result, most)) for most in range(listed.MOST_LINKS, 0, -1)
            )
            lines += next((choice for choice in choices if len(choice) <= 2), [])
        return lines

    def _checks(self, room: _Room) -> list[str]:
        warning = sentences.time_order_warning(self._result) if room.has_extras else ""
        return _text(3, self._survival) + _text(2, warning)

    def _closing(self) -> list[str]:
        result = self._result
        unshown = len(result.notes) - len(self._notes[:_MOST_NOTES])
        rest = f", with {count(unshown, 'more note' if self._notes else 'note')}" if unshown else ""
        return _text(2, _caution(result)) + _text(
            3,
            sentences.what_ran(result),
            sentences.confirmation_text(result),
            f"The report has the rest{rest}.",
        )


def _text(most: int, *said: str, indent: str = "") -> list[str]:
    return lines_of(" ".join(sentence for sentence in said if sentence), indent, most=most)


def _caution(result: Findings) -> str:
    """The standing cautions, once."""
    if result.has_model:
        return "Probabilities are learned from simulations, and no unlisted cause is ruled out."
    return f"There is no probability, since {result.withheld}. A stable claim can be wrong."
