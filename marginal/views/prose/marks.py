"""The tests, votes and rules behind an edge of the full graph, or its absence, in words.

Whether b is a collider between a and c is decided in one of three ways, and they can disagree:
by the set that removed the edge a - c; by a conservative vote before Possible-D-SEP, which is not
recorded; or by the recorded vote of cfci and mfci. The last that took place holds.
"""

import math
from collections import defaultdict

from pcalg_bridge import Mark

from ...engine import REASONS
from ...results import Findings
from . import vocabulary as words

_MARKS = {Mark.CIRCLE: "circle", Mark.ARROW: "arrowhead", Mark.TAIL: "tail"}
_MEANINGS = {
    "-->": "{a} is a cause of {b}",
    "o->": "{b} is not a cause of {a}, so {a} causes {b}, or they share a hidden cause, or both",
    "<->": "neither causes the other, and they share a hidden cause",
    "o-o": "the fit joins them, and leaves both ends open",
}
# For the mark at j on the edge i - j. engine/orientation/rules.py says what u and v are.
_RULES = {
    "R2": "with a tail there, the edges through {u} would close a cycle (rule 2)",
    "R3": "{u} and {v} both point into {j}, and {i} is no collider between them (rule 3)",
    "R4": "{judged} lies on a discriminating path from {u} to {v}, so the tests that separate "
    "those two decide whether it is a collider (rule 4)",
    "R8": "{j} is a cause of {i} by way of {u} (rule 8)",
    "R9": "an arrowhead there would direct the path from {j} through {u} to {i}, and close a cycle "
    "(rule 9)",
    "R10": "{u} and {v} are causes of {i}, and {j} is a cause of at least one of them (rule 10)",
}
_SINCE_CHANGED = ". A later rule changed a mark that this rests on"


class Reasons:
    """The evidence of one result, indexed so that thousands of pairs are quick to look up."""

    def __init__(self, result: Findings) -> None:
        self._result, self._nodes, self._amat = result, result.pag.nodes, result.pag.amat
        self._options = result.main.settings.options or {}
        self._sets: dict[tuple[int, int], list[str]] = defaultdict(list)
        self._votes: dict[tuple[int, int, int], tuple[int, int]] = {}
        evidence = result.evidence
        if evidence is not None:
            self._reasons = evidence.reasons
            for x, y, member in evidence.sets.tolist():
                self._sets[x, y].append(self._nodes[member])
            self._votes = {(a, b, c): (yes, no) for a, b, c, yes, no in evidence.votes.tolist()}

    def edge(self, i: int, j: int) -> tuple[str, list[str]]:
        """What joins the pair in the full graph, and why."""
        result = self._result
        if not self._amat.item(i, j):
            return "No edge", [self._separation(min(i, j), max(i, j))]
        edge = result.pag.edge(self._nodes[i], self._nodes[j])
        assert edge is not None
        is_backward = edge.symbol not in _MEANINGS and edge.source_mark == Mark.ARROW
        if is_backward or (edge.source_mark == edge.target_mark and i > j):
            return self.edge(j, i)  # As the graph lists it.
        meaning = _MEANINGS.get(edge.symbol, "these marks fit no graph without selection bias")
        lines = [f"This says that {meaning.format(a=edge.source, b=edge.target)}."]
        if result.evidence is None:
            return str(edge), [*lines, result.main.learner.without_evidence]
        ends: dict[str, list[str]] = defaultdict(list)
        for other, at in ((j, i), (i, j)):
            mark = f"{_MARKS[self._amat[other, at]]} at {self._nodes[at]}"
            ends[self._reason(other, at)].append(mark)
        lines += [f"The {' and the '.join(marks)}: {why}." for why, marks in ends.items()]
        return str(edge), lines

    def _separation(self, x: int, y: int) -> str:
        known = self._result.main.constraints
        if known is not None and known.unlinked[x, y]:
            return "One was randomised and cannot cause the other, so any dependence is chance."
        evidence = self._result.evidence
        if evidence is None:
            return self._result.main.learner.without_evidence
        members, p = self._sets.get((x, y), []), evidence.p_values.item(x, y)
        given = "with nothing held fixed"
        if members:
            given = f"given {words.joined(members, len(members))}"
        lenient = self._options.get("untestable", "independent") == "independent"
        if p == 1 and lenient and self._options.get("test") == "g-squared":
            return f"They count as independent {given}: too few rows for a test, or p = 1."
        p_value = "" if math.isnan(p) else f" (p = {p:.3g})"
        return f"They test as independent {given}{p_value}."

    def _reason(self, i: int, j: int) -> str:
        """Why the mark at j on the edge i - j is as it is."""
        code, u, v = self._reasons[i, j].tolist()
        reason = REASONS[code]
        if reason == "none":
            return self._undecided(i, j)
        if reason == "knowledge":
            is_later = self._result.lags[j] < self._result.lags[i]
            return "it is at a later time" if is_later else "your knowledge says so"
        if reason == "unshown":
            return "you required this edge, though the data do not show it"
        if reason == "declined":
            return self._declined(u)
        if reason == "collider":
            return self._collider(i, j, u)
        if reason == "R1":
            start, end = (j, i) if self._amat[i, j] == Mark.TAIL else (i, j)
            return self._away_from_collider(u, start, end)
        numbers = {"i": i, "j": j, "u": u, "v": v, "judged": i if j == v else j}
        names = {key: self._nodes[number] for key, number in numbers.items()}
        text = _RULES.get(reason, f"rule {reason[1:]} says so").format(**names)
        return text if self._still_holds(reason, i, j, u, v) else text + _SINCE_CHANGED

    def _undecided(self, i: int, j: int) -> str:
        if self._amat[i, j] != Mark.CIRCLE:
            return "no reason is recorded"
        for triple in sorted(self._result.pag.ambiguous):
            if triple[1] == self._nodes[j] and self._nodes[i] in triple:
                a, _, c = map(self._nodes.index, triple)
                whether = "whether {1} is a collider between {0} and {2}".format(*triple)
                no, yes = self._vote(a, j, c) or (0, 0)
                # Where only knowledge keeps an edge, no vote decides its triples.
                if no and yes and REASONS.index("unshown") not in self._reasons[[a, c], j, 0]:
                    return f"the vote on {whether} gave no answer ({yes} for, {no} against)"
                return f"the tests cannot tell {whether}"
        return "no test or rule decides it"

    def _declined(self, u: int) -> str:
        if u < 0:
            return "a rule's tail was declined, as the other end had no arrowhead"
        objections = []
        if self._options.get("prevent_cycles"):
            objections.append("closed a cycle")
        if self._result.knowledge is not None:
            objections.append("gone against your knowledge")
        return f"a rule's mark was declined, as it would have {' or '.join(objections)}"

    def _collider(self, i: int, j: int, u: int) -> str:
        one, middle, other = self._nodes[i], self._nodes[j], self._nodes[u]
        text = (
            f"{one} and {other} are both joined to {middle} but not to each other, and "
            f"{self._grounds(u, j, i, is_collider=True)}. So "
        )
        if self._amat[u, j] == Mark.ARROW:
            return text + "both point into it (a collider)"
        return text + f"it counts as a collider, though the arrowhead from {other} was declined"

    def _away_from_collider(self, u: int, start: int, end: int) -> str:
        before, middle, after = self._nodes[u], self._nodes[start], self._nodes[end]
        text = (
            f"{before} points into {middle} and is not joined to {after}, and "
            f"{self._grounds(u, start, end, is_collider=False)}. So {middle} is no collider, and "
            "the edge leads on from it (rule 1)"
        )
        return text + _SINCE_CHANGED if self._amat[end, start] == Mark.ARROW else text

    def _grounds(self, a: int, b: int, c: int, is_collider: bool) -> str:
        """What decided whether b is a collider between a and c."""
        middle, vote = self._nodes[b], self._vote(a, b, c)
        known = self._result.main.constraints
        if known is not None and known.unlinked[a, c]:
            return "randomisation makes them independent"
        in_first_set = middle in self._sets.get((min(a, c), max(a, c)), ())
        if vote is None:
            place = "is in" if in_first_set else "is not in"
            text = f"{middle} {place} the set that removed their edge"
            if in_first_set != is_collider:
                return text
            earlier = "no" if is_collider else "every"
            return (
                f"{text}, but an earlier vote overruled that: {middle} was in {earlier} set of "
                "their neighbours that separated them"
            )
        against, in_favour = vote
        if against == in_favour == 0:
            text = "no set of their neighbours separates them, which pcalg takes for a collider"
            if in_first_set:
                text += f", although {middle} is in the set that removed their edge"
            return text
        sets = "the sets of their neighbours that separate them"
        if against == in_favour:
            return f"{middle} is in just half of {sets}, a tie that counts against a collider"
        if is_collider:
            return f"{middle} is not in {sets}, by {words.count(in_favour, 'vote')} to {against}"
        return f"{middle} is in {sets}, by {words.count(against, 'vote')} to {in_favour}"

    def _vote(self, a: int, b: int, c: int) -> tuple[int, int] | None:
        """The votes of sets with b, and of those without it. None if no vote was recorded."""
        return self._votes.get((min(a, c), b, max(a, c)))

    def _still_holds(self, reason: str, i: int, j: int, u: int, v: int) -> bool:
        """Rules 1 and 4 can overwrite the tails and circles that rules 2 and 3 have read."""
        amat = self._amat
        if reason == "R2":
            return Mark.TAIL in (amat[u, i], amat[j, u])
        if reason == "R3":
            return not amat[u, i] == amat[v, i] == Mark.ARROW
        return True
