"""Trials against a known truth. Prints the tables of docs/guide/trials.md.

Usage: ./run python benchmarks/trials.py

Each table goes through the code that `analyze` runs for a randomised column, which needs no graph.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markdown_table import print_table
from scipy.special import expit, ndtr, ndtri

from marginal.claims import LIKELY
from marginal.effects import Fitted, Trial, log_bayes_factor
from marginal.effects.bayes_factors import trial_probabilities
from marginal.inputs import Measured
from pcalg_bridge import Knowledge
from pcalg_bridge.graphs import constrain
from pcalg_bridge.independence import INDEPENDENT, RowStructure

SEED = 2026
_TRIALS, _WITH_DROPOUT, _WITH_MANY_OUTCOMES = 1000, 500, 300
_OUTCOMES = 20
# The differences between a trial's arms, in standard deviations. Half of the trials have none.
_DIFFERENCES = {"weak": (0.05, 0.3), "mixed": (0.05, 0.9)}


class Case(NamedTuple):
    treated: float = 0.5  # The share of the rows, or of the clusters.
    spread: float = 1  # Of the treated arm's outcome, against the control's.
    rate: float | None = None  # Of a yes or no outcome, in the control.
    dropout: bool = False
    clusters: int = 0


CASES = {
    "Arms 1:1": Case(),
    "Arms 1:9": Case(0.1),
    "Arms 1:9, the small one 4 times as spread": Case(0.1, spread=4),
    "Arms 1:9, the large one 4 times as spread": Case(0.1, spread=0.25),
    "Yes or no, 30%, arms 1:9": Case(0.1, rate=0.3),
    "Yes or no, 3%, arms 1:1": Case(rate=0.03),
    "Yes or no, 3%, arms 1:9": Case(0.1, rate=0.03),
    "Dropout": Case(dropout=True),
    "Dropout, arms 1:4, twice as spread": Case(0.2, spread=2, dropout=True),
    "Dropout, yes or no, 20%": Case(rate=0.2, dropout=True),
    "12 clusters": Case(clusters=12),
    "12 clusters, 3 treated": Case(0.25, clusters=12),
    "12 clusters, yes or no, 20%": Case(rate=0.2, clusters=12),
    "50 clusters, arms 1:4, twice as spread": Case(0.2, spread=2, clusters=50),
}


def simulated(
    case: Case, has_effect: bool, rng: np.random.Generator
) -> tuple[pd.DataFrame, RowStructure, float]:
    """A baseline with gaps, an interim visit, and the outcome; and the true effect."""
    rows, structure = round(np.exp(rng.uniform(np.log(100), np.log(2000)))), INDEPENDENT
    units = np.arange(rows)
    if case.clusters:
        sizes = np.exp(rng.normal(rng.uniform(1.5, 4), 0.6, case.clusters)).clip(2, 100)
        units = np.repeat(np.arange(case.clusters), sizes.astype(int))
        rows, structure = len(units), RowStructure(units)
    count = units[-1] + 1
    arm = (rng.permutation(count) < round(case.treated * count))[units]
    shared = rng.uniform(0.02, 0.4) * bool(case.clusters)  # The intraclass correlation.
    baseline, interim, later = (
        np.sqrt(shared) * rng.normal(size=count)[units]
        + np.sqrt(1 - shared) * rng.normal(size=rows)
        for _ in range(3)
    )
    spread = np.where(arm, case.spread, 1)
    interim = 0.5 * baseline + np.sqrt(0.75) * interim * spread
    outcome = 0.7 * interim + np.sqrt(0.51) * later * spread  # Standard normal in the control.
    effect = rng.uniform(0.1, 0.6) * has_effect
    if case.rate is None:
        outcome = outcome + effect * arm
    else:
        outcome = (outcome + effect * arm > ndtri(1 - case.rate)).astype(float)
        effect = ndtr(ndtri(case.rate) + effect) - case.rate if has_effect else 0
    if case.dropout:  # The treated who do badly at first leave: about a third of that arm.
        outcome[rng.random(rows) < expit(np.where(arm, -1 - 1.5 * interim, -3))] = np.nan
    baseline[rng.random(rows) < 0.1] = np.nan
    columns = {"arm": arm, "baseline": baseline, "interim": interim, "outcome": outcome}
    return pd.DataFrame(columns), structure, effect


def compared(table: pd.DataFrame, structure: RowStructure, *outcomes: str) -> list[Fitted]:
    names = list(table)
    tiers = [["baseline"], [name for name in names if name not in ("arm", "baseline")]]
    known = constrain(Knowledge(tiers, randomized=["arm"]), names)
    assert known is not None
    trial = Trial(Measured(table, structure), known)
    found = (trial.compare("arm", outcome) for outcome in outcomes)
    return [each for each in found if isinstance(each, Fitted)]


def probabilities(comparisons: list[Fitted]) -> np.ndarray:
    log_factors = np.array(list(map(log_bayes_factor, comparisons)))
    return trial_probabilities(log_factors, np.zeros(len(comparisons), bool))


def coverage(name: str, case: Case, rng: np.random.Generator) -> dict[str, Any]:
    found = []
    for number in range(_WITH_DROPOUT if case.dropout else _TRIALS):
        table, structure, effect = simulated(case, number % 2 == 1, rng)
        if table["outcome"].nunique() < 2:  # `analyze` refuses a constant column.
            continue
        comparisons = compared(table, structure, "outcome")
        (row,) = comparisons[0].rows
        is_likely = probabilities(comparisons)[0] >= LIKELY
        found.append((row.size_low <= effect <= row.size_high, is_likely, effect != 0))
    covers, likely, true = np.array(found).T
    return {
        "Trials": name,
        "Interval covers": f"{covers.mean():.1%}",
        "Absent, called likely": f"{likely[~true].mean():.1%}",
        "Present, called likely": f"{likely[true].mean():.0%}",
    }


def calibration(name: str, rng: np.random.Generator) -> dict[str, str]:
    found = []
    for _ in range(2 * _TRIALS):
        table, structure, _ = simulated(Case(), False, rng)
        difference = rng.uniform(*_DIFFERENCES[name]) * (rng.random() < 0.5)
        table["outcome"] += difference * table["arm"]
        found.append((probabilities(compared(table, structure, "outcome"))[0], difference != 0))
    claims = pd.DataFrame(found, columns=["said", "true"])
    bands = pd.cut(claims["said"], [0, 0.2, 0.5, LIKELY, 1], include_lowest=True)
    return {"Effects": name} | {
        f"Up to {band.right}": f"{group['said'].mean():.0%} said, {group['true'].mean():.0%} true"
        for band, group in claims.groupby(bands, observed=True)
    }


def any_likely_of_many(correlation: float, rng: np.random.Generator) -> float:
    """The share of trials without any effect in which some outcome has a likely cause."""
    names, count = [f"y{k}" for k in range(_OUTCOMES)], 0
    for _ in range(_WITH_MANY_OUTCOMES):
        table, structure, _ = simulated(Case(), False, rng)
        own = rng.normal(size=(len(table), _OUTCOMES)) * np.sqrt(1 - correlation)
        table[names] = own + np.sqrt(correlation) * table[["outcome"]].to_numpy()
        table = table.drop(columns=["interim", "outcome"])
        count += probabilities(compared(table, structure, *names)).max() >= LIKELY
    return count / _WITH_MANY_OUTCOMES


def main() -> None:
    streams = (np.random.default_rng([SEED, number]) for number in range(100))
    print_table(pd.DataFrame([coverage(name, CASES[name], next(streams)) for name in CASES]))
    print_table(pd.DataFrame([calibration(name, next(streams)) for name in _DIFFERENCES]))
    for correlation in (0, 0.5):
        share = any_likely_of_many(correlation, next(streams))
        print(f"{_OUTCOMES} outcomes correlated by {correlation}: a likely cause in {share:.1%}.")


if __name__ == "__main__":
    main()
