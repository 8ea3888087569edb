"""The sets whose verdict on x and y changes when a third variable b joins them.

A set is a gain if it separates only with b, and a loss if only without. Each variable here is one
column, and a matrix starts with the rows of x, y and b. docs/internals/engine.md proves the bound.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernels.compiling import hot
from .bound import Range, magnitude, r_range
from .matrices import Cov, corner, given

HEAD = 3
LOSS, GAIN = 0, 1
NOBODY = -1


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


@hot
def outlook(branch: Branch, kind: int, error: float) -> Outlook:
    least, most = branch.limits[0], branch.limits[-1]
    without_b = _r_alone(branch, 0, 1, error)
    with_b = r_range(_given_third(branch.cov, 0, 1), corner(branch.precision, 0, 1), error)
    # Of the two, `outer` must be beyond its threshold for a flip, and the other within it.
    outer = without_b if kind == GAIN else with_b
    inside = magnitude(with_b if kind == GAIN else without_b)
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


@hot
def _effect_of_b(with_x: Range, with_y: Range) -> tuple[Range, Range]:
    """r without b is shift + scale times r with it. Both follow from b's own correlations."""
    (a, b), (c, d) = with_x, with_y
    ends = a * c, a * d, b * c, b * d
    x, y = magnitude(with_x), magnitude(with_y)
    least, most = (1 - x[1] ** 2) * (1 - y[1] ** 2), (1 - x[0] ** 2) * (1 - y[0] ** 2)
    return (min(ends), max(ends)), (math.sqrt(least), math.sqrt(most))


@hot
def _r_alone(branch: Branch, i: int, j: int, error: float) -> Range:
    """The range of r for two of the head, not given the third."""
    return r_range(corner(branch.cov, i, j), _given_third(branch.precision, i, j), error)


@hot
def _given_third(matrix: np.ndarray, i: int, j: int) -> Cov:
    k = HEAD - i - j
    return given(corner(matrix, i, j), matrix[i, k], matrix[j, k], matrix[k, k])
