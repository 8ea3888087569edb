"""The full graph as the report draws it: the style of each edge, and the key.

An edge's marks are those of one fit. Its weight says how often resamples join the pair, its colour
what the verdict makes of it, and its sign which way the effect goes.
"""

import numpy as np

from pcalg_bridge import Mark
from pcalg_bridge.graphs import Drawing, Key, KeyEntry, Line, drawing_svg

from ..findings import Findings
from ..prose import claims, sizes
from ..prose import vocabulary as words
from .shapes import ORANGE, QUIET

_MEANINGS = {
    (Mark.TAIL, Mark.ARROW): "a cause",
    (Mark.CIRCLE, Mark.ARROW): "a cause or a hidden confounder",
    (Mark.ARROW, Mark.ARROW): "only a hidden confounder",
    (Mark.CIRCLE, Mark.CIRCLE): "linked somehow",
}
_ENDS = (
    KeyEntry(Line(remark="arrowhead: no cause of the other end"), (Mark.TAIL, Mark.ARROW)),
    KeyEntry(Line(remark="circle: may or may not be its cause"), (Mark.TAIL, Mark.CIRCLE)),
)
_GIVEN = {
    Mark.ARROW: KeyEntry(
        Line(remark="a hollow arrowhead", given=(False, True)), (Mark.TAIL, Mark.ARROW)
    ),
    Mark.TAIL: KeyEntry(Line(remark="a tail with a bar", given=(True, False))),
}
_SIGNS = (Line(remark="raises", sign=1), Line(remark="lowers", sign=-1))
# From this share of the resamples up, an edge has this line.
_WEIGHTS = (
    (words.FIRM_EDGE, Line(QUIET, 2.3, remark="80% or more")),
    (0.5, Line(QUIET, 1.1, remark="50% to 80%")),
    (0.0, Line(QUIET, 1.1, dashed=True, remark="under 50%")),
)
_FIRM = Line("#0a6fc2", 2.3)
_OVERRULED = Line(ORANGE, 2.3)
_RECURRING = Line("#232c3a", 2.3, remark="same marks in half or more")
_VARYING = Line("#98a1ad", 2.3, remark="mostly other marks")


class Graph:
    """A result's graph in one layout. Its `key` leaves out the styles that only some have."""

    def __init__(self, result: Findings, drawing: Drawing) -> None:
        self._result, self._drawing = result, drawing
        self._firm = set(claims.firm_claims(result))
        self._given = _given_marks(result)
        self._lines = {stroke.ends: self._line(*stroke.ends) for stroke in drawing.strokes}
        self.key = self._key()

    def svg(self, keyed: bool) -> str:
        """If `keyed`, the key is part of the picture."""
        return drawing_svg(
            self._drawing, lambda i, j: self._lines[i, j], self.key if keyed else None
        )

    def _key(self) -> Key:
        result = self._result
        edges = [KeyEntry(Line(remark=text), marks) for marks, text in _MEANINGS.items()]
        key = {"This fit says": edges, "At an end": list(_ENDS)}
        given = result.pag.amat[self._given]
        key["Set by your knowledge"] = [entry for mark, entry in _GIVEN.items() if mark in given]
        if any(line.sign for line in self._lines.values()):
            key["Total effect, if a cause"] = [KeyEntry(line) for line in _SIGNS]
        kind = words.RESAMPLES[result.main.edges_judged_by]
        key[f"Joined in {kind}"] = [KeyEntry(line) for _, line in _WEIGHTS]
        firm = claims.firm_name(result)
        colours = [_FIRM._replace(remark=firm)]
        if any(line.colour == _OVERRULED.colour for line in self._lines.values()):
            colours.append(_OVERRULED._replace(remark=f"{firm}, against an arrowhead"))
        key["Colour"] = [KeyEntry(line) for line in (*colours, _RECURRING, _VARYING)]
        return {heading: entries for heading, entries in key.items() if entries}

    def _line(self, i: int, j: int) -> Line:
        result = self._result
        found, same = result.main.edge_stability[i, j], result.main.mark_stability[i, j]
        weight = next(line for least, line in _WEIGHTS if np.nan_to_num(found) >= least)
        both_ways = [(i, j), (j, i)]
        allowed = {(a, b) for a, b in both_ways if result.pag.amat[b, a] != Mark.ARROW}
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
        return weight._replace(
            colour=colour,
            remark="; ".join(remarks),
            given=(bool(self._given[j, i]), bool(self._given[i, j])),
            sign=signs.pop() if len(signs) == 1 else 0,
        )

    def _verdict(self, i: int, j: int) -> str:
        result, nodes = self._result, self._result.pag.nodes
        text = f"{nodes[i]} on {nodes[j]}: {claims.verdict(result, i, j)}"
        size = sizes.short_text(result.clearest_effect(i, j))
        return f"{text}, {size}" if size else text


def _given_marks(result: Findings) -> np.ndarray:
    """The cells of the full graph's ``amat`` that knowledge set before any test."""
    amat, known = result.pag.amat, result.main.constraints
    if known is None:
        return np.zeros(amat.shape, bool)
    return (amat == known.marks()) & (amat != Mark.CIRCLE)
