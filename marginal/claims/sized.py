"""The sizes of the claims that may be true: the learned ones, and those of a trial."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..ancestry import ANCESTRAL
from ..doubts import Doubt, Examined, claim_objection, first_objection, with_curves, with_levels
from ..effects import (
    Effect,
    Fitted,
    RegressionsByCause,
    Trial,
    adjustment_sets,
    clearest,
    estimate,
    learned_effects,
    log_bayes_factor,
    needs_a_ratio,
    trial_probabilities,
    withheld,
    without_size,
)
from ..notes import Note
from ..probability import Runs
from ..scores import Run, is_claim
from .evidence import MOSTLY
from .verdicts import LEANING, OPEN, POSSIBLE

_MOST_SIZED_WITHOUT_A_MODEL = 1000
_NO_UNIT = "a rank test takes the effect's levels as an order, which has no unit"
_NO_UNIT_OF_TIME = "the cause stands for a time to an event, which has no unit"
Pair = tuple[str, str]


class Sized(NamedTuple):
    """`doubted` has the claims that do not survive a doubt."""

    effects: list[Effect]
    doubted: list[Pair]
    notes: list[Note]


def learned_sizes(
    examined: Examined,
    runs: Runs,
    by_cause: RegressionsByCause,
    probability: np.ndarray,
    by_ranks: bool,
) -> Sized:
    """`by_ranks` says whether the test was one of ranks."""
    main, nodes = runs.main, runs.main.nodes
    if runs.with_dags is None:
        return Sized([], [], [])
    doubts = examined.doubts
    if examined.curves.coded and not by_ranks:
        levelled = functools.partial(with_levels, curves=examined.curves)
        by_cause = RegressionsByCause(levelled(by_cause.rows), main.settings.seed)
        doubts = [doubt.with_levels(levelled) for doubt in doubts]
    wanted = _to_be_sized(main, runs.with_dags, probability)
    straight = list(_learned_rows(by_cause, runs.with_dags, wanted, by_ranks))
    may_confound = pd.DataFrame(main.settled >= 0, nodes, nodes)
    curved = with_curves(by_cause.rows, examined.curves, straight, may_confound)
    by_pair: dict[Pair, list[Effect]] = {}
    for row in curved:
        by_pair.setdefault((row.cause, row.effect), []).append(row)
    had_a_sign = {(row.cause, row.effect) for row in straight if row.sign}
    doubted = [
        pair
        for pair, rows in by_pair.items()
        if pair in had_a_sign and not clearest(tuple(rows)).sign
    ]

    notes = []
    for doubt in doubts:
        listed: list[Effect] = []
        for pair, rows in by_pair.items():
            row = clearest(tuple(rows))
            is_listed = not probability[nodes.index(row.cause), nodes.index(row.effect)] < POSSIBLE
            earlier = may_confound.index[may_confound[row.cause]] if is_listed else ()
            objection = claim_objection(doubt, by_cause, row, earlier) if row.has_figure else None
            if objection is not None:
                rows[:] = withheld(*pair, objection)
                doubted.append(pair)
                listed += [row] * is_listed
        notes += _notes(doubt, by_cause, listed)
    return Sized([row for rows in by_pair.values() for row in rows], doubted, notes)


def trial_pairs(main: Run, trial: Trial) -> list[tuple[int, int]]:
    """Each randomised column with each that it could cause."""
    could_cause = trial.known.randomized[:, None] & (main.settled >= 0) & is_claim(main)
    pairs = map(tuple, np.argwhere(could_cause).tolist())
    return [
        (x, y)
        for x, y in pairs
        if main.nodes[y] == main.settings.outcome or not trial.came_before(x, y)
    ]


def trial_sizes(
    examined: Examined,
    main: Run,
    by_cause: RegressionsByCause,
    trial: Trial,
    probability: np.ndarray,
) -> list[Effect]:
    """Their probabilities replace the model's in `probability`. One that is in doubt has none."""
    pairs = trial_pairs(main, trial)
    effects: list[Effect] = []
    log_factors = np.full(len(pairs), np.nan)
    for k, (x, y) in enumerate(pairs):
        fitted, names = trial.compare(x, y), (main.nodes[x], main.nodes[y])
        if not isinstance(fitted, Fitted):
            effects += fitted
            continue
        doubt = first_objection(examined.doubts, by_cause, fitted)
        objection = doubt or fitted.objection
        effects += fitted.rows if objection is None else withheld(*names, objection)
        if doubt is None:
            log_factors[k] = log_bayes_factor(fitted)
    is_named = np.array([main.nodes[y] == main.settings.outcome for _, y in pairs], bool)
    probability[trial.known.randomized[:, None] & is_claim(main)] = 0  # Of what came before.
    for pair, value in zip(pairs, trial_probabilities(log_factors, is_named), strict=True):
        probability[pair] = value
    return effects


def _learned_rows(
    by_cause: RegressionsByCause, search: Run, wanted: np.ndarray, by_ranks: bool
) -> Iterator[Effect]:
    nodes = search.nodes
    for cause in np.flatnonzero(wanted.any(axis=1)).tolist():
        sets = adjustment_sets(search, cause)
        own = by_cause.of_cause(cause, sets)
        regressions, sets = own.regressions, list(map(own.completed, sets))
        for effect in np.flatnonzero(wanted[cause]).tolist():
            if by_cause.rows.is_a_time(nodes[cause]):
                yield without_size(regressions, cause, effect, _NO_UNIT_OF_TIME)
            elif by_ranks and len(regressions.variables[effect].terms) > 1:
                yield without_size(regressions, cause, effect, _NO_UNIT)
            else:
                rows = learned_effects(regressions, search, cause, [effect], sets)
                yield from (
                    _as_ratios(by_cause, rows)
                    if needs_a_ratio(by_cause.rows, regressions, effect)
                    else rows
                )


def _as_ratios(by_cause: RegressionsByCause, rows: list[Effect]) -> tuple[Effect, ...]:
    row = clearest(tuple(rows))
    if not row.has_figure:
        return (row,)
    fitted = estimate(by_cause.comparison(row.cause, row.effect, row.adjusted_for))
    return (
        fitted.rows
        if fitted.objection is None
        else withheld(row.cause, row.effect, fitted.objection)
    )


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


def _notes(doubt: Doubt, by_cause: RegressionsByCause, rows: list[Effect]) -> list[Note]:
    """On the claims that would have been listed with their size."""
    if not rows:
        return []
    each = (doubt.bears_on(by_cause, row.cause, row.effect, row.adjusted_for) for row in rows)
    columns = list(dict.fromkeys(name for names in each for name in names))
    first, *others = (f"{by_cause.column_of(row.cause)} on {row.effect}" for row in rows)
    more = f" and {len(others):,} more" if others else ""
    return [
        doubt.note(columns, f"No size for {first}{more}", [(row.cause, row.effect) for row in rows])
    ]
