"""The ``explain`` command."""

from argparse import ArgumentParser, Namespace

from .._analysis import findings_of, load_result
from ..views import Explainer


def add_flags(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the folder that analyze wrote")
    parser.add_argument("a", metavar="A", help="a column")
    parser.add_argument("b", metavar="B", help="another column")
    text = "list every marginal that contradicts the full graph"
    parser.add_argument("--marginals", action="store_true", help=text)


def run(arguments: Namespace) -> None:
    """Say what a saved analysis found about two columns, and why."""
    result = findings_of(load_result(arguments.folder))
    i, j = result.pair(arguments.a, arguments.b)
    print(Explainer(result).text(i, j, every_marginal=arguments.marginals))
