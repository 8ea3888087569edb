"""The ``crosscheck`` command."""

from argparse import Namespace

from pcalg_bridge import FciOptions, read_pag
from pcalg_bridge.comparison import check_against_pcalg
from pcalg_bridge.graphs import PARSERS

from ..ancestry import VERDICTS, relations
from ..doubts import diagnose
from ..inputs import prepare
from ..views import terminal
from . import flags
from .inputs import stated_by, table_of, warn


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
    with table_of(arguments, defaults=FciOptions()) as (frame, keywords):
        inputs = prepare(frame, stated_by(keywords))
    check, notes = check_against_pcalg(inputs.table, candidate, inputs.knowledge)
    warn(dict.fromkeys([*inputs.notes, *diagnose(inputs), *notes]))
    print("\n".join(map(terminal.printable, str(check).split("\n"))))
    if not check.agrees and not inputs.learner.options.selection_bias:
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
