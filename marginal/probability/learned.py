"""The probability of each learned claim: the one way from the runs into the model."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pcalg_bridge.graphs import Constraints
from pcalg_bridge.independence import CheckedTable, Correlations

from ..ancestry import NON_ANCESTRAL
from ..notes import Note
from ..patterns import factor_items
from ..scores import Run
from .associations import associations_of
from .familiarity import beyond_limits, traits, unfamiliar_notes
from .features import Observed
from .hidden_cause import readings_of
from .model import shipped_model
from .scope import ENOUGH_RESAMPLES
from .shares import Shares, shares_of

Described = Callable[[Shares], Observed]  # What the table shows, which awaits the learners' shares.

# The noise of a share falls as the root of the resamples. So does this margin for it, which leaves
# no claim likely with under 50 of them, and none possible with under 9.
_MARGIN = 1.5
_FEW_RESAMPLES = Note(
    "weak resamples",
    f"With under {ENOUGH_RESAMPLES} resamples, each probability is lowered to allow for their "
    "noise, and no learned claim is called likely. Leave out --resamples to settle them.",
    f"With under {ENOUGH_RESAMPLES} --resamples, probabilities are lowered, and none is likely.",
)


class Learned(NamedTuple):
    probability: np.ndarray  # A row per cause and a column per effect.
    notes: tuple[Note, ...]
    model: str  # The name of the model that gave it.


def learned_probability(table: CheckedTable, described: Described, fci: Run, boss: Run) -> Learned:
    seen, model = described(shares_of(fci, boss)), shipped_model()
    beyond = beyond_limits(traits(seen, table), model.limits)
    probability = model.probabilities(seen, beyond.any(axis=1).to_numpy())
    notes = unfamiliar_notes(beyond)
    resamples = fci.settings.resamples or ENOUGH_RESAMPLES
    if resamples < ENOUGH_RESAMPLES:
        probability *= 1 - _MARGIN / np.sqrt(resamples)
        notes += (_FEW_RESAMPLES,)
    return Learned(probability, notes, model.name)


def describe(table: CheckedTable, scored: CheckedTable, known: Constraints | None) -> Described:
    """`scored` is the table as boss takes it, with correlations also where FCI has counts."""
    sample, ruled_out = scored.full, np.zeros((len(table.nodes),) * 2, bool)
    assert isinstance(sample, Correlations)
    if known is not None:
        ruled_out = (known.settled == NON_ANCESTRAL) & ~np.eye(len(ruled_out), dtype=bool)
    associations = associations_of(sample, ruled_out)
    if table.structure.earlier:
        # Two random walks go together by chance alone, but not given the past of both.
        given_their_past = table.association() * ~np.eye(len(table.nodes), dtype=bool)
        associations = replace(associations, marginal=given_their_past)
    return functools.partial(
        Observed,
        associations=associations,
        ruled_out=ruled_out,
        distinct_values=table.frame.nunique().to_numpy(),
        is_item=np.isin(table.nodes, factor_items(table)),
        readings=readings_of(sample, known),
        has_lags=bool(table.structure.earlier),
    )
