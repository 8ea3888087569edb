"""The effects of a randomised column, estimated as a trial would, and without any learned graph.

Each later column is regressed on it, on the columns of earlier tiers, and on the other randomised
columns. So where each arm has its own column of 0 and 1, each is compared with the control.

A gap at baseline takes the column's mean, which randomisation makes harmless. A lost outcome does
not, so it is estimated with the help of the later columns that say most about it.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pcalg_bridge.graphs import NO_TIER, Constraints

from ..inputs import Measured
from ..patterns import correlations
from .comparison import Comparison
from .estimator import Fitted, estimate
from .regression import structure_for
from .sizes import Effect, Effects
from .terms import Given, Terms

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
    """The randomised columns of one table, which are its `arms`."""

    def __init__(self, rows: Measured, known: Constraints, seed: int = 0) -> None:
        self.structure = replace(rows.structure, earlier={})  # Chance has no past, so no bias.
        self.frame, self.known, self._measured, self._seed = rows.frame, known, rows, seed
        self.terms, self.place = Terms(self.frame, self.structure), self.frame.columns.get_loc
        self.arms = list(self.frame.columns[known.randomized])

    def compare(self, cause: str, effect: str, *, in_full: bool = False) -> Fitted | Effects:
        """What one randomised column does to one later column; or rows that say why not."""
        rows, given = self._rows(cause, effect), self._adjusted_for(cause)
        if self.frame[cause][rows].nunique() < 2:
            return self._for_empty_arms(cause, effect, ())
        outcomes, fitted = (rows & self.terms.holding(effect)).sum(), None
        if outcomes >= _ROWS_PER_TERM * (1 + len(self.terms.of([cause, *given]))):
            fitted = estimate(self._comparison(cause, effect, given), in_full=in_full)
        other_arms = self.other_arms(cause)
        if fitted is None or not (fitted.objection or fitted.has_figure):
            # The baseline has too many terms, or it gives the arm away.
            fitted = estimate(self._comparison(cause, effect, other_arms), in_full=in_full)
        if not fitted.has_figure:
            return fitted
        found = tuple(row.in_a_trial(other_arms) for row in fitted.rows)
        return fitted._replace(rows=found + self._for_empty_arms(cause, effect, found))

    def rows(self, cause: str, effect: str) -> Effects:
        found = self.compare(cause, effect)
        return found.rows if isinstance(found, Fitted) else found

    def has_a_tier(self, name: str) -> bool:
        return self.known.tier[self.place(name)] != NO_TIER

    def came_before(self, cause: str, other: str) -> bool:
        """Whether a column without a tier was plainly measured before the trial.

        Its name says so, or it is fixed in each unit while the arm changes.
        """

        def is_fixed(name: str) -> np.bool_:
            return self.structure.constant(self.terms.recorded[:, self.terms.of([name])]).all()

        is_named = bool(_BASELINE.fullmatch(other)) and other not in self._measured.as_is
        return not self.has_a_tier(other) and (is_named or bool(is_fixed(other) > is_fixed(cause)))

    def other_arms(self, cause: str) -> Given:
        """The randomised columns of two levels that no row has together with this one."""
        is_on = {
            arm.name: self.terms.recorded[:, arm.terms[0]] == 1
            for arm in map(self.terms.variables.__getitem__, sorted(self.arms))
            if arm.reference is not None and len(arm.terms) == 1
        }
        if cause not in is_on:
            return ()
        return tuple(other for other, rows in is_on.items() if not (rows & is_on[cause]).any())

    def _adjusted_for(self, cause: str) -> Given:
        """The measured columns of earlier tiers, and the randomised ones that are no later."""
        stage, own = self.known.stage, self.known.stage[self.place(cause)]
        is_held = np.where(self.known.randomized, stage <= own, (stage != NO_TIER) & (stage < own))
        return tuple(sorted(set(self.frame.columns[is_held]) - {cause}))

    def _comparison(self, cause: str, effect: str, given: Given) -> Comparison:
        rows, lost = self._rows(cause, effect), ~self.terms.holding(effect)
        helpers = self._helpers(effect, (cause, *given), rows) if lost[rows].any() else []
        if self._measured.is_a_time(effect) or not helpers:
            rows &= ~lost
        part = self._measured._replace(
            frame=self.frame.loc[rows, [cause, effect, *given, *helpers]],
            structure=structure_for(self.frame[cause], self.structure).of_rows(rows),
        )
        return replace(Comparison.of(part, cause, effect, given, self._seed), randomized=True)

    def _rows(self, cause: str, effect: str) -> np.ndarray:
        """Those that were randomised, but for any arm with too few outcomes to be compared."""
        rows = self.terms.holding(cause)
        if self.terms.variables[cause].reference is None:
            return rows
        codes = pd.factorize(self.frame[cause])[0]
        outcomes = np.bincount(codes[rows], self.terms.holding(effect)[rows])
        kept = rows & (outcomes[codes] >= _LEAST_IN_AN_ARM)
        return kept if kept.any() else rows

    def _helpers(self, effect: str, used: Given, rows: np.ndarray) -> list[str]:
        """The other columns that go most with the outcome, of those that its lost rows have."""
        terms, is_seen = self.terms, self.terms.holding(effect)
        correlation = correlations(terms.standard[rows], ~np.isnan(terms.recorded[rows]))[0]
        with_each = np.abs(correlation[terms.of([effect])]).max(axis=0, initial=0)
        strength = {
            name: with_each[variable.terms].max(initial=0)
            for name, variable in terms.variables.items()
            if name not in used and (rows & ~is_seen & terms.holding(name)).any()
        }
        helpers: list[str] = []
        most_terms = max(1, (rows & is_seen).sum() / _ROWS_PER_HELPER)
        for name in sorted(strength, key=lambda name: (-round(strength[name], 8), name)):
            has_room = len(terms.of([*helpers, name])) <= most_terms
            if has_room and len(helpers) < _MOST_HELPERS and strength[name] > 0:
                helpers.append(name)
        return helpers

    def _for_empty_arms(self, cause: str, effect: str, rows: Effects) -> Effects:
        """A row without a size for each arm that `rows` do not compare."""
        x = self.terms.variables[cause]
        levels, why = x.levels, f"fewer than two arms have rows that hold {effect}"
        if rows:
            compared = {level for row in rows for level in (row.cause_level, row.reference_level)}
            every = [] if x.reference is None else [*x.levels, x.reference]
            levels = [level for level in every if level not in compared]
            why = f"too few rows of that level hold {effect}"
        return tuple(Effect(cause, level, effect, None, note=why) for level in levels)
