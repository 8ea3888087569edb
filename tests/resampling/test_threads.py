"""Listing the loaded libraries deadlocks if another thread loads one at that moment."""

import subprocess
import sys

import pytest

from pcalg_bridge import simulate

PROGRAM = """
import sys, threading, threadpoolctl
search = threadpoolctl.ThreadpoolController.__init__
def counted(self):
    print("threads during a search:", threading.active_count())
    search(self)
threadpoolctl.ThreadpoolController.__init__ = counted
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
def test_libraries_are_listed_only_before_any_thread_starts(run, tmp_path):
    simulate(5, 0.4, seed=1)[0].to_csv(tmp_path / "table.csv", index=False)
    said = subprocess.check_output([sys.executable, "-c", PROGRAM + run], cwd=tmp_path, text=True)
    counts = [line for line in said.splitlines() if line.startswith("threads during")]
    assert counts == ["threads during a search: 1"]
