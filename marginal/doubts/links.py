"""Strong links that a straight line misses: a U shape, or the product of two columns.

One product of matrices screens every pair and triple, on ranks. The few that pass are then fitted
on the rows that hold them. A link is *missed* if the curve or product explains a tenth of a
column's variance, beyond chance, and four times as much as the line does.

If y = ab, then by also explains some of a. The column that the other two explain best is the one
that is linked to both; in a tie, one of many values.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from pcalg_bridge.common import listing
from pcalg_bridge.independence import CheckedTable, Correlations

from ..notes import Note, one_line
from ..patterns import (
    Ranks,
    correlations,
    least_z,
    residuals,
    side_by_side,
    span,
    squares,
    standard,
)

_LEAST_SHARE, _TIMES_THE_LINE = 0.1, 4
_FALSE_ALARM = 0.005  # For a table, of curves and of products each.
_MOST_FITS = 500
_MOST_TERMS = 200
_TIE = 0.95
_EACH_FIRST = np.array([[0, 1, 2], [1, 0, 2], [2, 0, 1]])  # Of a triple.


class _Link(NamedTuple):
    share: float  # Of the target's variance.
    target: int
    sources: tuple[int, ...]  # One for a curve, two for a product.
    missed: tuple[int, ...]  # Those of the sources whose line shows little of it.


def missed_links_note(ranks: Ranks, table: CheckedTable) -> list[Note]:
    """The table's test says which columns are taken as straight lines."""
    ranks = _with_orders(ranks) if table.options.test == "spearman" else ranks
    worth = np.ones((len(table.nodes), len(table.nodes)))  # Of a row, for each pair.
    if not table.structure.independent and isinstance(table.full, Correlations):
        worth = np.minimum(table.full.pair_rows() / table.rows, 1)
    kept = list(map(table.nodes.index, ranks.names))
    search = _Search(ranks, worth[np.ix_(kept, kept)])
    curves = [] if table.options.test == "g-squared" else list(search.curves())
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
    columns = dict(ranks.columns)
    for name, column in columns.items():
        if column.dtype == "category" and column.ordered:
            columns[name] = pd.Series(column.codes).where(column.codes >= 0).array
    return Ranks(columns)


class _Search:
    def __init__(self, ranks: Ranks, worth: np.ndarray) -> None:
        self._terms, self._owner, self._worth = ranks.terms, ranks.owner, worth
        self._held, self._is_measured = ranks.held[:, ranks.owner], ranks.is_measured[ranks.owner]
        # What a line shows, between ranks or between the numbers themselves.
        plain = np.where(self._is_measured, standard(ranks.numbers)[:, ranks.owner], ranks.terms)
        by_ranks, self._rows = ranks.correlations
        self._line = ranks.highest(np.maximum(by_ranks**2, correlations(plain, self._held)[0] ** 2))

    def curves(self) -> Iterator[_Link]:
        terms, owner, measured = self._terms, self._owner, self._is_measured
        # For each measurement: a constant, and its powers less what the lower ones explain.
        x, held = terms[:, measured], self._held[:, measured]
        basis: list[np.ndarray] = []
        for power in (1.0 * held, x, x * x, x * x * x):
            for lower in basis:
                power = power - lower * np.einsum("ij,ij->j", lower, power)
            basis.append(power / np.sqrt(np.where(squares(power) > 1e-6, squares(power), np.inf)))
        shares = np.zeros((len(owner), len(owner)))
        shares[measured] = sum((bend.T @ terms) ** 2 for bend in basis[2:])
        shares *= self._held.sum(axis=0)[:, None] / self._rows.clip(1) ** 2
        shares[shares < _TIMES_THE_LINE / 2 * self._line[np.ix_(owner, owner)]] = 0
        places = np.argwhere(shares >= _LEAST_SHARE / 2)
        for a, b in _strongest(places, shares[tuple(places.T)]):
            source, target = self._complete([a, b])
            share, z = _gain(target, [source], [source * source, source * source * source])
            yield from self._link(share, z / _least_z(shares.size), b, [a])

    def products(self) -> Iterator[_Link]:
        """Of a table with very many terms, only those that are least skewed take part."""
        chosen = np.sort(np.argsort(squares(self._terms**2), kind="stable")[:_MOST_TERMS])
        least = _least_z(len(chosen) ** 3 // 2)
        for triple in chosen[_triples(self._terms[:, chosen], self._owner[chosen], least)]:
            rows = self._complete(triple)
            # Beside the squares, for which a product of correlated columns could stand in.
            gains = [_gain(y, [a, b, a * a, b * b], [a * b]) for y, a, b in rows[_EACH_FIRST]]
            best = max(share for share, _ in gains)
            tied = [target for target in range(3) if gains[target][0] >= _TIE * best]
            measured = [target for target in tied if len(np.unique(rows[target])) > 2]
            for target in measured or tied:
                (share, z), sources = gains[target], np.delete(triple, target).tolist()
                yield from self._link(share, z / least, triple[target], sources)

    def _complete(self, terms: list[int]) -> np.ndarray:
        """A row for each of these terms, with its values where all are held."""
        return self._terms.T[terms].compress(self._held.T[terms].all(axis=0), axis=1)

    def _link(self, share: float, evidence: float, term: int, sources: list[int]) -> list[_Link]:
        """`evidence` is 1 where chance stops being a likely reason, in independent rows."""
        target, columns = int(self._owner[term]), self._owner[sources].tolist()
        missed = [k for k in columns if share >= _TIMES_THE_LINE * self._line[k, target]]
        worth = self._worth[target, columns].min()
        if share < _LEAST_SHARE or evidence * np.sqrt(worth) < 1 or not missed:
            return []
        return [_Link(share, target, tuple(columns), tuple(missed))]


def _least_z(tests: int) -> float:
    return least_z(_FALSE_ALARM / 2 / max(tests, 1))


def _strongest(found: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return found[np.argsort(-sizes, kind="stable")[:_MOST_FITS]]


def _triples(terms: np.ndarray, owner: np.ndarray, least: float) -> np.ndarray:
    """Those of three columns whose mean product is large, and beyond chance."""
    terms = terms.astype(np.float32)
    squared, found, sizes = terms**2, [np.empty((0, 3), int)], [np.empty(0)]
    for a in range(terms.shape[1]):
        later = np.searchsorted(owner, owner[a], "right")
        rest = terms[:, later:]
        sums = (rest * terms[:, [a]]).T @ rest
        large = np.abs(sums) >= len(terms) * np.sqrt(_LEAST_SHARE) / 2
        b, c = np.nonzero(large & (owner[later:, None] < owner[later:]))
        if len(b) == 0:
            continue
        spread = (squared[:, later:] * squared[:, [a]]).T @ squared[:, later:]
        z = np.abs(sums[b, c]) / np.sqrt(spread[b, c])
        clear = z > 0.8 * least
        found.append(np.column_stack([np.full(len(b), a), later + b, later + c])[clear])
        sizes.append(z[clear])
    return _strongest(np.vstack(found), np.concatenate(sizes))


def _gain(target: np.ndarray, base: list, extra: list) -> tuple[float, float]:
    """The share of the target's variance that `extra` adds to `base`, and its z.

    The z is that of a score test that allows for unequal variances, so a few rows cannot make it.
    """
    if len(target) < 10 or np.ptp(target) == 0:
        return 0.0, 0.0
    left = residuals(side_by_side(target, *extra), side_by_side(*base))
    basis = span(left[:, 1:])
    fitted = basis @ (basis.T @ left[:, 0])
    scores = fitted * left[:, 0]
    share = scores.sum() / (len(target) * target.var())
    return float(share), float(scores.sum() / np.sqrt((scores**2).sum() + 1e-300))
