"""The columns that `cluster` and `time` name are kept as they are."""

import numpy as np
import pandas as pd
import pytest
from helpers import noise

from marginal import read_table
from marginal.tables import NOTES
from pcalg_bridge import InputError

TABLE = noise(40, "ab").round(3)
DAYS = pd.date_range("2020-01-01", periods=40)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    "times", [range(1, 41), DAYS.strftime("%Y-%m-%d"), DAYS.strftime("%d.%m.%Y")]
)
@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ","}])
@pytest.mark.parametrize("columns", [None, ["a", "b"]])
def test_ids_and_dates_are_kept(times, dialect, columns, file):
    table = TABLE.assign(id=np.arange(40) // 4, t=list(times))
    table.to_csv(file, index=False, **dialect)
    read = read_table(file, columns=columns, cluster="id", time="t")
    assert read.to_dict("list") == table.to_dict("list")
    assert read.attrs[NOTES] == []


def test_ids_that_are_equal_as_numbers_stay_apart(file):
    TABLE.assign(home=["1.1", "1.10", "07", "7"] * 10).to_csv(file, index=False)
    assert read_table(file, cluster="home").home.nunique() == 4


def test_they_must_be_there(file):
    TABLE.assign(site=["x", "y"] * 20).to_csv(file, index=False)
    with pytest.raises(InputError, match=r"'sit' \(nearest: 'site'\)"):
        read_table(file, time="sit")
    with pytest.raises(InputError, match="--cluster needs 'site', which --drop leaves out"):
        read_table(file, cluster="site", drop=["site"])


def test_a_dropped_column_need_not_be_among_the_chosen(file):
    noise(40).to_csv(file, index=False)
    assert list(read_table(file, columns=["a", "b", "d"], drop=["c", "d"])) == ["a", "b"]
