"""The effect of one exposure on one outcome, under each way of adjusting.

A set that a search picks drops weak confounders. So the way to report is every earlier column,
unless some columns' order is open and the user's DAG, which the table bears out, settles it, or the
rows are too few for so many columns.

The paper asks whether a claim survives leaving columns out. The same is asked of the size here: one
column at a time, and in each of the analysis's marginals.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from pcalg_bridge.errors import listing, quoted
from pcalg_bridge.notes import Note

from ..dag import DagCheck, adjustment_set
from ..probability import Runs
from ..scores import Run, columns_of
from .by_cause import RegressionsByCause, Suited
from .estimates import (
    EARLIER,
    LEARNED,
    NO_ADJUSTMENT,
    USERS_DAG,
    Confounder,
    Estimates,
    LeftOut,
    Way,
    clearest,
    like,
)
from .learned import adjustment_sets
from .overlap import overlap_notes
from .regression import Regressions
from .roles import Roles, roles_of
from .sizes import Effect, Given, pooled_effects, rounded, without_size
from .trials import Trial
from .within_clusters import within_clusters_notes

_ROWS_PER_TERM = 2  # A wide interval is better than a confounded one, so this is low.
_NO_VALID_SET = "your DAG has no set of measured columns that closes every confounding path"


class _Fits:
    """Regressions of the outcome on the exposure. Columns are known by their names."""

    def __init__(
        self, regressions: Regressions, exposure: str, outcome: str, always: Collection[str] = ()
    ) -> None:
        self.regressions, self._always = regressions, set(always)
        self._places = {variable.name: k for k, variable in enumerate(regressions.variables)}
        self.pair = exposure, outcome
        self.x, self.y = self._places[exposure], self._places[outcome]

    def given(self, names: Iterable[str]) -> Given:
        return tuple(sorted(self._places[name] for name in {*names, *self._always}))

    def effects(self, *sets: Iterable[str]) -> tuple[Effect, ...]:
        counts = Counter(map(self.given, sets))
        return tuple(pooled_effects(self.regressions, self.x, self.y, counts))

    def size(self, row: Effect, names: Iterable[str]) -> float:
        """Of the contrast of `row`, adjusted for these columns."""
        levels, variables = self.regressions.terms.levels, self.regressions.variables
        a = [levels[term] for term in variables[self.x].terms].index(row.cause_level)
        b = [levels[term] for term in variables[self.y].outcomes].index(row.effect_level)
        return rounded(self.regressions.slopes(self.x, self.y, self.given(names)).sizes[a, b])


def estimates_for(
    by_cause: RegressionsByCause,
    trial: Trial | None,
    runs: Runs,
    exposure: int,
    outcome: int,
    dag: DagCheck | None,
) -> tuple[Estimates, list[Note]]:
    """`trial` is given if the exposure is randomised."""
    nodes, roles = runs.main.nodes, roles_of(runs, exposure, outcome)

    def named(columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(nodes[column] for column in columns)

    if trial is None:
        suited = by_cause.suiting(exposure, [roles.earlier])
        fits = _Fits(suited.regressions, nodes[exposure], nodes[outcome])
        ways = _observational_ways(fits, runs, roles, suited, dag)
    else:
        baseline = trial.adjusted_for(exposure)
        own, _ = trial.regressions(exposure, outcome, baseline)
        fits = _Fits(own, nodes[exposure], nodes[outcome], named(trial.other_arms(exposure)))
        ways = _randomised_ways(fits, trial, exposure, outcome, named(baseline), dag)
        roles = roles._replace(found_earlier=(), found_later=(), unsettled=())  # By design.

    estimates = Estimates(
        exposure=nodes[exposure],
        outcome=nodes[outcome],
        ways=tuple(Way(adjustment, rows) for adjustment, rows in ways.items()),
        found_earlier=named(roles.found_earlier),
        later=named(sorted([*roles.known_later, *roles.found_later])),
        unsettled=named(roles.unsettled),
    )
    if math.isnan(estimates.lead.size):
        return estimates, []
    estimates = _with_sensitivity(estimates, fits, runs.main)
    if trial is not None:
        return replace(estimates, strongest=None), []
    given = fits.given(estimates.lead.adjusted_for)
    own_past = tuple(column for column in given if column in suited.own_copies)
    notes = overlap_notes(fits.regressions, fits.x, given, own_past)
    within = by_cause.within_clusters(exposure)
    if within is not None:
        notes += within_clusters_notes(within, fits.x, fits.y, given, estimates.lead)
    return estimates, notes + _tier_notes(estimates, fits, runs.main)


def _observational_ways(
    fits: _Fits, runs: Runs, roles: Roles, suited: Suited, dag: DagCheck | None
) -> dict[str, tuple[Effect, ...]]:
    """The rows of each way, the one to report first."""
    nodes, names = runs.main.nodes, suited.regressions.terms.names
    earlier = set(names(suited.completed(roles.earlier)))
    ways = {NO_ADJUSTMENT: fits.effects(()), EARLIER: fits.effects(earlier)}
    sets = [] if runs.with_dags is None else adjustment_sets(runs.with_dags, fits.x)
    if sets:
        named_sets = [set(names(suited.completed(each))) for each in sets]
        ways[LEARNED] = fits.effects(*(earlier & each for each in named_sets))
    if dag is not None:
        may_come_before = [*roles.earlier, *roles.unsettled, *roles.found_later]
        ways[USERS_DAG] = _by_the_dag(fits, dag, [nodes[column] for column in may_come_before])

    preferred = [EARLIER, LEARNED]
    if fits.regressions.rows_per_term(fits.x, fits.y, fits.given(earlier)) < _ROWS_PER_TERM:
        preferred.reverse()
    is_open = roles.unsettled or roles.found_earlier or roles.found_later or preferred[0] != EARLIER
    if (
        dag is not None
        and is_open
        and dag.leaves_valid(*fits.pair, clearest(ways[USERS_DAG]).adjusted_for)
    ):
        preferred.insert(0, USERS_DAG)
    with_a_size = [way for way in preferred if way in ways and clearest(ways[way]).clarity >= 0]
    reported = with_a_size[0] if with_a_size else EARLIER
    return {reported: ways[reported]} | ways


def _randomised_ways(
    fits: _Fits,
    trial: Trial,
    exposure: int,
    outcome: int,
    baseline: tuple[str, ...],
    dag: DagCheck | None,
) -> dict[str, tuple[Effect, ...]]:
    """The learned graphs give a randomised column no parents, so they add no way."""
    reported = tuple(trial.compare(exposure, outcome).effects)
    if math.isnan(clearest(reported).size):
        return {EARLIER: reported}
    ways = {NO_ADJUSTMENT: fits.effects(())}
    if dag is not None:
        ways[USERS_DAG] = _by_the_dag(fits, dag, baseline)
    arms = clearest(reported).other_arms
    return {EARLIER: reported} | {
        way: tuple(row._replace(robustness=math.nan, other_arms=arms) for row in rows)
        for way, rows in ways.items()
    }


def _by_the_dag(fits: _Fits, dag: DagCheck, usable: Collection[str]) -> tuple[Effect, ...]:
    names = adjustment_set(dag.dag, *fits.pair, usable)
    if names is None:
        return (without_size(fits.regressions, fits.x, fits.y, _NO_VALID_SET),)
    return fits.effects(names)


def _with_sensitivity(estimates: Estimates, fits: _Fits, main: Run) -> Estimates:
    lead = estimates.lead
    adjusted = set(lead.adjusted_for)
    optional = sorted(adjusted - set(lead.other_arms))
    left_out = [LeftOut(name, fits.size(lead, adjusted - {name})) for name in optional]
    pair = {estimates.exposure, estimates.outcome}
    history = adjusted - set(main.nodes)  # No marginal leaves it out.
    marginals = [set(fit.variables) | history for fit in main.of_kind("marginal")]
    confounders = [_confounder(fits, name, adjusted - {name}) for name in optional]
    return replace(
        estimates,
        ways=tuple(way._replace(differs_by=_difference(fits, lead, way)) for way in estimates.ways),
        left_out=tuple(sorted(left_out, key=lambda each: -abs(each.size - lead.size))),
        over_marginals=tuple(
            fits.size(lead, adjusted & held) for held in marginals if optional and pair <= held
        ),
        strongest=max(confounders, key=_squared_bias, default=None),
    )


def _difference(fits: _Fits, lead: Effect, way: Way) -> str | None:
    """If `way` is over a standard error from `lead`, the column that closes most of the gap."""
    row = like(lead, way.effects)
    own = set(row.adjusted_for)
    candidates = sorted(own ^ set(lead.adjusted_for))
    if not candidates or not abs(row.size - lead.size) > (lead.size_high - lead.size_low) / 4:
        return None
    return min(candidates, key=lambda name: abs(fits.size(lead, own ^ {name}) - lead.size))


def _confounder(fits: _Fits, name: str, others: set[str]) -> Confounder:
    regressions, given = fits.regressions, fits.given(others)
    column = sorted(set(fits.given([name])) - set(given))
    return Confounder(
        column=name,
        of_exposure=rounded(regressions.explained(fits.x, column, given)),
        of_outcome=rounded(regressions.explained(fits.y, column, [fits.x, *given])),
    )


def _squared_bias(confounder: Confounder) -> float:
    """In units of the estimate's own spread (Cinelli and Hazlett, 2020)."""
    return confounder.of_outcome * confounder.of_exposure / max(1 - confounder.of_exposure, 1e-9)


def _tier_notes(estimates: Estimates, fits: _Fits, main: Run) -> list[Note]:
    """The unsettled columns, those that would move the size most first."""
    if not estimates.unsettled or estimates.reported.adjustment == USERS_DAG:
        return []
    column_of = dict(zip(main.nodes, columns_of(main), strict=True))  # Tiers name columns.
    lead, exposure = estimates.lead, column_of[estimates.exposure]
    moves = {
        name: abs(fits.size(lead, [*lead.adjusted_for, name]) - lead.size)
        for name in estimates.unsettled
    }
    names = [column_of[name] for name in sorted(moves, key=lambda name: -moves[name])]
    names = list(dict.fromkeys(names))
    return [
        Note(
            "needs tiers",
            f"These columns need a tier: {quoted(names)}. Neither your knowledge nor the data say "
            f"whether they come before {exposure!r} or follow it, so they are not adjusted for. If "
            "one comes before, the estimate is confounded. Give the order with --tier, earliest "
            f"first, and put {exposure!r} in a tier of its own.",
            f"Not adjusted for {listing(names, 3)}: say with --tier which precede {exposure}.",
            columns=names,
            flags="--tier",
        )
    ]
