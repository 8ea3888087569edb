"""Signs that a table does not suit FCI, whatever the test. They are only warnings."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from pcalg_bridge.errors import quoted
from pcalg_bridge.independence import CheckedTable, GivenCorrelations, rescaled

from ..tables import codes_note
from .ids import groups_note
from .repeats import repeats_note

_ROWS_EXAMINED = 5000


def diagnose(table: CheckedTable, keep: Collection[str] = ()) -> list[str]:
    """What was assumed of the table, then each sign that it is unfit.

    No note may advise dropping a column of `keep`.
    """
    notes, columns = table.assumptions(), len(table.nodes)
    if not isinstance(table, GivenCorrelations):
        notes += codes_note(table.frame) + groups_note(table.frame) + repeats_note(table.frame)
    if table.rows < 10 * columns:
        notes.append(
            f"{table.rows} rows are few for {columns} variables. The tests will miss dependences, "
            "so a missing edge or a claim of no cause is weak evidence."
        )
    serial = table.number_names[_follows_the_row_before(table.numbers)]
    if len(serial) > 1:
        notes.append(
            f"Rows depend on the row before, as in a time series or a table sorted into groups: "
            f"{quoted(serial)}. The tests and the resamples take rows as independent, so edges "
            "can be false and still stable. Use differences, or one row per subject."
        )
    if _share_one_factor(np.nan_to_num(table.association())):
        notes.append(
            "Nearly all columns share one strong factor, like the items of one scale. No set of "
            "them stands in for it, least of all in coarse steps, so expect many edges that mean "
            "only that, and slow fits."
        )
    return notes + table.warnings()


def _follows_the_row_before(numbers: np.ndarray) -> np.ndarray:
    """Sorting by a column does no harm, so what the sorted columns explain is taken out first."""
    if len(numbers) < 30 or numbers.shape[1] < 2:
        return np.zeros(numbers.shape[1], bool)
    ranks = pd.DataFrame(rescaled(numbers[:_ROWS_EXAMINED])).rank(pct=True)
    steps = ranks.ffill().diff()
    is_sorted = ~((steps > 0).any() & (steps < 0).any()).to_numpy()
    values = (ranks - ranks.mean()).fillna(0).to_numpy()
    keys = values[:, is_sorted]
    if is_sorted.any():
        values = values - keys @ np.linalg.lstsq(keys, values, rcond=None)[0]
    limit = 0.3 + 3 / np.sqrt(len(values))
    with_previous = (values[1:] * values[:-1]).sum(axis=0)
    with_itself = (values**2).sum(axis=0)
    return (with_previous > limit * with_itself) & ~is_sorted


def _share_one_factor(association: np.ndarray) -> bool:
    """All but a tenth of the columns load on the first component, and little else is left."""
    if len(association) < 6:
        return False
    variances, directions = np.linalg.eigh(association)
    loadings = np.abs(directions[:, -1]) * np.sqrt(variances[-1])
    return bool((loadings > 0.45).mean() >= 0.9 and variances[-1] > 4 * variances[-2])
