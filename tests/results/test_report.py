"""The report in a real browser and on paper, the plots, and what a notebook shows."""

import base64
import csv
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
from helpers import HOSTILE, random_marks, wait_until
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


@pytest.fixture(scope="module")
def hostile(simulated, tmp_path_factory):
    table, dag = simulated
    names = dict(zip(table.columns, HOSTILE, strict=False))
    edges = [(names.get(a, a), names.get(b, b)) for a, b in dag.edges]
    result = analyze(table.rename(columns=names), truth=edges, resamples=20, n_jobs=1)
    notes = ("</script><img src=x>",)
    result = replace(result, source="<b>.csv", date="2026-01-02", data_notes=notes)
    result.save(folder := tmp_path_factory.mktemp("report"))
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
    result.save(folder := tmp_path_factory.mktemp("wide"))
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

    def sentences(self):
        return [prose(text) for text in self.each("#explanation :is(h3, p, li)")]


def test_the_first_screen(hostile, browser):
    result, folder = hostile
    page = Page(browser, folder)
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert (len(page.each("script")), page.each("img")) == (2, [])
    assert page.find("h1").text == "Causal claims in <b>.csv"
    assert "2026-01-02" in page.find("header").text
    assert str(result).startswith(page.find("#finding h2").text)
    assert "stability, not probability" in page.find("#finding").text
    assert sorted(page.each("#notes li")) == sorted(result.notes)
    assert max(box["bottom"] for box in page.boxes("#finding, #notes, .node")) < 800
    assert page.find("#canvas svg").accessible_name.startswith("A graph of 7 variables")
    assert set(page.each("#canvas .node title")) >= set(HOSTILE)
    assert len(page.each("#canvas circle")) == (result.pag.amat == 1).sum()
    assert len(page.each("#canvas polygon")) == (result.pag.amat == 2).sum()


def test_the_table_is_the_ranking_and_sorts_back_to_it(hostile, browser):
    page, ranking = Page(browser, hostile[1]), hostile[0].ranking
    page.find("#more").click()
    first = page.pairs()
    assert first == list(zip(ranking.cause, ranking.effect, strict=True))
    shown = [re.findall(r"-?\d\.\d\d", cell) for cell in page.column("score")]
    expected = ranking[["score", "score_low", "score_high"]]
    assert np.abs(np.array(shown, float) - expected.to_numpy()).max() <= 0.00501
    against = [int(cell.split()[0]) for cell in page.column("against")]
    assert against == ranking["marginal_non_ancestral"].tolist()
    page.sort("cause")
    assert page.pairs() != first
    page.sort("score")
    assert page.pairs() == first
    page.sort("full_pag")
    verdicts = dict.fromkeys(cell.strip("*") for cell in page.column("full_pag"))
    assert len(verdicts) > 1
    assert list(verdicts) == [v for v in ("a cause", "undecided", "not a cause") if v in verdicts]


def test_whatever_is_picked_is_explained_in_the_words_of_explain(hostile, browser):
    result, folder = hostile
    page, nodes = Page(browser, folder), result.pag.nodes
    picks = ["#heat-map [data-pair='2 5']", "#ranking tbody tr:nth-child(9)", ".leading button"]
    for chosen in [*map(page.find, picks), *browser.find_elements("css selector", ".edge polygon")]:
        chosen.click()
        pair = browser.execute_script(
            "return arguments[0].closest('[data-pair]').dataset.pair", chosen
        )
        a, b = (nodes[int(k)] for k in pair.split())
        sentences = page.sentences()
        assert f"Is {prose(a)} a cause of {prose(b)}?" in sentences
        assert all(sentence in prose(result.explain(a, b)) for sentence in sentences)
        (box,) = page.boxes("#panel")
        assert 0 <= box["top"] < 400
    page.find(".node[data-variable='1']").click()
    assert f"What may cause {nodes[1]}" in page.sentences()
    edges = [str(edge) for edge in result.pag.edges if nodes[1] in (edge.source, edge.target)]
    assert sorted(page.each("#explanation section:last-child button")) == sorted(edges)


def test_the_keyboard_reaches_the_graph(hostile, browser):
    from selenium.webdriver import ActionChains, Keys

    page = Page(browser, hostile[1])
    browser.execute_script("arguments[0].focus()", page.find("[data-save=graph-file]"))
    ActionChains(browser).send_keys(Keys.TAB, Keys.ARROW_LEFT, Keys.ENTER).perform()
    assert page.sentences()[:2] == ["Their edge in the full graph", str(hostile[0].pag.edges[-1])]


def test_each_figure_is_saved_as_svg(hostile, browser, tmp_path):
    page = Page(browser, hostile[1])
    allow = {"behavior": "allow", "downloadPath": str(tmp_path)}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", allow)
    for button in browser.find_elements("css selector", "[data-save]"):
        button.click()
    wait_until(lambda: len(list(tmp_path.glob("*.svg"))) == 5, 30)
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
    assert min(page.each("#heat-map [text-anchor=end]", "e.getBBox().x")) > 0
    assert max(box["right"] for box in page.boxes("td[data-column=score] span")) < width
    page.find("#ranking tbody tr").click()
    (box,) = page.boxes("#panel")
    assert 0 <= box["top"] < 400 < box["bottom"] <= 800
    assert box["right"] <= width


def test_printing(wide, browser):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    result, page = wide[0], Page(browser, wide[1])
    page.filter("months")
    pdf = browser.execute_cdp_cmd("Page.printToPDF", {"paperWidth": 8.27, "paperHeight": 11.69})
    command = ["pdftotext", "-layout", "-", "-"]
    pages = subprocess.check_output(command, input=base64.b64decode(pdf["data"])).decode()
    pages = pages.split("\f")[:-1]
    assert len(pages) <= 15
    assert "pairs that match the filter “months”" in prose(" ".join(pages))
    rows = [len(re.findall(r"\d\.\d\d \(-?\d\.\d\d to -?\d\.\d\d\)", text)) for text in pages]
    last_cells = [len(re.findall(r"\d of 14$", text, re.MULTILINE)) for text in pages]
    assert (sum(rows), rows) == (60, last_cells)
    assert all("Marginals" in text for text, found in zip(pages, rows, strict=True) if found)
    assert len(re.findall(r"% / \d+%", "".join(pages))) == len(result.pag.edges)
    assert "prevent_cycles" in "".join(pages)
    assert len(page.pairs()) == 15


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
    for said in ("knowledge a hollow arrowhead a tail with a bar", "arrowhead: no cause", "circle: may"):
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
