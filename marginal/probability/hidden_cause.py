"""The table under another reading: that one hidden variable is a cause of some of its columns.

boss takes the links that such a cause makes for edges, and finds them in every resample. So it
searches again with one more node, by structural EM: the node's correlations with
the columns are estimated from a DAG, and the next DAG from those. A claim that a better DAG with
the hidden node does without is in doubt.

An edge that the node lacks leaves no trace in that estimate, so the first rounds join it to all.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pcalg_bridge import FciOptions
from pcalg_bridge.graphs import NO_TIER, Constraints
from pcalg_bridge.independence import MIN_ROWS, Correlations

from ..engine import run_score_search
from .associations import signed_correlations

_OPTIONS = FciOptions.paper(max_set_size=6)
_JOINED_TO_ALL = (True, True, False, False)  # In each round.
_EM_STEPS = 15
_FIRST_DOUBT = 0.4  # The variance that the columns leave of the node at the start.


class Reading(NamedTuple):
    """The hidden node, if there is one, comes last."""

    dag: np.ndarray  # A row per parent and a column per child.
    correlation: np.ndarray
    bic: float


class _Known(NamedTuple):
    """The stages keep a path through the hidden node from running back in time."""

    ruled_out: np.ndarray
    stage: np.ndarray


def readings_of(sample: Correlations, constraints: Constraints | None) -> list[Reading]:
    """With nothing hidden; then with a node behind the main component, and the densest part."""
    by_name = np.argsort(sample.nodes).tolist()  # So that the columns' order decides nothing.
    known = _Known(np.zeros((len(by_name), len(by_name)), bool), np.full(len(by_name), NO_TIER))
    if constraints is not None:
        known = _Known(constraints.ruled_out[np.ix_(by_name, by_name)], constraints.stage[by_name])
    rows = max(int(np.median(sample.pair_rows())), MIN_ROWS)
    found = _readings(signed_correlations(sample.subset(by_name)), rows, known)
    back = np.append(np.argsort(by_name), len(by_name))
    cells = [np.ix_(back[: len(each.dag)], back[: len(each.dag)]) for each in found]
    return [
        Reading(each.dag[own], each.correlation[own], each.bic)
        for each, own in zip(found, cells, strict=True)
    ]


def _readings(correlation: np.ndarray, rows: int, known: _Known) -> list[Reading]:
    dag = _search(correlation, rows, known)
    precision = _implied_precision(dag)(correlation)
    plain = Reading(dag, correlation, _bic(correlation, precision, dag, rows))
    joined = (dag | dag.T).astype(float)
    crowding = joined * (joined @ joined + 0.2) + 0.01
    in_triangles = crowding * partial_correlations(correlation)
    starts = [np.linalg.eigh(links)[1][:, -1] for links in (correlation, in_triangles)]
    return [plain, *(_with_node(correlation, rows, known, start) for start in starts)]


def partial_correlations(correlation: np.ndarray) -> np.ndarray:
    """Of each pair given all other columns, with 0 on the diagonal."""
    precision = np.linalg.inv(correlation)
    scale = np.sqrt(np.diag(precision))
    return np.eye(len(scale)) - precision / np.outer(scale, scale)


def _with_node(shown: np.ndarray, rows: int, known: _Known, start: np.ndarray) -> Reading:
    whole = _completed(shown, start / np.sqrt(start @ shown @ start), _FIRST_DOUBT)
    with_node = _Known(np.pad(known.ruled_out, (0, 1)), np.append(known.stage, NO_TIER))
    for joined_to_all in _JOINED_TO_ALL:
        if joined_to_all:
            left = shown - np.outer(whole[-1, :-1], whole[-1, :-1])
            dag = np.pad(_search(left, rows, known), (0, 1))
            dag[-1, :-1] = True
        else:
            dag = _search(whole, rows, with_node)
        precision_of = _implied_precision(dag)
        for _ in range(_EM_STEPS):
            precision = precision_of(whole)
            slopes = -precision[-1, :-1] / precision[-1, -1]
            whole = _completed(shown, slopes, 1 / precision[-1, -1])
    of_shown = precision[:-1, :-1] + np.outer(slopes, precision[-1, :-1])
    return Reading(dag, whole, _bic(shown, of_shown, dag, rows))


def _completed(shown: np.ndarray, slopes: np.ndarray, variance_left: float) -> np.ndarray:
    """The correlations with a last node, which has this regression on the columns."""
    whole, across = np.eye(len(shown) + 1), shown @ slopes
    whole[:-1, :-1] = shown
    whole[-1, :-1] = whole[:-1, -1] = across / np.sqrt(slopes @ across + variance_left)
    return whole


def _implied_precision(dag: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """From correlations to the inverse covariance that the DAG implies, by all its regressions."""
    most = max(dag.sum(axis=0).max(), 1)
    parents = np.argsort(~dag.T, axis=1, kind="stable")[:, :most]  # Padded with other nodes.
    nodes = np.arange(len(dag))[:, None]
    real = dag[parents, nodes]
    both_real, padding = real[:, :, None] & real[:, None], np.eye(most)

    def precision_of(correlation: np.ndarray) -> np.ndarray:
        among = np.where(both_real, correlation[parents[:, :, None], parents[:, None]], padding)
        across = correlation[nodes, parents] * real
        slopes = np.linalg.solve(among, across[..., None])[..., 0]
        to_residuals = np.eye(len(dag))
        to_residuals[nodes, parents] -= slopes
        return to_residuals.T @ (to_residuals / (1 - (slopes * across).sum(axis=1))[:, None])

    return precision_of


def _bic(correlation: np.ndarray, precision: np.ndarray, dag: np.ndarray, rows: int) -> float:
    deviance = (precision * correlation).sum() - np.linalg.slogdet(precision)[1]
    return rows * deviance + np.log(rows) * dag.sum()


def _search(covariance: np.ndarray, rows: int, known: _Known) -> np.ndarray:
    count, scale = len(covariance), np.sqrt(np.diag(covariance))
    names, matrix = tuple(map(str, range(count))), covariance / np.outer(scale, scale)
    none = np.zeros_like(known.ruled_out)
    told = Constraints(known.ruled_out, none, none, none, none[0], known.stage, known.stage)
    sample = Correlations(names, rows, matrix, np.arange(count + 1), shared=None, floor=0.0)
    dag = run_score_search(sample, _OPTIONS, told).dag
    assert dag is not None
    return dag
