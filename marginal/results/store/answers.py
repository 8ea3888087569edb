"""The probabilities, effects and estimates of an analysis as JSON values."""

import math
from typing import Any

import numpy as np

from pcalg_bridge.notes import Note

from ...claims import Answers
from ...effects import ADJUSTMENTS, Confounder, Effect, Estimates, LeftOut, Way
from ...output import NONE, field, pack, require, unpack
from .notes import decode_notes, encode_notes, notes_from_text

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
    "other_arms": [str],
}
_ROLES = ("found_earlier", "later", "unsettled")
_MODEL_OF_FORMAT_3 = "logistic-1"
_NO_ESTIMATE_KEPT = "the release that made this result kept no estimate where the interval holds 0"
_OLD_INTERVALS = Note(
    "earlier note",
    "The release that made this result assumed equal variances and used complete rows, so its "
    "intervals can be too narrow. Run the analysis again to get robust ones.",
    "These intervals assume equal variances and use complete rows: run the analysis again.",
)


def encode_answers(answers: Answers) -> dict[str, Any]:
    return {
        "probability": pack(answers.probability, "<f8"),
        "withheld": answers.withheld,
        "model": answers.model,
        "robust": answers.robust,
        "notes": encode_notes(answers.notes),
        "effects": [_encode_effect(row) for row in answers.effects],
        "estimates": answers.estimates and _encode_estimates(answers.estimates),
    }


def decode_answers(stored: dict[str, Any], nodes: tuple[str, ...]) -> Answers:
    """The inverse of `encode_answers`. Call it within `reading`."""
    probability = unpack(stored, "probability", "<f8", len(nodes), len(nodes))
    given = probability[~np.isnan(probability)]
    require(((given >= 0) & (given <= 1)).all(), "'probability' is misshapen")
    estimates = field(stored, "estimates", (dict, NONE))
    return Answers(
        probability=probability,
        withheld=field(stored, "withheld", _TEXT),
        effects=_decode_effects(stored, nodes),
        notes=decode_notes(stored, "notes"),
        model=field(stored, "model", _TEXT),
        estimates=None if estimates is None else _decode_estimates(estimates, nodes),
        robust=field(stored, "robust", bool),
    )


def from_format_3(stored: dict[str, Any]) -> dict[str, Any]:
    """The answers of format 3, as format 4 stores them."""
    texts, differences = field(stored, "notes", [str]), field(stored, "unfamiliar", [str])
    notes = list(notes_from_text(texts))
    if differences:
        text = "Doubt the probabilities: this table is unlike any that their model saw, since "
        notes.insert(0, Note("unfamiliar table", f"{text}{', and '.join(differences)}."))
    effects = [row | {"other_arms": []} for row in field(stored, "effects", [dict])]
    for row in effects:
        if row["size"] is None and row["size_low"] is not None:
            row["note"] = _NO_ESTIMATE_KEPT  # It blamed the resamples, whatever the reason.
    if effects:
        notes.append(_OLD_INTERVALS)
    return stored | {
        "model": _MODEL_OF_FORMAT_3 if stored["withheld"] is None else None,
        "robust": False,
        "notes": encode_notes(notes),
        "effects": effects,
        "estimates": None,
    }


def _encode_effect(row: Effect) -> dict[str, Any]:
    values = row._asdict()
    for name, form in _EFFECT.items():
        if form == _NUMBER and not math.isfinite(values[name]):
            values[name] = None
    return values


def _decode_effects(stored: dict[str, Any], nodes: tuple[str, ...]) -> tuple[Effect, ...]:
    return tuple(_decode_effect(row, nodes) for row in field(stored, "effects", [dict]))


def _decode_effect(stored: dict[str, Any], nodes: tuple[str, ...]) -> Effect:
    values = {name: field(stored, name, form) for name, form in _EFFECT.items()}
    for name, form in _EFFECT.items():
        if form == _NUMBER and values[name] is None:
            values[name] = math.nan
        elif form == [str]:
            values[name] = tuple(values[name])
    row = Effect(**values)
    _require_a_pair(row.cause, row.effect, nodes)
    has_interval = row.size_low <= row.size_high and row.in_deviations > 0
    has_nothing = all(map(math.isnan, (row.size, row.size_low, row.size_high)))
    require(has_interval or has_nothing, "an effect's interval is misshapen")
    return row


def _encode_estimates(estimates: Estimates) -> dict[str, Any]:
    return vars(estimates) | {
        "ways": [
            way._asdict() | {"effects": [_encode_effect(row) for row in way.effects]}
            for way in estimates.ways
        ],
        "left_out": [each._asdict() for each in estimates.left_out],
        "strongest": estimates.strongest and estimates.strongest._asdict(),
    }


def _decode_estimates(stored: dict[str, Any], nodes: tuple[str, ...]) -> Estimates:
    ways = tuple(
        Way(
            adjustment=field(way, "adjustment", set(ADJUSTMENTS)),
            effects=_decode_effects(way, nodes),
            differs_by=field(way, "differs_by", _TEXT),
        )
        for way in field(stored, "ways", [dict])
    )
    require(ways and all(way.effects for way in ways), "an estimate has no rows")
    exposure, outcome = field(stored, "exposure", str), field(stored, "outcome", str)
    _require_a_pair(exposure, outcome, nodes)
    strongest = field(stored, "strongest", (dict, NONE))
    if strongest is not None:
        strongest = Confounder(
            column=field(strongest, "column", str),
            of_exposure=field(strongest, "of_exposure", float),
            of_outcome=field(strongest, "of_outcome", float),
        )
    return Estimates(
        exposure=exposure,
        outcome=outcome,
        ways=ways,
        **{role: tuple(field(stored, role, [str])) for role in _ROLES},
        left_out=tuple(
            LeftOut(field(each, "column", str), field(each, "size", float))
            for each in field(stored, "left_out", [dict])
        ),
        over_marginals=tuple(field(stored, "over_marginals", [float])),
        strongest=strongest,
    )


def _require_a_pair(cause: str, effect: str, nodes: tuple[str, ...]) -> None:
    require(cause != effect and {cause, effect} <= set(nodes), "an effect is not of two columns")
