"""G-squared against pcalg's own tests, where those are right."""

import numpy as np
import pandas as pd
import pytest
from helpers import FAULTS, REFERENCE, noise

from marginal import analyze, compare, learn_pag, read_table
from pcalg_bridge import PAG, FciOptions, InputError, fci
from pcalg_bridge.independence import checked_table
from pcalg_bridge.session import embedded, p_value

G_SQUARED = FciOptions(test="g-squared")
DISCRETE = pd.read_csv(REFERENCE / "r" / "discrete.csv")
pytestmark = pytest.mark.filterwarnings("ignore:There were too few rows")


def pcalgs(name, codes, size):
    arguments = {
        "x": 1,
        "y": 2,
        "S": np.arange(size) + 3,
        "statistic": {"dm": codes, "adaptDF": False},
    }
    return embedded.call("pcalg_call", name=name, arguments=arguments)[0]


@pytest.mark.parametrize("size", range(7))
def test_equals_pcalg_up_to_four_and_its_binary_test_beyond(size):
    rng = np.random.default_rng(size)
    levels = [3, 4, 2, 3, 2, 2] if size < 5 else [2] * 8
    codes = np.column_stack([rng.integers(k, size=2000) for k in levels])
    ours = p_value(checked_table(codes, G_SQUARED).full, 0, 1, np.arange(size) + 2)
    assert ours == pytest.approx(pcalgs("disCItest" if size < 5 else "binCItest", codes, size))
    assert ours < 0.999


def test_pcalgs_own_test_is_blind_beyond_four():
    """The reason for our own. If this fails, pcalg has been corrected."""
    codes = np.random.default_rng(0).integers(2, size=(500, 7))
    codes[25:, 1] = codes[25:, 0]
    assert pcalgs("disCItest", codes, 5) == 1
    assert p_value(checked_table(codes, G_SQUARED).full, 0, 1, np.arange(2, 7)) < 1e-50


@pytest.mark.parametrize("learn", [fci, learn_pag])
def test_six_parents(learn):
    table = read_table(FAULTS / "tables" / "six-parents.csv")
    assert learn(table, G_SQUARED) == PAG.from_edges(f"{parent} o-> y" for parent in "abcdef")


@pytest.mark.parametrize("learn", [fci, learn_pag])
def test_question_marks_are_gaps(learn):
    table = read_table(FAULTS / "tables" / "question-marks.csv")
    edges = ["rain o-> growth", "sun o-> growth", "growth --> crop", "crop --> income"]
    with pytest.warns(UserWarning, match="cells are missing.*rows that hold all of its columns"):
        assert learn(table, G_SQUARED) == PAG.from_edges(edges)


def test_a_test_with_gaps_is_the_test_on_the_rows_that_hold_its_columns():
    gappy = DISCRETE.mask(np.random.default_rng(0).random(DISCRETE.shape) < 0.1)
    whole = gappy.iloc[:, :3].dropna()
    ours, expected = (
        p_value(checked_table(t, G_SQUARED).full, 0, 1, np.array([2])) for t in (gappy, whole)
    )
    assert ours == pytest.approx(expected)


def test_level_labels_change_nothing():
    pag = fci(DISCRETE, G_SQUARED)
    assert pag.edges
    for relabelled in (DISCRETE + 1, 7 - 3 * DISCRETE, "level " + DISCRETE.astype(str)):
        assert fci(relabelled, G_SQUARED) == pag
    with pytest.raises(InputError, match="for categories"):
        fci(noise(100), G_SQUARED)
    with pytest.raises(InputError, match="'f' duplicates 'a', up to its labels"):
        fci(DISCRETE.assign(f=(2 - DISCRETE.a).mask(DISCRETE.index < 9)), G_SQUARED)


@pytest.mark.parametrize("engine", ["fast", "pcalg"])
def test_a_test_that_cannot_be_run_separates_nothing_unless_asked(engine):
    rng = np.random.default_rng(0)
    common = rng.integers(3, size=(100, 1))  # A set of one would need 120 rows.
    table = pd.DataFrame(
        np.where(rng.random((100, 3)) < 0.8, common, rng.integers(3, size=(100, 3)))
    )
    with pytest.warns(UserWarning, match="for 3 pair.*separate nothing"):
        assert len(learn_pag(table, G_SQUARED, engine=engine).edges) == 3
    with pytest.warns(UserWarning, match="for 3 pair.*As in pcalg"):
        options = FciOptions(test="g-squared", untestable="independent")
        assert not learn_pag(table, options, engine=engine).edges


def test_compare_reports_untested_sets_as_analyze_does():
    table, options = DISCRETE.head(100), FciOptions.paper(test="g-squared")
    result = analyze(table, options, resamples=3, n_jobs=1)
    rows = compare(table, options, variants=["mfci"], alphas=[0.05], resamples=3, n_jobs=1)
    untested = sum(fit.skipped_tests for fit in result.fits if fit.kind != "bootstrap")
    assert rows["untested_sets"].iloc[0] == untested > 0
    assert "too few rows for some G-squared tests" in " ".join(result.notes)
