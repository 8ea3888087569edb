"""The association of categories, which ranks claims and is an input of the probability."""

import numpy as np
import pandas as pd
import pytest

from pcalg_bridge import FciOptions
from pcalg_bridge.independence import checked_table

WORDS = np.array(["never", "seldom", "often", "always"])


@pytest.fixture
def answers():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(2000, 1)) * [1, 1, 0.5, 0] + rng.normal(size=(2000, 4))
    return pd.DataFrame(np.digitize(scores, [-1, 0, 1]), columns=list("abcd"))


def association(table, test):
    return checked_table(table, FciOptions(test=test)).association()


def test_words_give_what_their_numbers_give(answers):
    words = answers.apply(lambda column: WORDS[column])
    found = association(words, "g-squared")
    assert found == pytest.approx(association(answers, "g-squared"))
    assert found == pytest.approx(association(words, "mixed"))
    assert found == pytest.approx(association(answers, "fisher-z"), abs=0.07)
    assert found[0, 1] > 0.4


def test_a_pair_is_measured_in_the_rows_that_hold_both(answers):
    words = answers.apply(lambda column: WORDS[column])
    words.loc[:499, "a"] = None
    found = association(words, "g-squared")
    assert found[0, 1] == pytest.approx(association(words[500:], "mixed")[0, 1])
    assert found[1, 2] == pytest.approx(association(words[["b", "c"]], "mixed")[0, 1])
