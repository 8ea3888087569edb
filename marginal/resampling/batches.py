"""The one loop that runs fits, for an analysis, a comparison or a trial of the study."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from pcalg_bridge.independence import CheckedTable

from ..learners import Checks, Learner
from .draws import Draw
from .fits import Done, Fit, Job, job_for, run_job
from .progress import Progress
from .provenance import merge, versions
from .workers import Task, Workers

_REMOTE_BATCH = 8  # A compiled fit on 20 variables costs less than sending it to a cluster.


class Request(NamedTuple):
    """One fit that is wanted."""

    table: CheckedTable
    learner: Learner
    draw: Draw


class Store(Protocol):
    """Keeps finished fits, by their place among the distinct requests, for a run that resumes."""

    def load(self) -> dict[int, Fit]: ...

    def add(self, number: int, fit: Fit) -> None: ...


Key = TypeVar("Key")
_Work = list[tuple[Job, Learner, Checks]]
_Result = tuple[list[Done], dict[str, str]]


def run_fits(
    requests: Sequence[Request],
    workers: Workers,
    checks: Mapping[Request, Checks],
    store: Store | None = None,
) -> tuple[list[Done], dict[str, str]]:
    """The fit of each request, and the workers' versions. Equal requests are fitted once."""
    numbers = {request: k for k, request in enumerate(dict.fromkeys(requests))}
    stored = {} if store is None else store.load()
    done = {request: Done(stored[k]) for request, k in numbers.items() if k in stored}
    compiled = all(request.learner.compiled for request in numbers)
    reports: list[dict[str, str]] = []
    threads = compiled and workers.scheduler is None

    def tasks() -> Iterator[Task]:
        size = _REMOTE_BATCH if compiled and not threads else 1
        for batch in _batches([request for request in numbers if request not in done], size):
            work = functools.partial(_prepare, batch, checks)
            # Threads share the table. Other workers get only the samples that they need.
            yield batch, functools.partial(_run, work if threads else work())

    def receive(batch: list[Request], result: _Result) -> None:
        reports.append(result[1])
        for request, finished in zip(batch, result[0], strict=True):
            done[request] = finished
            if store is not None and request.draw.kind != "full":
                store.add(numbers[request], finished.fit)
        progress.update(len(batch), ordinary=batch[0].draw.kind != "full")

    advice = requests[0].learner.to_shorten
    with Progress(workers, len(numbers), "fit", len(done), advice) as progress:
        workers.run(tasks(), receive, threads=threads)
    return [done[request] for request in requests], merge(reports)


def run_groups(
    groups: Mapping[Key, Sequence[Request]],
    workers: Workers,
    checks: Mapping[Request, Checks],
    store: Store | None = None,
) -> tuple[dict[Key, list[Done]], dict[str, str]]:
    """`run_fits` for named groups of requests, which share its workers and its samples."""
    done, found = run_fits([r for group in groups.values() for r in group], workers, checks, store)
    remaining = iter(done)
    return {key: [next(remaining) for _ in group] for key, group in groups.items()}, found


def choose(count: int, among: int, seed: int) -> list[int]:
    """Which fits to verify."""
    rng = np.random.default_rng([seed, 99])
    return rng.choice(among, min(count, among), replace=False).tolist()


def _batches(requests: list[Request], size: int) -> Iterator[list[Request]]:
    """The full fits, then the rest in mixed order, so that the first ones foretell the time.

    The requests of one draw stay together, to share its sample.
    """
    by_draw: dict[Draw, list[Request]] = {}
    for request in requests:
        if request.draw.kind == "full":
            yield [request]
        else:
            by_draw.setdefault(request.draw, []).append(request)
    groups = list(by_draw.values())
    order = np.random.default_rng(0).permutation(len(groups)).tolist()
    for start in range(0, len(order), size):
        yield [request for k in order[start : start + size] for request in groups[k]]


def _prepare(batch: list[Request], checks: Mapping[Request, Checks]) -> _Work:
    """Learners that ask for the same draw of the same table share its sample."""
    jobs: dict[tuple[CheckedTable, Draw], Job] = {}
    work = []
    for request in batch:
        table, learner, draw = request
        if (table, draw) not in jobs:
            jobs[table, draw] = job_for(table, draw)
        wanted = checks.get(request, Checks())
        if draw.kind == "full":
            wanted = wanted._replace(confirm=True)
        work.append((jobs[table, draw], learner, wanted))
    return work


def _run(work: _Work | Callable[[], _Work]) -> _Result:
    parts = work() if callable(work) else work
    uses_r = any(learner.uses_r(checks) for _, learner, checks in parts)
    # This starts R before the fit, so that another thread starts Numba and fits meanwhile.
    report = versions(uses_r)
    return [run_job(*part) for part in parts], report
