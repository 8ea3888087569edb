"""The probabilities and effects of an analysis as JSON values."""

import math
from typing import Any

import numpy as np

from ...claims import Answers, Effect
from .fields import NONE, field, pack, require, unpack

_TEXT, _NUMBER = (str, NONE), (float, NONE)
_EFFECT = {
    "cause": str,
    "cause_level": _TEXT,
    "effect": str,
    "effect_level": _TEXT,
    "size": _NUMBER,
    "size_low": _NUMBER,
    "size_high": _NUMBER,
    "adjusted_for": [str],
    "reference_level": _TEXT,
    "robustness": _NUMBER,
    "rows": int,
    "in_deviations": _NUMBER,
    "note": str,
}


def encode_answers(answers: Answers) -> dict[str, Any]:
    return {
        "probability": pack(answers.probability, "<f8"),
        "withheld": answers.withheld,
        "unfamiliar": answers.unfamiliar,
        "notes": answers.notes,
        "effects": [_encode_effect(row) for row in answers.effects],
    }


def decode_answers(stored: dict[str, Any], nodes: tuple[str, ...]) -> Answers:
    """The inverse of `encode_answers`. Call it within `reading`."""
    probability = unpack(stored, "probability", "<f8", len(nodes), len(nodes))
    given = probability[~np.isnan(probability)]
    require(((given >= 0) & (given <= 1)).all(), "'probability' is misshapen")
    return Answers(
        probability,
        field(stored, "withheld", _TEXT),
        tuple(field(stored, "unfamiliar", [str])),
        tuple(_decode_effect(row, nodes) for row in field(stored, "effects", [dict])),
        tuple(field(stored, "notes", [str])),
    )


def _encode_effect(row: Effect) -> dict[str, Any]:
    values = row._asdict()
    for name, form in _EFFECT.items():
        if form == _NUMBER and not math.isfinite(values[name]):
            values[name] = None
    return values


def _decode_effect(stored: dict[str, Any], nodes: tuple[str, ...]) -> Effect:
    values = {name: field(stored, name, form) for name, form in _EFFECT.items()}
    for name, form in _EFFECT.items():
        if form == _NUMBER and values[name] is None:
            values[name] = math.nan
    row = Effect(**values | {"adjusted_for": tuple(values["adjusted_for"])})
    pair = {row.cause, row.effect}
    require(len(pair) == 2 and pair <= set(nodes), "an effect is not of two columns")
    has_interval = row.size_low <= row.size_high and row.in_deviations > 0
    has_nothing = all(map(math.isnan, (row.size, row.size_low, row.size_high)))
    require(has_interval or has_nothing, "an effect's interval is misshapen")
    return row
