"""The summary and the methods paragraph."""

import pytest
from handmade import analysis, fit, prose

from marginal import load_result
from marginal._analysis import findings_of
from marginal.notes import Note
from marginal.scores import comparison_table, measure
from marginal.views import terminal
from marginal.views.prose.sentences import graph_notes, time_order_text
from pcalg_bridge import Knowledge

EDGES = ("a --> b", "c --> d")
FULL = fit("full", "abcd", *EDGES)
AGREEING = [fit("joint", "abcd", *EDGES)] * 20


def test_the_finding_comes_first_then_the_warnings_then_the_tables():
    odd = Note("unmended", "Odd data, at length.", "Odd data.")
    summary = str(analysis(FULL, *AGREEING, data_notes=(odd,), source="t.csv"))
    assert summary.startswith("2 stable causes.\n")
    assert summary.index("Odd data.") < summary.index("Claims") < summary.index("t.csv: 100 rows")
    assert "-1.00" not in summary


@pytest.mark.parametrize(
    ("fits", "more", "opening"),
    [
        ([fit("joint", "abcd")] * 20, {}, "No stable cause. There is no probability, since"),
        (AGREEING[:2], {}, "No stable cause. The fits are too few to judge 2 claims"),
        (
            AGREEING,
            {"settings": {"outcome": "d"}},
            "1 stable cause of d. Claims: their stability 1.00 c causes d 1.00 a causes b",
        ),
        (AGREEING, {"settings": {"outcome": "a"}}, "No stable cause of a. "),
        (
            AGREEING,
            {"knowledge": Knowledge(required=[("a", "b")])},
            "1 stable cause beyond what you already know. Claims: their stability 1.00 c",
        ),
    ],
)
def test_findings(fits, more, opening):
    assert prose(analysis(FULL, *fits, **more)).startswith(opening)


def test_a_ring_is_not_passed_off_as_stable():
    ring = ("a o-o b", "b o-o c", "c o-o d", "d o-o a")
    result = analysis(fit("full", "abcd", *ring), *[fit("joint", "abcd", *ring)] * 20)
    assert "In 6 pairs, both directions are stable, so trust neither." in prose(result)
    assert (
        "Of 20 resamples, 20 (100%) gave a graph that fails it."
        in graph_notes(findings_of(result))[-1]
    )
    run = findings_of(analysis(result.fits[0], fit("marginal", "abc"))).main
    table = comparison_table(measure({"variant": "mfci", "alpha": 0.2}, run))
    assert "not a valid PAG under mfci 0.2" in terminal.comparison_text(table)


@pytest.mark.parametrize(
    ("reverse", "telling", "verdict"),
    [
        (
            False,
            False,
            "is better than chance, and better than correlation alone (AUC 1.00 against",
        ),
        (False, True, "is better than chance, but no better than correlation alone"),
        (True, False, "is worse than chance, and no better than correlation alone"),
    ],
)
def test_the_verdict_against_chance_and_correlation(reverse, telling, verdict):
    chain = fit("full", "abcdef", "a --> b", "b --> c", "c --> d", "d --> e", "e --> f")
    truth = chain.relations.matrix == 1
    fits = [fit("joint", "abcdef", *chain.relations.pag.edges)] * 3
    fields = {"truth": truth.T if reverse else truth, "abs_correlation": 1.0 * truth * telling}
    summary = prose(analysis(chain, *fits, **fields))
    assert verdict in summary
    assert summary.startswith("The analysis fails against the truth") == reverse


def test_a_result_keeps_the_warning_of_another_pcalg(tmp_path):
    analysis(FULL, versions={"pcalg": "2.7-6"}).save(tmp_path)
    assert "uses pcalg 2.7-6, but" in prose(load_result(tmp_path))
    assert "This run uses pcalg 2.7-6" in (tmp_path / "report.html").read_text()
    assert "is untested" not in prose(analysis(FULL))


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"confirmed": True}, "pcalg confirmed the full graph's marks"),
        ({"confirmed": False}, "ran out of time before it could confirm"),
        ({"settings": {"engine": "pcalg"}}, "pcalg::fci made every fit"),
        ({"settings": {"learner": "boss", "options": None}}, "assumes that no hidden variable"),
        (
            {"knowledge": Knowledge([["b", "c"], ["a", "d"]]), "unaided": (FULL, *AGREEING)},
            "Without your knowledge, 50% of the directions that it settles came out backward",
        ),
    ],
)
def test_the_summary_says(fields, said):
    assert said in prose(analysis(FULL, *AGREEING, **fields))
    assert said not in prose(analysis(FULL, *AGREEING))


@pytest.mark.parametrize(("fits", "said"), [(2, "too few claims"), (20, "50% of the directions")])
def test_a_time_order_is_judged_only_on_enough_claims(fits, said):
    known = Knowledge([["b", "c"], ["a", "d"]])
    result = analysis(FULL, knowledge=known, unaided=(FULL, *AGREEING[:fits]))
    assert said in time_order_text(findings_of(result))
    assert ("came out backward" in prose(result)) == (fits == 20)


def test_claims_that_change_with_the_order_of_the_columns_are_counted():
    result = analysis(FULL, *AGREEING, reordered=(fit("reordered", "abcd", "a --> b"),))
    assert "including 1 of the full graph's 2" in graph_notes(findings_of(result))[0]


def test_repeated_marginals_are_counted_once_in_words():
    assert "13 marginals (1 distinct)" in analysis(FULL, *[fit("marginal", "abc")] * 13).methods


def test_methods():
    options = {"variant": "cfci", "test": "mixed", "alpha": 0.01, "max_set_size": 3}
    settings = {"options": options, "missing_cells": 1033, "keep_order": False, "seed": 7}
    result = analysis(FULL, *AGREEING, settings=settings, knowledge=Knowledge([["a"], ["b", "c"]]))
    paragraph, _, *references = result.methods.split("\n")
    for said in (
        *("100 observations of 4 variables", "conservative colliders", "degenerate Gaussian"),
        *("level of 0.01", "limited to 3", "1,033 missing values", "missing at random"),
        *("(a; b and c)", "20 joint samples", "random order", "seed 7", "pcalg 2.7-12", "R 4.2.2"),
    ):
        assert said in paragraph
    authors = [line.split()[0].strip(",") for line in references]
    assert authors == ["Andrews", "Colombo", "Kalisch", "Ramsey", "Roumpelaki", "Spirtes", "Zhang"]
    boss = analysis(FULL, settings={"options": None, "learner": "boss"}).methods
    assert "no hidden confounder" in boss
    assert "FCI" not in boss


def test_wide_characters_line_up():
    assert terminal.aligned([["年齢", "1"], ["age", "22"]], "<>") == "  年齢   1\n  age   22"
