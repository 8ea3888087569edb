"""The embedded R: how it starts, its warnings, time limits, threads and forks."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from helpers import noise

from pcalg_bridge import FciOptions, FitTimeout, SetupError, fci
from pcalg_bridge.session import embedded, time_limit


def in_r(code):
    return embedded.call("eval", expr=embedded._session()._r.parse(code))


def spin_in_r():
    """Ends by itself after a minute, and then fails the test."""
    in_r("end <- Sys.time() + 60; while (Sys.time() < end) NULL")
    pytest.fail("R was not interrupted")


@pytest.fixture(autouse=True)
def started():
    embedded.describe()


def test_r_starts_clean_with_the_users_libraries_and_warns_of_another_pcalg(tmp_path):
    home, work, library = (tmp_path / name for name in ("home", "work", "library"))
    for folder in (home, work, library):
        folder.mkdir()
    (home / ".Rprofile").write_text(f'cat("hello\\n"); .libPaths(c("{library}", .libPaths()))\n')
    subprocess.run(["Rscript", "-e", "saved <- 1; save.image()"], cwd=work, check=True)
    for name in (".Rprofile", "named.R"):
        (work / name).write_text('file.create("ran"); profiled <- 1\n')
    (work / ".Renviron").write_text("R_PROFILE_USER=named.R\nR_PROFILE=named.R\n")
    program = """
from pcalg_bridge.session import embedded, time_limit
embedded.PCALG_VERSION = "1.0"
with time_limit(0.3):  # Starting R takes longer, and does not count.
    print(embedded.describe()["libraries"][0])
print(list(embedded._session()._r.globalenv))
"""
    libraries = os.pathsep.join(embedded.describe()["libraries"])
    environment = os.environ | {"HOME": str(home), "R_LIBS": libraries}
    environment.pop("R_PROFILE_USER", None)
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=work, env=environment, capture_output=True, text=True
    )
    assert done.stdout == f"{library}\n[]\n", done.stderr
    assert not (work / "ran").exists()
    assert done.stderr.count("but this package is tested with 1.0") == 1


def test_rs_warnings_become_pythons():
    with pytest.warns(RuntimeWarning) as caught:
        assert in_r('for (i in 1:3) warning("again"); warning("other"); 7')[0] == 7
    assert [str(each.message) for each in caught] == ["R: again", "R: other"]


def test_no_array_is_read_through_rpy2s_memoryview(monkeypatch):
    """Each such read loses a reference to None, and Python 3.11 aborts after some 30,000 fits.

    From 3.12 on None is immortal and shows no loss, so the call itself is what is looked for.
    """
    r, used = embedded._session()._r, []
    for kind in (r.FloatSexpVector, r.IntSexpVector, r.BoolSexpVector):
        monkeypatch.setattr(kind, "memoryview", lambda vector: used.append(1) or list(vector))
    assert fci(noise()).nodes == tuple("abcd")
    assert not used


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="None is immortal")
def test_calls_lose_no_references_to_none():
    def references_after_calls():
        for _ in range(200):
            embedded.call("identity", x=np.eye(3))
        gc.collect()
        return sys.getrefcount(None)

    assert references_after_calls() - references_after_calls() < 100


def test_a_callbacks_error_keeps_no_r_object():
    """It would be freed later, perhaps while another thread is in R."""

    def r_objects():
        gc.collect()
        return sum(count for _, count in embedded._session()._r._rinterface.protected_rids())

    fci(noise(), FciOptions(test=lambda *_: 0.5))
    before = r_objects()
    with pytest.raises(ZeroDivisionError) as kept:
        fci(noise(), FciOptions(test=lambda *_: 1 / 0))
    assert r_objects() == before, kept


def swallows_the_timeout():
    with suppress(FitTimeout):
        spin_in_r()


@pytest.mark.parametrize(
    "learner", [spin_in_r, swallows_the_timeout, lambda: time.sleep(60) or pytest.fail("slept")]
)
def test_a_time_limit_stops_a_learner(learner, capfd):
    handler = signal.getsignal(signal.SIGALRM)
    with pytest.raises(FitTimeout, match=r"0\.1 s"), time_limit(0.1):
        learner()
    assert in_r("for (i in 1:1e5) NULL; 1")[0] == 1
    assert signal.getsignal(signal.SIGALRM) == handler
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
    assert "Traceback" not in capfd.readouterr().err


def test_the_earlier_of_two_limits_holds():
    with pytest.raises(FitTimeout, match=r"0\.1 s"), time_limit(0.1), time_limit(1e300):
        spin_in_r()
    with time_limit(1e300), pytest.raises(FitTimeout, match=r"0\.1 s"), time_limit(0.1):
        spin_in_r()


def test_a_time_limit_stops_r_in_another_thread():
    with ThreadPoolExecutor() as pool, pytest.raises(FitTimeout):
        pool.submit(time_limit(0.1)(spin_in_r)).result()


def test_threads_take_turns_with_the_main_one():
    table, options = noise(columns="abcdef"), FciOptions.paper(alpha=0.5)
    expected = fci(table, options)
    with ThreadPoolExecutor(3) as pool:
        others = [pool.submit(fci, table, options) for _ in range(9)]
        pags = [fci(table, options) for _ in range(3)] + [each.result() for each in others]
    assert expected.edges
    assert set(pags) == {expected}


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(("call_ends", "code"), [(True, 0), (False, 3)])
def test_a_fork_while_another_thread_is_in_r(call_ends, code, monkeypatch):
    monkeypatch.setattr(embedded, "_WAIT_TO_FORK", 60 if call_ends else 0.05)
    inside, leave = threading.Event(), threading.Event()

    def waits(*_):
        inside.set()
        leave.wait(0.1 if call_ends else 60)
        return 0.5

    with ThreadPoolExecutor() as pool:
        busy = pool.submit(fci, noise(columns="ab"), FciOptions(test=waits))
        assert inside.wait(60)
        if not (child := os.fork()):
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(30)
                os._exit(len(fci(noise()).nodes) - 4)
            except SetupError:
                os._exit(3)
            finally:
                os._exit(1)
        leave.set()
        assert busy.result().nodes == ("a", "b")
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == code


def test_r_leaves_no_temporary_folder(tmp_path):
    program = "import os, pcalg_bridge; pcalg_bridge.simulate(); print(len(os.listdir()))"
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    said = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment)
    assert (int(said), list(tmp_path.iterdir())) == (1, [])
