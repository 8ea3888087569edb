"""Paths in a PAG, for the reasons behind a relation and for the checks of validity."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from pcalg_bridge import PAG, Mark

Node = TypeVar("Node")


def possible_steps(pag: PAG) -> np.ndarray:
    """``[i, j]``: whether their edge could be directed from i to j."""
    amat = pag.amat
    return (amat != Mark.NONE) & (amat != Mark.TAIL) & (amat.T != Mark.ARROW)


def directed_steps(pag: PAG) -> np.ndarray:
    """``[i, j]``: whether their edge is ``i --> j``."""
    return (pag.amat == Mark.ARROW) & (pag.amat.T == Mark.TAIL)


def shortest_paths(
    start: Node, onward: Callable[[Node], Iterable[Node]], until: Node | None = None
) -> dict[Node, tuple[Node, ...]]:
    """A shortest path from `start` to each node that it reaches, nearest first.

    `onward` gives the nodes that are one step from a node. The search stops early at `until`.
    """
    paths: dict[Node, tuple[Node, ...]] = {start: (start,)}
    queue = [start]
    for node in queue:
        if until in paths:
            break
        for following in onward(node):
            if following not in paths:
                paths[following] = (*paths[node], following)
                queue.append(following)
    return paths


def shortest_path(steps: np.ndarray, start: int, end: int) -> list[int] | None:
    """A shortest path along a matrix of `steps`, or None if there is none."""
    paths = shortest_paths(start, lambda node: steps[node].nonzero()[0].tolist(), until=end)
    return list(paths[end]) if end in paths else None


def path_text(pag: PAG, path: Sequence[int]) -> str:
    """Such as ``a o-> b --> c``."""
    names = [pag.nodes[k] for k in path]
    edges = map(pag.edge, names, names[1:])
    return names[0] + "".join(f" {edge.symbol} {edge.target}" for edge in edges if edge)
