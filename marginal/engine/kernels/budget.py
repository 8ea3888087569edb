"""Time limits and Ctrl-C inside compiled code, which Python cannot interrupt."""

import math
import time
import warnings
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numba
import numpy as np

from pcalg_bridge import FitTimeout
from pcalg_bridge.session import deferred_ctrl_c

from ..running import cancelled
from .compiling import inner, leaf

Result = TypeVar("Result")
WORK_BETWEEN_POLLS = 20_000_000  # About this many multiplications.

# Polls take the GIL on purpose, and seldom.
warnings.filterwarnings("ignore", ".*Code running in object mode won't allow parallel execution")


class Budget(NamedTuple):
    deadline: float  # On the clock of time.monotonic.
    work: np.ndarray  # One counter, since the last poll.
    stop: np.ndarray  # One flag, which Ctrl-C sets.


def new_budget(seconds: float | None = None) -> Budget:
    deadline = time.monotonic() + (seconds or math.inf)
    return Budget(deadline, np.zeros(1, np.int64), np.zeros(1, bool))


def limited(seconds: float | None, work: Callable[[Budget], Result]) -> Result:
    """Give `work` the budget for its kernels, which ends in FitTimeout or on Ctrl-C."""
    budget = new_budget(seconds)
    try:
        if seconds is None and cancelled.get() is not None:  # Its owner watches for Ctrl-C.
            return work(budget)
        with deferred_ctrl_c(budget.stop.fill):
            return work(budget)
    except TimeoutError:
        raise FitTimeout.after(seconds or math.inf) from None


def _expired(deadline: float, stop: np.ndarray) -> bool:
    event = cancelled.get()
    return time.monotonic() > deadline or bool(stop[0]) or bool(event and event.is_set())


@leaf
def spend(budget: Budget, work: int) -> None:
    """Count work done, and now and then return to Python to see whether to go on."""
    budget.work[0] += work
    if budget.work[0] > WORK_BETWEEN_POLLS:
        _poll(budget)


@inner
def _poll(budget: Budget) -> None:
    budget.work[0] = 0
    deadline, stop = budget.deadline, budget.stop
    with numba.objmode(expired="boolean"):
        expired = _expired(deadline, stop)
    if expired:
        raise TimeoutError
