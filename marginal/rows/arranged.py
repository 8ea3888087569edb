"""The table that is analysed, with the structure of its rows."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from pcalg_bridge import InputError, Knowledge
from pcalg_bridge.graphs import as_dag
from pcalg_bridge.independence import (
    RowStructure,
)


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

    def check_truth(self, truth: Any) -> None:
        """A graph of the table's own columns does not say at which lag each cause acts."""
        copies = [name for names in self.structure.earlier.values() for name in names]
        if copies and not set(copies) & set(as_dag(truth, list(self.frame))):
            raise InputError(
                "with lags, the truth must say how many steps earlier each cause acts",
                f"Give it nodes for the earlier times too, such as {copies[0]!r}.",
            )
