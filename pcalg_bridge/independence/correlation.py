"""The correlation matrix of complete rows, or of a resample of them."""

import numpy as np

BLOCK_CELLS = 250_000  # Rows are read in blocks, so that no copy of a long table is made.


def rescaled(values: np.ndarray) -> np.ndarray:
    """Extreme columns times a power of two, which is exact, so that no square overflows."""
    exponents = np.frexp(np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values)))[1]
    return values if np.abs(exponents).max(initial=0) < 100 else np.ldexp(values, -exponents)


def correlation_of(values: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
    """Of complete `values`, each row taken `counts` times. A constant column has 0 throughout."""
    drawn = np.arange(len(values)) if counts is None else np.flatnonzero(counts)
    # About the median of some rows, a constant column is exactly 0, and few digits cancel below.
    some = values[drawn[:: 1 + len(drawn) // 9]]
    origin = np.sort(some, axis=0)[len(some) // 2]
    weights = np.ones(len(values)) if counts is None else counts[drawn].astype(float)
    sums, scatter = moments(values, drawn, weights, origin)
    return normalized(scatter - np.outer(sums, sums / weights.sum()))


def moments(
    values: np.ndarray, rows: np.ndarray, weights: np.ndarray, origin: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weighted sums and sums of products of these `rows`, about `origin`."""
    step, size = max(1, BLOCK_CELLS // values.shape[1]), values.shape[1]
    sums, scatter = np.zeros(size), np.zeros((size, size))
    for start in range(0, len(rows), step):
        block = values[rows[start : start + step]]
        block -= origin
        sums += weights[start : start + step] @ block
        block *= np.sqrt(weights[start : start + step])[:, None]
        scatter += block.T @ block
    return sums, scatter


def normalized(covariance: np.ndarray) -> np.ndarray:
    deviation = np.sqrt(np.diag(covariance))
    varies = deviation > 0
    deviation = np.where(varies, deviation, np.inf)
    correlation = covariance / np.outer(deviation, deviation)
    correlation = np.clip((correlation + correlation.T) / 2, -1, 1)
    np.fill_diagonal(correlation, varies)
    return correlation
