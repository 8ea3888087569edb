"""Notes as JSON values. Formats up to 3 kept only their text."""

from collections.abc import Iterable
from typing import Any

from pcalg_bridge.notes import KINDS, Note, as_note

from ...output import field


def encode_notes(notes: Iterable[str]) -> list[dict[str, Any]]:
    return [
        {
            "kind": note.kind,
            "long": note.long,
            "short": note.short,
            "columns": list(note.columns),
            "groups": [list(group) for group in note.groups],
            "flags": note.flags,
        }
        for note in map(as_note, notes)
    ]


def decode_notes(stored: dict[str, Any], key: str) -> tuple[Note, ...]:
    """The inverse of `encode_notes`. Call it within `reading`."""
    return tuple(map(_decode_note, field(stored, key, [dict])))


def notes_from_text(texts: Iterable[str], risks: Iterable[dict[str, Any]] = ()) -> tuple[Note, ...]:
    """Those of formats 1 to 3. Format 3's `risks` tie some of them to groups of columns."""
    groups: dict[str, list[list[str]]] = {}
    for risk in risks:
        groups.setdefault(field(risk, "note", str), []).append(field(risk, "columns", [str]))
    return tuple(
        Note("earlier risk", text, groups=groups[text])
        if text in groups
        else Note("earlier note", text)
        for text in dict.fromkeys([*texts, *groups])
    )


def _decode_note(stored: dict[str, Any]) -> Note:
    kind = field(stored, "kind", str)
    return Note(
        kind if kind in KINDS else "earlier note",  # A release may retire a kind.
        field(stored, "long", str),
        short=field(stored, "short", str),
        columns=field(stored, "columns", [str]),
        groups=field(stored, "groups", [[str]]),
        flags=field(stored, "flags", str),
    )
