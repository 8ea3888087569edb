"""Rows that repeat others far more often than chance would have it, as after a bad merge.

Columns of few levels repeat by chance, and more so if they depend on each other. But then many rows
also miss each other by one cell, which copies do not.
"""

import numpy as np
import pandas as pd

_LEAST_SHARE = 0.05  # Of the rows. Fewer repeats hardly move a test.
_FEWEST_ORIGINALS = 5  # One common row, such as all zeros, is no sign of copying.
_TIMES_CHANCE = 2


def copies_in(frame: pd.DataFrame) -> np.ndarray | None:
    """A number for each row that its copies share; None unless there are far too many."""
    rng, rows = np.random.default_rng(0), len(frame)
    factors = rng.integers(2**63, size=frame.shape[1], dtype=np.uint64) | np.uint64(1)

    def digest(k: int) -> np.ndarray:
        """A number for each cell of a column. Equal rows have equal sums of these."""
        return pd.util.hash_pandas_object(frame.iloc[:, k], index=False).to_numpy() * factors[k]

    columns, zeros = range(frame.shape[1]), np.zeros(rows, np.uint64)
    sums = sum(map(digest, columns), zeros)
    distinct, places, copies = np.unique(sums, return_inverse=True, return_counts=True)
    repeats, originals = rows - len(distinct), np.count_nonzero(copies > 1)
    if repeats < _LEAST_SHARE * rows or originals < _FEWEST_ORIGINALS:
        return None
    shuffled = sum((rng.permutation(digest(k)) for k in columns), zeros)
    if repeats < _TIMES_CHANCE * (rows - len(np.unique(shuffled))):
        return None
    near_misses = max(len(distinct) - len(np.unique(sums - digest(k))) for k in columns)
    if 2 * near_misses > originals:
        return None
    return places
