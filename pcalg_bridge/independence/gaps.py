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
"""

import contextlib
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .correlation import BLOCK_CELLS, correlation_of, moments, normalized

_RIDGE_PER_KURTOSIS = 0.6
_TIGHT = 0.1  # A column is tight if the others leave it less than this share of its variance.
_LEAST_UNEXPLAINED = 1e-7  # So that a copy of a column still has a ridge.
_MOST_PREDICTORS, _ROWS_PER_PREDICTOR, _ROWS_EXAMINED = 10, 5, 5000
_COMMON_CELLS = 20_000  # The rows of a pattern of gaps with so many cells are summed up once.
_CONSTANT = 1e-12  # Of a column's variance in the table.

# On few cells EM is many short NumPy calls. Threads that run it together pass the GIL back and
# forth at each call, which takes longer than waiting for a turn.
_FEW_CELLS, _TURN = 20_000, threading.Lock()


class _Stop(NamedTuple):
    cycles: int  # Of three steps each.
    change: float  # In standard errors: the root mean square of one step, in any one column.


# What still moves after a resample's cycles is hardly determined by its rows.
_FOR_A_TABLE, _FOR_A_RESAMPLE = _Stop(60, 1e-3), _Stop(3, 0.02)


class _Alike(NamedTuple):
    """Rows that lack the same number of cells, so that their regressions are solved at once."""

    rows: np.ndarray  # As a column.
    cells: np.ndarray  # For each distinct set of missing columns, its block in a flat matrix.
    pattern_of: np.ndarray  # For each row.
    columns: np.ndarray  # Those that each row lacks.


class _Summed(NamedTuple):
    """Rows with one pattern of gaps. The sums are 0 for the missing columns."""

    lacking: np.ndarray
    share: float
    sums: np.ndarray
    products: np.ndarray


class _Data(NamedTuple):
    """One sample in standard units, with shares that add up to 1."""

    summed: list[_Summed]
    values: np.ndarray  # The other rows.
    shares: np.ndarray


class Gaps:
    """EM on one table. A resample starts from the whole table's estimate.

    An estimate is one array: the covariance matrix, with the mean as a last row.
    """

    def __init__(self, values: np.ndarray, weights: np.ndarray | None = None) -> None:
        missing, size = np.isnan(values), values.shape[1]
        self._centre, self._scale = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        cells = (~missing).sum(axis=0)
        for_rare_levels = _RIDGE_PER_KURTOSIS * _kurtosis_if_binary(values, cells)
        self._ridge = (1 + for_rare_levels) / cells
        self._standard_error = 1 / np.sqrt(len(values))
        self._common, self._others = _by_pattern(missing)
        self._missing = missing[self._others]
        self._groups = list(_group(self._missing))
        data = self._data(values, np.ones(len(values)) if weights is None else weights)
        self._whole = self._estimate(data, np.eye(size + 1, size), _FOR_A_TABLE)
        unexplained = _unexplained_if_tight(values, self._whole[:-1] + np.diag(self._ridge))
        if (unexplained < _TIGHT).any():
            self._ridge = (unexplained / _TIGHT + for_rare_levels) / cells
            # The little variance that is left must settle too.
            finer = _FOR_A_TABLE._replace(change=_FOR_A_TABLE.change * unexplained.min() / _TIGHT)
            self._whole = self._estimate(data, self._whole, finer)

    def correlation(self, values: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
        """As `correlation_of`. `values` must have the table's gaps."""
        return normalized(self._standard_covariance(values, counts))

    def covariance(self, values: np.ndarray, counts: np.ndarray | None = None) -> np.ndarray:
        """As `correlation`, in the units of `values`."""
        return self._standard_covariance(values, counts) * np.outer(self._scale, self._scale)

    def _standard_covariance(self, values: np.ndarray, counts: np.ndarray | None) -> np.ndarray:
        if counts is None:
            return self._whole[:-1]
        data = self._data(values, counts)
        with _TURN if data.values.size < _FEW_CELLS else contextlib.nullcontext():
            covariance = self._estimate(data, self._whole, _FOR_A_RESAMPLE)[:-1]
        varies = self._varies(data)
        return covariance * np.outer(varies, varies)

    def _data(self, values: np.ndarray, counts: np.ndarray) -> _Data:
        shares, summed = counts / counts.sum(), []
        for rows in self._common:
            drawn = rows[counts[rows] > 0]
            sums, products = moments(values, drawn, shares[drawn], self._centre)
            sums = np.nan_to_num(sums / self._scale)
            products = np.nan_to_num(products / np.outer(self._scale, self._scale))
            lacking = np.flatnonzero(np.isnan(values[rows[0]]))
            summed.append(_Summed(lacking, shares[drawn].sum(), sums, products))
        others = (values[self._others] - self._centre) / self._scale
        others[self._missing] = 0
        return _Data(summed, others, shares[self._others])

    def _varies(self, data: _Data) -> np.ndarray:
        """Whether each column's own cells do."""
        held = data.shares @ ~self._missing
        sums, squares = data.shares @ data.values, data.shares @ data.values**2
        for pattern in data.summed:
            held += np.where(np.isin(np.arange(len(held)), pattern.lacking), 0, pattern.share)
            sums += pattern.sums
            squares += np.diag(pattern.products)
        return squares * held - sums**2 > _CONSTANT * held**2

    def _estimate(self, data: _Data, start: np.ndarray, stop: _Stop) -> np.ndarray:
        estimate = self._step(data, start)
        for _ in range(stop.cycles):
            first = self._step(data, estimate)
            change = first - estimate
            if np.sqrt((change**2).mean(axis=0).max()) < stop.change * self._standard_error:
                return first
            second = self._step(data, first)
            estimate = self._step(data, _extrapolated(estimate, change, second))
        return estimate

    def _step(self, data: _Data, estimate: np.ndarray) -> np.ndarray:
        covariance, mean = estimate[:-1], estimate[-1]
        precision = np.linalg.inv(covariance + np.diag(self._ridge))
        shift, products = self._fill_rows(data, mean, precision)
        for pattern in data.summed:
            more_shift, more_products = self._fill_pattern(pattern, mean, precision)
            shift += more_shift
            products += more_products
        return np.vstack([products - np.outer(shift, shift), mean + shift])

    def _fill_rows(
        self, data: _Data, mean: np.ndarray, precision: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The expected sums and sums of products of single rows, about `mean`."""
        filled, size = data.values - mean, len(mean)
        filled[self._missing] = 0
        pull, left = filled @ precision, np.zeros(size * size)
        for rows, cells, pattern_of, columns in self._groups:
            residual = np.linalg.inv(precision.ravel()[cells])
            moved = np.einsum("rij,rj->ri", residual[pattern_of], pull[rows, columns])
            filled[rows, columns] = -moved
            shares = np.bincount(pattern_of, data.shares[rows[:, 0]])
            left += np.bincount(cells.ravel(), (residual * shares[:, None, None]).ravel(), size**2)
        left[:: size + 1] -= self._ridge * (data.shares @ self._missing)  # It is no real variance.
        sums = data.shares @ filled
        filled *= np.sqrt(data.shares)[:, None]
        return sums, filled.T @ filled + left.reshape(size, size)

    def _fill_pattern(
        self, pattern: _Summed, mean: np.ndarray, precision: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `_fill_rows`. Filling is one linear map for all of a pattern's rows."""
        sums = pattern.sums - pattern.share * mean
        products = pattern.products - np.outer(pattern.sums, mean) - np.outer(mean, sums)
        lacking = pattern.lacking
        if len(lacking) == 0:
            return sums, products
        block = np.ix_(lacking, lacking)
        residual = np.linalg.inv(precision[block])
        slopes = -residual @ precision[lacking]
        slopes[:, lacking] = 0
        sums[lacking] = slopes @ sums
        products[lacking] = slopes @ products
        products[:, lacking] = products @ slopes.T
        products[block] += pattern.share * (residual - np.diag(self._ridge[lacking]))
        return sums, products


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


def _extrapolated(start: np.ndarray, change: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Where two steps from `start` point, as far as that is still a covariance matrix."""
    bend = second - start - 2 * change
    stride = float(np.linalg.norm(change) / (np.linalg.norm(bend) + 1e-300))
    while stride > 1.2:  # A stride of 1 leads to `second`.
        ahead = start + 2 * stride * change + stride**2 * bend
        try:
            np.linalg.cholesky(ahead[:-1])
        except np.linalg.LinAlgError:
            stride /= 2
        else:
            return ahead
    return second


def _by_pattern(missing: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """The rows of each common pattern of gaps, and all other rows."""
    packed = np.ascontiguousarray(np.packbits(missing, axis=1))
    patterns = packed.view(f"V{packed.shape[1]}").ravel()
    _, pattern_of, sizes = np.unique(patterns, return_inverse=True, return_counts=True)
    columns = missing.shape[1]
    is_common = (sizes * columns >= _COMMON_CELLS) & (sizes > columns)
    common = [np.flatnonzero(pattern_of == pattern) for pattern in np.flatnonzero(is_common)]
    return common, np.flatnonzero(~is_common[pattern_of])


def _group(missing: np.ndarray) -> Iterator[_Alike]:
    lacking = missing.sum(axis=1)
    for count in np.unique(lacking[lacking > 0]):
        rows = np.flatnonzero(lacking == count)
        for block in np.array_split(rows, min(len(rows), 1 + len(rows) * count**2 // BLOCK_CELLS)):
            columns = np.nonzero(missing[block])[1].reshape(len(block), count)
            patterns, pattern_of = np.unique(columns, axis=0, return_inverse=True)
            cells = patterns[:, :, None] * missing.shape[1] + patterns[:, None, :]
            yield _Alike(block[:, None], cells, pattern_of.ravel(), columns)
