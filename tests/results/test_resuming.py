"""A stopped analysis resumes to the same result, and only as itself."""

import json
import threading

import pytest
from helpers import ROOT, noise
from pandas.testing import assert_frame_equal

from marginal import analyze
from marginal.inputs import prepare
from marginal.resampling import batches
from marginal.results.store import checkpoints
from pcalg_bridge import FciOptions, InputError, Knowledge
from pcalg_bridge.session import describe

TABLE = noise(80).cumsum(axis=1).round(3)
SETTINGS = {"resamples": 4, "n_jobs": 1, "verify": 2}


@pytest.fixture
def fitted(monkeypatch):
    """The kinds of the fits that ran. Ctrl-C comes at the fit whose number is put first."""
    describe()  # Until R has started, the full fits are not the first.
    kinds, run_job = [None], batches.run_job

    def counted(job, *rest):
        if kinds[0] == len(kinds):
            raise KeyboardInterrupt
        kinds.append(job.kind)
        return run_job(job, *rest)

    monkeypatch.setattr(batches, "run_job", counted)
    return kinds


@pytest.fixture
def stopped(fitted, tmp_path):
    fitted[0] = 10
    with pytest.raises(KeyboardInterrupt):
        analyze(TABLE, checkpoints=tmp_path / "kept", **SETTINGS)
    fitted[:] = [None]
    return tmp_path / "kept"


def assert_resumes(folder, fitted, kept=7, **changes):
    """By default all of the first nine fits are `kept`, but for each learner's full one."""
    resumed, count = analyze(TABLE, checkpoints=folder, **SETTINGS | changes), len(fitted) - 1
    whole = analyze(TABLE, **SETTINGS | changes)
    assert len(fitted) - 1 - count == count + kept
    assert_frame_equal(resumed.claims, whole.claims)
    assert_frame_equal(resumed.effects, whole.effects)
    assert_frame_equal(resumed.ranking, whole.ranking)
    assert_frame_equal(resumed.edges, whole.edges)
    assert resumed.verification == whole.verification


def test_the_same_call_fits_only_what_is_left(stopped, fitted):
    assert_resumes(stopped, fitted)


def test_a_run_that_stopped_among_the_fits_of_boss_resumes(fitted, tmp_path):
    analyze(TABLE, resamples=50, n_jobs=1)
    last = len(fitted) - 1
    fitted[:] = [last - 10]
    with pytest.raises(KeyboardInterrupt):
        analyze(TABLE, checkpoints=tmp_path, **SETTINGS | {"resamples": 50})
    fitted[:] = [None]
    assert_resumes(tmp_path, fitted, kept=last - 13, resamples=50)


@pytest.mark.parametrize(("plain_bootstrap", "kept"), [(True, 8), (False, 3)])
def test_stored_checkpoints_of_version_1(fitted, tmp_path, plain_bootstrap, kept):
    """They hold three marginals, and five fits on rows that were redrawn the paper's way."""
    (part,) = (ROOT / "tests" / "stored" / "2" / "resume").iterdir()
    (tmp_path / part.name).write_bytes(part.read_bytes())
    assert_resumes(tmp_path, fitted, kept, plain_bootstrap=plain_bootstrap)


@pytest.mark.parametrize(("folder", "kept"), [("3", 8), ("4", 7)])
def test_stored_checkpoints_of_versions_2_and_3(fitted, tmp_path, folder, kept):
    (part,) = (ROOT / "tests" / "stored" / folder / "resume").iterdir()
    (tmp_path / part.name).write_bytes(part.read_bytes())
    assert_resumes(tmp_path, fitted, kept)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"data": TABLE.assign(a=TABLE.a.mask(TABLE.index == 5, 0))}, "its table"),
        ({"data": TABLE.iloc[:, ::-1]}, "its table"),
        ({"options": FciOptions.paper(alpha=0.01)}, r"alpha \(0.05 there, 0.01 here\)"),
        ({"seed": 1}, "seed"),
        ({"knowledge": Knowledge([["a"], ["b"]])}, "its knowledge"),
    ],
)
def test_another_table_or_setting_is_refused(stopped, changes, named):
    with pytest.raises(InputError, match=f"differs in {named}"):
        analyze(**{"data": TABLE} | changes, checkpoints=stopped, **SETTINGS)


@pytest.mark.parametrize("key", ["run", "numbers", "fits"])
def test_a_damaged_part_is_named(stopped, key):
    (part,) = stopped.iterdir()
    part.write_text(json.dumps(json.loads(part.read_text()) | {key: [1]}))
    with pytest.raises(InputError, match=f"{part.name} is damaged.*Delete that file"):
        analyze(TABLE, checkpoints=stopped, **SETTINGS)


@pytest.mark.parametrize("number", [None, -1, 0, 12, 10**6])
def test_an_empty_or_misnumbered_part_can_be_overwritten(cli, fitted, tmp_path, number):
    TABLE.to_csv(tmp_path / "table.csv", index=False)
    command = ("analyze", tmp_path / "table.csv", "--out", tmp_path, "--resamples", 4, "--jobs", 1)
    fitted[0] = 10
    assert cli(*command)[0] == 130
    fitted[:] = [None]
    (part,) = (tmp_path / ".resume").iterdir()
    stored = json.loads(part.read_text())
    stored["numbers"][0] = number
    part.write_text("" if number is None else json.dumps(stored))
    code, _, errors = cli(*command)
    assert (code, "damaged" in errors) == (2, True)
    assert cli(*command, "--overwrite")[0] == 0


def test_a_fit_is_taken_while_a_file_is_written_and_both_are_kept(tmp_path, monkeypatch):
    result = analyze(TABLE, resamples=1, n_jobs=1)
    writing, added, waits = threading.Event(), threading.Event(), []
    write = checkpoints.write_atomically

    def held(*arguments):
        writing.set()
        waits.append(added.wait(30))
        write(*arguments)

    monkeypatch.setattr(checkpoints, "write_atomically", held)
    design = prepare(TABLE).design(resamples=1)
    requests = design.requests(design.draws("marginal", "bootstrap"))
    with checkpoints.Checkpoints(tmp_path, requests, {}) as store:
        store.add(1, result.fits[1])
        assert writing.wait(30)
        store.add(2, result.fits[2])
        added.set()
    assert waits == [True, True]
    kept = {number: fit.relations.pag for number, fit in store.load().items()}
    assert kept == {number: result.fits[number].relations.pag for number in (1, 2)}
