"""The ``crosscheck`` command."""

from argparse import Namespace

from pcalg_bridge import FciOptions, read_pag
from pcalg_bridge.comparison import check_against_pcalg
from pcalg_bridge.graphs import PARSERS
from pcalg_bridge.independence import prepare

from ..ancestry import VERDICTS, relations
from ..notes import diagnose
from ..tables import NOTES
from ..views import terminal
from . import flags
from .inputs import inputs_of, warn


def add_flags(parser: flags.Parser) -> None:
    flags.table(parser)
    parser.add_argument("graph", metavar="GRAPH", help="a file with another implementation's PAG")
    help_text = "its format, if its content does not show"
    parser.add_argument("--graph-format", choices=list(PARSERS), help=help_text)
    flags.rule(parser)
    flags.fci(parser, FciOptions())


def run(arguments: Namespace) -> int:
    """Compare another implementation's PAG with pcalg's; exit 1 if they differ."""
    candidate = read_pag(arguments.graph, format=arguments.graph_format)
    with inputs_of(arguments) as (frame, options, n, knowledge):
        table = prepare(frame, options, n)
    check, notes = check_against_pcalg(table, candidate, knowledge)
    warn([*frame.attrs.get(NOTES, ()), *diagnose(table), *notes])
    print("\n".join(map(terminal.printable, str(check).split("\n"))))
    if not check.agrees and not options.selection_bias:
        ours, theirs = (
            relations(graph, arguments.rule).to_frame().stack()
            for graph in (check.reference, check.candidate)
        )
        differing = ours.index[ours != theirs]
        print(f"Ancestral relations that differ: {len(differing)}")
        for pair in differing:
            verdicts = f"pcalg: {VERDICTS[ours[pair]]}, candidate: {VERDICTS[theirs[pair]]}"
            print(terminal.printable(f"  {pair[0]} to {pair[1]}    {verdicts}"))
    return 0 if check.agrees else 1
