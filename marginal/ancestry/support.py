"""Why `relations` gives one ordered pair its verdict. The terms are those of relations.py.

This is plain Python, so that a stored result can be explained without Numba.
"""

import functools
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pcalg_bridge import PAG
from pcalg_bridge.session import ambiguous_rows

from .paths import directed_steps, possible_steps, shortest_paths
from .relations import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL

Walk = tuple[int, ...]
Known = dict[int, tuple[Walk, tuple[Walk, ...]]]  # Each ancestor's path and sides.


@dataclass(frozen=True)
class Support:
    """The verdict of the PAG alone, before any knowledge, and what it rests on.

    ==================  ======================================  ============================
    `verdict`           `path`, which starts at the cause       `sides`
    ==================  ======================================  ============================
    ancestral           A directed path to the effect           Empty
    ancestral           A directed path to a fork, or the       The fork's two walks
                        cause alone if the fork is there
    ambiguous           A potentially directed path             Empty
    non-ancestral       Empty: there is no such path            Empty
    ==================  ======================================  ============================

    Each side starts at the fork, and one of them is directed. It ends at the effect or, under the
    extended rule, at an ancestor of the effect that was found to be one earlier.
    """

    verdict: int
    path: Walk = ()
    sides: tuple[Walk, ...] = ()


class Supports:
    """The reasons for ``relations(pag, rule)``. A report asks of thousands of pairs."""

    def __init__(self, pag: PAG, rule: str) -> None:
        self._graph, self._rule = _Graph(pag), rule

    def of(self, x: int, y: int) -> Support:
        """For two different places in ``pag.nodes``."""
        graph = self._graph
        possible = shortest_paths(x, graph.steps.__getitem__)
        if y not in possible:
            return Support(NON_ANCESTRAL)
        known: Known = {node: (path, ()) for node, path in graph.paths_to(y).items()}
        if x not in known:
            sides = graph.fork_into(x, [y])
            if sides:
                known[x] = (x,), sides
        while x not in known:
            if self._rule == "paper" or not _extend(graph, known, possible):
                return Support(AMBIGUOUS, possible[y])
        return Support(ANCESTRAL, *known[x])


class _Graph:
    def __init__(self, pag: PAG) -> None:
        self.amat = pag.amat
        self.steps = [np.flatnonzero(row).tolist() for row in possible_steps(pag)]
        self.parents = [np.flatnonzero(row).tolist() for row in directed_steps(pag).T]
        self.ambiguous = {(b, a, c) for a, b, c in ambiguous_rows(pag).tolist()}
        self.side, self.forks = functools.cache(self._side), functools.cache(self._forks)
        self.paths_to = functools.cache(self._directed_paths_to)

    def unshielded(self, a: int, b: int, c: int) -> bool:
        return a != c and not self.amat[a, c] and (b, min(a, c), max(a, c)) not in self.ambiguous

    def _directed_paths_to(self, y: int) -> dict[int, Walk]:
        return {x: path[::-1] for x, path in shortest_paths(y, self.parents.__getitem__).items()}

    def fork_into(self, x: int, goals: Collection[int]) -> tuple[Walk, ...]:
        """The sides of a fork at x that each reach a goal, the first they can; or nothing."""
        for u, v in self.forks(x):
            one = _first(self.side(x, u), goals)
            if not one:
                continue
            other = _first(self.side(x, v), goals)
            if other:
                return one, other
        return ()

    def _forks(self, x: int) -> list[tuple[int, int]]:
        return [(u, v) for u, v in combinations(self.steps[x], 2) if self.unshielded(u, x, v)]

    def _side(self, x: int, u: int) -> dict[int, Walk]:
        """R(X, U), with a shortest walk to each member."""

        def onward(step: tuple[int, int]) -> list[tuple[int, int]]:
            a, b = step
            return [(b, c) for c in self.steps[b] if c != x and self.unshielded(a, b, c)]

        walks = reversed(shortest_paths((x, u), onward).values())
        return {walk[-1][1]: (x, *(head for _, head in walk)) for walk in walks}


def _first(side: dict[int, Walk], goals: Collection[int]) -> Walk:
    return next((side[end] for end in goals if end in side), ())


def _extend(graph: _Graph, known: Known, candidates: Iterable[int]) -> bool:
    """One round of the extended rule. Says whether it found a further ancestor."""
    forks = {x: graph.fork_into(x, known) for x in candidates if x not in known}
    for fork, sides in forks.items():
        if sides:
            for x, path in graph.paths_to(fork).items():
                known.setdefault(x, (path, sides))
    return any(forks.values())
