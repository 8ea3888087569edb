"""The effects of a randomised column, estimated as a trial would, and without any learned graph.

Each later column is regressed on it, on the columns of earlier tiers, and on the other randomised
columns. So where each arm has its own column of 0 and 1, each is compared with the control.

A gap at baseline takes the column's mean, which randomisation makes harmless. A lost outcome does
not, so it is estimated with the help of the later columns that say most about it.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pcalg_bridge.graphs import NO_TIER, Constraints

from ..inputs import Measured
from .comparison import Comparison, comparison_in
from .estimator import Fitted, estimate
from .regression import structure_for
from .sizes import Effect, Given
from .terms import Terms

_ROWS_PER_TERM = 5  # With fewer, adjusting costs more than it gains.
_MOST_HELPERS = 10
_ROWS_PER_HELPER = 20  # For each of its terms.
_LEAST_IN_AN_ARM = 2
_BASELINE = re.compile(
    r"age|sex|gender|male|female|race|ethnicity|(?:base(?:line)?|pre)(?:[ _.-].*|test)?"
    r"|.*[ _.-](?:base(?:line)?|pre|bl)",
    re.IGNORECASE,
)


class Trial:
    """The randomised columns of one table."""

    def __init__(self, rows: Measured, known: Constraints, seed: int = 0) -> None:
        self.structure = replace(rows.structure, earlier={})  # Chance has no past, so no bias.
        self.frame, self.known, self._measured, self._seed = rows.frame, known, rows, seed
        self.terms = Terms(self.frame, self.structure)

    def compare(
        self, cause: int, effect: int, *, in_full: bool = False
    ) -> Fitted | tuple[Effect, ...]:
        """What one randomised column does to one later column; or rows that say why not."""
        rows, given = self._rows(cause, effect), self.adjusted_for(cause)
        if self.frame.iloc[rows, cause].nunique() < 2:
            return tuple(self._for_empty_arms(cause, effect, ()))
        outcomes, fitted = (rows & ~self.terms.missing[:, effect]).sum(), None
        if outcomes >= _ROWS_PER_TERM * (1 + len(self.terms.of([cause, *given]))):
            fitted = estimate(self._comparison(cause, effect, given), in_full=in_full)
        if fitted is None or not (fitted.objection or fitted.has_figure):
            # The baseline has too many terms, or it gives the arm away.
            comparison = self._comparison(cause, effect, self.other_arms(cause))
            fitted = estimate(comparison, in_full=in_full)
        if not fitted.has_figure:
            return fitted
        other_arms = self.terms.names(self.other_arms(cause))
        # Nothing confounds it.
        found = [row._replace(robustness=math.nan, other_arms=other_arms) for row in fitted.rows]
        return fitted._replace(rows=(*found, *self._for_empty_arms(cause, effect, found)))

    def rows(self, cause: int, effect: int) -> tuple[Effect, ...]:
        found = self.compare(cause, effect)
        return found.rows if isinstance(found, Fitted) else found

    def came_before(self, cause: int, other: int) -> bool:
        """Whether a column without a tier was plainly measured before the trial.

        Its name says so, or it is fixed in each unit while the arm changes.
        """
        if self.known.tier[other] != NO_TIER:
            return False
        name, values = self.frame.columns[other], self.terms.recorded
        arm, own = (
            self.structure.constant(values[:, self.terms.of([k])]).all() for k in (cause, other)
        )
        is_named = bool(_BASELINE.fullmatch(name)) and name not in self._measured.as_is
        return is_named or bool(own and not arm)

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

    def _comparison(self, cause: int, effect: int, given: Given) -> Comparison:
        rows, lost = self._rows(cause, effect), self.terms.missing[:, effect]
        is_a_time = self._measured.is_a_time(self.frame.columns[effect])
        helpers = self._helpers(effect, (cause, *given), rows) if lost[rows].any() else ()
        if is_a_time or not helpers:
            rows &= ~lost
        frame = self.frame.iloc[rows, [*sorted([cause, *given]), *sorted([effect, *helpers])]]
        structure = structure_for(self.frame.iloc[:, cause], self.structure).of_rows(rows)
        pair, adjusted = tuple(self.frame.columns[[cause, effect]]), self.terms.names(given)
        comparison = comparison_in(self._measured, frame, structure, pair, adjusted, self._seed)
        return replace(comparison, randomized=True)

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

    def _for_empty_arms(self, cause: int, effect: int, rows: Sequence[Effect]) -> list[Effect]:
        """A row without a size for each arm that `rows` do not compare."""
        x, y = self.terms.variables[cause], self.terms.variables[effect]
        if rows and x.reference is None:
            return []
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
