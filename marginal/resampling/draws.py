"""Which columns and rows each fit sees. Everything is drawn before any parallel work.

Even FCI's stable variants depend on the order of the columns. So each resample can get its own
random order, drawn over the sorted names, and the file's order then plays no part in a score.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pcalg_bridge import InputError
from pcalg_bridge.common import check_count, distinct
from pcalg_bridge.independence import INDEPENDENT, RowStructure

# A joint sample redraws columns and rows. A reordered one is the whole table in another order.
KINDS = ("full", "marginal", "bootstrap", "joint", "reordered")
USUAL_RESAMPLES = 100
MOST_RESAMPLES = 1_000_000
_MOST_CELLS = 10_000_000_000  # Of the PAGs of one kind of resample.
_FITS_PER_PAIR = 400  # A score's variance is at most 1 / fits, and 1.96 / 20 is under 0.1.
_MOST_COLUMNS_FOR_PRECISION, _MOST_FOR_PRECISION = 40, 5000


class Scheme(NamedTuple):
    """A way to resample, and the number of columns that it keeps."""

    kind: str
    size: int


class Draw(NamedTuple):
    """`columns` are in the order that the fit sees. Two equal draws see the same data.

    Redrawn rows hold the table's noise and their own, so a test that takes them for fresh rows
    finds links in pure noise. The paper's `plain` bootstrap does so.
    """

    kind: str
    columns: tuple[int, ...]
    row_seed: int | None = None
    plain: bool = True

    def __repr__(self) -> str:
        """Checkpoints hold a digest of it."""
        return f"Draw(kind={self.kind!r}, columns={self.columns!r}, row_seed={self.row_seed!r})"

    def rows(self, count: int, structure: RowStructure = INDEPENDENT) -> np.ndarray | None:
        if self.row_seed is None:
            return None
        return structure.redraw(count, np.random.default_rng(self.row_seed))


def check_sizes(sizes: Iterable[int] | int | None, variables: int) -> tuple[int, ...]:
    """Marginal sizes from largest to smallest; by default 90% and 75% of the variables."""
    if variables < 3:
        raise InputError(
            f"marginals need at least 3 columns, and the table has {variables}",
            "To see whether two columns are linked, run `marginal pag`, or learn_pag in Python.",
        )
    if sizes is None:
        sizes = [min(variables - 1, (percent * variables + 50) // 100) for percent in (90, 75)]
    listed = distinct("marginal_sizes", sizes)
    checked = sorted({check_count("a marginal size", size, 2) for size in listed}, reverse=True)
    if checked[0] >= variables:
        raise InputError(f"marginal sizes must be from 2 to {variables - 1}, not {checked}")
    return tuple(checked)


def check_resamples(resamples: int, variables: int) -> int:
    most = min(MOST_RESAMPLES, _MOST_CELLS // variables**2)
    if check_count("resamples", resamples, 1) > most:
        raise InputError(f"resamples must be at most {most:,} at this size, not {resamples:,}")
    return int(resamples)


def enough_resamples(variables: int, size: int) -> int:
    """How many of `size` columns bring every pair's 95% interval within 0.1 of its score."""
    if variables > _MOST_COLUMNS_FOR_PRECISION:
        return USUAL_RESAMPLES
    held = size * (size - 1) / (variables * (variables - 1))
    # The fits that hold a pair are binomial. Leave four standard deviations to spare.
    spare = 4 * math.sqrt(1 - held)
    root = (spare + math.sqrt(spare**2 + 4 * _FITS_PER_PAIR)) / 2
    return min(math.ceil(root**2 / held), _MOST_FOR_PRECISION)


def schemes(variables: int, sizes: Sequence[int], kinds: Iterable[str]) -> list[Scheme]:
    return [
        Scheme(kind, size)
        for kind in kinds
        for size in ([variables] if kind == "bootstrap" else sizes)
    ]


def plan(
    variables: int,
    counts: Mapping[Scheme, int],
    seed: int,
    *,
    shuffle: bool = False,
    plain: bool = True,
) -> list[Draw]:
    """The full table, then so many draws of each scheme, which may repeat.

    Each scheme has its own random stream, so its draws do not depend on the other schemes.
    """
    draws = [Draw("full", tuple(range(variables)), None, plain)]
    for scheme, count in counts.items():
        stream = _stream(np.arange(variables), scheme, seed, shuffle, plain)
        draws += itertools.islice(stream, count)
    return draws


def plan_by_name(
    nodes: Sequence[str], counts: Mapping[Scheme, int], seed: int, *, plain: bool = True
) -> list[Draw]:
    """As `plan`, but the same whatever the order of `nodes`, and with no marginal twice."""
    by_name = np.array(sorted(range(len(nodes)), key=nodes.__getitem__))
    draws = [Draw("full", tuple(range(len(nodes))), None, plain)]
    for scheme, count in counts.items():
        stream = _stream(by_name, scheme, seed, True, plain)
        if scheme.kind == "marginal":
            stream, count = _new_subsets(stream), min(count, math.comb(len(nodes), scheme.size))
        draws += itertools.islice(stream, count)
    return draws


def _stream(
    among: np.ndarray, scheme: Scheme, seed: int, shuffle: bool, plain: bool
) -> Iterator[Draw]:
    rng = np.random.default_rng([seed, KINDS.index(scheme.kind), scheme.size])
    redraws_rows = scheme.kind in ("bootstrap", "joint")
    while True:
        shuffled = among.copy()
        rng.shuffle(shuffled)
        columns = shuffled[: scheme.size].tolist()
        row_seed = int(rng.integers(2**63)) if redraws_rows else None
        yield Draw(scheme.kind, tuple(columns if shuffle else sorted(columns)), row_seed, plain)


def _new_subsets(draws: Iterable[Draw]) -> Iterator[Draw]:
    seen = set()
    for draw in draws:
        subset = frozenset(draw.columns)
        if subset not in seen:
            seen.add(subset)
            yield draw
