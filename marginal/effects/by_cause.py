"""Which rows and columns the regressions of one cause use.

The causes of an earlier copy lie before the times that the analysis holds. With one lag, the other
columns of its own time stand in for them, if all are adjusted for. Otherwise the regression needs
the cause's own history, as a local projection does, and leaves out the rows that lack it.

A column that seldom changes, such as a law, differs from its own copies in too few rows to be
adjusted for them. Its size is then that of a lasting change, as in an interrupted time series.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.independence import RowStructure

from ..inputs import Measured
from ..notes import Note, one_line
from ..rows import with_history
from .comparison import Comparison, Fits, Names, comparison_in
from .regression import Regressions, structure_for
from .sizes import Given

_OFTEN = 0.2  # A share of the adjustment sets.
_FEW_CHANGES = 10
_LASTING = 2  # Rows of the rarer values, for each change.


class OfCause(NamedTuple):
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
    """Of one reading of a table. Each is made when it is first needed."""

    def __init__(self, rows: Measured, seed: int) -> None:
        self.rows, self._seed = rows, seed
        self._frame, self._structure = rows.frame, rows.structure
        lags = {
            name: k for own in self._structure.earlier.values() for k, name in enumerate(own, 1)
        }
        self._lags = np.array([lags.get(name, 0) for name in self._frame])
        self._made: dict[tuple[bool, int], Regressions] = {}
        self._few_changes = _few_lasting_changes(self._frame, self._structure)

    def of_cause(self, cause: int, sets: Sequence[Given]) -> OfCause:
        """For `cause` under these adjustment sets."""
        structure = structure_for(self._frame.iloc[:, cause], self._structure)
        has_history = structure.steps is not None and self._needs_history(cause, sets)
        steps = int(self._lags[cause]) if has_history else 0
        key = (structure is self._structure, steps)
        if key not in self._made:
            longer = with_history(self._frame, structure, steps) if steps else None
            self._made[key] = Regressions(*longer or (self._frame, structure), seed=self._seed)
        regressions = self._made[key]
        names = [variable.name for variable in regressions.variables]
        families = ([name, *copies] for name, copies in regressions.structure.earlier.items())
        own_copies = next((family for family in families if names[cause] in family), [names[cause]])
        return OfCause(
            regressions,
            history=tuple(range(len(self._lags), len(names))),
            own_copies=tuple(map(names.index, own_copies)),
            seldom_changes=own_copies[0] in self._few_changes,
        )

    def column_of(self, name: str) -> str:
        """The user's column, of which a variable may be an earlier copy."""
        return next((own for own in self._structure.earlier if name.startswith(f"{own}[t-")), name)

    def fits(self, cause: str, effect: str, adjusted: Names) -> tuple[Fits, tuple[str, ...]]:
        """Their linear regressions, and what to adjust for in place of `adjusted`."""
        columns = self._frame.columns
        given = tuple(np.flatnonzero(columns.isin(list(adjusted))).tolist())
        own = self.of_cause(columns.get_loc(cause), [given])
        names = own.regressions.terms.names(own.completed(given))
        return Fits(own.regressions, cause, effect), names

    def comparison(self, exposure: str, outcome: str, adjusted: Names) -> Comparison:
        fits, names = self.fits(exposure, outcome, adjusted)
        frame, structure = fits.regressions.frame, fits.regressions.structure
        return comparison_in(self.rows, frame, structure, (exposure, outcome), names, self._seed)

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
