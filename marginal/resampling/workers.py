"""Runs tasks in this thread, in several, in joblib's processes, or on a dask cluster."""

import functools
import itertools
import multiprocessing.resource_tracker
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from pcalg_bridge import FitError, InputError, SetupError
from pcalg_bridge.common import check_count
from pcalg_bridge.session import deferred_ctrl_c, start_in_background, thread_pools

from ..engine import cancelled

Task = tuple[Any, Callable[[], Any]]  # A key, and the work.
Side = TypeVar("Side")
Main = TypeVar("Main")
Submit = Callable[[Callable[[], Any]], futures.Future]
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_CLUSTER_WAIT = 30
_FEW_CORES = 2  # A limit on so few costs at most one idle worker.
_MAY_COMPILE = 4  # The first tasks, which Ctrl-C must stop also within the compiler.


@dataclass(frozen=True)
class Workers:
    """Where tasks run. `n_jobs` is as in joblib: 1 for this process, -1 for every core."""

    n_jobs: int
    scheduler: str | None
    progress: bool | None

    def __post_init__(self) -> None:
        if self.n_jobs != -1:
            check_count("n_jobs (--jobs), unless it is -1,", self.n_jobs, 1)

    @property
    def count(self) -> int:
        return _cores() if self.n_jobs == -1 else self.n_jobs

    def both(
        self, side: Callable[[], Side], main: Callable[[], Main], *, threads: bool
    ) -> tuple[Side, Main]:
        """`side` runs beside a `main` that uses several `threads`, and otherwise after it."""
        with thread_pools().limit(limits=1):  # So that no rounding depends on the workers.
            if threads and self.scheduler is None and self.count > 1:
                start_in_background()
                side = futures.ThreadPoolExecutor(1).submit(side).result
            of_main = main()
            return side(), of_main

    def run(
        self, tasks: Iterable[Task], receive: Callable[[Any, Any], None], *, threads: bool = False
    ) -> None:
        """Call ``receive(key, result)``, one call at a time, as each task ends.

        Tasks are drawn only as needed. `threads` says that they release the GIL.
        """
        if self.scheduler is not None:
            _in_pool(_cluster(self.scheduler), tasks, receive)
        elif self.count == 1:
            _in_this_thread(iter(tasks), receive, compiled=threads)
        elif threads:
            _in_threads(self.count, iter(tasks), receive)
        else:
            _in_pool(_processes(self.count), tasks, receive)


@functools.cache
def _cores() -> int:
    """joblib knows a container's limit and an affinity mask, but is slow to import."""
    if hasattr(os, "sched_getaffinity") and len(os.sched_getaffinity(0)) <= _FEW_CORES:
        return len(os.sched_getaffinity(0))
    from joblib import cpu_count

    return int(cpu_count())


def _in_this_thread(
    tasks: Iterator[Task], receive: Callable[[Any, Any], None], compiled: bool
) -> None:
    """Compiled tasks share one watch for Ctrl-C, since setting it costs as much as a small fit."""
    for key, work in itertools.islice(tasks, _MAY_COMPILE if compiled else None):
        receive(key, work())
    stop = threading.Event()
    token = cancelled.set(stop)
    try:
        with deferred_ctrl_c(lambda _: stop.set()):
            for key, work in tasks:
                result = work()
                if stop.is_set():
                    return
                receive(key, result)
    finally:
        cancelled.reset(token)


def _in_threads(count: int, tasks: Iterator[Task], receive: Callable[[Any, Any], None]) -> None:
    """Each thread takes its own next task, since a future for each costs as much as a small fit."""
    turn, stop = threading.Lock(), threading.Event()

    def take() -> Task | None:
        with turn:
            return None if stop.is_set() else next(tasks, None)

    def work_on() -> None:
        cancelled.set(stop)
        for key, work in iter(take, None):
            result = work()
            with turn:
                if not stop.is_set():  # A cancelled fit ends as if it had run out of time.
                    receive(key, result)

    pool = futures.ThreadPoolExecutor(count)
    try:
        with thread_pools().limit(limits=1):
            for future in futures.as_completed([pool.submit(work_on) for _ in range(count)]):
                future.result()
    finally:
        with turn:
            stop.set()
        pool.shutdown(wait=False)


def _in_pool(
    pool: AbstractContextManager[tuple[Submit, int]],
    tasks: Iterable[Task],
    receive: Callable[[Any, Any], None],
) -> None:
    with pool as (submit, window):
        waiting = iter(tasks)
        running: dict[futures.Future, Any] = {}
        while True:
            for key, work in itertools.islice(waiting, window - len(running)):
                running[submit(work)] = key
            if not running:
                return
            for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                receive(running.pop(future), future.result())


@contextmanager
def _processes(count: int) -> Iterator[tuple[Submit, int]]:
    """Fresh interpreters, since R does not survive a fork."""
    from joblib.externals import loky

    executor = loky.ProcessPoolExecutor(
        count, initializer=_exit_with, initargs=(os.getpid(),), env=_ONE_THREAD
    )

    def submit(work: Callable[[], Any]) -> futures.Future:
        with _deaf_to_ctrl_c():
            return executor.submit(work)

    try:
        yield submit, 2 * count
    except BaseException as error:
        executor.shutdown(kill_workers=True)
        if isinstance(error, futures.BrokenExecutor):
            raise FitError(
                "a worker process died, perhaps for lack of memory; try fewer --jobs. "
                f"({str(error).splitlines()[0]})"
            ) from error
        raise
    executor.shutdown()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A worker that starts in this block inherits that, and so prints no traceback as it starts.

    Windows has no signal masks. There a worker ignores Ctrl-C only once it has started.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    multiprocessing.resource_tracker.ensure_running()  # Starting it later would unblock SIGINT.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _exit_with(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even after kill -9."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Submit, int]]:
    try:
        import distributed
    except ImportError as error:
        raise SetupError("--scheduler needs dask. Run `pip install distributed`.") from error
    try:
        # A client that fails on its address holds up the interpreter's exit for a minute.
        distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=_CLUSTER_WAIT, set_as_default=False)
    except ValueError as error:
        raise InputError(f"{address!r} is not the address of a dask scheduler: {error}") from error
    except OSError as error:
        raise SetupError(f"no dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CLUSTER_WAIT)
        except TimeoutError as error:
            raise SetupError(f"the dask scheduler at {address} has no workers") from error
        submit = functools.partial(client.get_executor(pure=False).submit, _call)
        try:
            yield submit, max(8, 2 * sum(client.nthreads().values()))
        except (distributed.KilledWorker, futures.CancelledError) as error:
            raise FitError(f"the dask cluster lost a task: {error!r}") from error


def _call(work: Callable[[], Any]) -> Any:
    """dask looks inside a task's function, but passes its argument through."""
    return work()
