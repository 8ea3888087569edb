"""Arrays that are cut from one that a fit keeps, since making them costs more than most tests."""

import numpy as np

from ..kernels.compiling import inner

ROOM = 1 << 16  # Numbers. A search that needs more takes long enough to make its own arrays.


@inner
def floats(room: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """An array of this shape, and the room that is left."""
    size = 1
    for length in shape:
        size *= length
    if size > len(room):
        return np.empty(size).reshape(shape), room
    return room[:size].reshape(shape), room[size:]


@inner
def integers(room: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    array, left = floats(room, shape)
    return array.view(np.int64), left
