"""Least squares between a table's columns, in their own units.

A category is a set of indicators, against one reference level. On complete columns the slopes are
those of R's ``lm``, and sandwich.py gives their errors.

With gaps, the complete rows are a biased sample unless gaps fall by chance alone. So the slopes
come from the covariance matrix that EM estimates from every row and column, which is right if the
row's other cells explain its gaps and relations are linear. Their errors come from bootstrap
samples of that estimate, scaled as the sandwich is for few rows or clusters.
"""

import functools
import itertools
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.independence import INDEPENDENT, Gaps, RowStructure

from .sandwich import Sandwich
from .terms import Terms

FEW_DRAWS, MANY_DRAWS = 50, 200  # Bootstrap samples: for all of a table's sizes, and for one asked.
MOST_LEVELS = 10  # Of a category that gets sizes.
_MOST_PERIODS = 100
_COLLINEAR = 1e-9


class Slopes(NamedTuple):
    """The cheap part of a regression. Each matrix has a row per term of the cause."""

    sizes: np.ndarray
    spreads: np.ndarray  # The standard errors under equal variances, times the root of the rows.
    cohens_f: np.ndarray  # The ratio of those two.


class Estimate(NamedTuple):
    """One regression. The matrices have a row per term of the cause and a column per outcome.

    A term that the rows cannot tell from the others has NaN.
    """

    sizes: np.ndarray
    errors: np.ndarray
    degrees: np.ndarray  # Of freedom.
    rows: int  # Those that hold both the cause and the effect.


class Regressions:
    """Any regression among the columns of one table, which are known by their places."""

    def __init__(
        self,
        frame: pd.DataFrame,
        structure: RowStructure = INDEPENDENT,
        *,
        filled: Collection[str] = (),
        draws: int = FEW_DRAWS,
        seed: int = 0,
    ) -> None:
        """Gaps in the `filled` columns take the column's mean."""
        self.terms = Terms(frame, structure, filled)
        self.variables = self.terms.variables
        self.frame, self.structure, self._draws, self._seed = frame, structure, draws, seed
        self._has_gaps = self.terms.missing.any(axis=0)
        self._values = self.terms.standard
        if np.isnan(self._values).any():
            self._values = np.nan_to_num(self._values)
        self._slopes_on = functools.lru_cache(maxsize=512)(self._slopes_of_every_term)
        self._sandwich = functools.lru_cache(maxsize=8)(self._new_sandwich)

    def slopes(self, cause: int, effect: int, given: Sequence[int]) -> Slopes:
        """Of `effect` on `cause`, adjusted for `given`."""
        outcomes = self.variables[effect].outcomes
        sizes, spreads = (part[:, outcomes] for part in self._slopes_on(cause, tuple(given)))
        deviations = self.terms.deviations
        units = deviations[outcomes] / deviations[self.variables[cause].terms][:, None]
        return Slopes(sizes * units, spreads * units, sizes / spreads)

    def fit(
        self, cause: int, effect: int, given: Sequence[int], *, every_pair: bool = False
    ) -> Estimate | None:
        """As `slopes`, with errors. None if the rows can tell no slope.

        With `every_pair`, further rows compare each two levels of which neither is the reference.
        """
        with_gaps = tuple(column for column in (cause, effect) if self._has_gaps[column])
        held = self.holding(*with_gaps)
        if held.sum() < 3:
            return None
        sandwich = self._sandwich(cause, tuple(given), with_gaps, every_pair)
        if not sandwich.estimable.any():
            return None
        outcomes, degrees = self.variables[effect].outcomes, sandwich.degrees
        contrasts, steps = self._contrasts(cause, every_pair)
        if self._has_gaps[[cause, effect, *given]].any():
            errors = self._bootstrap_errors(cause, effect, given, contrasts)
            errors = errors * sandwich.small_sample[:, None]
            degrees = 1 / (1 / degrees + 1 / (self._draws - 1))
        else:
            errors = sandwich.errors(self._values[:, outcomes])
        if self.variables[effect].reference is not None:
            least = sandwich.least_errors_of_shares(self.terms.recorded[:, outcomes][held])
            errors = np.maximum(errors, least / self.terms.deviations[outcomes])
        feedback = [self.terms.feedback.get(self.variables[k].name, 0) for k in (cause, effect)]
        errors = errors / (1 - math.prod(feedback))  # As the tests allow for them.
        unknown = np.where(sandwich.estimable, 0, np.nan)[:, None]
        sizes = contrasts @ self._slopes_on(cause, tuple(given))[0][:, outcomes]
        units = self.terms.deviations[outcomes] / steps[:, None]
        return Estimate(
            sizes=sizes * units + unknown,
            errors=errors * units + unknown,
            degrees=degrees[:, None],
            rows=int(held.sum()),
        )

    def explained(self, column: int, by: Sequence[int], given: Sequence[int]) -> float:
        """The share that `by` explains of what `given` leaves of `column`; its levels' highest."""
        own = self.variables[column].outcomes
        before, after = (
            np.diag(_residual_covariance(self._covariance, own, self.terms.of(columns)))
            for columns in (given, [*given, *by])
        )
        return float(((before - after) / np.maximum(before, _COLLINEAR)).max().clip(0, 1))

    @property
    def independent_units(self) -> str:
        """What its errors count."""
        return "clusters" if self.structure.counts_clusters else "rows"

    def holding(self, *columns: int) -> np.ndarray:
        """Which rows have no gap in these columns."""
        return ~self.terms.missing[:, list(columns)].any(axis=1)

    def rows_per_term(self, cause: int, effect: int, given: Sequence[int]) -> float:
        return self.holding(cause, effect).sum() / (1 + len(self.terms.of([cause, *given])))

    def can_search(self, cause: int, effect: int, given: Sequence[int], rows_per_term: int) -> bool:
        """Whether there are rows enough to look for more than a line, and few enough levels."""
        widths = [len(self.variables[column].terms) for column in (cause, effect)]
        has_rows = self.rows_per_term(cause, effect, given) >= rows_per_term
        return has_rows and min(widths) > 0 and max(widths) < MOST_LEVELS

    def _contrasts(self, cause: int, every_pair: bool) -> tuple[np.ndarray, np.ndarray]:
        """How each weighs the cause's slopes in standard units, and the step that it is for."""
        steps = self.terms.deviations[self.variables[cause].terms]
        own = np.eye(len(steps))
        pairs = list(itertools.combinations(range(len(steps)), 2)) if every_pair else []
        differences = [own[a] / steps[a] - own[b] / steps[b] for a, b in pairs]
        return np.vstack([own, *differences]), np.append(steps, np.ones(len(pairs)))

    def _slopes_of_every_term(self, cause: int, given: tuple[int, ...]) -> tuple[np.ndarray, ...]:
        """The sizes and spreads of `Slopes` in standard units, with a column for every term."""
        covariance, terms = self._covariance, self.terms.of([cause, *given])
        inverse = _inverse(covariance[np.ix_(terms, terms)])
        slopes = inverse @ covariance[terms]
        residual = np.diag(covariance) - (slopes * covariance[terms]).sum(axis=0)
        own = len(self.variables[cause].terms)
        spreads = np.sqrt(np.outer(np.diag(inverse)[:own].clip(1e-30), residual.clip(1e-30)))
        return slopes[:own], spreads

    def _new_sandwich(
        self, cause: int, given: tuple[int, ...], with_gaps: tuple[int, ...], every_pair: bool
    ) -> Sandwich:
        values, structure = self._values[:, self.terms.of([cause, *given])], self.structure
        if with_gaps:
            held = self.holding(*with_gaps)
            values, structure = values[held], structure.of_rows(held)
        design = np.column_stack([values, np.ones(len(values))])
        if structure.time_terms is not None and structure.counts_clusters and not structure.earlier:
            # Few clusters have much leverage on a period's level, which was taken out before.
            within = replace(structure, time_terms=None)
            if structure.time_terms.shape[1] <= _MOST_PERIODS:
                design = np.hstack([design, within.take_out(structure.time_terms.toarray())])
                structure = within
        return Sandwich(design, self._contrasts(cause, every_pair)[0], structure)

    def _bootstrap_errors(
        self, cause: int, effect: int, given: Sequence[int], contrasts: np.ndarray
    ) -> np.ndarray:
        terms, outcomes = self.terms.of([cause, *given]), self.variables[effect].outcomes
        own, by_term = len(self.variables[cause].terms), self._redrawn_covariances[:, terms]
        among_terms = by_term[:, :, terms]
        ridge = _COLLINEAR * np.eye(len(terms))  # A sample may lack a rare level.
        slopes = contrasts @ np.linalg.solve(among_terms + ridge, by_term[:, :, outcomes])[:, :own]
        lacks_a_level = (among_terms[:, range(own), range(own)] == 0) @ (contrasts != 0).T
        slopes = np.ma.array(slopes, mask=np.broadcast_to(lacks_a_level[..., None], slopes.shape))
        return slopes.std(axis=0, ddof=1).filled(np.nan)

    @functools.cached_property
    def _covariance(self) -> np.ndarray:
        if self._has_gaps.any():
            return self._by_em(None)
        if self.structure.weights is not None:
            return np.cov(self._values.T, aweights=self.structure.weights, ddof=0)
        return self._values.T @ self._values / len(self._values)

    @functools.cached_property
    def _redrawn_covariances(self) -> np.ndarray:
        rng, rows = np.random.default_rng(self._seed), len(self._values)
        drawn = (self.structure.redraw(rows, rng) for _ in range(self._draws))
        return np.array([self._by_em(np.bincount(each, minlength=rows)) for each in drawn])

    def _by_em(self, counts: np.ndarray | None) -> np.ndarray:
        gaps, values, to_every_term = self._em
        weights = None if counts is None else self.structure.weighed(counts)
        return to_every_term @ gaps.covariance(values, weights) @ to_every_term.T

    @functools.cached_property
    def _em(self) -> tuple[Gaps, np.ndarray, np.ndarray]:
        """EM, its terms, and the map from those to all: a reference level follows from the rest."""
        terms, deviations = self.terms, self.terms.deviations
        to_every_term = np.eye(len(deviations))
        for variable in self.variables:
            for reference in set(variable.outcomes) - set(variable.terms):
                to_every_term[reference, variable.terms] = (
                    -deviations[variable.terms] / deviations[reference]
                )
        free = [
            term for term in terms.of(range(len(self.variables))) if self._values[:, term].any()
        ]
        values = np.ascontiguousarray(terms.standard[:, free])
        return Gaps(values, self.structure.weights), values, to_every_term[:, free]


def structure_for(cause: pd.Series, structure: RowStructure) -> RowStructure:
    """A cause that never changes within a unit is compared between the units, however few.

    It acts on their own levels, so those stay in.
    """
    has_units = structure.own_levels or (
        structure.clusters is not None and structure.steps is not None
    )
    if has_units and cause.groupby(structure.clusters).nunique().max() <= 1:
        return replace(structure, own_levels=False, steps=None)
    return structure


def _residual_covariance(covariance: np.ndarray, of: list[int], given: list[int]) -> np.ndarray:
    between = covariance[np.ix_(given, of)]
    inverse = _inverse(covariance[np.ix_(given, given)])
    return covariance[np.ix_(of, of)] - between.T @ inverse @ between


def _inverse(covariance: np.ndarray) -> np.ndarray:
    """Directions in which the terms do not vary are left out."""
    variances, directions = np.linalg.eigh(covariance)
    kept = variances > _COLLINEAR
    return (directions[:, kept] / variances[kept]) @ directions[:, kept].T
