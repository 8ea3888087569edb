"""Two things that no process may do while it has other threads at work.

Listing the loaded libraries deadlocks if another thread loads one. Starting R moves the
environment, which crashes a thread that is reading it.
"""

import subprocess
import sys

import pytest

from pcalg_bridge import simulate

PROGRAM = """
import sys, threading, threadpoolctl
from pcalg_bridge.session import embedded
def counted(function):
    def wrapper(*arguments):
        print("threads:", threading.active_count())
        return function(*arguments)
    return wrapper
threadpoolctl.ThreadpoolController.__init__ = counted(threadpoolctl.ThreadpoolController.__init__)
embedded._start_r = counted(embedded._start_r)
sys.argv = "marginal analyze table.csv --resamples 5 --jobs 2 --out result".split()
import marginal.cli
"""


@pytest.mark.parametrize(
    "run",
    [
        "marginal.cli.main()",
        "marginal.analyze(marginal.read_table('table.csv'), resamples=5, n_jobs=2)",
        "marginal.compare(marginal.read_table('table.csv'), resamples=5, n_jobs=2)",
    ],
)
def test_each_happens_once_before_any_thread_starts(run, tmp_path):
    simulate(5, 0.4, seed=1)[0].to_csv(tmp_path / "table.csv", index=False)
    said = subprocess.check_output([sys.executable, "-c", PROGRAM + run], cwd=tmp_path, text=True)
    assert [line for line in said.splitlines() if line.startswith("threads")] == ["threads: 1"] * 2


def test_a_process_that_is_held_to_one_core_has_one_worker():
    program = (
        "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]);"
        "from marginal.resampling import Workers; print(Workers(-1, None, None).count)"
    )
    assert int(subprocess.check_output([sys.executable, "-c", program])) == 1
