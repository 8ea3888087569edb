"""An analysis's answers: the probability of each claim, and the size of those that may be true.

They are worked out once, while the rows are at hand, and are then stored. So a saved result keeps
them, whatever becomes of the model.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..ancestry import ANCESTRAL
from ..dag import DagCheck
from ..doubts import Examined
from ..effects import Effect, Estimates, Trial
from ..inputs import Inputs
from ..notes import Note
from ..probability import Described, Learned, Runs, learned_probability
from ..scores import Run, read_only
from .asked import estimates_for, look_closely
from .sizing import ForSizes, Sizing, size_learned_claims, size_trial

_NEAREST_TO_CERTAIN = 0.001  # Only knowledge gives a 0 or a 1.
_EVEN_ODDS = 0.5  # Of the two readings of a doubt, of which only one may bear a claim out.


@dataclass(frozen=True, eq=False)
class Answers:
    """What an analysis adds to its runs.

    Attributes
    ----------
    probability
        A row per cause and a column per effect; NaN where there is none.
    withheld
        Why the model gave no probability, or None. A randomised column has its own all the same.
    effects, notes
        The sizes, and what else the user must be told.
    model
        The name of the model that gave the probabilities, if one did.
    estimates
        The effect of the exposure on the outcome, if the user asked for it.
    robust
        False for the sizes of format 3, which assumed equal variances and used complete rows.
    doubted
        The claims that hang on an open doubt. Their probability is halved, and their verdict open.
    """

    probability: np.ndarray
    withheld: str | None = None
    effects: tuple[Effect, ...] = ()
    notes: tuple[Note, ...] = ()
    model: str | None = None
    estimates: Estimates | None = None
    robust: bool = True
    doubted: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        read_only(self.probability)


class Groundwork(NamedTuple):
    """What the answers need of the table alone, and so can be worked out beside the fits."""

    examined: Examined
    dag_check: DagCheck | None  # Of the user's DAG, if there is one.
    described: Described | None  # For the model of probability, if it applies.
    regressions: ForSizes | None  # A covariance matrix has no rows for them.


def answers_for(inputs: Inputs, groundwork: Groundwork, runs: Runs) -> Answers:
    main, (examined, check, described, regressions) = runs.main, groundwork
    learned = Learned(np.full(main.score.shape, np.nan), (), "")
    if described and runs.second and runs.withheld is None:
        learned = learned_probability(inputs.table, described, main, runs.second)
    probability = np.where(main.is_claim, learned.probability, np.nan)
    model = learned.model or None
    if regressions is None:
        probability = _with_knowledge(probability, main)
        return Answers(probability, runs.withheld, notes=learned.notes, model=model)

    by_cause, trial = regressions.plain, None
    if main.constraints is not None and main.constraints.randomized.any():
        trial = Trial(by_cause.rows, main.constraints, main.settings.seed)
    sizing, estimates = Sizing(inputs, examined, runs, check, by_cause, trial, probability), None
    size_learned_claims(sizing, regressions.learned)
    look_closely(sizing)
    sizing.notes += by_cause.notes()
    size_trial(sizing)
    if inputs.question.exposure is not None:
        estimates = estimates_for(sizing)
        asked, details = (estimates.exposure, estimates.outcome), estimates.details
        sizing.effects.pop(asked, None)  # One pair has one size, and this one comes last.
        sizing.effects[asked] = estimates.reported.effects
        if estimates.lead.sign:
            sizing.doubted = [pair for pair in sizing.doubted if pair != asked]
        elif estimates.objection and not (details.curve or details.survival):
            sizing.doubted.append(asked)  # A curve, or hazards that cross, lack only one figure.

    doubted = tuple(dict.fromkeys(sizing.doubted))
    for pair in doubted:
        probability[sizing.place(pair)] *= _EVEN_ODDS
    return Answers(
        probability=_with_knowledge(probability, main),
        withheld=runs.withheld,
        model=model,
        effects=tuple(row for rows in sizing.effects.values() for row in rows),
        notes=(*learned.notes, *sizing.notes),
        estimates=estimates,
        doubted=doubted,
    )


def _with_knowledge(probability: np.ndarray, main: Run) -> np.ndarray:
    probability = probability.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN).round(3)
    is_known = (main.settled != 0) & ~np.isnan(probability)
    probability[is_known] = main.settled[is_known] == ANCESTRAL
    return probability
