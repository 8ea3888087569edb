"""Which marginals contradict a claim of the full PAG, and what they left out.

Where the full PAG leaves a pair undecided, a marginal that decides it either way contradicts it:
with perfect tests, fewer variables never settle what all of them leave open.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..ancestry import Relations
from ..resampling import Fit
from .tallies import laid_out, ratio, read_only


class Suspects(NamedTuple):
    """For each variable: the marginals without it and with it, and how many of each contradict."""

    marginals_without: np.ndarray
    contradict_without: np.ndarray
    marginals_with: np.ndarray
    contradict_with: np.ndarray
    association: np.ndarray  # The correlation (phi) of leaving it out with contradicting.

    def clearest(self) -> list[int]:
        """The variables with the highest association, if that is clear; otherwise none.

        The largest of many associations is seldom small, so it must reach 0.2, and also three
        standard errors or 0.7. It must not rest on one marginal, on either side.
        """
        held = self.marginals_without[0] + self.marginals_with[0]
        association = np.fmax(self.association, 0)
        if association.max() < max(0.2, min(0.7, 3 / np.sqrt(held))):
            return []
        agree_with = self.marginals_with - self.contradict_with
        supported = (self.contradict_without > 1) & (agree_with > 1)
        return np.flatnonzero((association == association.max()) & supported).tolist()


class Marginals:
    """The marginals that succeeded, laid out over the full table's variables."""

    def __init__(self, fits: Sequence[Fit], full: Relations) -> None:
        found = {
            number: fit.relations
            for number, fit in enumerate(fits)
            if fit.kind == "marginal" and fit.relations is not None
        }
        self.full, self._names = full, np.array(full.nodes, object)
        self.numbers = np.array(list(found), int)
        parts = laid_out(list(found.values()), full.nodes, lambda each: each.matrix)
        self.holds, self.verdicts = map(np.concatenate, zip(*parts, strict=True))
        self.sizes = self.holds.sum(axis=1)
        self._absent = (~self.holds).astype(float)  # Floats, so that BLAS does the counting.
        for array in (self.numbers, self.holds, self.verdicts, self.sizes):
            read_only(array)

    def against(self, i: int, j: int) -> np.ndarray:
        """Which marginals make a claim about the pair that the full PAG does not share."""
        verdicts = self.verdicts[:, i, j]
        return (verdicts != 0) & (verdicts != self.full.matrix[i, j])

    def left_out(self, k: int) -> tuple[str, ...]:
        return tuple(self._names[~self.holds[k]])

    def suspects(self, i: int, j: int) -> Suspects:
        relevant = self.holds[:, i] & self.holds[:, j]
        against = self.against(i, j)
        total, opposed = float(relevant.sum()), int(against.sum())
        without, opposed_without = (np.array([relevant, against], float) @ self._absent).astype(int)
        spread = np.sqrt(without * (total - without) * opposed * (total - opposed))
        phi = ratio(total * opposed_without - without * opposed, spread)
        return Suspects(
            without, opposed_without, int(total) - without, opposed - opposed_without, phi
        )

    def suspects_table(self, i: int, j: int) -> pd.DataFrame:
        suspects = self.suspects(i, j)
        table = pd.DataFrame({"variable": self.full.nodes, **suspects._asdict()})
        table = table.drop(index=[i, j])
        return table.sort_values("association", ascending=False, kind="stable", ignore_index=True)
