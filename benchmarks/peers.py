"""The fast engine beside pcalg and causal-learn, on the same tables."""

import contextlib
import multiprocessing
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from pcalg_bridge import PAG, FciOptions, FitTimeout, causal_learn_fci, simulate
from pcalg_bridge._fci import run_fci
from pcalg_bridge._sample import prepare

LIMIT = 60.0
DENSITIES = (0.1, 0.2)
CONTENDERS = ("pcalg", "pcalg stable.fast", "causal-learn", "fast engine")
Timing = tuple[float, PAG | None]  # No PAG if the fit was stopped.


def _learner(contender: str) -> Callable[[pd.DataFrame], PAG]:
    options = FciOptions(time_limit=LIMIT)
    if contender == "fast engine":
        from marginal import learn_pag

        return lambda table: learn_pag(table, options, engine="fast")
    if contender == "causal-learn":
        return _causal_learn
    skeleton = "stable.fast" if contender.endswith("fast") else "stable"
    return lambda table: run_fci(prepare(table, options), options, skeleton=skeleton)[0].pag


def _causal_learn(table: pd.DataFrame) -> PAG:
    def stop(*_: Any) -> None:
        raise FitTimeout.after(LIMIT)

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, LIMIT)
    try:
        return causal_learn_fci(table)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _time_fits(contender: str, tables: list[pd.DataFrame]) -> list[Timing]:
    learn = _learner(contender)
    for seed in range(5):
        learn(simulate(10, 0.3, seed=1000 + seed)[0])
    timings = []
    for table in tables:
        pag, started = None, time.perf_counter()
        with contextlib.suppress(FitTimeout):
            pag = learn(table)
        timings.append((LIMIT if pag is None else time.perf_counter() - started, pag))
        print(f"{contender}: {timings[-1][0]:.4f} s", file=sys.stderr)
    return timings


def time_analyze(table: pd.DataFrame, *flags: str) -> float:
    """Seconds for the whole command, start-up and report included."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "table.csv")
        table.to_csv(data, index=False)
        command = [sys.executable, "-m", "marginal", "analyze", str(data), "--out", f"{folder}/out"]
        started = time.perf_counter()
        subprocess.run([*command, *flags], check=True, capture_output=True)
        return time.perf_counter() - started


def main(count: int = 20) -> None:
    tables = [simulate(20, density, seed=seed)[0] for density in DENSITIES for seed in range(count)]
    timings = {}
    for contender in CONTENDERS:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            timings[contender] = process.submit(_time_fits, contender, tables).result()

    print(
        "| Density | Fit | Total (s) | Stopped | Times the fast engine's | Other PAG | Other skeleton |"
    )
    print("|---|---|---|---|---|---|---|")
    for k, density in enumerate(DENSITIES):
        fast = timings["fast engine"][k * count : (k + 1) * count]
        for contender in CONTENDERS:
            own = timings[contender][k * count : (k + 1) * count]
            total = sum(seconds for seconds, _ in own)
            pairs = [(a, b) for (_, a), (_, b) in zip(own, fast, strict=True) if a and b]
            graphs = sum(a != b for a, b in pairs)
            skeletons = sum(((a.amat != 0) != (b.amat != 0)).any() for a, b in pairs)
            print(
                f"| {density} | {contender} | {total:.3f} | {count - len(pairs)} "
                f"| {total / sum(seconds for seconds, _ in fast):,.0f} "
                f"| {graphs} of {len(pairs)} | {skeletons} of {len(pairs)} |",
                flush=True,
            )

    whole = [time_analyze(table, "--jobs", "2") for table in tables[count:]]
    single = statistics.mean(seconds for seconds, _ in timings["pcalg"][count:])
    print(
        f"\nA whole analyze at density {DENSITIES[1]}: mean {statistics.mean(whole):.1f} s, "
        f"slowest {max(whole):.1f} s. One pcalg fit: mean {single:.1f} s."
    )
