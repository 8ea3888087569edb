"""Counts, for each ordered pair, how many fits held it and what they said of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..ancestry import ANCESTRAL, NON_ANCESTRAL, Relations
from ..resampling import Fit, Scheme

KINDS = ("marginal", "bootstrap", "joint")
_Z = 1.959964
_PRECISE = 0.1  # Half of the width of an interval.
_CELLS_AT_ONCE = 1_000_000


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
    claims = [fit.relations for fit in fits]
    found = [each for each in claims if each is not None]
    held, ancestral, non_ancestral = np.zeros((3, len(nodes), len(nodes)), int)
    for holds, verdicts in laid_out(found, nodes, lambda each: each.matrix):
        held += (holds.T.astype(float) @ holds).astype(int)
        ancestral += (verdicts == ANCESTRAL).sum(axis=0)
        non_ancestral += (verdicts == NON_ANCESTRAL).sum(axis=0)
    return Tally(held, ancestral, non_ancestral, len(found), len(claims) - len(found))


def decides(fits: Iterable[Fit], nodes: Sequence[str], limits: Sequence[float]) -> bool:
    """Whether each score is clearly on one side of each of the `limits`, or else is precise."""
    low, high = tally(fits, nodes).interval
    in_doubt = np.any([(low < limit) & (limit < high) for limit in limits], axis=0)
    return not (np.isnan(low) | (in_doubt & (high - low > 2 * _PRECISE))).any()


def laid_out(
    found: Sequence[Relations], nodes: Sequence[str], matrix_of: Callable[[Relations], np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For some fits at a time: which `nodes` each holds, and its matrix over all, filled with 0."""
    index, step = {name: i for i, name in enumerate(nodes)}, 1 + _CELLS_AT_ONCE // len(nodes) ** 2
    for start in range(0, max(len(found), 1), step):
        some = found[start : start + step]
        holds = np.zeros((len(some), len(nodes)), bool)
        for row, each in zip(holds, some, strict=True):
            row[[index[name] for name in each.nodes]] = True
        # A fit's variables are in the table's order, so its cells are in the order of the mask.
        cells = holds[:, :, None] & holds[:, None, :]
        matrices = np.zeros(cells.shape, np.int8)
        if some:
            matrices[cells] = np.concatenate([matrix_of(each) for each in some], axis=None)
        yield holds, matrices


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
