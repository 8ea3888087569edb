"""mFCI and the score search on simulated tables. Prints tables of docs/internals/rankings.md.

Usage: ./run python benchmarks/learners.py [choice] [accuracy] [gaps] [peer] [others]

Without a name it runs all five. The last two need causal-learn.

choice    40 DAGs of the seed on which settings are chosen, with 50 resamples. Joint samples and
          marginals keep 15 columns.
accuracy  25 DAGs of each setting, with 100 resamples, each in a random order of the columns.
          `analyze` draws more by default.
gaps      10 DAGs of each density, with no hidden variable, and 50 resamples. A mixed table has 7
          columns cut into 2 to 4 categories.
peer      12 plain bootstrap samples of each of six tables of density 0.2, with a penalty of
          2 log n. Both sides' DAGs are read in the same way, and both BICs are computed here. Our
          time includes drawing the sample, orienting the PAG and reading its relations.
others    The comparison of docs/guide/learners.md, on 20 tables of 12 columns with two hidden
          variables, and with pcalg's other learners too.
"""

import itertools
import random
import sys
import time
from dataclasses import replace
from importlib import metadata

import numpy as np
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
    scores,
    simulated,
    with_margin,
)
from threadpoolctl import threadpool_limits

from marginal import compare, relations
from marginal.engine.boss import Dag, best_dag
from marginal.engine.kernels.bitsets import empty_sets
from marginal.engine.kernels.budget import new_budget
from marginal.engine.orientation import orient
from marginal.engine.penalties import PENALTY
from marginal.resampling import Scheme
from marginal.scores import evaluate
from pcalg_bridge import PAG, FciOptions, causal_learn_fci, simulate


def choice() -> None:
    """Which kind of resample suits the score search."""
    rows = []
    for (density, latents), graph in itertools.product(SETTINGS, range(10)):
        table, truth = simulated(CHOOSING_SEED, density, latents, graph)
        design = design_for(table, "boss", None, graph)
        for scheme in (Scheme("bootstrap", 20), Scheme("joint", 15), Scheme("marginal", 15)):
            draws = draws_of(design, scheme, 50)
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
    """Both sides fit the same resamples in turn, in one thread, and are timed by CPU time.

    causal-learn takes every row for a fresh one, so these are plain bootstrap samples.
    """
    from causallearn.search.PermutationBased.BOSS import boss

    random.seed(REPORTING_SEED)
    parameters = {"lambda_value": _lambda_for(PENALTY)}
    aucs, seconds, leads = [], np.zeros(2), []
    for graph in range(6):
        table, truth = simulated(REPORTING_SEED, 0.2, 0, graph)
        design = replace(design_for(table, "boss", 12, graph), plain_bootstrap=True)
        totals = np.zeros((2, 20, 20))
        scores(design)  # Loads the compiled code.
        for draw in design.draws()[1:]:
            rows, columns = draw.rows(len(table)), list(draw.columns)
            assert rows is not None
            cells = table.to_numpy()[rows][:, columns]
            start = time.process_time()
            totals[0] += np.nan_to_num(scores(design, [draw]))
            middle = time.process_time()
            marks = boss(cells, parameters=parameters, verbose=False).graph
            seconds += middle - start, time.process_time() - middle
            sample, theirs = design.table.resample(rows, columns), _member(marks)
            totals[1][np.ix_(columns, columns)] += _claims(theirs)
            ours = best_dag(sample, None, None, new_budget())  # type: ignore[arg-type]
            leads.append(_bic(theirs, cells) - _bic(ours, cells))
        aucs.append([evaluate(total, truth)["auc"] for total in totals])
    auc, lead = pd.DataFrame(aucs), np.round(leads, 4)
    sides = {
        "Search": ["boss", f"causal-learn {metadata.version('causal-learn')}"],
        "AUC": auc.mean(),
        "Fits with the lower BIC": [(lead > 0).sum(), (lead < 0).sum()],
        "CPU seconds a fit": [f"{total / len(lead):.4f}" for total in seconds],
    }
    print_table(pd.DataFrame(sides))
    print(
        f"AUC ahead by {with_margin(auc[0] - auc[1])}; {seconds[1] / seconds[0]:.0f} times as fast."
    )


def others() -> None:
    tables = [simulate(12, 0.2, seed=seed, latents=2, shuffle=True) for seed in range(20)]
    result = compare(
        tables,
        variants=["mfci"],
        alphas=[0.05],
        learners=[causal_learn_fci, "rfci", "fci+", "pc", "boss"],
        marginal_sizes=[9],
        resamples=15,
        time_limit=20,
        n_jobs=1,
    )
    print(result.summary)


def _lambda_for(penalty: float) -> float:
    """The ``lambda_value`` at which a parent costs `penalty` log n beside n log(variance).

    Up to 0.1.4.4 causal-learn's score is n log(variance) + lambda log n a parent. From 0.1.4.5 it
    is -n/2 log(variance) - lambda log n, so the same lambda weighs twice as much. We ask the score
    that is installed for the weight of each term.
    """
    from causallearn.score.LocalScoreFunction import local_score_BIC_from_cov

    rows = 1000

    def score(variance: float, parents: list[int]) -> float:
        data = variance * np.eye(2), rows
        return np.asarray(local_score_BIC_from_cov(data, 0, parents, {"lambda_value": 1})).item()

    weight_of_fit = (score(np.e, []) - score(1, [])) / rows
    weight_of_parent = (score(1, [1]) - score(1, [])) / np.log(rows)
    return penalty * weight_of_fit / weight_of_parent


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


def _bic(dag: Dag, cells: np.ndarray) -> float:
    """By least squares, with the code of neither side. Lower is better."""
    rows, centred = len(cells), cells - cells.mean(axis=0)
    total = PENALTY * np.log(rows) * dag.parents.sum()
    for effect, parents in zip(centred.T, dag.parents, strict=True):
        causes = centred[:, parents]
        residuals = effect - causes @ np.linalg.lstsq(causes, effect, rcond=None)[0]
        total += rows * np.log(residuals.var())
    return total


if __name__ == "__main__":
    parts = {part.__name__: part for part in (choice, accuracy, gaps, peer, others)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
