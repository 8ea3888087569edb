"""Real processes: Ctrl-C, kill -9, lost workers, and a dask cluster on loopback."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from helpers import wait_until

from marginal import Study, analyze, learn_pag, replicate
from pcalg_bridge import FciOptions, simulate

psutil = pytest.importorskip("psutil")

STUDY = Study(variables=10, densities=(0.3,), graphs=16, resamples=6, verify=0)
FLAGS = ("--variables=10", "--densities=0.3", "--graphs=16", "--resamples=6", "--verify=0")


@pytest.fixture
def start():
    """Starts `python -m ...` in a group of its own, as a shell does, and ends it after the test."""
    started = []

    def run(*arguments):
        process = psutil.Popen(
            [sys.executable, "-m", *map(str, arguments)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        started.append(process)
        return process

    yield run
    for process in started:
        with contextlib.suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                member.kill()
        process.wait()
        process.stderr.close()


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    replicate(folder, STUDY, n_jobs=1)
    return outputs(folder)


def outputs(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.*")}


def finished(folder):
    return len(list(folder.glob("checkpoints/density-*.json")))


def running_r(process):
    found = []
    for member in [process, *process.children()]:
        with contextlib.suppress(psutil.NoSuchProcess):  # R's start-up runs short-lived helpers.
            if any(region.path.endswith("pcalg.so") for region in member.memory_maps()):
                found.append(member)
    return found


def ctrl_c(process):
    for member in [process, *process.children()]:
        member.send_signal(signal.SIGINT)


def work_until_they_end(processes):
    """The most CPU seconds that one of them still takes. A busy machine adds nothing to that."""
    seen = {member: [] for member in processes}

    def all_ended():
        for member, times in seen.items():
            with contextlib.suppress(psutil.NoSuchProcess):
                times.append(member.cpu_times().user)
        return not any(map(alive, processes))

    wait_until(all_ended, 60)
    return max(times[-1] - times[0] for times in seen.values() if times)


def alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("command", "engine"), [("pag", "pcalg"), ("pag", "fast"), ("analyze", "pcalg")]
)
def test_ctrl_c_stops_a_long_fit_and_every_worker(start, command, engine, tmp_path):
    simulate(150, 0.05)[0].to_csv(tmp_path / "table.csv", index=False)
    flags = ["--jobs", 2, "--out", tmp_path / "out"] * (command == "analyze")
    process = start(
        "marginal", command, tmp_path / "table.csv", "--alpha", 0.3, "--engine", engine, *flags
    )
    if engine == "pcalg":
        wait_until(lambda: len(running_r(process)) == (2 if flags else 1))
    busy = running_r(process)[0] if engine == "pcalg" else process
    spent = busy.cpu_times().user
    wait_until(lambda: busy.cpu_times().user > spent + 3)
    children = process.children()
    ctrl_c(process)
    assert work_until_they_end([process, *children]) < 2
    assert process.wait() == 130
    assert "Traceback" not in process.stderr.read()
    assert not (tmp_path / "out").exists()


def test_workers_import_nothing_from_the_working_folder(cli, table_file, monkeypatch):
    monkeypatch.chdir(table_file.parent)
    (table_file.parent / "joblib.py").write_text("open('ran', 'w')")
    flags = ("--engine", "pcalg", "--resamples", 1, "--jobs", 2)
    assert cli("analyze", table_file, "--out", "out", *flags)[0] == 0
    assert not (table_file.parent / "ran").exists()


@pytest.mark.parametrize("engine", ["fast", "pcalg"])
def test_ctrl_c_in_python_is_a_keyboard_interrupt_and_r_survives(engine, simulated):
    table, before = simulate(150, 0.05)[0], learn_pag(simulated[0], engine=engine)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            learn_pag(table, FciOptions(alpha=0.3, time_limit=60), engine=engine)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert learn_pag(simulated[0], engine=engine) == before


def test_a_study_resumes_to_the_same_bytes(start, expected, tmp_path):
    command = ("marginal", "replicate", *FLAGS, "--jobs", 2, "--out", tmp_path)
    stops = {130: ctrl_c, 3: lambda process: running_r(process)[0].kill(), -9: psutil.Popen.kill}
    for code, stop in stops.items():
        before, process = finished(tmp_path), start(*command)
        wait_until(lambda before=before: finished(tmp_path) > before)
        children = process.children()
        stop(process)
        assert process.wait(30) == code
        wait_until(lambda children=children: not any(map(alive, children)), 10)
    assert finished(tmp_path) < STUDY.graphs
    assert start(*command).wait(120) == 0
    assert outputs(tmp_path) == expected


def test_dask_gives_the_same_even_when_a_worker_is_killed(
    start, expected, result, simulated, tmp_path
):
    distributed = pytest.importorskip("distributed")
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    contact, out = tmp_path / "scheduler.json", tmp_path / "out"
    start("distributed.cli.dask_scheduler", *local, "--port", 0, "--scheduler-file", contact)
    wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    alone = ("--nthreads", 1, "--no-nanny", "--local-directory", tmp_path)
    workers = [start("distributed.cli.dask_worker", address, *local, *alone) for _ in range(2)]
    with distributed.Client(address) as client:
        client.wait_for_workers(2, timeout=60)

    remote = analyze(simulated[0], truth=simulated[1], resamples=20, scheduler=address)
    assert remote.ranking.equals(result.ranking)
    assert any(map(running_r, workers))  # The one that had pcalg confirm the full PAG.

    process = start("marginal", "replicate", *FLAGS, "--scheduler", address, "--out", out)
    wait_until(lambda: finished(out) > 0)
    workers[0].kill()
    assert finished(out) < STUDY.graphs
    assert process.wait(120) == 0
    assert outputs(out) == expected


def test_an_analysis_resumes_to_the_same_bytes(start, cli, tmp_path):
    simulate(6, 0.4, 200)[0].to_csv(tmp_path / "table.csv", index=False)
    command, out = ["analyze", tmp_path / "table.csv", "--resamples", 250], tmp_path / "out"
    assert cli(*command, "--out", tmp_path / "whole")[0] == 0
    slowly = ("marginal", *command, "--engine", "pcalg", "--jobs", 2, "--out", out)
    stops = {
        130: ctrl_c,
        3: lambda process: running_r(process)[0].kill(),
        -15: psutil.Popen.terminate,
    }
    for code, stop in stops.items():
        before, process = set(out.glob(".resume/fits-*")), start(*slowly)
        wait_until(lambda before=before: set(out.glob(".resume/fits-*")) > before)
        stop(process)
        assert process.wait(30) == code
    code, _, errors = cli(*slowly[1:], "--seed", 1)
    assert code == 2
    assert "seed (0 there, 1 here)" in errors
    code, _, errors = cli(*slowly[1:])
    assert (code, errors[:9], (out / ".resume").exists()) == (0, "Resuming:", False)
    for name in ("ranking.csv", "consistency.csv", "edges.csv"):
        assert (out / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_ctrl_c_stops_the_threads_of_an_analysis():
    table, threads = simulate(150, 0.05)[0], threading.active_count()
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            analyze(table, FciOptions(alpha=0.3), n_jobs=2, progress=False)
    finally:
        signal.signal(signal.SIGINT, handler)
    wait_until(lambda: threading.active_count() <= threads, 20)


def test_workers_need_no_signal_masks(simulated, monkeypatch):
    """They are hidden from our module alone, since multiprocessing looked for them on import."""
    as_on_windows = {name: value for name, value in vars(signal).items() if "pthread" not in name}
    monkeypatch.setattr("marginal.resampling.workers.signal", SimpleNamespace(**as_on_windows))
    assert analyze(simulated[0], engine="pcalg", resamples=1, n_jobs=2).failures.empty
