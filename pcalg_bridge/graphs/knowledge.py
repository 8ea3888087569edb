"""What the researcher already knows.

Hidden confounders are allowed, so knowledge is about ancestry, which also keeps it true when
columns are left out. A later tier, or a forbidden pair, gives an edge an arrowhead and never a
tail: age comes before albumin, yet the two may only share a hidden cause. Randomisation rules that
hidden cause out, and so gives a tail. Only a forbidden edge says nothing of ancestry.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np

from ..common import Caveat, InputError, listing, quoted, with_nearest
from .constraints import NO_TIER, Constraints

Pair = tuple[str, str]
PAIR_PARTS = ("forbidden", "required", "forbidden_edges")


@dataclass(frozen=True)
class Knowledge:
    """A time order, pairs that are known, and randomised columns. Each part is optional.

    A name that is no column may be a pattern, such as ``"w1_*"``, where a star stands for any text.

    Parameters
    ----------
    tiers : list of lists of str
        Groups of names, earliest first. No variable is an ancestor of one in an earlier tier.
    forbidden : list of (str, str)
        Pairs (a, b) where a is no ancestor of b.
    required : list of (str, str)
        Pairs (a, b) where a is a direct cause of b.
    randomized : list of str
        Columns that chance alone set, such as the arm of a trial. Nothing causes them, and they
        share no hidden cause with any column. One that has no tier comes right after the first
        tier if there are two or more, and otherwise before everything.
    forbidden_edges : list of (str, str)
        Pairs (a, b) where a is no direct cause of b, though it may act through other columns.
        This is Tetrad's ``forbiddirect``.

    Raises
    ------
    InputError
        If the parts contradict each other.

    Examples
    --------
    >>> from pcalg_bridge import Knowledge, fci, simulate
    >>> table = simulate(variables=6, density=0.4, seed=8)[0][["X1", "X3"]]
    >>> print(fci(table, knowledge=Knowledge(tiers=[["X1"], ["X3"]])))
    X1 o-> X3
    >>> print(fci(table, knowledge=Knowledge(randomized=["X1"])))
    X1 --> X3
    """

    tiers: Sequence[Sequence[str]] = ()
    forbidden: Sequence[Pair] = ()
    required: Sequence[Pair] = ()
    _: KW_ONLY
    randomized: Sequence[str] = ()
    forbidden_edges: Sequence[Pair] = ()
    notes: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        tiers = tuple(tuple(dict.fromkeys(tier)) for tier in _groups("tiers", self.tiers))
        object.__setattr__(self, "tiers", tiers)
        for part in PAIR_PARTS:
            object.__setattr__(self, part, _pairs(part, getattr(self, part)))
        object.__setattr__(self, "randomized", _randomized(self.randomized))
        placed = Counter(name for tier in tiers for name in tier)
        twice = [name for name, count in placed.items() if count > 1]
        if twice:
            raise InputError(f"the knowledge contradicts itself: {quoted(twice)} in several tiers")
        _check_consistent(self)

    def __repr__(self) -> str:
        """A checkpoint knows its run by this text, so keyword parts show only if they are used."""
        shown = ["tiers", "forbidden", "required"]
        shown += [part for part in ("randomized", "forbidden_edges") if getattr(self, part)]
        return f"Knowledge({', '.join(f'{part}={getattr(self, part)!r}' for part in shown)})"


def check_knowledge(knowledge: object) -> None:
    if not isinstance(knowledge, Knowledge | None):
        raise InputError(f"knowledge must be a Knowledge, not {knowledge!r}", "See read_knowledge.")


def constrain(knowledge: Knowledge | None, nodes: Sequence[str]) -> Constraints | None:
    """What `knowledge` says of `nodes`. Its other names stand for variables that are left out."""
    if knowledge is None:
        return None
    mentioned = names_in(knowledge)
    if mentioned and not set(mentioned) & set(nodes):
        raise InputError(f"no name in the knowledge is a column: {with_nearest(mentioned, nodes)}")
    stated = _stated(knowledge, list(dict.fromkeys([*nodes, *mentioned])))
    # If a is no ancestor of b, then nothing below a is an ancestor of anything above b.
    upward = stated.ancestor.T + np.eye(len(stated.tier))
    ruled_out = (upward @ stated.ruled_out @ upward > 0) | stated.ancestor.T
    return replace(stated, ruled_out=ruled_out).subset(range(len(nodes)))


def names_in(knowledge: Knowledge) -> list[str]:
    pairs = (pair for part in PAIR_PARTS for pair in getattr(knowledge, part))
    groups = (*knowledge.tiers, *pairs, knowledge.randomized)
    return list(dict.fromkeys(name for group in groups for name in group))


def knowledge_notes(knowledge: Knowledge | None, nodes: Sequence[str]) -> list[str]:
    """How the knowledge was read, and which of its names the table lacks."""
    if knowledge is None:
        return []
    return [
        *_unknown_names_notes(knowledge, nodes),
        *knowledge.notes,
        *_lifted_edges_note(knowledge, nodes),
        *_randomization_note(knowledge, nodes),
    ]


def _unknown_names_notes(knowledge: Knowledge, nodes: Sequence[str]) -> list[str]:
    mentioned = names_in(knowledge)
    free = [name for name in nodes if name not in mentioned]
    arms = [name for name in knowledge.randomized if name not in nodes]
    others = [name for name in mentioned if name not in nodes and name not in arms]
    notes: list[str] = []
    if arms:
        long = (
            f"What is randomised is no column: {with_nearest(arms, nodes)}. So nothing is taken as "
            "randomised under that name, and no trial is analysed for it. Correct the name."
        )
        notes.append(Caveat("unknown randomised name", long, arms))
    if others:
        long = (
            f"The knowledge names variables that are not columns, and what it says of them is not "
            f"used: {with_nearest(others, free or nodes)}."
        )
        # If every column is placed, the names are those of columns that were left out.
        notes.append(Caveat("unknown name", long, others) if free else long)
    return notes


def _lifted_edges_note(knowledge: Knowledge, nodes: Sequence[str]) -> list[str]:
    known, index = constrain(knowledge, nodes), {name: i for i, name in enumerate(nodes)}
    assert known is not None
    lifted = [
        f"{a} --> {b}"
        for a, b in knowledge.forbidden_edges
        if a in index and b in index and not known.forbidden_edges[index[a], index[b]]
    ]
    if not lifted:
        return []
    return [
        "These forbidden edges are allowed, since each may stand for a path through a variable "
        f"that is no column: {listing(lifted, 5)}."
    ]


def _randomization_note(knowledge: Knowledge, nodes: Sequence[str]) -> list[str]:
    tiers = [tier for tier in knowledge.tiers if tier]
    placed = {name for tier in tiers for name in tier}
    unplaced = [name for name in knowledge.randomized if name in nodes and name not in placed]
    if not unplaced:
        return []
    if len(tiers) >= 2:
        when = "after the first tier, and before the others. Put it in a tier to change that"
    else:
        when = "before all other columns. If some came earlier, make them the first of two tiers"
    return [f"Took the randomisation of {quoted(unplaced)} to come {when}."]


def _groups(part: str, groups: Any) -> list[tuple[str, ...]]:
    listed = list(groups) if _is_several(groups) else None
    if listed is None or not all(map(_is_several, listed)):
        raise InputError(f"{part} must be a list of lists of names, not {groups!r}")
    return [tuple(map(str, group)) for group in listed]


def _pairs(part: str, groups: Any) -> tuple[tuple[str, ...], ...]:
    pairs = tuple(dict.fromkeys(_groups(part, groups)))
    for pair in pairs:
        # A pattern may be paired with itself: none of its columns causes another.
        if len(pair) != 2 or (pair[0] == pair[1] and "*" not in pair[0]):
            raise InputError(f"{part} must hold pairs of two different names, not {pair}")
    return pairs


def _randomized(names: Any) -> tuple[str, ...]:
    if isinstance(names, str):
        return (names,)
    listed = list(names) if _is_several(names) else None
    if listed is None or any(map(_is_several, listed)):
        raise InputError(f"randomized must be a list of names, not {names!r}")
    return tuple(dict.fromkeys(map(str, listed)))


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _stated(knowledge: Knowledge, names: Sequence[str]) -> Constraints:
    """The statements as they stand, with chains of required pairs followed."""
    index = {name: i for i, name in enumerate(names)}

    def matrix_of(pairs: Sequence[Pair]) -> np.ndarray:
        matrix = np.zeros((len(names), len(names)), bool)
        for a, b in pairs:
            matrix[index[a], index[b]] = a != b
        return matrix

    tier, randomized = np.full(len(names), NO_TIER), np.zeros(len(names), bool)
    for number, members in enumerate(knowledge.tiers):
        tier[[index[name] for name in members]] = number
    randomized[[index[name] for name in knowledge.randomized]] = True
    stage = _stages(tier, randomized)

    later = (stage[:, None] > stage) & (stage != NO_TIER)
    ruled_out = later | matrix_of(knowledge.forbidden)
    ruled_out[:, randomized] = True
    ruled_out[randomized] |= stage[randomized, None] == stage
    np.fill_diagonal(ruled_out, False)

    required = matrix_of(knowledge.required)
    ancestor = required.copy()
    for middle in np.flatnonzero(required.any(axis=0)):
        ancestor[ancestor[:, middle]] |= ancestor[middle]
    forbidden_edges = matrix_of(knowledge.forbidden_edges)
    return Constraints(ruled_out, ancestor, required, forbidden_edges, randomized, tier, stage)


def _stages(tier: np.ndarray, randomized: np.ndarray) -> np.ndarray:
    """Tiers get the odd numbers, which leaves room for a randomisation before or between them.

    Of two tiers or more, the first is a trial's baseline.
    """
    stage = np.where(tier == NO_TIER, NO_TIER, 2 * tier + 1)
    used = np.unique(stage[tier != NO_TIER])
    stage[randomized & (tier == NO_TIER)] = used[0] + 1 if len(used) >= 2 else 0
    return stage


def _check_consistent(knowledge: Knowledge) -> None:
    names = names_in(knowledge)
    stated = _stated(knowledge, names)

    def objection(a: int, b: int) -> str:
        if (names[a], names[b]) in knowledge.forbidden:
            return "that is forbidden"
        if stated.randomized[b]:
            return f"{names[b]!r} is randomised"
        if stated.randomized[a] and stated.ruled_out[a, b]:
            return f"{names[b]!r} is in no later tier than the randomisation"
        if stated.ruled_out[a, b]:
            return "it is in a later tier"
        return "so is the reverse" if stated.ancestor[b, a] else "that edge is forbidden"

    conflicts = stated.ancestor & (stated.ruled_out | np.triu(stated.ancestor.T, 1))
    conflicts |= stated.required & stated.forbidden_edges
    if conflicts.any():
        raise InputError(
            "the knowledge contradicts itself: "
            + listing(
                f"({names[a]!r} as a cause of {names[b]!r} is required, but {objection(a, b)})"
                for a, b in np.argwhere(conflicts)
            )
        )
