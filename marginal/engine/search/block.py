"""Counts the flips among all sets of a few variables at once, in vector instructions."""

import numpy as np

from ..kernels.budget import spend
from ..kernels.compiling import inner, leaf
from .flips import GAIN, HEAD, LOSS, NOBODY, Branch
from .gauss import Gauss
from .interface import judge, settle

BLOCK = 10  # The most variables. Fewer cost more in the tree, and more spill from the cache.
_MEMBERS = np.array([bits.bit_count() for bits in range(1 << BLOCK)], np.uint8)


@leaf
def block_shape(size: int) -> tuple[int, int]:
    """Room for `count_block`: a row for each entry of a lower triangle, and three to work in."""
    size = min(size, HEAD + BLOCK)
    entries, sets = size * (size + 1) // 2, 1 << (size - HEAD)
    return entries + 3, sets + 8  # Padded, so that rows do not collide in the cache.


@leaf
def count_block(test: Gauss, branch: Branch, kind: int, margin: float, block: np.ndarray) -> int:
    """Try every set. One whose r squared is within `margin` of a threshold's is judged afresh."""
    sets, sign = _condition_on_all(branch, block), 1.0 if kind == GAIN else -1.0
    xx, xy, yy, xb, yb, bb = block[0], block[1], block[2], block[3], block[4], block[5]
    squares, squares_b, doubt = block[-1], block[-2], block[-3]  # Names in _b are given b too.
    spend(test.budget, 30 * sets)
    for k in range(sets):
        squares[k] = branch.limits[_MEMBERS[k]] ** 2
        squares_b[k] = branch.limits[_MEMBERS[k] + np.uint8(1)] ** 2
    flips = doubts = 0
    for k in range(sets):
        variances = xx[k] * yy[k]
        variances_b = (xx[k] * bb[k] - xb[k] ** 2) * (yy[k] * bb[k] - yb[k] ** 2)
        excess = xy[k] ** 2 - squares[k] * variances
        excess_b = (xy[k] * bb[k] - xb[k] * yb[k]) ** 2 - squares_b[k] * variances_b
        sure = (abs(excess) > margin * variances) & (abs(excess_b) > margin * variances_b)
        flips += sure & (sign * excess > 0) & (sign * excess_b < 0)
        doubt[k] = not sure
        doubts += not sure
    if doubts == 0:
        return flips
    for k in range(sets):
        if doubt[k]:
            flips += _is_flip(test, branch, k, kind)
    return flips


@leaf
def _condition_on_all(branch: Branch, block: np.ndarray) -> int:
    """Fill column k with the head's covariance given set k, and return the number of sets.

    Bit 0 of k stands for the last row, bit 1 for the one before it, and so on.
    """
    for i in range(branch.size):
        for j in range(i + 1):
            block[_entry(i, j), 0] = branch.cov[i, j]
    sets, scale = 1, block[-1]
    for last in range(branch.size - 1, HEAD - 1, -1):
        variance = block[_entry(last, last)]
        for k in range(sets):
            scale[k] = 1 / variance[k]
        for i in range(last):
            with_i = block[_entry(last, i)]
            for j in range(i + 1):
                entry, with_j = block[_entry(i, j)], block[_entry(last, j)]
                _subtract(entry[sets:], entry, with_i, with_j, scale[:sets])
        sets *= 2
    return sets


@leaf
def _subtract(
    out: np.ndarray, entry: np.ndarray, with_i: np.ndarray, with_j: np.ndarray, scale: np.ndarray
) -> None:
    """A function of its own, or LLVM would not turn the loop into vector instructions."""
    for k in range(len(scale)):
        out[k] = entry[k] - with_i[k] * with_j[k] * scale[k]


@leaf
def _entry(i: int, j: int) -> np.uint64:
    """Unsigned, so that no index is checked for its sign."""
    return np.uint64(i * (i + 1) // 2 + j)


@inner
def _is_flip(test: Gauss, branch: Branch, bits: int, kind: int) -> bool:
    """Whether the set that `_condition_on_all` numbers `bits` is a flip of this kind."""
    owners, last = branch.owners, branch.size - 1
    members, count = np.empty(len(owners), np.int64), 1
    members[0] = owners[2]
    for row in range(HEAD, len(owners)):
        decided = row > last
        chosen = owners[row] != NOBODY if decided else (bits >> (last - row)) & 1 == 1
        if chosen:
            members[count] = owners[row]
            count += 1
    # A gain separates only with b, which is the first member, and a loss only without it.
    for flip, tried in ((GAIN, members[:count]), (LOSS, members[1:count])):
        verdict = judge(test, owners[0], owners[1], tried)
        if settle(test, owners[0], owners[1], tried, verdict) != (kind == flip):
            return False
    return True
