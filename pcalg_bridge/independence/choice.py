"""Which test a table gets."""

from typing import Any

import pandas as pd

from ..common import FciOptions, InputError, check_count
from .columns import category_names, is_category, text_problems
from .function import UsersTest
from .g_squared import GSquared, shortage_of_rows
from .gaussian import FisherZ, GivenCorrelations
from .mixed import Mixed
from .spearman import Spearman
from .structure import INDEPENDENT, RowStructure
from .table import CheckedTable, as_frame

CLASSES: dict[str, type[CheckedTable]] = {
    "fisher-z": FisherZ,
    "spearman": Spearman,
    "mixed": Mixed,
    "g-squared": GSquared,
}


def checked_table(
    data: Any, options: FciOptions, n: int | None = None, structure: RowStructure = INDEPENDENT
) -> CheckedTable:
    """The test of `options` on a table, or on a correlation matrix of `n` rows."""
    kind = UsersTest if callable(options.test) else CLASSES[options.test]
    if n is None:
        return kind(as_frame(data), options, structure)
    if not issubclass(kind, FisherZ):
        raise InputError("a correlation matrix suits only the fisher-z and spearman tests")
    return GivenCorrelations(as_frame(data), options, check_count("n", n))


def pick_test(
    frame: pd.DataFrame, *, as_score: bool = False, dependent_rows: bool = False
) -> tuple[str, list[str]]:
    """The test that suits the columns, and a note that says why, unless all are numbers.

    `as_score` is for a score search, and `dependent_rows` for clusters or lags. Both can use only
    a statistic made of correlations.
    """
    categories = [is_category(dtype) for dtype in frame.dtypes]
    if not any(categories):
        return "fisher-z", []
    if as_score:
        return "mixed", [
            f"Chose the mixed score, with these as categories: {category_names(frame)}."
        ]
    by_counts = all(categories) and not dependent_rows
    if by_counts and not text_problems(frame) and shortage_of_rows(frame) is None:
        return "g-squared", ["Chose the g-squared test, since every column is a category."]
    return "mixed", [f"Chose the mixed test, with these as categories: {category_names(frame)}."]
