"""An analysis's answers: the probability of each claim, and the size of those that may be true.

They are worked out once, while the rows are at hand, and are then stored. So a saved result keeps
them, whatever becomes of the model.
"""

from dataclasses import dataclass

import numpy as np

from pcalg_bridge.independence import CheckedTable

from ..ancestry import ANCESTRAL
from ..scores import Run, read_only
from .effects import Effect, learned_effects, without_size
from .probability import learned_probability
from .regression import Regressions
from .runs import Runs
from .trials import imbalance_notes, trial
from .verdicts import OPEN

_NEAREST_TO_CERTAIN = 0.001  # Only knowledge gives a 0 or a 1.


@dataclass(frozen=True, eq=False)
class Answers:
    """What an analysis adds to its runs.

    Attributes
    ----------
    probability
        A row per cause and a column per effect; NaN where there is none.
    withheld
        Why the model gave no probability, or None. A randomised column has its own all the same.
    unfamiliar
        How the table differs from all that the model was fitted on.
    effects, notes
        The sizes, and what else the user must be told.
    """

    probability: np.ndarray
    withheld: str | None = None
    unfamiliar: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        read_only(self.probability)


def answers_for(table: CheckedTable, runs: Runs) -> Answers:
    main, boss = runs.main, None if runs.withheld else runs.second
    count, known = len(table.nodes), main.constraints
    probability = np.full((count, count), np.nan)
    notes: list[str] = []
    if boss is not None:
        learned = learned_probability(table, main, boss)
        probability, notes = learned.probability, list(learned.notes)
    has_rows = len(table.missing) > 0
    randomized = np.zeros(count, bool) if known is None else known.randomized & has_rows
    sized = (probability >= OPEN) | randomized[:, None] | (main.settled == ANCESTRAL)
    sized &= (main.settled >= 0) & ~np.eye(count, dtype=bool)
    if not isinstance(boss, Run):
        sized &= randomized[:, None]

    effects: list[Effect] = []
    if sized.any() or randomized.any():
        regressions = Regressions(table.frame)
        for cause, effect in np.argwhere(sized).tolist():
            if known is not None and randomized[cause]:
                probability[cause, effect], rows = trial(regressions, known, cause, effect)
                effects += rows
            elif table.options.test == "spearman" and len(regressions.variables[effect].terms) > 1:
                why = "a rank test takes the effect's levels as an order, which has no unit"
                effects.append(without_size(regressions, cause, effect, why))
            elif isinstance(boss, Run):
                effects += learned_effects(regressions, boss, cause, effect)
        if known is not None:
            notes += imbalance_notes(regressions, known)

    probability = probability.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN).round(3)
    is_known = (main.settled != 0) & ~np.isnan(probability)
    probability[is_known] = main.settled[is_known] == ANCESTRAL
    np.fill_diagonal(probability, np.nan)
    return Answers(probability, runs.withheld, (), tuple(effects), tuple(notes))
