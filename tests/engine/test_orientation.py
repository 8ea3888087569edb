"""The compiled orientation against pcalg's udag2pag, and both against knowledge."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import json_lines, published_runs
from oracles import ancestors
from skeletons import Case, case_of_search, compare, compiled, random_case, searched_case

from marginal.engine import REASONS
from marginal.engine.kernels.budget import limited
from pcalg_bridge import PAG, FciOptions, FitTimeout, Mark, session
from pcalg_bridge.graphs import Knowledge, constrain

NO_ROWS = np.empty((0, 3), int)


def small_case(pairs, colliders="", selection_bias=False, **knowledge):
    """Variables are letters. Each separating set holds all but the middles of `colliders`."""
    nodes = sorted(set(pairs) - {" "})

    def numbered(words):
        return [[nodes.index(letter) for letter in word] for word in words.split()]

    p = len(nodes)
    adjacent, members = np.zeros((p, p), bool), np.ones((p, p, p), bool)
    for x, y in numbered(pairs):
        adjacent[x, y] = adjacent[y, x] = True
    for a, b, c in numbered(colliders):
        members[min(a, c), max(a, c), b] = False
    sepsets = np.argwhere(members & np.triu(~adjacent, 1)[:, :, None])
    parts = {part: [list(word) for word in words] for part, words in knowledge.items()}
    constraints = constrain(Knowledge(**parts), nodes) if parts else None
    return Case(adjacent, sepsets, NO_ROWS, FciOptions(selection_bias=selection_bias), constraints)


def edges_of(case):
    amat, _ = compiled(case)
    assert np.array_equal(amat, session.orient(*case))
    return str(PAG.from_amat(amat, "abcdefgh"[: len(amat)])).split("\n")


def test_equals_the_published_runs():
    for case in json_lines("pcalg-fci.jsonl"):
        for options, amat in published_runs(case):
            found, _ = compiled(case_of_search(case["correlation"], case["n"], options))
            assert np.array_equal(found, amat), (case["id"], options)


def test_equals_pcalg_and_every_rule_fires():
    fired, declined = Counter(), set()
    for seed in range(600):
        case = (random_case if seed % 8 else searched_case)(np.random.default_rng(seed))
        equal, reasons = compare(case)
        assert equal, seed
        fired += reasons
        if reasons["declined"]:
            declined.add((case.options.prevent_cycles, case.constraints is not None))
    assert set(fired) == set(REASONS) - {"unshown"}  # That takes a table: see test_knowledge.py.
    assert declined == {(True, False), (False, True), (True, True)}


def test_equals_pcalg_on_more_than_64_variables():
    rng = np.random.default_rng(0)
    for _ in range(3):
        case = random_case(rng, smallest=66, largest=70, most_neighbours=3)
        assert compare(case)[0]


@pytest.mark.parametrize(
    ("case", "mark", "reason"),
    [
        (small_case("ab bc ac", required=["ab"]), "ba", "knowledge"),
        (small_case("ac bc cd", "acb"), "ac", "collider b"),
        (small_case("ac bc cd", "acb"), "dc", "R1 a"),
        (small_case("ac bc cd ad", "acb"), "ad", "R2 c"),
        (small_case("ab bc ad cd bd", "abc"), "db", "R3 a c"),
        (small_case("ad ab ac bc", "dab"), "cb", "R4 d c"),
        (small_case("ab bc cd ad", selection_bias=True), "cd", "R5 b a"),
        (small_case("ab bc cd ad de", selection_bias=True), "ed", "R6 a"),
        (small_case("ab bc cd ad de ef", selection_bias=True), "fe", "R7 d"),
        (small_case("ab bc ac ad cd", required=["bc"], forbidden=["ad", "cd"]), "ca", "R8 b"),
        (small_case("ab ac bd cd", "bdc"), "db", "R9 a"),
        (small_case("ab ac bd cd ad", "bdc", required=["bd", "cd"]), "da", "R10 b c"),
    ],
)
def test_reasons_name_the_variables_that_the_rule_used(case, mark, reason):
    rule, *used = compiled(case)[1]["abcdef".index(mark[0]), "abcdef".index(mark[1])]
    assert " ".join([REASONS[rule], *("abcdef"[node] for node in used if node >= 0)]) == reason


def test_a_later_tier_gives_an_arrowhead_and_no_tail():
    assert edges_of(small_case("ab bc", tiers=["a", "b"])) == ["a o-> b", "b --> c"]


def test_a_collider_does_not_overwrite_a_required_edge():
    assert edges_of(small_case("ab bc", "abc", required=["ba"])) == ["b --> a", "c o-> b"]


def test_no_directed_path_runs_against_the_tiers():
    case = small_case("ac bc cd de", "acb", tiers=["e", "c"])
    assert edges_of(case) == ["a o-> c", "b o-> c", "c --> d", "d o-> e"]
    assert compiled(case)[1][4, 3].tolist() == [REASONS.index("declined"), 2, 4]


def test_the_picture_never_contradicts_knowledge():
    rng = np.random.default_rng(1)
    for case in (random_case(rng) for _ in range(1000)):
        if (known := case.constraints) is not None:
            amat, reasons = compiled(case)
            given = case.adjacent & (known.marks() != Mark.CIRCLE)
            assert np.array_equal(amat[given], known.marks()[given])
            assert np.array_equal(reasons[:, :, 0] == REASONS.index("knowledge"), given)
            assert not (ancestors(amat) & known.ruled_out).any()
            assert not (known.ancestor & (amat.T == Mark.ARROW)).any()
            assert not (case.options.prevent_cycles and PAG.from_amat(amat).find_cycles())


def test_a_graph_with_exponentially_many_paths():
    """In ``0 o-> 1 <-o 2``, rule 9 searches from 2 through 60 layers of two, and finds no path."""
    layer = np.array([0, 1, 2, *np.repeat(range(3, 63), 2)])
    adjacent = abs(layer[:, None] - layer) == 1
    sepsets = np.argwhere(np.triu(~adjacent, 1)[:, :, None] & (layer != 1))
    amat, _ = compiled(Case(adjacent, sepsets, NO_ROWS, FciOptions()))
    assert np.argwhere(amat > Mark.CIRCLE).tolist() == [[0, 1], [2, 1]]


def test_the_time_limit_ends_a_long_orientation():
    adjacent = np.triu(np.random.default_rng(0).random((200, 200)) < 0.5, 1)
    case = Case(adjacent | adjacent.T, NO_ROWS, NO_ROWS, FciOptions())
    with pytest.raises(FitTimeout):
        limited(1e-9, lambda budget: compiled(case, budget))


def test_threads_share_nothing():
    rng = np.random.default_rng(2)
    cases = [random_case(rng, largest=30) for _ in range(60)]
    with ThreadPoolExecutor(4) as pool:
        for case, (amat, _) in zip(cases, pool.map(compiled, cases), strict=True):
            assert np.array_equal(amat, compiled(case)[0])
