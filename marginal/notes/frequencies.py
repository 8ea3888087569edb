"""Columns that say how much a row counts: counts of people, and sampling weights.

Neither is used. Nothing in its values tells a weight from a skewed measurement, or counts from the
response of an experiment with one run in each cell, so both are known chiefly by their names.
"""

import math
import re
from collections.abc import Collection

import pandas as pd

from pcalg_bridge.errors import as_flags, quoted
from pcalg_bridge.independence import is_category
from pcalg_bridge.notes import Note, one_line

_COUNT = re.compile(
    r"_?(?:freq(?:uency)?|counts?|n|nobs|num(?:ber)?|f?weights?|fw|wt|total|cases|people|persons)_?"
    r"|.*[ _.-](?:freq|count)|n[ _.-].*",
    re.IGNORECASE,
)
_OF_A_SAMPLE = (
    "samp(?:le|ling)?|survey|svy|design|final|fnl|person|per|pers|household|hh|pop(?:ulation)?"
    "|case|prob(?:ability)?|post_?strat(?:ification)?|psp|rake|raking|raked|panel|analysis|an|ip"
    "|p|d|pw"
)
_WEIGHT = re.compile(
    rf"(?:.*[ _.-])?(?:(?:{_OF_A_SAMPLE})[ _.-]?(?:weights?|wgh?ts?|wts?)|ipt?w)\d*(?:[ _.-].*)?"
    r"|pw|weights|wt(?:mec|int|ss|saf|fa)\w*|_?llcpwt|.*finwt\d*",
    re.IGNORECASE,
)
_PLAIN_WEIGHT = re.compile(r"(?:weight|wgh?t|wt|w)\d*", re.IGNORECASE)
_MOST_LEVELS = 20


def counts_note(frame: pd.DataFrame, keep: Collection[str] = ()) -> list[Note]:
    """Every row is another combination of a few levels, beside a column of whole numbers."""
    for name, column in frame.items():
        if name in keep or not _are_counts(column):
            continue
        others = frame.drop(columns=name)
        is_named = bool(_COUNT.fullmatch(str(name)))
        if not is_named and not all(map(is_category, others.dtypes)):
            continue
        levels = others.nunique(dropna=False)
        if levels.max() > min(_MOST_LEVELS, len(frame) / 2) or others.duplicated().any():
            continue
        # Without a name, the table must be nearly whole, and the numbers as uneven as counts are.
        is_whole = 2 * len(frame) >= math.prod(levels.tolist())
        if is_named or (is_whole and column.std() > column.mean()):
            return [_counts_note(str(name), len(frame), int(column.sum()))]
    return []


def _are_counts(column: pd.Series) -> bool:
    if is_category(column.dtype) or column.hasnans or (column.head(100) % 1 != 0).any():
        return False
    return bool(column.min() >= 0 and column.max() > 1 and (column % 1 == 0).all())


def _counts_note(name: str, rows: int, total: int) -> Note:
    long = (
        f"{name!r} looks like a count, so that the {rows:,} rows stand for {total:,} cases. Counts "
        "are not used as such: it is analysed as a variable, and each row as one case, so no "
        "result holds for the cases. Repeat each row by its count, and leave the column out. In "
        f"pandas: table.loc[table.index.repeat(table.pop({name!r}))]"
    )
    short = one_line(
        "If {} counts cases, no result holds: repeat each row that many times.", [name]
    )
    return Note("counts", long, short, [name])


def weights_note(frame: pd.DataFrame, keep: Collection[str] = ()) -> list[Note]:
    names = [str(n) for n, column in frame.items() if n not in keep and _is_weight(str(n), column)]
    if not names:
        return []
    flags = as_flags({"drop": names})
    long = (
        f"Like sampling weights: {quoted(names)}. Weights are not used, so links and sizes "
        "describe the sample, and can be biased for the population. Keep the columns that the "
        "sampling depended on, and check a size with a weighted regression. A weight is no "
        f"variable, so add: {flags}"
    )
    short = one_line("Weights ({}) are not used: sizes can be biased.", names, flags)
    return [Note("weights", long, short, names, flags=flags)]


def _is_weight(name: str, column: pd.Series) -> bool:
    """A column that is only called weight is more often a body's, unless its mean is 1."""
    is_named = _WEIGHT.fullmatch(name)
    if not (is_named or _PLAIN_WEIGHT.fullmatch(name)) or is_category(column.dtype):
        return False
    return bool(column.min() >= 0 and (is_named or abs(column.mean() - 1) < 0.02))
