"""Columns that measure one hidden trait, as the items of a questionnaire do.

If a hidden factor causes some columns, their correlations are products of loadings,
r_ij = l_i l_j, and no other column separates any two of them. So the search is for cliques of
*inseparable* pairs whose correlations have that form. Causes among the columns seldom give both.

Any three correlations of the right signs have that form, and real items never have it exactly. So
a clique whose columns share one scale of answers needs no more, and any other must fit: it needs
four columns, or three that further columns correlate with in proportion to their loadings.
Scales of two items form no clique. They show as pairs, which take up most columns of one scale.

A category counts as one number, with the scores for its levels that correlate best with the other
columns. So answers in words need no order.
"""

from collections.abc import Collection
from itertools import compress

import numpy as np

from pcalg_bridge.common import quoted
from pcalg_bridge.independence import CheckedTable, Correlations, GivenCorrelations

from ..notes import Note, one_line
from .least_squares import side_by_side, span
from .ranks import Ranks, correlations

_LEAST_CORRELATION = 0.2
_LEAST_KEPT = 0.25  # The share of a correlation that must be left, whichever column is held fixed.
_CLEAR_Z, _LEFT_Z = 3.0, 1.5  # In standard errors: of a correlation, and of what is left of it.
_LOADINGS = 0.4, 0.93  # A column that loads higher could be the common cause itself.
_MISFIT_Z, _MISFIT = 2.0, 0.01  # What a factor may leave: in standard errors, and besides.
_PAIR_MISFIT = 0.1  # Of the squares of two items' correlations with the other columns.
_STEPS = range(4, 12)  # Of a scale of answers in numbers. One in words may have three.
_CANDIDATES, _PAIRS_AT_ONCE = 5, 500


def factor_items(
    table: CheckedTable, ranks: Ranks | None = None, keep: Collection[str] = ()
) -> list[str]:
    """The columns that measure a factor. One of `keep` is none, unless it is on a scale."""
    if isinstance(table, GivenCorrelations):  # There are no rows to show a scale.
        rows, scales = table.full.pair_rows(), np.full(len(table.nodes), -1)
        return list(compress(table.nodes, _items(table.full.matrix, rows, scales)))
    lagged = [name for names in table.structure.earlier.values() for name in names]
    now = [k for k, name in enumerate(table.nodes) if name not in lagged]
    if len(now) < 3:
        return []
    ranks = (ranks or Ranks.of(table.frame)).without(lagged)
    correlation, rows = correlations(_scores(ranks), ranks.held)
    if isinstance(table.full, Correlations):  # Rows that depend on each other count for less.
        rows = np.minimum(rows, table.full.pair_rows()[np.ix_(now, now)])
    scales, is_free = _scales(ranks), [name not in keep for name in ranks.names]
    is_item = _items(correlation, rows, scales) & ((scales >= 0) | is_free)
    return list(compress(ranks.names, is_item))


def factors_note(items: list[str]) -> list[Note]:
    if not items:
        return []
    long = (
        "One or more hidden factors could explain the links among these columns, as among the "
        f"items of a questionnaire: {quoted(items)}. Most edges among them are then no causes, and "
        "where one seems to cause another column, its factor may do so. So none is called a likely "
        "cause. If they measure one thing, use one score for it, such as the mean of its items."
    )
    short = one_line("Hidden factors, not causes, may link {}.", items)
    return [Note("hidden factors", long, short, items)]


def _items(correlation: np.ndarray, rows: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """Whether each column is one."""
    is_item = _on_one_strong_factor(correlation)
    error = 1 / np.sqrt(np.maximum(rows, 1))
    correlation = correlation * ~np.eye(len(correlation), dtype=bool)
    strength = np.abs(correlation) * _inseparable(correlation, error)
    alike = (scales[:, None] == scales) & (scales >= 0)
    for seed in np.flatnonzero(np.count_nonzero(strength, axis=1) >= 2):
        if is_item[seed]:
            continue
        members = _clique(seed, correlation, strength * alike[seed], None)
        if len(members) < 3:
            members = _clique(seed, correlation, strength, error)
            if len(members) == 3 and not _witnessed(members, correlation, error):
                continue
        is_item[members] |= len(members) >= 3
    is_item |= _in_pairs(correlation, strength * alike > 0, error, alike)
    # A weak item is in no clique, but it shares the scale of items that it correlates with.
    linked = np.abs(correlation) > np.maximum(_LEAST_CORRELATION / 2, _CLEAR_Z * error)
    return is_item | ((linked & alike & is_item).sum(axis=1) >= 2)


def _in_pairs(
    correlation: np.ndarray, inseparable: np.ndarray, error: np.ndarray, alike: np.ndarray
) -> np.ndarray:
    """Scales of two items: most columns with one set of answers are each other's closest."""
    own, partner = np.arange(len(alike)), np.abs(correlation).argmax(axis=1)
    others = correlation.copy()
    others[own, partner] = 0
    # Two items go with the other columns in proportion. A cause and its effect seldom do.
    squares, cross = (others**2).sum(axis=1), (others * others[partner]).sum(axis=1)
    both = squares + squares[partner]
    misfit = both / 2 - np.hypot((squares - squares[partner]) / 2, cross)
    fits = misfit <= (error**2).sum(axis=1) * _MISFIT_Z + _PAIR_MISFIT * both
    paired = (partner[partner] == own) & inseparable[own, partner] & fits & fits[partner]
    on_its_scale = (alike & paired).sum(axis=1)
    return paired & (on_its_scale >= np.maximum(4, alike.sum(axis=1) / 2))


def _on_one_strong_factor(correlation: np.ndarray) -> np.ndarray:
    """Nearly all columns load on the first component, and little else is left.

    Their partial correlations are then too small for a table of few rows to show.
    """
    variances, directions = np.linalg.eigh(correlation)
    loads = np.abs(directions[:, -1]) * np.sqrt(variances[-1]) > 0.45
    return loads & (len(loads) >= 6 and loads.mean() >= 0.9 and variances[-1] > 8 * variances[-2])


def _inseparable(correlation: np.ndarray, error: np.ndarray) -> np.ndarray:
    """The pairs that stay correlated, given any one column, and given the two that do most."""
    is_clear = np.abs(correlation) >= np.maximum(_LEAST_CORRELATION, _CLEAR_Z * error)
    stays, every = np.zeros(is_clear.shape, bool), np.argwhere(np.triu(is_clear, 1))
    for i, j in (part.T for part in np.array_split(every, 1 + len(every) // _PAIRS_AT_ONCE)):
        pairs, own, noise = np.arange(len(i)), correlation[i, j, None], _LEFT_Z * error[i, j]
        # A row for each pair, and a column for what is given.
        given_one = _partial(own, correlation[i], correlation[j])
        left = np.sign(own) * given_one
        left[pairs, i] = left[pairs, j] = np.inf
        best, size = left.argmin(axis=1), np.abs(own[:, 0])
        stays[i, j] = left[pairs, best] >= np.maximum(noise, _LEAST_KEPT * size)
        with_best = correlation[best]
        ends = (_partial(correlation[k], with_best[pairs, k, None], with_best) for k in (i, j))
        left = np.sign(own) * _partial(given_one[pairs, best, None], *ends)
        left[pairs, i] = left[pairs, j] = left[pairs, best] = np.inf
        stays[i, j] &= left.min(axis=1) >= np.maximum(noise, _LEAST_KEPT**2 * size)
    return stays | stays.T


def _partial(ab: np.ndarray, ac: np.ndarray, bc: np.ndarray) -> np.ndarray:
    """The correlation of a and b given c."""
    return (ab - ac * bc) / np.sqrt(np.maximum((1 - ac**2) * (1 - bc**2), 1e-12))


def _clique(
    seed: int, correlation: np.ndarray, strength: np.ndarray, error: np.ndarray | None
) -> list[int]:
    """Adds the strongest column that one factor can hold. With an `error`, the factor must fit."""
    members = [int(seed)]
    while True:
        weakest = strength[members].min(axis=0)
        candidates = np.argsort(-weakest, kind="stable")[:_CANDIDATES]
        grown = ([*members, int(k)] for k in candidates if weakest[k] > 0)
        larger = next((each for each in grown if _is_one_factor(each, correlation, error)), None)
        if larger is None:
            return members
        members = larger


def _is_one_factor(members: list[int], correlation: np.ndarray, error: np.ndarray | None) -> bool:
    if len(members) < 3:
        return True
    cells = np.ix_(members, members)
    loadings = _loadings(correlation[cells])
    implied = np.outer(loadings, loadings) - np.diag(loadings**2)
    if (implied * correlation[cells] < 0).any() or not loadings.all():
        return False
    if error is None:
        return True
    low, high = _LOADINGS
    if np.abs(loadings).min() < low or np.abs(loadings).max() > high:
        return False
    unique = np.sqrt(1 - loadings**2)
    allowed = (_MISFIT_Z * error[cells] + _MISFIT) * np.outer(unique, unique)
    misfit = ((correlation[cells] - implied) / allowed) ** 2
    count = len(members)
    return bool(misfit.sum() / 2 <= max(count * (count - 3) / 2, 1))


def _loadings(block: np.ndarray) -> np.ndarray:
    """By Spearman's triads: l_i^2 = r_ij r_ik / r_jk, pooled. `block` has 0 on its diagonal."""
    triads = (block @ block * block).sum(axis=1)
    without_i = (block**2).sum() - 2 * (block**2).sum(axis=1)
    signs = np.where(block[0] < 0, -1, 1)
    return signs * np.sqrt(np.maximum(triads / without_i, 0))


def _witnessed(members: list[int], correlation: np.ndarray, error: np.ndarray) -> bool:
    """Whether other columns correlate with these through their factor, and only so."""
    loadings = _loadings(correlation[np.ix_(members, members)])
    others = np.delete(correlation[members], members, axis=1)
    errors = np.delete(error[members], members, axis=1)
    with_factor = loadings @ others / (loadings @ loadings)
    left = np.abs(others - np.outer(loadings, with_factor))
    fits = (left <= (_MISFIT_Z * errors + _MISFIT) * np.sqrt(1 - loadings**2)[:, None]).all(axis=0)
    related = (np.abs(others) > _CLEAR_Z * errors).any(axis=0)
    return bool(related.sum() >= 2 and fits[related].mean() >= 0.8)


def _scores(ranks: Ranks) -> np.ndarray:
    """One number for each column, with 0 for a gap."""
    blocks, root = np.split(ranks.terms, ranks.starts[1:], axis=1), np.sqrt(len(ranks.terms))
    bases = [span(b) if b.shape[1] > 1 else b / (np.linalg.norm(b) or 1) for b in blocks]
    every, owner = side_by_side(*bases), np.repeat(range(len(bases)), [b.shape[1] for b in bases])
    for k, basis in enumerate(bases):
        if basis.shape[1] > 1:
            with_others = (basis.T @ every)[:, owner != k]
            bases[k] = basis @ np.linalg.eigh(with_others @ with_others.T)[1][:, -1]
    return side_by_side(*(b if b.size else np.zeros(len(b)) for b in bases)) * root


def _scales(ranks: Ranks) -> np.ndarray:
    """A number for each set of answers, or -1. A column may lack a rare answer of its scale."""
    answers = []
    for column, count in zip(ranks.columns.values(), ranks.distinct, strict=True):
        values = frozenset(column.unique().dropna().tolist() if count < _STEPS.stop else ())
        in_words = len(values) == 3 and all(isinstance(value, str) for value in values)
        answers.append(values if len(values) in _STEPS or in_words else None)
    sets = [values for values in dict.fromkeys(answers) if values is not None]

    def whole(values: frozenset) -> frozenset:
        wider = (other for other in sets if values <= other and len(other - values) < 2)
        return max(wider, key=len)

    return np.array([-1 if own is None else sets.index(whole(whole(own))) for own in answers])
