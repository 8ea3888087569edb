"""One comparison: what is compared with what, in which rows, and adjusted for which columns."""

import functools
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from pcalg_bridge.independence import RowStructure

from ..inputs import FollowUp, Measured
from .regression import MANY_DRAWS, Regressions
from .sizes import Effect, Given, pooled_effects, rounded

Names = Collection[str]


@dataclass(frozen=True, eq=False)
class Comparison:
    """The effect of `exposure` on `outcome`, as it is to be estimated.

    Attributes
    ----------
    frame, structure
        Further columns help to fill gaps. The index of `frame` numbers the rows of `follow_up`.
    randomized
        Whether chance set the exposure. Then a gap in an adjusted column takes the column's mean.
    follow_up
        The times and events, if the outcome stands for them.
    is_amount
        Whether the user gave the exposure as it is, so that it gets one slope whatever its shape.
    """

    frame: pd.DataFrame
    structure: RowStructure
    exposure: str
    outcome: str
    adjusted: tuple[str, ...]
    randomized: bool = False
    follow_up: FollowUp | None = None
    is_amount: bool = False
    draws: int = MANY_DRAWS
    seed: int = 0

    def of_rows(self, kept: np.ndarray) -> Self:
        return replace(self, frame=self.frame[kept], structure=self.structure.of_rows(kept))

    def weighed(self, weights: np.ndarray) -> Self:
        return replace(
            self, structure=replace(self.structure, weights=self.structure.weighed(weights))
        )

    def narrowed(self) -> Self:
        """Without the other columns, unless there are gaps for them to fill."""
        used = self.frame[[self.exposure, self.outcome, *self.adjusted]]
        if self.structure.earlier or used.isna().any(axis=None):
            return self
        return replace(self, frame=used)


def comparison_in(
    rows: Measured,
    frame: pd.DataFrame,
    structure: RowStructure,
    pair: tuple[str, str],
    adjusted: tuple[str, ...],
    seed: int,
) -> Comparison:
    """`frame` and `structure` are the part of `rows` that it uses."""
    exposure, outcome = pair
    follow_up = rows.follow_up if rows.is_a_time(outcome) else None
    is_amount = exposure in rows.as_is
    return Comparison(
        frame,
        structure,
        exposure,
        outcome,
        adjusted,
        follow_up=follow_up,
        is_amount=is_amount,
        seed=seed,
    )


class Derived(NamedTuple):
    """Further terms to adjust for, which are functions of the `sources`."""

    sources: tuple[str, ...]
    values: np.ndarray  # A column for each term, with NaN for a gap.


class Fits:
    """Regressions of an outcome on an exposure. Columns are known by their names.

    A regression holds each derived term whose sources it is adjusted for.
    """

    def __init__(
        self,
        regressions: Regressions,
        exposure: str,
        outcome: str,
        sources: Sequence[tuple[str, ...]] = (),
    ) -> None:
        """`sources` has those of the derived terms, which are the last columns."""
        self.regressions = regressions
        self._places = {variable.name: k for k, variable in enumerate(regressions.variables)}
        self.x, self.y = self._places[exposure], self._places[outcome]
        self.derived = dict(enumerate(sources, len(regressions.variables) - len(sources)))
        self.linear = self  # As `CoxFits` has.

    @classmethod
    def of(cls, comparison: Comparison, derived: Sequence[Derived] = ()) -> Self:
        frame = comparison.frame
        sources = [each.sources for each in derived for _ in each.values.T]
        if derived:
            names = [f"\0{k}" for k in range(len(sources))]  # No table has such names.
            added = pd.DataFrame(np.hstack([each.values for each in derived]), frame.index, names)
            frame = pd.concat([frame, added], axis=1)
        regressions = Regressions(
            frame,
            comparison.structure,
            filled=comparison.adjusted if comparison.randomized else (),
            draws=comparison.draws,
            seed=comparison.seed,
        )
        return cls(regressions, comparison.exposure, comparison.outcome, sources)

    def given(self, names: Iterable[str]) -> Given:
        names = set(names)
        derived = [place for place, sources in self.derived.items() if names.issuperset(sources)]
        return (*sorted(self._places[name] for name in names), *derived)

    def effects(self, *sets: Names) -> tuple[Effect, ...]:
        """A row for each contrast, pooled over these adjustment sets."""
        counts = Counter(map(self.given, sets))
        return self.named(pooled_effects(self.regressions, self.x, self.y, counts))

    def named(self, rows: Iterable[Effect]) -> tuple[Effect, ...]:
        """`rows`, whose adjusted columns no longer include the derived terms."""
        return tuple(
            row._replace(adjusted_for=tuple(n for n in row.adjusted_for if n not in self._hidden))
            for row in rows
        )

    def values(self, row: Effect, sets: Sequence[Names]) -> list[float]:
        """The figure of `row`, adjusted for each set."""
        return [rounded(self.slope(row, names)[0]) for names in sets]

    def slope(self, row: Effect, names: Names) -> tuple[float, float]:
        """The size of the contrast of `row`, and its error if rows were alike and independent."""
        levels, variables = self.regressions.terms.levels, self.regressions.variables
        causes = [levels[term] for term in variables[self.x].terms]
        effects = [levels[term] for term in variables[self.y].outcomes]
        if row.cause_level not in causes or row.effect_level not in effects:
            return np.nan, np.nan
        cell = causes.index(row.cause_level), effects.index(row.effect_level)
        slopes = self.regressions.slopes(self.x, self.y, self.given(names))
        rows = max(self.regressions.holding(self.x, self.y).sum(), 1)
        return slopes.sizes[cell], slopes.spreads[cell] / np.sqrt(rows)

    def design(self, names: Names) -> tuple[np.ndarray, np.ndarray]:
        """Which rows are complete, and their terms in standard units, the exposure's first."""
        terms, given = self.regressions.terms, self.given(names)
        complete = self.regressions.holding(self.x, self.y, *given)
        return complete, terms.standard[:, terms.of([self.x, *given])][complete]

    @functools.cached_property
    def _hidden(self) -> set[str]:
        return {self.regressions.variables[place].name for place in self.derived}
