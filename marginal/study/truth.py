"""The two truths that a ranking is scored against: ancestry in the DAG, and AnP of its PAG.

The second is the part of the first that independence tests can reveal. ``pcalg::dag2pag`` finds
the PAG by a search among conditioning sets, which takes exponential time. None is needed: if any
set of observed variables separates two of them, their observed ancestors do. That gives the
skeleton and a separating set for each missing edge, and pcalg's ``udag2pag`` orients it. Its
relations come from the extended rule, which is complete, whatever rule the study's fits use.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from pcalg_bridge import PAG, FciOptions
from pcalg_bridge.graphs import true_ancestry
from pcalg_bridge.session import orient

from ..ancestry import ANCESTRAL, relations

if TYPE_CHECKING:
    import networkx as nx

# Each truth, and what the names of its columns start with.
TRUTHS = {"dag": "", "pag": "pag_"}


def truths_of(dag: "nx.DiGraph", nodes: Sequence[str]) -> dict[str, np.ndarray]:
    """The extended rule is complete, so the second does not depend on the rule of the fits."""
    revealed = relations(true_pag(dag, nodes), "extended").matrix == ANCESTRAL
    return {"dag": true_ancestry(dag, nodes), "pag": revealed}


def true_pag(dag: "nx.DiGraph", nodes: Sequence[str]) -> PAG:
    """What `oracle_pag` gives when every node outside `nodes` is latent."""
    import networkx as nx

    order, count = [*nodes, *(node for node in dag if node not in nodes)], len(nodes)
    itself, latent = np.eye(len(order), dtype=bool), range(count, len(order))
    families = (nx.to_numpy_array(dag, order, weight=None) != 0) | itself
    above = true_ancestry(dag, order).T | itself
    adjacent, sepsets = np.zeros((count, count), bool), []
    for x, y in combinations(range(count), 2):
        ancestors = above[x] | above[y]
        if _joined(families[[x, y, *latent]][:, ancestors]):
            adjacent[x, y] = adjacent[y, x] = True
        else:
            sepsets += [(x, y, z) for z in np.flatnonzero(ancestors[:count]) if z not in (x, y)]
    rows, no_triples = np.array(sepsets, int).reshape(-1, 3), np.empty((0, 3), int)
    return PAG.from_amat(orient(adjacent, rows, no_triples, FciOptions()), nodes)


def _joined(members: np.ndarray) -> bool:
    """Whether a path of the moral graph joins the first two of the nodes that are not given.

    `members` has a row for each such node, and a column for each family: a child and its parents.
    """
    reached = members[0]
    while True:
        in_reached_family = members @ reached
        wider = members[in_reached_family].any(axis=0)
        if wider.sum() <= reached.sum():
            return bool(in_reached_family[1])
        reached = wider
