"""How often the probabilities are true. Prints the tables of docs/probability.md, and its plot.

Usage: ./run python benchmarks/probability.py [--jobs N] [--cache FOLDER]

The tables are of another seed than those that the model was fitted on.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from fit_model import TABLES, arguments, fitted
from markdown_table import print_table
from simulated import FITTING_SEED, KINDS, REPORTING_SEED
from voting import Voted, all_voted

from marginal.claims import LIKELY
from marginal.claims.familiarity import unfamiliar
from marginal.claims.model import Model, shipped_model
from marginal.output import charts

REPORTED_TABLES = 1000
PLOT = Path(__file__).parent.parent / "docs" / "figures" / "calibration.png"
_BANDS = [0, 0.2, 0.4, 0.6, 0.8, 1]
_LEAST_IN_A_BAND = 30  # Claims. With fewer, chance alone would pass any limit.


def claims_of(tables: Iterable[Voted], model: Model) -> pd.DataFrame:
    """A row for each pair that the model judges."""
    parts = [
        pd.DataFrame(
            {
                "table": table.number,
                "probability": model.probabilities(table.votes)[table.counted],
                "true": table.truth[table.counted],
            }
        )
        for table in tables
    ]
    return pd.concat(parts, ignore_index=True)


def bands(claims: pd.DataFrame, limits: Sequence[float]) -> pd.DataFrame:
    band = pd.cut(claims["probability"], limits, include_lowest=True)
    found = claims.groupby(band, observed=True).agg(
        said=("probability", "mean"), true=("true", "mean"), claims=("true", "size")
    )
    return found[found["claims"] >= _LEAST_IN_A_BAND]


def measures(tables: Sequence[Voted], model: Model) -> dict[str, str]:
    claims = claims_of(tables, model)
    likely = claims[claims["probability"] >= LIKELY]
    found = bands(claims, _BANDS)
    gaps = found["true"] - found["said"]
    causes = claims["true"].sum()
    return {
        "Tables": f"{len(tables):,}",
        "Likely claims": f"{len(likely):,}",
        "True": f"{likely['true'].mean():.0%}" if len(likely) else "-",
        "Causes found": f"{likely['true'].sum() / causes:.0%}" if causes else "-",
        "False, a table": f"{(~likely['true']).sum() / len(tables):.2f}",
        "Worst band": f"{gaps.iloc[gaps.abs().argmax()]:+.2f}",
    }


def groups_of(tables: Sequence[Voted]) -> dict[str, list[Voted]]:
    return {
        "All": list(tables),
        "Without tiers": [table for table in tables if not table.has_tiers],
        "With tiers": [table for table in tables if table.has_tiers],
        "With gaps": [table for table in tables if table.has_gaps],
        "With categories": [table for table in tables if table.has_categories],
    }


def plot(tables: Sequence[Voted], model: Model) -> None:
    figure = charts.new_figure(5, 4.6)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="#BBBBBB", linewidth=0.8)
    styles = zip(groups_of(tables).items(), ("black", *charts.COLOURS), "os^Dv", strict=False)
    for (name, group), colour, marker in styles:
        found = bands(claims_of(group, model), np.linspace(0, 1, 11).tolist())
        width = 2.2 if name == "All" else 0.9
        style = {"color": colour, "marker": marker, "linewidth": width, "markersize": 4}
        axes.plot(found["said"], found["true"], label=name, **style)
    axes.set(xlabel="Probability given", ylabel="Share of those claims that are true")
    axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    PLOT.write_bytes(charts.render(figure, "png", dpi=130))


def main() -> None:
    given, model = arguments(__doc__), shipped_model()
    tables = all_voted(REPORTING_SEED, REPORTED_TABLES, given.jobs, given.cache)
    fitting = all_voted(FITTING_SEED, TABLES, given.jobs, given.cache)
    rows = [{"": name} | measures(group, model) for name, group in groups_of(tables).items()]
    print_table(pd.DataFrame(rows))
    print_table(bands(claims_of(tables, model), np.linspace(0, 1, 11).tolist()).reset_index())
    rows = []
    for kind in KINDS:
        own = [table for table in tables if table.kind == kind]
        unseen = measures(own, fitted([table for table in fitting if table.kind != kind]))
        left_out = f"{unseen['True']} of {unseen['Likely claims']}"
        rows.append({"Kind": kind} | measures(own, model) | {"True, if left out": left_out})
    print_table(pd.DataFrame(rows))
    noise = claims_of([table for table in tables if table.kind == "noise"], model)
    silent = noise.groupby("table")["probability"].max() < LIKELY
    print(f"No likely claim in {silent.sum()} of {len(silent)} tables of pure noise.")
    warned = sum(bool(unfamiliar(table.traits, model.traits)) for table in tables)
    print(f"{warned} of {len(tables)} tables are called unfamiliar.")
    plot(tables, model)


if __name__ == "__main__":
    main()
