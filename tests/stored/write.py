"""Write a release's results, for every later release to open: ``python write.py FOLDER``.

Run it once for each format of ``result.json``, with tests/stored/VERSION as the folder, and commit
what it writes. tests/results/test_storage.py finds every result there by itself.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import marginal
from pcalg_bridge import Knowledge, simulate

SMALL = {"resamples": 50, "n_jobs": 1, "progress": False}


def cohort(rng):
    """A question and a DAG that fails, with a category, gaps, and a link that is no line."""
    age, noise, x, y, bend = rng.normal(size=(5, 400))
    region = rng.choice(["north", "south", "=west"], 400)
    x += age + (region == "south")
    y += 0.5 * x + age
    table = pd.DataFrame({"age": age, "region": region, "x": x, "y": y, "noise": noise})
    table["bend"] = noise**2 + 0.2 * bend
    table.loc[:29, "age"] = np.nan
    dag = [("age", "x"), ("region", "x"), ("x", "y"), ("U", "age"), ("U", "noise")]
    tiers = Knowledge([["age", "region"], ["x"], ["y"]])
    return marginal.analyze(table, knowledge=tiers, exposure="x", outcome="y", dag=dag, **SMALL)


def trial(rng):
    """Three arms, randomised by clinic, and a yes/no outcome."""
    clinic = np.repeat(np.arange(30), 12)
    arm = np.array(["placebo", "low", "high"])[clinic % 3]
    age, pulse, risk = rng.normal(size=(3, len(clinic)))
    pulse += age + rng.normal(0, 0.4, 30)[clinic] - 0.6 * (clinic % 3)
    ill = np.where(pulse + risk > 0, "yes", "no")
    table = pd.DataFrame({"clinic": clinic, "arm": arm, "age": age, "pulse": pulse, "ill": ill})
    known = Knowledge([["age"], ["pulse"], ["ill"]], randomized=["arm"])
    asked = {"exposure": "arm", "outcome": "ill"}
    return marginal.analyze(table, knowledge=known, cluster="clinic", **asked, **SMALL)


def panel(rng):
    """Firms over years, with a trend."""
    x, y = rng.normal(size=(2, 25, 12))
    y[:, 1:] += 0.8 * x[:, :-1] + 0.2 * np.arange(11)
    firm, year = np.indices(x.shape).reshape(2, -1)
    table = pd.DataFrame({"firm": firm, "year": 2000 + year, "x": x.ravel(), "y": y.ravel()})
    return marginal.analyze(table, cluster="firm", time="year", exposure="x", outcome="y", **SMALL)


def learned(rng):
    """No knowledge, and a truth."""
    table, dag = simulate(variables=6, density=0.4, rows=300, seed=8)
    return marginal.analyze(table, truth=dag, **SMALL)


def scores(rng):
    """No probabilities, so that the verdicts go by the scores."""
    table, _ = simulate(variables=5, density=0.5, rows=300, seed=8)
    return marginal.analyze(table, plain_bootstrap=True, **SMALL)


def withheld(rng):
    """A missing code in the exposure, so that the size has two readings."""
    table = pd.DataFrame(rng.normal(5, 1, (300, 3)), columns=["age", "x", "y"]).eval("y = y + x")
    table.loc[:9, "x"] = -99
    return marginal.analyze(
        table, exposure="x", outcome="y", tiers=[["age"], ["x"], ["y"]], **SMALL
    )


def survival(rng):
    """A hazard ratio with its curves, in a weighted sample."""
    age, x = rng.normal(size=400), rng.integers(2, size=400)
    time = rng.exponential(np.exp(x / 2 - age / 3))
    table = pd.DataFrame({"age": age, "x": x, "time": time.clip(0, 2), "dead": time < 2})
    asked = {"exposure": "x", "outcome": "time", "event": "dead", "weights": "w"}
    table["w"] = rng.uniform(1, 3, 400)
    return marginal.analyze(table, tiers=[["age"], ["x"], ["time"]], **asked, **SMALL)


def overlap(rng):
    """An effect that differs by a column, between groups that overlap in part."""
    age, noise = rng.normal(size=(2, 600))
    x = 1 * (2 * age + rng.logistic(size=600) > 0)
    table = pd.DataFrame({"age": age, "x": x, "y": x * (1 + age) + age + noise})
    return marginal.analyze(
        table, exposure="x", outcome="y", tiers=[["age"], ["x"], ["y"]], **SMALL
    )


def keep(result, folder):
    """``result.json`` and the CSV files."""
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as saved:
        result.save(saved)
        for path in [Path(saved, "result.json"), *Path(saved).glob("*.csv")]:
            (folder / path.name).write_bytes(path.read_bytes())


if __name__ == "__main__":
    for make in (cohort, trial, panel, learned, scores, withheld, survival, overlap):
        keep(make(np.random.default_rng(0)), Path(sys.argv[1], make.__name__))
