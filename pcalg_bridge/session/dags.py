"""Known DAGs, by pcalg: random ones with their tables, their true PAGs, and a PAG's ancestry."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..common import InputError, check_between, check_count, quoted
from ..graphs import PAG, amat_in_order, as_dag, default_names
from ..independence import check_size
from . import embedded

if TYPE_CHECKING:
    import networkx as nx


def simulate(
    variables: int = 10,
    density: float = 0.2,
    rows: int = 1000,
    *,
    seed: int = 0,
    latents: int = 0,
    signed: bool = False,
    shuffle: bool = False,
) -> tuple[pd.DataFrame, "nx.DiGraph"]:
    """Draw a random DAG, and a linear Gaussian table from it.

    Parameters
    ----------
    variables : int, default 10
        The number of columns, which are named X1, X2, ...
    density : float, default 0.2
        The probability of each edge. Weights are uniform on (0.1, 1).
    rows : int, default 1000
    seed : int, default 0
    latents : int, default 0
        Further nodes L1, L2, ... that the table leaves out. They are drawn from the nodes with
        two or more children, as far as there are such nodes.
    signed : bool, default False
        Make each weight negative with probability 1/2.
    shuffle : bool, default False
        Put the columns in random order. Otherwise causes come before their effects.

    Returns
    -------
    table : DataFrame
    dag : networkx.DiGraph
        Its edges have a ``weight``, and its latent nodes ``latent=True``.

    Examples
    --------
    >>> from pcalg_bridge import simulate
    >>> table, dag = simulate(variables=4, rows=100, latents=1)
    >>> table.shape, list(dag)
    ((100, 4), ['X1', 'X2', 'X3', 'X4', 'L1'])
    """
    import networkx as nx

    check_size(check_count("rows", rows, 1), check_count("variables", variables))
    total = int(variables) + check_count("latents", latents)
    rng = np.random.default_rng(check_count("seed", seed))
    drawn = embedded.call(
        "simulate_dag",
        variables=total,
        density=check_between("density", density, 0, 1),
        rows=int(rows),
        seed=int(rng.integers(2**31 - 1)),
        signed=bool(signed),
    )
    weights = drawn["weights"]
    confounds = np.count_nonzero(weights, axis=1) >= 2
    confounders_first = np.argsort(rng.random(total) - confounds)
    hidden = confounders_first[:latents].tolist()
    observed = [node for node in range(total) if node not in hidden]
    if shuffle:
        observed = rng.permutation(observed).tolist()
    columns = default_names(variables)
    names = dict(zip(observed, columns, strict=True))
    names |= {node: f"L{k + 1}" for k, node in enumerate(hidden)}
    dag = nx.DiGraph()
    dag.add_nodes_from(names.values())
    dag.add_nodes_from((names[node] for node in hidden), latent=True)
    dag.add_weighted_edges_from(
        (names[i], names[j], float(weights[i, j])) for i, j in np.argwhere(weights)
    )
    return pd.DataFrame(drawn["data"][:, observed], columns=columns), dag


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
    if absent := sorted(hidden.difference(graph)):
        raise InputError(f"the DAG lacks {quoted(absent)}; its nodes are {quoted(graph)}")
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
