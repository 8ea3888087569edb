"""Markers, labels and formats as statistical packages store them."""

import numpy as np
import pytest
from helpers import noise
from pandas.testing import assert_frame_equal

from marginal import read_table
from marginal.doubts import diagnose
from marginal.inputs import prepare
from marginal.tables import NOTES
from pcalg_bridge import InputError

TABLE = (25 + 3 * noise(200, ["BMI", "B", "C"])).round(1)
TABLE.loc[:19, "BMI"] = 99.9
LABELS = {"region": {1: "north", 2: "south", 3: "east", 4: "west"}}


def saved(table, path):
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
    elif path.suffix == ".parquet":
        pytest.importorskip("pyarrow")
        table.to_parquet(path)
    elif path.suffix == ".dta":
        pytest.importorskip("pyreadstat")
        table.to_stata(path, write_index=False)
    else:
        writer = {".por": "write_por", ".xpt": "write_xport", ".sav": "write_sav"}[path.suffix]
        getattr(pytest.importorskip("pyreadstat"), writer)(table, str(path))
    return path


@pytest.mark.parametrize("suffix", [".dta", ".parquet", ".sav", ".por", ".xpt", ".csv"])
@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_a_code_is_seen_and_marked_in_either_precision(suffix, kind, tmp_path):
    path = saved(
        TABLE.astype(kind).astype(float if suffix == ".csv" else kind), tmp_path / f"t{suffix}"
    )
    assert_frame_equal(read_table(path), TABLE, atol=1e-5)
    assert "add: --missing BMI=99.9" in diagnose(prepare(read_table(path)))[0]
    for marker in ("BMI=99.9", "99.9"):
        read = read_table(path, missing=[marker])
        assert read.isna().sum().tolist() == [20, 0, 0] and not read.attrs[NOTES]


@pytest.mark.parametrize("suffix", [".csv", ".dta", ".parquet"])
def test_an_entry_that_matches_no_cell_is_noted(suffix, tmp_path):
    path = saved(TABLE, tmp_path / f"t{suffix}")
    (note,) = read_table(path, missing=["BMI=99.9", "BMI=99", "*=99.9", "C=none"]).attrs[NOTES]
    assert note.kind == "unmatched marker" and "--missing BMI=99, C=none." in note


def test_a_usual_marker_may_be_named_for_a_column(tmp_path):
    TABLE.mask(TABLE == 99.9).to_csv(tmp_path / "t.csv", index=False, na_rep="NA")
    assert not read_table(tmp_path / "t.csv", missing=["BMI=NA"]).attrs[NOTES]


def regions(path, version=114):
    pytest.importorskip("pyreadstat")
    codes = np.arange(1000) * 7 // 3 % 4
    table = noise(1000, "xy").add(np.array([0, 3, 1, 4])[codes], axis=0).assign(region=codes + 1)
    table.sample(frac=1, random_state=0).to_stata(
        path, write_index=False, value_labels=LABELS, version=version
    )
    return path


@pytest.mark.parametrize("version", [114, 118])
def test_a_stata_file_that_is_cut_in_its_labels_is_never_read_in_silence(version, tmp_path):
    path = regions(tmp_path / "t.dta", version)
    whole = path.read_bytes()
    for lost in range(2, 100, 7):
        path.write_bytes(whole[:-lost])
        try:
            said = " ".join(read_table(path).attrs[NOTES])
            assert version == 114
        except InputError as error:
            said = str(error)
        assert "cut short" in said or "not a readable .dta file" in said


@pytest.mark.parametrize(
    ("name", "said"), [("t.csv.gz", "a compressed file"), ("t.sas7bdat", "readable .sas7bdat")]
)
def test_another_format_is_named(name, said, tmp_path):
    TABLE.to_csv(tmp_path / name)
    pytest.importorskip("pyreadstat")
    with pytest.raises(InputError, match=said):
        read_table(tmp_path / name)
