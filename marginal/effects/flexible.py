"""Which curves and products a regression needs, beside a straight line for each column.

A confounder that acts through its square leaves a linear estimate biased. So each number may get
its square or a natural spline, one of few values its levels, and each two columns their product. A
term is kept if it predicts the exposure or the outcome, as in double selection (Belloni,
Chernozhukov and Hansen, 2014). One that predicts neither cannot confound, and so a linear table
keeps its linear estimate.

The same score test says by which columns the effect differs, and whether that of a dose bends.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from pcalg_bridge.independence import indicators, is_category

from ..patterns import (
    Cells,
    centred,
    evenly,
    floats,
    ranked,
    side_by_side,
    span,
    squares,
    whitening,
    without,
)
from .levels import coded_values
from .regression import MOST_LEVELS, Regressions
from .terms import Derived, Names, Variable

ALPHA = 0.01
_KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)  # Quantiles, as Harrell (2015) recommends for five.
_FEW_VALUES, _MOST_CODES = 5, 30
_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000  # That the search looks at.
_FALSE_PRODUCTS = 1  # Of very many products, chance may keep about so many.
_LEAST_ROWS_PER_TERM, _ROWS_PER_TERM = 5, 8  # To search at all, and to keep another term.
_ROUNDS = 3
_NO_VARIANCE = 1e-6
_MOVED = 1.5  # Standard errors.


def can_search(terms: Regressions, exposure: str, outcome: str, adjusted: Names) -> bool:
    """Whether there are rows enough to look for more than a line, and few enough levels."""
    has_few = all(0 < len(terms.of([name])) < MOST_LEVELS for name in (exposure, outcome))
    has_rows = terms.rows_per_term(exposure, outcome, adjusted) >= _LEAST_ROWS_PER_TERM
    return has_few and has_rows and not terms.structure.earlier


def is_moved_by_adjusting(
    terms: Regressions, exposure: str, outcome: str, adjusted: Names, fewer: Names
) -> bool:
    """A quick look: whether an estimate may differ from a line that adjusts only for `fewer`."""
    if not can_search(terms, exposure, outcome, adjusted):
        return False
    search = Search(terms, exposure, outcome, adjusted)
    if not search.confounding_terms() and set(fewer) == set(adjusted):
        return False
    before, errors = Search(terms, exposure, outcome, fewer).slopes()
    return bool((np.abs(search.slopes()[0] - before) > _MOVED * errors).any())


class Search:
    """Score tests of further terms, given those that are already held."""

    def __init__(self, terms: Regressions, exposure: str, outcome: str, adjusted: Names) -> None:
        self._terms, self._structure = terms, terms.structure
        self._columns = terms.in_order(adjusted)
        self._rows = evenly(np.flatnonzero(terms.holding(exposure, outcome)), _MOST_ROWS)
        weights = self._structure.weights
        self._root = np.ones((len(self._rows), 1))
        if weights is not None:
            self._root = np.sqrt(weights[self._rows, None] / weights.mean())
        self._basis = self._root / np.linalg.norm(self._root)
        self._lines = self._seen(terms.with_gaps(terms.of(adjusted)))
        self._hold(self._lines)
        self._exposure = terms.standard[:, terms.of([exposure])]
        self._x = self._seen(self._exposure)
        self._y = self._seen(terms.standard[:, terms.variables[outcome].outcomes])

    def confounding_terms(self) -> list[Derived]:
        """The curves and the products that predict the exposure or the outcome."""
        known = self._terms.curves
        for column in self._columns:
            if column.reference is None and column.name not in known:
                known[column.name] = list(self._curves(column))
        curves = [each for column in self._columns for each in known.get(column.name, ())]
        products = list(self._products())
        limits = [ALPHA] * len(curves)
        limits += [min(ALPHA, _FALSE_PRODUCTS / 2 / max(len(products), 1))] * len(products)
        candidates = [*curves, *products]
        blocks = [self._seen(self._structure.take_out(each.values)) for each in candidates]
        kept: list[int] = []
        for _ in range(_ROUNDS):
            evidence, before = self._on_either(blocks) / limits, len(kept)
            for k in np.argsort(evidence, kind="stable")[: (evidence < 1).sum()]:
                has_room = self._basis.shape[1] * _ROWS_PER_TERM < len(self._rows)
                if has_room and (len(kept) == before or self._on_either([blocks[k]]) < limits[k]):
                    self._hold(blocks[k])
                    kept.append(k)
            if len(kept) == before:
                break
        return [candidates[k] for k in kept]

    def slopes(self) -> tuple[np.ndarray, np.ndarray]:
        """Those of the exposure given the terms that are held, and their usual errors."""
        x, y = self._left(self._x), self._left(self._y)
        inverse = np.linalg.pinv(x.T @ x, hermitian=True)
        slopes = inverse @ x.T @ y
        return slopes, np.sqrt(np.outer(np.diag(inverse), (y - x @ slopes).var(axis=0)))

    def modifiers(self) -> dict[str, float]:
        """The columns by which the effect differs, each with its p-value, the clearest first."""
        own = (self._terms.with_gaps(each.terms) for each in self._columns)
        blocks = [self._seen(products_of(self._exposure, values)) for values in own]
        p_values, found = self._p_values(blocks, self._y, given_x=True), {}
        for k in np.argsort(p_values, kind="stable")[: (p_values < ALPHA).sum()]:
            p_value = self._on_outcome(blocks[k])
            if p_value < ALPHA:
                found[self._columns[k].name] = p_value
                self._x = side_by_side(self._x, blocks[k])
        return found

    def spreading(self) -> Iterator[str]:
        """The columns by which a dose's spread differs.

        A regression counts most the rows where it is wide, so there even a weak modifier biases it.
        """
        from scipy.special import chdtrc

        spread = np.abs(self._left(self._x[:, :1]) / self._root)[:, 0]
        spread = (spread - spread.mean()) / (spread.std() + _NO_VARIANCE)
        for column in self._columns:
            values = self._seen(self._terms.with_gaps(column.terms)) / self._root
            along = spread @ _span(values - values.mean(axis=0))
            if chdtrc(max(len(along), 1), along @ along) * len(self._columns) < ALPHA:
                yield column.name

    def departure(self, values: np.ndarray) -> tuple[float, float]:
        """The p-value of more terms of the exposure, and their effect as a share of its line's."""
        block = self._seen(self._structure.take_out(values))
        line = _span(self._left(self._x[:, :1]))
        bends = _span(without(self._left(block), line))
        share = np.linalg.norm(bends.T @ self._y) / (np.linalg.norm(line.T @ self._y) + 1e-300)
        return self._on_outcome(block), float(share)

    def differs_along(self, score: np.ndarray) -> float:
        """The p-value that the effect is the same whatever a row's `score`."""
        score = score[:, None] - score.mean()
        self._hold(self._seen(score))
        return self._on_outcome(self._seen(products_of(self._exposure, score)))

    def _on_outcome(self, block: np.ndarray) -> float:
        return self._p_values([block], self._y, given_x=True)[0]

    def _on_either(self, blocks: Sequence[np.ndarray]) -> np.ndarray:
        """Unequal variances may keep a needless term, which does less harm than a lost one."""
        robust = not self._structure.independent
        on_exposure = self._p_values(blocks, self._x, False, robust)
        return np.minimum(on_exposure, self._p_values(blocks, self._y, True, robust))

    def _p_values(
        self, blocks: Sequence[np.ndarray], targets: np.ndarray, given_x: bool, robust: bool = True
    ) -> np.ndarray:
        """Of the target that each block predicts best, times the number of targets."""
        from scipy.special import chdtrc

        basis, rows, p_values = self._basis, len(self._rows), np.ones(len(blocks))
        if given_x:
            basis = side_by_side(basis, _span(self._left(self._x)))
        count, targets = targets.shape[1], without(targets, basis)
        targets = targets[:, squares(targets) > rows * _NO_VARIANCE**2]
        for width in {block.shape[1] for block in blocks} - {0}:
            places = [k for k, block in enumerate(blocks) if block.shape[1] == width]
            left = without(side_by_side(*(blocks[k] for k in places)), basis)
            left = left.T.reshape(-1, width, rows)
            white = whitening(left @ left.swapaxes(1, 2), _NO_VARIANCE * rows).swapaxes(1, 2)
            sums = white @ (left @ targets)  # By block, direction and target.
            statistics = (sums**2).sum(axis=1) / squares(targets) * max(rows - basis.shape[1], 1)
            for k, target in enumerate(targets.T if robust else ()):
                scores = white @ self._by_cluster(left * target)
                precision = np.linalg.pinv(scores @ scores.swapaxes(1, 2), hermitian=True)
                statistics[:, k] = np.einsum("mi,mij,mj->m", sums[..., k], precision, sums[..., k])
            ranks = np.maximum(white.any(axis=2).sum(axis=1), 1)
            p_values[places] = np.minimum(chdtrc(ranks, statistics.max(1, initial=0)) * count, 1)
        return p_values

    def _by_cluster(self, scores: np.ndarray) -> np.ndarray:
        if self._structure.clusters is None:
            return scores
        firsts = np.flatnonzero(np.diff(self._structure.clusters[self._rows], prepend=-1))
        return np.add.reduceat(scores, firsts, axis=2)

    def _curves(self, column: Variable) -> Iterator[Derived]:
        from scipy.special import ndtri

        values, source = self._terms.recorded[:, column.terms[0]], (column.name,)
        distinct = np.unique(values[~np.isnan(values)])
        may_be_codes = len(distinct) <= _MOST_CODES and not (distinct % 1).any()
        if len(distinct) <= _FEW_VALUES or may_be_codes:
            yield Derived(source, indicators(values, distinct[1:-1]))
        if len(distinct) > _FEW_VALUES:
            standard = self._terms.with_gaps(column.terms)
            yield Derived(source, standard**2)  # A spline's ends are straight.
            yield Derived(source, spline(values)[1][:, 1:-1])
            if abs(np.nanmean(standard**2 * standard)) > 1:  # As a logarithm would need.
                ranks = ranked(values)[0]
                yield Derived(source, spline(ndtri(ranks / (np.nanmax(ranks) + 1)))[1][:, 1:])

    def _products(self) -> Iterator[Derived]:
        """Of the terms that go most with the exposure or the outcome, if all would be too many."""
        owners = [column.name for column in self._columns for _ in column.terms]
        values = self._terms.with_gaps(self._terms.of(set(owners)))
        most = int(np.sqrt(2 * _MOST_CELLS / len(values)))
        most = min(most, 5) if self._structure.takes_out else most  # That is slow.
        links = np.abs(self._lines.T @ side_by_side(self._x, self._y)).max(axis=1)
        for a, b in itertools.combinations(sorted(np.argsort(-links, kind="stable")[:most]), 2):
            if owners[a] != owners[b]:
                sources = tuple(sorted([owners[a], owners[b]]))
                yield Derived(sources, (values[:, a] * values[:, b])[:, None])

    def _seen(self, values: np.ndarray) -> np.ndarray:
        """As the tests take them: the examined rows, weighed, with the mean for a gap."""
        if len(self._rows) < len(values):
            values = values.T.take(self._rows, axis=1).T
        is_gap, apart = np.isnan(values), centred(values)[0]
        if is_gap.any():
            means = np.nansum(values, axis=0) / np.maximum((~is_gap).sum(axis=0), 1)
            values = apart + means
        return self._root * (values / (np.sqrt(squares(apart) / len(values)) + _NO_VARIANCE))

    def _left(self, values: np.ndarray) -> np.ndarray:
        return without(values, self._basis)

    def _hold(self, values: np.ndarray) -> None:
        self._basis = side_by_side(self._basis, _span(self._left(values)))


def spline(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The knots, and for each a natural cubic spline that is 1 there and 0 at the others."""
    held = np.sort(values[~np.isnan(values)])
    knots = np.unique(held[np.rint(np.multiply(_KNOTS, len(held) - 1)).astype(int)])
    if len(knots) < 3:  # Most rows have one value.
        knots = np.unique(np.quantile(np.unique(held), _KNOTS))
    steps, at_knots = np.diff(knots) / np.ptp(knots), np.eye(len(knots))
    # Their second derivatives, over 6: 0 at the ends, and such that slopes meet at the other knots.
    bands = np.diag(steps[1:] + steps[:-1]) + np.diag(steps[1:-1], 1)
    bends = np.zeros_like(at_knots)
    bends[:, 1:-1] = np.linalg.solve(bands + bands.T, np.diff(np.diff(at_knots) / steps).T).T
    piece, curves = np.searchsorted(knots[1:-1], values), 0
    along = (values - knots[piece]) / np.diff(knots)[piece]
    for knot, share in ((piece, 1 - along), (piece + 1, along)):
        bend = (np.maximum(share, 0) * share * share - share) * steps[piece] ** 2
        curves += at_knots.take(knot, axis=1) * share + bends.take(knot, axis=1) * bend
    return knots, np.transpose(curves)


def bends(name: str, column: Cells) -> Iterator[Derived]:
    """Without a search: the levels of a number of few values, or else three powers of its ranks."""
    if coded_values(column):
        yield Derived((name,), np.nan_to_num(indicators(floats(column))[:, 1:-1]))
    elif not is_category(column.dtype):
        ranks, distinct = ranked(floats(column))
        ranks = np.where(ranks > 0, ranks / np.count_nonzero(ranks > 0) - 0.5, 0)
        if distinct > 2:
            yield Derived((name,), side_by_side(ranks, ranks * ranks, ranks * ranks * ranks))


def products_of(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each column of `first` times each of `second`."""
    return (first.T[:, None] * second.T).reshape(-1, len(first)).T


def _span(values: np.ndarray) -> np.ndarray:
    return span(values, _NO_VARIANCE * len(values))
