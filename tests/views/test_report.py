"""The report in a real browser and on paper, the plots, and what a notebook shows."""

import base64
import contextlib
import csv
import itertools
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from handmade import analysis, changed, fit, prose
from helpers import HOSTILE, ROOT, random_marks, wait_until
from matplotlib.figure import Figure

from marginal import analyze, plots
from marginal._analysis import findings_of
from marginal.views.prose.vocabulary import percent
from pcalg_bridge import InputError, Knowledge, simulate

LONG = [
    f"Serum concentration measured after {k} months of the clinical follow-up" for k in range(43)
]
NAMES = [
    "X1",
    "X10",
    "volatile_acidity",
    "quality",
    "Größe après",
    "血清ビリルビン濃度",
    "WWWWWW",
    *LONG,
]


# The words on the page that start on one line and end on another.
BROKEN_WORDS = """
const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
const [range, broken] = [document.createRange(), []];
while (walker.nextNode()) {
  for (const word of walker.currentNode.data.matchAll(/[!-~]+/g)) {
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (range.getClientRects().length > 1) broken.push(word[0]);
  }
}
return broken;
"""


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    table, dag = simulate(7, 0.35, 2000, seed=3, latents=1, shuffle=True)
    names = dict(zip(table.columns, HOSTILE, strict=False))
    edges = [(names.get(a, a), names.get(b, b)) for a, b in dag.edges]
    result = analyze(table.rename(columns=names), truth=edges, resamples=50, n_jobs=1)
    notes = ("</script><img src=x>",)
    result = changed(result, source="<b>.csv", date="2026-01-02", data_notes=notes)
    folder = tmp_path_factory.mktemp("report")
    result.save(folder)
    return result, folder


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    """Fifty variables, most with long names, in tiers."""
    rng = np.random.default_rng(0)

    def drawn(kind):
        amat = random_marks(rng, 50, 0.03).amat != 0
        return fit(
            kind, NAMES, *(f"{NAMES[i]} --> {NAMES[j]}" for i, j in np.argwhere(np.triu(amat)))
        )

    full = drawn("full")
    fits = [replace(full, kind=kind) for kind in ("joint", "bootstrap", "marginal")] * 12
    fits += map(drawn, ["joint", "bootstrap", "marginal"] * 2)
    result = analysis(full, *fits, knowledge=Knowledge([NAMES[:5], NAMES[5:]]))
    folder = tmp_path_factory.mktemp("wide")
    result.save(folder)
    return result, folder


@pytest.fixture(scope="module")
def lagged(tmp_path_factory):
    """Rain raises the river one step later, which is asked for, and which the DAG lacks."""
    rng = np.random.default_rng(0)
    rain, river, lake = rng.normal(size=(3, 400))
    for t in range(1, 400):
        river[t] += 0.4 * river[t - 1] + 0.7 * rain[t - 1]
        lake[t] += 0.7 * river[t - 1]
    table = pd.DataFrame({"rain": rain, "river": river, "lake": lake})
    dag = [("rain[t-1]", "rain"), ("river[t-1]", "river"), ("river[t-1]", "lake")]
    asked = {"exposure": "rain", "outcome": "river", "dag": dag}
    result = analyze(table, lags=1, **asked, resamples=50, n_jobs=1)
    folder = tmp_path_factory.mktemp("lagged")
    result.save(folder)
    return result, folder


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("Chromium is not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync disable-dev-shm-usage"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


class Page:
    def __init__(self, browser, folder, width=1280):
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.get((folder / "report.html").as_uri())
        self.browser = browser

    def each(self, selector, value="e.textContent"):
        script = f"return [...document.querySelectorAll(arguments[0])].map(e => {value})"
        return self.browser.execute_script(script, selector)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def boxes(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")

    def column(self, name, table="#claims"):
        return self.each(f"{table} td[data-column={name}]", "e.firstChild?.textContent ?? ''")

    def pairs(self, table="#claims"):
        return list(zip(self.column("cause", table), self.column("effect", table), strict=True))

    def sort(self, name):
        self.each(f"#claims th[data-column={name}] button", "e.click()")

    def press(self, *keys):
        """Gives the pair that then has the focus, or else the id."""
        from selenium.webdriver import ActionChains

        ActionChains(self.browser).send_keys(*keys).perform()
        return self.each(":focus", "e.closest('[data-pair]')?.dataset.pair ?? e.id")[0]

    def filter(self, text):
        self.each("#claims input", "(e.focus(), e.select())")
        self.browser.execute_cdp_cmd("Input.insertText", {"text": text})
        return self.find("#claims .count").text

    def unfold(self):
        self.each("section details", "e.open = true")

    def sentences(self):
        return [prose(text) for text in self.each("#explanation :is(h3, p, section > ul > li)")]


def assert_fits(page, figure, width):
    """All of it shows, and no text lies on another, or on a dot or a bar."""
    (frame,), texts = page.boxes(f"{figure} > svg"), page.boxes(f"{figure} text")
    assert 0 <= frame["left"] < frame["right"] <= width
    assert all(frame["left"] <= box["left"] < box["right"] <= frame["right"] for box in texts)
    marks = page.boxes(f"{figure} :is(circle, .probability, .bar)")
    for one, other in [*itertools.combinations(texts, 2), *itertools.product(texts, marks)]:
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert across <= 0 or down < 3


def test_the_first_screen(hostile, browser):
    result, folder = hostile
    page = Page(browser, folder)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert (len(page.each("script")), page.each("img")) == (2, [])
    assert page.find("h1").text == "Causal claims in <b>.csv"
    assert "2026-01-02" in page.find("header").text
    assert str(result).startswith(page.find("#finding h2").text)
    assert page.find("main").text.count("how often such claims were true") == 1
    shown = "".join(page.each(".notes, #background"))
    assert [shown.count(note) for note in result.notes] == [1] * len(result.notes)
    assert page.boxes("#causes")[0]["bottom"] < 800
    assert "claims that survive" in page.find("#survival").text
    tops = [page.boxes(part)[0]["top"] for part in ("#causes", "#consistency", "#graph")]
    assert tops == sorted(tops)
    assert page.find("#canvas svg").accessible_name.startswith("A graph of 7 variables")
    assert set(page.each("#canvas .node title")) >= set(HOSTILE)
    assert len(page.each("#canvas circle")) == (result.pag.amat == 1).sum()
    assert len(page.each("#canvas polygon")) == (result.pag.amat == 2).sum()


def test_the_claims_and_the_ranking_have_a_table_each(hostile, browser):
    page, claims, ranking = Page(browser, hostile[1]), hostile[0].claims, hostile[0].ranking
    page.each(".more", "e.click()")
    first = page.pairs()
    assert first == list(zip(claims.cause, claims.effect, strict=True))
    assert page.column("verdict") == claims["verdict"].tolist()
    shown = [float(cell.strip("<>%")) / 100 for cell in page.column("probability")]
    assert shown == pytest.approx(claims["probability"].tolist(), abs=0.01)
    assert page.column("score") == page.column("probability", "#ranking") == []
    assert page.pairs("#ranking") == list(zip(ranking.cause, ranking.effect, strict=True))
    against = [int(cell.split()[0]) for cell in page.column("against", "#ranking")]
    assert against == ranking["marginal_non_ancestral"].tolist()
    page.sort("cause")
    assert page.pairs() != first
    page.sort("probability")
    assert page.pairs() == first

    effects = [row for row in findings_of(hostile[0]).answers.effects if not np.isnan(row.size)]
    sizes = {(row.cause, row.effect): abs(row.size) * row.in_deviations for row in effects}
    largest_first = sorted(sizes.values(), reverse=True)
    for expected in (largest_first, largest_first[::-1]):
        page.sort("size")
        assert [sizes[pair] for pair in page.pairs()[: len(sizes)]] == expected
    shares = hostile[0].consistency.filter(regex="^[pde]_ratio").iloc[0]
    assert page.each("#agreement td")[1:4] == list(map(percent, shares))


def test_without_probabilities_the_page_leads_with_scores(wide, browser):
    page, ranking = Page(browser, wide[1]), wide[0].ranking
    assert "stability, not probability" in page.find("#finding").text
    assert "Probability" not in page.find("main").text
    shown = [re.findall(r"-?\d\.\d\d", cell) for cell in page.each("td[data-column=score]")]
    expected = ranking[["score", "score_low", "score_high"]].head(15)
    assert np.abs(np.array(shown, float) - expected.to_numpy()).max() <= 0.00501
    scores = findings_of(wide[0]).score
    drawn = page.each("#causes [data-pair]", "[e.dataset.pair, e.textContent]")
    assert len(drawn) == 12
    for pair, said in drawn:
        assert said.startswith(f"{scores[tuple(map(int, pair.split()))]:.2f}")


def test_a_pair_has_one_verdict_in_every_part(hostile, browser):
    result, folder = hostile
    page, claims = Page(browser, folder), result.claims
    verdicts = {
        "{} {}".format(*findings_of(result).pair(row.cause, row.effect)): row.verdict
        for row in claims.itertuples()
    }
    page.each(".more", "e.click()")
    likely = {key for key, verdict in verdicts.items() if verdict == "likely cause"}
    drawn = set(page.each("#causes [data-pair]", "e.dataset.pair"))
    assert drawn == set(page.each("#claims .firm", "e.dataset.pair")) == likely
    answer = "(e.dispatchEvent(new Event('click', {bubbles: true})), [e.dataset.pair, "
    answer += "document.querySelector('.answer').textContent])"
    for key, said in page.each("#claims tbody tr", answer):
        assert said.lower().startswith(verdicts[key])


def test_whatever_is_picked_is_explained_in_the_words_of_explain(hostile, browser):
    result, folder = hostile
    page, nodes = Page(browser, folder), result.pag.nodes
    page.unfold()
    picks = ["#ranking tbody tr", "#claims tbody tr:nth-child(9)", "#causes [data-pair]"]
    for chosen in [*map(page.find, picks), *browser.find_elements("css selector", ".edge polygon")]:
        browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", chosen)
        chosen.click()
        pair = browser.execute_script(
            "return arguments[0].closest('[data-pair]').dataset.pair", chosen
        )
        a, b = (nodes[int(k)] for k in pair.split())
        sentences = page.sentences()
        assert f"Is {prose(a)} a cause of {prose(b)}?" in sentences
        explained = prose(result.explain(a, b))
        assert [sentence for sentence in sentences if sentence not in explained] == []
        (box,) = page.boxes("#panel")
        assert 0 <= box["top"] < 400
    page.find(".node[data-variable='1']").click()
    assert len(page.pairs()) == 12 and all(nodes[1] in pair for pair in page.pairs())
    page.find("#graph .edges button").click()
    assert page.sentences()[0] == "Their edge in the full graph"


def test_the_focus_stays_in_view_under_an_open_panel(wide, browser):
    from selenium.webdriver import ActionChains, Keys

    page = Page(browser, wide[1], 1024)
    page.find("#claims tbody button").click()
    page.press(Keys.TAB)
    seen = """const box = document.activeElement.getBoundingClientRect();
        return [box.top + 2, box.bottom - 2].every(
            y => document.activeElement.contains(document.elementFromPoint(box.left + 2, y)))"""
    for shift in [False] * 12 + [True] * 11:
        assert browser.execute_script(seen)
        keys = ActionChains(browser)
        if shift:
            keys.key_down(Keys.SHIFT)
        keys.send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
    assert page.find("#panel").is_displayed()


def test_the_table_shows_every_pair_a_hundred_more_at_a_time(browser, tmp_path):
    names = [f"v{k}" for k in range(16)]
    result = analysis(fit("full", names, "v3 --> v1"), fit("joint", names, "v3 --> v1"))
    result.save(tmp_path)
    page, seen = Page(browser, tmp_path), []
    while page.each("#claims .more", "!e.hidden") == [True]:
        page.each("#claims .more", "e.click()")
        seen.append(len(page.pairs()))
    assert seen == [115, 215, 240]
    assert page.pairs() == list(zip(result.claims.cause, result.claims.effect, strict=True))


def test_on_a_phone_the_close_button_stays_in_view(hostile, browser):
    page = Page(browser, hostile[1], 390)
    page.each("#claims tbody tr:first-child", "e.click()")
    assert page.each("#panel", "(e.scrollTop = 9999, e.scrollTop)")[0] > 100
    (panel,), (button,) = page.boxes("#panel"), page.boxes("#close")
    assert panel["top"] <= button["top"] < panel["top"] + 40


def test_a_lagged_claim_marks_no_edge_of_another_lag(browser, tmp_path):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 400))
    for t in range(1, 400):
        x[t] += 0.6 * x[t - 1]
        y[t] += 0.7 * x[t - 1]
    analyze(pd.DataFrame({"x": x, "y": y}), lags=2, resamples=5, n_jobs=1).save(tmp_path)
    page = Page(browser, tmp_path)
    pick = "(e.click(), [e.dataset.pair, ...[...document.querySelectorAll('.edge.picked')]"
    picks = page.each("#claims tbody tr", pick + ".map(edge => edge.dataset.pair)])")
    assert any(edges for _, *edges in picks)
    assert all(set(edge.split()) == set(pair.split()) for pair, *edges in picks for edge in edges)


def test_on_a_phone_the_answer_and_its_figures_fit(lagged, browser):
    result, folder = lagged
    page = Page(browser, folder, 390)
    sentence = page.find("#result-sentence")
    assert prose(str(result)).startswith(sentence.text)
    assert sentence.text.startswith("rain raises river one step later by 0.")
    assert page.boxes("#result-sentence")[0]["bottom"] < 400
    for figure in ("#estimates-narrow", "#causes-narrow"):
        assert_fits(page, figure, 390)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 390
    allowed = {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
    browser.execute_cdp_cmd("Browser.grantPermissions", allowed)
    page.find("[data-copy=result-sentence]").click()
    assert browser.execute_script("return navigator.clipboard.readText()") == sentence.text


def test_the_users_dag_is_shown_with_its_violations(lagged, browser):
    result, folder = lagged
    page, violated = Page(browser, folder), result.dag_check.query("violated")
    assert page.find("#your-dag h2").text.startswith(f"Your DAG fails {len(violated)} of its")
    items = page.each("#your-dag ul:not(.notes) li")
    assert items[0].startswith("It lacks rain[t-1] -> river: ")
    assert items[-1].startswith("It has no path for these likely claims: rain[t-1] causes river")
    assert len(re.findall(r"\d tests", page.find("#your-dag").text)) == 1
    assert "rain[t-1] --> river, lacking" in page.each("#dag .edge title")
    before = page.sentences()
    page.find("#dag .node").click()  # Its numbers are not those of the full graph.
    assert (page.sentences(), page.each("#dag .picked")) == (before, [])


def test_with_lags_every_part_speaks_of_columns(lagged, browser):
    result, folder = lagged
    page, claims = Page(browser, folder), result.claims
    assert browser.get_log("browser") == []
    assert_fits(page, "#estimates", 1280)
    assert page.each("#canvas .node text") == ["rain", "river", "lake"]
    assert page.each("#canvas .raises text") == ["lag 1", "lag 1"]
    assert page.each("#causes [data-pair] text")[1].startswith("river raises lake one step later")
    assert page.pairs() == list(zip(claims.cause, claims.effect, strict=True))
    assert "Effects on the outcome come first." in page.find("#claims").text
    assert page.column("lag") == list(map(str, claims.lag))

    pick = "(e.dispatchEvent(new Event('click', {bubbles: true})), "
    pick += "document.querySelector('#explanation h3').textContent)"
    asked = page.each("#claims tbody tr", pick)
    assert len(set(asked)) == len(claims) == 12
    assert "Is rain a cause of river one step later?" in asked
    assert set(page.each("#canvas .edge", pick)) == {"Their edge in the full graph"}
    assert re.search(r"rain +river +1 +>?\d+% +likely cause", printed(browser))


def test_an_explanation_is_one_key_from_each_row_and_edge_and_back(hostile, browser):
    from selenium.webdriver import Keys

    result, folder = hostile
    page, nodes = Page(browser, folder), result.pag.nodes
    page.unfold()
    ways = {  # The stop before a part, the keys that lead on from it, and where they arrive.
        "nav a:last-child": ([Keys.TAB, Keys.DOWN], page.each("#causes g", "e.dataset.pair")[1]),
        "[data-save=graph]": ([Keys.TAB, Keys.LEFT], page.each(".edge", "e.dataset.pair")[-1]),
        "#claims th:last-child button": ([Keys.TAB], page.each("#claims tr", "e.dataset.pair")[1]),
    }
    page.each("#finding :is(.notes, details)", "e.remove()")
    for before, (keys, pair) in ways.items():
        page.each(before, "e.focus()")
        assert page.press(*keys) == pair
        assert page.press(Keys.ENTER) == "explanation"
        cause, effect = (prose(nodes[int(k)]) for k in pair.split())
        assert f"Is {cause} a cause of {effect}?" in page.sentences()
        assert page.press(Keys.ESCAPE) == pair


def test_each_figure_is_saved_as_svg(hostile, browser, tmp_path):
    page = Page(browser, hostile[1])
    page.unfold()
    allow = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", allow)
    for button in browser.find_elements("css selector", "[data-save]"):
        button.click()
    wait_until(lambda: {p.name for p in tmp_path.glob("*.svg")} == {"causes.svg", "graph.svg"}, 30)
    saved = {path.name: ElementTree.parse(path).getroot() for path in tmp_path.glob("*.svg")}
    assert {root.tag for root in saved.values()} == {"{http://www.w3.org/2000/svg}svg"}
    beside = ElementTree.parse(hostile[1] / "graph.svg").getroot()
    assert list(saved["graph.svg"].itertext()) == list(beside.itertext())
    width = page.boxes(".node")[0]["width"]
    page.find("[aria-label='Zoom in']").click()
    assert page.boxes(".node")[0]["width"] == pytest.approx(1.25 * width, rel=0.02)


def test_filter(wide, browser):
    page = Page(browser, wide[1])
    for typed, name in {
        "X1": "X1",
        "quality ": "quality",
        "volatile acidity": "volatile_acidity",
        "grosse apres": "Größe après",
    }.items():
        assert (
            page.filter(typed)
            == f"The first 15 of 98 pairs that match the filter “{typed.strip()}”"
        )
        assert all(name in pair for pair in page.pairs())
    assert (page.filter("absent"), page.pairs()) == ("No column matches “absent”.", [])
    page.filter("X10")
    browser.get("about:blank")
    browser.back()
    typed = page.find("#claims input").get_property("value")
    wait_until(lambda: ("X10" in page.find("#claims .count").text) == (typed == "X10"), 5)


@pytest.mark.parametrize("width", [390, 1280])
def test_fifty_long_names_stay_legible(wide, browser, width):
    page = Page(browser, wide[1], width)
    page.unfold()
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert (
        len(set(page.each("#canvas .node", "e.textContent.slice(e.firstChild.textContent.length)")))
        == 50
    )
    size = "parseFloat(getComputedStyle(e).fontSize) * Math.hypot(e.getCTM().a, e.getCTM().b)"
    causes, hidden = ("#causes-narrow", ".wide") if width < 760 else ("#causes", ".narrow")
    assert min(page.each(f"svg text:not({hidden} text)", size)) > 10
    spare = "e.parentNode.querySelector('rect').getBBox().width - e.getBBox().width"
    assert min(page.each(".node text", spare)) > 0
    assert_fits(page, causes, width)
    assert max(box["right"] for box in page.boxes("td[data-column=score] span")) < width
    page.find("#claims tbody tr").click()
    (box,) = page.boxes("#panel")
    assert 0 <= box["top"] < 400 < box["bottom"] <= 800
    assert box["right"] <= width
    assert browser.execute_script(BROKEN_WORDS) == []


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    """Firefox, and the folder in which it saves."""
    webdriver = pytest.importorskip("selenium.webdriver")
    path = f"{ROOT / '.venv' / 'gecko' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    program, driver = shutil.which("firefox-esr"), shutil.which("geckodriver", path=path)
    if not (program and driver):
        pytest.skip("Firefox or geckodriver is not installed")
    folder, options = tmp_path_factory.mktemp("firefox"), webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("browser.download.folderList", 2)  # The folder that is named next.
    options.set_preference("browser.download.dir", str(folder))
    with contextlib.chdir(folder):  # Selenium 4.8 writes a log in the working folder.
        service = webdriver.firefox.service.Service(driver)
    with webdriver.Firefox(service=service, options=options) as browser:
        yield browser, folder


def printed(browser):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    pdf = base64.b64decode(browser.print_page())
    return subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=pdf).decode()


@pytest.fixture(params=["chromium", "firefox"])
def each_browser(request):
    if request.param == "firefox":
        return request.getfixturevalue("firefox")[0]
    return request.getfixturevalue("browser")


def test_a_print_holds_every_claim_of_a_cause(each_browser, tmp_path):
    names = [f"v{k}" for k in range(14)]
    chain = fit("full", names, *(f"{a} --> {b}" for a, b in itertools.pairwise(names)))
    analysis(chain, *[fit("joint", names, "v13 --> v0")] * 20).save(tmp_path)
    each_browser.get((tmp_path / "report.html").as_uri())
    text = printed(each_browser)
    row = r"^\s*(v\d+) +(v\d+) .*\d of \d+$"
    claims = {("v13", "v0"), *itertools.combinations(names, 2)}
    assert claims <= set(re.findall(row, text, re.MULTILINE))
    assert all("Marginals" in page for page in text.split("\f") if re.search(row, page, re.M))
    assert len(re.findall(r"% / \d+%", text)) == 13
    assert "prevent_cycles" in text
    assert len(each_browser.find_elements("css selector", "#claims tbody tr")) == 15


def test_firefox_saves_a_figure(hostile, firefox):
    browser, folder = firefox
    browser.get((hostile[1] / "report.html").as_uri())
    browser.find_element("css selector", "[data-save=graph]").click()
    saved = folder / "graph.svg"
    wait_until(lambda: saved.exists() and saved.read_text().endswith("</svg>"), 60)
    texts = [
        ElementTree.parse(path).getroot().itertext() for path in (saved, hostile[1] / saved.name)
    ]
    assert list(texts[0]) == list(texts[1])


def test_marks_from_knowledge_differ_in_shape_and_are_in_the_key(tmp_path):
    full = fit("full", "abcd", "a --> b", "b <-> c", "c o-> d")
    knowledge = Knowledge([["b"], ["c"]], required=[("a", "b")])
    analysis(full, knowledge=knowledge).save(tmp_path)
    svg = ElementTree.parse(tmp_path / "graph.svg")
    given = {
        edge[0].text.split(",")[0]: [
            mark.tag.split("}")[1] for mark in edge.iterfind("*[@class='given']")
        ]
        for edge in svg.iterfind("*[@class='edge']")
    }
    assert given == {"a --> b": ["path", "polygon"], "b <-> c": ["polygon"], "c o-> d": []}
    key = " ".join(svg.find("*[@class='key']").itertext())
    for said in (
        "knowledge a hollow arrowhead a tail with a bar",
        "arrowhead: no cause",
        "circle: may",
    ):
        assert said in key


def test_the_graph_shows_how_stable_each_edge_is(tmp_path):
    usual = [fit("bootstrap", "abcde", "a --> b", "b o-o c", "d o-o e")] * 19
    edges = ("a --> b", "b <-> c", "c o-o d", "d o-o e")
    fits = [fit("full", "abcde", *edges), *usual, fit("bootstrap", "abcde", *edges)]
    analysis(*fits, settings={"ranked_by": "bootstrap"}).save(tmp_path)
    groups = ElementTree.parse(tmp_path / "graph.svg").iterfind("*[@class='edge']")
    drawn = {
        group[0].text: (group.get("stroke"), group[2].get("stroke-dasharray")) for group in groups
    }
    rare = "c o-o d, joined in 5% of bootstrap samples, with these marks in 5%"
    assert f"{rare}; c on d: no sign of a cause; d on c: no sign of a cause" in drawn
    assert len(set(drawn.values())) == 4


def test_a_large_page_says_what_it_leaves_out(tmp_path):
    names = [f"v{k}" for k in range(70)]
    analysis(fit("full", names, "v68 o-o v69"), fit("joint", names)).save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "of the 4,830 ordered pairs" in page
    assert "Is v69 a cause of v68?" in page


def test_saving_needs_neither_matplotlib_nor_scikit_learn(tmp_path):
    analysis(fit("full", "abc", "a --> b"), fit("joint", "ab")).save(tmp_path)
    program = (
        "import sys, marginal; result = marginal.load_result('.'); result.save('again');"
        "str(result); result.explain('a', 'b');"
        "print({'matplotlib', 'sklearn', 'numba', 'rpy2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path) == b"set()\n"


def test_no_cell_is_a_formula(hostile):
    for name, columns in {"ranking": ("cause", "effect"), "edges": "ab"}.items():
        with (hostile[1] / f"{name}.csv").open(encoding="utf-8") as file:
            names = {row[column] for row in csv.DictReader(file) for column in columns}
        assert names == {*HOSTILE, "X7", "'=SUM(A1)"} - {"=SUM(A1)"}


def test_plots_are_figures_that_render(hostile):
    result = hostile[0]
    graph, heat_map = plots.plot_pag(result.pag), plots.plot_scores(result)
    for figure in (graph, heat_map, plots.plot_consistency(result), plots.plot_roc(result)):
        assert isinstance(figure, Figure)
        assert figure._repr_png_().startswith(b"\x89PNG")
    top = result.ranking.iloc[0]
    nodes = result.pag.nodes
    cells = heat_map.axes[0].images[0].get_array()
    assert cells[nodes.index(top.cause), nodes.index(top.effect)] == top.score
    curves = {line.get_label(): line for line in plots.plot_roc(result).axes[0].lines}
    drawn = curves[f"{result.auc.at['abs_correlation', 'auc']:.3f} correlation alone"]
    assert list(drawn.get_ydata()) == list(result.roc.query("ranking == 'abs_correlation'").tpr)


def test_roc_needs_a_truth():
    with pytest.raises(InputError, match="true DAG"):
        plots.plot_roc(analysis(fit("full", "abc")))


def test_notebook_views_hold_names_as_text(hostile):
    result = hostile[0]
    for markup in (result.pag._repr_svg_(), result._repr_html_()):
        assert set(HOSTILE) <= set(ElementTree.fromstring(markup).itertext())
