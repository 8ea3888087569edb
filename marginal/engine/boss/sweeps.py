"""Regressions of one variable, the child, on parents that come and go.

Sweeping column k of a symmetric matrix A, with pivot d = A[k, k], makes it a regressor:

    A[i, j] -= A[i, k] A[k, j] / d,    A[i, k] /= d,    A[k, k] = -1 / d.

The other columns then hold their residual covariance. A swept column has a negative pivot, and
sweeping it again with A[i, k] /= -d takes it back out. Off the diagonal, either step subtracts
u u' / d, where u is column k with d - 1 or d + 1 as its own entry. So the matrix is never written:
each u is kept, and a step costs a few rows and not the whole square.

Where the log determinant of every set is at hand, nothing is swept, and ratios are looked up.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.compiling import hot, inner, leaf

_TINY = 1e-11  # Less variance than this is rounding.


class Sweeps(NamedTuple):
    matrix: np.ndarray  # These two are those of `Correlations`.
    starts: np.ndarray
    taken: np.ndarray  # One counter: the steps so far.
    steps: np.ndarray  # Each step's u, and below its 1 / d.
    scales: np.ndarray
    diagonal: np.ndarray  # Of the swept matrix.
    with_child: np.ndarray  # Its row for the child's first column.
    block: np.ndarray  # Room for the columns of two variables.
    volumes: np.ndarray  # These two are those of `Volumes`, or empty.
    bits: np.ndarray
    chosen: np.ndarray  # One number: the bits of the parents.


@inner
def new_sweeps(
    matrix: np.ndarray, starts: np.ndarray, volumes: np.ndarray, bits: np.ndarray
) -> Sweeps:
    """A column is swept in at most once, and out at most once."""
    size, widest = len(matrix), 1
    for k in range(len(starts) - 1):
        widest = max(widest, starts[k + 1] - starts[k])
    return Sweeps(
        matrix,
        starts,
        taken=np.zeros(1, np.int64),
        steps=np.empty((2 * size, size)),
        scales=np.empty(2 * size),
        diagonal=np.empty(size),
        with_child=np.empty(size),
        block=np.empty((2 * widest, 2 * widest)),
        volumes=volumes,
        bits=bits,
        chosen=np.zeros(1, np.int64),
    )


@hot
def restart(sweeps: Sweeps, child: int) -> None:
    sweeps.taken[0] = sweeps.chosen[0] = 0
    if len(sweeps.volumes):
        return
    for i in range(len(sweeps.matrix)):
        sweeps.diagonal[i] = sweeps.matrix[i, i]
        sweeps.with_child[i] = sweeps.matrix[sweeps.starts[child], i]


@hot
def toggle(sweeps: Sweeps, child: int, x: int) -> None:
    """Make x a parent or, if it is one, drop it."""
    if len(sweeps.volumes):
        sweeps.chosen[0] ^= sweeps.bits[x]
        return
    size = len(sweeps.matrix)
    for k in range(sweeps.starts[x], sweeps.starts[x + 1]):
        count, pivot = sweeps.taken[0], sweeps.diagonal[k]
        u, scale = sweeps.steps[count], 1 / pivot
        for i in range(size):
            u[i] = sweeps.matrix[k, i]
        for step in range(count):
            earlier = sweeps.steps[step]
            weight = earlier[k] * sweeps.scales[step]
            for i in range(size):
                u[i] -= weight * earlier[i]
        u[k] = pivot - 1 if pivot > 0 else pivot + 1
        weight = u[sweeps.starts[child]] * scale
        for i in range(size):
            sweeps.diagonal[i] -= u[i] * u[i] * scale
            sweeps.with_child[i] -= weight * u[i]
        sweeps.diagonal[k], sweeps.scales[count], sweeps.taken[0] = -scale, scale, count + 1


@hot
def ratios(sweeps: Sweeps, child: int, wanted: np.ndarray, out: np.ndarray) -> None:
    """By what factor toggling each `wanted` variable would change the child's residual determinant.

    It is infinite for the others, and where rounding alone would be left.
    """
    if len(sweeps.volumes):
        _look_up_ratios(sweeps, child, wanted, out)
        return
    starts, diagonal, with_child = sweeps.starts, sweeps.diagonal, sweeps.with_child
    variance, narrow = diagonal[starts[child]], starts[child + 1] - starts[child] == 1
    if len(diagonal) == len(out):  # Each variable is one column, and this loop is vectorized.
        for x in range(len(out)):
            ratio = _narrow_ratio(variance, with_child[x], diagonal[x])
            out[x] = ratio if wanted[x] else np.inf
        return
    for x in range(len(out)):
        if not wanted[x]:
            out[x] = np.inf
        elif narrow and starts[x + 1] - starts[x] == 1:
            out[x] = _narrow_ratio(variance, with_child[starts[x]], diagonal[starts[x]])
        else:
            out[x] = _wide_ratio(sweeps, child, x)


@hot
def _narrow_ratio(variance: float, with_child: float, pivot: float) -> float:
    left = variance - with_child * with_child / pivot
    return left / variance if (abs(pivot) > _TINY) & (left > _TINY) else np.inf


@hot
def _look_up_ratios(sweeps: Sweeps, child: int, wanted: np.ndarray, out: np.ndarray) -> None:
    volumes, parents, of_child = sweeps.volumes, sweeps.chosen[0], sweeps.bits[child]
    now = volumes[parents + of_child] - volumes[parents]
    for x in range(len(out)):
        out[x] = np.inf
        if wanted[x]:
            toggled = parents ^ sweeps.bits[x]
            out[x] = np.exp(volumes[toggled + of_child] - volumes[toggled] - now)


@leaf
def _wide_ratio(sweeps: Sweeps, child: int, x: int) -> float:
    """The ratio is |A(x, child)| / (|A(x)| |A(child)|), whether x is swept or not."""
    first, other = sweeps.starts[child], sweeps.starts[x]
    width = sweeps.starts[child + 1] - first
    size, block, ratio = width + sweeps.starts[x + 1] - other, sweeps.block, 1.0
    for used in (width, size):
        for row in range(used):
            i = first + row if row < width else other + row - width
            for column in range(row):
                j = first + column if column < width else other + column - width
                entry = sweeps.matrix[i, j]
                for step in range(sweeps.taken[0]):
                    entry -= sweeps.steps[step, i] * sweeps.steps[step, j] * sweeps.scales[step]
                block[row, column] = entry
            block[row, row] = sweeps.diagonal[i]
        for last in range(used - 1, -1, -1):  # The columns of x go first.
            pivot = block[last, last]
            if abs(pivot) <= _TINY:
                return np.inf
            if last < width:
                ratio = ratio * pivot if used == size else ratio / pivot
            for row in range(last):
                weight = block[last, row] / pivot
                for column in range(row + 1):
                    block[row, column] -= weight * block[last, column]
    return ratio
