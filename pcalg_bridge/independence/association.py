"""How strongly two variables go together, from a correlation matrix in which each has a block.

The measure is the largest canonical correlation, which between two numbers is |correlation|.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from .correlation import normalized


def canonical_correlations(matrix: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Of each pair, where variable k has the columns ``starts[k]:starts[k + 1]``."""
    if len(starts) == len(matrix) + 1:
        return np.abs(matrix)
    blocks = list(map(slice, starts[:-1], starts[1:]))
    whiten = block_whitening(matrix, np.diff(starts))
    white = whiten @ matrix @ whiten.T
    squares = np.add.reduceat(np.add.reduceat(white**2, starts[:-1], 0), starts[:-1], 1)
    wide = np.flatnonzero(np.diff(starts) > 1)
    for i in wide:
        squares[i, wide] = [np.linalg.norm(white[blocks[i], blocks[j]], 2) ** 2 for j in wide]
    return np.sqrt(squares)


def block_whitening(matrix: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The map that makes each variable's own block of `matrix` the identity."""
    owner = np.repeat(np.arange(len(widths)), widths)
    return np.linalg.inv(np.linalg.cholesky(matrix * (owner[:, None] == owner)))


def given_their_past(
    matrix: np.ndarray, starts: np.ndarray, earlier: Sequence[Sequence[int]]
) -> np.ndarray:
    """The same, given the `earlier` copies of both. Two random walks correlate by chance alone."""
    blocks = list(map(np.arange, starts[:-1], starts[1:]))
    found = canonical_correlations(matrix, starts)
    for i, j in itertools.combinations(range(len(blocks)), 2):
        past = [blocks[k] for k in sorted({*earlier[i], *earlier[j]} - {i, j})]
        if past:
            own, given = np.concatenate([blocks[i], blocks[j]]), np.concatenate(past)
            across = matrix[np.ix_(given, own)]
            explained = across.T @ np.linalg.solve(matrix[np.ix_(given, given)], across)
            left = normalized(matrix[np.ix_(own, own)] - explained)
            both = canonical_correlations(left, np.array([0, len(blocks[i]), len(own)]))
            found[i, j] = found[j, i] = both[0, 1]
    return found
