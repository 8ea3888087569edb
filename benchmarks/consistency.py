"""What consistency is good for, and how often the intervals of `compare` cover.

Usage: ./run python benchmarks/consistency.py [choosing] [coverage]

choosing  100 tables of 20 columns, as in learners.py, and 12 settings: four variants at three
          levels. Consistency is `p_ratio` on 40 marginals of 15 columns. Accuracy is the F1 score,
          and the precision, of the full graph's causes. A setting that claims no cause scores 0 by
          F1, has no precision, and cannot be chosen. A table on which none does is left out.
coverage  mFCI on 600 tables of 10 columns with two hidden variables, alone and in 600 random groups
          of each size. An interval covers if it holds the pooled figure of all 600.
"""

import itertools
import sys
from typing import Any

import numpy as np
import pandas as pd
from markdown_table import print_table
from scoring import REPORTING_SEED, SETTINGS, with_margin
from threadpoolctl import threadpool_limits

from marginal import Study, compare
from marginal._compare import _on_table, _Settings
from marginal.inputs import Stated
from marginal.resampling import Workers
from marginal.scores import comparison_table, over_tables
from marginal.study.trial import simulated
from pcalg_bridge import simulate

SHARES = ["p_ratio", "n_ratio", "precision", "recall", "marginal_auc", "bootstrap_auc"]


def choosing() -> None:
    kinds = list(itertools.product(SETTINGS, range(25)))
    tables = [
        simulated(Study(seed=REPORTING_SEED, latents=latents, shuffle_columns=True), density, graph)
        for (density, latents), graph in kinds
    ]
    settings: dict[str, Any] = {
        "alphas": [0.001, 0.01, 0.05],
        "marginal_sizes": [15],
        "resamples": 40,
    }
    rows = compare(tables, n_jobs=1, **settings).by_table
    assert rows is not None
    rows = rows[rows.groupby("table")["ancestral_claims"].transform("max") > 0].copy()
    rows["f1"] = (2 / (1 / rows["precision"] + 1 / rows["recall"])).fillna(0)
    rows["kind"] = [kinds[number - 1][0] for number in rows["table"]]
    default = rows.query("variant == 'mfci' and alpha == 0.05").set_index("table")

    def correlation(part: pd.DataFrame, pair: list[str]) -> float:
        return part[pair].corr("spearman").iloc[0, 1]

    pairs = [["p_ratio", each] for each in ("f1", "recall", "precision")]
    pairs.append(["ancestral_claims", "f1"])

    groups = {
        "All tables, under the default": default.groupby(lambda _: 0),
        "Tables of one density and number of hidden variables": default.groupby("kind"),
        "The settings of one table": rows.groupby("table"),
    }
    print_table(
        pd.DataFrame(
            {"Spearman's correlation among": name}
            | {" and ".join(pair): parts.apply(correlation, pair).mean() for pair in pairs}
            for name, parts in groups.items()
        )
    )

    def highest(measure: str) -> pd.DataFrame:
        claiming = rows.query("ancestral_claims > 0")
        return rows.loc[claiming.groupby("table")[measure].idxmax()].set_index("table")

    choices = {"The default": default, "The most consistent": highest("p_ratio")}
    choices["The best, by the truth"] = best = highest("f1")
    choices["Any, on average"] = rows.groupby("table")[["f1", "precision"]].mean()
    print_table(
        pd.DataFrame(
            {"Setting": name, "F1": chosen["f1"].mean(), "Precision": chosen["precision"].mean()}
            | {
                f"{each} above the default": with_margin((chosen[each] - default[each]).dropna())
                for each in ("f1", "precision")
            }
            for name, chosen in choices.items()
        )
    )
    hits = choices["The most consistent"]["f1"] >= best["f1"]
    print(f"The most consistent setting was among the best on {hits.sum()} of {len(hits)} tables.")


def coverage() -> None:
    tables = [simulate(10, 0.25, seed=seed, latents=2, shuffle=True) for seed in range(600)]
    settings = _Settings(("mfci",), (0.05,), (), {"marginal_sizes": [8], "resamples": 20})
    measured = [
        _on_table(table, Stated(truth=dag), settings, Workers(1, None, False)).measured[0]
        for table, dag in tables
    ]
    expected = comparison_table(over_tables(measured)).iloc[0]
    rng, rows = np.random.default_rng(REPORTING_SEED), []
    for count in (1, 3, 10, 30):
        groups = [[measured[k] for k in group] for group in rng.integers(600, size=(600, count))]
        runs = measured if count == 1 else map(over_tables, groups)
        found = comparison_table(run[0] for run in runs)
        row = {"Tables": count}
        for name in SHARES:
            low, high = found[[f"{name}_low", f"{name}_high"]].dropna().to_numpy().T
            row[name] = ((low <= expected[name]) & (expected[name] <= high)).mean()
        rows.append(row)
    print_table(pd.DataFrame(rows))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (choosing, coverage)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
