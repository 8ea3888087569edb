"""The ``compare`` command."""

from argparse import Namespace

from pcalg_bridge import FciOptions
from pcalg_bridge.options import VARIANTS

from .._compare import compare
from ..learners import NAMED
from ..output import check_folder, to_csv, write_files
from ..views import terminal
from . import flags
from .inputs import table_of, warn

_FILES = ("comparison.csv", "scores.csv")


def add_flags(parser: flags.Parser) -> None:
    parser.usage = "%(prog)s DATA [--variants NAME ...] [--alphas P ...] [other flags]"
    parser.add_argument("--out", metavar="DIR", help=f"a folder for {' and '.join(_FILES)}")
    flags.overwrite(parser)
    group = flags.Group(parser, "what to compare", compare)
    group.add("--variants", "the kinds of FCI", nargs="+", choices=VARIANTS)
    group.add("--alphas", "significance levels", nargs="+", type=float, metavar="P")
    group.add("--learners", "other learners than FCI", nargs="+", choices=list(NAMED))
    flags.table(parser, rows=True)
    flags.fci(parser, FciOptions.paper(), without=("variant", "alpha", "selection_bias"))
    flags.keep_order(flags.resampling(parser, compare))
    flags.running(parser, compare)


def run(arguments: Namespace) -> None:
    """Compare variants, significance levels and learners on the same resamples of a table."""
    if arguments.out:
        check_folder(arguments.out, _FILES, arguments.overwrite)
    with table_of(arguments, **flags.given(compare, arguments)) as (frame, keywords):
        result = compare(frame, **keywords)
    if arguments.out:
        tables = dict(zip(_FILES, (result, result.scores), strict=True))
        write_files(arguments.out, {name: to_csv(table) for name, table in tables.items()})
    warn(result.notes)
    print(terminal.comparison_text(result))
