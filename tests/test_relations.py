import subprocess
import sys
from collections import Counter
from itertools import pairwise, permutations

import networkx as nx
import numpy as np
import pytest
from helpers import json_lines, oracle, random_marks
from oracles import ancestors, oracle_case, random_dag, separations
from plain_relations import plain_relations
from skeletons import compiled, random_case

from marginal import analyze, relations
from marginal.ancestry import RULES, known_relations
from marginal.ancestry.support import Supports
from pcalg_bridge import PAG, FciOptions, Mark, fci, oracle_pag, pag2anc, simulate
from pcalg_bridge.graphs import Knowledge, constrain, default_names

CLASSES = json_lines("ancestry.jsonl")


def test_equals_enumeration_of_every_class():
    assert len(CLASSES) == 267
    for case in CLASSES:
        pag, expected = PAG.from_amat(case["amat"]), np.array(case["ancestry"])
        assert np.array_equal(relations(pag).matrix, expected), case["id"]
        paper = relations(pag, "paper").matrix
        missed = paper != expected
        assert missed.any() == case["id"].endswith("theorem-incomplete"), case["id"]
        assert (expected[missed] == 1).all()
        assert (paper[missed] == 0).all()


def test_finds_all_that_pag2anc_finds():
    more = 0
    for case in CLASSES:
        pag = PAG.from_amat(case["amat"])
        ours, theirs = relations(pag).matrix, pag2anc(pag)
        assert np.array_equal(ours[theirs != 0], theirs[theirs != 0]), case["id"]
        more += (ours != theirs).any()
    assert more


def test_a_fork_gives_an_ancestor_without_a_directed_path():
    edges = ["x o-o u", "x o-o v", "u o-> y", "v o-> y"]
    found = relations(PAG.from_edges(edges), "paper")
    assert (found.ancestors, found.closure) == ({("x", "y"), ("u", "y"), ("v", "y")}, set())
    assert found.non_ancestors == {("y", "x"), ("y", "u"), ("y", "v")}
    for rule in ("paper", "extended"):
        assert not relations(PAG.from_edges(edges, ambiguous=["uxv"]), rule).ancestors


def test_claims_are_nested_and_disjoint_on_any_marks():
    rng = np.random.default_rng(0)
    for _ in range(300):
        size = int(rng.integers(2, 12))
        pag = random_marks(rng, size, rng.uniform(0.1, 0.7))
        paper, extended = relations(pag, "paper"), relations(pag)
        assert paper.closure <= paper.ancestors <= extended.ancestors
        possible = nx.DiGraph(np.isin(pag.amat, (1, 2)) & (pag.amat.T != 2))
        no_path = {
            (pag.nodes[i], pag.nodes[j])
            for i in possible
            for j in possible
            if not nx.has_path(possible, i, j)
        }
        assert paper.non_ancestors == extended.non_ancestors == no_path
        assert not extended.ancestors & no_path


def test_a_graph_with_exponentially_many_paths():
    layers = [[f"{k}{side}" for side in "ab"] for k in range(50)]
    edges = [f"{a} o-> {b}" for k in range(49) for a in layers[k] for b in layers[k + 1]]
    assert ("0a", "49b") in relations(PAG.from_edges(edges)).ancestors


@pytest.mark.parametrize("seed", range(6))
def test_with_an_oracle_every_claim_is_true_and_consistent(seed):
    table, dag = simulate(7, 0.35, 20, seed=seed, latents=2, shuffle=True)
    options = FciOptions.paper(("fci", "ifci", "mfci")[seed % 3], test=oracle(dag))
    result = analyze(table, options, resamples=4, truth=dag, n_jobs=1)
    assert result.failures.empty
    for fit in result.fits:
        assert all(nx.has_path(dag, *pair) for pair in fit.relations.ancestors)
        assert not any(nx.has_path(dag, *pair) for pair in fit.relations.non_ancestors)
    assert not result.consistency[list("cdef")].to_numpy().any()
    assert result.consistency["n"].all()
    assert result.pag == oracle_pag(dag) == fci(table, FciOptions(test=oracle(dag)))


def test_oracle_pag_of_a_hidden_confounder():
    dag = [("a", "b"), ("L", "b"), ("L", "c"), ("d", "c"), ("b", "e")]
    expected = PAG.from_edges(["a o-> b", "b <-> c", "d o-> c", "b --> e"])
    assert oracle_pag(dag, latent=["L"]) == expected


def oriented(case):
    names = default_names(len(case.adjacent))
    triples = [[names[node] for node in triple] for triple in case.ambiguous]
    return PAG.from_amat(compiled(case)[0], names, ambiguous=triples)


def assorted_pags(count, largest):
    """Any marks at all, and what the rules make of random skeletons with ambiguous triples."""
    rng = np.random.default_rng(1)
    for _ in range(count):
        size = int(rng.integers(1, largest + 1))
        yield random_marks(rng, size, rng.uniform(1, 6) / size)
        yield oriented(random_case(rng, largest=largest, most_neighbours=4))


@pytest.mark.parametrize("rule", RULES)
def test_equals_the_plain_version(rule):
    for pag in (*assorted_pags(300, 12), *assorted_pags(5, 140)):
        assert np.array_equal(relations(pag, rule).matrix, plain_relations(pag, rule))


def test_importing_and_explaining_need_no_numba():
    program = (
        "import sys, marginal, pcalg_bridge; from marginal.ancestry.support import Supports;"
        "Supports(pcalg_bridge.PAG.from_edges(['a --> b']), 'extended').of(0, 1);"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_knowledge_overrules_the_paths():
    pag = PAG.from_edges(["a o-o m", "m o-o b", "c o-o d"])
    knowledge = Knowledge(tiers=[["a"], ["b"]], required=[("c", "left out"), ("left out", "a")])
    found = known_relations(pag, "extended", constrain(knowledge, pag.nodes))
    assert found.ancestors == {("c", "a")}
    assert found.non_ancestors - relations(pag).non_ancestors == {("b", "a")}


def test_no_claim_contradicts_knowledge():
    rng, overruled = np.random.default_rng(0), 0
    for case in (random_case(rng) for _ in range(500)):
        if case.constraints is not None:
            pag, settled = oriented(case), case.constraints.settled
            alone, found = relations(pag), known_relations(pag, "extended", case.constraints)
            assert np.array_equal(found.matrix, np.where(settled, settled, alone.matrix))
            overruled += (alone.matrix * settled < 0).any()
    assert overruled


def true_knowledge(rng, dag, order, names):
    def some(pairs, share):
        return [(names[a], names[b]) for a, b in np.argwhere(pairs) if rng.random() < share]

    tiers = np.split(order, sorted(rng.integers(len(order), size=rng.integers(4))))
    return Knowledge(
        tiers=[[names[node] for node in tier if rng.random() < 0.7] for tier in tiers],
        forbidden=some(~ancestors(dag), 0.05),
        required=some(dag == Mark.ARROW, 0.15),
    )


def test_with_an_oracle_and_true_knowledge_every_claim_is_true():
    rng, gained = np.random.default_rng(0), 0
    for k in range(400):
        p = int(rng.integers(4, 11))
        dag, order = random_dag(rng, p, rng.integers(4))
        names, case = default_names(len(dag)), oracle_case(separations(dag, p), p)
        constraints = constrain(true_knowledge(rng, dag, order, names), names).subset(range(p))
        options = FciOptions(prevent_cycles=k % 2)
        pag = oriented(case._replace(options=options, constraints=constraints))
        truth = ancestors(dag)[:p, :p]
        assert truth.T[pag.amat == Mark.TAIL].all()
        assert not truth.T[pag.amat == Mark.ARROW].any()
        for rule in RULES:
            found = known_relations(pag, rule, constraints).matrix
            assert truth[found == 1].all()
            assert not truth[found == -1].any()
        gained += (
            (found == 1) & ~constraints.ancestor & (relations(oriented(case)).matrix < 1)
        ).any()
    assert gained > 50


def support(pag, rule, cause, effect):
    """By names."""
    found = Supports(pag, rule).of(pag.nodes.index(cause), pag.nodes.index(effect))
    return [tuple(pag.nodes[k] for k in walk) for walk in found]


def test_support_of_each_kind():
    circles = ["C o-o D", "C o-o E", "D o-o E", "C o-> A", "C o-> B", "E o-> A", "D o-> B"]
    pag = PAG.from_edges([*circles, "A <-> B", "A --> F", "B --> F"])
    assert support(pag, "extended", "A", "F") == [("A", "F")]
    assert support(pag, "extended", "F", "A") == []
    assert support(pag, "paper", "C", "F") == []
    assert support(pag, "extended", "C", "F") == [("C",), ("C", "D"), ("C", "A", "F")]


@pytest.mark.parametrize("rule", RULES)
def test_support_bears_out_every_verdict(rule):
    seen = Counter()
    for pag in assorted_pags(80, 10):
        found = relations(pag, rule)
        verdicts, proven = found.to_frame().to_dict("index"), found.ancestors
        steps = {pair for pair in permutations(pag.nodes, 2) if is_step(pag.edge(*pair))}
        for cause, effect in permutations(pag.nodes, 2):
            walks = support(pag, rule, cause, effect)
            assert bool(walks) == (verdicts[cause][effect] == 1)
            if not walks:
                continue
            path, *sides = walks
            assert all(set(pairwise(walk)) <= steps for walk in walks) and path[0] == cause
            assert all(pag.edge(*pair).symbol == "-->" for pair in pairwise(path))
            if sides:
                one, other = sides
                assert one[0] == other[0] == path[-1]
                walk = (*one[:0:-1], *other)
                for a, b, c in zip(walk, walk[1:], walk[2:], strict=False):
                    assert a != c and not pag.edge(a, c)
                    assert not {(a, b, c), (c, b, a)} & pag.ambiguous
                ends = {one[-1], other[-1]} - {effect}
                assert all((end, effect) in proven for end in ends)
                seen.update(fork=1, recursive=bool(ends), below=len(path) > 1)
            else:
                assert path[-1] == effect
    assert seen["fork"]
    assert bool(seen["recursive"]) == bool(seen["below"]) == (rule == "extended")


def is_step(edge):
    return edge and edge.source_mark != Mark.ARROW and edge.target_mark != Mark.TAIL
