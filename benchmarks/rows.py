"""What clusters and lags do to the tests and the resamples: false links, power, and cost."""

import argparse
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import simulated_rows
from markdown_table import print_table
from scipy import stats
from simulated_rows import clustered_noise

import marginal
from marginal._analysis import findings_of
from marginal._plan import Plan, plan_for
from marginal.inputs import Stated, prepare
from marginal.learners import Checks
from marginal.resampling import Design, Draw
from marginal.resampling.fits import job_for, run_job
from pcalg_bridge import InputError

SLOPE = 0.2  # Of y on x where they are linked, in about standard units.
Columns = dict[str, Any]
Recipe = Callable[[np.random.Generator, np.ndarray, float], Columns]


def numbers(of_x: float, of_y: float) -> Recipe:
    """With these intraclass correlations."""

    def recipe(rng: np.random.Generator, groups: np.ndarray, slope: float) -> Columns:
        x = clustered_noise(rng, groups, of_x)
        y = slope * x + clustered_noise(rng, groups, of_y)
        return {"x": x, "y": y, "z": clustered_noise(rng, groups, 0.3)}

    return recipe


def fork(of_z: float, of_the_rest: float) -> Recipe:
    def recipe(rng: np.random.Generator, groups: np.ndarray, slope: float) -> Columns:
        z = clustered_noise(rng, groups, of_z)
        x = 1.5 * z + clustered_noise(rng, groups, of_the_rest)
        return {
            "x": x,
            "y": slope * x + 1.5 * z + clustered_noise(rng, groups, of_the_rest),
            "z": z,
        }

    return recipe


def fork_beside_cluster_causes(
    rng: np.random.Generator, groups: np.ndarray, slope: float
) -> Columns:
    """The worst case: only given z alone are the residuals much alike within a cluster."""
    u, w = clustered_noise(rng, groups, 1), clustered_noise(rng, groups, 1)
    z = rng.normal(size=len(groups))
    x = 1.5 * z + 0.7 * u + rng.normal(size=len(groups))
    y = slope * x + 1.5 * z + 0.7 * w + rng.normal(size=len(groups))
    return {"x": x, "y": y, "z": z, "u": u, "w": w}


def trial(rng: np.random.Generator, groups: np.ndarray, slope: float) -> Columns:
    x = (groups % 2).astype(float)
    y = 2 * slope * x + clustered_noise(rng, groups, 0.1)
    return {"x": x, "y": y, "z": clustered_noise(rng, groups, 0.1)}


def in_levels(recipe: Recipe, levels: int) -> Recipe:
    def cut(rng: np.random.Generator, groups: np.ndarray, slope: float) -> Columns:
        columns = recipe(rng, groups, slope)
        return columns | {name: pd.qcut(columns[name], levels) for name in "xy"}

    return cut


def with_gaps(recipe: Recipe) -> Recipe:
    def masked(rng: np.random.Generator, groups: np.ndarray, slope: float) -> Columns:
        columns = recipe(rng, groups, slope)
        lost = {name: rng.random(len(groups)) < 0.3 for name in "xy"}
        return columns | {name: pd.Series(columns[name]).mask(lost[name]) for name in lost}

    return masked


class Case(NamedTuple):
    name: str
    clusters: int
    size: int
    recipe: Recipe
    unequal: bool = False


CASES = [
    Case("Intraclass correlation 0.3", 12, 60, numbers(0.3, 0.3)),
    Case("The same", 12, 100, numbers(0.3, 0.3), unequal=True),
    Case("0.6", 12, 2, numbers(0.6, 0.6)),
    Case("0.6", 500, 2, numbers(0.6, 0.6)),
    Case("0.05", 40, 100, numbers(0.05, 0.05), unequal=True),
    Case("0", 30, 20, numbers(0, 0)),
    Case("x is a trial's arm", 12, 60, trial),
    Case("The same", 12, 60, trial, unequal=True),
    Case("The same", 100, 20, trial, unequal=True),
    Case("Both constant in a cluster", 12, 30, numbers(1, 1)),
    Case("The same", 40, 30, numbers(1, 1), unequal=True),
    Case("A common cause within clusters", 50, 20, fork(0, 0.4)),
    Case("A common cause between them", 50, 20, fork(1, 0.05)),
    Case("One within, beside causes between", 30, 30, fork_beside_cluster_causes),
    Case("Two levels", 12, 60, in_levels(numbers(0.3, 0.3), 2)),
    Case("Four levels", 12, 60, in_levels(numbers(0.3, 0.3), 4), unequal=True),
    Case("Four levels, x constant", 40, 20, in_levels(numbers(1, 0.3), 4)),
    Case("30% gaps", 12, 60, with_gaps(numbers(0.3, 0.3)), unequal=True),
    Case("30% gaps, three levels", 200, 5, with_gaps(in_levels(numbers(0.5, 0.5), 3))),
]


def clustered_table(case: Case, rng: np.random.Generator, slope: float) -> pd.DataFrame:
    spread = 0.8 * case.unequal
    sizes = case.size * rng.lognormal(-(spread**2) / 2, spread, case.clusters)
    groups = np.repeat(np.arange(case.clusters), sizes.round().clip(2).astype(int))
    return pd.DataFrame(case.recipe(rng, groups, slope) | {"site": groups})


def _plan(table: pd.DataFrame, **stated: Any) -> Plan:
    return plan_for(prepare(table, Stated(**stated)))


def joined(design: Design, draw: Draw) -> pd.DataFrame:
    """Which pairs one fit joins; NaN for those that it lacks."""
    fit = run_job(job_for(design.table, draw), design.learner, Checks()).fit
    nodes, found = list(design.table.nodes), pd.DataFrame()
    if fit.relations is not None:
        pag = fit.relations.pag
        found = pd.DataFrame(1.0 * (pag.amat != 0), list(pag.nodes), list(pag.nodes))
    return found.reindex(index=nodes, columns=nodes)


def fits_of(plan: Plan, rng: np.random.Generator, kept: float = 1) -> dict[str, pd.DataFrame]:
    """FCI's full graph, and one resample of each learner. FCI's keeps this share of the columns."""
    assert plan.second is not None
    everything = tuple(range(len(plan.design.table.nodes)))
    some = tuple(rng.permutation(everything)[: round(kept * len(everything))].tolist())
    seed = int(rng.integers(2**32))
    return {
        "Graph": joined(plan.design, Draw("full", everything)),
        "Resample": joined(plan.design, Draw("joint", some, seed, plain=False)),
        "Resample, boss": joined(plan.second, Draw("bootstrap", everything, seed, plain=False)),
    }


def jackknife_finds(table: pd.DataFrame) -> float:
    """Whether regression finds the slope, by the jackknife over clusters; NaN for a category."""
    if not table.select_dtypes("category").empty:
        return np.nan
    table = table.dropna()
    terms = table.drop(columns=["y", "site"]).assign(one=1).to_numpy()
    members = np.eye(table.site.max() + 1)[table.site]
    squares = np.tensordot(members, terms[:, :, None] * terms[:, None], (0, 0))
    products = members.T @ (terms * table.y.to_numpy()[:, None])
    slope, count = np.linalg.solve(squares.sum(axis=0), products.sum(axis=0))[0], len(squares)
    without = np.linalg.solve(squares.sum(0) - squares, (products.sum(0) - products)[..., None])
    error = np.sqrt((count - 1) * without[:, 0].var())
    return float(abs(slope / error) > stats.t.ppf(0.975, count - 1))


def measure_clusters(tables: int, seed: int) -> None:
    rows = []
    for number, case in enumerate(CASES):
        rng, found = np.random.default_rng([seed, number]), []
        for _ in range(tables):
            table, linked = clustered_table(case, rng, 0), clustered_table(case, rng, SLOPE)
            fits = fits_of(_plan(table, cluster="site"), rng)
            fits["As plain rows"] = _full_graph(_plan(table.drop(columns="site")))
            fits["Power"] = _full_graph(_plan(linked, cluster="site"))
            found.append({name: each.loc["x", "y"] for name, each in fits.items()})
            found[-1]["Regression's power"] = jackknife_finds(linked)
        shape = f"{case.clusters} x {case.size}" + ", unequal" * case.unequal
        rows.append({"x and y": case.name, "Clusters": shape} | _shares(found))
    print_table(pd.DataFrame(rows))


def _full_graph(plan: Plan) -> pd.DataFrame:
    return joined(plan.design, Draw("full", tuple(range(len(plan.design.table.nodes)))))


def _shares(found: list[dict[str, float]]) -> dict[str, str]:
    means = pd.DataFrame(found).mean()
    return {str(name): "" if np.isnan(mean) else f"{mean:.2f}" for name, mean in means.items()}


IN_TIME = {
    "Autoregressions": ("series", set[str]()),
    "Random walks": ("series", {"walks"}),
    "A shared trend": ("series", {"trend"}),
    "A shared season": ("series", {"season"}),
    "All three": ("series", {"walks", "trend", "season"}),
    "Panels: own levels": ("panel", {"levels"}),
    "With fixed columns": ("panel", {"levels", "fixed"}),
    "With shared shocks": ("panel", {"levels", "shocks"}),
    "Walks and a trend": ("panel", {"levels", "walks", "trend"}),
}


def measure_time(tables: int, seed: int, analysed: int) -> None:
    """Pairs are those of two columns, of which one is of now."""
    rows = []
    for number, (name, (kind, features)) in enumerate(IN_TIME.items()):
        make: Any = simulated_rows.KINDS[kind]
        rng, found = np.random.default_rng([seed, number]), []
        for count in range(tables):
            case = make(rng, linked=False, features=features)
            arguments = case.arguments | {"knowledge": None}
            try:
                plan = _plan(case.table, **arguments)
            except InputError:
                continue
            fits = fits_of(plan, rng, kept=0.75)
            shares = {fit: each.where(case.findings).stack().mean() for fit, each in fits.items()}
            plain = _full_graph(_plan(case.table.filter(regex="^(v|fixed)")))
            shares["As plain rows"] = plain.where(case.findings).stack().mean()
            shares["Something taken out"] = plan.inputs.rows.structure.takes_out
            if count < analysed:
                shares["Tables with a likely cause"] = has_likely_cause(case, arguments)
            found.append(shares)
        rows.append({"Unrelated columns": name} | _shares(found))
    print_table(pd.DataFrame(rows))


def has_likely_cause(case: simulated_rows.SimulatedRows, arguments: dict[str, Any]) -> bool:
    result = marginal.analyze(case.table, **arguments, resamples=50, n_jobs=1, progress=False)
    nodes = list(result.pag.nodes)
    probability = pd.DataFrame(findings_of(result).probability, nodes, nodes)
    return bool((probability.where(case.findings) >= marginal.claims.LIKELY).any(axis=None))


def measure_cost(tables: int, seed: int) -> None:
    """The peer is the same final table, taken as plain rows."""

    def seconds(table: pd.DataFrame, **arguments: Any) -> float:
        start = time.process_time()
        marginal.analyze(table, **arguments, n_jobs=1, progress=False)
        return time.process_time() - start

    rows = []
    for number, (kind, make) in enumerate(simulated_rows.KINDS.items()):
        rng, found = np.random.default_rng([seed, number]), []
        for _ in range(1 + tables):
            case = make(rng, linked=True)  # type: ignore[operator]
            arguments = case.arguments | {"knowledge": None}
            plain = prepare(case.table, Stated(**arguments)).rows.frame.sample(
                frac=1, random_state=0
            )
            found.append((seconds(case.table, **arguments), seconds(plain)))
        ours, peers = np.transpose(found[1:])  # The first pays for starting R and Numba.
        ratios = {"In all": ours.sum() / peers.sum(), "At worst": (ours / peers).max()}
        rows.append({"CPU time over a plain table's": kind} | ratios)
    print_table(pd.DataFrame(rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["clusters", "time", "cost"])
    parser.add_argument("--tables", type=int, help="for each row (default: 400, 100 and 5)")
    parser.add_argument("--analysed", type=int, default=40, help="of those in time, by analyze")
    parser.add_argument("--seed", type=int, default=2025)
    arguments = parser.parse_args()
    if arguments.part == "clusters":
        measure_clusters(arguments.tables or 400, arguments.seed)
    elif arguments.part == "time":
        measure_time(arguments.tables or 100, arguments.seed, arguments.analysed)
    else:
        measure_cost(arguments.tables or 5, arguments.seed)


if __name__ == "__main__":
    main()
