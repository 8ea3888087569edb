"""Which rows and columns the regressions of one cause use.

The causes of an earlier copy lie before the times that the analysis holds. With one lag, the other
columns of its own time stand in for them, if all are adjusted for. Otherwise the regression needs
the cause's own history, as a local projection does, and leaves out the rows that lack it.

A column that seldom changes, such as a law, differs from its own copies in too few rows to be
adjusted for them. Its size is then that of a lasting change, as in an interrupted time series.
"""

from collections.abc import Sequence

import pandas as pd

from pcalg_bridge.independence import RowStructure

from ..inputs import Measured
from ..notes import Note, one_line
from ..rows import with_history
from .comparison import Comparison
from .regression import Regressions, structure_for
from .sizes import Effect
from .terms import Given, Names

_OFTEN = 0.2  # A share of the adjustment sets.
_FEW_CHANGES = 10
_LASTING = 2  # Rows of the rarer values, for each change.


class RegressionsByCause:
    """Of one reading of a table. Each is made when it is first needed."""

    def __init__(self, rows: Measured, seed: int = 0) -> None:
        self.rows, self._seed, self.columns = rows, seed, set(rows.frame)
        copies = rows.structure.earlier.values()
        self._lags = {name: lag for own in copies for lag, name in enumerate(own, 1)}
        self._structures: dict[str, RowStructure] = {}
        self._made: dict[tuple[bool, int], Regressions] = {}
        self._few_changes = _few_lasting_changes(rows.frame, rows.structure)

    def of_cause(self, cause: str, sets: Sequence[Names]) -> Regressions:
        """For `cause` under these adjustment sets."""
        frame = self.rows.frame
        if cause not in self._structures:
            self._structures[cause] = structure_for(frame[cause], self.rows.structure)
        structure = self._structures[cause]
        steps = 0 if structure.steps is None else self._steps_of_history(cause, sets)
        key = (structure is self.rows.structure, steps)
        if key not in self._made:
            longer = with_history(frame, structure, steps) if steps else None
            self._made[key] = Regressions(*longer or (frame, structure), seed=self._seed)
        return self._made[key]

    def estimate_across_gaps(self) -> None:
        """Do now the dear part of most sizes in a table with gaps: EM on each bootstrap sample."""
        if self.rows.structure.steps is None and self.rows.frame.isna().any(axis=None):
            _ = self.of_cause(self.rows.frame.columns[0], []).redrawn_covariances

    def completed(self, regressions: Regressions, cause: str, given: Names) -> Given:
        """What the regressions of `cause` adjust for in place of `given`."""
        names, column = self.columns.intersection(given), self.column_of(cause)
        if self._lags:
            names |= regressions.variables.keys() - self.columns  # Its history.
        if column in self._few_changes:
            names -= {column, *regressions.structure.earlier[column]}
        return tuple(sorted(names))

    def adjusting(self, cause: str, given: Names) -> tuple[Regressions, Given]:
        """`of_cause` and `completed`, for one set."""
        regressions = self.of_cause(cause, [given])
        return regressions, self.completed(regressions, cause, given)

    def slope(self, row: Effect) -> tuple[float, float]:
        regressions, given = self.adjusting(row.cause, row.adjusted_for)
        return regressions.slope(row, given)

    def comparison(self, exposure: str, outcome: str, adjusted: Names) -> Comparison:
        regressions, given = self.adjusting(exposure, adjusted)
        rows = self.rows._replace(frame=regressions.frame, structure=regressions.structure)
        return Comparison.of(rows, exposure, outcome, given, self._seed)

    def column_of(self, name: str) -> str:
        """The user's column, of which a variable may be an earlier copy."""
        column = name.rpartition("[t-")[0]
        return column if column in self.rows.structure.earlier else name

    def notes(self) -> list[Note]:
        return [_few_changes_note(name, n) for name, n in self._few_changes.items()]

    def _steps_of_history(self, cause: str, sets: Sequence[Names]) -> int:
        lag = self._lags.get(cause, 0)
        same_time = {name for name, own in self._lags.items() if own == lag} - {cause}
        incomplete = sum(not same_time.issubset(given) for given in sets)
        return lag and lag * (max(self._lags.values()) > 1 or incomplete >= _OFTEN * len(sets))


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
