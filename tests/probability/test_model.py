"""The shipped model is the one for today's engine, and it agrees with its evidence."""

import importlib
import json
from dataclasses import replace

import numpy as np
import pytest
from helpers import REFERENCE, ROOT

from marginal.claims import LIKELY
from marginal.probability.features import DIRECTIONS, features
from marginal.probability.model import Model, shipped_model

STORED = json.loads((REFERENCE / "inputs.json").read_text())
FOR_A_CLAIM = ("fci_cause", "boss_cause", "boss_parent", "boss_ancestor")
AGAINST_A_CLAIM = ("fci_not_cause", "boss_not_cause")


@pytest.fixture(scope="module")
def benchmark_module():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "benchmarks")
        yield importlib.import_module


@pytest.fixture(scope="module")
def tables(benchmark_module):
    """Of a seed that the model was neither fitted nor reported on."""
    simulated_case = benchmark_module("observing").simulated_case
    return [simulated_case(kind, 99, 1).seen for kind in ("strong", "cohort", "survey", "twice")]


def with_share(seen, name, pair, value):
    matrix = getattr(seen.shares, name).copy()
    matrix[pair] = value
    return replace(seen, shares=replace(seen.shares, **{name: matrix}))


def given_by(model, seen):
    return model.probabilities(seen, np.zeros(len(seen.ruled_out), bool))


def test_the_inputs_are_as_they_were_when_the_model_was_fitted(benchmark_module):
    for kind, inputs in benchmark_module("fit_model").fingerprint().items():
        assert inputs == pytest.approx(STORED[kind], abs=1e-4), "run benchmarks/fit_model.py"


def leaves(tree):
    return [*leaves(tree[2]), *leaves(tree[3])] if isinstance(tree, list) else [tree]


def splits(tree):
    return [tree, *splits(tree[2]), *splits(tree[3])] if isinstance(tree, list) else []


def test_every_split_on_evidence_goes_its_way():
    """So each tree is monotone for all inputs, not only for those that are tried below."""
    directed = [s for tree in shipped_model().trees for s in splits(tree) if s[0] in DIRECTIONS]
    assert len(directed) > 500
    for name, _, up_to, above in directed:
        lower, higher = (up_to, above)[:: DIRECTIONS[name]]
        assert max(leaves(lower)) <= min(leaves(higher))


@pytest.mark.parametrize("share", FOR_A_CLAIM + AGAINST_A_CLAIM)
def test_a_pairs_shares_move_only_inputs_with_a_direction_and_those_its_way(tables, share):
    rng = np.random.default_rng(0)
    for seen in tables:
        for _ in range(5):
            x, y = rng.choice(len(seen.ruled_out), 2, replace=False)
            less, more = (features(with_share(seen, share, (x, y), v)) for v in (0.13, 0.87))
            way = 1 if share in FOR_A_CLAIM else -1
            for name in less:
                change = way * (more[name] - less[name])
                if name in DIRECTIONS:
                    assert DIRECTIONS[name] * change[x, y] >= 0 >= DIRECTIONS[name] * change[y, x]
                else:
                    assert change[[x, y], [y, x]] == pytest.approx(0, abs=2e-5), name


@pytest.mark.parametrize("share", FOR_A_CLAIM + AGAINST_A_CLAIM)
def test_more_resamples_for_a_claim_never_lower_its_final_probability(tables, share):
    steps = []
    for seen in tables:
        # The pair whose two directions compete the most.
        both_ways = seen.shares.boss_ancestor * seen.shares.boss_ancestor.T
        pair = np.unravel_index(np.argmax(both_ways + seen.boss_joined / 10), both_ways.shape)
        changed = (with_share(seen, share, pair, value) for value in (0, 0.3, 0.6, 1))
        steps += list(np.diff([given_by(shipped_model(), each)[pair] for each in changed]))
    way = 1 if share in FOR_A_CLAIM else -1
    assert min(way * np.array(steps)) >= 0 and any(steps)


def test_a_pair_that_both_learners_deny_is_never_likely_whatever_the_trees_say(tables):
    seen = replace(tables[0], ruled_out=np.tri(len(tables[0].ruled_out), dtype=bool))
    certain = Model("certain", limits={}, trees=[20.0])
    denied = with_share(with_share(seen, "fci_cause", (0, 1), 0), "fci_not_cause", (0, 1), 0.51)
    assert given_by(certain, with_share(denied, "boss_ancestor", (0, 1), 0.49))[0, 1] < LIKELY
    assert given_by(certain, with_share(denied, "boss_ancestor", (0, 1), 0.51))[0, 1] > LIKELY


def test_nor_is_a_pair_that_no_learner_finds_and_that_shows_no_association(tables):
    seen = replace(tables[0], ruled_out=np.tri(len(tables[0].ruled_out), dtype=bool))
    for name in FOR_A_CLAIM + AGAINST_A_CLAIM:
        seen = with_share(seen, name, (0, 1), 0.2)

    def probability(z):
        association = z / np.sqrt(seen.associations.rows)
        changed = replace(seen.associations, marginal=association, adjusted=association)
        certain = Model("certain", limits={}, trees=[20.0])
        return given_by(certain, replace(seen, associations=changed))[0, 1]

    assert probability(1.9) < LIKELY < probability(2.1)


def test_nor_is_a_claim_of_an_item_or_on_an_unfamiliar_column(tables):
    count = len(tables[0].ruled_out)
    first, none = np.arange(count) == 0, np.zeros(count, bool)
    found = replace(tables[0].shares, boss_ancestor=np.ones((count, count)))
    seen = replace(tables[0], shares=found, ruled_out=np.tri(count, dtype=bool), is_item=none)
    certain = Model("certain", limits={}, trees=[20.0])
    assert certain.probabilities(seen, none)[0, 1] > LIKELY
    assert given_by(certain, replace(seen, is_item=first))[0].max() < 0.5
    for doubted in (
        given_by(certain, replace(seen, is_item=first)),
        certain.probabilities(seen, first),
    ):
        assert doubted[0].max() < LIKELY < doubted[1, 2]
