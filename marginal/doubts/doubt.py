"""A doubt is a second way to read a table. A figure is worked out both ways, and must survive.

The paper trusts a claim that survives leaving columns out, and this is the same idea. Two figures
*differ* if one lies half a standard error from the other, which takes the coverage of a 95%
interval down to 92%; or if one interval is half as wide again. A learned claim's
interval also holds the doubt about the graph, so there the other figure must lie outside it.

Where they differ, the user is asked if flags can say which reading is true. Otherwise the figure is
withheld, with advice.
"""

import functools
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pcalg_bridge import InputError
from pcalg_bridge.common import Problem, joined

from ..effects import (
    FEW_DRAWS,
    Comparison,
    Effect,
    Fitted,
    Objection,
    Reading,
    RegressionsByCause,
    estimate,
    like,
    moved,
)
from ..inputs import Measured
from ..notes import Note, as_flags, with_remedies

_ERRORS, _ERRORS_OF_A_CLAIM = 0.5, 2
_WIDER = 1.5
_MOST_FACTS, _MOST_IN_FLAGS = 3, 10

# Which of a doubt's columns bear on a cause, its effect, and the columns that are adjusted for.
Reach = Callable[[Collection[str], str, str, Collection[str]], list[str]]


def any_used(own: Collection[str], cause: str, effect: str, adjusted: Collection[str]) -> list[str]:
    used = {cause, effect, *adjusted}
    return [name for name in own if name in used]


def either_end(own: Collection[str], cause: str, effect: str, _: Collection[str]) -> list[str]:
    return any_used(own, cause, effect, ())


def both_ends(own: Collection[str], cause: str, effect: str, _: Collection[str]) -> list[str]:
    return [cause, effect] if cause in own and effect in own and cause != effect else []


def every_pair(own: Collection[str], *_: object) -> list[str]:
    return list(own)


@dataclass(frozen=True, eq=False)
class Doubt:
    """One doubt of a table.

    Attributes
    ----------
    facts, meaning
        What is odd about each of its columns, and what that may mean. Together they are a clause.
    condition, remedies
        The other reading in words, and for each column the arguments that choose it.
    other_reading
        The table under that reading; None if it gives no figure.
    outcome
        The outcome under that reading, if it is another.
    advice
        What would settle a doubt that no flag does.
    """

    facts: Mapping[str, str]
    meaning: str
    reach: Reach
    condition: str = ""
    remedies: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    other_reading: Callable[[], Measured] | None = None
    outcome: str | None = None
    advice: str = ""

    def bears_on(
        self, by_cause: RegressionsByCause, cause: str, effect: str, adjusted: Iterable[str]
    ) -> list[str]:
        """Its columns that bear on these variables, of which some may be earlier copies."""
        column = by_cause.column_of
        return self.reach(self.facts, column(cause), column(effect), set(map(column, adjusted)))

    def objection(
        self, columns: list[str], as_it_is: Effect | None, other: Effect | None
    ) -> Objection:
        reason = self._reason(columns)
        if not self.condition:
            return Objection(reason, advice=self.advice)
        readings = (
            Reading(self.condition, other, self.flags(columns)),
            Reading("If not", as_it_is, as_flags({"as_is": columns})),
        )
        return Objection(reason, readings)

    def flags(self, columns: Iterable[str]) -> str:
        problems = (Problem("", self.remedies.get(name, {})) for name in columns)
        return as_flags(with_remedies({}, problems))

    def note(self, columns: list[str], harm: str, pairs: Sequence[Iterable[str]] = ()) -> Note:
        """`harm` is a clause on what follows. With `pairs` of claims, their sizes were withheld."""
        flags, settle = self.flags(columns), self.advice
        if self.condition:
            settle = f"{self.condition}, add: {flags}" if flags else f"{self.condition}."
            if pairs:
                settle = f"{settle.removesuffix('.')}; if not: {as_flags({'as_is': columns})}"
        said = f"{harm}: {self._reason(columns)}."
        is_long = flags and len(columns) > _MOST_IN_FLAGS
        short = f"{said} The report has the flags that settle it." if is_long else ""
        return Note("open doubt", f"{said} {settle}".strip(), short, columns, pairs)

    def with_levels(self, levelled: Callable[[Measured], Measured]) -> Self:
        """With its other reading `levelled`, as the rows of the claims are."""
        reading = self.other_reading
        return self if reading is None else replace(self, other_reading=lambda: levelled(reading()))

    @functools.cached_property
    def regressions(self) -> RegressionsByCause | None:
        """Under the other reading; None if there is none, or the table would be refused."""
        try:
            return self.other_reading and RegressionsByCause(self.other_reading())
        except InputError:
            return None

    def comparison(self, own: Comparison) -> Comparison | None:
        """`own` under the other reading; None if that has no such pair."""
        other, outcome = self.regressions, self.outcome or own.outcome
        if other is None or not {own.exposure, outcome} <= other.columns:
            return None
        comparison = other.comparison(own.exposure, outcome, set(own.adjusted) - {outcome})
        return replace(comparison, randomized=own.randomized, draws=FEW_DRAWS, seed=own.seed)

    def size_under_it(self, by_cause: RegressionsByCause, row: Effect) -> Effect | None:
        """A learned claim's `row`, moved as far as the plain regression's slope is."""
        other = None if self.outcome else self.regressions
        if other is None or not {row.cause, row.effect} <= other.columns:
            return None
        return moved(row, by_cause.slope(row), other.slope(row))

    def _reason(self, columns: list[str]) -> str:
        facts = list(dict.fromkeys(self.facts[name] for name in columns))
        return f"{joined(facts, _MOST_FACTS)}{self.meaning}"


def differ(first: Effect, other: Effect, errors: float = _ERRORS) -> bool:
    if not (first.has_figure and other.has_figure):
        return first.has_figure or other.has_figure
    if len({(row.cause_level, row.effect_level, row.is_ratio) for row in (first, other)}) > 1:
        return True
    narrow, wide = sorted([first.error, other.error])
    return abs(first.estimate - other.estimate) > errors * first.error or wide > _WIDER * narrow


def differ_beyond_chance(first: Effect, other: Effect, z: float = 2) -> bool:
    """For two readings that both hold in a clean study, where one is only less precise.

    Chance parts them by the difference of their variances (Hausman, 1978).
    """
    by_chance = math.sqrt(abs(first.error**2 - other.error**2))
    return abs(first.estimate - other.estimate) > max(_ERRORS * first.error, z * by_chance)


def first_objection(
    doubts: Iterable[Doubt], by_cause: RegressionsByCause, fitted: Fitted
) -> Objection | None:
    """Of the first doubt that an asked or a randomised effect does not survive."""
    asked = fitted.comparison
    for doubt in doubts:
        columns = doubt.bears_on(by_cause, asked.exposure, asked.outcome, asked.adjusted)
        if not columns:
            continue
        own, under_it = fitted, doubt.comparison(asked)
        if fitted.details.curve and asked.exposure in columns:  # Odd cells can bend it.
            own = estimate(replace(asked, is_amount=True))
        other = None if under_it is None else estimate(under_it)
        if other is None or doubt.outcome is not None:
            return doubt.objection(columns, _figure_of(own), other and _figure_of(other))
        if fitted.details.curve and other.details.curve:
            continue
        for row in sorted(own.rows, key=lambda row: -row.clarity):
            if differ(row, like(row, other.rows)):
                if not row.has_figure:
                    return doubt.objection(columns, _figure_of(own), _figure_of(other))
                return doubt.objection(columns, row, _figure_of(other) and like(row, other.rows))
    return None


def claim_objection(
    doubt: Doubt, by_cause: RegressionsByCause, row: Effect, may_confound: Collection[str]
) -> Objection | None:
    """As `first_objection`, for a learned claim.

    Odd cells can hide a column's links from the graphs. So each of `may_confound` that has some is
    also adjusted for, under both readings.
    """
    if not row.has_figure:
        return None
    odd = [name for name in doubt.facts if name in may_confound and doubt.reach is any_used]
    hidden = [name for name in odd if name not in (row.cause, row.effect, *row.adjusted_for)]
    for wider in [row, *(row._replace(adjusted_for=(*row.adjusted_for, name)) for name in hidden)]:
        columns = doubt.bears_on(by_cause, row.cause, row.effect, wider.adjusted_for)
        other = doubt.size_under_it(by_cause, wider) if columns and not row.is_ratio else None
        if columns and (other is None or differ(row, other, _ERRORS_OF_A_CLAIM)):
            return doubt.objection(columns, row, other if other and other.has_figure else None)
    return None


def _figure_of(fitted: Fitted) -> Effect | None:
    return fitted.lead if fitted.has_figure else None
