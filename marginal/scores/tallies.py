"""Counts, for each ordered pair, how many fits held it and what they said of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..ancestry import ANCESTRAL, NON_ANCESTRAL
from ..resampling import Fit, Scheme

KINDS = ("marginal", "bootstrap", "joint")
_Z = 1.959964


@dataclass(frozen=True, eq=False)
class Tally:
    """The matrices have a row per cause and a column per effect. `fits` excludes `failed`."""

    held: np.ndarray
    ancestral: np.ndarray
    non_ancestral: np.ndarray
    fits: int
    failed: int

    def __post_init__(self) -> None:
        for counts in (self.held, self.ancestral, self.non_ancestral):
            read_only(counts)

    @cached_property
    def frequency(self) -> np.ndarray:
        """The share of fits with both variables that claim ancestry; NaN if there are none."""
        return read_only(ratio(self.ancestral, self.held))

    @cached_property
    def signed(self) -> np.ndarray:
        """`frequency` minus the share that rule ancestry out."""
        return read_only(ratio(self.ancestral - self.non_ancestral, self.held))

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """95% limits of `signed`, for the noise of resampling.

        `signed` is a mean of votes of 1, 0 and -1. The usual interval of a mean has no width when
        the fits agree, however few they are, so votes for and against are added first. One of each
        is too few where the fits agree, and two pull a lone fit too far to 0, so both are tried.
        """
        low = high = self.signed
        for added in (2, 4):
            votes = self.held + added
            centre = (self.ancestral - self.non_ancestral) / votes
            decided = (self.ancestral + self.non_ancestral + added) / votes
            half = _Z * np.sqrt((decided - centre**2) / votes)
            low, high = np.minimum(low, centre - half), np.maximum(high, centre + half)
        return low.clip(-1, 1), high.clip(-1, 1)


def tally(fits: Iterable[Fit], nodes: Sequence[str]) -> Tally:
    index, count = {name: i for i, name in enumerate(nodes)}, len(nodes)
    ancestral, non_ancestral = np.zeros((2, count * count), int)
    holds, failed = [], 0
    for fit in fits:
        if fit.relations is None:
            failed += 1
            continue
        columns = np.array([index[name] for name in fit.variables])
        cells = columns[:, None] * count + columns
        ancestral[cells[fit.relations.matrix == ANCESTRAL]] += 1
        non_ancestral[cells[fit.relations.matrix == NON_ANCESTRAL]] += 1
        holds.append(np.bincount(columns, minlength=count))
    present = np.array(holds, float).reshape(-1, count)
    held = (present.T @ present).astype(int)
    return Tally(
        held, ancestral.reshape(held.shape), non_ancestral.reshape(held.shape), len(holds), failed
    )


def tally_by_scheme(fits: Sequence[Fit], nodes: Sequence[str]) -> dict[Scheme, Tally]:
    groups: dict[Scheme, list[Fit]] = {}
    for fit in fits:
        if fit.kind != "full":
            groups.setdefault(Scheme(fit.kind, len(fit.variables)), []).append(fit)
    return {scheme: tally(group, nodes) for scheme, group in groups.items()}


def pooled(tallies: Sequence[Tally], count: int) -> Tally:
    """The sum of tallies over `count` variables."""
    zero = np.zeros((count, count), int)
    return Tally(
        sum((part.held for part in tallies), zero),
        sum((part.ancestral for part in tallies), zero),
        sum((part.non_ancestral for part in tallies), zero),
        sum(part.fits for part in tallies),
        sum(part.failed for part in tallies),
    )


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Missing, never 0 or 1, where there is nothing to divide by."""
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole != 0)


def read_only(array: np.ndarray) -> np.ndarray:
    """The same array, which can no longer be written to."""
    array.flags.writeable = False
    return array
