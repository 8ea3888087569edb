"""Both learners' votes on simulated tables, without the fits that the model does not read."""

import pickle
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from simulated import FITTING_SEED, kinds_in_turn, simulated

from marginal.claims import OutOfScope, Votes, second_design, votes_of
from marginal.claims.familiarity import traits
from marginal.claims.features import pair_features
from marginal.learners import Fci, Question
from marginal.resampling import Design, Workers, check_most_succeeded, run_groups
from marginal.scores import Run
from pcalg_bridge import FitError, InputError, Knowledge

_SECONDS_A_FIT = 5.0


class Voted(NamedTuple):
    kind: str
    number: int
    votes: Votes
    traits: dict[str, float]
    truth: np.ndarray
    counted: np.ndarray  # The pairs that are the model's to judge: not known, and not a trial's.
    has_tiers: bool
    has_gaps: bool
    has_categories: bool


def runs_on(
    table: pd.DataFrame,
    knowledge: Knowledge | None = None,
    resamples: int | None = None,
    **changes: Any,
) -> tuple[Design, Run, Run]:
    """FCI's design, and the runs of FCI and of boss, as `analyze` makes them."""
    options = replace(Fci.default_options(table)[0], **changes)
    question = Question(table, options, knowledge=knowledge)
    design = Design.checked(question, resamples=resamples)
    designs = (design, second_design(design, question))
    groups = {each: each.requests(each.draws()) for each in designs}
    done = run_groups(groups, Workers(1, None, False), {})[0]
    runs = []
    for each in designs:
        fits = tuple(finished.fit for finished in done[each])
        check_most_succeeded(groups[each], fits)
        runs.append(Run(fits, each.settings(), knowledge))
    return design, runs[0], runs[1]


def voted(kind: str, seed: int, number: int) -> Voted | None:
    """None for a table that `analyze` would refuse, or give no probability."""
    case = simulated(kind, seed, number)
    # The default number of resamples is the dearest, so few tables have it.
    resamples = {0: None, 1: 50, 2: 50}.get(number % 7, 100) if kind not in ("wide", "long") else 50
    try:
        design, fci, boss = runs_on(
            case.table, case.knowledge, resamples, time_limit=_SECONDS_A_FIT, **case.options
        )
    except (InputError, FitError, OutOfScope) as error:
        print(f"{kind} {number}: {error}", file=sys.stderr)
        return None
    votes = votes_of(fci, boss, design.table.association(), design.table.rows)
    counted = (fci.settled == 0) & ~np.eye(len(fci.nodes), dtype=bool)
    if fci.constraints is not None:
        counted &= ~fci.constraints.randomized[:, None]
    return Voted(
        kind,
        number,
        votes,
        traits(votes, design.table),
        case.truth,
        counted,
        has_tiers=case.knowledge is not None and bool(case.knowledge.tiers),
        has_gaps=bool(design.table.missing.any()),
        has_categories=not case.table.select_dtypes("category").empty,
    )


def fingerprint() -> dict[str, dict[str, float]]:
    """The sum of each of the model's inputs, on one table of each way of testing."""
    found = {}
    for kind, number in (("signed", 8), ("mixed", 1), ("gaps", 2), ("categories", 15)):
        table = voted(kind, FITTING_SEED, number)
        assert table is not None
        inputs = pair_features(table.votes, questionnaire=0.5)
        found[kind] = {name: round(float(inputs[name].sum()), 3) for name in inputs}
    return found


def all_voted(seed: int, count: int, jobs: int, cache: Path | None) -> list[Voted]:
    """`cache` is a folder that keeps each hundred tables' votes, so that a stopped run resumes."""
    kinds, found = kinds_in_turn(count), []
    for start in range(0, count, 100):
        path = None if cache is None else cache / f"votes-{seed}-{start}.pickle"
        if path is not None and path.exists():
            found += pickle.loads(path.read_bytes())
            continue
        numbers = range(start, min(start + 100, count))
        part = Parallel(jobs)(delayed(voted)(kinds[k], seed, k) for k in numbers)
        found += part
        if path is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(part))
    return [each for each in found if each is not None]
