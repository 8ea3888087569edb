"""Least squares by orthonormal bases, for the detectors and for the sizes.

A table is an array with a column for each term. It is laid out by columns, as its transpose is by
rows, since sums over a long column are then several times as fast.
"""

import numpy as np

COLLINEAR = 1e-9  # A variance, in standard units.
_NO_LENGTH = 1e-6  # A sum of squares.


def side_by_side(*blocks: np.ndarray) -> np.ndarray:
    """Columns, or tables of them, as one table."""
    return np.concatenate([block.T if block.ndim > 1 else block[None] for block in blocks]).T


def centred(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column less its mean, with 0 for a gap; and how many cells it has, or else 1."""
    is_gap, cells = np.isnan(values), np.full(values.shape[1], len(values))
    if not is_gap.any():
        return values - values.mean(axis=0), cells
    values, cells = np.where(is_gap, 0, values), np.maximum(cells - is_gap.sum(axis=0), 1)
    return np.subtract(values, values.sum(axis=0) / cells, values, where=~is_gap), cells


def squares(values: np.ndarray) -> np.ndarray:
    """Each column's sum of them."""
    return np.einsum("ij,ij->j", values, values)


def whitening(products: np.ndarray, least: float) -> np.ndarray:
    """What makes columns with these `products` orthonormal; also for a stack of such matrices.

    It has a column of 0 for each direction in which they vary by no more than `least`.
    """
    variances, directions = np.linalg.eigh(products)
    return directions * ((variances > least) / np.sqrt(np.maximum(variances, least)))[..., None, :]


def inverse(covariance: np.ndarray) -> np.ndarray:
    """Directions in which the terms do not vary are left out."""
    white = whitening(covariance, COLLINEAR)
    return white @ white.swapaxes(-1, -2)


def span(columns: np.ndarray, least: float = _NO_LENGTH) -> np.ndarray:
    """An orthonormal basis, which may have fewer columns than they do, or none."""
    white = whitening(columns.T @ columns, least)
    return (white.T[white.any(axis=0)] @ columns.T).T


def without(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """What an orthonormal `basis` leaves of `values`."""
    return values - (values.T @ basis @ basis.T).T


def residuals(values: np.ndarray, predictors: np.ndarray) -> np.ndarray:
    """What a regression with an intercept leaves of `values`."""
    return without(values - values.mean(axis=0), span(predictors - predictors.mean(axis=0)))


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    """At `most` so many of the `rows`, at even steps."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)]
