"""Simulated studies of one question, x on y, with the true answer.

Each takes a generator and a `strength` from 0 to 1, which says how bad its fault is.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

Rng = np.random.Generator
EFFECT = 0.4


class Study(NamedTuple):
    table: pd.DataFrame
    keywords: dict[str, Any]
    truth: Any = EFFECT  # Or one for each level of x.


def asked(table: pd.DataFrame, untiered: tuple[str, ...] = (), **keywords: Any) -> dict[str, Any]:
    """The question, with every other column before x."""
    roles = ("x", "y", *untiered, *(keywords.get(role) for role in ("cluster", "time")))
    earlier = [name for name in table if name not in roles]
    return {"exposure": "x", "outcome": "y", "tiers": [earlier, ["x"], ["y"]], **keywords}


def cohort(
    rng: Rng,
    confounding: Callable[[pd.DataFrame], Any] = lambda t: 0,
    *,
    binary: bool | None = None,
    risk: bool = False,
    table: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """a, b and c confound by straight lines, and by `confounding`. A risk rises by EFFECT / 4."""
    if table is None:
        table = pd.DataFrame(rng.normal(size=(rng.choice([300, 800, 2000]), 3)), columns=[*"abc"])
    rows, standard = len(table), (table - table.mean()) / table.std()
    shared = confounding(table)
    on_x, on_y = (shared + standard @ rng.uniform(-0.5, 0.5, table.shape[1]) for _ in range(2))
    binary = rng.random() < 0.5 if binary is None else binary
    x = 1.0 * (rng.random(rows) < expit(on_x)) if binary else on_x + rng.normal(size=rows)
    if risk:
        x = x if binary else np.tanh(x / 2)
        y = 1.0 * (rng.random(rows) < 0.1 + 0.7 * expit(on_y) + EFFECT / 4 * x)
    else:
        y = EFFECT * x + on_y + rng.normal(size=rows)
    return table.assign(x=x, y=y)


def plain(table: pd.DataFrame, truth: Any = EFFECT) -> Study:
    return Study(table, asked(table), truth)


def bent(
    shape: Callable[[pd.DataFrame], Any], binary: bool, risk: bool
) -> Callable[[Rng, float], Study]:
    def study(rng: Rng, strength: float) -> Study:
        table = cohort(rng, lambda t: strength * shape(t), binary=binary, risk=risk)
        if shape is SHAPES["a logarithm"]:
            table["a"] = np.exp(table.a)
        return plain(table, EFFECT / 4 if risk else EFFECT)

    return study


def modified(binary: bool, risk: bool) -> Callable[[Rng, float], Study]:
    def study(rng: Rng, strength: float) -> Study:
        rows = rng.choice([300, 800, 2000])
        old, b = 1.0 * (rng.random(rows) < 0.4), rng.normal(size=rows)
        x = 1.0 * (rng.random(rows) < expit(2 * old - 1.6 + 0.3 * b))
        if not binary:
            x = np.tanh((old + 0.3 * b + (0.5 + old) * rng.normal(size=rows)) / 2)
        unit = 0.1 if risk else 1
        effect = unit * (EFFECT + 2 * strength * (old - 0.4))
        y = effect * x + unit * (old + np.tanh(b))
        y = 1.0 * (rng.random(rows) < 0.4 + y) if risk else y + rng.normal(size=rows)
        return plain(pd.DataFrame({"old": old, "b": b, "x": x, "y": y}), unit * EFFECT)

    return study


def with_gaps(rng: Rng, strength: float) -> Study:
    table = cohort(rng, lambda t: strength * (t.a**2 - 1) / 2)
    table.loc[rng.random(len(table)) < 0.1, "a"] = np.nan
    table.loc[rng.random(len(table)) < 0.4 * expit(table.b), "y"] = np.nan
    return plain(table)


def coded_cells(column: str) -> Callable[[Rng, float], Study]:
    def study(rng: Rng, strength: float) -> Study:
        table = cohort(rng, lambda t: 0.6 * t.a, binary=False if column == "x" else None)
        table[column] += 25
        table.loc[rng.random(len(table)) < 0.15 * strength, column] = rng.choice([-9, -99, 99, 999])
        return plain(table)

    return study


def typos(rng: Rng, strength: float) -> Study:
    column = rng.choice([*"axy"])
    table = cohort(rng, lambda t: 0.6 * t.a, binary=False if column == "x" else None)
    table[column] += 6
    table.loc[rng.choice(len(table), round(5 * strength)), column] *= 10
    return plain(table)


def numbered_levels(rng: Rng, strength: float) -> Study:
    levels = rng.integers(3, 9)
    region = rng.integers(levels, size=800)
    table = pd.DataFrame({"region": region + 1, "b": rng.normal(size=800)})
    return plain(cohort(rng, lambda t: strength * rng.normal(size=levels)[region], table=table))


def numbered_arms(rng: Rng, strength: float) -> Study:
    arm, age = rng.integers(3, size=300), rng.normal(size=300)
    y = strength * (arm == 1) + rng.normal(size=300)
    table = pd.DataFrame({"a": age, "x": arm + 1, "y": y})
    return Study(table, asked(table, randomized=["x"]), {"2": strength, "3": 0})


def group_id(rng: Rng, strength: float) -> Study:
    groups = rng.integers(14, 40)
    school = rng.permutation(np.repeat(np.arange(groups), 25))
    x = rng.permutation(np.arange(groups) % 2)[school]
    y = EFFECT * x + strength * rng.normal(size=groups)[school] + rng.normal(size=len(x))
    table = pd.DataFrame({"a": rng.normal(size=len(x)), "school": 101 + school, "x": x, "y": y})
    return Study(table, asked(table, ("school",)))


def confounded_clusters(rng: Rng, strength: float) -> Study:
    clinic = np.repeat(np.arange(40), 20)
    table = pd.DataFrame(rng.normal(size=(800, 2)), columns=[*"ab"])
    table = cohort(rng, lambda t: strength * rng.normal(size=40)[clinic], table=table)
    return Study(table.assign(clinic=clinic), asked(table, cluster="clinic"))


def exclusive_indicators(rng: Rng, strength: float) -> Study:
    drug = rng.integers(3, size=600)
    y = EFFECT * (drug == 1) + strength * (drug == 2) + rng.normal(size=600)
    table = pd.DataFrame({"a": rng.normal(size=600), "x": drug == 1, "other": drug == 2, "y": y})
    return Study(table.astype(float), asked(table, ("other",)))


def counts(rng: Rng, strength: float) -> Study:
    table = pd.DataFrame(1.0 * (rng.random((round(3000 * strength), 2)) < 0.4), columns=[*"ab"])
    table = (
        cohort(rng, binary=True, risk=True, table=table)
        .value_counts()
        .rename("count")
        .reset_index()
    )
    return Study(table, asked(table, ("count",)), EFFECT / 4)


def copied_rows(rng: Rng, strength: float) -> Study:
    table = cohort(rng)
    copies = table.sample(frac=2 * strength, replace=True, random_state=rng)
    return plain(pd.concat([table, copies]).sample(frac=1, random_state=rng, ignore_index=True))


def weights(rng: Rng, strength: float) -> Study:
    table = cohort(
        rng, binary=True, table=pd.DataFrame(rng.normal(size=(2500, 2)), columns=[*"ab"])
    )
    chance = np.where((table.x == 1) & (table.y > 0.5), 0.9, 0.9 - 0.7 * strength)
    table = table.assign(pweight=1 / chance)[rng.random(len(table)) < chance]
    return Study(table, asked(table, ("pweight",)))


def trend(rng: Rng, strength: float) -> Study:
    table = pd.DataFrame(rng.normal(size=(300, 2)), columns=[*"ab"])
    return plain(cohort(rng, lambda t: strength * np.linspace(-2, 2, 300), table=table))


def censored(rng: Rng, strength: float) -> Study:
    x, a = rng.integers(2, size=800), rng.normal(size=800)
    time, until = rng.exponential(5 * np.exp(0.3 * a)), rng.exponential(10 - 8 * strength * x)
    table = pd.DataFrame(
        {"a": a, "x": x, "time": np.minimum(time, until), "status": 1 * (time < until)}
    )
    return Study(table, {"exposure": "x", "outcome": "time", "tiers": [["a"], ["x"], ["time"]]}, 0)


def no_tiers(rng: Rng, strength: float) -> Study:
    return Study(cohort(rng, lambda t: 0.6 * strength * t.a), {"exposure": "x", "outcome": "y"})


def unidentified(rng: Rng, strength: float) -> Study:
    table = cohort(rng, lambda t: strength * rng.normal(size=len(t)))
    dag = [(cause, effect) for cause in "abcu" for effect in "xy"]
    return Study(table, asked(table, dag=[*dag, ("x", "y")]))


def collider(rng: Rng, strength: float) -> Study:
    u, v, a, *noise = rng.normal(size=(6, 800))
    x = u + noise[0]
    table = pd.DataFrame(
        {
            "a": a,
            "m": 1.5 * strength * (u + v) + noise[1],
            "x": x,
            "y": EFFECT * x + v + a + noise[2],
        }
    )
    dag = [tuple(edge) for edge in ("ux", "um", "vm", "vy", "xy", "ay")]
    return Study(table, asked(table, dag=dag))


def poor_overlap(rng: Rng, strength: float) -> Study:
    a, b = rng.normal(size=(2, 700))
    x = 1.0 * (rng.random(700) < expit(30 * strength**2 * a))
    y = EFFECT * x + 1.5 * np.tanh(2 * a) + b + rng.normal(size=700)
    return plain(pd.DataFrame({"a": a, "b": b, "x": x, "y": y}))


def refusers(rng: Rng, strength: float) -> Study:
    arm, (health, a) = rng.integers(2, size=800), rng.normal(size=(2, 800))
    x = arm * (rng.random(800) < expit(3 - 3 * strength + 1.5 * health))
    table = pd.DataFrame(
        {"a": a, "arm": arm, "x": x, "y": EFFECT * x + health + rng.normal(size=800)}
    )
    return Study(table, asked(table, randomized=["arm"]))


def long_table(rng: Rng, x: np.ndarray, y: np.ndarray, rows: int = 1) -> pd.DataFrame:
    """`x` and `y` have a row for each unit, and a column for each time."""
    unit, wave = np.indices(x.shape)
    table = pd.DataFrame(
        {"unit": unit.ravel(), "wave": wave.ravel(), "x": 1.0 * x.ravel(), "y": y.ravel()}
    )
    table = table.loc[table.index.repeat(rows)].reset_index(drop=True)
    return table.assign(a=rng.normal(size=len(table)), y=table.y + rng.normal(size=len(table)))


def two_waves(rng: Rng, strength: float) -> Study:
    level = 1.5 * rng.normal(size=(200, 1))
    x = (rng.random((200, 1)) < expit(-strength * level)) * np.arange(2)
    table = long_table(rng, x, level + EFFECT * x)
    return Study(table, asked(table, cluster="unit", time="wave"))


def staggered(rng: Rng, strength: float) -> Study:
    since = np.arange(12) - rng.integers(2, 14, size=(40, 1))
    y = (since >= 0) * (EFFECT + strength * since) + rng.normal(size=(40, 1))
    table = long_table(rng, since >= 0, y)
    return Study(table, asked(table, cluster="unit", time="wave"))


def wedge(rng: Rng, strength: float) -> Study:
    x = np.arange(6) > rng.permutation(np.arange(15) % 5)[:, None]
    y = EFFECT * x + 0.4 * strength * np.arange(6) + 0.5 * rng.normal(size=(15, 1))
    table, time = long_table(rng, x, y, 6), {"time": "wave"} if rng.random() < 0.5 else {}
    return Study(
        table, {"exposure": "x", "outcome": "y", "cluster": "unit", "randomized": ["x"], **time}
    )


def crossover(rng: Rng, strength: float) -> Study:
    x = (rng.random((40, 1)) < 0.5) ^ np.array([False, True])
    table = long_table(
        rng, x, EFFECT * x + 2 * strength * (np.arange(2) + rng.normal(size=(40, 1)))
    )
    return Study(table, asked(table, cluster="unit", time="wave", randomized=["x"]))


def cross_sections(rng: Rng, strength: float) -> Study:
    is_treated = np.arange(20)[:, None] < 10
    x = is_treated * (np.arange(4) >= 2)
    y = EFFECT * x + strength * (is_treated + np.arange(4) / 2) + 0.2 * rng.normal(size=(20, 4))
    table = long_table(rng, x, y, 8)
    return Study(table, asked(table, cluster="unit", time="wave"))


def long_tails(rng: Rng, strength: float) -> Study:
    costs = np.exp(1.5 * strength * rng.normal(size=600))
    table = cohort(rng, table=pd.DataFrame({"a": costs, "b": rng.standard_t(3, size=600)}))
    return plain(table.assign(y=table.y + rng.standard_t(3, size=600)))


def real_99(rng: Rng, strength: float) -> Study:
    age = np.round(70 + 30 * strength * rng.random() + 12 * rng.normal(size=800)).clip(18, 99)
    return plain(
        cohort(rng, table=pd.DataFrame({"age": age, "score": rng.integers(100, size=800)}))
    )


def rare_exposure(rng: Rng, strength: float) -> Study:
    a, b = rng.normal(size=(2, 1000))
    x = 1.0 * (rng.random(1000) < expit(-2.5 - 1.5 * strength + 0.7 * a))
    return plain(
        pd.DataFrame({"a": a, "b": b, "x": x, "y": EFFECT * x + a + rng.normal(size=1000)})
    )


def sorted_rows(rng: Rng, strength: float) -> Study:
    return plain(cohort(rng).sort_values(rng.choice([*"axy"]), ignore_index=True))


def many_columns(rng: Rng, strength: float) -> Study:
    columns = rng.normal(size=(600, round(20 * strength)))
    return plain(cohort(rng, table=pd.DataFrame(columns).add_prefix("z")))


SHAPES: dict[str, Callable[[pd.DataFrame], Any]] = {
    "a U": lambda t: t.a**2 - 1,
    "a logarithm": lambda t: 1.2 * t.a,
    "a product": lambda t: 1.2 * t.a * t.b,
}
KINDS = {
    "x and y numbers": (False, False),
    "x yes/no": (True, False),
    "y yes/no": (False, True),
    "both yes/no": (True, True),
}
CLEAN: dict[str, Callable[[Rng, float], Study]] = {
    "Linear, x a number": lambda rng, strength: plain(cohort(rng, binary=False)),
    "Linear, x yes/no": lambda rng, strength: plain(
        cohort(rng, lambda t: strength * t.a, binary=True)
    ),
    "A yes/no outcome": lambda rng, strength: plain(cohort(rng, risk=True), EFFECT / 4),
    "Up to 20 confounders": many_columns,
    "Long tails": long_tails,
    "Real values of 99": real_99,
    "An exposure of 2% to 6%": rare_exposure,
    "Sorted rows": sorted_rows,
}
CURVED = {
    **{
        f"Confounded by {name}; {kind}": bent(shape, *how)
        for name, shape in SHAPES.items()
        for kind, how in KINDS.items()
    },
    **{f"An effect that differs; {kind}": modified(*how) for kind, how in KINDS.items()},
    "A U, with gaps": with_gaps,
}
AWKWARD = {
    "A missing code in a confounder": coded_cells("a"),
    "A missing code in the exposure": coded_cells("x"),
    "A missing code in the outcome": coded_cells("y"),
    "Cells ten times too large": typos,
    "Numbered levels": numbered_levels,
    "Numbered arms": numbered_arms,
    "A group ID": group_id,
    "Confounded clusters": confounded_clusters,
    "Exclusive indicators": exclusive_indicators,
    "Counts": counts,
    "Copied rows": copied_rows,
    "Sampling weights": weights,
    "A trend": trend,
    "A time beside a status": censored,
    "No tiers": no_tiers,
    "A DAG with no valid set": unidentified,
    "A collider that the DAG keeps out": collider,
    "Poor overlap": poor_overlap,
    "Refusers": refusers,
    "Two waves": two_waves,
    "Staggered adoption": staggered,
    "A stepped wedge": wedge,
    "A crossover": crossover,
    "Repeated cross-sections": cross_sections,
}
