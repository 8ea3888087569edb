"""Notes as JSON values."""

from typing import Any

from ...notes import KINDS, Note, as_note
from ...output import CONVERTER, field

# Kinds of earlier releases, by the kind that touches the same claims. The others touch every one.
_RETIRED = {"few values": "detail"} | dict.fromkeys(
    (
        *("exclusive columns", "drifting columns", "coarse scales", "few rows a level", "curves"),
        *("outliers", "many gaps", "rare levels", "uneven gaps"),
    ),
    "earlier risk",
)


def encode_note(text: str) -> dict[str, Any]:
    note = as_note(text)
    names = ("kind", "long", "short", "columns", "groups", "flags")
    return {name: getattr(note, name) for name in names}


def decode_note(stored: dict[str, Any], _: type) -> Note:
    kind = field(stored, "kind", str)
    return Note(
        kind if kind in KINDS else _RETIRED.get(kind, "earlier note"),
        field(stored, "long", str),
        short=field(stored, "short", str),
        columns=field(stored, "columns", list[str]),
        groups=field(stored, "groups", list[list[str]]),
        flags=field(stored, "flags", str),
    )


CONVERTER.register_unstructure_hook(Note, encode_note)
CONVERTER.register_structure_hook(Note, decode_note)
