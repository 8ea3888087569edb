"""The decorator that compiles the kernels and caches them on disk."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.extending import intrinsic

from pcalg_bridge.common import compiled

# How a NamedTuple should reach a kernel from Python: as plain tuples of at most four arrays each.
# Numba 0.56 takes longer to recognize anything larger than a small fit takes.
Fields = tuple[Any, ...]


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """`compiled`, under a name that changes with the code that it may call."""
    function.__qualname__ += f"_{_digest(Path(inspect.getfile(function)).parent)}"
    return compiled(function, **options)


def inner(function: Callable[..., Any], **options: Any) -> Any:
    """A kernel that only kernels may call. With no way in from Python, it compiles faster."""
    return kernel(function, no_cpython_wrapper=True, **options)


def inlined(function: Callable[..., Any]) -> Any:
    """A kernel that becomes part of its caller. Each layer of calls is optimized all over again."""
    return kernel(function, inline="always")


def leaf(function: Callable[..., Any]) -> Any:
    """An inner kernel that makes no array, and returns one only to another leaf.

    It then counts no references, which in an inner loop costs more than the arithmetic.
    """
    return inner(function, _nrt=False)


def hot(function: Callable[..., Any]) -> Any:
    """A leaf that LLVM merges into its callers, which takes longer to compile.

    A call passes a tuple of arrays field by field. In an inner loop that costs more than the work.
    """
    return inner(function, _nrt=False, forceinline=True)


@intrinsic
def borrowed(_: Any, kind: Any) -> Any:
    """In a kernel: its argument, with arrays whose references are not counted.

    Python, or a later use of the argument, must keep them alive. Counting is atomic, and slow.
    """

    def stripped(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, numba.types.Array):
            array = context.make_array(kind)(context, builder, value)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()
        if isinstance(kind, numba.types.BaseTuple):
            for k, part in enumerate(kind):
                field = stripped(context, builder, part, builder.extract_value(value, k))
                value = builder.insert_value(value, field, k)
        return value

    return kind(kind), lambda context, builder, _, given: stripped(context, builder, kind, given[0])


@functools.cache
def _digest(folder: Path) -> str:
    """Numba notices a change only in a function's own file, yet kernels inline each other.

    A kernel may call those of its own folder and of this one, as tests/test_layout.py holds. A
    digest of both in each cache entry's name keeps stale code from loading.
    """
    sources = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]
