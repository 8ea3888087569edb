"""The full graph as the report draws it: the style of each edge, and the key.

An edge's marks are those of one fit. Its weight says how often resamples join the pair, its colour
what the verdict makes of it, and its sign which way the effect goes.

With lags the fit has a variable for each column at each time. The drawing has a node for each
column, and an edge for each of the fit's that reaches another column at the present time.
"""

from dataclasses import replace

import numpy as np

from pcalg_bridge import Edge, Mark
from pcalg_bridge.graphs import Drawing, Key, Line, drawing_svg, lay_out

from ...results import Findings
from .. import listed
from ..listed import Pair
from ..prose import claims, sizes
from ..prose import vocabulary as words
from .shapes import ORANGE, QUIET

_MEANINGS = {
    (Mark.TAIL, Mark.ARROW): "a cause",
    (Mark.CIRCLE, Mark.ARROW): "a cause or a hidden confounder",
    (Mark.ARROW, Mark.ARROW): "only a hidden confounder",
    (Mark.CIRCLE, Mark.CIRCLE): "any of these",
}
_ENDS = (
    Line(remark="arrowhead: no cause of the other end", marks=(Mark.TAIL, Mark.ARROW)),
    Line(remark="circle: may or may not be its cause", marks=(Mark.TAIL, Mark.CIRCLE)),
)
_GIVEN = {
    Mark.ARROW: Line(
        remark="a hollow arrowhead", given=(False, True), marks=(Mark.TAIL, Mark.ARROW)
    ),
    Mark.TAIL: Line(remark="a tail with a bar", given=(True, False)),
}
_SIGNS = (
    Line(remark="more of it raises the other", sign=1),
    Line(remark="more of it lowers the other", sign=-1),
)
_LAG = Line(remark="the end with the hollow arrowhead is that many steps later", label="lag 1")
# From this share of the resamples up, an edge has this line.
_WEIGHTS = (
    (words.FIRM_EDGE, Line(QUIET, 2.3, remark="80% or more")),
    (0.5, Line(QUIET, 1.1, remark="50% to 80%")),
    (0.0, Line(QUIET, 1.1, dashed=True, remark="under 50%")),
)
_FIRM = Line("#0a6fc2", 2.3)
_OVERRULED = Line(ORANGE, 2.3)
_RECURRING = Line("#232c3a", 2.3, remark="other edge, whose ends mostly recur")
_VARYING = Line("#98a1ad", 2.3, remark="other edge, whose ends vary")


class Graph:
    """A result's graph in one layout. Its `key` leaves out the styles that only some have."""

    def __init__(self, result: Findings) -> None:
        self._result = result
        self._firm = set(listed.firm_claims(result))
        self._given = _given_marks(result)
        self.drawing = self._lay_out()
        self._lines = {stroke.ends: self._line(*stroke.ends) for stroke in self.drawing.strokes}
        self.key = self._key()

    def svg(self, keyed: bool) -> str:
        """If `keyed`, the key is part of the picture."""
        return drawing_svg(
            self.drawing, lambda i, j: self._lines[i, j], self.key if keyed else None
        )

    def edges(self) -> list[tuple[Edge, Pair]]:
        """Those that are drawn, the most stable first."""
        run = self._result.main
        edges = [(edge, self._result.pair(edge.source, edge.target)) for edge in run.pag.edges]
        edges.sort(key=lambda each: (-run.edge_stability[each[1]], -run.mark_stability[each[1]]))
        return [(edge, pair) for edge, pair in edges if _is_drawn(self._result, *pair)]

    def _lay_out(self) -> Drawing:
        """Its nodes and edges keep the numbers of the fit's variables."""
        result, has_lags = self._result, bool(self._result.lags.any())
        present = np.flatnonzero(result.lags == 0).tolist()
        pairs = [result.pair(edge.source, edge.target) for edge in result.pag.edges]
        pairs = [self._cause_first(*pair) for pair in pairs if _is_drawn(result, *pair)]
        nodes = [result.columns[k] for k in present]
        edges = [self._edge(i, j, result.columns) for i, j in pairs]
        drawing = lay_out(nodes, edges, None if has_lags else result.main.tiers, spacious=has_lags)
        boxes = [replace(box, number=present[box.number]) for box in drawing.boxes]
        strokes = [
            replace(stroke, ends=pair, edge=self._edge(*pair, list(result.pag.nodes)))
            for stroke, pair in zip(drawing.strokes, pairs, strict=True)
        ]
        return replace(drawing, boxes=boxes, strokes=strokes)

    def _cause_first(self, i: int, j: int) -> Pair:
        """Turns an edge whose ends are alike, so that its claim runs down the page."""
        amat, lags = self._result.pag.amat, self._result.lags
        runs_back = self._runs(i, j) < 0 or lags[i] < lags[j]
        return (j, i) if runs_back and amat[i, j] == amat[j, i] else (i, j)

    def _edge(self, i: int, j: int, names: list[str]) -> Edge:
        amat = self._result.pag.amat
        return Edge(names[i], Mark(amat[j, i]), Mark(amat[i, j]), names[j])

    def _runs(self, i: int, j: int) -> int:
        """1 if the pair's one firm claim runs from i to j, -1 if from j to i, and otherwise 0."""
        return ((i, j) in self._firm) - ((j, i) in self._firm)

    def _key(self) -> Key:
        result, lines = self._result, self._lines.values()
        edges = [Line(remark=text, marks=marks) for marks, text in _MEANINGS.items()]
        key = {"This fit says": edges, "At an end": list(_ENDS)}
        given = result.pag.amat[self._given]
        source = "the order in time, or your knowledge" if result.lags.any() else "your knowledge"
        key[f"Set by {source}"] = [entry for mark, entry in _GIVEN.items() if mark in given]
        if any(line.label for line in lines):
            key["Time"] = [_LAG]
        if any(line.sign for line in lines):
            key["If one is the cause"] = list(_SIGNS)
        kind = words.RESAMPLES[result.main.edges_judged_by]
        key[f"Joined in {kind}"] = [line for _, line in _WEIGHTS]
        firm = f"{claims.firm_kind(result, list(self._firm))} cause"
        colours = [_FIRM._replace(remark=firm)]
        if any(line.runs and line.colour == _FIRM.colour for line in lines):
            colours.append(_FIRM._replace(remark=f"{firm}, which runs this way", runs=1))
        if any(line.colour == _OVERRULED.colour for line in lines):
            colours.append(_OVERRULED._replace(remark=f"{firm}, against an arrowhead", runs=1))
        key["Colour"] = [*colours, _RECURRING, _VARYING]
        return {heading: entries for heading, entries in key.items() if entries}

    def _line(self, i: int, j: int) -> Line:
        result, amat = self._result, self._result.pag.amat
        found, same = result.main.edge_stability[i, j], result.main.mark_stability[i, j]
        weight = next(line for least, line in _WEIGHTS if np.nan_to_num(found) >= least)
        both_ways = [pair for pair in ((i, j), (j, i)) if result.is_claim[pair]]
        allowed = {(a, b) for a, b in both_ways if amat[b, a] != Mark.ARROW}
        firm = self._firm.intersection(both_ways)
        if firm & allowed:
            colour = _FIRM.colour
        elif firm:
            colour = _OVERRULED.colour
        elif same >= 0.5:
            colour = _RECURRING.colour
        else:
            colour = _VARYING.colour
        kind = words.RESAMPLES[result.main.edges_judged_by]
        remarks = [
            f"joined in {words.percent(found)} of {kind}, with these marks in {words.percent(same)}"
        ]
        remarks += [self._verdict(*pair) for pair in both_ways]
        sized = [pair for pair in firm or allowed if pair in result.effects_by_pair]
        signs = {int(result.signs[pair]) for pair in sized}
        marks_show_the_way = any(amat[pair] == Mark.ARROW for pair in firm & allowed)
        lag = abs(result.lags[i] - result.lags[j])
        return weight._replace(
            colour=colour,
            remark="; ".join(remarks),
            given=(bool(self._given[j, i]), bool(self._given[i, j])),
            sign=signs.pop() if len(signs) == 1 else 0,
            label=f"lag {lag}" if lag else "",
            runs=0 if marks_show_the_way else self._runs(i, j),
        )

    def _verdict(self, i: int, j: int) -> str:
        result = self._result
        text = f"{claims.pair_text(result, i, j)}: {listed.verdict(result, i, j)}"
        size = sizes.short_text(result.clearest_effect(i, j))
        return f"{text}, {size}" if size else text


def _is_drawn(result: Findings, i: int, j: int) -> bool:
    """A column that never changes is joined to another's present, and not to its past too."""
    earlier, later = (i, j) if result.lags[i] >= result.lags[j] else (j, i)
    if not result.lags[earlier]:
        return True
    never_changes = result.columns[later] not in result.lagged_columns
    comes_first = never_changes and result.main.settled[earlier, later] < 0
    return bool(result.is_claim[earlier, later]) and not comes_first


def _given_marks(result: Findings) -> np.ndarray:
    """The cells of the full graph's ``amat`` that knowledge set before any test."""
    amat, known = result.pag.amat, result.main.constraints
    if known is None:
        return np.zeros(amat.shape, bool)
    return (amat == known.marks()) & (amat != Mark.CIRCLE)
