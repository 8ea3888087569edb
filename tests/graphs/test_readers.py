"""A reader understands all of a file or refuses it, naming the line."""

import random
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from marginal.inputs.drawn import truth_for
from pcalg_bridge import PAG, InputError, Knowledge, read_dag, read_knowledge, read_pag, write_pag
from pcalg_bridge.graphs import PARSERS, WRITERS

FAULTS = Path(__file__).parents[1] / "faults" / "graphs"
TETRAD = "Graph Nodes:\na;b;c\n\nGraph Edges:\n1. a --> b\n"


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "graph").write_bytes(text.encode())
        return tmp_path / "graph"

    return saved


@pytest.mark.parametrize(
    ("name", "edges", "nodes"),
    [
        ("tetrad-pag.dot", ["a o-> c", "b <-> c"], None),
        ("dir-back.dot", ["b --> a", "b --- c"], None),
        ("causal-cmd_out.txt", ["a o-> c", "b o-> c"], None),
        ("tetrad-bootstrap-null-edge.txt", ["a o-> c", "b --> c"], None),
        ("tetrad-old-ambiguous.txt", ["a o-o c", "b o-o c"], None),
        ("causal-learn-spaces-lone.txt", ["age o-> sex"], ["blood pressure", "age", "sex"]),
    ],
)
def test_pags_of_other_tools(name, edges, nodes):
    pag = read_pag(FAULTS / name)
    assert pag == PAG.from_edges(edges, nodes)
    assert pag.ambiguous == ({("a", "c", "b")} if "ambiguous" in name else set())


@pytest.mark.parametrize(
    ("name", "edges"),
    [
        ("to-from.csv", "ab bc"),
        ("bnlearn-modelstring.txt", "AE SE EO"),
        ("bnlearn-arcs-write.csv", "AE SE"),
        ("numeric-edges-header.csv", "12 23"),
        ("adjacency-01.csv", "AB BC"),
    ],
)
def test_dags_of_other_tools(name, edges):
    dag = read_dag(FAULTS / name)
    assert set(dag.edges) == set(map(tuple, edges.split()))
    assert set(dag) == set(edges) - {" "}


CHAINS = [
    "effect,cause\nb,a\nc,b",
    "Child;Parent\nb;a\nc;b",
    "# target source\nb a\nc b",
    "from_node\tto_node\na\tb\nb\tc",
    ",source,target\n0,a,b\n1,b,c",
    "\tfrom\tto\n0\ta\tb\n1\tb\tc",
    '"from" "to"\n"1" "a" "b"\n"2" "b" "c"',
    '"a" -> "b";\n# why\nb->c',
    '[1] "[a][b|a][c|b]"',
    "[a]\n[b|a] [c|b]",
    "a b c \n0 1 0 \n0 0 1 \n0 0 0 ",
    "c, b, a\n0, 0, 0\n1, 0, 0\n0, 1, 0",
    'dag { a [exposure,pos="1,2"] a -> { b } [beta=-1e-3] b -> c }',
    "// made by hand\nstrict digraph { rankdir=LR; node [shape=box]; a -> b -> c }",
    "digraph { subgraph s { edge [dir=back]; b -> a } /* c -> a */ b -> {c} }",
    'digraph { 0 -> 1; edge [dir=back]; 2 -> 1; 0 [label=a]; 1 [label="b"]; 2 [label=c] }',
    'graph { a [label="\\N"]; a -- b [dir=forward]; "b" -- c [dir=both, arrowtail=none] }',
    "a E @0,1\nb 1 @-1.5,2\n%63 O @2,1\n\na b @1,1\nb %63\nc",
    "a E @0,1\nb 1 @1,1\nc O @2,1\n\n0  1  0\n0  0  1\n0  0  0\n",
    "a 1\r\nb A\r\nc 1\r\n\r\na b\r\nb c\r\n",
    'Creator "igraph"\ngraph\n[\n directed 1 node [ id 0 name "a" ] node [ id 1 name "b" ] '
    'node [ id 2 label "c" ] edge [ source 0 target 1 ] edge [ source 1 target 2 ] ]',
    "digraph { subgraph { a } -> b [penwidth=1.5; weight=-2]; {rank=same; b -> c} };",
    "digraph { a, b, c [shape=box, color=red]; a -> b; b -> c }",
    TETRAD + "2. b --> c\n\nGraph Attributes:\nScore: -1.5\n\nGraph Node Attributes:\nBIC: [a: 1]",
]


@pytest.mark.parametrize("text", CHAINS)
def test_many_spellings_of_one_chain(text, saved):
    dag = read_dag(saved(text))
    assert (sorted(dag), sorted(dag.edges)) == (["a", "b", "c"], [("a", "b"), ("b", "c")])


def test_names_with_spaces_and_numbers_as_names(saved):
    text = "Graph Nodes:\nx;x dd;heart rate\n\nGraph Edges:\n1. heart rate --> x dd pl\n"
    assert list(read_dag(saved(text)).edges) == [("heart rate", "x dd")]
    assert list(read_dag(saved("a -> b\nheart rate"))) == ["a", "b", "heart rate"]
    dot = "digraph {\n\tgröße -> node1;\n\tgraph2 -> -1\n}\n"
    assert list(read_dag(saved(dot))) == ["größe", "node1", "graph2", "-1"]
    assert list(read_dag(saved("1 2\n2 3")).edges) == [("1", "2"), ("2", "3")]
    assert list(read_dag(saved("0 1\n0 0")).edges) == [("X1", "X2")]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("digraph { a -> x, y [color=red] }", [("a", "x"), ("a", "y")]),
        ("digraph { a, b -> x, y }", [("a", "x"), ("a", "y"), ("b", "x"), ("b", "y")]),
        ("digraph { a -> b -> x, y }", [("a", "b"), ("b", "x"), ("b", "y")]),
        ("digraph { a -> {x, y} }", [("a", "x"), ("a", "y")]),
        ("digraph { x[t-1] -> y[color=red] }", [("x[t-1]", "y")]),
        ("dag { x[t-1] [exposure] x[t-1] -> y }", [("x[t-1]", "y")]),
        ("x[t-12] -> y", [("x[t-12]", "y")]),
        ('from,to\n"a\n\n# b",c\n# a 5" nail\nc,"d\n""e"""', [("a\n\n# b", "c"), ("c", 'd\n"e"')]),
        ('"a\nb" -> c', [("a\nb", "c")]),
        ("a 1\nb 1\n\na b\nb a", [("(a <-> b)", "a"), ("(a <-> b)", "b")]),
    ],
)
def test_lists_lags_and_line_breaks(text, edges, saved):
    assert sorted(read_dag(saved(text)).edges) == edges


def test_gml_as_networkx_writes_it(tmp_path):
    dag = nx.DiGraph([("größe", 'a "b"'), ("u", "größe"), ("v", "größe")])
    dag.nodes["u"]["latent"], dag.nodes["v"]["observed"] = True, "no"
    nx.write_gml(dag, tmp_path / "dag")
    read = read_dag(tmp_path / "dag")
    assert set(read.edges) == set(dag.edges)
    assert set(nx.get_node_attributes(read, "latent")) == {"u", "v"}


def test_what_was_assumed_is_said(saved):
    matrix = FAULTS / "adjacency-01.csv"
    assert "rows of the 0/1 matrix as causes" in read_dag(matrix).graph["notes"][0]
    assert read_dag(matrix, format="adjacency").graph["notes"] == []
    with pytest.warns(UserWarning, match="as causes"):
        read_pag(matrix)
    assert "not as a header" in read_dag(saved("von,nach\na,b")).graph["notes"][0]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("dir-back.dot", "line 1: 'b --- c' is not an edge of a DAG"),
        ("forbid.knowledge.txt", "read_knowledge"),
        ("selected.dagitty", r"line 1: \[selected\]"),
    ],
)
def test_files_that_are_no_dag(name, cause):
    with pytest.raises(InputError, match=cause):
        read_dag(FAULTS / name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("network unknown {\n}\nvariable a {\n}", "this is BIF"),
        ('<?xml version="1.0"?>\n<graphml/>', "this is XML"),
        ("node1,node2\na,b", "line 1: .*which column"),
        ("from,to\na,b\nfrom,to\nb,c", "line 3: .*come again"),
        ("from,to,strength\na,b,0.1", "line 1: expected a cause and an effect"),
        ("a,b\nb=>c", "line 2"),
        ("a -> b, c", "line 1"),
        ("a -> b\nb o->c", "line 2"),
        ("a -> b\nb ->", "line 2"),
        ("1. a --> b", "line 1"),
        ("a\tb\nb,c", "line 2"),
        ("b~a", "line 1"),
        ('[1,] "a" "b"', "line 1"),
        ("# only a comment", "no node"),
        ("[a][b|a:c]", "line 1: the parent 'c'"),
        ("[a][b|a]\nc", "line 2"),
        (",a,b\n2,0,1\n1,0,0", "differ in names"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,0,0", "'a --- b' is not an edge"),
        (TETRAD + TETRAD, "line 6: a second"),
        (TETRAD + "Graph Attributes:\n2. b --> c", "line 7"),
        (TETRAD + "Graph Egdes:\n2. b --> c", "line 6"),
        (TETRAD + "2. b --> c a", "line 6"),
        ("1. b --> c\n" + TETRAD, "line 1"),
        ("dag {\na [latnet] }", "line 2: the attribute 'latnet'"),
        ("dag {\na -> b [latent] }", "line 2: the attribute 'latent'"),
        ("dag {\na -> b [dir=back] }", "line 2: 'dir' belongs to DOT"),
        ("digraph { a -> b }\ndigraph { b -> c }", "line 2: expected the end"),
        ("digraph {\na -> b -> {c d} }", "line 2"),
        ("digraph {\na -> b [arrowhead=tee] }", "line 2: arrowhead='tee'"),
        ("digraph {\na -> b [arrowtail=odot] }", "line 2: .*dir=both"),
        ("digraph {\na -> b [style=invis] }", "line 2: an invisible"),
        ("digraph {\na -- b }", "line 2"),
        ("digraph {\na:n -> b }", "line 2"),
        ("digraph {\na [label=<b>] }", "line 2: '<' is not read"),
        ("digraph {\nsubgraph a b -> c }", "line 2: expected '{'"),
        ("digraph {\nedge; a -> b }", "line 2: expected attributes"),
        ("digraph {\na -> ; b }", "line 2: expected a name"),
        ("digraph {\na -> b\n= }", "line 3"),
        ("digraph { a [label=b]; b }", "repeated: 'b'"),
        ("digraph {\na -> b, c -> d }", "line 2: a comma within a chain"),
        ("digraph {\na -> {b}, c }", "line 2: a comma may"),
        ("a E @0,1\nb O @1,1\n\na c", "line 4: .*include 'c'"),
        ("a E @0,1\nb S @1,1\n\na b", "line 2: expected a node"),
        ("graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]", "no direction"),
        ("graph [ directed 1 edge [ source 0 target 1 ] ]", "not a graph in GML"),
        ('a,"b\nc"\nd=>e', "line 3"),
        ('a,"b\nc,d', "line 1: a quotation mark"),
        ('{"nodes": ["a"], "links": []}', "whose keys are"),
        ('{"format_version": 1, "nodes": "ab", "edges": [], "ambiguous": []}', "a list of names"),
    ],
)
def test_refusals(text, cause, saved, capsys):
    with pytest.raises(InputError, match=cause):
        read_dag(saved(text))
    assert capsys.readouterr().out == ""


MANY = " ".join(f"v{k}" for k in range(6000))
HOSTILE_FILES = {
    "nested dagitty": "dag " + "{" * 400 + "a" + "}" * 400,
    "nested DOT": "digraph " + "{" * 400 + "a" + "}" * 400,
    "nested JSON": '{"a":' * 400 + "1" + "}" * 400,
    "deeper JSON": '{"format_version": 1, "nodes": ' + "[" * 100_000,
    "dagitty's brackets": "dag { a " + "[" * 20_000,
    "DOT's brackets": "digraph { a " + "[" * 20_000,
    "brackets": "[" * 20_000,
    "quotes in brackets": "dag { a [" + '"x" ' * 20_000,
    "a long cell": "a," + "b" * 200_000,
    "every edge": f"dag {{ {{{MANY}}} -> {{{MANY.upper()}}} }}",
    "many nodes": f"pag {{ {MANY} }}",
}


@pytest.mark.parametrize("name", HOSTILE_FILES)
def test_limits(name, saved):
    with pytest.raises(InputError) as refused:
        read_pag(saved(HOSTILE_FILES[name]))
    assert len(str(refused.value)) < 500


@pytest.mark.parametrize("rows", [None, list("abc")])
def test_a_frame_with_its_names_in_another_order(rows):
    frame = pd.DataFrame([[0, 2, 0], [3, 0, 0], [0, 0, 0]], rows, list("abc"))
    with pytest.raises(InputError, match="reorder it or to rename"):
        PAG.from_amat(frame, "cba")
    assert str(PAG.from_amat(frame, "abc")) == "a --> b"
    assert str(PAG.from_amat(frame, "xyz")) == "x --> y"
    assert PAG.from_amat(frame.clip(0, 1), "bac").nodes == ("b", "a", "c")


def test_a_truth_may_cover_some_columns(saved):
    truth = saved("to,from\nglucose,age\ndeath,glucose\ndeath,Albumen")
    (ancestry, covered), notes = truth_for(truth, ["death", "albumin", "age"])
    assert np.argwhere(ancestry).tolist() == [[2, 0]]
    assert covered.tolist() == [True, False, True]
    assert "'from' as causes" in notes[0]
    assert "latent: 'Albumen' (nearest column: 'albumin'), 'glucose'." in notes[1]
    assert "2 of 3 columns" in notes[2] and "lacks 'albumin'" in notes[2]
    assert truth_for([("a", "b")], ["b", "a"])[1] == []
    with pytest.raises(InputError, match=r"covers 1 of.*'aged' \(nearest: 'age'\)"):
        truth_for(truth, ["death", "aged"])
    assert truth_for(truth, ["death", "Age"])[0].ancestry.tolist() == [
        [False, False],
        [True, False],
    ]


def mutated(text, donors, rng):
    parts = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(parts) + 1)
        stop = start + rng.choice([0, 1, 1, 2, 8, 1000])
        donor = re.findall(r"\w+|\W", rng.choice(donors))
        first = rng.randrange(len(donor))
        odd = rng.choice(
            ["\0", "\x0c", "\r", "\u2028", "é", "²", "1e999", "nan", "\\", '"', "null"]
        )
        parts[start:stop] = rng.choice([[], [odd], parts[start:stop] * 2, donor[first : first + 3]])
    return "".join(parts)


@pytest.mark.filterwarnings("ignore:.*Took")
@pytest.mark.parametrize("rounds", [500, pytest.param(30_000, marks=pytest.mark.slow)])
def test_a_mutated_file_gives_a_valid_object_or_an_input_error(rounds, saved, tmp_path):
    pag = PAG.from_edges(["a o-o b", "b o-o c", "c <-> d", "d --> e"], ambiguous=["abc"])
    texts = [*CHAINS, *(path.read_text() for path in sorted(FAULTS.iterdir()))]
    texts += [write(pag) for write in WRITERS.values()]
    texts.append("/knowledge\naddtemporal\n1* a b\n2 c\nforbiddirect\nd a\nrequiredirect\na c")
    rng, outcomes = random.Random(rounds), []
    for _ in range(rounds):
        path = saved(text := mutated(rng.choice(texts), texts, rng))
        format = rng.choice(list(PARSERS)) if rng.random() < 0.1 else None
        for read in (read_pag, read_dag, read_knowledge):
            try:
                found = read(path) if read is read_knowledge else read(path, format=format)
            except InputError:
                continue
            except Exception as error:
                raise AssertionError(f"{format}: {text!r}") from error
            outcomes.append(type(found))
            if read is read_pag:
                write_pag(found, copy := tmp_path / "copy.json")
                assert read_pag(copy) == found, text
            elif read is read_dag:
                assert nx.is_directed_acyclic_graph(found), text
                assert all(name.strip() for name in found), text
    assert set(outcomes) == {PAG, nx.DiGraph, Knowledge}


def test_a_command_gives_the_bridges_advice_in_flags(cli, saved):
    assert "--knowledge" in cli("pag", "table.csv", "--truth", FAULTS / "forbid.knowledge.txt")[2]
    assert "--truth-format" in cli("pag", "table.csv", "--truth", saved("a,b\n0,2\n1,0"))[2]
