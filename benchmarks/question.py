"""The effect of one exposure against a known truth. Prints the table of docs/internals/effects.md.

Usage: ./run python benchmarks/question.py
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markdown_table import print_table
from scipy.special import expit, ndtr

from marginal import analyze
from marginal._analysis import findings_of
from marginal.effects import EARLIER, LEARNED, NO_ADJUSTMENT
from pcalg_bridge import InputError, Knowledge

SEED = 2026
_TABLES, _RESAMPLES = 300, 20


class Case(NamedTuple):
    tiers: bool = True
    yes_or_no: bool = False  # The outcome.
    gaps: bool = False
    clusters: bool = False
    hidden: int = 0  # Confounders that are left out of the table.


CASES = {
    "With tiers": Case(),
    "A yes or no outcome": Case(yes_or_no=True),
    "Gaps and dropout": Case(gaps=True),
    "20 to 100 clusters": Case(clusters=True),
    "One confounder hidden": Case(hidden=1),
    "Without tiers": Case(tiers=False),
}


def cohort(case: Case, rng: np.random.Generator) -> tuple[pd.DataFrame, dict[str, Any], float]:
    """Weak confounders, an exposure, mediators and an outcome; its arguments; the true effect."""
    rows = round(np.exp(rng.uniform(np.log(300), np.log(3000))))
    count, mediators = int(rng.integers(4, 11)), int(rng.integers(1, 3))
    site = rng.integers(rng.integers(20, 101), size=rows)

    def weights(*shape: int) -> np.ndarray:
        return rng.lognormal(np.log(0.15), 0.6, shape) * rng.choice([-1, 1], shape, p=[0.3, 0.7])

    def noise() -> np.ndarray:
        return rng.normal(size=rows) + case.clusters * 0.5 * rng.normal(size=100)[site]

    earlier = np.zeros((rows, count))
    for k in range(count):
        column = noise() + earlier @ (weights(count) * (rng.random(count) < 0.4))
        earlier[:, k] = 2 * (column > 0) if rng.random() < 1 / 3 else column
    exposure = noise() + earlier @ weights(count)
    if case.yes_or_no or rng.random() < 0.5:
        exposure = 1.0 * (exposure > np.quantile(exposure, rng.uniform(0.5, 0.85)))
    into, out_of = 2 * weights(mediators), 2 * weights(mediators)
    between = np.column_stack([noise() + earlier @ weights(count) for _ in into])
    effect = weights(1).item() + into @ out_of
    untreated = earlier @ weights(count) + between @ out_of
    between += exposure[:, None] * into
    outcome = untreated + effect * exposure + noise()
    if case.yes_or_no:
        cut = np.quantile(outcome, rng.uniform(0.5, 0.9))
        outcome = 1.0 * (outcome > cut)
        effect = float(np.mean(ndtr(untreated + effect - cut) - ndtr(untreated - cut)))

    confounders = [f"c{k}" for k in range(count)]
    table = pd.DataFrame(earlier, columns=confounders).assign(x=exposure, y=outcome)
    table[[f"m{k}" for k in range(mediators)]] = between
    if case.gaps:
        table["y"] = table["y"].mask(rng.random(rows) < expit(-1.5 + between[:, 0]))
        table[confounders] = table[confounders].mask(rng.random(earlier.shape) < 0.05)
    hidden = rng.choice(confounders, case.hidden, replace=False)
    table = table.drop(columns=hidden)
    arguments: dict[str, Any] = {"exposure": "x", "outcome": "y"}
    if case.tiers:
        arguments["knowledge"] = Knowledge([["c*"], ["x"], ["m*"], ["y"]])
    if case.clusters:
        table, arguments["cluster"] = table.assign(site=site), "site"
    return table, arguments, effect


def coverage(name: str, number: int) -> dict[str, str]:
    covered, asked_for_tiers = [], []
    for table_number in range(_TABLES):
        table, arguments, effect = cohort(
            CASES[name], np.random.default_rng([SEED, number, table_number])
        )
        try:
            result = analyze(table, resamples=_RESAMPLES, n_jobs=1, **arguments)
        except InputError:
            continue
        estimates = result.estimates
        assert estimates is not None
        covers = (estimates["size_low"] <= effect) & (effect <= estimates["size_high"])
        covered.append(dict(zip(estimates["adjustment"], covers, strict=True), first=covers[0]))
        asked_for_tiers.append(
            any(note.kind == "needs tiers" for note in findings_of(result).notes)
        )
    shares = pd.DataFrame(covered).mean()
    return {
        "Cohorts": name,
        "Tables": str(len(covered)),
        "Reported": f"{shares['first']:.1%}",
        **{way.capitalize(): f"{shares[way]:.0%}" for way in (EARLIER, LEARNED, NO_ADJUSTMENT)},
        "Asks for tiers": f"{np.mean(asked_for_tiers):.0%}",
    }


if __name__ == "__main__":
    print_table(pd.DataFrame([coverage(name, number) for number, name in enumerate(CASES)]))
