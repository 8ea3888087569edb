"""A user's own function from a DataFrame to a PAG, a CPDAG or a DAG.

All three are held as a PAG, with a CPDAG's undirected edges as o-o. The rules of `relations` are
then each one's own: in a DAG only directed paths are left, and in a CPDAG those and the forks.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, FciOptions, InputError, Mark, from_causal_learn
from pcalg_bridge.common import function_name
from pcalg_bridge.comparison import in_order
from pcalg_bridge.graphs import Constraints, default_names
from pcalg_bridge.independence import CheckedTable, Rows, RowStructure, Sample
from pcalg_bridge.session import time_limit

from ..notes import Note
from .base import Checks, Fitted, Learner, Setup
from .settings import Settings

_SELECTION = "a PAG with undirected edges, which mean selection bias. They are read as undecided"
_SUFFICIENT = (
    "a DAG or CPDAG, which assumes no hidden confounder: where one exists, a claim can be stable "
    "and wrong. Any undirected edges are read as undecided"
)


@dataclass(frozen=True, eq=False)
class UsersFunction(Learner):
    function: Callable[[pd.DataFrame], Any] = field(kw_only=True)

    name = "function"
    takes = ("time_limit", "keep_missing")
    takes_a_test = False

    @classmethod
    def own_options(cls, options: FciOptions, setup: Setup, rows: RowStructure) -> FciOptions:
        given = [name for name in ("engine", "knowledge", "n") if getattr(setup, name) is not None]
        if given or not rows.independent:
            refused = given[0] if rows.independent else "cluster, time or lags"
            raise InputError(f"a learner of your own gets only the table, so it takes no {refused}")
        return options

    @classmethod
    def set_up(cls, table: CheckedTable, setup: Setup, known: Constraints | None) -> Self:
        return cls(table.options, setup.rule, function=setup.learner)

    def fit(self, sample: Sample, known: Constraints | None, checks: Checks) -> Fitted:
        assert isinstance(sample, Rows)
        with time_limit(self.options.time_limit):
            graph = self.function(sample.frame.copy())
        pag = in_order(_as_pag(graph, sample.nodes), sample.nodes)
        open_ends = (pag.amat == Mark.TAIL) & (pag.amat.T != Mark.ARROW)
        notes = []
        if checks.confirm and _assumes_no_confounder(pag):  # Judged on the full table alone.
            notes.append(
                Note("learner's assumption", f"The {self.engine_name} gave {_SUFFICIENT}.")
            )
        elif checks.confirm and open_ends.any():
            notes.append(Note("undirected edges", f"The {self.engine_name} gave {_SELECTION}."))
        amat = np.where(open_ends, Mark.CIRCLE, pag.amat)
        return Fitted(PAG.from_amat(amat, pag.nodes, ambiguous=pag.ambiguous), notes=tuple(notes))

    @property
    def engine_name(self) -> str:
        return function_name(self.function)

    @classmethod
    def methods(cls, settings: Settings) -> list[str]:
        return [f"our own {settings.learner or settings.engine}."]


def _as_pag(graph: Any, columns: Sequence[str]) -> PAG:
    """The marks as the learner gave them. Nodes that it only numbered stand for `columns`."""
    import networkx as nx

    if isinstance(graph, PAG):
        return graph
    if isinstance(graph, nx.DiGraph):
        numbered = set(graph) <= set(range(len(columns)))
        named = nx.relabel_nodes(graph, dict(enumerate(columns)) if numbered else str)
        named.add_nodes_from(columns)  # A graph that was built from its edges lacks the rest.
        steps = nx.to_numpy_array(named, weight=None) != 0
        directed = steps & ~steps.T  # An edge each way is how networkx holds an undirected one.
        return PAG.from_amat(np.where(directed, Mark.ARROW, Mark.TAIL) * (steps | steps.T), named)
    general = getattr(graph, "G", graph)  # causal-learn's pc wraps its graph.
    if hasattr(general, "get_node_names"):
        names = tuple(general.get_node_names())
        numbered = names == default_names(len(columns))
        return from_causal_learn(general.graph, columns if numbered else names)
    raise InputError(
        "a learner must return a PAG, a networkx.DiGraph or a graph of causal-learn, not "
        + type(graph).__name__,
        "For a matrix, see PAG.from_amat.",
    )


def _assumes_no_confounder(pag: PAG) -> bool:
    """Whether it has edges, and only --> and ---. A true PAG has a circle or <-> somewhere."""
    bidirected = (pag.amat == Mark.ARROW) & (pag.amat.T == Mark.ARROW)
    return bool(pag.amat.any() and not (bidirected | (pag.amat == Mark.CIRCLE)).any())
