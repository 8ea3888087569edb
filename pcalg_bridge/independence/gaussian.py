"""Fisher's z: pcalg's ``gaussCItest``, on a table or on a given correlation matrix."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from ..common import FciOptions, InputError, Problem, advice, error_of, listing
from . import dependence, precision
from .association import canonical_correlations, given_their_past
from .columns import is_ordered, text_problems
from .correlation import by_columns, correlation_of, kernels, normalized, rescaled, typical_row
from .design_effects import DesignEffects
from .gaps import Gaps
from .levels import Term, as_tested
from .table import MIN_ROWS, CheckedTable, Sample, check_varying, constant_problems


@dataclass(frozen=True, eq=False)
class Correlations(Sample):
    """A correlation matrix, in which variable k has the columns ``starts[k]:starts[k + 1]``.

    ``shared[x, y]`` is the pair's effective rows in the table, or None if all rows count.
    `floor` is at most the matrix's smallest eigenvalue.
    """

    matrix: np.ndarray
    starts: np.ndarray
    shared: np.ndarray | None
    floor: float
    redrawn: bool = False  # Whether each row counts as a half.

    def subset(self, columns: Sequence[int]) -> Self:
        chosen = np.array(columns, int)
        starts, places = np.arange(len(chosen) + 1), chosen
        if len(self.matrix) > len(self.nodes):
            starts, places = places_of(self.starts, chosen)
        matrix = self.matrix.take(places, 0).take(places, 1)
        return replace(
            self,
            nodes=tuple([self.nodes[k] for k in columns]),
            matrix=matrix,
            starts=starts,
            shared=part_of(self.shared, chosen),
            # Leaving columns out cannot lower the smallest eigenvalue.
            floor=self.floor if self.floor > dependence.NEAR else smallest_eigenvalue(matrix),
        )

    @property
    def widths(self) -> np.ndarray:
        """Each variable's number of columns."""
        return self.starts[1:] - self.starts[:-1]

    def pair_rows(self) -> np.ndarray:
        """The n of each pair's tests."""
        size = len(self.nodes)
        rows = np.full((size, size), float(self.rows)) if self.shared is None else self.shared
        return rows / 2 if self.redrawn else rows

    def bartlett_rows(self) -> np.ndarray:
        """What multiplies each pair's -log(Wilks' lambda), with nothing given."""
        widths = self.widths
        return self.pair_rows() - 1 - (widths[:, None] + widths + 1) / 2

    def critical_values(self, alpha: float) -> np.ndarray:
        """How large that product must be for each pair to count as dependent."""
        widths = self.widths
        kinds = sorted(set(widths.tolist()))
        kind_of = np.searchsorted(kinds, widths)
        return _chi_squared(tuple(kinds), alpha).take(kind_of, 0).take(kind_of, 1)

    def for_r(self) -> tuple[Any, Any]:
        if self.shared is None and not self.redrawn:
            return "gaussCItest", {"C": self.matrix, "n": float(self.rows)}
        return "fisher_z_by_pair", {"C": self.matrix, "n": self.pair_rows()}


@functools.lru_cache(64)
def _chi_squared(widths: tuple[int, ...], alpha: float) -> np.ndarray:
    from scipy.special import chdtri

    return chdtri(np.outer(widths, widths), alpha)


_Sample = TypeVar("_Sample", bound=Correlations)


class OnCorrelations(CheckedTable):
    """A test on a table's correlations, in which a pair's n allows for gaps, clusters and time."""

    compiled = takes_dependent_rows = True
    on_gaps = (
        "Correlations are estimated from all rows, which assumes that cells are missing at random. "
        "A gap must not depend on its own value. It may depend on the row's other cells only where "
        "relations are linear, which those of categories seldom are."
    )

    full: Correlations
    _feedback: Mapping[str, float] = MappingProxyType({})
    _shared: np.ndarray | None  # Each pair's effective rows, were the rows independent.

    def marginal(self, columns: Sequence[int]) -> Sample:
        return self._counted(self.full.subset(columns))

    def association(self) -> np.ndarray:
        """Each pair's largest canonical correlation; with lags, given the past of both."""
        return self._association.copy()

    @functools.cached_property
    def _association(self) -> np.ndarray:
        if not self.structure.earlier:
            return canonical_correlations(self.full.matrix, self.full.starts)
        copies = [self.structure.earlier.get(name, ()) for name in self.nodes]
        places = [list(map(self.nodes.index, names)) for names in copies]
        return given_their_past(self.full.matrix, self.full.starts, places)

    def _as_tested(self, values: np.ndarray, terms: Sequence[Term] | None = None) -> np.ndarray:
        """Less what the structure takes out. Without `terms`, each variable has one column."""
        terms = terms or [(name, None) for name in self.nodes]
        tested, self._feedback = as_tested(values, terms, self.structure)
        return tested

    def _summarize_values(self, values: np.ndarray) -> np.ndarray:
        """Make ready to correlate resamples of these columns, and correlate the table's own."""
        weights = self.structure.weights
        self._gaps = Gaps(values, weights) if self.missing.any() else None
        self._origin = typical_row(values)
        if weights is not None:
            return self._correlation(values, np.ones(self.rows), np.arange(values.shape[1]))
        return self._gaps.correlation(values) if self._gaps else correlation_of(values)

    def _correlation(
        self, values: np.ndarray, counts: np.ndarray, places: np.ndarray
    ) -> np.ndarray:
        """Of the columns at these `places`, in the sample that holds each row `counts` times."""
        weights = np.asarray(self.structure.weighed(counts), float)
        if self._gaps:  # They are filled from every column, since any may be what explains a gap.
            return self._gaps.correlation(values, weights).take(places, 0).take(places, 1)
        return kernels().correlations(values.T, weights, places, self._origin)

    def _count_rows(self, values: np.ndarray) -> None:
        """Give `full`, whose columns are `values`, the n that the structure of its rows leaves."""
        self._design_effects = DesignEffects(
            self.structure, self.nodes, values, self.full.matrix, self.full.starts, self._feedback
        )
        self.full = self._counted(self.full)

    def _counted(self, sample: _Sample) -> _Sample:
        if self.structure.independent:
            return sample
        shared = part_of(self._shared, [self.nodes.index(name) for name in sample.nodes])
        rows = self.rows if shared is None else shared
        return replace(sample, shared=rows / self._design_effects.among(sample.nodes))


class FisherZ(OnCorrelations):
    """For linear, roughly Gaussian data."""

    def resample(
        self, rows: np.ndarray, columns: Sequence[int], *, redrawn: bool = False
    ) -> Sample:
        counts, chosen = np.bincount(rows, minlength=self.rows), np.array(columns)
        matrix = self._correlation(self._scores(counts), counts, chosen)
        nodes = tuple([self.nodes[k] for k in columns])
        shared = part_of(self._shared, chosen)
        starts, floor = np.arange(len(nodes) + 1), eigenvalue_floor(matrix, self.full.floor / 2)
        sample = Correlations(nodes, len(rows), matrix, starts, shared, floor, redrawn)
        while True:
            problems = self._degeneracies(sample, np.count_nonzero(counts))
            if not problems:
                return self._counted(sample)
            if not redrawn:
                raise error_of(problems)
            unfit = problems[0].columns
            kept = [k for k, name in enumerate(sample.nodes) if name not in unfit]
            check_varying(len(kept))
            sample = sample.subset(kept)

    def _degeneracies(self, sample: Correlations, distinct_rows: int) -> list[Problem]:
        if sample.floor < dependence.EXACT:
            constant = [sample.nodes[k] for k in np.flatnonzero(np.diag(sample.matrix) == 0)]
            if constant:
                return constant_problems(constant)
        found = self._dependences(sample.matrix, sample.floor, distinct_rows)
        return dependence.as_problems(found, sample.nodes) if found else []

    def _column_problems(self) -> list[Problem]:
        problems = super()._column_problems()
        if self.is_number.all():
            return problems
        problems += text_problems(self.frame.loc[:, ~self.is_number])
        named = {name for problem in problems for name in problem.columns}
        text = [name for name in self.frame.columns[~self.is_number] if name not in named]
        if text:
            examples = (f"{name!r} ({str(self.frame[name].dropna().iloc[0])!r})" for name in text)
            cause = (
                f"text or other non-numeric columns: {listing(examples)}; the {self.options.test} "
                "test is for numbers, and the mixed test takes categories too"
            )
            if all(is_ordered(self.frame[name].dtype) for name in text):
                cause += " (the spearman test takes these in their order)"
            problems.append(Problem(cause, {"test": "mixed"}, tuple(text)))
        return problems

    def _rows_needed(self) -> int:
        return rows_needed(len(self.nodes), self.options.max_set_size)

    def _summarize(self) -> list[Problem]:
        needed = self._rows_needed()
        if self.rows < needed:
            need = f"conditioning on {needed - 4} variables needs {needed}"
            return [self._too_few_rows(need, {"max_set_size": 3})]
        self._values = self._encoded()
        scores = self._scores(np.ones(self.rows))
        matrix = self._summarize_values(scores)
        floor, starts = smallest_eigenvalue(matrix), np.arange(len(matrix) + 1)
        self._shared = None
        if self._gaps:
            self._shared = precision.effective_rows(list(scores.T), self.missing)
        self.full = Correlations(self.nodes, self.rows, matrix, starts, self._shared, floor)
        found = self._dependences(matrix, floor, self.rows) or self._inexact_dependences()
        if not (found or self.structure.independent):
            self._count_rows(scores)
        return dependence.as_problems(found, self.nodes)

    def _encoded(self) -> np.ndarray:
        return by_columns(self._as_tested(rescaled(self.numbers)))

    def _scores(self, counts: np.ndarray) -> np.ndarray:
        """The numbers that are correlated, in the sample that holds each row `counts` times."""
        return self._values

    def _dependences(self, matrix: np.ndarray, floor: float, rows: int) -> dependence.Found:
        return exact_dependences(matrix, floor, rows, self.options.max_set_size)

    def _inexact_dependences(self) -> dependence.Found:
        return dependence.blurred(self.full.matrix, self.full.floor, self._values)


class GivenCorrelations(CheckedTable):
    """A correlation matrix in place of a table. It has marginals, but no rows to resample."""

    compiled = True

    def __init__(self, frame: pd.DataFrame, options: FciOptions, rows: int) -> None:
        self.options, self.frame, self.nodes, self.rows = options, frame, tuple(frame.columns), rows
        self.numbers, self.number_names = np.empty((0, 0)), frame.columns[:0]
        self.missing = np.zeros((0, len(self.nodes)), bool)
        matrix = normalized(_checked_matrix(frame))
        check_rows(rows, len(matrix), options)
        floor = smallest_eigenvalue(matrix)
        if floor < -1e-4:
            raise InputError("not a correlation matrix: it is not positive semi-definite")
        found = exact_dependences(matrix, floor, rows, options.max_set_size)
        if found:
            raise error_of(dependence.as_problems(found, self.nodes))
        self.full = Correlations(self.nodes, rows, matrix, np.arange(len(matrix) + 1), None, floor)

    full: Correlations

    def association(self) -> np.ndarray:
        return np.abs(self.full.matrix)


def places_of(starts: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `starts` of the `chosen` variables alone, and the places of their columns."""
    widths, own = starts[chosen + 1] - starts[chosen], np.zeros(len(chosen) + 1, int)
    widths.cumsum(out=own[1:])
    return own, np.arange(own[-1]) + (starts[chosen] - own[:-1]).repeat(widths)


def part_of(pairs: np.ndarray | None, chosen: Sequence[int] | np.ndarray) -> np.ndarray | None:
    return None if pairs is None else pairs.take(chosen, 0).take(chosen, 1)


def smallest_eigenvalue(matrix: np.ndarray) -> float:
    return float(np.linalg.eigvalsh(matrix)[0])


def eigenvalue_floor(matrix: np.ndarray, guess: float) -> float:
    """`guess` if no eigenvalue is smaller, which is far quicker to check; else the smallest."""
    if guess > dependence.NEAR and kernels().has_floor(matrix, guess):
        return guess
    return smallest_eigenvalue(matrix)


def rows_needed(columns: int, cap: int | None) -> int:
    """Fisher's z has n - k - 3 degrees of freedom for a set of size k."""
    largest = columns - 2 if cap is None else min(columns - 2, cap)
    return max(MIN_ROWS, largest + 4)


def check_rows(rows: int, columns: int, options: FciOptions) -> None:
    needed = rows_needed(columns, options.max_set_size)
    if rows >= needed:
        return
    cause = f"too few rows: {rows}, and {needed} are needed"
    if rows < MIN_ROWS:
        raise InputError(cause)
    raise InputError(cause, advice.TO_CAP_THE_SETS)


def exact_dependences(
    matrix: np.ndarray, floor: float, rows: int, cap: int | None
) -> dependence.Found:
    """With no more rows than columns every large set is dependent, so only small ones count."""
    if rows > len(matrix) + 1 or cap is None:
        return dependence.exact(matrix) if floor < dependence.EXACT else []
    beyond_chance = min(10, rows // 3)
    largest = max(cap + 1, beyond_chance)
    return dependence.among_few(matrix, min(largest, rows - 3))


def _checked_matrix(frame: pd.DataFrame) -> np.ndarray:
    if frame.shape[0] != frame.shape[1]:
        raise InputError(f"with n, data must be a square correlation matrix, not {frame.shape}")
    matrix = frame.apply(pd.to_numeric, errors="coerce").to_numpy(float, copy=True)
    problems = {
        "is not a finite number": ~np.isfinite(matrix),
        "should be 1": np.diag(np.abs(np.diag(matrix) - 1) > 1e-6),
        "is outside [-1, 1]": np.abs(matrix) > 1 + 1e-6,
        "differs from its mirror image": np.abs(matrix - matrix.T) > 1e-6,
    }
    for problem, cells in problems.items():
        if cells.any():
            i, j = np.argwhere(cells)[0]
            raise InputError(
                f"not a correlation matrix: {frame.iat[i, j]} for {frame.columns[i]!r} and "
                f"{frame.columns[j]!r} {problem}"
            )
    np.fill_diagonal(matrix, 1)
    return matrix
