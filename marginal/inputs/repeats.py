"""Rows that stand for more or less than one case: those with a count, and copies of others."""

import math
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from pcalg_bridge.independence import is_category

from ..tables import is_whole

_COUNT = re.compile(
    r"_?(?:freq(?:uency)?|counts?|n|nobs|num(?:ber)?|f?weights?|fw|wt|total|cases|people|persons)_?"
    r"|.*[ _.-](?:freq|count)|n[ _.-].*",
    re.IGNORECASE,
)
_MOST_LEVELS = 20
_LEAST_SHARE = 0.05  # Of the rows. Fewer repeats hardly move a test.
_FEWEST_ORIGINALS = 5  # One common row, such as all zeros, is no sign of copying.
_TIMES_CHANCE = 2


def column_of_counts(frame: pd.DataFrame, keep: Collection[str] = ()) -> str | None:
    """Every row is another combination of a few levels, beside a column of whole numbers.

    Nothing in its values tells counts from the response of an experiment with one run in each cell,
    so it is known chiefly by its name.
    """
    numbers = [name for name, dtype in frame.dtypes.items() if not is_category(dtype)]
    for name in numbers:
        column, is_named = frame[name], bool(_COUNT.fullmatch(name))
        if name in keep or not (is_named or len(numbers) == 1) or column.hasnans:
            continue
        if not (is_whole(column) and column.min() >= 0 and 1 < column.max() < math.inf):
            continue
        others = frame.drop(columns=name)
        levels = others.nunique(dropna=False)
        if levels.max() > min(_MOST_LEVELS, len(frame) / 2) or others.duplicated().any():
            continue
        # Without a name, the table must be nearly whole, and the numbers as uneven as counts are.
        is_full = 2 * len(frame) >= math.prod(levels.tolist())
        if is_named or (is_full and column.std() > column.mean()):
            return str(name)
    return None


def copies_in(frame: pd.DataFrame) -> np.ndarray | None:
    """A number for each row that its copies share; None unless they are far beyond chance.

    Columns of few levels repeat by chance, and more so if they depend on each other. But then many
    rows also miss each other by one cell, which copies do not.
    """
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
