"""Knowledge in the form that a fit uses: matrices over numbered variables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .pag import Mark

NO_TIER = -1


@dataclass(frozen=True, eq=False)
class Constraints:
    """Knowledge and all that follows from it. `constrain` makes one.

    Attributes
    ----------
    ruled_out, ancestor, required
        ``[a, b]`` says that a is no ancestor of b, that it is one, and that it is a direct cause.
    forbidden_edges
        ``[a, b]`` says that a is no direct cause of b among these variables.
    randomized
        For each variable, whether chance alone set it.
    tier
        Each variable's tier as the user gave it, from 0, or `NO_TIER`.
    stage
        The time order that fits use: a larger number is later, and `NO_TIER` is unknown. It
        follows `tier`, and also places the randomised variables that have none.
    unshown
        During one fit, the `required` edges that its data do not show.
    """

    ruled_out: np.ndarray
    ancestor: np.ndarray
    required: np.ndarray
    forbidden_edges: np.ndarray
    randomized: np.ndarray
    tier: np.ndarray
    stage: np.ndarray
    unshown: np.ndarray | None = None

    @property
    def settled(self) -> np.ndarray:
        """As a matrix of relations: 1 for an ancestor, -1 for none, 0 where the data decide."""
        return self.ancestor.astype(np.int8) - self.ruled_out

    @property
    def unlinked(self) -> np.ndarray:
        """The pairs, both ways, of a randomised variable and one that it cannot cause.

        They are independent by design, so any dependence in a table is chance.
        """
        out_of_reach = self.randomized[:, None] & self.ruled_out
        return out_of_reach | out_of_reach.T

    def subset(self, columns: Sequence[int]) -> "Constraints":
        """What still holds when the other variables are left out.

        Ancestry does. But an edge into b can stand for a path through a cause of b that is left
        out, so it stays forbidden only if none of those can be a cause of b.
        """
        kept, cells = list(columns), np.ix_(columns, columns)
        keeps_its_causes = np.delete(self.ruled_out, kept, axis=0).all(axis=0)
        return Constraints(
            ruled_out=self.ruled_out[cells],
            ancestor=self.ancestor[cells],
            required=self.required[cells],
            forbidden_edges=(self.forbidden_edges & keeps_its_causes)[cells],
            randomized=self.randomized[kept],
            tier=self.tier[kept],
            stage=self.stage[kept],
        )

    def may_separate(self, x: int, y: int) -> np.ndarray:
        """A separating set needs no variable that is later than both, and `unlinked` pairs none."""
        if self.unlinked[x, y]:
            return np.zeros(len(self.stage), bool)
        ends = self.stage[[x, y]]
        if NO_TIER in ends:
            return np.ones(len(self.stage), bool)
        return self.stage <= ends.max()

    def marks(self) -> np.ndarray:
        """The ``amat.pag`` that each pair starts from, if it turns out to be adjacent.

        An `unshown` edge has two tails until `completed` directs it. No orientation rule reads
        such an edge, and yet it shields its triples.
        """
        at_source = np.full(self.ruled_out.shape, Mark.CIRCLE, np.int8)
        at_source[self.ruled_out | self.forbidden_edges] = Mark.ARROW
        at_source[self.ancestor] = Mark.TAIL
        at_source[self.randomized] = Mark.TAIL
        if self.unshown is not None:
            at_source[self.unshown.T] = Mark.TAIL
        return at_source.T.copy()

    def completed(self, amat: np.ndarray) -> np.ndarray:
        """What the rules made of `marks`, with the arrowheads of the `unshown` edges."""
        if self.unshown is None:
            return amat
        return np.where(self.unshown, Mark.ARROW, amat).astype(amat.dtype)
