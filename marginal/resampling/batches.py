"""The one loop that runs fits, for an analysis, a comparison or a trial of the study."""

import functools
import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from pcalg_bridge.independence import CheckedTable
from pcalg_bridge.session import has_started, start_in_background

from ..learners import Checks, Learner
from .draws import Draw
from .fits import Done, Fit, Job, job_for, run_job
from .progress import Progress
from .provenance import merge, versions
from .workers import Task, Workers

FIRST_ROUND, _LATER_ROUND = 200, 50
_TO_START_R = 2.0  # Seconds. If it takes longer, it has probably failed.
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


class Rounds(NamedTuple):
    """Resamples that are fitted in rounds, until the fits so far are `enough`.

    A round's end does not depend on the workers, nor on what a stopped run had finished.
    """

    requests: Sequence[Request]
    enough: Callable[[list[Fit]], bool]

    @property
    def optional(self) -> Sequence[Request]:
        return self.requests[FIRST_ROUND:]

    def later(self, done: Mapping[Request, Done]) -> Iterator[Sequence[Request]]:
        """Each round after the first. `done` must hold a round before the next is asked for."""
        for start in range(FIRST_ROUND, len(self.requests), _LATER_ROUND):
            if self.enough([done[request].fit for request in self.requests[:start]]):
                return
            yield self.requests[start : start + _LATER_ROUND]


_NO_CHECKS = Checks()
Key = TypeVar("Key")
_Work = list[tuple[Job, Learner, Checks]]
_Result = tuple[list[Done], dict[str, str]]


def run_groups(
    groups: Mapping[Key, Sequence[Request]],
    workers: Workers,
    checks: Mapping[Request, Checks],
    store: Store | None = None,
    rounds: Sequence[Rounds] = (),
) -> tuple[dict[Key, list[Done]], dict[str, str]]:
    """The fits of each group of requests, and the workers' versions.

    Equal requests are fitted once. Those of the `rounds` that were not needed are left out.
    """
    requests = list(dict.fromkeys(itertools.chain(*groups.values())))
    numbers = {request: k for k, request in enumerate(requests)}
    stored = {requests[k]: fit for k, fit in ({} if store is None else store.load()).items()}
    compiled = all(request.learner.compiled for request in requests)
    threads = compiled and workers.scheduler is None
    if threads:
        start_in_background()
    done: dict[Request, Done] = {}
    reports: list[dict[str, str]] = []

    def tasks(wanted: list[Request]) -> Iterator[Task]:
        batches = _batches(wanted, _REMOTE_BATCH if compiled and not threads else 1)
        for batch in _while_r_starts(batches) if threads else batches:
            work = functools.partial(_prepare, batch, checks)
            # Threads share the table. Other workers get only the samples that they need.
            yield batch, functools.partial(_run, work if threads else work())

    def receive(batch: list[Request], result: _Result) -> None:
        if result[1] not in reports:
            reports.append(result[1])
        for request, finished in zip(batch, result[0], strict=True):
            done[request] = finished
            if store is not None and request.draw.kind != "full":
                store.add(numbers[request], finished.fit)
        progress.update(len(batch), ordinary=batch[0].draw.kind != "full")

    def left_of(wanted: Sequence[Request]) -> list[Request]:
        done.update((request, Done(stored[request])) for request in wanted if request in stored)
        return [request for request in wanted if request not in done]

    optional = {request for each in rounds for request in each.optional}
    first = left_of([request for request in requests if request not in optional])
    advice = requests[0].learner.to_shorten
    with Progress(workers, len(first) + len(done), "fit", len(done), advice) as progress:
        workers.run(tasks(first), receive, threads=threads)
        for wanted in (left_of(later) for each in rounds for later in each.later(done)):
            progress.extend(len(wanted))
            workers.run(tasks(wanted), receive, threads=threads)
    found = {key: [done[r] for r in group if r in done] for key, group in groups.items()}
    return found, merge(reports)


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


def _while_r_starts(batches: Iterator[list[Request]]) -> Iterator[list[Request]]:
    """R confirms the full fits. So that no worker waits for it, others go first while it starts."""
    held_back: list[list[Request]] = []
    deadline = time.monotonic() + _TO_START_R
    for batch in batches:
        if batch[0].draw.kind == "full" and not has_started():
            held_back.append(batch)
            continue
        if has_started() or time.monotonic() > deadline:
            yield from held_back
            held_back.clear()
        yield batch
    yield from held_back


def _prepare(batch: list[Request], checks: Mapping[Request, Checks]) -> _Work:
    """Learners that ask for the same draw of the same table share its sample."""
    jobs: dict[tuple[CheckedTable, Draw], Job] = {}
    work = []
    for request in batch:
        table, learner, draw = request
        job = jobs.get((table, draw))
        if job is None:
            job = jobs[table, draw] = job_for(table, draw)
        wanted = checks.get(request, _NO_CHECKS)
        if draw.kind == "full":
            wanted = wanted._replace(confirm=True)
        work.append((job, learner, wanted))
    return work


def _run(work: _Work | Callable[[], _Work]) -> _Result:
    parts = work() if callable(work) else work
    uses_r = any(learner.uses_r(checks) for _, learner, checks in parts)
    return [run_job(*part) for part in parts], versions(uses_r)
