"""Tables with one fault each, for benchmarks/notes.py. Each kind of note has its recipes.

A recipe gets a random linear DAG and its clean rows. It returns the faulty table, whose true edges
are those of the DAG unless it changes them.
"""

import string
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import signal, stats

_WORDS = np.array(["never", "rarely", "sometimes", "often", "mostly", "always"])


@dataclass
class World:
    """`weights` has each cause before its effects, and `extra` holds true edges beyond those."""

    rng: np.random.Generator
    weights: np.ndarray
    noise: np.ndarray
    extra: tuple[tuple[str, str], ...] = ()

    @classmethod
    def random(cls, rng: np.random.Generator) -> "World":
        columns, rows = rng.integers(6, 13), round(np.exp(rng.uniform(np.log(300), np.log(3000))))
        edges = np.triu(rng.random((columns, columns)) < 2 / (columns - 1), 1)
        weights = edges * rng.uniform(0.2, 0.7, edges.shape) * rng.choice([-1, 1], edges.shape)
        return cls(rng, weights, rng.normal(size=(rows, columns)))

    @property
    def rows(self) -> int:
        return len(self.noise)

    @property
    def edges(self) -> set[frozenset[str]]:
        own = [(_name(a), _name(b)) for a, b in np.argwhere(self.weights)]
        return set(map(frozenset, [*own, *self.extra]))

    def table(self, noise: np.ndarray | None = None) -> pd.DataFrame:
        noise = self.noise if noise is None else noise
        values = noise @ np.linalg.inv(np.eye(len(self.weights)) - self.weights)
        return pd.DataFrame(stats.zscore(values), columns=list(map(_name, range(noise.shape[1]))))

    def normal(self) -> np.ndarray:
        return self.rng.normal(size=self.rows)

    def with_children(self, table: pd.DataFrame, of: str, signal: np.ndarray) -> pd.DataFrame:
        """Two more columns, of which `signal` explains 25% to 60%."""
        self.extra += tuple((parent, child) for parent in of for child in "yz")
        shares = self.rng.uniform(0.25, 0.6, 2)
        y, z = (s**0.5 * stats.zscore(signal) + (1 - s) ** 0.5 * self.normal() for s in shares)
        return table.assign(y=y, z=z)


def _name(number: int) -> str:
    return string.ascii_lowercase[number]


def _grouped(world: World, groups: np.ndarray) -> pd.DataFrame:
    share = world.rng.uniform(0.3, 0.7)
    levels = world.rng.normal(size=(groups.max() + 1, world.noise.shape[1]))
    return world.table(share**0.5 * levels[groups] + (1 - share) ** 0.5 * world.noise)


def _blocks(world: World) -> np.ndarray:
    count = world.rows // world.rng.integers(8, 21)
    return np.sort(world.rng.integers(count, size=world.rows))


def series(world: World) -> pd.DataFrame:
    return world.table(signal.lfilter([1], [1, -world.rng.uniform(0.5, 0.95)], world.noise, 0))


def clusters(world: World) -> pd.DataFrame:
    return _grouped(world, _blocks(world))


def panel_by_time(world: World) -> pd.DataFrame:
    return _grouped(world, np.arange(world.rows) % (world.rows // world.rng.integers(6, 15)))


def numbered_blocks(world: World) -> pd.DataFrame:
    groups = _blocks(world)
    return _grouped(world, groups).assign(unit=groups)


def named_groups(world: World) -> pd.DataFrame:
    groups = world.rng.permutation(_blocks(world))
    return _grouped(world, groups).assign(school=100 + 7 * groups)


def copies(world: World) -> pd.DataFrame:
    table = world.table()
    again = table.sample(frac=world.rng.uniform(0.2, 1.5), replace=True, random_state=0)
    return pd.concat([table, again], ignore_index=True)


def counts(world: World) -> pd.DataFrame:
    world.weights, world.noise = world.weights[:5, :5], world.noise[:, :5]
    answers = (world.table() > 0.3).replace({True: "yes", False: "no"})
    name = world.rng.choice(["Freq", "n", "count", "cases"])
    return answers.groupby(list(answers)).size().reset_index(name=name)


def _survey(world: World) -> np.ndarray:
    """Correlated traits of 3 to 5 items, with cross-loadings. No item causes another."""
    rng, traits = world.rng, world.rng.integers(1, 5)
    trait_of = np.repeat(np.arange(traits), rng.integers(3 + (traits == 1), 6, traits))
    scores = stats.zscore(rng.normal(size=(world.rows, traits)) + 0.6 * world.normal()[:, None])
    loadings = rng.normal(0, 0.05, (traits, len(trait_of)))
    loadings[trait_of, np.arange(len(trait_of))] = rng.uniform(0.5, 0.85, len(trait_of))
    loadings *= rng.choice([1, 1, 1, -1], len(trait_of))
    unique = np.sqrt(1 - loadings.max(axis=0, initial=0).clip(-loadings.min(axis=0)) ** 2)
    world.weights = np.zeros((len(trait_of), len(trait_of)))
    return scores @ loadings + unique * rng.normal(size=(world.rows, len(trait_of)))


def _answers(world: World) -> np.ndarray:
    values = _survey(world)
    shifts = world.rng.normal(0, 0.3, values.shape[1])
    return np.digitize(values + shifts, [-1.3, -0.6, 0, 0.6, 1.3])


def _framed(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, columns=list(map(_name, range(values.shape[1]))))


def coded(world: World) -> pd.DataFrame:
    table, skipped = world.table().round(2), world.rng.random(world.rows) < 0.03
    table.loc[skipped, list(world.rng.choice(table.columns, 3, replace=False))] = -99
    return table


def ratio(world: World) -> pd.DataFrame:
    table, power = world.table(), world.rng.integers(1, 3)
    table = table.assign(a=(75 + 12 * table.a).round(1), c=(170 + 9 * table.c).round())
    return table.assign(y=(100 * table.a / table.c**power * 100 ** (power - 1)).round(1))


def bands(world: World) -> pd.DataFrame:
    table = world.table()
    return table.assign(y=pd.qcut(table.c, world.rng.integers(2, 6)).astype(str))


def case_number(world: World) -> pd.DataFrame:
    numbers = world.rng.choice(world.rows * world.rng.integers(2, 8), world.rows, replace=False)
    return world.table().assign(y=numbers)


def weighted(world: World) -> pd.DataFrame:
    table = world.table()
    chance = stats.norm.cdf(0.7 * (table.a + table.b)).clip(0.05)
    name = world.rng.choice(["sampling_weight", "pweight", "finalwt", "WTMEC2YR"])
    return table.assign(**{name: 1 / chance})[world.rng.random(world.rows) < chance]


def u_shape(world: World) -> pd.DataFrame:
    table = world.table()
    return world.with_children(table, "a", np.abs(table.a) ** world.rng.uniform(1, 2))


def product(world: World) -> pd.DataFrame:
    table = world.table()
    return world.with_children(table, "ab", table.a * table.b)


def outliers(world: World) -> pd.DataFrame:
    table = world.table().assign(y=world.normal(), z=world.normal())
    table.loc[: world.rows // 100, ["y", "z"]] += world.rng.uniform(10, 30)
    return table


def curves(world: World) -> pd.DataFrame:
    table = world.table()
    return world.with_children(table, "a", np.exp(table.a.clip(-3, 2.5)))


def coarse(world: World) -> pd.DataFrame:
    table = world.table()
    table = world.with_children(table, "a", table.a)
    return table.assign(a=pd.qcut(table.a, world.rng.integers(3, 6), labels=False))


def numbered_levels(world: World) -> pd.DataFrame:
    """A cause whose levels are numbered from 1 in an order that means nothing."""
    levels = world.rng.integers(3, 7)
    codes = world.rng.integers(levels, size=world.rows)
    table = world.table().assign(x=codes + 1)
    return world.with_children(table, "x", world.rng.normal(size=levels)[codes])


def indicators(world: World) -> pd.DataFrame:
    """A column for each level of a category but the first."""
    levels = world.rng.integers(3, 6)
    codes = world.rng.integers(levels, size=world.rows)
    return world.table().assign(**{f"x{k}": 1 * (codes == k) for k in range(1, levels)})


def many_gaps(world: World) -> pd.DataFrame:
    table = world.table()
    table = world.with_children(table, "a", table.a)
    return table.assign(a=table.a.mask(world.rng.random(world.rows) < world.rng.uniform(0.3, 0.6)))


def uneven_gaps(world: World) -> pd.DataFrame:
    """Gaps in y follow a common effect of y and z."""
    y, z = world.normal() > 0, world.normal() > 0
    x = 1.0 * y + z + world.normal() / 2 > 1
    world.extra = (("y", "x"), ("z", "x"))
    gappy = pd.Series(np.where(y, "yes", "no")).mask(x & (world.rng.random(world.rows) < 0.7))
    return world.table().assign(x=x, y=gappy, z=z)


def rare_levels(world: World) -> pd.DataFrame:
    shares = np.array([world.rows - 20, 5, 5, 5, 5]) / world.rows
    y, z = world.rng.choice(list("pqrst"), (2, world.rows), p=shares)
    return world.table().assign(y=y, z=z)


def many_levels(world: World) -> pd.DataFrame:
    y, z = (world.rng.permutation(np.arange(200) % 45).astype(str) for _ in range(2))
    return world.table().head(200).assign(y=np.char.add("y", y), z=np.char.add("z", z))


FAULTS: dict[str, dict[str, Callable[[World], pd.DataFrame]]] = {
    "counts": {"counts": counts},
    "dependent rows": {"series": series, "clusters": clusters, "panel": panel_by_time},
    "group id": {"numbered": numbered_blocks, "named": named_groups},
    "repeated rows": {"copies": copies},
    "hidden factors": {
        "six points": lambda world: _framed(_answers(world)),
        "words": lambda world: _framed(_WORDS[_answers(world)]),
        "continuous": lambda world: _framed(_survey(world)),
    },
    "missing codes": {"-99": coded},
    "computed column": {"ratio": ratio, "bands": bands},
    "case number": {"with gaps": case_number},
    "weights": {"named": weighted},
    "missed link": {"U shape": u_shape, "product": product},
    "outliers": {"1% of rows": outliers},
    "curves": {"exponential": curves},
    "coarse scales": {"3 to 5 steps": coarse},
    "uneven gaps": {"by a collider": uneven_gaps},
    "many gaps": {"30% to 60%": many_gaps},
    "few rows a level": {"45 levels": many_levels},
    "rare levels": {"5 rows each": rare_levels},
    "few rows": {"5 a column": lambda world: world.table().head(5 * len(world.weights))},
    "coded levels": {"3 to 6 levels": numbered_levels},
    "exclusive columns": {"3 to 5 levels": indicators},
}
