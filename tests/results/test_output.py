"""A folder holds one whole set of files, or the earlier one."""

import itertools
import os
import re
import threading
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from handmade import analysis, changed, fit

from marginal import load_result
from marginal.output import check_folder, folders, to_csv, write_files
from pcalg_bridge import InputError

EARLIER = {"a": "old", "b": "old", "gone": "old"}
LATER = {"a": "new", "b": "new", "c": "new"}
MINE = {"notes.txt": "mine"}


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.iterdir()}


def stop_at(step, error, patch):
    """Makes the `step`th write or rename raise."""
    calls = itertools.count()

    def stopping(function):
        def call(*arguments):
            if next(calls) == step:
                raise error
            return function(*arguments)

        return call

    patch.setattr(os, "fsync", stopping(os.fsync))
    patch.setattr(Path, "replace", stopping(Path.replace))


@pytest.mark.parametrize("killed", [False, True])
@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_save_that_stops_at_any_step_leaves_a_whole_set(error, killed, tmp_path, monkeypatch):
    outcomes = []
    for step in range(10):
        folder = tmp_path / str(step)
        write_files(folder, EARLIER | MINE)
        with monkeypatch.context() as patch, pytest.raises((InputError, KeyboardInterrupt)):
            stop_at(step, error, patch)
            if killed:  # The process gets no chance to tidy up.
                patch.setattr(folders, "_settle", lambda folder: None)
            write_files(folder, LATER, replacing=EARLIER)
        assert not {"old", "new"} <= set(contents(folder).values())
        if killed:
            check_folder(folder, LATER, overwrite=True)
        outcomes.append(contents(folder))
    assert outcomes == [EARLIER | MINE] * 7 + [LATER | MINE] * 3


def test_of_several_runs_on_one_folder_one_wins_and_the_others_fail(tmp_path):
    start, refused = threading.Barrier(6), []

    def save(run):
        start.wait()
        try:
            write_files(tmp_path / "out", dict.fromkeys("abc", run), overwrite=False)
        except InputError as error:
            refused.append((run, "already holds" in str(error)))

    threads = [threading.Thread(target=save, args=(run,)) for run in "123456"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    (winner,) = set(contents(tmp_path / "out").values())
    assert sorted(refused) == [(run, True) for run in "123456" if run != winner]


def test_a_result_replaces_only_its_own_files(result, tmp_path):
    (tmp_path / ".resume").mkdir()
    (tmp_path / "notes.txt").write_text("mine")
    result.save(tmp_path)
    without_truth = changed(load_result(tmp_path), truth=None)
    without_truth.save(tmp_path, overwrite=True)
    assert set(contents(tmp_path)) == {
        *(".resume", "notes.txt", "ranking.csv", "edges.csv", "consistency.csv"),
        *("claims.csv", "effects.csv", "graph.dagitty"),
        *("report.html", "graph.svg", "methods.txt", "result.json"),
    }


def test_a_name_that_dagitty_cannot_hold_costs_only_that_file(tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        analysis(fit("full", ["node", "size", "age"], "node --> size")).save(tmp_path)
    assert re.search("graph.dagitty is not saved.*'node'", " ".join(load_result(tmp_path).notes))
    assert "graph.dagitty" not in contents(tmp_path)
    assert load_result(tmp_path).pag.nodes == ("node", "size", "age")


def test_a_folder_is_never_replaced_by_a_file(tmp_path):
    write_files(tmp_path / "a", MINE)
    with pytest.raises(InputError, match="a is a folder"):
        write_files(tmp_path, LATER)
    assert contents(tmp_path / "a") == MINE


@pytest.mark.parametrize("name", ["x" * 300, "new/" + "x" * 300, "x/" * 3000, "a\0b"], ids=len)
def test_a_path_that_cannot_exist_is_refused(name, tmp_path):
    with pytest.raises(InputError, match="too long"):
        check_folder(tmp_path / name, ["result.json"], overwrite=False)
    assert contents(tmp_path) == {}


def test_csv_is_what_pandas_writes():
    values = np.random.default_rng(0).normal(size=50) * 10.0 ** np.arange(-25, 25)
    table = pd.DataFrame({"x": [*values, np.nan, 0.0, -0.0, np.inf], "n": 1, "cause": "a,b"})
    assert to_csv(table) == table.to_csv(index=False, float_format="%.10g", lineterminator="\n")
