"""Runs every detector on a table."""

from collections.abc import Sequence
from typing import NamedTuple

from pcalg_bridge.independence import CheckedTable, GivenCorrelations

from ..inputs import Inputs, needed_mends
from ..notes import Note
from ..patterns import Ranks, factor_items, factors_note
from .cells import cell_doubts
from .computed import exclusive_doubts, exclusive_pairs, formula_doubts
from .curves import Curves, curves_in
from .designs import own_level_doubts, staggered_doubts
from .doubt import Doubt
from .links import missed_links_note
from .order import order_doubts
from .roles import id_doubts, status_doubts, weight_doubts

_ROWS_PER_COLUMN = 10


class Examined(NamedTuple):
    """What the table shows of itself. No figure hangs on the `notes`."""

    notes: list[str]
    doubts: Sequence[Doubt] = ()
    items: Sequence[str] = ()  # The columns that measure hidden factors, but for those taken as is.
    curves: Curves = Curves({}, ())
    exclusive: Sequence[tuple[str, str]] = ()  # Columns of 0 and 1 that are never 1 together.


def examine(inputs: Inputs) -> Examined:
    table, stated = inputs.table, inputs.stated
    notes = [*table.assumptions(), *_few_rows_note(table)]
    if isinstance(table, GivenCorrelations):
        return Examined([*notes, *factors_note(factor_items(table))])
    as_is = stated.as_is or ()
    names = [name for name in inputs.rows.variables if name not in as_is]
    keep = [*stated.asked, *stated.randomized_in(inputs.frame)]
    unasked = [name for name in names if name not in keep]
    ids, every = id_doubts(inputs, unasked), Ranks.of(table.frame)
    doubts = [
        *status_doubts(inputs, names),
        *cell_doubts(inputs, names),
        *weight_doubts(inputs, unasked),
        *staggered_doubts(inputs, names),
        *order_doubts(inputs, names, every),
        *own_level_doubts(inputs),
        *ids,
    ]
    unmeasured = [name for doubt in ids for name in doubt.facts]  # An ID has no links or formulas.
    if len(set(table.nodes).difference(unmeasured)) < 2:
        return Examined(notes, doubts)
    ranks, items = every.without(unmeasured), factor_items(table, every, keep)
    now = ranks.without([name for copies in table.structure.earlier.values() for name in copies])
    missed, exclusive = missed_links_note(ranks, table), exclusive_pairs(now, keep, as_is)
    doubts += [*formula_doubts(now, keep, as_is), *exclusive_doubts(exclusive)]
    notes += factors_note(items) + missed
    items = [name for name in items if name not in as_is]
    return Examined(notes, doubts, items, curves_in(now, missed, as_is), exclusive)


def diagnose(inputs: Inputs) -> list[str]:
    """All of it as notes, for a command that gives graphs and no size to check."""
    found = examine(inputs)
    mends = needed_mends(inputs.frame, inputs.stated) if inputs.stated.n is None else []
    doubts = [doubt.note(list(doubt.facts), "Edges can be false") for doubt in found.doubts]
    return [*mends, *doubts, *found.notes]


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
