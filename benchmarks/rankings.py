"""Which ranking finds true ancestry best: ``./run python benchmarks/rankings.py FOLDER``.

The winner is the ranking with the highest mean AUC over all DAGs of the choosing seed. The tables
report the other seed, and the Sachs data if its folder is given as a second argument.
"""

import sys
from pathlib import Path

from marginal._study.checkpoints import run_trials
from marginal._study.settings import Study
from marginal._workers import Workers

CHOOSING_SEED, REPORTING_SEED = 101, 202
LATENTS = (0, 4)


def study(seed: int, latents: int) -> Study:
    """`analyze`'s defaults. Columns are shuffled, so that their order cannot give the truth away."""
    return Study(
        variants=("mfci",),
        rule="extended",
        joint=True,
        shuffle_columns=True,
        graphs=25,
        latents=latents,
        seed=seed,
        verify=0,
    )


if __name__ == "__main__":
    for seed in (CHOOSING_SEED, REPORTING_SEED):
        for latents in LATENTS:
            run_trials(
                study(seed, latents),
                Path(sys.argv[1], f"seed-{seed}-latents-{latents}", "checkpoints"),
                Workers(1, None, True),
            )
