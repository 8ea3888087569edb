"""The log determinant of every set of a sample's variables, which both learners can look up.

A search on a correlation matrix pays for the cube of the number of columns, again and again. This
table pays for it about once, and then a little for each of the 2^p sets. So it suits few variables
with many levels. Either way, the answer is the same.
"""

import functools

import numpy as np

from pcalg_bridge.independence import Correlations, Indicators, Sample, places_of

from .kernels.bitsets import Volumes
from .kernels.budget import Budget
from .search.lookup import all_volumes

_MOST_VARIABLES = 20
_LEAST_EIGENVALUE = 1e-5  # Below it, rounding would leave many tests to R.
_COST_OF_A_SET = 100  # In multiplications.
_PASSES_PER_VARIABLE = 10  # About how often a search conditions on all of the columns.


def pays_to_tabulate(sample: Sample) -> bool:
    if not isinstance(sample, Indicators):
        return False
    p, columns = len(sample.nodes), len(sample.matrix)
    if columns == p or p > _MOST_VARIABLES or sample.floor < _LEAST_EIGENVALUE:
        return False
    return _is_cheaper(tuple(sorted(sample.widths.tolist())))


@functools.lru_cache(1024)
def _is_cheaper(ascending: tuple[int, ...]) -> bool:
    widths, p = np.array(ascending), len(ascending)
    sets_led = 2.0 ** np.arange(p)[::-1]  # How many sets each variable is the first member of.
    cost = sets_led @ (_COST_OF_A_SET + widths * widths.cumsum() ** 2)
    return bool(cost < _PASSES_PER_VARIABLE * p * sum(ascending) ** 3)


def tabulate(sample: Sample, budget: Budget) -> Volumes:
    assert isinstance(sample, Correlations)
    narrowest_first = np.argsort(sample.widths, kind="stable")
    starts, places = places_of(sample.starts, narrowest_first)
    logs = all_volumes(sample.matrix.take(places, 0).take(places, 1), starts, tuple(budget))
    return Volumes(logs, 2 ** np.argsort(narrowest_first))
