"""A column that says how many cases each row stands for.

Nothing in its values tells counts from the response of an experiment with one run in each cell, so
it is known chiefly by its name.
"""

import math
import re
from collections.abc import Collection

import pandas as pd

from pcalg_bridge.independence import is_category

_COUNT = re.compile(
    r"_?(?:freq(?:uency)?|counts?|n|nobs|num(?:ber)?|f?weights?|fw|wt|total|cases|people|persons)_?"
    r"|.*[ _.-](?:freq|count)|n[ _.-].*",
    re.IGNORECASE,
)
_MOST_LEVELS = 20


def column_of_counts(frame: pd.DataFrame, keep: Collection[str] = ()) -> str | None:
    """Every row is another combination of a few levels, beside a column of whole numbers."""
    for name, column in frame.items():
        if name in keep or not _are_counts(column):
            continue
        others = frame.drop(columns=name)
        is_named = bool(_COUNT.fullmatch(str(name)))
        if not is_named and not all(map(is_category, others.dtypes)):
            continue
        levels = others.nunique(dropna=False)
        if levels.max() > min(_MOST_LEVELS, len(frame) / 2) or others.duplicated().any():
            continue
        # Without a name, the table must be nearly whole, and the numbers as uneven as counts are.
        is_whole = 2 * len(frame) >= math.prod(levels.tolist())
        if is_named or (is_whole and column.std() > column.mean()):
            return str(name)
    return None


def _are_counts(column: pd.Series) -> bool:
    if is_category(column.dtype) or column.hasnans or (column.head(100) % 1 != 0).any():
        return False
    return bool(column.min() >= 0 and column.max() > 1 and (column % 1 == 0).all())
