"""The order in time as knowledge, and the user's knowledge carried over to the lagged variables.

Columns that never change within a unit come first, then each time, earliest first. The user's tiers
order the columns within one time. What tiers cannot hold, since some columns have none, becomes
forbidden pairs.
"""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pcalg_bridge import InputError, Knowledge
from pcalg_bridge.common import listing, quoted
from pcalg_bridge.graphs import NO_TIER, constrain, knowledge_notes

Pair = tuple[str, str]


def lagged_name(column: str, lag: int) -> str:
    return f"{column}[t-{lag}]" if lag else column


@dataclass(frozen=True)
class Window:
    """The variables of a lagged table."""

    fixed: Sequence[str]  # The columns that never change within a unit.
    changing: Sequence[str]
    lags: int
    omitted: Collection[str] = ()  # Earlier copies with one value, as of a treatment at baseline.

    def at(self, lag: int, columns: Sequence[str]) -> list[str]:
        names = (lagged_name(column, lag) for column in columns)
        return [name for name in names if name not in self.omitted]

    def copies(self, name: str) -> list[str]:
        """A column at every time. Any other name stands for itself."""
        lags = range(self.lags + 1) if name in self.changing else [0]
        return [copy for lag in lags for copy in self.at(lag, [name])]

    @property
    def earliest_first(self) -> range:
        return range(self.lags, -1, -1)

    def time_order(self) -> Knowledge:
        times = [self.at(lag, self.changing) for lag in self.earliest_first]
        return Knowledge([tier for tier in (self.fixed, *times) if tier])


def over_lags(knowledge: Knowledge, window: Window) -> Knowledge:
    """`knowledge` names the table's own columns. A pair may also name a copy, such as x[t-1]."""
    _check_names(knowledge, window)
    columns = [*window.fixed, *window.changing]
    tiered = Knowledge(knowledge.tiers, randomized=knowledge.randomized)
    stage = dict.fromkeys(columns, NO_TIER)
    if set(columns) & {*itertools.chain(*tiered.tiers), *tiered.randomized}:
        known = constrain(tiered, columns)
        assert known is not None
        stage = dict(zip(columns, known.stage.tolist(), strict=True))
    randomized = [name for name in knowledge.randomized if name in columns]

    # A fixed column that the user puts after a changing one, such as a final outcome, is not first.
    first_change = min((stage[c] for c in window.changing if stage[c] != NO_TIER), default=np.inf)
    late = [c for c in window.fixed if stage[c] > first_change and c not in randomized]
    first = _tiers([name for name in window.fixed if name not in late], stage, randomized)
    within_a_time = _tiers(window.changing, stage, randomized)
    times = [window.at(lag, tier) for lag in window.earliest_first for tier in within_a_time]

    forbidden = _later_before_earlier(first, stage)
    for lag in window.earliest_first:
        pairs = _later_before_earlier(within_a_time, stage)
        forbidden += [(lagged_name(a, lag), lagged_name(b, lag)) for a, b in pairs]
    against_late = [
        (a, b)
        for a, b in itertools.permutations(columns, 2)
        if stage[a] > stage[b] != NO_TIER and (a in late or b in late)
    ]
    nodes = [node for column in columns for node in window.copies(column)]
    return Knowledge(
        [tier for tier in (*first, *times) if tier],
        forbidden=[
            *(pair for pair in forbidden if set(pair) <= set(nodes)),
            *_between_copies([*against_late, *knowledge.forbidden], window, nodes),
        ],
        required=[pair for pair in knowledge.required if set(pair) <= set(nodes)],
        randomized=[node for name in randomized for node in window.copies(name)],
        forbidden_edges=_between_copies(knowledge.forbidden_edges, window, nodes),
        notes=tuple(knowledge_notes(knowledge, nodes)),
    )


def _tiers(
    columns: Sequence[str], stage: Mapping[str, int], randomized: Sequence[str]
) -> list[list[str]]:
    """The user's tiers among `columns`.

    If some have none, they share the last tier with all that follow the last randomisation.
    """
    last = np.inf
    if any(stage[name] == NO_TIER for name in columns):
        last = max((stage[name] for name in columns if name in randomized), default=NO_TIER)
    place = {name: stage[name] if NO_TIER < stage[name] <= last else np.inf for name in columns}
    return [[name for name in columns if place[name] == k] for k in sorted(set(place.values()))]


def _later_before_earlier(tiers: Sequence[Sequence[str]], stage: Mapping[str, int]) -> list[Pair]:
    """The pairs that share one of `tiers`, though the user's tiers put the first later."""
    pairs = (pair for tier in tiers for pair in itertools.permutations(tier, 2))
    return [(a, b) for a, b in pairs if stage[a] > stage[b] != NO_TIER]


def _between_copies(pairs: Sequence[Pair], window: Window, nodes: Sequence[str]) -> list[Pair]:
    copies = (itertools.product(window.copies(a), window.copies(b)) for a, b in pairs)
    return [(a, b) for a, b in itertools.chain(*copies) if a != b and {a, b} <= set(nodes)]


def _check_names(knowledge: Knowledge, window: Window) -> None:
    copies = {copy for name in window.changing for copy in window.copies(name)[1:]}
    misplaced = copies.intersection(itertools.chain(*knowledge.tiers, knowledge.randomized))
    if misplaced:
        raise InputError(
            f"tiers and randomisation hold at every time, so they name columns, not "
            f"{quoted(sorted(misplaced))}"
        )
    unclear = [(a, b) for a, b in knowledge.required if a in window.changing]
    if unclear:
        raise InputError(
            "with lags, a required cause must say how many steps earlier it acts: "
            + listing(f"{a} --> {b}" for a, b in unclear),
            f"Write the cause as {lagged_name(unclear[0][0], 1)!r}, or leave the pair out.",
        )
