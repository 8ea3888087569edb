"""Signs that a PAG fits no causal graph, as errors of the tests can leave it.

* Claims conflict: X is a cause of Y, and yet Y is a cause of X or their edge has an arrowhead at X.
  Every directed or almost directed cycle shows so, as does a ring of ``o-o`` without a chord.
* A chain of claims leads from X to Y, though knowledge rules that out.
* An edge has an arrowhead at X from Y, beside a potentially directed path from X to Y. A PAG with
  all its marks has no such path. But the rules do not draw every mark that follows from knowledge,
  and they stop at an ambiguous triple. So this is no fault where knowledge marked an edge, nor on a
  path through the middle of such a triple.

The checks read the matrix of relations, which already holds the paths, so they take microseconds.
"""

import numpy as np

from pcalg_bridge import PAG, Mark
from pcalg_bridge.graphs import Constraints

from .paths import path_text, possible_steps, shortest_path
from .relations import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL, Relations


def is_valid(claims: Relations, known: Constraints | None = None) -> bool:
    """Whether the PAG passes every check. `known` is what the fit was told."""
    if conflicts(claims).any() or (known is not None and _against_knowledge(claims).any()):
        return False
    return _open_path(claims, known) is None


def validity_notes(claims: Relations, known: Constraints | None = None) -> list[str]:
    """A warning, with an example, for each check that the PAG fails."""
    pag, notes, conflicting = claims.pag, [], conflicts(claims)
    if conflicting.any():
        notes.append(
            f"No causal graph fits this PAG: {conflicting.sum()} of its "
            f"{(claims.matrix == ANCESTRAL).sum()} claims of a cause conflict with another claim "
            f"or with an arrowhead. For example, {_example(claims, conflicting)}. Distrust the "
            "claims among these variables."
        )
    if known is not None and _against_knowledge(claims).any():
        cause, effect = (pag.nodes[k] for k in np.argwhere(_against_knowledge(claims))[0])
        notes.append(
            f"The PAG is not valid: a chain of its claims leads from {cause!r} to {effect!r}, "
            "which your knowledge rules out. Distrust the claims along it."
        )
    path = _open_path(claims, known)
    if path:
        cause, effect = pag.nodes[path[0]], pag.nodes[path[-1]]
        notes.append(
            f"The PAG is not valid: its edge {pag.edge(effect, cause)} says that {cause!r} is not "
            f"a cause of {effect!r}, but the path {path_text(pag, path)} leaves that open, so the "
            "pair counts as undecided. Distrust the marks on these edges."
        )
    return notes


def conflicts(claims: Relations) -> np.ndarray:
    """The claims of a cause that stand against their reverse, or against an arrowhead."""
    ancestral = claims.matrix == ANCESTRAL
    return ancestral & (ancestral.T | (Mark.ARROW.value == claims.pag.amat.T))


def _against_knowledge(claims: Relations) -> np.ndarray:
    ancestral = (claims.matrix == ANCESTRAL).astype(np.float32)
    return (ancestral @ ancestral > 0) & (claims.matrix == NON_ANCESTRAL)


def _open_path(claims: Relations, known: Constraints | None) -> list[int] | None:
    """A potentially directed path from X to Y, where their edge has an arrowhead at X."""
    pag = claims.pag
    suspect = (Mark.ARROW.value == pag.amat.T) & (claims.matrix == AMBIGUOUS)
    if not suspect.any():
        return None
    if known is not None and (known.marks()[pag.amat != 0] != Mark.CIRCLE).any():
        return None
    steps = possible_steps(pag)
    for _, middle, _ in pag.ambiguous:
        steps[pag.nodes.index(middle)] = False
    paths = (shortest_path(steps, x, y) for x, y in np.argwhere(suspect).tolist())
    return next(filter(None, paths), None)


def _example(claims: Relations, conflicting: np.ndarray) -> str:
    pag = claims.pag
    cycles = pag.find_cycles()
    if cycles:
        return f"it has the {cycles[0]}"
    ring = _ring(pag, conflicting)
    if ring:
        return f"it has a ring without a chord: {path_text(pag, ring)}"
    i, j = np.argwhere(conflicting)[0]
    cause, effect = pag.nodes[i], pag.nodes[j]
    reverse = claims.matrix[j, i] == ANCESTRAL
    other = "the reverse" if reverse else f"has the edge {pag.edge(effect, cause)}"
    return f"it makes {cause!r} a cause of {effect!r}, and also {other}"


def _ring(pag: PAG, conflicting: np.ndarray) -> list[int] | None:
    """Four or more ``o-o`` edges in a ring, with no other edge among its nodes."""
    adjacent = pag.amat != Mark.NONE
    circles = (pag.amat == Mark.CIRCLE) & (pag.amat.T == Mark.CIRCLE) & conflicting
    for a, b in np.argwhere(np.triu(circles)).tolist():
        steps = circles & ~(adjacent[a] & adjacent[b])
        steps[a, b] = False
        ring = shortest_path(steps, a, b)
        if ring and adjacent[np.ix_(ring, ring)].sum() == 2 * len(ring):
            return [*ring, a]
    return None
