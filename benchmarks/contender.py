"""Times one contender's fits, in a process of its own: ``contender.py NAME TEST JOB_FILE``.

The file holds a list of tables, and gets back (seconds, amat) for each, with no amat if the fit
was stopped.
"""

import contextlib
import io
import pickle
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import marginal
import pcalg_bridge
from pcalg_bridge import PAG, FciOptions

LIMIT = 60.0
_STEADY_SECONDS = 0.15  # A shorter fit is repeated for this long, and its median counts.


def _learner(name: str, test: str) -> Callable[[pd.DataFrame], PAG]:
    discrete = test == "g-squared"
    options = FciOptions.paper(test=test) if discrete else FciOptions(time_limit=LIMIT)
    if name == "causal-learn":
        return _causal_learn_g_squared if discrete else pcalg_bridge.causal_learn_fci
    learn = pcalg_bridge.fci if name == "pcalg" else marginal.learn_pag
    return lambda table: learn(table, options)


def _causal_learn_g_squared(table: pd.DataFrame) -> PAG:
    from causallearn.search.ConstraintBased.FCI import fci

    with contextlib.redirect_stdout(io.StringIO()):
        graph, _ = fci(table.to_numpy(), "gsq", show_progress=False)
    return pcalg_bridge.from_causal_learn(graph.graph, table.columns)


def _time(
    learn: Callable[[pd.DataFrame], PAG], table: pd.DataFrame
) -> tuple[float, np.ndarray | None]:
    seconds: list[float] = []
    while sum(seconds) < _STEADY_SECONDS:
        started = time.perf_counter()
        try:
            pag = learn(table)
        except pcalg_bridge.FitTimeout:
            return LIMIT, None
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), np.array(pag.amat)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    learner, file = _learner(*sys.argv[1:3]), Path(sys.argv[3])
    tables = pickle.loads(file.read_bytes())
    for start in range(5):
        learner(tables[0].iloc[:, start : start + 5])
    file.write_bytes(pickle.dumps([_time(learner, table) for table in tables]))
