"""Why a pair stands where it does. `Analysis.explain` and the report both show these sections."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pcalg_bridge import Mark
from pcalg_bridge.graphs import NO_TIER

from ...ancestry import (
    AMBIGUOUS,
    ANCESTRAL,
    NON_ANCESTRAL,
    Supports,
    path_text,
    possible_steps,
    shortest_path,
)
from ...claims import VERDICTS
from ...notes import Note
from ...results import Findings
from .. import listed
from . import claims, sentences, sizes, terminal
from . import vocabulary as words
from .marks import Reasons

_OPEN = VERDICTS.index("open")
_NO_CLAIM = (
    "Claims are made of the present time alone, and a column's effect on its own future is no "
    "finding."
)
_FCIS_SCORE = "FCI's score alone, which stays low where FCI cannot tell,"
_TO_LIST_MARGINALS = (
    "The flag --marginals, or contradictions(cause, effect) in Python, lists every marginal that "
    "contradicts the full graph."
)


class Section(NamedTuple):
    heading: str
    answer: str
    lines: list[str]
    paths: Sequence[Sequence[int]] = ()  # Those that the lines speak of.
    table: Sequence[Sequence[str]] = ()  # How the resamples vote, with its headings first.


class Explainer:
    """A report asks it about thousands of pairs, so it reads cells by ``item``, which is quick."""

    def __init__(self, result: Findings) -> None:
        run, pag = result.main, result.pag
        self._result, self._run, self._nodes = result, run, pag.nodes
        self._steps = possible_steps(pag)
        self._reasons, self._supports = Reasons(result), Supports(pag, run.settings.rule)
        differing = (other.pag.amat != pag.amat for other in run.other_orders)
        self._edge_changes = sum((one | one.T for one in differing), np.zeros(pag.amat.shape, int))
        kinds = sorted(words.RESAMPLES, key=lambda kind: kind != run.settings.ranked_by)
        self._tallies = {words.RESAMPLES[kind]: run.tallies[kind] for kind in kinds}

    def text(self, i: int, j: int, every_marginal: bool = False) -> str:
        result, parts, unsaid = self._result, [], set[str](self._result.notes)
        closing = [claims.caution(result), sentences.score_meaning(result)]
        for pair in [*self._pairs(i, j), None]:
            section = self.claim(*pair) if pair else self.edge(i, j)
            lines = [line for line in section.lines if line in unsaid or not isinstance(line, Note)]
            unsaid -= set(lines)  # A note on both directions is given once.
            parts.append(_as_text(section._replace(lines=lines)))
            if pair and section.table and self._contradicting(*pair):
                if every_marginal:
                    parts[-1] += f"\n{self._every_marginal(*pair)}"
                else:
                    closing[2:] = [_TO_LIST_MARGINALS]
        return "\n\n".join([*parts, terminal.paragraph(" ".join(closing))])

    def _pairs(self, i: int, j: int) -> list[listed.Pair]:
        """With lags, two of the table's own names stand for each of their earlier copies too."""
        lags, columns = self._result.lags, self._result.columns
        if lags[i] or lags[j]:
            return [(i, j), (j, i)]
        return [
            (copy, effect)
            for cause, effect in ((i, j), (j, i))
            for copy in np.argsort(lags, kind="stable").tolist()
            if columns[copy] == columns[cause]
            # But not for an earlier copy against a column that never changes.
            if not (lags[copy] and self._run.settled[copy, effect] == NON_ANCESTRAL)
        ]

    def claim(self, i: int, j: int) -> Section:
        """Whether i is a cause of j."""
        result, run = self._result, self._run
        heading = f"Is {self._nodes[i]} a cause of {self._nodes[j]}?"
        if result.is_claim.item(i, j):
            when = sizes.later_text(result, i)
            heading = f"Is {result.columns[i]} a cause of {result.columns[j]}{when}?"
        elif not run.settled[i, j]:
            return Section(heading, "No claim", [_NO_CLAIM])
        answer, place = claims.verdict_text(result, i, j), result.verdicts.item(i, j)
        lines, mark = sizes.pair_sentences(result, i, j), claims.truth_mark(result, i, j)
        truth = mark and f"In the true DAG it is {'' if mark == 'true' else 'not '}a cause."
        if run.settled.item(i, j):
            return Section(heading, answer, list(filter(None, [self._known(i, j), *lines, truth])))
        probability, score = result.probability.item(i, j), result.score.item(i, j)
        if not math.isnan(probability):
            answer += f": probability {words.chance(probability)}"
        if place < _OPEN and (between := listed.through(result, i, j)):
            names = words.joined([self._nodes[k] for k in between])
            lines.append(f"Most graphs link them only through {names}.")
        lines += claims.evidence(result, i, j)
        if place <= _OPEN or result.randomized[i]:
            lines += result.notes_on(i, j)
        if not math.isnan(score):
            # Beside a probability, a score must say whose it is.
            whose = _FCIS_SCORE if result.has_model else "Its score"
            span = sentences.interval(run, i, j)
            lines.append(f"{whose} is {words.number(score)} (range {span}).")
        verdict, paths = self._verdict(i, j)
        lines += [verdict, self._orders(i, j), *self._marginals(i, j), truth]
        return Section(heading, answer, list(filter(None, lines)), paths, self._votes(i, j))

    def edge(self, i: int, j: int) -> Section:
        answer, lines = self._reasons.edge(i, j)
        result, run, is_joined = self._result, self._run, self._result.pag.amat.item(i, j)
        if changed := self._edge_changes.item(i, j):
            orders = len(run.other_orders)
            lines.append(f"That differs in {changed} of {orders} other orders of the columns.")
        if is_joined and min(result.verdicts[i, j], result.verdicts[j, i]) > _OPEN:
            lines += result.notes_on(i, j)  # Otherwise they stand with the claim.
        found, same = run.edge_stability.item(i, j), run.mark_stability.item(i, j)
        if not math.isnan(found):
            kind = words.RESAMPLES[run.edges_judged_by]
            marks = f", {words.percent(same)} with these marks" if is_joined else ""
            lines.append(f"Of the {kind}, {words.percent(found)} join them{marks}.")
        return Section("Their edge in the full graph", answer, lines)

    def _votes(self, i: int, j: int) -> list[list[str]]:
        rows = []
        for name, counts in self._tallies.items():
            if held := counts.held.item(i, j):
                yes, no = counts.ancestral.item(i, j), counts.non_ancestral.item(i, j)
                rows.append([name, str(yes), str(held - yes - no), str(no), str(held)])
        return [["", *words.SAYS.values(), "fits"], *rows] if rows else []

    def _known(self, i: int, j: int) -> str:
        result, pair = self._result, (self._nodes[i], self._nodes[j])
        known = result.main.constraints
        assert result.knowledge is not None and known is not None
        first, second = result.main.tiers[[i, j]]
        if pair in result.knowledge.required:
            why = "you required it"
        elif pair[1] in result.knowledge.randomized:
            why = f"{pair[1]} was randomised, so nothing causes it"
        elif result.lags[i] < result.lags[j]:
            why = f"{pair[1]} is at an earlier time"
        elif result.lags.any() and first > second != NO_TIER:
            why = f"{pair[0]} comes later than {pair[1]}"
        elif first > second != NO_TIER:
            why = f"{pair[0]} is in tier {first + 1}, later than {pair[1]} in tier {second + 1}"
        elif pair in result.knowledge.forbidden:
            why = "you forbade it"
        elif known.randomized[i] and known.stage[i] >= known.stage[j] != NO_TIER:
            why = f"{pair[1]} is no later than the randomisation of {pair[0]}"
        else:
            why = "it follows from the causes that you required"
        source = sentences.what_is_known(result).capitalize()
        return f"{source} settles this, so it counts as no finding: {why}."

    def _verdict(self, i: int, j: int) -> tuple[str, Sequence[Sequence[int]]]:
        pag, verdict = self._result.pag, self._result.relations.matrix.item(i, j)
        says = f"The full graph says {words.SAYS[verdict]}"
        if verdict == NON_ANCESTRAL:
            return f"{says}: no path could be directed from the one to the other.", []
        if verdict == ANCESTRAL:
            return self._cause(says, i, j)
        path = shortest_path(self._steps, i, j) or [i]
        line = f"The full graph is undecided: {path_text(pag, path)} may or may not be directed."
        if pag.amat.item(j, i) == Mark.ARROW:
            line += " Yet the arrowhead of their own edge says not a cause."
        return line, [path]

    def _cause(self, says: str, i: int, j: int) -> tuple[str, Sequence[Sequence[int]]]:
        pag, nodes, walks = self._result.pag, self._nodes, self._supports.of(i, j)
        if not walks:
            return f"{says}.", []
        path, *sides = walks
        line = f"{says}, by the {'edge' if len(path) == 2 else 'path'} {path_text(pag, path)}."
        if sides:
            fork, one, other = nodes[path[-1]], *(path_text(pag, side) for side in sides)
            lead = f" {path_text(pag, path)}, and" if len(path) > 1 else ""
            line = f"{says}:{lead} {fork} is no "
            line += f"collider between {nodes[sides[0][1]]} and {nodes[sides[1][1]]}, so one of "
            line += f"two paths is directed: {one}, or {other}."
            ends = list(dict.fromkeys(nodes[side[-1]] for side in sides if side[-1] != j))
            if ends:
                verb = "causes" if len(ends) == 1 else "cause"
                line += f" {words.joined(ends)} in turn {verb} {nodes[j]}."
        if self._result.relations.matrix[j, i] == ANCESTRAL or pag.amat[j, i] == Mark.ARROW:
            line += " But it also says otherwise, so no causal graph fits it here."
        return line, walks

    def _orders(self, i: int, j: int) -> str:
        changes, others = self._run.order_changes.item(i, j), self._run.other_orders
        if not changes:
            return ""
        verdicts = Counter(other.matrix.item(i, j) for other in others)
        del verdicts[self._result.relations.matrix.item(i, j)]
        said = ", ".join(f"{words.SAYS[key]} in {times}" for key, times in verdicts.most_common())
        return f"That changes in {changes} of {len(others)} other orders of the columns ({said})."

    def _contradicting(self, i: int, j: int) -> dict[str, list[int]]:
        """The marginals that contradict the full graph, by what they say; the largest first."""
        marginals, full = self._run.marginals, self._result.relations.matrix.item(i, j)
        counts, found = self._run.tallies["marginal"], {}
        for verdict, votes in (ANCESTRAL, counts.ancestral), (NON_ANCESTRAL, counts.non_ancestral):
            if verdict != full and votes.item(i, j):
                (places,) = (marginals.verdicts[:, i, j] == verdict).nonzero()
                order = (-marginals.sizes[places]).argsort(kind="stable")
                found[words.SAYS[verdict]] = places[order].tolist()
        return found

    def _marginals(self, i: int, j: int) -> list[str]:
        """How many marginals contradict the full graph, and which left-out variable matters."""
        contradicting = self._contradicting(i, j)
        if not contradicting:
            return []
        first, *others = (k for group in contradicting.values() for k in group)
        held = words.count(self._run.tallies["marginal"].held.item(i, j), "marginal")
        said = " and ".join(f"{says} in {len(group)}" for says, group in contradicting.items())
        if len(contradicting) == 1:
            (said,) = contradicting
        opening = "The full graph is contradicted"
        if self._result.relations.matrix.item(i, j) == AMBIGUOUS:
            opening = "The pair is decided"
        left_out = words.joined(self._run.marginals.left_out(first), 5)
        example = f"{'such as ' if others else ''}the one without {left_out}"
        culprits = self._culprits(i, j) if others else ""
        return [f"{opening} by {1 + len(others)} of {held} ({said}), {example}.", culprits]

    def _culprits(self, i: int, j: int) -> str:
        suspects = self._run.marginals.suspects(i, j)
        culprits = suspects.clearest()
        if not culprits:
            return "No single left-out variable explains those marginals."
        k, *equals = culprits
        text = (
            f"Leaving out {self._nodes[k]} matters most: that happens in "
            f"{suspects.contradict_without[k]} of {suspects.marginals_without[k]} marginals "
            f"without it, and in {suspects.contradict_with[k]} of {suspects.marginals_with[k]} "
            "with it."
        )
        if equals:
            text += f" Leaving out {' or '.join(self._nodes[k] for k in equals)} matters as much."
        return text

    def _every_marginal(self, i: int, j: int) -> str:
        lines = []
        for says, numbers in self._contradicting(i, j).items():
            lines.append(f"  Marginals that say {says}:")
            for names in map(self._run.marginals.left_out, numbers):
                lines.append(terminal.paragraph(f"without {', '.join(names)}", "    ", "  "))
        return "\n".join(lines)


def _as_text(section: Section) -> str:
    parts = [terminal.paragraph(section.heading), terminal.paragraph(section.answer, "  ")]
    parts += [terminal.paragraph(f"- {line}", "  ", "  ") for line in section.lines]
    return "\n".join(filter(None, [*parts, terminal.aligned(section.table, "<>>>>", "    ")]))
