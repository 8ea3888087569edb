"""The columns that pass all that the model was fitted on. No claim on them is called likely."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pcalg_bridge.common import listing
from pcalg_bridge.independence import CheckedTable, rescaled

from ..notes import Note, one_line
from .features import Observed

_ROWS_EXAMINED = 5000
_FEW_VALUES = 10  # A column with more is a measurement.

# What is said of the columns whose trait passes the model's limit, and what the user can do.
_WORDS = {
    "links_per_column": ("too many direct links", "Choose fewer columns."),
    "strongest_association": ("almost a copy in the table", "Keep one of each set of copies."),
    "skew": ("a few values far beyond the rest", "Take logarithms, or use --test spearman."),
    "missing_share": ("most values missing", "Analyse the rows that have them."),
    "levels": ("too many levels", "Merge the rare ones."),
}


def traits(seen: Observed, table: CheckedTable) -> pd.DataFrame:
    """A row for each column of the table."""
    numbers = pd.DataFrame(rescaled(table.numbers[:_ROWS_EXAMINED]), columns=table.number_names)
    measurements = numbers.loc[:, numbers.nunique() > _FEW_VALUES]
    if table.options.test == "spearman":
        measurements = measurements.rank()
    # Between many levels, several canonical correlations add up to 1 although none is near it.
    association = np.minimum(seen.associations.marginal, table.association())
    for name, copies in table.structure.earlier.items():  # A column may well follow its own past.
        own = np.isin(table.nodes, [name, *copies])
        association[np.ix_(own, own)] = 0
    found = {
        "links_per_column": seen.boss_joined.sum(axis=0).mean(),
        "strongest_association": association.max(axis=0),
        "skew": measurements.skew().abs(),
        "missing_share": table.frame.isna().mean(),
        "levels": table.frame.select_dtypes(exclude="number").nunique(),
    }
    return pd.DataFrame(found, index=table.nodes, dtype=float).fillna(0)


def beyond_limits(found: pd.DataFrame, limits: Mapping[str, float]) -> pd.DataFrame:
    return found > pd.Series(limits)[found.columns]


def unfamiliar_notes(beyond: pd.DataFrame) -> tuple[Note, ...]:
    notes = []
    for trait in beyond.columns[beyond.any()]:
        columns, (fact, remedy) = list(beyond.index[beyond[trait]]), _WORDS[trait]
        long = (
            f"No claim on {listing(columns)} is called likely, since the probability was not "
            f"checked on columns with {fact}. {remedy}"
        )
        short = one_line(f"No claim on {{}} is likely: {fact}.", columns)
        notes.append(Note("unfamiliar table", long, short, columns))
    return tuple(notes)
