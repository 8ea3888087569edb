"""A table as the terms of regressions: one for a number, and one for each level of a category."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.independence import RowStructure, Tested, is_category, without_short_panel_bias

from .levels import levels_of


class Variable(NamedTuple):
    """A column of the table, and the places of its terms."""

    name: str
    terms: list[int]  # As a cause: one for a number, and one for each level but the reference.
    outcomes: list[int]  # As an effect. Of three levels or more, the reference has one too.
    reference: str | None  # None for a number.


class Terms:
    """The terms of every column.

    Attributes
    ----------
    variables, levels
        A `Variable` for each column, and the level of each term; None for a number.
    recorded
        The terms in their own units, with NaN for a gap.
    standard, deviations
        The same in standard deviations about the mean, less any level or trend that the analysis
        takes out; and those standard deviations.
    missing
        Which cells of the table are gaps. Those of the `filled` columns take the column's mean.
    feedback
        By name, the share of a slope's error that returns where a short panel's bias is undone.
    """

    def __init__(
        self, frame: pd.DataFrame, structure: RowStructure, filled: Collection[str] = ()
    ) -> None:
        self.variables: list[Variable] = []
        self.levels: list[str | None] = []
        terms: list[np.ndarray] = []
        for name, column in frame.items():
            reference, by_level = _terms_of(column)
            places = list(range(len(terms), len(terms) + len(by_level)))
            as_cause = places
            if reference is not None:
                as_cause = [places[k] for k, level in enumerate(by_level) if level != reference]
            outcomes = places if len(places) > 2 else as_cause
            self.variables.append(Variable(str(name), as_cause, outcomes, reference))
            self.levels += by_level
            terms += [_filled(term) if name in filled else term for term in by_level.values()]
        self.missing = frame.isna().to_numpy() & ~frame.columns.isin(filled)
        self.recorded = np.array(terms).T  # Each term lies in one piece.
        del terms  # A long table cannot spare the copy.

        largest = np.fmax(np.fmax.reduce(np.abs(self.recorded)), np.finfo(float).tiny)
        values = structure.take_out(self.recorded / largest)  # Scaled, so no square overflows.
        self.feedback: Mapping[str, float] = {}
        if structure.own_levels:
            values, self.feedback = self._unbiased(values * largest, structure)
            values /= largest
        deviations = np.nanstd(values, axis=0, ddof=1)
        deviations[~(deviations > 1e-14)] = 1  # A constant term is then 0 throughout.
        self.standard = (values - np.nanmean(values, axis=0)) / deviations
        self.deviations = deviations * largest

    def _unbiased(self, within: np.ndarray, structure: RowStructure) -> Tested:
        """Slopes within the units of a short panel are biased, so undo that as the tests do."""
        varies = np.nanstd(within, axis=0) > 1e-9 * np.nanstd(self.recorded, axis=0)
        named = {
            term: (variable.name, self.levels[term])
            for variable in self.variables
            for term in variable.terms
            if varies[term]
        }
        free, moved = list(named), np.zeros(within.shape)
        unbiased = without_short_panel_bias(within[:, free], list(named.values()), structure)
        moved[:, free] = unbiased.values - within[:, free]
        for variable in self.variables:  # A reference level loses what the others gain.
            for reference in set(variable.outcomes) - set(variable.terms):
                moved[:, reference] = -moved[:, variable.terms].sum(axis=1)
        return Tested(within + moved, unbiased.feedback)

    def of(self, columns: Iterable[int]) -> list[int]:
        """The terms of these columns, as causes."""
        return [term for column in columns for term in self.variables[column].terms]

    def names(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(sorted(self.variables[column].name for column in columns))


def _terms_of(column: pd.Series) -> tuple[str | None, dict[str | None, np.ndarray]]:
    """The reference level, and an indicator of each level; or None, and the number itself."""
    if is_category(column.dtype):
        levels, reference = levels_of(column)
        gaps = np.where(pd.isna(column.array), np.nan, 0)
        return reference, {level: rows + gaps for level, rows in levels.items()}
    numbers = column.to_numpy(float, na_value=np.nan)
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if not low < high or ((low < numbers) & (numbers < high)).any():
        return None, {None: numbers}
    is_high = np.where(np.isnan(numbers), np.nan, numbers == high)
    return f"{low:.15g}", {f"{low:.15g}": 1 - is_high, f"{high:.15g}": is_high}


def _filled(term: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(term), np.nanmean(term), term)
