"""The speed benchmark of docs/internals/performance.md. It prints Markdown.

Each job runs in a warm process on one worker, and as a whole command. With --beside, another
installation runs it too, in turn with this one. A job that is new since then has no ratio.
"""

import argparse
import contextlib
import json
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import peers
from markdown_table import print_table

from marginal import InputError, read_table
from marginal.inputs import prepare
from pcalg_bridge import simulate

# It takes a line of (set-up, statement), and answers with the statement's CPU and elapsed time.
WARM = """
import json, sys, time, warnings
from marginal import *
from pcalg_bridge import Knowledge
warnings.simplefilter("ignore")
for line in sys.stdin:
    try:
        set_up, statement = json.loads(line)
        exec(set_up)
        cpu, clock = time.process_time(), time.perf_counter()
        exec(statement)
        print(json.dumps([time.process_time() - cpu, time.perf_counter() - clock]), flush=True)
    except TypeError:  # It lacks a keyword.
        print("[NaN, NaN]", flush=True)
"""
# A process inherits its parent's peak memory, so a small one starts each command.
LAUNCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print([time.perf_counter() - started, peak / 1024])
"""
LONG = 5.0  # Seconds, from which a run is also timed on two workers.
ENOUGH, MOST_RUNS = 8.0, 3  # A job is repeated until it has taken so many seconds.
TIERS = [["sex", "race", "age"], ["qsmk"], ["wt82_71"]]


class Job(NamedTuple):
    name: str
    set_up: str
    statement: str  # It may use `jobs`.
    command: str = ""  # With none, the job is timed only in Python.


def analysis(name: str, file: Path | str, drop: list[str], **keywords: object) -> Job:
    flags = [f"--drop {shlex.join(drop)}"] if drop else []
    passed = []
    for key, value in keywords.items():
        if isinstance(value, list):
            flags += [f"--tier {shlex.join(tier)}" for tier in value]
            passed.append(f"{key}=Knowledge({value})")
        else:
            flags.append(f"--{key} {value}")
            passed.append(f"{key}={value!r}")
    return Job(
        name,
        f"table = read_table({str(file)!r}, drop={drop}); keywords = dict({', '.join(passed)})",
        "analyze(table, n_jobs=jobs, progress=False, **keywords)",
        f"analyze {shlex.quote(str(file))} --out out --overwrite {' '.join(flags)}",
    )


def public_tables(data: Path) -> Iterator[Job]:
    """Each without the columns that its refusals name."""
    for file in sorted([*data.glob("*.txt"), *data.glob("*.csv")]):
        drop: list[str] = []
        while "truth" not in file.name and ".cov." not in file.name:
            try:
                prepare(read_table(file, drop=drop))
            except InputError as error:
                unfit = {name for problem in error.problems for name in problem.columns}
                if not unfit:
                    raise
                drop += sorted(unfit)
            else:
                yield analysis(file.stem.split(".mixed")[0], file, drop)
                break


def written(name: str, table: pd.DataFrame, **keywords: object) -> Job:
    file = f"{name.replace(' ', '-')}.csv"
    table.to_csv(file, index=False, float_format="%.8g")
    return analysis(name, file, [], **keywords)


def simulated_tables() -> Iterator[Job]:
    for count in (10, 30, 60, 150):
        yield written(f"{count} variables", simulate(count, 2.5 / (count - 1), seed=7)[0])
    yield written("100000 rows", simulate(15, 0.2, 100_000, seed=7)[0])
    table = simulate(40, 0.06, seed=7)[0]
    yield written("gaps", table.mask(np.random.default_rng(0).random(table.shape) < 0.1))
    table = simulate(12, 0.25, 3000, seed=7)[0]
    yield written("categories", table.apply(pd.qcut, q=5, labels=list("abcde")))


def features(data: Path) -> Iterator[Job]:
    nhefs, rng = data / "nhefs.csv", np.random.default_rng(0)
    asked = {"exposure": "qsmk", "outcome": "wt82_71"}
    yield analysis("a question", nhefs, [], knowledge=TIERS, **asked)
    table, dag = simulate(20, 0.15, 2000, seed=7)
    Path("dag.txt").write_text("".join(f"{a} -> {b}\n" for a, b in dag.edges))
    yield written("a DAG", table, dag="dag.txt")
    table = table.iloc[:, :10]
    site = rng.integers(80, size=len(table))
    clustered = table + rng.normal(size=(80, 10))[site] / 2
    yield written("clusters", clustered.assign(site=site), cluster="site")
    yield written("lags", table.ewm(alpha=0.5).mean(), lags=1)
    yield written("weights", table.assign(w=rng.exponential(size=len(table))), weights="w")
    lives = table.assign(time=rng.exponential(np.exp(table.X1 / 3)), died=(site > 20) * 1)
    yield written("survival", lives, exposure="X1", outcome="time", event="died")

    read = "table = read_table('30-variables.csv')"
    yield Job("compare", read, "compare(table, n_jobs=jobs)", "compare 30-variables.csv")
    yield Job("pag", read, "learn_pag(table)", "pag 30-variables.csv --out pag.json --overwrite")
    yield Job("crosscheck", "", "", "crosscheck 30-variables.csv pag.json")
    study = "replicate(__import__('tempfile').mkdtemp(dir='.'), Study(graphs=2), n_jobs=jobs)"
    yield Job("replicate", "", study, "replicate --graphs 2 --out study-{run}")
    analyzed = "result = analyze(read_table('150-variables.csv'), resamples=50)"
    yield Job("save, 150 variables", analyzed, "result.save('kept', overwrite=True)")
    yield Job("load_result", "", "load_result('kept').claims")
    explained = "load_result('kept').explain('X1', 'X2')"
    yield Job("explain", "", explained, "explain kept X1 X2")


class Installation:
    """It keeps its bytecode in the working folder, to start as if pip had installed it."""

    def __init__(self, python: str) -> None:
        self.python = python
        self.environment = os.environ | {"PYTHONPYCACHEPREFIX": str(Path("bytecode").absolute())}
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)
        self.warm = subprocess.Popen(
            [python, "-c", WARM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=self.environment | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )

    def in_python(self, job: Job, jobs: int = 1) -> list[float]:
        """CPU seconds and elapsed seconds."""
        assert self.warm.stdin and self.warm.stdout
        message = [f"jobs = {jobs}\n{job.set_up}", job.statement]
        print(json.dumps(message), file=self.warm.stdin, flush=True)
        return json.loads(self.warm.stdout.readline())

    def as_command(self, job: Job) -> list[float]:
        """Elapsed seconds, and the peak resident size in MB."""
        words = shlex.split(job.command.replace("{run}", str(time.time())))
        command = [sys.executable, "-S", "-c", LAUNCH, self.python, "-m", "marginal", *words]
        run = subprocess.run(command, capture_output=True, text=True, env=self.environment)
        if run.returncode and self.python == sys.executable:
            raise RuntimeError(run.stderr)
        return [math.nan] * 2 if run.returncode else json.loads(run.stdout)


def measure(job: Job, sides: list[Installation]) -> dict[str, float]:
    """Medians. The first side is ours, and a ratio is the other's figure over ours."""
    runs: list[list[list[float]]] = []
    started = time.perf_counter()
    while len(runs) < MOST_RUNS and time.perf_counter() - started < ENOUGH:
        runs.append([])
        for side in sides:
            warm = side.in_python(job) if job.statement else [math.nan] * 2
            runs[-1].append(warm + (side.as_command(job) if job.command else [math.nan] * 2))
    medians = np.median(runs, axis=0)
    (cpu, elapsed, seconds, size), ratios = medians[0], medians[-1] / medians[0]
    shared = sides[0].in_python(job, 2)[1] if elapsed > LONG and "jobs" in job.statement else np.nan
    row = {"Warm (s)": cpu, "Command (s)": seconds, "MB": size, "Two workers": elapsed / shared}
    if len(sides) > 1:
        row |= {"Warm ratio": ratios[0], "Command ratio": ratios[2], "Memory ratio": ratios[3]}
    print(job.name, row, file=sys.stderr)
    return row


def report(jobs: list[Job], sides: list[Installation]) -> None:
    table = pd.DataFrame({job.name: measure(job, sides) for job in jobs}).T
    table.loc["Geometric mean"] = np.exp(np.log(table).mean())
    text = table.apply(
        lambda column: column.map(f"{{:.{0 if column.name == 'MB' else 2}f}}".format)
    )
    print_table(text.replace("nan", "").rename_axis("Job").reset_index())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public tables")
    parser.add_argument("--beside", type=Path, help="the Python of another installation")
    parser.add_argument("--only", nargs="+", choices=["tables", "features", "peers"])
    parser.add_argument("--jobs-like", default="", metavar="REGEX", help="only jobs so named")
    given = parser.parse_args()
    data, parts = given.data.absolute(), given.only or ["tables", "features", "peers"]
    pythons = [sys.executable, *([str(given.beside.absolute())] if given.beside else [])]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        simulated = list(simulated_tables())
        groups = {"tables": [*public_tables(data), *simulated], "features": list(features(data))}
        sides = list(map(Installation, pythons))
        for side in sides:
            for job in (simulated[0], *simulated[-2:]):  # These load all kernels.
                side.in_python(job._replace(set_up=f"{job.set_up}; keywords['resamples'] = 2"))
            side.as_command(simulated[0])
        for part in [part for part in groups if part in parts]:
            report([job for job in groups[part] if re.search(given.jobs_like, job.name)], sides)
        for side in sides:
            side.warm.communicate()
    if "peers" in parts:
        peers.main(data)


if __name__ == "__main__":
    main()
