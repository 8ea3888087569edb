"""Clusters and lags as a user meets them: in each function and command, with both engines."""

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

import marginal
from marginal._analysis import findings_of
from pcalg_bridge import FciOptions, InputError, Knowledge

FILES = ROOT / "tests" / "faults" / "rows"
FEW = {"resamples": 3, "n_jobs": 1, "progress": False}
BY_FIRM = {"cluster": "firm", "time": "year"}


@pytest.fixture(scope="module")
def firms():
    """Ads raise sales a year later, and a firm's size raises both."""
    rng = np.random.default_rng(0)
    size, ads, sales = rng.normal(size=(40, 1)), *rng.normal(size=(2, 40, 9))
    sales[:, 1:] += 0.8 * ads[:, :-1]
    table = pd.DataFrame({"ads": (ads + 2 * size).ravel(), "sales": (sales + 2 * size).ravel()})
    table["firm"], table["year"] = np.repeat(range(40), 9), np.tile(range(2001, 2010), 40)
    table.loc[::17, "sales"] = np.nan
    return table.assign(listed=table.firm % 2)


@pytest.mark.parametrize("test", ["fisher-z", "spearman", "mixed"])
@pytest.mark.parametrize("rows", [{"cluster": "firm"}, BY_FIRM], ids=["clusters", "panel"])
def test_both_engines_agree_on_every_resample(firms, test, rows):
    table = firms.astype({"listed": "category"}) if test == "mixed" else firms
    result = marginal.analyze(table, FciOptions.paper(test=test), verify=99, **rows, **FEW)
    assert result.verification["compared"] >= 8 and not result.verification["timed_out"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("engine", ["fast", "pcalg"])
def test_learn_pag_finds_the_lagged_cause_alone(firms, engine):
    pag = marginal.learn_pag(firms, FciOptions(alpha=0.01), engine=engine, **BY_FIRM)
    assert pag.nodes == ("ads", "sales", "listed", "ads[t-1]", "sales[t-1]")
    assert str(pag) == "ads[t-1] o-> sales"


@pytest.mark.parametrize("rows", [{"cluster": "firm"}, BY_FIRM], ids=["clusters", "panel"])
def test_the_order_of_the_rows_plays_no_part(firms, rows):
    tables = (firms, firms.sample(frac=1, random_state=0))
    one, other = (marginal.analyze(table, **rows, **FEW) for table in tables)
    pd.testing.assert_frame_equal(one.ranking, other.ranking, check_exact=True)
    assert [fit.relations.pag for fit in one.fits] == [fit.relations.pag for fit in other.fits]


def test_a_stored_result_says_how_its_rows_were_arranged(firms, tmp_path):
    marginal.analyze(firms, **BY_FIRM, **FEW).save(tmp_path)
    result = marginal.load_result(tmp_path)
    settings = findings_of(result).main.settings
    assert (settings.clusters, settings.lags, settings.node_lags) == (40, 1, [0, 0, 0, 1, 1])
    said = result.methods
    assert "40 clusters (firm)" in said and "each firm's own level" in said
    assert "redrew whole clusters" in said
    assert not findings_of(result).unaided


def test_the_unaided_run_loses_the_tiers_but_not_the_order_in_time(firms):
    tiers = Knowledge([["sales"], ["ads"]])
    told, untold = (marginal.analyze(firms, knowledge=k, **BY_FIRM, **FEW) for k in (tiers, None))
    assert findings_of(told).unaided[0].relations.pag == untold.pag
    assert findings_of(told).unaided[0].relations.matrix[0, 3] == -1


def test_compare_runs_boss_beside_fci(firms):
    rows = marginal.compare(firms, variants=["mfci"], learners=["boss"], **BY_FIRM, **FEW)
    assert set(rows.variant) == {"mfci", "boss"} and "ads[t-1]" in set(rows.scores.cause)
    assert any("each firm's own level" in note for note in rows.notes)


def test_categories_get_the_mixed_test_and_what_cannot_work_is_refused(firms):
    words = (firms[["ads", "sales", "listed"]] > 0).assign(firm=firms.firm)
    assert marginal.analyze(words, cluster="firm", **FEW).settings["options"]["test"] == "mixed"
    refused = {
        "the g-squared test takes rows as independent": {"options": FciOptions(test="g-squared")},
        "a test of your own takes rows as": {"options": FciOptions(test=lambda *_: 1.0)},
        "a learner of your own .* no cluster": {"learner": marginal.learn_pag},
        "the truth must say how many steps": {"lags": 1, "truth": [("ads", "sales")]},
    }
    for message, arguments in refused.items():
        with pytest.raises(InputError, match=message):
            marginal.analyze(words, cluster="firm", **arguments, **FEW)


def test_the_commands_take_the_flags(cli, tmp_path):
    river = FILES / "river.csv"
    code, out, _ = cli("pag", river, "--lags", 1)
    assert code == 0 and "rain[t-1] --> river" in out.replace("o->", "-->")
    few = ("--lags", 1, "--resamples", 2, "--jobs", 1)
    assert cli("compare", river, "--variants", "ifci", *few)[0] == 0
    assert cli("analyze", river, "--out", tmp_path, *few)[0] == 0
    assert "rain[t-1]" in marginal.load_result(tmp_path).pag.nodes


def test_a_cluster_trial_is_told_to_name_its_clusters(cli):
    trial = (FILES / "cluster-trial.csv", "--randomized", "arm")
    code, _, error = cli("pag", *trial)
    assert code == 2 and error.rstrip().endswith("To go on, add: --cluster clinic")
    assert cli("pag", *trial, "--cluster", "clinic")[0] == 0


def advice_on(table, **arguments):
    with pytest.raises(InputError) as error:
        marginal.analyze(table, **arguments, **FEW)
    return error.value.advice or str(error.value)


def test_a_refusal_advises_what_fits_the_study(firms):
    plain = firms[["ads", "sales", "listed"]]
    names = [f"F{k // 4}" for k in range(len(plain))]
    assert advice_on(plain.assign(firm=names), as_is=["firm"]).endswith("add: --cluster firm")
    days = pd.date_range("2020-01-01", periods=len(plain))
    assert advice_on(plain.assign(day=days)).endswith("add: --time day")
    births = days[np.random.default_rng(0).integers(len(days), size=len(days))]
    assert advice_on(plain.assign(born=births)).endswith("add: --drop born")
    copied = firms.assign(cents=100 * firms.ads)
    assert advice_on(copied, **BY_FIRM).endswith("add: --drop cents")
    assert advice_on(copied, outcome="cents", **BY_FIRM).endswith("add: --drop ads")


def test_a_refusal_under_lags_names_the_columns_of_the_file(firms):
    series = firms[["ads", "sales", "listed"]].assign(listed=firms.ads**2)
    assert advice_on(series.assign(day=range(len(series))), lags=1).endswith("add: --time day")
    assert advice_on(series.assign(before=series.ads.shift()), lags=1).endswith("--drop before")
    months = [f"m{k % 12}" for k in range(len(series))]
    assert advice_on(series.assign(month=months), lags=1).endswith("add: --drop month")
    series.loc[0, "ads"] = np.inf
    assert advice_on(series, lags=1).endswith("add: --drop ads")


def test_of_a_column_for_each_arm_the_control_is_to_go(firms):
    arms = pd.get_dummies(firms.firm % 3).astype(int).set_axis(["a", "b", "control"], axis=1)
    advice = advice_on(arms.assign(y=firms.ads), knowledge=Knowledge(randomized=list(arms)))
    assert "leave out the control's column" in advice and "add:" not in advice


def test_levels_beside_their_numbers_are_not_taken_for_clusters(firms):
    years = np.random.default_rng(0).integers(8, size=len(firms))
    table = firms[["ads", "sales"]].assign(degree=[f"d{k}" for k in years], years=years)
    assert advice_on(table).endswith("add: --drop years")
