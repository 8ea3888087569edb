"""The answers of R's dagitty 0.3-4, which tests/reference/write_dagitty_reference.R stored."""

import networkx as nx
import pandas as pd
import pytest
from helpers import json_lines

from marginal.dag import adjustment_set, check_dag
from marginal.inputs import users_dag
from pcalg_bridge import FciOptions
from pcalg_bridge.independence import checked_table

CASES = json_lines("dagitty.jsonl")


@pytest.fixture(params=range(len(CASES)))
def case(request, tmp_path):
    case, path = CASES[request.param], tmp_path / "drawn.dagitty"
    path.write_text(case["dag"])
    return case | {"dag": users_dag(path, case["observed"])}


def test_each_separable_pair_gets_one_of_dagittys_tests(case):
    matrix = pd.DataFrame(case["correlation"], case["observed"], case["observed"])
    check = check_dag(checked_table(matrix, FciOptions(), case["rows"]), case["dag"])
    theirs = {(frozenset(test["pair"]), frozenset(test["given"])): test for test in case["tests"]}
    pairs = [frozenset((row.a, row.b)) for row in check.independences]
    assert len(pairs) == len(set(pairs)) and set(pairs) == {pair for pair, _ in theirs}
    for pair, row in zip(pairs, check.independences, strict=True):
        test = theirs[pair, frozenset(row.given)]
        assert row.p_value == pytest.approx(test["p_value"], rel=1e-6)
        assert row.strength == pytest.approx(test["estimate"], abs=1e-7)


def test_an_adjustment_set_is_valid_and_found_wherever_one_exists(case):
    for question in case["questions"]:
        x, y, valid = question["exposure"], question["outcome"], question["valid"]
        below = nx.descendants(case["dag"].graph(), x) & set(case["dag"].observed)
        assert sorted(below) == question["descendants"]
        assert bool(question["minimal"]) == bool(valid)
        for usable in (case["observed"], case["observed"][::2], []):
            found = adjustment_set(case["dag"], x, y, usable)
            allowed = set(usable) - set(question["descendants"])
            if found is None:
                assert not any(set(letters) <= allowed for letters in valid)
            else:
                assert "".join(found) in valid and set(found) <= allowed


def test_the_stored_cases_are_of_every_kind():
    questions = [question for case in CASES for question in case["questions"]]
    assert sum("[latent]" in case["dag"] for case in CASES) >= 15
    assert sum(not question["valid"] for question in questions) >= 15
    assert sum(bool(q["valid"]) and "" not in q["valid"] for q in questions) >= 15
    assert sum(test["p_value"] < 0.001 for case in CASES for test in case["tests"]) >= 15
