"""Sets of variables as bits. Separating sets and ambiguous triples have one for each pair x < y."""

from typing import NamedTuple

import numpy as np

from .compiling import kernel, leaf


class Volumes(NamedTuple):
    """The log determinant of the correlations within each set of variables."""

    logs: np.ndarray  # At the sum of the bits of a set's members.
    bits: np.ndarray  # Of each variable.


def empty_sets(p: int) -> np.ndarray:
    return np.zeros((p, p, (p + 31) // 32), np.uint32)


@leaf
def has(sets: np.ndarray, x: int, y: int, member: int) -> bool:
    return sets[min(x, y), max(x, y), member // 32] >> (member % 32) & 1 == 1


@leaf
def put(sets: np.ndarray, x: int, y: int, member: int, present: bool) -> None:
    if has(sets, x, y, member) != present:
        sets[min(x, y), max(x, y), member // 32] ^= 1 << (member % 32)


@kernel
def members(sets: np.ndarray) -> np.ndarray:
    """A row (x, y, member) for each member of each set."""
    rows = []
    for x in range(len(sets)):
        for y in range(x + 1, len(sets)):
            for word in range(sets.shape[2]):
                bits, member = sets[x, y, word], 32 * word
                while bits:
                    if bits & 1:
                        rows.append((x, y, member))
                    bits, member = bits >> 1, member + 1
    table = np.empty((len(rows), 3), np.int64)
    for k, row in enumerate(rows):
        table[k, 0], table[k, 1], table[k, 2] = row
    return table


def from_members(p: int, rows: np.ndarray) -> np.ndarray:
    """The inverse of `members`."""
    sets, (x, y, member) = empty_sets(p), rows.T
    np.bitwise_or.at(sets, (x, y, member // 32), (1 << (member % 32)).astype(np.uint32))
    return sets
