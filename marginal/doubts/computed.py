"""Columns that were computed from others: a ratio, a total, a logarithm, or a number cut in bands.

Given its sources such a column is constant, so the tests find independences that no cause explains.
An exact linear function is refused earlier. What is left is looked for in three ways: a nearly
exact regression, the same between logarithms, which finds products and ratios, and a column that
only rises or falls, or keeps each level in one stretch, along another.

Columns of 0 and 1 that exclude each other may likewise be the levels of one category.
"""

import math
import re
from collections.abc import Collection, Iterator
from itertools import compress, islice

import numpy as np

from pcalg_bridge.common import joined
from pcalg_bridge.independence import forward_selection

from ..inputs import Pair
from ..patterns import Ranks, correlations, floats, residuals, side_by_side, standard
from .doubt import Doubt, either_end

_UNEXPLAINED = 0.002  # The share of its variance that rounding may leave of a computed column.
_SUSPECT = 0.1  # Gaps blur the share that correlations give, so below this the rows are examined.
_MOST_SOURCES, _ROWS_PER_SOURCE = 30, 10
_MANY_VALUES = 10
_LEAST_ROWS_APART = 15  # Fewer rows of a rare level could be the highest of a column by chance.
_CHANCE = 0.01  # That any two independent columns of a table are never 1 together.
_DERIVED = re.compile(
    r"bmi|ratio|rate|index|pct|percent|per[ _.-]|log|sqrt|total|sum|score|mean|group|band|cat",
    re.IGNORECASE,
)


def formula_doubts(ranks: Ranks, keep: Collection[str], as_is: Collection[str]) -> list[Doubt]:
    names, distinct = ranks.names, ranks.distinct
    measured = np.flatnonzero(ranks.is_measured & (distinct > 2))
    numbers, found = ranks.numbers[:, measured], list(_along_one_column(ranks))
    for values in (np.log(np.abs(np.where(numbers == 0, np.nan, numbers))), numbers):
        found += [measured[group].tolist() for group in _by_regression(values)]

    groups: list[list[str]] = []
    dropped: list[str] = []
    facts: dict[str, str] = {}
    remedies: dict[str, dict[str, list[str]]] = {}
    for group in sorted(found, key=len):
        members = [names[k] for k in sorted(group)]
        if members in groups or set(members) & set(dropped):
            continue
        groups.append(members)
        free = [k for k in sorted(group) if names[k] not in keep]
        # The one with the fewest values if they are bands, or else by its name, or else the last.
        is_banded = {k: len(group) == 2 and distinct[k] <= _MANY_VALUES for k in free}
        free.sort(key=lambda k: (is_banded[k], bool(_DERIVED.search(names[k]))))
        dropped += [names[k] for k in free[-1:]]
        if set(members).isdisjoint(as_is):
            for name in members:
                facts.setdefault(name, f"one of {joined(members, 5)} follows from the rest")
                remedies.setdefault(name, {"drop": dropped[-1:]} if free else {})

    def reach(own: Collection[str], cause: str, effect: str, _: Collection[str]) -> list[str]:
        """It makes the tests drop true edges, so a learned claim of either end can be false."""
        if cause in keep:
            is_one_group = any({cause, effect} <= set(group) & set(own) for group in groups)
            return [cause, effect] if is_one_group else []
        return either_end(own, cause, effect, ())

    doubt = Doubt(facts, ", as by a formula", reach, "If it was computed", remedies)
    return [doubt] if facts else []


def exclusive_pairs(ranks: Ranks, keep: Collection[str], as_is: Collection[str]) -> list[Pair]:
    """Two columns of `keep` may be a trial's arms, which are meant to exclude each other."""
    binary = [name for name in compress(ranks.names, ranks.distinct == 2) if name not in as_is]
    names = [name for name in binary if set(ranks.columns[name].unique().dropna()) == {0, 1}]
    if len(names) < 2:
        return []
    values = side_by_side(*(floats(ranks.columns[name]) for name in names))
    is_one, is_held = 1.0 * (values == 1), 1.0 * ~np.isnan(values)
    ones = is_one.T @ is_held  # Of each column, in the rows that hold the other.
    expected = ones * ones.T / np.maximum(is_held.T @ is_held, 1)
    least = math.log(math.comb(len(names), 2) / _CHANCE)  # By the Poisson distribution.
    excludes = np.triu((is_one.T @ is_one == 0) & (expected > least))
    pairs = [(names[a], names[b]) for a, b in np.argwhere(excludes)]
    return [pair for pair in pairs if not set(pair) <= set(keep)]


def exclusive_doubts(pairs: list[Pair]) -> list[Doubt]:
    """Of the claims between such columns."""

    def reach(own: Collection[str], cause: str, effect: str, _: Collection[str]) -> list[str]:
        return [cause, effect] if (cause, effect) in pairs or (effect, cause) in pairs else []

    facts = {name: name for pair in pairs for name in pair}
    meaning = " exclude each other, as levels of one category do"
    return [Doubt(facts, meaning, reach, "If they are, make them one column")] if pairs else []


def _by_regression(values: np.ndarray) -> Iterator[list[int]]:
    """Each column that a few others explain, with those of them that it needs."""
    if values.shape[1] < 2:
        return
    held, filled = ~np.isnan(values), standard(values)
    correlation, _ = correlations(filled, held)
    most = min(_MOST_SOURCES, len(values) // _ROWS_PER_SOURCE)
    explained: list[int] = []

    def is_exact(target: int, sources: list[int]) -> bool:
        columns = [target, *sources]
        rows = filled[:, columns][held[:, columns].all(axis=1)]
        # Half of the column's rows, and many values, or one outlier could be all its variance.
        enough = max(_ROWS_PER_SOURCE * len(columns), held[:, target].sum() / 2)
        own = np.sort(rows[:, 0])
        if not sources or len(own) < enough or np.count_nonzero(np.diff(own)) + 1 < _MANY_VALUES:
            return False
        low, high = np.interp([0.05, 0.95], np.linspace(0, 1, len(own)), own)
        variance = own.clip(low, high).var()
        return bool(residuals(rows[:, 0], rows[:, 1:]).var() < _UNEXPLAINED * variance)

    limit = _UNEXPLAINED if held.all() else _SUSPECT
    for target in np.flatnonzero(_left_by_all(correlation) <= limit)[::-1].tolist():
        sources, unexplained = _best_sources(correlation, target, explained, most)
        if unexplained > limit or not is_exact(target, sources):
            continue
        for source in sources[::-1]:
            fewer = [k for k in sources if k != source]
            sources = fewer if is_exact(target, fewer) else sources
        explained.append(target)
        yield [*sources, target]


def _left_by_all(correlation: np.ndarray) -> np.ndarray:
    """The share of each column's variance that all others leave; 0 if some are dependent."""
    variances, directions = np.linalg.eigh(correlation)
    return 1 / (directions**2 @ (1 / variances)) if variances[0] > 1e-9 else 0 * variances


def _best_sources(
    correlation: np.ndarray, target: int, barred: list[int], most: int
) -> tuple[list[int], float]:
    """Those that each explain some of what is left, and the share of its variance that remains."""
    sources, unexplained = list[int](), float(correlation[target, target])
    for source, left in islice(forward_selection(correlation, target, barred, 1e-6), most):
        if unexplained <= _UNEXPLAINED / 2 or left > 0.97 * unexplained:
            break
        sources, unexplained = [*sources, source], left
    return sources, unexplained


def _along_one_column(ranks: Ranks) -> Iterator[list[int]]:
    """Each pair of a measurement and a column that recodes it."""
    numbers, is_measured, held = ranks.numbers, ranks.is_measured, ranks.held
    related, distinct = ranks.highest(np.abs(ranks.correlations[0])), ranks.distinct
    # In equal bands, k levels correlate with what they cut by 0.87 or more; a rare one by less.
    suspect = related > np.where(is_measured & (distinct > _MANY_VALUES), 0.9, 0.2)
    suspect &= (is_measured & (distinct > _MANY_VALUES))[:, None] & (distinct[:, None] >= distinct)
    np.fill_diagonal(suspect, False)
    for x in np.flatnonzero(suspect.any(axis=1)):
        order = np.argsort(numbers[:, x])[: held[:, x].sum()]
        along = numbers[order, x]
        for y in np.flatnonzero(suspect[x]):
            both = held[order, y]
            if _recodes(along[both], numbers[order[both], y], is_measured[y], distinct[y]):
                yield [int(x), int(y)]


def _recodes(along: np.ndarray, values: np.ndarray, is_measured: bool, levels: int) -> bool:
    steps = np.diff(values)
    changes = np.flatnonzero(steps)
    if not 0 < len(changes) < levels or (along[changes] == along[changes + 1]).any():
        return False
    longest = np.diff([-1, *changes, len(values) - 1]).max()
    if len(values) - longest < _LEAST_ROWS_APART:
        return False
    if is_measured:
        return bool((steps >= 0).all() or (steps <= 0).all())
    return len(changes) + 1 == len(np.unique(values))
