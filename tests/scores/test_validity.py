import networkx as nx
import numpy as np
import pandas as pd
import pytest
from handmade import analysis, fit, told
from helpers import json_lines, random_marks

from marginal import learn_pag, relations
from marginal._analysis import findings_of
from marginal.ancestry import is_valid, known_relations, validity_notes
from pcalg_bridge import PAG, FciOptions, Knowledge
from pcalg_bridge.graphs import constrain

OPEN_PATH = ("y o-> x", "x o-o z", "z o-o y")
RING = ("a o-o b", "b o-o c", "c o-o d", "d o-o a")


@pytest.mark.parametrize("rule", ["extended", "paper"])
def test_every_enumerated_pag_is_valid(rule):
    for case in json_lines("ancestry.jsonl"):
        claims = relations(PAG.from_amat(case["amat"], case["nodes"]), rule)
        assert is_valid(claims)
        assert validity_notes(claims) == []


@pytest.mark.parametrize(
    ("edges", "named"),
    [
        (("a --> b", "b --> c", "c --> a"), "directed cycle: "),
        (("a --> b", "b --> c", "c <-> a"), "almost directed cycle: a --> b --> c <-> a"),
        (RING, "ring without a chord: a o-o d o-o c o-o b o-o a"),
        (OPEN_PATH, "y o-> x says that 'x' is not a cause of 'y', but the path x o-o z o-o y"),
    ],
)
def test_each_fault_is_named(edges, named):
    claims = relations(PAG.from_edges(edges))
    assert not is_valid(claims)
    assert named in " ".join(validity_notes(claims))


def test_no_cycle_or_open_path_escapes_on_random_marks():
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(300):
        pag = random_marks(rng, 5, 0.5)
        amat, claims = pag.amat, relations(pag)
        steps = nx.DiGraph((amat != 0) & (amat != 3) & (amat.T != 2))
        open_path = any(nx.has_path(steps, x, y) for y, x in np.argwhere(amat == 2).tolist())
        verdicts.add(valid := is_valid(claims))
        assert not (valid and (open_path or pag.find_cycles()))
        assert valid == (not validity_notes(claims))
    assert verdicts == {True, False}


def test_an_ambiguous_triple_excuses_a_ring():
    ambiguous = [("a", "b", "c"), ("b", "c", "d"), ("c", "d", "a"), ("d", "a", "b")]
    assert is_valid(relations(PAG.from_edges(RING, ambiguous=ambiguous)))


def test_marks_that_knowledge_leaves_undrawn_are_no_fault():
    """x --> w follows from the tiers by rule 1, and v --> w only by a rule that FCI lacks."""
    knowledge = Knowledge([["y"], ["x"]])
    edges = ("y o-> x", "x --> w", "v o-o x", "v o-o y", "v o-o w")
    claims = told(fit("full", "vwxy", *edges), knowledge).relations
    assert is_valid(claims, constrain(knowledge, claims.nodes))
    assert not is_valid(claims)
    of_others = constrain(Knowledge([["p"], ["q"]]), "yxzpq").subset(range(3))
    assert not is_valid(relations(PAG.from_edges(OPEN_PATH)), of_others)


def test_a_chain_against_knowledge_is_a_fault():
    knowledge = Knowledge([["c"], ["a"]])
    claims = told(fit("full", "abc", "a --> b", "b --> c"), knowledge).relations
    assert not is_valid(claims, constrain(knowledge, claims.nodes))
    assert "from 'a' to 'c'" in validity_notes(claims, constrain(knowledge, claims.nodes))[0]


def test_invalid_resamples_are_counted():
    fits = [fit("joint", "xyz", *OPEN_PATH), *[fit("joint", "xyz")] * 3]
    result = analysis(fit("full", "xyz"), *fits)
    assert (findings_of(result).main.valid, findings_of(result).main.invalid_resamples) == (
        True,
        (1, 4),
    )


@pytest.mark.parametrize("dags", [20, pytest.param(1000, marks=pytest.mark.slow)])
def test_no_alarm_with_exact_correlations_and_true_knowledge(dags):
    rng = np.random.default_rng(dags)
    for _ in range(dags):
        weights = np.triu(rng.uniform(0.3, 0.9, (10, 10)) * (rng.random((10, 10)) < 0.3), 1)
        paths, kept = np.linalg.inv(np.eye(10) - weights), np.sort(rng.permutation(10)[:8])
        covariance, names = (paths.T @ paths)[np.ix_(kept, kept)], [f"v{k}" for k in kept]
        spread = np.sqrt(covariance.diagonal())
        exact = pd.DataFrame(covariance / np.outer(spread, spread), names, names)
        tiers = [names[:2], names[3:5], names[6:]]
        for knowledge in (None, Knowledge(tiers), Knowledge(forbidden=[(names[5], names[2])])):
            pag = learn_pag(exact, FciOptions.paper(alpha=1e-3), n=10**12, knowledge=knowledge)
            claims = known_relations(pag, "extended", constrain(knowledge, names))
            assert validity_notes(claims, constrain(knowledge, claims.nodes)) == []
