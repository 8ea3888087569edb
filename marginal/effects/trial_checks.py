"""What a trial's reader must know beside its effects: imbalance at baseline, and losses by arm."""

import numpy as np
import pandas as pd

from pcalg_bridge.common import listing, quoted

from ..notes import Note
from .regression import Regressions, structure_for
from .trials import Trial

_IMBALANCE = 0.05
_GROSS_IMBALANCE = 0.001  # After allowing for the number of columns.
_FEW_LOST = 0.05  # Of every arm. Such losses are only a detail.


def bears_on_a_trial(note: Note) -> bool:
    """These kinds doubt the tests behind a graph, and a trial's estimate uses none."""
    of_tests = ("hidden factors", "missed link", "few shared rows", "unshown edge", "earlier risk")
    return note.kind not in of_tests


def imbalance_notes(trial: Trial) -> list[Note]:
    """The columns that are no later than a randomised one, and yet differ between its arms."""
    known, names = trial.known, trial.frame.columns
    p_values = {
        (arm, other): _p_value(trial, arm, other)
        for arm in trial.arms
        for other in names[known.unlinked[trial.place(arm)] & ~known.randomized]
    }
    notes = []
    for arm in trial.arms:
        own = {other: p for (cause, other), p in p_values.items() if cause == arm}
        uneven = sorted((other for other in own if own[other] < _IMBALANCE), key=own.__getitem__)
        gross = [other for other in uneven if own[other] * len(p_values) < _GROSS_IMBALANCE]
        if gross:
            notes.append(_doubt(arm, gross, own[gross[0]]))
        elif uneven:
            text = (
                f"Imbalance: the randomised {arm!r} goes with {quoted(uneven)} (p < {_IMBALANCE}), "
                "which it cannot cause. That is no more than chance can give, and its effects are "
                "adjusted for the earlier tiers."
            )
            notes.append(Note("imbalance", text, columns=[arm, *uneven]))
    return notes


def loss_notes(trial: Trial, pairs: list[tuple[str, str]]) -> list[Note]:
    """For each randomised cause of `pairs`, how many rows of each arm lack each outcome."""
    notes = []
    for cause in dict.fromkeys(cause for cause, _ in pairs):
        outcomes = [effect for other, effect in pairs if other == cause]
        by_arm = trial.frame[outcomes].isna().groupby(_arms(trial, cause).to_numpy())
        lost, rows = by_arm.sum(), by_arm.size()
        worst_share = lost.div(rows, axis=0).max().sort_values(ascending=False, kind="stable")
        affected = worst_share.index[worst_share > 0]
        if len(affected):
            grave = worst_share.index[worst_share > _FEW_LOST]
            notes.append(_losses(cause, lost[affected], rows, list(grave)))
    return notes


def _p_value(trial: Trial, cause: str, other: str) -> float:
    """Of the contrast that differs most, times the number of contrasts."""
    from scipy.special import stdtr

    columns = [cause, other, *trial.other_arms(cause)]
    held = trial.terms.holding(*columns)
    if held.sum() < 3:
        return 1
    structure = structure_for(trial.frame[cause], trial.structure).of_rows(held)
    regressions = Regressions(trial.frame.loc[held, columns], structure)
    asked = cause, other, tuple(columns[2:])
    both_vary = regressions.of([cause]) and regressions.of([other])
    fit = regressions.errors(*asked) if both_vary else None
    if fit is None:
        return 1
    t = np.abs(regressions.sizes(*asked)) / np.maximum(fit.errors, 1e-300)
    return float(np.nanmin(2 * stdtr(fit.degrees, -t)) * t.size)


def _doubt(arm: str, columns: list[str], p_value: float) -> Note:
    p = f"p = {p_value:.1g}" if p_value > 1e-99 else "p < 1e-99"
    return Note(
        "doubtful randomisation",
        f"Doubt that {arm!r} was randomised: its arms differ in {quoted(columns)} far more than "
        f"chance would give ({p}), though it cannot cause that. Its effects and their "
        "probabilities assume that it was, and can be false. If whole groups were randomised, name "
        "them with --cluster. If such a column came after the treatment, put it in a later tier. "
        "Otherwise use --exposure in place of --randomized.",
        f"Doubt that {arm} was randomised, and so its effects: its arms differ in {columns[0]} "
        f"({p}).",
        columns=[arm, *columns],
    )


def _arms(trial: Trial, cause: str) -> pd.Series:
    """Each row's arm in words; NaN where it is in none that this column compares."""
    column, variable = trial.frame[cause], trial.terms.variables[cause]
    is_a_dose = variable.reference is None
    arms = pd.Series("all" if is_a_dose else variable.reference, column.index).where(column.notna())
    for term in () if is_a_dose else variable.terms:
        arms[trial.terms.recorded[:, term] == 1] = trial.terms.levels[term]
    in_other_arms = trial.terms.recorded[:, trial.terms.of(trial.other_arms(cause))] == 1
    return arms.mask(in_other_arms.any(axis=1))


def _losses(arm: str, lost: pd.DataFrame, rows: pd.Series, grave: list[str]) -> Note:
    """`lost` has a row for each arm, and a column for each outcome, the worst first."""
    by_outcome = [
        f"{outcome!r} in "
        + listing(f"{counts[level]:,} of {rows[level]:,} ({level})" for level in rows.index)
        for outcome, counts in lost.items()
    ]
    worst, shares = lost.columns[0], lost.iloc[:, 0] / rows
    ends = dict.fromkeys([shares.idxmax(), shares.idxmin()])
    extremes = " and ".join(f"{shares[level]:.0%} of {arm} = {level}" for level in ends)
    if len(rows) == 1:  # A dose has no arms.
        extremes = f"{shares.max():.0%} of the rows"
    return Note(
        "losses" if grave else "gaps",
        f"Losses by arm of {arm!r}: {'; '.join(by_outcome)}. The effects hold if the arm and the "
        "other columns explain who was lost. If the lost outcome itself does, they are biased.",
        f"{worst} is lost in {extremes}; other columns must explain who.",
        columns=[arm, *lost.columns],
        groups=[(arm, outcome) for outcome in grave],
    )
