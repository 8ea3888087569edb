"""The clusters that a column of IDs makes."""

import numpy as np
import pandas as pd

from pcalg_bridge import InputError
from pcalg_bridge.common import quoted
from pcalg_bridge.independence import RowStructure

from ..notes import Note

_FEW_CLUSTERS = 12  # With fewer, the tests' levels and the intervals were not checked.
_DOMINANT = 0.4  # A cluster with more of the rows leaves as little as a few equal ones do.


def cluster_codes(labels: pd.Series) -> np.ndarray:
    """In the order of the labels' text, which is the same whatever the order of the rows.

    IDs that differ only by case or outer spaces are one.
    """
    codes, distinct = pd.factorize(labels)
    texts = pd.Series([str(label) for label in distinct], dtype=object)
    in_order = texts.sort_values()
    numbers = pd.Series(pd.factorize(in_order.str.strip().str.casefold())[0], in_order.index)
    if numbers.max() == 0:
        raise InputError(
            f"{labels.name!r} has one value, so it makes no clusters",
            "Leave --cluster out, and drop that column.",
        )
    return numbers.sort_index().to_numpy()[codes]


def merged_ids_notes(labels: pd.Series, codes: np.ndarray) -> list[str]:
    first = ~labels.duplicated().to_numpy()
    spellings = np.bincount(codes[first])
    if spellings.max() == 1:
        return []
    example = sorted(map(str, labels[first & (codes == spellings.argmax())]))
    return [f"Took IDs in {labels.name!r} such as {quoted(example)} as one cluster."]


def few_clusters_notes(structure: RowStructure, cluster: str | None) -> list[str]:
    count = structure.cluster_count
    if structure.clusters is None:
        return []
    largest = np.bincount(structure.clusters).max() / len(structure.clusters)
    if count < _FEW_CLUSTERS:
        fact = f"Only {count} clusters of {cluster}"
    elif largest > _DOMINANT:
        fact = f"One {cluster} holds {largest:.0%} of the rows"
    else:
        return []
    short = f"{fact}: probabilities and intervals are rough."
    long = (
        f"{fact}, and the tests and intervals were checked on {_FEW_CLUSTERS} clusters or more, of "
        "like sizes. Little can be learned of what differs between clusters, so a missing link "
        "there is weak evidence, and a link that is found can be chance."
    )
    return [Note("few clusters", long, short)]
