"""Effects and trials against a known truth. Prints the tables of docs/effects.md.

Usage: ./run python benchmarks/effects.py
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from markdown_table import print_table
from simulated import REPORTING_SEED, simulated
from voting import runs_on

from marginal.claims import LIKELY, Runs, answers_for
from marginal.claims.regression import Regressions
from marginal.claims.trials import trial
from pcalg_bridge import Knowledge
from pcalg_bridge.graphs import constrain

_LINEAR_KINDS = ("paper", "signed", "hubs")
_TABLES, _TRIALS = 240, 2000
# The differences between a trial's arms, in standard deviations. Half of the trials have none.
_DIFFERENCES = {"weak": (0.05, 0.3), "mixed": (0.05, 0.9)}


def likely_effects(seed: int, number: int) -> Iterator[dict[str, Any]]:
    """The likely claims of one table. Sizes and errors are in standard deviations."""
    case = simulated(_LINEAR_KINDS[number % len(_LINEAR_KINDS)], seed, number)
    design, fci, boss = runs_on(case.table, case.knowledge, 100)
    answers, regressions = answers_for(design.table, Runs(fci, boss, None)), Regressions(case.table)
    for row in answers.effects:
        i, j = fci.nodes.index(row.cause), fci.nodes.index(row.effect)
        if not LIKELY <= answers.probability[i, j] < 1:
            continue
        true, others = case.total_effects[i, j], set(range(len(fci.nodes))) - {i, j}
        on_all = regressions.fit(i, j, sorted(others), fill_gaps=True)
        assert on_all is not None
        size = (row.size_low + row.size_high) / 2 if np.isnan(row.size) else row.size
        yield {
            "true": case.truth[i, j],
            "tiers": case.knowledge is not None and bool(case.knowledge.tiers),
            "covers": row.size_low <= true <= row.size_high,
            "sign": row.sign == np.sign(true) if row.sign else np.nan,
            "error": abs(size - true) * row.in_deviations,
            "error_on_all": abs(on_all.sizes[0, 0] - true) * row.in_deviations,
        }


def effects_table(seed: int, tables: int) -> pd.DataFrame:
    numbers = range(200_000, 200_000 + tables)  # Apart from the tables of the other benchmarks.
    found = pd.DataFrame([row for number in numbers for row in likely_effects(seed, number)])
    true = found[found["true"]]
    groups = {
        "True ones": true,
        "True, without tiers": true[~true["tiers"]],
        "True, with tiers": true[true["tiers"]],
        "All, with the false": found,
    }
    return pd.DataFrame(
        {
            "Likely claims": name,
            "Count": f"{len(group):,}",
            "Interval covers": f"{group['covers'].mean():.1%}",
            "Sign right": f"{group['sign'].astype(float).mean():.1%}",
            "Mean error": group["error"].mean(),
            "Regression on every column": group["error_on_all"].mean(),
        }
        for name, group in groups.items()
    )


def one_trial(rng: np.random.Generator, differences: tuple[float, float]) -> dict[str, Any]:
    """Two or three arms, a baseline with gaps, and an outcome that is a number or yes and no."""
    rows, arms = round(np.exp(rng.uniform(np.log(50), np.log(2000)))), int(rng.integers(2, 4))
    arm, baseline = rng.integers(arms, size=rows), rng.normal(size=rows)
    difference = rng.uniform(*differences) * rng.choice([-1, 1]) if rng.random() < 0.5 else 0.0
    outcome = 0.5 * baseline + rng.normal(size=rows) + difference * (arm == 1)
    is_number = rng.random() < 0.5
    table = pd.DataFrame(
        {
            "arm": pd.Categorical(arm),
            "baseline": np.where(rng.random(rows) < 0.1, np.nan, baseline),
            "outcome": outcome if is_number else outcome > 0.5,
        }
    )
    known = constrain(Knowledge([["baseline"], ["outcome"]], randomized=["arm"]), list(table))
    assert known is not None
    probability, (row, *_) = trial(Regressions(table), known, 0, 2)
    covers = row.size_low <= difference <= row.size_high if is_number else np.nan
    return {"probability": probability, "true": difference != 0, "covers": covers}


def trials_table() -> pd.DataFrame:
    rng, rows = np.random.default_rng(REPORTING_SEED), []
    for name, differences in _DIFFERENCES.items():
        found = pd.DataFrame([one_trial(rng, differences) for _ in range(_TRIALS)])
        band = pd.cut(found["probability"], [0, 0.2, 0.5, LIKELY, 1], include_lowest=True)
        row = {"Effects": name}
        for limits, group in found.groupby(band, observed=True):
            said, true = group["probability"].mean(), group["true"].mean()
            row[f"Up to {limits.right}"] = f"{said:.0%} said, {true:.0%} true"
        absent = found[~found["true"]]
        row["Absent, called likely"] = f"{(absent['probability'] >= LIKELY).mean():.1%}"
        rows.append(row | {"Interval covers": f"{found['covers'].astype(float).mean():.1%}"})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    print_table(effects_table(REPORTING_SEED, _TABLES))
    print_table(trials_table())
