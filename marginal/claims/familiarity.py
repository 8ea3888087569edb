"""Whether a table is like those that the model was fitted on, by a few traits of the whole."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pcalg_bridge.independence import CheckedTable, rescaled

from .votes import Votes

_ROWS_EXAMINED = 5000
# What it means for a trait to pass the range of the simulated tables.
_TOO_HIGH = {
    "links_per_column": "its columns have more links",
    "strongest_association": "two of its columns are more nearly copies",
    "skew": "its numbers are more skewed",
    "missing_share": "it has more gaps",
    "most_levels": "a category has more levels",
    "serial_correlation": "its rows depend more on the row before",
}


def traits(votes: Votes, table: CheckedTable) -> dict[str, float]:
    numbers = pd.DataFrame(rescaled(table.numbers[:_ROWS_EXAMINED]))
    measurements = numbers.loc[:, numbers.nunique() > 10]
    ranks = measurements.rank()
    # Sorting by one column does no harm, so the strongest does not count.
    serial = ranks.corrwith(ranks.shift()).nlargest(2).iloc[1:]
    categories = table.frame.select_dtypes(exclude="number")
    found = {
        "links_per_column": 2 * votes.boss_parent.sum() / len(table.nodes),
        "strongest_association": votes.association.max(),
        "skew": measurements.skew().abs().max(),
        "missing_share": table.missing.mean(),
        "most_levels": categories.nunique().max(),
        "serial_correlation": serial.max(),
    }
    return {name: float(np.nan_to_num(value)) for name, value in found.items()}


def unfamiliar(found: Mapping[str, float], limits: Mapping[str, float]) -> list[str]:
    """How the table passes the `limits` of the simulated ones, in words."""
    return [text for name, text in _TOO_HIGH.items() if found[name] > limits[name]]
