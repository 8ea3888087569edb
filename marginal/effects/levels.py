"""The levels of a category, and the reference level that the others are compared with."""

import re

import numpy as np
import pandas as pd

from pcalg_bridge.independence import indicators, is_category

from ..patterns import Cells, floats

_CONTROL = re.compile(
    r"(?:(?:active|wait(?:ing)?[ -]?list|vehicle|sham|placebo) )?"
    r"(?:controls?|cont|ctrl|ctl|placebo|sham|vehicle|obs|observation|untreated|no treatment"
    r"|wait(?:ing)?[ -]?list|(?:usual|standard(?: of)?) (?:care|treatment|therapy)|standard"
    r"|treatment as usual|tau|comparison|comparator|reference|baseline)"
    r"(?: (?:group|arm|condition|only))?"
)
_ABSENT = re.compile(r"none|no|n|false|never|absent|negative|unexposed|(?:not|non) \w+")
_OF_LEVELS = re.compile(
    r"(?:\w+ )*(?:arm|group|treat(?:ment)?|trt|rx|condition|diet|drug|method|type|region|race"
    r"|origin|ethnicity|religion|colou?r|brand)"
)
_CODES = range(3, 11)  # How many values.
_LEADING_CODE = re.compile(r"^\d+ ")  # As in "2. Placebo".


def levels_of(column: Cells) -> tuple[np.ndarray, list[str], str]:
    """An indicator of each level that occurs, those levels, and the reference level.

    Levels are in their declared order, and otherwise in that of their text.
    docs/internals/effects.md gives the rule for the reference.
    """
    codes, found = pd.factorize(column)
    code_of = {level: code for code, level in enumerate(found)}
    order, is_ordered = sorted(code_of, key=str), False
    if isinstance(column.dtype, pd.CategoricalDtype):
        order = [level for level in column.dtype.categories if level in code_of]
        is_ordered = column.dtype.ordered or order != sorted(order, key=str)
    levels = {str(level): code_of[level] for level in order}
    values = indicators(np.where(codes < 0, np.nan, codes), np.array(list(levels.values())))
    if is_ordered or not levels:
        return values, list(levels), next(iter(levels), "")
    return values, list(levels), _reference(dict(zip(levels, (values == 1).sum(0), strict=True)))


def _reference(levels: dict[str, int]) -> str:
    """`levels` has the rows of each."""
    for names in (_CONTROL, _ABSENT):
        named = [level for level in levels if names.fullmatch(_words(level))]
        if named:
            return named[0]
    try:
        return min(levels, key=float)
    except ValueError:
        return max(levels, key=levels.__getitem__)


def coded_values(column: Cells) -> range:
    """Empty, unless its values are a few whole numbers that count up from 0 or 1, as codes do."""
    values = np.zeros(1) if is_category(column.dtype) else floats(column)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low not in (0, 1) or high - low + 1 not in _CODES:
        return range(0)
    codes = range(int(low), int(high) + 1)
    return codes if set(pd.unique(values[values >= 0])) == set(codes) else range(0)


def is_named_as_codes(name: str, column: Cells) -> bool:
    """Such as an arm or a region with the values 1 to 4, which no line should be laid through."""
    return bool(_OF_LEVELS.fullmatch(_words(name)) and coded_values(column))


def _words(level: object) -> str:
    words = re.sub(r"[\W_]+", " ", str(level)).strip().lower()
    return _LEADING_CODE.sub("", words)
