"""Runs the fits of a plan, with their checkpoints and their checks against pcalg."""

import math
from collections.abc import Iterable

from pcalg_bridge import FitError, InputError
from pcalg_bridge.common import PathLike, check_between, check_count

from ._plan import Plan, fits_of
from .inputs import advising
from .learners import Checks
from .resampling import Done, Request, Workers, check_most_succeeded, choose, run_groups
from .results import Checkpoints, discard


def fit_all(
    plan: Plan, workers: Workers, verify: int, verify_within: float, checkpoints: PathLike | None
) -> tuple[dict[str, list[Done]], dict[str, str]]:
    """Every fit of the plan by its group, and the versions of the software that made them."""
    inputs, groups = plan.inputs, plan.every_request()
    rounds = [plan.rounds(groups["main"]), plan.rounds(groups["unaided"])]
    optional = set(rounds[0].optional)
    certain = [request for request in groups["main"] if request not in optional]
    checks = _checks(certain, verify, verify_within, plan.design.seed)
    if checkpoints is None:
        done, versions = run_groups(groups, workers, checks, None, rounds)
    else:
        # The second learner's fits follow from the others', so they describe nothing.
        requests = [*groups["main"], *groups["reordered"], *groups["unaided"]]
        run = plan.design.description(requests, inputs.knowledge)
        run["verify"] = [verify, verify_within]
        with Checkpoints(checkpoints, [*requests, *groups["second"]], run) as store:
            done, versions = run_groups(groups, workers, checks, store, rounds)
    try:
        with advising(inputs.frame, inputs.stated):
            fits = fits_of(done["main"])  # The rounds that were left out come last.
            check_most_succeeded(groups["main"][: len(fits)], fits)
    except (InputError, FitError):
        if checkpoints is not None:
            discard(checkpoints)  # The remedy makes another run, so this one cannot resume.
        raise
    return done, versions


def verification(done: Iterable[Done]) -> dict[str, int]:
    """A fit that serves several equal requests counts once."""
    verdicts = [fit.verified for fit in set(fits_of(done))]
    return {"compared": verdicts.count(True), "timed_out": verdicts.count(False)}


def _checks(main: list[Request], verify: int, seconds: float, seed: int) -> dict[Request, Checks]:
    check_between("verify_time_limit", seconds, 0, math.inf)
    engine = main[0].learner.engine_name
    if check_count("verify", verify) and engine != "fast":
        raise InputError(f"verify compares FCI's fast engine with pcalg, and this run has {engine}")
    distinct = list(dict.fromkeys(main))
    checks = {distinct[k]: Checks(seconds) for k in choose(verify, len(distinct), seed)}
    checks[main[0]] = checks.get(main[0], Checks())._replace(explain=True)
    return checks
