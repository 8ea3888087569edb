"""The unit of the study's work: every fit on one random DAG."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pcalg_bridge import FitTimeout, simulate
from pcalg_bridge.independence import checked_table

from ..learners import Checks, Fci
from ..resampling import Draw, Request, Scheme, Workers, plan, run_groups
from ..scores import Tally, tally_by_scheme
from .settings import Study, options_of, schemes_of
from .truth import truths_of

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False)
class Trial:
    """`full` holds each variant's relations on the whole table, `tallies` those on resamples."""

    density: float
    graph: int
    truths: dict[str, np.ndarray]
    abs_correlation: np.ndarray
    full: dict[str, np.ndarray]
    tallies: dict[str, dict[Scheme, Tally]]
    verified: list[bool]  # False where pcalg::fci ran out of time.
    versions: dict[str, str]
    timed_out_after: float | None  # The time limit, if any fit failed by it.


def run_trial(study: Study, density: float, graph: int, to_verify: set[int]) -> Trial:
    """All variants see the same table and resamples. `to_verify` numbers fits in their order."""
    table, dag = simulated(study, density, graph)
    nodes, draws = list(table.columns), _draws(study, density, graph)
    checked = checked_table(table, options_of(study, study.variants[0]))
    groups = {}
    for variant in study.variants:
        learner = Fci(options_of(study, variant), study.rule, engine=study.engine)
        groups[variant] = [Request(checked, learner, draw) for draw in draws]
    requests = [request for group in groups.values() for request in group]
    checks = {requests[number]: Checks(study.verify_time_limit) for number in to_verify}
    try:
        done, versions = run_groups(groups, Workers(1, None, False), checks)
    except FitTimeout as error:  # Leaving the DAG out would bias the study towards easy ones.
        raise FitTimeout(
            f"on the whole table of DAG {graph} at density {density}, {error.cause}",
            "Raise --time-limit, and the study resumes with the DAGs that are done. Or cap the "
            "size of conditioning sets (--max-set-size 3) in another folder.",
        ) from error
    full, tallies = {}, {}
    for variant in study.variants:
        fits = [each.fit for each in done[variant]]
        assert fits[0].relations is not None  # A failed full fit has raised.
        full[variant], tallies[variant] = fits[0].relations.matrix, tally_by_scheme(fits, nodes)
    every_fit = [each.fit for group in done.values() for each in group]
    outcomes = [every_fit[k].verified for k in sorted(to_verify)]
    verified = [outcome for outcome in outcomes if outcome is not None]
    limit = study.time_limit if any(fit.timed_out for fit in every_fit) else None
    truths = truths_of(dag, nodes)
    return Trial(density, graph, truths, baseline(table), full, tallies, verified, versions, limit)


def simulated(study: Study, density: float, graph: int) -> tuple[pd.DataFrame, "nx.DiGraph"]:
    return simulate(
        study.variables,
        density,
        study.rows,
        seed=_seeds(study, density, graph)[0],
        latents=study.latents,
        signed=study.signed_weights,
        shuffle=study.shuffle_columns,
    )


def baseline(table: pd.DataFrame) -> np.ndarray:
    return table.corr().abs().round(10).to_numpy()


def _seeds(study: Study, density: float, graph: int) -> list[int]:
    """Of the table and the draws. No other setting counts, so that studies can be paired."""
    rng = np.random.default_rng([study.seed, round(density * 1e9), graph])
    return rng.integers(2**63, size=2).tolist()


def _draws(study: Study, density: float, graph: int) -> list[Draw]:
    """A draw that keeps every column also keeps their order."""
    counts = dict.fromkeys(schemes_of(study), study.resamples)
    seed = _seeds(study, density, graph)[1]
    full, *draws = plan(study.variables, counts, seed, shuffle=study.shuffle_marginals)
    return [
        full,
        *(d._replace(columns=full.columns) if d.kind == "bootstrap" else d for d in draws),
    ]
