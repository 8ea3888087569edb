"""What the phases ask of an independence test, and the answers by plain enumeration.

A compiled test is a NamedTuple that ends in a `budget`. It must answer `judge`, and may answer
`first_separator` and `separable` faster than enumeration does.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from pcalg_bridge.independence import Sample
from pcalg_bridge.session import p_value

from ..kernels.budget import WORK_BETWEEN_POLLS, spend
from ..kernels.compiling import borrowed, hot, inlined, inner

# Verdicts. After HOPELESS, no superset separates either.
SEPARATES, TOO_CLOSE, DEPENDENT, HOPELESS = 1, 0, -1, -2

# The sample and alpha of the search in progress, for tests that are too close to call.
reference: ContextVar[tuple[Sample, float]] = ContextVar("reference")


def operation(*, makes_arrays: bool) -> Any:
    """A function for kernels to call, which picks its code by the class of its first argument.

    ``@it.of(Test)`` gives the code for one class, and ``@it.of(None)`` that for all others.
    """
    versions: dict[type | None, Callable[..., Any]] = {}

    def call(test: Any, *arguments: Any) -> Any:
        return versions.get(type(test), versions.get(None))(test, *arguments)  # type: ignore[misc]

    def pick(test: Any, *_: Any) -> Any:
        return versions.get(test.instance_class, versions.get(None))

    def of(kind: type | None) -> Callable[[Any], Any]:
        def register(compiled: Any) -> Any:
            versions[kind] = compiled.py_func
            return compiled

        return register

    options = {"_nrt": makes_arrays, "no_cpython_wrapper": True, "error_model": "numpy"}
    overload(call, jit_options=options, strict=False)(pick)
    call.of = of  # type: ignore[attr-defined]
    return call


# (test, x, y, members) -> a verdict.
judge = operation(makes_arrays=False)

# (test, x, y, candidates, smallest, largest) -> the separating set that pcalg finds: the smallest,
# then the lexicographically first; empty if none. No set of fewer than `smallest` >= 1 separates.
first_separator = operation(makes_arrays=True)

# (test, x, y, start, candidates, tally) -> whether a set that adds candidates to `start` separates.
# Unless `tally` is empty, each such set is counted there by `vote`, and the result means nothing.
separable = operation(makes_arrays=True)


@hot
def settle(test: Any, x: int, y: int, members: np.ndarray, verdict: int) -> bool:
    """Whether a set separates. Where rounding could decide that, the test in R does."""
    if verdict == TOO_CLOSE:
        spend(test.budget, WORK_BETWEEN_POLLS // 20)
        return _ask_r(x, y, members)
    return verdict == SEPARATES


@inner
def _ask_r(x: int, y: int, members: np.ndarray) -> bool:
    with numba.objmode(separates="boolean"):
        separates = _separates_in_r(x, y, members)
    return separates


def _separates_in_r(x: int, y: int, members: np.ndarray) -> bool:
    sample, alpha = reference.get()
    return p_value(sample, x, y, np.sort(members)) >= alpha


@first_separator.of(None)
@inlined
def first_by_enumeration(
    test: Any, x: int, y: int, candidates: np.ndarray, smallest: int, largest: int
) -> np.ndarray:
    nothing = candidates[:0]
    return _enumerate(test, x, y, nothing, candidates, (smallest, largest), nothing)[1]


@separable.of(None)
@inlined
def separable_by_enumeration(
    test: Any, x: int, y: int, start: np.ndarray, candidates: np.ndarray, tally: np.ndarray
) -> bool:
    return _enumerate(test, x, y, start, candidates, (0, len(candidates)), tally)[0]


@hot
def vote(tally: np.ndarray, members: np.ndarray, sets: int) -> None:
    """Count so many separating sets: at each of their `members`, and at the last place."""
    tally[-1] += sets
    for member in members:
        tally[member] += sets


@inner
def _enumerate(
    test: Any,
    x: int,
    y: int,
    start: np.ndarray,
    candidates: np.ndarray,
    sizes: tuple[int, int],
    tally: np.ndarray,
) -> tuple[bool, np.ndarray]:
    """Add from ``sizes[0]`` to ``sizes[1]`` candidates. Without a `tally`, stop at a separator."""
    owned = np.empty(len(start) + 2 * len(candidates), np.int64)
    room = borrowed(owned)
    for size in range(sizes[0], min(sizes[1], len(candidates)) + 1):
        members, places = room[: len(start) + size], room[len(room) - size :]
        for k in range(len(members)):
            members[k] = start[k] if k < len(start) else candidates[k - len(start)]
        for k in range(size):
            places[k] = k
        added, more, hopeless = members[len(start) :], True, True
        while more:
            verdict = judge(test, x, y, members)
            hopeless &= verdict == HOPELESS
            if settle(test, x, y, members, verdict):
                if len(tally) == 0:
                    return True, owned[: len(members)]
                vote(tally, members, 1)
            more = _advance(places, added, candidates)
        if hopeless:
            break
    return False, owned[:0]


@hot
def _advance(places: np.ndarray, members: np.ndarray, candidates: np.ndarray) -> bool:
    """Step to the next set in lexicographic order; False after the last."""
    size = len(places)
    for k in range(size - 1, -1, -1):
        if places[k] < len(candidates) - size + k:
            first = places[k] + 1 - k
            for later in range(k, size):
                places[later] = first + later
                members[later] = candidates[first + later]
            return True
    return False
