"""Compares another implementation's PAG with pcalg's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..common import FciOptions, InputError, check_options, quoted
from ..graphs import PAG, Edge, Knowledge, amat_in_order
from ..independence import CheckedTable, checked_table
from ..session import fit_and_notes, warn

Learner = Callable[[pd.DataFrame], PAG]


@dataclass(frozen=True)
class ExtraEdge:
    """An edge of the candidate's, with the test by which pcalg removed it.

    Attributes
    ----------
    edge : Edge
    separating_set : tuple of str
        The columns given which pcalg found the edge's ends independent.
    p_value : float
        NaN if no test was needed, as between a randomised column and an earlier one.

    Examples
    --------
    >>> from pcalg_bridge import PAG, crosscheck, simulate
    >>> table = simulate(variables=6, density=0.4, seed=8)[0][["X3", "X5", "X6"]]
    >>> complete = PAG.from_edges(["X3 o-o X5", "X5 o-o X6", "X3 o-o X6"])
    >>> extra = crosscheck(table, complete).extra_edges[0]
    >>> print(extra.edge, extra.separating_set)
    X3 o-o X6 ('X5',)
    """

    edge: Edge
    separating_set: tuple[str, ...]
    p_value: float


@dataclass(frozen=True)
class CrossCheck:
    """Where a candidate PAG departs from pcalg's. It prints as a diff, and is true if they agree.

    Attributes
    ----------
    reference, candidate : PAG
        pcalg's PAG and the other, both in the order of the table's columns.
    extra_edges : tuple of ExtraEdge
        The adjacencies that only the candidate has.
    missing_edges : tuple of Edge
        Those that only pcalg has.
    different_marks : tuple of (Edge, Edge)
        pcalg's edge and the candidate's, for each shared adjacency whose marks differ.

    Examples
    --------
    >>> from pcalg_bridge import PAG, crosscheck, simulate
    >>> table = simulate(variables=6, density=0.4, seed=8)[0][["X3", "X5", "X6"]]
    >>> check = crosscheck(table, PAG.from_edges(["X3 o-o X5", "X5 --> X6"]))
    >>> check.agrees, check.shd
    (False, 1)
    """

    reference: PAG
    candidate: PAG
    extra_edges: tuple[ExtraEdge, ...]
    missing_edges: tuple[Edge, ...]
    different_marks: tuple[tuple[Edge, Edge], ...]

    @property
    def shd(self) -> int:
        """Structural Hamming distance: the number of pairs whose edge differs in any way."""
        return len(self.extra_edges) + len(self.missing_edges) + len(self.different_marks)

    @property
    def agrees(self) -> bool:
        return self.shd == 0

    def __bool__(self) -> bool:
        """So that ``assert crosscheck(...)`` cannot pass on a difference."""
        return self.agrees

    def __str__(self) -> str:
        if self.agrees:
            return f"The candidate agrees with pcalg on all {len(self.reference.edges)} edges."
        sections = {
            "Only in the candidate": [
                f"+ {extra.edge}    (pcalg: {_why_removed(extra)})" for extra in self.extra_edges
            ],
            "Only in pcalg": [f"- {edge}" for edge in self.missing_edges],
            "Different marks": [
                f"~ pcalg: {ours}    candidate: {theirs}" for ours, theirs in self.different_marks
            ],
        }
        lines = [f"The candidate differs from pcalg: structural Hamming distance {self.shd}."]
        for title, entries in sections.items():
            if entries:
                lines += [f"{title}:", *(f"  {entry}" for entry in entries)]
        return "\n".join(lines)


def _why_removed(extra: ExtraEdge) -> str:
    if np.isnan(extra.p_value):
        return "randomisation rules it out"
    return f"independent given {{{', '.join(extra.separating_set)}}}, p = {extra.p_value:.3g}"


def crosscheck(
    data: Any,
    candidate: PAG | Learner,
    options: FciOptions | None = None,
    *,
    n: int | None = None,
    knowledge: Knowledge | None = None,
) -> CrossCheck:
    """Compare another implementation's PAG with the one that `fci` finds in the same table.

    Parameters
    ----------
    data : DataFrame or array-like
    candidate : PAG or callable
        A PAG over the table's columns, or a function from a DataFrame to one.
    options, n, knowledge
        As for `fci`. They apply to pcalg alone.

    Returns
    -------
    CrossCheck

    Examples
    --------
    >>> from pcalg_bridge import PAG, crosscheck, simulate
    >>> table = simulate(variables=6, density=0.4, seed=8)[0][["X3", "X5", "X6"]]
    >>> print(crosscheck(table, PAG.from_edges(["X3 o-o X5", "X5 --> X6"])))
    The candidate differs from pcalg: structural Hamming distance 1.
    Different marks:
      ~ pcalg: X5 o-o X6    candidate: X5 --> X6
    """
    table = checked_table(data, check_options(options, FciOptions()), n)
    graph = candidate(table.frame.copy()) if callable(candidate) else candidate
    check, notes = check_against_pcalg(table, graph, knowledge)
    warn(table.assumptions() + notes)
    return check


def check_against_pcalg(
    table: CheckedTable, candidate: PAG, knowledge: Knowledge | None
) -> tuple[CrossCheck, list[str]]:
    """The differences, and the notes on pcalg's fit."""
    theirs = in_order(candidate, table.nodes)
    outcome, notes = fit_and_notes(table, knowledge)
    ours, nodes, sets = outcome.pag, outcome.pag.nodes, outcome.removed_by
    assert outcome.p_values is not None  # pcalg keeps them.
    extra = []
    for edge in theirs.edges:
        if ours.edge(edge.source, edge.target) is None:
            pair = sorted([nodes.index(edge.source), nodes.index(edge.target)])
            members = sets[np.all(sets[:, :2] == pair, axis=1), 2]
            p_value = float(outcome.p_values[pair[0], pair[1]])
            extra.append(ExtraEdge(edge, tuple(nodes[k] for k in members), p_value))
    matched = [(edge, theirs.edge(edge.source, edge.target)) for edge in ours.edges]
    missing = tuple(edge for edge, other in matched if other is None)
    marks = tuple((edge, other) for edge, other in matched if other is not None and other != edge)
    return CrossCheck(ours, theirs, tuple(extra), missing, marks), notes


def assert_agrees(
    data: Any,
    candidate: PAG | Learner,
    options: FciOptions | None = None,
    *,
    n: int | None = None,
    knowledge: Knowledge | None = None,
) -> None:
    """`crosscheck` as an assertion, for the tests of another implementation.

    Parameters
    ----------
    data, candidate, options, n, knowledge
        As for `crosscheck`.

    Raises
    ------
    AssertionError
        If any edge or mark differs. Its message is the diff.

    Examples
    --------
    >>> from pcalg_bridge import PAG, assert_agrees, simulate
    >>> table = simulate(variables=6, density=0.4, seed=8)[0][["X3", "X5", "X6"]]
    >>> assert_agrees(table, PAG.from_edges(["X3 o-o X5", "X5 o-o X6"]))
    """
    __tracebackhide__ = True  # pytest then points at the caller's line.
    result = crosscheck(data, candidate, options, n=n, knowledge=knowledge)
    if not result.agrees:
        raise AssertionError(str(result))


def in_order(pag: object, nodes: Sequence[str]) -> PAG:
    """Someone else's PAG, with its nodes matched by name to a table's columns."""
    if not isinstance(pag, PAG):
        raise InputError(f"expected a PAG, not {type(pag).__name__}; see PAG.from_amat")
    if set(pag.nodes) != set(nodes):
        raise InputError(
            "the graph's nodes are not the table's columns. "
            f"Only in the graph: {quoted(n for n in pag.nodes if n not in nodes) or 'none'}. "
            f"Only in the table: {quoted(n for n in nodes if n not in pag.nodes) or 'none'}."
        )
    return PAG.from_amat(amat_in_order(pag, nodes), nodes, ambiguous=pag.ambiguous)
