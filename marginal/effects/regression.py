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
import weakref
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.independence import INDEPENDENT, Gaps, RowStructure

from ..patterns import COLLINEAR, inverse, side_by_side
from .sandwich import Sandwich
from .sizes import Effect
from .terms import Derived, Given, Names, Terms

FEW_DRAWS, MANY_DRAWS = 50, 200  # Bootstrap samples: for all of a table's sizes, and for one asked.
MOST_LEVELS = 10  # Of a category that gets sizes.
_MOST_PERIODS = 100


class Errors(NamedTuple):
    """Of one regression, by term of the cause and outcome; NaN if the rows cannot tell a term."""

    errors: np.ndarray
    degrees: np.ndarray  # Of freedom.
    rows: int  # Those that hold both the cause and the effect.


class Regressions(Terms):
    """Any regression among the columns of one table."""

    def __init__(
        self,
        frame: pd.DataFrame,
        structure: RowStructure = INDEPENDENT,
        filled: Names = (),
        derived: Sequence[Derived] = (),
        draws: int = FEW_DRAWS,
        seed: int = 0,
    ) -> None:
        super().__init__(frame, structure, filled, derived)
        self._draws, self._seed = draws, seed
        self.curves: dict[str, list[Derived]] = {}  # Of each number, as searches have made them.
        me = weakref.proxy(self)  # With no cycle, a long table's copies are freed at once.
        self._slopes_on = functools.lru_cache(512)(lambda *key: me._slopes_of_every_term(*key))
        self._sandwich = functools.lru_cache(8)(lambda *key: me._new_sandwich(*key))
        self._redrawn = functools.lru_cache(8)(lambda *key: me._redrawn_weights(*key))

    def slopes(
        self, own: list[int], sets: Sequence[list[int]], outcomes: list[int] | np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The cheap part of regressions: sizes and spreads, by set, `own` term and outcome.

        Each set has the terms to adjust for. A spread is the standard error under equal variances,
        times the root of the rows.
        """
        covariance, width = self._covariance, max(map(len, sets))
        terms = np.array([own + each + [-1] * (width - len(each)) for each in sets], int)[..., None]
        precision = inverse(covariance[terms, terms.swapaxes(1, 2)])
        across = covariance[terms, outcomes]
        sizes = precision @ across
        left = covariance[outcomes, outcomes] - np.einsum("sij,sij->sj", sizes, across)
        inflation = np.maximum(precision.diagonal(0, 1, 2)[:, : len(own), None], 1e-30)
        units = self.deviations[outcomes] / self.deviations[own][:, None]
        spreads = np.sqrt(inflation * np.maximum(left[:, None], 1e-30))
        return sizes[:, : len(own)] * units, spreads * units

    def slope(self, row: Effect, names: Names, *, derived: bool = True) -> tuple[float, float]:
        """The size of the contrast of `row`, and its error if rows were alike and independent."""
        x, y = self.variables[row.cause], self.variables[row.effect]
        outcomes = [term for term in y.outcomes if self.levels[term] == row.effect_level]
        if row.cause_level not in x.levels or not outcomes:
            return np.nan, np.nan
        cell = 0, x.levels.index(row.cause_level), outcomes[0]
        sizes, spreads = self._slopes_on(x.name, frozenset(names), derived)
        return sizes[cell], spreads[cell] / math.sqrt(max(self.rows_with(x.name, y.name), 1))

    def sizes(self, cause: str, effect: str, given: Given, every_pair: bool = False) -> np.ndarray:
        """With `every_pair`, further rows compare each two levels but the reference."""
        own, outcomes = self.variables[cause].terms, self.variables[effect].outcomes
        sizes = self.slopes(own, [self.adjusting(given)], outcomes)[0][0]
        return _contrasts(len(own), every_pair) @ sizes

    def errors(
        self, cause: str, effect: str, given: Given, every_pair: bool = False
    ) -> Errors | None:
        """The robust ones of `sizes`. None if the rows can tell no slope."""
        with_gaps = tuple(name for name in (cause, effect) if name in self.gaps)
        rows, y = self.rows_with(*with_gaps), self.variables[effect]
        if rows < 3:
            return None
        sandwich = self._sandwich(cause, given, with_gaps, every_pair)
        if not sandwich.estimable.any():
            return None
        degrees, units = sandwich.degrees, self.deviations[y.outcomes]
        if with_gaps or not self.gaps.keys().isdisjoint(given):
            errors = self._bootstrap_errors(cause, y.outcomes, given, every_pair)
            errors = errors * sandwich.small_sample[:, None] * units
            degrees = 1 / (1 / degrees + 1 / (self._draws - 1))
        else:
            errors = sandwich.errors(self.standard[:, y.outcomes]) * units
        if y.reference is not None:
            events = self.recorded[:, y.outcomes]
            events = events[self.holding(*with_gaps)] if with_gaps else events
            errors = np.maximum(errors, sandwich.least_errors_of_shares(events))
        feedback = self.feedback.get(cause, 0) * self.feedback.get(effect, 0)
        errors = errors / (1 - feedback) / self._step(cause)  # As the tests allow for it.
        errors[~sandwich.estimable] = np.nan
        return Errors(errors, degrees[:, None], rows)

    def explained(self, name: str, given: list[int], wider: list[int]) -> float:
        """The share that the `wider` terms explain of what the `given` ones leave of a column.

        Of a category it is the highest of its levels'.
        """
        own, covariance, left = self.variables[name].outcomes, self._covariance, []
        for terms in (given, wider):
            across = covariance[np.ix_(terms, own)]
            slopes = inverse(covariance[np.ix_(terms, terms)]) @ across
            left.append(covariance[own, own] - (slopes * across).sum(axis=0))
        return float(((left[0] - left[1]) / np.maximum(left[0], COLLINEAR)).max().clip(0, 1))

    def rows_with(self, *names: str) -> int:
        has_gaps = not self.gaps.keys().isdisjoint(names)
        return np.count_nonzero(self.holding(*names)) if has_gaps else len(self.standard)

    def rows_per_term(self, cause: str, effect: str, given: Names) -> float:
        return self.rows_with(cause, effect) / (1 + len(self.of([cause, *given])))

    def _step(self, cause: str) -> float:
        """The unit in which `_weights` take the cause, so that none overflows."""
        return self.deviations[self.variables[cause].terms[0]]

    def _weights(self, cause: str, every_pair: bool) -> np.ndarray:
        """How each contrast weighs the cause's slopes in standard units."""
        steps = self.deviations[self.variables[cause].terms] / self._step(cause)
        return _contrasts(len(steps), every_pair) / steps

    def _slopes_of_every_term(self, cause: str, given: Names, derived: bool) -> tuple:
        terms = self.adjusting(given) if derived else self.of(given)
        return self.slopes(self.of([cause]), [terms], np.arange(len(self.levels)))

    def _new_sandwich(
        self, cause: str, given: Given, with_gaps: Given, every_pair: bool
    ) -> Sandwich:
        terms = self.of([cause]) + self.adjusting(given)
        values, structure = self.standard.T[terms], self.structure
        if with_gaps:
            held = self.holding(*with_gaps)
            values, structure = values.compress(held, axis=1), structure.of_rows(held)
        blocks, periods = [values.T, np.ones(values.shape[1])], structure.time_terms
        has_periods = periods is not None and structure.counts_clusters and not structure.earlier
        if has_periods and periods.shape[1] <= _MOST_PERIODS:
            # Few clusters have much leverage on a period's level, which was taken out before.
            structure = replace(structure, time_terms=None)
            blocks.append(structure.take_out(periods.toarray()))
        return Sandwich(side_by_side(*blocks), self._weights(cause, every_pair), structure)

    def _bootstrap_errors(
        self, cause: str, outcomes: list[int], given: Given, every_pair: bool
    ) -> np.ndarray:
        terms, weights, counts = self._redrawn(cause, given, every_pair)
        slopes = weights @ self.redrawn_covariances[:, terms[:, None], outcomes]
        samples = counts.sum(axis=0)
        apart = (slopes - (slopes * counts).sum(axis=0) / np.maximum(samples, 1)) * counts
        return np.sqrt((apart * apart).sum(axis=0) / np.where(samples > 1, samples - 1, np.nan))

    def _redrawn_weights(
        self, cause: str, given: Given, every_pair: bool
    ) -> tuple[np.ndarray, ...]:
        """The terms; how each sample's contrasts weigh their covariances; and which of those count.

        One does not count if its sample lacks a rare level.
        """
        terms = np.array(self.of([cause]) + self.adjusting(given))
        among = self.redrawn_covariances[:, terms[:, None], terms]
        contrasts = self._weights(cause, every_pair)
        contrasts = np.pad(contrasts, [(0, 0), (0, len(terms) - contrasts.shape[1])]).T
        weights = np.linalg.solve(among + COLLINEAR * np.eye(len(terms)), contrasts[None])
        lacks_a_level = (among.diagonal(0, 1, 2) == 0) @ (contrasts != 0)
        return terms, weights.swapaxes(1, 2), ~lacks_a_level[..., None]

    @functools.cached_property
    def _covariance(self) -> np.ndarray:
        """With a last term that has no variance, which pads sets to one length."""
        if self.gaps:
            return np.pad(self._by_em(None), (0, 1))
        if self.structure.weights is not None:
            return np.pad(np.cov(self.standard.T, aweights=self.structure.weights, ddof=0), (0, 1))
        return np.pad(self.standard.T @ self.standard / len(self.standard), (0, 1))

    @functools.cached_property
    def redrawn_covariances(self) -> np.ndarray:
        rng, rows = np.random.default_rng(self._seed), len(self.standard)
        drawn = (self.structure.redraw(rows, rng) for _ in range(self._draws))
        return np.array([self._by_em(np.bincount(each, minlength=rows)) for each in drawn])

    def _by_em(self, counts: np.ndarray | None) -> np.ndarray:
        gaps, values, to_every_term = self._em
        weights = None if counts is None else self.structure.weighed(counts)
        return to_every_term @ gaps.covariance(values, weights) @ to_every_term.T

    @functools.cached_property
    def _em(self) -> tuple[Gaps, np.ndarray, np.ndarray]:
        """EM, its terms, and the map from those to all: a reference level follows from the rest."""
        deviations, to_every_term = self.deviations, np.eye(len(self.deviations))
        for each in self.variables.values():
            for reference in set(each.outcomes) - set(each.terms):
                in_its_units = deviations[each.terms] / deviations[reference]
                to_every_term[reference, each.terms] = -in_its_units
        free = [term for term in self.adjusting(self.variables) if self.standard[:, term].any()]
        values = self.with_gaps(free)
        values -= np.fmin.reduce(values)  # EM skips the zeros of an indicator.
        return Gaps(values, self.structure.weights), values, to_every_term[:, free]


def structure_for(cause: pd.Series, structure: RowStructure) -> RowStructure:
    """A cause that never changes within a unit is compared between the units, however few.

    It acts on their own levels, so those stay in.
    """
    is_a_panel = structure.clusters is not None and structure.steps is not None
    has_units = structure.own_levels or is_a_panel
    if has_units and cause.groupby(structure.clusters).nunique().max() <= 1:
        return replace(structure, own_levels=False, steps=None)
    return structure


@functools.cache
def _contrasts(terms: int, every_pair: bool) -> np.ndarray:
    """A row for each term, and then for the difference of each pair."""
    own = np.eye(terms)
    return np.vstack([own, *(a - b for a, b in itertools.combinations(own, 2) if every_pair)])
