"""The score search, against a plain version of itself, causal-learn, and pcalg's true PAGs."""

import functools
import random
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import binned, d_separated, noise, random_knowledge, with_gaps

from marginal import analyze, compare, load_result
from marginal._analysis import findings_of
from marginal.cli import main
from marginal.engine import confirm_marks, run_score_search
from marginal.engine.boss import best_dag
from marginal.engine.kernels.budget import new_budget
from marginal.engine.penalties import edge_penalties
from marginal.engine.volumes import tabulate
from pcalg_bridge import FciOptions, FitTimeout, InputError, Knowledge, oracle_pag, simulate
from pcalg_bridge.graphs import constrain
from pcalg_bridge.independence import checked_table

PAPER = FciOptions.paper()
QUICK = {"learner": "boss", "resamples": 10, "n_jobs": 1}


def plain_cost(sample, penalties, y, parents):
    def volume(variables):
        places = [k for v in variables for k in range(*sample.starts[v : v + 2])]
        return np.linalg.slogdet(sample.matrix[np.ix_(places, places)])[1]

    penalty = sum(penalties[x, y] for x in parents)
    return volume([y, *parents]) - volume(parents) + penalty


def plain_parents(sample, penalties, y, candidates, required, cap):
    def cost(parents):
        return plain_cost(sample, penalties, y, parents)

    parents = required
    while len(parents) < cap:
        larger = [parents | {x} for x in candidates - parents]
        if (best := min([parents, *larger], key=cost)) == parents:
            break
        parents = best
    while True:
        smaller = [parents - {x} for x in parents - required]
        if (best := min([parents, *smaller], key=cost)) == parents:
            return parents
        parents = best


def awkward_table(seed, variables=7):
    rng = np.random.default_rng(seed)
    table = binned(simulate(variables, 0.5, 400, seed=seed, shuffle=True)[0], rng, 0.4, 4)
    return with_gaps(table, rng) if seed % 2 else table, rng


@pytest.mark.parametrize("seed", range(8))
def test_parents_are_those_of_a_plain_search_and_no_move_gains(seed):
    table, rng = awkward_table(seed)
    sample, cap = checked_table(table, FciOptions(test="mixed")).full, 2 if seed % 3 == 0 else 7
    known = constrain(random_knowledge(rng, table) if seed > 3 else Knowledge(), sample.nodes)
    banned = (known.ruled_out & ~known.ruled_out.T) | known.unlinked | known.forbidden_edges
    penalties = edge_penalties(sample)

    def plain(order):
        return {
            y: plain_parents(
                sample,
                penalties,
                y,
                {x for x in order[:k] if not banned[x, y]},
                set(np.flatnonzero(known.required[:, y])),
                cap,
            )
            for k, y in enumerate(order)
        }

    def total(order):
        return sum(plain_cost(sample, penalties, *family) for family in plain(order).items())

    def allowed(order):
        tiers = [known.stage[y] for y in order if known.stage[y] >= 0]
        return tiers == sorted(tiers) and not np.tril(known.ancestor[np.ix_(order, order)]).any()

    dag = best_dag(sample, cap, known, new_budget())
    order = np.argsort(dag.place).tolist()
    assert allowed(order)
    assert {y: set(np.flatnonzero(row)) for y, row in enumerate(dag.parents)} == plain(order)
    rests = {y: [x for x in order if x != y] for y in order}
    moves = [[*rest[:k], y, *rest[k:]] for y, rest in rests.items() for k in range(len(order))]
    assert min(map(total, filter(allowed, moves))) > total(order) - 1e-8
    looked_up = best_dag(sample, cap, known, new_budget(), tabulate(sample, new_budget()))
    assert np.array_equal(looked_up.parents, dag.parents)


def test_an_edge_costs_twice_bics_penalty_or_on_redrawn_rows_that_of_half_the_rows():
    table = checked_table(noise(400, "ab").assign(c=list("wxyz") * 100), FciOptions(test="mixed"))
    redrawn = table.resample(np.arange(400), range(3), redrawn=True)
    assert edge_penalties(table.full)[0, 1:] == pytest.approx(np.array([2, 6]) * np.log(400) / 400)
    assert edge_penalties(redrawn)[0, 1:] == pytest.approx(np.array([1, 3]) * np.log(200) / 200)


def test_exact_correlations_nearly_always_give_the_true_pag():
    """The search is greedy, so it may end at a DAG with more edges, but never at one with fewer."""
    right = 0
    for seed in range(20):
        table, dag = simulate(8, 0.3, 10, seed=seed, shuffle=True)
        effects = np.linalg.inv(np.eye(8) - nx.to_numpy_array(dag, list(table)))
        covariance = effects.T @ effects
        scale = np.sqrt(np.diag(covariance))
        matrix = pd.DataFrame(covariance / np.outer(scale, scale), columns=table.columns)
        result = analyze(matrix, n=10**8, **QUICK | {"resamples": 1})
        assert result.settings["ranked_by"] == "marginal"
        if len(result.pag.edges) <= len(dag.edges):
            assert result.pag == oracle_pag(dag)
            right += 1
    assert right >= 18


def test_it_scores_as_well_as_causal_learn(monkeypatch):
    module = pytest.importorskip("causallearn.search.PermutationBased.BOSS")
    theirs, bic = module.boss, module.local_score_BIC_from_cov
    # Some versions score in a 1 x 1 matrix, which current NumPy does not take for a number.
    as_number = functools.wraps(bic)(lambda *arguments: np.asarray(bic(*arguments)).item())
    monkeypatch.setattr(module, bic.__name__, as_number)
    # From 0.1.4.5 a higher score is better, and a lambda of 1 is the penalty that 2 was.
    alone, with_noise = (bic((np.eye(2), 1000), 0, parents) for parents in ([], [1]))
    parameters = {"lambda_value": 1 if with_noise < alone else 2}
    random.seed(0)
    leads = []
    for seed in range(8):
        table = simulate(8, 0.3, 1000, seed=seed, shuffle=True)[0]
        sample = checked_table(table, PAPER).full
        ours = best_dag(sample, None, None, new_budget()).parents
        marks = theirs(table.to_numpy(), parameters=parameters, verbose=False).graph
        # Any DAG of their class has its score: take off a sink that makes no new collider.
        left, parents = set(range(8)), np.zeros((8, 8), bool)
        for _ in range(8):
            for y in left:
                near = [x for x in left if marks[x, y]]
                open_ends = [x for x in near if marks[y, x] == -1]
                if all(marks[x, y] == -1 for x in near) and all(
                    marks[x, z] for x in open_ends for z in near if x != z
                ):
                    break
            parents[y, near] = True
            left.remove(y)
        penalties = np.full((8, 8), 2 * np.log(1000) / 1000)
        costs = [
            sum(
                1000 * plain_cost(sample, penalties, y, np.flatnonzero(row))
                for y, row in enumerate(found)
            )
            for found in (ours, parents)
        ]
        leads.append(costs[1] - costs[0])
    assert min(leads) == pytest.approx(0, abs=1e-6)  # Never worse, and on some tables the same.


@pytest.mark.parametrize("seed", range(6))
def test_no_fit_contradicts_knowledge(seed):
    table, rng = awkward_table(seed, 9)
    knowledge = random_knowledge(rng, table)
    result = analyze(table, knowledge=knowledge, **QUICK)
    assert result.confirmed
    for fit in (*result.fits, *findings_of(result).reordered):
        pag, known = fit.relations.pag, constrain(knowledge, fit.variables)
        assert not any(known.ruled_out[*map(pag.nodes.index, p)] for p in fit.relations.closure)
        assert (pag.amat.T[known.ruled_out & (pag.amat != 0)] == 2).all()
        assert (pag.amat[known.required] == 2).all() and (pag.amat.T[known.required] == 3).all()


def test_a_dependent_pair_that_is_forbidden_both_ways_shares_a_hidden_cause():
    table = noise(300).assign(b=lambda t: t.a + t.b)
    result = analyze(table, knowledge=Knowledge(forbidden=[("a", "b"), ("b", "a")]), **QUICK)
    assert list(map(str, result.pag.edges)) == ["a <-> b"]


def test_scores_depend_on_neither_workers_nor_the_order_of_columns():
    table = awkward_table(1, 9)[0]
    first = analyze(table, **QUICK)
    pd.testing.assert_frame_equal(analyze(table, **QUICK | {"n_jobs": 2}).ranking, first.ranking)
    np.testing.assert_array_equal(
        findings_of(analyze(table.iloc[:, ::-1], **QUICK)).score[::-1, ::-1],
        findings_of(first).score,
    )


def test_more_variables_than_rows_or_than_a_word_has_bits():
    options = replace(PAPER, max_set_size=2)
    sample = checked_table(simulate(70, 0.06, 60, seed=0, shuffle=True)[0], options).full
    outcome, parents = (
        run_score_search(sample, options, None),
        best_dag(sample, 2, None, new_budget())[0],
    )
    assert parents.sum(axis=1).max() == 2
    assert confirm_marks(outcome, options, None)
    dag, sets = nx.DiGraph(parents.T), outcome.sepsets
    for x, y in np.argwhere(np.triu(outcome.pag.amat == 0, 1))[::10].tolist():
        assert d_separated(dag, {x}, {y}, set(sets[(sets[:, :2] == [x, y]).all(axis=1), 2]))


def test_a_time_limit_stops_it():
    sample = checked_table(simulate(150, 0.05, 500, seed=0, shuffle=True)[0], PAPER).full
    with pytest.raises(FitTimeout, match="parents"):
        run_score_search(sample, replace(PAPER, time_limit=0.001), None)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"options": FciOptions(test="g-squared")}, "g-squared"),
        ({"options": FciOptions(test=lambda *_: 1.0)}, "a test of your own"),
        ({"engine": "pcalg"}, "engine 'pcalg'"),
        ({"verify": 1}, "FCI's fast engine with pcalg, and this run has boss"),
        ({"learner": "bos"}, "'boss', .*not 'bos'"),
    ],
)
def test_what_cannot_apply_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        analyze(noise(), **QUICK | settings)


def test_the_command_line_on_categories(tmp_path, capsys):
    table = binned(simulate(5, 0.6, 800, seed=2)[0], np.random.default_rng(0), 1, 3)
    table.to_csv(path := tmp_path / "table.csv", index=False)
    command = ["analyze", str(path), "--out", str(tmp_path / "out"), "--learner", "boss"]
    assert main([*command, "--alpha", "0.01", "--no-prevent-cycles"]) == 2
    assert "takes no --alpha, --prevent-cycles" in capsys.readouterr().err

    assert main([*command, "--jobs", "1"]) == 0
    result, said = load_result(tmp_path / "out"), capsys.readouterr().out
    assert "no hidden variable" in said and "g-squared" not in said
    assert (result.settings["statistic"], result.settings["ranked_by"]) == ("mixed", "bootstrap")
    assert (
        np.subtract(*findings_of(result).main.interval[::-1])[~np.eye(5, dtype=bool)] <= 0.2
    ).all()
    pd.testing.assert_frame_equal(analyze(table, learner="boss", n_jobs=1).ranking, result.ranking)
    for other in ("X2", "X3", "X4", "X5"):
        assert not any(word in result.explain("X1", other) for word in ("p =", "separat", "test"))

    few = ["--variants", "mfci", "--alphas", "0.05", "--resamples", "3", "--jobs", "1"]
    assert main(["compare", str(path), "--learners", "boss", *few]) == 0
    printed = capsys.readouterr()
    assert "boss" in printed.out and "no hidden confounder" in printed.err


def test_compare_gives_the_scores_of_analyze():
    table = simulate(6, 0.4, 300, seed=1)[0]
    rows = compare(table, variants=["mfci"], alphas=[0.05], learners=["boss"], resamples=10)
    own = analyze(table, **QUICK).ranking.set_index(["cause", "effect"])["score"]
    both = rows.scores.set_index(["cause", "effect"])["boss"]
    assert both.to_dict() == own.to_dict()
