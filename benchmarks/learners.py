"""mFCI and the score search on simulated tables. Prints tables of docs/rankings.md.

Usage: ./run python benchmarks/learners.py [choice] [accuracy] [gaps] [peer]

Without a name it runs all four. `peer` needs causal-learn.
"""

import itertools
import random
import sys
import time

import numpy as np
import pandas as pd
from markdown_table import print_table
from scoring import (
    CHOOSING_SEED,
    LEARNERS,
    METRICS,
    REPORTING_SEED,
    design_for,
    scores,
    simulated,
    with_margin,
)
from threadpoolctl import threadpool_limits

from marginal import relations
from marginal.engine.boss import Dag, best_dag
from marginal.engine.kernels.bitsets import empty_sets
from marginal.engine.kernels.budget import new_budget
from marginal.engine.orientation import orient
from marginal.resampling import Scheme, plan_by_name
from marginal.scores import evaluate
from pcalg_bridge import PAG, FciOptions

SETTINGS = [(density, latents) for latents in (0, 4) for density in (0.1, 0.2)]


def choice() -> None:
    """Which kind of resample suits the score search."""
    rows = []
    for (density, latents), graph in itertools.product(SETTINGS, range(10)):
        table, truth = simulated(CHOOSING_SEED, density, latents, graph)
        design = design_for(table, "boss", None, graph)
        for scheme in (Scheme("bootstrap", 20), Scheme("joint", 15), Scheme("marginal", 15)):
            draws = plan_by_name(list(table.columns), {scheme: 50}, graph)[1:]
            rows.append({"Resamples": scheme.kind, **evaluate(scores(design, draws), truth)})
    print_table(
        pd.DataFrame(rows).groupby("Resamples").mean().rename(columns=METRICS).reset_index()
    )


def accuracy() -> None:
    rows = []
    for density, latents in SETTINGS:
        found: dict[str, list[dict[str, float]]] = {name: [] for name in LEARNERS}
        for graph in range(25):
            table, truth = simulated(REPORTING_SEED, density, latents, graph)
            for name, learner in LEARNERS.items():
                found[name].append(evaluate(scores(design_for(table, learner, 100, graph)), truth))
        fci, boss = map(pd.DataFrame, found.values())
        rows.append(
            {"Density": str(density), "Hidden": latents}
            | {"AUC, mFCI": with_margin(fci["auc"]), "AUC, boss": with_margin(boss["auc"])}
            | {"boss ahead by": with_margin(boss["auc"] - fci["auc"])}
            | {"Top 10, mFCI": fci["top_10_precision"].mean()}
            | {"Top 10, boss": boss["top_10_precision"].mean()}
        )
    print_table(pd.DataFrame(rows))


def gaps() -> None:
    """A tenth of the cells go missing at random. In a mixed table, 7 columns are categories."""
    rows = []
    for density, graph in itertools.product((0.1, 0.2), range(10)):
        numeric, truth = simulated(REPORTING_SEED, density, 0, graph)
        rng = np.random.default_rng([REPORTING_SEED, graph])
        cut = {k: pd.qcut(numeric[k], rng.integers(2, 5)).astype(str) for k in numeric.columns[:7]}
        missing = rng.random(numeric.shape) < 0.1
        for kind, table in {"numeric": numeric, "mixed": numeric.assign(**cut)}.items():
            for name, learner in LEARNERS.items():
                whole, gappy = (
                    evaluate(scores(design_for(each, learner, 50, graph)), truth)["auc"]
                    for each in (table, table.mask(missing))
                )
                rows.append((name, kind, whole, gappy, whole - gappy))
    found = pd.DataFrame(rows, columns=["Learner", "Table", "AUC, whole", "AUC, with gaps", "Loss"])
    summary = {"AUC, whole": "mean", "AUC, with gaps": "mean", "Loss": with_margin}
    print_table(found.groupby(["Learner", "Table"], sort=False).agg(summary).reset_index())


def peer() -> None:
    """Both sides fit the same resamples in turn, in one thread, and are timed by CPU time."""
    from causallearn.search.PermutationBased.BOSS import boss

    random.seed(REPORTING_SEED)
    aucs, seconds, leads = [], np.zeros(2), []
    for graph in range(6):
        table, truth = simulated(REPORTING_SEED, 0.2, 0, graph)
        design, totals = design_for(table, "boss", 12, graph), np.zeros((2, 20, 20))
        scores(design)  # Loads the compiled code.
        for draw in design.draws()[1:]:
            rows, columns = draw.rows(len(table)), list(draw.columns)
            assert rows is not None
            start = time.process_time()
            totals[0] += np.nan_to_num(scores(design, [draw]))
            middle = time.process_time()
            marks = boss(table.to_numpy()[rows][:, columns], verbose=False).graph
            seconds += middle - start, time.process_time() - middle
            sample, theirs = design.table.resample(rows, columns), _member(marks)
            totals[1][np.ix_(columns, columns)] += _claims(theirs)
            ours = best_dag(sample, None, None, new_budget())  # type: ignore[arg-type]
            leads.append(_bic(theirs, sample.for_r()[1]) - _bic(ours, sample.for_r()[1]))
        aucs.append([evaluate(total, truth)["auc"] for total in totals])
    auc, lead = pd.DataFrame(aucs), np.round(leads, 4)
    sides = {"Search": ["boss", "causal-learn"], "AUC": auc.mean()}
    sides |= {"Fits with the lower BIC": [(lead > 0).sum(), (lead < 0).sum()]}
    print_table(
        pd.DataFrame(sides | {"CPU seconds a fit": [f"{s:.4f}" for s in seconds / len(lead)]})
    )
    print(
        f"AUC ahead by {with_margin(auc[0] - auc[1])}; {seconds[1] / seconds[0]:.0f} times as fast."
    )


def _member(marks: np.ndarray) -> Dag:
    """A DAG of causal-learn's class: keep taking off a sink that makes no new collider."""
    p = len(marks)
    left, dag = set(range(p)), Dag(np.zeros((p, p), bool), np.zeros(p, int))

    def is_sink(y: int) -> bool:
        near = [x for x in left if marks[x, y]]
        joined = (marks[x, z] for x in near if marks[y, x] == -1 for z in near if x != z)
        return all(marks[x, y] == -1 for x in near) and all(joined)

    while left:
        sink = next(filter(is_sink, left))
        left.remove(sink)
        dag.parents[sink, [x for x in left if marks[x, sink]]] = True
        dag.place[sink] = len(left)
    return dag


def _claims(dag: Dag) -> np.ndarray:
    sets = dag.separating_sets(), empty_sets(len(dag.place))
    amat = orient(dag.adjacent, *sets, FciOptions.paper(), None, new_budget())
    return relations(PAG.from_amat(amat)).matrix


def _bic(dag: Dag, statistic: dict[str, np.ndarray]) -> float:
    """By causal-learn's own score."""
    from causallearn.score.LocalScoreFunction import local_score_BIC_from_cov as local

    data, penalty = (statistic["C"], statistic["n"]), {"lambda_value": 2}
    families = enumerate(map(np.flatnonzero, dag.parents))
    return sum(local(data, y, list(parents), penalty).item() for y, parents in families)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (choice, accuracy, gaps, peer)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
