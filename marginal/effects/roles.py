"""Which columns come before an exposure, and so may be adjusted for.

Adjusting for a column that follows the exposure can hide a part of its effect, or make a false one.
Knowledge settles a column where it can. Otherwise the data do, if most resamples' graphs agree that
it follows neither the exposure nor the outcome, or that it follows one of them.
"""

from typing import NamedTuple

import numpy as np

from ..ancestry import ANCESTRAL, NON_ANCESTRAL
from ..probability import Runs
from ..scores import lags_of, present_of, ratio
from .sizes import Given

_AGREED = 0.8  # The share of resamples from which the data settle a column.


class Roles(NamedTuple):
    """Every column but the exposure and the outcome is in one of these."""

    known_earlier: Given
    found_earlier: Given
    known_later: Given
    found_later: Given
    unsettled: Given

    @property
    def earlier(self) -> Given:
        return tuple(sorted([*self.known_earlier, *self.found_earlier]))

    def with_earlier(self, columns: set[int]) -> "Roles":
        others = Roles(*(tuple(k for k in role if k not in columns) for role in self))
        return others._replace(known_earlier=tuple(sorted({*self.known_earlier, *columns})))


def roles_of(runs: Runs, exposure: int, outcome: int) -> Roles:
    settled = runs.main.settled
    unplaced = set(range(len(settled))) - {exposure, outcome}

    def take(chosen: np.ndarray) -> Given:
        """The chosen columns that have no role yet."""
        taken = tuple(column for column in sorted(unplaced) if chosen[column])
        unplaced.difference_update(taken)
        return taken

    found_earlier, found_later = _by_the_data(runs, exposure, outcome)
    return Roles(
        known_earlier=take(settled[exposure] == NON_ANCESTRAL),
        known_later=take(
            (settled[:, exposure] == NON_ANCESTRAL) | (settled[exposure] == ANCESTRAL)
        ),
        found_earlier=take(found_earlier),
        found_later=take(found_later),
        unsettled=tuple(sorted(unplaced)),
    )


def _by_the_data(runs: Runs, exposure: int, outcome: int) -> tuple[np.ndarray, np.ndarray]:
    run = runs.with_dags or runs.main
    tally = run.tallies[run.edges_judged_by]
    is_no_cause = ratio(tally.non_ancestral, tally.held) >= _AGREED
    is_cause = tally.frequency >= _AGREED
    if lags_of(run)[exposure]:  # The present shows what it causes within one time.
        present = present_of(run)
        return is_no_cause[present[exposure], present], is_cause[present[exposure], present]
    return is_no_cause[exposure] & is_no_cause[outcome], is_cause[exposure] | is_cause[outcome]
