"""What the model observes of tables with a known truth, by `analyze`'s own plan."""

import functools
import pickle
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
import simulated_rows
from joblib import Parallel, delayed
from simulated import REPORTING_SEED, generator, simulated

from marginal._plan import Plan, plan_for
from marginal.claims.verdicts import backed_by_fci
from marginal.inputs import Stated, prepare
from marginal.probability import OutOfScope
from marginal.probability.familiarity import traits
from marginal.probability.features import Observed
from marginal.probability.learned import describe
from marginal.probability.shares import shares_of
from marginal.resampling import Workers, check_most_succeeded, run_groups
from pcalg_bridge import FitError, InputError

# How many tables of each kind are in one round of the mix.
NETWORKS = {
    **{"paper": 8, "signed": 6, "factor": 30, "hubs": 4, "skew": 6, "curves": 6, "noisy": 6},
    **{"mixed": 8, "categories": 5, "gaps": 7, "questionnaire": 12, "sparse": 4, "small": 5},
    **{"selection": 4, "pooled": 18, "wide": 2, "long": 2, "noise": 4},
    **{"converging": 20, "discrete": 16, "tangled": 20, "complete": 24},
}
STUDIES = {
    **{"cohort": 26, "strong": 18, "survey": 14, "twice": 30, "messy": 8, "nominal": 6},
    **{"short": 6, "battery": 1.5, "widest": 0.5, "brief": 5},
}
WITH_STRUCTURE = {"clusters": 10, "series": 16, "panel": 16}
MIX = NETWORKS | STUDIES | WITH_STRUCTURE
# Series in which no column causes another. They are only reported on.
UNRELATED = {
    name: functools.partial(recipe, linked=False, features=features)
    for name, recipe, features in [
        ("autoregressions", simulated_rows.series, set()),
        ("random walks", simulated_rows.series, {"walks"}),
        ("shared trends", simulated_rows.series, {"trend"}),
        ("seasons", simulated_rows.series, {"season"}),
        ("panels with their own levels", simulated_rows.panel, {"levels"}),
    ]
}
_DEAR_KINDS = ("wide", "long", "widest", "battery")
_SECONDS_A_FIT = 5.0

Kept = TypeVar("Kept")


class Case(NamedTuple):
    kind: str
    seen: Observed
    traits: pd.DataFrame
    truth: np.ndarray
    counted: np.ndarray  # The pairs that are the model's to judge: not known, and not a trial's.
    has_tiers: bool
    has_gaps: bool
    has_categories: bool
    backed: np.ndarray | None = None  # The claims that FCI backs, if its bootstrap was run too.


def case_of(kind: str, plan: Plan, truth: pd.DataFrame, *, backing: bool = False) -> Case:
    """`truth` says, by name, whether one variable is an ancestor of another."""
    requests = plan.requests("bootstrap") if backing else plan.requests()
    runs = plan.runs(run_groups(requests, Workers(1, None, False), {})[0])
    fci, table = runs.main, plan.design.table
    check_most_succeeded(requests["main"], fci.fits)
    if runs.withheld or runs.second is None or plan.second is None:
        raise OutOfScope(runs.withheld)
    described = describe(table, plan.second.table, fci.constraints)
    seen, nodes = described(shares_of(fci, runs.second)), list(table.nodes)
    counted = fci.is_claim & (fci.settled == 0)
    if fci.constraints is not None:
        counted &= ~fci.constraints.randomized[:, None]
    return Case(
        kind=kind,
        seen=seen,
        traits=traits(seen, table),
        truth=truth.loc[nodes, nodes].to_numpy(bool),
        counted=counted,
        has_tiers=plan.inputs.knowledge is not None and bool(plan.inputs.knowledge.tiers),
        has_gaps=bool(table.missing.any()),
        has_categories=not table.is_number.all(),
        backed=backed_by_fci(fci) if backing else None,
    )


def simulated_plan(kind: str, seed: int, number: int) -> tuple[Plan, pd.DataFrame]:
    """The plan of one table, and its truth."""
    # The default number of resamples is the dearest, so only some of the reported tables have it.
    resamples: int | None = 50 if number % 7 < 3 or kind in _DEAR_KINDS else 100
    if seed == REPORTING_SEED and number % 7 == 0 and kind not in _DEAR_KINDS:
        resamples = None
    if kind in WITH_STRUCTURE or kind in UNRELATED:
        recipe = UNRELATED.get(kind) or simulated_rows.KINDS[kind]
        rows = recipe(generator(kind, seed, number))
        return plan_for(
            prepare(rows.table, Stated(**rows.arguments)), resamples=resamples
        ), rows.truth
    made = simulated(kind, seed, number)
    stated = Stated(fci={"time_limit": _SECONDS_A_FIT, **made.options}, knowledge=made.knowledge)
    plan = plan_for(prepare(made.table, stated), resamples=resamples)
    return plan, pd.DataFrame(made.truth, made.table.columns, made.table.columns)


def simulated_case(kind: str, seed: int, number: int) -> Case | None:
    """None for a table that `analyze` would refuse, or give no probability."""
    try:
        return case_of(kind, *simulated_plan(kind, seed, number))
    except (InputError, FitError, OutOfScope) as error:
        print(f"{kind} {number}: {error}", file=sys.stderr)
        return None


def simulated_cases(
    mix: Mapping[str, float], rounds: int, seed: int, jobs: int, cache: Path
) -> list[Case]:
    """So many `rounds` of the `mix`. Each table is kept in `cache`, so a stopped run resumes."""
    found = Parallel(jobs)(
        delayed(cached)(
            cache / f"{kind}-{seed}-{number}.pickle",
            functools.partial(simulated_case, kind, seed, number),
        )
        for kind, count in mix.items()
        for number in range(int(count * rounds))
    )
    return [case for case in found if case is not None]


def cached(path: Path, make: Callable[[], Kept]) -> Kept:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(pickle.dumps(make()))
        path.with_suffix(".part").rename(path)
    return pickle.loads(path.read_bytes())
