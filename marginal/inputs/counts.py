"""A column that says how many cases each row stands for.

Nothing in its values tells counts from the response of an experiment with one run in each cell, so
it is known chiefly by its name.
"""

import math
import re
from collections.abc import Collection

import pandas as pd

from pcalg_bridge.independence import is_category

from ..tables import is_whole

_COUNT = re.compile(
    r"_?(?:freq(?:uency)?|counts?|n|nobs|num(?:ber)?|f?weights?|fw|wt|total|cases|people|persons)_?"
    r"|.*[ _.-](?:freq|count)|n[ _.-].*",
    re.IGNORECASE,
)
_MOST_LEVELS = 20


def column_of_counts(frame: pd.DataFrame, keep: Collection[str] = ()) -> str | None:
    """Every row is another combination of a few levels, beside a column of whole numbers."""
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
