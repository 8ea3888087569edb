"""pcalg's answers that need no data: the PAG of a DAG, and the ancestry that a PAG implies."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..common import InputError
from ..graphs import PAG, amat_in_order, as_dag, check_has_nodes
from . import embedded


def oracle_pag(dag: Any, *, latent: Iterable[str] = ()) -> PAG:
    """The true PAG of a DAG, by pcalg's ``dag2pag``.

    Parameters
    ----------
    dag : networkx.DiGraph, list of (cause, effect) pairs, or path
    latent : iterable of str
        Nodes that are not observed. So are those with ``latent=True``.

    Returns
    -------
    PAG
        Over the nodes that are not latent.

    Examples
    --------
    >>> from pcalg_bridge import oracle_pag
    >>> print(oracle_pag([("a", "b"), ("L", "b"), ("L", "c"), ("d", "c")], latent=["L"]))
    a o-> b
    b <-> c
    d o-> c
    """
    import networkx as nx

    graph = as_dag(dag)
    hidden = {latent} if isinstance(latent, str) else set(map(str, latent))
    check_has_nodes(graph, sorted(hidden))
    hidden |= {node for node, flag in graph.nodes(data="latent") if flag}
    observed = [node for node in graph if node not in hidden]
    if len(observed) < 2:
        raise InputError("the DAG needs at least two nodes that are not latent")
    order = list(nx.topological_sort(graph))
    amat = embedded.call(
        "oracle_pag",
        adjacent=(nx.to_numpy_array(graph, order, weight=None) != 0).astype(float),
        latent=np.flatnonzero([node in hidden for node in order]) + 1,
    )
    pag = PAG.from_amat(amat, [node for node in order if node not in hidden])
    return PAG.from_amat(amat_in_order(pag, observed), observed)


def pag2anc(pag: PAG) -> np.ndarray:
    """The ancestry that a PAG implies, by pcalg's ``pag2anc``.

    Parameters
    ----------
    pag : PAG

    Returns
    -------
    ndarray of shape (p, p)
        ``[i, j]`` is 1 if i is an ancestor of j, -1 if it is not, and 0 if that is unknown. The
        diagonal is 0, as in ``marginal.relations``; pcalg's own is 1.

    Examples
    --------
    >>> from pcalg_bridge import PAG, pag2anc
    >>> pag = PAG.from_edges(["a o-> c", "b o-> c", "c --> d"], nodes="abcd")
    >>> pag2anc(pag)[2].tolist()
    [-1, -1, 0, 1]
    """
    arguments = {"P": pag.amat.astype(float)}
    matrix = embedded.call("pcalg_call", name="pag2anc", arguments=arguments).astype(np.int8)
    np.fill_diagonal(matrix, 0)
    return matrix
