"""The check of a user's DAG: its verdicts, its words, its picture and its stored form."""

import json
import random
import textwrap
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import HOSTILE, mutate, noise, with_gaps
from scipy import signal, stats

from marginal import analyze
from marginal.dag import DagCheck, adjustment_set, check_dag, dag_svg
from marginal.inputs import Stated, prepare, users_dag
from marginal.output import CONVERTER, field, reading
from marginal.resampling import Scheme, plan
from marginal.results.store.checks import check_stored_dag
from marginal.rows import arrange
from marginal.views.prose.dag import in_full, in_short
from pcalg_bridge import FciOptions, InputError, read_dag
from pcalg_bridge.graphs import as_dag
from pcalg_bridge.independence import checked_table

LACKING = [("inst", "x"), ("conf", "x"), ("x", "med"), ("x", "y"), ("med", "y")]
TRUE = [*LACKING, ("conf", "y")]


def cohort(rows=1500, confounding=0.8, cut=lambda column: column):
    inst, conf, *errors = noise(rows, "abcde").to_numpy().T
    inst, conf = cut(inst), cut(conf)
    x = cut(0.7 * inst + 0.7 * conf + errors[0])
    med = cut(0.6 * x + errors[1])
    y = cut(0.3 * x + 0.5 * med + confounding * conf + errors[2])
    return pd.DataFrame({"inst": inst, "conf": conf, "x": x, "med": med, "y": y})


def checked(frame, edges, test="fisher-z", resamples=0, **more):
    table = checked_table(frame, FciOptions(test=test))
    draws = plan(len(table.nodes), {Scheme("bootstrap", len(table.nodes)): resamples}, 0)
    return check_dag(table, users_dag(edges, table.nodes), draws, **more)


def words(frame):
    return frame.replace({1: "yes", -1: "no"})


TABLES = {
    "fisher-z": with_gaps(cohort(), np.random.default_rng(0)),
    "spearman": np.exp(cohort()),
    "mixed": words(cohort(cut=np.sign)).assign(y=cohort(cut=np.sign).y),
    "g-squared": words(cohort(cut=np.sign)),
}


@pytest.mark.parametrize("test", TABLES)
def test_the_true_dag_passes_and_a_lacking_edge_is_named(test):
    assert not checked(TABLES[test], TRUE, test).violations
    check = checked(TABLES[test], LACKING, test, resamples=10)
    worst = check.independences[0]
    assert (worst.a, worst.b, worst.large, worst.share) == ("conf", "y", True, 1)
    assert {row.mend for row in check.violations} == {("conf", "->", "y")}
    assert not check.passes and "it lacks conf -> y" in in_short(check)


def test_holms_method_decides():
    for seed in range(10):
        frame = noise(100, "abcde", seed) + 0.55 * noise(100, "z", 99).to_numpy()
        rows = sorted(
            checked(frame, nx.empty_graph("abcde", nx.DiGraph)).independences,
            key=lambda r: r.p_value,
        )
        adjusted = np.maximum.accumulate([row.p_value * (10 - k) for k, row in enumerate(rows)])
        assert [row.violated for row in rows] == list(adjusted < 0.05)


@pytest.mark.parametrize("test", ["mixed", "g-squared"])
def test_the_strength_of_categories_is_near_their_canonical_correlation(test):
    frame = cohort(20_000)[["conf", "med"]].apply(pd.qcut, q=3, labels=list("rst"))
    (row,) = checked(frame, nx.empty_graph(frame.columns, nx.DiGraph), test).independences
    codes = frame.apply(lambda column: column.cat.codes)
    assert row.strength == pytest.approx(stats.pearsonr(codes.conf, codes.med)[0], abs=0.01)


def test_with_many_rows_a_trivial_violation_is_kept_apart():
    check = checked(cohort(50_000, confounding=0.04), LACKING)
    assert check.violations and check.passes
    assert "only trivially" in in_short(check)


def test_what_cannot_be_tested_is_said():
    complete = nx.DiGraph(np.triu(np.ones((4, 4)), 1))
    check = checked(noise(50, "0123"), complete)
    assert not check.independences and "fits any table" in in_short(check)
    frame = noise(300, "abcde").apply(pd.qcut, q=4, labels=False)
    check = checked(frame, [(cause, effect) for cause in "abc" for effect in "de"], "g-squared")
    assert (len(check.independences), check.untested) == (3, 1)
    assert "too few rows for 1 more" in " ".join(in_full(check))


def test_no_mending_edge_goes_against_what_is_known():
    frame, apart = cohort()[["x", "y"]], nx.empty_graph("xy", nx.DiGraph)
    for ruled_out, mend in [
        ([[0, 0], [0, 0]], ("x", "--", "y")),
        ([[0, 1], [0, 0]], ("y", "->", "x")),
        ([[0, 1], [1, 0]], ("x", "<->", "y")),
    ]:
        assert checked(frame, apart, ruled_out=np.array(ruled_out)).independences[0].mend == mend


def test_a_users_test_is_used_and_a_users_learner_refused():
    def test(frame, x, y, given):
        return float({x, y} != {"inst", "med"})

    (row,) = checked(cohort(100), TRUE, test, resamples=3).violations
    assert (row.a, row.b, row.strength, row.large, row.share) == ("inst", "med", None, True, 1)
    with pytest.raises(InputError, match="learner of your own"):
        prepare(cohort(100), Stated(dag=TRUE, learner=lambda table: None))


def test_with_lags_the_own_past_and_a_hidden_history_are_allowed():
    x, y, z = signal.lfilter([1], [1, -0.7], noise(600, "xyz"), axis=0).T
    y = y + signal.lfilter([0, 0.5], [1, -0.7], x)
    arranged = arrange(pd.DataFrame({"x": x, "y": y, "z": z}), lags=1)
    table = checked_table(arranged.frame, FciOptions(), None, arranged.structure)

    def drawn(*edges):
        return users_dag(list(edges), table.nodes, table.structure.earlier)

    true = drawn(("x[t-1]", "y"), ("z[t-1]", "z"))
    assert len(check_dag(table, true).independences) == 8
    assert not check_dag(table, true).violations
    assert adjustment_set(true, "x[t-1]", "y", table.nodes) == ("y[t-1]",)
    worst = check_dag(table, drawn(("x[t-1]", "z"), ("y[t-1]", "y"))).independences[0]
    assert {worst.a, worst.b} == {"x[t-1]", "y"} and worst.large
    with pytest.raises(InputError, match="how many steps earlier"):
        drawn(("x", "y"))
    with pytest.raises(InputError, match="cycle"):
        drawn(("x", "y[t-1]"), ("y", "x"))


def test_names_that_are_no_columns():
    dag = users_dag([("Conff", "x"), ("u", "x"), ("x", "y")], list(cohort(20)))
    assert dag.hidden == ("Conff", "u") and "'Conff' (nearest column: 'conf')" in dag.notes[0]
    assert dag.notes[0].kind == "hidden nodes" and "'inst', 'conf', 'med'" in dag.notes[1]
    with pytest.raises(InputError, match="lacks the exposure, 'med'"):
        analyze(cohort(20), dag=dag.graph(), exposure="med", outcome="y")
    with pytest.raises(InputError, match="holds 1 of the columns"):
        users_dag([("x", "w")], ["x", "y"])


def test_a_hidden_node_is_doubted_only_beside_a_column_that_the_dag_lacks():
    edges = [("wealth", "x"), ("x", "y")]
    assert users_dag(edges, ["x", "y", "income"]).notes[0].kind == "hidden nodes"
    assert [type(note) for note in users_dag(edges, ["x", "y"]).notes] == [str]


@pytest.mark.parametrize(
    ("text", "columns", "edges"),
    [
        ("dag { A -> x A -> Y a }", "axy", "ax ay"),
        ("dag { X -> x -> y }", "xy", "Xx xy"),
        ("dag { A [latent] A -> x -> y }", "axy", "Ax xy"),
        ("dag { A -> x a -> y }", "Aaxy", "Ax ay"),
        ("x[t] -> y", "xy", "xy"),
        ("digraph { a [label=y]; b [label=Bee]; a -> b }", "aby", "ab"),
        ("digraph { a [label=y]; a -> b }", "aby", "ab"),
        ("digraph { A [label=Age]; n [label=X]; A -> n }", "ax", "ax"),
        ("digraph { 0 [label=1]; 1 [label=2]; 0 -> 1 }", "12", "12"),
        ("digraph { a [label=Score]; b [label=Score]; a -> b }", "ab", "ab"),
        (
            'graph[directed 1 node[id "a" label "Age"] node[id "b"] edge[source "a" target "b"]]',
            "ab",
            "ab",
        ),
    ],
)
def test_nodes_are_matched_to_columns(text, columns, edges, tmp_path):
    (tmp_path / "dag").write_text(text)
    for dag in (tmp_path / "dag", read_dag(tmp_path / "dag")):
        assert set(users_dag(dag, list(columns)).edges) == set(map(tuple, edges.split()))


def test_of_a_large_dag_only_a_part_is_drawn():
    hidden = [(f"u{k + 1}", f"u{k}") for k in range(995)]
    svg = dag_svg(checked(cohort(), [*LACKING, ("u0", "inst"), *hidden]))
    assert svg.count('class="node"') == 5 and "996 nodes are left out" in svg
    assert "conf --&gt; y, lacking" in svg


def test_the_marked_exposures_and_outcomes(tmp_path):
    def marked(dag, role):
        return [name for name, is_marked in dag.nodes(data=role) if is_marked]

    path = tmp_path / "dag"
    path.write_text('dag { x [exposure,pos="1,2"] w [e] y [outcome] a [adjusted] a -> x -> y }')
    for dag in (path, read_dag(path)):
        assert marked(as_dag(dag, ["X", "y"]), "exposure") == ["X", "w"]
        assert marked(as_dag(dag, ["X", "y"]), "outcome") == ["y"]
    assert marked(as_dag(TRUE), "outcome") == []


def test_adjustment_takes_the_outcomes_other_causes_and_no_instrument():
    names = [*cohort(20), "age"]
    dag = users_dag([*TRUE, ("age", "y")], names)
    assert adjustment_set(dag, "x", "y", names) == ("conf", "age")
    assert adjustment_set(dag, "x", "y", ["inst", "age", "med"]) is None


def test_claims_that_contradict_its_arrows():
    check = checked(cohort(), TRUE)
    claims = [("inst", "y"), ("y", "x"), ("inst", "conf"), ("other", "x")]
    assert check.against(claims) == ([("y", "x")], [("inst", "conf")])
    assert "that y causes x, and 1 more" in in_short(check, claims)
    assert "against its arrows: y causes x." in in_full(check, claims)[-2]


@pytest.mark.parametrize("length", [1, 20, 200])
def test_the_short_form_fits_two_lines(length):
    names = {name: name * length for name in cohort(20)}
    check = checked(cohort().rename(columns=names), [(names[a], names[b]) for a, b in LACKING[:3]])
    for claims in ([], [(names["med"], names["x"])]):
        assert len(textwrap.wrap(in_short(check, claims), 100)) <= 2


def test_the_picture_holds_any_name_as_text():
    names = dict(zip([*cohort(20), "u"], HOSTILE, strict=True))
    edges = [(names[a], names[b]) for a, b in [*LACKING, ("u", "med")]]
    svg = ElementTree.fromstring(dag_svg(checked(cohort().rename(columns=names), edges)))
    titles = [element.text for element in svg.iter("{http://www.w3.org/2000/svg}title")]
    assert {*HOSTILE[:5], f"{HOSTILE[5]} (hidden)"} <= set(titles)
    assert [title for title in titles if title.endswith("lacking")] == [
        f"{names['conf']} --> {names['y']}, lacking"
    ]


def test_it_is_stored_whole_and_damage_is_named():
    frame = cohort()
    check = checked(frame, [*LACKING, ("u", "x")], resamples=3)
    text = json.dumps(CONVERTER.unstructure(check), allow_nan=False)
    assert CONVERTER.structure(json.loads(text), DagCheck) == check
    rng, refused = random.Random(0), 0
    for _ in range(200):
        try:
            with reading("result.json"):
                read = field({"check": mutate(json.loads(text), rng)}, "check", DagCheck)
                check_stored_dag(read, tuple(frame))
        except InputError:
            refused += 1
        else:
            assert in_full(read, [("y", "x")])
    assert refused > 100
