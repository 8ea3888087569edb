"""Cells that may be no measurements: codes for a missing answer, and a few wild values.

A long tail is not wild. In a tail of any length the logarithms of the largest values follow each
other at steps that are exponential, once each is multiplied by its rank (Rényi, 1953). A wild value
lies beyond a step that is far longer than the next ones make likely.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd

from pcalg_bridge.common import joined
from pcalg_bridge.independence import is_category

from ..inputs import Inputs, Measured
from ..notes import as_note
from ..tables import as_typed, likely_codes
from .doubt import Doubt, any_used

_FALSE_ALARM = 0.003
_LEAST_LEAP = 2  # Times the distance of the next value from the median.
_MOST_WILD, _MOST_WILD_SHARE = 30, 0.04
_FEW_COLUMNS = 3
_LEAST_STEPS, _MOST_STEPS = 5, 20  # That show how long the tail is.


def cell_doubts(inputs: Inputs, names: Collection[str]) -> list[Doubt]:
    """One doubt for all columns, since one odd cell can hide another's harm."""
    frame, facts, found = inputs.frame, {}, {}
    notes = (note for note in map(as_note, inputs.notes) if note.kind == "missing codes")
    labelled = [entry for note in notes for entry in note.groups]  # By the file itself.
    for name in names:
        codes = likely_codes(frame[name])
        if not is_category(frame[name].dtype):
            codes = sorted({*codes, *(float(code) for own, code in labelled if own == name)})
        wild = (
            []
            if is_category(frame[name].dtype)
            else _wild(frame[name][~_is_any(frame[name], codes)])
        )
        if codes or wild:
            found[name] = [*codes, *wild]
            rows = _is_any(frame[name], found[name]).sum()
            values = joined([f"{value:.15g}" for value in found[name]], 3).replace(" and ", " or ")
            facts[name] = f"{name} is {values} in {rows:,} row{'s' * (rows > 1)}"
    if not found:
        return []

    def entry(name: str, value: float) -> str:
        """A code of many columns, which no other column holds, is named once for all."""
        coded = [other for other in found if value in found[other]]
        is_common = len(coded) > _FEW_COLUMNS and not (frame.drop(columns=coded) == value).any(
            axis=None
        )
        return f"{'*' if is_common else name}={value:.15g}"

    def without_them() -> Measured:
        gaps = {name: frame[name].mask(_is_any(frame[name], own)) for name, own in found.items()}
        return inputs.read_otherwise(frame.assign(**gaps))

    return [
        Doubt(
            facts,
            ", far from the rest, as a missing code or a slip would be",
            any_used,
            condition="If those cells are missing or wrong",
            remedies={
                name: {"missing": [entry(name, value) for value in own]}
                for name, own in found.items()
            },
            other_reading=without_them,
        )
    ]


def _is_any(column: pd.Series, values: list[float]) -> np.ndarray:
    """Also where single precision has blurred them."""
    if not values:
        return np.zeros(len(column), bool)
    cells = column.astype(float).to_numpy()
    return np.isin(cells, values) | np.isin(
        cells, [float(np.float32(v)) for v in values if v == as_typed(v)]
    )


def _wild(column: pd.Series) -> list[float]:
    cells = column.dropna().to_numpy(float)
    values, counts = np.unique(cells, return_counts=True)
    if len(values) <= 2 * _LEAST_STEPS:
        return []
    middle, most = np.median(cells), max(3, _MOST_WILD_SHARE * len(cells))
    wild: list[float] = []
    for side in (np.flatnonzero(values < middle), np.flatnonzero(values > middle)[::-1]):
        leaps = -np.diff(np.log(np.abs(values[side] - middle)))[: len(side) // 2]
        ranks = counts[side].cumsum()[: len(leaps)]
        is_leap = (leaps > np.log(_LEAST_LEAP)) & (ranks <= most)
        for k in np.flatnonzero(is_leap[:_MOST_WILD])[::-1]:
            step, *others = (ranks * leaps)[k : k + 1 + _MOST_STEPS]
            if (
                len(others) >= _LEAST_STEPS
                and (1 + step / sum(others)) ** -len(others) < _FALSE_ALARM
            ):
                wild += values[side[: k + 1]].tolist()
                break
    return wild
