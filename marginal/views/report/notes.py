"""Where each note stands on a page."""

from collections.abc import Iterable, Sequence

from ...notes import Note
from ...results import Findings
from .. import listed
from ..listed import Pair


class Notes:
    """Every note of a result is in one of five lists. All but the last are numbered.

    Attributes
    ----------
    first
        Those that come before the answer.
    with_answer
        Those on the whole table, and on the effect that was asked for. If the claims come right
        after the answer, their notes join this list, so that the numbers run in order.
    with_trials, with_claims
        Those on an effect of a randomised column, and on another pair that the page lists.
    background
        The others, for the details.
    """

    def __init__(self, result: Findings, trials: Sequence[Pair], learned: Sequence[Pair]) -> None:
        """A page draws some pairs that the summary lacks. Their notes get the later numbers."""
        self._result, asked = result, listed.asked_pairs(result)
        on_question, on_trials = (
            [note for pair in pairs for note in listed.notes_on_a_size(result, *pair)]
            for pairs in (asked, trials)
        )
        on_learned = [note for pair in learned for note in result.notes_on(*pair)]
        numbered = dict.fromkeys([*listed.leading_notes(result), *on_trials, *on_learned])
        self._numbers = {note: place for place, note in enumerate(numbered, 1)}

        self.first = list(result.first_warnings)
        later = [note for note in numbered if note not in self.first]
        claims_follow = not asked and result.checked_dag is None and not trials
        self.with_answer = [
            note
            for note in later
            if claims_follow or listed.is_on_the_table(note) or note in on_question
        ]
        on_pairs = [note for note in later if note not in self.with_answer]
        self.with_trials = [note for note in on_pairs if note in on_trials]
        self.with_claims = [note for note in on_pairs if note not in on_trials]
        self.background = [note for note in result.notes if note not in numbered]

    def name(self, note: Note) -> str:
        return f"Note {self._numbers[note]}"

    def mark(self, pair: Pair) -> str:
        """Such as "see note 2"; empty if no numbered note touches the pair."""
        touching = self._result.notes_on(*pair)
        numbers = sorted(self._numbers[note] for note in touching if note in self._numbers)
        if not numbers:
            return ""
        return f"see note{'s' if len(numbers) > 1 else ''} {', '.join(map(str, numbers))}"

    def footnotes(self, pairs: Iterable[Pair] | None = None) -> list[str]:
        """The short forms that a saved figure of these pairs must carry; by default, of all."""
        touching = set(self._numbers) if pairs is None else set(self.first)
        for pair in pairs or ():
            touching.update(listed.notes_on_a_size(self._result, *pair))
        return [
            f"{self.name(note)}: {note.short}"
            for note in self._numbers
            if note in touching or listed.is_on_the_table(note)
        ]
