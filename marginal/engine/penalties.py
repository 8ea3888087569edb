"""What an edge costs in the score search, in units of the log determinant that it must save.

Between variables of a and b columns, with n effective rows, it is 2 a b log(n) / n. That makes n
times the score the Gaussian BIC with twice its usual penalty. Redrawn rows count as halves, which
about doubles the penalty by itself, so there it is BIC's own.

With few rows or many variables BIC lets noise through. So an edge costs no less than it takes to
pass the mixed test at a level of 0.05, or with p > 20 variables at 1 / p.
"""

import numpy as np

from pcalg_bridge.independence import Correlations

PENALTY = 2.0  # Twice BIC's own. causal-learn's default was that up to 0.1.4.4, then twice it.
PENALTY_IF_REDRAWN = 1.0
_LEVEL = 0.05


def edge_penalties(sample: Correlations) -> np.ndarray:
    """For each pair; infinite where the rows could not show an edge."""
    widths, rows = sample.widths, np.maximum(sample.pair_rows(), 1)
    penalty = PENALTY_IF_REDRAWN if sample.redrawn else PENALTY
    by_bic = penalty * np.outer(widths, widths) * np.log(rows) / rows
    critical = sample.critical_values(min(_LEVEL, 1 / len(widths)))
    with np.errstate(divide="ignore"):
        by_test = critical / np.maximum(sample.bartlett_rows(), 0)
    return np.maximum(by_bic, by_test)
