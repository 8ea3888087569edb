"""The paper's additions to pcalg. These fail if a wrapper in r/ stops taking effect."""

import subprocess

import numpy as np
import pytest
from helpers import ROOT, VARIANTS, json_lines, published_runs

from marginal import learn_pag
from pcalg_bridge import FciOptions, Mark, fci, simulate
from pcalg_bridge.common import PDSEP_COLLIDERS

GUARDED = FciOptions(prevent_cycles=True)


def dense(seed):
    return simulate(8, 0.5, 300, seed=seed)[0]


def test_guard_prevents_a_directed_cycle():
    assert any(cycle.directed for cycle in fci(dense(96)).find_cycles())
    assert not fci(dense(96), GUARDED).find_cycles()


def test_guard_prevents_an_almost_directed_cycle():
    assert {cycle.directed for cycle in fci(dense(3)).find_cycles()} == {False}
    assert not fci(dense(3), GUARDED).find_cycles()


def test_no_arrowhead_points_at_an_ancestor():
    invalid = 0
    for seed in range(200):
        table = simulate(12, 0.45, 300, seed=seed, shuffle=True)[0]
        variant = VARIANTS[seed % 4]
        amat = learn_pag(table, FciOptions.paper(variant)).amat
        stock = learn_pag(table, FciOptions.paper(variant, prevent_cycles=False))
        step = (amat == Mark.ARROW) & (amat.T == Mark.TAIL)
        ancestor = np.linalg.matrix_power(step | np.eye(12, dtype=bool), 12)
        assert not (ancestor & (amat.T == Mark.ARROW)).any()
        assert np.array_equal(amat != 0, stock.amat != 0)
        invalid += bool(stock.find_cycles())
    assert invalid > 20


def test_guard_equals_its_definition_applied_literally():
    output = subprocess.check_output(["Rscript", "tests/session/naive_guard.R"], cwd=ROOT)
    cases, guard_mattered, differences = map(int, output.split())
    assert (cases, differences) == (300, 0)
    assert guard_mattered > 50


def test_a_tie_becomes_a_non_collider():
    stock = fci(dense(2), FciOptions("mfci"))
    settled = fci(dense(2), FciOptions("mfci", ties="noncollider"))
    assert stock.ambiguous
    assert not settled.ambiguous
    assert stock != settled


def test_conservative_colliders_before_possible_d_sep_change_the_graph_as_in_pcalg_2_7_6():
    changed = 0
    for case in json_lines("pcalg-fci.jsonl"):
        runs = {(o.variant, o.pdsep_colliders): (o, amat) for o, amat in published_runs(case)}
        for variant in VARIANTS * (len(case["correlation"]) <= 10):
            (plain, _), (old, amat) = (
                runs.get((variant, kind), (None, None)) for kind in PDSEP_COLLIDERS
            )
            if plain and old and not np.array_equal(runs[variant, "plain"][1], amat):
                graphs = [fci(case["correlation"], o, n=case["n"]).amat for o in (plain, old)]
                assert [np.array_equal(graph, amat) for graph in graphs] == [False, True]
                changed += 1
    assert changed > 2


@pytest.mark.parametrize("bypassed", ["pdsep", "pc.cons.intern", "udag2pag"])
def test_a_fit_fails_if_pcalg_bypasses_a_wrapper(bypassed):
    program = (
        'for (name in c("guard", "independence", "fci")) source(sprintf("r/%s.R", name));'
        "fit <- function() fit_fci(list(C = diag(3), n = 99), 'gaussCItest', 3, 'mfci');"
        f"invisible(fit()); rm('{bypassed}', envir = environment(wrapped_fci));"
        "cat(tryCatch(fit(), error = conditionMessage))"
    )
    assert b"bypasses the wrappers" in subprocess.check_output(["Rscript", "-e", program], cwd=ROOT)
