"""Simulated tables whose rows belong together: clusters, series and panels, with their causes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from simulated import log_uniform

from pcalg_bridge import Knowledge

MOST_ROWS = 3000
_UNLINKED = 0.15  # The share of tables in which no column causes another.
_BURN_IN = 30
_LARGEST_ROOT = 0.9  # Of the stationary columns' dynamics.
# What else moves the columns of a series or a panel, and in what share of the tables.
SERIES_FEATURES = {"walks": 0.25, "trend": 0.3, "season": 0.3}
PANEL_FEATURES = {"walks": 0.15, "trend": 0.2, "shocks": 0.25, "levels": 0.7, "fixed": 0.35}


class SimulatedRows(NamedTuple):
    """The matrices have a row per cause and a column per effect, named as analysed variables are.

    Take ``truth.loc[nodes, nodes]`` with a result's nodes: a category that happens never to change
    gets no lag there.
    """

    table: pd.DataFrame
    arguments: dict[str, Any]  # For `analyze`: cluster, time, lags and knowledge.
    truth: pd.DataFrame  # Whether one is an ancestor of the other.
    total_effects: pd.DataFrame  # Per unit; NaN where a category lies on the way.
    findings: pd.DataFrame  # Whether the effect is of now, and of another column than the cause.


def clusters(
    rng: np.random.Generator, *, linked: bool | None = None, hidden: bool = True
) -> SimulatedRows:
    """People in clinics: each column has a part that its cluster shares, and some have no other."""
    linked = rng.random() > _UNLINKED if linked is None else linked
    groups = cluster_codes(rng)
    columns = int(rng.integers(4, 13))
    count = columns + (int(rng.integers(columns // 3 + 1)) if linked and hidden else 0)
    weights = np.triu(_weights(rng, count, rng.uniform(1, 3.5) / (count - 1) * linked), 1)
    shown = _shown(rng, weights, columns)
    of_cluster = rng.random(count) < rng.choice([0, 0.15, 0.3])
    of_cluster &= of_cluster.cumsum() <= min(3, (groups[-1] + 1) // 6)
    weights[np.ix_(~of_cluster, of_cluster)] = 0
    intraclass = np.where(of_cluster, 1, rng.uniform(0, rng.uniform(0.05, 0.8), count))
    levels = _levels(rng, count, shown)
    levels[of_cluster] = levels[of_cluster].clip(max=2)

    values, slopes = np.zeros((len(groups), count)), weights.copy()
    for k in range(count):
        column = clustered_noise(rng, groups, intraclass[k]) * rng.uniform(0.5, 1)
        column += values @ weights[:, k]
        if levels[k]:
            cut_among = np.unique(column) if of_cluster[k] else column
            column = 1.0 * np.digitize(column, np.quantile(cut_among, _cuts(rng, levels[k])))
        slopes[:, k] /= column.std()
        values[:, k] = stats.zscore(column)

    names = _names(rng, columns)
    table = _as_recorded(rng, values[:, shown], names, levels[shown]).assign(site=groups)
    cells = np.ix_(shown, shown)
    truth, effects = _ancestry(weights)[cells], _total_effects(slopes, levels)[cells]
    arguments = {"cluster": "site", "knowledge": _tiers(rng, names)}
    return _named(table, arguments, names, truth, effects, ~np.eye(columns, dtype=bool))


def series(
    rng: np.random.Generator,
    *,
    linked: bool | None = None,
    features: set[str] | None = None,
    hidden: bool = True,
) -> SimulatedRows:
    """One unit over 60 to 2,000 times. `features` are keys of `SERIES_FEATURES`."""
    features = _drawn(rng, SERIES_FEATURES) if features is None else features
    return _over_time(rng, 1, log_uniform(rng, 60, 2000), linked, features, hidden)


def panel(
    rng: np.random.Generator,
    *,
    linked: bool | None = None,
    features: set[str] | None = None,
    hidden: bool = True,
) -> SimulatedRows:
    """12 to 500 units over 3 to 40 times. `features` are keys of `PANEL_FEATURES`."""
    features = _drawn(rng, PANEL_FEATURES) if features is None else features
    times = log_uniform(rng, 3, 40)
    units = log_uniform(rng, max(12, 150 / times), min(500, MOST_ROWS / times))
    return _over_time(rng, units, times, linked, features, hidden)


KINDS = {"clusters": clusters, "series": series, "panel": panel}


def cluster_codes(rng: np.random.Generator) -> np.ndarray:
    """12 to 500 clusters of 2 to 100 rows, in half of the tables of unequal sizes."""
    count = log_uniform(rng, 12, 500)
    size = log_uniform(rng, max(2, 100 / count), min(100, MOST_ROWS / count))
    sizes = size * rng.lognormal(-0.18, 0.6, count) if rng.random() < 0.5 else np.full(count, size)
    return np.repeat(np.arange(count), sizes.round().clip(1).astype(int))


def clustered_noise(rng: np.random.Generator, groups: np.ndarray, intraclass: float) -> np.ndarray:
    shared, own = rng.normal(size=groups.max() + 1)[groups], rng.normal(size=len(groups))
    return np.sqrt(intraclass) * shared + np.sqrt(1 - intraclass) * own


def _over_time(
    rng: np.random.Generator,
    units: int,
    times: int,
    linked: bool | None,
    features: set[str],
    hidden: bool,
) -> SimulatedRows:
    linked = rng.random() > _UNLINKED if linked is None else linked
    lags = 2 if times >= 8 and rng.random() < 0.2 else 1
    columns = int(rng.integers(3, 6 if lags == 2 else 8))
    count = columns + (int(rng.choice(3, p=[0.3, 0.55, 0.15])) if linked and hidden else 0)
    walks = (rng.random(count) < rng.uniform(0.3, 1)) & ("walks" in features)
    weights = _dynamics(rng, count, lags, walks, linked)
    shown = _shown(rng, np.abs(weights).sum(axis=0) * ~np.eye(count, dtype=bool), columns)
    levels = _levels(rng, count, shown) * ~walks

    fixed = rng.normal(size=(units, int(rng.integers(1, 3)) if "fixed" in features else 0))
    fixed[:, :1] = fixed[:, :1] > np.median(fixed[:, :1], axis=0)
    on_changing = _weights(rng, count, 0.35 * linked)[: fixed.shape[1]] * ~walks
    drive = _background(rng, features, units, _BURN_IN + times, count)
    drive *= np.where(walks, 0.02, 1 - np.diag(weights[1]))
    drive += stats.zscore(fixed) @ on_changing if fixed.size else 0
    drive += rng.normal(size=drive.shape) * rng.uniform(0.6, 1, count)
    values = _run(rng, drive, weights, levels)[_BURN_IN:, :, shown].transpose(1, 0, 2)

    names = _names(rng, columns)
    table = _as_recorded(rng, values.reshape(-1, columns), names, levels[shown])
    fixed_names = [f"fixed{k}" for k in range(fixed.shape[1])]
    table[fixed_names] = fixed.repeat(times, axis=0)
    table["year"] = np.tile(np.arange(times), units)
    arguments: dict[str, Any] = {"time": "year", "lags": lags, "knowledge": None}
    if units > 1:
        table["unit"], arguments["cluster"] = np.arange(units).repeat(times), "unit"
        table = table[rng.random(len(table)) > rng.choice([0, 0, 0.05])]  # Missed visits.
    if rng.random() < 0.4:
        arguments["knowledge"] = _tiers(rng, names)

    # The window of times, latest first, as one graph. The fixed columns act at every time.
    window = np.sum([np.kron(np.eye(lags + 1, k=-k), each) for k, each in enumerate(weights)], 0)
    places = np.concatenate([lag * count + shown for lag in range(lags + 1)])
    cells, more = np.ix_(places, places), (0, len(fixed_names))
    truth = np.pad(_ancestry(window)[cells], more)
    in_time = _ancestry(np.abs(weights).sum(axis=0)) | np.eye(count, dtype=bool)
    truth[len(places) :, : len(places)] = np.tile(
        ((on_changing != 0) @ in_time)[:, shown], lags + 1
    )
    effects = _total_effects(window, np.tile(levels, lags + 1))[cells]
    effects = np.pad(effects, more, constant_values=np.nan)
    nodes = [f"{name}[t-{lag}]" if lag else name for lag in range(lags + 1) for name in names]
    own = np.array(names * (lags + 1) + fixed_names)
    findings = (own[:, None] != own) & (np.arange(len(own)) < columns)
    return _named(table, arguments, nodes + fixed_names, truth, effects, findings)


def _dynamics(
    rng: np.random.Generator, count: int, lags: int, walks: np.ndarray, linked: bool
) -> np.ndarray:
    """``[lag, cause, effect]``. A random walk has no cause but its own past."""
    density = rng.uniform(0.6, 1.6) / (count - 1) * linked
    weights = np.array([_weights(rng, count, density / lags) for _ in range(lags + 1)])
    weights[0] = np.triu(_weights(rng, count, density * rng.choice([0, 0.5, 1.2])), 1)
    weights[:, :, walks] = weights[:, np.arange(count), np.arange(count)] = 0
    own = rng.uniform(0, rng.uniform(0.4, 0.88), count) * (rng.random(count) < 0.9) * ~walks
    while True:
        np.fill_diagonal(weights[1], own)
        at_once = np.linalg.inv(np.eye(count) - weights[0])
        companion = np.eye(count * lags, k=count)
        companion[:, :count] = np.dot(weights[1:], at_once).reshape(-1, count)
        if np.abs(np.linalg.eigvals(companion)).max() < _LARGEST_ROOT:
            np.fill_diagonal(weights[1], own + walks)
            return weights
        weights, own = weights * 0.95, own * 0.9


def _background(
    rng: np.random.Generator, features: set[str], units: int, times: int, count: int
) -> np.ndarray:
    """``[time, unit, column]``: what moves many columns at once, and is no column."""

    def loadings(largest: float) -> np.ndarray:
        return rng.uniform(-largest, largest, count) * (rng.random(count) < 0.8)

    steps = np.arange(times)
    of_time = np.zeros((times, count))
    along = ((steps - _BURN_IN) / (times - _BURN_IN)).clip(0)
    if "trend" in features:
        shapes = [along, along, np.exp(2 * along) / 6, 1 / (1 + np.exp(4 - 8 * along))]
        of_time += np.outer(shapes[rng.integers(4)], loadings(rng.uniform(2, 10)))
    if "season" in features:
        period = rng.choice([each for each in (4, 7, 12, 24, 52.18, 365.25) if 4 * each < times])
        if period <= 12 and rng.random() < 0.5:
            shape = rng.normal(size=int(period))[steps % int(period), None]
        else:
            shape = np.sin(2 * np.pi * steps[:, None] / period + rng.uniform(0, 2, count))
        of_time += shape * loadings(rng.uniform(1, 4))
    if "shocks" in features:
        of_time += np.outer(rng.normal(size=times), loadings(rng.uniform(0.5, 2)))
    of_unit = np.zeros((units, count))
    if "levels" in features:
        shared = rng.uniform(0, 0.8) * (rng.random() < 0.6)  # As a firm's size moves every column.
        of_unit += np.sqrt(shared) * np.outer(rng.normal(size=units), rng.choice([-1, 1], count))
        of_unit += np.sqrt(1 - shared) * rng.normal(size=(units, count))
        of_unit *= rng.uniform(0.3, 1, count) * rng.uniform(0.7, 3)
    return of_time[:, None] + of_unit


def _run(
    rng: np.random.Generator, drive: np.ndarray, weights: np.ndarray, levels: np.ndarray
) -> np.ndarray:
    """A category is cut before it acts on anything, at quantiles of what drives it."""
    cuts = {k: np.quantile(drive[..., k], _cuts(rng, levels[k])) for k in np.flatnonzero(levels)}
    values = np.zeros_like(drive)
    for now in range(len(weights) - 1, len(drive)):
        values[now] = drive[now] + sum(values[now - k] @ weights[k] for k in range(1, len(weights)))
        for k in np.flatnonzero(weights[0].any(axis=0) | (levels > 0)):
            values[now, :, k] += values[now] @ weights[0, :, k]
            if k in cuts:
                codes = np.digitize(values[now, :, k], cuts[k])
                values[now, :, k] = 2 * codes / (levels[k] - 1) - 1
    return values


def _drawn(rng: np.random.Generator, shares: dict[str, float]) -> set[str]:
    return {name for name, share in shares.items() if rng.random() < share}


def _weights(rng: np.random.Generator, count: int, density: float) -> np.ndarray:
    shape = (count, count)
    sizes = rng.uniform(0.15, 0.7, shape) * rng.choice([-1, 1], shape)
    return sizes * (rng.random(shape) < min(density, 0.7))


def _shown(rng: np.random.Generator, weights: np.ndarray, columns: int) -> np.ndarray:
    """A hidden node matters if it has two children, so those are hidden first."""
    confounders_first = np.lexsort([rng.random(len(weights)), (weights != 0).sum(axis=1) < 2])
    return np.sort(confounders_first[len(weights) - columns :])


def _levels(rng: np.random.Generator, count: int, shown: np.ndarray) -> np.ndarray:
    """Into how many levels each node is cut; 0 for a number."""
    levels = np.zeros(count, int)
    if rng.random() < 0.3:
        levels[shown] = rng.choice([0, 0, 0, 2, 2, 3, 4], len(shown))
    return levels


def _cuts(rng: np.random.Generator, levels: int) -> np.ndarray:
    return (0.6 / levels + 0.4 * rng.dirichlet(np.ones(levels))).cumsum()[:-1]


def _names(rng: np.random.Generator, columns: int) -> list[str]:
    return [f"v{k}" for k in rng.permutation(columns)]  # A name says nothing of the causal order.


def _as_recorded(
    rng: np.random.Generator, values: np.ndarray, names: list[str], levels: np.ndarray
) -> pd.DataFrame:
    table, gaps = pd.DataFrame(values, columns=names), rng.random() < 0.15
    for name, count in zip(names, levels, strict=True):
        if count:
            codes = table[name].rank(method="dense").astype(int) - 1
            table[name] = codes.astype("category") if count > 2 or rng.random() < 0.5 else codes
        if gaps and rng.random() < 0.5:
            table[name] = table[name].mask(rng.random(len(table)) < rng.uniform(0.02, 0.2))
    return table


def _tiers(rng: np.random.Generator, names: list[str]) -> Knowledge | None:
    """True tiers for nearly half of the tables. `names` are in the causal order."""
    if rng.random() < 0.55:
        return None
    cuts = np.sort(rng.choice(np.arange(1, len(names)), rng.integers(1, 3), replace=False))
    return Knowledge([tier.tolist() for tier in np.split(np.array(names), cuts)])


def _ancestry(weights: np.ndarray) -> np.ndarray:
    reaches = weights != 0
    for middle in range(len(reaches)):
        reaches[reaches[:, middle]] |= reaches[middle]
    return reaches


def _total_effects(slopes: np.ndarray, levels: np.ndarray) -> np.ndarray:
    effects = np.linalg.inv(np.eye(len(slopes)) - slopes) - np.eye(len(slopes))
    reaches = _ancestry(slopes) | np.eye(len(slopes), dtype=bool)
    through_a_category = reaches[:, levels > 0] @ reaches[levels > 0]
    return np.where(through_a_category, np.nan, effects)


def _named(
    table: pd.DataFrame, arguments: dict[str, Any], nodes: list[str], *matrices: np.ndarray
) -> SimulatedRows:
    frames = [pd.DataFrame(matrix, nodes, nodes) for matrix in matrices]
    return SimulatedRows(table.reset_index(drop=True), arguments, *frames)
