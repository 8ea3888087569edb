"""The safe reading of a learned claim's size: codes as levels, and curves in what confounds it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.common import joined
from pcalg_bridge.independence import RowStructure, is_category

from ..effects import (
    Comparison,
    Derived,
    Effect,
    Fits,
    coded_values,
    indicators,
    is_named_as_codes,
    moved,
)
from ..inputs import Measured, as_levels
from ..notes import Note
from ..patterns import Ranks, residuals

_ALPHA = 0.01
_ITEMS_OF_A_SCALE = 3  # So many columns with the same values are ratings.
_MOST_ROWS = 10_000


class Curves(NamedTuple):
    """Links that a straight line misses, so that the learned graphs may lack a confounder."""

    linked: Mapping[str, Collection[str]]  # For a column, the others that it has such a link with.
    coded: Sequence[str]  # Numbers of few values that no line fits.


def curves_in(ranks: Ranks, missed_links: Sequence[Note], as_is: Collection[str]) -> Curves:
    """Values from 0 are taken for counts."""
    linked: dict[str, set[str]] = {}
    for middle, end in (pair for note in missed_links for pair in note.groups):
        linked.setdefault(middle, set()).add(end)
    values = [coded_values(column) for _, column in ranks.frame.items()]
    sharing, coded = Counter(values), []
    for k, (name, own) in enumerate(zip(ranks.names, values, strict=True)):
        if own and own[0] == 1 and sharing[own] < _ITEMS_OF_A_SCALE and name not in as_is:
            others = _departing_from_a_line(ranks, k)
            if others or is_named_as_codes(ranks.frame[name]):
                coded.append(name)
                linked.setdefault(name, set()).update(others)
    return Curves(linked, coded)


def with_levels(rows: Measured, curves: Curves) -> Measured:
    if rows.structure.earlier:
        return rows
    return rows._replace(
        frame=rows.frame.assign(
            **{n: as_levels(rows.frame[n]) for n in curves.coded if n in rows.frame}
        )
    )


def with_curves(
    rows: Measured, curves: Curves, sized: Sequence[Effect], may_confound: pd.DataFrame
) -> list[Effect]:
    """Each of `sized`, or its size with curves in the adjusted columns, if that differs.

    A column that both ends follow by a curve is adjusted for too, if it `may_confound` the cause.
    """
    sets = [
        {*row.adjusted_for}
        | {
            middle
            for middle, ends in curves.linked.items()
            if row.cause in ends and row.effect in ends and may_confound.at[middle, row.cause]
        }
        if row.has_figure and not row.is_ratio
        else set()
        for row in sized
    ]
    adjusted = set().union(*sets)
    if not adjusted or rows.structure.earlier or rows.structure.takes_out:
        return list(sized)
    some = np.linspace(0, len(rows.frame) - 1, min(len(rows.frame), _MOST_ROWS)).astype(int)
    frame, weights = rows.frame.iloc[some], rows.structure.weights
    derived = [
        Derived((name,), _bends(frame[name]))
        for name in sorted(adjusted)
        if _is_a_number(frame[name])
    ]
    structure = RowStructure(weights=None if weights is None else weights[some])
    # Both slopes take the mean for a gap, and only their difference is used.
    first, second, *_ = frame
    every = Fits.of(
        Comparison(frame, structure, first, second, tuple(frame), randomized=True), derived
    )
    mended = []
    for row, names in zip(sized, sets, strict=True):
        if names:
            straight = Fits(every.regressions, row.cause, row.effect)
            curved = Fits(every.regressions, row.cause, row.effect, list(every.derived.values()))
            other = moved(row, straight.slope(row, row.adjusted_for), curved.slope(row, names))
            if abs(other.size - row.size) > row.error:
                adjusted_for = tuple(sorted(names))
                row = other._replace(
                    adjusted_for=adjusted_for, note=f"with curves in {joined(adjusted_for, 3)}"
                )
        mended.append(row)
    return mended


def _is_a_number(column: pd.Series) -> bool:
    return not is_category(column.dtype) and column.nunique() > 2


def _bends(column: pd.Series) -> np.ndarray:
    """The levels of a number of few values, or else three powers of its ranks."""
    if coded_values(column):
        return np.nan_to_num(indicators(column.astype(float).to_numpy())[:, 1:-1])
    ranks = column.rank(pct=True).astype(float).fillna(0.5).to_numpy() - 0.5
    return ranks[:, None] ** [1, 2, 3]


def _departing_from_a_line(ranks: Ranks, column: int) -> set[str]:
    """The columns of which its levels explain more than its values do, by an F test."""
    from scipy.special import fdtrc

    held, is_other = ~np.isnan(ranks.numbers[:, column]), ranks.owner != column
    codes, others = ranks.numbers[held, column, None], ranks.terms[held][:, is_other]
    levels = indicators(codes[:, 0])
    by_line, by_level = ((residuals(others, by) ** 2).sum(axis=0) for by in (codes, levels))
    added, degrees = levels.shape[1] - 2, max(len(codes) - levels.shape[1], 1)
    statistics = (by_line - by_level).clip(0) / added / (by_level / degrees + 1e-9)
    departs = fdtrc(added, degrees, statistics) * len(statistics) < _ALPHA
    return {ranks.names[k] for k in ranks.owner[is_other][departs]}
