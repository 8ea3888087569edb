"""In table.csv, a causes x and y, and x raises y: by 0.37 in this sample, given a."""

import pandas as pd
import pytest
from helpers import ROOT

from marginal import analyze, read_table
from marginal.inputs import Stated, prepare

GRAPHS = ROOT / "tests" / "faults" / "graphs"
FEW = {"resamples": 3, "n_jobs": 1}
ASKED = {"exposure": "x", "outcome": "y"}


@pytest.fixture(scope="module")
def table():
    return read_table(GRAPHS / "table.csv")


@pytest.mark.parametrize(
    "name",
    ["list.dot", "labels.dot", "case.dagitty", "model-code.txt", "graph.gml", "roles.dagitty"],
)
def test_the_dag_of_each_file_gives_the_effect(table, name):
    asked = {} if name in ("model-code.txt", "roles.dagitty") else ASKED
    result = analyze(table, dag=GRAPHS / name, **asked, **FEW)
    first = result.estimates.iloc[0]
    assert (first["cause"], first["effect"], first["adjusted_for"]) == ("x", "y", "a")
    assert first["size"] == pytest.approx(0.37, abs=0.02)
    assert len(result.dag_check) == 3 and not result.dag_check["violated"].any()


@pytest.mark.parametrize(
    ("marks", "flags", "asked", "is_said"),
    [
        ("X [exposure] y [outcome]", {}, ("x", "y"), False),
        ("x [exposure] y [outcome]", {"exposure": "a"}, ("a", "y"), False),
        ("x [exposure] y [outcome]", {"outcome": "z"}, ("x", "z"), False),
        ("x [exposure] y [outcome]", {"outcome": "x"}, (None, "x"), False),
        ("x [exposure] y [outcome]", {"exposure": "y", "outcome": "x"}, ("y", "x"), False),
        ("x [exposure] a [exposure] y [outcome]", {}, (None, None), True),
        ("x [exposure] a [exposure] y [outcome]", {"exposure": "a"}, ("a", "y"), False),
        ("u [exposure] y [outcome]", {}, (None, None), True),
        ("x [exposure]", {}, (None, None), True),
    ],
)
def test_marks_stand_for_the_flags_that_are_not_given(
    table, marks, flags, asked, is_said, tmp_path
):
    (tmp_path / "dag").write_text(f"dag {{ {marks} a -> x -> y a -> y z }}")
    inputs = prepare(table, Stated(dag=tmp_path / "dag", **flags))
    assert (inputs.question.exposure, inputs.question.outcome) == asked
    assert any(getattr(note, "kind", "") == "unknown name" for note in inputs.notes) == is_said


def test_no_cell_of_the_check_opens_as_a_formula(tmp_path):
    table = read_table(GRAPHS / "formula.csv")
    analyze(table, dag=GRAPHS / "formula.dagitty", **FEW).save(tmp_path)
    cells = pd.read_csv(tmp_path / "dag_check.csv")[["a", "b", "given", "mend"]].fillna("")
    assert cells["given"].str.startswith("'=1+1").any()
    assert cells["mend"].str.startswith("'=1+1").any()
    assert not cells.stack().str.startswith("=").any()
