import json
import random
import shutil
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, mutate

from marginal import Study, replicate
from marginal.learners import fci
from marginal.resampling import Workers
from marginal.study import checkpoints, running
from marginal.study.estimates import Estimates
from pcalg_bridge import FitTimeout, InputError

STORED = ROOT / "tests" / "stored"
STUDY = Study(variables=6, densities=(0.4,), graphs=2, resamples=5, variants=("mfci",))
QUICK = replace(STUDY, verify=0)
FIRST = "density-0.4-graph-0.json"
each_version = pytest.mark.parametrize("version", [1, 2])


def run(study, folder):
    return running.run_trials(study, folder, Workers(1, None, False))


def copy_of(version, folder):
    return shutil.copytree(STORED / str(version) / "checkpoints", folder / "checkpoints")


def edit(path, change):
    stored = json.loads(path.read_text())
    change(stored)
    path.write_text(json.dumps(stored))


@pytest.fixture
def no_fits(monkeypatch):
    monkeypatch.setattr(running, "run_trial", lambda *_: pytest.fail("a DAG was fitted"))


@each_version
def test_stored_checkpoints_give_both_truths_without_a_fit(version, tmp_path, no_fits):
    folder = copy_of(version, tmp_path)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    auc = replicate(tmp_path, STUDY, n_jobs=1).auc
    pd.testing.assert_frame_equal(auc, pd.read_csv(STORED / "2" / "study_auc.csv"))
    assert auc["pag_auc"].notna().all()
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_old_study_that_was_stopped_is_finished(tmp_path):
    folder = copy_of(1, tmp_path)
    (folder / FIRST).unlink()
    run(STUDY, folder)
    auc = Estimates(STUDY, run(STUDY, folder)).auc_table()
    pd.testing.assert_frame_equal(auc, pd.read_csv(STORED / "2" / "study_auc.csv"))


@each_version
def test_every_setting_is_stored_or_has_its_old_value(version):
    stored = json.loads((STORED / str(version) / "checkpoints" / "settings.json").read_text())
    known = [*stored["settings"], *checkpoints._LACKING.get(version, ())]
    assert sorted(known) == sorted(field.name for field in fields(Study))


@each_version
def test_a_new_setting_does_not_reuse_old_results(version, tmp_path):
    folder = copy_of(version, tmp_path)
    with pytest.raises(InputError, match="shuffle_marginals is False there and True here"):
        run(replace(STUDY, shuffle_marginals=True), folder)
    edit(folder / "settings.json", lambda stored: stored["settings"].update(prevent_cycles=False))
    with pytest.raises(InputError, match="selection_bias is False there and True here"):
        run(replace(STUDY, prevent_cycles=False, selection_bias=True), folder)


@each_version
@pytest.mark.parametrize("limit", [None, 1e-9, 5000])
def test_any_time_limit_keeps_dags_whose_fits_all_ended(version, limit, tmp_path, no_fits):
    assert len(run(replace(STUDY, time_limit=limit), copy_of(version, tmp_path))) == 2


def test_a_longer_limit_runs_again_the_dags_that_lost_fits(tmp_path, monkeypatch):
    engine, limits = fci.run_engine, []

    def marginals_need_10_seconds(sample, options, *rest, **more):
        limits.append(options.time_limit)
        if len(sample.nodes) == 5 and options.time_limit < 10:
            raise FitTimeout.after(options.time_limit)
        return engine(sample, options, *rest, **more)

    monkeypatch.setattr(fci, "run_engine", marginals_need_10_seconds)
    manifest = replicate(tmp_path, replace(QUICK, time_limit=8), n_jobs=1).manifest
    assert (manifest["failed_fits"], manifest["graphs_with_timeouts"]) == (10, 2)
    limits.clear()
    for limit in (8, 7, 20, 30):
        trials = run(replace(QUICK, time_limit=limit), tmp_path / "checkpoints")
    assert set(limits) == {20}
    auc = Estimates(QUICK, trials).auc_table()
    pd.testing.assert_frame_equal(auc, pd.read_csv(STORED / "2" / "study_auc.csv"))


def test_a_whole_table_that_runs_out_of_time_stops_the_study(cli, tmp_path):
    flags = "--variables 12 --densities 0.4 --engine pcalg --time-limit 0.001 --jobs 1"
    code, _, errors = cli("replicate", *flags.split(), "--out", tmp_path)
    assert code == 3
    assert "DAG 0 at density 0.4, the fit passed its time limit of 0.001 s. Raise" in errors


@each_version
@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("settings.json", lambda s: s.pop("settings"), "it lacks 'settings'"),
        ("settings.json", lambda s: s["settings"].pop("alpha"), "it lacks 'alpha'"),
        ("settings.json", lambda s: s["settings"].update(rows="many"), "rows must be"),
        ("settings.json", lambda s: s["settings"].update(colour=1), "colour"),
        (FIRST, lambda s: s.pop("truth"), "it lacks 'truth'"),
        (FIRST, lambda s: s.update(graph=1), "another DAG"),
        (FIRST, lambda s: s["full"]["mfci"].pop(), "'mfci' is misshapen"),
        (FIRST, lambda s: s["tallies"].pop(), "'tallies' is misshapen"),
        (FIRST, lambda s: s["tallies"][0].update(fits=4), "do not add up"),
        (FIRST, lambda s: s["tallies"][0].update(held=[[9] * 6] * 6), "out of range"),
    ],
)
def test_damage_is_named_before_any_fit(version, name, change, cause, tmp_path, no_fits):
    folder = copy_of(version, tmp_path)
    (folder / "density-0.4-graph-1.json").unlink()
    edit(folder / name, change)
    advice = "fit that DAG again" if name == FIRST else "choose another folder"
    with pytest.raises(InputError, match=f"{name} is damaged .*{cause}.*Restore it.*{advice}"):
        run(STUDY, folder)


@pytest.mark.parametrize("key", ["truth", "abs_correlation"])
def test_an_old_checkpoint_must_match_the_dag_of_its_seed(key, tmp_path):
    folder = copy_of(1, tmp_path)
    edit(folder / FIRST, lambda stored: stored.update({key: (0 * np.array(stored[key])).tolist()}))
    with pytest.raises(InputError, match="not those that its seed gives"):
        run(STUDY, folder)


def test_a_newer_checkpoint_is_not_called_damaged(tmp_path):
    folder = copy_of(2, tmp_path)
    edit(folder / FIRST, lambda stored: stored.update(format_version=3))
    with pytest.raises(InputError, match=r"needs a newer release$"):
        run(STUDY, folder)


@pytest.mark.parametrize("trials", [60, pytest.param(3000, marks=pytest.mark.slow)])
def test_a_mutated_checkpoint_is_refused_or_wholly_usable(trials, tmp_path, no_fits, monkeypatch):
    monkeypatch.setattr("marginal.study._pictures", lambda *_: {})
    rng, refused = random.Random(trials), 0
    folders = [copy_of(version, tmp_path / str(version)) for version in (1, 2)]
    for _ in range(trials):
        path = rng.choice(folders) / rng.choice(["settings.json", FIRST, FIRST, FIRST])
        text = path.read_text()
        path.write_text(json.dumps(mutate(json.loads(text), rng)))
        try:
            result = replicate(path.parents[1], STUDY, n_jobs=1)
            assert result.auc["auc"].between(0, 1).all()
            assert result.consistency["n_ratio"].between(0, 1).all()
        except InputError:
            refused += 1
        path.write_text(text)
    assert trials / 2 < refused < trials
