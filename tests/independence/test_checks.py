"""What is refused before pcalg sees it, and which test a table gets."""

import numpy as np
import pandas as pd
import pytest
from helpers import noise

from marginal import learn_pag
from pcalg_bridge import FciOptions, InputError, fci
from pcalg_bridge.common import TESTS
from pcalg_bridge.independence import checked_table, pick_test
from pcalg_bridge.independence.choice import CLASSES


@pytest.mark.parametrize("learn", [fci, learn_pag])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda t: pd.concat([t, t.sum().to_frame().T], ignore_index=True),
            "index 50 holds the totals",
        ),
        (lambda t: t.assign(e=np.nan), "constant columns: 'e'"),
        (
            lambda t: t.assign(e=(t.a + t.c).mask(t.index < 9), a=t.a.mask(t.index > 40)),
            "'e' is a linear function of 'a', 'c'",
        ),
        (
            lambda t: t.assign(a=t.a.mask(t.index < 23), b=t.b.mask(t.index > 25)),
            r"both of 'a' and 'b' \(3\)",
        ),
        (lambda t: t.assign(b=t.b.mask(t.index < 1, np.inf)), "infinite cells: 1 in 'b'"),
        (lambda t: t.assign(c=0.1), "constant columns: 'c'"),
        (lambda t: t.assign(e=t.a), "'e' duplicates or rescales 'a'"),
        (lambda t: t.assign(e=32 + 1.8 * t.a), "'e' duplicates or rescales 'a'"),
        (lambda t: t.assign(e=32 + 1.8 * t.a).round(2), "'e' duplicates or rescales 'a'"),
        (lambda t: t.assign(e=t.a + t.c), "'e' is a linear function of 'a', 'c'"),
        (lambda t: t.assign(e=t.a + t.c).round(3), "'e' is a linear function of 'a', 'c'"),
        (lambda t: t.assign(e=["x", "y"] * 25), r"non-numeric columns: 'e' \('x'\)"),
        (lambda t: t.assign(e=pd.date_range("2020", periods=50)), "'e' holds dates"),
        (lambda t: t.set_axis(list("abca"), axis=1), "repeated: 'a'"),
        (lambda t: t.head(5), "too few rows: 5"),
        (lambda t: noise(12, "abcdefghijkl"), "too few rows: 12.*max.set.size.3"),
        (lambda t: t[["a"]], "1 column"),
        (lambda t: t.corr(), "sample size"),
        (lambda t: np.zeros((20, 501)), "needs 2 to 500"),
    ],
)
def test_refuses_what_pcalg_would_answer_wrongly(learn, change, cause):
    with pytest.raises(InputError, match=cause):
        learn(change(noise()), FciOptions())


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        ([[2, 0], [0, 1]], "should be 1"),
        ([[1, 0.5], [0.1, 1]], "mirror image"),
        ([[1, np.nan], [np.nan, 1]], "finite"),
        ([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], "positive semi-definite"),
        ([[1, 1], [1, 1]], "duplicates"),
    ],
)
def test_refuses_a_bad_correlation_matrix(matrix, cause):
    with pytest.raises(InputError, match=cause):
        fci(matrix, n=100)


def test_each_named_test_has_a_class():
    assert tuple(CLASSES) == TESTS


@pytest.mark.parametrize(
    ("column", "cause", "flag"),
    [
        ([f"P{k:03}" for k in range(50)], "50 distinct values, like IDs or free text", "--drop"),
        (["2020-01-05", "2021-11-30"] * 25, "holds dates", "--drop"),
        (["5 Jan 2020", "30 Nov 2021"] * 25, "holds dates", "--drop"),
        ([*map(str, np.linspace(0, 1, 49)), "oops"], "numbers, but also 'oops'", "--missing"),
        ([*"1234567" * 7, "unknown"], "numbers, but also 'unknown'", "--missing"),
        ([*np.linspace(0, 1, 49), "<0.01"], "numbers, but also '<0.01'", "--drop"),
        (["1", "2", "3+", "1", "2"] * 10, "may be a category", "--categorical"),
        (["1.5", "2.5"] * 25, "numbers as text", "--drop"),
    ],
)
@pytest.mark.parametrize("others", [noise(), noise() > 0], ids=["numbers", "categories"])
def test_text_that_is_no_category_is_named(column, cause, flag, others):
    with pytest.raises(InputError, match=f"'e' .*{cause}.*{flag}"):
        learn_pag(others.assign(e=column))


def test_every_cause_is_given_at_once_and_apart_from_the_advice():
    table = noise().assign(note=list(map("n{}".format, range(50))), twice=lambda t: 2 * t.a)
    with pytest.raises(InputError) as raised:
        learn_pag(table.assign(**{"No. of kids": 2}))
    assert all(name in raised.value.cause for name in ("'No. of kids'", "'note'", "'twice'"))
    assert raised.value.advice == "To go on, add: --drop 'No. of kids' note twice"


@pytest.mark.parametrize(
    ("change", "test"),
    [
        (lambda t: t.round().astype(int), "fisher-z"),
        (lambda t: t.astype(object), "fisher-z"),
        (lambda t: t.assign(a=t.a > 0), "mixed"),
        (lambda t: t.assign(a=t.a.round().astype("category")), "mixed"),
        (lambda t: t.assign(a=np.where(t.a > 0, "x", "y")), "mixed"),
        (lambda t: t > 0, "g-squared"),
        (lambda t: t.round().astype("category"), "mixed"),  # Too few rows for so many levels.
    ],
)
def test_the_columns_pick_the_test(change, test):
    chosen, notes = pick_test(change(noise()).infer_objects())
    assert chosen == test
    assert (test in "".join(notes)) == (test != "fisher-z")


@pytest.mark.parametrize("test", ["fisher-z", "spearman", "mixed"])
@pytest.mark.parametrize("scale", [1e170, 1e300, 1e-300])
def test_the_scale_of_a_column_changes_nothing(simulated, test, scale):
    table, options = simulated[0], FciOptions(test=test)
    scaled = table.assign(X2=table.X2 * scale)
    assert learn_pag(scaled, options) == learn_pag(table, options)


def test_spearman_ignores_a_monotone_distortion(simulated):
    table, options = simulated[0], FciOptions(test="spearman")
    assert fci(np.exp(3 * table), options) == fci(table.rank()) != fci(np.exp(3 * table))


def test_sparse_counts_are_no_totals():
    table = noise(40).assign(e=[2, 1, 1, *[0] * 37], f=[2, 0, 0, 1, 1, *[0] * 35])
    assert len(fci(table).nodes) == 6


@pytest.mark.parametrize("cell", [[1, 2], (1, 2), {"a": 1}, {1}, np.zeros(2)])
@pytest.mark.parametrize("test", ["fisher-z", "mixed", "g-squared"])
def test_several_values_in_one_cell(cell, test):
    table = noise(40, ["a", "b"]).assign(tags=pd.Series(["x", "y"] * 19 + [None, cell]))
    with pytest.raises(InputError, match="several values in one cell: 'tags'"):
        fci(table, FciOptions(test=test))


def test_spearman_takes_ordered_categories_in_their_order():
    numbers = noise(300, "abc").cumsum(axis=1)
    grades = pd.qcut(numbers.a, 4, labels=["never", "seldom", "often", "always"]).mask(
        numbers.b > 2
    )
    table, options = numbers.assign(a=grades), FciOptions(test="spearman")
    by_codes = checked_table(table.assign(a=grades.cat.codes.where(grades.notna())), options)
    assert np.array_equal(checked_table(table, options).full.matrix, by_codes.full.matrix)
    assert "'a' (from 'never' to 'always')" in checked_table(table, options).assumptions()[-1]
    assert table.a.dtype == grades.dtype and by_codes.full.matrix[0, 1] > 0.5
    with pytest.raises(InputError, match="non-numeric columns: 'a'"):
        checked_table(table.assign(a=grades.cat.as_unordered()), options)
    with pytest.raises(InputError, match="spearman test takes these in their order"):
        checked_table(table, FciOptions())
