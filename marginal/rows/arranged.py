"""The table that is analysed, with the structure of its rows."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from pcalg_bridge import Knowledge
from pcalg_bridge.independence import RowStructure


@dataclass(frozen=True, eq=False)
class Arranged:
    """The table that is analysed, and how it came from the user's.

    Attributes
    ----------
    frame, structure
        Its variables, without the columns of clusters and times, and how its rows belong together.
    knowledge
        The user's, over those variables, with the order in time.
    time_order
        The order in time alone; None without lags.
    recorded
        The fields of `Settings` that say all this; empty for independent rows.
    """

    frame: pd.DataFrame
    structure: RowStructure
    knowledge: Knowledge | None
    time_order: Knowledge | None = None
    recorded: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def variables(self) -> pd.DataFrame:
        """`frame` without the earlier copies, so in the user's own names."""
        copies = [name for names in self.structure.earlier.values() for name in names]
        return self.frame.drop(columns=copies) if copies else self.frame
