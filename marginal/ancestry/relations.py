"""What a PAG says about ancestry: AnP and NAnP of Roumpelaki et al. (2016).

A step from i to j is potentially directed (p.d.) when its edge has no arrowhead at i and no tail
at j. R(X, U) holds the nodes on p.d. walks that start X, U, never return to X, and pass only
through unshielded triples that are not ambiguous. A fork at X is a pair of p.d. steps to U and V
where U - X - V is such a triple: it is no collider, so one of the two steps is directed.

* X is no ancestor of Y when no p.d. path leads from X to Y.
* By the paper's rule, X is an ancestor of Y when there is a directed path, or a fork with Y in
  both R(X, U) and R(X, V).
* The extended rule applies that recursively: each side of a fork need only reach Y or a known
  ancestor of Y.

Both rules claim only pairs that a p.d. path joins, so no pair gets both verdicts. On a valid PAG
the extended rule is complete (docs/internals/proof.md).
engine/orientation/verdicts.py does the work.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, InputError
from pcalg_bridge.common import check_choice
from pcalg_bridge.graphs import Constraints
from pcalg_bridge.session import ambiguous_rows

from ..engine import ancestry
from .paths import directed_steps

RULES = ("extended", "paper")
ANCESTRAL, NON_ANCESTRAL, AMBIGUOUS = 1, -1, 0
VERDICTS = {ANCESTRAL: "ancestral", NON_ANCESTRAL: "non-ancestral", AMBIGUOUS: "ambiguous"}
Pairs = frozenset[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Relations:
    """What a PAG says of each ordered pair: a cause (an ancestor), not a cause, or neither.

    Attributes
    ----------
    pag
        The graph that they were read from.
    matrix
        ``[i, j]`` is 1 if i is an ancestor of j, -1 if it is not, and otherwise 0.

    Examples
    --------
    >>> claims = relations(PAG.from_edges(["a o-> c", "b o-> c"]))
    >>> sorted(claims.ambiguous)
    [('a', 'c'), ('b', 'c')]
    """

    pag: PAG
    matrix: np.ndarray

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.pag.nodes

    @property
    def ancestors(self) -> Pairs:
        """AnP, as (cause, effect) pairs."""
        return self._pairs(self.matrix == ANCESTRAL)

    @property
    def non_ancestors(self) -> Pairs:
        """NAnP."""
        return self._pairs(self.matrix == NON_ANCESTRAL)

    @property
    def ambiguous(self) -> Pairs:
        """The ordered pairs that are in neither."""
        return self._pairs(self.matrix == AMBIGUOUS)

    @property
    def closure(self) -> Pairs:
        """The pairs that a path of ``-->`` edges joins; a subset of `ancestors`."""
        reach = directed_steps(self.pag)
        for middle in range(len(reach)):
            reach[reach[:, middle]] |= reach[middle]
        return self._pairs(reach)

    def to_frame(self) -> pd.DataFrame:
        """`matrix` with causes as rows and effects as columns."""
        return pd.DataFrame(self.matrix, index=self.nodes, columns=self.nodes, copy=True)

    def _pairs(self, mask: np.ndarray) -> Pairs:
        return frozenset((self.nodes[i], self.nodes[j]) for i, j in np.argwhere(mask) if i != j)


def relations(pag: PAG, rule: str = "extended") -> Relations:
    """The ancestral and non-ancestral relations of a PAG without selection bias.

    Parameters
    ----------
    pag
        The graph.
    rule
        ``"extended"``, or ``"paper"`` for Theorem 3.1 as published.

    Returns
    -------
    Relations

    Examples
    --------
    >>> sorted(relations(PAG.from_edges(["a o-> c", "b o-> c", "c --> d"])).ancestors)
    [('c', 'd')]
    """
    check_choice("rule", rule, RULES)
    if not isinstance(pag, PAG):
        raise InputError(f"expected a PAG, not {type(pag).__name__}; see PAG.from_amat")
    return known_relations(pag, rule, None)


def known_relations(pag: PAG, rule: str, constraints: Constraints | None) -> Relations:
    """The relations, where what knowledge settles overrules the paths. Nothing is checked."""
    matrix = ancestry(pag.amat, ambiguous_rows(pag), rule == "extended")
    if constraints is not None:
        matrix[constraints.ruled_out] = NON_ANCESTRAL
        matrix[constraints.ancestor] = ANCESTRAL
    matrix.flags.writeable = False
    return Relations(pag, matrix)
