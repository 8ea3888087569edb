"""Surveys as they are kept: labelled files, missing codes, groups of rows and summary rows."""

import shlex
import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import noise
from pandas.testing import assert_frame_equal

from marginal import read_table
from marginal.tables import NOTES, groups_in, likely_codes
from pcalg_bridge import InputError, fci

ROWS = 240
RNG = np.random.default_rng(0)
CLEAN = (50 + 10 * noise(ROWS)).round(1)
LEVELS = {1: "never", 2: "sometimes", 3: "always"}


def scale(low, high):
    return RNG.integers(low, high + 1, ROWS).astype(float)


def coded(values, *codes, times=8):
    """`values` with each of `codes` in so many rows."""
    return np.concatenate([np.repeat(codes, times), values[times * len(codes) :]])


def advice(text):
    return shlex.split(" ".join(text.split()).split("add: ")[1].split("Note:")[0])


@pytest.fixture
def file(tmp_path):
    return tmp_path / "survey.csv"


def test_stata_with_labels_and_its_own_missing_values(tmp_path):
    pytest.importorskip("pyreadstat")
    path = tmp_path / "survey.dta"
    table = pd.DataFrame(
        {"often": [3, 1, 2, 1], "trust": [1, 4, 7, 99], "town": ["ä", "", "b", "b"]}
    )
    table = table.astype({"often": "int8", "trust": "int8"})
    labels = {"often": LEVELS, "trust": {1: "none", 7: "full", 99: "refused"}}
    table.to_stata(path, write_index=False, value_labels=labels, version=118)
    # In a column of bytes, 102 is the missing value .a, which pandas does not write.
    path.write_bytes(path.read_bytes().replace(b"\x01\x04\x00\x00", b"\x66\x04\x00\x00"))
    read = read_table(path, missing=["trust=refused"])
    assert read.often.cat.ordered and list(read.often.cat.categories) == list(LEVELS.values())
    assert read.often.cat.codes.tolist() == [2, -1, 1, 0]
    assert read.trust.fillna(0).tolist() == [1, 4, 7, 0]
    assert read.town.fillna("-").tolist() == ["ä", "-", "b", "b"]
    assert "only some values have labels: 'trust'" in read.attrs[NOTES][0]


def test_spss_with_labels_and_declared_missing_values(tmp_path, cli):
    pyreadstat = pytest.importorskip("pyreadstat")
    path = tmp_path / "survey.sav"
    table = CLEAN.assign(
        a=coded(CLEAN.a, 998, 999), often=coded(scale(1, 3), 9), party_id=coded(scale(1, 3), -9)
    )
    pyreadstat.write_sav(
        table,
        str(path),
        variable_value_labels={"often": LEVELS | {9: "?"}, "party_id": LEVELS | {-9: "always"}},
        missing_ranges={"a": [{"lo": 990, "hi": 999}], "often": [9]},
        variable_measure={"party_id": "nominal"},
    )
    read = read_table(path)
    assert read.isna().sum().tolist() == [16, 0, 0, 0, 8, 0]
    assert list(read.often.cat.categories) == list(LEVELS.values())
    assert (read.often.cat.ordered, read.party_id.cat.ordered) == (True, False)
    assert read.party_id.nunique() == 4
    flags = advice(cli("pag", path)[2])
    assert flags == ["--missing", "party_id=-9"]
    assert "8 in 'party_id'" in " ".join(cli("pag", path, *flags)[2].split())


def test_a_label_shows_a_code_that_lies_beside_the_scale(tmp_path, cli):
    pytest.importorskip("pyreadstat")
    path = tmp_path / "survey.dta"
    table = CLEAN.assign(trust=np.resize(range(1, 9), ROWS), often=np.resize([1, 2, 3, 4, 1], ROWS))
    labels = {"trust": {1: "none", 7: "full", 8: "Don't know"}, "often": LEVELS | {4: "Refused"}}
    table.to_stata(path, write_index=False, value_labels=labels)
    flags = advice(cli("pag", path)[2])
    assert flags == ["--missing", "trust=8", "often=4"]
    notes = " ".join(cli("pag", path, *flags)[2].split())
    assert "30 in 'trust', 48 in 'often'" in notes and "add:" not in notes


@pytest.mark.parametrize("suffix", [".dta", ".sav"])
def test_a_damaged_file_is_named(suffix, tmp_path):
    pytest.importorskip("pyreadstat")
    CLEAN.to_csv(tmp_path / f"survey{suffix}")
    with pytest.raises(InputError, match=f"not a readable {suffix} file"):
        read_table(tmp_path / f"survey{suffix}")


@pytest.mark.parametrize(("name", "save"), [("a b.rds", "saveRDS"), ("a b.RData", "save")])
def test_the_line_of_r_in_the_refusal_writes_a_csv(name, save, tmp_path):
    with pytest.raises(InputError, match="can run code") as refused:
        (tmp_path / name).touch()
        read_table(tmp_path / name)
    program = f"{save}(cars, file = commandArgs(TRUE)); {refused.value.advice.split('in R: ')[1]}"
    subprocess.run(["Rscript", "-e", program, tmp_path / name], check=True)
    assert read_table(tmp_path / "a b.csv").shape == (50, 2)


@pytest.mark.parametrize(
    "missing", [["x=y=9", "c=9,5", "w*=oops"], {"x=y": 9, "c": ["9,5"], "w1": "oops"}]
)
def test_a_marker_of_one_column_leaves_the_others_and_the_usual_markers(missing, file):
    file.write_text("x=y;b;c;w1\n9;9;9,5;1,5\n1;NA;9;oops\n9,0;2;2,5;NA\n")
    read = read_table(file, missing=missing).fillna(0)
    assert read.to_numpy().tolist() == [[0, 9, 0, 1.5], [1, 0, 9, 0], [0, 2, 2.5, 0]]


def test_a_marker_of_no_column_is_refused(file):
    file.write_text("income,b\n1,<=5\n2,7\n")
    with pytest.raises(InputError, match=r"'incme' \(nearest: 'income'\)"):
        read_table(file, missing=["incme=99"])
    assert read_table(file, missing=["<=5"]).b.isna().sum() == 1


def test_a_usual_marker_that_becomes_a_level_is_noted_and_no_advice_leads_there(file, cli):
    smokes = RNG.choice(["yes", "no", "NA"], ROWS)
    CLEAN.assign(a=coded(CLEAN.a, -999), smokes=smokes).to_csv(file, index=False)
    notes = cli("pag", file, "--missing", "-999")[2]
    assert advice(notes) == ["--missing", "smokes=NA"]
    notes = " ".join(cli("pag", file, *advice(cli("pag", file)[2]))[2].split())
    assert f"8 in 'a', {(smokes == 'NA').sum()} in 'smokes'" in notes
    assert "add:" not in notes


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (coded(scale(1, 7), -9), "-9"),
        (coded(scale(1, 7), -9, times=1), "-9"),
        (coded(scale(1, 7), 9), "9"),
        (coded(scale(1, 24), 99), "99"),
        (coded(scale(18, 85), 99), "99"),
        (coded(scale(0, 10), 77, 88), "77 88"),
        (coded(scale(1, 2), -1, 8, 9), "-1 8 9"),
        (coded(1000 * scale(0, 90), -8, -9), "-9 -8"),
        (coded(CLEAN.a.to_numpy(), 0), "0"),
        (np.repeat([-3, -2, 7, *range(10, 22)], 3), "-3 -2"),
        (scale(1, 9), ""),
        (scale(-3, 20), ""),
        (scale(0, 99), ""),
        (RNG.choice([-2, -1, 1, 2], ROWS), ""),
        (RNG.choice([3, 4, 6, 8], ROWS), ""),
        (coded(RNG.exponential(130, ROWS).round(), 999, 991, 587, times=1), ""),
        (coded(RNG.exponential(130, ROWS).round() + 1, 999, 700, times=1), ""),
        (coded(RNG.lognormal(3, 1, ROWS), 0, times=60), ""),
    ],
)
def test_which_values_look_like_missing_codes(values, codes):
    found = [f"q={code:.15g}" for code in likely_codes(pd.Series(values))]
    assert found == [f"q={code}" for code in codes.split()]


@pytest.mark.parametrize("test", ["fisher-z", "spearman", "mixed", "g-squared"])
def test_codes_are_noted_under_every_test(test, file, cli):
    table = pd.DataFrame({f"q{k}": coded(scale(1, 3), -9) for k in range(4)}).astype(int)
    table.apply(RNG.permutation).to_csv(file, index=False)
    flags = ["--test", test, *(["--categorical", "q0"] if test == "mixed" else [])]
    remedy = advice(cli("pag", file, *flags)[2])
    assert remedy == ["--missing", "*=-9"]
    assert "32 of 960 cells are missing" in cli("pag", file, *flags, *remedy)[2]


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("school", scale(101, 130), True),
        ("Site No", RNG.choice(list("ABCDEFGH"), ROWS), True),
        ("x", RNG.permutation(np.arange(ROWS) // 2), True),
        ("x", np.repeat(np.arange(24), [8, 12] * 12), True),
        ("school", scale(1, 2), False),
        ("family_size", scale(1, 8), False),
        ("age", scale(18, 45), False),
        ("age", np.sort(RNG.normal(40, 5, ROWS).round()), False),
    ],
)
def test_which_columns_look_like_a_groups_id(name, values, is_id):
    assert bool(groups_in(pd.DataFrame({name: values}))) == is_id


def test_a_groups_id_is_noted(file, cli):
    CLEAN.assign(school=scale(1, 30)).to_csv(file, index=False)
    assert "school looks like the ID of 30 groups" in cli("pag", file)[2]


STATISTICS = {
    "N": "count",
    "Min": "min",
    "Max": "max",
    "Mean": "mean",
    "S.D.": "std",
    "Total": "sum",
}


@pytest.mark.parametrize("label", ["site", "a", "index", None])
@pytest.mark.parametrize("names", [list(STATISTICS), ["Mean", "S.D.", "Min", "Max"], ["S.D."]])
def test_summary_rows_are_refused_however_many_and_wherever_labelled(names, label, file):
    table = CLEAN.assign(site=["A", "B"] * (ROWS // 2))
    foot = CLEAN.agg([STATISTICS[name] for name in names]).round(1).set_axis(names)
    whole = pd.concat([table, foot.assign(**{label: names}) if label in table else foot])
    whole.to_csv(file, index=label == "index")
    rows = list(range(ROWS + 2, ROWS + 2 + len(names)))
    with pytest.raises(InputError) as refused:
        read_table(file)
    assert advice(str(refused.value)) == ["--skip", *map(str, rows)]
    assert_frame_equal(read_table(file, skip=rows), table)
    with pytest.raises(InputError, match="summaries of the other rows"):
        fci(whole if label == "index" else whole.reset_index(drop=True))


def test_data_are_no_summary_rows(file):
    tables = [
        CLEAN.assign(state=[*["AL", "AK"] * 119, "SC", "SD"]),
        CLEAN.assign(effort=np.repeat(["some", "min", "max"], 80)),
        *(pd.DataFrame(RNG.integers(1, 4, (30, 3)), columns=list("abc")) for _ in range(40)),
    ]
    for table in tables:
        table.to_csv(file, index=False)
        assert len(read_table(file)) == len(table)
