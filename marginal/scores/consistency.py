"""The paper's confusion matrix: each claim of a marginal, by what the full PAG says of the pair.

=================  =========  =============  =========
Marginal says      ancestral  non-ancestral  ambiguous
=================  =========  =============  =========
ancestral          p          d              e
non-ancestral      c          n              f
=================  =========  =============  =========
"""

import numpy as np
import pandas as pd

from ..ancestry import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL
from ..resampling import Scheme
from .tallies import Tally, ratio

ROWS = ("pde", "ncf")  # Each: agrees, contradicts, ambiguous.
COUNTS = ["fits", "failed", *ROWS[0], *ROWS[1]]


def confusion(
    tallies: dict[Scheme, Tally], full: np.ndarray, settled: np.ndarray | None = None
) -> pd.DataFrame:
    """A row of counts per marginal size. `full` is the full PAG's relation matrix.

    Every fit agrees on a pair that knowledge has `settled`, so those are not counted.
    """
    if settled is not None:
        full = np.where(settled == 0, full, np.nan)
    rows = [
        {
            "size": scheme.size,
            "fits": counts.fits,
            "failed": counts.failed,
            "p": counts.ancestral[full == ANCESTRAL].sum(),
            "d": counts.ancestral[full == NON_ANCESTRAL].sum(),
            "e": counts.ancestral[full == AMBIGUOUS].sum(),
            "n": counts.non_ancestral[full == NON_ANCESTRAL].sum(),
            "c": counts.non_ancestral[full == ANCESTRAL].sum(),
            "f": counts.non_ancestral[full == AMBIGUOUS].sum(),
        }
        for scheme, counts in tallies.items()
        if scheme.kind == "marginal"
    ]
    return pd.DataFrame(rows, columns=["size", "fits", "failed", *"pdencf"], dtype=np.int64)


def with_ratios(counts: pd.DataFrame) -> pd.DataFrame:
    """Add each count as a share of its row of the confusion matrix."""
    shares = {
        f"{cell}_ratio": ratio(counts[cell].to_numpy(), counts[list(row)].sum(axis=1).to_numpy())
        for row in ROWS
        for cell in row
    }
    return counts.assign(**shares)
