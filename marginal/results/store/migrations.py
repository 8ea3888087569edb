"""From each earlier format of ``result.json`` to the next.

A result opens with what it was saved with. Formats up to 4 did not store their verdicts, so the
rules of their releases stand here, and must not follow those of `marginal.claims`.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...ancestry import ANCESTRAL, NON_ANCESTRAL
from ...claims import VERDICTS
from ...notes import KINDS, Note
from ...output import field
from ..findings import Findings, Verdicts
from .fits import decode_format_1, encode_fits

Stored = dict[str, Any]
_OLD_INTERVALS = Note(
    "earlier note",
    "The release that made this result assumed equal variances and used complete rows, so its "
    "intervals can be too narrow. Run the analysis again to get robust ones.",
    "These intervals assume equal variances and use complete rows: run the analysis again.",
)
_RETIRED_RISKS = (
    *("exclusive columns", "drifting columns", "coarse scales", "few rows a level", "curves"),
    *("outliers", "many gaps", "rare levels", "uneven gaps"),
)


def kind_today(kind: str) -> str:
    """A note of a kind that is gone gets the kind that touches the same claims."""
    if kind in _RETIRED_RISKS:
        return "earlier risk"
    return kind if kind in KINDS else {"few values": "detail"}.get(kind, "earlier note")


def upgraded(stored: Stored) -> Stored:
    """With the keys of today's format, but for `earlier_verdicts`. Call it within `reading`."""
    for step in (_from_1, _from_2, _from_3, _from_4)[stored["format_version"] - 1 :]:
        stored = stored | step(stored)
    return stored


def earlier_verdicts(result: Findings, stored: Stored) -> Verdicts:
    """By the rules of format 4, or else those of format 3. The first case that holds decides."""
    run, probability, randomized = result.main, result.probability, result.randomized[:, None]
    backed, second = run.ranked.frequency >= 0.5, result.second
    missed = np.zeros(backed.shape, bool)
    if stored["format_version"] == 4:
        backed |= run.tallies["bootstrap"].frequency >= 0.5
        second = second if result.has_model else None
        missed = _missed_links(result, stored["data_notes"])
    has_a_sign = np.zeros(backed.shape, bool)
    if second is not None:
        found = backed | (run.edge_stability >= 0.5) | (second.ancestor_share >= 0.5)
        has_a_sign = found & ~randomized & ~(probability.T >= 0.5)
    low, high = run.interval
    leans = (run.score >= 0.2) & (low > 0)
    cases = [
        ("known cause", run.settled == ANCESTRAL),
        ("ruled out", run.settled == NON_ANCESTRAL),
        ("likely cause", probability >= 0.8),
        ("possible cause", (probability >= 0.5) & ~(probability < 2 * probability.T)),
        ("open", (probability >= 0.2) | has_a_sign),
        ("open", missed & (probability < 0.2)),
        ("no sign of a cause", probability < 0.2),
        ("not assessed", np.isnan(run.score)),
        ("stable cause", run.stable == ANCESTRAL),
        ("leans to a cause", leans & ~leans.T),
        ("no sign of a cause", (run.score <= -0.2) & (high < 0) & ~missed),
    ]
    places = [VERDICTS.index(verdict) for verdict, _ in cases]
    return Verdicts(
        np.select([holds for _, holds in cases], places, VERDICTS.index("open")),
        (probability >= 0.2) & (run.settled == 0) & ~backed & ~randomized,
    )


def _missed_links(result: Findings, notes: list[Stored]) -> np.ndarray:
    missed = np.zeros(result.score.shape, bool)
    for note in notes:
        for group in note["groups"] if note["kind"] == "missed link" else ():
            is_member = np.array([name in group for name in result.pag.nodes])
            missed |= np.outer(is_member, is_member)
    np.fill_diagonal(missed, False)
    known = result.main.constraints
    return missed if known is None else missed & ~known.unlinked


def _from_1(stored: Stored) -> Stored:
    nodes = stored["pag"]["nodes"]
    fits = [decode_format_1(fit, nodes) for fit in stored["fits"]]
    return {
        **dict.fromkeys(("source", "date", "knowledge", "evidence", "truth_covers", "confirmed")),
        **dict.fromkeys(("reordered", "unaided"), encode_fits([], nodes)),
        "fits": encode_fits(fits, nodes),
        "first_format": True,
    }


def _from_2(stored: Stored) -> Stored:
    return {"answers": None, "second": None, "risks": []}


def _from_3(stored: Stored) -> Stored:
    answers = field(stored, "answers", dict | None)
    notes = _notes_from_text(field(stored, "data_notes", list[str]), stored["risks"])
    return {
        "data_notes": notes,
        "answers": None if answers is None else _answers_from_3(answers),
        "dag_check": None,
    }


def _from_4(stored: Stored) -> Stored:
    """The DAG's fields stood among those of its check."""
    check = stored["dag_check"]
    return {"dag_check": check and check | {"dag": check}}


def _answers_from_3(stored: Stored) -> Stored:
    notes = _notes_from_text(field(stored, "notes", list[str]))
    differences = field(stored, "unfamiliar", list[str])
    if differences:
        text = "Doubt the probabilities: this table is unlike any that their model saw, since "
        notes.insert(0, Note("unfamiliar table", f"{text}{', and '.join(differences)}."))
    if stored["effects"]:
        notes.append(_OLD_INTERVALS)
    return stored | {
        "model": "logistic-1" if stored["withheld"] is None else None,
        "robust": False,
        "notes": notes,
    }


def _notes_from_text(texts: list[str], risks: Iterable[Stored] = ()) -> list[Note]:
    """Format 3's `risks` tie some of them to groups of columns."""
    groups: dict[str, list[list[str]]] = {}
    for risk in risks:
        groups.setdefault(field(risk, "note", str), []).append(field(risk, "columns", list[str]))
    return [
        Note("earlier risk", text, groups=groups[text])
        if text in groups
        else Note("earlier note", text)
        for text in dict.fromkeys([*texts, *groups])
    ]
