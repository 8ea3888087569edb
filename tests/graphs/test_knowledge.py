"""Background knowledge: what follows from it, and that it holds in every fit."""

import networkx as nx
import numpy as np
import pytest
from helpers import VARIANTS, noise, oracle, random_knowledge

from marginal import analyze, compare, learn_pag, load_result
from marginal._analysis import findings_of
from pcalg_bridge import PAG, FciOptions, InputError, Knowledge, crosscheck, fci, simulate
from pcalg_bridge.graphs import constrain, for_columns


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"tiers": [["a"], ["b", "a"]]}, "'a' in several tiers"),
        ({"tiers": [["a"], ["b"]], "required": [("b", "a")]}, "'b' as a cause of 'a'.*later tier"),
        (
            {"forbidden": [("a", "c")], "required": [("a", "b"), ("b", "c")]},
            "'a' .* 'c'.*forbidden",
        ),
        ({"required": [("a", "b"), ("b", "a")]}, "'a' as a cause of 'b'.*the reverse"),
        ({"required": [("a", "a")]}, "two different names"),
        ({"randomized": ["rx"], "required": [("a", "rx")]}, "'a' as a cause .*'rx' is randomised"),
        ({"randomized": ["rx", "b"], "required": [("rx", "b")]}, "'b' is randomised"),
        (
            {"randomized": ["rx"], "tiers": [["a"], ["b"]], "required": [("rx", "a")]},
            "'a' is in no later tier than the randomisation",
        ),
        ({"randomized": [["rx"]]}, "list of names"),
        ({"tiers": ["a", "b"]}, "list of lists"),
        ({"forbidden": ("a", "b")}, "list of lists"),
    ],
)
def test_knowledge_that_cannot_hold_is_refused_with_its_pairs(parts, cause):
    with pytest.raises(InputError, match=cause):
        Knowledge(**parts)


def test_what_follows_also_through_columns_that_are_left_out():
    knowledge = Knowledge([["a"], ["b"]], required=[("b", "gone"), ("gone", "c")])
    assert constrain(knowledge, "abcd").settled.tolist() == [
        [0, 0, 0, 0],
        [-1, 0, 1, 0],
        [-1, -1, 0, 0],
        [0, 0, 0, 0],
    ]


@pytest.mark.parametrize("learn", [fci, learn_pag])
def test_a_tier_gives_an_arrowhead_and_never_a_tail(learn):
    table = noise(200, "abc").assign(b=lambda t: t.a + t.b)
    assert str(learn(table, knowledge=Knowledge([["b"], ["a"]]))) == "b o-> a"
    assert str(learn(table, knowledge=Knowledge(forbidden=[("a", "b")]))) == "b o-> a"
    with pytest.warns(UserWarning, match="do not show"):
        kept = learn(table, knowledge=Knowledge(required=[("c", "a")]))
    assert str(kept.edge("c", "a")) == "c --> a"


def test_unknown_names_are_reported_with_their_nearest_match():
    table = noise(columns=["age", "bili", "death"])
    with pytest.warns(UserWarning, match=r"'Bilirubin' \(nearest: 'bili'\)"):
        fci(table, knowledge=Knowledge([["age"], ["Bilirubin"], ["death"]]))
    with pytest.raises(InputError, match=r"no name .* 'Age' \(nearest: 'age'\)"):
        fci(table, knowledge=Knowledge([["Age"], ["Death"]]))
    with pytest.raises(InputError, match="selection_bias"):
        fci(table, FciOptions(selection_bias=True), knowledge=Knowledge([["age"], ["death"]]))


@pytest.mark.filterwarnings("ignore:The data do not show")
@pytest.mark.parametrize("seed", range(4))
def test_no_claim_of_any_resample_contradicts_even_false_knowledge(seed, tmp_path):
    table = simulate(8, 0.4, 300, seed=seed, shuffle=True)[0]
    knowledge = random_knowledge(np.random.default_rng(seed), table.columns)
    options = FciOptions.paper(VARIANTS[seed], prevent_cycles=seed % 2 == 0)
    result = analyze(table, options, knowledge=knowledge, resamples=15, n_jobs=1)
    for fit in (*result.fits, *findings_of(result).reordered):
        settled, claims = constrain(knowledge, fit.variables).settled, fit.relations
        assert np.array_equal(claims.matrix[settled != 0], settled[settled != 0])
        assert all(settled[tuple(map(fit.variables.index, pair))] >= 0 for pair in claims.closure)
        for a, b in knowledge.required:
            assert not {a, b} <= set(fit.variables) or claims.pag.edge(a, b).symbol == "-->"
    assert findings_of(result).unaided[0].relations.pag == learn_pag(table, options) != result.pag
    assert crosscheck(table, result.pag, options, knowledge=knowledge).agrees
    result.save(tmp_path)
    assert load_result(tmp_path).knowledge == knowledge


@pytest.mark.parametrize("seed", range(8))
def test_with_an_oracle_and_true_knowledge_no_claim_is_false(seed):
    table, dag = simulate(6, 0.45, 20, seed=seed, latents=2, shuffle=True)
    order = [node for node in nx.topological_sort(dag) if node in table]
    direct = [edge for edge in dag.edges if set(edge) <= set(table)]
    knowledge = Knowledge([order[:2], order[3:5], order[5:]], required=direct[:1])
    options = FciOptions.paper(VARIANTS[seed % 4], test=oracle(dag))
    result = analyze(table, options, knowledge=knowledge, resamples=2, n_jobs=1)
    assert result.failures.empty
    for fit in result.fits:
        assert all(nx.has_path(dag, *pair) for pair in fit.relations.ancestors)
        assert not any(nx.has_path(dag, *pair) for pair in fit.relations.non_ancestors)


def test_what_knowledge_settles_is_no_consistency():
    table, quick = noise(200).cumsum(axis=1), {"resamples": 4, "n_jobs": 1}
    everything = Knowledge(required=[("a", "b"), ("b", "c"), ("c", "d")])
    result = analyze(table, knowledge=everything, **quick)
    assert result.pag == PAG.from_edges(["a --> b", "b --> c", "c --> d"])
    for rows in (result.consistency, compare(table, knowledge=everything, **quick)):
        assert not rows[list("pdencf")].to_numpy().any()


def linear(edges, rows=1500, seed=0):
    """A table of the DAG whose edges are keys such as "ab", in causal order, with their weights."""
    table = noise(rows, sorted(set("".join(edges))), seed)
    for (cause, effect), weight in edges.items():
        table[effect] += weight * table[cause]
    return table


WEAK = linear({"ac": 0.8, "bc": 0.8, "cd": 0.8, "ce": 0.8, "fe": 0.01})
FEW = {"resamples": 10, "n_jobs": 1}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("learn", [fci, learn_pag])
def test_a_required_edge_that_the_data_do_not_show_orients_no_other(learn, variant):
    options = FciOptions.paper(variant, alpha=0.01)
    with pytest.warns(UserWarning, match="do not show these required edges: f --> e"):
        pag = learn(WEAK, options, knowledge=Knowledge(required=[("f", "e")]))
    assert pag == PAG.from_edges(["a o-> c", "b o-> c", "c --> d", "c --> e", "f --> e"])


@pytest.mark.parametrize("learn", [fci, learn_pag])
def test_nor_does_it_end_a_discriminating_path(learn):
    # With f --> a, the path f, a, b, c would make b a collider, as f and c are independent.
    table = linear({"ba": 0.8, "fa": 0, "ac": 0.8, "bc": 0.8})
    knowledge = Knowledge([["b"], ["a"]], required=[("f", "a"), ("a", "c")])
    with pytest.warns(UserWarning, match="required edges: f --> a. They"):
        pag = learn(table, FciOptions(alpha=0.01), knowledge=knowledge)
    assert str(pag.edge("b", "c")) == "b o-> c"


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_required_edge_that_the_data_show_still_orients_others():
    pag = learn_pag(linear({"ab": 0.8, "bc": 0.8}), knowledge=Knowledge(required=[("a", "b")]))
    assert pag == PAG.from_edges(["a --> b", "b --> c"])


@pytest.mark.parametrize("learner", [None, "boss"])
def test_an_analysis_says_that_the_data_do_not_show_it(learner):
    result = analyze(WEAK, learner=learner, knowledge=Knowledge(required=[("f", "e")]), **FEW)
    assert any("required edges: f --> e" in note for note in result.notes)
    assert result.ranking.query("cause == 'e'")["score"].max() <= 0
    assert learner or "the data do not show it" in " ".join(result.explain("f", "e").split())


@pytest.mark.parametrize(
    ("tiers", "unlinked"),
    [
        ([], ""),
        ([["a", "b"]], ""),
        ([["a"], ["b"], ["c"]], "a"),
        ([[], ["a"], ["b"]], "a"),
        ([["r"], ["a"], ["b"]], ""),
        ([["a"], ["b", "r"], ["c"]], "ab"),
    ],
)
def test_what_a_randomised_column_cannot_cause(tiers, unlinked):
    known = constrain(Knowledge(tiers, randomized=["r", "s"]), "rsabc")
    assert np.array(list("rsabc"))[known.unlinked[0]].tolist() == ["s", *unlinked]
    assert known.settled[1:, 0].tolist() == [-1] * 4


@pytest.mark.parametrize("how", [{}, {"engine": "pcalg"}, {"learner": "boss"}], ids=str)
def test_every_edge_leaves_a_randomised_column_and_imbalance_makes_none(how, tmp_path):
    table = linear({"ar": 0.5, "ry": 0.8, "ay": 0.8, "yu": 0.8}, 400)
    knowledge = Knowledge([["a"], ["y"]], randomized=["r"])
    result = analyze(table, knowledge=knowledge, **how, **FEW)
    assert result.pag == PAG.from_edges(["r --> y", "a o-> y", "y --> u"])
    for fit in result.fits:
        for other in set(fit.variables) - {"r"} if "r" in fit.variables else ():
            edge = fit.relations.pag.edge("r", other)
            assert edge is None or (edge.symbol == "-->" and other != "a")
    assert any("'r' to come after the first tier" in note for note in result.notes)
    result.save(tmp_path)
    assert "any dependence is chance" in " ".join(load_result(tmp_path).explain("r", "a").split())


def test_a_randomised_column_from_the_command_line(cli, tmp_path):
    linear({"ry": 0.8, "ya": 0.8}).to_csv(tmp_path / "trial.csv", index=False)
    code, output, notes = cli("pag", tmp_path / "trial.csv", "--randomized", "r")
    assert (code, "r is a cause of a, y" in output) == (0, True)
    assert "before all other columns" in notes


@pytest.mark.parametrize("learner", [None, "boss"])
def test_a_forbidden_edge_leaves_an_indirect_cause_open(learner):
    table = linear({"ab": 0.8, "db": 0.8, "bc": 0.8, "ce": 0.8})
    knowledge = Knowledge(forbidden_edges=[("b", "e")])
    result = analyze(table, learner=learner, knowledge=knowledge, resamples=40, n_jobs=1)
    assert ("b", "e") in result.relations.ancestors
    assert not result.ranking["known"].any()
    assert result.ranking.query("cause == 'b' and effect == 'e'")["score"].item() > 0


def test_an_edge_is_forbidden_only_where_no_cause_of_its_end_is_left_out():
    table = linear({"ab": 0.8})
    assert str(fci(table, knowledge=Knowledge(forbidden_edges=[("a", "b")]))) == "b o-> a"
    knowledge = Knowledge([["a"], ["m"], ["b"], ["late"]], forbidden_edges=[("a", "b")])
    known = constrain(knowledge, ["a", "b", "m", "late"])
    assert known.subset([0, 1, 2]).forbidden_edges[0, 1]
    with pytest.warns(UserWarning) as notes:
        assert str(fci(table, knowledge=knowledge)) == "a o-> b"
    assert "forbidden edges are allowed" in str(notes[-1].message)


def test_a_required_chain_may_have_its_shortcut_forbidden():
    knowledge = Knowledge(required=[("a", "b"), ("b", "c")], forbidden_edges=[("a", "c")])
    assert constrain(knowledge, "abc").settled[0, 2] == 1


def test_patterns_stand_for_columns_and_an_exact_name_wins():
    columns = ["w1_x", "w1_[y]", "w2_x", "a*b", "aab", "rx1"]
    stated = Knowledge(
        [["w1_*", "a*b"], ["w2_*", "w1_[y]", "no*"]],
        required=[("aab", "w2_x")],
        forbidden_edges=[("aa*", "*_x")],
        randomized=["rx*"],
    )
    assert for_columns(stated, columns) == Knowledge(
        [["w1_x", "a*b"], ["w2_x", "w1_[y]", "no*"]],
        required=[("aab", "w2_x")],
        forbidden_edges=[("aab", "w1_x")],
        randomized=["rx1"],
    )
    with pytest.raises(InputError, match="'w1_x' in several tiers"):
        for_columns(Knowledge([["w1_*"], ["*_x"]]), columns)


def test_every_way_in_takes_patterns(cli, tmp_path):
    table = linear({"ab": 0.8, "bc": 0.8}).set_axis(["w1_x", "w2_x", "w2_y"], axis=1)
    knowledge = Knowledge([["w1_*"], ["w2_*"]])
    expected = PAG.from_edges(["w1_x o-> w2_x", "w2_x --> w2_y"])
    assert fci(table, knowledge=knowledge) == learn_pag(table, knowledge=knowledge) == expected
    assert analyze(table, knowledge=knowledge, **FEW).ranking["known"].sum() == 2
    assert len(compare(table, knowledge=knowledge, **FEW).scores) == 4
    table.to_csv(tmp_path / "waves.csv", index=False)
    _, output, notes = cli("pag", tmp_path / "waves.csv", "--tier", "w1_*", "--tier", "w2_*")
    assert ("w2_x --> w2_y" in output, notes) == (True, "")
