"""Why `relations` calls one variable an ancestor of another. The terms are those of relations.py.

This is plain Python, so that a stored result can be explained without Numba.
"""

import functools
from collections.abc import Collection
from itertools import combinations

import numpy as np

from pcalg_bridge import PAG
from pcalg_bridge.session import ambiguous_rows

from .paths import directed_steps, possible_steps, shortest_path, shortest_paths

Walk = tuple[int, ...]


class Supports:
    """The reasons for ``relations(pag, rule)``. A report asks of thousands of pairs."""

    def __init__(self, pag: PAG, rule: str) -> None:
        self._amat, self._rule, self._directed = pag.amat, rule, directed_steps(pag)
        self._steps = [np.flatnonzero(row).tolist() for row in possible_steps(pag)]
        self._parents = [np.flatnonzero(row).tolist() for row in self._directed.T]
        self._ambiguous = {(b, a, c) for a, b, c in ambiguous_rows(pag).tolist()}
        self._side, self._forks = functools.cache(self._new_side), functools.cache(self._forks_at)

    def of(self, x: int, y: int) -> tuple[Walk, ...]:
        """A directed path from x to y; or one to a fork, and the fork's two sides; or nothing.

        The path is x alone if the fork is there. Each side starts at the fork, and one of them is
        directed. It ends at y or, under the extended rule, at an ancestor that was found earlier.
        """
        if path := shortest_path(self._directed, x, y):
            return (tuple(path),)
        if sides := self._fork_into(x, [y]):
            return ((x,), *sides)
        known: dict[int, tuple[Walk, ...]] = dict.fromkeys(self._paths_to(y), ())
        possible = shortest_paths(x, self._steps.__getitem__) if self._rule == "extended" else {}
        while x not in known and y in possible:
            forks = {k: self._fork_into(k, known) for k in possible if k not in known}
            if not any(forks.values()):
                break
            for fork, sides in forks.items():
                for above, walk in self._paths_to(fork).items() if sides else ():
                    known.setdefault(above, (walk, *sides))
        return known.get(x, ())

    def _unshielded(self, a: int, b: int, c: int) -> bool:
        return a != c and not self._amat[a, c] and (b, min(a, c), max(a, c)) not in self._ambiguous

    def _paths_to(self, y: int) -> dict[int, Walk]:
        return {x: path[::-1] for x, path in shortest_paths(y, self._parents.__getitem__).items()}

    def _fork_into(self, x: int, goals: Collection[int]) -> tuple[Walk, ...]:
        """The sides of a fork at x that each reach a goal, the first they can; or nothing."""
        for fork in self._forks(x):
            sides = (self._side(x, u) for u in fork)
            walks = tuple(next((side[end] for end in goals if end in side), ()) for side in sides)
            if all(walks):
                return walks
        return ()

    def _forks_at(self, x: int) -> list[tuple[int, int]]:
        return [(u, v) for u, v in combinations(self._steps[x], 2) if self._unshielded(u, x, v)]

    def _new_side(self, x: int, u: int) -> dict[int, Walk]:
        """R(X, U), with a shortest walk to each member."""

        def onward(step: tuple[int, int]) -> list[tuple[int, int]]:
            a, b = step
            return [(b, c) for c in self._steps[b] if c != x and self._unshielded(a, b, c)]

        walks = reversed(shortest_paths((x, u), onward).values())
        return {walk[-1][1]: (x, *(head for _, head in walk)) for walk in walks}
