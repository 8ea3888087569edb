"""After `doctor`, no built-in test or learner needs code that it did not compile."""

import os
import subprocess
import sys

from helpers import ROOT

PROGRAM = """
import sys
import numpy as np
from helpers import binned, random_knowledge, with_gaps
from marginal import analyze, learn_pag
from marginal.cli import main
from pcalg_bridge import FciOptions, simulate

OURS = ("marginal.", "pcalg_bridge.")

def compiled():
    from marginal.engine.search import phases
    modules = [module for name, module in sys.modules.items() if name.startswith(OURS)]
    kernels = [k for module in modules for k in vars(module).values() if hasattr(k, "py_func")]
    from marginal.engine.search import g_squared, gauss, lookup
    kernels += map(phases.phases_for, (gauss.Gauss, g_squared.GSquared, lookup.Lookup))
    return {(k.py_func.__qualname__, str(each)) for k in kernels for each in k.signatures}

assert main(["doctor"]) == 0
before, rng = compiled(), np.random.default_rng(0)
numbers = simulate(6, 0.4, 400, seed=1)[0]
tables = {
    "fisher-z": [numbers],
    "spearman": [numbers],
    "mixed": [binned(numbers, rng, 0.3, 2), binned(numbers, rng, 0.9, 8)],
    "g-squared": [binned(numbers, rng, 1, 3)],
}
for test, kinds in tables.items():
    for table in [*kinds, with_gaps(kinds[-1], rng)]:
        for knowledge in (None, random_knowledge(rng, table)):
            shared = {"knowledge": knowledge, "resamples": 2, "n_jobs": 1}
            analyze(table, FciOptions.paper(test=test), **shared).explain("X1", "X2")
            if test != "g-squared":
                analyze(table, FciOptions(test=test, max_set_size=2), learner="boss", **shared)
learn_pag(numbers.corr(), FciOptions("cfci", alpha=0.01, selection_bias=True, time_limit=60), n=400)
analyze(numbers.corr(), n=400, learner="boss", resamples=2, n_jobs=1)
analyze(numbers.astype("float32"), resamples=2, n_jobs=2, plain_bootstrap=True)
assert len(before) >= 7
assert compiled() == before, compiled() - before
"""


def test_no_kind_of_table_compiles_again():
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    run = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr[-3000:]
