"""How the replication moves under each reading of the paper, for docs/internals/replication.md.

Usage: ./run python benchmarks/readings.py FOLDER

Every reading uses the same DAGs, the first of the full study. FOLDER keeps checkpoints.

Rules 5 to 7 cannot run under the guard, so compare them with "No guard". The tails that they write
are read as any others: only ``-->`` is a directed edge, and no potentially directed path enters a
tail. So ``a --- b`` carries ancestry neither way, and ``a --o b`` may carry it only from a to b.

Shuffled marginals hold the same variables as the default's. The full table and the bootstrap
samples keep their order.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from markdown_table import print_table

from marginal import Study
from marginal.resampling import Workers
from marginal.study.claims import against, claims_table
from marginal.study.estimates import Estimates
from marginal.study.running import run_trials
from marginal.study.truth import TRUTHS

BASE = Study(graphs=15, verify=0)
REFITTED: dict[str, dict[str, Any]] = {
    "Default": {},
    "Signed weights": {"signed_weights": True},
    "Plain colliders": {"pdsep_colliders": "plain"},
    "No guard": {"prevent_cycles": False},
    "Rules 5 to 7": {"prevent_cycles": False, "selection_bias": True},
    "Shuffled marginals": {"shuffle_marginals": True},
}
RESCORED: dict[str, dict[str, Any]] = {
    "Counts": {"frequency": "count"},
    "Mean AUC": {"pooling": "mean"},
    "Claimed pairs": {"pairs": "claimed"},
}
SIGNS = {"yes": "✓", "no": "✗", "undecided": "?"}


def main(folder: Path) -> None:
    trials = {
        name: run_trials(replace(BASE, **changes), folder / name, Workers(-1, None, None))
        for name, changes in REFITTED.items()
    }
    claims = {
        name: claims_table(Estimates(replace(BASE, **changes), trials.get(name, trials["Default"])))
        for name, changes in (REFITTED | RESCORED).items()
    }
    for truth in TRUTHS:
        print_table(side_by_side({name: against(table, truth) for name, table in claims.items()}))


def side_by_side(claims: dict[str, pd.DataFrame]) -> pd.DataFrame:
    columns = {
        name: table["ours"].map("{:.2f} ".format) + table["reproduced"].map(SIGNS)
        for name, table in claims.items()
    }
    first = claims["Default"]
    return pd.DataFrame({"Claim": first["claim"], "Paper": first["paper"], **columns})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
