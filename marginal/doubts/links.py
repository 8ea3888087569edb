"""Strong links that a straight line misses: a U shape, or the product of two columns.

One product of matrices screens every pair and triple, on ranks. The few that pass are then fitted
on the rows that hold them. A link is *missed* if the curve or product explains a tenth of a
column's variance, beyond chance, and four times as much as the line does.

If y = ab, then by also explains some of a. The column that the other two explain best is the one
that is linked to both; in a tie, one of many values.
"""

from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from pcalg_bridge.common import listing

from ..notes import Note, one_line
from ..patterns import Ranks, correlations, orthonormal, ranks_of, residuals, standard

_LEAST_SHARE, _TIMES_THE_LINE = 0.1, 4
_FALSE_ALARM = 0.005  # For a table, of curves and of products each.
_MOST_FITS = 500
_MOST_TERMS = 200
_TIE = 0.95


class _Link(NamedTuple):
    share: float  # Of the target's variance.
    target: int
    sources: tuple[int, ...]  # One for a curve, two for a product.
    missed: tuple[int, ...]  # Those of the sources whose line shows little of it.


def missed_links_note(ranks: Ranks, test: object) -> list[Note]:
    """`test` says which columns are taken as straight lines."""
    ranks = _with_orders(ranks) if test == "spearman" else ranks
    search = _Search(ranks)
    curves = [] if test == "g-squared" else list(search.curves())
    links = sorted([*curves, *search.products()], reverse=True)
    names = ranks.names
    pairs: dict[frozenset[int], tuple[str, str]] = {}
    described = []
    for link in links:
        new = [k for k in link.missed if frozenset((k, link.target)) not in pairs]
        pairs |= {frozenset((k, link.target)): (names[k], names[link.target]) for k in new}
        if new:
            described.append(_described(link, names))
    if not pairs:
        return []
    columns = list(dict.fromkeys(name for pair in pairs.values() for name in pair))
    long = (
        f"The test misses strong links: {listing(described, 4)}. Such columns are linked, whatever "
        "the graph shows, and two that follow the same one can look like cause and effect. Put "
        "the square or the product in the table as a column, or cut a curved column into levels."
    )
    short = one_line("The test misses strong, curved links among {}.", columns)
    return [Note("missed link", long, short, columns, pairs.values())]


def _described(link: _Link, names: list[str]) -> str:
    form = "a curve in" if len(link.sources) == 1 else "the product of"
    sources = " and ".join(repr(names[k]) for k in link.sources)
    return f"{form} {sources} explains {link.share:.0%} of {names[link.target]!r}"


def _with_orders(ranks: Ranks) -> Ranks:
    """A rank test takes an ordered category as a number."""
    frame = ranks.frame.copy()
    for name, column in ranks.frame.items():
        if column.dtype == "category" and column.cat.ordered:
            frame[name] = column.cat.codes.where(column.notna())
    return ranks_of(frame, ranks.worth)


class _Search:
    def __init__(self, ranks: Ranks) -> None:
        self._terms, self._owner, self._worth = ranks.terms, ranks.owner, ranks.worth
        self._held = ~np.isnan(ranks.numbers)[:, ranks.owner]
        self._is_measured = ranks.is_measured[ranks.owner]
        # What a line shows, between ranks or between the numbers themselves.
        plain = np.where(self._is_measured, standard(ranks.numbers)[:, ranks.owner], ranks.terms)
        by_ranks, self._rows = correlations(ranks.terms, self._held)
        by_term = np.maximum(by_ranks**2, correlations(plain, self._held)[0] ** 2)
        starts = np.flatnonzero(np.diff(ranks.owner, prepend=-1))
        self._line = np.maximum.reduceat(np.maximum.reduceat(by_term, starts, 0), starts, 1)

    def curves(self) -> Iterator[_Link]:
        terms, owner = self._terms, self._owner
        shares = np.zeros((len(owner), len(owner)))
        for x in np.flatnonzero(self._is_measured):
            held = self._held[:, x]
            if held.any():
                bends = orthonormal(residuals(_powers(terms[held, x]), terms[held, x, None]))
                with_each = bends.T @ (terms if held.all() else terms[held])
                shares[x] = (with_each**2).sum(axis=0) * held.sum() / self._rows[x].clip(1) ** 2
        shares[shares < _TIMES_THE_LINE / 2 * self._line[np.ix_(owner, owner)]] = 0
        least_z = _least_z(shares.size)
        for x, y in _strongest(shares):
            rows = terms[:, [x, y]][self._held[:, [x, y]].all(axis=1)]
            share, z = _gain(rows[:, 1], rows[:, :1], _powers(rows[:, 0]))
            yield from self._link(share, z / least_z, y, [x])

    def products(self) -> Iterator[_Link]:
        """Of a table with very many terms, only those that are least skewed take part."""
        chosen = np.sort(np.argsort((self._terms**4).mean(axis=0), kind="stable")[:_MOST_TERMS])
        least_z = _least_z(len(chosen) ** 3 // 2)
        for triple in chosen[_triples(self._terms[:, chosen], self._owner[chosen], least_z)]:
            rows = self._terms[:, triple][self._held[:, triple].all(axis=1)]
            gains = [_gain_of_product(rows, target) for target in range(3)]
            best = max(share for share, _ in gains)
            tied = [target for target in range(3) if gains[target][0] >= _TIE * best]
            measured = [target for target in tied if len(np.unique(rows[:, target])) > 2]
            for target in measured or tied:
                (share, z), sources = gains[target], np.delete(triple, target).tolist()
                yield from self._link(share, z / least_z, triple[target], sources)

    def _link(self, share: float, evidence: float, term: int, sources: list[int]) -> list[_Link]:
        """`evidence` is 1 where chance stops being a likely reason, in independent rows."""
        target, columns = int(self._owner[term]), self._owner[sources].tolist()
        missed = [k for k in columns if share >= _TIMES_THE_LINE * self._line[k, target]]
        worth = self._worth[target, columns].min()
        if share < _LEAST_SHARE or evidence * np.sqrt(worth) < 1 or not missed:
            return []
        return [_Link(share, target, tuple(columns), tuple(missed))]


def _least_z(tests: int) -> float:
    return -NormalDist().inv_cdf(_FALSE_ALARM / 2 / max(tests, 1))


def _powers(column: np.ndarray) -> np.ndarray:
    return np.column_stack([column * column, column * column * column])


def _strongest(shares: np.ndarray) -> np.ndarray:
    places = np.argwhere(shares >= _LEAST_SHARE / 2)
    return places[np.argsort(-shares[tuple(places.T)], kind="stable")[:_MOST_FITS]]


def _triples(terms: np.ndarray, owner: np.ndarray, least_z: float) -> np.ndarray:
    """Those of three columns whose mean product is large, and beyond chance."""
    terms = terms.astype(np.float32)
    squares, found, sizes = terms**2, [np.empty((0, 3), int)], [np.empty(0)]
    for a in range(terms.shape[1]):
        later = np.searchsorted(owner, owner[a], "right")
        rest = terms[:, later:]
        sums = (rest * terms[:, [a]]).T @ rest
        large = np.abs(sums) >= len(terms) * np.sqrt(_LEAST_SHARE) / 2
        b, c = np.nonzero(large & (owner[later:, None] < owner[later:]))
        if len(b) == 0:
            continue
        spread = (squares[:, later:] * squares[:, [a]]).T @ squares[:, later:]
        z = np.abs(sums[b, c]) / np.sqrt(spread[b, c])
        clear = z > 0.8 * least_z
        found.append(np.column_stack([np.full(len(b), a), later + b, later + c])[clear])
        sizes.append(z[clear])
    return np.vstack(found)[np.argsort(-np.concatenate(sizes), kind="stable")[:_MOST_FITS]]


def _gain_of_product(rows: np.ndarray, target: int) -> tuple[float, float]:
    """Beside the squares, for which a product of correlated columns could stand in."""
    factors = np.delete(rows, target, axis=1)
    product = factors.prod(axis=1, keepdims=True)
    return _gain(rows[:, target], np.hstack([factors, factors**2]), product)


def _gain(target: np.ndarray, base: np.ndarray, extra: np.ndarray) -> tuple[float, float]:
    """The share of the target's variance that `extra` adds to `base`, and its z.

    The z is that of a score test that allows for unequal variances, so a few rows cannot make it.
    """
    if len(target) < 10 or np.ptp(target) == 0:
        return 0.0, 0.0
    left = residuals(np.column_stack([target, extra]), base)
    basis = orthonormal(left[:, 1:])
    fitted = basis @ (basis.T @ left[:, 0])
    scores = fitted * left[:, 0]
    share = scores.sum() / (len(target) * target.var())
    return float(share), float(scores.sum() / np.sqrt((scores**2).sum() + 1e-300))
