"""Signs that a test may join independent columns more often than alpha allows.

docs/tests.md has the rates. Most risks have one form. Two columns depend only through a third, the
*middle*, but holding that one fixed removes less than all of their dependence. What is left is the
*leak*, a partial correlation. Times the root of the rows, it shifts the test's z.
"""

from collections.abc import Iterable, Mapping, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import quoted
from . import precision
from .terms import Terms

_SHIFT_OF_Z = 0.5  # It takes a two-sided size from 0.05 to 0.08,
_SHIFT_OF_CHI_SQUARED = 0.25  # and so do this many standard deviations on one side.
_RELATED = 0.2  # The least correlation with a middle that matters.
_MANY_GAPS, _SOME_GAPS = 0.2, 0.05  # Shares of a column's cells.
_MOST_STEPS = 10  # Of a coarse scale.
_WIDE_SPREAD = 1.5  # The dispersion of two rare levels that meet in one row, on average.
_FALSE_ALARM = 0.001


class Risk(NamedTuple):
    """A note, which concerns an edge if both of its ends are among `columns`."""

    note: str
    columns: tuple[str, ...]


def of_curves(terms: Terms) -> list[Risk]:
    """What a line leaves of one column follows the middle in the same way as for another."""
    from scipy.special import chdtri

    ends = {}
    for middle in np.flatnonzero(terms.distinct > 2):
        related = terms.related(middle, _RELATED)
        if len(related) < 2:
            continue
        bends = _bends(terms.values[:, middle], terms.values[:, related])
        evidence = (bends**2).sum(axis=0) * len(terms.values)
        bends *= evidence > chdtri(len(bends), _FALSE_ALARM / len(related))
        ends[terms.names[middle]] = _leaking(terms, related, bends.T @ bends)
    return _through(
        terms.names,
        ends,
        "Curved relations with {middles}: the test fits straight lines, so holding such a column "
        "fixed can leave false links, even stable ones, among {ends}.",
    )


def of_coarse_scales(terms: Terms) -> list[Risk]:
    ends = {}
    is_scale = (terms.distinct > 2) & (terms.distinct <= _MOST_STEPS)
    for middle in np.flatnonzero(is_scale):
        related = terms.related(middle, _RELATED)
        correlations = terms.correlation[middle, related]
        slopes = correlations / np.sqrt(np.maximum(1 - correlations**2, 0.01))
        lost = 1 / _reliability(terms.values[:, middle]) - 1
        ends[terms.names[middle]] = _leaking(terms, related, lost * np.outer(slopes, slopes))
    return _through(
        terms.names,
        ends,
        "Coarse scales: {middles}. If their steps cut something finer, holding one fixed does not "
        "separate its neighbours, under any test. That can leave false links, even stable ones, "
        "among {ends}.",
    )


def of_gaps_in_a_condition(terms: Terms) -> list[Risk]:
    """A pair's n takes no account of the gaps in the columns that are held fixed."""
    ends: dict[str, list[str]] = {}
    for middle in np.flatnonzero(np.isnan(terms.values).mean(axis=0) >= _MANY_GAPS):
        related = terms.related(middle, _RELATED)
        ends.setdefault(terms.names[middle], []).extend(terms.names[related])
    return _through(
        terms.names,
        ends,
        "A fifth or more of the cells are missing in {middles}. A test that holds such a column "
        "fixed is too ready to find dependence, so edges among {ends} can be false.",
    )


def of_gaps_by_value(frame: pd.DataFrame, by_em: bool) -> list[Risk]:
    """A column's gaps follow a middle. EM allows for that only between measurements."""
    gappy = frame.columns[frame.isna().mean() >= _SOME_GAPS]
    if gappy.empty:
        return []
    is_coarse = frame.nunique() <= _MOST_STEPS
    is_coarse |= np.array([dtype.kind not in "fiu" for dtype in frame.dtypes])
    groups = _Groups(frame, is_coarse)
    ends: dict[str, list[str]] = {}
    for name in gappy:
        p_values = groups.p_values(frame[name].isna().to_numpy(int)).drop(name)
        middle = str(p_values.idxmin())
        if p_values[middle] * len(frame.columns) > _FALSE_ALARM:
            continue
        if by_em and not (is_coarse[name] or is_coarse[middle]):
            continue
        with_middle = groups.p_values(groups.codes[middle]).drop(middle)
        related = with_middle.index[with_middle < _FALSE_ALARM]
        if name in related:
            ends[middle] = list(related)
    reason = "The test assumes that gaps are unrelated to the values"
    if by_em:
        reason = "Filling them in assumes linear relations, which categories seldom have"
    return _through(
        frame.columns,
        ends,
        "Which cells are missing depends on {middles}. "
        + reason
        + ". So edges among {ends} can be false and still stable, also with --drop-missing.",
    )


def of_rare_levels(
    names: Sequence[str], kurtosis: np.ndarray, widths: np.ndarray, rows: np.ndarray
) -> list[Risk]:
    """`kurtosis` is 0 for a measurement, and `rows` has each pair's n."""
    return _among(
        names,
        precision.dispersion(kurtosis, widths, rows) > _WIDE_SPREAD,
        "Rare levels in {ends}: one row in which two of them meet can make an edge, and resamples "
        "repeat it. Merge rare levels with others.",
    )


def of_many_levels(names: Sequence[str], widths: np.ndarray, rows: np.ndarray) -> list[Risk]:
    """The mean of Bartlett's statistic is off by the next term of Box's series."""
    a, b = widths[:, None], widths
    excess = a * b * (a**2 + b**2 - 5) / (12 * np.maximum(rows, 1) ** 2)
    return _among(
        names,
        excess / np.sqrt(2 * a * b) > _SHIFT_OF_CHI_SQUARED,
        "There are few rows for the many levels of {ends}, so edges among them can be false. Merge "
        "levels.",
    )


def of_thin_cells(
    names: Sequence[str], levels: np.ndarray, rows: np.ndarray, rows_per_freedom: int
) -> list[Risk]:
    """The mean of G-squared is off by Williams's term, given up to two other columns."""
    a, b = levels[:, None], levels
    thin = np.zeros(rows.shape, bool)
    widest = np.argsort(-levels, kind="stable")[:4]
    conditions = [[], *([k] for k in widest), *([j, k] for j in widest for k in widest if j < k)]
    for given in conditions:
        strata = levels[given].prod()
        freedom = (a - 1) * (b - 1) * strata
        excess = freedom * (a + 1) * (b + 1) * strata / (6 * np.maximum(rows, 1))
        is_run = rows_per_freedom * freedom <= rows
        is_run[given] = is_run[:, given] = False
        thin |= is_run & (excess / np.sqrt(2 * freedom) > _SHIFT_OF_CHI_SQUARED)
    return _among(
        names,
        thin,
        "Some G-squared tests of {ends} have many cells with few rows in each, so edges among "
        "them can be false. Merge levels, or use --test mixed, which sees no interactions.",
    )


def _among(names: Sequence[str], pairs: np.ndarray, note: str) -> list[Risk]:
    at_risk = (pairs & ~np.eye(len(pairs), dtype=bool)).any(axis=0)
    ends = tuple(names[k] for k in np.flatnonzero(at_risk))
    return [Risk(note.format(ends=quoted(ends)), ends)] if ends else []


def _through(names: Iterable[str], ends_of: Mapping[str, Iterable[str]], note: str) -> list[Risk]:
    """A risk for each middle that has two ends or more. They share one note."""
    groups = {middle: tuple(dict.fromkeys(ends)) for middle, ends in ends_of.items()}
    groups = {middle: ends for middle, ends in groups.items() if len(ends) > 1}
    at_risk = {name for ends in groups.values() for name in ends}
    all_ends = [name for name in dict.fromkeys(names) if name in at_risk]
    note = note.format(middles=quoted(groups), ends=quoted(all_ends))
    return [Risk(note, ends) for ends in dict.fromkeys(groups.values())]


def _leaking(terms: Terms, related: np.ndarray, leaks: np.ndarray) -> list[str]:
    names = terms.names[related]
    large = np.abs(leaks) * np.sqrt(terms.rows) > _SHIFT_OF_Z
    return list(names[(large & (names[:, None] != names)).any(axis=0)])


def _bends(middle: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How each column's residual from its line correlates with three curves in `middle`.

    The curves are its ranks, their square and their cube, so that no outlier decides.
    """
    present = ~np.isnan(middle)
    middle, others = middle[present], others[present]
    ranks = pd.Series(middle).rank(pct=True).to_numpy() - 0.5
    line = np.column_stack([np.ones(len(middle)), middle])
    powers = np.column_stack([ranks, ranks**2, ranks**3])
    powers -= line @ np.linalg.lstsq(line, powers, rcond=None)[0]
    curves, lengths, _ = np.linalg.svd(powers, full_matrices=False)
    curves *= lengths > 1e-8  # Few values leave room for fewer curves.

    held = ~np.isnan(others)
    count = held.sum(axis=0)
    x = held * (middle[:, None] - middle @ held / count)
    y = np.where(held, others - np.nansum(others, axis=0) / count, 0)
    residuals = y - x * (x * y).sum(axis=0) / ((x**2).sum(axis=0) + 1e-12)
    return curves.T @ residuals / np.sqrt((residuals**2).sum(axis=0) + 1e-12)


def _reliability(column: np.ndarray) -> float:
    """The squared correlation of a scale's steps with a Gaussian that they cut."""
    _, steps, sizes = np.unique(column[~np.isnan(column)], return_inverse=True, return_counts=True)
    normal = NormalDist()
    cuts = [normal.inv_cdf(share) for share in sizes.cumsum()[:-1] / sizes.sum()]
    return sum(normal.pdf(cut) for cut in cuts) ** 2 / steps.var()


class _Groups:
    """Each column as a few groups of rows, for Pearson's test: its levels, or its quartiles."""

    def __init__(self, frame: pd.DataFrame, is_coarse: pd.Series) -> None:
        self.codes = {}
        for name, column in frame.items():
            if not is_coarse[name]:
                column = np.ceil(4 * column.astype(float).rank(pct=True))
            self.codes[str(name)] = pd.factorize(column)[0]
        blocks = [_indicators(codes) for codes in self.codes.values()]
        self._indicators = np.hstack(blocks)
        self._widths = [block.shape[1] for block in blocks]
        self._starts = np.cumsum([0, *self._widths[:-1]])

    def p_values(self, codes: np.ndarray) -> pd.Series:
        """Of `codes` against each column, in the rows that hold both."""
        from scipy.special import chdtrc

        counts = (_indicators(codes).T @ self._indicators).astype(float)
        by_code = np.add.reduceat(counts, self._starts, axis=1)
        by_group = counts.sum(axis=0)
        shares = by_code / np.maximum(by_code.sum(axis=0), 1)
        expected = np.repeat(shares, self._widths, axis=1) * by_group
        # Cells that expect under five rows count for less, or one row could decide.
        squares = ((counts - expected) ** 2 / np.maximum(expected, 5)).sum(axis=0)
        freedom = ((by_code > 0).sum(axis=0) - 1) * (np.array(self._widths) - 1)
        p_values = chdtrc(np.maximum(freedom, 1), np.add.reduceat(squares, self._starts))
        return pd.Series(p_values, list(self.codes))


def _indicators(codes: np.ndarray) -> np.ndarray:
    return (codes[:, None] == np.arange(max(codes.max(), 0) + 1)).astype(np.float32)
