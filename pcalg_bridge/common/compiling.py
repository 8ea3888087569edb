"""Numba's compiler, as every kernel uses it."""

import functools
from collections.abc import Callable
from typing import Any


def compiled(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first use. The result runs without the GIL, so threads can share the work."""
    import numba  # Only a run that needs a kernel pays for it.

    options = {"nogil": True, "no_cfunc_wrapper": True, "_nrt": True} | options
    compile_with = functools.partial(numba.njit, error_model="numpy", **options)
    try:
        return compile_with(function, cache=True)
    except RuntimeError:  # Neither the install nor the user's cache folder is writable.
        return compile_with(function)
