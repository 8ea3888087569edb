"""A program written against release 0.5.0: each name, argument and flag that its manual added.

It must keep working in every later release, so it imports nothing private and is never edited to
fit a change. It holds no score, wording, or complete list of files or columns: those may change.
"""

import numpy as np
import pandas as pd
import pytest

import marginal
from pcalg_bridge import simulate

FEW = {"resamples": 3, "n_jobs": 1}


@pytest.fixture(scope="module")
def trial():
    rng = np.random.default_rng(0)
    arm, time = rng.choice(["new", "old"], 300), rng.exponential(size=300)
    time *= np.where(arm == "new", 3, 1)
    columns = {"age": rng.normal(size=300), "arm": arm, "w": rng.uniform(1, 2, 300)}
    return pd.DataFrame(columns | {"time": time.clip(0, 3), "dead": 1 * (time < 3)})


def test_a_hazard_ratio_from_python_and_from_the_command(trial, cli, tmp_path):
    result = marginal.analyze(
        trial,
        tiers=[["age"], ["time"]],
        randomized=["arm"],
        exposure="arm",
        outcome="time",
        event="dead=1",
        weights="w",
        reference={"arm": "old"},
        as_is=["age"],
        alpha=0.01,
        **FEW,
    )
    first = result.estimates.iloc[0]
    assert first.ratio_low < 1 / 3 < first.ratio_high < 1 and not first.withheld
    trial.to_csv(tmp_path / "t.csv", index=False)
    flags = "--tier age --tier time --randomized arm --exposure arm --outcome time --event dead=1"
    flags += " --weights w --reference arm=old --as-is age --resamples 3 --jobs 1"
    assert cli("analyze", tmp_path / "t.csv", "--out", tmp_path / "o", *flags.split())[0] == 0
    assert marginal.load_result(tmp_path / "o").estimates.ratio[0] == pytest.approx(first.ratio)


def test_learners_against_a_truth():
    table, dag = simulate(variables=5, density=0.4, seed=8)
    found = marginal.compare(table, truth=dag, learners=["rfci", "fci+", "pc"], **FEW)
    assert {"precision", "recall", "marginal_auc", "bootstrap_auc"} <= set(found.columns)
    assert marginal.plots.plot_comparison(found).axes


def test_one_import_is_enough(trial):
    known, options = marginal.Knowledge([["age"], ["w"]]), marginal.FciOptions.paper()
    with pytest.raises(marginal.InputError):
        marginal.analyze(trial[["age", "w"]], options, knowledge=known, alpha=0.01)
    assert marginal.__version__
