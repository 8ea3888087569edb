"""The witness of docs/internals/proof.md, as a test of `relations` where enumeration cannot go.

A graph with all the separations of the true DAG, in which Y has only the claimed ancestors, shows
that no further claim was possible.
"""

from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from helpers import d_separated, json_lines
from oracles import ancestors, oracle_case, random_dag, separations
from skeletons import compiled

from marginal import relations
from pcalg_bridge import PAG, Mark


def witness(amat, claimed):
    """The member of the class that has no directed edge into the set `claimed`."""
    circle, arrow = amat == Mark.CIRCLE, amat == Mark.ARROW
    nondirected, half_directed = circle & circle.T, arrow & circle.T
    entering = half_directed & ~claimed[:, None] & claimed
    graph, weight = np.where(circle, Mark.TAIL, amat), entering.sum(axis=1)
    graph[entering.T] = Mark.ARROW
    waiting = np.ones(len(amat), bool)
    while waiting.any():
        x = max(np.flatnonzero(waiting), key=lambda node: (claimed[node], weight[node]))
        waiting[x] = False
        graph[x, nondirected[x] & waiting] = Mark.ARROW
        weight += nondirected[x]
    return graph


def has_witness(amat, claimed, y, separating):
    graph = witness(amat, claimed)
    above = ancestors(graph)
    return (
        not (above & (graph.T == Mark.ARROW)).any()
        and np.array_equal(above[:, y], claimed)
        and separations(graph, len(graph)) == separating
    )


def claims(amat, rule="extended"):
    return (relations(PAG.from_amat(amat), rule).matrix == 1) | np.eye(len(amat), dtype=bool)


def test_separations_are_those_of_networkx():
    rng = np.random.default_rng(0)
    for _ in range(10):
        dag, _ = random_dag(rng, 5, 2)
        graph = nx.DiGraph(dag == Mark.ARROW)
        for (x, y), family in separations(dag, 5).items():
            others = set(range(5)) - {x, y}
            sets = (given for size in range(4) for given in combinations(others, size))
            separate = (given for given in sets if d_separated(graph, {x}, {y}, set(given)))
            assert family == sum(1 << sum(1 << node for node in given) for given in separate)


@pytest.mark.parametrize("count", [80, pytest.param(2000, marks=pytest.mark.slow)])
def test_every_claim_is_true_and_no_other_could_be_made(count):
    rng, seen = np.random.default_rng(0), Counter()
    for _ in range(count):
        p = int(rng.integers(8, 15))
        dag, _ = random_dag(rng, p, rng.integers(5))
        separating = separations(dag, p)
        amat, _ = compiled(oracle_case(separating, p))
        claimed = claims(amat)
        assert ancestors(dag)[:p, :p][claimed].all()
        assert all(has_witness(amat, claimed[:, y], y, separating) for y in range(p))
        seen["largest"] += p == 14
        seen["forks"] += (claimed != ancestors(amat)).any()
        seen["confounded"] += ((amat == Mark.ARROW) & (amat.T == Mark.ARROW)).any()
    assert all(seen.values()), seen


def test_there_is_no_witness_where_the_papers_rule_misses_an_ancestor():
    cases = [c for c in json_lines("ancestry.jsonl") if c["id"].endswith("theorem-incomplete")]
    assert cases
    for case in cases:
        amat = np.array(case["amat"])
        separating = separations(witness(amat, np.ones(len(amat), bool)), len(amat))
        paper, extended = claims(amat, "paper"), claims(amat)
        for y, missed in enumerate((paper != extended).any(axis=0)):
            assert has_witness(amat, extended[:, y], y, separating)
            assert has_witness(amat, paper[:, y], y, separating) != missed


def conditions_of_f4(mag, x, t):
    """(t1), (t2) and (t3) for the edge x -> t."""
    arrow = mag == Mark.ARROW
    directed, bidirected = arrow & ~arrow.T, arrow & arrow.T
    among = directed[:, t] | (np.arange(len(mag)) == x)
    colliders = nx.Graph(bidirected & among & among[:, None])
    on_path = list(nx.descendants(colliders, x))  # Given (t1), the path ends <-> x -> t.
    return (
        ancestors(mag)[directed[x], t].sum() == 1,
        directed[directed[:, x], t].all() and arrow[bidirected[:, x], t].all(),
        not arrow[np.ix_(mag[t] == Mark.NONE, on_path)].any(),
    )


def test_the_cited_conditions_for_changing_a_mark():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(150):
        separating = separations(random_dag(rng, 7, 4)[0], 7)
        amat, _ = compiled(oracle_case(separating, 7))
        mag = witness(amat, claims(amat)[:, 0])
        for t, x in np.argwhere(mag == Mark.TAIL):
            changed = mag.copy()
            changed[t, x] = Mark.ARROW
            ancestral = not (ancestors(changed) & (changed.T == Mark.ARROW)).any()
            conditions = conditions_of_f4(mag, x, t)
            assert all(conditions) == (ancestral and separations(changed, 7) == separating)
            seen.add(conditions)
    assert {(True, True, True), (True, False, True), (True, True, False)} <= seen
