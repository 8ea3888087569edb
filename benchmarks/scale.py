"""How time and memory grow with variables, rows and workers."""

import statistics
import time

import pandas as pd
from commands import cost_of_analyze
from markdown_table import print_table

from marginal import learn_pag
from marginal.engine import run_engine
from marginal.engine.fast import reasons_for
from marginal.learners import Checks, Fci
from marginal.resampling import Draw, Scheme, check_sizes, plan_by_name, schemes
from marginal.resampling.fits import job_for, run_job
from pcalg_bridge import FciOptions, simulate
from pcalg_bridge.independence import prepare


def _resamples(nodes: tuple[str, ...], each: int) -> list[Draw]:
    kept = check_sizes(None, len(nodes))
    wanted = [*schemes(len(nodes), kept, ["marginal", "bootstrap"]), Scheme("joint", kept[-1])]
    return plan_by_name(nodes, dict.fromkeys(wanted, each), 0)[1:]


def slowest_fit(table: pd.DataFrame) -> float:
    """Times each resample of an analysis."""
    options = FciOptions.paper()
    learn_pag(table.iloc[:, :5], options)
    checked, slowest = prepare(table, options), 0.0
    for draw in _resamples(checked.nodes, 100):
        job, started = job_for(checked, draw), time.perf_counter()
        run_job(job, Fci(options, "extended"), Checks())
        slowest = max(slowest, time.perf_counter() - started)
    return slowest


def orientation_share(table: pd.DataFrame, options: FciOptions) -> float:
    """The share of a fit that compiled orientation takes, over five resamples of each kind."""
    checked, whole, orienting = prepare(table, options), 0.0, 0.0
    for draw in _resamples(checked.nodes, 5):
        started = time.perf_counter()
        sample = job_for(checked, draw).sample
        assert not isinstance(sample, str)
        outcome = run_engine(sample, options, "fast")
        fitted = time.perf_counter()
        reasons_for(outcome, options, None)
        whole, orienting = whole + fitted - started, orienting + time.perf_counter() - fitted
    return orienting / whole


def sizes() -> None:
    hundred, widest = (simulate(count, 2 / (count - 1))[0] for count in (100, 500))
    jobs = {
        "20 variables": (simulate(20, 0.2)[0], ()),
        "20 variables, 1,000,000 rows": (simulate(20, 0.2, 1_000_000)[0], ("--resamples", 100)),
        "100 variables": (hundred, ()),
        "500 variables": (widest, ("--max-set-size", 2, "--resamples", 100)),
        "500 variables, no last votes": (widest, ("--max-set-size", 2, "--variant", "ifci")),
    }
    rows = []
    for name, (table, flags) in jobs.items():
        cost = cost_of_analyze(table, *flags, "--jobs", 2)
        failed = "fits failed" in " ".join(cost.output.split())
        rows.append(
            [name, " ".join(map(str, flags)), f"{cost.seconds:.1f}", cost.megabytes, failed]
        )
    print_table(pd.DataFrame(rows, columns=["Table", "Flags", "Seconds", "MB", "A fit failed"]))
    print(f"The slowest fit at 100 variables took {slowest_fit(hundred):.2f} s.")
    share = orientation_share(widest, FciOptions.paper(max_set_size=2))
    print(f"Orientation takes {share:.0%} of the fits at 500 variables.\n")


def workers() -> None:
    jobs = {
        "6 variables, 10 resamples": (simulate(6, 0.4)[0], (10,)),
        "20 variables, 100 resamples": (simulate(20, 0.2)[0], (100,)),
        "50 variables, 1,000 resamples": (simulate(50, 2 / 49)[0], (1000,)),
        "200 variables, cap 3": (simulate(200, 2 / 199)[0], (100, "--max-set-size", 3)),
    }
    rows = []
    for name, (table, flags) in jobs.items():
        seconds = [
            [cost_of_analyze(table, "--resamples", *flags, "--jobs", n).seconds for n in (1, 2)]
            for _ in range(5)
        ]
        one, two = map(statistics.median, zip(*seconds, strict=True))
        each = [alone / shared for alone, shared in seconds]
        spread = f"{min(each):.2f} to {max(each):.2f}"
        rows.append([name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}", spread])
    columns = ["Job", "One worker (s)", "Two (s)", "Ratio", "Of single runs"]
    print_table(pd.DataFrame(rows, columns=columns))
