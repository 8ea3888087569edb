"""The commands. Each is a module with `add_flags`, and `run`, whose docstring is its help."""

import argparse
import importlib

import marginal

COMMANDS = ("analyze", "explain", "pag", "compare", "crosscheck", "replicate", "demo", "doctor")


def build_parser(first_word: str = "") -> argparse.ArgumentParser:
    """If the `first_word` is a command, no other is imported."""
    top = argparse.ArgumentParser(
        prog="marginal",
        description="Run FCI, and see which causal claims survive other variables and rows.",
        allow_abbrev=False,  # A flag added later must not break a command line that works now.
    )
    top.add_argument("--version", action="version", version=marginal.__version__)
    subparsers = top.add_subparsers(required=True, metavar="COMMAND")
    for name in [first_word] if first_word in COMMANDS else COMMANDS:
        command = importlib.import_module(f".{name}", __package__)
        text = command.run.__doc__
        parser = subparsers.add_parser(name, help=text, description=text, allow_abbrev=False)
        parser.set_defaults(run=command.run)
        command.add_flags(parser)
    return top
