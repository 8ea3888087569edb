"""A note: something that the reader of a result must know, as a value that views can rank.

A note is a string, which is its long form, so it passes wherever a warning's text does. It also
knows its kind, the columns that it is about, its short form, and the flags that settle it.
"""

import enum
import functools
from collections import defaultdict
from collections.abc import Iterable
from typing import Self

from pcalg_bridge.common import Caveat, listing

SHORT_WIDTH = 88  # Of a short form and its flags together.
_MOST_NAMES, _LEAST_NAME = 4, 12


class Reach(enum.Enum):
    """Which claims a kind of note touches."""

    ANSWER = "answer"  # It can void the whole answer, so it is shown even where nothing is claimed.
    EVERY = "every"
    EITHER = "either"  # Those with either end among its columns.
    CAUSE = "cause"  # Those whose cause is among its columns.
    BOTH = "both"  # Those with both ends in one of its groups.
    NONE = "none"  # It is background, for the report's details.


# Those that can void the answer, then the rest, each with the most harmful first.
KINDS = {
    "unknown randomised name": Reach.ANSWER,
    "doubtful randomisation": Reach.ANSWER,
    "open doubt": Reach.BOTH,
    "unmended": Reach.ANSWER,
    "few clusters": Reach.ANSWER,
    "unmatched marker": Reach.ANSWER,
    "learner's assumption": Reach.EVERY,
    "event": Reach.EVERY,
    "mended": Reach.EVERY,
    "hidden factors": Reach.CAUSE,
    "missing codes": Reach.EITHER,
    "missed link": Reach.BOTH,
    "few rows": Reach.EVERY,
    "few changes": Reach.EITHER,
    "losses": Reach.BOTH,
    "misread cells": Reach.EITHER,
    "unfamiliar table": Reach.EITHER,
    "hidden nodes": Reach.EVERY,
    "times": Reach.EVERY,
    "taken out": Reach.EVERY,
    "left-out rows": Reach.EVERY,
    "fixed columns": Reach.EITHER,
    "failed fits": Reach.EVERY,
    "weak resamples": Reach.EVERY,
    "undirected edges": Reach.EVERY,
    "few shared rows": Reach.BOTH,
    "unshown edge": Reach.BOTH,
    "unknown name": Reach.EVERY,
    "untested pcalg": Reach.EVERY,
    "earlier risk": Reach.BOTH,  # These two come from stored results.
    "earlier note": Reach.EVERY,
    "own levels": Reach.NONE,
    "gaps": Reach.NONE,
    "imbalance": Reach.NONE,
    "detail": Reach.NONE,
}

_SHORT_FORMS = {
    "unknown randomised name": "--randomized {} names no column, so it is not analysed as a trial.",
    "unknown name": "The knowledge on {} is not used: no column has that name.",
    "few shared rows": "Few rows hold both of {}, so a link is easily missed.",
}


class Note(Caveat):
    """The text is the long form.

    Attributes
    ----------
    kind
        One of `KINDS`.
    short
        One line, which says what follows for the answer. By default it is the long form.
    columns
        Those that it is about.
    groups
        The sets of columns within which it touches claims, if its kind does; by default `columns`.
    flags
        What settles it, as typed in a shell; empty if no flag does.
    """

    short: str
    groups: tuple[tuple[str, ...], ...]
    flags: str

    def __new__(
        cls,
        kind: str,
        long: str,
        short: str = "",
        columns: Iterable[str] = (),
        groups: Iterable[Iterable[str]] | None = None,
        flags: str = "",
    ) -> Self:
        if kind not in KINDS:
            raise ValueError(f"there is no kind of note called {kind!r}")
        note = super().__new__(cls, kind, long, map(str, columns))
        note.short, note.flags = short or long, flags
        note.groups = tuple(map(tuple, [note.columns] if groups is None else groups))
        return note

    @property
    def long(self) -> str:
        return str.__str__(self)

    @property
    def in_short(self) -> str:
        """The short form, with its flags."""
        return self.short if self.flags in self.short else f"{self.short} Use {self.flags}"

    @property
    def rank(self) -> int:
        """From 0, for the most harmful kind."""
        return list(KINDS).index(self.kind)

    @property
    def reach(self) -> Reach:
        return KINDS[self.kind]

    def touches(self, cause: str, effect: str) -> bool:
        """Whether it gives reason to doubt what is said of these two columns."""
        if self.reach is Reach.EITHER:
            return cause in self.columns or effect in self.columns
        if self.reach is Reach.CAUSE:
            return cause in self.columns
        if self.reach is Reach.BOTH:
            return effect in self._grouped_with[cause]
        return self.reach is not Reach.NONE

    @functools.cached_property
    def _grouped_with(self) -> dict[str, set[str]]:
        """For each column, all members of its groups."""
        members: dict[str, set[str]] = defaultdict(set)
        for group in self.groups:
            for name in group:
                members[name].update(group)
        return members


def as_note(text: str) -> Note:
    """A caveat of the bridge gains a short form. Plain text is a detail."""
    if type(text) is Caveat:
        short = one_line(_SHORT_FORMS[text.kind], text.columns) if text.kind in _SHORT_FORMS else ""
        return Note(text.kind, str.__str__(text), short, text.columns, text.pairs or None)
    return text if isinstance(text, Note) else Note("detail", text)


def one_line(template: str, names: Iterable[str], flags: str = "") -> str:
    """A short form, with as many of `names` in place of ``{}`` as leave room for its `flags`."""
    names, room = list(names), SHORT_WIDTH - len(template) + len("{}") - len(flags)
    for count in range(min(len(names), _MOST_NAMES), 0, -1):
        text = listing(names, count)
        if len(text) <= room:
            return template.format(text)
    if len(names) > 1:
        return template.format(f"{len(names)} columns")
    kept = max(room, _LEAST_NAME)
    return template.format(names[0] if len(names[0]) <= kept else f"{names[0][: kept - 1]}…")
