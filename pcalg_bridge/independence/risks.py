"""Signs that a test may join independent columns more often than alpha allows.

docs/internals/tests.md has the rates.

Most risks have one form. Two columns depend only through a third, the
*middle*, but holding that one fixed removes less than all of their dependence. What is left is the
*leak*, a partial correlation. Times the root of the rows, it shifts the test's z. A note touches
the pairs with such a leak, if they show a link of its sign, and not one far stronger.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import quoted
from ..notes import Note, one_line
from . import precision
from .terms import Terms

_SHIFT_OF_Z = 0.5  # It takes a two-sided size from 0.05 to 0.08,
_SHIFT_OF_CHI_SQUARED = 0.25  # and so do this many standard deviations on one side.
_RELATED = 0.2  # The least correlation with a middle that matters.
_MANY_GAPS, _SOME_GAPS = 0.2, 0.05  # Shares of a column's cells.
_MOST_STEPS = 10  # Of a coarse scale.
_WIDE_SPREAD = 1.5  # The dispersion of two rare levels that meet in one row, on average.
_FALSE_ALARM = 0.001
_SEEN_Z = 1.6  # With a weaker link than this, a pair gets no edge that could be false.
_TIMES_THE_LEAK, _NOISE_Z = 2, 3  # A link beyond so many leaks and standard errors is real.
_MANY_LEVELS = "Few rows for the levels of {} can fake links: merge levels."


class _Leaks(NamedTuple):
    """The pairs that one middle puts at risk, as matrices over `ends`."""

    middle: str
    ends: np.ndarray  # Names. That of a category stands once for each of its terms.
    at_risk: np.ndarray
    in_doubt: np.ndarray  # Those of them that show a link which the middle could have made.


def of_curves(terms: Terms) -> list[Note]:
    """What a line leaves of one column follows the middle in the same way as for another."""
    from scipy.special import chdtri

    found = []
    for middle in np.flatnonzero((terms.distinct > 2) & terms.is_straight):
        related = terms.related(middle, _RELATED)
        if len(related) < 2:
            continue
        bends = _bends(terms.values[:, middle], terms.values[:, related])
        rows = np.minimum(terms.rows[middle, related], len(terms.values))
        bends *= (bends**2).sum(axis=0) * rows > chdtri(len(bends), _FALSE_ALARM / len(related))
        found.append(_leaking(terms, middle, related, bends.T @ bends))
    return _through(
        "curves",
        terms.names,
        found,
        "Curved relations with {middles}: the test fits straight lines, so holding such a column "
        "fixed can leave false links, even stable ones, among {ends}. Transform it, as by a "
        "logarithm, or cut it into levels.",
        "Curved relations with {} can fake links: try a transform.",
    )


def of_coarse_scales(terms: Terms) -> list[Note]:
    found = []
    is_scale = (terms.distinct > 2) & (terms.distinct <= _MOST_STEPS)
    for middle in np.flatnonzero(is_scale):
        related = terms.related(middle, _RELATED)
        correlations = terms.correlation[middle, related]
        slopes = correlations / np.sqrt(np.maximum(1 - correlations**2, 0.01))
        lost = 1 / _reliability(terms.values[:, middle]) - 1
        leaks = lost * np.outer(slopes, slopes)
        found.append(_leaking(terms, middle, related, leaks))
    return _through(
        "coarse scales",
        terms.names,
        found,
        "Coarse scales: {middles}. If their steps cut something finer, holding one fixed does not "
        "separate its neighbours, under any test. That can leave false links, even stable ones, "
        "among {ends}. Use a finer measure if you have one.",
        "The few steps of {} can fake links among other columns.",
    )


def of_gaps_in_a_condition(terms: Terms) -> list[Note]:
    """A pair's n takes no account of the gaps in the columns that are held fixed."""
    found = []
    for middle in np.flatnonzero(np.isnan(terms.values).mean(axis=0) >= _MANY_GAPS):
        related = terms.related(middle, _RELATED)
        noise = 1 / np.sqrt(np.maximum(terms.rows[np.ix_(related, related)], 1))
        found.append(_leaking(terms, middle, related, noise))
    return _through(
        "many gaps",
        terms.names,
        found,
        "A fifth or more of the cells are missing in {middles}. A test that holds such a column "
        "fixed is too ready to find dependence, so edges among {ends} can be false. See whether "
        "they stay with --drop-missing.",
        "The many gaps in {} can fake links among other columns.",
    )


def of_gaps_by_value(frame: pd.DataFrame, by_em: bool) -> list[Note]:
    """A column's gaps follow a middle. EM allows for that only between measurements."""
    gappy = frame.columns[frame.isna().mean() >= _SOME_GAPS]
    if gappy.empty:
        return []
    is_coarse = frame.nunique() <= _MOST_STEPS
    is_coarse |= np.array([dtype.kind not in "fiu" for dtype in frame.dtypes])
    groups = _Groups(frame, is_coarse)
    found = []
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
            pairs = ~np.eye(len(related), dtype=bool)
            found.append(_Leaks(middle, related.to_numpy(), pairs, pairs))
    reason = "The test assumes that gaps are unrelated to the values"
    if by_em:
        reason = "Filling them in assumes linear relations, which categories seldom have"
    return _through(
        "uneven gaps",
        frame.columns,
        found,
        "Which cells are missing depends on {middles}. "
        + reason
        + ". So edges among {ends} can be false and still stable, also with --drop-missing.",
        "Which cells are missing depends on {}, which can fake links.",
    )


def of_rare_levels(
    names: Sequence[str], kurtosis: np.ndarray, widths: np.ndarray, rows: np.ndarray
) -> list[Note]:
    """`kurtosis` is 0 for a measurement, and `rows` has each pair's n."""
    return _among(
        "rare levels",
        names,
        precision.dispersion(kurtosis, widths, rows) > _WIDE_SPREAD,
        "Rare levels in {ends}: one row in which two of them meet can make an edge, and resamples "
        "repeat it. Merge rare levels with others.",
        "Rare levels of {} can fake links: merge them with others.",
    )


def of_many_levels(names: Sequence[str], widths: np.ndarray, rows: np.ndarray) -> list[Note]:
    """The mean of Bartlett's statistic is off by the next term of Box's series."""
    a, b = widths[:, None], widths
    excess = a * b * (a**2 + b**2 - 5) / (12 * np.maximum(rows, 1) ** 2)
    return _among(
        "few rows a level",
        names,
        excess / np.sqrt(2 * a * b) > _SHIFT_OF_CHI_SQUARED,
        "There are few rows for the many levels of {ends}, so edges among them can be false. Merge "
        "levels.",
        _MANY_LEVELS,
    )


def of_thin_cells(
    names: Sequence[str], levels: np.ndarray, rows: np.ndarray, rows_per_freedom: int
) -> list[Note]:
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
        "few rows a level",
        names,
        thin,
        "Some G-squared tests of {ends} have many cells with few rows in each, so edges among "
        "them can be false. Merge levels, or use --test mixed, which sees no interactions.",
        _MANY_LEVELS,
    )


def _among(kind: str, names: Sequence[str], pairs: np.ndarray, long: str, short: str) -> list[Note]:
    groups = _named(names, pairs)
    at_risk = {name for pair in groups for name in pair}
    ends = tuple(name for name in names if name in at_risk)
    if not ends:
        return []
    return [Note(kind, long.format(ends=quoted(ends)), one_line(short, ends), ends, groups)]


def _through(
    kind: str, names: Iterable[str], found: list[_Leaks], long: str, short: str
) -> list[Note]:
    """One note for all middles. It is a detail if no link is in doubt."""
    found = [leaks for leaks in found if leaks.at_risk.any()]
    if not found:
        return []
    columns = pd.Index(list(dict.fromkeys(names)))
    at_risk = {name for leaks in found for name in leaks.ends[leaks.at_risk.any(axis=0)]}
    ends = tuple(name for name in columns if name in at_risk)
    long = long.format(
        middles=quoted(dict.fromkeys(leaks.middle for leaks in found)), ends=quoted(ends)
    )
    in_doubt, harm = np.zeros((len(columns), len(columns)), bool), Counter[str]()
    for leaks in found:
        places, (a, b) = columns.get_indexer(leaks.ends), np.nonzero(leaks.in_doubt)
        in_doubt[places[a], places[b]] = True
        harm[leaks.middle] += len(a)
    if not in_doubt.any():
        return [Note("detail", long, columns=ends)]
    short = one_line(short, (middle for middle, pairs in harm.most_common() if pairs))
    return [Note(kind, long, short, ends, _named(list(columns), in_doubt))]


def _named(names: Sequence[str], pairs: np.ndarray) -> list[tuple[str, str]]:
    return [(names[a], names[b]) for a, b in np.argwhere(np.triu(pairs, 1)).tolist()]


def _leaking(terms: Terms, middle: int, related: np.ndarray, leaks: np.ndarray) -> _Leaks:
    """A pair of `related` is at risk if its leak moves the test."""
    names, cells = terms.names[related], np.ix_(related, related)
    error = 1 / np.sqrt(np.maximum(terms.rows[cells], 1))
    with_middle = terms.correlation[middle, related]
    left = np.sqrt(np.maximum(1 - with_middle**2, 1e-6))
    given_middle = terms.correlation[cells] - np.outer(with_middle, with_middle)
    given_middle /= np.outer(left, left)
    link = np.minimum(np.abs(given_middle), np.abs(terms.partial[cells]))
    in_doubt = link <= _TIMES_THE_LEAK * np.abs(leaks) + _NOISE_Z * error
    # Across gaps, the test's estimate of a link can differ from this one.
    if np.isnan(terms.values[:, middle]).mean() < _SOME_GAPS:
        in_doubt &= np.sign(leaks) * given_middle >= _SEEN_Z * error
    at_risk = (np.abs(leaks) > _SHIFT_OF_Z * error) & (names[:, None] != names)
    return _Leaks(terms.names[middle], names, at_risk, at_risk & in_doubt)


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
