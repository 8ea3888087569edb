"""The bridge against outputs that R made on its own."""

import math
import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, ROOT, json_lines, marks, published_runs

from marginal import learn_pag
from pcalg_bridge import FciOptions, fci, read_pag
from pcalg_bridge.independence import checked_table
from pcalg_bridge.session import run_learner

CASES = json_lines("pcalg-fci.jsonl")


def slow_if_large(case):
    """pcalg needs up to a minute for one of these. The fast engine runs them all, below."""
    return pytest.param(case, marks=pytest.mark.slow if len(case["correlation"]) > 10 else ())


@pytest.mark.parametrize("case", list(map(slow_if_large, CASES)), ids=lambda case: case["id"])
def test_bridge_equals_published_runs(case):
    for options, amat in published_runs(case):
        assert np.array_equal(fci(case["correlation"], options, n=case["n"]).amat, amat), options


def test_fast_engine_equals_all_published_runs():
    runs = [(case, *run) for case in CASES for run in published_runs(case)]
    assert len(runs) == 492
    for case, options, amat in runs:
        pag = learn_pag(case["correlation"], options, engine="fast", n=case["n"])
        assert np.array_equal(pag.amat, amat), (case["id"], options)


@pytest.mark.filterwarnings("ignore:There were too few rows")
@pytest.mark.parametrize("name", ["sparse", "dense", "hidden", "skewed", "discrete"])
def test_both_engines_equal_the_r_script(name):
    table = pd.read_csv(REFERENCE / "r" / f"{name}.csv")
    fits = pd.read_csv(REFERENCE / "r" / "fits.csv").query("table == @name")
    assert len(fits) == 20
    for fit in fits.itertuples():
        options = (FciOptions.paper if fit.paper else FciOptions)(
            fit.variant,
            alpha=fit.alpha,
            test=fit.test,
            untestable="independent",  # The script calls pcalg's own disCItest.
            selection_bias=fit.selection_bias,
            max_set_size=None if math.isinf(fit.max_set_size) else int(fit.max_set_size),
            max_pdsep_size=None if math.isinf(fit.max_pdsep_size) else int(fit.max_pdsep_size),
        )
        assert np.array_equal(fci(table, options).amat, marks(fit.amat.split())), options
        assert np.array_equal(learn_pag(table, options).amat, marks(fit.amat.split())), options


@pytest.mark.parametrize("learner", ["rfci", "fci+", "pc"])
def test_the_other_learners_equal_the_r_script(learner):
    runs = pd.read_csv(REFERENCE / "r" / "learners.csv").query("learner == @learner")
    assert len(runs) == 10
    for run in runs.itertuples():
        table, expected = pd.read_csv(REFERENCE / "r" / f"{run.table}.csv"), marks(run.amat.split())
        if learner == "pc":  # In amat.cpdag, a --> b is a 1 in the row of b alone.
            expected = np.array([[0, 2], [3, 1]])[expected, expected.T]
        options = FciOptions(alpha=run.alpha, test=run.test, untestable="independent")
        pag = run_learner(learner, checked_table(table, options).full, options)
        assert np.array_equal(pag.amat, expected), run


def test_reads_the_matrix_that_r_saves():
    table = pd.read_csv(REFERENCE / "r" / "dense.csv")
    assert read_pag(REFERENCE / "r" / "dense-ifci-amat.csv") == fci(table)


def test_committed_outputs_are_what_the_script_writes(tmp_path):
    subprocess.run(["Rscript", "tests/reference/write_reference.R", tmp_path], cwd=ROOT, check=True)
    committed = {path.name: path.read_text() for path in (REFERENCE / "r").iterdir()}
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == committed
