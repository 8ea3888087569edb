"""The parts of a stored document: values by their annotations, and packed arrays.

`CONVERTER` stores a named tuple or a dataclass as an object with a key for each field. NaN is null,
so a ``float | None`` cannot hold it, and an infinity is "inf" or "-inf".
Whatever is wrong raises one of `DAMAGE`, which `reading` turns into one message.
"""

import base64
import dataclasses
import functools
import json
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, get_type_hints

import cattrs
import numpy as np
from numpy.typing import ArrayLike

from pcalg_bridge import InputError
from pcalg_bridge.common import PathLike, read_text

DAMAGE = (LookupError, TypeError, ValueError, OverflowError, MemoryError, zlib.error)


@contextmanager
def opened(path: PathLike, version: int, advice: str) -> Iterator[dict[str, Any]]:
    """A JSON file of ours, in the format `version` or an earlier one, to decode as in `reading`."""
    text = read_text(path)
    try:
        stored = json.loads(text, parse_constant=int)  # NaN and Infinity are not JSON, and fail.
        found = stored["format_version"]
        require(type(found) is int and found > 0, "it has no version")
    except (*DAMAGE, RecursionError) as error:
        raise InputError(
            f"{path} is damaged, or was not written by pcalg-bridge", advice
        ) from error
    if found > version:
        raise InputError(f"{path} has format version {found}, which needs a newer release")
    with reading(path, advice):
        yield stored


@contextmanager
def reading(path: PathLike, advice: str = "") -> Iterator[None]:
    """Decode the file at `path` within this, and any misshapen part is called damage."""
    try:
        yield
    except DAMAGE as error:
        detail = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        cause = f"{path} is damaged ({detail[:200] or 'it does not fit in memory'})"
        raise InputError(cause, advice) from error


def require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def field(stored: Any, key: str, annotation: Any) -> Any:
    """``stored[key]`` as a value of that type."""
    value = stored[key]
    if type(value) is annotation:
        return value
    try:
        made = CONVERTER.structure(value, annotation)
    except Exception as error:  # cattrs has no one kind of error.
        raise ValueError(f"{key!r} is misshapen") from error
    is_split_text = isinstance(value, str) and isinstance(made, list | tuple)
    require(not is_split_text, f"{key!r} is misshapen")
    return made


def within(values: np.ndarray, low: float, high: float) -> bool:
    """Whether ``low <= value < high`` holds for all."""
    return not values.size or bool(low <= values.min() and values.max() < high)


def array(stored: Any, key: str, kind: type, limits: tuple[int, int], *shape: int) -> np.ndarray:
    """Nested lists of numbers of that `kind`, which lie within the `limits`."""
    cells = np.array(stored[key], object)
    require(cells.shape == shape and set(map(type, cells.flat)) <= {kind}, f"{key!r} is misshapen")
    values: np.ndarray = cells.astype(kind)
    require(((limits[0] <= values) & (values <= limits[1])).all(), f"{key!r} is out of range")
    return values


def pack(values: ArrayLike, dtype: str, level: int = zlib.Z_DEFAULT_COMPRESSION) -> str:
    return base64.b64encode(zlib.compress(np.asarray(values, dtype).tobytes(), level)).decode()


def unpack(stored: Any, key: str, dtype: str, *shape: int) -> np.ndarray:
    """A packed array, read-only. It is never expanded past the size that `shape` gives."""
    require(min(shape) >= 0, f"{key!r} has a negative size")
    size, stream = math.prod(shape) * np.dtype(dtype).itemsize, zlib.decompressobj()
    data = stream.decompress(base64.b64decode(field(stored, key, str), validate=True), size + 1)
    require(len(data) == size and stream.eof, f"{key!r} has the wrong size")
    return np.frombuffer(data, dtype).reshape(shape)


def _exactly(value: Any, kind: type) -> Any:
    """cattrs would make a string of anything."""
    require(type(value) is kind, f"{kind.__name__} was expected")
    return value


def _write_float(value: float) -> float | str | None:
    if math.isnan(value):
        return None
    return str(value) if math.isinf(value) else float(value)


def _read_float(value: Any, _: type) -> float:
    if value is None:
        return math.nan
    require(type(value) in (int, float) or value in ("inf", "-inf"), "a number was expected")
    return float(value)


def _is_record(kind: Any) -> bool:
    return dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")


@functools.cache
def _annotations(record: Any) -> dict[str, Any]:
    hints = get_type_hints(record)
    return {name: hint for name, hint in hints.items() if hint is not dataclasses.KW_ONLY}


def _write_record(record: Any) -> dict[str, Any]:
    hints = _annotations(record.__class__).items()
    return {name: CONVERTER.unstructure(getattr(record, name), hint) for name, hint in hints}


def _read_record(stored: Any, record: Any) -> Any:
    """A field that is not stored gets its default."""
    hints, stored = _annotations(record).items(), _exactly(stored, dict)
    return record(**{name: field(stored, name, hint) for name, hint in hints if name in stored})


CONVERTER = cattrs.Converter(detailed_validation=False)
for _kind in (str, int, bool, np.ndarray):
    CONVERTER.register_structure_hook(_kind, _exactly)
for _kind in (int, bool):
    CONVERTER.register_unstructure_hook(_kind, _kind)  # NumPy's are no JSON values.
CONVERTER.register_unstructure_hook(np.integer, int)
CONVERTER.register_unstructure_hook(np.bool_, bool)
CONVERTER.register_unstructure_hook(float, _write_float)
CONVERTER.register_structure_hook(float, _read_float)
CONVERTER.register_unstructure_hook_func(_is_record, _write_record)
CONVERTER.register_structure_hook_func(_is_record, _read_record)
