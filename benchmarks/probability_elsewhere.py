"""The probabilities on real tables. Prints figures of docs/internals/probability.md.

Usage: ./run python benchmarks/probability_elsewhere.py FOLDER

FOLDER is as in real_tables.py, and also holds nhefs.csv, bfi.csv and light-tunnel.csv.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from markdown_table import print_table
from real_tables import COLUMNS, TABLES

from marginal import Analysis, analyze, read_table
from marginal._analysis import findings_of
from marginal.claims import LIKELY, POSSIBLE
from pcalg_bridge import InputError, Knowledge, read_knowledge

_RESAMPLES = 100


def time_order(folder: Path, name: str) -> dict[str, object]:
    """How many claims between tiers point forward in time, and how many backward, if not told."""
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
    return row


def sachs(folder: Path) -> None:
    table = read_table(folder / "sachs.2005.continuous.txt")
    for name, data in {"as it is": table, "logged": np.log(table)}.items():
        result = analyze(data, truth=folder / "sachs.2005.ground.truth.graph.txt", n_jobs=1)
        claims = result.claims
        for least in (POSSIBLE, LIKELY):
            true = claims.loc[claims["probability"] >= least, "true_ancestor"]
            print(f"Sachs, {name}: {true.sum()} of {len(true)} claims from {least} up are true.")


def nhefs(folder: Path) -> None:
    table, later = read_table(folder / "nhefs.csv"), ["qsmk", "wt82_71"]
    tiers = [list(table.columns.drop(later)), later[:1], later[1:]]
    claims = analyze(table, knowledge=Knowledge(tiers), n_jobs=1).claims
    probability = claims.set_index(["cause", "effect"]).loc[tuple(later), "probability"]
    print(f"NHEFS: quitting smoking is a cause of weight gain at {probability:.0%}.")


def bfi(folder: Path) -> None:
    claims = analyze(read_table(folder / "bfi.csv"), n_jobs=1).claims
    is_item = claims[["cause", "effect"]].apply(lambda names: names.str.fullmatch(r"[A-Z]\d"))
    highest = claims.loc[is_item.all(axis=1), "probability"].max()
    print(f"bfi: no item is a cause of another at over {highest:.0%}.")


def as_advised(path: Path, drop: tuple[str, ...] = ()) -> Analysis:
    """The analysis, once the columns that a refusal names are dropped."""
    try:
        return analyze(read_table(path, drop=drop), resamples=_RESAMPLES, n_jobs=1)
    except InputError as error:
        unfit = {column for problem in error.problems for column in problem.columns}
        if not unfit:
            raise
        return as_advised(path, (*drop, *sorted(unfit)))


def unfamiliar(folder: Path) -> None:
    paths = [path for path in folder.glob("*.*") if not {"truth", "cov"} & {*path.name.split(".")}]
    warned = withheld = 0
    for path in sorted(paths):
        answers = findings_of(as_advised(path)).answers
        assert answers is not None
        notes = [note for note in answers.notes if note.kind == "unfamiliar table"]
        print(path.name, answers.withheld or "", *notes, flush=True)
        warned += bool(notes)
        withheld += bool(answers.withheld)
    print(f"Of {len(paths)} tables, {warned} are called unfamiliar. {withheld} get no probability.")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for part in (nhefs, bfi, sachs):
        part(data)
    with_rows = [name for name, (file, _) in TABLES.items() if not file.endswith(".cov")]
    print_table(pd.DataFrame([time_order(data, name) for name in with_rows]))
    unfamiliar(data)
