"""The safe reading of a learned claim's size: codes as levels, and curves in what confounds it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pcalg_bridge.common import joined
from pcalg_bridge.independence import RowStructure, indicators

from ..effects import Effect, Effects, Regressions, bends, coded_values, is_named_as_codes, moved
from ..inputs import Measured, Pair, as_levels
from ..notes import Note
from ..patterns import Ranks, evenly, residuals, squares

_ALPHA = 0.01
_ITEMS_OF_A_SCALE = 3  # So many columns with the same values are ratings.
_MOST_ROWS = 10_000


class Curves(NamedTuple):
    """Links that a straight line misses, so that the learned graphs may lack a confounder."""

    linked: Mapping[str, Collection[str]]  # For a column, the others that it has such a link with.
    coded: Sequence[str]  # Numbers of few values that no line fits.

    def with_levels(self, rows: Measured) -> Measured:
        coded = {name: as_levels(rows.frame[name]) for name in self.coded if name in rows.frame}
        return rows if rows.structure.earlier else rows._replace(frame=rows.frame.assign(**coded))


def curves_in(ranks: Ranks, missed_links: Sequence[Note], as_is: Collection[str]) -> Curves:
    """Values from 0 are taken for counts."""
    linked: dict[str, set[str]] = {}
    for middle, end in (pair for note in missed_links for pair in note.groups):
        linked.setdefault(middle, set()).add(end)
    values = [coded_values(column) for column in ranks.columns.values()]
    sharing, coded = Counter(values), []
    for k, (name, own) in enumerate(zip(ranks.names, values, strict=True)):
        if own and own[0] == 1 and sharing[own] < _ITEMS_OF_A_SCALE and name not in as_is:
            others = _departing_from_a_line(ranks, k)
            if others or is_named_as_codes(name, ranks.columns[name]):
                coded.append(name)
                linked.setdefault(name, set()).update(others)
    return Curves(linked, coded)


def with_curves(
    rows: Measured, curves: Curves, sized: dict[Pair, Effects], may_confound: dict[str, set[str]]
) -> dict[Pair, Effects]:
    """Those of `sized` that differ with curves in the adjusted columns.

    A column that both ends follow by a curve is adjusted for too, if it `may_confound` the cause.
    """
    sets = {}
    for (cause, effect), own in sized.items():
        middles = {name for name, ends in curves.linked.items() if cause in ends and effect in ends}
        names = (middles & may_confound[cause]).union(*(row.adjusted_for for row in own))
        if names and any(row.has_figure and not row.is_ratio for row in own):
            sets[cause, effect] = names
    adjusted = set().union(*sets.values())
    if not adjusted or rows.structure.earlier or rows.structure.takes_out:
        return {}
    frame, weights = rows.frame, rows.structure.weights
    if len(frame) > _MOST_ROWS:
        some = evenly(np.arange(len(frame)), _MOST_ROWS)
        frame, weights = frame.iloc[some], None if weights is None else weights[some]
    # Both slopes take the mean for a gap, and only their difference is used.
    derived = [each for name in sorted(adjusted) for each in bends(name, frame[name].array)]
    slope = Regressions(frame, RowStructure(weights=weights), set(frame), derived).slope

    def mended(row: Effect, names: set[str]) -> Effect:
        before, after = slope(row, row.adjusted_for, derived=False), slope(row, names)
        if not abs(after[0] - before[0]) > row.error:
            return row
        given = tuple(sorted(names))
        note = f"with curves in {joined(given, 3)}"
        return moved(row, before, after)._replace(adjusted_for=given, note=note)

    return {pair: tuple(mended(row, sets[pair]) for row in sized[pair]) for pair in sets}


def _departing_from_a_line(ranks: Ranks, column: int) -> set[str]:
    """The columns of which its levels explain more than its values do, by an F test."""
    from scipy.special import fdtrc

    held, is_other = ranks.held[:, column], ranks.owner != column
    codes, others = ranks.numbers[held, column, None], ranks.terms[held][:, is_other]
    levels = indicators(codes[:, 0])
    by_line, by_level = (squares(residuals(others, by)) for by in (codes, levels))
    added, degrees = levels.shape[1] - 2, max(len(codes) - levels.shape[1], 1)
    statistics = (by_line - by_level).clip(0) / added / (by_level / degrees + 1e-9)
    departs = fdtrc(added, degrees, statistics) * len(statistics) < _ALPHA
    return {ranks.names[k] for k in ranks.owner[is_other][departs]}
