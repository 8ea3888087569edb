"""An analysis as ``result.json``, which alone restores it. See docs/reference/formats.md.

The answers, the DAG's check, the knowledge and the settings are stored by their annotations, so a
new field with a default needs no change here. An earlier file opens with that default.
"""

import json
import os
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from pcalg_bridge import Knowledge
from pcalg_bridge.common import PathLike
from pcalg_bridge.graphs import check_names, json_graph

from ...claims import VERDICTS, Answers
from ...dag import DagCheck
from ...engine import Evidence
from ...learners import Settings
from ...notes import Note, as_note
from ...output import CONVERTER, array, field, opened, pack, recover, require, unpack, within
from ...scores import METRICS, Run
from ..findings import Findings, Verdicts
from .checks import Nodes, check_findings
from .fits import decode_fits, encode_fits
from .migrations import Stored, earlier_verdicts, kind_today, upgraded

FORMAT_VERSION = 5
_GROUPS = ("fits", "reordered", "unaided")
_PLAIN = ("source", "date", "versions", "rows", "verification", "confirmed", "first_format")
_OWN_KEYS = {
    *("format_version", "failed_fits", "data_notes", "pag", "knowledge", "truth", "truth_covers"),
    *("abs_correlation", "evidence", "answers", "second", "risks", "dag_check", "verdicts"),
    *(*_PLAIN, *_GROUPS, *METRICS),
}  # Every other key is a setting.
_OF_A_NOTE = {"kind": str, "long": str, "short": str, "columns": list[str]}
_OF_A_NOTE |= {"groups": list[list[str]], "flags": str}


def encode(result: Findings) -> Stored:
    accuracy = {}
    if result.accuracy is not None:
        accuracy = json.loads(result.accuracy.table.to_json(double_precision=15))
    return {
        "format_version": FORMAT_VERSION,
        **{name: getattr(result, name) for name in _PLAIN},
        **result.settings,
        "failed_fits": sum(fit.relations is None for fit in result.fits),
        "data_notes": list(map(_encode_note, result.data_notes)),
        **accuracy,
        "pag": json_graph.to_dict(result.pag),
        "knowledge": CONVERTER.unstructure(result.knowledge),
        "truth": _zeros_and_ones(result.truth),
        "truth_covers": _zeros_and_ones(result.truth_covers),
        "abs_correlation": CONVERTER.unstructure(result.abs_correlation.tolist()),
        "evidence": result.evidence and _encode_evidence(result.evidence),
        "answers": result.answers and _encode_answers(result.answers),
        "verdicts": {
            "names": VERDICTS,
            "places": pack(result.verdicts, "i1"),
            "assumes_no_confounder": pack(result.assumes_no_confounder, "i1"),
        },
        "dag_check": CONVERTER.unstructure(result.checked_dag),
        "second": result.second and _encode_run(result.second),
        **{group: encode_fits(getattr(result, group), result.pag.nodes) for group in _GROUPS},
    }


def load(path: PathLike) -> Findings:
    """All of it is checked, so that nothing fails later."""
    # Path.is_dir raises on a name that is too long. Reading it names the cause.
    path = Path(path, "result.json") if os.path.isdir(path) else Path(path)  # noqa: PTH112
    recover(path.parent)
    advice = "Restore it from a copy, or run the analysis again with --overwrite."
    with opened(path, FORMAT_VERSION, advice) as stored:
        nodes = check_names(field(stored["pag"], "nodes", list[str]))
        stored = upgraded(stored)
        result = Findings(**_fields(stored, nodes))
        check_findings(result, nodes)
        if stored["format_version"] < 5:
            saved = earlier_verdicts(result, stored)
        else:
            saved = _decode_verdicts(stored["verdicts"], len(nodes))
    object.__setattr__(result, "saved_verdicts", saved)  # A copy would count the fits again.
    return result


def _fields(stored: Stored, nodes: Nodes) -> dict[str, Any]:
    count, types = len(nodes), get_type_hints(Findings)
    knowledge = field(stored, "knowledge", Knowledge | None)
    evidence, answers, second = (stored[key] for key in ("evidence", "answers", "second"))
    return {
        **{name: field(stored, name, types[name]) for name in _PLAIN},
        **{group: decode_fits(stored[group], nodes) for group in _GROUPS},
        "settings": _settings(stored),
        "data_notes": field(stored, "data_notes", tuple[Note, ...]),
        "abs_correlation": np.array(stored["abs_correlation"], float),
        "truth": _booleans(stored, "truth", count, count),
        "truth_covers": _booleans(stored, "truth_covers", count),
        "knowledge": knowledge,
        "evidence": None if evidence is None else _decode_evidence(evidence, count),
        "answers": None if answers is None else _decode_answers(answers, count),
        "second": None if second is None else _decode_run(second, nodes, knowledge),
        "checked_dag": field(stored, "dag_check", DagCheck | None),
    }


def _settings(stored: Stored) -> dict[str, Any]:
    types = get_type_hints(Settings)
    settings = {
        key: field(stored, key, types.get(key, Any)) for key in stored if key not in _OWN_KEYS
    }
    if settings["options"] is not None:
        for key, kind in {"variant": str, "test": str, "alpha": float}.items():
            require(type(settings["options"][key]) is kind, f"{key!r} is misshapen")
    return settings


def _encode_run(run: Run) -> Stored:
    return {"settings": run.settings.to_dict(), "fits": encode_fits(run.fits, run.nodes)}


def _decode_run(stored: Stored, nodes: Nodes, knowledge: Knowledge | None) -> Run:
    settings = Settings.from_dict(_settings(stored["settings"]))
    return Run(decode_fits(stored["fits"], nodes), settings, knowledge)


def _encode_answers(answers: Answers) -> Stored:
    return CONVERTER.unstructure(answers) | {"probability": pack(answers.probability, "<f8")}


def _decode_answers(stored: Stored, count: int) -> Answers:
    probability = unpack(stored, "probability", "<f8", count, count)
    return CONVERTER.structure(stored | {"probability": probability}, Answers)


def _decode_verdicts(stored: Stored, count: int) -> Verdicts:
    """They are stored with their names, so that a release may add some."""
    today = np.array([VERDICTS.index(name) for name in stored["names"]], int)
    places = unpack(stored, "places", "i1", count, count)
    assumes = unpack(stored, "assumes_no_confounder", "i1", count, count)
    require(within(places, 0, len(today)) and within(assumes, 0, 2), "'verdicts' is misshapen")
    return Verdicts(today[places], assumes.astype(bool))


def _zeros_and_ones(values: np.ndarray | None) -> Any:
    return None if values is None else np.asarray(values, int).tolist()


def _booleans(stored: Stored, key: str, *shape: int) -> np.ndarray | None:
    return None if stored[key] is None else array(stored, key, int, (0, 1), *shape).astype(bool)


def _encode_evidence(evidence: Evidence) -> Stored:
    return {
        "set_rows": len(evidence.sets),
        "vote_rows": len(evidence.votes),
        "sets": pack(evidence.sets, "<i4"),
        "votes": pack(evidence.votes, "<i8"),
        "p_values": pack(evidence.p_values, "<f8"),
        "reasons": pack(evidence.reasons, "<i4"),
    }


def _decode_evidence(stored: Stored, count: int) -> Evidence:
    set_rows, vote_rows = (field(stored, key, int) for key in ("set_rows", "vote_rows"))
    require(max(set_rows, vote_rows) <= count**3, "'evidence' is too large")
    return Evidence(
        sets=unpack(stored, "sets", "<i4", set_rows, 3),
        p_values=unpack(stored, "p_values", "<f8", count, count),
        votes=unpack(stored, "votes", "<i8", vote_rows, 5),
        reasons=unpack(stored, "reasons", "<i4", count, count, 3),
    )


def _encode_note(text: str) -> Stored:
    return {name: getattr(as_note(text), name) for name in _OF_A_NOTE}


def _decode_note(stored: Stored | Note, _: type) -> Note:
    if isinstance(stored, Note):  # From a migration.
        return stored
    parts = {name: field(stored, name, kind) for name, kind in _OF_A_NOTE.items()}
    return Note(kind_today(parts.pop("kind")), **parts)


CONVERTER.register_unstructure_hook(Note, _encode_note)
CONVERTER.register_structure_hook(Note, _decode_note)
