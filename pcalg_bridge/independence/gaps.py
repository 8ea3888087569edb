"""The correlation matrix of a table with gaps, or of a resample of its rows.

It is the Gaussian maximum-likelihood estimate, by EM (Dempster, Laird and Rubin, 1977), which uses
every row and assumes that cells are missing at random. Each step regresses a row's missing cells on
its others, then takes the moments of the filled table, with the variance that the regression leaves
added back. Steps are extrapolated by SQUAREM (Varadhan and Roland, 2008).

The regression has a ridge. With few complete rows the likelihood has no maximum. It also rises
towards a correlation of 1 or -1 between two rare levels whose rows mostly lack the other column.
So a column of n cells has the ridge 1 / n and, if it has two values and the excess kurtosis k,
(1 + 0.6 k) / n. For a level of m rows that is about 0.6 / m. The factor was set by simulation, so
that the mixed test's statistic keeps about its mean between independent columns of rare levels.

A ridge acts as noise in its column. Where the others leave a column less variance than that, it
would no longer separate its effects. So if they leave it a share u under 0.1, the 1 in its ridge
becomes u / 0.1, and EM runs again. That u is measured by least squares on the rows that hold the
column and its best predictors, since EM's own also falls to 0 where complete rows are too few.

moments.py has the steps, compiled.
"""

from typing import NamedTuple

import numpy as np

from .correlation import by_columns, correlation_of, kernels, normalized

_RIDGE_PER_KURTOSIS = 0.6
_TIGHT = 0.1  # A column is tight if the others leave it less than this share of its variance.
_LEAST_UNEXPLAINED = 1e-7  # So that a copy of a column still has a ridge.
_MOST_PREDICTORS, _ROWS_PER_PREDICTOR, _ROWS_EXAMINED = 10, 5, 5000
_COMMON_CELLS, _COMMON_ROWS_PER_COLUMN = 20_000, 5  # A pattern of gaps with both is common.


class _Stop(NamedTuple):
    cycles: int  # Of three steps each.
    change: float  # In standard errors: the root mean square of one step, in any one column.


# What still moves after a resample's cycles is hardly determined by its rows.
_FOR_A_TABLE, _FOR_A_RESAMPLE = _Stop(60, 1e-3), _Stop(3, 0.02)


class Gaps:
    """EM on one table. A resample starts from the whole table's estimate.

    An estimate is one array: the covariance matrix, with the mean as a last row.
    """

    def __init__(self, values: np.ndarray, weights: np.ndarray | None = None) -> None:
        missing, size = np.isnan(values), values.shape[1]
        mean, scale = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        origin = np.where(np.abs(mean) < scale, 0, mean)  # The zeros of an indicator cost nothing.
        self._units = np.array([origin, scale])
        cells = (~missing).sum(axis=0)
        for_rare_levels = _RIDGE_PER_KURTOSIS * _kurtosis_if_binary(values, cells)
        self._ridge = (1 + for_rare_levels) / cells
        self._common, self._others = _by_pattern(missing)
        weights = np.ones(len(values)) if weights is None else weights
        start = np.vstack([np.eye(size), (mean - origin) / scale])
        self._whole = self._estimate(values, weights, start, _FOR_A_TABLE)[0]
        unexplained = _unexplained_if_tight(values, self._whole[:-1] + np.diag(self._ridge))
        if (unexplained < _TIGHT).any():
            self._ridge = (unexplained / _TIGHT + for_rare_levels) / cells
            # The little variance that is left must settle too.
            finer = _FOR_A_TABLE._replace(change=_FOR_A_TABLE.change * unexplained.min() / _TIGHT)
            self._whole = self._estimate(values, weights, self._whole, finer)[0]

    def correlation(self, values: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
        """As `correlation_of`. `values` must have the table's gaps."""
        return normalized(self._standard_covariance(values, counts))

    def covariance(self, values: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
        """As `correlation`, in the units of `values`."""
        return self._standard_covariance(values, counts) * np.outer(self._units[1], self._units[1])

    def _standard_covariance(self, values: np.ndarray, counts: np.ndarray | None) -> np.ndarray:
        if counts is None:
            return self._whole[:-1]
        estimate, varies = self._estimate(values, counts, self._whole, _FOR_A_RESAMPLE)
        return estimate[:-1] * (varies[:, None] & varies)

    def _estimate(
        self, values: np.ndarray, weights: np.ndarray, start: np.ndarray, stop: _Stop
    ) -> tuple[np.ndarray, np.ndarray]:
        weights = np.array(weights, float)
        drawn = self._others[weights[self._others] > 0]
        parts = [(values[drawn], weights[drawn])]
        for rows in self._common:
            drawn = rows[weights[rows] > 0]
            parts.append(self._fewer_rows(values[drawn], weights[drawn]))
        gappy, of_gappy = map(np.concatenate, zip(*parts, strict=True))
        return kernels().estimate_by_em(
            by_columns(values).T,
            weights,
            (np.ascontiguousarray(gappy, float), of_gappy),
            self._units,
            self._ridge,
            start,
            (stop.cycles, stop.change / len(values) ** 0.5),
        )

    def _fewer_rows(self, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two rows for each column, with the same gaps and the same moments: all that EM reads."""
        if len(rows) <= 2 * rows.shape[1]:
            return rows, weights
        shares, scale = weights / weights.sum(), self._units[1]
        mean = shares @ rows
        rows -= mean
        rows *= np.sqrt(shares)[:, None]
        covariance = np.nan_to_num(rows.T @ rows) / np.outer(scale, scale)
        variances, directions = np.linalg.eigh(covariance)
        steps = (directions * np.sqrt(variances.clip(0) * len(mean))).T * scale
        steps = np.vstack([steps, -steps])
        return mean + steps, np.full(len(steps), weights.sum() / len(steps))


def _by_pattern(missing: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """The rows of each common pattern of gaps, and the other rows with gaps, sorted by pattern."""
    gappy = np.flatnonzero(missing.any(axis=1))
    gappy = gappy[np.lexsort(np.packbits(missing[gappy], axis=1).T)]
    changes = np.flatnonzero((missing[gappy[1:]] != missing[gappy[:-1]]).any(axis=1)) + 1
    columns = missing.shape[1]
    least = max(_COMMON_CELLS / columns, _COMMON_ROWS_PER_COLUMN * columns)
    common = [rows for rows in np.split(gappy, changes) if len(rows) >= least]
    return common, gappy[~np.isin(gappy, np.concatenate([gappy[:0], *common]))]


def _kurtosis_if_binary(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """The excess of each column that has two values, and 0 for the others."""
    lowest = (values == np.fmin.reduce(values)).sum(axis=0)
    highest = (values == np.fmax.reduce(values)).sum(axis=0)
    is_binary = lowest + highest == cells
    return np.maximum(cells**2 / (lowest * highest) - 6, 0) * is_binary


def _unexplained_if_tight(values: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The share of each column's variance that the others leave, up to `_TIGHT`."""
    precision = np.linalg.inv(covariance)
    examined = values[:: 1 + len(values) // _ROWS_EXAMINED]
    unexplained = np.full(len(precision), _TIGHT)
    # The ridge is part of `covariance`, so in a short table even a tight column keeps some.
    for column in np.flatnonzero(1 / np.diag(precision) < 2 * _TIGHT):
        by_weight = np.argsort(-np.abs(precision[column]), kind="stable")
        predictors = by_weight[by_weight != column][:_MOST_PREDICTORS]
        unexplained[column] = _left_by_least_squares(examined[:, [column, *predictors]])
    return unexplained.clip(_LEAST_UNEXPLAINED, _TIGHT)


def _left_by_least_squares(values: np.ndarray) -> float:
    """Of the first column's variance, by as many of the next as have enough complete rows."""
    holds_all_so_far = np.logical_and.accumulate(~np.isnan(values), axis=1)
    needed = _ROWS_PER_PREDICTOR * np.arange(1, values.shape[1] + 1)
    used = int((holds_all_so_far.sum(axis=0) >= needed).sum())
    if used < 2:
        return 1.0
    rows = values[holds_all_so_far[:, used - 1], :used]
    correlation = correlation_of(rows)
    if correlation[0, 0] == 0:  # It is constant in these rows.
        return 1.0
    slopes = np.linalg.lstsq(correlation[1:, 1:], correlation[0, 1:], rcond=None)[0]
    return float(1 - slopes @ correlation[0, 1:]) * (len(rows) - 1) / (len(rows) - used)
