"""An analysis's answers: the probability of each claim, and the size of those that may be true.

They are worked out once, while the rows are at hand, and are then stored. So a saved result keeps
them, whatever becomes of the model.
"""

from dataclasses import dataclass

import numpy as np

from pcalg_bridge.independence import CheckedTable
from pcalg_bridge.notes import Note

from ..ancestry import ANCESTRAL
from ..dag import DagCheck
from ..effects import (
    FEW_DRAWS,
    MANY_DRAWS,
    Effect,
    Estimates,
    RegressionsByCause,
    Trial,
    adjustment_sets,
    estimates_for,
    imbalance_notes,
    learned_effects,
    loss_notes,
    trial_probabilities,
    without_code_order,
    without_size,
)
from ..inputs import Inputs
from ..probability import Learned, Runs, learned_probability
from ..scores import Run, is_claim, lags_of, read_only
from .evidence import MOSTLY
from .verdicts import LEANING, OPEN

_NEAREST_TO_CERTAIN = 0.001  # Only knowledge gives a 0 or a 1.
_MOST_SIZED_WITHOUT_A_MODEL = 1000
_NO_UNIT = "a rank test takes the effect's levels as an order, which has no unit"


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
    """

    probability: np.ndarray
    withheld: str | None = None
    effects: tuple[Effect, ...] = ()
    notes: tuple[Note, ...] = ()
    model: str | None = None
    estimates: Estimates | None = None
    robust: bool = True

    def __post_init__(self) -> None:
        read_only(self.probability)


def answers_for(inputs: Inputs, runs: Runs, check: DagCheck | None) -> Answers:
    """`check` is that of the user's DAG, if there is one."""
    table, exposure = inputs.table, inputs.question.exposure
    main, learned = runs.main, _learned(table, runs)
    probability = np.where(is_claim(main), learned.probability, np.nan)
    effects: list[Effect] = []
    notes, estimates = list(learned.notes), None

    if len(table.missing):  # A covariance matrix has no rows.
        frame = without_code_order(table.frame, inputs.code_order)
        draws, seed = FEW_DRAWS if exposure is None else MANY_DRAWS, main.settings.seed
        by_cause = RegressionsByCause(frame, table.structure, lags_of(main), draws, seed)
        effects += _learned_effects(table, by_cause, runs, probability)
        notes += by_cause.notes()
        trial = None
        if main.constraints is not None and main.constraints.randomized.any():
            trial = Trial(frame, table.structure, main.constraints, seed)
            pairs = _trial_pairs(main)
            effects += _trial_effects(trial, pairs, main, probability)
            notes += imbalance_notes(trial) + loss_notes(trial, pairs)
        if exposure is not None:
            estimates, more_notes = _estimates(by_cause, trial, runs, exposure, check)
            asked = (estimates.exposure, estimates.outcome)  # One pair has one size.
            effects = [row for row in effects if (row.cause, row.effect) != asked]
            effects += estimates.reported.effects
            notes += more_notes

    return Answers(
        probability=_with_knowledge(probability, main),
        withheld=runs.withheld,
        effects=tuple(effects),
        notes=tuple(notes),
        model=learned.model or None,
        estimates=estimates,
    )


def _learned(table: CheckedTable, runs: Runs) -> Learned:
    if runs.withheld is None and runs.second is not None:
        return learned_probability(table, runs.main, runs.second)
    return Learned(np.full(runs.main.score.shape, np.nan), (), "")


def _with_knowledge(probability: np.ndarray, main: Run) -> np.ndarray:
    probability = probability.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN).round(3)
    is_known = (main.settled != 0) & ~np.isnan(probability)
    probability[is_known] = main.settled[is_known] == ANCESTRAL
    return probability


def _learned_effects(
    table: CheckedTable,
    by_cause: RegressionsByCause,
    runs: Runs,
    probability: np.ndarray,
) -> list[Effect]:
    if runs.with_dags is None:
        return []
    rows, wanted = [], _to_be_sized(runs.main, runs.with_dags, probability)
    for cause in np.flatnonzero(wanted.any(axis=1)).tolist():
        sets = adjustment_sets(runs.with_dags, cause)
        suited = by_cause.suiting(cause, sets)
        regressions, sets = suited.regressions, list(map(suited.completed, sets))
        effects = np.flatnonzero(wanted[cause]).tolist()
        if table.options.test == "spearman":
            ordered = [k for k in effects if len(regressions.variables[k].terms) > 1]
            rows += [without_size(regressions, cause, effect, _NO_UNIT) for effect in ordered]
            effects = [effect for effect in effects if effect not in ordered]
        rows += learned_effects(regressions, runs.with_dags, cause, effects, sets)
    return rows


def _to_be_sized(main: Run, search: Run, probability: np.ndarray) -> np.ndarray:
    """The learned claims that may be true, and the known causes."""
    is_open = is_claim(main) & (main.settled >= 0)
    if main.constraints is not None:
        is_open[main.constraints.randomized] = False
    may_be_true = probability >= OPEN
    if np.isnan(probability).all():
        may_be_true = is_open & ((main.score >= LEANING) | (search.ancestor_share >= MOSTLY))
        support = np.nan_to_num(main.score) + search.ancestor_share
        best_supported = np.sort(support[may_be_true])[-_MOST_SIZED_WITHOUT_A_MODEL:]
        may_be_true &= support >= best_supported.min(initial=np.inf)
    return is_open & (may_be_true | (main.settled == ANCESTRAL))


def _trial_pairs(main: Run) -> list[tuple[int, int]]:
    assert main.constraints is not None
    could_cause = main.constraints.randomized[:, None] & (main.settled >= 0) & is_claim(main)
    return [(cause, effect) for cause, effect in np.argwhere(could_cause).tolist()]


def _trial_effects(
    trial: Trial, pairs: list[tuple[int, int]], main: Run, probability: np.ndarray
) -> list[Effect]:
    """Their probabilities replace the model's in `probability`."""
    comparisons = [trial.compare(*pair) for pair in pairs]
    log_factors = np.array([comparison.log_bayes_factor for comparison in comparisons])
    is_named = np.array([main.nodes[effect] == main.settings.outcome for _, effect in pairs], bool)
    for pair, value in zip(pairs, trial_probabilities(log_factors, is_named), strict=True):
        probability[pair] = value
    return [row for comparison in comparisons for row in comparison.effects]


def _estimates(
    by_cause: RegressionsByCause,
    trial: Trial | None,
    runs: Runs,
    exposure: str,
    dag: DagCheck | None,
) -> tuple[Estimates, list[Note]]:
    nodes = runs.main.nodes
    x, y = nodes.index(exposure), nodes.index(str(runs.main.settings.outcome))
    own_trial = trial if trial is not None and trial.known.randomized[x] else None
    return estimates_for(by_cause, own_trial, runs, x, y, dag)
