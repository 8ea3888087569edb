"""How time and memory grow with variables, rows and workers."""

import functools
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from commands import Cost, cost_of, cost_of_analyze
from markdown_table import print_table

from marginal import learn_pag
from marginal.inputs import Stated, prepare
from marginal.learners import Checks, Fci
from marginal.resampling import Draw, Scheme, Workers, check_sizes, plan_by_name, schemes
from marginal.resampling.batches import run_fits
from marginal.resampling.fits import job_for, run_job
from pcalg_bridge import FciOptions, simulate


def _resamples(nodes: tuple[str, ...], each: int) -> list[Draw]:
    kept = check_sizes(None, len(nodes))
    wanted = [*schemes(len(nodes), kept, ["marginal", "bootstrap"]), Scheme("joint", kept[-1])]
    return plan_by_name(nodes, dict.fromkeys(wanted, each), 0)[1:]


def slowest_fit(table: pd.DataFrame) -> float:
    """Times each resample of an analysis."""
    options = FciOptions.paper()
    learn_pag(table.iloc[:, :5], options)
    checked, slowest = prepare(table, Stated(options)).table, 0.0
    for draw in _resamples(checked.nodes, 100):
        job, started = job_for(checked, draw), time.perf_counter()
        run_job(job, Fci(options, "extended"), Checks())
        slowest = max(slowest, time.perf_counter() - started)
    return slowest


def _with_categories(table: pd.DataFrame, names: Iterable[str], levels: int) -> pd.DataFrame:
    labels = [f"level {k}" for k in range(levels)]
    return table.assign(**{name: pd.qcut(table[name], levels, labels=labels) for name in names})


def sizes() -> None:
    hundred, wide, widest = (simulate(count, 2 / (count - 1))[0] for count in (100, 200, 500))
    eight = simulate(8, 0.4, 5000)[0]
    mixed = _with_categories(simulate(62, 2 / 61)[0], ["X10", "X40"], 4)
    gaps = np.random.default_rng(0).random(mixed.shape) < 0.1
    jobs = {
        "20 variables": (simulate(20, 0.2)[0], ()),
        "20 variables, 1,000,000 rows": (simulate(20, 0.2, 1_000_000)[0], ("--resamples", 100)),
        "8 categories of 50 levels, 5,000 rows": (_with_categories(eight, eight, 50), ()),
        "60 numbers and 2 categories, 10% gaps": (mixed.mask(gaps), ()),
        "100 variables": (hundred, ()),
        "200 variables": (wide, ()),
        "500 variables": (widest, ("--max-set-size", 2)),
    }
    rows = []
    for name, (table, flags) in jobs.items():
        cost = cost_of_analyze(table, *flags, "--jobs", 2)
        failed = "fits failed" in " ".join(cost.output.split())
        rows.append(
            {"Table": name, "Flags": " ".join(map(str, flags)), "Seconds": f"{cost.seconds:.1f}"}
            | {"CPU seconds": f"{cost.cpu_seconds:.1f}", "MB": cost.megabytes, "Failed": failed}
        )
    print_table(pd.DataFrame(rows))
    print(f"The slowest fit at 100 variables took {slowest_fit(hundred):.2f} s.\n")


def beside_release(data: Path, checkout: Path) -> None:
    """CPU time, which other work on the machine hardly changes, against that of other code."""
    flags = ("--jobs", 1)
    jobs: dict[str, Callable[..., Cost]] = {
        name: functools.partial(cost_of, "analyze", next(data.absolute().glob(f"{name}*")), *flags)
        for name in ("pima", "abalone", "nhefs", "hitters", "student", "bfi")
    }
    for count in (20, 60, 100):
        table = simulate(count, 2 / (count - 1))[0]
        jobs[f"{count} variables"] = functools.partial(cost_of_analyze, table, *flags)
    cost_of("demo", checkout=checkout)  # It may have to compile.
    rows = []
    for name, job in jobs.items():
        then, now = job(checkout=checkout).cpu_seconds, job().cpu_seconds
        rows.append([name, f"{then:.1f}", f"{now:.1f}", f"{now / then:.2f}"])
    print_table(pd.DataFrame(rows, columns=["Table", "There (s)", "Here (s)", "Ratio"]))


def _seconds_of_fits(table: pd.DataFrame, resamples: int, jobs: int) -> float:
    """Of an analysis's resamples, in a process that has already started R and Numba."""
    design = prepare(table).design(resamples=resamples)
    requests = design.requests(design.draws("marginal", "bootstrap")[1:])
    started = time.perf_counter()
    run_fits(requests, Workers(jobs, None, False), {})
    return time.perf_counter() - started


def workers() -> None:
    twenty, fifty = simulate(20, 0.2)[0], simulate(50, 2 / 49)[0]
    wide = simulate(200, 2 / 199)[0]
    _seconds_of_fits(twenty, 2, 2)
    jobs: dict[str, Callable[[int], float]] = {
        "The fits of 20 variables, 250 resamples": lambda n: _seconds_of_fits(twenty, 250, n),
        "The fits of 50 variables, 500 resamples": lambda n: _seconds_of_fits(fifty, 500, n),
        "The fits of 200 variables, 20 resamples": lambda n: _seconds_of_fits(wide, 20, n),
        "The whole command on 50 variables, 1,000 resamples": lambda n: (
            cost_of_analyze(fifty, "--resamples", 1000, "--jobs", n).seconds
        ),
    }
    rows = []
    for name, seconds_with in jobs.items():
        seconds = [[seconds_with(n) for n in (1, 2)] for _ in range(5)]
        one, two = map(statistics.median, zip(*seconds, strict=True))
        each = [alone / shared for alone, shared in seconds]
        spread = f"{min(each):.2f} to {max(each):.2f}"
        rows.append([name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}", spread])
    columns = ["Job", "One worker (s)", "Two (s)", "Ratio", "Of single runs"]
    print_table(pd.DataFrame(rows, columns=columns))
