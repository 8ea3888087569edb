"""Questions that few tables raise, each against the truth that made its table."""

import time

import numpy as np
import pandas as pd
import pytest
from handmade import prose
from helpers import noise

from marginal import analyze
from marginal._analysis import findings_of
from pcalg_bridge import PAG, FitTimeout, InputError

QUICK = {"resamples": 5, "n_jobs": 1}
ASKED = {"exposure": "x", "outcome": "y", **QUICK}


def covers(result, truth, row=0):
    return result.estimates.size_low[row] < truth < result.estimates.size_high[row]


def trial():
    table = noise(600, "zxmy")
    table["x"] = (table.x > 0).astype(int)
    table["m"] += table.x
    table["y"] += 0.5 * table.m + table.z
    return table, {"randomized": ["x"], "tiers": [["z"], ["m", "y"]], **ASKED}


def test_a_trial_with_a_dag_is_not_adjusted_for_its_mediator():
    table, asked = trial()
    result = analyze(table, dag=[("z", "y"), ("x", "m"), ("m", "y")], **asked)
    (by_the_dag,) = result.estimates.index[result.estimates.adjustment == "your DAG"]
    assert covers(result, 0.5) and covers(result, 0.5, by_the_dag)
    assert result.estimates.adjusted_for[by_the_dag] == "z"


def test_a_trial_whose_outcome_holds_a_missing_code_is_asked_about():
    table, asked = trial()
    table.loc[:20, "y"] = 999
    assert "Add --missing y=999" in analyze(table, **asked).estimates.withheld[0]


def test_with_too_few_rows_the_learned_graphs_choose_what_to_adjust_for():
    table = noise(40, [*(f"z{k}" for k in range(24)), "x", "y"])
    table["x"] += 2 * table.z0
    table["y"] += table.x + 2 * table.z0
    result = analyze(table, tiers=[["z*"], ["x"], ["y"]], **ASKED)
    assert result.estimates.adjustment[0] == "learned graphs" and covers(result, 1)


def test_the_survival_curves_of_a_dose_are_those_of_its_quartiles():
    table, rng = noise(4000, "zx"), np.random.default_rng(1)
    table = table.assign(y=rng.exponential(np.exp(-0.5 * table.x)), died=1)
    result = analyze(table, event="died", tiers=[["z"], ["x"], ["y"]], **ASKED)
    survival = findings_of(result).question.details.survival
    assert list(map(float, survival.curves)) == pytest.approx([-0.674, 0.674], abs=0.06)
    for dose, shares in survival.curves.items():
        truth = np.exp(-np.array(survival.times) * np.exp(0.5 * float(dose)))
        np.testing.assert_allclose(shares, truth, atol=0.03)


def test_a_column_that_time_alone_sets_is_refused():
    table = noise(600, "xy").assign(year=np.arange(600) % 6 + 2000)
    with pytest.raises(InputError, match="time alone sets how 'law' changes"):
        analyze(table.assign(law=(table.year > 2002).astype(int)), time="year", **QUICK)


def test_two_items_of_one_scale_get_no_size():
    table = noise(600, "fabcdxy")
    items = (0.8 * table.drop(columns="f")).add(table.f + 3, axis=0).round().clip(1, 5)
    result = analyze(items, tiers=[[*"abcd"], ["x"], ["y"]], **ASKED)
    assert "look like items of a questionnaire" in result.estimates.withheld[0]


def test_a_computed_outcome_is_asked_about_in_whole_sentences():
    table = noise(600, "hxe") * [0.08, 10, 1] + [1.7, 70, 0]
    result = analyze(table.assign(y=table.x / table.h**2), **ASKED)
    assert "If it was computed, add --drop h" in prose(result)


def test_with_lags_an_effect_within_one_step_needs_an_order():
    table = noise(600, "xyw")
    for k in range(1, 600):
        table.y.iat[k] += 0.6 * table.y.iat[k - 1] + 0.8 * table.x.iat[k]
    assert "y has no known order within one step" in prose(analyze(table, lags=1, **ASKED))
    assert covers(analyze(table, lags=1, tiers=[["x"], ["y", "w"]], **ASKED), 0.8)


def test_a_run_whose_resamples_pass_their_limit_has_no_result():
    def learner(table: pd.DataFrame):
        time.sleep(0 if table.shape == (50, 4) else 5)
        return PAG.from_edges([], table.columns)

    with pytest.raises(FitTimeout, match="2 of 2 marginal fits failed"):
        analyze(noise(), learner=learner, time_limit=0.2, resamples=2, n_jobs=1)
