"""The last one or two members of a set, tried in order. Each variable must be one column."""

from typing import NamedTuple

import numpy as np

from ..kernels.budget import spend
from ..kernels.compiling import hot, leaf
from .gauss import Gauss, Pair, margin, scalar_verdict, threshold
from .interface import DEPENDENT, settle
from .matrices import corner, given


class Scan(NamedTuple):
    """The covariance given the members that are already chosen."""

    cov: np.ndarray
    x: int  # The row of x in `cov`.
    y: int
    rows: np.ndarray  # Those of the candidates,
    candidates: np.ndarray  # and the variables that they are.
    volume: float  # The determinant of the chosen members' correlations.


@hot
def add_one(test: Gauss, pair: Pair, scan: Scan, members: np.ndarray) -> bool:
    """Whether some last entry makes `members` separate. If so, it is left there."""
    cov, t = scan.cov, threshold(pair, len(members))
    spend(test.budget, 10 * len(scan.rows))
    for i, a in enumerate(scan.rows):
        given_a = given(corner(cov, scan.x, scan.y), cov[scan.x, a], cov[scan.y, a], cov[a, a])
        volume = scan.volume * max(cov[a, a], 0.0)
        verdict = scalar_verdict(given_a, volume, len(members), t, test.floor)
        if verdict != DEPENDENT:
            members[-1] = scan.candidates[i]
            if settle(test, pair.x, pair.y, members, verdict):
                return True
    return False


@leaf
def add_two(test: Gauss, pair: Pair, scan: Scan, members: np.ndarray) -> bool:
    """As `add_one`, for the last two entries."""
    cov, rows, t = scan.cov, scan.rows, threshold(pair, len(members))
    with_x, with_y = cov[scan.x], cov[scan.y]
    plainly_dependent = t * t + margin(len(members) + 2) / test.floor
    spend(test.budget, 5 * len(rows) ** 2)
    for i, a in enumerate(rows):
        with_a, scale = cov[a], 1 / cov[a, a]
        ax, ay = with_x[a], with_y[a]
        xx, xy, yy = given(corner(cov, scan.x, scan.y), ax, ay, cov[a, a])
        for j in range(i + 1, len(rows)):
            b = np.uint64(rows[j])  # Unsigned, so that no index is checked for its sign.
            slope = with_a[b] * scale
            bx, by, bb = (
                with_x[b] - slope * ax,
                with_y[b] - slope * ay,
                cov[b, b] - slope * with_a[b],
            )
            variances = (xx * bb - bx * bx) * (yy * bb - by * by)
            if (xy * bb - bx * by) ** 2 > plainly_dependent * variances > 0:
                continue
            volume = scan.volume * max(cov[a, a], 0.0) * max(bb, 0.0)
            given_ab = given((xx, xy, yy), bx, by, bb)
            verdict = scalar_verdict(given_ab, volume, len(members), t, test.floor)
            if verdict != DEPENDENT:
                members[-2], members[-1] = scan.candidates[i], scan.candidates[j]
                if settle(test, pair.x, pair.y, members, verdict):
                    return True
    return False
