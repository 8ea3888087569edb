"""A DAG over lagged variables that is the same at every time.

The earliest copies in a table have no past there, so their shared history links them, and a score
search directs those links at will. Rain then seems to raise the river on the same day, and through
it all that the river raises. Only the columns of now have their causes in the table. So the edges
into them are taken to hold at every time, in place of those that were found among earlier copies.
A column that never changes, and is a parent of one copy, is a parent of them all.
"""

from collections.abc import Mapping, Sequence

import numpy as np


def alike_at_all_times(
    dag: np.ndarray, nodes: Sequence[str], earlier: Mapping[str, Sequence[str]]
) -> np.ndarray:
    """``dag[i, j]`` says that i is a parent of j."""
    place = {name: k for k, name in enumerate(nodes)}
    # A row for each column and a column for each lag; -1 for a copy that this sample lacks.
    copies = np.full((len(earlier), 1 + max(map(len, earlier.values()))), -1)
    for row, name in zip(copies, earlier, strict=True):
        row[: 1 + len(earlier[name])] = [place.get(each, -1) for each in (name, *earlier[name])]
    padded = np.pad(dag, (0, 1))
    alike = padded.copy()
    for lag in range(1, copies.shape[1]):
        alike[np.ix_(copies[:, lag:].ravel(), copies[:, lag])] = padded[
            np.ix_(copies[:, :-lag].ravel(), copies[:, 0])
        ]
    for fixed in np.setdiff1d(np.arange(len(dag)), copies):
        if not dag[copies[copies >= 0], fixed].any():  # Or a tier has put it later.
            alike[fixed, copies] = padded[fixed, copies].any(axis=1, keepdims=True)
    return alike[:-1, :-1]
