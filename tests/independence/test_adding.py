"""A test that is added as docs/internals/architecture.md says runs in every command."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd


def test_an_added_test_runs_in_every_command(tmp_path):
    a, b, noise = np.random.default_rng(0).random((3, 600)) < 0.5
    table = pd.DataFrame({"a": a, "b": b, "c": a.astype(int) + b + noise > 1})
    table.to_csv(tmp_path / "table.csv", index=False)
    given, quick = "table.csv --test binary", "--resamples 2 --jobs 1"
    lines = [
        "doctor",
        f"pag {given} --out graph.txt",
        f"crosscheck {given} graph.txt",
        f"analyze {given} {quick} --out result",
        "explain result a c",
        f"compare {given} {quick}",
    ]
    program = Path(__file__).with_name("binary_example.py")
    output = subprocess.check_output([sys.executable, program, *lines], cwd=tmp_path, text=True)
    for line in lines:
        assert f"{line.split()[0]} exits with 0" in output
    assert "a o-> c" in (tmp_path / "graph.txt").read_text()
