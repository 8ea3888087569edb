"""The tests, votes and rules behind an edge of the full graph, or its absence, in words."""

import math
from collections import defaultdict

from pcalg_bridge import Mark

from ...engine import REASONS
from ..findings import Findings
from . import vocabulary as words

_MARKS = {Mark.CIRCLE: "circle", Mark.ARROW: "arrowhead", Mark.TAIL: "tail"}
_MEANINGS = {
    "-->": "{a} is a cause of {b}",
    "o->": "{b} is not a cause of {a}, so {a} causes {b}, or they share a hidden cause, or both",
    "<->": "neither causes the other, and they share a hidden cause",
    "o-o": "they are linked, and the data do not say how",
}
# For the mark at j on the edge i - j. engine/orientation/rules.py says what u and v are.
_REASONS = {
    "none": "no test or rule decides it",
    "knowledge": "your knowledge says so",
    "declined": "a rule's mark was declined, as it would have closed a cycle{or_knowledge}",
    "collider": "{i} and {u} are both joined to {j} but not to each other, and {vote}. So both "
    "point into it (a collider)",
    "R1": "{u} points into {start} and is not joined to {end}, and {vote}. So {start} is no "
    "collider, and the edge leads on from it (rule 1)",
    "R2": "with a tail there, the edges through {u} would close a cycle (rule 2)",
    "R3": "{u} and {v} both point into {j}, and {i} is no collider between them (rule 3)",
    "R4": "{judged} lies on a discriminating path from {u} to {v}, so the set that separates those "
    "two decides whether it is a collider (rule 4)",
    "R8": "{j} is a cause of {i} by way of {u} (rule 8)",
    "R9": "an arrowhead there would direct the path from {j} through {u} to {i}, and close a cycle "
    "(rule 9)",
    "R10": "{u} and {v} are causes of {i}, and {j} is a cause of at least one of them (rule 10)",
}


class Reasons:
    """The evidence of one result, indexed so that thousands of pairs are quick to look up."""

    def __init__(self, result: Findings) -> None:
        self._result, self._nodes, self._amat = result, result.pag.nodes, result.pag.amat
        self._sets: dict[tuple[int, int], list[str]] = defaultdict(list)
        self._votes: dict[tuple[int, int, int], tuple[int, int]] = {}
        evidence = result.evidence
        if evidence is not None:
            for x, y, member in evidence.sets.tolist():
                self._sets[x, y].append(self._nodes[member])
            self._votes = {(a, b, c): (yes, no) for a, b, c, yes, no in evidence.votes.tolist()}

    def edge(self, i: int, j: int) -> tuple[str, list[str]]:
        """What joins the pair in the full graph, and why."""
        result = self._result
        if not self._amat[i, j]:
            return "No edge", [self._separation(min(i, j), max(i, j))]
        edge = result.pag.edge(self._nodes[i], self._nodes[j])
        assert edge is not None
        if edge.symbol not in _MEANINGS and (edge.source_mark == Mark.ARROW):
            return self.edge(j, i)
        meaning = _MEANINGS.get(edge.symbol, "these marks fit no graph without selection bias")
        lines = [f"This says that {meaning.format(a=edge.source, b=edge.target)}."]
        if result.evidence is None:
            return str(edge), [*lines, self._result.main.learner.without_evidence]
        ends: dict[str, list[str]] = defaultdict(list)
        for other, at in ((j, i), (i, j)):
            mark = f"{_MARKS[self._amat[other, at]]} at {self._nodes[at]}"
            ends[self._reason(other, at)].append(mark)
        lines += [f"The {' and the '.join(marks)}: {why}." for why, marks in ends.items()]
        return str(edge), lines

    def _separation(self, x: int, y: int) -> str:
        evidence = self._result.evidence
        if evidence is None:
            return self._result.main.learner.without_evidence
        members, p = self._sets.get((x, y)), evidence.p_values[x, y]
        given = f"given {words.joined(members, 30)}" if members else "with nothing held fixed"
        p_value = "" if math.isnan(p) else f" (p = {p:.3g})"
        return f"They test as independent {given}{p_value}."

    def _reason(self, i: int, j: int) -> str:
        assert self._result.evidence is not None
        code, u, v = self._result.evidence.reasons[i, j].tolist()
        reason = REASONS[code]
        if reason == "none":
            return self._split_vote(i, j) or _REASONS[reason]
        start, end = (j, i) if self._amat[i, j] == Mark.TAIL else (i, j)
        numbers = {"i": i, "j": j, "u": u, "v": v, "start": start, "end": end}
        numbers["judged"] = i if j == v else j
        return _REASONS.get(reason, f"rule {reason[1:]} says so").format(
            **{key: self._nodes[k] for key, k in numbers.items()},
            vote=self._vote(u, start, end, True) if reason == "R1" else self._vote(u, j, i, False),
            or_knowledge=""
            if self._result.knowledge is None
            else " or gone against your knowledge",
        )

    def _vote(self, a: int, b: int, c: int, separates: bool) -> str:
        with_it, without = self._votes.get((min(a, c), b, max(a, c)), (0, 0))
        if with_it + without < 2 and (not with_it + without or separates == bool(with_it)):
            return (
                f"{self._nodes[b]} is {'' if separates else 'not '}in the set that separates them"
            )
        sets = words.count(with_it + without, "set")
        return f"{self._nodes[b]} is in {with_it or 'none'} of the {sets} found to separate them"

    def _split_vote(self, i: int, j: int) -> str:
        nodes = self._nodes
        for a, b, c in sorted(self._result.pag.ambiguous):
            if b == nodes[j] and nodes[i] in (a, c):
                key = nodes.index(a), j, nodes.index(c)
                with_it, without = self._votes.get(key, (0, 0))
                return (
                    f"the vote on whether {b} is a collider between {a} and {c} gave no answer "
                    f"({with_it} separating sets hold it, and {without} do not)"
                )
        return ""
