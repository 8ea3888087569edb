"""Tetrad's covariance files."""

import numpy as np
import pytest

from marginal import read_table
from marginal.tables import read_covariance
from pcalg_bridge import InputError

TRIANGLE = "50\na b c\n4\n 1 1\n-.6 .00 9"
FIVE_ROWS = "1.5\n0 1\n0 0 1\n0 0 0 1\n0 0 0 0 1"
CORRELATIONS = [[1, 0.5, -0.1], [0.5, 1, 0], [-0.1, 0, 1]]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cov.txt"


@pytest.mark.parametrize(
    "text",
    [
        TRIANGLE,
        "/covariance\n" + TRIANGLE,
        "\ufeff" + TRIANGLE.replace(" ", "\t").replace("\n", "\t\r\n"),
        "50\na,b,c\n4,1,-.6\n1,1,0\n-0.6,0,9\n",
        "50,,\na,b,c\n4,,\n1,1,\n-0.6,0,9\n",
        '"50","",""\r\n"a","b","c"\r\n"4","",""\r\n"1","1",""\r\n"-0.6","0","9"\r\n',
        "50\na b c\n4,\n1, 1,\n-0.6, 0, 9\n",
        "My study\n2024\n\n" + TRIANGLE,
        "N = " + TRIANGLE,
        "50\na\tb\tc\n4,00\n1,00\t1,00\n-0,60\t0\t9,00",
        "n=50\na;b;c\n4;1;-0,6\n1;1;0\n-0,6;0;9",
        '50\na,b,c\n"4,0"\n"1,0","1,0"\n"-0,6",0,9',
        "50\na b c\n4,000.0\n1,000 1,000\n-600 0 9,000",
        TRIANGLE + "\n\n/knowledge\naddtemporal\n\nforbiddirect\n",
    ],
)
def test_each_form_gives_the_correlations(text, file):
    file.write_bytes(text.encode())
    matrix, n, knowledge, _ = read_covariance(file)
    assert knowledge is None
    assert (n, list(matrix), list(matrix.index)) == (50, list("abc"), list("abc"))
    assert np.allclose(matrix, CORRELATIONS)
    with pytest.raises(InputError, match="covariance file"):
        read_table(file)


def test_names_in_quotes_may_hold_spaces(file):
    file.write_text(TRIANGLE.replace("a b c", '"heart rate" b "c, d"'))
    assert list(read_covariance(file).correlations) == ["heart rate", "b", "c, d"]


def test_the_flag_that_a_refusal_names_reads_another_encoding(file, cli):
    file.write_bytes(TRIANGLE.encode("utf-16"))
    assert "--encoding utf-16" in cli("pag", file)[2]
    assert "a o-o b" in cli("pag", file, "--encoding", "utf-16")[1]


def test_a_block_of_knowledge_is_used(file, cli):
    file.write_text(TRIANGLE + "\n\n/knowledge\naddtemporal\n1 b\n2 a\n")
    assert "b o-> a" in cli("pag", file)[1]
    assert "Keep one of them" in cli("pag", file, "--tier", "a", "--tier", "b")[2]


def test_columns_are_chosen(file):
    file.write_text(TRIANGLE)
    assert np.allclose(read_covariance(file, ["c", "a"])[0], [[1, -0.1], [-0.1, 1]])
    assert list(read_covariance(file, drop=["b"])[0].index) == ["a", "c"]


def test_a_table_with_a_year_as_its_title_is_a_table(file):
    file.write_text("2024\na,b\n1,2\n2,5\n3,1\n")
    assert read_covariance(file) is None
    assert read_table(file).shape == (3, 2)


def test_a_table_whose_first_rows_fill_up_is_a_table(file):
    rows = ["1,,,,", "1,2,,,", "1,2,3,,", "1,2,3,4,", *["1,2,3,4,5"] * 4]
    file.write_text("\n".join(["a,b,c,d,e", *rows]))
    assert read_covariance(file) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TRIANGLE.replace(".00", "*"), r"line 5: '\*' is not a number"),
        (TRIANGLE.replace("4", "NA"), "line 3: 'NA' is not a number"),
        ("a b c d e\n50\n" + FIVE_ROWS, "the number of rows"),
        ("50\n" + FIVE_ROWS, "a line of names"),
        ("50\na b c d e\nx " + FIVE_ROWS.replace("\n", "\nx "), "no names on its rows"),
        (TRIANGLE + " 1", "line 5 has 4 cells, not 3"),
        (TRIANGLE.replace("c", "c d"), "4 names, but the matrix has 3 rows"),
        (TRIANGLE.replace("9", "0"), "variance of 'c'"),
        ("50\na b\n1 .5\n.4 1", "two different covariances"),
        ("/covariance\na b\n1\n.5 1", "the number of rows"),
        (TRIANGLE.replace("50", "fifty students"), "the number of rows"),
        ("50\na b\n4,000\n1,000 1,000", "--decimal"),
        (TRIANGLE + "\n/knowledge\naddtemporal\na b", "line 8: expected a tier's number"),
    ],
)
def test_refusals(text, cause, file):
    file.write_text(text)
    with pytest.raises(InputError, match=cause):
        read_covariance(file)
