"""Counts the flips among all sets of a few variables at once, in vector instructions."""

import numpy as np

from ..kernels.budget import spend
from ..kernels.compiling import inner, leaf
from .flips import GAIN, HEAD, NOBODY, Branch
from .gauss import Gauss
from .interface import judge, settle

BLOCK = 10  # So few undecided variables have all their sets tried at once, in vector instructions.
_MEMBERS = np.array([bits.bit_count() for bits in range(1 << BLOCK)], np.uint8)


@inner
def new_block(size: int) -> np.ndarray:
    """Room for `count_block`: a row for each entry of a lower triangle, and three to work in."""
    size = min(size, HEAD + BLOCK)
    return np.empty(
        (size * (size + 1) // 2 + 3, (1 << size - HEAD) + 8)
    )  # Padded, for the CPU's cache.


@leaf
def count_block(test: Gauss, branch: Branch, kind: int, margin: float, block: np.ndarray) -> int:
    """Try every set. One whose r squared is within `margin` of a threshold's is judged afresh."""
    sets, sign = _condition_on_all(branch, block), 1.0 if kind == GAIN else -1.0
    xx, xy, yy, xb, yb, bb = block[0], block[1], block[2], block[3], block[4], block[5]
    limit, limit_with_b, doubt = block[-1], block[-2], block[-3]
    spend(test.budget, 30 * sets)
    for k in range(sets):
        limit[k], limit_with_b[k] = (
            branch.limits[_MEMBERS[k]],
            branch.limits[_MEMBERS[k] + np.uint8(1)],
        )
    flips = doubts = 0
    for k in range(sets):
        variances = xx[k] * yy[k]
        excess = xy[k] ** 2 - limit[k] ** 2 * variances
        variances_with_b = (xx[k] * bb[k] - xb[k] ** 2) * (yy[k] * bb[k] - yb[k] ** 2)
        excess_with_b = (xy[k] * bb[k] - xb[k] * yb[k]) ** 2 - limit_with_b[
            k
        ] ** 2 * variances_with_b
        sure = (abs(excess) > margin * variances) & (abs(excess_with_b) > margin * variances_with_b)
        flips += sure & (sign * excess > 0) & (sign * excess_with_b < 0)
        doubt[k] = not sure
        doubts += not sure
    for k in range(sets if doubts else 0):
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
            for j in range(i + 1):
                entry, with_i, with_j = (
                    block[_entry(i, j)],
                    block[_entry(last, i)],
                    block[_entry(last, j)],
                )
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
    owners = branch.owners
    members, count = np.empty(len(owners), np.int64), 1
    members[0] = owners[2]
    for row in range(HEAD, len(owners)):
        if owners[row] != NOBODY and (row >= branch.size or bits >> branch.size - 1 - row & 1):
            members[count] = owners[row]
            count += 1
    for first in range(2):  # With b, and then without it.
        tried = members[first:count]
        verdict = judge(test, owners[0], owners[1], tried)
        if settle(test, owners[0], owners[1], tried, verdict) != (first != kind):
            return False
    return True
