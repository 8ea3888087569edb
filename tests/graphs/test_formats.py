"""Graph files, by round trip and against the tools that own each format."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from helpers import HOSTILE, ROOT, random_marks

from pcalg_bridge import (
    PAG,
    InputError,
    from_causal_learn,
    oracle_pag,
    read_dag,
    read_pag,
    to_causal_learn,
    write_pag,
)
from pcalg_bridge.graphs.dag import true_ancestry

READABLE = ("pcalg", "causal-learn", "tetrad", "dagitty", "json", "dot")
EVERY_EDGE = PAG.from_edges(
    ["a o-> b", "b --> c", "c <-> d", "d o-o e", "e --o f", "f --- g"], "abcdefgh"
)


def renamed(pag, names):
    return PAG.from_amat(pag.amat, [*names, *pag.nodes[len(names) :]])


@pytest.fixture
def file(tmp_path):
    return tmp_path / "graph"


@pytest.mark.parametrize("format", READABLE)
def test_round_trip_without_being_told_the_format(format, file):
    rng = np.random.default_rng(0)
    for _ in range(10 if format == "dot" else 60):
        pag = random_marks(rng, int(rng.integers(2, 8)), rng.random())
        write_pag(pag, file, format=format)
        assert read_pag(file) == read_pag(file, format=format) == pag


@pytest.mark.parametrize("format", READABLE)
@pytest.mark.parametrize("name", [*HOSTILE, "1", "a,b", "a;b", "(a)", "'=x", "a\nb", "-1", "#a"])
def test_a_name_comes_back_or_is_refused(format, name, file):
    pag = renamed(EVERY_EDGE, [name])
    try:
        write_pag(pag, file, format=format)
    except InputError as error:
        assert repr(name) in str(error)
        assert format not in ("pcalg", "json", "dot")
        assert not file.exists()
    else:
        assert read_pag(file) == pag


@pytest.mark.parametrize("format", ["json", "tetrad"])
def test_ambiguous_triples_are_kept(format, file):
    write_pag(PAG.from_edges(["a o-o b", "b o-o c"], ambiguous=["cba"]), file, format=format)
    assert read_pag(file).ambiguous == {("a", "b", "c")}


@pytest.mark.parametrize(
    "text",
    [
        "Graph Nodes:\nc,b,a\n\nGraph Edges:\n1. a o-> b [a o-> b]:0.98\n2. c <-- b dd nl\n",
        "\ufeffGraph Nodes:\r\na;b;c\r\n\r\nGraph Edges:\r\n1. a o-> b\r\n2. b --> c\r\n",
        'pag { bb="0,0,1,1" a [pos="1,2"] a @-> "b" -> c }',
        '"","c","a","b"\n"a",0,0,2\n"c",0,0,3\n"b",2,1,0\n',
        "a\tb\tc\n0\t2\t0\n1\t0\t-1\n0\t1\t0\n",
    ],
)
def test_reads_what_other_tools_write(text, file):
    file.write_bytes(text.encode())
    assert read_pag(file) == PAG.from_edges(["a o-> b", "b --> c"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a ==> b", "line 5"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> c", "line 5: 'c'"),
        ("Graph Nodes:\na;b\nGraph Edges:\n1. a --> b\n2. b --> a", "two different edges"),
        ("pag {\na -> b\nb => c }", "line 3"),
        ("pag {\na -> b", "line 2"),
        ('"","a","b"\n"a",0,2\n"b",x,0', "line 3: 'x'"),
        ('"","a","b"\n"a",0,2\n"b",0,0', "row 'a', column 'b'"),
        ('"","a","b"\n"a",0,2\n"c",3,0', "'b', 'c'|'c', 'b'"),
        ("a,b\n0,2\n1,0", "pcalg's coding or causal-learn's"),
        ('{"format_version": 2}', "newer release"),
    ],
)
def test_a_malformed_file_is_refused_with_the_place(text, cause, file):
    file.write_text(text)
    with pytest.raises(InputError, match=cause):
        read_pag(file)


@pytest.mark.parametrize(
    "text",
    [
        "cause,effect\na,L\nL,b\nc\n",
        "a -> L\nL --> b\nc",
        "a\tL\nL\tb\nc",
        "Graph Nodes:\na;(L);b;c\n\nGraph Edges:\n1. a --> L\n2. L --> b",
        "dag { L [latent] a -> L -> b ; b <-> c }",
        '"","a","b","c"\n"a",0,2,0\n"b",3,0,0\n"c",0,0,0',
        "a,b,c\n0,-1,0\n1,0,0\n0,0,0",
    ],
)
def test_a_truth_in_any_format_with_latents(text, file):
    file.write_text(text)
    assert np.argwhere(true_ancestry(read_dag(file), ["c", "b", "a"])).tolist() == [[2, 1]]


def test_a_pag_is_no_truth(file):
    write_pag(EVERY_EDGE, file, format="tetrad")
    with pytest.raises(InputError, match="'a o-> b' is not an edge of a DAG"):
        read_dag(file)


def test_r_reads_and_rewrites_the_matrix(file):
    pag = renamed(EVERY_EDGE, HOSTILE)
    write_pag(pag, file, format="pcalg")
    assert '"=SUM' not in file.read_text()
    program = (
        "f <- commandArgs(TRUE); m <- as.matrix(read.csv(f, row.names = 1, check.names = FALSE));"
        "write.csv(m[8:1, 8:1], f)"
    )
    subprocess.run(["Rscript", "-e", program, file], check=True)
    assert read_pag(file) == pag
    assert read_pag(file).nodes == pag.nodes[::-1]


def test_dagitty_reads_and_rewrites_the_graph(file):
    rscript = ROOT / ".venv" / "dagitty" / "bin" / "Rscript"
    command = ["env", "-u", "R_HOME", "-u", "LD_LIBRARY_PATH", rscript]
    if not rscript.exists():
        command = ["Rscript"]
        if subprocess.run([*command, "-e", "library(dagitty)"], capture_output=True).returncode:
            pytest.skip("R's dagitty is not installed")
    program = (
        "f <- commandArgs(TRUE); g <- dagitty::dagitty(paste(readLines(f), collapse = '\\n'));"
        "writeLines(as.character(g), f); e <- dagitty::edges(g); writeLines(paste(e$v, e$e, e$w))"
    )
    pag = renamed(EVERY_EDGE, ["a", "b", "c", "two words", "a|b", "=SUM(A1)", '"); quit()'])
    write_pag(pag, file, format="dagitty")
    edges = subprocess.check_output([*command, "-e", program, file], text=True).splitlines()
    assert {"a @-> b", "b -> c"} < set(edges)
    assert read_pag(file) == pag


def test_causal_learn_means_the_same_by_its_matrix_and_text(file):
    pytest.importorskip("causallearn")
    from causallearn.graph.GeneralGraph import GeneralGraph
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.utils.TXT2GeneralGraph import txt2generalgraph

    pag = PAG.from_edges(["a o-> b", "b --> c", "c <-> d", "d o-o e"])
    graph = GeneralGraph([GraphNode(name) for name in pag.nodes])
    write_pag(pag, file, format="causal-learn")
    graph.graph = np.loadtxt(file, int, delimiter=",")
    assert np.array_equal(graph.graph, to_causal_learn(pag))
    assert PAG.from_edges(map(str, graph.get_graph_edges())) == pag
    file.write_text(str(graph))
    assert read_pag(file) == pag
    write_pag(pag, file, format="tetrad")
    assert from_causal_learn(txt2generalgraph(file).graph, pag.nodes) == pag


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_names_as_text_and_marks_at_their_ends(file):
    pag = renamed(EVERY_EDGE, HOSTILE)
    write_pag(pag, file, format="dot")
    # From the picture, since Graphviz 14's JSON doubles a backslash that it draws once.
    picture = ElementTree.fromstring(subprocess.check_output(["dot", "-Tsvg", file]))
    assert sorted(label.text for label in picture.iterfind(".//{*}text")) == sorted(pag.nodes)
    first = json.loads(subprocess.check_output(["dot", "-Tjson", file]))["edges"][0]
    assert [first[key] for key in ("tail", "arrowtail", "arrowhead")] == [0, "odot", "normal"]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.parametrize("layout", ["canon", "dot"])
def test_graphviz_rewrites_the_graph(layout, file):
    pag = renamed(EVERY_EDGE, HOSTILE)
    write_pag(pag, file, format="dot")
    file.write_bytes(subprocess.check_output(["dot", f"-T{layout}", file]))
    assert read_pag(file) == pag


def test_networkx_truth_with_numbers_as_nodes():
    assert oracle_pag(nx.DiGraph([(1, 3), (2, 3)])) == PAG.from_edges(["1 o-> 3", "2 o-> 3"])


def test_a_selection_node_is_refused_by_name(tmp_path):
    path = tmp_path / "graph.txt"
    path.write_text("Graph Nodes:\na;b;[S]\n\nGraph Edges:\n1. a --> S\n2. b --> S\n")
    with pytest.raises(InputError, match=r"'\[S\]' is a selection node"):
        read_dag(path)
    with pytest.raises(InputError, match=r"brackets: '\[S\]'"):
        write_pag(PAG.from_edges(["a --> [S]"]), path)
