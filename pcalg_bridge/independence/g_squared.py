"""G-squared, for a table of categories. r/independence.R holds the test itself.

A test needs ten rows for each degree of freedom. One that has fewer is not run, and separates
nothing, unless ``untestable="independent"`` asks for pcalg's rule. With gaps, each test uses the
rows that hold all of its columns.

On redrawn rows the statistic is halved, and divided by Williams's correction for equal cells,
1 + (a + 1)(b + 1) k / (6n) with a and b levels in k strata. The rule on rows still counts whole
rows, so that a resample runs the tests that the table runs. For the same reason, it forgives the
three standard deviations by which a draw can fall short of the table's complete rows.
"""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..common import FciOptions, Problem, quoted
from ..graphs import Constraints
from .columns import MAX_LEVELS
from .table import CheckedTable, Sample, check_varying, shared_rows

ROWS_PER_DEGREE = 10


@dataclass(frozen=True, eq=False)
class Counts(Sample):
    """Distinct rows: ``codes[variable, row]`` is a level or -1, and `weights` how often each is."""

    codes: np.ndarray
    weights: np.ndarray
    levels: np.ndarray
    untested_separates: bool
    redrawn: bool = False

    def subset(self, columns: Sequence[int]) -> Self:
        chosen = list(columns)
        codes, weights = _distinct(self.codes[chosen], self.weights)
        nodes = tuple(self.nodes[k] for k in chosen)
        return replace(self, nodes=nodes, codes=codes, weights=weights, levels=self.levels[chosen])

    def for_r(self) -> tuple[Any, Any]:
        statistic = {"codes": self.codes.T, "weights": self.weights, "levels": self.levels}
        rules = {"untested": float(self.untested_separates), "redrawn": self.redrawn}
        return "g_squared_test", statistic | rules

    def largest_set(self) -> int | None:
        if self.untested_separates:
            return None
        first, second, *rest = np.sort(self.levels).astype(float)
        # Making a variable one of the pair divides the degrees by the most if it has few levels.
        degrees = (first - 1) * (second - 1) * np.cumprod(rest)
        return int((ROWS_PER_DEGREE * degrees <= self.rows).sum())

    def untested_pairs(
        self,
        amat: np.ndarray,
        removed_by: np.ndarray,
        votes: np.ndarray,
        options: FciOptions,
        known: Constraints | None,
    ) -> int:
        """Pairs that such a set removed, or that have one among either end's neighbours."""
        adjacent = amat != 0
        tested = adjacent.copy()
        tested[votes[:, 0], votes[:, 2]] = True
        counted = np.triu(np.ones_like(adjacent), 1)
        if known is not None:
            counted &= ~(known.required | known.required.T)
        pairs = np.argwhere(tested & counted)
        allowed = np.ones((len(pairs), len(amat)), bool)
        if known is not None:
            allowed[:] = np.reshape([known.may_separate(*pair) for pair in pairs], allowed.shape)
        np.put_along_axis(allowed, pairs, False, axis=1)
        cap = len(amat) if options.max_set_size is None else options.max_set_size
        most = np.where(adjacent[*pairs.T], cap, len(amat))  # No cap applies to a vote.
        untested = np.zeros_like(adjacent)
        for ends in pairs.T:
            untested[*pairs.T] |= self._untested(pairs, adjacent[ends] & allowed, most[:, None])
        if self.untested_separates:
            sets = np.zeros((len(amat),) * 3, bool)
            sets[*removed_by.T] = True
            pairs = np.argwhere(~adjacent & counted)
            untested[*pairs.T] |= self._untested(pairs, sets[*pairs.T], len(amat))
        return int(untested.sum())

    def _untested(self, pairs: np.ndarray, members: np.ndarray, most: Any) -> np.ndarray:
        """For each pair, whether the `most` of its `members` with most levels have too few rows."""
        by_levels = np.argsort(-self.levels, kind="stable")
        members[:, by_levels] &= members[:, by_levels].cumsum(axis=1, dtype=np.int16) <= most
        strata = np.broadcast_to(self.levels, members.shape).prod(1, float, where=members)
        degrees = (self.levels[pairs] - 1).prod(axis=1) * strata
        rows = np.full(len(pairs), float(self.rows))
        if (self.codes < 0).any():
            np.put_along_axis(members, pairs, True, axis=1)
            rows[:] = [self.weights @ (self.codes[used] >= 0).all(axis=0) for used in members]
        if self.redrawn:
            rows = np.minimum(rows + 3 * np.sqrt(rows), self.rows)
        return ROWS_PER_DEGREE * degrees > rows


class GSquared(CheckedTable):
    """Every column is a category, whatever its labels."""

    compiled = True
    on_gaps = (
        "Each test uses the rows that hold all of its columns, which assumes that the gaps are "
        "unrelated to the values."
    )

    full: Counts

    def resample(
        self, rows: np.ndarray, columns: Sequence[int], *, redrawn: bool = False
    ) -> Sample:
        sample = self._counts(np.bincount(rows, minlength=self.rows), columns)
        return replace(sample, redrawn=redrawn)

    def association(self) -> np.ndarray:
        """The largest canonical correlation of each pair, in the rows that hold both."""
        return self._association.copy()

    @functools.cached_property
    def _association(self) -> np.ndarray:
        found = np.eye(len(self.nodes))
        for i, j in itertools.combinations(range(len(found)), 2):
            found[i, j] = found[j, i] = _canonical_correlation(self._cells(i, j))
        return found

    def _column_problems(self) -> list[Problem]:
        levels, problems = self.frame.nunique(), super()._column_problems()
        many = levels.index[levels > MAX_LEVELS]
        if len(many):
            cause = (
                f"the g-squared test is for categories, and these have over {MAX_LEVELS} distinct "
                f"values, like measurements or IDs: {quoted(many)}"
            )
            problems.append(Problem.drop(cause, many))
        return problems

    def _summarize(self) -> list[Problem]:
        self._codes = np.array(
            [pd.factorize(column)[0] for _, column in self.frame.items()], np.int8
        )
        self.full = self._counts(np.ones(self.rows, np.int64), range(len(self.nodes)))
        shortage = shortage_of_rows(self.frame)
        if shortage is not None:
            return [self._too_few_rows(shortage, {"test": "mixed"})]
        return self._duplicates()

    def _duplicates(self) -> list[Problem]:
        problems = []
        for j, name in enumerate(self.nodes):
            originals = [self.nodes[i] for i in range(j) if self._same(i, j)]
            if originals:
                cause = f"{name!r} duplicates {originals[0]!r}, up to its labels"
                problems.append(Problem.drop(cause, [name])._replace(sources=(originals[0],)))
        return problems

    def _same(self, i: int, j: int) -> bool:
        if self.full.levels[i] != self.full.levels[j]:
            return False
        cells = self._cells(i, j) > 0
        return bool((cells.sum(axis=0) == 1).all() and (cells.sum(axis=1) == 1).all())

    def _cells(self, i: int, j: int) -> np.ndarray:
        """How many rows hold each pair of levels."""
        (a, b), shape = self.full.codes[[i, j]].astype(int), self.full.levels[[i, j]]
        both = (a >= 0) & (b >= 0)
        cells = np.bincount(a[both] * shape[1] + b[both], self.full.weights[both], shape.prod())
        return cells.reshape(shape)

    def _counts(self, counts: np.ndarray, columns: Sequence[int]) -> Counts:
        """Levels that no row holds are left out, and so is a variable left with only one."""
        drawn = np.flatnonzero(counts)
        codes, weights = _distinct(self._codes[list(columns)][:, drawn], counts[drawn])
        present = np.array(
            [np.bincount(row + 1, minlength=MAX_LEVELS + 1)[1:] > 0 for row in codes]
        )
        levels = present.sum(axis=1)
        varies = levels > 1
        check_varying(varies.sum())
        renumbered = np.take_along_axis(present.cumsum(axis=1) - 1, codes.astype(int), axis=1)
        codes = np.ascontiguousarray(np.where(codes < 0, -1, renumbered)[varies], np.int8)
        nodes = tuple(self.nodes[k] for k in np.array(columns)[varies])
        separates = self.options.untestable == "independent"
        return Counts(nodes, self.rows, codes, weights, levels[varies], separates)


def shortage_of_rows(frame: pd.DataFrame) -> str | None:
    """What the pair that is furthest from being testable needs, or None if all can be tested."""
    levels, shared = frame.nunique().to_numpy(), shared_rows(frame.isna().to_numpy())
    needed = ROWS_PER_DEGREE * np.triu(np.outer(levels - 1, levels - 1), 1)
    x, y = divmod(int((needed - shared).argmax()), len(levels))
    if needed[x, y] <= shared[x, y]:
        return None
    need = f"testing {frame.columns[x]!r} against {frame.columns[y]!r}, with "
    need += f"{levels[x]} and {levels[y]} levels, needs {needed[x, y]}"
    if shared[x, y] < len(frame):
        need += f" that hold both, but gaps leave {shared[x, y]:.0f}"
    return need


def untested_note(count: int, options: dict[str, Any] | None) -> str:
    """`options` are as a result stores them. Those without `untestable` followed pcalg's rule."""
    if options is not None and "untestable" not in options:
        return (
            f"pcalg had too few rows for {count:,} G-squared tests, and took each as independence."
        )
    lead = f"There were too few rows for some G-squared tests, for {count:,} pair(s) over all fits"
    if options is not None and options["untestable"] == "independent":
        return f"{lead}. As in pcalg, each such test counted as an independence, which drops edges."
    return (
        f"{lead}. Such untested sets separate nothing, so some edges may stay only for lack of "
        "rows. The mixed test needs fewer rows, but sees no interactions."
    )


def _canonical_correlation(cells: np.ndarray) -> float:
    """The first singular value of Pearson's residuals, as in correspondence analysis."""
    shares = cells / cells.sum()
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    residuals = (shares - expected) / np.sqrt(np.where(expected > 0, expected, 1))
    return float(np.linalg.norm(residuals, 2))


def _distinct(codes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.lexsort(codes)
    codes = codes.take(order, 1)
    first = np.append(True, (codes[:, 1:] != codes[:, :-1]).any(axis=0)).nonzero()[0]
    return codes.take(first, 1), np.add.reduceat(weights[order], first)
