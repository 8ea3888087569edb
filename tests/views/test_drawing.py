"""The layout of a graph, with Graphviz and without, and its labels."""

import itertools
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import HOSTILE, random_marks

from pcalg_bridge import PAG, Edge, Mark
from pcalg_bridge.graphs import (
    NO_TIER,
    Line,
    drawing_svg,
    lay_out,
    short_labels,
    text_width,
)

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def along(curve):
    """Points on a chain of cubic curves."""
    t = np.linspace(0, 1, 20)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.vstack([weights @ curve[k : k + 4] for k in range(0, len(curve) - 1, 3)])


def gap(point, box):
    return np.linalg.norm(np.maximum(np.abs(point - box.centre) - box.half, 0))


@pytest.mark.parametrize("graphviz", [pytest.param(True, marks=needs_graphviz), False])
@pytest.mark.parametrize("tiers", [None, [2, 0, NO_TIER, 1] * 3])
def test_each_mark_is_drawn_at_its_own_node(graphviz, tiers, monkeypatch, tmp_path):
    if not graphviz:
        monkeypatch.setenv("PATH", str(tmp_path))
    pag = random_marks(np.random.default_rng(1), 12, 0.25)
    drawing = lay_out(pag.nodes, pag.edges, tiers)
    assert [stroke.edge for stroke in drawing.strokes] == list(pag.edges)
    assert bool(drawing.bands) == (graphviz and tiers is not None)
    for stroke in drawing.strokes:
        shapes = [(1, point) for point in stroke.circles]
        shapes += [(2, corners[0]) for corners in stroke.arrowheads]
        for (other, node), end in zip((stroke.ends[::-1], stroke.ends), (0, -1), strict=True):
            box, mark = drawing.boxes[node], pag.amat[other, node]
            assert gap(stroke.curve[end], box) < 13
            assert [kind for kind, point in shapes if gap(point, box) < 9] == [mark] * int(
                mark != 3
            )
    for one, other in itertools.combinations(drawing.boxes, 2):
        assert (np.abs(one.centre - other.centre) > one.half + other.half).any()


@needs_graphviz
@pytest.mark.parametrize("tiers", [None, np.arange(50) % 3])
def test_no_edge_runs_behind_a_box_and_tiers_keep_their_order(tiers):
    pag = random_marks(np.random.default_rng(0), 50, 0.055)
    drawing = lay_out(pag.nodes, pag.edges, tiers)
    for stroke in drawing.strokes:
        points = along(stroke.curve)
        for k, box in enumerate(drawing.boxes):
            assert k in stroke.ends or not (np.abs(points - box.centre) < box.half).all(1).any()
    assert [band.tier for band in drawing.bands] == ([] if tiers is None else [0, 1, 2])
    for band, box in itertools.product(drawing.bands, drawing.boxes):
        assert (band.top < box.centre[1] < band.bottom) == (band.tier == box.tier)


@pytest.mark.parametrize("graphviz", [pytest.param(True, marks=needs_graphviz), False])
def test_the_labels_of_several_edges_of_one_pair_stay_apart(graphviz, monkeypatch, tmp_path):
    if not graphviz:
        monkeypatch.setenv("PATH", str(tmp_path))
    edges = [Edge(a, Mark.CIRCLE, Mark.ARROW, b) for a, b in ("ab", "ab", "ba", "bc")]
    drawing = lay_out("abc", edges, spacious=True)
    svg = ElementTree.fromstring(drawing_svg(drawing, lambda i, j: Line(label="lag 1", sign=1)))
    boxes = svg.findall("*[@class='raises']/{*}rect") + svg.findall("*[@class='node']/{*}rect")
    places = np.array([[box.get(side) for side in ("x", "y", "width", "height")] for box in boxes])
    assert len(boxes) == 7
    for one, other in itertools.combinations(places.astype(float), 2):
        assert (one[:2] + one[2:] < other[:2]).any() or (other[:2] + other[2:] < one[:2]).any()


def test_long_names_keep_what_tells_them_apart():
    names = [
        f"Concentration sérique de {what} mesurée après {months} mois de suivi clinique"
        for what in ("bilirubine", "créatinine", "bilirubine conjuguée")
        for months in (2, 12, 112)
    ]
    labels = short_labels(names, 15)
    assert len(set(labels)) == 9
    assert max(map(text_width, labels)) <= 15
    for name, label in zip(names, labels, strict=True):
        assert set(label.replace("…", " ").split()) <= set(name.split())


@pytest.mark.parametrize(
    "names",
    [
        ["a b", "a  b", "a\nb", "a b [1]"],
        ["x" * 40 + middle + "x" * 40 for middle in "abc"],
        [f"入院時の血清中の総{middle}濃度を二回測定した平均値" * 2 for middle in "鉄銅"],
    ],
)
def test_labels_differ_and_fit(names):
    labels = short_labels(names, 15)
    assert len(set(labels)) == len(names)
    assert max(map(text_width, labels)) < 18


def test_a_short_label_reads_as_whole_phrases():
    names = ["Hydroxychloroquine concentration in the serum", "Number of cigarettes smoked per day"]
    assert short_labels(names, 15) == ["Hydroxychloroquine…", "Number of cigarettes…"]
    (box,) = lay_out(["Hydroxychloroquine dose"], []).boxes
    assert box.lines == ["Hydroxychloroquine", "dose"]


def test_any_name_is_text_in_the_svg():
    svg = ElementTree.fromstring(PAG.from_edges([], [*HOSTILE, "bell\x07"])._repr_svg_())
    assert {*HOSTILE, "bell "} <= set(svg.itertext())
    assert svg.get("aria-label") == "A graph of 7 variables and 0 edges"
