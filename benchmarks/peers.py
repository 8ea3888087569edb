"""Single fits by the fast engine, beside pcalg and causal-learn, for speed.py."""

import contextlib
import io
import statistics
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from markdown_table import print_table

import marginal
import pcalg_bridge
from pcalg_bridge import PAG, FciOptions

LIMIT, TABLES = 10.0, 10  # Seconds for a fit, and tables at each density.
_STEADY = 0.15  # A shorter fit is repeated for so many seconds, and its median counts.
Learner = Callable[[pd.DataFrame], PAG]


def _g_squared_of_causal_learn(table: pd.DataFrame) -> PAG:
    from causallearn.search.ConstraintBased.FCI import fci

    with contextlib.redirect_stdout(io.StringIO()):
        graph, _ = fci(table.to_numpy(), "gsq", show_progress=False)
    return pcalg_bridge.from_causal_learn(graph.graph, table.columns)


def _timed(learn: Learner, table: pd.DataFrame) -> tuple[float, PAG | None]:
    """CPU seconds. A fit that is stopped has no graph, and counts for as long as it ran."""
    seconds: list[float] = []
    while sum(seconds) < _STEADY:
        started, pag = time.process_time(), None
        with contextlib.suppress(pcalg_bridge.FitTimeout):
            pag = learn(table)
        seconds.append(time.process_time() - started)
    return statistics.median(seconds), pag


def _rows(name: str, tables: list[pd.DataFrame], options: FciOptions, peer: Learner) -> list[list]:
    learners: dict[str, Learner] = {
        "Fast engine": lambda table: marginal.learn_pag(table, options),
        "pcalg": lambda table: pcalg_bridge.fci(table, options),
        "causal-learn": peer,
    }
    for learn in learners.values():
        for start in range(3):
            learn(tables[0].iloc[:, start : start + 5])
    timings = [[_timed(learn, table) for learn in learners.values()] for table in tables]
    ours, rows = sum(row[0][0] for row in timings), []
    for k, learner in enumerate(learners):
        total = sum(row[k][0] for row in timings)
        differ = [row[k][1] != row[0][1] for row in timings if row[k][1] is not None]
        other = f"{sum(differ)} of {len(differ)}"
        rows.append(
            [name, learner, total, len(tables) - len(differ), f"{total / ours:,.0f}", other]
        )
    return rows


def main(data: Path) -> None:
    warnings.simplefilter("ignore")
    sachs = [marginal.read_table(data / "sachs.2005.discrete.txt")]
    paper = FciOptions.paper(test="g-squared")
    rows = _rows("Discrete Sachs", sachs, paper, _g_squared_of_causal_learn)
    for density in (0.1, 0.2):
        tables = [pcalg_bridge.simulate(20, density, seed=seed)[0] for seed in range(TABLES)]
        plain = FciOptions(time_limit=LIMIT)
        rows += _rows(f"Density {density}", tables, plain, pcalg_bridge.causal_learn_fci)
    columns = ["Tables", "Fit", "Total (s)", "Stopped", "Ratio to ours", "Other PAG"]
    print_table(pd.DataFrame(rows, columns=columns))
