"""Runs every detector on a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pcalg_bridge.common import joined
from pcalg_bridge.independence import CheckedTable, Correlations, GivenCorrelations

from ..inputs import Inputs, needed_mends
from ..notes import Note, as_note
from ..patterns import Ranks, factors_note, ranks_of, some_rows
from .cells import cell_doubts
from .computed import formula_doubts
from .curves import Curves, curves_in
from .designs import staggered_doubts
from .doubt import Doubt, both_ends
from .indicators import exclusive_doubts, exclusive_pairs
from .links import missed_links_note
from .order import order_doubts
from .roles import id_doubts, status_doubts, weight_doubts

_ROWS_PER_COLUMN = 10


class Examined(NamedTuple):
    """What the table shows of itself. No figure hangs on the `notes`."""

    notes: list[str]
    doubts: Sequence[Doubt] = ()
    curves: Curves = Curves({}, ())
    exclusive: Sequence[tuple[str, str]] = ()  # Columns of 0 and 1 that are never 1 together.


def examine(inputs: Inputs) -> Examined:
    table, stated = inputs.table, inputs.stated
    notes = [*table.assumptions(), *_few_rows_note(table)]
    if isinstance(table, GivenCorrelations):
        return Examined([*notes, *factors_note(table)])
    as_is = stated.as_is or ()
    names = [name for name in inputs.rows.variables if name not in as_is]
    keep = [*stated.asked, *stated.randomized_in(inputs.frame)]
    unasked = [name for name in names if name not in keep]
    ids = id_doubts(inputs, unasked)
    doubts = [
        *status_doubts(inputs, names),
        *cell_doubts(inputs, names),
        *weight_doubts(inputs, unasked),
        *staggered_doubts(inputs, names),
        *order_doubts(inputs, names),
        *_own_level_doubts(inputs),
        *ids,
    ]
    ranks = _ranks(table, without=[name for doubt in ids for name in doubt.facts])
    if ranks is None:
        return Examined(notes, doubts)
    now = ranks.without([name for copies in table.structure.earlier.values() for name in copies])
    missed = missed_links_note(ranks, table.options.test)
    exclusive = exclusive_pairs(now.without(as_is).frame, keep)
    doubts += [*formula_doubts(now, keep, as_is), *exclusive_doubts(exclusive)]
    notes += factors_note(table, keep) + missed
    return Examined(notes, doubts, curves_in(now, missed, as_is), exclusive)


def diagnose(inputs: Inputs) -> list[str]:
    """All of it as notes, for a command that gives graphs and no size to check."""
    if inputs.stated.n is not None:
        return examine(inputs).notes
    found = examine(inputs)
    doubts = [doubt.note(list(doubt.facts), "Edges can be false") for doubt in found.doubts]
    return [*needed_mends(inputs.frame, inputs.stated), *doubts, *found.notes]


def _own_level_doubts(inputs: Inputs) -> list[Doubt]:
    """Of a panel that is too short for its units' levels to be taken out."""
    names = [note.columns for note in map(as_note, inputs.notes) if note.kind == "own levels"]
    fact = (
        f"each {inputs.stated.cluster} has its own level of {joined(names[0], 4)}" if names else ""
    )
    meaning, advice = ", and too few times to take it out", "It takes more times for each unit."
    return [Doubt(dict.fromkeys(own, fact), meaning, both_ends, advice=advice) for own in names]


def _ranks(table: CheckedTable, without: list[str]) -> Ranks | None:
    """An ID has no links, factors or formulas to speak of."""
    kept = [k for k, name in enumerate(table.nodes) if name not in without]
    if len(kept) < 2:
        return None
    worth = np.ones((len(table.nodes), len(table.nodes)))  # Of a row, for each pair.
    if not table.structure.independent and isinstance(table.full, Correlations):
        worth = np.minimum(table.full.pair_rows() / table.rows, 1)
    return ranks_of(some_rows(table.frame).iloc[:, kept], worth[np.ix_(kept, kept)])


def _few_rows_note(table: CheckedTable) -> list[Note]:
    columns = len(table.nodes)
    if table.rows >= _ROWS_PER_COLUMN * columns:
        return []
    fact = f"{table.rows:,} rows are few for {columns} variables"
    long = (
        f"{fact}. The tests will miss dependences, so a missing edge or a claim of no cause is "
        "weak evidence."
    )
    return [Note("few rows", long, f"{fact}, so many links will be missed.")]
