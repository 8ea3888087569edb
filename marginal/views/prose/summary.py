"""The summary that `analyze` prints. It fits one screen, and leaves the rest to the report.

In order: the finding, up to three notes, the claims, the links, the paper's check, and where the
rest is. The list of claims takes the room that the other parts leave.
"""

from collections.abc import Callable

from ...notes import Note
from ...results import Findings
from .. import listed
from ..listed import Pair
from . import claims, dag, sentences
from .answer import answer_summary
from .terminal import lines_of
from .vocabulary import count, shortened

MOST_LINES = 29  # The command adds one, for the report's path.
_MOST_NOTES, _MOST_ROWS = 3, 10
_GLUE = "\N{NO-BREAK SPACE}"


def summary(result: Findings) -> str:
    if listed.answered_pairs(result):
        return answer_summary(result)
    pairs, notes = listed.listed_claims(result), listed.leading_notes(result)
    noted = [  # None is cut short, since it may end in flags to be typed.
        lines_of(f"Note {place}: {note.in_short}", hanging="  ")
        for place, note in enumerate(notes[:_MOST_NOTES], 1)
    ]
    first = len(result.first_warnings)  # Their kinds rank highest.
    opening = [_flat(noted[:first]), _finding(result), _flat(noted[first:])]
    ending = [_links(result), _checks(result, pairs), _closing(result, len(noted))]
    rows = [_row(result, pair, notes) for pair in pairs[:_MOST_ROWS]]
    for shown in range(len(rows), -1, -1):
        listing = _claims(result, pairs, rows[:shown])
        blocks = [block for block in (*opening, listing, *ending) if block]
        if sum(map(len, blocks)) + len(blocks) - 1 <= MOST_LINES:
            return "\n\n".join("\n".join(block) for block in blocks)
    return "\n".join(_flat(blocks))


def _finding(result: Findings) -> list[str]:
    lines = _text(3, f"{claims.headline(result)}.", *claims.qualifications(result))
    lines += _text(3, claims.truth_text(result), sentences.accuracy_text(result))
    if result.checked_dag is not None:
        lines += _text(3, dag.in_short(result.checked_dag, listed.firm_claims_by_name(result)))
    return lines


def _claims(result: Findings, pairs: list[Pair], rows: list[list[str]]) -> list[str]:
    """`rows` are those of the first `pairs`."""
    if not rows:
        return []
    shown, unshown = pairs[: len(rows)], len(pairs) - len(rows)
    figure = "the probability that each is true" if result.has_model else "their stability"
    size = ", and its size if so (95% interval)" if result.effects_by_pair else ""
    key = [
        f"claims.csv has {unshown:,} more." if unshown else "",
        claims.expected_wrong(result, shown),
        claims.star_text(result, shown) or sentences.score_in_brief(result),
    ]
    return [f"Claims: {figure}{size}", *_flat(rows), *_text(3, *key, indent="  ")]


def _row(result: Findings, pair: Pair, notes: list[Note]) -> list[str]:
    said = shortened(claims.statement(result, *pair, sized=True), result.columns)
    numbers = [str(notes.index(note) + 1) for note in result.notes_on(*pair)]
    noun = "notes" if len(numbers) > 1 else "note"
    noted = f"{noun} {', '.join(numbers)}".replace(" ", _GLUE) if numbers else ""
    marks = ", ".join(filter(None, [claims.truth_mark(result, *pair), noted]))
    if marks:
        said += f" [{marks}]"
    lead = f"  {claims.belief(result, *pair):>4}{'*' if listed.is_backed(result, *pair) else ' '} "
    first, *others = lines_of(said, indent=" " * len(lead), hanging="  ", most=3)
    return [line.replace(_GLUE, " ") for line in (lead + first[len(lead) :], *others)]


def _links(result: Findings) -> list[str]:
    def in_two_lines(text: Callable[[Findings, int], str]) -> list[str]:
        choices = (lines_of(text(result, most)) for most in range(listed.MOST_LINKS, 0, -1))
        return next((choice for choice in choices if len(choice) <= 2), [])

    links = in_two_lines(claims.outcome_text) + in_two_lines(claims.open_links_text)
    return links + _text(1, claims.tiers_text(result))


def _checks(result: Findings, pairs: list[Pair]) -> list[str]:
    lines = _text(5, sentences.consistency_text(result), sentences.recurrence_text(result, pairs))
    return lines + _text(2, sentences.time_order_text(result, only_as_a_warning=True))


def _closing(result: Findings, notes_shown: int) -> list[str]:
    caution = "Probabilities are learned from simulations, and no unlisted cause is ruled out."
    if why := result.answered.withheld:
        caution = f"There is no probability, since {why}. A stable claim can be wrong."
    unshown = len(result.notes) - notes_shown
    rest = f", with {count(unshown, 'more note' if notes_shown else 'note')}" if unshown else ""
    ran = [sentences.what_ran(result), sentences.confirmation_text(result)]
    return _text(2, caution) + _text(3, *ran, f"The report has the rest{rest}.")


def _text(most: int, *said: str, indent: str = "") -> list[str]:
    return lines_of(" ".join(filter(None, said)), indent, most=most)


def _flat(blocks: list[list[str]]) -> list[str]:
    return [line for block in blocks for line in block]
