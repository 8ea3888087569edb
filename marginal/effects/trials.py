"""The effects of a randomised column, estimated as a trial would, and without any learned graph.

Each later column is regressed on it, on the columns of earlier tiers, and on the other randomised
columns. So where each arm has its own column of 0 and 1, each is compared with the control.

A gap at baseline takes the column's mean, which randomisation makes harmless. A lost outcome does
not, so it is estimated with the help of the later columns that say most about it.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.graphs import NO_TIER, Constraints
from pcalg_bridge.independence import RowStructure

from .bayes_factors import log_bayes_factor
from .regression import MANY_DRAWS, Regressions, structure_for
from .sizes import MOST_LEVELS, Effect, Given, effects_of, pooled_effects
from .terms import Terms

_ROWS_PER_TERM = 5  # With fewer, adjusting costs more than it gains.
_MOST_HELPERS = 10
_ROWS_PER_HELPER = 20  # For each of its terms.
_LEAST_IN_AN_ARM = 2


class Comparison(NamedTuple):
    """What one randomised column does to one later column."""

    effects: list[Effect]
    log_bayes_factor: float  # NaN if the rows cannot tell.


class Trial:
    """The randomised columns of one table."""

    def __init__(
        self, frame: pd.DataFrame, structure: RowStructure, known: Constraints, seed: int = 0
    ) -> None:
        structure = replace(structure, earlier={})  # Chance has no past, so no bias to undo.
        self.frame, self.structure, self.known, self._seed = frame, structure, known, seed
        self.terms = Terms(frame, structure)
        self._fitted: dict[tuple[bytes, Given, Given, bool], Regressions] = {}

    def compare(self, cause: int, effect: int) -> Comparison:
        if self.frame.iloc[self._rows(cause, effect), cause].nunique() < 2:
            return Comparison(self._for_empty_arms(cause, effect, []), math.nan)
        regressions, (x, y, *given) = self.regressions(cause, effect, self.adjusted_for(cause))
        has_rows = regressions.rows_per_term(x, y, given) >= _ROWS_PER_TERM
        estimate = regressions.fit(x, y, given) if has_rows else None
        if estimate is None:  # The baseline has too many terms, or it gives the arm away.
            regressions, (x, y, *given) = self.regressions(cause, effect, self.other_arms(cause))
            estimate = regressions.fit(x, y, given)
        if estimate is None:
            return Comparison(pooled_effects(regressions, x, y, {tuple(given): 1}), math.nan)

        other_arms = self.terms.names(self.other_arms(cause))
        rows = [
            row._replace(robustness=math.nan, other_arms=other_arms)  # Nothing confounds it.
            for row in effects_of(regressions, x, y, estimate, tuple(given))
        ]
        if any(row.rows for row in rows):
            rows += self._for_empty_arms(cause, effect, rows)
        if 1 < len(regressions.variables[x].terms) < MOST_LEVELS:
            estimate = regressions.fit(x, y, given, every_pair=True) or estimate
        return Comparison(rows, log_bayes_factor(regressions, x, y, estimate))

    def baseline(self, cause: int) -> Given:
        """The measured columns of earlier tiers."""
        stage = self.known.stage
        is_earlier = (stage != NO_TIER) & (stage < stage[cause])
        return _places(is_earlier & ~self.known.randomized)

    def adjusted_for(self, cause: int) -> Given:
        others = self.known.randomized & (self.known.stage <= self.known.stage[cause])
        others[cause] = False
        return (*self.baseline(cause), *_places(others))

    def other_arms(self, cause: int) -> Given:
        """The randomised columns of two levels that no row has together with this one."""
        is_on = {
            column: self.terms.recorded[:, self.terms.variables[column].terms[0]] == 1
            for column in _places(self.known.randomized)
            if self.terms.variables[column].reference is not None
            and len(self.terms.variables[column].terms) == 1
        }
        if cause not in is_on:
            return ()
        return tuple(other for other, rows in is_on.items() if not (rows & is_on[cause]).any())

    def regressions(self, cause: int, effect: int, given: Given) -> tuple[Regressions, list[int]]:
        """Those of the rows and columns that this comparison uses, and its columns' new places."""
        rows, lost = self._rows(cause, effect), self.terms.missing[:, effect]
        helpers = self._helpers(effect, (cause, *given), rows) if lost[rows].any() else ()
        if not helpers:
            rows &= ~lost
        filled, others = tuple(sorted([cause, *given])), tuple(sorted([effect, *helpers]))
        structure = structure_for(self.frame.iloc[:, cause], self.structure)
        key = (rows.tobytes(), filled, others, structure.own_levels)
        columns = [*filled, *others]
        if key not in self._fitted:
            self._fitted[key] = Regressions(
                self.frame.iloc[rows, columns],
                structure.of_rows(rows),
                filled=self.frame.columns[list(filled)],
                draws=MANY_DRAWS,
                seed=self._seed,
            )
        return self._fitted[key], [columns.index(k) for k in (cause, effect, *given)]

    def _rows(self, cause: int, effect: int) -> np.ndarray:
        """Those that were randomised, but for any arm with too few outcomes to be compared."""
        arm, rows = self.frame.iloc[:, cause], ~self.terms.missing[:, cause]
        if self.terms.variables[cause].reference is None:
            return rows
        codes = pd.factorize(arm)[0]
        outcomes = np.bincount(codes[rows], ~self.terms.missing[rows, effect])
        kept = rows & (outcomes[codes] >= _LEAST_IN_AN_ARM)
        return kept if kept.any() else rows

    def _helpers(self, effect: int, used: Given, rows: np.ndarray) -> Given:
        """The other columns that go most with the outcome, of those that its lost rows have."""
        terms, lost = self.terms, self.terms.missing[:, effect]
        outcome = pd.DataFrame(terms.standard[rows][:, terms.of([effect])])
        strength = {}
        for column in sorted(set(range(len(terms.variables))) - {effect, *used}):
            if (rows & lost & ~terms.missing[:, column]).any():
                own = pd.DataFrame(terms.standard[rows][:, terms.of([column])])
                correlations = [own.corrwith(outcome[level]).abs().max() for level in outcome]
                strength[column] = np.nan_to_num(correlations).max()
        strongest = sorted(
            (column for column in strength if strength[column] > 0),
            key=lambda column: (-round(strength[column], 8), terms.variables[column].name),
        )
        helpers: list[int] = []
        most_terms = max(1, (rows & ~lost).sum() / _ROWS_PER_HELPER)
        for column in strongest:
            if len(helpers) < _MOST_HELPERS and len(terms.of([*helpers, column])) <= most_terms:
                helpers.append(column)
        return tuple(helpers)

    def _for_empty_arms(self, cause: int, effect: int, rows: list[Effect]) -> list[Effect]:
        """A row without a size for each arm that `rows` do not compare."""
        x, y = self.terms.variables[cause], self.terms.variables[effect]
        compared = {level for row in rows for level in (row.cause_level, row.reference_level)}
        levels = [self.terms.levels[term] for term in x.terms]
        if rows and x.reference not in compared:
            levels.append(x.reference)
        why = f"too few rows of that level hold {y.name}"
        if not rows:
            why = f"fewer than two arms have rows that hold {y.name}"
        return [
            Effect(cause=x.name, cause_level=level, effect=y.name, effect_level=None, note=why)
            for level in levels
            if level not in compared
        ]


def _places(chosen: np.ndarray) -> Given:
    return tuple(np.flatnonzero(chosen).tolist())
