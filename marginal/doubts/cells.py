"""Cells that may be no measurements: codes for a missing answer, and a few wild values.

A long tail is not wild. In a tail of any length the logarithms of the largest values follow each
other at steps that are exponential, once each is multiplied by its rank (Rényi, 1953). A wild value
lies beyond a step that is far longer than the next ones make likely.
"""

import functools
from collections.abc import Collection

import numpy as np

from pcalg_bridge.common import joined
from pcalg_bridge.independence import is_category

from ..inputs import Inputs, Measured
from ..notes import as_note
from ..patterns import floats
from ..tables import as_typed, likely_codes
from .doubt import Doubt, any_used

_FALSE_ALARM = 0.003
_LEAST_LEAP = 2  # Times the distance of the next value from the median.
_MOST_WILD, _MOST_WILD_SHARE = 30, 0.04
_FEW_COLUMNS = 3
_LEAST_STEPS, _MOST_STEPS = 5, 20  # That show how long the tail is.


def cell_doubts(inputs: Inputs, names: Collection[str]) -> list[Doubt]:
    """One doubt for all columns, since one odd cell can hide another's harm."""
    frame, facts, found, is_odd = inputs.frame, {}, {}, {}
    notes = (note for note in map(as_note, inputs.notes) if note.kind == "missing codes")
    labelled = [entry for note in notes for entry in note.groups]  # By the file itself.
    for name in names:
        codes = likely_codes(frame[name])
        if not is_category(frame[name].dtype):
            codes = sorted({*codes, *(float(code) for own, code in labelled if own == name)})
            cells = floats(frame[name].array)
            codes += _wild(cells[~np.isnan(cells) & ~_is_any(cells, codes)])
        if codes:
            found[name], is_odd[name] = codes, _is_any(floats(frame[name].array), codes)
            rows = int(is_odd[name].sum())
            values = joined([f"{value:.15g}" for value in found[name]], 3, "or")
            facts[name] = f"{name} is {values} in {rows:,} row{'s' * (rows > 1)}"
    if not found:
        return []

    @functools.cache
    def is_common(value: float) -> bool:
        """A code of many columns, which no other column holds, is named once for all."""
        coded = [name for name in found if value in found[name]]
        return len(coded) > _FEW_COLUMNS and not (frame.drop(columns=coded) == value).any(axis=None)

    def without_them() -> Measured:
        gaps = {name: frame[name].mask(rows) for name, rows in is_odd.items()}
        return inputs.read_otherwise(frame.assign(**gaps))

    remedies = {
        name: {"missing": [f"{'*' if is_common(value) else name}={value:.15g}" for value in own]}
        for name, own in found.items()
    }
    meaning = ", far from the rest, as a missing code or a slip would be"
    condition = "If those cells are missing or wrong"
    return [Doubt(facts, meaning, any_used, condition, remedies, without_them)]


def _is_any(cells: np.ndarray, values: list[float]) -> np.ndarray:
    """Also where single precision has blurred them."""
    blurred = [float(np.float32(v)) for v in values if abs(v) < 1e38 and v == as_typed(v)]
    return np.isin(cells, [*values, *blurred]) if values else np.zeros(len(cells), bool)


def _wild(cells: np.ndarray) -> list[float]:
    values, counts = np.unique(cells, return_counts=True)
    if len(values) <= 2 * _LEAST_STEPS:
        return []
    halves = counts.cumsum().searchsorted([(len(cells) - 1) // 2, len(cells) // 2], "right")
    middle, most = values[halves].sum() / 2, max(3, _MOST_WILD_SHARE * len(cells))
    wild: list[float] = []
    for side in (np.flatnonzero(values < middle), np.flatnonzero(values > middle)[::-1]):
        side = side[: min(len(side) // 2, _MOST_WILD + _MOST_STEPS) + 1]
        distances = np.log(np.abs(values[side] - middle))
        leaps, ranks = distances[:-1] - distances[1:], counts[side[:-1]].cumsum()
        is_leap = (leaps > np.log(_LEAST_LEAP)) & (ranks <= most)
        for k in np.flatnonzero(is_leap[:_MOST_WILD])[::-1]:
            step, *others = (ranks * leaps)[k : k + 1 + _MOST_STEPS]
            count = len(others)
            if count >= _LEAST_STEPS and (1 + step / sum(others)) ** -count < _FALSE_ALARM:
                wild += values[side[: k + 1]].tolist()
                break
    return wild
