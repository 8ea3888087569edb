"""How time and memory grow with variables, rows and workers. Memory is read from /proc."""

import contextlib
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from markdown_table import print_table

from marginal import learn_pag
from marginal._fits import Method, Sampler, run_job
from marginal._resampling import Scheme, check_sizes, plan, schemes
from pcalg_bridge import FciOptions, simulate


class Cost(NamedTuple):
    seconds: float
    main_mb: int
    worker_mb: int


def cost_of_analyze(table: pd.DataFrame, *flags: str) -> Cost:
    """The whole command, with start-up, reading the CSV file and writing the report."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "table.csv")
        table.to_csv(data, index=False, float_format="%.8g")
        command = [sys.executable, "-m", "marginal", "analyze", str(data), "--out", f"{folder}/out"]
        peaks: dict[int, int] = {}
        started = time.perf_counter()
        process = subprocess.Popen([*command, *flags], stdout=subprocess.DEVNULL)
        while process.poll() is None:
            peaks |= _peak_megabytes(process.pid)
            time.sleep(0.05)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        seconds = time.perf_counter() - started
        return Cost(seconds, peaks.pop(process.pid), max(peaks.values(), default=0))


def _peak_megabytes(parent: int) -> dict[int, int]:
    peaks = {}
    with contextlib.suppress(OSError):  # A process may end at any moment.
        lists = Path(f"/proc/{parent}/task").glob("*/children")
        for pid in [parent, *(int(pid) for path in lists for pid in path.read_text().split())]:
            if peak := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()):
                peaks[pid] = int(peak[1]) // 1024
    return peaks


def slowest_fit(table: pd.DataFrame) -> float:
    """Times each fit of a default analysis."""
    options, count = FciOptions.paper(), table.shape[1]
    learn_pag(table.iloc[:, :5], options)
    sizes = check_sizes(None, count)
    wanted = [*schemes(count, sizes, ["marginal", "bootstrap"]), Scheme("joint", sizes[-1])]
    sampler, slowest = Sampler(table, options), 0.0
    for draw in plan(count, wanted, 100, 0):
        job, started = sampler.job(draw), time.perf_counter()
        run_job(job, Method(options, "fast", "extended"))
        slowest = max(slowest, time.perf_counter() - started)
    return slowest


def main() -> None:
    two, long_job = ("--jobs", "2"), ("--resamples", "1000")
    usual = simulate(20, 0.2)[0]
    fifty = [simulate(50, 2 / 49, seed=seed)[0] for seed in range(3)]
    jobs = {
        "20 variables, 1,000 rows": (usual, two),
        "20 variables, 10,000 rows": (simulate(20, 0.2, 10_000)[0], two),
        "20 variables, 1,000,000 rows": (simulate(20, 0.2, 1_000_000)[0], two),
        **{f"50 variables, no cap, seed {k}": (table, two) for k, table in enumerate(fifty)},
        "200 variables, cap 3": (simulate(200, 2 / 199)[0], (*two, "--max-set-size", "3")),
        "4,001 fits, one worker": (usual, (*long_job, "--jobs", "1")),
        "4,001 fits, two workers": (usual, (*long_job, *two)),
    }
    costs = {}
    for name, (table, flags) in jobs.items():
        costs[name] = cost_of_analyze(table, *flags)
        print(name, costs[name], file=sys.stderr)
    rows = [(name, f"{cost.seconds:.1f}", *cost[1:]) for name, cost in costs.items()]
    print_table(pd.DataFrame(rows, columns=["Job", "Seconds", "Main (MB)", "Worker (MB)"]))
    *_, one_worker, two_workers = costs.values()
    print(f"Two workers are {one_worker.seconds / two_workers.seconds:.2f} times as fast as one.")
    print(f"The slowest fit at 50 variables took {max(map(slowest_fit, fifty)):.2f} s.")
