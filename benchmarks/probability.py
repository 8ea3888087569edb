"""How often the probabilities are true in simulated tables, for docs/internals/probability.md.

Usage: ./run python benchmarks/probability.py --cache FOLDER [--jobs N]

The tables are of another seed than those that the model was fitted on.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from calibration import bands, claims_of, measures
from fit_model import ROUNDS, fitted, parser
from markdown_table import print_table
from observing import MIX, NETWORKS, UNRELATED, WITH_STRUCTURE, Case, simulated_cases
from simulated import FITTING_SEED, REPORTING_SEED

from marginal.claims import LIKELY
from marginal.output import charts
from marginal.probability.familiarity import beyond_limits
from marginal.probability.model import shipped_model

REPORTED_ROUNDS, UNRELATED_TABLES, NOISE_TABLES = 6, 40, 100
PLOT = Path(__file__).parent.parent / "docs" / "figures" / "calibration.png"


def groups_of(cases: Sequence[Case], claims: pd.DataFrame) -> dict[str, pd.DataFrame]:
    tiers, gaps, categories = (
        np.array([getattr(case, flag) for case in cases])[claims["table"]]
        for flag in ("has_tiers", "has_gaps", "has_categories")
    )
    return {
        "All": claims,
        "Without tiers": claims[~tiers],
        "With tiers or lags": claims[tiers],
        "With gaps": claims[gaps],
        "With categories": claims[categories],
    }


def plot(groups: dict[str, pd.DataFrame]) -> None:
    figure = charts.new_figure(5, 4.6)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="#BBBBBB", linewidth=0.8)
    styles = zip(groups.items(), ("black", *charts.COLOURS), "os^Dv", strict=False)
    for (name, claims), colour, marker in styles:
        found = bands(claims, np.linspace(0, 1, 11).tolist())
        width = 2.2 if name == "All" else 0.9
        style = {"color": colour, "marker": marker, "linewidth": width, "markersize": 4}
        axes.plot(found["said"], found["true"], label=name, **style)
    axes.set(xlabel="Probability given", ylabel="Share of those claims that are true")
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    PLOT.write_bytes(charts.png(figure, dpi=130))


def print_measures(groups: dict[str, pd.DataFrame]) -> None:
    print_table(pd.DataFrame([{"": name} | measures(claims) for name, claims in groups.items()]))


def print_false_alarms(claims: pd.DataFrame) -> None:
    for kind, own in claims.groupby("kind", sort=False):
        alarms = own.groupby("table")["probability"].max() >= LIKELY
        print(f"{kind}: a likely claim in {alarms.sum()} of {len(alarms)} tables.")


def without(learner: str, cases: Sequence[Case]) -> list[Case]:
    """As if that learner had said nothing."""
    silenced = []
    for case in cases:
        shares = case.seen.shares
        zeros = {name: 0 * share for name, share in vars(shares).items() if learner in name}
        silenced.append(case._replace(seen=replace(case.seen, shares=replace(shares, **zeros))))
    return silenced


def print_what_fci_adds(fitting: list[Case], cases: list[Case], claims: pd.DataFrame) -> None:
    by_inputs = {"Both": claims}
    by_inputs["boss alone"] = claims_of(without("fci", cases), fitted(without("fci", fitting)))
    rows = []
    for name, found in by_inputs.items():
        errors = (found["probability"] - found["true"]) ** 2
        brier = errors.groupby(found["table"]).mean().mean()
        rows.append({"Learners": name} | measures(found) | {"Brier score": f"{brier:.4f}"})
    print_table(pd.DataFrame(rows))


def main() -> None:
    given, model = parser(__doc__).parse_args(), shipped_model()
    cases = simulated_cases(MIX, REPORTED_ROUNDS, REPORTING_SEED, given.jobs, given.cache)
    claims = claims_of(cases, model)
    groups = groups_of(cases, claims)
    plot(groups)
    print_measures(groups | {"Networks": claims[claims["kind"].isin(list(NETWORKS))]})
    print_table(bands(claims).reset_index())
    print_measures(dict(iter(claims.groupby("kind", sort=False))))
    linked = claims.groupby("table")["true"].transform("any")
    print_measures(
        {f"{kind}, linked": claims[linked & (claims["kind"] == kind)] for kind in WITH_STRUCTURE}
    )
    mix = dict.fromkeys(UNRELATED, UNRELATED_TABLES) | {"noise": NOISE_TABLES}
    unrelated = simulated_cases(mix, 1, REPORTING_SEED, given.jobs, given.cache)
    print_false_alarms(claims_of(unrelated, model))
    warned = sum(beyond_limits(case.traits, model.limits).any(axis=None) for case in cases)
    print(f"{warned} of {len(cases)} tables are called unfamiliar.\n")
    fitting = simulated_cases(MIX, ROUNDS, FITTING_SEED, given.jobs, given.cache)
    print_what_fci_adds(fitting, cases, claims)


if __name__ == "__main__":
    main()
