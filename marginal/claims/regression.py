"""Least squares between a table's columns, in their own units.

A category is a set of indicator columns, against one reference level. Each regression uses the rows
that hold all of its columns, and gives the estimates and standard errors of R's ``lm``.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.independence import is_category

_UNTREATED = re.compile(
    r"controls?|cont|ctrl|ctl|placebo|sham|obs|observation|untreated|usual care|standard( care)?"
    r"|baseline|none|no|n|false|never|absent|negative",
    re.IGNORECASE,
)
_COLLINEAR = 1e-9


class Variable(NamedTuple):
    """A column of the table, and the places of its terms in `Regressions`."""

    name: str
    terms: list[int]  # As a cause: one for a number, and one for each level but the reference.
    outcomes: list[int]  # As an effect. Of three levels or more, the reference has one too.
    reference: str | None  # None for a number.


class Estimate(NamedTuple):
    """One regression. The matrices have a row per term of the cause and a column per outcome."""

    sizes: np.ndarray
    errors: np.ndarray
    freedom: int
    rows: int
    unexplained: float  # Wilks' lambda: the share of the effect's variation that the cause leaves.


class Regressions:
    """The terms of every column, standardised, and their cross-products."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.variables: list[Variable] = []
        self.levels: list[str | None] = []  # Of each term.
        terms: list[np.ndarray] = []
        for name, column in frame.items():
            reference, found = _terms(column)
            places = list(range(len(terms), len(terms) + len(found)))
            as_cause = [k for k, level in zip(places, found, strict=True) if level != reference]
            as_cause = places if reference is None else as_cause
            outcomes = places if len(places) > 2 else as_cause
            self.variables.append(Variable(str(name), as_cause, outcomes, reference))
            self.levels += found
            terms += found.values()
        values = np.column_stack(terms)
        largest = np.nanmax(np.abs(values), axis=0)  # Divided out first, so no square overflows.
        values = values / largest
        deviations = np.nanstd(values, axis=0, ddof=1)
        self.deviations = deviations * largest
        standard = np.nan_to_num((values - np.nanmean(values, axis=0)) / deviations)
        self._values = np.column_stack([standard, np.ones(len(frame))])
        self._products = self._values.T @ self._values
        self._missing = frame.isna().to_numpy()
        self._has_gaps = self._missing.any(axis=0)

    def fit(
        self, cause: int, effect: int, given: Sequence[int], fill_gaps: bool = False
    ) -> Estimate | None:
        """Regress `effect` on `cause` and `given`. None if the rows cannot tell their parts apart.

        With `fill_gaps`, a gap in `given` takes the column's mean, and costs no row.
        """
        causes, outcomes = self.variables[cause].terms, self.variables[effect].outcomes
        others = [term for k in given for term in self.variables[k].terms]
        needed = [cause, effect] if fill_gaps else [cause, effect, *given]
        products = self._products_over([*causes, *outcomes, *others, -1], needed)
        rows, a, own = round(products[-1, -1]), len(causes), len(causes) + len(outcomes)
        if rows < 3:
            return None
        slopes, _, rank, _ = np.linalg.lstsq(products[own:, own:], products[own:, :own], _COLLINEAR)
        left = products[:own, :own] - products[:own, own:] @ slopes  # What `given` leaves.
        freedom = int(rows - rank - a)
        if freedom < 1 or np.linalg.eigvalsh(left[:a, :a])[0] < _COLLINEAR * rows:
            return None
        inverse = np.linalg.inv(left[:a, :a])
        sizes = inverse @ left[:a, a:]
        residual = left[a:, a:] - left[a:, :a] @ sizes
        variances = np.outer(np.diag(inverse), np.diag(residual).clip(0)) / freedom
        units = self.deviations[outcomes] / self.deviations[causes][:, None]
        explained = np.linalg.pinv(left[a:, a:], _COLLINEAR) @ (left[a:, a:] - residual)
        unexplained = float(np.linalg.det(np.eye(len(outcomes)) - explained))
        return Estimate(sizes * units, np.sqrt(variances) * units, freedom, rows, unexplained)

    def _products_over(self, terms: list[int], needed: list[int]) -> np.ndarray:
        """Over the rows that hold every `needed` column: those of all rows, less the others'."""
        products = self._products[np.ix_(terms, terms)]
        gappy = [k for k in needed if self._has_gaps[k]]
        if not gappy:
            return products
        incomplete = self._values[np.ix_(self._missing[:, gappy].any(axis=1), terms)]
        return products - incomplete.T @ incomplete


def reference_level(column: pd.Series) -> object:
    """The level that the others are compared with. docs/effects.md gives the rule."""
    counts, levels = column.value_counts(), _levels(column)
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
    if is_ordered or levels != sorted(levels, key=str):
        return levels[0]
    for level in levels:
        if _UNTREATED.fullmatch(str(level).strip()):
            return level
    codes = pd.to_numeric(pd.Series([str(level) for level in levels]), errors="coerce")
    if codes.notna().all():
        return levels[codes.argmin()]
    return max(levels, key=lambda level: counts.loc[level])


def _terms(column: pd.Series) -> tuple[str | None, dict[str | None, np.ndarray]]:
    """The reference level, and an indicator of each level; or None, and the number itself."""
    present = column.notna().to_numpy()
    if not is_category(column.dtype):
        numbers = column.astype(float).to_numpy()
        values = np.unique(numbers[present])
        if len(values) != 2:
            return None, {None: numbers}
        low, high = (f"{value:.15g}" for value in values)
        is_high = np.where(present, numbers == values[1], np.nan)
        return low, {low: 1 - is_high, high: is_high}
    indicators: dict[str | None, np.ndarray] = {}
    for level in _levels(column):
        indicators[str(level)] = np.where(present, column.isin([level]), np.nan)
    return str(reference_level(column)), indicators


def _levels(column: pd.Series) -> list[object]:
    """Those that occur: in their declared order, and otherwise in that of their text."""
    levels = sorted(column.dropna().unique(), key=str)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [level for level in column.cat.categories if level in levels]
    return levels
