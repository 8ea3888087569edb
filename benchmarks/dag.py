"""How often a true DAG passes its check, and a lacking edge is named first.

Each DAG has 6 to 12 nodes with two edges each on average, and weights of 0.2 to 0.7 with either
sign. The lacking edge has the weight 0.3 to 0.5, beside noise of variance 1. An edge whose absence
implies no independence cannot be found by any test, so it is drawn again.
"""

import argparse
from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from markdown_table import print_table
from scipy import stats

from marginal.dag import DagCheck, check_dag
from marginal.dag.separation import implied_independences
from marginal.inputs import Stated, prepare, users_dag
from pcalg_bridge import FciOptions
from pcalg_bridge.independence import CheckedTable

SEED = 2  # The tests use another.


class Kind(NamedTuple):
    test: str = "fisher-z"
    rows: int = 1000
    categories: float = 0  # The share of the columns.
    gaps: float = 0  # The share of the cells.
    hidden: int = 0
    cluster_size: int = 1


KINDS = {
    "Numbers": Kind(),
    "300 rows": Kind(rows=300),
    "Two hidden nodes": Kind(hidden=2),
    "15% gaps": Kind(gaps=0.15),
    "By ranks": Kind("spearman"),
    "Half categories": Kind("mixed", categories=0.5),
    "Categories, gaps and hidden nodes": Kind("mixed", categories=0.5, gaps=0.15, hidden=2),
    "All categories, 3,000 rows": Kind("g-squared", rows=3000, categories=1),
    "100 clusters of 10": Kind(cluster_size=10),
}


def graphs(kind: Kind, rng: np.random.Generator) -> tuple[np.ndarray, nx.DiGraph, nx.DiGraph]:
    """The weights, the true DAG, and that DAG less one edge."""
    while True:
        size = int(rng.integers(6, 13))
        edges = np.triu(rng.random((size, size)) < 2 / (size - 1), 1)
        names = [f"v{k}" for k in rng.permutation(size)]
        true = nx.relabel_nodes(nx.DiGraph(edges), dict(enumerate(names)))
        hidden = np.lexsort([rng.random(size), edges.sum(axis=1) < 2])[: kind.hidden]
        true.add_nodes_from((names[k] for k in hidden), latent=True)
        shown = [pair for pair in np.argwhere(edges) if not set(pair) & set(hidden)]
        if not shown:
            continue
        a, b = shown[rng.integers(len(shown))]
        lacking = true.copy()
        lacking.remove_edge(names[a], names[b])
        implied = implied_independences(users_dag(lacking, names))
        if any({x, y} == {names[a], names[b]} for x, y, _ in implied):
            weights = edges * rng.uniform(0.2, 0.7, edges.shape)
            weights[a, b] = rng.uniform(0.3, 0.5)
            return weights * rng.choice([-1, 1], edges.shape), true, lacking


def table_of(
    kind: Kind, weights: np.ndarray, true: nx.DiGraph, rng: np.random.Generator
) -> CheckedTable:
    """A category is cut before its effects are made, so the DAG holds for it."""
    groups = np.arange(kind.rows) // kind.cluster_size
    values, columns = np.zeros((kind.rows, len(weights))), {}
    for k, (name, is_hidden) in enumerate(true.nodes(data="latent")):
        noise = rng.normal(size=kind.rows) + rng.normal(size=groups[-1] + 1)[groups]
        column = values @ weights[:, k] + noise / np.sqrt(2)
        is_category = not is_hidden and rng.random() < kind.categories
        if is_category:
            column = pd.qcut(column, rng.integers(2, 4), labels=False)
        values[:, k] = stats.zscore(column)
        if not is_hidden:
            columns[name] = pd.Categorical(column) if is_category else column
    frame = pd.DataFrame(columns)
    frame = frame.mask(rng.random(frame.shape) < kind.gaps)
    stated = Stated(FciOptions(test=kind.test))
    if kind.cluster_size > 1:
        frame, stated = frame.assign(group=groups), replace(stated, cluster="group")
    return prepare(frame, stated).table


def outcomes(kind: Kind, rng: np.random.Generator) -> dict[str, bool]:
    weights, true, lacking = graphs(kind, rng)
    table = table_of(kind, weights, true, rng)
    (edge,) = true.edges - lacking.edges

    def checked(dag: nx.DiGraph) -> DagCheck:
        return check_dag(table, users_dag(dag, table.nodes))

    first = checked(lacking).violations[:1]
    return {
        "True DAG has no violation": not checked(true).violations,
        "Lacking edge is first": any({row.a, row.b} == set(edge) for row in first),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--seed", type=int, default=SEED)
    arguments = parser.parse_args()
    rows = []
    for number, (name, kind) in enumerate(KINDS.items()):
        rng = np.random.default_rng([arguments.seed, number])
        means = pd.DataFrame([outcomes(kind, rng) for _ in range(arguments.tables)]).mean()
        rows.append({"Tables": name} | {str(key): f"{mean:.0%}" for key, mean in means.items()})
    print_table(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
