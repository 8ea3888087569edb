"""pcalg's RFCI, FCI+ and PC, and the kinds of graph that a user's function may return."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from marginal import InputError, analyze, load_result, relations
from pcalg_bridge import PAG, FciOptions, causal_learn_fci, oracle_pag, simulate
from pcalg_bridge.graphs import true_ancestry
from pcalg_bridge.independence import checked_table
from pcalg_bridge.session import run_learner

FEW = {"resamples": 2, "n_jobs": 1}
ASSUMES = "assumes no hidden confounder"


def with_perfect_tests(learner, table, dag):
    separated = getattr(nx, "is_d_separator", None) or nx.d_separated
    options = FciOptions(test=lambda _, x, y, given: float(separated(dag, {x}, {y}, set(given))))
    return run_learner(learner, checked_table(table, options).full, options)


def colliders(dag):
    return {
        (frozenset(pair), child)
        for child in dag
        for pair in itertools.combinations(dag.predecessors(child), 2)
        if not (dag.has_edge(*pair) or dag.has_edge(*pair[::-1]))
    }


@pytest.mark.parametrize("seed", range(8))
def test_a_cpdag_claims_what_every_dag_of_its_class_shares(seed):
    table, dag = simulate(6, 0.45, 50, seed=seed, shuffle=True)
    nodes, members = list(table), []
    for edges in itertools.product(*[(edge, edge[::-1]) for edge in dag.edges]):
        other = nx.empty_graph(nodes, nx.DiGraph)
        other.add_edges_from(edges)
        if colliders(other) == colliders(dag) and nx.is_directed_acyclic_graph(other):
            members.append(true_ancestry(other, nodes))
    expected = np.all(members, axis=0).astype(int) - ~np.any(members, axis=0) + np.eye(6)
    assert np.array_equal(relations(with_perfect_tests("pc", table, dag)).matrix, expected)


@pytest.mark.parametrize("learner", ["rfci", "fci+"])
def test_perfect_tests_give_the_true_pag_under_hidden_confounders(learner):
    for seed in range(4):
        table, dag = simulate(6, 0.35, 50, seed=seed, latents=2, shuffle=True)
        assert with_perfect_tests(learner, table, dag) == oracle_pag(dag)


@pytest.mark.parametrize(
    ("learner", "said"), [("rfci", "RFCI algorithm"), ("fci+", "FCI+ algorithm"), ("pc", ASSUMES)]
)
def test_by_name_in_the_command_and_the_stored_result(cli, simulated, tmp_path, learner, said):
    table = simulated[0].assign(X1=pd.qcut(simulated[0]["X1"], 3, list("abc")))
    table.to_csv(tmp_path / "table.csv", index=False)
    command = ("analyze", tmp_path / "table.csv", "--learner", learner, "--alpha", 0.01)
    command += ("--resamples", 2, "--jobs", 1, "--out")
    code, output, _ = cli(*command, tmp_path / "out")
    assert (code, f"{learner}, mixed, alpha 0.01" in output) == (0, True)
    result = load_result(tmp_path / "out")
    assert said in result.methods
    assert "degenerate Gaussian" in result.methods
    assert any("no hidden variable" in note for note in result.notes) == (learner == "pc")
    assert "takes no tiers" in cli(*command, tmp_path / "b", "--tier", "X1", "--tier", "X2")[2]
    assert "takes no --variant" in cli(*command, tmp_path / "b", "--variant", "cfci")[2]


def test_fci_plus_finds_a_separating_set_that_lies_beyond_the_neighbours():
    dag = nx.DiGraph(map(tuple, ["cb", "cd", "be", "da", "La", "Lb", "Md", "Me"]))
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 5)), columns=list("cabde"))
    assert with_perfect_tests("fci+", table, dag) == oracle_pag(dag, latent=["L", "M"])
    assert with_perfect_tests("fci+", table, dag).edge("a", "e") is None
    assert with_perfect_tests("rfci", table, dag).edge("a", "e") is not None
    # pcalg 2.7-12 tries no such set for an edge of the first column, as the guide says.
    assert with_perfect_tests("fci+", table[list("abcde")], dag).edge("a", "e") is not None


def test_rfci_ends_on_a_table_on_which_pcalgs_never_does():
    table, _ = simulate(12, 0.2, seed=0, latents=2, shuffle=True)
    options = FciOptions(time_limit=60)
    sample = checked_table(table.iloc[:, [6, 9, 8, 10, 5, 11, 4, 1, 2]], options).full
    joined, skeleton = (run_learner(name, sample, options).amat > 0 for name in ("rfci", "pc"))
    assert joined.any()
    assert (joined <= skeleton).all()


def test_fci_plus_refuses_a_cap_and_the_others_obey_it(simulated):
    with pytest.raises(InputError, match="takes no max_set_size"):
        analyze(simulated[0], learner="fci+", max_set_size=1, **FEW)
    for learner in ("rfci", "pc"):
        free, capped = (
            analyze(simulated[0], learner=learner, max_set_size=cap, **FEW) for cap in (None, 0)
        )
        assert len(free.pag.edges) < len(capped.pag.edges)


@pytest.mark.parametrize("numbered", [False, True])
def test_a_dag_is_read_by_its_paths_also_after_loading(tmp_path, numbered):
    table, dag = simulate(6, 0.4, 100, seed=8, shuffle=True)

    def knowing(sample):
        edges = nx.DiGraph(list(dag.subgraph(sample.columns).edges))
        return nx.relabel_nodes(edges, sample.columns.get_loc) if numbered else edges

    analyze(table, learner=knowing, **FEW).save(tmp_path)
    result = load_result(tmp_path)
    assert result.relations.ancestors == set(nx.transitive_closure(dag).edges)
    assert not result.relations.ambiguous
    assert result.failures.empty
    assert all(fit.relations.ancestors <= result.relations.ancestors for fit in result.fits)
    assert ASSUMES in " ".join(str(result).split())


def test_an_edge_each_way_is_undirected(simulated):
    def cpdag(sample):
        return nx.DiGraph([("X1", "X2"), ("X2", "X1")]).subgraph(sample.columns)

    claims = analyze(simulated[0], learner=cpdag, **FEW).relations
    assert (claims.ancestors, claims.ambiguous) == (set(), {("X1", "X2"), ("X2", "X1")})


def test_causal_learns_graphs_are_matched_to_shuffled_columns(simulated):
    pytest.importorskip("causallearn")
    from causallearn.search.ConstraintBased.FCI import fci
    from causallearn.search.ConstraintBased.PC import pc

    def numbered(sample):
        return fci(sample.to_numpy(), show_progress=False)[0]

    def named(sample):
        return pc(sample.to_numpy(), show_progress=False, node_names=list(sample))

    table = simulated[0].iloc[:, ::-1]
    ours, theirs = (analyze(table, learner=each, **FEW) for each in (causal_learn_fci, numbered))
    assert [fit.relations.pag for fit in ours.fits] == [fit.relations.pag for fit in theirs.fits]
    assert ASSUMES not in " ".join(theirs.notes)
    result = analyze(table, learner=named, **FEW)
    assert np.array_equal(result.pag.amat > 0, analyze(table, learner="pc", **FEW).pag.amat > 0)
    assert ASSUMES in " ".join(result.notes)


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (np.eye(7), "not ndarray"),
        (nx.path_graph(3), "not Graph"),
        (nx.DiGraph([("X1", "other")]), "Only in the graph: 'other'"),
        (PAG.from_edges(["X1 o-o X2"]), "Only in the table: 'X3'"),
    ],
)
def test_other_things_are_refused(simulated, graph, cause):
    with pytest.raises(InputError, match=cause):
        analyze(simulated[0], learner=lambda _: graph, **FEW)
