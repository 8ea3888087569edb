"""Categories, gaps, Parquet's types, stray cells in sheets, and all causes of a refusal at once."""

import importlib.util
import re
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import noise
from pandas.testing import assert_frame_equal

from marginal import read_table
from marginal.tables import NOTES, SOURCE
from pcalg_bridge import InputError

FAULTS = Path(__file__).parents[1] / "faults" / "tables"
CLEAN = noise(12, ["a", "b"]).round(4)
needs_parquet = pytest.mark.skipif(
    not any(map(importlib.util.find_spec, ["pyarrow", "fastparquet"])), reason="no Parquet library"
)


@pytest.fixture
def read(tmp_path):
    """Reads the clean table with a column x, whose cells are these over and over."""

    def read(*cells, **flags):
        CLEAN.assign(x=np.resize(cells, 12)).to_csv(tmp_path / "t.csv", index=False)
        return read_table(tmp_path / "t.csv", **flags)

    return read


def test_question_marks_and_stars_are_missing(read):
    assert read("1.5", "?", "*", " ? ").x.fillna(0).tolist() == [1.5, 0, 0, 0] * 3
    table = read_table(FAULTS / "question-marks.csv")
    assert set(table.rain.dropna()) == {"yes", "no"}
    assert table.rain.isna().any()


def test_true_and_false_are_boolean(read):
    assert read("TRUE", "FALSE").x.dtype == bool
    gaps = read("TRUE", "NA", " false ").x
    assert gaps.dtype == "boolean"
    assert gaps.tolist()[:3] == [True, pd.NA, False]
    table = read("TRUE", "NA", *["FALSE"] * 4, drop_missing=True)
    assert table.x.dtype == bool
    assert (len(table), table.attrs[SOURCE]) == (10, "t.csv")


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["3", "1", "NA"], [1, 3]),
        (["1", "2", "3+"], ["1", "2", "3+"]),
        ([" low", "low  ", "None"], ["None", "low"]),
        (["true", "false", ""], [False, True]),
    ],
)
def test_named_columns_become_categories(cells, levels, read):
    table = read(*cells, categorical=["x"])
    assert list(map(str, table.x.cat.categories)) == list(map(str, levels))
    assert table.attrs[NOTES] == []


def test_other_text_stays_text(read):
    assert read("1.50", "2", "high").x.tolist()[:3] == ["1.50", "2", "high"]


def test_an_unknown_category_column_gets_its_nearest_name(read):
    with pytest.raises(InputError, match=r"'X' \(nearest: 'x'\)"):
        read("1", "2", categorical=["X"])


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["EU", "NA", "AS"], "'NA' in 'x' as missing"),
        (["*", "**", "***"], "'*' in 'x' as missing"),
        (["250.1", "250.10", "3"], "'250.1', '250.10' in 'x' as one level"),
        (["Male", "male", "female"], "'Male', 'male' in 'x' as different levels"),
        (["yes", "yes.", "no"], "'yes', 'yes.' in 'x' as different levels"),
    ],
)
def test_doubtful_levels_are_noted(cells, note, read):
    assert note in read(*cells, categorical=["x"]).attrs[NOTES][0]


def test_a_level_called_na_can_be_kept(read):
    assert set(read("EU", "NA", missing=[""]).x) == {"EU", "NA"}


def test_another_delimiter_inside_every_label_is_text(read):
    assert_frame_equal(read("tea;milk", "tea;sugar")[["a", "b"]], CLEAN)


def test_a_first_row_of_labels_and_gaps_is_no_header(tmp_path):
    table = CLEAN.mask(CLEAN.iloc[0] == CLEAN).assign(sex=["f", "m"] * 6)
    table.to_csv(tmp_path / "t.csv", index=False, na_rep="NA")
    assert_frame_equal(read_table(tmp_path / "t.csv"), table)


def test_a_footnote_is_no_level_and_a_short_row_is_noted(tmp_path):
    rows = ["f,1,2", "m,3,", "f,4", "m,,", "Source: a survey,,"]
    (tmp_path / "t.csv").write_text("\n".join(["sex,a,b", *rows]))
    table = read_table(tmp_path / "t.csv")
    assert table.sex.tolist() == ["f", "m", "f", "m"]
    footnote, short = table.attrs[NOTES]
    assert "from row 6" in footnote
    assert "end early: 4." in short


def test_one_refusal_lists_every_row_to_skip(cli, tmp_path):
    header, *rows = CLEAN.assign(id=range(12)).to_csv(index=False).splitlines()
    totals = ",".join(map(str, CLEAN.sum())) + ",Total"
    lines = [header, "cm,kg,", *rows[:4], header, *rows[4:8], header, *rows[8:], totals]
    (path := tmp_path / "t.csv").write_text("\n".join(lines))
    assert cli("pag", path)[2].endswith("add: --skip 2 7 12 17 --drop id\n")
    assert_frame_equal(read_table(path, skip=[2, 7, 12, 17], drop=["id"]), CLEAN)
    assert re.search(r"(?s)units.*no column 'c'.*--skip 2", cli("pag", path, "--drop", "c")[2])


@needs_parquet
@pytest.mark.parametrize("name", ["nullable", "named-index", "decimal"])
def test_parquet_gives_plain_numbers(name):
    table = read_table(FAULTS / f"{name}.parquet")
    assert list(table) == ["a", "b", "c"]
    assert table.a.tolist()[:3] == [0.126, 0.105, 1.304]
    assert set(map(str, table.dtypes)) <= {"float64", "int64"}


@needs_parquet
def test_parquet_with_gaps_of_each_type(tmp_path):
    table = pd.DataFrame(
        {
            "count": pd.array([1, None, -9], "Int64"),
            "flag": pd.array([True, None, False], "boolean"),
            "word": pd.array(["NA", None, "EU "], "string"),
            "price": [Decimal("1.5"), None, Decimal("2")],
            "group": pd.Categorical(["a", None, "b"]),
        },
        pd.Index([7, 8, 9], name="patient"),
    )
    table.to_parquet(tmp_path / "t.parquet")
    read = read_table(tmp_path / "t.parquet", missing=["-9"])
    assert read.iloc[0].tolist() == [1, True, "NA", 1.5, "a"]
    assert read.iloc[1].isna().all()
    assert read.iloc[2].dropna().tolist() == [False, "EU", 2, "b"]
    assert "'patient'" in read.attrs[NOTES][0]
    assert list(read_table(tmp_path / "t.parquet", columns=["patient"]).patient) == [7, 8, 9]


def test_a_space_in_the_last_cell_of_a_sheet_is_nothing():
    assert read_table(FAULTS / "corner.xlsx").shape == (60, 6)


def test_a_far_cell_is_named(tmp_path):
    book = openpyxl.Workbook()
    for row in [list(CLEAN), *CLEAN.to_numpy().tolist()]:
        book.active.append(row)
    book.active["XFD5000"] = "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="row 5000 and column 16384"):
        read_table(tmp_path / "t.xlsx")
