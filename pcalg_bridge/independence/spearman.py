"""Fisher's z on rank correlations. Each resample is ranked anew."""

from typing import Any

import numpy as np
import pandas as pd

from ..common import listing
from . import dependence
from .columns import is_ordered
from .correlation import by_columns
from .gaussian import FisherZ


class Spearman(FisherZ):
    """For skewed data, ordered categories and monotone relations. Gaps get no rank."""

    def _keep(self, frame: pd.DataFrame) -> None:
        """An ordered category counts as the place of its level. Any two levels have an order."""
        numbered = frame.copy(deep=False)
        for name, column in frame.items():
            if is_ordered(column.dtype) or _has_two_levels(column.dtype):
                numbered[name] = column.cat.codes.where(column.notna())
        super()._keep(numbered)
        self.frame = frame

    def assumptions(self) -> list[str]:
        notes = super().assumptions()
        orders = {
            str(name): f"{name!r} (from {str(dtype.categories[0])!r} to "
            f"{str(dtype.categories[-1])!r})"
            for name, dtype in self.frame.dtypes.items()
            if is_ordered(dtype) and not _has_two_levels(dtype)
        }
        if orders:
            text = (
                f"Took these categories in the order of their levels: {listing(orders.values())}. "
                "If one has no true order, use the mixed test."
            )
            notes.append(text)
        return notes

    def _encoded(self) -> np.ndarray:
        """Each cell's place among its column's distinct values, so that a table is sorted once.

        Where a trend or a level is taken out, it is taken out of the ranks too, which then stay.
        """
        if self.structure.takes_out:
            ranks = pd.DataFrame(self.numbers).rank(pct=True).to_numpy()
            return by_columns(self._as_tested(ranks))
        places = [np.unique(column, return_inverse=True)[1] for column in self.numbers.T]
        return np.array(places).T

    def _scores(self, counts: np.ndarray) -> np.ndarray:
        if self.structure.takes_out:
            return self._values
        weights, ranks = self.structure.weighed(counts), np.empty(self._values.shape, order="F")
        for k, (places, gaps) in enumerate(zip(self._values.T, self.missing.T, strict=True)):
            ranks[:, k] = _mid_ranks(places, weights * ~gaps)
        ranks[self.missing] = np.nan
        return ranks

    def _inexact_dependences(self) -> dependence.Found:
        """Ranks are not rounded, but gaps can hide a column that repeats another's order."""
        return dependence.same_order(self.full.matrix, self.numbers) if self._gaps else []


def _has_two_levels(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and len(dtype.categories) == 2


def _mid_ranks(places: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """As shares of the column's length, so that they keep their scale in every resample."""
    sizes = np.bincount(places, weights=counts)
    return ((np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1))[places]
