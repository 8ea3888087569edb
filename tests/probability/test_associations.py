"""The associations that the model reads, against plain regressions."""

import numpy as np
import pandas as pd
import pytest
from helpers import noise

from marginal.probability.associations import associations_of
from pcalg_bridge import FciOptions
from pcalg_bridge.independence import checked_table

TABLE = noise(2000, "abcde").cumsum(axis=1)


def associations(table, tiers):
    sample = checked_table(table, FciOptions(test="mixed")).full
    return associations_of(sample, ruled_out=np.greater.outer(tiers, tiers))


def residual(table, column, given):
    terms = pd.get_dummies(table[list(given)].assign(one=1)).to_numpy(float)
    return table[column] - terms @ np.linalg.lstsq(terms, table[column], rcond=None)[0]


@pytest.mark.parametrize(
    ("x", "y", "given"), [("a", "b", ""), ("b", "e", "a"), ("c", "e", "abd"), ("e", "c", "abd")]
)
def test_a_pair_is_adjusted_for_what_may_cause_the_first(x, y, given):
    found = associations(TABLE, [0, 0, 1, 1, 2])
    pair = "abcde".index(x), "abcde".index(y)
    expected = residual(TABLE, x, given).corr(residual(TABLE, y, given))
    assert found.adjusted[pair] == pytest.approx(abs(expected), abs=1e-5)
    assert found.marginal[pair] == pytest.approx(abs(TABLE[x].corr(TABLE[y])))


def test_a_category_has_the_share_that_its_levels_explain_less_chance():
    table = TABLE.assign(b=pd.qcut(TABLE.b, 4, labels=list("wxyz")))
    explained = 1 - residual(table, "d", "ab").var() / residual(table, "d", "a").var()
    found = associations(table, [0, 0, 1, 1, 1]).adjusted[1, 3]
    assert found**2 == pytest.approx(explained - 2 / len(table), abs=1e-6)


def test_answers_go_together_about_as_much_in_words_as_in_numbers():
    numbers = TABLE.apply(pd.qcut, q=5, labels=False)[["a", "d", "e"]].assign(
        f=noise(2000, seed=1).a > 0
    )
    as_words, as_numbers = (
        associations(each, [0] * 4).marginal[0] for each in (numbers.astype(str), numbers)
    )
    assert as_words == pytest.approx(as_numbers, abs=0.05)
