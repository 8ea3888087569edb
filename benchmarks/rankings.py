"""Which score and resample find true ancestry best for mFCI, for docs/internals/rankings.md.

Usage: ./run python benchmarks/rankings.py [SACHS_TABLE SACHS_GRAPH]

The winner has the highest mean AUC over all DAGs of one seed. The tables report another seed.
Each ranking gets 100 fits on each of 100 DAGs, drawn as `analyze` draws them. The number in its
name is the columns that a fit keeps. Sachs is analysed with the defaults, but for the test.
"""

import itertools
import sys

import pandas as pd
from markdown_table import print_table
from scoring import (
    CHOOSING_SEED,
    LEARNERS,
    METRICS,
    REPORTING_SEED,
    SETTINGS,
    design_for,
    draws_of,
    simulated,
    votes,
    with_margin,
)
from threadpoolctl import threadpool_limits

import marginal
from marginal._analysis import findings_of
from marginal.resampling import Scheme
from marginal.scores import evaluate
from pcalg_bridge import FciOptions

SCHEMES = [
    Scheme("bootstrap", 20),
    *(Scheme(kind, size) for kind in ("marginal", "joint") for size in (18, 15)),
]


def accuracy(seed: int) -> pd.DataFrame:
    """A row per ranking and DAG."""
    rows = []
    for (density, latents), graph in itertools.product(SETTINGS, range(25)):
        table, truth = simulated(seed, density, latents, graph)
        design = design_for(table, None, None, graph)
        rankings = {"absolute correlation": table.corr().abs().round(10).to_numpy()}
        for scheme in SCHEMES:
            counts = votes(design, draws_of(design, scheme, 100))
            rankings[f"{scheme.kind} {scheme.size}, signed"] = counts.signed
            rankings[f"{scheme.kind} {scheme.size}, frequency"] = counts.frequency
        dag = {"latents": latents, "density": density, "graph": graph}
        for name, matrix in rankings.items():
            rows.append({"Ranking": name, **dag, **evaluate(matrix, truth)})
    return pd.DataFrame(rows)


def compare_rankings() -> None:
    choosing, reporting = accuracy(CHOOSING_SEED), accuracy(REPORTING_SEED)
    order = choosing.groupby("Ranking")["auc"].mean().sort_values(ascending=False)
    by_dag = reporting.pivot(index=["latents", "density", "graph"], columns="Ranking", values="auc")
    behind = by_dag.rsub(by_dag[order.index[0]], axis=0)
    overall = reporting.groupby("Ranking")[list(METRICS)].mean().rename(columns=METRICS)
    overall["AUC behind the winner"] = behind.apply(with_margin)
    overall.insert(0, "AUC when choosing", order)
    print_table(overall.loc[order.index].reset_index())

    by_setting = by_dag.groupby(["latents", "density"]).mean().T
    by_setting.columns = [f"Density {d}, {k} latents" for k, d in by_setting.columns]
    print_table(by_setting.loc[order.index].reset_index())


def sachs(table: str, graph: str) -> None:
    frame, rows = marginal.read_table(table), {}
    for name, learner in LEARNERS.items():
        for test in ("fisher-z", "spearman"):
            options = FciOptions.paper(test=test)
            result = marginal.analyze(frame, options, learner=learner, truth=graph, n_jobs=1)
            assert result.auc is not None
            rows[f"{name}, {test}"] = result.auc.loc[
                f"{findings_of(result).main.settings.ranked_by}_signed"
            ]
            if test == "fisher-z":
                baseline = result.auc.loc["abs_correlation"]
    found = pd.DataFrame(rows | {"absolute correlation": baseline}).T
    print_table(found.rename(columns=METRICS).rename_axis("Ranking").reset_index())


if __name__ == "__main__":
    with threadpool_limits(1):
        compare_rankings()
        if sys.argv[1:]:
            sachs(*sys.argv[1:])
