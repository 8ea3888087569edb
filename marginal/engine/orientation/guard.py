"""The one way to write a mark: past the guard, and with its reason. r/guard.R is the reference.

Ancestors are those along ``-->`` edges and known ancestry. Knowledge declines a mark that puts an
arrowhead at a known ancestor of the edge's other end, or makes an ancestor of a variable where that
is ruled out; so no given mark is overwritten. Cycle prevention declines a mark if afterwards any
arrowhead would point at an ancestor of its edge's other end. Under either, a tail is written only
opposite an arrowhead, so it is always a tail that completes a ``-->`` edge.
"""

from typing import Any, NamedTuple

import numpy as np

from ..evidence import REASONS
from ..kernels.compiling import leaf
from .graph import ARROW, CIRCLE, NOBODY, TAIL

DECLINED: Any = np.int64(REASONS.index("declined"))
Why = tuple[int, int, int]  # A row of `Evidence.reasons`.


class Guard(NamedTuple):
    """Without knowledge or cycle prevention it is not `active`, and lets every mark pass."""

    active: bool
    prevent_cycles: bool
    ancestor: np.ndarray  # These two are those of `Constraints`.
    ruled_out: np.ndarray
    reach: np.ndarray  # [a, d] says that a is d or an ancestor of d, while the guard is active.
    reasons: np.ndarray  # Empty if they are not wanted.
    written: np.ndarray  # One counter.


@leaf
def write(marks: np.ndarray, guard: Guard, i: int, j: int, mark: int, why: Why) -> None:
    """Put `mark` at j on the edge i - j, unless the guard declines."""
    if marks[i, j] == mark:
        return
    allowed, u, v = True, NOBODY, NOBODY
    if guard.active and mark == ARROW:
        allowed, u, v = _admit_arrowhead(marks, guard, i, j), j, i
    elif guard.active:
        allowed, u, v = _admit_tail(marks, guard, i, j)
    if allowed:
        marks[i, j] = mark
        guard.written[0] += 1
    elif marks[i, j] == CIRCLE:
        why = (DECLINED, u, v)
    else:
        return
    if len(guard.reasons):
        guard.reasons[i, j, 0], guard.reasons[i, j, 1], guard.reasons[i, j, 2] = why


@leaf
def _admit_arrowhead(marks: np.ndarray, guard: Guard, i: int, j: int) -> bool:
    if guard.ancestor[j, i]:
        return False
    if marks[i, j] == TAIL:  # Rule 4 can turn j --> i into j <-> i.
        marks[i, j] = ARROW
        retrace(marks, guard)  # If j still reaches i, then that edge added nothing to `reach`.
        marks[i, j] = TAIL
    return not (guard.prevent_cycles and guard.reach[j, i])


@leaf
def _admit_tail(marks: np.ndarray, guard: Guard, i: int, j: int) -> tuple[bool, int, int]:
    """Whether j --> i may stand. If not, a pair (u, v) where u must not be an ancestor of v."""
    if marks[j, i] != ARROW:
        return False, NOBODY, NOBODY
    reach, ruled_out = guard.reach, guard.ruled_out
    for u in range(len(marks)):
        if reach[u, j]:
            for v in range(len(marks)):
                if reach[i, v] & (ruled_out[u, v] | guard.prevent_cycles & (marks[v, u] == ARROW)):
                    return False, u, v
    _join(reach, j, i)
    return True, NOBODY, NOBODY


@leaf
def retrace(marks: np.ndarray, guard: Guard) -> None:
    """Work out `reach` from nothing."""
    p = len(marks)
    for a in range(p):
        for b in range(p):
            guard.reach[a, b] = guard.ancestor[a, b] | (a == b)
    for a in range(p):
        for b in range(p):
            if marks[b, a] == TAIL and marks[a, b] == ARROW and not guard.reach[a, b]:
                _join(guard.reach, a, b)


@leaf
def _join(reach: np.ndarray, parent: int, child: int) -> None:
    for above in range(len(reach)):
        if reach[above, parent] and not reach[above, child]:
            for below in range(len(reach)):
                reach[above, below] |= reach[child, below]
