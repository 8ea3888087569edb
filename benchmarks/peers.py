"""Single fits by the fast engine, beside pcalg and causal-learn."""

import pickle
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markdown_table import print_table

from marginal import read_table
from pcalg_bridge import simulate

Timing = tuple[float, np.ndarray | None]  # No marks if the fit was stopped.


def _run(name: str, test: str, tables: list[pd.DataFrame]) -> list[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "job")
        file.write_bytes(pickle.dumps(tables))
        contender = Path(__file__).with_name("contender.py")
        subprocess.run([sys.executable, contender, name, test, file], check=True)
        return pickle.loads(file.read_bytes())


def _total(timings: list[Timing]) -> float:
    return sum(seconds for seconds, _ in timings)


def _rows(work: str, test: str, tables: list[pd.DataFrame]) -> list[dict[str, Any]]:
    timings, passes = {}, [_run("fast engine", test, tables)]
    for peer in ("pcalg", "causal-learn"):
        timings[peer] = _run(peer, test, tables)
        passes.append(_run("fast engine", test, tables))
    timings["fast engine"] = ours = sorted(passes, key=_total)[1]
    print(work, "passes:", *(f"{_total(each):.4f}" for each in passes), file=sys.stderr)
    rows = []
    for name, own in timings.items():
        pairs = [
            (a, b)
            for (_, a), (_, b) in zip(own, ours, strict=True)
            if a is not None and b is not None
        ]
        rows.append(
            {
                "Tables": work,
                "Fit": name,
                "Total (s)": _total(own),
                "Stopped": len(own) - len(pairs),
                "Ratio to ours": f"{_total(own) / _total(ours):,.0f}",
                "Other PAG": f"{sum(not np.array_equal(a, b) for a, b in pairs)} of {len(pairs)}",
            }
        )
    return rows


def main(data: Path) -> None:
    discrete = [read_table(data / "sachs.2005.discrete.txt")]
    rows = _rows("Discrete Sachs", "g-squared", discrete)
    for density in (0.1, 0.2):
        tables = [simulate(20, density, seed=seed)[0] for seed in range(20)]
        rows += _rows(f"Density {density}", "fisher-z", tables)
    print_table(pd.DataFrame(rows))
