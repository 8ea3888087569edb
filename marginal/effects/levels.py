"""The levels of a category, and the reference level that the others are compared with."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

_CONTROL = re.compile(
    r"(?:(?:active|wait(?:ing)?[ -]?list|vehicle|sham|placebo) )?"
    r"(?:controls?|cont|ctrl|ctl|placebo|sham|vehicle|obs|observation|untreated|no treatment"
    r"|wait(?:ing)?[ -]?list|(?:usual|standard(?: of)?) (?:care|treatment|therapy)|standard"
    r"|treatment as usual|tau|comparison|comparator|reference|baseline)"
    r"(?: (?:group|arm|condition|only))?"
)
_ABSENT = re.compile(r"none|no|n|false|never|absent|negative|unexposed|(?:not|non) \w+")
_LEADING_CODE = re.compile(r"^\d+ ")  # As in "2. Placebo".


def levels_of(column: pd.Series) -> list[object]:
    """Those that occur: in their declared order, and otherwise in that of their text."""
    levels = sorted(column.dropna().unique(), key=str)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return [level for level in column.cat.categories if level in levels]
    return levels


def reference_level(column: pd.Series) -> object:
    """docs/internals/effects.md gives the rule."""
    levels = levels_of(column)
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
    if is_ordered or levels != sorted(levels, key=str):
        return levels[0]
    for names in (_CONTROL, _ABSENT):
        named = [level for level in levels if names.fullmatch(_words(level))]
        if named:
            return named[0]
    codes = pd.to_numeric(pd.Series([str(level) for level in levels]), errors="coerce")
    if codes.notna().all():
        return levels[codes.argmin()]
    counts = column.value_counts()
    return max(levels, key=lambda level: counts.loc[level])


def without_code_order(
    frame: pd.DataFrame, code_order: Mapping[str, Sequence[str]]
) -> pd.DataFrame:
    """`frame` with text for each category that still has the order of a labelled file's codes.

    Nobody chose that order for a comparison, and the same table as CSV does not have it.
    """
    as_text = {}
    for name, column in frame.select_dtypes("category").items():
        if [str(level) for level in column.cat.categories] in map(list, code_order.values()):
            as_text[name] = column.astype(object)
    return frame.assign(**as_text) if as_text else frame


def _words(level: object) -> str:
    words = re.sub(r"[\W_]+", " ", str(level)).strip().lower()
    return _LEADING_CODE.sub("", words)
