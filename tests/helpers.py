import json
import os
import time
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from pcalg_bridge import PAG, FciOptions

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "reference"
SHARED_DATA = Path(os.environ.get("MARGINAL_TEST_DATA", ROOT.parent / "shared" / "data"))
VARIANTS = ("fci", "ifci", "cfci", "mfci")
HOSTILE = [
    "<script>alert(1)</script>",
    "=SUM(A1)",
    "a|b",
    '"); quit()',
    "größe 1",
    r"$\frac$ &amp;",
]

d_separated = getattr(nx, "is_d_separator", None) or nx.d_separated


def json_lines(name):
    return [json.loads(line) for line in (REFERENCE / name).read_text().splitlines()]


def marks(rows):
    return np.array([[int(mark) for mark in row] for row in rows])


def published_runs(case):
    """(options, amat) of each run on one matrix of pcalg-fci.jsonl."""
    for run in case["runs"]:
        colliders = run["pdsep_colliders"]
        options = FciOptions(run["variant"], alpha=case["alpha"], pdsep_colliders=colliders)
        yield options, marks(run["amat"])


def public_table(name):
    if not (SHARED_DATA / name).exists():
        pytest.skip(f"{name} is not distributed with the project")
    return SHARED_DATA / name


def noise(rows=50, columns="abcd", seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(columns)))
    return pd.DataFrame(values, columns=list(columns))


def oracle(dag):
    return lambda table, x, y, given: float(d_separated(dag, {x}, {y}, set(given)))


def random_marks(rng, size, density=0.4):
    """Any marks at all: seldom a valid PAG."""
    adjacent = np.triu(rng.random((size, size)) < density, 1)
    return PAG.from_amat((adjacent | adjacent.T) * rng.integers(1, 4, (size, size)))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
