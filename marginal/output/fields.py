"""The parts of a stored document: packed arrays, and checks of what is read.

Whatever is wrong raises one of `DAMAGE`, which `reading` turns into one message.
"""

import base64
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pcalg_bridge import InputError
from pcalg_bridge.files import PathLike

DAMAGE = (LookupError, TypeError, ValueError, OverflowError, MemoryError, zlib.error)
NONE = type(None)
SCALAR = (str, int, float, bool, NONE)


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Decode the file at `path` within this, and any misshapen part is called damage."""
    try:
        yield
    except DAMAGE as error:
        detail = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{path} is damaged ({detail[:200] or 'it does not fit in memory'})",
            "Restore it from a copy, or run the analysis again with --overwrite.",
        ) from error


def require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def field(stored: Any, key: str, form: Any) -> Any:
    """``stored[key]``, which must have the `form` that `has_form` describes."""
    require(has_form(stored[key], form), f"{key!r} is misshapen")
    return stored[key]


def has_form(value: Any, form: Any) -> bool:
    """`form` is a type, a set of strings, a tuple of choices, ``[item]`` or ``{str: item}``."""
    if isinstance(form, type):
        return type(value) is form and (not isinstance(value, float) or math.isfinite(value))
    if isinstance(form, set):
        return isinstance(value, str) and value in form
    if isinstance(form, tuple):
        return any(has_form(value, choice) for choice in form)
    if isinstance(form, list):
        return isinstance(value, list) and all(has_form(item, form[0]) for item in value)
    return isinstance(value, dict) and all(has_form(item, form[str]) for item in value.values())


def within(values: np.ndarray, low: float, high: float) -> bool:
    """Whether ``low <= value < high`` holds for all."""
    return not values.size or bool(low <= values.min() and values.max() < high)


def pack(values: ArrayLike, dtype: str) -> str:
    return base64.b64encode(zlib.compress(np.asarray(values, dtype).tobytes())).decode()


def unpack(stored: Any, key: str, dtype: str, *shape: int) -> np.ndarray:
    """A packed array, read-only. It is never expanded past the size that `shape` gives."""
    require(min(shape) >= 0, f"{key!r} has a negative size")
    size, stream = math.prod(shape) * np.dtype(dtype).itemsize, zlib.decompressobj()
    data = stream.decompress(base64.b64decode(field(stored, key, str), validate=True), size + 1)
    require(len(data) == size and stream.eof, f"{key!r} has the wrong size")
    return np.frombuffer(data, dtype).reshape(shape)
