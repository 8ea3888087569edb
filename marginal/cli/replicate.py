"""The ``replicate`` command."""

import textwrap
from argparse import Namespace

from pcalg_bridge.common import VARIANTS

from ..study import PAG_HEADING, READINGS, SHARED_OPTIONS, Study, against, replicate
from ..views import terminal
from . import flags
from .inputs import warn


def add_flags(parser: flags.Parser) -> None:
    out = "the folder for results and checkpoints"
    parser.add_argument("--out", required=True, metavar="DIR", help=out)
    group = flags.Group(parser, "simulation", Study)
    group.number("--graphs", "DAGs at each density")
    group.number("--variables", "observed variables")
    group.add("--densities", "edge probabilities", nargs="+", type=float, metavar="P")
    group.number("--rows", "rows of each table")
    group.number("--latents", "hidden confounders in each DAG")
    group.switch("--signed-weights", "give edge weights random signs")
    group.switch("--shuffle-columns", "put columns in random, not causal, order")
    group.switch("--shuffle-marginals", "give each marginal its own random order of columns")
    group.add("--variants", "the kinds of FCI", nargs="+", choices=VARIANTS)
    group.switch("--joint", "also resample rows and columns together")
    flags.fci_flags(flags.Group(parser, "FCI", Study), *SHARED_OPTIONS)
    group = flags.Group(parser, "scoring", Study)
    texts = {
        "frequency": "rank by the share or the count of fits that claim a pair",
        "pooling": "one AUC over all DAGs' pairs, or the mean of each DAG's",
        "pairs": "rank all pairs by frequency, or only those ever claimed",
    }
    for name, help_text in texts.items():
        group.add(f"--{name}", help_text, choices=READINGS[name])
    flags.resampling(parser, Study)
    flags.running(parser, replicate)
    flags.verification(parser, Study)


def run(arguments: Namespace) -> None:
    """Run the study of Roumpelaki et al. (2016). The same command resumes a stopped run."""
    study = Study(**flags.given(Study, arguments))
    result = replicate(arguments.out, study, **flags.given(replicate, arguments))
    tables = [against(result.claims, truth).drop(columns="measure") for truth in ("dag", "pag")]
    if (result.claims["reproduced"] == "not run").all():
        tables = [result.auc]
    texts = (each.to_string(index=False, na_rep="-", float_format="%.3f") for each in tables)
    print(*(textwrap.indent(text, "  ") for text in texts), sep=f"\n\n{PAG_HEADING}\n")
    manifest = result.manifest
    print(f"\n{manifest['fits']:,} fits, of which {manifest['failed_fits']:,} failed.")
    count = manifest["graphs_with_timeouts"]
    if count:
        print(f"Fits ran out of time on {count:,} DAG(s). A longer --time-limit runs those again.")
    print(terminal.verification_text(manifest["verification"]))
    warn(manifest["notes"])
    print(f"Tables and figures: {arguments.out}")
