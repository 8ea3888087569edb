"""Stored results. The files in tests/stored/ stand for a release's, and are never rewritten."""

import base64
import itertools
import json
import math
import random
import shutil
import sys
import tracemalloc
import zlib
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pytest
from handmade import analysis, changed, fit
from helpers import ROOT, mutate
from pandas.testing import assert_frame_equal

from marginal import Fit, Study, load_result, replicate
from marginal._analysis import findings_of
from marginal.engine import Evidence
from marginal.output import CONVERTER, field, reading
from marginal.results.store.fits import decode_fits, encode_fits
from pcalg_bridge import PAG, InputError, Knowledge, read_pag
from pcalg_bridge.common import write_atomically

STORED = ROOT / "tests" / "stored"
RESULTS = sorted(path.parent for path in STORED.rglob("result.json"))
OF_A_STUDY = (STORED / "1" / "auc.csv", STORED / "2" / "study_auc.csv")
VERSION_1 = STORED / "1"
VERSION_2 = VERSION_1.with_name("2")
VERSION_3 = VERSION_1.with_name("3")
VERSION_4 = VERSION_1.with_name("4")


def described(fit):
    claims = fit.relations
    graph = claims and (claims.pag.nodes, claims.pag, claims.pag.ambiguous, claims.matrix.tolist())
    return vars(fit) | {"relations": graph}


@pytest.fixture(scope="module")
def every_field():
    full = fit("full", "abcd", "a o-o b", "b o-o c", ambiguous=["abc"])
    joint = replace(fit("joint", "acd", "a --> d"), order=tuple("dac"), verified=False)
    fits = (full, replace(fit("marginal", "abd", "a o-> b"), skipped_tests=2), joint)
    result = analysis(
        *fits,
        settings={"outcome": "d", "keep_order": False, "missing_cells": 3, "learner": None},
        knowledge=Knowledge([["a"], ["d", "absent"]], [("b", "d")], notes=("Read so.",)),
        evidence=Evidence(
            np.array([[0, 2, 1]]),
            np.where(full.relations.pag.amat, np.nan, 1 / 3),
            np.array([[0, 1, 2, 1, 1]]),
            np.tile([0, -1, -1], (4, 4, 1)),
        ),
        reordered=(replace(full, kind="reordered", order=tuple("dcba")),),
        unaided=(full, joint),
        truth=np.triu(np.ones((4, 4), bool), 1),
        truth_covers=np.array([1, 1, 0, 1], bool),
        source="table.csv",
        date="2026-01-02",
    )
    return changed(result, fits=(*result.fits, Fit("bootstrap", tuple("abcd"), None, "failed")))


def test_every_field_is_stored(every_field, tmp_path):
    every_field.save(tmp_path)
    loaded = load_result(tmp_path)
    names = {*findings_of(every_field).__dataclass_fields__, "verdicts", "assumes_no_confounder"}
    for name in names - {"saved_verdicts"}:
        before, after = (getattr(findings_of(each), name) for each in (every_field, loaded))
        if name in ("fits", "reordered", "unaided"):
            before, after = list(map(described, before)), list(map(described, after))
        elif name in ("evidence", "knowledge"):
            before, after = vars(before), vars(after)
        np.testing.assert_equal(after, before)


def test_any_fits_can_be_stored(every_field):
    for fits in ((), every_field.fits[1:]):
        stored = json.loads(json.dumps(encode_fits(fits, "abcd")))
        assert list(map(described, decode_fits(stored, "abcd"))) == list(map(described, fits))


def test_a_saved_result_loads_whole(result, tmp_path):
    result.save(tmp_path / "first")
    loaded = load_result(tmp_path / "first")
    assert [fit.relations.pag for fit in loaded.fits] == [fit.relations.pag for fit in result.fits]
    loaded.save(tmp_path / "second")
    for path in (tmp_path / "first").iterdir():
        assert (tmp_path / "second" / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("folder", RESULTS, ids=lambda path: str(path.relative_to(STORED)))
def test_a_stored_result_gives_every_cell_that_its_release_wrote(folder, tmp_path):
    load_result(folder).save(tmp_path / "once")
    load_result(tmp_path / "once").save(tmp_path / "twice")
    paths = [path for path in folder.glob("*.csv") if path not in OF_A_STUDY]
    assert paths
    for path, again in itertools.product(paths, ("once", "twice")):
        stored, written = (read_cells(each) for each in (path, tmp_path / again / path.name))
        if "ranking" in stored:  # A release may score one more.
            written = written[written["ranking"].isin(stored["ranking"])].reset_index(drop=True)
        assert_frame_equal(written[stored.columns], stored, obj=path.name)


def read_cells(path):
    """As text, but for the formulas that release 8a14099 left unescaped."""
    cells = pd.read_csv(path, dtype=str, keep_default_na=False)
    return cells.replace("^'", "", regex=True) if path.name == "dag_check.csv" else cells


def test_stored_verdicts_outlast_a_change_of_the_rules(tmp_path, monkeypatch):
    load_result(VERSION_4 / "learned").save(tmp_path)
    folders = (tmp_path, VERSION_3 / "learned", VERSION_4 / "cohort")
    saved = [pd.read_csv(folder / "claims.csv") for folder in folders]
    rules = sys.modules["marginal.claims.verdicts"]
    monkeypatch.setattr(rules, "LIKELY", 0)
    monkeypatch.setattr(rules, "OPEN", 0)
    names = ["verdict", "assumes_no_confounder"]
    for folder, claims in zip(folders, saved, strict=True):
        loaded = load_result(folder)
        assert_frame_equal(loaded.claims[names], claims[names])
        assert not changed(loaded, saved_verdicts=None).claims[names].equals(claims[names])


class Bound(NamedTuple):
    low: float = math.nan
    high: float = math.inf
    rows: int = 0


@dataclass(frozen=True)
class Grown:
    name: str
    bounds: tuple[Bound, ...] = ()
    best: Bound | None = None
    pair: tuple[str, float] | None = None
    many: tuple[Bound, ...] | None = None
    kind: Literal["risk", "odds"] = "risk"
    sure: bool = False


def test_a_record_is_stored_by_its_annotations():
    bound = Bound(np.float64(0.5), -math.inf, np.int64(3))
    grown = Grown("a", (Bound(), bound), bound, ("b", math.nan), (bound,), "odds", np.True_)
    stored = json.loads(json.dumps({"it": CONVERTER.unstructure(grown)}, allow_nan=False))
    assert stored["it"]["bounds"][0] == {"low": None, "high": "inf", "rows": 0}
    assert field(stored, "it", Grown) == grown
    assert field({"it": {"name": "a"}}, "it", Grown) == Grown("a")


@pytest.mark.parametrize(
    "part", [{"name": 1}, {"bounds": ""}, {"best": {"low": "1"}}, {"kind": "x"}, {"sure": 1}]
)
def test_a_field_of_another_type_is_damage(part):
    with pytest.raises(InputError), reading("file"):
        field({"it": {"name": "a"} | part}, "it", Grown)


def test_version_1_result(tmp_path):
    loaded, ranking = load_result(VERSION_1 / "result.json"), pd.read_csv(VERSION_1 / "ranking.csv")
    loaded.save(tmp_path)
    assert (tmp_path / "ranking.csv").read_bytes() == (VERSION_1 / "ranking.csv").read_bytes()
    for table in (loaded.ranking, load_result(tmp_path).ranking):
        assert_frame_equal(table, ranking, check_dtype=False)
    assert (
        len(loaded.failures) == json.loads((VERSION_1 / "result.json").read_text())["failed_fits"]
    )
    assert loaded.pag == read_pag(VERSION_1 / "graph.json") != PAG.from_edges([], loaded.pag.nodes)


def test_version_2_result():
    loaded = load_result(VERSION_2)
    assert (findings_of(loaded).source, loaded.knowledge.tiers[0]) == ("table.csv", ("age", "sex"))
    reordered, unaided = findings_of(loaded).reordered, findings_of(loaded).unaided
    assert (len(reordered), len(unaided)) == (20, 31)
    assert findings_of(loaded).backward_claims == (0, 22, 30)
    assert "They test as independent given dose" in loaded.explain("age", "größe")
    assert loaded.claims["probability"].isna().all() and loaded.effects.empty


def test_version_3_result(tmp_path):
    loaded = load_result(VERSION_3)
    loaded.save(tmp_path)
    assert loaded.knowledge.randomized == ("arm",)
    assert loaded.knowledge.forbidden_edges == (("age", "pain"),)
    assert "A fifth or more of the cells" in loaded.explain("größe", "pain")
    np.testing.assert_equal(
        findings_of(load_result(tmp_path)).second.dags, findings_of(loaded).second.dags
    )
    assert findings_of(loaded).second.dags.shape == (50, 5, 5)


def test_version_4_result():
    loaded = load_result(VERSION_4)
    assert str(loaded).startswith("dose lowers pain one step later")
    assert "effect of dose on pain" in loaded.methods and "40 clusters" in loaded.methods
    kinds = {note.kind: note for note in findings_of(loaded).notes}
    assert kinds["losses"].touches("arm", "größe") and not kinds["losses"].touches("arm", "pain")


def test_version_1_checkpoints(tmp_path):
    shutil.copytree(VERSION_1 / "checkpoints", tmp_path / "checkpoints")
    study = Study(variables=6, densities=(0.4,), graphs=2, resamples=5, variants=("mfci",))
    before = {path: path.stat().st_ino for path in (tmp_path / "checkpoints").iterdir()}
    stored = pd.read_csv(VERSION_1 / "auc.csv")
    assert_frame_equal(replicate(tmp_path, study, n_jobs=1).auc[stored.columns], stored)
    assert {path: path.stat().st_ino for path in (tmp_path / "checkpoints").iterdir()} == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "damaged.*Restore it"),
        ('{"format_version": 1}', "damaged .it lacks 'pag'.*Restore it"),
        ('{"format_version": "1"}', "damaged"),
        ('{"format_version": 99}', "newer"),
        pytest.param('{"a":' * 400 + "1" + "}" * 400, "damaged", id="nested"),
        pytest.param("[" * 200_000, "damaged", id="unclosed"),
    ],
)
def test_an_unreadable_result_is_named(content, cause, tmp_path):
    (tmp_path / "result.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        load_result(tmp_path)


@pytest.fixture(scope="module")
def documents(every_field, tmp_path_factory):
    every_field.save(folder := tmp_path_factory.mktemp("stored"))
    load_result(VERSION_4 / "cohort").save(folder / "cohort")
    places = (VERSION_1, folder, VERSION_3, VERSION_4, folder / "cohort")
    return [(place / "result.json").read_text() for place in places]


@pytest.mark.parametrize(("version", "key"), [(1, "amat"), (2, "cells")])
def test_a_packed_field_is_not_expanded_past_its_size(documents, version, key, tmp_path):
    stored = json.loads(documents[version - 1])
    fits = stored["fits"][0] if version == 1 else stored["fits"]
    fits[key] = base64.b64encode(zlib.compress(bytes(30_000_000))).decode()
    (tmp_path / "result.json").write_text(json.dumps(stored))
    tracemalloc.start()
    with pytest.raises(InputError, match=f"damaged .'{key}' has the wrong size"):
        load_result(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000


@pytest.mark.parametrize("trials", [40, pytest.param(10_000, marks=pytest.mark.slow)])
def test_a_mutated_result_is_refused_or_wholly_usable(documents, trials, tmp_path):
    rng, refused = random.Random(trials), 0
    for trial in range(trials):
        stored = mutate(json.loads(documents[trial % len(documents)]), rng)
        (tmp_path / "result.json").write_text(json.dumps(stored))
        try:
            loaded = load_result(tmp_path)
        except InputError:
            refused += 1
            continue
        f"{loaded} {loaded.explain(*loaded.pag.nodes[:2])} {loaded._repr_html_()}".encode()
        loaded.save(tmp_path / "again", overwrite=True)
        assert load_result(tmp_path / "again").ranking.equals(loaded.ranking)
    assert 0.3 * trials < refused < trials


def test_a_name_that_is_no_valid_unicode_is_saved_whole(documents, tmp_path):
    stored = json.loads(documents[0])
    stored["pag"]["nodes"][0] = "\ud800"
    (tmp_path / "result.json").write_text(json.dumps(stored))
    load_result(tmp_path).save(tmp_path / "again")
    assert load_result(tmp_path / "again").pag.nodes[0] == "\ud800"


def test_a_failed_write_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "file", "earlier")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space"):
        write_atomically(tmp_path / "file", "later")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
