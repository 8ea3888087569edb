"""The ``compare`` command."""

from argparse import Namespace

from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.common import VARIANTS

from .._compare import Comparison, compare
from ..learners import NAMED
from ..output import check_folder, csv_files, write_files
from . import flags
from .inputs import dag_in, table_of, warn

_FILES = ("comparison.csv", "comparison.png", "scores.csv", "by_table.csv")


def add_flags(parser: flags.Parser) -> None:
    parser.usage = "%(prog)s DATA ... [--learners NAME ...] [--truth GRAPH ...] [other flags]"
    parser.add_argument("--out", metavar="DIR", help="a folder for the full tables and a figure")
    flags.overwrite(parser)
    group = flags.Group(parser, "what to compare", compare)
    group.add("--variants", "the kinds of FCI, if any", nargs="*", choices=VARIANTS)
    group.add("--alphas", "significance levels", nargs="+", type=float, metavar="P")
    group.add("--learners", "other learners than FCI", nargs="+", choices=list(NAMED))
    group.add("--weights", "a column of sampling weights", metavar="NAME")
    flags.table(parser, rows=True, nargs="+")
    flags.truth(parser, nargs="+")
    flags.fci(parser, FciOptions.paper(), without=("variant", "alpha", "selection_bias"))
    flags.resampling(parser, compare)
    flags.running(parser, compare)


def run(arguments: Namespace) -> None:
    """Compare variants, significance levels and learners on the same resamples of each table."""
    if arguments.out:
        check_folder(arguments.out, _FILES, arguments.overwrite)
    paths, own = arguments.table, flags.given(compare, arguments)
    truths = [dag_in(path, arguments) for path in arguments.truth or ()]
    if len(truths) not in (0, len(paths)):
        raise InputError(f"--truth needs a file for each table: {len(paths)}, not {len(truths)}")
    tables = []
    for path in paths:
        with table_of(Namespace(**vars(arguments) | {"table": path}), **own) as (frame, keywords):
            if len(paths) == 1:
                result = compare(frame, truth=next(iter(truths), None), **keywords)
            elif "n" in keywords:
                raise InputError(f"{path} is a covariance file, which cannot be pooled")
            tables.append(frame)
    if len(paths) > 1:
        result = compare(tables, truth=truths or None, **keywords)
    warn(result.notes)
    print(result.summary)
    if arguments.out:
        write_files(arguments.out, _files(result), replacing=_FILES)


def _files(result: Comparison) -> dict[str, str | bytes]:
    from ..output import charts  # These two load matplotlib.
    from ..plots import plot_comparison

    tables = {"comparison": result, "scores": result.scores, "by_table": result.by_table}
    return csv_files(tables) | {"comparison.png": charts.png(plot_comparison(result))}
