"""The answer to one question, the effect of an exposure on an outcome, as it is stored."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from .figures import Objection, withheld
from .sizes import Effect, Effects, clearest, like

# The ways of adjusting.
NO_ADJUSTMENT, EARLIER, LEARNED, USERS_DAG = ADJUSTMENTS = (
    "none",
    "every earlier column",
    "learned graphs",
    "your DAG",
)


class Adjustment(NamedTuple):
    """One way of adjusting, with a row for each level of the exposure and of the outcome."""

    adjustment: str
    effects: tuple[Effect, ...]
    differs_by: str | None = None  # The column that most sets it apart from the reported way.


class LeftOut(NamedTuple):
    """The reported figure, if one column is not adjusted for."""

    column: str
    size: float


class Confounder(NamedTuple):
    """A measured column, and the share that it explains of what the others leave of each."""

    column: str
    of_exposure: float
    of_outcome: float


class Balance(NamedTuple):
    """How far the groups' means of a column lie apart, in standard deviations."""

    column: str
    before: float
    after: float


class Overlap(NamedTuple):
    """The `rows` in which an exposure's groups overlap."""

    rows: int
    of: int
    left_out: str  # What most sets the other rows apart, such as "high age".
    balance: tuple[Balance, ...]
    counts: dict[str, tuple[int, ...]]  # Each level's histogram of propensities, from 0 to 1.


class Survival(NamedTuple):
    """Adjusted survival curves, and the p-value that the hazards are `proportional`."""

    events: int
    proportional: float
    times: tuple[float, ...]
    curves: dict[str, tuple[float, ...]]  # Each ends where its level's last row does.


@dataclass(frozen=True)
class Details:
    """What the estimator found on its way.

    Attributes
    ----------
    curved, products
        The columns, and the pairs of them, that needed more than a straight line.
    differs_by
        The columns by which the effect clearly differs.
    as_levels
        Whether the exposure's numbers were taken as levels.
    is_weighed
        Whether rows were weighed by their inverse propensity.
    curve
        Of a dose whose effect bends: some doses, each against the middle one.
    """

    curved: tuple[str, ...] = ()
    products: tuple[tuple[str, ...], ...] = ()
    differs_by: tuple[str, ...] = ()
    as_levels: bool = False
    is_weighed: bool = False
    overlap: Overlap | None = None
    in_the_exposed: Effect | None = None
    curve: tuple[Effect, ...] = ()
    survival: Survival | None = None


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
        One column at a time, the farthest from the reported figure first.
    over_marginals
        The figure in each marginal that holds the exposure and the outcome.
    strongest
        The adjusted column that would bias the size most if it were hidden.
    mends
        A clause for each safe reading that was used.
    other_lags
        With lags: the exposure's effect from each other step.
    objection
        Why the figure is withheld, if it is.
    """

    exposure: str
    outcome: str
    ways: tuple[Adjustment, ...]
    found_earlier: tuple[str, ...] = ()
    later: tuple[str, ...] = ()
    unsettled: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    over_marginals: tuple[float, ...] = ()
    strongest: Confounder | None = None
    details: Details = Details()
    mends: tuple[str, ...] = ()
    other_lags: tuple[Effect, ...] = ()
    objection: Objection | None = None

    @property
    def reported(self) -> Adjustment:
        return self.ways[0]

    @property
    def lead(self) -> Effect:
        return clearest(self.reported.effects)

    def lead_of(self, way: Adjustment) -> Effect:
        """The same contrast under another way, or the row that says why it has no size."""
        return like(self.lead, way.effects)

    def reporting(self, way: str, rows: Effects) -> Self:
        return replace(self, ways=(Adjustment(way, rows),))

    def withheld(self, way: str, objection: Objection) -> Self:
        rows = withheld(self.exposure, self.outcome, objection)
        return replace(self.reporting(way, rows), objection=objection)
