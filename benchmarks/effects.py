"""The sizes of likely claims against a known truth. A table of docs/internals/effects.md.

Usage: ./run python benchmarks/effects.py
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import simulated_rows
from markdown_table import print_table
from simulated import simulated

from marginal import Analysis, analyze
from marginal._analysis import findings_of
from marginal.claims import LIKELY
from pcalg_bridge import FitError, InputError

SEED = 2026
_LINEAR_KINDS = ("paper", "signed", "hubs")
_TABLES = 80  # Of each group.
_QUICK: dict[str, Any] = {"resamples": 50, "n_jobs": 1}


def of_independent_rows(number: int, gaps: bool) -> tuple[Analysis, pd.DataFrame, pd.DataFrame]:
    """An analysis, which pairs are causes, and their total effects."""
    case = simulated(_LINEAR_KINDS[number % len(_LINEAR_KINDS)], SEED, number)
    table, names = case.table, list(case.table)
    if gaps:  # A column loses up to half of its cells, the more the higher another one is.
        rng = np.random.default_rng([SEED, number])
        whole, *others = rng.permutation(names)[:4]
        pressure = table[whole].rank(pct=True)
        lost = {name: table[name].mask(rng.random(len(table)) < pressure / 2) for name in others}
        table = table.assign(**lost)
    result = analyze(table, knowledge=case.knowledge, **_QUICK)
    truth, effects = (pd.DataFrame(each, names, names) for each in (case.truth, case.total_effects))
    return result, truth, effects


def of_dependent_rows(
    number: int, kind: str, hidden: bool
) -> tuple[Analysis, pd.DataFrame, pd.DataFrame]:
    rng = np.random.default_rng([SEED, number])
    case = simulated_rows.KINDS[kind](rng, linked=True, hidden=hidden)
    return analyze(case.table, **case.arguments, **_QUICK), case.truth, case.total_effects


def likely_effects(
    result: Analysis, truth: pd.DataFrame, effects: pd.DataFrame
) -> Iterator[dict[str, Any]]:
    """Those between two numbers. Errors are in standard deviations."""
    for pair, (row, *_) in findings_of(result).effects_by_pair.items():
        true = effects.loc[row.cause, row.effect]
        if LIKELY <= findings_of(result).probability[pair] < 1 and not (
            row.has_levels or np.isnan(true)
        ):
            yield {
                "true": truth.loc[row.cause, row.effect],
                "covers": row.size_low <= true <= row.size_high,
                "sign": row.sign == np.sign(true) if row.sign else np.nan,
                "error": abs(row.size - true) * row.in_deviations,
            }


def measured(name: str, analysed: Any, *settings: Any) -> dict[str, Any]:
    rows: list[dict[str, Any]] = []
    for number in range(_TABLES):
        try:
            rows += likely_effects(*analysed(number, *settings))
        except (InputError, FitError):
            continue
    found = pd.DataFrame(rows)
    true = found[found["true"]]
    return {
        "Tables": name,
        "True claims": f"{len(true):,}",
        "Interval covers": f"{true['covers'].mean():.1%}",
        "Sign right": f"{true['sign'].astype(float).mean():.1%}",
        "Mean error": true["error"].mean(),
        "Covers, with the false": f"{found['covers'].mean():.1%}",
    }


if __name__ == "__main__":
    groups = [
        measured("Independent rows", of_independent_rows, False),
        measured("The same with gaps", of_independent_rows, True),
    ]
    for kind in simulated_rows.KINDS:
        groups.append(measured(kind.capitalize(), of_dependent_rows, kind, True))
        groups.append(measured("The same, nothing hidden", of_dependent_rows, kind, False))
    print_table(pd.DataFrame(groups))
