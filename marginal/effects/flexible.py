"""Which curves and products a regression needs, beside a straight line for each column.

A confounder that acts through its square leaves a linear estimate biased. So each number may get
its square or a natural spline, one of few values its levels, and each two columns their product. A
term is kept if it predicts the exposure or the outcome, as in double selection (Belloni,
Chernozhukov and Hansen, 2014). One that predicts neither cannot confound, and so a linear table
keeps its linear estimate.

The same score test says by which columns the effect differs, and whether that of a dose bends.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from .comparison import Comparison, Derived, Fits

ALPHA = 0.01
_KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)  # Quantiles, as Harrell (2015) recommends for five.
_FEW_VALUES, _MOST_CODES = 5, 30
_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000  # That the search looks at.
_FALSE_PRODUCTS = 1  # Of very many products, chance may keep about so many.
_ROWS_PER_TERM = 8
_ROUNDS = 3
_NO_VARIANCE = 1e-6


class Search:
    """Score tests of further terms, given those that are already held."""

    def __init__(self, comparison: Comparison, plain: Fits) -> None:
        regressions, self._structure = plain.regressions, comparison.structure
        self._terms, self._plain = regressions.terms, plain
        self._columns = plain.given(comparison.adjusted)
        rows = np.flatnonzero(regressions.holding(plain.x, plain.y))
        self._rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_ROWS)).astype(int)]
        weights = self._structure.weights
        self._root = np.ones((len(self._rows), 1))
        if weights is not None:
            self._root = np.sqrt(weights[self._rows, None] / weights.mean())
        self._basis = self._root / np.linalg.norm(self._root)
        self._hold(self._seen(self._standard(*self._columns)))
        self._x = self._seen(self._standard(plain.x))
        self._y = self._seen(self._terms.standard[:, regressions.variables[plain.y].outcomes])

    def confounding_terms(self) -> list[Derived]:
        """The curves and the products that predict the exposure or the outcome."""
        curves, products = list(self._curves()), list(self._products())
        limits = [ALPHA] * len(curves)
        limits += [min(ALPHA, _FALSE_PRODUCTS / 2 / max(len(products), 1))] * len(products)
        candidates = [*curves, *products]
        blocks = [self._seen(self._structure.take_out(each.values)) for each in candidates]
        kept: list[int] = []
        for _ in range(_ROUNDS):
            evidence, before = self._on_either(blocks) / limits, len(kept)
            for k in np.argsort(evidence, kind="stable")[: (evidence < 1).sum()]:
                has_room = self._basis.shape[1] * _ROWS_PER_TERM < len(self._rows)
                if has_room and self._on_either([blocks[k]])[0] < limits[k]:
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
        x, found = np.nan_to_num(self._standard(self._plain.x)), {}
        blocks = [self._seen(products_of(x, self._standard(k))) for k in self._columns]
        p_values = self.on_outcome(blocks)
        for k in np.argsort(p_values, kind="stable")[: (p_values < ALPHA).sum()]:
            (p_value,) = self.on_outcome([blocks[k]])
            if p_value < ALPHA:
                found[self._terms.variables[self._columns[k]].name] = p_value
                self._x = np.hstack([self._x, blocks[k]])
        return found

    def spreading(self) -> list[str]:
        """The columns by which a dose's spread differs.

        A regression counts most the rows where it is wide, so there even a weak modifier biases it.
        """
        from scipy.special import chdtrc

        spread = np.abs(self._left(self._x[:, :1]) / self._root)[:, 0]
        spread = (spread - spread.mean()) / (spread.std() + _NO_VARIANCE)
        found = []
        for column in self._columns:
            values = self._seen(self._standard(column)) / self._root
            basis = _span(values - values.mean(axis=0))
            if (
                chdtrc(max(basis.shape[1], 1), ((spread @ basis) ** 2).sum()) * len(self._columns)
                < ALPHA
            ):
                found.append(self._terms.variables[column].name)
        return found

    def departure(self, values: np.ndarray) -> tuple[float, float]:
        """The p-value of more terms of the exposure, and their effect as a share of its line's."""
        block, line = (
            self._seen(self._structure.take_out(values)),
            _span(self._left(self._x[:, :1])),
        )
        bends = _span(_without(self._left(block), line))
        share = np.linalg.norm(bends.T @ self._y) / (np.linalg.norm(line.T @ self._y) + 1e-300)
        return self.on_outcome([block])[0], float(share)

    def differs_along(self, score: np.ndarray) -> float:
        """The p-value that the effect is the same whatever a row's `score`."""
        centred = score[:, None] - score.mean()
        products = products_of(np.nan_to_num(self._standard(self._plain.x)), centred)
        self._hold(self._seen(centred))
        return self.on_outcome([self._seen(products)])[0]

    def on_outcome(self, blocks: Sequence[np.ndarray], robust: bool = True) -> np.ndarray:
        """Each block's p-value, given the exposure too."""
        return self._p_values(blocks, self._y, _span(self._left(self._x)), robust)

    def _on_either(self, blocks: Sequence[np.ndarray]) -> np.ndarray:
        """Unequal variances may keep a needless term, which does less harm than a lost one."""
        robust = not self._structure.independent
        on_exposure = self._p_values(blocks, self._x, self._x[:, :0], robust)
        return np.minimum(on_exposure, self.on_outcome(blocks, robust))

    def _p_values(
        self, blocks: Sequence[np.ndarray], targets: np.ndarray, also: np.ndarray, robust: bool
    ) -> np.ndarray:
        """Of the target that each block predicts best, times the number of targets."""
        from scipy.special import chdtrc

        basis, p_values = np.hstack([self._basis, also]), np.ones(len(blocks))
        targets, rows = _without(targets, basis), len(basis)
        by_width = defaultdict(list)
        for k, block in enumerate(blocks):
            by_width[block.shape[1]].append(k)
        for width, places in by_width.items():
            left = _without(np.hstack([blocks[k] for k in places]), basis)
            white, ranks = _whitened(left.reshape(rows, -1, width).transpose(1, 0, 2))
            for target in targets.T[(targets**2).mean(axis=0) > _NO_VARIANCE**2]:
                sums = target @ white
                if robust:
                    scores = self._by_cluster(white * target[:, None])
                    inverse = np.linalg.pinv(scores.transpose(0, 2, 1) @ scores, hermitian=True)
                    statistic = np.einsum("mi,mij,mj->m", sums, inverse, sums)
                else:
                    variance = target @ target / max(rows - basis.shape[1], 1)
                    statistic = (sums**2).sum(axis=1) / variance
                found = chdtrc(np.maximum(ranks, 1), statistic) * targets.shape[1]
                p_values[places] = np.minimum(p_values[places], found)
        return p_values

    def _by_cluster(self, scores: np.ndarray) -> np.ndarray:
        if self._structure.clusters is None:
            return scores
        firsts = np.flatnonzero(np.diff(self._structure.clusters[self._rows], prepend=-1))
        return np.add.reduceat(scores, firsts, axis=1)

    def _curves(self) -> Iterator[Derived]:
        from scipy.special import ndtri

        for column in self._columns:
            variable = self._terms.variables[column]
            if variable.reference is not None:
                continue
            values, source = self._terms.recorded[:, variable.terms[0]], (variable.name,)
            distinct = np.unique(values[~np.isnan(values)])
            may_be_codes = len(distinct) <= _MOST_CODES and not (distinct % 1).any()
            if len(distinct) <= _FEW_VALUES or may_be_codes:
                yield Derived(source, indicators(values)[:, 1:-1])
            if len(distinct) > _FEW_VALUES:
                yield Derived(source, self._standard(column) ** 2)  # A spline's ends are straight.
                yield Derived(source, spline(values)[1][:, 1:-1])
                if abs(np.nanmean(self._standard(column) ** 3)) > 1:  # As a logarithm would need.
                    ranks = pd.Series(values).rank().to_numpy()
                    yield Derived(source, spline(ndtri(ranks / (np.nanmax(ranks) + 1)))[1][:, 1:])

    def _products(self) -> Iterator[Derived]:
        """Of the terms that go most with the exposure or the outcome, if all would be too many."""
        terms = self._terms
        owners = {term: k for k in self._columns for term in terms.variables[k].terms}
        most = int(np.sqrt(2 * _MOST_CELLS / len(terms.standard)))
        most = min(most, 5) if self._structure.takes_out else most  # That is slow.
        links = self._seen(self._standard(*self._columns)).T @ np.hstack([self._x, self._y])
        chosen = np.array(list(owners), int)[np.argsort(-abs(links).max(axis=1), kind="stable")]
        for a, b in itertools.combinations(sorted(chosen[:most]), 2):
            if owners[a] != owners[b]:
                product = terms.standard[:, [a]] * terms.standard[:, [b]]
                yield Derived(terms.names([owners[a], owners[b]]), product)

    def _standard(self, *columns: int) -> np.ndarray:
        return self._terms.standard[:, self._terms.of(columns)]

    def _seen(self, values: np.ndarray) -> np.ndarray:
        """As the tests take them: the examined rows, weighed, with the mean for a gap."""
        values = values[self._rows]
        is_gap = np.isnan(values)
        if is_gap.any():
            means = np.nansum(values, axis=0) / np.maximum((~is_gap).sum(axis=0), 1)
            values = np.where(is_gap, means, values)
        return self._root * values / (values.std(axis=0) + _NO_VARIANCE)

    def _left(self, values: np.ndarray) -> np.ndarray:
        return _without(values, self._basis)

    def _hold(self, values: np.ndarray) -> None:
        self._basis = np.hstack([self._basis, _span(self._left(values))])


def spline(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The knots, and for each a natural cubic spline that is 1 there and 0 at the others."""
    from scipy.interpolate import CubicSpline

    knots = np.unique(np.nanquantile(values, _KNOTS, method="nearest"))
    if len(knots) < 3:  # Most rows have one value.
        knots = np.unique(np.quantile(np.unique(values[~np.isnan(values)]), _KNOTS))
    curves = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    inside = values.clip(knots[0], knots[-1])
    return knots, curves(inside) + curves(inside, 1) * (values - inside)[:, None]


def indicators(values: np.ndarray) -> np.ndarray:
    """A column for each distinct value, with NaN for a gap."""
    is_gap = np.isnan(values)
    return np.where(is_gap[:, None], np.nan, values[:, None] == np.unique(values[~is_gap]))


def products_of(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each column of `first` times each of `second`."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


def _without(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return values - basis @ (basis.T @ values)


def _whitened(blocks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each block with orthonormal columns, and 0 for those beyond its rank; and those ranks."""
    variances, directions = np.linalg.eigh(blocks.transpose(0, 2, 1) @ blocks)
    kept = variances > _NO_VARIANCE * blocks.shape[1]
    scales = kept / np.sqrt(variances.clip(_NO_VARIANCE))
    return blocks @ (directions * scales[:, None, :]), kept.sum(axis=1)


def _span(values: np.ndarray) -> np.ndarray:
    (white,), (rank,) = _whitened(values[None])
    return white[:, white.shape[1] - rank :]
