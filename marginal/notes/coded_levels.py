"""Columns of 1, 2, 3 that may be the codes of a category, and yet are read as amounts."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from pcalg_bridge.errors import as_flags, quoted
from pcalg_bridge.independence import is_category
from pcalg_bridge.notes import LONGEST_FLAGS, Note, one_line

_LEVELS = range(3, 11)
_ITEMS_OF_A_SCALE = 3  # So many columns with the same values are ratings.


def coded_levels_note(frame: pd.DataFrame, asked: Collection[str] = ()) -> list[Note]:
    """Values from 0 are mostly counts, so they are doubted only in the columns `asked` about."""
    values = {str(name): _consecutive_values(column) for name, column in frame.items()}
    sharing = Counter(values.values())
    names = [
        name
        for name, own in values.items()
        if own and (name in asked or (own[0] == 1 and sharing[own] < _ITEMS_OF_A_SCALE))
    ]
    if not names:
        return []
    flags = as_flags({"categorical": names})
    long = (
        f"Read as amounts: {quoted(names)}. If the values only name levels, a size per unit means "
        f"nothing, and a link can be missed. Then add: {flags}"
    )
    shown = flags if len(flags) <= LONGEST_FLAGS else ""
    short = one_line("If {} holds codes, a size per unit is wrong.", names, shown)
    return [Note("coded levels", long, short, names, flags=shown)]


def _consecutive_values(column: pd.Series) -> range:
    """Empty, unless they are a few whole numbers that count up from 0 or 1."""
    if is_category(column.dtype):
        return range(0)
    values = np.sort(column.dropna().unique().astype(float))
    if len(values) not in _LEVELS or values[0] not in (0, 1) or (np.diff(values) != 1).any():
        return range(0)
    return range(int(values[0]), int(values[-1]) + 1)
