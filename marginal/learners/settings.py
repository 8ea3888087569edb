"""What a finished run records of how it was made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any


@dataclass(frozen=True)
class Settings:
    """The typed form of ``Analysis.settings``. The defaults are those of results in format 1.

    Attributes
    ----------
    options
        FCI's options by name; None for another learner.
    engine
        ``"fast"`` or ``"pcalg"`` for FCI, and otherwise the learner's name.
    ranked_by
        The kind of resample whose signed score orders the claims.
    learner
        The learner's name; None for FCI.
    plain_bootstrap
        Whether redrawn rows were taken for fresh ones, as in the paper.
    cluster, time, weights
        The columns that gave each row's cluster, time and sampling weight, if any did.
    event, event_level
        The column that says whether the outcome's time ended in an event, and its level if so.
    lags, clusters
        How many earlier times each time was analysed against, and the number of clusters; or 0.
    node_columns, node_lags
        With lags, each variable's column of the table, and how many steps earlier it is.
    taken_out
        What was taken out of the columns first, such as "each firm's own level".
    details
        What only this learner records.
    """

    options: Mapping[str, Any] | None
    engine: str
    rule: str
    marginal_sizes: list[int]
    resamples: int | None
    seed: int
    keep_order: bool = True
    ranked_by: str = "joint"
    learner: str | None = None
    missing_cells: int = 0
    outcome: str | None = None
    plain_bootstrap: bool = True
    cluster: str | None = None
    time: str | None = None
    weights: str | None = None
    event: str | None = None
    event_level: str | None = None
    lags: int = 0
    clusters: int = 0
    node_columns: list[str] = field(default_factory=list)
    node_lags: list[int] = field(default_factory=list)
    taken_out: list[str] = field(default_factory=list)
    details: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, stated: Mapping[str, Any]) -> "Settings":
        names = {each.name for each in fields(cls)} - {"details"}
        own = {name: value for name, value in stated.items() if name in names}
        details = {name: value for name, value in stated.items() if name not in names}
        return cls(**own, details=details)

    def to_dict(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name != "details"}
        return own | dict(self.details)
