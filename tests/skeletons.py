"""Skeletons to orient, for the differential tests and benchmarks/orientation.py."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.stats import wishart

from marginal.engine import REASONS, orientation
from marginal.engine.kernels.bitsets import from_members, members
from marginal.engine.kernels.budget import new_budget
from marginal.engine.search import search
from pcalg_bridge import FciOptions, session
from pcalg_bridge.common import PDSEP_COLLIDERS, TIES, VARIANTS
from pcalg_bridge.graphs import Constraints, Knowledge, constrain, default_names
from pcalg_bridge.independence import checked_table


class Case(NamedTuple):
    """The arguments of `session.orient`."""

    adjacent: np.ndarray
    sepsets: np.ndarray
    ambiguous: np.ndarray
    options: FciOptions
    constraints: Constraints | None = None


def compiled(case, budget=None):
    """The marks and their reasons."""
    p = len(case.adjacent)
    sepsets, ambiguous = (
        from_members(p, case.sepsets),
        from_members(p, case.ambiguous[:, [0, 2, 1]]),
    )
    reasons = np.empty((p, p, 3), np.int16)
    rest = case.options, case.constraints, budget or new_budget(), reasons
    return orientation.orient(case.adjacent, sepsets, ambiguous, *rest), reasons


def compare(case):
    """Whether pcalg gives the same marks, and how many marks have each reason."""
    amat, reasons = compiled(case)
    fired = Counter(REASONS[reason] for reason in reasons[case.adjacent, 0])
    return np.array_equal(amat, session.orient(*case)), fired


def random_knowledge(rng, p):
    """Statements that agree with one random order. Two more variables are left out."""
    names = default_names(p + 2)
    order = [names[i] for i in rng.permutation(p + 2)]
    cuts = sorted(rng.integers(p + 2, size=rng.integers(4)))
    share = rng.uniform(0.1, 1)
    tiers = [[name for name in tier if rng.random() < share] for tier in np.split(order, cuts)]

    def pairs(count):
        places = (sorted(rng.choice(p + 2, 2, replace=False)) for _ in range(count))
        return [(order[early], order[late]) for early, late in places]

    required = [(names[0], names[1])[:: 1 if order.index("X1") < order.index("X2") else -1]]
    forbidden = [pair[::-1] for pair in pairs(rng.integers(p))]
    return constrain(Knowledge(tiers, forbidden, required + pairs(rng.integers(3))), names[:p])


def random_setting(rng, p):
    """Options and constraints: stock, guarded, with selection bias, or with knowledge."""
    kind = rng.integers(5)
    options = FciOptions(prevent_cycles=kind in (1, 4), selection_bias=kind == 2)
    return options, random_knowledge(rng, p) if kind > 2 else None


def random_case(rng, smallest=4, largest=12, most_neighbours=6):
    """Any skeleton with any separating sets: seldom those of a causal graph."""
    p = int(rng.integers(smallest, largest + 1))
    options, constraints = random_setting(rng, p)
    adjacent = np.triu(rng.random((p, p)) < rng.uniform(2, most_neighbours) / p, 1)
    if constraints is not None:
        adjacent |= constraints.required
    adjacent |= adjacent.T
    pairs = np.triu(~adjacent, 1)[:, :, None]
    triples = pairs & adjacent[:, None, :] & adjacent[None, :, :]  # [a, c, b]
    colliders = rng.choice([0, 0.03, 0.1, 0.2, 0.5])
    members = rng.random((p, p, p)) > np.where(triples, colliders, 0.5)
    ambiguous = triples & (rng.random((p, p, p)) < rng.choice([0, 0, 0.1, 0.3]))
    rows = np.argwhere(pairs & members), np.argwhere(ambiguous)[:, [0, 2, 1]]
    return Case(adjacent, *rows, options, constraints)


def case_of_search(correlation, rows, options):
    """What the compiled search leaves to be oriented."""
    graph, _ = search(checked_table(correlation, options, rows).full, options, None, new_budget())
    ambiguous = members(graph.ambiguous)[:, [0, 2, 1]]
    return Case(graph.adjacent, members(graph.sepsets), ambiguous, options)


def searched_case(rng, largest=20):
    """The search of any variant on a sample from a linear DAG, with up to three latents."""
    p, rows = int(rng.integers(6, largest + 1)), int(rng.choice([100, 1000, 10**6]))
    size = p + rng.integers(4)
    edges = np.triu(rng.random((size, size)) < rng.uniform(1.5, 4) / size, 1)
    effects = np.linalg.inv(np.eye(size) - edges * rng.uniform(0.1, 1, edges.shape))
    observed = effects[:, rng.permutation(size)[:p]]
    covariance = wishart.rvs(rows - 1, observed.T @ observed, random_state=rng)
    scale = np.sqrt(np.diag(covariance))
    setting, constraints = random_setting(rng, p)
    options = replace(
        setting,
        variant=str(rng.choice(VARIANTS)),
        ties=str(rng.choice(TIES)),
        pdsep_colliders=str(rng.choice(PDSEP_COLLIDERS)),
    )
    case = case_of_search(covariance / np.outer(scale, scale), rows, options)
    return case._replace(constraints=constraints)
