"""A study's settings and finished trials on disk. docs/internals/replication.md gives the format.

Folders of earlier releases resume. A setting that a release lacked counts as the value that it
used. A checkpoint of format version 1 lacks the true PAG, so its DAG is drawn again from the seed,
and must give the stored ancestry and correlations. Nothing is refitted or rewritten.
"""

from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from pcalg_bridge import InputError
from pcalg_bridge.common import listing, write_atomically

from ..output import array, check_folder, field, opened, require, to_json, write_files
from ..resampling import Scheme
from ..scores import Tally
from .settings import Study, schemes_of
from .trial import Trial, baseline, simulated
from .truth import TRUTHS, truths_of

FORMAT_VERSION = 2
SETTINGS = "settings.json"
# For each earlier version, the settings that it lacks, with the values that its release used.
_LACKING: dict[int, dict[str, Any]] = {
    1: {"selection_bias": False, "time_limit": None, "shuffle_marginals": False}
}
_MATRICES = ("held", "ancestral", "non_ancestral")


def claim(folder: Path, study: Study) -> None:
    """Give `folder` to this study, unless it belongs to another.

    The time limit alone may differ. It changes no fit that ends, and trials record the others.
    """
    names = [f"{_name(density, study.graphs)}.partial" for density in study.densities]
    check_folder(folder, names, overwrite=True)
    if not (folder / SETTINGS).exists():
        if any(folder.glob("density-*.json")):
            raise InputError(
                f"{folder} holds checkpoints, but not the settings that made them",
                f"Restore {SETTINGS} from a copy, or choose another folder.",
            )
        document = {"format_version": FORMAT_VERSION, "settings": asdict(study)}
        write_files(folder, {SETTINGS: to_json(document)}, overwrite=False)
    ours = asdict(study)
    theirs = asdict(replace(_load_settings(folder / SETTINGS), time_limit=study.time_limit))
    changes = [
        f"{name} is {theirs[name]} there and {value} here"
        for name, value in ours.items()
        if theirs[name] != value
    ]
    if changes:
        raise InputError(
            f"{folder.parent} holds a study with other settings: {listing(changes)}",
            "Choose another folder.",
        )


def save(folder: Path, trial: Trial) -> None:
    document = {
        "format_version": FORMAT_VERSION,
        "density": trial.density,
        "graph": trial.graph,
        "versions": trial.versions,
        "verified": trial.verified,
        "timed_out_after": trial.timed_out_after,
        **{f"{TRUTHS[name]}truth": m.astype(int).tolist() for name, m in trial.truths.items()},
        "abs_correlation": trial.abs_correlation.tolist(),
        "full": {variant: matrix.tolist() for variant, matrix in trial.full.items()},
        "tallies": [
            {"variant": variant, **scheme._asdict(), "fits": counts.fits, "failed": counts.failed}
            | {name: getattr(counts, name).tolist() for name in _MATRICES}
            for variant, by_scheme in trial.tallies.items()
            for scheme, counts in by_scheme.items()
        ],
    }
    write_atomically(folder / _name(trial.density, trial.graph), to_json(document))


def load(folder: Path, study: Study, density: float, graph: int) -> Trial | None:
    """The saved trial, all checked, so that nothing fails later; None if there is none."""
    path = folder / _name(density, graph)
    if not path.exists():
        return None
    advice = "Restore it from a copy, or delete it to fit that DAG again."
    shape = (study.variables, study.variables)
    with opened(path, FORMAT_VERSION, advice) as stored:
        place = field(stored, "density", float), field(stored, "graph", int)
        require(place == (density, graph), "it is the checkpoint of another DAG")
        truth = array(stored, "truth", int, (0, 1), *shape).astype(bool)
        require(not (truth & truth.T).any(), "'truth' has a cycle")
        correlation = array(stored, "abs_correlation", float, (0, 1), *shape)
        if stored["format_version"] == 1:
            revealed, limit = _drawn_again(study, density, graph, truth, correlation), None
        else:
            revealed = array(stored, "pag_truth", int, (0, 1), *shape).astype(bool)
            limit = field(stored, "timed_out_after", float | None)
        require(truth[revealed].all(), "'pag_truth' is not a part of 'truth'")
        tallies = _tallies(field(stored, "tallies", list[dict]), study)
        failed = any(counts.failed for group in tallies.values() for counts in group.values())
        require(limit is None or failed, "it has 'timed_out_after', but no failed fit")
        full = field(stored, "full", dict)
        return Trial(
            density,
            graph,
            {"dag": truth, "pag": revealed},
            correlation,
            {name: array(full, name, int, (-1, 1), *shape) for name in study.variants},
            tallies,
            field(stored, "verified", list[bool]),
            field(stored, "versions", dict[str, str]),
            limit,
        )


def _name(density: float, graph: int) -> str:
    return f"density-{density}-graph-{graph}.json"


def _load_settings(path: Path) -> Study:
    with opened(
        path, FORMAT_VERSION, "Restore it from a copy, or choose another folder."
    ) as stored:
        settings = _LACKING.get(stored["format_version"], {}) | field(stored, "settings", dict)
        # Today's defaults must not fill a gap.
        return Study(**{each.name: settings[each.name] for each in fields(Study)} | settings)


def _drawn_again(
    study: Study, density: float, graph: int, truth: np.ndarray, correlation: np.ndarray
) -> np.ndarray:
    """AnP of the true PAG, which version 1 lacks. Several DAGs share a `truth`, but not a table."""
    table, dag = simulated(study, density, graph)
    truths = truths_of(dag, list(table.columns))
    same = np.array_equal(truths["dag"], truth) and np.allclose(baseline(table), correlation)
    require(same, "its truth or its correlations are not those that its seed gives here")
    return truths["pag"]


def _tallies(entries: list[dict[str, Any]], study: Study) -> dict[str, dict[Scheme, Tally]]:
    found = {(e["variant"], Scheme(e["kind"], e["size"])): _tally(e, study) for e in entries}
    wanted = {(variant, scheme) for variant in study.variants for scheme in schemes_of(study)}
    require(found.keys() == wanted and len(entries) == len(wanted), "'tallies' is misshapen")
    return {v: {scheme: found[v, scheme] for scheme in schemes_of(study)} for v in study.variants}


def _tally(entry: dict[str, Any], study: Study) -> Tally:
    fits, failed = field(entry, "fits", int), field(entry, "failed", int)
    require(min(fits, failed) >= 0 and fits + failed == study.resamples, "its fits do not add up")
    shape = (study.variables, study.variables)
    held, ancestral, non_ancestral = (array(entry, n, int, (0, fits), *shape) for n in _MATRICES)
    sound = (ancestral + non_ancestral <= held).all() and (held == held.T).all()
    require(sound, "its counts do not add up")
    return Tally(held, ancestral, non_ancestral, fits, failed)
