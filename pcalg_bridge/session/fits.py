"""Calls to pcalg's ``fci`` and ``udag2pag``, and to the tests in R.

Variables reach R as numbers, never by name.
"""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..graphs import PAG, Constraints, Knowledge, constrain, knowledge_notes
from ..independence import CheckedTable, Sample, prepare, untested_note
from ..options import FciOptions, check_knowledge, check_options, describe_options
from . import embedded

UNCOUNTED = -1


@dataclass(frozen=True)
class Outcome:
    """A PAG, and what it was made from.

    `removed_by` has a row (x, y, member), with x < y and in sorted order, for each member of the
    set that removed an edge. `sepsets` is the same after the votes on colliders, which add members
    and take them away. `votes` has a row (a, b, c, with b, without b) for each triple voted on;
    both counts are UNCOUNTED where only the result was worked out.
    """

    pag: PAG
    removed_by: np.ndarray
    sepsets: np.ndarray
    votes: np.ndarray
    p_values: np.ndarray | None = None  # Of the tests that removed edges, if they were kept.
    dag: np.ndarray | None = None  # From a score search: [i, j] says that i is a parent of j.

    def differences(self, other: "Outcome") -> list[str]:
        same = {
            "adjacencies": np.array_equal(self.pag.amat != 0, other.pag.amat != 0),
            "separating sets": np.array_equal(self.removed_by, other.removed_by)
            and np.array_equal(self.sepsets, other.sepsets),
            "votes": _same_votes(self.votes, other.votes),
            "ambiguous triples": self.pag.ambiguous == other.pag.ambiguous,
            "marks": np.array_equal(self.pag.amat, other.pag.amat),
        }
        return [part for part, equal in same.items() if not equal]

    def untested(self, sample: Sample, options: FciOptions, known: Constraints | None) -> int:
        return sample.untested_pairs(self.pag.amat, self.removed_by, self.votes, options, known)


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
    options = check_options(options, FciOptions())
    table = prepare(data, options, n)
    outcome = run_fci(table.full, options, constraints_for(table, knowledge))
    warn(table.assumptions() + fit_notes(table, knowledge, outcome))
    return outcome.pag


def constraints_for(table: CheckedTable, knowledge: Knowledge | None) -> Constraints | None:
    check_knowledge(knowledge, table.options)
    return constrain(knowledge, table.nodes)


def fit_notes(table: CheckedTable, knowledge: Knowledge | None, outcome: Outcome) -> list[str]:
    """What a user must be told of a single fit, beyond the assumptions of its table."""
    notes = knowledge_notes(knowledge, table.nodes)
    count = outcome.untested(table.full, table.options, constrain(knowledge, table.nodes))
    if count:
        notes.append(untested_note(count, describe_options(table.options)))
    return notes


def warn(notes: Iterable[str]) -> None:
    """For a public function that returns no more than a graph."""
    for note in notes:
        warnings.warn(note, stacklevel=3)


def run_fci(sample: Sample, options: FciOptions, constraints: Constraints | None = None) -> Outcome:
    test, statistic = sample.for_r()
    known = {} if constraints is None else {"knowledge": _knowledge_for_r(constraints)}
    fit = embedded.call(
        "fit_fci",
        time_limit=options.time_limit,
        statistic=statistic,
        test=test,
        p=len(sample.nodes),
        variant=options.variant,
        alpha=options.alpha,
        prevent_cycles=options.prevent_cycles,
        ties=options.ties,
        pdsep_colliders=options.pdsep_colliders,
        max_set_size=min(_cap(options.max_set_size), _cap(sample.largest_set())),
        max_pdsep_size=_cap(options.max_pdsep_size),
        selection_bias=options.selection_bias,
        **known,
    )
    pag = build_pag(fit["amat"], sample.nodes, fit["ambiguous"].astype(int) - 1)
    votes = fit["votes"].astype(np.int64) - [1, 1, 1, 0, 0]
    votes = votes[np.lexsort((votes[:, 1], votes[:, 2], votes[:, 0]))]  # By a, then c, then b.
    return Outcome(
        pag, _members(fit["removed_by"]), _members(fit["sepsets"]), votes, fit["p_values"]
    )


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
    known = {} if constraints is None else {"knowledge": _knowledge_for_r(constraints)}
    return embedded.call(
        "orient_skeleton",
        time_limit=options.time_limit,
        adjacent=adjacent,
        sepsets=sepsets + 1,
        ambiguous=ambiguous + 1,
        prevent_cycles=options.prevent_cycles,
        selection_bias=options.selection_bias,
        **known,
    )


def _knowledge_for_r(constraints: Constraints) -> dict[str, np.ndarray]:
    """The argument `knowledge` in r/. Tiers count from 0, and -1 stands for none."""
    return {
        "marks": constraints.marks(),
        "ruled_out": constraints.ruled_out,
        "ancestor": constraints.ancestor,
        "required": constraints.required,
        "tier": constraints.tier,
    }


def p_value(sample: Sample, x: int, y: int, given: np.ndarray) -> float:
    """One test, as pcalg's ``fci`` would run it."""
    sets = np.column_stack([np.zeros_like(given), given])
    return float(p_values(sample, np.array([[x, y]]), sets)[0])


def p_values(sample: Sample, pairs: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """A test for each row (x, y) of `pairs`. `sets` has a row (place in `pairs`, member)."""
    test, statistic = sample.for_r()
    arguments = {"test": test, "statistic": statistic, "pairs": pairs + 1, "sets": sets + 1}
    return embedded.call("p_values", time_limit=None, **arguments)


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
