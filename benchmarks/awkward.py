"""Right or silent: how often the answer to a question is a figure, and how often that misses."""

import argparse
import warnings
from typing import Any

import numpy as np
import pandas as pd
import studies
from markdown_table import print_table
from scipy.special import stdtrit

import marginal
from marginal.effects import Regressions

STRENGTHS = (0.3, 0.6, 1.0)
GROUPS = {"clean": studies.CLEAN, "curved": studies.CURVED, "awkward": studies.AWKWARD}


def outcome(study: studies.Study, is_linear: bool) -> dict[str, float]:
    """With tiers the resamples play no part in the answer, so they are few."""
    result = marginal.analyze(study.table, resamples=2, n_jobs=1, **study.keywords)
    assert result.estimates is not None
    first = result.estimates.iloc[0]
    if first.withheld:
        return {"answered": 0, "missed": 0}
    truth = (
        study.truth.get(first.cause_level, np.nan) if isinstance(study.truth, dict) else study.truth
    )
    found = {"answered": 1, "missed": float(not first.size_low <= truth <= first.size_high)}
    if is_linear:
        *others, x, y = study.table
        line = Regressions(study.table).errors(x, y, tuple(others))
        assert line is not None

        width = 2 * line.errors.item() * stdtrit(line.degrees.item(), 0.975)
        found["width"] = (first.size_high - first.size_low) / width
    return found


def row(name: str, make: Any, tables: int, seed: int, is_linear: bool) -> dict[str, str]:
    rng = np.random.default_rng([seed, *name.encode()])
    found = pd.DataFrame(
        outcome(make(rng, strength), is_linear) | {"strength": strength}
        for strength in STRENGTHS
        for _ in range(tables)
    )
    by_strength = found.groupby("strength").missed.mean()
    cells = {
        "Study": name,
        "Answered": f"{found.answered.mean():.0%}",
        "Missed": f"{found.missed.mean():.0%}",
    }
    if is_linear:
        return cells | {"Width": f"{found.width.mean():.2f}"}
    return cells | {"By strength": ", ".join(f"{share:.0%}" for share in by_strength)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", nargs="+", choices=list(GROUPS), default=list(GROUPS))
    parser.add_argument("--only", default="", help="a part of the studies' names")
    parser.add_argument("--tables", type=int, default=50, help="for each of three strengths")
    parser.add_argument("--seed", type=int, default=2028)
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    for group in asked.groups:
        chosen = {name: make for name, make in GROUPS[group].items() if asked.only in name}
        rows = [row(*each, asked.tables, asked.seed, group == "clean") for each in chosen.items()]
        print_table(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
