"""The compiled orientation against pcalg's udag2pag, on many skeletons. Fails on a difference."""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from markdown_table import print_table

from marginal.engine import REASONS

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from skeletons import compare, random_case, searched_case

RULES = [reason for reason in REASONS if reason.startswith("R")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skeletons", type=int, default=100_000)
    counts: dict[str, Counter[str]] = {"From searches": Counter(), "Random": Counter()}
    different = []
    for seed in range(parser.parse_args().skeletons):
        source, draw = ("Random", random_case) if seed % 4 else ("From searches", searched_case)
        case = draw(np.random.default_rng(seed))
        equal, fired = compare(case)
        counts[source].update({"Skeletons": 1, "Differences from pcalg": int(not equal)})
        counts[source].update({rule: int(rule in fired) for rule in RULES})
        if not equal:
            different.append(seed)
        if seed % 5000 == 4999:
            print(f"{seed + 1} done, {len(different)} different", file=sys.stderr, flush=True)
    table = pd.DataFrame(counts)
    rarest = table.loc[RULES].sum(axis=1).idxmin()
    table = table.loc[["Skeletons", "Differences from pcalg", rarest]]
    table = table.rename({rarest: f"Skeletons with a mark by the rarest rule, {rarest}"})
    print_table(table.reset_index(names=""))
    if different:
        sys.exit(f"These seeds differ: {different}")


if __name__ == "__main__":
    main()
