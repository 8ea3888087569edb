"""The correlation matrix of complete rows. moments.py has that of a resample."""

import functools
from typing import Any

import numpy as np

_BLOCK_CELLS = 250_000  # Rows are read in blocks, so that no copy of a long table is made.


def rescaled(values: np.ndarray) -> np.ndarray:
    """Extreme columns times a power of two, which is exact, so that no square overflows."""
    exponents = np.frexp(np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values)))[1]
    return values if np.abs(exponents).max(initial=0) < 100 else np.ldexp(values, -exponents)


@functools.cache
def kernels() -> Any:
    """moments.py, which only resamples and gaps need. Importing Numba takes a third of a second."""
    from . import moments

    return moments


def by_columns(values: np.ndarray) -> np.ndarray:
    """In the layout that the kernels read. For any other, Numba would compile them again."""
    return np.require(values, float, ["F", "W"])


def typical_row(values: np.ndarray) -> np.ndarray:
    """The median of some rows. About it a constant column is exactly 0, and few digits cancel."""
    some = values[:: 1 + len(values) // 9]
    return np.sort(some, axis=0)[len(some) // 2]


def correlation_of(values: np.ndarray) -> np.ndarray:
    """Of complete `values`. A constant column has 0 throughout."""
    origin, (rows, size) = typical_row(values), values.shape
    sums, scatter = np.zeros(size), np.zeros((size, size))
    for block in np.array_split(values, 1 + values.size // _BLOCK_CELLS):
        centred = block - origin
        sums += centred.sum(axis=0)
        scatter += centred.T @ centred
    return normalized(scatter - np.outer(sums, sums / rows))


def normalized(covariance: np.ndarray) -> np.ndarray:
    deviation = np.sqrt(np.diag(covariance))
    varies = deviation > 0
    deviation = np.where(varies, deviation, np.inf)
    correlation = covariance / np.outer(deviation, deviation)
    correlation = np.clip((correlation + correlation.T) / 2, -1, 1)
    np.fill_diagonal(correlation, varies)
    return correlation
