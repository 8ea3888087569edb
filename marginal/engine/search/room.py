"""Arrays that are cut from one that a fit keeps, since making them costs more than most tests."""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from ..kernels.compiling import inner

ROOM = 1 << 16  # Numbers. A search that needs more takes long enough to make its own arrays.


@inner
def cut(room: np.ndarray, shape: tuple[int, ...], dtype: Any) -> tuple[np.ndarray, np.ndarray]:
    """An array of this shape, of numbers as wide as floats, and the room that is left."""
    size = 1
    for length in shape:
        size *= length
    if size > len(room):
        return np.empty(shape, dtype), room
    return numba.carray(_address(room), shape, dtype), room[size:]  # Far faster than `reshape`.


@intrinsic
def _address(_: Any, kind: Any) -> Any:
    def of_data(context: Any, builder: Any, _: Any, given: Any) -> Any:
        data = context.make_array(kind)(context, builder, given[0]).data
        return builder.bitcast(data, context.get_value_type(numba.types.voidptr))

    return numba.types.voidptr(kind), of_data
