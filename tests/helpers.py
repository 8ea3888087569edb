import base64
import io
import json
import os
import subprocess
import time
import zlib
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from pcalg_bridge import PAG, FciOptions, Knowledge

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "tests" / "reference"
FAULTS = ROOT / "tests" / "faults"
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
JUNK = [None, True, -1, 0, 1, 3, 10**30, 0.5, float("inf"), "", "a", "\ud800", [], [[]], [7], {}]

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


def from_r(table, code):
    """What `code` prints as numbers, with the table as `d`."""
    script = f"d <- read.csv('stdin', na.strings = ''); options(digits = 15); {code}"
    done = subprocess.run(
        ["Rscript", "--vanilla", "-e", script],
        input=table.to_csv(index=False),
        capture_output=True,
        text=True,
        check=True,
    )
    return np.loadtxt(io.StringIO(done.stdout))


def noise(rows=50, columns="abcd", seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(columns)))
    return pd.DataFrame(values, columns=list(columns))


def binned(table, rng, share, most_levels):
    """About `share` of the columns as text, with labels in no order."""

    def as_text(column):
        labels = rng.permutation(list("abcdefgh"))[: rng.integers(2, most_levels + 1)]
        return pd.qcut(column, len(labels), labels=labels).astype(str)

    return table.assign(**{k: as_text(table[k]) for k in table if rng.random() < share})


def with_gaps(table, rng, share=0.1):
    return table.mask(rng.random(table.shape) < share)


def random_knowledge(rng, names):
    """Consistent with a random order of the names, and so seldom true."""
    order = rng.permutation(list(names)).tolist()
    tiers = [[n for n in tier if rng.random() < 0.8] for tier in np.array_split(order, 3)]
    pairs = [sorted(rng.choice(len(order), 2, replace=False)) for _ in range(4)]
    forbidden = [(order[j], order[i]) for i, j in pairs[:2]]
    required = [(order[i], order[j]) for i, j in pairs[2:]]
    edges = [tuple(rng.choice(order, 2, replace=False).tolist()) for _ in range(3)]
    # Any other column may be randomised, in a tier or not.
    free = [name for name in order if not any(name in pair for pair in required)]
    return Knowledge(
        tiers,
        forbidden,
        required,
        randomized=[name for name in free if rng.random() < 0.25],
        forbidden_edges=[edge for edge in edges if edge not in required],
    )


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


def mutate(value, rng):
    """`value` with one part deleted, repeated or replaced; in a packed array, one byte."""
    if isinstance(value, str) and value.startswith("eJ") and rng.random() < 0.9:
        data = bytearray(zlib.decompress(base64.b64decode(value)) or b"x")
        data[rng.randrange(len(data))] = rng.choice([0, 1, 2, 3, 5, 6, 7, 10, 255])
        return base64.b64encode(zlib.compress(data)).decode()
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(JUNK)
    keys = [*value, *["fits", "evidence"] * 5 * ("format_version" in value and "fits" in value)]
    key = rng.choice([k for k in keys if k in value] if type(value) is dict else range(len(value)))
    if (chance := rng.random()) < 0.1:
        del value[key]
    elif chance < 0.15 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = mutate(value[key], rng)
    return value
