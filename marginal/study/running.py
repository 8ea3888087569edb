"""Runs the trials that a folder lacks, so that a study can resume."""

import functools
import math
from collections import defaultdict
from itertools import product
from pathlib import Path

from ..resampling import Progress, Workers, choose
from . import checkpoints
from .settings import Study, fits_in_all, fits_per_trial
from .trial import Trial, run_trial

Key = tuple[float, int]  # A density, and the number of a DAG.
_ADVICE = "The same command resumes it, and fewer --graphs would shorten it."


def run_trials(study: Study, folder: Path, workers: Workers) -> list[Trial]:
    """All trials of the study. Each that has to be run is saved as it ends."""
    checkpoints.claim(folder, study)
    keys = list(product(study.densities, range(study.graphs)))
    saved = {key: checkpoints.load(folder, study, *key) for key in keys}
    trials = {key: trial for key, trial in saved.items() if trial and _stands(trial, study)}
    to_verify = _to_verify(study, keys)
    tasks = [
        (key, functools.partial(run_trial, study, *key, to_verify[key]))
        for key in _in_turn(keys, to_verify)
        if key not in trials
    ]

    def receive(key: Key, trial: Trial) -> None:
        checkpoints.save(folder, trial)
        trials[key] = trial
        bar.update()

    if tasks:
        with Progress(workers, len(keys), "DAG", len(trials), _ADVICE) as bar:
            workers.run(tasks, receive)
    return [trials[key] for key in keys]


def _stands(trial: Trial, study: Study) -> bool:
    """A trial that lost fits to a time limit is run again under a longer one."""
    limit = trial.timed_out_after
    return limit is None or limit >= (study.time_limit or math.inf)


def _to_verify(study: Study, keys: list[Key]) -> dict[Key, set[int]]:
    numbers = defaultdict(set)
    count = study.verify if study.engine == "fast" else 0
    for number in choose(count, fits_in_all(study), study.seed):
        trial, fit = divmod(number, fits_per_trial(study))
        numbers[keys[trial]].add(fit)
    return numbers


def _in_turn(keys: list[Key], to_verify: dict[Key, set[int]]) -> list[Key]:
    """Slow DAGs, the dense and those that wait on pcalg, end early, so that no worker idles long.

    They are still spread among the others, since the first DAGs foretell the time of the run.
    """
    sparsest = min(density for density, _ in keys)

    def turn(key: Key) -> float:
        density, graph = key
        if to_verify[key]:
            return 0.6 * graph
        return graph if density == sparsest else 0.8 * graph

    return sorted(keys, key=turn)
