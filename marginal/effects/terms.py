"""A table as the terms of regressions: one for a number, and one for each level of a category."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.independence import (
    RowStructure,
    Tested,
    indicators,
    is_category,
    without_short_panel_bias,
)

from ..patterns import Cells, centred, floats, side_by_side, squares
from .levels import levels_of

Names = Collection[str]
Given = tuple[str, ...]  # An adjustment set, sorted by name.


class Variable(NamedTuple):
    """A column of the table, and the places of its terms."""

    name: str
    terms: list[int]  # As a cause: one for a number, and one for each level but the reference.
    outcomes: list[int]  # As an effect. Of three levels or more, the reference has one too.
    reference: str | None  # None for a number.
    levels: list[str | None]  # Those of `terms`.


class Derived(NamedTuple):
    """Further terms, which a regression holds if it is adjusted for their `sources`."""

    sources: Given
    values: np.ndarray  # A column for each term, with NaN for a gap.


class Terms:
    """The terms of every column, and then the `derived` ones.

    Attributes
    ----------
    variables, levels
        A `Variable` for each column, and the level of each of their terms; None for a number.
    gaps
        For each column that has some, their rows. Those of the `filled` columns take the mean.
    recorded
        The terms in their own units, with NaN for a gap.
    standard, deviations
        The same in standard deviations about the mean, with 0 for a gap, and less any level or
        trend that the analysis takes out; and those standard deviations.
    feedback
        By name, the share of a slope's error that returns where a short panel's bias is undone.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        structure: RowStructure,
        filled: Names = (),
        derived: Sequence[Derived] = (),
    ) -> None:
        self.frame, self.structure = frame, structure
        self.variables: dict[str, Variable] = {}
        self.levels: list[str | None] = []
        self.gaps: dict[str, np.ndarray] = {}
        blocks = [self._add(name, column.array, name in filled) for name, column in frame.items()]
        self._derived = [each.sources for each in derived for _ in each.values.T]
        self.recorded = side_by_side(*blocks, *(each.values for each in derived))
        del blocks  # A long table cannot spare the copy.

        ends = np.fmax.reduce(self.recorded), -np.fmin.reduce(self.recorded)
        largest = np.fmax.reduce(ends, initial=np.finfo(float).tiny)
        values = structure.take_out(self.recorded / largest)  # Scaled, so no square overflows.
        self.feedback: Mapping[str, float] = {}
        if structure.own_levels:
            values, self.feedback = self._unbiased(values * largest)
            values /= largest
        self.standard, cells = centred(values)
        deviations = np.sqrt(squares(self.standard) / np.maximum(cells - 1, 1))
        deviations[~(deviations > 1e-14)] = 1  # A constant term is then 0 throughout.
        self.standard /= deviations
        self.deviations = deviations * largest

    def in_order(self, names: Names) -> list[Variable]:
        return [variable for name, variable in self.variables.items() if name in names]

    def of(self, names: Names) -> list[int]:
        """The terms of these columns, as causes, in the table's order."""
        return sorted([term for name in names for term in self.variables[name].terms])

    def adjusting(self, names: Names) -> list[int]:
        """As `of`, and then the terms that are derived from them."""
        own, derived = set(names), enumerate(self._derived, len(self.levels))
        return self.of(own) + [term for term, sources in derived if own.issuperset(sources)]

    def with_gaps(self, terms: list[int]) -> np.ndarray:
        """These columns of `standard`, with NaN for a gap."""
        values = self.standard[:, terms]
        if self.gaps:
            np.copyto(values, np.nan, where=np.isnan(self.recorded[:, terms]))
        return values

    def holding(self, *names: str) -> np.ndarray:
        """Which rows have no gap in these columns."""
        held = np.ones(len(self.standard), bool)
        for name in self.gaps.keys() & names:
            held &= ~self.gaps[name]
        return held

    def _add(self, name: str, column: Cells, fill: bool) -> np.ndarray:
        """Note a column as a variable, and return its terms."""
        values, levels, reference = _encoded(column)
        places = list(range(len(self.levels), len(self.levels) + len(levels)))
        self.levels += levels
        terms = [k for k in places if reference is None or self.levels[k] != reference]
        outcomes = places if len(places) > 2 else terms
        compared = [self.levels[k] for k in terms]
        self.variables[name] = Variable(name, terms, outcomes, reference, compared)
        is_gap = np.isnan(values[:, 0]) if levels else np.ones(len(values), bool)
        if is_gap.any() and fill:
            return np.where(np.isnan(values), np.nanmean(values, axis=0), values)
        if is_gap.any():
            self.gaps[name] = is_gap
        return values

    def _unbiased(self, within: np.ndarray) -> Tested:
        """Slopes within the units of a short panel are biased, so undo that as the tests do."""
        varies = np.nanstd(within, axis=0) > 1e-9 * np.nanstd(self.recorded, axis=0)
        named = {
            term: (name, self.levels[term])
            for name, variable in self.variables.items()
            for term in variable.terms
            if varies[term]
        }
        free, moved = list(named), np.zeros(within.shape)
        unbiased = without_short_panel_bias(within[:, free], list(named.values()), self.structure)
        moved[:, free] = unbiased.values - within[:, free]
        for variable in self.variables.values():  # A reference level loses what the others gain.
            for reference in set(variable.outcomes) - set(variable.terms):
                moved[:, reference] = -moved[:, variable.terms].sum(axis=1)
        return Tested(within + moved, unbiased.feedback)


def _encoded(column: Cells) -> tuple[np.ndarray, list, str | None]:
    """An indicator of each level, the levels, and the reference. Two numbers are two levels."""
    if is_category(column.dtype):
        return levels_of(column)
    numbers = floats(column)
    low, high = ends = np.array([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
    if not low < high or ((low < numbers) & (numbers < high)).any():
        return numbers[:, None], [None], None
    return indicators(numbers, ends), [f"{low:.15g}", f"{high:.15g}"], f"{low:.15g}"
