"""Tests the independences that a DAG implies, with the table's own test.

Each pair of columns that some others separate gives one test. Holm's method allows for their
number, so a true DAG fails with a chance of at most alpha, where the test holds its size.

One lacking edge can break several independences. So the violations are gone through from the
strongest down, and one gets an edge of its own only if no worse one's edge would end it.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcalg_bridge import InputError
from pcalg_bridge.independence import CheckedTable, Correlations, Sample
from pcalg_bridge.session import p_values

from ..inputs import Pair, UsersDag
from ..patterns import weakest_link
from ..resampling import Draw, sample_for
from .mending import Mend, mended_graphs, mends
from .separation import Statement, adjustment_set, descendants, implied_independences, is_valid_set
from .strength import has_enough_rows, strength

TRIVIAL = 0.1  # A violation of less strength is trivial.
_MOST_RESAMPLED, _MOST_DRAWS = 30, 100


class Independence(NamedTuple):
    """That `a` and `b` are independent, given the columns `given`.

    Attributes
    ----------
    p_value, violated
        Its own p-value, and whether that is below alpha after allowing for the number of tests.
    strength
        Their partial correlation, or its like for categories; None under a user's own test.
    large
        Whether it is violated, and not by a `TRIVIAL` strength.
    share
        Of the bootstrap samples, those that violate it; None beyond the worst few.
    mend
        For a violated one, an edge that would end it: ``(a, "->", b)``, with ``"--"`` if either
        direction would, and ``"<->"`` if only a hidden common cause would.
    """

    a: str
    b: str
    given: tuple[str, ...]
    p_value: float
    violated: bool
    strength: float | None
    large: bool
    share: float | None = None
    mend: Mend | None = None


@dataclass(frozen=True)
class DagCheck:
    """What a table says of a user's DAG.

    Attributes
    ----------
    independences
        Those that were tested: the violated ones by strength, and then the others by p-value.
    untested
        How many more the DAG implies, whose tests had too few rows.
    detectable
        The weakest partial correlation that is found in four of five such tables, if any is tested.
    """

    dag: UsersDag
    independences: tuple[Independence, ...]
    untested: int
    alpha: float
    detectable: float | None

    @property
    def violations(self) -> list[Independence]:
        return [row for row in self.independences if row.violated]

    @property
    def passes(self) -> bool:
        """Whether no violation is large. A DAG that implies nothing passes anything."""
        return not any(row.large for row in self.independences)

    def valid_sets(
        self, exposure: str, outcome: str, usable: Collection[str]
    ) -> list[tuple[str, ...]]:
        """One set of the `usable` columns that the DAG says to adjust for, or none."""
        names = adjustment_set(self.dag, exposure, outcome, usable)
        return [] if names is None else [tuple(sorted(names))]

    def leaves_valid(self, exposure: str, outcome: str, adjusted: Collection[str]) -> bool:
        """Whether this adjustment set is valid, whichever way the large violations are mended."""
        pairs = {(row.mend[0], row.mend[2]) for row in self.independences if row.large and row.mend}
        graphs = mended_graphs(self.dag, pairs)
        return all(is_valid_set(graph, exposure, outcome, adjusted) for graph in graphs)

    def against(self, claims: Iterable[Pair]) -> tuple[list[Pair], list[Pair]]:
        """The claims of a cause that the DAG has in reverse, and those that it has no path for."""
        graph = self.dag.graph()
        below = {name: descendants(graph, name) for name in self.dag.observed}
        denied = [(a, b) for a, b in claims if a in below and b in below and b not in below[a]]
        reverse = [(a, b) for a, b in denied if a in below[b]]
        return reverse, [pair for pair in denied if pair not in reverse]


def check_dag(
    table: CheckedTable,
    dag: UsersDag,
    draws: Iterable[Draw] = (),
    ruled_out: np.ndarray | None = None,
) -> DagCheck:
    """Of `draws`, the bootstrap samples are used.

    ``ruled_out[i, j]`` says that column i is known to be no cause of j, so no such edge is advised.
    """
    alpha, full = table.options.alpha, table.full
    implied = list(implied_independences(dag))
    found = _p_values(full, implied)
    tested = sorted(found, key=found.__getitem__)
    limits = {statement: alpha / (len(tested) - k) for k, statement in enumerate(tested)}
    rows, violated = [], True
    for statement in tested:
        violated = violated and found[statement] < limits[statement]  # Holm stops at the first.
        size = strength(full, *_places(full, statement))
        large = violated and (size is None or abs(size) >= TRIVIAL)
        rows.append(Independence(*statement, found[statement], violated, size, large))
    rows.sort(key=lambda row: (not row.violated, -abs(row.strength or 0) * row.violated))

    shares = _shares(table, draws, {row[:3]: limits[row[:3]] for row in rows[:_MOST_RESAMPLED]})
    barred = set()
    if ruled_out is not None:
        barred = {(table.nodes[i], table.nodes[j]) for i, j in np.argwhere(ruled_out)}
    edges = mends(dag, [row[:3] for row in rows if row.violated], barred)
    rows = [row._replace(share=shares.get(row[:3]), mend=edges.get(row[:3])) for row in rows]
    untested = len(implied) - len(tested)
    return DagCheck(dag, tuple(rows), untested, alpha, _detectable(full, tested, alpha))


def _places(sample: Sample, statement: Statement) -> tuple[int, int, list[int]]:
    a, b, given = statement
    return sample.nodes.index(a), sample.nodes.index(b), [sample.nodes.index(k) for k in given]


def _p_values(sample: Sample, statements: Iterable[Statement]) -> dict[Statement, float]:
    """Of those whose columns the sample holds, with enough rows."""
    held = set(sample.nodes)
    places = {s: _places(sample, s) for s in statements if {s[0], s[1], *s[2]} <= held}
    places = {s: test for s, test in places.items() if has_enough_rows(sample, *test)}
    if not places:
        return {}
    pairs = np.array([(x, y) for x, y, _ in places.values()])
    sets = [(k, member) for k, (_, _, given) in enumerate(places.values()) for member in given]
    found = p_values(sample, pairs, np.array(sets, int).reshape(-1, 2))
    return dict(zip(places, found.tolist(), strict=True))


def _shares(
    table: CheckedTable, draws: Iterable[Draw], limits: dict[Statement, float]
) -> dict[Statement, float]:
    """A resample violates a statement at the p-value that the table had to."""
    verdicts: dict[Statement, list[bool]] = {statement: [] for statement in limits}
    bootstrap = [draw for draw in draws if draw.kind == "bootstrap"] if limits else []
    for draw in bootstrap[:_MOST_DRAWS]:
        try:
            sample = sample_for(table, draw)
        except InputError:  # A degenerate sample counts in no share.
            continue
        for statement, p_value in _p_values(sample, limits).items():
            verdicts[statement].append(p_value < limits[statement])
    return {statement: float(np.mean(each)) for statement, each in verdicts.items() if each}


def _detectable(sample: Sample, tested: Sequence[Statement], alpha: float) -> float | None:
    """By Fisher's z, so it is too low for categories of many levels."""
    if not tested:
        return None
    rows = float(sample.rows)
    if isinstance(sample, Correlations):
        pair_rows = sample.pair_rows()
        rows = float(np.median([pair_rows[_places(sample, each)[:2]] for each in tested]))
    return weakest_link(rows, alpha / len(tested))
