"""Whether a table is like those that the model was fitted on, by the extremes of its columns."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.independence import CheckedTable, rescaled
from pcalg_bridge.notes import Note

from .features import Observed

_ROWS_EXAMINED = 5000
_FEW_VALUES = 10  # A column with more is a measurement.


class Trait(NamedTuple):
    value: float
    columns: tuple[str, ...] = ()  # Those that have it.


# What is said of a trait that passes the model's limit, and what the user can do.
_WORDS = {
    "links_per_column": (
        "a column has {value:.0f} direct links on average",
        "Choose fewer columns, or replace those that measure one thing by their mean.",
    ),
    "strongest_association": (
        "{0!r} and {1!r} are almost copies of each other",
        "Drop one of the two.",
    ),
    "skew": (
        "{0!r} has a few values far beyond the rest (skewness {value:.0f})",
        "Take its logarithm, or use --test spearman.",
    ),
    "missing_share": ("{0!r} is missing in {value:.0%} of the rows", "Try it without {0!r}."),
    "levels": ("{0!r} has {value:.0f} levels", "Merge its rare levels."),
}


def traits(seen: Observed, table: CheckedTable) -> dict[str, Trait]:
    numbers = pd.DataFrame(rescaled(table.numbers[:_ROWS_EXAMINED]), columns=table.number_names)
    measurements = numbers.loc[:, numbers.nunique() > _FEW_VALUES]
    if table.options.test == "spearman":
        measurements = measurements.rank()
    # Between many levels, several canonical correlations add up to 1 although none is near it.
    association = np.minimum(seen.associations.marginal, table.association())
    for name, copies in table.structure.earlier.items():  # A column may well follow its own past.
        own = np.isin(table.nodes, [name, *copies])
        association[np.ix_(own, own)] = 0
    closest = np.unravel_index(association.argmax(), association.shape)
    return {
        "links_per_column": Trait(float(seen.boss_joined.sum(axis=0).mean())),
        "strongest_association": Trait(
            float(association.max()), tuple(table.nodes[k] for k in sorted(closest))
        ),
        "skew": _highest(measurements.skew().abs()),
        "missing_share": _highest(table.frame.isna().mean()),
        "levels": _highest(table.frame.select_dtypes(exclude="number").nunique()),
    }


def _highest(by_column: pd.Series) -> Trait:
    if by_column.empty:
        return Trait(0.0)
    return Trait(float(by_column.max()), (str(by_column.idxmax()),))


def unfamiliar_notes(found: Mapping[str, Trait], limits: Mapping[str, float]) -> tuple[Note, ...]:
    """One note if the table passes any of the `limits` of the simulated ones."""
    facts, remedies = [], []
    columns: list[str] = []
    for name, trait in found.items():
        if trait.value > limits[name]:
            fact, remedy = (text.format(*trait.columns, value=trait.value) for text in _WORDS[name])
            facts.append(fact)
            remedies.append(remedy)
            columns += trait.columns
    if not facts:
        return ()
    short = f"The probabilities were not checked on a table like this: {', and '.join(facts)}."
    long = f"{short} They may be too high or too low. {' '.join(remedies)}"
    return (Note("unfamiliar table", long, short, dict.fromkeys(columns)),)
