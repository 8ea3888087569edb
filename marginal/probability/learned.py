"""The probability of each learned claim: the one way from the runs into the model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pcalg_bridge.independence import CheckedTable, Correlations, checked_table
from pcalg_bridge.notes import Note

from ..ancestry import NON_ANCESTRAL
from ..scores import Run
from .associations import associations_of
from .familiarity import traits, unfamiliar_notes
from .features import Observed
from .model import shipped_model
from .shares import shares_of


class Learned(NamedTuple):
    probability: np.ndarray  # A row per cause and a column per effect.
    notes: tuple[Note, ...]
    model: str  # The name of the model that gave it.


def learned_probability(table: CheckedTable, fci: Run, boss: Run) -> Learned:
    seen, model = observe(table, fci, boss), shipped_model()
    notes = unfamiliar_notes(traits(seen, table), model.limits)
    return Learned(model.probabilities(seen), notes, model.name)


def observe(table: CheckedTable, fci: Run, boss: Run) -> Observed:
    ruled_out = fci.settled == NON_ANCESTRAL
    associations = associations_of(_correlations(table), ruled_out)
    if table.structure.earlier:
        # Two random walks go together by chance alone, but not given the past of both.
        given_their_past = table.association() * ~np.eye(len(table.nodes), dtype=bool)
        associations = replace(associations, marginal=given_their_past)
    return Observed(
        shares=shares_of(fci, boss),
        associations=associations,
        ruled_out=ruled_out,
        distinct_values=table.frame.nunique().to_numpy(),
        has_clusters=table.structure.clusters is not None,
        has_lags=bool(table.structure.earlier),
    )


def _correlations(table: CheckedTable) -> Correlations:
    """G-squared has only counts, so its columns become indicators, as they do for boss."""
    if not isinstance(table.full, Correlations):
        table = checked_table(table.frame.astype("category"), replace(table.options, test="mixed"))
    assert isinstance(table.full, Correlations)
    return table.full
