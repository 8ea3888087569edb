"""What others may know of compiled fits in progress, and how they stop them."""

import threading
from collections.abc import Callable, Hashable
from contextvars import ContextVar

# Whoever starts a thread sets this there. The event then stops the fit that runs in the thread.
cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)

_warm: set[Hashable] = set()
_warming: list[Hashable] = []


def warm_up(key: Hashable, fit: Callable[[], object]) -> None:
    """Run a first small `fit` for each `key`, so that compiling counts in no limit or forecast."""
    if key not in _warm:
        _warming.append(key)
        try:
            fit()
        finally:
            _warming.remove(key)
        _warm.add(key)


def is_warming_up() -> bool:
    return bool(_warming)
