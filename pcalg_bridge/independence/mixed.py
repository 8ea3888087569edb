"""The degenerate Gaussian test of Andrews, Ramsey and Cooper (2019), for numbers and categories.

A category of k levels becomes k - 1 indicator columns, and one correlation matrix C serves every
test. With x and y of a and b columns, and a set S of s columns,

    L = |C(x,S)| |C(y,S)| / (|C(x,y,S)| |C(S)|)

is the inverse of Wilks' lambda, and (n - 1 - s - (a + b + 1) / 2) log L is chi-squared with ab
degrees of freedom. precision.py adjusts that for gaps and rare levels. The test sees no
interactions.

An indicator that is constant in a resample, or that others determine there, is left out of it.
That costs the level and not the fit. A variable left with no column is left out of that fit.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..common import Problem, listing
from . import dependence, precision
from .columns import indicators, is_category, text_problems
from .correlation import by_columns, rescaled
from .gaussian import Correlations, OnCorrelations, eigenvalue_floor, part_of, places_of
from .levels import Term
from .table import MIN_ROWS, Sample, check_varying


@dataclass(frozen=True, eq=False)
class Indicators(Correlations):
    """Correlations in which a category has several columns."""

    kurtosis: np.ndarray = field(kw_only=True)  # Each variable's excess, in the table.

    def subset(self, columns: Sequence[int]) -> Self:
        return replace(super().subset(columns), kurtosis=self.kurtosis[list(columns)])

    def dispersion(self) -> np.ndarray:
        return precision.dispersion(self.kurtosis, self.widths, self.pair_rows())

    def critical_values(self, alpha: float) -> np.ndarray:
        critical, dispersion = super().critical_values(alpha), self.dispersion()
        widths, (x, y) = self.widths, (dispersion > 1).nonzero()
        pairs = zip((widths[x] * widths[y]).tolist(), dispersion[x, y].tolist(), strict=True)
        wider = [_critical_if_dispersed(*pair, alpha) for pair in pairs]
        critical[x, y] = np.maximum(critical[x, y], wider)
        return critical

    def for_r(self) -> tuple[Any, Any]:
        owner = np.repeat(np.arange(len(self.nodes)), self.widths) + 1
        pairs = {"n": self.pair_rows(), "dispersion": self.dispersion()}
        return "mixed_test", {"C": self.matrix, "owner": owner} | pairs


@functools.lru_cache(1 << 16)  # Most resamples ask for the same.
def _critical_if_dispersed(degrees: int, dispersion: float, alpha: float) -> float:
    from scipy.special import chdtri

    return float(dispersion * chdtri(degrees / dispersion, alpha))


class Mixed(OnCorrelations):
    """Text, Boolean and Categorical columns are categories, and the rest are measurements."""

    full: Indicators

    def resample(
        self, rows: np.ndarray, columns: Sequence[int], *, redrawn: bool = False
    ) -> Sample:
        places = places_of(self._starts, np.array(columns))[1]
        matrix = self._correlation(self._values, np.bincount(rows, minlength=self.rows), places)
        owners, kept = self._owner[places], matrix.diagonal().nonzero()[0]
        sample = self._sample(matrix, owners, kept, redrawn, self.full.floor / 2)
        if sample.floor < dependence.EXACT:
            by_name = kept[np.argsort(np.argsort(self._by_name)[places[kept]])]
            lost = [column for column, _ in dependence.exact_in_order(matrix, by_name)]
            sample = self._sample(matrix, owners, np.delete(kept, kept.searchsorted(lost)), redrawn)
        return self._counted(sample)

    def assumptions(self) -> list[str]:
        notes = super().assumptions()
        if self._merged:
            text = "Other columns give away these rare levels, so each counts as its column's "
            levels = listing(self._labels[column] for column in self._merged)
            notes.append(f"{text}commonest level: {levels}.")
        return notes

    def _column_problems(self) -> list[Problem]:
        return super()._column_problems() + text_problems(self.frame)

    def _rows_needed(self) -> int:
        """Every set must leave the test a degree of freedom: no cap limits the votes."""
        widths = (c.nunique() - 1 if is_category(c.dtype) else 1 for _, c in self.frame.items())
        return max(MIN_ROWS, sum(widths) + 2)

    def _summarize(self) -> list[Problem]:
        needed = self._rows_needed()
        if self.rows < needed:
            return [
                self._too_few_rows(f"the mixed test needs {needed} for these columns and levels")
            ]
        self._encode()
        matrix, rare = self._summarize_values(self._values), self._level_rows <= dependence.RARE
        order = np.concatenate([np.flatnonzero(~rare), self._by_name[rare[self._by_name]]])
        found = dependence.exact_in_order(matrix, order)
        lost = [column for column, _ in found if rare[column]]
        kept = np.setdiff1d(order, lost)
        lost = [column for column in lost if self._owner[column] in self._owner[kept]]
        self._merged = lost
        names = [self.nodes[k] for k in self._owner]
        hidden = self._determined_by([each for each in found if each[0] in lost], rare)
        found = [*hidden, *((column, others) for column, others in found if column not in lost)]
        if found:
            return dependence.as_problems(found, names)
        self.full = self._sample(matrix, self._owner, kept)
        if not self.structure.independent:
            self._count_rows(self._values[:, kept])
        common = np.flatnonzero(~rare)
        block = matrix[np.ix_(common, common)]
        found = dependence.blurred(block, self.full.floor, self._values[:, common])
        return dependence.as_problems(found, [names[column] for column in common])

    def _determined_by(self, merged: dependence.Found, rare: np.ndarray) -> dependence.Found:
        """The variables that follow wholly from one whose rare level they seem to give away.

        A town's region gives away the last of its towns. Merging that one would hide the nesting.
        """
        found = {}
        for column, others in merged:
            source = self._owner[column]
            levels = pd.factorize(self.frame.iloc[:, source])[0]
            for other in others[~rare[others] & (self._owner[others] != source)]:
                values = self.frame.iloc[levels >= 0, self._owner[other]]
                if (values.groupby(levels[levels >= 0]).nunique() <= 1).all():
                    found[other] = np.array([column])
        return list(found.items())

    def _encode(self) -> None:
        """A column for each number, and for each level but the commonest."""
        owner: list[int] = []
        terms: list[Term] = []
        columns, variables, self._labels, level_rows = [], [], [], []
        for k, (name, column) in enumerate(self.frame.items()):
            if is_category(column.dtype):
                codes, levels = pd.factorize(column)
                variables.append(codes)
                sizes = np.bincount(codes[codes >= 0])
                others = self._commonest_first(str(name), levels, sizes)[1:]
                columns += list(indicators(np.where(codes < 0, np.nan, codes), others).T)
                for level in others:
                    terms.append((str(name), levels[level]))
                    self._labels.append(f"{str(levels[level])!r} of {name!r}")
                    level_rows.append(sizes[level])
            else:
                terms.append((str(name), None))
                variables.append(rescaled(column.astype(float).to_numpy()))
                columns.append(variables[-1])
                self._labels.append(repr(name))
                level_rows.append(self.rows)
            owner += [k] * (len(columns) - len(owner))
        self._values = by_columns(self._as_tested(np.transpose(columns), terms))
        self._owner = np.array(owner)
        self._starts = self._owner.searchsorted(np.arange(len(self.nodes) + 1))
        self._kurtosis = np.array([precision.excess_kurtosis(each) for each in variables])
        gappy = self.missing.any()
        self._shared = precision.effective_rows(variables, self.missing) if gappy else None
        self._level_rows = np.array(level_rows)
        # Of two columns that coincide, the rarer is lost, whatever the order of the file.
        self._by_name = np.lexsort((np.array(self.nodes)[owner], -self._level_rows))

    def _commonest_first(self, name: str, levels: Any, sizes: np.ndarray) -> np.ndarray:
        """An earlier copy follows its column, so that both have indicators of the same levels."""
        for column, copies in self.structure.earlier.items():
            if name in copies:
                now = self.frame[column].dropna()
                codes, its_levels = pd.factorize(now)
                first = its_levels[np.bincount(codes).argmax()]
                return np.lexsort((-sizes, [level != first for level in levels]))
        return np.argsort(-sizes, kind="stable")

    def _sample(
        self,
        matrix: np.ndarray,
        owners: np.ndarray,
        kept: np.ndarray,
        redrawn: bool = False,
        likely_floor: float = 0,
    ) -> Indicators:
        """Of the `kept` columns of a matrix, where those of each of the `owners` are together."""
        if len(kept) < len(matrix):
            matrix, owners = matrix.take(kept, 0).take(kept, 1), owners[kept]
        is_start = np.ones(len(owners) + 1, bool)
        is_start[1:-1] = owners[1:] != owners[:-1]
        starts = is_start.nonzero()[0]
        variables = owners[starts[:-1]]
        check_varying(len(variables))
        return Indicators(
            tuple([self.nodes[k] for k in variables.tolist()]),
            self.rows,
            matrix,
            starts,
            part_of(self._shared, variables),
            eigenvalue_floor(matrix, likely_floor),
            redrawn,
            kurtosis=self._kurtosis[variables],
        )
