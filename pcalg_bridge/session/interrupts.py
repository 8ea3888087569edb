"""Ctrl-C and time limits, during calls into R or compiled code.

An exception raised by a signal's handler would be lost there. So such a call gives a function that
asks it to stop, and the exception is raised once it has.
"""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..common import FitTimeout

_LONGEST_WAIT = min(1e8, threading.TIMEOUT_MAX)  # Timers overflow on longer ones.
_NEXT_LOOK = 0.05
SetStop = Callable[[bool], None]


class _Limit(NamedTuple):
    deadline: float
    seconds: float

    @classmethod
    def of(cls, seconds: float | None) -> "_Limit":
        return _NO_LIMIT if seconds is None else cls(_now() + seconds, seconds)

    def left(self) -> float:
        return min(self.deadline - _now(), _LONGEST_WAIT)

    def check(self) -> None:
        if self.left() <= 0:
            raise FitTimeout.after(self.seconds) from None


_NO_LIMIT = _Limit(math.inf, math.inf)


class _Thread(threading.local):
    limit = _NO_LIMIT
    deferring = False
    uncounted = 0.0


_this = _Thread()


def in_main_thread() -> bool:
    """Only there can a signal's handler be set."""
    return threading.current_thread() is threading.main_thread()


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raise `FitTimeout` if the block runs for longer than `seconds`.

    R and compiled searches stop on time in any thread. Python code does so in the main thread,
    where there is SIGALRM; elsewhere it runs on to its next such call, or to its end.
    """
    if seconds is None:
        yield
        return
    outer = _this.limit
    limit = min(outer, _Limit.of(seconds))  # The one whose deadline comes first.
    _this.limit = limit
    try:
        with _alarm(limit):
            yield
    except Exception:
        limit.check()  # The block may have turned the timeout into an error of its own.
        raise
    finally:
        _this.limit = outer
    limit.check()


@contextmanager
def deferred_ctrl_c(set_stop: SetStop, seconds: float | None = None) -> Iterator[None]:
    """Ask the block to stop on Ctrl-C, after `seconds`, or at the end of a `time_limit`."""
    limit = min(_this.limit, _Limit.of(seconds))
    if limit == _NO_LIMIT and not in_main_thread():  # Neither a signal nor a timer can come.
        yield
        return
    limit.check()
    with _deferring(set_stop), _stop_at(limit, set_stop):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For work done once, such as starting R, which no time limit should count or cut short."""
    started = time.monotonic()
    with _deferring(lambda _: None):
        try:
            yield
        finally:
            _this.uncounted += time.monotonic() - started


def _now() -> float:
    """This thread's clock, which stands still during `uninterrupted` work."""
    return time.monotonic() - _this.uncounted


@contextmanager
def _alarm(limit: _Limit) -> Iterator[None]:
    if not (in_main_thread() and hasattr(signal, "setitimer")):
        yield
        return

    def ring(*_: Any) -> None:
        if not _this.deferring:
            limit.check()
        signal.setitimer(signal.ITIMER_REAL, max(limit.left(), _NEXT_LOOK))

    started = time.monotonic()
    earlier, interval = signal.setitimer(signal.ITIMER_REAL, 0)
    handler = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, max(limit.left(), 1e-6))
        yield
    finally:
        try:
            signal.setitimer(signal.ITIMER_REAL, 0)
        finally:  # It may ring just then.
            signal.signal(signal.SIGALRM, signal.SIG_DFL if handler is None else handler)
            if earlier:
                left = earlier - (time.monotonic() - started)
                signal.setitimer(signal.ITIMER_REAL, max(left, _NEXT_LOOK), interval)


@contextmanager
def _stop_at(limit: _Limit, set_stop: SetStop) -> Iterator[None]:
    if limit.left() >= _LONGEST_WAIT:
        yield
        return
    rang = threading.Event()

    def ring() -> None:
        rang.set()
        set_stop(True)

    timer = threading.Timer(limit.left(), ring)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        if rang.is_set() or limit.left() <= 0:
            set_stop(False)
            raise FitTimeout.after(limit.seconds) from None


@contextmanager
def _deferring(set_stop: SetStop) -> Iterator[None]:
    """Ctrl-C only asks the block to stop, and no alarm raises in it. Signals reach one thread."""
    if not in_main_thread():
        yield
        return
    handler, received = signal.getsignal(signal.SIGINT), []

    def stop(*details: Any) -> None:
        received.append(details)
        set_stop(True)

    before, _this.deferring = _this.deferring, True
    try:
        if callable(handler):
            signal.signal(signal.SIGINT, stop)
        yield
    finally:
        _this.deferring = before
        if callable(handler):
            signal.signal(signal.SIGINT, handler)
            if received:
                set_stop(False)
                handler(*received[0])
