"""What the researcher already knows.

Hidden confounders are allowed, so knowledge is about ancestry, which also keeps it true when
columns are left out. A later tier, or a forbidden pair, gives an edge an arrowhead and never a
tail: age comes before albumin, yet the two may only share a hidden cause.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import InputError, listing, quoted, with_nearest
from .pag import Mark

Pair = tuple[str, str]
NO_TIER = -1


@dataclass(frozen=True)
class Knowledge:
    """A time order, and pairs that are known. Each part is optional.

    Parameters
    ----------
    tiers : list of lists of str
        Groups of names, earliest first. No variable is an ancestor of one in an earlier tier.
    forbidden : list of (str, str)
        Pairs (a, b) where a is no ancestor of b.
    required : list of (str, str)
        Pairs (a, b) where a is a direct cause of b.

    Raises
    ------
    InputError
        If the parts contradict each other.

    Examples
    --------
    >>> from pcalg_bridge import Knowledge, fci, simulate
    >>> table, _ = simulate(variables=6, density=0.4, seed=8)
    >>> print(fci(table[["X5", "X6"]], knowledge=Knowledge(tiers=[["X5"], ["X6"]])))
    X5 o-> X6
    """

    tiers: Sequence[Sequence[str]] = ()
    forbidden: Sequence[Pair] = ()
    required: Sequence[Pair] = ()
    notes: tuple[str, ...] = field(default=(), compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        tiers = tuple(tuple(dict.fromkeys(tier)) for tier in _groups("tiers", self.tiers))
        object.__setattr__(self, "tiers", tiers)
        for part in ("forbidden", "required"):
            pairs = tuple(dict.fromkeys(_groups(part, getattr(self, part))))
            bad = [pair for pair in pairs if not len(set(pair)) == len(pair) == 2]
            if bad:
                raise InputError(f"{part} must hold pairs of two different names, not {bad[0]}")
            object.__setattr__(self, part, pairs)
        placed = Counter(name for tier in tiers for name in tier)
        twice = [name for name, count in placed.items() if count > 1]
        if twice:
            raise InputError(f"the knowledge contradicts itself: {quoted(twice)} in several tiers")
        _check_consistent(self)


@dataclass(frozen=True, eq=False)
class Constraints:
    """Knowledge and all that follows from it, over numbered variables.

    ``ruled_out[a, b]`` says that a is no ancestor of b, ``ancestor[a, b]`` that it is one, and
    ``required[a, b]`` that it is a direct cause. ``tier[a]`` counts from 0, or is `NO_TIER`.
    """

    ruled_out: np.ndarray
    ancestor: np.ndarray
    required: np.ndarray
    tier: np.ndarray

    @property
    def settled(self) -> np.ndarray:
        """As a matrix of relations: 1 for an ancestor, -1 for none, 0 where the data decide."""
        return self.ancestor.astype(np.int8) - self.ruled_out

    def subset(self, columns: Sequence[int]) -> "Constraints":
        cells = np.ix_(columns, columns)
        return Constraints(
            ruled_out=self.ruled_out[cells],
            ancestor=self.ancestor[cells],
            required=self.required[cells],
            tier=self.tier[list(columns)],
        )

    def may_separate(self, x: int, y: int) -> np.ndarray:
        """A separating set needs no variable that is later than both."""
        ends = self.tier[[x, y]]
        if NO_TIER in ends:
            return np.ones(len(self.tier), bool)
        return self.tier <= ends.max()

    def marks(self) -> np.ndarray:
        """The ``amat.pag`` that each pair starts from, if it turns out to be adjacent."""
        marks = np.where(self.ruled_out.T, Mark.ARROW, Mark.CIRCLE)
        return np.where(self.ancestor.T, Mark.TAIL, marks).astype(np.int8)


def constrain(knowledge: Knowledge | None, nodes: Sequence[str]) -> Constraints | None:
    """What `knowledge` says of `nodes`. Its other names stand for variables that are left out."""
    if knowledge is None:
        return None
    if not isinstance(knowledge, Knowledge):
        raise InputError(f"knowledge must be a Knowledge, not {knowledge!r}", "See read_knowledge.")
    mentioned = _names(knowledge)
    if mentioned and not set(mentioned) & set(nodes):
        raise InputError(f"no name in the knowledge is a column: {with_nearest(mentioned, nodes)}")
    stated = _stated(knowledge, list(dict.fromkeys([*nodes, *mentioned])))
    # If a is no ancestor of b, then nothing below a is an ancestor of anything above b.
    upward = stated.ancestor.T + np.eye(len(stated.tier))
    ruled_out = (upward @ stated.ruled_out @ upward > 0) | stated.ancestor.T
    whole = Constraints(ruled_out, stated.ancestor, stated.required, stated.tier)
    return whole.subset(range(len(nodes)))


def knowledge_notes(knowledge: Knowledge | None, nodes: Sequence[str]) -> list[str]:
    """How the knowledge was read, and which of its names the table lacks."""
    if knowledge is None:
        return []
    mentioned, notes = _names(knowledge), list(knowledge.notes)
    unknown = [name for name in mentioned if name not in nodes]
    if unknown:
        free = [name for name in nodes if name not in mentioned]
        notes.append(
            f"The knowledge names variables that are not columns, and what it says of them is not "
            f"used: {with_nearest(unknown, free or nodes)}."
        )
    return notes


def _groups(part: str, groups: Any) -> list[tuple[str, ...]]:
    def several(value: object) -> bool:
        return isinstance(value, Iterable) and not isinstance(value, str)

    listed = list(groups) if several(groups) else None
    if listed is None or not all(map(several, listed)):
        raise InputError(f"{part} must be a list of lists of names, not {groups!r}")
    return [tuple(map(str, group)) for group in listed]


def _names(knowledge: Knowledge) -> list[str]:
    groups = (*knowledge.tiers, *knowledge.forbidden, *knowledge.required)
    return list(dict.fromkeys(name for group in groups for name in group))


def _stated(knowledge: Knowledge, names: Sequence[str]) -> Constraints:
    """The statements as they stand, with chains of required pairs followed."""
    index = {name: i for i, name in enumerate(names)}
    tier = np.full(len(names), NO_TIER)
    for number, members in enumerate(knowledge.tiers):
        tier[[index[name] for name in members]] = number
    ruled_out = (tier[:, None] > tier) & (tier != NO_TIER)
    required = np.zeros_like(ruled_out)
    for matrix, pairs in ((ruled_out, knowledge.forbidden), (required, knowledge.required)):
        for a, b in pairs:
            matrix[index[a], index[b]] = True
    ancestor = required.copy()
    for middle in np.flatnonzero(required.any(axis=0)):
        ancestor[ancestor[:, middle]] |= ancestor[middle]
    return Constraints(ruled_out, ancestor, required, tier)


def _check_consistent(knowledge: Knowledge) -> None:
    names = _names(knowledge)
    stated = _stated(knowledge, names)

    def objection(a: int, b: int) -> str:
        if (names[a], names[b]) in knowledge.forbidden:
            return "that is forbidden"
        return "it is in a later tier" if stated.ruled_out[a, b] else "so is the reverse"

    conflicts = stated.ancestor & (stated.ruled_out | np.triu(stated.ancestor.T, 1))
    if conflicts.any():
        raise InputError(
            "the knowledge contradicts itself: "
            + listing(
                f"({names[a]!r} as a cause of {names[b]!r} is required, but {objection(a, b)})"
                for a, b in np.argwhere(conflicts)
            )
        )
