"""Finds columns that are linear functions of others, on which pcalg is silently wrong."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ..common import Problem, quoted
from .correlation import correlation_of

EXACT = 1e-10  # A column with less than this share of its variance unexplained is dependent.
NEAR = 1e-4  # Below this share, it is dependent if rounding its cells accounts for the rest.
_SUSPECT = 0.02  # Below this share, estimated across gaps, its complete rows are examined.
_LIKE_A_COPY = 0.7  # Gaps can bring the estimate of a correlation of 1 down to about this.
RARE = 5  # A level with no more rows than this can coincide with another by chance.

Found = list[tuple[int, np.ndarray]]  # Each dependent column, and the columns that explain it.


def among_all(correlation: np.ndarray, tolerance: float) -> Found:
    """Each column that earlier ones explain, to within this share of its variance."""
    return [(column, _involved(weights)) for column, weights, _ in _sweep(correlation, tolerance)]


def exact(correlation: np.ndarray) -> Found:
    """As `among_all`, and then each column that the rest explain, until none is left.

    Among nearly dependent columns, rounding can hide an exact dependence from a sweep in order.
    """
    found = among_all(correlation, EXACT)
    kept = np.setdiff1d(np.arange(len(correlation)), [column for column, _ in found])
    while True:
        variances, directions = np.linalg.eigh(correlation[np.ix_(kept, kept)])
        weights = np.abs(directions[:, 0])
        if variances[0] >= EXACT * weights.max() ** 2:
            return found
        most = int(np.flatnonzero(weights > 0.99 * weights.max())[-1])
        found.append((kept[most], np.setdiff1d(kept[_involved(weights)], kept[most])))
        kept = np.delete(kept, most)


def exact_in_order(correlation: np.ndarray, order: np.ndarray) -> Found:
    """As `among_all`, over the columns `order` alone."""
    block = correlation.take(order, 0).take(order, 1)
    if len(order) == 0 or np.linalg.eigvalsh(block)[0] >= EXACT:
        return []
    return [(order[column], order[others]) for column, others in exact(block)]


def among_few(correlation: np.ndarray, largest: int) -> Found:
    """The first column that at most `largest` others explain, chosen greedily."""
    for column in range(len(correlation)):
        chosen = []
        for source, left in itertools.islice(forward_selection(correlation, column), largest):
            chosen.append(source)
            if left < EXACT:
                return [(column, _involved(_weights(correlation, column, chosen)))]
    return []


def forward_selection(
    correlation: np.ndarray, target: int, barred: Sequence[int] = (), least: float = EXACT
) -> Iterator[tuple[int, float]]:
    """Each column in turn that adds most to a regression of `target`, and the variance left.

    A column of which those before it leave the `least` variance or less is passed over.
    """
    factor, used = np.empty((0, len(correlation))), [target, *barred]
    variance, covariance = np.diag(correlation).copy(), correlation[target].copy()
    while True:
        gain = covariance**2 / np.where(variance > least, variance, np.inf)
        gain[used] = 0
        best = int(gain.argmax())
        if not gain[best] > 0:
            return
        row = (correlation[best] - factor[:, best] @ factor) / np.sqrt(variance[best])
        factor, used = np.vstack([factor, row]), [*used, best]
        variance -= row**2
        covariance -= row[target] * row
        yield best, float(variance[target])


def blurred(correlation: np.ndarray, floor: float, values: np.ndarray) -> Found:
    """Totals and changes of units that are inexact only through rounding or gaps."""
    copies = _copies_across_gaps(correlation, values) if np.isnan(values).any() else []
    if copies:
        return copies
    suspect = _SUSPECT + 2 / len(values)
    if floor > suspect or len(values) <= 2 * len(correlation):
        return []
    if not np.isnan(values).any():
        return _rounded(correlation, values) if floor < NEAR else []
    found = []
    for column, weights, _ in _sweep(correlation, suspect):
        group = np.append(_involved(weights), column)
        rows = values[:, group][~np.isnan(values[:, group]).any(axis=1)]
        if len(rows) > 2 * len(group) + 5 and np.ptp(rows[:, -1]) > 0:
            group, rows = group[np.ptp(rows, axis=0) > 0], rows[:, np.ptp(rows, axis=0) > 0]
            rounded = _rounded(correlation_of(rows), rows)
            found += [(column, group[others]) for k, others in rounded if group[k] == column]
    return found


def _copies_across_gaps(correlation: np.ndarray, values: np.ndarray) -> Found:
    """Each column that rescales an earlier one, up to rounding, in the rows that hold both."""
    found: dict[int, np.ndarray] = {}
    for i, j in np.argwhere(np.triu(np.abs(correlation), 1) > _LIKE_A_COPY):
        rows = values[:, [i, j]]
        rows = rows[~np.isnan(rows).any(axis=1)]
        if j in found or (rows != np.median(rows, axis=0)).sum(axis=0).min() <= RARE:
            continue
        if _rounded(correlation_of(rows), rows):
            found[j] = np.array([i])
    return list(found.items())


def same_order(correlation: np.ndarray, values: np.ndarray) -> Found:
    """Each column with an earlier one's ranks, or their reverse, in the rows that hold both."""
    return [
        (j, np.array([i]))
        for i, j in np.argwhere(np.triu(np.abs(correlation), 1) > 0.9)
        if 1 - pd.DataFrame(values[:, [i, j]]).corr("spearman").iat[0, 1] ** 2 < EXACT
    ]


def as_problems(found: Found, names: Sequence[str]) -> list[Problem]:
    """`names` holds each column's variable, and a category has several columns."""
    explained: dict[str, dict[str, None]] = {}
    for column, others in found:
        sources = (names[k] for k in others if names[k] != names[column])
        explained.setdefault(names[column], {}).update(dict.fromkeys(sources))
    causes = []
    for name, sources_of in list(explained.items())[:10]:
        relation = "duplicates or rescales" if len(sources_of) == 1 else "is a linear function of"
        if sum(other == name or other in sources_of for other in names) > len(sources_of) + 1:
            relation = "follows, for some of its values, from"
        causes.append(f"{name!r} {relation} {quoted(sources_of)}")
    cause = f"linearly dependent columns: {'; '.join(causes)}"
    involved = tuple(dict.fromkeys(name for each in explained.values() for name in each))
    return [Problem.drop(cause, explained)._replace(sources=involved)] if explained else []


def _rounded(correlation: np.ndarray, values: np.ndarray) -> Found:
    found = []
    for column, weights, unexplained in _sweep(correlation, NEAR):
        rounding = _rounding_variance(values[:, column]) + sum(
            weights[k] ** 2 * _rounding_variance(values[:, k]) for k in _involved(weights)
        )
        if unexplained <= max(2 * rounding, EXACT):
            found.append((column, _involved(weights)))
    return found


def _sweep(correlation: np.ndarray, tolerance: float) -> list[tuple[int, np.ndarray, float]]:
    """(column, regression weights, unexplained share) of each column that earlier ones explain."""
    residual, found = correlation.copy(), []
    kept: list[int] = []
    for column in range(len(residual)):
        unexplained = residual[column, column]
        if unexplained < tolerance:
            found.append((column, _weights(correlation, column, kept), unexplained))
        else:
            residual -= np.outer(residual[column], residual[column] / unexplained)
            kept.append(column)
    return found


def _weights(correlation: np.ndarray, column: int, others: list[int]) -> np.ndarray:
    weights = np.zeros(len(correlation))
    weights[others] = np.linalg.solve(
        correlation[np.ix_(others, others)], correlation[others, column]
    )
    return weights


def _involved(weights: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.abs(weights) > 1e-3 * np.abs(weights).max())


def _rounding_variance(column: np.ndarray) -> float:
    """The variance of rounding to the column's last decimal place, as a share of its own.

    Whole numbers with few values are counts or codes, which are exact.
    """
    for decimals in range(10):
        if np.allclose(column, column.round(decimals), rtol=1e-13, atol=0):
            share = 10.0 ** (-2 * decimals) / 12 / column.var()
            return share if share < NEAR else 0.0
    return 0.0
