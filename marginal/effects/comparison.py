"""One comparison: what is compared with what, in which rows, and adjusted for which columns."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from pcalg_bridge.independence import RowStructure

from ..inputs import FollowUp, Measured
from .pooling import effects_given
from .regression import MANY_DRAWS, Regressions
from .sizes import Effect, Effects, rounded
from .terms import Derived, Given, Names, Variable

_LEAST_SETS, _ALIKE = 10, 0.95  # Of matched cases.


@dataclass(frozen=True, eq=False)
class Comparison:
    """The effect of `exposure` on `outcome`, as it is to be estimated.

    Attributes
    ----------
    frame, structure
        Further columns help to fill gaps. The index of `frame` numbers the rows of `follow_up`.
    follow_up
        The times and events, if the outcome stands for them.
    is_amount
        Whether the user gave the exposure as it is, so that it gets one slope whatever its shape.
    randomized
        Whether chance set the exposure. Then a gap in an adjusted column takes the column's mean.
    """

    frame: pd.DataFrame
    structure: RowStructure
    exposure: str
    outcome: str
    adjusted: Given
    follow_up: FollowUp | None
    is_amount: bool
    seed: int
    randomized: bool = False
    draws: int = MANY_DRAWS
    derived: Sequence[Derived] = ()

    @classmethod
    def of(cls, rows: Measured, exposure: str, outcome: str, adjusted: Given, seed: int) -> Self:
        follow_up = rows.follow_up if rows.is_a_time(outcome) else None
        return cls(*rows[:2], exposure, outcome, adjusted, follow_up, exposure in rows.as_is, seed)

    def of_rows(self, kept: np.ndarray) -> Self:
        frame, structure = self.frame[kept], self.structure.of_rows(kept)
        derived = [each._replace(values=each.values[kept]) for each in self.derived]
        return replace(self, frame=frame, structure=structure, derived=derived)

    def weighed(self, weights: np.ndarray) -> Self:
        structure = replace(self.structure, weights=self.structure.weighed(weights))
        return replace(self, structure=structure)

    def with_terms(self, values: np.ndarray) -> Self:
        """Adjusted for these too."""
        return replace(self, derived=[*self.derived, Derived(self.adjusted, values)])

    def narrowed(self) -> Self:
        """Without the other columns, unless there are gaps for them to fill."""
        used = self.frame[[self.exposure, self.outcome, *self.adjusted]]
        if self.structure.earlier or used.isna().to_numpy().any():
            return self
        return replace(self, frame=used)

    @functools.cached_property
    def regressions(self) -> Regressions:
        filled = self.adjusted if self.randomized else ()
        return Regressions(self.frame, self.structure, filled, self.derived, self.draws, self.seed)

    @property
    def x(self) -> Variable:
        return self.regressions.variables[self.exposure]

    @property
    def y(self) -> Variable:
        return self.regressions.variables[self.outcome]

    @property
    def weights(self) -> np.ndarray:
        """Each row's."""
        return np.asarray(self.structure.weighed(np.ones(len(self.frame))))

    @property
    def needs_a_ratio(self) -> bool:
        """Whether that is the outcome's only figure."""
        return bool(self.follow_up) or is_matched(self.regressions, self.outcome)

    def effects(self, *sets: Given) -> Effects:
        """By least squares, pooled over these adjustment sets; by default for `adjusted`."""
        return effects_given(self.regressions, self.exposure, self.outcome, sets or [self.adjusted])

    def values(self, row: Effect, sets: Sequence[Names]) -> list[float]:
        """The figure of `row`, adjusted for each set."""
        return [rounded(self.regressions.slope(row, names)[0]) for names in sets]

    def design(self) -> tuple[np.ndarray, np.ndarray]:
        """Which rows are complete, and their terms in standard units, the exposure's first."""
        terms = self.regressions
        complete = terms.holding(self.exposure, self.outcome, *self.adjusted)
        return complete, terms.standard[:, self.x.terms + terms.adjusting(self.adjusted)][complete]


def is_matched(regressions: Regressions, outcome: str) -> bool:
    """Whether nearly every cluster has the same number of cases, as only sampling gives."""
    structure, variable = regressions.structure, regressions.variables[outcome]
    if variable.reference is None or len(variable.terms) != 1 or structure.takes_out:
        return False
    if structure.cluster_count < _LEAST_SETS or structure.steps is not None:
        return False
    is_case = regressions.recorded[:, variable.terms[0]]
    cases = structure.cluster_sums(np.nan_to_num(is_case)).astype(int)
    usual = np.bincount(cases).argmax()
    has_controls = structure.cluster_sums(1.0 * (is_case == 0)) > 0
    return bool(usual > 0 and ((cases == usual) & has_controls).mean() >= _ALIKE)
