"""The commands. Each is a module with `add_flags`, and `run`, whose docstring is its help."""

import argparse

from .. import __version__
from . import analyze, compare, crosscheck, demo, doctor, explain, pag, replicate

COMMANDS = (analyze, explain, pag, compare, crosscheck, replicate, demo, doctor)


def build_parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="marginal",
        description="Run FCI, and see which causal claims survive other variables and rows.",
        allow_abbrev=False,  # A flag added later must not break a command line that works now.
    )
    top.add_argument("--version", action="version", version=__version__)
    subparsers = top.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        name = command.__name__.split(".")[-1]
        text = command.run.__doc__
        parser = subparsers.add_parser(name, help=text, description=text, allow_abbrev=False)
        parser.set_defaults(run=command.run)
        command.add_flags(parser)
    return top
