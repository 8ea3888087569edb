"""The ``demo`` command."""

import tempfile
from argparse import Namespace

from pcalg_bridge import simulate

from .._analyze import analyze
from ..output import check_folder, write_files
from ..results import FILES
from ..tables import SOURCE
from . import flags
from .analyze import finish


def add_flags(parser: flags.Parser) -> None:
    text = "the folder for the results (default: a temporary one)"
    parser.add_argument("--out", metavar="DIR", help=text)
    flags.overwrite(parser)


def run(arguments: Namespace) -> None:
    """Analyse a small simulated table with a known truth."""
    arguments.out = arguments.out or tempfile.mkdtemp(prefix="marginal-demo-")
    table, dag = simulate(10, 0.25, 2000, latents=1, shuffle=True)
    table.attrs[SOURCE] = "table.csv"
    lines = ["cause,effect", *map(",".join, dag.edges), *(n for n in dag if not dag.degree(n)), ""]
    inputs = {"table.csv": table.to_csv(index=False), "truth.csv": "\n".join(lines)}
    check_folder(arguments.out, [*FILES, *inputs], arguments.overwrite)
    result = analyze(table, truth=dag, verify=3)
    write_files(arguments.out, inputs)
    finish(result, arguments)
