"""What the benchmarks of docs/internals/rankings.md share: DAGs, scores and intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from marginal.inputs import Stated, prepare
from marginal.resampling import Design, Draw, Scheme, Workers, plan_by_name, run_groups
from marginal.scores.tallies import Tally, tally
from marginal.study import Study, trial
from pcalg_bridge.graphs import true_ancestry

CHOOSING_SEED, REPORTING_SEED = 101, 202
SETTINGS = [(density, latents) for latents in (0, 4) for density in (0.1, 0.2)]
LEARNERS = {"mFCI": None, "boss": "boss"}
METRICS = {
    "auc": "AUC",
    "average_precision": "Average precision",
    "top_10_precision": "Top 10",
    "direction": "Direction",
}


def simulated(
    seed: int, density: float, latents: int, graph: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """A table of the study with this seed, and its true ancestry."""
    study = Study(seed=seed, latents=latents, shuffle_columns=True)
    table, dag = trial.simulated(study, density, graph)
    return table, true_ancestry(dag, list(table.columns))


def design_for(
    table: pd.DataFrame, learner: str | None, resamples: int | None, seed: int, n: int | None = None
) -> Design:
    """What `analyze` would do by default."""
    return prepare(table, Stated(learner=learner, n=n)).design(resamples=resamples, seed=seed)


def draws_of(design: Design, scheme: Scheme, count: int) -> list[Draw]:
    """Resamples of any kind and size, as `analyze` would draw them."""
    draws = plan_by_name(design.table.nodes, {scheme: count}, design.seed)[1:]
    return [draw._replace(plain=design.plain_bootstrap) for draw in draws]


def votes(design: Design, draws: Sequence[Draw]) -> Tally:
    done = run_groups({"all": design.requests(draws)}, Workers(1, None, False), {})[0]["all"]
    return tally([each.fit for each in done], design.table.nodes)


def scores(design: Design, draws: Sequence[Draw] | None = None) -> np.ndarray:
    """The signed score on `draws`. By default it is `analyze`'s, without its other fits."""
    return votes(design, draws or design.draws()[1:]).signed


def with_margin(values: pd.Series, form: str = ".3f") -> str:
    """The mean, and half of its 95% interval."""
    margin = values.sem() * stats.t.ppf(0.975, len(values) - 1)
    return f"{values.mean():{form}} ± {margin:{form}}"
