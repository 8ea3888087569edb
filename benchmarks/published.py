"""The probabilities on published networks and the light tunnel, beside causal-learn's learners.

Usage: Rscript benchmarks/published.R NETWORKS 5 20 1
       ./run python benchmarks/published.py NETWORKS DATA --cache FOLDER [--jobs N] [--alone]

DATA holds light-tunnel.csv and light-tunnel.truth.csv. Each network gives one table with all of its
nodes. If it has common causes, it gives another that lacks some: up to a fifth of the nodes. No
method is told an order. A column that `analyze` refuses, such as a copy, is dropped for all.
"""

import contextlib
import functools
import io
import random
import signal
import sys
import warnings
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

import networkx as nx
import numpy as np
import pandas as pd
from calibration import bands, claims_of, measures, right_and_found
from fit_model import parser
from joblib import Parallel, delayed
from markdown_table import print_table
from observing import Case, cached, case_of

from marginal import relations
from marginal._plan import Plan, plan_for
from marginal.claims import LIKELY, POSSIBLE
from marginal.inputs import prepare
from marginal.probability import OutOfScope
from marginal.probability.model import shipped_model
from pcalg_bridge import FitError, InputError
from pcalg_bridge.graphs import from_causal_learn, true_ancestry

_RESAMPLES = 50
_CPU_SECONDS = 10  # For each peer, on each table.
_WITH_COMPILING = 300  # For ours.
_TUNNEL = "Light tunnel"

Done = TypeVar("Done")


class Task(NamedTuple):
    name: str
    family: str
    table: pd.DataFrame
    dag: nx.DiGraph


class Result(NamedTuple):
    case: Case
    peers: dict[str, np.ndarray | None]  # The causes that each claims; None if it did not finish.


def read_dag(path: Path, table: pd.DataFrame) -> nx.DiGraph:
    dag = nx.DiGraph(pd.read_csv(path, dtype=str, keep_default_na=False).to_numpy().tolist())
    dag.add_nodes_from(table.columns)
    return dag


def tasks(networks: Path, data: Path) -> Iterator[Task]:
    for name, kind, source in pd.read_csv(networks / "index.csv").itertuples(index=False):
        table, family = pd.read_csv(networks / f"{name}.csv"), "Gaussian"
        dag = read_dag(networks / f"{name}.truth.csv", table)
        if kind == "Discrete":
            table = table.astype("category")
            family = "Discrete, learned" if source == "Data" else "Discrete, drawn up"
        yield Task(name, family, table, dag)
        common_causes = [node for node in table.columns if dag.out_degree(node) > 1]
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        hidden = rng.permutation(common_causes)[: len(dag) // 5]
        if len(hidden):
            yield Task(f"{name}-hidden", "Common causes hidden", table.drop(columns=hidden), dag)
    table = pd.read_csv(data / "light-tunnel.csv")
    yield Task("light-tunnel", _TUNNEL, table, read_dag(data / "light-tunnel.truth.csv", table))


def accepted_plan(table: pd.DataFrame) -> Plan:
    """The plan, once the columns that a refusal names are dropped."""
    try:
        return plan_for(prepare(table), resamples=_RESAMPLES)
    except InputError as error:
        unfit = {column for problem in error.problems for column in problem.columns}
        if not unfit:
            raise
        return accepted_plan(table.drop(columns=sorted(unfit)))


def peers_fci(table: pd.DataFrame) -> np.ndarray:
    """The causes that its PAG implies, by G-squared or Fisher's z at 0.05."""
    from causallearn.search.ConstraintBased.FCI import fci

    test = "fisherz" if table.select_dtypes("category").empty else "gsq"
    graph, _ = fci(table.to_numpy(float), test, show_progress=False)
    return relations(from_causal_learn(graph.graph, table.columns)).matrix == 1


def peers_boss(table: pd.DataFrame) -> np.ndarray:
    """The directed paths of its CPDAG. Levels count as numbers, since its BDeu is far too slow."""
    from causallearn.search.PermutationBased.BOSS import boss

    random.seed(0)
    marks = boss(table.to_numpy(float), verbose=False).graph
    directed = nx.DiGraph((marks == -1) & (marks.T == 1))
    return true_ancestry(directed, list(directed))


PEERS = {"causal-learn's FCI": peers_fci, "causal-learn's BOSS": peers_boss}


def within_time(name: str, work: Callable[[], Done], seconds: int = _CPU_SECONDS) -> Done | None:
    """None if it fails, or passes the limit of CPU time."""

    def stop(*_: object) -> None:
        raise TimeoutError("out of time")

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            return work()
    except (TimeoutError, ValueError, InputError, FitError, OutOfScope) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def our_case(task: Task) -> tuple[Case, list[str]]:
    plan = accepted_plan(task.table)
    nodes = list(plan.design.table.nodes)
    truth = pd.DataFrame(true_ancestry(task.dag, nodes), nodes, nodes)
    return case_of(task.family, plan, truth, backing=True), nodes


def result_of(task: Task, alone: bool) -> Result | None:
    ours = within_time(f"{task.name}, ours", lambda: our_case(task), _WITH_COMPILING)
    if ours is None:
        return None
    case, nodes = ours
    peers = {
        name: within_time(f"{task.name}, {name}", functools.partial(peer, task.table[nodes]))
        for name, peer in PEERS.items()
        if not alone
    }
    return Result(case, peers)


def results(networks: Path, data: Path, jobs: int, cache: Path, alone: bool) -> list[Result | None]:
    return Parallel(jobs)(
        delayed(cached)(cache / f"{task.name}.pickle", functools.partial(result_of, task, alone))
        for task in tasks(networks, data)
    )


def by_family(claims: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {"All networks": claims[claims["kind"] != _TUNNEL]} | dict(iter(claims.groupby("kind")))


def print_beside_peers(finished: list[Result]) -> None:
    claims = claims_of([result.case for result in finished], shipped_model())
    methods = {"Likely": claims["probability"] >= LIKELY}
    methods["From 0.5"] = claims["probability"] >= POSSIBLE
    for name in finished[0].peers:
        claimed = [np.asarray(result.peers[name])[result.case.counted] for result in finished]
        methods[name] = pd.Series(np.concatenate(claimed))
    rows = []
    for family, own in by_family(claims).items():
        row = {"Family": family, "Tables": own["table"].nunique()}
        for name, claimed_by_it in methods.items():
            figures = right_and_found(claimed_by_it[own.index], own["true"])
            row[name] = "{True} of {Claims}; {Found}".format_map(figures)
        rows.append(row)
    print_table(pd.DataFrame(rows))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("networks", type=Path)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("--alone", action="store_true", help="leave out the peers")
    given = arguments.parse_args()
    tried = results(given.networks, given.data, given.jobs, given.cache, given.alone)
    ours = [result for result in tried if result is not None]
    finished = [each for each in ours if all(peer is not None for peer in each.peers.values())]
    print(
        f"{len(tried)} tables; {len(ours)} with a probability; {len(finished)} with both peers.\n"
    )
    print_beside_peers(finished)

    rows, families = [], by_family(claims_of([each.case for each in ours], shipped_model()))
    for family, own in families.items():
        in_bands = {
            str(band.Index): f"{band.said:.0%}: {band.true:.0%}" for band in bands(own).itertuples()
        }
        rows.append({"Family": family} | measures(own) | in_bands)
    print_table(pd.DataFrame(rows).fillna("-"))
    for family, own in families.items():
        likely = own["probability"] >= LIKELY
        for name, part in {"backs": own["backed"], "does not back": ~own["backed"]}.items():
            print(f"{family}, likely, FCI {name}:", right_and_found(likely & part, own["true"]))


if __name__ == "__main__":
    main()
