"""How often the data alone point against what the researcher knows.

Knowledge is the only truth that most users have. Where it rules out just one direction of a pair, a
fit that was not told so claims a cause either with it or against it. Chance would go against it
half of the time.
"""

from typing import NamedTuple

import numpy as np

from ..ancestry import ANCESTRAL, NON_ANCESTRAL
from .run import Run


class Against(NamedTuple):
    """Of so many `claims` of a cause between ordered variables, so many point the wrong way."""

    wrong: int
    claims: int


class TimeOrder(NamedTuple):
    full: Against
    resamples: Against  # Summed over the fits.


def check_time_order(unaided: Run, settled: np.ndarray) -> TimeOrder:
    """`settled` is what the knowledge says, which the run `unaided` was not told."""
    ruled_out = settled == NON_ANCESTRAL
    backward = ruled_out & ~ruled_out.T

    def against(claims: np.ndarray) -> Against:
        return Against(int(claims[backward].sum()), int(claims[backward | backward.T].sum()))

    full = unaided.fits[0].relations
    in_full = Against(0, 0) if full is None else against(full.matrix == ANCESTRAL)
    return TimeOrder(in_full, against(unaided.ranked.ancestral))
