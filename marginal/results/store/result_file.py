"""An analysis as ``result.json``, which alone restores it. See docs/reference/formats.md."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from pcalg_bridge import Knowledge
from pcalg_bridge.files import PathLike
from pcalg_bridge.graphs import check_names, constrain, json_graph

from ...engine import REASONS, Evidence
from ...learners import Settings
from ...output import (
    NONE,
    SCALAR,
    field,
    pack,
    read_versioned,
    reading,
    recover,
    require,
    unpack,
    within,
)
from ...resampling import Fit
from ...rows import lagged_name
from ...scores import KINDS, METRICS, Run
from ..findings import Findings
from .answers import decode_answers, encode_answers, from_format_3
from .dag import decode_dag_check, encode_dag_check
from .fits import decode_fits, decode_format_1, encode_fits
from .notes import decode_notes, encode_notes, notes_from_text

FORMAT_VERSION = 4
_GROUPS = ("fits", "reordered", "unaided")
_KNOWLEDGE = ("tiers", "forbidden", "required")
_LATER_KNOWLEDGE = {"randomized": [str], "forbidden_edges": [[str]]}
_OWN_KEYS = {
    *("format_version", "first_format", "source", "date", "versions", "rows", "verification"),
    *("failed_fits", "data_notes", "pag", "knowledge", "truth", "truth_covers"),
    *("abs_correlation", "evidence", "confirmed", *METRICS, *_GROUPS),
    *("answers", "second", "risks", "dag_check"),
}  # Every other key is a setting.
_SETTINGS = {
    "options": ({str: SCALAR}, NONE),
    "engine": str,
    "rule": {"extended", "paper"},
    "marginal_sizes": [int],
    "resamples": (int, NONE),
    "seed": int,
}
_LATER_SETTINGS = {
    "keep_order": bool,
    "outcome": (str, NONE),
    "ranked_by": set(KINDS),
    "learner": (str, NONE),
    "missing_cells": int,
    "plain_bootstrap": bool,
    "statistic": str,
    "max_parents": (int, NONE),
    "cluster": (str, NONE),
    "time": (str, NONE),
    "lags": int,
    "clusters": int,
    "node_columns": [str],
    "node_lags": [int],
    "taken_out": [str],
}
_OPTIONS = {"variant": str, "test": str, "alpha": float}


def encode(result: Findings) -> dict[str, Any]:
    accuracy = {}
    if result.accuracy is not None:
        accuracy = json.loads(result.accuracy.table.to_json(double_precision=15))
    correlation, knowledge, nodes = result.abs_correlation, result.knowledge, result.pag.nodes
    return {
        "format_version": FORMAT_VERSION,
        "source": result.source,
        "date": result.date,
        **result.settings,
        "versions": result.versions,
        "rows": result.rows,
        "verification": result.verification,
        "confirmed": result.confirmed,
        "failed_fits": sum(fit.relations is None for fit in result.fits),
        "data_notes": encode_notes(result.data_notes),
        "first_format": result.first_format,
        **accuracy,
        "pag": json_graph.to_dict(result.pag),
        "knowledge": knowledge and vars(knowledge),
        "truth": _zeros_and_ones(result.truth),
        "truth_covers": _zeros_and_ones(result.truth_covers),
        "abs_correlation": np.where(np.isnan(correlation), np.array(None), correlation).tolist(),
        "evidence": result.evidence and _encode_evidence(result.evidence),
        "answers": result.answers and encode_answers(result.answers),
        "dag_check": result.checked_dag and encode_dag_check(result.checked_dag),
        "second": result.second and _encode_run(result.second),
        **{group: encode_fits(getattr(result, group), nodes) for group in _GROUPS},
    }


def load(path: PathLike) -> dict[str, Any]:
    """The fields of the saved `Findings`, all checked, so that nothing fails later."""
    path = Path(path, "result.json") if _is_folder(Path(path)) else Path(path)
    recover(path.parent)
    stored = read_versioned(path, FORMAT_VERSION)
    with reading(path):
        nodes = check_names(field(stored["pag"], "nodes", [str]))
        fields = _common_fields(stored, nodes)
        if stored["format_version"] == 1:
            fits = tuple(decode_format_1(fit, nodes) for fit in field(stored, "fits", [dict]))
            fields |= {"fits": fits, "first_format": True}
        else:
            fields |= _later_fields(stored, nodes)
        if stored["format_version"] >= 3:
            fields |= _answer_fields(stored, nodes, fields["knowledge"])
        if stored["format_version"] >= 4:
            check = field(stored, "dag_check", (dict, NONE))
            fields["checked_dag"] = None if check is None else decode_dag_check(check, nodes)
        _check_fits(fields, nodes)
        return fields


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # Reading it names the cause.
        return False


def _common_fields(stored: dict[str, Any], nodes: tuple[str, ...]) -> dict[str, Any]:
    square = (len(nodes), len(nodes))
    correlation = np.array(field(stored, "abs_correlation", [list]), float)
    sound = correlation.shape == square and not np.isinf(correlation).any()
    require(sound, "'abs_correlation' is misshapen")
    return {
        "rows": field(stored, "rows", int),
        "settings": _settings(stored, nodes),
        "versions": field(stored, "versions", {str: str}),
        "verification": field(stored, "verification", {str: int}),
        "data_notes": _data_notes(stored),
        "abs_correlation": correlation,
        "truth": _booleans(stored, "truth", square),
    }


def _data_notes(stored: dict[str, Any]) -> tuple[str, ...]:
    if stored["format_version"] >= 4:
        return decode_notes(stored, "data_notes")
    risks = field(stored, "risks", [dict]) if stored["format_version"] == 3 else []
    return notes_from_text(field(stored, "data_notes", [str]), risks)


def _later_fields(stored: dict[str, Any], nodes: tuple[str, ...]) -> dict[str, Any]:
    knowledge = None
    known = field(stored, "knowledge", (dict, NONE))
    if known is not None:
        parts = (field(known, part, [[str]]) for part in _KNOWLEDGE)
        later = {k: field(known, k, kind) for k, kind in _LATER_KNOWLEDGE.items() if k in known}
        knowledge = Knowledge(*parts, **later, notes=tuple(field(known, "notes", [str])))
        constrain(knowledge, nodes)
    evidence = field(stored, "evidence", (dict, NONE))
    return {
        **{group: decode_fits(stored[group], nodes) for group in _GROUPS},
        **{key: field(stored, key, (str, NONE)) for key in ("source", "date")},
        "knowledge": knowledge,
        "evidence": None if evidence is None else _decode_evidence(evidence, len(nodes)),
        "truth_covers": _booleans(stored, "truth_covers", (len(nodes),)),
        "confirmed": field(stored, "confirmed", (bool, NONE)),
        "first_format": field(stored, "first_format", bool),
    }


def _answer_fields(
    stored: dict[str, Any], nodes: tuple[str, ...], knowledge: Knowledge | None
) -> dict[str, Any]:
    answers, second = (field(stored, key, (dict, NONE)) for key in ("answers", "second"))
    if answers is not None and stored["format_version"] == 3:
        answers = from_format_3(answers)
    has_model = answers is not None and answers["withheld"] is None
    require(second is not None or not has_model, "its probabilities do not match its runs")
    return {
        "answers": None if answers is None else decode_answers(answers, nodes),
        "second": None if second is None else _decode_run(second, nodes, knowledge),
    }


def _encode_run(run: Run) -> dict[str, Any]:
    return {"settings": run.settings.to_dict(), "fits": encode_fits(run.fits, run.nodes)}


def _decode_run(stored: dict[str, Any], nodes: tuple[str, ...], known: Knowledge | None) -> Run:
    fits = decode_fits(stored["fits"], nodes)
    _check_fits({"fits": fits}, nodes)
    return Run(fits, Settings.from_dict(_settings(field(stored, "settings", dict), nodes)), known)


def _settings(stored: dict[str, Any], nodes: tuple[str, ...]) -> dict[str, Any]:
    forms = _SETTINGS | _LATER_SETTINGS
    settings = {
        key: field(stored, key, forms.get(key, (SCALAR, [SCALAR], {str: SCALAR})))
        for key in dict.fromkeys([*stored, *_SETTINGS])
        if key not in _OWN_KEYS
    }
    if settings["options"] is not None:
        for key, form in _OPTIONS.items():
            field(settings["options"], key, form)
    require(settings.get("outcome") in (None, *nodes), "the outcome is no column")
    columns, lags = settings.get("node_columns", []), settings.get("node_lags", [])
    is_whole = len(columns) == len(lags) in (0, len(nodes)) and set(columns) <= set(nodes)
    require(is_whole and min(lags, default=0) >= 0, "the lags are misshapen")
    if columns:
        present = {column for column, lag in zip(columns, lags, strict=True) if not lag}
        is_named = tuple(map(lagged_name, columns, lags)) == nodes and present == set(columns)
        require(is_named, "the lags are not those of the variables")
    return settings


def _check_fits(fields: dict[str, Any], nodes: tuple[str, ...]) -> None:
    def kinds(fits: tuple[Fit, ...]) -> set[str]:
        return {fit.kind for fit in fits}

    fits, reordered, unaided = (fields.get(group, ()) for group in _GROUPS)
    require(fits and fits[0].relations is not None, "it lacks the fit of the full table")
    sound = kinds(fits[:1] + unaided[:1]) == {"full"} and kinds(reordered) <= {"reordered"}
    require(sound and kinds(fits[1:] + unaided[1:]) <= set(KINDS), "a fit is of the wrong kind")
    whole = (*fits[:1], *unaided[:1], *reordered)
    require(all(fit.variables == nodes for fit in whole), "a full fit lacks a column")
    require(all(fit.skipped_tests >= 0 for fit in fits), "'skipped_tests' is negative")


def _zeros_and_ones(values: np.ndarray | None) -> Any:
    return None if values is None else np.asarray(values, int).tolist()


def _booleans(stored: dict[str, Any], key: str, shape: tuple[int, ...]) -> np.ndarray | None:
    if stored[key] is None:
        return None
    values = np.array(field(stored, key, [[int]] if len(shape) == 2 else [int]), int)
    require(values.shape == shape and within(values, 0, 2), f"{key!r} is misshapen")
    return values.astype(bool)


def _encode_evidence(evidence: Evidence) -> dict[str, Any]:
    return {
        "set_rows": len(evidence.sets),
        "vote_rows": len(evidence.votes),
        "sets": pack(evidence.sets, "<i4"),
        "votes": pack(evidence.votes, "<i8"),
        "p_values": pack(evidence.p_values, "<f8"),
        "reasons": pack(evidence.reasons, "<i4"),
    }


def _decode_evidence(stored: dict[str, Any], count: int) -> Evidence:
    set_rows, vote_rows = (field(stored, key, int) for key in ("set_rows", "vote_rows"))
    require(max(set_rows, vote_rows) <= count**3, "'evidence' is too large")
    sets = unpack(stored, "sets", "<i4", set_rows, 3)
    votes = unpack(stored, "votes", "<i8", vote_rows, 5)
    reasons = unpack(stored, "reasons", "<i4", count, count, 3)
    sound = within(sets, 0, count) and within(votes[:, :3], 0, count) and within(votes, 0, np.inf)
    sound = sound and within(reasons[..., 0], 0, len(REASONS))
    require(sound and within(reasons[..., 1:], -1, count), "'evidence' is misshapen")
    return Evidence(sets, unpack(stored, "p_values", "<f8", count, count), votes, reasons)
