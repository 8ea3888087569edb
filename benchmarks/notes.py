"""How often each kind of note fires, and what harm its fault does: ``notes.py [--data FOLDER]``.

The clean tables are those of simulated.py whose relations are linear, and every third is sorted by
a column. The faulty ones come from faulty_tables.py. Harm is the number of false and lost edges in
FCI's graph of a faulty table, less that number in the same table without the fault.
"""

import argparse
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from faulty_tables import FAULTS, World
from markdown_table import print_table
from simulated import simulated

from marginal import learn_pag, read_table
from marginal.inputs import Inputs, prepare
from marginal.notes import diagnose
from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.errors import with_remedies
from pcalg_bridge.independence import pick_test
from pcalg_bridge.notes import KINDS, Reach, as_note

SEED = 3  # The detectors were tuned on lower seeds.
CLEAN_KINDS = ("paper", "signed", "hubs", "sparse", "small", "noise", "mixed", "categories")
_NO_TABLES = ("truth", ".cov.")


def options_for(frame: pd.DataFrame) -> FciOptions:
    return FciOptions(test=pick_test(frame)[0], max_set_size=3)


def kinds_in(table: Inputs) -> set[str]:
    notes = map(as_note, diagnose(table))
    return {note.kind for note in notes if note.reach is not Reach.NONE}


def clean_tables(count: int, seed: int) -> Iterator[Inputs]:
    for number in range(count):
        frame = simulated(CLEAN_KINDS[number % len(CLEAN_KINDS)], seed, number).table
        if number % 3 == 0:
            frame = frame.sort_values(frame.columns[number % frame.shape[1]], ignore_index=True)
        try:
            yield prepare(frame)
        except InputError:
            continue


def wrong_edges(frame: pd.DataFrame, world: World) -> int:
    pag = learn_pag(frame, options_for(frame))
    return len({frozenset((edge.source, edge.target)) for edge in pag.edges} ^ world.edges)


def on_faulty_tables(kind: str, count: int, fitted: int, seed: int) -> dict[str, str]:
    """The rate for each recipe, and the mean harm in the first `fitted` tables."""
    recipes = list(FAULTS[kind].items())
    fired, harms = {name: list[bool]() for name, _ in recipes}, []
    for number in range(count * len(recipes)):
        world = World.random(np.random.default_rng([seed, list(FAULTS).index(kind), number]))
        name, recipe = recipes[number % len(recipes)]
        before = wrong_edges(world.table(), world) if number < fitted else 0
        frame = recipe(world)
        try:
            fired[name].append(kind in kinds_in(prepare(frame)))
        except InputError:
            continue
        if number < fitted:
            harms.append(wrong_edges(frame, world) - before)
    rates = [f"{np.mean(each):.0%}" + f" {name}" * (len(fired) > 1) for name, each in fired.items()]
    harm = f"{np.mean(harms):.1f} ({np.std(harms) / len(harms) ** 0.5:.1f})" if harms else ""
    return {"Faulty": ", ".join(rates), "Harm (standard error)": harm}


def public_tables(folder: Path) -> Iterator[Inputs]:
    """Without the columns for which each is refused."""
    for path in sorted(folder.glob("*.*")):
        if any(word in path.name for word in _NO_TABLES):
            continue
        dropped: list[str] = []
        while True:
            try:
                frame = read_table(path, drop=dropped)
                yield prepare(frame)
                break
            except InputError as error:
                dropped += with_remedies({}, error.problems)["drop"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clean", type=int, default=320)
    parser.add_argument("--faulty", type=int, default=50, help="tables for each recipe")
    parser.add_argument("--fitted", type=int, default=30, help="tables for each kind's harm")
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--data", type=Path, help="a folder of public tables")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    clean = [kinds_in(table) for table in clean_tables(arguments.clean, arguments.seed)]
    public = list(public_tables(arguments.data)) if arguments.data else []
    started = time.process_time()
    in_public = Counter(kind for table in public for kind in kinds_in(table))
    seconds = time.process_time() - started
    rows = []
    for kind in KINDS:
        row = {"Kind": kind, "Clean": f"{np.mean([kind in found for found in clean]):.1%}"}
        if kind in FAULTS:
            row |= on_faulty_tables(kind, arguments.faulty, arguments.fitted, arguments.seed)
        if kind in FAULTS or in_public[kind]:
            rows.append(row | {f"Of {len(public)} public": str(in_public[kind])})
    print_table(pd.DataFrame(rows).fillna(""))
    print(f"{len(clean)} clean tables. The public ones took {seconds:.1f} s in all.")


if __name__ == "__main__":
    main()
