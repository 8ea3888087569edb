"""The summary that `analyze` prints. It is to fit one screen, and leaves the rest to the report."""

from ..columns import shown_in
from ..findings import Findings
from . import claims, sentences, sizes
from .terminal import aligned, notes_text, paragraph
from .vocabulary import count

_MOST_CLAIMS = 10
_MOST_LINKS = 6


def summary(result: Findings) -> str:
    """A warning that voids the finding comes before it, and the other warnings right after."""
    first = result.first_warnings
    parts = [
        notes_text(first),
        _paragraph(
            claims.finding(result), claims.truth_text(result), sentences.accuracy_text(result)
        ),
        notes_text(note for note in result.notes if note not in first),
        _lines(*_trials(result)),
        _claims(result),
        _lines(claims.outcome_text(result), claims.open_links_text(result, _MOST_LINKS)),
        _paragraph(sentences.consistency_text(result), sentences.time_order_text(result)),
        _paragraph(claims.caution(result), claims.power_text(result)),
        _paragraph(
            sentences.what_ran(result),
            sentences.confirmation_text(result),
            "The report and `explain` have the rest.",
        ),
    ]
    return "\n\n".join(part for part in parts if part)


def _paragraph(*said: str) -> str:
    return paragraph(" ".join(sentence for sentence in said if sentence))


def _lines(*said: str) -> str:
    return "\n".join(paragraph(sentence, hanging="  ") for sentence in said if sentence)


def _trials(result: Findings) -> list[str]:
    """Every effect of a randomised column, also one that is not there."""
    said = []
    for i, j in claims.trial_pairs(result):
        rows = result.effects_by_pair.get((i, j), ())
        pair = f"{result.pag.nodes[i]} on {result.pag.nodes[j]}"
        found = " ".join(sizes.sentence(row) for row in rows)
        if rows and rows[0].rows:
            pair += f", in {count(rows[0].rows, 'row')}"
        said.append(f"Randomised, {pair}. {claims.answer(result, i, j)}. {found}")
    return said


def _claims(result: Findings) -> str:
    listed = [(i, j) for i, j in claims.listed_claims(result) if not result.randomized[i]]
    shown = listed[:_MOST_CLAIMS]
    if not shown:
        return ""
    columns = shown_in(result, "terminal")
    headings = [column.headings["terminal"] for column in columns]
    rows = [[column.text(*pair) for column in columns] for pair in shown]
    sides = "".join(">" if column.is_number else "<" for column in columns)
    lines = [aligned([headings, *rows], sides)]
    if len(listed) > len(shown):
        lines.append(f"  and {len(listed) - len(shown):,} more, in claims.csv")
    key = [claims.expected_wrong(result, shown), sentences.score_in_brief(result)]
    if result.has_model:
        key.insert(1, claims.resting_text(result, shown))
        key.append("A size is linear, per unit, and holds if the claim is true.")
    return "\n".join([*lines, _paragraph(*key)])
