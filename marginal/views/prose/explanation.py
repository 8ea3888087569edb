"""Why a pair stands where it does. `Analysis.explain` and the report both show these sections."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pcalg_bridge import Mark
from pcalg_bridge.graphs import NO_TIER

from ...ancestry import (
    AMBIGUOUS,
    ANCESTRAL,
    NON_ANCESTRAL,
    Supports,
    directed_steps,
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

_NO_CLAIM = (
    "Claims are made of the present time alone, and a column's effect on its own future is no "
    "finding."
)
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
    contradicting: Mapping[str, list[int]] = {}  # Places among the marginals, by what they say.


class Explainer:
    def __init__(self, result: Findings) -> None:
        self._result, self._nodes, self._reasons = result, result.pag.nodes, Reasons(result)
        self._steps, self._supports = (
            possible_steps(result.pag),
            Supports(result.pag, result.main.settings.rule),
        )
        self._directed = directed_steps(result.pag)

    def text(self, i: int, j: int, every_marginal: bool = False) -> str:
        sections = self._sections(i, j)
        parts, unsaid = [], set[str](self._result.notes)
        for section in sections:
            lines = [line for line in section.lines if line in unsaid or not isinstance(line, Note)]
            unsaid -= set(lines)  # A note on both directions is given once.
            parts.append(_as_text(section._replace(lines=lines)))
            if every_marginal and section.contradicting:
                parts[-1] += f"\n{self._listed(section)}"
        closing = f"{claims.caution(self._result)} {sentences.score_meaning(self._result)}"
        if not every_marginal and any(section.contradicting for section in sections):
            closing += f" {_TO_LIST_MARGINALS}"
        return "\n\n".join([*parts, terminal.paragraph(closing)])

    def _sections(self, i: int, j: int) -> list[Section]:
        """With lags, two of the table's own names stand for each of their earlier copies too."""
        result = self._result
        if result.lags[i] or result.lags[j]:
            return [self.claim(i, j), self.claim(j, i), self.edge(i, j)]
        pairs = [
            (copy, effect)
            for cause, effect in ((i, j), (j, i))
            for copy in np.argsort(result.lags, kind="stable").tolist()
            if result.columns[copy] == result.columns[cause] and not self._is_idle(copy, effect)
        ]
        return [*(self.claim(*pair) for pair in pairs), self.edge(i, j)]

    def _is_idle(self, i: int, j: int) -> bool:
        """An earlier copy against a column that never changes."""
        return bool(self._result.lags[i]) and self._result.main.settled[i, j] == NON_ANCESTRAL

    def claim(self, i: int, j: int) -> Section:
        """Whether i is a cause of j."""
        result = self._result
        heading = f"Is {self._nodes[i]} a cause of {self._nodes[j]}?"
        if result.is_claim[i, j]:
            when = sizes.later_text(result, i)
            heading = f"Is {result.columns[i]} a cause of {result.columns[j]}{when}?"
        elif not result.main.settled[i, j]:
            return Section(heading, "No claim", [_NO_CLAIM])
        answer = claims.verdict_text(result, i, j)
        sized = sizes.pair_sentences(result, i, j, sure=listed.is_firm(result, i, j))
        if result.main.settled[i, j]:
            lines = [self._known(i, j), *sized, self._truth(i, j)]
            return Section(heading, answer, [line for line in lines if line])
        if not math.isnan(result.probability[i, j]):
            answer += f": probability {words.chance(result.probability.item(i, j))}"
        lines = [*sized, self._through(i, j), *claims.evidence(result, i, j)]
        if result.verdicts[i, j] <= VERDICTS.index("open") or result.randomized[i]:
            lines += result.notes_on(i, j)
        score = result.main.score[i, j]
        if not np.isnan(score):
            span = sentences.interval(result.main, i, j)
            lines.append(f"{sentences.score_name(result)} is {words.number(score)} (range {span}).")
        verdict, paths = self._verdict(i, j)
        contradicting = self._contradicting(i, j)
        lines += [
            verdict,
            self._orders(i, j),
            *self._marginals(i, j, contradicting),
            self._truth(i, j),
        ]
        lines = [line for line in lines if line]
        return Section(heading, answer, lines, paths, self._votes(i, j), contradicting)

    def edge(self, i: int, j: int) -> Section:
        answer, lines = self._reasons.edge(i, j)
        result, amat = self._result, self._result.pag.amat
        others = [other.pag.amat for other in result.main.other_orders]
        changed = sum(o[i, j] != amat[i, j] or o[j, i] != amat[j, i] for o in others)
        if changed:
            lines.append(f"That differs in {changed} of {len(others)} other orders of the columns.")
        if amat[i, j] and min(result.verdicts[i, j], result.verdicts[j, i]) > VERDICTS.index(
            "open"
        ):
            lines += result.notes_on(i, j)  # Otherwise they stand with the claim.
        found, same = result.main.edge_stability[i, j], result.main.mark_stability[i, j]
        if not np.isnan(found):
            kind = words.RESAMPLES[result.main.edges_judged_by]
            marks = f", {words.percent(same)} with these marks" if amat[i, j] else ""
            lines.append(f"Of the {kind}, {words.percent(found)} join them{marks}.")
        return Section("Their edge in the full graph", answer, lines)

    def _through(self, i: int, j: int) -> str:
        if self._result.verdicts[i, j] >= VERDICTS.index("open"):
            return ""
        between = [self._nodes[k] for k in listed.through(self._result, i, j)]
        return f"Most graphs link them only through {words.joined(between)}." if between else ""

    def _votes(self, i: int, j: int) -> list[list[str]]:
        run, rows = self._result.main, []
        for kind in sorted(words.RESAMPLES, key=lambda kind: kind != run.settings.ranked_by):
            counts = run.tallies[kind]
            yes, no, held = counts.ancestral[i, j], counts.non_ancestral[i, j], counts.held[i, j]
            if held:
                rows.append([words.RESAMPLES[kind], *map(str, (yes, held - yes - no, no, held))])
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

    def _verdict(self, i: int, j: int) -> tuple[str, list[list[int]]]:
        pag, verdict = self._result.pag, self._result.relations.matrix[i, j]
        says = f"The full graph says {words.SAYS[verdict]}"
        if verdict == NON_ANCESTRAL:
            return f"{says}: no path could be directed from the one to the other.", []
        if verdict == ANCESTRAL:
            return self._cause(says, i, j)
        path = shortest_path(self._steps, i, j) or [i]
        line = f"The full graph is undecided: {path_text(pag, path)} may or may not be directed."
        if pag.amat[j, i] == Mark.ARROW:
            line += " Yet the arrowhead of their own edge says not a cause."
        return line, [path]

    def _cause(self, says: str, i: int, j: int) -> tuple[str, list[list[int]]]:
        pag, nodes = self._result.pag, self._nodes
        walks = self._support(i, j)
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

    def _support(self, i: int, j: int) -> list[list[int]]:
        """The path of `Support`, then its sides. Most are plain directed paths, which are cheap."""
        path = shortest_path(self._directed, i, j)
        if path:
            return [path]
        found = self._supports.of(i, j)
        return list(map(list, (found.path, *found.sides))) if found.verdict == ANCESTRAL else []

    def _orders(self, i: int, j: int) -> str:
        result = self._result
        changes = result.main.order_changes[i, j]
        if not changes:
            return ""
        verdicts = Counter(int(other.matrix[i, j]) for other in result.main.other_orders)
        del verdicts[int(result.relations.matrix[i, j])]
        instead = ", ".join(
            f"{words.SAYS[key]} in {times}" for key, times in verdicts.most_common()
        )
        orders = len(result.main.other_orders)
        return f"That changes in {changes} of {orders} other orders of the columns ({instead})."

    def _contradicting(self, i: int, j: int) -> dict[str, list[int]]:
        """The marginals that contradict the full graph, by what they say; the largest first."""
        marginals = self._result.main.marginals
        against = np.flatnonzero(marginals.against(i, j))
        against = against[np.argsort(-marginals.sizes[against], kind="stable")]
        verdicts = marginals.verdicts[against, i, j]
        return {
            words.SAYS[verdict]: against[verdicts == verdict].tolist()
            for verdict in (ANCESTRAL, NON_ANCESTRAL)
            if (verdicts == verdict).any()
        }

    def _marginals(self, i: int, j: int, contradicting: dict[str, list[int]]) -> list[str]:
        """How many marginals contradict the full graph, and which left-out variable matters."""
        if not contradicting:
            return []
        run = self._result.main
        held = words.count(run.tallies["marginal"].held[i, j], "marginal")
        numbers = [k for group in contradicting.values() for k in group]
        said = " and ".join(f"{says} in {len(group)}" for says, group in contradicting.items())
        if len(contradicting) == 1:
            said = next(iter(contradicting))
        opening = f"The full graph is contradicted by {len(numbers)} of {held}"
        if run.relations.matrix[i, j] == AMBIGUOUS:
            opening = f"The pair is decided by {len(numbers)} of {held}"
        left_out = words.joined(run.marginals.left_out(numbers[0]), 5)
        example = "such as the one" if len(numbers) > 1 else "the one"
        return [f"{opening} ({said}), {example} without {left_out}.", self._culprits(i, j)]

    def _culprits(self, i: int, j: int) -> str:
        marginals = self._result.main.marginals
        if marginals.against(i, j).sum() < 2:
            return ""
        suspects = marginals.suspects(i, j)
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

    def _listed(self, section: Section) -> str:
        """Every marginal that contradicts the full graph, a line each."""
        lines = []
        for says, numbers in section.contradicting.items():
            lines.append(f"  Marginals that say {says}:")
            for k in numbers:
                names = ", ".join(self._result.main.marginals.left_out(k))
                lines.append(terminal.paragraph(f"without {names}", "    ", "  "))
        return "\n".join(lines)

    def _truth(self, i: int, j: int) -> str:
        accuracy = self._result.accuracy
        if accuracy is None or not accuracy.covered[i, j]:
            return ""
        return f"In the true DAG it is {'' if accuracy.truth[i, j] else 'not '}a cause."


def _as_text(section: Section) -> str:
    parts = [terminal.paragraph(section.heading), terminal.paragraph(section.answer, "  ")]
    parts += [terminal.paragraph(f"- {line}", "  ", "  ") for line in section.lines]
    return "\n".join(filter(None, [*parts, terminal.aligned(section.table, "<>>>>", "    ")]))
