"""The probability of each learned claim: the one way from the runs into the model."""

from typing import NamedTuple

import numpy as np

from pcalg_bridge.independence import CheckedTable
from pcalg_bridge.notes import Note

from ..scores import Run
from .familiarity import traits, unfamiliar
from .model import shipped_model
from .votes import votes_of


class Learned(NamedTuple):
    probability: np.ndarray  # A row per cause and a column per effect.
    notes: tuple[Note, ...]
    model: str  # The name of the model that gave it.


def learned_probability(table: CheckedTable, fci: Run, boss: Run) -> Learned:
    votes, model = votes_of(fci, boss, table.association(), table.rows), shipped_model()
    differences = unfamiliar(traits(votes, table), model.traits)
    notes = (unfamiliar_note(differences),) if differences else ()
    return Learned(model.probabilities(votes), notes, "logistic-1")


def unfamiliar_note(differences: list[str]) -> Note:
    return Note(
        "unfamiliar table",
        "Doubt the probabilities: this table is unlike any that their model saw, since "
        f"{', and '.join(differences)}.",
    )
