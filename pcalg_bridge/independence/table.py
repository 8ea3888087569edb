"""Checks a table before R sees it, because pcalg answers bad input with a wrong graph."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..common import Caveat, FciOptions, InputError, Problem, error_of, listing, quoted
from ..graphs import Constraints, check_names, default_names
from .columns import as_numbers, is_number, nested_problems
from .structure import INDEPENDENT, RowStructure
from .summaries import summary_problems

MAX_COLUMNS = 500
MAX_CELLS = 500_000_000
MIN_ROWS = 10
_FEW_SHARED_ROWS = 50


@dataclass(frozen=True, eq=False)
class Sample:
    """What one fit needs of a table, or of a resample of it."""

    nodes: tuple[str, ...]
    rows: int

    def subset(self, columns: Sequence[int]) -> Self:
        """The sample of these variables alone, in this order."""
        raise NotImplementedError

    def for_r(self) -> tuple[Any, Any]:
        """The test, as a name in R or a function, and the statistic that it reads."""
        raise NotImplementedError

    def largest_set(self) -> int | None:
        """A size beyond which no set can separate, if there is one."""
        return None

    def untested_pairs(
        self,
        amat: np.ndarray,
        removed_by: np.ndarray,
        votes: np.ndarray,
        options: FciOptions,
        known: Constraints | None,
    ) -> int:
        """For how many pairs of a finished fit a test had too few rows to be run."""
        return 0


@dataclass(frozen=True, eq=False)
class Rows(Sample):
    """The table itself, for a user's own code."""

    frame: pd.DataFrame

    def subset(self, columns: Sequence[int]) -> Self:
        frame = self.frame.iloc[:, list(columns)]
        return replace(self, nodes=tuple(frame.columns), frame=frame)


class CheckedTable:
    """A table that passed its checks, and the source of its samples.

    As it stands it serves a user's learner. Each independence test is a subclass, which adds its
    own checks and statistic.
    """

    compiled = False  # Whether the fast engine has a search for its samples.
    on_gaps = ""  # How missing cells are handled; empty if they are left to the user's code.
    takes_dependent_rows = False  # Whether it allows for clusters and time.
    structure = INDEPENDENT

    def __init__(
        self, frame: pd.DataFrame, options: FciOptions, structure: RowStructure = INDEPENDENT
    ) -> None:
        """Refuse `frame`, which `as_frame` made, with every cause that can be found."""
        self.options, self.structure = options, structure
        if not (structure.independent or self.takes_dependent_rows):
            name = f"the {options.test} test" if self.compiled else "a test of your own"
            raise InputError(
                f"{name} takes rows as independent, so it cannot use clusters, lags or weights",
                "The fisher-z, spearman and mixed tests can.",
            )
        self._keep(frame)
        problems = self._table_problems()
        if problems:
            raise error_of(problems)
        problems = self._column_problems()
        unfit = [name for problem in problems for name in problem.columns]
        if unfit:
            self.structure = INDEPENDENT  # It is refused anyway, and may have lost a copy.
            self._keep(frame.drop(columns=unfit))
        if len(self.nodes) >= 2:
            problems += self._gap_problems() or self._summarize()
        if problems:
            raise error_of(problems)

    @functools.cached_property
    def full(self) -> Sample:
        return self.resample(np.arange(self.rows), range(len(self.nodes)))

    def marginal(self, columns: Sequence[int]) -> Sample:
        """The sample of all rows, for these variables alone and in this order."""
        return self.full.subset(columns)

    def resample(
        self, rows: np.ndarray, columns: Sequence[int], *, redrawn: bool = False
    ) -> Sample:
        """The sample of these `rows`, which may repeat, or InputError if it is degenerate.

        A statistic of a bootstrap sample holds the table's noise and the draw's, so it varies as
        that of half as many fresh rows would. With `redrawn`, the sample allows for that. A
        built-in test counts each row as a half. Other code cannot be told to, so it gets half of
        the table's rows, each once. A column that such a sample leaves constant or dependent is
        left out of it.
        """
        if redrawn:
            drawn_first = pd.unique(np.concatenate([rows, np.arange(self.rows)]))
            rows = np.sort(drawn_first[: self.rows // 2])
        frame = self.frame.iloc[rows, list(columns)].reset_index(drop=True)
        constant = frame.columns[frame.nunique() <= 1]
        if len(constant) and not redrawn:
            raise error_of(constant_problems(constant))
        check_varying(frame.shape[1] - len(constant))
        return self.sample_of(frame.drop(columns=constant))

    def sample_of(self, frame: pd.DataFrame) -> Sample:
        """What the test needs of these rows and columns. This is all that a new test must give."""
        return Rows(tuple(frame.columns), len(frame), frame)

    def association(self) -> np.ndarray:
        """|correlation|, which knows no direction; NaN for columns that are not numbers."""
        numbers = pd.DataFrame(self.numbers, columns=self.number_names)
        return numbers.corr().reindex(index=self.nodes, columns=self.nodes).abs().to_numpy()

    def assumptions(self) -> list[str]:
        """What was assumed in order to use the table. Even a single fit must say this."""
        if not self.missing.any():
            return []
        count = (
            f"{self.missing.sum():,} of {self.missing.size:,} cells are missing, in "
            f"{self.missing.any(axis=1).sum():,} of {self.rows:,} rows"
        )
        handling = self.on_gaps or "They reach your function as they are."
        long = f"{count}: {counts_by_column(self.frame.isna(), 30)}. {handling}"
        gappy = self.frame.columns[self.missing.any(axis=0)]
        notes: list[str] = [Caveat("gaps", long, gappy)]
        shared = shared_rows(self.missing)
        few = np.argwhere(np.triu(shared < min(_FEW_SHARED_ROWS, self.rows / 2), 1))
        if len(few):
            pairs = [(self.nodes[i], self.nodes[j]) for i, j in few]
            long = (
                f"Few rows hold both of {self._pairs_text(few, shared)}. The tests will miss "
                "dependences there, so a missing edge is weak evidence."
            )
            names = [self.nodes[k] for k in np.unique(few)]
            notes.append(Caveat("few shared rows", long, names, pairs))
        return notes

    def _keep(self, frame: pd.DataFrame) -> None:
        self.frame, self.nodes, self.rows = frame, tuple(frame.columns), len(frame)
        self.is_number = np.array([is_number(dtype) for dtype in frame.dtypes], bool)
        self.number_names = frame.columns[self.is_number]
        whole = self.is_number.all()
        self.numbers = as_numbers(frame if whole else frame.loc[:, self.is_number])
        self.missing = np.isnan(self.numbers) if whole else frame.isna().to_numpy()

    def _table_problems(self) -> list[Problem]:
        if looks_like_a_matrix(self.numbers):
            return [
                Problem(
                    "this looks like a correlation or covariance matrix, not rows of observations; "
                    "from Python, pass a correlation matrix with its sample size as n"
                )
            ]
        if self.rows < MIN_ROWS:
            return [self._too_few_rows(f"at least {MIN_ROWS} are needed")]
        # Other rows are checked before they are arranged: less its own level, a row can be a mean.
        return summary_problems(self.frame, self.numbers) if self.structure.independent else []

    def _column_problems(self) -> list[Problem]:
        """Faults of single columns, which are then set aside to look for others."""
        constant = np.zeros(len(self.nodes), bool)
        low, high = np.fmin.reduce(self.numbers), np.fmax.reduce(self.numbers)
        constant[self.is_number] = ~(low < high)
        for k in np.flatnonzero(~self.is_number):
            constant[k] = self.frame.iloc[:, k].nunique() <= 1
        problems = constant_problems(self.frame.columns[constant])
        infinite = np.isinf(low) | np.isinf(high)
        if infinite.any():
            cells = pd.DataFrame(np.isinf(self.numbers), columns=self.number_names)
            names = self.number_names[infinite]
            problems.append(Problem.drop(f"infinite cells: {counts_by_column(cells)}", names))
        return problems

    def _gap_problems(self) -> list[Problem]:
        if not self.missing.any():
            return []
        if not self.on_gaps:
            cause = (
                f"missing cells: {counts_by_column(self.frame.isna())}; to hand them to your own "
                "function, set FciOptions(keep_missing=True)"
            )
            return [] if self.options.keep_missing else [Problem(cause, {"drop_missing": True})]
        shared, needed = shared_rows(self.missing), self._rows_needed()
        short = (shared < min(needed, self.rows)) & ~np.eye(len(shared), dtype=bool)
        if not short.any():
            return []
        cause = f"too few rows hold both of {self._pairs_text(np.argwhere(np.triu(short)), shared)}"
        dropped = []
        while short.any():  # The column in most such pairs goes first, then the emptiest.
            worst = np.lexsort((np.diag(shared), -short.sum(axis=1)))[0]
            short[worst] = short[:, worst] = False
            dropped.append(self.nodes[worst])
        return [Problem.drop(f"{cause}, and a test needs {needed}", dropped)]

    def _rows_needed(self) -> int:
        return MIN_ROWS

    def _summarize(self) -> list[Problem]:
        """Compute the whole table's statistic, and return what stands in its way."""
        return []

    def _too_few_rows(self, need: str, *remedy: Any) -> Problem:
        return Problem(f"too few rows: {self.rows}, and {need}", *remedy)

    def _pairs_text(self, pairs: np.ndarray, shared: np.ndarray) -> str:
        return listing(
            f"{self.nodes[i]!r} and {self.nodes[j]!r} ({shared[i, j]:.0f})" for i, j in pairs
        )


def as_frame(data: Any) -> pd.DataFrame:
    """`data` as a DataFrame with distinct text names. An array's columns are X1, X2, ..."""
    if not isinstance(data, pd.DataFrame):
        array = np.ma.filled(data.astype(float), np.nan) if np.ma.isMA(data) else np.asarray(data)
        if array.ndim != 2:
            raise InputError(
                f"data must be a DataFrame or a two-dimensional array, not {type(data).__name__} "
                f"of shape {array.shape}"
            )
        data = pd.DataFrame(array, columns=default_names(array.shape[1]))
    check_size(*data.shape)
    given = data.columns.tolist()
    names = check_names(given)
    if list(names) != given:
        data = data.copy(deep=False)
        data.columns = list(names)
    if not any(dtype.kind == "O" for dtype in data.dtypes):
        return data
    nested = nested_problems(data)
    if nested:
        raise error_of(nested)
    return data.infer_objects()


def check_size(rows: int, columns: int) -> None:
    if not 2 <= columns <= MAX_COLUMNS:
        raise InputError(f"the table has {columns} column(s); it needs 2 to {MAX_COLUMNS}")
    if rows * columns > MAX_CELLS:
        raise InputError(f"the table has {rows * columns:,} cells; the limit is {MAX_CELLS:,}")


def check_varying(columns: int) -> None:
    if columns < 2:
        raise InputError("fewer than two columns vary")


def constant_problems(names: Sequence[str]) -> list[Problem]:
    return [Problem.drop(f"constant columns: {quoted(names)}", names)] if len(names) else []


def counts_by_column(cells: pd.DataFrame, most: int = 10) -> str:
    counts = [f"{count} in {name!r}" for name, count in cells.sum().items() if count]
    return listing(counts, most)


def shared_rows(missing: np.ndarray) -> np.ndarray:
    """``[i, j]`` is the number of rows that hold both."""
    present = (~missing).astype(float)
    return present.T @ present


def looks_like_a_matrix(numbers: np.ndarray) -> bool:
    square = numbers.shape[0] == numbers.shape[1] > 0
    return square and np.allclose(numbers, numbers.T) and bool((np.diag(numbers) > 0).all())
