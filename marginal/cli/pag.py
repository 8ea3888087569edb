"""The ``pag`` command."""

from argparse import Namespace
from pathlib import Path

from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.errors import as_flags
from pcalg_bridge.files import write_atomically
from pcalg_bridge.graphs import WRITERS, truth_for, writer_for
from pcalg_bridge.independence import prepare
from pcalg_bridge.session import constraints_for, fit_notes

from ..ancestry import Relations, known_relations, validity_notes
from ..engine import ENGINES, choose_engine, confirm_marks, run_engine
from ..learners import TO_BOUND_A_FIT
from ..notes import diagnose
from ..output import check_folder
from ..resampling import Progress, Workers
from ..rows import arrange
from ..tables import NOTES
from ..views import terminal
from . import flags
from .inputs import inputs_of, rows_of, truth_of, warn


def add_flags(parser: flags.Parser) -> None:
    parser.usage = "%(prog)s DATA [--out FILE] [--tier NAME ...] [other flags]"
    add = parser.add_argument
    add("--out", metavar="FILE", help="write the PAG to a .csv, .txt, .dagitty, .dot or .json")
    add("--graph-format", choices=list(WRITERS), help="its format, whatever the suffix")
    add("--engine", choices=ENGINES, help="compiled code, or pcalg::fci (default: fast)")
    flags.overwrite(parser)
    flags.rule(parser)
    flags.table(parser, rows=True)
    flags.truth(parser)
    flags.fci(parser, FciOptions())


def run(arguments: Namespace) -> None:
    """Learn one PAG from a table. The default is stock pcalg, where analyze's is the paper's."""
    dag = truth_of(arguments)
    if arguments.out:
        out, write = Path(arguments.out), writer_for(arguments.out, arguments.graph_format)
        check_folder(out.parent, [out.name], arguments.overwrite)
    with inputs_of(arguments) as (frame, options, n, knowledge):
        rows = arrange(frame, knowledge, n=n, **rows_of(arguments))
        table = prepare(rows.frame, options, n, rows.structure)
    if dag is not None and options.selection_bias:
        raise InputError("--truth scores ancestral claims, which need --no-selection-bias")
    truth, covers, truth_notes = None, None, list[str]()
    if dag is not None:
        rows.check_truth(dag)
        truth, covers, truth_notes = truth_for(dag, table.nodes)
    knowledge = rows.knowledge
    known, engine = constraints_for(table, knowledge), choose_engine(arguments.engine, table)
    with Progress(Workers(1, None, None), 1, "fit", 0, f"To shorten it, {TO_BOUND_A_FIT}."):
        outcome = run_engine(table.full, options, engine, known)
        confirmed = engine == "fast" and confirm_marks(outcome, options, known)
    notes = [*frame.attrs.get(NOTES, ()), *rows.notes]
    notes += diagnose(table, () if knowledge is None else knowledge.randomized)
    notes += fit_notes(table, knowledge, outcome)
    warn(notes + truth_notes)
    print(
        settings_text(options),
        _CHECKS[engine, confirmed],
        terminal.edges_text(outcome.pag),
        sep="\n",
    )
    if options.selection_bias:
        warn(f"The PAG is not valid: {cycle}." for cycle in outcome.pag.find_cycles())
    else:
        claims = known_relations(outcome.pag, arguments.rule, known)
        print(terminal.claims_text(claims, truth, covers), *_causes(claims), sep="\n")
        warn(validity_notes(claims, knowledge))
    if arguments.out:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, write(outcome.pag))


_CHECKS = {
    ("pcalg", False): "Fitted by pcalg::fci.",
    ("fast", True): "Fitted by the fast engine. pcalg's udag2pag confirmed every mark.",
    ("fast", False): "Fitted by the fast engine. pcalg ran out of time to confirm the marks.",
}


def settings_text(options: FciOptions) -> str:
    """The settings as flags, and those that would give the graph of ``analyze``."""
    paper = FciOptions.paper()
    shown = ["variant", "test", "alpha", "prevent_cycles", "ties", "pdsep_colliders"]
    usual = vars(FciOptions(time_limit=options.time_limit))
    shown += [name for name in usual if name not in shown and vars(options)[name] != usual[name]]
    lines = [f"Settings: {_as_flags(options, shown)}"]
    additions = ("variant", "prevent_cycles", "ties", "pdsep_colliders")
    other = [name for name in additions if vars(options)[name] != vars(paper)[name]]
    if other:
        lines.append(f"analyze differs by default: {_as_flags(paper, other)}")
    return "\n".join(lines)


def _as_flags(options: FciOptions, names: list[str]) -> str:
    return as_flags({name: getattr(options, name) for name in names})


def _causes(claims: Relations) -> list[str]:
    lines = []
    for cause, row in zip(claims.nodes, claims.matrix, strict=True):
        effects = [name for name, verdict in zip(claims.nodes, row, strict=True) if verdict > 0]
        if effects:
            lines.append(terminal.printable(f"  {cause} is a cause of {', '.join(effects)}"))
    return lines
