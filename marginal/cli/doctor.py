"""Shows and mends the installation."""

import importlib.util
import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pcalg_bridge import PAG, FciOptions, SetupError
from pcalg_bridge.common import TESTS
from pcalg_bridge.independence import checked_table
from pcalg_bridge.session import describe, script_path, users_own_r_files

from ..ancestry import relations
from ..learners import NAMED, Checks, Fci, Learner
from ..resampling import versions

_PAPER = FciOptions.paper()
_OPTIONAL = {
    "Parquet": ("pyarrow", "fastparquet"),
    "Stata, SPSS and SAS": ("pyreadstat",),
    "dask": ("distributed",),
    "causal-learn": ("causallearn",),
}


def add_flags(parser: ArgumentParser) -> None:
    text = "first install pcalg and what it needs"
    parser.add_argument("--install", action="store_true", help=text)


def run(arguments: Namespace) -> None:
    """Show which R and pcalg are in use, and check a fit against a known answer."""
    if arguments.install:
        _install()
    print(f"Python:      {sys.executable}\nRscript:     {_rscript() or 'not found'}")
    found = describe()
    print(f"R home:      {found['home'][0]}\nR libraries: {', '.join(found['libraries'])}")
    print(f"pcalg:       {found['pcalg_path'][0]}")
    print("Versions:    " + ", ".join(f"{name} {number}" for name, number in versions().items()))
    present = {name: any(map(importlib.util.find_spec, each)) for name, each in _OPTIONAL.items()}
    print("Optional:    " + ", ".join(f"{n} {'yes' if ok else 'no'}" for n, ok in present.items()))
    for learner in [Fci(_PAPER, "extended", engine="pcalg"), *_compiled_learners()]:
        _check_known_answer(learner)
        print(f"Known answer, {learner.engine_name} engine: right", flush=True)


def compile_engine() -> None:
    """It needs no R, so it can run while pcalg is built."""
    for learner in _compiled_learners():
        _check_known_answer(learner)


def _compiled_learners() -> list[Learner]:
    learners = [Fci(_PAPER, "extended"), *(kind(_PAPER, "extended") for kind in NAMED.values())]
    return [learner for learner in learners if learner.compiled]


def _check_known_answer(learner: Learner) -> None:
    """Every combination of causes and noises leaves FCI one answer. This compiles each test."""
    a, b, first, second, third = np.tile(np.indices((2, 2, 2, 4, 2)).reshape(5, -1), 20)
    c = a + b + first > 1
    d = c ^ (second == 0)
    binary = pd.DataFrame({"X1": a, "X2": b, "X3": c, "X4": d}).astype(int)
    levels = binary.assign(X4=pd.Categorical(d * (1 + third)))  # These have a search of their own.
    gappy = binary.assign(X4=binary.X4.where(binary.index > 0))
    cases = [*((test, binary) for test in TESTS), ("mixed", levels), ("fisher-z", gappy)]
    for test, table in cases:
        options = replace(_PAPER, test=test)
        checked = checked_table(table, options)
        if not learner.can_use(checked):
            continue
        sample = checked.resample(np.arange(len(table)), range(4))
        pag = replace(learner, options=options).fit(sample, None, Checks()).pag
        if pag != PAG.from_edges(["X1 o-> X3", "X2 o-> X3", "X3 --> X4"]):
            engine = learner.engine_name
            raise SetupError(f"the {engine} engine gave a wrong graph with the {test} test:\n{pag}")
    if relations(pag).ancestors != {("X3", "X4")}:
        raise SetupError("the relations of a known graph came out wrong")


def _rscript() -> str | None:
    """The Rscript of the R that rpy2 embeds: R_HOME's if that is set."""
    home = os.environ.get("R_HOME")
    return shutil.which("Rscript", path=home and str(Path(home, "bin")))


def _install() -> None:
    rscript = _rscript()
    if rscript is None:
        raise SetupError("R is missing. On Debian or Ubuntu: `sudo apt-get install r-base-dev`.")
    # The profile that the embedded R reads, and not the working folder's, says where it goes.
    environment = os.environ | users_own_r_files()
    with subprocess.Popen([rscript, script_path("install.R")], stdout=2, env=environment) as build:
        compile_engine()
    if build.returncode:
        raise SetupError(
            "pcalg did not install; R's messages are above",
            "It needs a C++ compiler, and access to CRAN and Bioconductor.",
        )
