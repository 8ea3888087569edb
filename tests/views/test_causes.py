"""The report's leading figure, and the graph's signs. Probabilities are set by hand."""

import re
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from handmade import analysis, fit, prose

from marginal import analyze
from marginal._analysis import findings_of
from marginal.claims import Answers
from marginal.effects import EARLIER, NO_ADJUSTMENT, Effect, Estimates
from marginal.effects.estimates import Adjustment, LeftOut
from marginal.notes import Note
from marginal.views.report.page import report_files
from pcalg_bridge import Knowledge

NAMES = ["a", "b", "c", "d"]
FULL = fit("full", NAMES, "a --> b", "b o-o c", "c <-> d")
B_BEFORE_C = {"knowledge": Knowledge([["b"], ["c"]])}


@pytest.fixture(scope="module")
def table():
    """A trial whose high dose lowers pain, and in which pain lowers sleep."""
    rng = np.random.default_rng(0)
    arm, age = rng.choice(["control", "high", "low"], 600), rng.normal(60, 10, 600)
    pain = 0.1 * age - 2 * (arm == "high") + rng.normal(0, 1, 600)
    sleep = -0.5 * pain + rng.normal(0, 1, 600)
    columns = {"age": age, "arm": arm, "pain": pain, "sleep": sleep}
    return pd.DataFrame(columns | {"luck": rng.normal(0, 1, 600)})


@pytest.fixture(scope="module")
def second(table):
    """Some run of the score search on four columns."""
    numbers = table.drop(columns="arm").set_axis(NAMES, axis=1)
    return findings_of(analyze(numbers, resamples=50, n_jobs=1)).second


def answered(second, probabilities, *effects, full=FULL, given=(), **fields):
    matrix = np.full((4, 4), 0.01)
    np.fill_diagonal(matrix, np.nan)
    for (cause, effect), probability in probabilities.items():
        matrix[NAMES.index(cause), NAMES.index(effect)] = probability
    answers = Answers(matrix, effects=effects, **fields)
    joint = replace(FULL, kind="joint")
    return analysis(full, joint, second=second, answers=answers, **dict(given))


def sized(pair, size, half=0.5, **fields):
    usual = {"in_deviations": 0.25, "robustness": 0.2}
    return Effect(pair[0], None, pair[1], None, size, size - half, size + half, **usual | fields)


def figure(result, name="causes"):
    page = report_files(findings_of(result))["report.html"]
    found = re.search(f'id="{name}">(<svg.*?</svg>)', page)
    return found and ElementTree.fromstring(found[1])


def views(result):
    """The page without the figures that it only saves, and the notebook."""
    page = report_files(findings_of(result))["report.html"].partition("<script")[0]
    return [re.sub("<template.*?</template>", "", page), result._repr_html_()]


def text_of(part):
    return prose(" ".join(part.itertext()))


def rows_of(svg):
    return svg.findall("*[@data-pair]")


def test_the_figure_draws_each_probability_and_size_to_scale(second):
    probabilities = {"ab": 0.9, "bc": 0.6, "ac": 0.3}
    effects = sized("ab", 2), sized("bc", -3), sized("ac", 1)
    svg = figure(answered(second, probabilities, *effects, given=B_BEFORE_C))
    likely, possible = rows_of(svg)
    said = "Likely cause 90%* a raises b by 2.00 (1.50 to 2.50) per unit Possible cause"
    assert said in text_of(svg)
    assert text_of(possible) == "60% b may lower c by 3.00 (2.50 to 3.50) per unit"
    ticks = {text.text: float(text.get("x")) for text in svg.findall("{*}text")}
    zero, unit = (ticks["1"] + ticks["-1"]) / 2, (ticks["1"] - ticks["-1"]) / 2
    for row, probability, size in ((likely, 0.9, 2), (possible, 0.6, -3)):
        _, track, bar = row.findall("{*}rect")
        assert float(bar.get("width")) / float(track.get("width")) == pytest.approx(probability)
        assert float(row.find("{*}circle").get("cx")) == pytest.approx(zero + unit * size / 4)
        _, start, _, _, length, _ = row.findall("{*}path")[-1].get("d").split()
        assert (float(start), float(length)) == (zero + unit * (size - 0.5) / 4, unit / 4)


def test_without_an_order_only_a_likely_claim_gets_a_direction(second):
    result = answered(second, {"ab": 0.9, "bc": 0.7}, sized("ab", 2), sized("bc", -3))
    for view in map(prose, (str(result), *views(result))):
        assert "a raises b" in view and "b may" not in view
        assert "if by a cause: b and c" in view and "--tier" in view
    assert result.claims.probability[1] == 0.7


def test_a_size_that_is_withheld_is_not_drawn(second):
    none = Effect("b", None, "c", None, note="it has no unit")
    result = answered(second, {"bc": 0.85}, none)
    svg = figure(result)
    assert list(map(text_of, rows_of(svg))) == ["85% b on c: no size, since it has no unit"]
    assert svg.find(".//{*}circle") is None and "b causes c (no size)" in str(result)
    assert not re.search('class="(raises|lowers)"', report_files(findings_of(result))["graph.svg"])


def test_a_claim_whose_size_may_be_zero_is_no_finding(second):
    result = answered(second, {"ab": 0.9}, sized("ab", 0.2))
    assert figure(result) is None and "90%" not in str(result)
    assert prose(result).startswith("No likely cause.") and "1 claim whose effect" in prose(result)
    assert "makes no clear change in b: 0.20 (-0.30 to 0.70)" in prose(result.explain("a", "b"))


def test_a_ratio_reads_as_one_in_every_view(second):
    ratio = {"ratio": 0.5, "ratio_low": 0.4, "ratio_high": 0.62, "ratio_of": "odds"}
    result = answered(second, {"ab": 0.9}, Effect("a", None, "b", "dead", **ratio))
    for view in (str(result), text_of(figure(result)), result.explain("a", "b")):
        assert "a lowers the odds of b = dead: odds ratio 0.50 (0.40 to 0.62) per" in prose(view)
    page = report_files(findings_of(result))["report.html"]
    assert "odds ratio 0.50 (0.40 to 0.62) for b = dead" in page
    assert "deviations" not in text_of(figure(result)) and "own units" not in page


def test_a_cause_that_is_only_indirect_says_through_what():
    rng = np.random.default_rng(0)
    a, b, c, d = rng.normal(size=(4, 1000))
    table = pd.DataFrame({"a": a, "b": b, "c": a + b + c, "d": a + b + c + d})
    result = analyze(table, tiers=[["a", "b"], ["c"], ["d"]], resamples=50, n_jobs=1)
    lines = {tuple(line.split()[1:4:2]): line for line in str(result).splitlines()}
    assert lines["a", "d"].endswith("in most graphs through c") and "through" not in lines["c", "d"]
    assert "only through c" in prose(result.explain("a", "d"))


def test_no_star_stands_on_a_claim_that_the_full_graph_denies(second):
    result = answered(second, {"ab": 0.9}, sized("ab", 2), full=fit("full", NAMES, "a <-> b"))
    assert not result.claims.assumes_no_confounder[0]  # The resamples do back it.
    assert "*" not in str(result) + text_of(figure(result))
    assert "FCI backs" not in result.explain("a", "b")


def test_with_a_truth_the_figure_marks_each_claim(second):
    truth = {"truth": FULL.relations.matrix == 1}
    rows = rows_of(figure(answered(second, {"ab": 0.9, "cd": 0.85}, given=truth)))
    assert [text_of(row).split()[-1] for row in rows] == ["[true]", "[false]"]


def test_of_many_levels_the_clearest_is_drawn_and_the_rest_are_counted(second):
    levels = [
        sized("ab", k)._replace(cause_level=f"L{k}", reference_level="L0") for k in range(1, 6)
    ]
    (row,) = rows_of(figure(answered(second, {"ab": 0.9}, *levels)))
    assert text_of(row).endswith(
        "L5 (vs L0) raises b by 5.00 (4.50 to 5.50) (the clearest of 5 sizes)"
    )


def test_a_warning_that_voids_the_answer_comes_before_it(second):
    doubt = Note("doubtful randomisation", "Doubt it, since it is odd.", columns="a")
    result = answered(second, {"ab": 0.9}, notes=(doubt,))
    for page in views(result):
        assert page.count("since it is odd") == 1
        assert page.index("since it is odd") < page.index("1 likely cause")


def test_each_note_stands_with_what_it_touches_under_the_summarys_number(second):
    notes = (
        Note("losses", "Long on a and d.", "Short on a and d.", columns="ad"),
        Note("missing codes", "Long on the claim.", "Short on the claim.", columns="a"),
        Note("few rows", "Long on the table.", "Short on the table.", flags="--drop w"),
    )
    result = answered(second, {"ab": 0.9, "bc": 0.85}, notes=notes)
    assert "Note 1: Short on the claim" in str(result)
    said = prose(re.sub("<[^>]*>", " ", views(result)[0]))
    order = [
        "2 likely causes",
        "Note 1: Short on the claim. Long on the claim.",
        "Note 2: Short on the table. Use --drop w Long on the table.",
        "see note 1",
        "no listed claim Long on a and d.",
    ]
    assert sorted(order, key=said.index) == order
    assert ["see note 1" in text_of(row) for row in rows_of(figure(result))] == [True, False]
    saved = text_of(figure(result, "causes-file"))
    assert saved.endswith("Note 1: Short on the claim. Note 2: Short on the table.")


def test_what_makes_an_answer_unsafe_is_beside_it_and_in_every_saved_figure(second):
    reported = sized("ab", -2, adjusted_for=("c",))
    asked = Estimates("a", "b", (Adjustment(EARLIER, (reported,)),))
    note = Note("missing codes", "Odd cells.", columns="c")
    result = answered(second, {}, reported, estimates=asked, notes=(note,))
    page = views(result)[0]
    assert page.index("Odd cells.") < page.index("What is it adjusted for?")
    for name in ("estimates-file", "graph-file"):
        assert text_of(figure(result, name)).endswith("Note 1: Odd cells.")


def test_the_graph_of_a_questionnaire_says_that_its_items_share_factors():
    note = Note("hidden factors", "Factors, at length.", "Factors.", "cd")
    result = analysis(FULL, data_notes=(note,))
    files = report_files(findings_of(result))
    assert "Factors, at length." in files["report.html"].partition('<section id="graph">')[2][:999]
    assert text_of(ElementTree.fromstring(files["graph.svg"])).endswith("Note 1: Factors.")
    assert "Factors." in str(result) and "--tier" not in str(result)


def test_beside_a_question_the_outcomes_other_links_are_named(second):
    reported = sized("ab", -2)
    asked = Estimates("a", "b", (Adjustment(EARLIER, (reported,)),))
    given = {"settings": {"outcome": "b"}}
    result = answered(second, {"ab": 0.6, "cb": 0.6}, reported, estimates=asked, given=given)
    assert "Linked to b, but the table cannot tell if as a cause: c." in views(result)[0]


def test_a_probability_shares_no_table_with_a_score(second):
    tables = re.findall("<table>.*?</table>", views(answered(second, {"ab": 0.9}))[0], re.DOTALL)
    kinds = [(">Probability<" in table, ">Score<" in table) for table in tables]
    assert sorted(kinds) == [(False, True), (True, False)]


def test_the_asked_effect_leads_whatever_its_probability_and_is_drawn_to_scale(second):
    reported = sized("ab", -2, adjusted_for=("c", "d"), rows=100)
    estimates = Estimates(
        exposure="a",
        outcome="b",
        ways=(
            Adjustment(EARLIER, (reported,)),
            Adjustment(NO_ADJUSTMENT, (sized("ab", 0.25, half=1),), "d"),
        ),
        left_out=(LeftOut("d", 0.5), LeftOut("c", -2.5)),
        over_marginals=(-2.5, -2.5, -2.0, 0.5),
    )
    result = answered(second, {"ab": 0.06, "cd": 0.9}, reported, estimates=estimates)
    page, notebook = views(result)
    answer = "a lowers b by 2.00 (95% interval 1.50 to 2.50)"
    assert page.index(answer) < page.index("90%") and answer in notebook
    svg = figure(result, "estimates")
    ticks = {text.text: float(text.get("x")) for text in svg.findall("{*}text")}
    rows = svg.findall("*[@class='row']")
    assert list(map(text_of, rows)) == [
        "Every earlier column (reported) c and d -2.00 (-2.50 to -1.50)",
        "Nothing d makes the difference 0.25 (-0.75 to 1.25)",
        "without d (moves it most) 0.50",
        "without c -2.50",
        "4 subsets of the columns as a histogram from -2.50 to 0.50",
    ]

    def size_at(x):
        return (float(x) - ticks["0"]) / (ticks["1"] - ticks["0"])

    dots = [size_at(row.find("{*}circle").get("cx")) for row in rows[:-1]]
    assert dots == pytest.approx([-2, 0.25, 0.5, -2.5], abs=0.01)
    bars = rows[-1].findall("*[@class='bar']")
    assert [size_at(bar.get("x")) for bar in bars] == pytest.approx([-2.5, -2, 0.5], abs=0.1)
    assert [bar.get("height") for bar in bars] == ["26", "13", "13"]
    saved = text_of(figure(result, "estimates-file"))
    for said in ("The effect of a on b", "Change in b per unit of a", "100 rows", "c and d, wh"):
        assert said in saved


def test_the_figure_of_an_effect_names_each_comparison(second):
    levels = {"reference_level": "none", "effect_level": "dead"}
    rows = tuple(
        sized("ab", size, half=0.05)._replace(cause_level=level, **levels)
        for level, size in (("low", 0.02), ("high", -0.2))
    )
    estimates = Estimates("a", "b", (Adjustment(EARLIER, rows),))
    said = text_of(figure(answered(second, {}, *rows, estimates=estimates), "estimates"))
    assert re.match(r"For a = high \(vs none\) Adjusted for .* -20 \(-25 to -15\) Other", said)
    assert "a = low (vs none) 2 (-3 to 7)" in said
    assert said.endswith("-20 -10 0 10 Change in the share with b = dead, in percentage points")


@pytest.mark.parametrize("claim", ["bc", "cb"])
def test_a_likely_cause_on_an_edge_with_two_circles_shows_its_direction(second, claim):
    result = answered(second, {"ab": 0.9, claim: 0.9}, sized(claim, 2))
    svg = ElementTree.fromstring(report_files(findings_of(result))["graph.svg"])
    (chevron,) = svg.findall("*[@class='runs']")  # The arrowhead of a --> b needs none.
    one, tip, other = np.array([p.split(",") for p in chevron.get("points").split()], float)
    cause, effect = (
        np.array([float(label.get("x")), float(label.get("y"))])
        for name in claim
        for label in svg.findall("*[@class='node']/{*}text")
        if label.text == name
    )
    assert (tip - (one + other) / 2) @ (effect - cause) > 0
    assert "likely cause, which runs this way" in text_of(svg)


def test_claims_beyond_the_figure_are_counted():
    effects = [f"effect{k}" for k in range(14)]
    star = fit("full", ["hub", *effects], *(f"hub --> {name}" for name in effects))
    result = analysis(star, *[replace(star, kind="joint")] * 20)
    assert "the first 12 of 14 claims" in report_files(findings_of(result))["report.html"]
    assert len(rows_of(figure(result))) == 12


@pytest.mark.parametrize("settings", [{"resamples": 50}, {"resamples": 5, "learner": "boss"}])
def test_a_trial_shows_every_effect_also_one_that_is_absent(table, settings):
    knowledge = Knowledge([["age"], ["arm"], ["pain", "sleep", "luck"]], randomized=["arm"])
    result = analyze(table, knowledge=knowledge, n_jobs=1, **settings)
    drawn = rows_of(figure(result, "trial-effects"))
    rows = {result.pag.nodes[int(row.get("data-pair").split()[1])]: row for row in drawn}
    assert set(rows) == {"pain", "sleep", "luck"}
    assert "makes no clear change in luck" in text_of(rows["luck"])
    size = re.search(r"high \(vs control\) lowers pain by ([\d.]+)", text_of(rows["pain"]))[1]
    assert float(size) == pytest.approx(2, abs=0.3)  # Three standard errors.
    assert [len(row.findall("{*}circle")) for row in rows.values()] == [2, 2, 2]
    saved = text_of(figure(result, "trial-effects-file"))
    assert "arm was randomised: high and low are each compared with control." in saved
    assert "600 rows, adjusted for age." in saved


def test_an_edge_shows_its_sign_and_its_verdict(second):
    effects = sized("ab", 2), sized("bc", -3), sized("cb", -1), sized("cd", -2)
    result = answered(second, {"ab": 0.9, "bc": 0.4, "cb": 0.4, "cd": 0.9}, *effects)
    svg = ElementTree.fromstring(report_files(findings_of(result))["graph.svg"])
    signs = [part for part in svg if part.get("class") in ("raises", "lowers")]
    assert [sign.get("class") for sign in signs] == ["raises", "lowers", "lowers"]
    assert [" v " in sign.find("{*}path").get("d") for sign in signs] == [True, False, False]
    key = svg.find("*[@class='key']")
    colours = {
        text_of(label): sample[0].get("stroke") for sample, label in pairwise(key) if len(sample)
    }
    agreeing, is_open, overruled = svg.findall("*[@class='edge']")
    assert agreeing.get("stroke") == colours["likely cause"] != is_open.get("stroke")
    assert overruled.get("stroke") == colours["likely cause, against an arrowhead"]
    assert "c on d: likely cause, lowers by 2.00" in text_of(overruled)


def test_the_tail_at_a_randomised_column_is_drawn_as_knowledge():
    result = analysis(fit("full", "abc", "a --> b"), knowledge=Knowledge(randomized=["a"]))
    svg = ElementTree.fromstring(report_files(findings_of(result))["graph.svg"])
    assert len(svg.findall("*[@class='edge']/*[@class='given']")) == 2
