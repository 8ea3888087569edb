"""The bound that prunes the search for separating sets. docs/internals/engine.md proves it.

Every set between S and S with R leaves x and y a covariance M with B <= M <= A, where A is their
covariance given S, and B that given S and R. If every such M has a partial correlation above the
threshold, no such set separates them. If every one is below it, they all do.
"""

import math

import numpy as np

from ..kernels.compiling import hot, leaf
from .gauss import ROUNDING, Pair
from .matrices import Cov, corner, eliminate, invert

_WORST_USABLE_ERROR = 0.01


@hot
def relative_error(floor: float, columns: int) -> float:
    """How far rounding can move a conditional covariance; infinite if too far for the bound."""
    error = ROUNDING * columns * columns / floor
    return error if error < _WORST_USABLE_ERROR else math.inf


@hot
def clearance(upper: Cov, precision: Cov, t: float, error: float) -> float:
    """Positive only if |r| > t throughout. `upper` is A, and `precision` is the inverse of B."""
    upper, lower = _widened(upper, precision, error)
    return _excess(upper, lower, t + error) if t + error < 1 else -1.0


@hot
def largest_r(upper: Cov, precision: Cov, error: float) -> float:
    """The most that |r| can be. M12 is within sqrt(D11 D22) / 2 of (A12 + B12) / 2."""
    a, b = _widened(upper, precision, error)
    middle, reach = (a[1] + b[1]) / 2, math.sqrt((a[0] - b[0]) * (a[2] - b[2])) / 2
    return (abs(middle) + reach) / math.sqrt(b[0] * b[2]) + error


@hot
def _widened(upper: Cov, precision: Cov, error: float) -> tuple[Cov, Cov]:
    """A and B, moved apart by the allowance for rounding."""
    shrink = (1 - error) / (precision[0] * precision[2] - precision[1] * precision[1])
    lower = precision[2] * shrink, -precision[1] * shrink, precision[0] * shrink
    return (upper[0] * (1 + error), upper[1] * (1 + error), upper[2] * (1 + error)), lower


@hot
def _excess(a: Cov, b: Cov, t: float) -> float:
    """The proof's m, over (L A11 + A22 / L) / 2. Where it is positive, |r| >= t + this."""
    dxx, dxy, dyy = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    scale = 0.5 / math.sqrt((a[0] + b[0]) * (a[2] + b[2]))
    gxx, gyy = (a[2] + b[2]) * scale, (a[0] + b[0]) * scale  # L / 2 and 1 / (2 L).
    sign = 1.0 if a[1] + b[1] > 0 else -1.0
    h = (sign * dxy - t * (gxx * dxx + gyy * dyy)) / 2
    spread = (1 - t * t) / 4 * max(dxx * dyy - dxy * dxy, 0.0)
    m = sign * b[1] - t * (gxx * b[0] + gyy * b[2]) + h - math.sqrt(h * h + spread)
    return m / (gxx * a[0] + gyy * a[2])


@leaf
def wilks_clears(
    pair: Pair, cov: np.ndarray, precision: np.ndarray, t: float, error: float, spare: np.ndarray
) -> bool:
    """Whether R > t throughout, where x or y has several columns. `spare` holds four matrices.

    Wilks' lambda is the product of 1 - r^2 over each column of x with each of y, given the later
    columns of both. Conditioning keeps the order B <= M <= A, so each r has its own bound.
    """
    upper, lower, upper_y, lower_y = spare[0], spare[1], spare[2], spare[3]
    invert(precision, pair.head, lower, upper)
    for i in range(pair.head):
        for j in range(pair.head):
            upper[i, j], lower[i, j] = cov[i, j] * (1 + error), lower[i, j] * (1 - error)
    wilks = 1.0
    for column in range(pair.head - 1, pair.x_columns - 1, -1):
        _beside_x(upper, pair.x_columns, column, upper_y)
        _beside_x(lower, pair.x_columns, column, lower_y)
        for last in range(pair.x_columns, 0, -1):
            wilks *= 1 - _least_r(corner(upper_y, 0, last), corner(lower_y, 0, last)) ** 2
            eliminate(upper_y, last, upper_y)
            eliminate(lower_y, last, lower_y)
        if 1 - wilks > (t + error) ** 2:
            return True
        eliminate(upper, column, upper)
        eliminate(lower, column, lower)
    return False


@hot
def _least_r(upper: Cov, lower: Cov) -> float:
    r = _excess(upper, lower, 0.0)
    return r + max(_excess(upper, lower, r), 0.0) if r > 0 else 0.0


@hot
def _beside_x(matrix: np.ndarray, x_columns: int, column: int, out: np.ndarray) -> None:
    """The block of one `column` and then x's columns."""
    for i in range(x_columns + 1):
        for j in range(x_columns + 1):
            out[i, j] = matrix[i - 1 if i else column, j - 1 if j else column]
