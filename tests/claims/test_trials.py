"""Randomised columns: two published trials, and simulated ones with a known truth."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from handmade import prose
from helpers import noise

from marginal import analyze, read_table
from marginal.claims.regression import Regressions
from marginal.claims.trials import trial
from pcalg_bridge import Knowledge
from pcalg_bridge.graphs import constrain

QUICK = {"resamples": 5, "n_jobs": 1}


def r_table(code, folder):
    path = folder / "trial.csv"
    subprocess.run(["Rscript", "-e", f"write.csv({code}, '{path}', row.names = FALSE)"], check=True)
    return read_table(path)


def interval(result, level, outcome):
    row = result.effects.set_index(["cause_level", "effect"]).loc[level, outcome]
    return row[["size", "size_low", "size_high"]].astype(float).tolist()


def test_the_colon_trial(tmp_path):
    baseline = ["sex", "age", "obstruct", "perfor", "adhere", "nodes", "differ", "extent"]
    table = r_table("subset(survival::colon, etype == 1, -c(id, study, etype))", tmp_path)
    table = table[[*baseline, "rx", "status"]]
    known = Knowledge([baseline, ["status"]], randomized=["rx"])
    result = analyze(table, knowledge=known, **QUICK)
    within = 0.16 / 5
    assert interval(result, "Lev+5FU", "status") == pytest.approx([-0.17, -0.25, -0.09], abs=within)
    assert interval(result, "Lev", "status")[0] == pytest.approx(-0.01, abs=within)
    assert result.claims.set_index(["cause", "effect"]).verdict["rx", "status"] == "likely cause"
    assert "rx = Lev+5FU, against Obs, lowers the share with status = 1 by 1" in prose(result)


def test_the_anorexia_trial(tmp_path):
    known = Knowledge([["Prewt"], ["Postwt"]], randomized=["Treat"])
    result = analyze(r_table("MASS::anorexia", tmp_path), knowledge=known, **QUICK)
    assert interval(result, "FT", "Postwt") == pytest.approx([8.7, 4.3, 13.0], abs=0.05)
    assert set(result.effects["adjusted_for"]) == {"Prewt"}


@pytest.fixture
def mediated():
    """The arm works through a mediator, for which it would be wrong to adjust."""
    table = noise(600, ["before", "mediator", "outcome", "untouched"])
    table["arm"] = np.random.default_rng(1).integers(2, size=600)
    table["mediator"] += table.arm
    table["outcome"] += table.mediator + table.before
    tiers = [["before"], ["mediator"], ["outcome", "untouched"]]
    return table, Knowledge(tiers, randomized=["arm"])


def test_a_trials_effects_are_all_listed_and_need_no_graph(mediated):
    table, known = mediated
    first, *others = (
        analyze(table, knowledge=known, n_jobs=1, **settings).effects.query("cause == 'arm'")
        for settings in ({"resamples": 3}, {"resamples": 50}, {"resamples": 3, "learner": "boss"})
    )
    first = first.set_index("effect").sort_index()
    for other in others:
        pd.testing.assert_frame_equal(other.set_index("effect").sort_index(), first)
    assert first["adjusted_for"].to_dict() == dict.fromkeys(table.columns[1:4], "before")
    assert first.size_low["outcome"] < 1 < first.size_high["outcome"]
    assert first.probability["untouched"] < 0.5 < 0.99 < first.probability["outcome"] < 1


def test_imbalance_is_noted_and_is_no_claim(mediated):
    table, known = mediated
    assert "Imbalance" not in prose(analyze(table, knowledge=known, **QUICK))
    result = analyze(table.assign(before=table.before + table.arm), knowledge=known, **QUICK)
    assert "Imbalance: the randomised 'arm' goes with 'before'" in prose(result)
    assert result.pag.edge("arm", "before") is None


def test_a_trials_probability_is_true_about_as_often_as_it_says():
    rng, found = np.random.default_rng(0), []
    known = constrain(Knowledge(randomized=["arm"]), ["arm", "outcome"])
    for _ in range(600):
        arm, difference = rng.integers(2, size=200), rng.choice([0, rng.normal(0, 0.5)])
        table = pd.DataFrame({"arm": arm, "outcome": difference * arm + rng.normal(size=200)})
        found.append((trial(Regressions(table), known, 0, 1).probability, difference != 0))
    said, true = np.array(found).T
    for band in (said < 0.5, said >= 0.8):
        assert true[band].mean() == pytest.approx(said[band].mean(), abs=0.07)
    assert (said[true == 0] >= 0.8).mean() < 0.03
