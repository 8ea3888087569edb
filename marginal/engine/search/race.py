"""Who wins a majority vote on b, without counting the votes.

A set that separates both with b and without it votes once for each side. So b's lead is its gains
less its losses. One search counts the gains and another the losses, and the one that is behind
takes the next step. The race is over when that one has no set left to try.
"""

import math
from typing import NamedTuple

import numpy as np

from ..kernels.budget import spend
from ..kernels.compiling import hot, inlined, leaf
from . import interface
from .block import BLOCK, block_shape, count_block
from .bound import relative_error
from .flips import GAIN, HEAD, LOSS, NOBODY, Branch, outlook
from .gauss import Gauss, columns_of, gather, line_up, margin, pair_of, threshold
from .interface import MUST_COUNT
from .matrices import copy_block, eliminate, invert, swap
from .room import cut
from .tree import MOST_AT_ONCE

_COV, _PRECISION = 0, 1


class Race(NamedTuple):
    """For each kind of flip, a stack of the branches that it has yet to search."""

    matrices: np.ndarray  # [kind, level, _COV or _PRECISION]
    owners: np.ndarray  # [kind, level]
    sizes: np.ndarray  # [kind, level]
    thresholds: np.ndarray  # For each size of set.
    block: np.ndarray


@interface.lead.of(Gauss)
@inlined
def lead(
    test: Gauss, x: int, y: int, middle: np.ndarray, near_x: np.ndarray, near_y: np.ndarray
) -> int:
    pair, width = pair_of(test, x, y), HEAD + max(len(near_x), len(near_y))
    of_x, room = line_up(test.room[1], x, y, middle, near_x)
    of_y, room = line_up(room, x, y, middle, near_y)
    ends = of_x, of_y
    for variables in ends:
        if columns_of(test, variables) > len(variables) or threshold(pair, width - 2) >= 1:
            return MUST_COUNT
    levels = max(width - HEAD - BLOCK, 0) + 2
    owners, room = cut(room, (2, levels, width), np.int64)
    sizes, room = cut(room, (2, levels), np.int64)
    thresholds, room = cut(room, (width - 1,), np.float64)
    matrices, room = cut(room, (2, levels, 2, width, width), np.float64)
    race = Race(matrices, owners, sizes, thresholds, cut(room, block_shape(width), np.float64)[0])
    squares = 0.0
    for level, variables in enumerate(ends):
        squares += _start(test, race, level, variables)
    for size in range(width - 1):
        race.thresholds[size] = threshold(pair, size)
    floor = 1 / math.sqrt(squares)  # No eigenvalue of either matrix is smaller.
    error = relative_error(floor, width)
    return _run(test, race, error, margin(width) / floor) if error < math.inf else MUST_COUNT


@inlined
def _start(test: Gauss, race: Race, level: int, variables: np.ndarray) -> float:
    """Put one end's sets on both stacks. Returns the sum of squares of their precision."""
    size, ours, theirs = len(variables), race.matrices[GAIN, level], race.matrices[LOSS, level]
    for row in range(race.owners.shape[2]):
        owner = variables[row] if row < size else NOBODY
        race.owners[GAIN, level, row] = race.owners[LOSS, level, row] = owner
    race.sizes[GAIN, level] = race.sizes[LOSS, level] = size
    gather(test, variables, ours[_COV], race.owners[GAIN, level])
    spend(test.budget, 1000 + size**3)
    invert(ours[_COV], size, ours[_PRECISION], theirs[_PRECISION])
    for part in range(2):
        copy_block(ours[part], size, theirs[part])
    squares = 0.0
    for i in range(size):
        for j in range(size):
            squares += ours[_PRECISION, i, j] ** 2
    return squares


@leaf
def _run(test: Gauss, race: Race, error: float, margin: float) -> int:
    """`kind` has the turn, and is `behind` by so many flips. At level -1 a stack is empty."""
    behind, level, other_level, kind = 0, 1, 1, LOSS
    while level >= 0 or (behind == 0 and other_level >= 0):
        if level >= 0:
            branch = _branch(race, kind, level)
            spend(test.budget, 200 + branch.size**2)
            seen, undecided = outlook(branch, kind, error), branch.size - HEAD
            if not seen.some:
                level -= 1
            elif seen.every and undecided <= MOST_AT_ONCE:
                behind -= 1 << undecided
                level -= 1
            elif undecided <= BLOCK:
                behind -= count_block(test, branch, kind, margin, race.block)
                level -= 1
            else:
                _split(race, kind, level, _most_telling(branch, seen.either_way), seen.aim)
                level += 1
        if behind < 0 or (behind == 0 and level < 0):  # The other kind takes the turn.
            kind = GAIN if kind == LOSS else LOSS
            level, other_level = other_level, level
            behind = -behind
    if behind == 0:
        return 0
    return 1 if kind == LOSS else -1


@hot
def _branch(race: Race, kind: int, level: int) -> Branch:
    owners, size, chosen = race.owners[kind, level], race.sizes[kind, level], 0
    for variable in owners[size:]:
        chosen += variable != NOBODY
    matrices, limits = race.matrices[kind, level], race.thresholds[chosen : chosen + size - 1]
    return Branch(matrices[_COV], matrices[_PRECISION], owners, size, limits)


@hot
def _most_telling(branch: Branch, b_too: bool) -> int:
    """The row with the largest share in what the undecided explain of x, y and perhaps b."""
    cov, of_x, of_y, of_b = branch.cov, 1e-300, 1e-300, 1e-300
    for k in range(HEAD, branch.size):
        of_x += cov[0, k] ** 2 / cov[k, k]
        of_y += cov[1, k] ** 2 / cov[k, k]
        of_b += cov[2, k] ** 2 / cov[k, k]
    of_x, of_y = 1 / of_x, 1 / of_y
    of_b = 1 / of_b if b_too else 0.0
    best, best_share = HEAD, 0.0
    for k in range(HEAD, branch.size):
        share = (cov[0, k] ** 2 * of_x + cov[1, k] ** 2 * of_y + cov[2, k] ** 2 * of_b) / cov[k, k]
        if share > best_share:
            best, best_share = k, share
    return best


@hot
def _split(race: Race, kind: int, level: int, row: int, aim: float) -> None:
    """Choose `row` in one half and reject it in the other. The half nearer `aim` goes on top."""
    below, top = race.matrices[kind, level], race.matrices[kind, level + 1]
    owners, last = race.owners[kind], race.sizes[kind, level] - 1
    for part in range(2):
        swap(below[part], row, last, last + 1)
    owners[level, row], owners[level, last] = owners[level, last], owners[level, row]
    # Choosing is an update of the covariance, and rejecting the same update of the precision.
    chosen_on_top = below[_COV, 0, last] * below[_COV, 1, last] * aim < 0
    if chosen_on_top:
        changed_on_top, changed_below, rejecting_level = _COV, _PRECISION, level
    else:
        changed_on_top, changed_below, rejecting_level = _PRECISION, _COV, level + 1
    eliminate(below[changed_on_top], last, top[changed_on_top])
    copy_block(below[changed_below], last, top[changed_below])
    eliminate(below[changed_below], last, below[changed_below])
    for k in range(owners.shape[1]):
        owners[level + 1, k] = owners[level, k]
    owners[rejecting_level, last] = NOBODY
    race.sizes[kind, level] = race.sizes[kind, level + 1] = last
