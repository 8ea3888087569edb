"""The phases' questions, answered by branch and bound for the tests on a correlation matrix."""

import numpy as np

from ..kernels.compiling import inlined
from . import interface
from .gauss import Gauss, Pair, columns_of, pair_of
from .scan import Scan, add_one, add_two
from .tree import explore


@interface.first_separator.of(Gauss)
@inlined
def first_separator(
    test: Gauss, x: int, y: int, candidates: np.ndarray, smallest: int, largest: int
) -> np.ndarray:
    """First whether any large set separates, then the least size, then one member at a time."""
    pair, nothing = pair_of(test, x, y), candidates[:0]
    found = _first_small(test, pair, candidates, smallest, min(largest, 2))
    if len(found) or largest <= 2:
        return found
    witness = explore(test, pair, nothing, candidates, largest, nothing)
    for size in range(max(smallest, 3), len(witness)):
        found = explore(test, pair, nothing, candidates, size, nothing)
        if len(found):
            witness = found
            break
    return _earliest(test, pair, candidates, witness)


@interface.separable.of(Gauss)
@inlined
def separable(
    test: Gauss, x: int, y: int, start: np.ndarray, candidates: np.ndarray, tally: np.ndarray
) -> bool:
    if len(tally) == 0 and interface.settle(test, x, y, start, interface.judge(test, x, y, start)):
        return True
    largest = len(start) + len(candidates)
    return len(explore(test, pair_of(test, x, y), start, candidates, largest, tally)) > 0


@inlined
def _first_small(
    test: Gauss, pair: Pair, candidates: np.ndarray, smallest: int, largest: int
) -> np.ndarray:
    if pair.head + columns_of(test, candidates) > 2 + len(candidates):  # Some have several columns.
        return interface.first_by_enumeration(test, pair.x, pair.y, candidates, smallest, largest)
    rows = test.room[0].view(np.int64)[: len(candidates)]
    for k in range(len(rows)):
        rows[k] = test.starts[candidates[k]]
    scan = Scan(test.correlation, test.starts[pair.x], test.starts[pair.y], rows, candidates, 1.0)
    members = test.room[1, :2].view(np.int64)
    if smallest <= 1 <= largest and add_one(test, pair, scan, members[:1]):
        return members[:1]
    if smallest <= 2 <= largest and add_two(test, pair, scan, members):
        return members
    return members[:0]


@inlined
def _earliest(test: Gauss, pair: Pair, candidates: np.ndarray, witness: np.ndarray) -> np.ndarray:
    """Keep the witness's first members, and try each earlier candidate as the next one."""
    fixed = 0
    for k in range(len(candidates)):
        if fixed == len(witness):
            break
        if candidates[k] != witness[fixed]:
            start = witness[: fixed + 1].copy()
            start[fixed] = candidates[k]
            found = explore(test, pair, start, candidates[k + 1 :], len(witness), start[:0])
            if len(found) == 0:
                continue
            witness = found
        fixed += 1
    return witness
