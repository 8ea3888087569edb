"""The probabilities on real tables, and on another FCI. Prints two tables of docs/probability.md.

Usage: ./run python benchmarks/probability_elsewhere.py FOLDER

FOLDER is as in real_tables.py. No analysis is told a table's tiers.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from markdown_table import print_table
from real_tables import COLUMNS, TABLES
from simulated import REPORTING_SEED, simulated
from voting import runs_on

from marginal import analyze, read_table
from marginal.claims import LIKELY, POSSIBLE, votes_of
from marginal.claims.model import shipped_model
from marginal.learners import Question
from marginal.resampling import Design, Workers, run_fits
from marginal.scores import Run, pairs
from pcalg_bridge import FciOptions, causal_learn_fci, read_knowledge

_PEER_TABLES, _PEER_COLUMNS, _PEER_RESAMPLES = 20, 10, 50


def time_order(folder: Path, name: str) -> dict[str, object]:
    """How many probable claims between tiers point forward in time, and how many backward."""
    result = analyze(read_table(folder / f"{TABLES[name][0]}.txt", **TABLES[name][1]), n_jobs=1)
    tiers = read_knowledge(folder / "knowledge" / f"{name}.knowledge.txt").tiers
    places = {COLUMNS.get(each, each): k for k, tier in enumerate(tiers) for each in tier}
    claims = result.claims
    step = claims["effect"].map(places) - claims["cause"].map(places)
    row: dict[str, object] = {"Table": name}
    for least in (POSSIBLE, LIKELY):
        probable = claims["probability"] >= least
        row[f"Forward, {least}"] = (probable & (step > 0)).sum()
        row[f"Backward, {least}"] = (probable & (step < 0)).sum()
    return row | {"Called unfamiliar": "yes" if result.first_warnings else "no"}


def sachs(folder: Path) -> None:
    table = read_table(folder / "sachs.2005.continuous.txt")
    for name, data in {"as it is": table, "logged": np.log(table)}.items():
        result = analyze(data, truth=folder / "sachs.2005.ground.truth.graph.txt", n_jobs=1)
        claims = result.claims
        for least in (POSSIBLE, LIKELY):
            true = claims.loc[claims["probability"] >= least, "true_ancestor"]
            print(f"Sachs, {name}: {true.sum()} of {len(true)} claims from {least} up are true.")
        print(*result.first_warnings)


def beside_causal_learn() -> pd.DataFrame:
    """The same model and the same run of boss, with each FCI's votes."""
    found: dict[str, list[np.ndarray]] = {"pcalg's mFCI": [], "causal-learn's FCI": []}
    truths: list[np.ndarray] = []
    number = 100_000  # Apart from the tables of probability.py.
    while len(truths) < _PEER_TABLES:
        number += 1
        case = simulated("signed", REPORTING_SEED, number)
        if case.table.shape[1] > _PEER_COLUMNS or case.table.isna().any(axis=None):
            continue
        design, ours, boss = runs_on(case.table, resamples=_PEER_RESAMPLES)
        peer = Design.checked(Question(case.table, FciOptions.paper(), causal_learn_fci))
        peer = replace(peer, resamples=_PEER_RESAMPLES)
        done = run_fits(peer.requests(peer.draws()), Workers(1, None, False), {})[0]
        theirs = Run(tuple(each.fit for each in done), peer.settings())
        for name, run in zip(found, (ours, theirs), strict=True):
            votes = votes_of(run, boss, design.table.association(), design.table.rows)
            found[name].append(pairs(shipped_model().probabilities(votes)))
        truths.append(pairs(case.truth))
    true, rows = np.concatenate(truths), []
    for name, parts in found.items():
        probability = np.concatenate(parts)
        likely = probability >= LIKELY
        rows.append(
            {
                "Votes of": name,
                "Likely claims": likely.sum(),
                "True": f"{true[likely].mean():.0%}",
                "Causes found": f"{likely[true].mean():.0%}",
                "Brier score": np.mean((probability - true) ** 2),
            }
        )
    return pd.DataFrame(rows)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    with_rows = [name for name, (file, _) in TABLES.items() if not file.endswith(".cov")]
    print_table(pd.DataFrame([time_order(data, name) for name in with_rows]))
    sachs(data)
    print_table(beside_causal_learn())
