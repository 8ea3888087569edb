"""How strongly each two columns go together in the whole table, alone and given others.

An association is the size of a correlation, from 0 to 1. A category has several indicator columns,
so a pair has several canonical correlations. The sum of their squares (Pillai's trace) then stands
for r squared, less what its further degrees of freedom add by chance. The same answers therefore
have about the same association as words and as numbers.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pcalg_bridge.independence import Correlations, block_whitening

_LEAST_RIDGE = 1e-8


@dataclass(frozen=True, eq=False)
class Associations:
    """Each matrix has a row for x and a column for y, and each association 0 on its diagonal.

    Attributes
    ----------
    marginal
        Given nothing or, with lags, the past of both.
    adjusted
        Given every other column that knowledge allows to be a cause of x.
    rows
        The pair's effective number of rows, which gaps and clusters lower.
    """

    marginal: np.ndarray
    adjusted: np.ndarray
    rows: np.ndarray


def associations_of(sample: Correlations, ruled_out: np.ndarray) -> Associations:
    """``ruled_out[a, b]`` says that a is known to be no cause of b."""
    widths, rows = np.diff(sample.starts), np.maximum(sample.pair_rows(), 1)
    by_chance = (np.outer(widths, widths) - 1) / rows

    def association(squares: np.ndarray) -> np.ndarray:
        return np.sqrt((squares - by_chance).clip(0, 1)) * ~np.eye(len(widths), dtype=bool)

    marginal = _squares(sample.matrix, sample.matrix, sample.matrix, widths, widths)
    # With about as many columns as rows, only a ridge makes a regression on all of them possible.
    size = len(sample.matrix)
    ridge = max(size / sample.rows - 0.5, _LEAST_RIDGE)
    matrix, adjusted = sample.matrix + ridge * np.eye(size), np.zeros(marginal.shape)
    for later in np.unique(ruled_out.T, axis=0):
        causes = (later == ruled_out.T).all(axis=1)
        adjusted[causes] = _adjusted_squares(matrix, widths, later)[causes]
    return Associations(marginal=association(marginal), adjusted=association(adjusted), rows=rows)


def signed_correlations(sample: Correlations) -> np.ndarray:
    """A category counts as one number, with the scores that go best with the other columns."""
    whiten = block_whitening(sample.matrix, sample.widths)
    white = whiten @ sample.matrix @ whiten.T
    scores = np.zeros((len(white), len(sample.nodes)))
    for column, (start, end) in enumerate(pairwise(sample.starts)):
        scores[start:end, column] = np.linalg.eigh(white[start:end] @ white[:, start:end])[1][:, -1]
    ridge = max(len(sample.nodes) / sample.rows - 0.5, 0.001)  # As in `associations_of`.
    return (scores.T @ white @ scores + ridge * np.eye(len(sample.nodes))) / (1 + ridge)


def _adjusted_squares(matrix: np.ndarray, widths: np.ndarray, later: np.ndarray) -> np.ndarray:
    """Squared partial correlations, given all variables but the `later` ones, whose rows are 0."""
    earlier, is_later = ~later, np.repeat(later, widths)
    precision = np.linalg.inv(matrix[np.ix_(~is_later, ~is_later)])
    squares = np.zeros((len(widths), len(widths)))
    squares[np.ix_(earlier, earlier)] = _squares(
        precision, precision, precision, widths[earlier], widths[earlier]
    )
    if later.any():
        across = matrix[np.ix_(~is_later, is_later)]
        slopes = precision @ across
        residual = matrix[np.ix_(is_later, is_later)] - across.T @ slopes
        cohens_f2 = _squares(slopes, precision, residual, widths[earlier], widths[later])
        squares[np.ix_(earlier, later)] = cohens_f2 / (1 + cohens_f2)
    return squares


def _squares(
    across: np.ndarray,
    of_rows: np.ndarray,
    of_columns: np.ndarray,
    row_widths: np.ndarray,
    column_widths: np.ndarray,
) -> np.ndarray:
    """The sum of squares of each block of `across`, in units of its two variables' own blocks."""
    white = (
        block_whitening(of_rows, row_widths) @ across @ block_whitening(of_columns, column_widths).T
    )
    by_row = np.add.reduceat(white**2, row_widths.cumsum() - row_widths, axis=0)
    return np.add.reduceat(by_row, column_widths.cumsum() - column_widths, axis=1)
