"""Calls to pcalg's ``fci``, its other learners and ``udag2pag``, and to the tests in R.

Variables reach R as numbers, never by name.
"""

import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..common import Caveat, FciOptions, InputError, check_options, describe_options, listing
from ..graphs import (
    PAG,
    Constraints,
    Knowledge,
    check_knowledge,
    constrain,
    for_columns,
    knowledge_notes,
)
from ..independence import CheckedTable, Sample, checked_table, untested_note
from . import embedded

UNCOUNTED = -1


@dataclass(frozen=True)
class Outcome:
    """A PAG, and what it was made from.

    `removed_by` has a row (x, y, member), with x < y and in sorted order, for each member of the
    set that removed an edge. `sepsets` is the same after the votes on colliders, which add members
    and take them away. `votes` has a row (a, b, c, with b, without b) for each triple voted on;
    both counts are UNCOUNTED where only the result was worked out. `unshown` marks the required
    edges that the data do not show, if there are any.
    """

    pag: PAG
    removed_by: np.ndarray
    sepsets: np.ndarray
    votes: np.ndarray
    p_values: np.ndarray | None = None  # Of the tests that removed edges, if they were kept.
    unshown: np.ndarray | None = None
    dag: np.ndarray | None = None  # From a score search: [i, j] says that i is a parent of j.

    def differences(self, other: "Outcome") -> list[str]:
        same = {
            "adjacencies": np.array_equal(self.pag.amat != 0, other.pag.amat != 0),
            "separating sets": np.array_equal(self.removed_by, other.removed_by)
            and np.array_equal(self.sepsets, other.sepsets),
            "votes": _same_votes(self.votes, other.votes),
            "ambiguous triples": self.pag.ambiguous == other.pag.ambiguous,
            "required edges that the data show": self.notes() == other.notes(),
            "marks": np.array_equal(self.pag.amat, other.pag.amat),
        }
        return [part for part, equal in same.items() if not equal]

    def untested(self, sample: Sample, options: FciOptions, known: Constraints | None) -> int:
        return sample.untested_pairs(self.pag.amat, self.removed_by, self.votes, options, known)

    def constraints(self, known: Constraints | None) -> Constraints | None:
        """What its skeleton was oriented under, if the fit was told `known`."""
        return None if known is None else replace(known, unshown=self.unshown)

    def notes(self) -> list[str]:
        if self.unshown is None:
            return []
        pairs = [(self.pag.nodes[a], self.pag.nodes[b]) for a, b in np.argwhere(self.unshown)]
        edges = listing((f"{a} --> {b}" for a, b in pairs), 5)
        short = f"The data do not show these required edges: {edges}."
        names = dict.fromkeys(name for pair in pairs for name in pair)
        long = f"{short} They are kept, but orient no other edge."
        return [Caveat("unshown edge", long, names, pairs)]


def _same_votes(one: np.ndarray, other: np.ndarray) -> bool:
    """The result of an uncounted vote shows in the separating sets and the ambiguous triples."""
    if not np.array_equal(one[:, :3], other[:, :3]):
        return False
    counted = (one[:, 3] != UNCOUNTED) & (other[:, 3] != UNCOUNTED)
    return np.array_equal(one[counted], other[counted])


def fci(
    data: Any,
    options: FciOptions | None = None,
    *,
    n: int | None = None,
    knowledge: Knowledge | None = None,
) -> PAG:
    """Learn a partial ancestral graph with pcalg's own ``fci``.

    Parameters
    ----------
    data : DataFrame or array-like
        A row per observation or, with `n`, a correlation matrix.
    options : FciOptions, optional
        Stock pcalg by default.
    n : int, optional
        The number of rows behind a correlation matrix.
    knowledge : Knowledge, optional
        What is already known, such as a time order.

    Returns
    -------
    PAG

    Raises
    ------
    InputError
        If pcalg would give a wrong graph for this table, as with a duplicate column.
    FitError
        If R fails, or the fit passes its time limit.

    Warns
    -----
    UserWarning
        For what had to be assumed, as of missing cells.

    Examples
    --------
    >>> from pcalg_bridge import FciOptions, fci, simulate
    >>> table, _ = simulate(variables=6, density=0.4, seed=8)
    >>> print(fci(table, FciOptions(alpha=0.01)))
    X1 o-> X3
    X2 o-> X3
    X3 --> X5
    X4 o-> X5
    X5 --> X6
    """
    table = checked_table(data, check_options(options, FciOptions()), n)
    outcome, notes = fit_and_notes(table, knowledge)
    warn(table.assumptions() + notes)
    return outcome.pag


def fit_and_notes(table: CheckedTable, knowledge: Knowledge | None) -> tuple[Outcome, list[str]]:
    """pcalg's fit of a whole table, and the notes on its knowledge and on the fit."""
    known = constraints_for(table, knowledge)
    outcome = run_fci(table.full, table.options, known)
    understood = knowledge_notes(for_columns(knowledge, table.nodes), table.nodes)
    return outcome, understood + fit_notes(table, known, outcome)


def constraints_for(table: CheckedTable, knowledge: Knowledge | None) -> Constraints | None:
    check_knowledge(knowledge)
    if knowledge is not None and table.options.selection_bias:
        raise InputError("knowledge cannot be combined with selection_bias")
    return constrain(for_columns(knowledge, table.nodes), table.nodes)


def fit_notes(table: CheckedTable, known: Constraints | None, outcome: Outcome) -> list[str]:
    """What a user must be told of a single fit, beyond its table and its knowledge."""
    notes = outcome.notes()
    if count := outcome.untested(table.full, table.options, known):
        notes.append(untested_note(count, describe_options(table.options)))
    return notes


def warn(notes: Iterable[str]) -> None:
    """For a public function that returns no more than a graph."""
    for note in notes:
        warnings.warn(note, stacklevel=3)


def run_fci(sample: Sample, options: FciOptions, constraints: Constraints | None = None) -> Outcome:
    return keep_required_edges(
        lambda known: _run_fci(sample, options, known),
        lambda adjacent, sets, ambiguous, known: orient(adjacent, sets, ambiguous, options, known),
        constraints,
    )


def keep_required_edges(
    fit: Callable[[Constraints | None], Outcome],
    orient_again: Callable[[np.ndarray, np.ndarray, np.ndarray, Constraints], np.ndarray],
    known: Constraints | None,
) -> Outcome:
    """A fit in which an edge that only knowledge keeps orients no other. Every engine runs so.

    If the data do not show f --> e, then f is independent of e's neighbours with or without e, and
    the sets that separate them say nothing of whether e is a collider. So `fit` first runs free to
    drop the required edges. If it drops one, it runs again and keeps them all, and its skeleton is
    oriented with every triple along a dropped edge left ambiguous.

    `orient_again` takes the arguments of `orient`, without the options.
    """
    if known is None or not known.required.any():
        return fit(known)
    free = fit(replace(known, required=np.zeros_like(known.required)))
    unshown = known.required & (free.pag.amat == 0)
    if not unshown.any():
        return free
    outcome = fit(known)
    adjacent = outcome.pag.amat != 0
    triples = np.vstack([ambiguous_rows(outcome.pag), _triples_along(unshown, adjacent)])
    ambiguous = np.unique(triples, axis=0) if len(triples) else triples
    amat = orient_again(adjacent, outcome.sepsets, ambiguous, replace(known, unshown=unshown))
    return replace(outcome, pag=build_pag(amat, outcome.pag.nodes, ambiguous), unshown=unshown)


def _triples_along(edges: np.ndarray, adjacent: np.ndarray) -> np.ndarray:
    """A row (a, b, c), with a < c, for each unshielded triple that has one of the `edges`."""
    rows = [
        (min(a, c), b, max(a, c))
        for a, b in np.argwhere(edges | edges.T)
        for c in np.flatnonzero(adjacent[b] & ~adjacent[a])
        if c != a
    ]
    return np.array(rows, np.int64).reshape(-1, 3)


def ambiguous_rows(pag: PAG) -> np.ndarray:
    """The ambiguous triples, by their places in ``pag.nodes``."""
    index = {name: i for i, name in enumerate(pag.nodes)}
    rows = sorted([index[name] for name in triple] for triple in pag.ambiguous)
    return np.array(rows, np.int64).reshape(-1, 3)


def _run_fci(sample: Sample, options: FciOptions, constraints: Constraints | None) -> Outcome:
    fit = embedded.call(
        "fit_fci",
        **_search_for_r(sample, options),
        knowledge=_knowledge_for_r(constraints),
        variant=options.variant,
        prevent_cycles=options.prevent_cycles,
        ties=options.ties,
        pdsep_colliders=options.pdsep_colliders,
        max_pdsep_size=_cap(options.max_pdsep_size),
        selection_bias=options.selection_bias,
    )
    pag = build_pag(fit["amat"], sample.nodes, fit["ambiguous"].astype(int) - 1)
    votes = fit["votes"].astype(np.int64) - [1, 1, 1, 0, 0]
    votes = votes[np.lexsort((votes[:, 1], votes[:, 2], votes[:, 0]))]  # By a, then c, then b.
    found = fit["p_values"]
    if constraints is not None:
        found = np.where(constraints.unlinked, np.nan, found)  # No test was run.
    return Outcome(pag, _members(fit["removed_by"]), _members(fit["sepsets"]), votes, found)


def run_learner(name: str, sample: Sample, options: FciOptions) -> PAG:
    """The graph of pcalg's ``"rfci"``, ``"fci+"`` or ``"pc"``. PC's undirected edges are o-o."""
    amat = embedded.call("fit_learner", learner=name, **_search_for_r(sample, options))
    return PAG.from_amat(amat, sample.nodes)


def orient(
    adjacent: np.ndarray,
    sepsets: np.ndarray,
    ambiguous: np.ndarray,
    options: FciOptions,
    constraints: Constraints | None = None,
) -> np.ndarray:
    """The ``amat.pag`` that pcalg's ``udag2pag`` makes of a skeleton.

    `sepsets` has a row (x, y, member) for each member of a separating set, and `ambiguous` a row
    (a, b, c) for each ambiguous triple.
    """
    amat = embedded.call(
        "orient_skeleton",
        time_limit=options.time_limit,
        adjacent=adjacent,
        sepsets=sepsets + 1,
        ambiguous=ambiguous + 1,
        prevent_cycles=options.prevent_cycles,
        selection_bias=options.selection_bias,
        knowledge=_knowledge_for_r(constraints),
    )
    return amat if constraints is None else constraints.completed(amat)


def _search_for_r(sample: Sample, options: FciOptions) -> dict[str, Any]:
    """The arguments that every learner takes."""
    test, statistic = sample.for_r()
    return {
        "time_limit": options.time_limit,
        "statistic": statistic,
        "test": test,
        "p": len(sample.nodes),
        "alpha": options.alpha,
        "max_set_size": min(_cap(options.max_set_size), _cap(sample.largest_set())),
    }


def _knowledge_for_r(constraints: Constraints | None) -> dict[str, np.ndarray] | None:
    """The argument `knowledge` in r/. A stage of -1 stands for none."""
    if constraints is None:
        return None
    return {
        "marks": constraints.marks(),
        "ruled_out": constraints.ruled_out,
        "ancestor": constraints.ancestor,
        "required": constraints.required,
        "unlinked": constraints.unlinked,
        "stage": constraints.stage,
    }


def p_value(sample: Sample, x: int, y: int, given: np.ndarray) -> float:
    """One test, as pcalg's ``fci`` would run it."""
    sets = np.column_stack([np.zeros_like(given), given])
    return float(p_values(sample, np.array([[x, y]]), sets)[0])


def p_values(sample: Sample, pairs: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """A test for each row (x, y) of `pairs`. `sets` has a row (place in `pairs`, member)."""
    test, statistic = sample.for_r()
    return embedded.call("p_values", test=test, statistic=statistic, pairs=pairs + 1, sets=sets + 1)


def build_pag(amat: np.ndarray, nodes: tuple[str, ...], ambiguous: np.ndarray) -> PAG:
    """A PAG of pcalg's own making, which needs no checks."""
    triples = frozenset((nodes[a], nodes[b], nodes[c]) for a, b, c in ambiguous.tolist())
    return PAG(nodes, amat.astype(np.int8).tobytes(), triples)


def _cap(size: int | None) -> float:
    return math.inf if size is None else float(size)


def _members(rows: np.ndarray) -> np.ndarray:
    rows = rows.astype(np.int64) - 1
    rows[:, :2].sort(axis=1)
    return np.unique(rows, axis=0) if len(rows) else rows
