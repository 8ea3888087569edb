"""Columns of 1, 2, 3 that may be the codes of a category, and yet are read as amounts."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from pcalg_bridge.errors import as_flags, quoted
from pcalg_bridge.independence import is_category
from pcalg_bridge.notes import Note, if_short, one_line

from .ranks import Ranks, residuals

_ALPHA = 0.05
_LEVELS = range(3, 11)
_POINTS_OF_A_RATING = 5  # From so many, values mostly are in order, so doubt needs evidence.
_ITEMS_OF_A_SCALE = 3  # So many columns with the same values are ratings.


def coded_levels_note(ranks: Ranks, asked: Collection[str] = ()) -> list[Note]:
    """A column that is `asked` about needs no other sign. In others, values from 0 are counts."""
    values = [_consecutive_values(column) for _, column in ranks.frame.items()]
    sharing, names = Counter(values), []
    for k, (name, own) in enumerate(zip(ranks.names, values, strict=True)):
        is_doubted = bool(own) and name in asked
        if not is_doubted and own and own[0] == 1 and sharing[own] < _ITEMS_OF_A_SCALE:
            is_doubted = len(own) < _POINTS_OF_A_RATING or _departs_from_a_line(ranks, k)
        if is_doubted:
            names.append(name)
    if not names:
        return []
    flags = as_flags({"categorical": names})
    long = (
        f"Read as amounts: {quoted(names)}. If the values only name levels, a size per unit means "
        f"nothing, and a link can be missed. Then add: {flags}"
    )
    shown = if_short(flags)
    short = one_line("{} may hold codes, which have no size per unit.", names, shown)
    return [Note("coded levels", long, short, names, flags=shown)]


def _departs_from_a_line(ranks: Ranks, column: int) -> bool:
    """Whether its levels explain more of some other column than its values do, by an F test."""
    from scipy.special import fdtrc

    held = ~np.isnan(ranks.numbers[:, column])
    codes, others = ranks.numbers[held, column, None], ranks.terms[held][:, ranks.owner != column]
    levels = (codes == np.unique(codes)).astype(float)
    by_line, by_level = ((residuals(others, by) ** 2).sum(axis=0) for by in (codes, levels))
    added, freedom = levels.shape[1] - 2, max(len(codes) - levels.shape[1], 1)
    statistics = (by_line - by_level).clip(0) / added / (by_level / freedom + 1e-9)
    return bool((fdtrc(added, freedom, statistics) * len(statistics) < _ALPHA).any())


def _consecutive_values(column: pd.Series) -> range:
    """Empty, unless they are a few whole numbers that count up from 0 or 1."""
    if is_category(column.dtype):
        return range(0)
    values = np.sort(column.dropna().unique().astype(float))
    if len(values) not in _LEVELS or values[0] not in (0, 1) or (np.diff(values) != 1).any():
        return range(0)
    return range(int(values[0]), int(values[-1]) + 1)
