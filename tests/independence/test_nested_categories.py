"""A category that another determines, where the other has a rare level."""

import numpy as np
import pandas as pd
import pytest

from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.independence import checked_table

MIXED = FciOptions(test="mixed")


def towns(smallest):
    town = np.repeat(list("abcde"), [90, 60, 50, 40, smallest])
    table = pd.DataFrame({"town": town, "region": np.where(town < "c", "north", "south")})
    return table.assign(x=np.random.default_rng(0).normal(size=len(table)))


@pytest.mark.parametrize("smallest", [3, 30])
def test_it_is_refused_whatever_the_size_of_the_smallest_level(smallest):
    with pytest.raises(InputError, match=r"'region' follows, .* from 'town'.*Leave out 'region'"):
        checked_table(towns(smallest), MIXED)


def test_rare_levels_that_meet_by_chance_are_still_merged():
    table = towns(1)
    table["region"] = np.where(table.town == "e", "isle", np.where(table.x > 0, "north", "south"))
    assert "give away these rare levels" in checked_table(table, MIXED).assumptions()[0]
