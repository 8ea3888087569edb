"""scripts/setup, with stand-ins for Debian's programs that install nothing."""

import os
import subprocess

import pytest
from helpers import ROOT

LOCKED_ONCE = """
if [ ! -e "$TMPDIR/tried" ]; then
  touch "$TMPDIR/tried"
  echo "E: Could not get lock /var/lib/apt/lists/lock. It is held by process 7 (apt-get)" >&2
  exit 100
fi
echo "Unpacking"
echo "$2" >>"$TMPDIR/done"
"""


@pytest.fixture
def set_up(tmp_path):
    def run(apt_get):
        programs = {"apt-get": apt_get, "dpkg-query": "exit 1", "sudo": 'exec "$@"', "sleep": ""}
        for name, code in programs.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{code}\n")
            (tmp_path / name).chmod(0o755)
        path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "TMPDIR": str(tmp_path)}
        command = [ROOT / "scripts" / "setup", "runtime"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def test_it_waits_for_another_apt_and_shows_only_its_steps(set_up, tmp_path):
    done = set_up(LOCKED_ONCE)
    assert (done.returncode, done.stdout) == (0, "")
    installing, waiting = done.stderr.splitlines()
    assert installing.startswith("setup: installing Debian packages: ")
    assert waiting == "setup: waiting for another apt to finish"
    assert (tmp_path / "done").read_text().split() == ["update", "install"]
    assert not list(tmp_path.glob("*.log"))


def test_any_other_failure_shows_the_log(set_up, tmp_path):
    done = set_up('echo "E: No space left on device" >&2; exit 100')
    (log,) = tmp_path.glob("*.log")
    assert done.returncode != 0
    assert "No space left" in done.stderr
    assert "No space left" in log.read_text()
    assert done.stderr.endswith(f"The whole log is {log}\n")
