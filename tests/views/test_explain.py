"""Explanations, checked against the graph, against SciPy, and on fits that are written out."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from handmade import analysis, changed, fit, prose
from helpers import ROOT
from scipy.stats import norm

from marginal import analyze, load_result
from marginal.engine import REASONS, Evidence
from pcalg_bridge import InputError, Knowledge


@pytest.fixture(scope="module")
def table():
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 500))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + c, "d": a + b + c + d})


@pytest.fixture(scope="module")
def collider(table):
    """a o-> c <-o b, and c --> d."""
    return analyze(table, resamples=10, n_jobs=1)


def test_each_mark_has_its_reason(collider):
    text = prose(collider.explain("a", "c"))
    assert "The circle at a: no test or rule decides it." in text
    assert "The arrowhead at c: a and b are both joined to c but not to each other" in text
    text = prose(collider.explain("d", "c"))
    assert "The full graph says a cause, by the edge c --> d." in text
    assert re.search(r"The tail at c and the arrowhead at d: [ab] points into c .*\(rule 1\)", text)


def test_a_missing_edge_has_its_set_and_p_value(table, collider):
    inverse = np.linalg.inv(table[["a", "d", "c"]].corr())
    partial = -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])
    p = 2 * norm.sf(np.sqrt(500 - 4) * abs(np.arctanh(partial)))
    assert f"They test as independent given c (p = {p:.3g})." in prose(collider.explain("a", "d"))
    assert "with nothing held fixed" in prose(collider.explain("a", "b"))


def test_knowledge_is_named_as_the_reason(table):
    knowledge = Knowledge([["a"], ["c"]], [("d", "b")], [("c", "d")])
    result = analyze(table, knowledge=knowledge, resamples=5, n_jobs=1)
    text = prose(result.explain("a", "c"))
    assert "c is in tier 2, later than a in tier 1" in text
    assert "The arrowhead at c: your knowledge says so." in text
    assert "you forbade it" in result.explain("b", "d")
    assert "you required it" in result.explain("c", "d")


def test_the_command_explains_a_saved_result(collider, cli, tmp_path):
    collider.save(tmp_path)
    assert cli("explain", tmp_path, "a", "c") == (0, collider.explain("a", "c") + "\n", "")
    code, _, errors = cli("explain", tmp_path, "A", "c")
    assert (code, "'A' (nearest: 'a')" in errors) == (2, True)


def test_the_counts_are_those_of_the_ranking(result):
    for row in result.ranking.itertuples():
        text = prose(result.explain(row.cause, row.effect).split("\n\n")[0])
        yes, no, fits = row.bootstrap_ancestral, row.bootstrap_non_ancestral, row.bootstrap_fits
        assert f"bootstrap samples {yes} {fits - yes - no} {no} {fits}" in text
        assert f"it is {'' if row.true_ancestor else 'not '}a cause" in text


def test_a_fork_is_spelled_out():
    edges = ("x o-o u", "x o-o v", "u o-> y", "v o-> y", "y --> z")
    text = prose(analysis(fit("full", "xuvyz", *edges)).explain("x", "z"))
    assert "x is no collider between u and v, so one of two paths is directed" in text
    assert "x o-o u o-> y --> z, or x o-o v o-> y --> z." in text


def test_an_undecided_pair_and_the_variable_that_matters():
    fits = [fit("marginal", "abcd", "a --> b"), fit("marginal", "abcf", "a --> b")]
    fits += [fit("marginal", nodes, "a o-o b") for nodes in ("abce", "abde", "abef")]
    reordered = (fit("reordered", "abcdef", "b --> a"), fit("reordered", "abcdef", "a o-o b"))
    text = prose(
        analysis(fit("full", "abcdef", "a o-o b"), *fits, reordered=reordered).explain(*"ab")
    )
    assert "The full graph is undecided: a o-o b may or may not be directed." in text
    assert "That changes in 1 of 2 other orders of the columns (not a cause in 1)." in text
    assert "decided by 2 of 5 marginals (a cause), such as the one without e and f" in text
    assert "Leaving out e matters most" in text
    assert "in 2 of 2 marginals without it, and in 0 of 3 with it" in text


def left_out_in_turn(*edges):
    """A marginal for each edge between a and b, which leaves out c, then d, and so on."""
    nodes = "abcdefgh"
    fits = [
        fit("marginal", nodes.replace(nodes[2 + k % 6], ""), edge) for k, edge in enumerate(edges)
    ]
    return analysis(fit("full", nodes, "a --> b"), *fits)


def test_undecided_marginals_put_no_blame_on_a_variable():
    result = left_out_in_turn(*["a o-o b", "a <-> b", *["a --> b"] * 4] * 3)
    assert result.left_out_effects("a", "b")["variable"][0] == "d"
    text = prose(result.explain("a", "b"))
    assert "contradicted by 3 of 18 marginals (not a cause)" in text
    assert "Leaving out d matters most: that happens in 3 of 3 marginals without it" in text


@pytest.mark.parametrize(("odd", "usual"), [("a <-> b", "a --> b"), ("a --> b", "a <-> b")])
def test_one_marginal_puts_no_blame_on_a_variable(odd, usual):
    assert "matters" not in left_out_in_turn(odd, *[usual] * 5).explain("a", "b")


def test_every_contradicting_marginal_can_be_listed(cli, tmp_path):
    left_out_in_turn(*["a <-> b"] * 5, "a --> b").save(tmp_path)
    assert "--marginals" in cli("explain", tmp_path, "a", "b")[1]
    listed = cli("explain", tmp_path, "a", "b", "--marginals")[1]
    assert re.findall(r"^    without (.*)", listed, re.MULTILINE) == list("cdefg")


@pytest.mark.parametrize("reason", REASONS)
def test_every_reason_has_words(reason):
    result = analysis(fit("full", ["i", "j", "U", "V"], "j --> i"))
    reasons = np.tile([REASONS.index(reason), 2, 3], (4, 4, 1))
    evidence = Evidence(np.zeros((0, 3), int), np.ones((4, 4)), np.zeros((0, 5), int), reasons)
    text = prose(changed(result, evidence=evidence).explain("i", "j"))
    assert re.search(r"The tail at j[^:]*: \w", text)
    assert (f"rule {reason[1:]}" in text) == reason.startswith("R")


def test_a_collider_without_votes_does_not_deny_the_separating_set():
    result = analysis(fit("full", "abc", "a o-> b", "c o-> b"))
    reasons = np.tile([0, -1, -1], (3, 3, 1))
    reasons[0, 1] = REASONS.index("collider"), 2, -1
    evidence = Evidence(
        np.array([[0, 2, 1]]), np.ones((3, 3)), np.array([[0, 1, 2, 0, 0]]), reasons
    )
    result = changed(result, evidence=evidence)
    assert "They test as independent given b" in prose(result.explain("a", "c"))
    assert "although b is in the set that removed their edge" in prose(result.explain("a", "b"))


def test_a_tied_vote_is_given():
    result = analysis(fit("full", "abc", "a o-o b", "b o-o c", ambiguous=["abc"]))
    votes, reasons = np.array([[0, 1, 2, 1, 1]]), np.tile([0, -1, -1], (3, 3, 1))
    evidence = Evidence(np.zeros((0, 3), int), np.ones((3, 3)), votes, reasons)
    text = prose(changed(result, evidence=evidence).explain("a", "b"))
    assert "The circle at b: the vote on whether b is a collider between a and c gave no" in text


def test_format_1_gives_what_it_holds():
    result = load_result(ROOT / "tests" / "stored" / "1")
    for pair in itertools.combinations(result.pag.nodes, 2):
        assert "holds no record of its tests" in result.explain(*pair)


def test_names_and_showing():
    result = analysis(fit("full", ["0", "1", "\x1b[2J"], "0 --> 1"))
    assert repr(result.explain(0, 1)).startswith("Is 0 a cause of 1?\n")
    assert "\x1b" not in result.explain(0, "\x1b[2J")
    with pytest.raises(InputError, match="two different"):
        result.explain(0, "0")
