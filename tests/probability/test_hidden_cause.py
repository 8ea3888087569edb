"""The search with a hidden node, against tables whose hidden cause is known."""

import numpy as np
import pytest
from helpers import noise

from marginal.probability.hidden_cause import readings_of
from pcalg_bridge import FciOptions
from pcalg_bridge.independence import checked_table

OWN = noise(3000, "gfedcbah")


def plain_and_best(table):
    sample = checked_table(table, FciOptions()).full
    plain, *hidden = readings_of(sample, None)
    return plain, min(hidden, key=lambda reading: reading.bic)


def test_it_finds_the_hidden_cause_and_keeps_only_the_true_edge():
    table = OWN.drop(columns="h")
    table[list("bcdef")] += np.outer(OWN.h, [0.8, -0.7, 0.9, 0.6, -0.8])
    table["a"] += 0.7 * table.b
    plain, best = plain_and_best(table)
    assert best.bic < plain.bic - 10 and plain.dag.sum() > 5
    edges = {(table.columns[x], table.columns[y]) for x, y in np.argwhere(best.dag[:-1, :-1])}
    assert edges == {("b", "a")}
    expected = table.corrwith(OWN.h).abs().to_numpy()
    assert np.abs(best.correlation[-1, :-1]) == pytest.approx(expected, abs=0.05)


def test_a_measured_common_cause_leaves_it_nothing_to_gain():
    table = OWN.drop(columns="h").add(OWN.h, axis=0).assign(h=OWN.h)
    plain, best = plain_and_best(table)
    assert plain.dag.sum() == 7 and best.bic > plain.bic - 2
