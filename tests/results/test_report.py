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
import pytest
from handmade import analysis, fit, prose
from helpers import HOSTILE, ROOT, random_marks, wait_until
from matplotlib.figure import Figure

from marginal import analyze, plots
from pcalg_bridge import InputError, Knowledge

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
def hostile(simulated, tmp_path_factory):
    table, dag = simulated
    names = dict(zip(table.columns, HOSTILE, strict=False))
    edges = [(names.get(a, a), names.get(b, b)) for a, b in dag.edges]
    result = analyze(table.rename(columns=names), truth=edges, resamples=50, n_jobs=1)
    notes = ("</script><img src=x>",)
    result = replace(result, source="<b>.csv", date="2026-01-02", data_notes=notes)
    folder = tmp_path_factory.mktemp("report")
    with pytest.warns(UserWarning, match="graph.dagitty is not saved"):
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

    def column(self, name):
        return self.each(f"#ranking td[data-column={name}]")

    def pairs(self):
        return list(zip(self.column("cause"), self.column("effect"), strict=True))

    def sort(self, name):
        self.find(f"th[data-column={name}] button").send_keys("\n")

    def filter(self, text):
        self.each("#filter", "(e.focus(), e.select())")
        self.browser.execute_cdp_cmd("Input.insertText", {"text": text})
        return self.find("#count").text

    def unfold(self):
        self.each("section details", "e.open = true")

    def sentences(self):
        return [prose(text) for text in self.each("#explanation :is(h3, p, section > ul > li)")]


def test_the_first_screen(hostile, browser):
    result, folder = hostile
    page = Page(browser, folder)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert (len(page.each("script")), page.each("img")) == (2, [])
    assert page.find("h1").text == "Causal claims in <b>.csv"
    assert "2026-01-02" in page.find("header").text
    assert str(result).startswith(page.find("#finding h2").text)
    assert "how often such claims were true" in page.find("#finding").text
    assert sorted(page.each("#notes li, p.warning")) == sorted(result.notes)
    assert max(box["bottom"] for box in page.boxes("#causes, #notes")) < 800
    tops = [page.boxes(part)[0]["top"] for part in ("#causes", "#consistency", "#graph")]
    assert tops == sorted(tops)
    assert page.find("#canvas svg").accessible_name.startswith("A graph of 7 variables")
    assert set(page.each("#canvas .node title")) >= set(HOSTILE)
    assert len(page.each("#canvas circle")) == (result.pag.amat == 1).sum()
    assert len(page.each("#canvas polygon")) == (result.pag.amat == 2).sum()


def test_the_table_is_the_claims_and_sorts_to_the_ranking(hostile, browser):
    page, claims, ranking = Page(browser, hostile[1]), hostile[0].claims, hostile[0].ranking
    page.find("#more").click()
    first = page.pairs()
    assert first == list(zip(claims.cause, claims.effect, strict=True))
    assert page.column("verdict") == claims["verdict"].tolist()
    shown = [float(cell.strip("<>%")) / 100 for cell in page.column("probability")]
    assert shown == pytest.approx(claims["probability"].tolist(), abs=0.01)
    page.sort("score")
    assert page.pairs() == list(zip(ranking.cause, ranking.effect, strict=True))
    against = [int(cell.split()[0]) for cell in page.column("against")]
    assert against == ranking["marginal_non_ancestral"].tolist()
    page.sort("cause")
    assert page.pairs() != first
    page.sort("probability")
    assert page.pairs() == first


def test_without_probabilities_the_page_leads_with_scores(wide, browser):
    page, ranking = Page(browser, wide[1]), wide[0].ranking
    assert "stability, not probability" in page.find("#finding").text
    assert "Probability" not in page.find("main").text
    shown = [re.findall(r"-?\d\.\d\d", cell) for cell in page.column("score")]
    expected = ranking[["score", "score_low", "score_high"]].head(15)
    assert np.abs(np.array(shown, float) - expected.to_numpy()).max() <= 0.00501
    drawn = [re.findall(r"\d\.\d\d", row) for row in page.each("#causes [data-pair]")]
    assert drawn == shown[:12]


def test_a_pair_has_one_verdict_in_every_part(hostile, browser):
    result, folder = hostile
    page, claims = Page(browser, folder), result.claims
    verdicts = {
        "{} {}".format(*result.pair(row.cause, row.effect)): row.verdict
        for row in claims.itertuples()
    }
    page.unfold()
    likely = {key for key, verdict in verdicts.items() if verdict == "likely cause"}
    dotted = "#heat-map rect:has(+ circle)[data-pair]"
    assert set(page.each(dotted, "e.dataset.pair")) == likely
    answer = "(e.dispatchEvent(new Event('click', {bubbles: true})), [e.dataset.pair, "
    answer += "document.querySelector('.answer').textContent])"
    for key, said in page.each("#heat-map [data-pair]", answer):
        assert said.lower().startswith(verdicts[key])


def test_whatever_is_picked_is_explained_in_the_words_of_explain(hostile, browser):
    result, folder = hostile
    page, nodes = Page(browser, folder), result.pag.nodes
    page.unfold()
    picks = ["#heat-map [data-pair='2 5']", "#ranking tbody tr:nth-child(9)", "#causes [data-pair]"]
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
    assert f"What may cause {nodes[1]}" in page.sentences()
    edges = [str(edge) for edge in result.pag.edges if nodes[1] in (edge.source, edge.target)]
    assert sorted(page.each("#explanation section:last-child button")) == sorted(edges)
    page.find("#explanation section:last-child button").click()
    assert page.sentences()[0] == "Their edge in the full graph"


def test_the_panel_lists_every_contradicting_marginal(hostile, browser):
    result, folder = hostile
    page = Page(browser, folder)
    pairs = zip(result.ranking.cause, result.ranking.effect, strict=True)
    pair = max(pairs, key=lambda pair: len(result.contradictions(*pair)))
    page.unfold()
    page.find("#heat-map [data-pair='{} {}']".format(*result.pair(*pair))).click()
    listed = page.each("#explanation section:first-child details li")
    left_out = result.contradictions(*pair)["left_out"]
    assert len(listed) > 2
    assert sorted(listed) == sorted(f"without {', '.join(names)}" for names in left_out)


def test_dragging_the_graph_picks_nothing(wide, browser):
    from selenium.webdriver import ActionChains

    page = Page(browser, wide[1])
    node, before = page.find(".node[data-variable='20']"), page.sentences()
    browser.execute_script("arguments[0].scrollIntoView({block: 'center', inline: 'center'})", node)
    drag = ActionChains(browser, duration=0).click_and_hold(node)
    drag.move_by_offset(6, 0).move_by_offset(6, 0).release().perform()
    assert page.sentences() == before
    node.click()
    assert page.sentences()[0] == f"What may cause {NAMES[20]}"


def test_the_focus_stays_in_view_under_an_open_panel(wide, browser):
    from selenium.webdriver import ActionChains, Keys

    page = Page(browser, wide[1], 1024)
    page.find("#ranking tbody button").send_keys("\n")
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


def test_a_pick_brings_its_explanation_over_many_notes(browser, tmp_path):
    notes = tuple(f"Warning {k}: {'Take care. ' * 20}" for k in range(9))
    full = fit("full", "abc", "a --> b")
    analysis(full, *[replace(full, kind="joint")] * 20, data_notes=notes).save(tmp_path)
    page = Page(browser, tmp_path)
    assert page.boxes("#panel")[0]["top"] > 800
    page.find("#causes [data-pair]").click()
    assert page.boxes("#panel")[0]["top"] < 400
    page.find("#close").click()
    assert page.boxes("#panel")[0]["top"] > 800


def test_the_table_shows_every_pair_a_page_at_a_time(wide, browser):
    page, seen = Page(browser, wide[1]), []
    while page.find("#more").is_displayed():
        page.each("#more", "e.click()")
        assert len(page.pairs()) <= 100
        seen += page.pairs()
    assert seen == list(zip(wide[0].claims.cause, wide[0].claims.effect, strict=True))
    page.find("#earlier").click()
    assert page.find("#count").text == "2,301 to 2,400 of 2,450 pairs"


def test_nothing_is_cut_off_in_silence(browser, tmp_path):
    effects = [f"effect{k}" for k in range(12)]
    star = fit("full", ["hub", *effects], *(f"hub --> {name}" for name in effects))
    notes = tuple(f"Warning {k}: {'Take care. ' * 20}" for k in range(9))
    analysis(star, *[replace(star, kind="joint")] * 20, data_notes=notes).save(tmp_path)
    page = Page(browser, tmp_path)
    assert page.boxes("#notes li")[-1]["bottom"] < page.boxes("#notes")[0]["bottom"]
    page.find(".node[data-variable='0']").click()
    assert sorted(page.each("#explanation section:nth-child(2) button")) == sorted(effects)


def test_the_keyboard_reaches_the_graph(hostile, browser):
    from selenium.webdriver import ActionChains, Keys

    page = Page(browser, hostile[1])
    browser.execute_script("arguments[0].focus()", page.find("[data-save=graph-file]"))
    ActionChains(browser).send_keys(Keys.TAB, Keys.ARROW_LEFT, Keys.ENTER).perform()
    assert page.sentences()[:2] == ["Their edge in the full graph", str(hostile[0].pag.edges[-1])]


def test_each_figure_is_saved_as_svg(hostile, browser, tmp_path):
    page = Page(browser, hostile[1])
    page.unfold()
    allow = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", allow)
    for button in browser.find_elements("css selector", "[data-save]"):
        button.click()
    wait_until(lambda: len(list(tmp_path.glob("*.svg"))) == 6, 30)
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
    assert (page.filter("absent"), page.pairs()) == ("No variable matches “absent”.", [])
    page.filter("X10")
    browser.get("about:blank")
    browser.back()
    typed = page.find("#filter").get_property("value")
    wait_until(lambda: ("X10" in page.find("#count").text) == (typed == "X10"), 5)


@pytest.mark.parametrize("width", [390, 1280])
def test_fifty_long_names_stay_legible(wide, browser, width):
    page = Page(browser, wide[1], width)
    page.unfold()
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    assert (
        len(set(page.each("#canvas .node", "e.textContent.slice(e.firstChild.textContent.length)")))
        == 50
    )
    assert len(set(page.each("#heat-map [data-variable]"))) == 50
    size = "parseFloat(getComputedStyle(e).fontSize) * Math.hypot(e.getCTM().a, e.getCTM().b)"
    assert min(page.each("svg text", size)) > 10
    spare = "e.parentNode.querySelector('rect').getBBox().width - e.getBBox().width"
    assert min(page.each(".node text", spare)) > 0
    names, axis = page.boxes("#causes tspan"), page.boxes("#causes g path")
    assert max(box["right"] for box in names) < min(box["left"] for box in axis)
    assert min(page.each("#heat-map [text-anchor=end]", "e.getBBox().x")) > 0
    assert max(box["right"] for box in page.boxes("td[data-column=score] span")) < width
    page.find("#ranking tbody tr").click()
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


def printed(browser, option="-layout"):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    pdf = base64.b64decode(browser.print_page())
    return subprocess.check_output(["pdftotext", option, "-", "-"], input=pdf).decode()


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
    assert len(each_browser.find_elements("css selector", "#ranking tbody tr")) == 15


def test_a_large_graph_prints_in_legible_parts(wide, browser):
    page = Page(browser, wide[1])
    page.filter("X10")
    assert "pairs that match the filter “X10”" in prose(printed(browser))
    pages = printed(browser, "-bbox").split("<page ")
    enlarged = "".join(text for text in pages if ">enlarged:<" in text)
    found = re.findall(r'yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)">(.*?)<', enlarged)
    legible = {word for top, bottom, word in found if float(bottom) - float(top) >= 7}
    words = {word for line in page.each(".node text") for word in line.split()}
    assert words - legible <= {NAMES[5]}  # The machine may have no font for it.


def test_firefox_saves_a_figure(hostile, firefox):
    browser, folder = firefox
    browser.get((hostile[1] / "report.html").as_uri())
    browser.find_element("css selector", "[data-save=graph-file]").click()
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
    cell = result.pag.nodes.index(top.cause), result.pag.nodes.index(top.effect)
    assert heat_map.axes[0].images[0].get_array()[cell] == top.score


def test_roc_needs_a_truth():
    with pytest.raises(InputError, match="true DAG"):
        plots.plot_roc(analysis(fit("full", "abc")))


def test_notebook_views_hold_names_as_text(hostile):
    result = hostile[0]
    for markup in (result.pag._repr_svg_(), result._repr_html_()):
        assert set(HOSTILE) <= set(ElementTree.fromstring(markup).itertext())
