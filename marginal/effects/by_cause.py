"""Which rows and columns the regressions of one cause use.

The causes of an earlier copy lie before the times that the analysis holds. With one lag, the other
columns of its own time stand in for them, if all are adjusted for. Otherwise the regression needs
the cause's own history, as a local projection does, and leaves out the rows that lack it.

A column that seldom changes, such as a law, differs from its own copies in too few rows to be
adjusted for them. Its size is then that of a lasting change, as in an interrupted time series.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.independence import RowStructure
from pcalg_bridge.notes import Note, one_line

from ..rows import with_history
from .regression import Regressions, structure_for
from .sizes import Given

_OFTEN = 0.2  # A share of the adjustment sets.
_FEW_CHANGES = 10
_LASTING = 2  # Rows of the rarer values, for each change.


class Suited(NamedTuple):
    """The regressions of one cause."""

    regressions: Regressions
    history: Given  # The earlier copies that the table gains for it.
    own_copies: Given  # The cause's column, at every step.
    seldom_changes: bool

    def completed(self, given: Sequence[int]) -> Given:
        """What to adjust for in place of `given`."""
        left_out = self.own_copies if self.seldom_changes else ()
        return tuple(k for k in (*given, *self.history) if k not in left_out)


class RegressionsByCause:
    """Each is made when it is first needed. `lags` says how many steps earlier each column is."""

    def __init__(
        self, frame: pd.DataFrame, structure: RowStructure, lags: np.ndarray, draws: int, seed: int
    ) -> None:
        self._frame, self._structure, self._lags = frame, structure, lags
        self._draws, self._seed = draws, seed
        self._made: dict[tuple[bool, int], tuple[Regressions, RowStructure]] = {}
        self._few_changes = _few_lasting_changes(frame, structure)

    def suiting(self, cause: int, sets: Sequence[Given]) -> Suited:
        """For `cause` under these adjustment sets."""
        structure = structure_for(self._frame.iloc[:, cause], self._structure)
        steps = int(self._lags[cause]) if self._needs_history(cause, sets) else 0
        key = (structure.own_levels, steps)
        if key not in self._made:
            longer = with_history(self._frame, structure, steps) if steps else None
            frame, structure = longer or (self._frame, structure)
            regressions = Regressions(frame, structure, draws=self._draws, seed=self._seed)
            self._made[key] = regressions, structure
        regressions, structure = self._made[key]
        names = [variable.name for variable in regressions.variables]
        families = ([name, *copies] for name, copies in structure.earlier.items())
        own_copies = next((family for family in families if names[cause] in family), [names[cause]])
        return Suited(
            regressions,
            history=tuple(range(len(self._lags), len(names))),
            own_copies=tuple(map(names.index, own_copies)),
            seldom_changes=own_copies[0] in self._few_changes,
        )

    def within_clusters(self, cause: int) -> Regressions | None:
        """None, unless the rows are in clusters without times, and `cause` varies within them."""
        if self._structure.clusters is None or self._structure.steps is not None:
            return None
        within = replace(self._structure, own_levels=True)
        if not structure_for(self._frame.iloc[:, cause], within).own_levels:
            return None
        return Regressions(self._frame, within, seed=self._seed)

    def notes(self) -> list[Note]:
        return [_few_changes_note(name, n) for name, n in self._few_changes.items()]

    def _needs_history(self, cause: int, sets: Sequence[Given]) -> bool:
        lags = self._lags
        if not lags[cause]:
            return False
        same_time = set(np.flatnonzero(lags == lags[cause]).tolist()) - {cause}
        incomplete = sum(not same_time <= set(given) for given in sets)
        return lags.max() > 1 or incomplete >= _OFTEN * len(sets)


def _few_lasting_changes(frame: pd.DataFrame, structure: RowStructure) -> dict[str, int]:
    """How often each column that seldom changes does. Rare events that pass at once are none."""
    found = {}
    for name, copies in structure.earlier.items():
        if copies:
            now, before = frame[[name, copies[0]]].dropna().to_numpy().T
            changes = int((now != before).sum())
            if 0 < changes < _FEW_CHANGES:
                rarer_rows = len(now) - pd.Series(now).value_counts().max()
                if rarer_rows >= _LASTING * changes:
                    found[name] = changes
    return found


def _few_changes_note(name: str, changes: int) -> Note:
    times = "once" if changes == 1 else f"{changes} times"
    long = (
        f"{name!r} changes only {times}, so its causes and effects rest on that, at no certain "
        "step. A size of its effect is that of a lasting change, and includes whatever else "
        "changed at the time."
    )
    short = f"{{}} changes only {times}. Doubt its claims; a size is of a lasting change."
    return Note("few changes", long, one_line(short, [name]), [name])
