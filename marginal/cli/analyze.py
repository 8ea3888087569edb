"""The ``analyze`` command."""

from argparse import Namespace
from pathlib import Path

from pcalg_bridge import FciOptions

from .._analysis import FILES, Analysis
from .._analyze import analyze
from ..learners import NAMED
from ..output import check_folder
from ..results import OtherRun, discard
from . import flags
from .inputs import dag_in, table_of


def add_flags(parser: flags.Parser) -> None:
    parser.usage = "%(prog)s DATA --out DIR [--exposure X --outcome Y] [--tier NAME ...] [flags]"
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the results")
    flags.overwrite(parser)
    group = flags.Group(parser, "the question", analyze)
    group.add("--outcome", "put the causes of this column first", metavar="NAME")
    group.add("--exposure", "estimate this column's effect on the outcome", metavar="NAME")
    group.add("--event", "the status of an outcome that is a time", metavar="NAME[=LEVEL]")
    group.add("--reference", "the level to compare with", metavar="NAME=LEVEL", nargs="+")
    group.add("--as-is", "columns that mean what they say", metavar="NAME", nargs="+")
    group.add("--dag", "a file with the DAG that you drew, to test it", metavar="GRAPH")
    group.add("--weights", "a column of sampling weights", metavar="NAME")
    flags.table(parser, rows=True)
    flags.truth(parser)
    group = flags.Group(parser, "the learner", analyze)
    choices = "; ".join(f"{name}: {learner.help}" for name, learner in NAMED.items())
    group.add("--learner", f"what to run in place of FCI ({choices})", choices=list(NAMED))
    flags.fci(parser, FciOptions.paper(), without=("selection_bias",))
    flags.resampling(parser, analyze)
    flags.running(parser, analyze)
    flags.verification(parser, analyze)


def run(arguments: Namespace) -> None:
    """Find a table's likely causes and their sizes, and write a report. A stopped run resumes."""
    check_folder(arguments.out, FILES, arguments.overwrite)
    settings = flags.given(analyze, arguments) | {"truth": dag_in(arguments.truth, arguments)}
    settings["dag"] = dag_in(settings.get("dag"), arguments)
    checkpoints = Path(arguments.out, ".resume")
    with table_of(arguments, checkpoints=checkpoints, **settings) as (frame, keywords):
        try:
            result = analyze(frame, **keywords)
        except OtherRun:
            if not arguments.overwrite:
                raise
            discard(checkpoints)
            result = analyze(frame, **keywords)
    finish(result, arguments, checkpoints)


def finish(result: Analysis, arguments: Namespace, checkpoints: Path | None = None) -> None:
    result.save(arguments.out, overwrite=arguments.overwrite)
    if checkpoints is not None:
        discard(checkpoints)
    print(f"{result}\nReport: {Path(arguments.out, 'report.html')}")
