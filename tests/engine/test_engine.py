"""The fast engine against pcalg::fci: edges, separating sets, votes, triples and marks."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import (
    ROOT,
    VARIANTS,
    binned,
    json_lines,
    public_table,
    published_runs,
    random_knowledge,
    with_gaps,
)

from marginal import learn_pag
from marginal.engine.fast import run_fast
from marginal.engine.volumes import pays_to_tabulate
from pcalg_bridge import FciOptions, FitTimeout, InputError, simulate
from pcalg_bridge.graphs import constrain
from pcalg_bridge.independence import checked_table
from pcalg_bridge.session import p_value, run_fci

KINDS = ("plain", "latents", "few rows", "near-collinear", "wide", "many rows")
KINDS += ("gaps", "mixed", "mixed with gaps", "categories", "categories with gaps")
KINDS += ("many levels", "rare levels with gaps")
PUBLIC = [
    "sachs.2005.continuous.txt",
    "airfoil-self-noise.continuous.txt",
    "winequality-red.continuous.txt",
    "auto-mpg.data.mixed.max.3.categories.txt",
    "abalone.mixed.maximum.3.txt",
]


def assert_same(data, options, n=None, knowledge=None, redrawn=False):
    table = checked_table(data, options, n)
    sample = table.full
    if redrawn:
        rows = np.random.default_rng(0).integers(table.rows, size=table.rows)
        sample = table.resample(rows, range(len(table.nodes)), redrawn=True)
    known = constrain(knowledge, sample.nodes)
    reference = run_fci(sample, options, known)
    counted, decided = (run_fast(sample, options, known, count_votes=c) for c in (True, False))
    assert np.array_equal(counted.votes, reference.votes), (options, knowledge)
    assert counted.differences(reference) == [], (options, knowledge)
    assert decided.differences(reference) == [], (options, knowledge)


def random_options(rng):
    def pick(*choices):
        return choices[rng.integers(len(choices))]

    if rng.random() < 0.3:
        return FciOptions.paper(pick(*VARIANTS))
    guard = pick(True, False)
    return FciOptions(
        pick(*VARIANTS),
        alpha=pick(0.001, 0.01, 0.05, 0.05, 0.2, 0.5),
        prevent_cycles=guard,
        selection_bias=not guard and pick(True, False),
        ties=pick("ambiguous", "noncollider"),
        pdsep_colliders=pick("plain", "conservative"),
        max_set_size=pick(None, None, None, None, 0, 1, 2, 3, 4),
        max_pdsep_size=pick(None, None, None, None, 0, 3, 6),
        test=pick("fisher-z", "fisher-z", "fisher-z", "spearman"),
    )


def random_case(kind, seed, most_variables):
    rng = np.random.default_rng([KINDS.index(kind), seed])
    options, variables = random_options(rng), int(rng.integers(4, most_variables + 1))
    rows = {"few rows": variables + int(rng.integers(6, 25)), "many rows": 20_000}.get(kind, 500)
    if kind == "wide":
        variables, rows = int(rng.integers(14, 25)), int(rng.integers(10, 15))
        options = replace(options, max_set_size=int(rng.integers(1, 4)), test="fisher-z")
    table, _ = simulate(
        variables,
        rng.uniform(0.15, 0.55),
        rows,
        seed=int(rng.integers(2**31)),
        latents=int(rng.integers(1, 4)) * (kind == "latents"),
        signed=rng.random() < 0.5,
        shuffle=True,
    )
    if kind == "near-collinear":
        parts = table.iloc[:, 1 : rng.integers(2, 4)].sum(axis=1)
        table["X1"] = parts + parts.std() * 10 ** rng.uniform(-4.3, -1) * rng.normal(size=rows)
        options = replace(options, test="fisher-z")
    if kind.startswith("mixed"):
        table, options = binned(table, rng, 0.4, 5), replace(options, test="mixed")
    if kind == "many levels":
        table, options = binned(table, rng, 0.8, 8), replace(options, test="mixed")
    if kind.startswith("rare levels"):
        for name in table.columns[::2]:
            table[name] = pd.qcut(table[name], [0, 0.02, 0.04, 0.97, 1], labels=list("abcd"))
        options = replace(options, test="mixed")
    if kind.startswith("categories"):
        untestable = ("dependent", "independent")[seed % 2]
        table, options = (
            binned(table, rng, 1, 3),
            replace(options, test="g-squared", untestable=untestable),
        )
    table = with_gaps(table, rng) if kind.endswith("gaps") else table
    uses_knowledge = rng.random() < 0.4 and not options.selection_bias
    knowledge = random_knowledge(rng, table.columns) if uses_knowledge else None
    return table, options, None, knowledge, seed % 4 >= 2


@pytest.mark.parametrize("kind", KINDS)
def test_varied_fits(kind):
    for seed in range(16):
        assert_same(*random_case(kind, seed, 8 if "categories" in kind else 9))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_thousands_of_varied_fits(kind):
    for seed in range(100, 600):
        assert_same(*random_case(kind, seed, 9 if "categories" in kind else 12))


@pytest.mark.parametrize("name", PUBLIC)
@pytest.mark.parametrize(
    ("fits", "columns"), [(2, 7), pytest.param(30, 11, marks=pytest.mark.slow)]
)
def test_public_tables(name, fits, columns):
    table = pd.read_csv(public_table(name), sep="\t").select_dtypes("number")
    rng = np.random.default_rng(0)
    for k in range(fits):
        rows = table.iloc[rng.integers(len(table), size=len(table))] if k else table
        assert_same(rows.iloc[:, rng.permutation(table.shape[1])[:columns]], random_options(rng))


@pytest.mark.slow
@pytest.mark.parametrize("case", json_lines("pcalg-fci.jsonl"), ids=lambda case: case["id"])
def test_sets_and_triples_of_published_runs(case):
    for options, _ in published_runs(case):
        assert_same(case["correlation"], options, case["n"])


def test_tables_of_many_levels_are_searched_by_lookup_and_others_not():
    def by_lookup(kind):
        cases = (random_case(kind, seed, 9) for seed in range(16))
        return sum(pays_to_tabulate(checked_table(*case[:2]).full) for case in cases)

    assert by_lookup("many levels") >= 12 and by_lookup("plain") == 0


def test_more_than_64_variables():
    table, _ = simulate(70, 0.02, 200, seed=1, shuffle=True)
    assert_same(table, FciOptions.paper(alpha=0.01, max_set_size=2))


@pytest.mark.parametrize("given", [[], [2], [2, 3], [2, 3, 4]])
def test_p_value_equal_to_alpha_to_the_last_bit(given):
    loadings = np.eye(2 + len(given))
    loadings[:2, 2:] = 0.8
    loadings[0, 1] = 0.07
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    correlation = checked_table(loadings @ loadings.T, FciOptions(), 500).full.matrix
    exact = p_value(checked_table(correlation, FciOptions(), 500).full, 0, 1, np.array(given, int))
    for alpha in (np.nextafter(exact, 0), exact, np.nextafter(exact, 1)):
        assert_same(correlation, FciOptions(alpha=alpha), 500)
    assert learn_pag(correlation, FciOptions(alpha=exact), n=500).edge("X1", "X2") is None
    assert learn_pag(correlation, FciOptions(alpha=exact * 1.001), n=500).edge("X1", "X2")


@pytest.mark.parametrize("test", ["mixed", "g-squared"])
@pytest.mark.parametrize("given", [[], [2]])
def test_the_same_for_categories(test, given):
    table = pd.DataFrame(np.random.default_rng(0).choice(list("abc"), (400, 3)))
    table = table.iloc[:, : 2 + len(given)]
    exact = p_value(checked_table(table, FciOptions(test=test)).full, 0, 1, np.array(given, int))
    for alpha in (np.nextafter(exact, 0), exact, np.nextafter(exact, 1)):
        assert_same(table, FciOptions("mfci", alpha=alpha, test=test))


@pytest.mark.parametrize("test", ["fisher-z", "mixed", "g-squared"])
def test_the_same_on_redrawn_rows(test):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(3, (400, 2), p=[0.9, 0.07, 0.03]))
    if test != "fisher-z":
        table = table.astype("category")
    rows = np.random.default_rng(0).integers(400, size=400)
    sample = checked_table(table, FciOptions(test=test)).resample(rows, [0, 1], redrawn=True)
    exact = p_value(sample, 0, 1, np.array([], int))
    for alpha in (exact * 0.999, exact, np.nextafter(exact, 1), exact * 1.001):
        assert_same(table, FciOptions("mfci", alpha=alpha, test=test), redrawn=True)


@pytest.mark.parametrize("engine", ["fast", "pcalg"])
def test_time_limit_suggests_a_cap(engine):
    table, _ = simulate(150, 0.05, 1000)
    with pytest.raises(FitTimeout, match="max_set_size"):
        learn_pag(table, FciOptions(alpha=0.3, time_limit=0.05), engine=engine)


def test_fast_engine_refuses_a_users_test(simulated):
    with pytest.raises(InputError, match="fast engine runs only"):
        learn_pag(simulated[0], FciOptions(test=lambda *_: 0.5), engine="fast")


def test_compiled_code_is_reused_by_a_new_process(simulated):
    learn_pag(simulated[0])
    program = (
        "import marginal, numpy; from marginal.engine.search import gauss, phases;"
        "marginal.learn_pag(numpy.eye(3), n=50); "
        "assert phases.phases_for(gauss.Gauss).stats.cache_hits"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    shutil.copytree(
        ROOT / "marginal", tmp_path / "marginal", ignore=shutil.ignore_patterns("__py*")
    )
    (tmp_path / "marginal" / "engine" / "kernels" / "__pycache__").touch()  # Files block even root.
    (tmp_path / "home").touch()
    program = (
        "from marginal.engine.kernels.bitsets import empty_sets, members;"
        "print(members(empty_sets(2) + 1).tolist(), members.stats.cache_path)"
    )
    environment = os.environ | dict.fromkeys(
        ["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home")
    )
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment)
    assert output.decode().strip() == "[[0, 1, 0]] None"
