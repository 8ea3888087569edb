"""Tables with missing cells."""

import numpy as np
import pandas as pd
import pytest
from helpers import noise, with_gaps
from scipy import stats

from marginal import analyze, learn_pag
from pcalg_bridge import PAG, FciOptions, InputError, fci
from pcalg_bridge.independence import Gaps, checked_table
from pcalg_bridge.session import p_value


def chain(rng, rows):
    """x <- z -> y, and cells of x and y that go missing more often where z is high."""
    z, x, y = rng.normal(size=(3, rows))
    whole = pd.DataFrame({"x": x + z, "y": y + z, "z": z})
    hidden = rng.random((rows, 3)) < np.outer(z > 0, [0.6, 0.4, 0])
    return whole, whole.mask(hidden)


def test_equals_the_closed_form_for_one_column_with_gaps():
    """Anderson's factorization: the regression from complete rows, and z's variance from all."""
    table = chain(np.random.default_rng(0), 5000)[1][["x", "z"]]
    rows = table.dropna()
    slope = rows.cov().at["x", "z"] / rows.z.var()
    explained = slope**2 * table.z.var(ddof=0)
    expected = np.sqrt(explained / (explained + (rows.x - slope * rows.z).var(ddof=0)))
    sample = checked_table(table, FciOptions()).full
    assert sample.matrix[0, 1] == pytest.approx(expected, abs=2e-4)
    assert abs(rows.corr().iat[0, 1] - expected) > 0.01
    effective = len(rows) * rows.z.var(ddof=0) / table.z.var(ddof=0)
    assert sample.shared[0, 1] == pytest.approx(effective) and effective < len(rows)


@pytest.mark.parametrize("test", ["fisher-z", "spearman", "mixed"])
def test_a_resample_is_estimated_from_its_own_rows(test):
    rng, options = np.random.default_rng(0), FciOptions(test=test)
    table, rows = chain(rng, 400)[1], rng.integers(400, size=400)
    checked = checked_table(table, options)
    drawn, expected = checked.resample(rows, [2, 0]), checked_table(table.iloc[rows], options).full
    expected = expected.subset([2, 0])
    assert np.array_equal(drawn.shared, checked.full.subset([2, 0]).shared)
    moved = abs(checked.full.matrix[2, 0] - expected.matrix[0, 1])
    assert abs(drawn.matrix[0, 1] - expected.matrix[0, 1]) < min(0.002, moved / 4)


def test_size_is_alpha_when_gaps_depend_on_another_column():
    rng, trials = np.random.default_rng(0), 400
    samples = (checked_table(chain(rng, 300)[1], FciOptions()).full for _ in range(trials))
    rejected = sum(p_value(sample, 0, 1, np.array([2])) < 0.05 for sample in samples)
    assert stats.binomtest(rejected, trials, 0.05).pvalue > 0.001


@pytest.mark.parametrize("learn", [fci, learn_pag])
def test_a_single_fit_says_what_is_missing_and_what_is_assumed(learn):
    table = chain(np.random.default_rng(1), 500)[1]
    counts = table.isna().sum()
    with pytest.warns(UserWarning, match=f"{counts.x} in 'x', {counts.y} in 'y'.*at random"):
        assert (
            learn(table) == learn(table.astype("Float64")) == PAG.from_edges(["x o-o z", "y o-o z"])
        )


def test_a_pair_with_few_shared_rows_is_named():
    table = noise(200)
    table = table.assign(a=table.a.mask(table.index < 90), b=table.b.mask(table.index >= 110))
    assert "Few rows hold both of 'a' and 'b' (20)" in " ".join(analyze(table, resamples=2).notes)


def test_gaps_reach_a_users_code_only_on_request():
    table, seen = with_gaps(noise(), np.random.default_rng(0)), []

    def test(rows, *_):
        seen.append(rows.isna().any(axis=None))
        return 1.0

    def learner(rows):
        return PAG.from_edges([], rows) if test(rows) else None

    quick = {"resamples": 1, "n_jobs": 1}
    for settings, changes in [({}, {"test": test}), ({"learner": learner}, {})]:
        with pytest.raises(InputError, match="keep_missing"):
            analyze(table, FciOptions(**changes), **settings, **quick)
        seen.clear()
        analyze(table, FciOptions(keep_missing=True, **changes), **settings, **quick)
        assert seen and all(seen)


def test_a_common_pattern_of_gaps_gives_what_its_single_rows_do(monkeypatch):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(30_000, 4)) @ rng.normal(size=(4, 4)) + 50
    values[values[:, 0] > 50, 1] = np.nan
    values[rng.random(values.shape) < 0.02] = np.nan
    counts = rng.exponential(size=len(values)) * (rng.random(len(values)) < 0.6)
    at_once = Gaps(values)
    assert at_once._common
    monkeypatch.setattr("pcalg_bridge.independence.gaps._COMMON_CELLS", np.inf)
    one_by_one = Gaps(values).covariance(values, counts)
    np.testing.assert_allclose(at_once.covariance(values, counts), one_by_one, rtol=1e-8)
