"""On random tables, each fact in an explanation is read back from its words and checked.

The tests and votes are worked out again from the table, and the rest from the fits' graphs. A
sentence that no pattern here knows fails the test.
"""

import itertools
import re

import networkx as nx
import numpy as np
import pytest
from scipy.stats import norm

from marginal import analyze
from marginal._analysis import findings_of
from marginal.views import Explainer
from pcalg_bridge import PAG, FciOptions, Knowledge, simulate

CIRCLE, ARROW, TAIL = 1, 2, 3
MARKS = {"circle": CIRCLE, "arrowhead": ARROW, "tail": TAIL}
SAYS = {"a cause": 1, "undecided": 0, "not a cause": -1}
X, PATH = r"(X\d+)", r"(X\d+(?: [-o<]-[-o>] X\d+)+)"
ALPHA = 0.1
SETTINGS = [
    FciOptions.paper(alpha=ALPHA),
    FciOptions.paper("ifci", alpha=ALPHA),
    FciOptions("ifci", alpha=ALPHA),
    FciOptions("cfci", alpha=ALPHA),
    FciOptions("mfci", alpha=ALPHA),
]


class Facts:
    def __init__(self, table, result, tiers):
        self.table, self.result, self.nodes = table, result, list(table)
        self.correlation, self.explainer = table.corr().to_numpy(), Explainer(findings_of(result))
        self.tier = {name: k for k, tier in enumerate(tiers) for name in tier}
        self.met = set()

    def mark(self, other, at):
        return self.result.pag.amat[self.nodes.index(other), self.nodes.index(at)]

    def directed(self, a, b):
        return (self.mark(b, a), self.mark(a, b)) == (TAIL, ARROW)

    def steps(self):
        """The edges that could be directed."""
        graph = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        for a, b in itertools.permutations(self.nodes, 2):
            if self.mark(a, b) in (CIRCLE, ARROW) and self.mark(b, a) != ARROW:
                graph.add_edge(a, b)
        return graph

    def p_value(self, a, b, given):
        columns = [self.nodes.index(name) for name in (a, b, *given)]
        inverse = np.linalg.inv(self.correlation[np.ix_(columns, columns)])
        partial = inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])
        return 2 * norm.sf(np.sqrt(len(self.table) - len(given) - 3) * abs(np.arctanh(partial)))

    def vote(self, a, b, c):
        """For a collider, and against."""
        holds = []
        for end in (a, c):
            near = [name for name in self.nodes if self.mark(end, name)]
            if self.tier:
                near = [n for n in near if self.tier[n] <= max(self.tier[a], self.tier[c])]
            for size in range(len(near) + 1):
                subsets = itertools.combinations(near, size)
                holds += [b in given for given in subsets if self.p_value(a, c, given) >= ALPHA]
        return holds.count(False), holds.count(True)

    def first_set(self, a, c):
        """As the explanation of that pair gives it."""
        return re.findall(X, self.explainer.edge(*findings_of(self.result).pair(a, c)).lines[0])

    def on_the_graph(self, path):
        words = path.split()
        edges = [" ".join(words[k : k + 3]) for k in range(0, len(words) - 2, 2)]
        return set(PAG.from_edges(edges, self.nodes).edges) <= set(self.result.pag.edges)

    def check(self, text, patterns):
        for pattern, holds in patterns.items():
            found = re.fullmatch(pattern, text)
            if found:
                self.met.add(pattern)
                assert holds(*found.groups()), text
                return True
        pytest.fail(f"nothing checks: {text}")

    def check_grounds(self, text, a, b, c, collider):
        assert self.mark(a, b) and self.mark(c, b) and not self.mark(a, c)
        vote, first = self.vote(a, b, c), b in self.first_set(a, c)
        options = self.result.settings["options"]
        voted = options["variant"] != "ifci"
        overruled = not voted and options["pdsep_colliders"] == "conservative"

        def majority(place, most, fewest):
            assert (place == "not in") == collider == (vote[0] > vote[1])
            return voted and (int(most), int(fewest)) == (max(vote), min(vote))

        sets, removed = "the sets of their neighbours that separate them", "removed their edge"
        none = "no set of their neighbours separates them, which pcalg takes for a collider"
        patterns = {
            rf"{X} is in the set that {removed}": lambda x: x == b and first and not collider,
            rf"{X} is not in the set that {removed}": lambda x: x == b and collider and not first,
            r".* is in .* overruled that: .* in no set .*": lambda: (
                overruled and first and collider
            ),
            r".* is not in .* overruled .* every set .*": lambda: overruled and not first,
            none: lambda: voted and vote == (0, 0) and collider and not first,
            rf"{none}, although .*": lambda: voted and vote == (0, 0) and collider and first,
            rf"{b} is in just half of {sets}, .*": lambda: vote[0] == vote[1] > 0 and not collider,
            rf"{b} is (not in|in) {sets}, by (\d+) votes? to (\d+)": majority,
        }
        return self.check(text, patterns)

    def check_mark(self, text, other, at):
        mark, directed = self.mark, self.directed
        text, *changed = text.split(". A later rule changed a mark")

        def collider(a, c, b, grounds, ending):
            both = mark(c, b) == ARROW
            assert (a, b, ending.startswith("both point")) == (other, at, both)
            return self.check_grounds(grounds, a, b, c, True)

        def rule_1(a, b, c, grounds):
            assert {b, c} == {other, at} and mark(a, b) == ARROW
            assert (mark(c, b) == ARROW) == bool(changed)
            return self.check_grounds(grounds, a, b, c, False)

        def rule_2(u):
            arrows = mark(other, u) == mark(u, at) == ARROW
            return arrows and (directed(other, u) or directed(u, at)) != bool(changed)

        def rule_3(u, v, j, i):
            assert (i, j, mark(u, j), mark(v, j), mark(u, v)) == (other, at, ARROW, ARROW, 0)
            return (
                mark(u, i) and mark(v, i) and (mark(u, i) == mark(v, i) == ARROW) == bool(changed)
            )

        def split(b, a, c, in_favour, against):
            return b == at and self.vote(a, b, c) == (int(in_favour), int(against))

        def reaches(a, *goals):
            return all(nx.has_path(self.steps(), a, goal) for goal in goals)

        patterns = {
            "no test or rule decides it": lambda: mark(other, at) == CIRCLE,
            "your knowledge says so": lambda: self.tier[at] > self.tier[other],
            r"a rule's mark was declined, .*": lambda: mark(other, at) == CIRCLE,
            r"a rule's tail was declined, .*": lambda: mark(other, at) == CIRCLE,
            rf"the vote on whether {X} is .* {X} and {X} .* \((\d+) for, (\d+) against\)": split,
            rf"{X} and {X} are both joined to {X} but .*? other, and (.*)\. So (.*)": collider,
            rf"{X} points into {X} and is not joined to {X}, and (.*)\. So .*\(rule 1\)": rule_1,
            rf"with a tail there, the edges through {X} .*": rule_2,
            rf"{X} and {X} both point into {X}, and {X} is no collider .*": rule_3,
            rf"{X} lies on a discriminating path from {X} to {X}, .*": (
                lambda b, d, c: b in (other, at) and mark(b, c) and not mark(d, c)
            ),
            rf"{X} is a cause of {X} by way of {X} .*": (
                lambda j, i, u: (i, j) == (other, at) and directed(j, u) and directed(u, i)
            ),
            rf"an arrowhead there would direct the path from {X} through {X} to {X}, .*": (
                lambda j, u, i: self.steps().has_edge(j, u) and reaches(u, i) and not mark(u, i)
            ),
            rf"{X} and {X} are causes of {X}, and {X} is a cause of at least one .*": (
                lambda u, v, i, j: directed(u, i) and directed(v, i) and reaches(j, u, v)
            ),
        }
        return self.check(text, patterns)

    def check_edge(self, a, b):
        def separated(given, p):
            found = self.p_value(a, b, re.findall(X, given))
            return not self.mark(a, b) and found >= ALPHA and f"{found:.3g}" == p

        def marks(ends, reason):
            for name, at in re.findall(rf"(\w+) at {X}", ends):
                other = b if at == a else a
                assert self.mark(other, at) == MARKS[name]
                self.check_mark(reason, other, at)
            return True

        def in_other_orders(count, total):
            edges = [fit.relations.pag.edge(a, b) for fit in findings_of(self.result).reordered]
            differing = len(edges) - edges.count(self.result.pag.edge(a, b))
            return (differing, len(edges)) == (int(count), int(total))

        def recurs(joined, same):
            fits = [fit for fit in self.result.fits if fit.kind == "bootstrap"]
            edges = [fit.relations.pag.edge(a, b) for fit in fits]
            share = edges.count(self.result.pag.edge(a, b)) / len(edges)
            assert same is None or same == f"{share:.0%}"
            return joined == f"{(len(edges) - edges.count(None)) / len(edges):.0%}"

        patterns = {
            r"Of the bootstrap samples, (\S+) join them(?:, (\S+) with these marks)?\.": recurs,
            r"They test as independent (.*) \(p = (.*)\)\.": separated,
            rf"This says that {X} is a cause of {X}\.": self.directed,
            rf"This says that {X} is not a cause of {X}, .*": lambda y, x: self.mark(x, y) == ARROW,
            r"This says that neither .*": lambda: self.mark(a, b) == self.mark(b, a) == ARROW,
            r"This says that the fit joins them.*": lambda: (
                self.mark(a, b) == self.mark(b, a) == CIRCLE
            ),
            r"The ([^:]*): (.*)\.": marks,
            r"That differs in (\d+) of (\d+) other orders.*": in_other_orders,
            r"No resample joins them by an edge\.": lambda: (
                not any(
                    fit.relations.pag.edge(a, b) for fit in self.holding(a, b, self.result.fits[1:])
                )
            ),
        }
        for line in self.explainer.edge(*findings_of(self.result).pair(a, b)).lines:
            if line not in self.result.notes:
                self.check(line, patterns)

    def holding(self, a, b, fits):
        return [fit for fit in fits if {a, b} <= set(fit.variables)]

    def check_claim(self, a, b):
        def verdict(fit):
            return fit.relations.matrix[fit.variables.index(a), fit.variables.index(b)]

        full = verdict(self.result.fits[0])
        held = self.holding(a, b, [fit for fit in self.result.fits if fit.kind == "marginal"])
        against = [fit for fit in held if verdict(fit) not in (0, full)]

        def paths(says, text):
            found = re.findall(PATH, text)
            return SAYS[says] == full and found and all(map(self.on_the_graph, found))

        def contradicted(word, count, total, said, left_out):
            assert (int(count), int(total)) == (len(against), len(held))
            assert (word == "decided") == (full == 0)
            verdicts = {SAYS[says] for says in re.findall("(?:not )?a cause", said)}
            kept = set(self.nodes) - set(re.findall(X, left_out))
            assert verdicts == set(map(verdict, against))
            return any(set(fit.variables) == kept for fit in against)

        def blamed(name, *counts):
            effects = self.result.left_out_effects(a, b).set_index("variable")["association"]
            assert effects[name] == effects.max()
            without = [fit in against for fit in held if name not in fit.variables]
            with_it = [fit in against for fit in held if name in fit.variables]
            real = (sum(without), len(without), sum(with_it), len(with_it))
            return tuple(map(int, counts)) == real and sum(without) > 1

        def in_other_orders(count, total):
            changed = [verdict(fit) != full for fit in findings_of(self.result).reordered]
            return (sum(changed), len(changed)) == (int(count), int(total))

        def scored(score, low, high):
            votes = [
                verdict(fit)
                for fit in self.holding(a, b, findings_of(self.result).main.of_kind("joint"))
            ]
            mean = np.mean(votes)
            return float(score) == pytest.approx(mean, abs=0.006) and float(low) < float(high)

        def too_weak(rows, correlation):
            """Fisher's z finds that correlation in four of five tables."""
            z = np.arctanh(float(correlation)) * np.sqrt(len(self.table) - 3)
            power = norm.sf(norm.isf(ALPHA / 2) - z)
            return int(rows) == len(self.table) and power == pytest.approx(0.8, abs=0.02)

        def effect():
            return self.result.effects.set_index(["cause", "effect"]).loc[a, b]

        def sized(verb, size, low, high):
            said = [float(figure) * (-1 if verb == "lower" else 1) for figure in (size, low, high)]
            row = effect()
            is_clear = row.size_low * row.size_high > 0
            assert is_clear == (verb in ("raise", "lower"))
            figures = [row.size_low, row["size"], row.size_high]
            return sorted(said) == pytest.approx(figures, abs=(figures[2] - figures[0]) / 20)

        def adjusted(rows, names):
            return (int(rows), ", ".join(re.findall(X, names))) == (150, effect().adjusted_for)

        patterns = {
            rf"{a} (?:may )?(raise|lower|makes no clear change in)s? {b}(?: by|:) (\S+) "
            r"\((\S+) to (\S+)\) per unit.*": sized,
            rf"{a} on {b}: no size, since (.*)\.": lambda why: effect().note == why,
            r"That is the size if .* has (\d+) rows, and is (.*)\.": adjusted,
            r"To bring it to 0, .* (\d+)% of .*": lambda share: (
                int(share) == round(100 * effect().robustness)
            ),
            r"Its score is (\S+) \(range (\S+) to (\S+)\)\.": scored,
            r"No sign of a cause does not .*: (\d+) rows .* correlation of (\S+)\.": too_weak,
            r"The full graph says not a cause: no path .*": (
                lambda: full == -1 and not nx.has_path(self.steps(), a, b)
            ),
            r"The full graph (?:says|is) (a cause|undecided)(.*)": paths,
            r"The .* is (\w+) by (\d+) of (\d+) \w+ \((.*)\), .*without (.*)\.": contradicted,
            rf"Leaving out {X} matters most: .* (\d+) of (\d+) .* (\d+) of (\d+) with .*": blamed,
            r"No single left-out variable .*": lambda: len(against) > 1,
            r"That changes in (\d+) of (\d+) other orders.*": in_other_orders,
            rf"Your knowledge .*: {X} is in tier (\d), later than {X} in tier (\d)\.": (
                lambda x, m, y, n: (self.tier[x] + 1, self.tier[y] + 1) == (int(m), int(n))
            ),
        }
        for line in self.explainer.claim(*findings_of(self.result).pair(a, b)).lines:
            if line not in self.result.notes:
                self.check(line, patterns)


def patterns_met(seeds):
    met = set()
    for seed in seeds:
        table, _ = simulate(8, 0.35, 150, seed=seed, latents=1, shuffle=True)
        names = list(table)
        tiers = [names[:2], names[2:6], names[6:]] if seed % 3 == 0 else []
        options, knowledge = SETTINGS[seed % len(SETTINGS)], Knowledge(tiers) if tiers else None
        result = analyze(table, options, knowledge=knowledge, resamples=12, n_jobs=1)
        facts = Facts(table, result, tiers)
        for a, b in itertools.combinations(names, 2):
            facts.check_edge(a, b)
            facts.check_claim(a, b)
            facts.check_claim(b, a)
        met |= facts.met
    return " ".join(met)


def test_every_fact_is_true_of_the_fit():
    met = patterns_met(range(20))
    kinds = ("pcalg takes for a collider", "votes? to", "rule 1", "matters most")
    assert [kind for kind in kinds if kind not in met] == []


@pytest.mark.slow
def test_every_fact_is_true_of_many_more_fits():
    met = patterns_met(range(20, 300))
    kinds = ("just half", "although", "overruled", "declined", "discriminating")
    assert [kind for kind in kinds if kind not in met] == []
