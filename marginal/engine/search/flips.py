"""The sets whose verdict on x and y changes when a third variable b joins them.

A set is a gain if it separates only with b, and a loss if only without. Each variable here is one
column, and a matrix starts with the rows of x, y and b. docs/engine.md proves the bound.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernels.budget import spend
from ..kernels.compiling import inner, leaf
from .bound import Range, magnitude, r_range
from .gauss import Gauss
from .interface import judge, settle
from .matrices import Cov, corner, given

HEAD = 3
BLOCK = 10  # So few undecided variables have all their sets tried at once, in vector instructions.
LOSS, GAIN = 0, 1
NOBODY = -1
_MEMBERS = np.array([bits.bit_count() for bits in range(1 << BLOCK)], np.uint8)


class Branch(NamedTuple):
    """The sets that hold the chosen variables, and any of the undecided ones."""

    cov: np.ndarray  # Of the head and the undecided, given the chosen.
    precision: np.ndarray  # Its inverse.
    owners: np.ndarray  # The variable of each row; then the chosen, or NOBODY for the rejected.
    size: int  # How many rows.
    limits: np.ndarray  # The thresholds, from that of the chosen alone to the largest with b.


class Outlook(NamedTuple):
    """What the bound says of one kind of flip in a branch."""

    some: bool  # False if no set is one.
    every: bool  # True if all are.
    aim: float  # Its sign says which way r must move to meet most of them.
    either_way: bool  # Whether it is still open which way b moves r there.


@leaf
def outlook(branch: Branch, kind: int, error: float) -> Outlook:
    least, most = branch.limits[0], branch.limits[-1]
    without_b = _r_alone(branch, 0, 1, error)
    with_b = r_range(_given_third(branch.cov, 0, 1), corner(branch.precision, 0, 1), error)
    outer, inside = (
        (without_b, magnitude(with_b)) if kind == GAIN else (with_b, magnitude(without_b))
    )
    if inside[0] > most or magnitude(outer)[1] < least:
        return Outlook(False, False, 0.0, False)
    if inside[1] < least and magnitude(outer)[0] > most:
        return Outlook(True, True, 0.0, False)
    shift, scale = _effect_of_b(_r_alone(branch, 0, 2, error), _r_alone(branch, 1, 2, error))
    middle = (without_b[0] + without_b[1] + with_b[0] + with_b[1]) / 4
    aim, either_way = math.inf, False
    for side in (-1.0, 1.0):  # The sign of r where it is beyond the threshold.
        gains = max(side * shift[0], side * shift[1]) > least - scale[1] * most
        losses = min(side * shift[0], side * shift[1]) < (1 - scale[0]) * most
        if (gains if kind == GAIN else losses) and max(side * outer[0], side * outer[1]) > least:
            either_way |= gains and losses
            if abs(side * least - middle) < abs(aim):
                aim = side * least - middle
    return Outlook(aim < math.inf, False, aim, either_way)


@leaf
def _effect_of_b(with_x: Range, with_y: Range) -> tuple[Range, Range]:
    """r without b is shift + scale times r with it. Both follow from b's own correlations."""
    ends = (
        with_x[0] * with_y[0],
        with_x[0] * with_y[1],
        with_x[1] * with_y[0],
        with_x[1] * with_y[1],
    )
    x, y = magnitude(with_x), magnitude(with_y)
    least, most = (1 - x[1] ** 2) * (1 - y[1] ** 2), (1 - x[0] ** 2) * (1 - y[0] ** 2)
    return (min(ends), max(ends)), (math.sqrt(least), math.sqrt(most))


@leaf
def _r_alone(branch: Branch, i: int, j: int, error: float) -> Range:
    """The range of r for two of the head, not given the third."""
    return r_range(corner(branch.cov, i, j), _given_third(branch.precision, i, j), error)


@leaf
def _given_third(matrix: np.ndarray, i: int, j: int) -> Cov:
    k = HEAD - i - j
    return given(corner(matrix, i, j), matrix[i, k], matrix[j, k], matrix[k, k])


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
