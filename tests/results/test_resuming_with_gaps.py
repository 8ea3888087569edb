"""Checkpoints of format 2 hold fits from another EM, and those of format 3 today's."""

import json

import numpy as np
import pytest
from helpers import noise, with_gaps

from marginal import analyze
from marginal.inputs import prepare
from marginal.results.store.checkpoints import Checkpoints

NUMBERS = noise(300, "abc")
WORDS = (NUMBERS > 0).replace({True: "yes", False: "no"})


@pytest.mark.parametrize(
    ("table", "gaps", "version", "reused"),
    [
        (NUMBERS, 0.1, 2, False),
        (NUMBERS, 0.1, 3, True),
        (NUMBERS, 0, 2, True),
        (WORDS, 0.1, 2, True),  # G-squared needs no EM.
    ],
)
def test_only_unchanged_fits_are_reused(table, gaps, version, reused, tmp_path):
    table = with_gaps(table, np.random.default_rng(0), gaps)
    design = prepare(table).design(resamples=1)
    requests = design.requests(design.draws("marginal", "bootstrap"))
    (tmp_path / "kept").mkdir()
    with Checkpoints(tmp_path / "kept", requests, {}) as store:
        store.add(1, analyze(table, resamples=1, n_jobs=1).fits[1])
    (part,) = (tmp_path / "kept").iterdir()
    part.write_text(json.dumps(json.loads(part.read_text()) | {"format_version": version}))
    assert list(store.load()) == ([1] if reused else [])
