"""Runs every detector on a table."""

from collections.abc import Collection

import numpy as np

from pcalg_bridge.independence import CheckedTable, Correlations, GivenCorrelations
from pcalg_bridge.notes import Note

from ..inputs import Inputs
from ..tables import codes_note
from .coded_levels import coded_levels_note
from .computed import computed_note
from .factors import factors_note, factors_note_of_matrix
from .frequencies import counts_note, weights_note
from .ids import case_numbers_note, groups_note
from .indicators import exclusive_note
from .links import missed_links_note
from .ranks import ranks_of
from .repeats import repeats_note
from .serial import dependent_rows_note

_ROWS_PER_COLUMN = 10
_ROWS_EXAMINED = 2000  # Enough to show any strong pattern.


def diagnose(inputs: Inputs) -> list[str]:
    """What was assumed of the table, then each sign that it is unfit."""
    table, knowledge = inputs.table, inputs.knowledge
    keep = [*inputs.stated.asked, *(() if knowledge is None else knowledge.randomized)]
    if isinstance(table, GivenCorrelations):
        found = factors_note_of_matrix(table.nodes, table.full.matrix, table.rows)
    else:
        found = _of_rows(table, keep)
    if not any(note.kind == "counts" for note in found):
        found += _few_rows_note(table)
    return [*table.assumptions(), *found]


def _of_rows(table: CheckedTable, keep: Collection[str]) -> list[Note]:
    structure = table.structure
    lagged = [name for names in structure.earlier.values() for name in names]
    own = table.frame.drop(columns=lagged) if lagged else table.frame
    ids = groups_note(own, keep, structure) + case_numbers_note(own, keep)
    notes = [*codes_note(own), *counts_note(own, keep), *weights_note(own, keep), *ids]
    if structure.independent:
        notes += repeats_note(own)
        if not any(note.kind in ("group id", "counts", "repeated rows") for note in notes):
            notes += dependent_rows_note(own, keep)

    # What is no measurement has no links, factors or formulas to speak of.
    no_variables = {name for note in ids for name in note.columns}
    kept = [k for k, name in enumerate(table.nodes) if name not in no_variables]
    if len(kept) < 2:
        return notes
    sample = table.frame.iloc[:, kept]
    if len(sample) > _ROWS_EXAMINED:
        sample = sample.iloc[np.random.default_rng(0).choice(len(sample), _ROWS_EXAMINED, False)]
    ranks = ranks_of(sample, _worth_of_a_row(table)[np.ix_(kept, kept)])
    now = ranks.without(lagged)
    notes += factors_note(now, keep) + computed_note(now, keep)
    notes += exclusive_note(now.frame, keep) + coded_levels_note(now, keep)
    return notes + missed_links_note(ranks, table.options.test)


def _worth_of_a_row(table: CheckedTable) -> np.ndarray:
    """For each pair, as a share of an independent row."""
    if table.structure.independent or not isinstance(table.full, Correlations):
        return np.ones((len(table.nodes), len(table.nodes)))
    return np.minimum(table.full.pair_rows() / table.rows, 1)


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
