"""The ``pag`` command."""

import itertools
from argparse import Namespace
from pathlib import Path

from pcalg_bridge import FciOptions, InputError
from pcalg_bridge.common import write_atomically
from pcalg_bridge.graphs import WRITERS, writer_for
from pcalg_bridge.session import fit_notes

from ..ancestry import known_relations, validity_notes
from ..doubts import diagnose
from ..engine import ENGINES, confirm_marks, run_engine
from ..inputs import prepare
from ..learners import TO_BOUND_A_FIT
from ..notes import as_flags
from ..output import check_folder
from ..resampling import Progress, Workers
from ..views import terminal, vocabulary
from . import flags
from .inputs import dag_in, stated_by, table_of, warn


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
    truth = dag_in(arguments.truth, arguments)
    if arguments.out:
        out, write = Path(arguments.out), writer_for(arguments.out, arguments.graph_format)
        check_folder(out.parent, [out.name], arguments.overwrite)
    own = {"engine": arguments.engine, "truth": truth, "defaults": FciOptions()}
    with table_of(arguments, **own) as (frame, keywords):
        inputs = prepare(frame, stated_by(keywords))
    table, learner = inputs.table, inputs.learner
    options, known, engine = learner.options, learner.constraints, learner.engine_name
    if truth is not None and options.selection_bias:
        raise InputError("--truth scores ancestral claims, which need --no-selection-bias")
    with Progress(Workers(1, None, None), 1, "fit", 0, f"To shorten it, {TO_BOUND_A_FIT}."):
        outcome = run_engine(table.full, options, engine, known)
        confirmed = engine == "fast" and confirm_marks(outcome, options, known)
    warn([*inputs.notes, *diagnose(inputs), *fit_notes(table, known, outcome)])
    print(_settings_text(options), _CHECKS[engine, confirmed], sep="\n")
    print(f"PAG with {vocabulary.count(len(outcome.pag.edges), 'edge')}:")
    for edge in outcome.pag.edges:
        print(terminal.printable(f"  {edge}"))
    if options.selection_bias:
        warn(f"The PAG is not valid: {cycle}." for cycle in outcome.pag.find_cycles())
    else:
        claims = known_relations(outcome.pag, arguments.rule, known)
        print(terminal.claims_text(claims, *inputs.truth))
        for cause, row in zip(claims.nodes, claims.matrix > 0, strict=True):
            if effects := ", ".join(itertools.compress(claims.nodes, row)):
                print(terminal.printable(f"  {cause} is a cause of {effects}"))
        warn(validity_notes(claims, known))
    if arguments.out:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, write(outcome.pag))


_CHECKS = {
    ("pcalg", False): "Fitted by pcalg::fci.",
    ("fast", True): "Fitted by the fast engine. pcalg's udag2pag confirmed every mark.",
    ("fast", False): "Fitted by the fast engine. pcalg ran out of time to confirm the marks.",
}


def _settings_text(options: FciOptions) -> str:
    """The settings as flags, and those that would give the graph of ``analyze``."""
    ours, paper = vars(options), vars(FciOptions.paper())
    usual = vars(FciOptions(time_limit=options.time_limit))
    additions = ("prevent_cycles", "ties", "pdsep_colliders")
    shown = ["variant", "test", "alpha", *additions, *(n for n in ours if ours[n] != usual[n])]
    text = f"Settings: {as_flags({name: ours[name] for name in shown})}"
    other = {name: paper[name] for name in ("variant", *additions) if ours[name] != paper[name]}
    return f"{text}\nanalyze differs by default: {as_flags(other)}" if other else text
