"""The compiled arithmetic of a resample: its correlations and, with gaps, the steps of EM.

Numba notices a change only in a function's own file, so these kernels call no others. Their
`values` hold a table transposed, with a row for each of its columns.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from ..common import compiled

_BLOCK = 256  # Rows at a time, so that they stay in the cache.
_CONSTANT = 1e-12  # Of a column's mean square. A smaller variance is rounding.

_inner = functools.partial(compiled, no_cpython_wrapper=True)
# It makes no array and counts no references, and its sums may be taken in vector instructions.
_leaf = functools.partial(_inner, _nrt=False, fastmath={"reassoc", "contract"})


@compiled
def correlations(
    values: np.ndarray, weights: np.ndarray, columns: np.ndarray, origin: np.ndarray
) -> np.ndarray:
    """Of these `columns` of complete rows. A constant column has 0 throughout.

    `origin` has a typical value of each column, so that few digits cancel.
    """
    size, sums = len(columns), _moments(values, weights, columns, origin)
    scale, matrix = np.empty(size), np.empty((size, size))
    for i in range(size):
        for j in range(i + 1):
            matrix[i, j] = sums[i, j] - sums[size, i] * sums[size, j] / sums[size, size]
        varies = matrix[i, i] > _CONSTANT * sums[i, i]
        scale[i] = 1 / math.sqrt(matrix[i, i]) if varies else 0.0
        for j in range(i):
            matrix[i, j] = matrix[j, i] = min(max(matrix[i, j] * (scale[i] * scale[j]), -1.0), 1.0)
        matrix[i, i] = varies
    return matrix


@compiled
def has_floor(matrix: np.ndarray, floor: float) -> bool:
    """Whether every eigenvalue is above `floor`."""
    shifted = matrix.copy()
    for k in range(len(matrix)):
        shifted[k, k] -= floor
    return _is_positive_definite(shifted, len(matrix))


@_inner
def _moments(
    values: np.ndarray, weights: np.ndarray, columns: np.ndarray, origin: np.ndarray
) -> np.ndarray:
    """The lower triangle of the weighted sums of products about `origin`, where a gap counts as 0.

    A last column of ones gives the plain sums.
    """
    size = len(columns) + 1
    sums, block = np.zeros((size, size)), np.empty((size, _BLOCK + 8))  # Padded for the cache.
    _add_moments(values, weights, columns, origin, block, np.empty(size, np.int64), sums)
    return sums


@_leaf
def _add_moments(
    values: np.ndarray,
    weights: np.ndarray,
    columns: np.ndarray,
    origin: np.ndarray,
    block: np.ndarray,
    used: np.ndarray,
    sums: np.ndarray,
) -> None:
    """A column that stays at its origin is skipped, as the indicator of a rare level mostly is."""
    for start in range(0, len(weights), _BLOCK):
        some, roots, count = weights[start : start + _BLOCK], block[-1], 0
        for k in range(len(some)):
            roots[k] = math.sqrt(some[k])
        for i, column in enumerate(columns):
            used[count] = i
            count += _weigh(values[column][start:], origin[column], roots[: len(some)], block[i])
        used[count] = len(columns)
        _add_products(block, used[: count + 1], len(some), sums)


@_leaf
def _weigh(cells: np.ndarray, origin: float, roots: np.ndarray, out: np.ndarray) -> bool:
    """It says whether any result is not 0."""
    total = 0.0
    for k in range(len(roots)):
        value = (cells[k] - origin) * roots[k]
        out[k] = 0.0 if math.isnan(value) else value
        total += abs(out[k])
    return total > 0


@_leaf
def _add_products(block: np.ndarray, used: np.ndarray, rows: int, sums: np.ndarray) -> None:
    for a in range(len(used)):
        row, target = block[used[a]], sums[used[a]]
        for b in range(0, a - 2, 4):
            four = block[used[b]], block[used[b + 1]], block[used[b + 2]], block[used[b + 3]]
            for k, total in enumerate(_four_dots(row, four, rows)):
                target[used[b + k]] += total
        for j in used[(a + 1) // 4 * 4 : a + 1]:
            target[j] += _dot(row, block[j], rows)


class _Sample(NamedTuple):
    """In the `units`, with shares that add up to 1."""

    sums: np.ndarray  # The `_moments` of the cells that are there.
    rows: np.ndarray  # Those with gaps, which hold 0.
    missing: np.ndarray
    shares: np.ndarray
    ridge: np.ndarray


@compiled
def estimate_by_em(
    values: np.ndarray,
    weights: np.ndarray,
    gappy: tuple[np.ndarray, np.ndarray],
    units: np.ndarray,
    ridge: np.ndarray,
    start: np.ndarray,
    stop: tuple[int, float],
) -> tuple[np.ndarray, np.ndarray]:
    """The estimate that gaps.py describes, and whether each column's own cells vary.

    `gappy` has the rows with gaps, those of one pattern together, and their weights. `units` has
    each column's origin and scale. It stops after so many cycles, or at so small a change.
    """
    sample, (cycles, least_change) = _sample(values, weights, *gappy, units, ridge), stop
    estimate = _step(sample, start)
    for _ in range(cycles):
        first = _step(sample, estimate)
        if _largest_change(estimate, first) < least_change:
            estimate = first
            break
        estimate = _step(sample, _extrapolated(estimate, first, _step(sample, first)))
    varies = np.empty(len(ridge), np.bool_)
    for k in range(len(ridge)):
        held = 1.0
        for row in range(len(sample.rows)):
            held -= sample.shares[row] * sample.missing[row, k]
        spread = sample.sums[k, k] * held - sample.sums[-1, k] ** 2
        varies[k] = sample.sums[k, k] > 0 and spread > _CONSTANT * held
    return estimate, varies


@_inner
def _sample(
    values: np.ndarray,
    weights: np.ndarray,
    gappy: np.ndarray,
    of_gappy: np.ndarray,
    units: np.ndarray,
    ridge: np.ndarray,
) -> _Sample:
    size, origin, scale = len(ridge), units[0], units[1]
    sums = _moments(values, weights, np.arange(size), origin)
    for j in range(size):
        for i in range(j, size + 1):
            sums[i, j] /= sums[size, size] * scale[j] * (scale[i] if i < size else 1.0)
    rows, missing = np.empty(gappy.shape), np.empty(gappy.shape, np.bool_)
    shares = np.empty(len(gappy))
    for row in range(len(gappy)):
        shares[row] = of_gappy[row] / sums[size, size]
        for k in range(size):
            missing[row, k] = math.isnan(gappy[row, k])
            rows[row, k] = 0 if missing[row, k] else (gappy[row, k] - origin[k]) / scale[k]
    return _Sample(sums, rows, missing, shares, ridge)


@_inner
def _step(sample: _Sample, estimate: np.ndarray) -> np.ndarray:
    size = len(sample.ridge)
    precision, added, new = estimate.copy(), np.zeros(estimate.shape), np.empty(estimate.shape)
    for k in range(size):
        precision[k, k] += sample.ridge[k]
    _invert(precision, size)
    for k in range(size):
        precision[size, k] = _dot(precision[k], estimate[size], size)
    _fill(sample, precision, added, np.empty((size + 3, size)), np.empty(size, np.int64))
    for i in range(size):
        new[size, i] = sample.sums[size, i] + added[size, i]
        for j in range(i + 1):
            products = sample.sums[i, j] + added[i, j] + added[j, i]
            new[i, j] = new[j, i] = products - new[size, i] * new[size, j]
    return new


@_leaf
def _fill(
    sample: _Sample, precision: np.ndarray, added: np.ndarray, room: np.ndarray, gaps: np.ndarray
) -> None:
    """What the gaps add to the products, as `added` plus its transpose, and below to the sums.

    With the precision P and a row z, the gaps G expect inv(P[G, G]) (P mean - P z)[G], and that
    inverse is the variance left. Below P, `precision` holds P mean.
    """
    size, count, of_pattern = len(gaps), 0, 0.0
    left, pull, filled, halfway = room, room[size], room[size + 1], room[size + 2]
    for row in range(len(sample.rows)):
        cells, share = sample.rows[row], sample.shares[row]
        if of_pattern == 0:
            count = 0
            for k in range(size):
                gaps[count] = k
                count += sample.missing[row, k]
            for a in range(count):
                for b in range(count):
                    left[a, b] = precision[np.uint64(gaps[a]), np.uint64(gaps[b])]
            _invert(left, count)
        for k in range(size):
            halfway[k] = cells[k]
        for a in range(count):
            pull[a] = precision[size, gaps[a]] - _dot(precision[gaps[a]], cells, size)
        for a in range(count):
            filled[a] = _dot(left[a], pull, count)
            halfway[gaps[a]] = filled[a] / 2
        for a in range(count):
            _add(added[gaps[a]], share * filled[a], halfway, size)
            added[size, gaps[a]] += share * filled[a]
        of_pattern += share
        if row + 1 == len(sample.rows) or _differ(sample.missing[row], sample.missing[row + 1]):
            for a in range(count):
                left[a, a] -= sample.ridge[gaps[a]]  # It is no real variance.
                for b in range(count):
                    added[np.uint64(gaps[a]), np.uint64(gaps[b])] += of_pattern * left[a, b] / 2
            of_pattern = 0.0


@_leaf
def _largest_change(before: np.ndarray, after: np.ndarray) -> float:
    """The root mean square of the change, in the column where that is largest."""
    largest = 0.0
    for j in range(before.shape[1]):
        squares = 0.0
        for i in range(len(before)):
            squares += (after[i, j] - before[i, j]) ** 2
        largest = max(largest, squares)
    return math.sqrt(largest / len(before))


@_inner
def _extrapolated(start: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Where two steps from `start` point, as far as that is still a covariance matrix."""
    changes = bends = 0.0
    for cell in np.ndindex(start.shape):
        changes += (first[cell] - start[cell]) ** 2
        bends += (second[cell] - 2 * first[cell] + start[cell]) ** 2
    stride, ahead = math.sqrt(changes) / (math.sqrt(bends) + 1e-300), start.copy()
    while stride > 1.2:  # A stride of 1 leads to `second`.
        for cell in np.ndindex(start.shape):
            change = first[cell] - start[cell]
            bend = second[cell] - start[cell] - 2 * change
            ahead[cell] = start[cell] + 2 * stride * change + stride**2 * bend
        if _is_positive_definite(ahead.copy(), start.shape[1]):
            return ahead
        stride /= 2
    return second


@_leaf
def _invert(matrix: np.ndarray, size: int) -> None:
    """The leading block of a positive definite matrix, in place, by Gauss and Jordan."""
    for k in range(size):
        pivot_row, scale = matrix[k], 1 / matrix[k, k]
        pivot_row[k] = 1.0
        for j in range(size):
            pivot_row[j] *= scale
        for i in range(size):
            if i != k:
                factor, matrix[i, k] = matrix[i, k], 0.0
                _add(matrix[i], -factor, pivot_row, size)


@_leaf
def _is_positive_definite(matrix: np.ndarray, size: int) -> bool:
    """Of the leading block, whose lower triangle it spoils."""
    for k in range(size - 1, -1, -1):
        if not matrix[k, k] > 0:
            return False
        for i in range(k):
            _add(matrix[i], -matrix[k, i] / matrix[k, k], matrix[k], i + 1)
    return True


@_leaf
def _dot(row: np.ndarray, other: np.ndarray, size: int) -> float:
    total = 0.0
    for k in range(size):
        total += row[k] * other[k]
    return total


@_leaf
def _four_dots(row: np.ndarray, others: tuple[np.ndarray, ...], size: int) -> tuple[float, ...]:
    """They share the loads of `row`."""
    first = second = third = fourth = 0.0
    for k in range(size):
        first += row[k] * others[0][k]
        second += row[k] * others[1][k]
        third += row[k] * others[2][k]
        fourth += row[k] * others[3][k]
    return first, second, third, fourth


@_leaf
def _add(row: np.ndarray, factor: float, other: np.ndarray, size: int) -> None:
    for k in range(size):
        row[k] += factor * other[k]


@_leaf
def _differ(flags: np.ndarray, others: np.ndarray) -> bool:
    differ = False
    for k in range(len(flags)):
        differ |= flags[k] != others[k]
    return differ
