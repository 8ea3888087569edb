"""Shows and mends the installation."""

import importlib.util
import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from pcalg_bridge import PAG, FciOptions, SetupError
from pcalg_bridge.independence import CheckedTable, Correlations, prepare
from pcalg_bridge.options import TESTS
from pcalg_bridge.session import describe, script_path

from ..ancestry import relations
from ..engine import BOSS, ENGINES, run_engine
from ..resampling import versions

_OPTIONAL = {
    "Parquet": ("pyarrow", "fastparquet"),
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
    for engine in (*reversed(ENGINES), BOSS):
        _check_known_answer(engine)
        print(f"Known answer, {engine} engine: right", flush=True)


def _check_known_answer(engine: str) -> None:
    """Every combination of causes and noises leaves FCI one answer. This compiles each test."""
    a, b, first, second = np.tile(np.indices((2, 2, 2, 4)).reshape(4, -1), 40)
    c = a + b + first > 1
    table = np.column_stack([a, b, c, c ^ (second == 0)])
    for test in TESTS:
        options = FciOptions.paper(test=test)
        checked = prepare(table, options)
        if not _can_run(engine, checked):
            continue
        pag = run_engine(checked.full, options, engine).pag
        if pag != PAG.from_edges(["X1 o-> X3", "X2 o-> X3", "X3 --> X4"]):
            raise SetupError(f"the {engine} engine gave a wrong graph with the {test} test:\n{pag}")
    if relations(pag).ancestors != {("X3", "X4")}:
        raise SetupError("the relations of a known graph came out wrong")


def _can_run(engine: str, table: CheckedTable) -> bool:
    if engine == BOSS:
        return isinstance(table.full, Correlations)
    return engine == "pcalg" or table.compiled


def _rscript() -> str | None:
    """The Rscript of the R that rpy2 embeds: R_HOME's if that is set."""
    home = os.environ.get("R_HOME")
    return shutil.which("Rscript", path=home and str(Path(home, "bin")))


def _install() -> None:
    rscript = _rscript()
    if rscript is None:
        raise SetupError("R is missing. On Debian or Ubuntu: `sudo apt-get install r-base-dev`.")
    # The profile that the embedded R reads, and not the working folder's, says where it goes.
    environment = {"R_PROFILE_USER": "~/.Rprofile", **os.environ}
    if subprocess.run([rscript, script_path("install.R")], stdout=2, env=environment).returncode:
        raise SetupError(
            "pcalg did not install; R's messages are above",
            "It needs a C++ compiler, and access to CRAN and Bioconductor.",
        )
