"""Patterns such as ``w1_*``, in which a star stands for any text. An exact name always wins."""

import fnmatch
import glob
import itertools
from collections.abc import Sequence
from dataclasses import replace

from .knowledge import PAIR_PARTS, Knowledge, Pair, names_in


def matching(word: str, names: Sequence[str]) -> list[str]:
    """The name `word`, or else the names that it matches as a pattern."""
    if word in names:
        return [word]
    pattern = "*".join(map(glob.escape, word.split("*")))
    return [name for name in names if fnmatch.fnmatchcase(name, pattern)]


def for_columns(knowledge: Knowledge | None, columns: Sequence[str]) -> Knowledge | None:
    """`knowledge` with columns in place of its patterns. One that matches none stays as it is."""
    if knowledge is None:
        return None
    patterns = [word for word in names_in(knowledge) if "*" in word and word not in columns]
    matches = {pattern: matching(pattern, columns) for pattern in patterns}
    meaning = {pattern: found for pattern, found in matches.items() if found}
    if not meaning:
        return knowledge
    # A tier's pattern passes over the columns that a tier names, and so it does in pairs too.
    in_tiers = {word for tier in knowledge.tiers for word in tier}
    for pattern in in_tiers & set(meaning):
        meaning[pattern] = [name for name in meaning[pattern] if name not in in_tiers]

    def names(words: Sequence[str]) -> list[str]:
        return [name for word in words for name in meaning.get(word, [word])]

    exact = {pair: part for part in PAIR_PARTS for pair in getattr(knowledge, part)}

    def pairs(part: str) -> list[Pair]:
        """A pattern passes over the pairs that another part names."""
        return [
            (a, b)
            for first, second in getattr(knowledge, part)
            for a, b in itertools.product(names([first]), names([second]))
            if a != b and ((a, b) == (first, second) or _agree(part, exact.get((a, b), part)))
        ]

    return replace(
        knowledge,
        tiers=[names(tier) for tier in knowledge.tiers],
        forbidden=pairs("forbidden"),
        required=pairs("required"),
        randomized=names(knowledge.randomized),
        forbidden_edges=pairs("forbidden_edges"),
    )


def _agree(part: str, other: str) -> bool:
    return (part == "required") == (other == "required")
