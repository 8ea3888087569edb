"""The answer to one question, the effect of an exposure on an outcome, as it is stored."""

from dataclasses import dataclass
from typing import NamedTuple

from .sizes import Effect

# The ways of adjusting.
NO_ADJUSTMENT, EARLIER, LEARNED, USERS_DAG = ADJUSTMENTS = (
    "none",
    "every earlier column",
    "learned graphs",
    "your DAG",
)


class Way(NamedTuple):
    """One way of adjusting, with a row for each level of the exposure and of the outcome."""

    adjustment: str
    effects: tuple[Effect, ...]
    differs_by: str | None = None  # The column that most sets it apart from the reported way.


class LeftOut(NamedTuple):
    """The reported size, if one column is not adjusted for."""

    column: str
    size: float


class Confounder(NamedTuple):
    """A measured column, and the share that it explains of what the others leave of each."""

    column: str
    of_exposure: float
    of_outcome: float


@dataclass(frozen=True)
class Estimates:
    """All but `ways` concern the `lead` contrast.

    Attributes
    ----------
    ways
        The first is the one to report.
    found_earlier, later, unsettled
        The columns that only the data place before the exposure; those that follow it; and those
        that may.
    left_out
        One column at a time, the farthest from the reported size first.
    over_marginals
        The size in each marginal that holds the exposure and the outcome.
    strongest
        The adjusted column that would bias the size most if it were hidden.
    """

    exposure: str
    outcome: str
    ways: tuple[Way, ...]
    found_earlier: tuple[str, ...] = ()
    later: tuple[str, ...] = ()
    unsettled: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    over_marginals: tuple[float, ...] = ()
    strongest: Confounder | None = None

    @property
    def reported(self) -> Way:
        return self.ways[0]

    @property
    def lead(self) -> Effect:
        return clearest(self.reported.effects)

    def lead_of(self, way: Way) -> Effect:
        """The same contrast under another way, or the row that says why it has no size."""
        return like(self.lead, way.effects)


def clearest(rows: tuple[Effect, ...]) -> Effect:
    return max(rows, key=lambda row: row.clarity)


def like(lead: Effect, rows: tuple[Effect, ...]) -> Effect:
    levels = (lead.cause_level, lead.effect_level)
    return next((row for row in rows if (row.cause_level, row.effect_level) == levels), rows[0])
