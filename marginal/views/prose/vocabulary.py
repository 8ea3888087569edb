"""One set of terms, and of forms for numbers, for every text and figure.

A *graph* calls one variable *a cause* of another (an ancestor), *not a cause*, or leaves the pair
*undecided*. The *full graph* is the PAG of the whole table. The *resamples* give each pair a
*score*. Those are evidence. The analysis gives each pair one *verdict*, of ``claims.VERDICTS``.
"""

import functools
import math
from collections.abc import Sequence

from pcalg_bridge.common import joined as joined
from pcalg_bridge.graphs import short_labels

from ...ancestry import AMBIGUOUS, ANCESTRAL, NON_ANCESTRAL
from ...claims import LIKELY, OPEN, POSSIBLE
from ...scores import BASELINE

SAYS = {ANCESTRAL: "a cause", AMBIGUOUS: "undecided", NON_ANCESTRAL: "not a cause"}
RESAMPLES = {"joint": "joint samples", "bootstrap": "bootstrap samples", "marginal": "marginals"}
RESAMPLE_MEANINGS = {
    "joint": "rows redrawn and some variables left out",
    "bootstrap": "rows redrawn",
    "marginal": "some variables left out",
}
AGREEMENT = ("agrees", "says the opposite", "is undecided")  # The full graph, with a marginal.
_LONGEST_NAME = 40
FIRM_EDGE = 0.8  # The share of resamples from which an edge counts as nearly always there.


def ranking_name(name: str) -> str:
    """A column of scores, such as ``marginal_8_signed``, in words."""
    if name == BASELINE:
        return "correlation alone"
    if name == "probability":
        return name
    kind, *size, measure = name.split("_")
    resamples = " of ".join([RESAMPLES[kind], *size])
    return f"{'score' if measure == 'signed' else 'frequency'} in {resamples}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@functools.lru_cache(4096)  # A wide report has thousands, of few values.
def percent(share: float) -> str:
    """Never 0% or 100% unless it is exactly so; a dash if it is missing."""
    if math.isnan(share):
        return "-"
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"


def chance(probability: float, missing: str = "-") -> str:
    """As `percent`, but never rounded up to a limit between two verdicts that it falls short of."""
    for limit in (LIKELY, POSSIBLE, OPEN):
        if limit - 0.01 < probability < limit:
            return percent(limit - 0.01)
    return missing if math.isnan(probability) else percent(probability)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def steps(lag: int) -> str:
    return "one step" if lag == 1 else f"{lag} steps"


def number(value: float, digits: int = 2) -> str:
    """Empty if it is missing, and never -0.00."""
    return "" if math.isnan(value) else f"{value:z.{digits}f}"


def shortened(text: str, names: Sequence[str]) -> str:
    """`text` with each long name cut short, so that a line keeps room for what it says."""
    long = sorted(
        {name for name in names if len(name) > _LONGEST_NAME}, key=lambda name: (-len(name), name)
    )
    for name, label in zip(long, short_labels(long, _LONGEST_NAME / 2), strict=True):
        text = text.replace(name, label)
    return text
