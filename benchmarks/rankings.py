"""Which score and resample find true ancestry best for mFCI. Prints tables of docs/rankings.md.

Usage: ./run python benchmarks/rankings.py FOLDER [SACHS_TABLE SACHS_GRAPH]

The winner has the highest mean AUC over all DAGs of one seed. The tables report another seed.
FOLDER keeps checkpoints, so the same command resumes.
"""

import sys
from pathlib import Path

import pandas as pd
from markdown_table import print_table
from scipy import stats
from scoring import CHOOSING_SEED, LEARNERS, METRICS, REPORTING_SEED

import marginal
from pcalg_bridge import FciOptions


def accuracy(folder: Path, seed: int, latents: int) -> pd.DataFrame:
    """A row per ranking and DAG. Columns are shuffled, so that their order tells nothing."""
    study = marginal.Study(
        variants=("mfci",),
        rule="extended",
        joint=True,
        shuffle_columns=True,
        graphs=25,
        latents=latents,
        seed=seed,
        verify=0,
    )
    out = folder / f"seed-{seed}-latents-{latents}"
    marginal.replicate(out, study)
    table = pd.read_csv(out / "auc_by_graph.csv").assign(latents=latents)
    names = table["resampling"] + " " + table["size"].astype(str) + ", " + table["score"]
    return table.assign(Ranking=names.where(table["resampling"] != "none", "absolute correlation"))


def simulated(folder: Path) -> None:
    choosing, reporting = (
        pd.concat(accuracy(folder, seed, latents) for latents in (0, 4))
        for seed in (CHOOSING_SEED, REPORTING_SEED)
    )
    order = choosing.groupby("Ranking")["auc"].mean().sort_values(ascending=False)
    by_dag = reporting.pivot(index=["latents", "density", "graph"], columns="Ranking", values="auc")
    behind = by_dag.rsub(by_dag[order.index[0]], axis=0)
    margin = behind.sem() * stats.t.ppf(0.975, len(behind) - 1)
    overall = reporting.groupby("Ranking")[list(METRICS)].mean().rename(columns=METRICS)
    overall["AUC behind the winner"] = (
        behind.mean().map("{:.3f}".format) + " ± " + margin.map("{:.3f}".format)
    )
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
            rows[f"{name}, {test}"] = result.auc.loc[f"{result.main.settings.ranked_by}_signed"]
            if test == "fisher-z":
                baseline = result.auc.loc["abs_correlation"]
    found = pd.DataFrame(rows | {"absolute correlation": baseline}).T
    print_table(found.rename(columns=METRICS).rename_axis("Ranking").reset_index())


if __name__ == "__main__":
    simulated(Path(sys.argv[1]))
    if sys.argv[2:]:
        sachs(*sys.argv[2:])
