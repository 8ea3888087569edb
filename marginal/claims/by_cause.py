"""Which rows and columns the regressions of one cause use.

The causes of an earlier copy lie before the times that the analysis holds. With one lag, the other
columns of its own time stand in for them, if all are adjusted for. Otherwise the regression needs
the cause's own history, as a local projection does, and leaves out the rows that lack it.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pcalg_bridge.independence import RowStructure

from ..rows import with_history
from .effects import Given
from .regression import Regressions, structure_for

_OFTEN = 0.2  # A share of the adjustment sets.


class RegressionsByCause:
    """Each is made when it is first needed. `lags` says how many steps earlier each column is."""

    def __init__(
        self, frame: pd.DataFrame, structure: RowStructure, lags: np.ndarray, draws: int, seed: int
    ) -> None:
        self._frame, self._structure, self._lags = frame, structure, lags
        self._draws, self._seed = draws, seed
        self._made: dict[tuple[bool, int], Regressions] = {}

    def suiting(self, cause: int, sets: Sequence[Given]) -> tuple[Regressions, Given]:
        """Those for `cause` under these adjustment sets, and the history that each set gains."""
        structure = structure_for(self._frame.iloc[:, cause], self._structure)
        steps = int(self._lags[cause]) if self._needs_history(cause, sets) else 0
        key = (structure.own_levels, steps)
        if key not in self._made:
            longer = with_history(self._frame, structure, steps) if steps else None
            frame, structure = longer or (self._frame, structure)
            self._made[key] = Regressions(frame, structure, draws=self._draws, seed=self._seed)
        regressions = self._made[key]
        return regressions, tuple(range(len(self._lags), len(regressions.variables)))

    def _needs_history(self, cause: int, sets: Sequence[Given]) -> bool:
        lags = self._lags
        if not lags[cause]:
            return False
        same_time = set(np.flatnonzero(lags == lags[cause]).tolist()) - {cause}
        incomplete = sum(not same_time <= set(given) for given in sets)
        return lags.max() > 1 or incomplete >= _OFTEN * len(sets)
