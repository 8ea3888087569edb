"""How much a table says of each pair, where gaps or rare levels make that less than its rows do.

**Gaps.** Under independence, the estimate of a correlation has the variance 1 / (n v_x v_y). Here n
counts the rows that hold both, and v_x is the variance of x in those rows, as a share of that in
all of its own. If y is missing for most of one sex, v is small for sex. The pair's *effective rows*
are n v_x v_y, and never more than n. For a category, 1 / v is the mean over its directions: the sum
of p (1 - p) / q over its levels, divided by their number less one, where a level has the share p of
its own rows and q of the shared ones. A level with no shared row says nothing, and is left out.

**Rare levels.** One row in which two rare levels meet makes a large statistic. With a and b
columns, and k for a variable's multivariate excess kurtosis, the statistic keeps the mean ab, but
its variance is 2ab + k_x k_y / n (as Mardia found for MANOVA). Its *dispersion* c is that over 2ab.
The test takes it for c times a chi-squared with ab / c degrees of freedom, which has both moments.
"""

from collections.abc import Sequence

import numpy as np

_NEGLIGIBLE = 1.05  # A smaller dispersion moves a size of 0.05 by under 0.005.
_FEWEST_DEGREES = 0.2  # With fewer, the critical value would fall again.


def effective_rows(columns: Sequence[np.ndarray], missing: np.ndarray) -> np.ndarray:
    """A column holds a measurement as floats, or a category as whole codes with -1 for a gap."""
    present = (~missing).astype(float)
    shared = present.T @ present
    gappy = missing.any(axis=0)
    others = present[:, gappy]
    spans = np.ones_like(shared)  # [x, y] is v_x, in the rows that hold y.
    for x, column in enumerate(columns):
        span_of = _span_of_numbers if column.dtype.kind == "f" else _span_of_levels
        held = ~missing[:, x]
        spans[x, gappy] = span_of(column[held], others[held])
    return shared * np.minimum(spans * spans.T, 1)


def _span_of_numbers(values: np.ndarray, present: np.ndarray) -> np.ndarray:
    standard, rows = (values - values.mean()) / values.std(), present.sum(axis=0)
    return np.maximum(standard**2 @ present / rows - (standard @ present / rows) ** 2, 0)


def _span_of_levels(codes: np.ndarray, present: np.ndarray) -> np.ndarray:
    sizes, spans = np.bincount(codes), np.zeros(present.shape[1])
    for y, held in enumerate(present.T):
        shared = np.bincount(codes, held)
        seen = shared > 0
        if seen.sum() > 1:
            p, q = sizes[seen] / sizes[seen].sum(), shared[seen] / shared.sum()
            spans[y] = (seen.sum() - 1) / (p * (1 - p) / q).sum()
    return spans


def excess_kurtosis(column: np.ndarray) -> float:
    """Of a column as in `effective_rows`. Tails that are lighter than a Gaussian's count as 0."""
    if column.dtype.kind == "f":
        squares = (column - np.nanmean(column)) ** 2
        squares /= np.nanmean(squares)
        width, kurtosis = 1, np.nanmean(squares**2)
    else:
        shares = np.bincount(column[column >= 0]) / (column >= 0).sum()
        width, kurtosis = len(shares) - 1, ((1 - shares) ** 2 / shares).sum()
    return max(float(kurtosis) - width * (width + 2), 0.0)


def dispersion(kurtosis: np.ndarray, widths: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each pair of variables, with so many columns each and so many effective `rows`."""
    degrees = widths[:, None] * widths
    found = 1 + kurtosis[:, None] * kurtosis / (2 * degrees * np.maximum(rows, 1))
    return np.where(found < _NEGLIGIBLE, 1.0, np.minimum(found, degrees / _FEWEST_DEGREES))
