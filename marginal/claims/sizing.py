"""The sizes of the claims that may be true: the learned ones, and those of a trial."""

from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..ancestry import ANCESTRAL
from ..dag import DagCheck
from ..doubts import Doubt, Examined, claim_objection, first_objection, with_curves
from ..effects import (
    Effects,
    Fitted,
    RegressionsByCause,
    Trial,
    adjustment_sets,
    clearest,
    estimate,
    imbalance_notes,
    is_matched,
    log_bayes_factor,
    loss_notes,
    pooled_effects,
    trial_probabilities,
    withheld,
    without_size,
)
from ..inputs import Inputs, Pair
from ..notes import Note
from ..probability import Runs
from ..scores import Run
from .verdicts import LEANING, MOSTLY, OPEN, POSSIBLE

_MOST_SIZED_WITHOUT_A_MODEL = 1000
_LEAST_DAGS = 5
_FEW_DAGS = "too few of the score search's graphs make it a cause to say what to adjust for"
_NO_UNIT = "a rank test takes the effect's levels as an order, which has no unit"
_NO_UNIT_OF_TIME = "the cause stands for a time to an event, which has no unit"


@dataclass(eq=False)
class Sizing:
    """What sizes are worked out from, and then what has been found so far."""

    inputs: Inputs
    examined: Examined
    runs: Runs
    dag: DagCheck | None
    by_cause: RegressionsByCause
    trial: Trial | None
    probability: np.ndarray
    effects: dict[Pair, Effects] = field(default_factory=dict)
    doubted: list[Pair] = field(default_factory=list)  # The claims that do not survive a doubt.
    notes: list[Note] = field(default_factory=list)

    def place(self, pair: Pair) -> tuple[int, int]:
        return self.runs.main.nodes.index(pair[0]), self.runs.main.nodes.index(pair[1])


class ForSizes(NamedTuple):
    """The regressions that sizes come from."""

    plain: RegressionsByCause
    learned: RegressionsByCause  # The same, unless learned claims take some numbers as levels.


def regressions_for(inputs: Inputs, examined: Examined, seed: int) -> ForSizes:
    plain = RegressionsByCause(inputs.measured(), seed)
    if not examined.curves.coded or inputs.table.options.test == "spearman":
        return ForSizes(plain, plain)
    return ForSizes(plain, RegressionsByCause(examined.curves.with_levels(plain.rows), seed))


def size_learned_claims(sizing: Sizing, by_cause: RegressionsByCause) -> None:
    main, search, curves = sizing.runs.main, sizing.runs.with_dags, sizing.examined.curves
    if search is None:
        return
    doubts, by_ranks = sizing.examined.doubts, sizing.inputs.table.options.test == "spearman"
    if by_cause is not sizing.by_cause:
        doubts = [doubt.with_levels(curves.with_levels) for doubt in doubts]
    straight: dict[Pair, Effects] = {}
    for x, wanted in enumerate(_to_be_sized(main, search, sizing.probability)):
        cause, effects = main.nodes[x], list(compress(main.nodes, wanted))
        found = _of_cause(by_cause, search, cause, effects, by_ranks) if effects else {}
        straight |= {(cause, effect): found[effect] for effect in effects}
    may_confound = {
        cause: set(compress(main.nodes, is_possible))
        for cause, is_possible in zip(main.nodes, (main.settled >= 0).T.tolist(), strict=True)
    }
    curved = with_curves(by_cause.rows, curves, straight, may_confound)
    sizing.effects = straight | curved
    for pair, rows in curved.items():
        if any(row.sign for row in straight[pair]) and not clearest(rows).sign:
            sizing.doubted.append(pair)
    for doubt in doubts:
        _withhold(sizing, replace(doubt), by_cause, may_confound)  # Its regressions end here.


def size_trial(sizing: Sizing) -> None:
    """A trial's probabilities replace the model's. An effect that is in doubt has none."""
    trial, main = sizing.trial, sizing.runs.main
    if trial is None:
        return
    of_arms = trial.known.randomized[:, None] & main.is_claim
    pairs = [(main.nodes[x], main.nodes[y]) for x, y in np.argwhere(of_arms & (main.settled >= 0))]
    pairs = [(x, y) for x, y in pairs if y == main.settings.outcome or not trial.came_before(x, y)]
    log_factors = np.full(len(pairs), np.nan)
    for k, pair in enumerate(pairs):
        fitted = trial.compare(*pair)
        if not isinstance(fitted, Fitted):
            sizing.effects[pair] = fitted
            continue
        objection = first_objection(sizing.examined.doubts, sizing.by_cause, fitted)
        sizing.effects[pair] = fitted.shown(objection)
        if objection is None:
            log_factors[k] = log_bayes_factor(fitted)
    is_named = np.array([effect == main.settings.outcome for _, effect in pairs], bool)
    sizing.probability[of_arms] = 0  # Of what came before.
    for pair, value in zip(pairs, trial_probabilities(log_factors, is_named), strict=True):
        sizing.probability[sizing.place(pair)] = value
    sizing.notes += imbalance_notes(trial) + loss_notes(trial, pairs)


def _of_cause(
    by_cause: RegressionsByCause, search: Run, cause: str, effects: list[str], by_ranks: bool
) -> dict[str, Effects]:
    """Each effect is pooled over the sets of the DAGs in which it follows the cause."""
    if by_cause.rows.is_a_time(cause):
        return {effect: without_size(cause, effect, _NO_UNIT_OF_TIME) for effect in effects}
    learned = adjustment_sets(search, cause)
    regressions, found, counts = by_cause.of_cause(cause, learned), {}, {}
    completed = {each: by_cause.completed(regressions, cause, each) for each in set(learned)}
    sets = {given: k for k, given in enumerate(sorted(set(completed.values())))}
    set_of_dag = np.array([sets[completed[each]] for each in learned], int)
    follows = search.dag_ancestors[:, search.nodes.index(cause)]
    for effect in effects:
        own = set_of_dag[follows[:, search.nodes.index(effect)]]
        if by_ranks and len(regressions.variables[effect].terms) > 1:
            found[effect] = without_size(cause, effect, _NO_UNIT)
        elif len(own) < min(_LEAST_DAGS, max(1, len(learned))):
            found[effect] = without_size(cause, effect, _FEW_DAGS)
        else:
            counts[effect] = np.bincount(own, minlength=len(sets))
    for effect, rows in pooled_effects(regressions, cause, list(sets), counts).items():
        if by_cause.rows.is_a_time(effect) or is_matched(regressions, effect):  # It needs a ratio.
            row = clearest(rows)
            comparison = by_cause.comparison(cause, effect, row.adjusted_for)
            rows = estimate(comparison).shown() if row.has_figure else (row,)
        found[effect] = rows
    return found


def _to_be_sized(main: Run, search: Run, probability: np.ndarray) -> np.ndarray:
    """The learned claims that may be true, and the known causes."""
    is_open = main.is_claim & (main.settled >= 0)
    if main.constraints is not None:
        is_open[main.constraints.randomized] = False
    may_be_true = probability >= OPEN
    if np.isnan(probability).all():
        may_be_true = is_open & ((main.score >= LEANING) | (search.ancestor_share >= MOSTLY))
        support = np.nan_to_num(main.score) + search.ancestor_share
        best_supported = np.sort(support[may_be_true])[-_MOST_SIZED_WITHOUT_A_MODEL:]
        may_be_true &= support >= best_supported.min(initial=np.inf)
    return is_open & (may_be_true | (main.settled == ANCESTRAL))


def _withhold(
    sizing: Sizing, doubt: Doubt, by_cause: RegressionsByCause, may_confound: dict[str, set[str]]
) -> None:
    """The sizes that do not survive `doubt`. A note names those that would have been listed."""
    listed, columns = [], []
    for pair, rows in sizing.effects.items():
        row, is_listed = clearest(rows), not sizing.probability[sizing.place(pair)] < POSSIBLE
        others = may_confound[row.cause] if is_listed else set()
        objection = claim_objection(doubt, by_cause, row, others)
        if objection is not None:
            sizing.effects[pair] = withheld(*pair, objection)
            sizing.doubted.append(pair)
            if is_listed:
                listed.append(pair)
                columns += doubt.bears_on(by_cause, *pair, row.adjusted_for)
    if listed:
        (cause, effect), more = listed[0], f" and {len(listed) - 1:,} more" * (len(listed) > 1)
        harm = f"No size for {by_cause.column_of(cause)} on {effect}{more}"
        sizing.notes.append(doubt.note(list(dict.fromkeys(columns)), harm, listed))
