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
from marginal.claims import Answers, Effect
from marginal.results.report.page import report_files
from pcalg_bridge import Knowledge
from pcalg_bridge.notes import Note

NAMES = ["a", "b", "c", "d"]
FULL = fit("full", NAMES, "a --> b", "b o-o c", "c <-> d")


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
    return analyze(numbers, resamples=50, n_jobs=1).second


def answered(second, probabilities, *effects, **fields):
    matrix = np.full((4, 4), 0.01)
    np.fill_diagonal(matrix, np.nan)
    for (cause, effect), probability in probabilities.items():
        matrix[NAMES.index(cause), NAMES.index(effect)] = probability
    answers = Answers(matrix, effects=effects, **fields)
    return analysis(FULL, replace(FULL, kind="joint"), second=second, answers=answers)


def sized(pair, size, half=0.5, **fields):
    usual = {"in_deviations": 0.25, "robustness": 0.2}
    return Effect(pair[0], None, pair[1], None, size, size - half, size + half, **usual | fields)


def figure(result, name="causes"):
    page = report_files(result)["report.html"]
    found = re.search(f'id="{name}">(<svg.*?</svg>)', page)
    return found and ElementTree.fromstring(found[1])


def text_of(part):
    return prose(" ".join(part.itertext()))


def rows_of(svg):
    return svg.findall("*[@data-pair]")


def test_the_figure_draws_each_probability_and_size_to_scale(second):
    probabilities = {"ab": 0.9, "bc": 0.6, "ac": 0.3}
    svg = figure(answered(second, probabilities, sized("ab", 2), sized("bc", -3), sized("ac", 1)))
    likely, possible = rows_of(svg)
    assert "Likely cause a raises b 90% raises by 2.00 (1.50 to 2.50) Possible cause" in text_of(
        svg
    )
    assert text_of(possible) == "b may lower c 60%* lowers by 3.00 (2.50 to 3.50)"
    ticks = {text.text: float(text.get("x")) for text in svg.findall("{*}text")}
    zero, unit = (ticks["1"] + ticks["-1"]) / 2, (ticks["1"] - ticks["-1"]) / 2
    for row, probability, size in ((likely, 0.9, 2), (possible, 0.6, -3)):
        _, track, bar = row.findall("{*}rect")
        assert float(bar.get("width")) / float(track.get("width")) == pytest.approx(probability)
        assert float(row.find("{*}circle").get("cx")) == pytest.approx(zero + unit * size / 4)
        _, start, _, _, length, _ = row.findall("{*}path")[-1].get("d").split()
        assert (float(start), float(length)) == (zero + unit * (size - 0.5) / 4, unit / 4)


def test_a_size_that_is_withheld_is_not_drawn(second):
    unclear = sized("ab", 0)._replace(size=np.nan, note="the resamples disagree about the sign")
    none = Effect("b", None, "c", None, note="it has no unit")
    result = answered(second, {"ab": 0.9, "bc": 0.85}, unclear, none)
    svg = figure(result)
    said = [
        "a causes b 90% makes no clear change: -0.50 to 0.50",
        "b causes c 85%* no size: it has no unit",
    ]
    assert list(map(text_of, rows_of(svg))) == said
    assert svg.find(".//{*}circle") is None
    assert not re.search('class="(raises|lowers)"', report_files(result)["graph.svg"])


def test_of_many_levels_the_clearest_is_drawn_and_the_rest_are_counted(second):
    levels = [
        sized("ab", k)._replace(cause_level=f"L{k}", reference_level="L0") for k in range(1, 6)
    ]
    (row,) = rows_of(figure(answered(second, {"ab": 0.9}, *levels)))
    assert text_of(row).endswith("L5 vs L0 raises by 5.00 (4.50 to 5.50) the clearest of 5 sizes")


def test_with_no_claim_the_open_pairs_are_shown_as_open(second):
    assert "Open a on b 40%" in text_of(figure(answered(second, {"ab": 0.4})))
    assert figure(answered(second, {})) is None


def test_a_warning_that_voids_the_answer_comes_before_it(second):
    doubt = Note("doubtful randomisation", "Doubt it, since it is odd.", columns="a")
    result = answered(second, {"ab": 0.9}, notes=(doubt,))
    for page in (report_files(result)["report.html"], result._repr_html_()):
        assert page.count("since it is odd") == 1
        assert page.index("since it is odd") < page.index("1 likely cause")


def test_claims_beyond_the_figure_are_counted_and_can_be_unfolded():
    effects = [f"effect{k}" for k in range(14)]
    star = fit("full", ["hub", *effects], *(f"hub --> {name}" for name in effects))
    result = analysis(star, *[replace(star, kind="joint")] * 20)
    assert "the first 12 of 14 claims" in report_files(result)["report.html"]
    assert [len(rows_of(figure(result, name))) for name in ("causes", "all-causes")] == [12, 14]


@pytest.mark.parametrize("settings", [{"resamples": 50}, {"resamples": 5, "learner": "boss"}])
def test_a_trial_shows_every_effect_also_one_that_is_absent(table, settings):
    knowledge = Knowledge([["age"], ["arm"], ["pain", "sleep", "luck"]], randomized=["arm"])
    result = analyze(table, knowledge=knowledge, n_jobs=1, **settings)
    rows = {text_of(row).split()[2]: row for row in rows_of(figure(result, "trial-effects"))}
    assert set(rows) == {"pain", "sleep", "luck"}
    assert text_of(rows["luck"]).startswith("arm on luck")
    size = re.search(r"high vs control lowers by ([\d.]+)", text_of(rows["pain"]))[1]
    assert float(size) == pytest.approx(2, abs=0.3)  # Three standard errors.
    assert [len(row.findall("{*}circle")) for row in rows.values()] == [2, 2, 2]


def test_an_edge_shows_its_sign_and_its_verdict(second):
    effects = sized("ab", 2), sized("bc", -3), sized("cb", -1), sized("cd", -2)
    result = answered(second, {"ab": 0.9, "bc": 0.4, "cb": 0.4, "cd": 0.9}, *effects)
    svg = ElementTree.fromstring(report_files(result)["graph.svg"])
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
    svg = ElementTree.fromstring(report_files(result)["graph.svg"])
    assert len(svg.findall("*[@class='edge']/*[@class='given']")) == 2
